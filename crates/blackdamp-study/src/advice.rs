//! Which variant to choose, by the scenario's goals and then by who lives.
//!
//! Goals are written as assertions, so two may pull opposite ways: "the warren stays clear", and "fanned, it does not".
//! Where they do, staying alive outranks dying, and otherwise a variant's goal says what the variant is for.

use std::cmp::Ordering;

use blackdamp_scenario::{Goal, Ref, Scenario, Test};
use serde::Serialize;

use crate::goals::{describe_failure, describe_test, wanted};
use crate::{Chance, Outcome};

/// A difference in a share of trials that is worth acting on, where no paired interval is known.
const NOTABLE: f64 = 0.1;

/// Something that a goal asks of every choice.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Aim {
    /// What is to happen, in words.
    pub aim: String,
    /// Whom it is to keep alive, if that is what it is.
    #[serde(skip)]
    pub saves: Option<String>,
    /// The least share of trials in which it is to happen.
    pub wanted: f64,
    /// The share in which it does: in the baseline, and then in each variant.
    pub found: Vec<Chance>,
    /// It is asked only of one variant, so it only breaks ties.
    pub tie_break: bool,
}

/// Why one choice is better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// It comes nearer to this aim.
    Aim(usize),
    /// Nobody is lost, more often.
    AllSaved,
    FewerLost,
    FewerTrapped,
}

/// A variant is given by its place in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Advice {
    Choose {
        variant: usize,
        reason: Reason,
    },
    /// No variant is better than the baseline, and this one is worse.
    Keep {
        variant: usize,
        reason: Reason,
    },
    /// Everyone who is cared for dies, sooner or later, whichever is chosen.
    Hopeless,
    NoDifference,
}

fn asks_for_harm(goal: &Goal) -> bool {
    wanted(goal).0 == 0.0 && wanted(goal).1 < 1.0
}

/// The goals that the advice follows, by their place in the list: one for each thing that is tested.
pub(crate) fn goals_to_follow(scenario: &Scenario) -> Vec<usize> {
    let standing = |goal: &Goal| {
        let keeps_alive = matches!(goal.test, Test::Survives { .. }) && !asks_for_harm(goal);
        (keeps_alive, goal.variant.is_some())
    };
    let mut followed: Vec<usize> = Vec::new();
    for (at, goal) in scenario.goals.iter().enumerate() {
        match followed
            .iter_mut()
            .find(|known| scenario.goals[**known].test == goal.test)
        {
            Some(known) if standing(goal) > standing(&scenario.goals[*known]) => *known = at,
            Some(_) => {}
            None => followed.push(at),
        }
    }
    followed
}

/// Those whom the goals want alive. It is everyone, `None`, if no goal speaks of lives or asks for harm.
pub(crate) fn cared_for<'a>(scenario: &'a Scenario, followed: &[usize]) -> Option<Vec<&'a Ref>> {
    let goals = followed.iter().map(|&goal| &scenario.goals[goal]);
    let wanted_alive = goals.clone().filter_map(|goal| match &goal.test {
        Test::Survives { who } if !asks_for_harm(goal) => Some(who),
        _ => None,
    });
    let whos: Vec<&Ref> = wanted_alive.collect();
    let is_everyone = whos
        .iter()
        .any(|who| scenario.members(who).len() == scenario.creatures.len());
    (!is_everyone && (!whos.is_empty() || goals.clone().any(asks_for_harm))).then_some(whos)
}

impl Aim {
    /// `held` is how often the goal's test held in each choice.
    pub(crate) fn new(
        scenario: &Scenario,
        goal: usize,
        held: impl Iterator<Item = Chance>,
    ) -> Self {
        let goal = &scenario.goals[goal];
        let asked_of_all = scenario
            .goals
            .iter()
            .any(|other| other.test == goal.test && other.variant.is_none());
        let tie_break = !asked_of_all && !matches!(goal.test, Test::Survives { .. });
        if asks_for_harm(goal) {
            let failed = held.map(|held| Chance {
                p: 1.0 - held.p,
                low: 1.0 - held.high,
                high: 1.0 - held.low,
            });
            Self {
                aim: describe_failure(&goal.test, scenario.pace()),
                saves: None,
                wanted: 1.0 - wanted(goal).1,
                found: failed.collect(),
                tie_break,
            }
        } else {
            let saves = if let Test::Survives { who } = &goal.test {
                Some(who.name.clone())
            } else {
                None
            };
            Self {
                aim: describe_test(&goal.test, scenario.pace()),
                saves,
                wanted: wanted(goal).0,
                found: held.collect(),
                tie_break,
            }
        }
    }

