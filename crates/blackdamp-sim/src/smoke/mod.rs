//! Smoke: a layer under each ceiling, and what the draught carries (S1 to S5).

pub(crate) mod carry;
pub(crate) mod layer;
pub(crate) mod spill;
mod ways;

use bevy_ecs::prelude::*;
use blackdamp_scenario::Round;

use crate::engine::{Context, Debounce, Rolled, SLACK};

/// The smoke in a place.
#[derive(Component, Clone, Debug, Default)]
pub struct Smoke {
    /// Down from the ceiling.
    pub depth_ft: f64,
    /// With new smoke as 1.
    pub density: f64,
    /// The draught is bringing in enough to choke everyone (S3).
    pub(crate) choking: bool,
    /// When it settles, if the air is still (S5).
    settling: Settling,
    /// How long after its last feeding that is. It is rolled when a feeding starts.
    lingers: Option<Rolled<Round>>,
    /// What fires add to the layer each minute.
    feed_ft: f64,
    pub(crate) deepest_ft: f64,
    pub(crate) at_heads: Debounce,
    /// There is smoke whose going is worth telling: it was made here, or it reached heads.
    noticeable: Debounce,
}

/// When a layer of smoke settles.
#[derive(Clone, Copy, Debug, Default)]
struct Settling {
    /// The soonest that it could be, whatever was rolled. Until then the roll need not be read.
    soonest: Round,
    at: Rolled<Round>,
}

impl Settling {
    /// Puts it off until at least `lingers` from now. `shortest` is the least that `lingers` could have been.
    pub fn put_off(&mut self, now: Round, lingers: &Rolled<Round>, shortest: Round) {
        self.soonest = self.soonest.max(now + shortest);
        self.at
            .fold_in(lingers, |at, lingers| *at = (now + lingers).max(*at));
    }

    /// Takes the later of two layers that have mixed.
    pub fn merge(&mut self, other: &Self) {
        self.soonest = self.soonest.max(other.soonest);
        self.at
            .fold_in(&other.at, |at, other| *at = (*at).max(*other));
    }

    /// A time no later than it settles, which is that very time if it has come.
    pub fn not_before(&self, now: Round) -> Round {
        if now < self.soonest {
            self.soonest
        } else {
            *self.at
        }
    }
}

impl Smoke {
    /// Whether a head at this height breathes it (S2).
    pub fn reaches(&self, head_ft: f64, room_height_ft: f64) -> bool {
        self.choking || (self.depth_ft > 0.0 && self.depth_ft >= depth_at(head_ft, room_height_ft))
    }

    /// Whether the draught is bringing in enough to choke everyone, however low they lie (S3).
    pub fn is_choking(&self) -> bool {
        self.choking
    }

    /// Mixes in a depth of smoke by volume.
    fn mix_in(&mut self, depth_ft: f64, density: f64) {
        self.density =
            (self.density * self.depth_ft + density * depth_ft) / (self.depth_ft + depth_ft);
        self.depth_ft += depth_ft;
    }

    /// A round no later than the one in which its fires take it to this depth.
    pub(crate) fn reaches_by(&self, depth_ft: f64, cx: &Context) -> Round {
        cx.minute_mark(self.minutes_to(depth_ft))
    }

    fn minutes_to(&self, depth_ft: f64) -> u64 {
        if self.feed_ft == 0.0 || self.depth_ft >= depth_ft {
            return u64::MAX;
        }
        ((depth_ft - self.depth_ft) / self.feed_ft) as u64
    }
}

/// The depth at which a layer reaches a head.
pub fn depth_at(head_ft: f64, room_height_ft: f64) -> f64 {
    room_height_ft - head_ft - SLACK
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wake_up_for_a_depth_is_never_late() {
        let smoke = Smoke {
            depth_ft: 1.0,
            feed_ft: 0.25,
            ..Smoke::default()
        };
        assert_eq!(
            [2.0, 2.1, 0.5].map(|depth_ft| smoke.minutes_to(depth_ft)),
            [4, 4, u64::MAX]
        );
    }

    #[test]
    fn layers_mix_by_volume() {
        let mut smoke = Smoke {
            depth_ft: 3.0,
            density: 0.2,
            ..Smoke::default()
        };
        smoke.mix_in(1.0, 1.0);
        assert!((smoke.density - 0.4).abs() < 1e-12 && smoke.depth_ft == 4.0);
    }
}
