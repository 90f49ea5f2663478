//! The equations that oxygen and each gas move by under one airflow.

use std::sync::Arc;

use blackdamp_flow::{Medium, Rates};
use blackdamp_scenario::{AirClass, GasEffect, Rulebook, SealedPoison};

use super::{Flows, Gases};

/// The networks over some rooms. They differ only for heavy gas (G7), and for poison, which reacts away in a sealed
/// room (G6).
pub(super) struct Media {
    /// The place of each node.
    pub nodes: Arc<[usize]>,
    pub list: Vec<Medium>,
    /// The medium of oxygen, and then of each gas.
    pub of_tracer: Vec<usize>,
}

/// How a gas differs from oxygen.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Behaviour {
    heavy: bool,
    reacts: bool,
}

impl Media {
    pub fn new(flows: &Flows, nodes: Arc<[usize]>, gases: &Gases, rules: &Rulebook) -> Self {
        let layout = flows.layout();
        let weight_matters = || {
            layout.ways().any(|(_, way)| way.is_shaft())
                || layout.rooms().any(|(_, room)| room.is_stagnant)
        };
        let any_sealed = || {
            layout
                .rooms()
                .any(|(place, _)| flows.rooms[place].class == AirClass::Sealed)
        };
        let heavy = gases.heavy != 0 && weight_matters();
        let reacts =
            gases.poison != 0 && rules.sealed_poison == SealedPoison::Reacts && any_sealed();
        let mut behaviours = vec![Behaviour::default()];
        let mut of_tracer = vec![0];
        for gas in (0..gases.count()).map(|gas| &gases[gas]) {
            let behaviour = Behaviour {
                heavy: heavy && gas.is_heavy(),
                reacts: reacts && gas.effect == GasEffect::Poison,
            };
            of_tracer.push(
                behaviours
                    .iter()
                    .position(|&known| known == behaviour)
                    .unwrap_or_else(|| {
                        behaviours.push(behaviour);
                        behaviours.len() - 1
                    }),
            );
        }
        let list = behaviours
            .into_iter()
            .map(|behaviour| {
                Medium::new(rates(flows, &nodes, behaviour, rules, rules.round.minute()))
            })
            .collect();
        Self {
            nodes,
            list,
            of_tracer,
        }
    }
}

/// The equations over the places in `nodes`, for so many steps a minute. `nodes` must hold every room that air joins to any of them.
pub(super) fn rates(
    flows: &Flows,
    nodes: &[usize],
    Behaviour { heavy, reacts }: Behaviour,
    rules: &Rulebook,
    steps_a_minute: u64,
) -> Rates {
    let layout = flows.layout();
    // To `Rates`, any node past the last is the outside.
    let outside = nodes.len();
    let mut node_of = vec![outside; layout.place_count()];
    nodes
        .iter()
        .enumerate()
        .for_each(|(node, &place)| node_of[place] = node);
    let through_vents = layout.ways().flat_map(|(vent, way)| {
        let flow = flows.vents[vent];
        let draught = flow.draught(way);
        // Heavy gas still falls out of a shaft that opens below. Between rooms it sinks by a rule of its own.
        let held_down = heavy && way.is_shaft() && way.ends[0] != layout.outside;
        let mixing_cfm = if held_down { 0.0 } else { flow.mixing_cfm };
        let (from, to) = (node_of[draught.from], node_of[draught.to]);
        [(from, to, draught.cfm + mixing_cfm), (to, from, mixing_cfm)]
    });
    let reaction = rules.clearing_rate(rules.sealed_poison_lasts);
    let cleaning = nodes.iter().enumerate().map(|(node, &place)| {
        let room = &flows.drivers.rooms[place];
        let stays_put = heavy && layout.room(place).is_some_and(|room| room.is_stagnant);
        let exchanged_cfm = if stays_put { 0.0 } else { room.exchange_cfm };
        let is_sealed = flows.rooms[place].class == AirClass::Sealed;
        let reacted_cfm = if reacts && is_sealed {
            reaction * room.volume_ft3
        } else {
            0.0
        };
        (
            outside,
            node,
            exchanged_cfm + reacted_cfm + room.displaced_cfm,
        )
    });
    // A flow does in a tenth of a minute what it would do in a whole one to a room ten times as large.
    let volumes_ft3: Vec<f64> = nodes
        .iter()
        .map(|&place| flows.volume_ft3(place) * steps_a_minute as f64)
        .collect();
    Rates::new(&volumes_ft3, through_vents.chain(cleaning))
}
