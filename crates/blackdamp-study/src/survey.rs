//! A designer's survey of the dungeon as it is at the start.

use blackdamp_scenario::Edition;
use std::sync::Arc;

use blackdamp_flow::graph::{self, Lists};
use blackdamp_scenario::{AirClass, Round, Scenario, SealedSmoke, VentState, Ventilation};
use blackdamp_sim::{SLACK, Simulation};
use serde::Serialize;

use crate::shortage::{Shortage, shortages};
use crate::{Error, Named, Study};

/// A vent that holds more than this share of a room's air should be a room itself.
const NOTABLE_SHARE: f64 = 0.25;

#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    #[serde(flatten)]
    pub edition: Edition,
    /// Worst first.
    pub rooms: Named<RoomSurvey>,
    pub vents: Named<VentSurvey>,
    pub shortages: Vec<Shortage>,
    /// Dice decide some of it, such as the supply of a `Connected` room, so another seed gives other figures.
    pub by_chance: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct RoomSurvey {
    pub volume: f64,
    pub floor_area: f64,
    pub ventilation: AirClass,
    /// What counts toward its class.
    pub supply_cfm: f64,
    /// That supply in roomfuls an hour.
    pub air_changes: f64,
    pub residents: usize,
    /// The fresh air that its residents and fires use, and that gas pushes out.
    pub demand_cfm: f64,
    /// Where its oxygen settles, with everyone where they start.
    pub steady_oxygen: f64,
    /// Resting humans whose air it could keep from being spent, were they alone in the dungeon.
    pub sustains: u64,
    /// Its air goes stale, and someone or something in it needs air.
    pub failing: bool,
    /// The exchange with the outside that would alone stop that, however much its neighbours spend.
    pub lacks_cfm: f64,
    pub gas_clears: Option<Round>,
    /// At the latest.
    pub smoke_clears: Option<Round>,
    /// Whether a human could get outside.
    pub way_out: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct VentSurvey {
    pub from: String,
    pub to: String,
    pub kind: &'static str,
    pub state: VentState,
    pub cfm: f64,
    pub mixing_cfm: f64,
    /// The rooms that its loss would seal off, and their residents.
    pub seals: usize,
    pub seals_residents: usize,
    /// The air that it would hold if it were a room, where that is enough to matter.
    pub uncounted_volume: Option<f64>,
}

impl Study {
    pub fn survey(&self, scenario: Arc<Scenario>) -> Result<Survey, Error> {
        let mut simulation = Simulation::new(scenario.clone(), self.options);
        simulation.start(0)?;
        let blueprint = simulation.blueprint();
        let settled = blueprint.settle(&[], None)?;
        let (outlook, now, rules) = (
            simulation.outlook(&settled),
            simulation.snapshot(),
            &scenario.rules,
        );
        let (airflow, free) = (
            simulation.airflow(),
            simulation.ways_out(rules.standing_head),
        );
        let mut residents = vec![0; scenario.outside() + 1];
        now.creatures
            .iter()
            .filter(|creature| creature.present)
            .for_each(|creature| residents[creature.place] += 1);

        let mut failing_rooms = Vec::new();
        let rooms = outlook.into_iter().map(|(index, outlook)| {
            let (room, flow) = (&scenario.rooms[index], &airflow.rooms[index]);
            let thins = (flow.changes > 0.0)
                .then(|| (-libm::log(rules.smoke_bearable + SLACK) / flow.changes).ceil() as Round)
                .map(|minutes| minutes.saturating_mul(rules.round.minute()));
            let stays = flow.class == AirClass::Sealed && rules.sealed_smoke == SealedSmoke::Stays;
            let settles =
                (flow.smoke_settles && !stays).then(|| rules.smoke_settles.most(rules.round));
            let free_cfm = flow
                .connected_group
                .map_or(0.0, |_| rules.free_breath_cfm());
            let demand_cfm = blueprint.demand_cfm(index);
            let failing = demand_cfm > 0.0 && outlook.steady_oxygen <= rules.stale_at + SLACK;
            failing_rooms.extend(failing.then_some(index));
            let survey = RoomSurvey {
                volume: room.shape.volume_ft3,
                floor_area: room.shape.floor_ft2,
                ventilation: flow.class,
                supply_cfm: flow.supply_cfm,
                air_changes: flow.changes * 60.0,
                residents: residents[index],
                demand_cfm,
                steady_oxygen: outlook.steady_oxygen,
                sustains: ((outlook.purging_cfm + free_cfm) / rules.human_cfm() + SLACK) as u64,
                failing,
                lacks_cfm: if failing { outlook.lacking_cfm } else { 0.0 },
                gas_clears: outlook.gas_clears,
                smoke_clears: thins.into_iter().chain(settles).min(),
                way_out: free[index],
            };
            (room.name.clone(), survey)
        });
        let mut rooms: Vec<_> = rooms.collect();
        rooms.sort_by(|(_, a), (_, b)| {
            let key = |room: &RoomSurvey| {
                (
                    !room.failing,
                    (room.steady_oxygen * 1e6).round() as u64,
                    room.ventilation,
                )
            };
            key(a)
                .cmp(&key(b))
                .then(b.lacks_cfm.total_cmp(&a.lacks_cfm))
                .then(a.air_changes.total_cmp(&b.air_changes))
        });

        let passing: Vec<bool> = airflow
            .vents
            .iter()
            .map(|flow| flow.cfm.abs() + flow.mixing_cfm >= rules.least_flow)
            .collect();
        let sealed = sealed_by_loss(&scenario, &passing, &residents);
        let vents = scenario
            .vents
            .iter()
            .enumerate()
            .filter(|(index, _)| now.vents[*index].present)
            .map(|(index, vent)| {
                let uncounted = vent.opening.filter(|opening| opening.stretches(rules) == 0);
                let volume =
                    uncounted.map_or(0.0, |opening| opening.area_ft2() * opening.length_ft);
                let rooms = vent
                    .ends()
                    .into_iter()
                    .filter_map(|end| scenario.rooms.get(end));
                let joined: f64 = rooms.map(|room| room.shape.volume_ft3).sum();
                let indoors = !vent.ends().contains(&scenario.outside());
                let survey = VentSurvey {
                    from: vent.from.name.clone(),
                    to: vent.to.name.clone(),
                    kind: vent.kind.name(),
                    state: now.vents[index].state,
                    cfm: now.vents[index].cfm,
                    mixing_cfm: airflow.vents[index].mixing_cfm,
                    seals: sealed[index].0,
                    seals_residents: sealed[index].1,
                    uncounted_volume: (indoors && volume > NOTABLE_SHARE * joined)
                        .then_some(volume),
                };
                (vent.name.clone(), survey)
            });
        let states: Vec<VentState> = now.vents.iter().map(|vent| vent.state).collect();
        Ok(Survey {
            shortages: shortages(&scenario, &settled, &failing_rooms, &residents, &states),
            edition: scenario.rules.label(),
            rooms: Named(rooms),
            vents: vents.collect(),
            by_chance: simulation.by_chance(),
        })
    }
}

/// For each vent, the rooms and residents that would have no air from outside without it.
fn sealed_by_loss(
    scenario: &Scenario,
    passing: &[bool],
    residents: &[usize],
) -> Vec<(usize, usize)> {
    let outside = scenario.outside();
    let vents: Vec<usize> = (0..passing.len()).filter(|&vent| passing[vent]).collect();
    let mut edges: Vec<_> = vents
        .iter()
        .map(|&vent| scenario.vents[vent].ends())
        .map(|[a, b]| (a, b))
        .collect();
    edges.extend(
        (0..outside)
            .filter(|&room| scenario.rooms[room].ventilation != Ventilation::Sealed)
            .map(|room| (room, outside)),
    );
    let bridge = graph::bridges(outside + 1, &edges);
    // Any tree that spans the rooms holds every bridge, with all that it cuts off beneath it.
    let next = Lists::new(
        outside + 1,
        edges
            .iter()
            .enumerate()
            .flat_map(|(edge, &(a, b))| [(a, (b, edge)), (b, (a, edge))]),
    );
    let (mut seen, mut tree) = (
        vec![false; outside + 1],
        vec![(outside, outside, usize::MAX)],
    );
    seen[outside] = true;
    let mut at = 0;
    while let Some(&(place, ..)) = tree.get(at) {
        let fresh = next
            .of(place)
            .iter()
            .filter(|(room, _)| !std::mem::replace(&mut seen[*room], true));
        tree.extend(fresh.map(|&(room, edge)| (room, place, edge)));
        at += 1;
    }
    let mut beneath: Vec<(usize, usize)> =
        residents.iter().map(|&residents| (1, residents)).collect();
    let mut sealed = vec![(0, 0); passing.len()];
    for &(room, parent, edge) in tree[1..].iter().rev() {
        beneath[parent] = (
            beneath[parent].0 + beneath[room].0,
            beneath[parent].1 + beneath[room].1,
        );
        if let Some(&vent) = vents.get(edge).filter(|_| bridge[edge]) {
            sealed[vent] = beneath[room];
        }
    }
    sealed
}