    /// How far a choice falls short of it. Choice 0 is the baseline.
    fn shortfall(&self, choice: usize) -> f64 {
        (self.wanted - self.found[choice].p).max(0.0)
    }

    /// Whether a choice falls short of it by clearly less than another does.
    fn favours(&self, choice: usize, other: usize) -> bool {
        self.found[choice].low > self.found[other].high && self.found[other].high < self.wanted
    }
}

/// How a variant clearly differs from the baseline in the first respect in which it does. `Greater` is better.
fn judge(
    baseline: &Outcome,
    variant: &Outcome,
    choice: usize,
    aims: &[Aim],
    for_all: bool,
) -> Option<(Ordering, Reason)> {
    let by_aims = |tie_break: bool| {
        let aims = || {
            aims.iter()
                .enumerate()
                .filter(move |(_, aim)| aim.tie_break == tie_break)
        };
        let gained: Vec<_> = aims()
            .filter(|(_, aim)| aim.favours(choice, 0))
            .map(|(at, _)| at)
            .collect();
        let lost: Vec<_> = aims()
            .filter(|(_, aim)| aim.favours(0, choice))
            .map(|(at, _)| at)
            .collect();
        let order = gained.len().cmp(&lost.len());
        order.is_ne().then(|| {
            (
                order,
                Reason::Aim(if order.is_gt() { gained[0] } else { lost[0] }),
            )
        })
    };
    let sign = |low: f64, high: f64, reason: Reason| {
        let order = (low > 0.0).cmp(&(high < 0.0));
        order.is_ne().then_some((order, reason))
    };
    let freed = if for_all {
        baseline.odds.any_trapped.p - variant.odds.any_trapped.p
    } else {
        0.0
    };
    by_aims(false)
        .or(sign(
            variant.saved_difference.low,
            variant.saved_difference.high,
            Reason::AllSaved,
        ))
        .or(sign(
            -variant.lost_difference.high,
            -variant.lost_difference.low,
            Reason::FewerLost,
        ))
        .or_else(|| by_aims(true))
        .or(sign(freed - NOTABLE, freed + NOTABLE, Reason::FewerTrapped))
}

impl Advice {
    /// `for_all` is whether every creature is cared for.
    pub(crate) fn of(
        baseline: &Outcome,
        variants: &[Outcome],
        aims: &[Aim],
        for_all: bool,
    ) -> Self {
        if baseline.all_lost && variants.iter().all(|variant| variant.all_lost) {
            return Self::Hopeless;
        }
        // Lower is better, in the same order of importance as in `judge`.
        let demerit = |variant: usize| {
            let short = |tie_break: bool| {
                aims.iter()
                    .filter(|aim| aim.tie_break == tie_break)
                    .map(|aim| aim.shortfall(variant + 1))
                    .sum::<f64>()
            };
            let outcome = &variants[variant];
            [
                short(false),
                -outcome.saved.p,
                outcome.lost_difference.mean,
                short(true),
                outcome.odds.any_trapped.p,
            ]
        };
        let order = |a: &(usize, Reason), b: &(usize, Reason)| {
            demerit(a.0)
                .partial_cmp(&demerit(b.0))
                .unwrap_or(Ordering::Equal)
        };
        let those = |wanted: Ordering| {
            variants
                .iter()
                .enumerate()
                .filter_map(move |(at, variant)| {
                    let (order, reason) = judge(baseline, variant, at + 1, aims, for_all)?;
                    // Whatever else it achieves, a variant in which everyone dies anyway is not worth choosing.
                    (order == wanted && (order.is_lt() || !variant.all_lost))
                        .then_some((at, reason))
                })
        };
        match (
            those(Ordering::Greater).min_by(order),
            those(Ordering::Less).max_by(order),
        ) {
            (Some((variant, reason)), _) => Self::Choose { variant, reason },
            (None, Some((variant, reason))) => Self::Keep { variant, reason },
            (None, None) => Self::NoDifference,
        }
    }
}
