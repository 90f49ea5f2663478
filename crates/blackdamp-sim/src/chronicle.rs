//! The clock, the record of events, and how far ahead nothing needs a round.

use bevy_ecs::prelude::*;
use blackdamp_flow::draught::Unsettled;
use blackdamp_scenario::Round;

use crate::influence::Influence;
use crate::{Event, Rolled, Rule, Subject, What};

/// Bounds the memory that an endlessly repeating scenario can take.
const MOST_EVENTS: usize = 5_000_000;

/// Why a run could not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Draughts(#[from] Unsettled),
    #[error("the run passed the limit of 5,000,000 events; shorten it, or repeat its events less often")]
    TooManyEvents,
}

/// The time, and all that has happened in this trial.
#[derive(Resource, Debug, Default)]
pub struct Chronicle {
    /// During a round, the time at which it ends.
    pub now: Round,
    pub events: Vec<Event>,
    pub fault: Option<Fault>,
    /// Whether each die is recorded as an event.
    pub keep_rolls: bool,
    /// Dice that were rolled at the table.
    pub(crate) fixed_rolls: foldhash::HashMap<(Subject, Rule, u32), i32>,
    /// The rounds that the present step covers: 1, except while coasting.
    pub(crate) span: Round,
    /// The next round that must be run in full.
    pub(crate) horizon: Round,
    /// The next round in which spent air, or recovery from it, calls for a check.
    pub(crate) next_check: Round,
    /// Counts changes to the dungeon itself: scripted events, flames going out and vents reopening.
    pub(crate) epoch: u32,
    /// Counts changes of any kind, so that a rule can tell cheaply that nothing is new.
    pub(crate) changes: u64,
    /// Whether the air changed late in the round, so that what follows from it is out of date.
    pub(crate) unsettled: bool,
    /// Whether someone fell, rose or died in this round.
    pub(crate) bodies_changed: bool,
    /// Whether dice have had any influence on this trial.
    pub(crate) influence: Influence,
}

impl Chronicle {
    /// Records something that may change what the next round does.
    pub fn tell(&mut self, subject: Subject, what: What) {
        self.note(subject, what);
        self.stir();
    }

    /// Records something whose consequences all fall within this round.
    pub(crate) fn note(&mut self, subject: Subject, what: What) {
        self.changes += 1;
        self.record(subject, what);
    }

    pub(crate) fn quote(&mut self, subject: Subject, what: What, text: &str) {
        self.tell(subject, what);
        self.events.last_mut().into_iter().for_each(|event| event.text = Some(text.into()));
    }

    pub(crate) fn record(&mut self, subject: Subject, what: What) {
        if self.events.len() < MOST_EVENTS {
            self.events.push(Event { round: self.now, subject, what, text: None });
        } else {
            self.fault = Some(Fault::TooManyEvents);
        }
    }

    /// Asks for the next round to be run in full.
    pub fn stir(&mut self) {
        self.need(self.now);
    }

    /// Asks for `round`, or the next one if that is past, to be run in full.
    pub fn need(&mut self, round: Round) {
        self.horizon = self.horizon.min(round.max(self.now + 1));
    }

    /// Rolls dice that may never matter. They count as an influence on the trial only once the result is read.
    pub(crate) fn roll_ahead<T>(&mut self, roll: impl FnOnce(&mut Self) -> T) -> Rolled<T> {
        self.influence.clone().defer(|| roll(self))
    }

    pub(crate) fn restart(&mut self) {
        self.events.clear();
        self.next_check = Round::MAX;
        (self.now, self.span, self.horizon, self.epoch, self.changes) = (0, 1, 1, 0, 0);
        (self.fault, self.unsettled) = (None, false);
        self.influence.set(false);
    }
}

/// Keeps a condition that comes and goes by itself from being told over and over. After it has ended twice with
/// no change to the dungeon, it counts as lasting until there is one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spell {
    on: bool,
    endings: u8,
    epoch: u32,
}

impl Spell {
    const MOST_ENDINGS: u8 = 2;

    /// Takes the present truth. Returns the new state, if there is a change to tell.
    pub fn update(&mut self, on: bool, chronicle: &Chronicle) -> Option<bool> {
        if self.epoch != chronicle.epoch {
            (self.epoch, self.endings) = (chronicle.epoch, 0);
        }
        if on == self.on || (!on && !self.may_end(chronicle)) {
            return None;
        }
        self.on = on;
        self.endings += u8::from(!on);
        Some(on)
    }

    pub fn may_end(self, chronicle: &Chronicle) -> bool {
        self.endings < Self::MOST_ENDINGS || self.epoch != chronicle.epoch
    }

    pub fn is_on(self) -> bool {
        self.on
    }
}
