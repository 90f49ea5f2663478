//! Why rooms go stale: which of them share their air, and what holds back their supply.

use std::collections::BTreeMap;

use blackdamp_flow::graph;
use blackdamp_scenario::{Scenario, VentState};
use blackdamp_sim::air::Tracer;
use blackdamp_sim::steady::Steady;
use serde::Serialize;

/// Stale rooms share their air if the oxygen used in one is at least this share of that in the next.
const ALIKE: f64 = 0.85;
/// The way to fresher air is followed no further than this many vents.
const MOST_UPSTREAM: usize = 12;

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
    /// The vent that brings most of that, or if none brings any, most air. Where that is from an empty stale room, the
    /// vents that feed that room follow. It is empty if their own ventilation brings more.
    pub bottlenecks: Vec<Bottleneck>,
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

/// The air that comes into a group of rooms.
#[derive(Clone, Default)]
struct Supply {
    rooms: Vec<usize>,
    own_cfm: f64,
    /// By vents, as fresh air.
    vented_cfm: f64,
    /// Its best vent, and the group at the other end.
    best: Option<(Bottleneck, usize)>,
}

/// The share of the oxygen that is used up in air that is just stale.
fn most_used(scenario: &Scenario) -> f64 {
    (1.0 - scenario.rules.stale_at).max(blackdamp_sim::SLACK)
}

/// A label for each place's group, and by label, what each group gets.
fn supplies(
    scenario: &Scenario,
    settled: &Steady,
    states: &[VentState],
) -> (Vec<usize>, Vec<Supply>) {
    let used = |place: usize| settled.share(Tracer::OxygenUsed, place);
    let vents = scenario
        .vents
        .iter()
        .zip(&settled.airflow.vents)
        .zip(states);
    let vents = vents.filter(|((_, flow), _)| flow.cfm.abs() + flow.mixing_cfm > 0.0);
    let sharing = vents
        .clone()
        .map(|((vent, _), _)| vent.ends())
        .filter(|&[a, b]| {
            let (less, more) = (used(a).min(used(b)), used(a).max(used(b)));
            less > 0.0 && less >= ALIKE * more
        });
    let group = graph::groups(scenario.outside() + 1, sharing.map(Into::into));
    let mut supplies = vec![Supply::default(); group.len()];
    for room in 0..scenario.outside() {
        supplies[group[room]].rooms.push(room);
        supplies[group[room]].own_cfm += settled.own_exchange_cfm(room);
    }
    for ((vent, flow), &state) in vents {
        let [from, to] = vent.ends();
        let ways = [(from, to, flow.cfm), (to, from, -flow.cfm)].into_iter();
        for (there, here, one_way_cfm) in
            ways.filter(|&(there, here, _)| group[there] != group[here] && used(there) < used(here))
        {
            let (supply, cfm) = (
                &mut supplies[group[here]],
                one_way_cfm.max(0.0) + flow.mixing_cfm,
            );
            let fresh_cfm = cfm * (1.0 - used(there) / most_used(scenario)).max(0.0);
            supply.vented_cfm += fresh_cfm;
            let most = supply
                .best
                .as_ref()
                .map_or((supply.own_cfm, 0.0), |(most, _)| {
                    (most.fresh_cfm, most.cfm)
                });
            if (fresh_cfm, cfm) > most {
                let (vent, from, oxygen) = (
                    vent.name.clone(),
                    scenario.place_name(there).to_owned(),
                    (1.0 - used(there)).max(0.0),
                );
                supply.best = Some((
                    Bottleneck {
                        vent,
                        state,
                        fresh_cfm,
                        cfm,
                        from,
                        oxygen,
                    },
                    group[there],
                ));
            }
        }
    }
    (group, supplies)
}

/// The neediest first. `failing` is the rooms in use that go stale, and `residents` is by place.
pub(crate) fn shortages(
    scenario: &Scenario,
    settled: &Steady,
    failing: &[usize],
    residents: &[usize],
    states: &[VentState],
) -> Vec<Shortage> {
    if failing.is_empty() {
        return Vec::new();
    }
    let (group, supplies) = supplies(scenario, settled, states);
    let mut short: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    failing
        .iter()
        .for_each(|&room| short.entry(group[room]).or_default().push(room));
    let shortage = |(&label, rooms): (&usize, &Vec<usize>)| {
        let (supply, mut rooms) = (&supplies[label], rooms.clone());
        rooms.sort_by(|&a, &b| settled.spent_cfm(b).total_cmp(&settled.spent_cfm(a)));
        let upstream = std::iter::successors(supply.best.as_ref(), |(neck, from)| {
            supplies[*from]
                .best
                .as_ref()
                .filter(|_| neck.fresh_cfm == 0.0 && !short.contains_key(from))
        });
        Shortage {
            idle_rooms: supply.rooms.len() - rooms.len(),
            rooms: rooms
                .into_iter()
                .map(|room| scenario.rooms[room].name.clone())
                .collect(),
            residents: supply.rooms.iter().map(|&room| residents[room]).sum(),
            needs_cfm: supply
                .rooms
                .iter()
                .map(|&room| settled.spent_cfm(room))
                .sum::<f64>()
                / most_used(scenario),
            gets_cfm: supply.own_cfm + supply.vented_cfm,
            bottlenecks: upstream
                .take(MOST_UPSTREAM)
                .map(|(neck, _)| neck.clone())
                .collect(),
        }
    };
    let mut found: Vec<Shortage> = short.iter().map(shortage).collect();
    found.sort_by(|a, b| b.needs_cfm.total_cmp(&a.needs_cfm));
    found
}
