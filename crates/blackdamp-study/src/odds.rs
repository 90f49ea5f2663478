//! The odds of one scenario.

use std::collections::BTreeMap;
use std::sync::Arc;

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::Cause;
use serde::Serialize;

use crate::stats::Histogram;
use crate::tally::Tally;
use crate::{Chance, Effort, Error, Named, Study, Times, Timing};

/// Points on a survival curve, at most.
const CURVE_POINTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Odds {
    pub trials: u64,
    /// The rounds in the longest trial.
    pub rounds: Round,
    /// Dice have no say, so every trial is the same.
    pub certain: bool,
    pub all_survive: Chance,
    pub any_trapped: Chance,
    /// The average in a trial.
    pub deaths: f64,
    pub first_death_round: Option<Times>,
    /// The share of trials in which everyone is alive, from each of these rounds on.
    pub all_alive: Vec<(Round, f64)>,
    pub parties: Named<PartyOdds>,
    pub creatures: Named<CreatureOdds>,
    pub rooms: Named<RoomOdds>,
    pub watch: Notable,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CreatureOdds {
    pub survival: Chance,
    /// Alive at the end, with no way out.
    pub trapped: Chance,
    /// The share of trials in which it dies of each cause, commonest first.
    pub causes: Named<f64>,
    pub death_round: Option<Times>,
}

/// For a party, `survival` is that of all its members, `trapped` that of any, and `causes` are for each member.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartyOdds {
    pub members: usize,
    #[serde(flatten)]
    pub odds: CreatureOdds,
    /// The share of its members alive, from each of these rounds on.
    pub alive: Vec<(Round, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RoomOdds {
    pub air_spent: Timing,
    pub smoke_arrived: Timing,
    pub gas_arrived: Timing,
}

/// Trials worth watching.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Notable {
    pub worst: u64,
    pub median: u64,
    pub luckiest: u64,
}

fn curve(deaths: &Histogram, out_of: u64) -> Vec<(Round, f64)> {
    let totals = deaths.running_totals();
    let thinned = totals.chunks(totals.len().div_ceil(CURVE_POINTS).max(1)).filter_map(<[_]>::last);
    [(0, 1.0)].into_iter().chain(thinned.map(|&(round, dead)| (round, 1.0 - dead as f64 / out_of as f64))).collect()
}

impl Odds {
    pub(crate) fn new(scenario: &Scenario, tally: &Tally, trials: u64, certain: bool) -> Self {
        let causes = |counts: &BTreeMap<Cause, u64>, out_of: u64| {
            let mut counts: Vec<_> = counts.iter().map(|(cause, &count)| (cause.name(scenario), count)).collect();
            counts.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
            counts.into_iter().map(|(name, count)| (name.to_owned(), count as f64 / out_of as f64)).collect()
        };
        let creatures = scenario.creatures.iter().zip(&tally.creatures).map(|(spec, counts)| {
            let odds = CreatureOdds {
                survival: Chance::of(trials - counts.deaths.count, trials),
                trapped: Chance::of(counts.trapped, trials),
                causes: causes(&counts.causes, trials),
                death_round: counts.deaths.times(),
            };
            (spec.name.clone(), odds)
        });
        let parties = scenario.parties.iter().zip(&tally.parties).map(|((name, members), &[bereaved, trapped])| {
            let (mut deaths, mut counts) = (Histogram::default(), BTreeMap::new());
            for member in members.iter().map(|&member| &tally.creatures[member]) {
                deaths.merge(&member.deaths);
                member.causes.iter().for_each(|(&cause, count)| *counts.entry(cause).or_default() += count);
            }
            let lives = trials * members.len() as u64;
            let odds = CreatureOdds {
                survival: Chance::of(trials - bereaved, trials),
                trapped: Chance::of(trapped, trials),
                causes: causes(&counts, lives),
                death_round: deaths.times(),
            };
            (name.clone(), PartyOdds { members: members.len(), odds, alive: curve(&deaths, lives) })
        });
        let never = Default::default();
        let rooms = scenario.rooms.iter().enumerate().map(|(index, room)| {
            let [air_spent, smoke_arrived, gas_arrived] =
                tally.rooms.get(&index).unwrap_or(&never).each_ref().map(|times| times.timing(trials));
            (room.name.clone(), RoomOdds { air_spent, smoke_arrived, gas_arrived })
        });

        let mut ranked: Vec<_> = tally.severities.iter().collect();
        ranked.sort_unstable();
        let trial_at = |rank: u64| {
            let mut passed = 0;
            let found = ranked.iter().find(|(_, (count, _))| {
                passed += count;
                passed > rank
            });
            found.map_or(0, |(_, (_, trial))| *trial)
        };
        Self {
            trials,
            rounds: tally.longest,
            certain,
            all_survive: Chance::of(trials - tally.first_death.count, trials),
            any_trapped: Chance::of(tally.any_trapped, trials),
            deaths: tally.creatures.iter().map(|creature| creature.deaths.count as f64).fold(0.0, |a, b| a + b)
                / trials as f64,
            first_death_round: tally.first_death.times(),
            all_alive: curve(&tally.first_death, trials),
            parties: parties.collect(),
            creatures: creatures.collect(),
            rooms: rooms.collect(),
            watch: Notable { worst: trial_at(trials - 1), median: trial_at(trials / 2), luckiest: trial_at(0) },
        }
    }
}

impl Study {
    /// Who lives, who is still trapped, and when and of what the others die.
    pub fn odds(&self, scenario: Arc<Scenario>, effort: Effort) -> Result<Odds, Error> {
        Ok(self.compare(scenario, Vec::new(), effort)?.baseline)
    }
}
