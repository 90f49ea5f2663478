//! A scenario in a world: loading it, carrying out its events, and taking in what a game does meanwhile.

pub mod actions;
mod agenda;
pub(crate) mod edits;
pub(crate) mod level;
mod perform;
mod things;

use bevy_ecs::prelude::*;

pub(crate) use agenda::Agenda;

use crate::engine::Runner;

/// Ends a round, or what a game has done between rounds: the dungeon settles, the events that are due take effect, and
/// so does whatever those set off.
#[inline]
pub(crate) fn finish(runner: &mut Runner, world: &mut World) {
    loop {
        runner.settle(world);
        if !runner.scheduler.has_events(runner.clock.now(), || {
            !runner.conditions_read.is_empty(&runner.messages)
        }) {
            break;
        }
        let acting = agenda::take_due(runner, world);
        if !acting.is_empty() {
            runner.scheduler.disturb();
            runner.context().follow_up();
            perform::all(runner, world, &acting);
        }
    }
    runner.end_round();
}
