//! The time.

use bevy_ecs::prelude::*;
use blackdamp_scenario::Round;

/// The time in the level, which starts at 0.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct Clock {
    pub(super) now: Round,
    /// The rounds that the present step covers: 1, except while quiet rounds are being skipped.
    pub(super) span: Round,
    /// Whether some of a round's phases have run, and some have not.
    pub(crate) is_mid_round: bool,
}

impl Clock {
    /// The rounds that have passed. During a round, it counts that round too.
    pub fn now(&self) -> Round {
        self.now
    }
}
