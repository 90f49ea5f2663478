//! Comparing a scenario with a baseline, trial by trial on the same dice.

use std::collections::BTreeMap;

use blackdamp_scenario::Scenario;
use serde::Serialize;

use crate::stats::Moments;
use crate::tally::{Ending, Tally};
use crate::trials::Dice;
use crate::{Chance, Collapse, Mean, Odds};

/// A variant or a collapse beside the baseline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub name: String,
    pub odds: Odds,
    /// In the chance that everyone is alive at the end.
    pub difference: Chance,
    /// The chance that none of those who are cared for is dead or doomed, and how that differs.
    pub saved: Chance,
    pub saved_difference: Chance,
    /// How many of them are dead or doomed on average, and how that differs.
    pub lost: f64,
    pub lost_difference: Mean,
    /// There are some who are cared for, and every one of them was lost in every trial.
    #[serde(skip)]
    pub(crate) all_lost: bool,
    #[serde(flatten)]
    pub collapse: Option<Collapse>,
}

/// The trials in which something held here and not in the baseline, and the other way round.
#[derive(Clone, Copy, Debug, Default)]
struct Discord {
    better: u64,
    worse: u64,
}

impl Discord {
    fn add(&mut self, baseline: bool, here: bool, times: u64) {
        self.better += u64::from(here && !baseline) * times;
        self.worse += u64::from(baseline && !here) * times;
    }

    fn merge(&mut self, other: Self) {
        self.better += other.better;
        self.worse += other.worse;
    }

    fn chance(self, trials: u64) -> Chance {
        Chance::paired(self.better, self.worse, trials)
    }
}

/// One scenario's tally, and how its trials differed from the baseline's.
#[derive(Clone, Debug)]
pub(crate) struct Paired {
    pub tally: Tally,
    /// It is the baseline under another name, so no dice can make it differ.
    pub is_baseline: bool,
    /// In either scenario.
    dice: Dice,
    alive: Discord,
    saved: Discord,
    lost: Moments,
    /// The trials in which more were lost than in the baseline.
    pub deadlier: u64,
    /// The trials in which a collapse cut anyone off, and those in which it cut off each creature.
    pub any_cut_off: u64,
    pub cut_off: BTreeMap<usize, u64>,
}

impl Paired {
    pub fn new(tally: Tally) -> Self {
        Self {
            tally,
            is_baseline: false,
            dice: Dice::Never,
            alive: Discord::default(),
            saved: Discord::default(),
            lost: Moments::default(),
            deadlier: 0,
            any_cut_off: 0,
            cut_off: BTreeMap::new(),
        }
    }

    /// Counts how one trial differed. Returns what dice had to do with either side of it.
    pub fn compare(&mut self, baseline: &Ending, here: &Ending, times: u64) -> Dice {
        self.alive.add(baseline.all_alive, here.all_alive, times);
        self.saved.add(baseline.lost == 0, here.lost == 0, times);
        self.lost
            .add(here.lost as i64 - baseline.lost as i64, times);
        self.deadlier += u64::from(here.lost > baseline.lost) * times;
        let was_free = |one: &&usize| baseline.trapped_at_collapse.binary_search(one).is_err();
        let mut cut_off = here.trapped_at_collapse.iter().filter(was_free).peekable();
        self.any_cut_off += u64::from(cut_off.peek().is_some()) * times;
        cut_off.for_each(|&one| *self.cut_off.entry(one).or_default() += times);
        self.dice = self.dice.max(baseline.dice).max(here.dice);
        self.dice
    }

    pub fn merge(&mut self, other: Self) {
        crate::trials::Gather::merge(&mut self.tally, other.tally);
        self.dice = self.dice.max(other.dice);
        self.alive.merge(other.alive);
        self.saved.merge(other.saved);
        self.lost.merge(other.lost);
        self.deadlier += other.deadlier;
        self.any_cut_off += other.any_cut_off;
        other
            .cut_off
            .into_iter()
            .for_each(|(one, count)| *self.cut_off.entry(one).or_default() += count);
    }

    /// The differences in the chances of being alive at the end and of being saved.
    fn differences(&self, trials: u64) -> [Chance; 2] {
        [
            self.alive
                .chance(trials)
                .exact_if(self.is_baseline || self.dice < Dice::BeforeEnd),
            self.saved
                .chance(trials)
                .exact_if(self.is_baseline || self.dice == Dice::Never),
        ]
    }

    /// The widest of its intervals.
    pub fn doubt(&self, trials: u64) -> f64 {
        self.differences(trials)
            .map(Chance::doubt)
            .into_iter()
            .fold(self.tally.doubt(trials), f64::max)
    }

    pub fn outcome(
        &self,
        name: String,
        scenario: &Scenario,
        trials: u64,
        stopped: bool,
    ) -> Outcome {
        let [difference, saved_difference] = self.differences(trials);
        let cared_for = scenario.creatures.len()
            - self
                .tally
                .questions
                .cared_for
                .iter()
                .filter(|cared| !**cared)
                .count();
        Outcome {
            name,
            odds: Odds::new(scenario, &self.tally, trials, stopped),
            difference,
            saved: self.tally.for_good(self.tally.all_saved, trials),
            saved_difference,
            lost: self.tally.lost as f64 / trials as f64,
            lost_difference: self
                .lost
                .mean(trials, self.is_baseline || self.dice == Dice::Never),
            all_lost: cared_for > 0 && self.tally.lost == cared_for as u64 * trials,
            collapse: None,
        }
    }
}
