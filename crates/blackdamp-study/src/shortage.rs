//! Why rooms go stale: which of them share their air, and what holds back their supply.

use std::collections::BTreeMap;

use blackdamp_flow::graph;
use blackdamp_scenario::{Scenario, VentState};
use blackdamp_sim::air::Tracer;
use blackdamp_sim::steady::Steady;
use serde::Serialize;

/// Stale rooms share their air if the oxygen used in one is at least this share of that in the next.
const ALIKE: f64 = 0.85;

/// Rooms that go stale together.
#[derive(Clone, Debug, Serialize)]
pub struct Shortage {
    /// Those of them that are in use, the busiest first, and how many others share their air.
    pub rooms: Vec<String>,
    pub idle_rooms: usize,
    pub residents: usize,
    /// The fresh air that would keep them from going stale.
    pub needs_cfm: f64,
    /// The fresh air that would do as much good as what comes in. Air that is stale already does none.
    pub gets_cfm: f64,
    /// The vent that brings most of that, or if none brings any, most air. It is `None` if their own ventilation brings more.
    pub bottleneck: Option<Bottleneck>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Bottleneck {
    pub vent: String,
    pub state: VentState,
    /// As fresh air, and in all.
    pub fresh_cfm: f64,
    pub cfm: f64,
    /// Where it brings air from, and the air left there.
    pub from: String,
    pub oxygen: f64,
}

/// The neediest first. `failing` is the rooms in use that go stale, and `residents` is by place.
pub(crate) fn shortages(
    scenario: &Scenario,
    settled: &Steady,
    failing: &[usize],
    residents: &[usize],
    states: &[VentState],
) -> Vec<Shortage> {
    let (outside, flows, rules) = (scenario.outside(), &settled.airflow, &scenario.rules);
    let most_used = (1.0 - rules.stale_at).max(blackdamp_sim::SLACK);
    let used = |place: usize| settled.share(Tracer::OxygenUsed, place);
    let vents = || {
        scenario
            .vents
            .iter()
            .zip(&flows.vents)
            .enumerate()
            .filter(|(_, (_, flow))| flow.cfm.abs() + flow.mixing_cfm > 0.0)
    };
    let sharing = vents().map(|(_, (vent, _))| vent.ends()).filter(|&[a, b]| {
        let (less, more) = (used(a).min(used(b)), used(a).max(used(b)));
        less > 0.0 && less >= ALIKE * more
    });
    let group = graph::groups(outside + 1, sharing.map(Into::into));
    let mut busiest = failing.to_vec();
    busiest.sort_by(|&a, &b| settled.spent_cfm(b).total_cmp(&settled.spent_cfm(a)));
    let mut found: BTreeMap<usize, Shortage> = BTreeMap::new();
    for room in busiest {
        let empty = Shortage {
            rooms: Vec::new(),
            idle_rooms: 0,
            residents: 0,
            needs_cfm: 0.0,
            gets_cfm: 0.0,
            bottleneck: None,
        };
        found
            .entry(group[room])
            .or_insert(empty)
            .rooms
            .push(scenario.rooms[room].name.clone());
    }
    for room in 0..outside {
        if let Some(short) = found.get_mut(&group[room]) {
            short.idle_rooms += 1;
            short.residents += residents[room];
            short.needs_cfm += settled.spent_cfm(room) / most_used;
            short.gets_cfm += settled.own_exchange_cfm(room);
        }
    }
    let own_cfm: BTreeMap<usize, f64> = found
        .iter()
        .map(|(&label, short)| (label, short.gets_cfm))
        .collect();
    for (index, (vent, flow)) in vents() {
        let [from, to] = vent.ends();
        for (there, here, one_way_cfm) in [(from, to, flow.cfm), (to, from, -flow.cfm)] {
            let is_fresher = group[there] != group[here] && used(there) < used(here);
            let Some(short) = found.get_mut(&group[here]).filter(|_| is_fresher) else {
                continue;
            };
            let cfm = one_way_cfm.max(0.0) + flow.mixing_cfm;
            let fresh_cfm = cfm * (1.0 - used(there) / most_used).max(0.0);
            short.gets_cfm += fresh_cfm;
            let most = short
                .bottleneck
                .as_ref()
                .map_or((own_cfm[&group[here]], 0.0), |most| {
                    (most.fresh_cfm, most.cfm)
                });
            if (fresh_cfm, cfm) > most {
                short.bottleneck = Some(Bottleneck {
                    vent: vent.name.clone(),
                    state: states[index],
                    fresh_cfm,
                    cfm,
                    from: scenario.place_name(there).to_owned(),
                    oxygen: (1.0 - used(there)).max(0.0),
                });
            }
        }
    }
    let mut found: Vec<Shortage> = found.into_values().collect();
    found
        .iter_mut()
        .for_each(|short| short.idle_rooms -= short.rooms.len());
    found.sort_by(|a, b| b.needs_cfm.total_cmp(&a.needs_cfm));
    found
}
