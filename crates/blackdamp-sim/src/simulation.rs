//! Running trials of one scenario in a world of their own.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, Scenario};

use crate::agenda::Agenda;
use crate::air::{Air, Airflow, Airways, Outlook, outlook};
use crate::dungeon::SPAWNED;
use crate::luck::trial_key;
use crate::schedule::Sequence;
use crate::smoke::Smoke;
use crate::{Chronicle, CreatureState, Dungeon, Event, Fault, Luck, Snapshot, schedule, snapshot, spawn};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub seed: u64,
    /// Skip no quiet rounds. The results are the same.
    pub every_round: bool,
    /// Record each die as an event.
    pub rolls: bool,
}

/// The worst that a room's air has been. Oxygen and gas are followed only in rooms that a goal names.
#[derive(Clone, Debug)]
pub struct Extremes {
    pub least_oxygen: f64,
    /// For each gas.
    pub most_share: Vec<f64>,
    pub deepest_smoke_ft: f64,
}

/// A world with one scenario installed. It runs any number of trials, one after another.
pub struct Simulation {
    world: World,
    round: Sequence,
    consume: Sequence,
    plan: Sequence,
    coast: Sequence,
    scenario: Arc<Scenario>,
    options: Options,
    duration: Round,
    fork: Option<Fork>,
}

/// Where the trials of a saved game part.
#[derive(Clone, Copy)]
struct Fork {
    round: Round,
    /// What this trial's dice are mixed with from there on. The game's own trial keeps its dice.
    key: Option<u64>,
}

impl Simulation {
    pub fn new(scenario: Arc<Scenario>, options: Options) -> Self {
        let mut world = World::new();
        let [round, consume, plan, coast] = schedule::install_lean(&mut world, scenario.clone());
        world.resource_mut::<Chronicle>().keep_rolls = options.rolls;
        Self { world, round, consume, plan, coast, scenario, options, duration: 0, fork: None }
    }

    /// Has later trials follow the least oxygen of every room, and not only of those that goals name.
    pub fn follow_all_oxygen(&mut self) {
        self.world.resource_mut::<Airways>().follows_all_oxygen = true;
    }

    /// Starts a trial at time 0.
    ///
    /// A saved game's past is the same in every trial and on every seed, and each has its own dice only from the saved
    /// moment. Trial 0 on the game's own seed goes on as the game will.
    pub fn start(&mut self, trial: u64) -> Result<(), Fault> {
        let asked = (self.options.seed, trial);
        let played = (self.scenario.seed.unwrap_or(self.options.seed), 0);
        let key = (asked != played).then(|| trial_key(asked.0, asked.1));
        self.fork = self.scenario.played_to.map(|round| Fork { round, key });
        let (seed, trial) = if self.fork.is_some() { played } else { asked };
        self.duration = spawn(&mut self.world, seed, trial);
        self.chronicle().fault.map_or(Ok(()), Err)
    }

    /// Leaves a saved game's past behind, if the trial has come to its end. Returns how far the next step may go.
    fn pass_fork(&mut self) -> Round {
        let Some(fork) = self.fork else { return Round::MAX };
        if self.now() < fork.round {
            return fork.round;
        }
        if let Some(key) = fork.key {
            self.world.query::<&mut Luck>().iter_mut(&mut self.world).for_each(|mut luck| luck.branch(key));
            self.world.resource_mut::<Agenda>().branch(key);
        }
        self.chronicle().influence.set(false);
        self.fork = None;
        Round::MAX
    }

    /// Drops the scenario's events that have yet to happen in this trial. Returns whether there were any.
    pub fn cancel_events(&mut self) -> bool {
        self.world.resource_mut::<Agenda>().cancel()
    }

    /// Runs a whole trial.
    pub fn run(&mut self, trial: u64) -> Result<(), Fault> {
        let _span = tracing::debug_span!("trial", trial).entered();
        self.start(trial)?;
        self.run_to(self.duration)
    }

    /// Goes on to a time, which may be past the scenario's end.
    pub fn run_to(&mut self, end: Round) -> Result<(), Fault> {
        while self.advance(end)? {}
        Ok(())
    }

    /// Goes on to the next round that matters, but no further than `end`. Returns false if it was there already.
    ///
    /// Events that nothing follows from may be told on the way, each with its own time.
    pub fn advance(&mut self, end: Round) -> Result<bool, Fault> {
        self.step(end, !self.options.every_round)
    }

    /// Like [`Self::advance`], but it skips quiet rounds whatever the options. A look far ahead needs that.
    pub fn skip_ahead(&mut self, end: Round) -> Result<bool, Fault> {
        self.step(end, true)
    }

    fn step(&mut self, end: Round, may_skip: bool) -> Result<bool, Fault> {
        let end = end.min(self.pass_fork());
        let chronicle = self.world.resource_mut::<Chronicle>().into_inner();
        let (now, quiet) = (chronicle.now, chronicle.horizon.min(end) > chronicle.now + 1);
        if let Some(fault) = chronicle.fault {
            return Err(fault);
        }
        if now >= end {
            return Ok(false);
        }
        if quiet && may_skip {
            // The last round is always run, so that everything is up to date at the end.
            chronicle.need(end);
            if chronicle.bodies_changed {
                self.restate_demand();
            }
            if self.plan.run_while(&mut self.world, |world| world.resource::<Chronicle>().horizon > now + 1) {
                self.coast.run(&mut self.world);
                tracing::trace!(from = now, to = self.now(), "coasted");
                if self.chronicle().bodies_changed {
                    return Ok(true);
                }
            }
        }
        let _span = tracing::trace_span!("round", round = self.now() + 1).entered();
        self.round.run(&mut self.world);
        Ok(true)
    }

    fn restate_demand(&mut self) {
        self.world.resource_mut::<Airways>().stop_all();
        self.consume.run(&mut self.world);
    }

    fn chronicle(&self) -> &Chronicle {
        self.world.resource()
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    pub fn now(&self) -> Round {
        self.chronicle().now
    }

    /// The rounds that this trial lasts.
    pub fn duration(&self) -> Round {
        self.duration
    }

    /// All that has happened in this trial, in order.
    pub fn events(&self) -> &[Event] {
        &self.chronicle().events
    }

    pub fn airflow(&self) -> &Airflow {
        self.world.resource()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.world)
    }

    /// The creatures alone, which is cheaper than a whole snapshot.
    pub fn creatures(&self) -> Vec<CreatureState> {
        snapshot::creatures(&self.world)
    }

    pub fn extremes(&self, room: usize) -> Extremes {
        let entity = self.world.entity(self.world.resource::<Dungeon>().place_entities[room]);
        let (air, airways) = (entity.get::<Air>().expect(SPAWNED), self.world.resource::<Airways>());
        let shares = air.gases.iter().enumerate().map(|(gas, level)| level.share.max(airways.peak(gas + 1, room)));
        Extremes {
            least_oxygen: air.oxygen.min(1.0 - airways.peak(0, room)),
            most_share: shares.collect(),
            deepest_smoke_ft: entity.get::<Smoke>().expect(SPAWNED).deepest_ft,
        }
    }

    /// Where each room's air would end up if nothing changed from now on.
    pub fn outlook(&mut self) -> Vec<Outlook> {
        self.restate_demand();
        outlook::outlook(&self.world)
    }

    /// Whether dice have had any influence so far. If not, every trial has gone just as this one has.
    pub fn by_chance(&self) -> bool {
        self.chronicle().influence.is_set()
    }

    pub fn world(&self) -> &World {
        &self.world
    }
}
