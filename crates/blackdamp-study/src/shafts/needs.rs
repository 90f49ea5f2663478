//! What a design must do, and whether its steady states do it.

use std::collections::BTreeSet;

use blackdamp_scenario::{Scenario, Test};
use blackdamp_sim::Fault;
use blackdamp_sim::air::{Tracer, danger_share};
use blackdamp_sim::steady::{Blueprint, Steady};
use rayon::prelude::*;

use super::sites::{Design, Sites};
use crate::goals::wanted;

/// A design keeps this share of each limit in hand, so that rounding never takes a room past one.
const IN_HAND: f64 = 1e-3;

/// Something that must stay under a limit in one room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Need {
    pub room: usize,
    /// `None` is the smoke that a fire there cannot get rid of, of which there must be none.
    pub tracer: Option<Tracer>,
    pub limit: f64,
    /// No design meets it, so it is asked no more.
    pub is_given_up: bool,
}

impl Need {
    pub fn value(&self, settled: &Steady) -> f64 {
        self.tracer.map_or_else(
            || settled.trapped_smoke(self.room),
            |tracer| settled.share(tracer, self.room),
        )
    }

    /// Over 1 if it is not met.
    pub fn excess(&self, settled: &Steady) -> f64 {
        match self.tracer {
            Some(_) => self.value(settled) / (self.limit * (1.0 - IN_HAND)).max(f64::MIN_POSITIVE),
            None => 1.0 + self.value(settled),
        }
    }
}

/// Air that does not go stale where it is used, smoke that leaves and stings nobody, and no dangerous gas anywhere.
/// The scenario's goals for air, smoke and gas add to those.
pub(super) fn needs_of(scenario: &Scenario, blueprint: &Blueprint) -> Vec<Need> {
    let (rules, places) = (&scenario.rules, 0..scenario.outside());
    let limit = |holds: bool, limit: f64| if holds { limit } else { f64::INFINITY };
    let mut used: Vec<f64> = places
        .clone()
        .map(|room| limit(blueprint.demand_cfm(room) > 0.0, 1.0 - rules.stale_at))
        .collect();
    let mut haze: Vec<f64> = places
        .map(|room| limit(blueprint.breath_cfm(room) > 0.0, rules.smoke_stings))
        .collect();
    for goal in scenario
        .goals
        .iter()
        .filter(|goal| goal.variant.is_none() && wanted(goal).0 > 0.0)
    {
        let (limits, most, rooms) = match &goal.test {
            Test::OxygenAbove { room, level, .. } => (&mut used, 1.0 - level, room),
            Test::NoSmoke { room, .. } => (&mut haze, rules.smoke_bearable, room),
            _ => continue,
        };
        rooms
            .places
            .iter()
            .for_each(|&room| limits[room] = limits[room].min(most));
    }
    let of_room = |&room: &usize| {
        let gases = blueprint.seeping().iter().map(|&gas| {
            (
                Some(Tracer::Gas(gas)),
                danger_share(&scenario.gases[gas], rules),
            )
        });
        let others = [
            (None, limit(blueprint.smokes(room), 0.0)),
            (Some(Tracer::OxygenUsed), used[room]),
            (Some(Tracer::Haze), haze[room]),
        ];
        others
            .into_iter()
            .chain(gases)
            .map(move |(tracer, limit)| Need {
                room,
                tracer,
                limit,
                is_given_up: false,
            })
    };
    blueprint
        .rooms()
        .iter()
        .flat_map(of_room)
        .filter(|need| need.limit.is_finite())
        .collect()
}

/// What may go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    Nothing,
    Vent(usize),
    /// One of the new shafts over this room.
    Shaft(usize),
}

/// One weather, by its place in the list, and one loss.
pub(super) type Case = (usize, Loss);

/// A need that is not met.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub need: usize,
    pub excess: f64,
    pub case: Case,
}

#[derive(Clone)]
pub(super) struct Judge<'a> {
    pub sites: &'a Sites,
    /// One for each weather.
    pub blueprints: &'a [Blueprint],
    pub needs: Vec<Need>,
    /// Whether a design must stand the loss of any one vent or shaft.
    pub has_spare: bool,
    /// The losses of old vents that have been found to matter. Trying every one on every design would take too long.
    pub feared: BTreeSet<Case>,
}

impl<'a> Judge<'a> {
    pub fn settle(&self, design: &Design, (weather, loss): Case) -> Result<Steady<'a>, Fault> {
        let (mut outlets, mut lost) = (self.sites.outlets(design), None);
        match loss {
            Loss::Nothing => {}
            Loss::Vent(vent) => lost = Some(vent),
            Loss::Shaft(room) => {
                _ = outlets
                    .iter()
                    .position(|outlet| outlet.0 == room)
                    .map(|at| outlets.remove(at))
            }
        }
        self.blueprints[weather].settle(&outlets, lost)
    }

    fn in_each_weather(&self, losses: impl Iterator<Item = Loss>) -> Vec<Case> {
        losses
            .flat_map(|loss| (0..self.blueprints.len()).map(move |weather| (weather, loss)))
            .collect()
    }

    /// The cases that every design is tried in.
    pub fn cases(&self, design: &Design) -> Vec<Case> {
        let shafts = design
            .0
            .keys()
            .filter(|_| self.has_spare)
            .map(|&room| Loss::Shaft(room));
        let mut cases = self.in_each_weather([Loss::Nothing].into_iter().chain(shafts));
        cases.extend(&self.feared);
        cases
    }

    /// The loss of each old vent, if a design must stand those.
    pub fn losses_of_vents(&self, vents: usize) -> Vec<Case> {
        self.in_each_weather((0..vents).filter(|_| self.has_spare).map(Loss::Vent))
    }

    pub fn failures_in(&self, settled: &Steady, case: Case) -> Vec<Failure> {
        let needs = self
            .needs
            .iter()
            .enumerate()
            .filter(|(_, need)| !need.is_given_up);
        let all = needs.map(|(at, need)| Failure {
            need: at,
            excess: need.excess(settled),
            case,
        });
        all.filter(|failure| failure.excess > 1.0).collect()
    }

    pub fn failures(&self, design: &Design, cases: &[Case]) -> Result<Vec<Failure>, Fault> {
        let each = cases
            .par_iter()
            .map(|&case| Ok(self.failures_in(&self.settle(design, case)?, case)));
        Ok(each.collect::<Result<Vec<_>, Fault>>()?.concat())
    }
}
