//! Keyed dice. An entity's n-th roll for a rule depends only on the seed, the trial, its name, the rule and n.
//!
//! Recordings rely on how these are mixed, so that may never change.

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Dice, Round, Rule, Rulebook, Time, stable_hash};
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use crate::{Chronicle, Subject, What};

/// Folds a number into a key with SplitMix64's finalizer.
fn mix(key: u64, number: u64) -> u64 {
    let mut x = key.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// What all the dice of one trial are seeded from.
pub(crate) fn trial_key(seed: u64, trial: u64) -> u64 {
    mix(mix(0, seed), trial)
}

/// One entity's dice.
#[derive(Component, Clone, Debug)]
pub struct Luck {
    owner: Subject,
    key: u64,
    rolled: [u32; Rule::COUNT],
}

fn die(generator: &mut impl Rng, sides: u32) -> u32 {
    // `rand` may change how it maps bits to a range, so that step is ours.
    ((u128::from(generator.next_u64()) * u128::from(sides)) >> 64) as u32 + 1
}

impl Luck {
    /// Dice for use outside any trial.
    pub fn seeded(seed: u64, name: &str) -> Self {
        Self::new(mix(0, seed), Subject::Surface, name)
    }

    pub(crate) fn new(trial_key: u64, owner: Subject, name: &str) -> Self {
        Self { owner, key: mix(trial_key, stable_hash(name)), rolled: [0; Rule::COUNT] }
    }

    /// Makes its later rolls differ from trial to trial.
    pub(crate) fn branch(&mut self, trial_key: u64) {
        self.key = mix(self.key, trial_key);
    }

    #[inline]
    fn next(&mut self, chronicle: &mut Chronicle, rule: Rule) -> (Pcg64Mcg, u32) {
        chronicle.influence.set(true);
        let nth = &mut self.rolled[rule as usize];
        *nth = nth.wrapping_add(1);
        let state = mix(self.key ^ rule.key(), (*nth).into());
        (Pcg64Mcg::new(u128::from(state) << 64 | u128::from(mix(state, self.key))), *nth)
    }

    fn at_the_table(&self, chronicle: &Chronicle, rule: Rule, nth: u32) -> Option<i32> {
        if chronicle.fixed_rolls.is_empty() {
            None
        } else {
            chronicle.fixed_rolls.get(&(self.owner, rule, nth)).copied()
        }
    }

    /// The total of some dice.
    pub fn roll(&mut self, chronicle: &mut Chronicle, rule: Rule, dice: &Dice) -> i32 {
        if let Some(value) = dice.fixed() {
            return value as i32;
        }
        let ((mut generator, nth), (low, high)) = (self.next(chronicle, rule), dice.range());
        let total = dice.roll(|sides| die(&mut generator, sides));
        let rolled =
            self.at_the_table(chronicle, rule, nth).map_or(total, |fixed| low.max(high.min(fixed.into()))) as i32;
        if chronicle.keep_rolls {
            chronicle.record(self.owner, What::Roll { rule, nth, sides: high as u32, rolled, target: 0, passed: None });
        }
        rolled
    }

    /// A length of time.
    pub fn time(&mut self, chronicle: &mut Chronicle, rule: Rule, time: &Time) -> Round {
        time.roll(|dice| self.roll(chronicle, rule, dice).into())
    }

    /// One die, judged by `passes`. `target` is only for the record.
    pub(crate) fn test(
        &mut self,
        chronicle: &mut Chronicle,
        rule: Rule,
        sides: u32,
        target: i32,
        passes: impl FnOnce(i32) -> bool,
    ) -> bool {
        let (mut generator, nth) = self.next(chronicle, rule);
        let fixed = self.at_the_table(chronicle, rule, nth).map(|fixed| fixed.clamp(1, sides as i32));
        let rolled = fixed.unwrap_or_else(|| die(&mut generator, sides) as i32);
        let passed = passes(rolled);
        if chronicle.keep_rolls {
            chronicle.record(self.owner, What::Roll { rule, nth, sides, rolled, target, passed: Some(passed) });
        }
        passed
    }

    /// An ability check: d20 at or under `target` (C1).
    #[inline]
    pub fn check(&mut self, chronicle: &mut Chronicle, rules: &Rulebook, rule: Rule, target: i32) -> bool {
        self.test(chronicle, rule, 20, target, |rolled| rolled <= target && rolled < rules.check_always_fails)
    }

    /// A saving throw: d20 at or over `target` (C1).
    pub fn save(&mut self, chronicle: &mut Chronicle, rules: &Rulebook, rule: Rule, target: i32) -> bool {
        self.test(chronicle, rule, 20, target, |rolled| rolled >= target && rolled > rules.save_always_fails)
    }

    /// Whether something with this chance happens: on d100 if it is a whole percentage, else on a finer die.
    pub fn chance(&mut self, chronicle: &mut Chronicle, rule: Rule, chance: f64) -> bool {
        let percent = chance * 100.0;
        let sides = if (percent - percent.round()).abs() < 1e-9 { 100 } else { 1_000_000_000 };
        let target = (chance * f64::from(sides)).round() as i32;
        self.test(chronicle, rule, sides, target, |rolled| rolled <= target)
    }
}
