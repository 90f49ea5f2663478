//! How well each room is aired, given the flows (V5).

use blackdamp_flow::graph;
use blackdamp_scenario::{AirClass, VentKind};

use super::airflow::Drivers;
use super::{RoomFlow, VentFlow};
use crate::{Dungeon, SLACK};

const FT_PER_MIN_PER_MPH: f64 = 88.0;

pub(super) fn classify(dungeon: &Dungeon, drivers: &Drivers, flows: &[VentFlow]) -> Vec<RoomFlow> {
    let (rules, outside) = (&dungeon.rules, dungeon.outside());
    let felt = |cfm: f64| if cfm < rules.least_flow { 0.0 } else { cfm };
    let mut rooms = vec![RoomFlow::default(); outside + 1];
    let mut fresh_cfm = vec![0.0; outside + 1];
    let mut air_paths = Vec::new();
    for (index, room) in drivers.rooms.iter().enumerate() {
        rooms[index].outside_mixing_cfm = felt(room.exchange_cfm);
    }
    for (vent, flow) in dungeon.vents.iter().zip(flows) {
        let ((from, to, cfm), mixing_cfm) = (flow.downwind(vent.ends()), felt(flow.mixing_cfm));
        rooms[to].inflow_cfm += felt(cfm);
        if from == outside {
            fresh_cfm[to] += felt(cfm);
        }
        if from == outside || to == outside {
            rooms[from.min(to)].outside_mixing_cfm += mixing_cfm;
        }
        air_paths.extend((felt(cfm) + mixing_cfm > 0.0).then_some((from, to)));
        air_paths.extend((mixing_cfm > 0.0).then_some((to, from)));
    }

    let indoors = |&(a, b): &(usize, usize)| a != outside && b != outside;
    let group = graph::groups(outside, air_paths.iter().copied().filter(indoors));
    let mut entering_cfm = vec![0.0; outside];
    for room in 0..outside {
        entering_cfm[group[room]] += fresh_cfm[room] + rooms[room].outside_mixing_cfm;
    }
    for (index, (room, spec)) in rooms.iter_mut().zip(&dungeon.rooms).enumerate() {
        room.supply_cfm = room.inflow_cfm.min(entering_cfm[group[index]]) + room.outside_mixing_cfm;
        room.changes = room.supply_cfm / drivers.rooms[index].volume_ft3;
        let section_ft2 = spec.shape.floor_ft2 / spec.shape.length_ft * spec.shape.height_ft;
        room.wind_mph = room.inflow_cfm / section_ft2 / FT_PER_MIN_PER_MPH;
    }

    let [good, moderate, connected] = [rules.good_clears, rules.moderate_clears, rules.connected_clears.range().1]
        .map(|rounds| rules.clearing_rate(rounds) - SLACK);
    let breathing = (0..outside).filter(|&room| rooms[room].outside_mixing_cfm > 0.0);
    let reached = graph::reach(outside + 1, air_paths, breathing.chain([outside]));
    let open = dungeon.vents.iter().zip(&drivers.vents).filter(|(spec, (share, _))| {
        *share == 1.0 && !matches!(spec.kind, VentKind::Fan { .. } | VentKind::Exchange { .. })
    });
    let chains = open.map(|(spec, _)| spec.ends()).flat_map(|[a, b]| [(a, b), (b, a)]);
    let aired = (0..outside).filter(|&room| rooms[room].changes >= connected);
    let chained = graph::reach(outside + 1, chains, aired.chain([outside]));
    for (index, room) in rooms.iter_mut().enumerate() {
        room.smoke_settles = room.changes < connected;
        room.class = match room.changes {
            _ if !reached[index] => AirClass::Sealed,
            changes if changes >= good => AirClass::Good,
            changes if changes >= moderate => AirClass::Moderate,
            _ if chained[index] => AirClass::Connected,
            _ => AirClass::Stagnant,
        };
    }
    rooms[outside] = RoomFlow { class: AirClass::Good, wind_mph: drivers.weather.wind_mph, ..RoomFlow::default() };
    rooms
}
