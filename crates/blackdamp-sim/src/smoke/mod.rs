//! Smoke: a layer under each ceiling, and what the draught carries (S1 to S5).

pub(crate) mod carry;
pub(crate) mod layer;
pub(crate) mod spill;

use bevy_ecs::prelude::*;
use blackdamp_flow::graph::Lists;
use blackdamp_flow::level::{self, Weir};
use blackdamp_scenario::Round;

use crate::air::airflow::Drivers;
use crate::air::{RoomFlow, VentFlow};
use crate::chronicle::Spell;
use crate::{Dungeon, Rolled, SLACK};

/// The smoke in a place.
#[derive(Component, Clone, Debug, Default)]
pub struct Smoke {
    /// Down from the ceiling.
    pub depth_ft: f64,
    /// With new smoke as 1.
    pub density: f64,
    /// The draught is bringing in enough to choke everyone (S3).
    pub choking: bool,
    /// When it settles, if the air is still (S5).
    pub(crate) settling: Settling,
    /// How long after its last feeding that is; rolled when a feeding starts.
    pub(crate) lingers: Option<Rolled<Round>>,
    /// What fires add to the layer each round.
    pub(crate) feed_ft: f64,
    /// What the draught brings next round, from small and from large fires.
    pub(crate) arriving_ft3: [f64; 2],
    pub(crate) deepest_ft: f64,
    pub(crate) at_heads: Spell,
    /// There is smoke whose going is worth telling: it was made here, or it reached heads.
    pub(crate) noticeable: Spell,
    pub(crate) gone: bool,
}

/// When a layer of smoke settles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settling {
    /// The soonest that it could be, whatever was rolled. Until then the roll need not be read.
    soonest: Round,
    at: Rolled<Round>,
}

impl Settling {
    /// Puts it off until at least `lingers` from now. `shortest` is the least that `lingers` could have been.
    pub fn put_off(&mut self, now: Round, lingers: &Rolled<Round>, shortest: Round) {
        self.soonest = self.soonest.max(now + shortest);
        self.at.fold_in(lingers, |at, lingers| *at = (now + lingers).max(*at));
    }

    /// Takes the later of two layers that have mixed.
    pub fn merge(&mut self, other: &Self) {
        self.soonest = self.soonest.max(other.soonest);
        self.at.fold_in(&other.at, |at, other| *at = (*at).max(*other));
    }

    /// A time no later than it settles, which is that very time if it has come.
    pub fn not_before(&self, now: Round) -> Round {
        if now < self.soonest { self.soonest } else { *self.at }
    }
}

impl Smoke {
    /// Whether a head at this height breathes it (S2).
    pub fn reaches(&self, head_ft: f64, room_height_ft: f64) -> bool {
        self.choking || (self.depth_ft > 0.0 && self.depth_ft >= depth_at(head_ft, room_height_ft))
    }

    /// Mixes in a depth of smoke by volume.
    pub(crate) fn mix_in(&mut self, depth_ft: f64, density: f64) {
        self.density = (self.density * self.depth_ft + density * depth_ft) / (self.depth_ft + depth_ft);
        self.depth_ft += depth_ft;
    }

    /// A round no later than the one in which its fires take it to this depth.
    pub(crate) fn reaches_by(&self, depth_ft: f64, now: Round) -> Round {
        if self.feed_ft == 0.0 || self.depth_ft >= depth_ft {
            return Round::MAX;
        }
        now.saturating_add(((depth_ft - self.depth_ft) / self.feed_ft) as Round)
    }
}

/// The depth at which a layer reaches a head.
pub fn depth_at(head_ft: f64, room_height_ft: f64) -> f64 {
    room_height_ft - head_ft - SLACK
}

/// A shaft that smoke can rise through.
#[derive(Clone, Copy, Debug)]
struct Flue {
    below: usize,
    above: usize,
    most_ft3: f64,
}

/// The ways that smoke can move under one airflow.
#[derive(Debug, Default)]
pub(crate) struct SmokeWays {
    /// For each room, where its draught goes, and what share.
    downwind: Lists<(usize, f64)>,
    /// Openings, upside down: levels are negated elevations.
    weirs: Vec<Weir>,
    flues: Vec<Flue>,
}

impl SmokeWays {
    pub fn new(dungeon: &Dungeon, drivers: &Drivers, vents: &[VentFlow], rooms: &[RoomFlow]) -> Self {
        let (rules, outside) = (&dungeon.rules, dungeon.outside());
        let draughts = dungeon.vents.iter().zip(vents).map(|(spec, flow)| flow.downwind(spec.ends()));
        let mixing = (0..outside).map(|room| (room, outside, rooms[room].outside_mixing_cfm));
        let leaving: Vec<_> =
            draughts.chain(mixing).filter(|flow| flow.2 >= rules.least_flow && flow.2 > 0.0).collect();
        let mut total_cfm = vec![0.0; outside + 1];
        leaving.iter().for_each(|&(from, _, cfm)| total_cfm[from] += cfm);
        let downwind =
            Lists::new(outside + 1, leaving.iter().map(|&(from, to, cfm)| (from, (to, cfm / total_cfm[from]))));

        let (mut weirs, mut flues) = (Vec::new(), Vec::new());
        for (spec, &(share, opening)) in dungeon.vents.iter().zip(&drivers.vents) {
            let Some(opening) = opening.filter(|_| share > 0.0) else { continue };
            let ft3_per_ft = rules.spill_speed * opening.width_ft * share;
            if !opening.is_shaft {
                let top_ft = opening.sill_ft[0].min(opening.sill_ft[1]) + opening.height_ft;
                weirs.push(Weir {
                    ends: spec.ends(),
                    crest_ft: -top_ft,
                    span_ft: opening.height_ft,
                    ft3_per_ft,
                    crowding: 1.0,
                });
            } else if spec.from.index != outside {
                flues.push(Flue {
                    below: spec.from.index,
                    above: spec.to.index,
                    most_ft3: ft3_per_ft * opening.height_ft,
                });
            }
        }
        level::crowd(&mut weirs, outside);
        Self { downwind, weirs, flues }
    }
}
