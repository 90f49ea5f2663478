//! Reading a trial as it now stands.

use std::sync::Arc;

use blackdamp_scenario::{Round, Scenario};

use super::Simulation;
use super::stage::Stage;
use crate::air::{Air, Airflow, Airways, Tracer};
use crate::engine::{Event, Kind};
use crate::smoke::Smoke;
use crate::snapshot::{CreatureState, Snapshot};
use crate::steady::{Blueprint, Outlook, Steady, outlook};

/// The worst that a room's air has been. Oxygen, haze and gas are followed only in rooms that a goal names.
#[derive(Clone, Debug)]
pub struct Extremes {
    /// From 1, fresh, to 0.
    pub least_oxygen: f64,
    /// For each gas, its greatest share of the air.
    pub most_share: Vec<f64>,
    /// With new smoke as 1.
    pub most_haze: f64,
    /// Down from the ceiling.
    pub deepest_smoke_ft: f64,
}

impl Simulation {
    /// The scenario that it runs.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// The rounds that have passed in this trial.
    pub fn now(&self) -> Round {
        self.stage().runner.clock.now()
    }

    /// The rounds that this trial lasts.
    pub fn duration(&self) -> Round {
        self.duration
    }

    /// All that has happened in this trial, in order.
    pub fn events(&self) -> &[Event] {
        &self.stage().runner.log.events
    }

    /// The airflow as it now is.
    pub fn airflow(&self) -> &Airflow {
        self.stage().world.resource()
    }

    /// The state now.
    pub fn snapshot(&self) -> Snapshot {
        self.stage().scene().snapshot(self.now())
    }

    /// The creatures alone, which is cheaper than a whole snapshot.
    pub fn creatures(&self) -> Vec<CreatureState> {
        self.stage().scene().creatures()
    }

    /// For each room and then the outside, whether a creature of this height could get outside from it.
    pub fn ways_out(&self, height_ft: f64) -> Vec<bool> {
        self.stage().scene().ways_out(height_ft)
    }

    /// The worst that one of the scenario's rooms has been so far.
    pub fn extremes(&self, room: usize) -> Extremes {
        let Stage { world, runner, .. } = self.stage();
        let (airways, entity, fresh) = (
            world.resource::<Airways>(),
            runner.roster.get(Kind::Place, room),
            Air::default(),
        );
        let air = world.get(entity).unwrap_or(&fresh);
        let most = |tracer: Tracer| {
            airways
                .share(tracer, room, air)
                .max(airways.peak(tracer, room))
        };
        Extremes {
            least_oxygen: airways
                .oxygen(room, air)
                .min(1.0 - airways.peak(Tracer::OxygenUsed, room)),
            most_share: (0..self.scenario.gases.len())
                .map(Tracer::Gas)
                .map(most)
                .collect(),
            most_haze: most(Tracer::Haze),
            deepest_smoke_ft: world
                .get::<Smoke>(entity)
                .map_or(0.0, |smoke| smoke.deepest_ft),
        }
    }

    /// What the steady state of its [`Self::blueprint`] means for each room that is there, with the room's place in the scenario.
    pub fn outlook(&self, settled: &Steady) -> Vec<(usize, Outlook)> {
        let Stage { world, runner, .. } = self.stage();
        outlook::outlook(world, &runner.roster, &runner.rules, settled)
    }

    /// The dungeon as it now is, for working out steady states. It does not count those who fell in the last round.
    pub fn blueprint(&self) -> Blueprint {
        let Stage { world, runner, .. } = self.stage();
        Blueprint::of(world, &runner.roster, &runner.rules)
    }

    /// Whether dice have had any influence so far. If not, every trial has gone just as this one has.
    pub fn by_chance(&self) -> bool {
        self.stage().runner.influence().mattered
    }
}
