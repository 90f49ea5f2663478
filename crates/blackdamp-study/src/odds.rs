//! The odds of one scenario.

use blackdamp_scenario::Edition;
use std::sync::Arc;

use blackdamp_scenario::{Round, Scenario};
use serde::Serialize;

use crate::stats::Histogram;
use crate::tally::{AirTally, DeathTally, GroupTally, Questions, Tally};
use crate::trials::{Dice, Trials};
use crate::{Chance, Effort, Error, Named, Study, Times, Timing};

/// Points on a survival curve, at most.
const CURVE_POINTS: usize = 200;

/// Who lives, over many trials. One who is *doomed* is alive at the end, but dies later if nothing changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Odds {
    #[serde(flatten)]
    pub edition: Edition,
    pub trials: u64,
    /// The study was stopped before it had run all the trials that it meant to.
    pub stopped: bool,
    /// The rounds in the longest trial.
    pub rounds: Round,
    /// The moment from which the trials of a saved game differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_round: Option<Round>,
    /// Dice have no influence, so every trial is the same.
    pub certain: bool,
    /// That everyone is alive at the end, doomed or not.
    pub all_survive: Chance,
    /// That nobody is dead or doomed.
    pub all_safe: Chance,
    pub any_doomed: Chance,
    pub any_trapped: Chance,
    /// That a cave-in buries everyone, so that nobody is left to dig.
    pub all_buried: Chance,
    /// The average in a trial, by the end.
    pub deaths: f64,
    /// The average in a trial.
    pub doomed: f64,
    /// The average number who die, and who are doomed, by each cause, commonest first.
    pub causes: Named<f64>,
    pub doom_causes: Named<f64>,
    pub first_death_round: Option<Times>,
    /// When the doomed die.
    pub doom_round: Option<Times>,
    /// Someone in danger could be followed only this far past the end, and so may be doomed after all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub followed_to: Option<Round>,
    pub first_fall: Timing,
    pub all_dead: Timing,
    /// The share of trials in which everyone is alive, from each of these rounds on.
    pub all_alive: Vec<(Round, f64)>,
    pub parties: Named<PartyOdds>,
    pub creatures: Named<CreatureOdds>,
    pub rooms: Named<RoomOdds>,
    /// The first time in any room.
    pub anywhere: RoomOdds,
    pub watch: Notable,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CreatureOdds {
    /// Alive at the end, doomed or not.
    pub survival: Chance,
    pub doomed: Chance,
    /// Alive at the end, with no way out.
    pub trapped: Chance,
    /// The share of trials in which it dies of each cause, commonest first.
    pub causes: Named<f64>,
    pub death_round: Option<Times>,
    pub doom_causes: Named<f64>,
    pub doom_round: Option<Times>,
}

/// For a party, `survival` is that of all its members, `doomed` and `trapped` that of any, and the causes are for each
/// member.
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
    pub air_stale: Timing,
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
    let thinned = totals
        .chunks(totals.len().div_ceil(CURVE_POINTS).max(1))
        .filter_map(<[_]>::last);
    [(0, 1.0)]
        .into_iter()
        .chain(thinned.map(|&(round, dead)| (round, 1.0 - dead as f64 / out_of as f64)))
        .collect()
}

/// Each cause's deaths divided by `out_of`, commonest first.
fn causes(deaths: &DeathTally, out_of: u64, scenario: &Scenario) -> Named<f64> {
    let mut counts: Vec<_> = deaths
        .causes
        .iter()
        .map(|(cause, &count)| (cause.name(scenario), count))
        .collect();
    counts.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    counts
        .into_iter()
        .map(|(name, count)| (name.to_owned(), count as f64 / out_of as f64))
        .collect()
}

/// The deaths, and then the dooms, of some creatures together.
fn pooled(tally: &Tally, members: impl Iterator<Item = usize>) -> [DeathTally; 2] {
    let (mut deaths, mut dooms) = (DeathTally::default(), DeathTally::default());
    for member in members {
        deaths.merge(&tally.creatures[member].deaths);
        dooms.merge(&tally.creatures[member].dooms);
    }
    [deaths, dooms]
}

impl Odds {
    /// The average number who are dead or doomed.
    pub fn lost(&self) -> f64 {
        self.deaths + self.doomed
    }

    pub(crate) fn new(scenario: &Scenario, tally: &Tally, trials: u64, stopped: bool) -> Self {
        let odds_of =
            |any: GroupTally, deaths: &DeathTally, dooms: &DeathTally, lives: u64| CreatureOdds {
                survival: tally.by_end(trials - any.bereaved, trials),
                doomed: tally.for_good(any.doomed, trials),
                trapped: tally.by_end(any.trapped, trials),
                causes: causes(deaths, lives, scenario),
                death_round: deaths.rounds.times(),
                doom_causes: causes(dooms, lives, scenario),
                doom_round: dooms.rounds.times(),
            };
        let creatures = scenario
            .creatures
            .iter()
            .zip(&tally.creatures)
            .map(|(spec, one)| {
                let (bereaved, doomed) = (one.deaths.rounds.count, one.dooms.rounds.count);
                let alone = GroupTally {
                    bereaved,
                    doomed,
                    lost: bereaved + doomed,
                    trapped: one.trapped,
                };
                (
                    spec.name.clone(),
                    odds_of(alone, &one.deaths, &one.dooms, trials),
                )
            });
        let parties = scenario
            .parties
            .iter()
            .zip(&tally.parties)
            .map(|((name, members), &any)| {
                let [deaths, dooms] = pooled(tally, members.iter().copied());
                let lives = trials * members.len() as u64;
                let odds = odds_of(any, &deaths, &dooms, lives);
                (
                    name.clone(),
                    PartyOdds {
                        members: members.len(),
                        odds,
                        alive: curve(&deaths.rounds, lives),
                    },
                )
            });
        let timing = |times: &Histogram| times.timing(trials, tally.dice < Dice::BeforeEnd);
        let air = |times: &AirTally| {
            let [air_stale, air_spent, smoke_arrived, gas_arrived] = times.each_ref().map(timing);
            RoomOdds {
                air_stale,
                air_spent,
                smoke_arrived,
                gas_arrived,
            }
        };
        // There can be thousands of collapses, so theirs list only the rooms in which something happened.
        let never = tally
            .questions
            .collapse_at
            .is_none()
            .then(AirTally::default);
        let rooms = scenario.rooms.iter().enumerate();
        let rooms = rooms.filter_map(|(index, room)| {
            Some((
                room.name.clone(),
                air(tally.rooms.get(&index).or(never.as_ref())?),
            ))
        });
        let [deaths, dooms] = pooled(tally, 0..tally.creatures.len());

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
            edition: scenario.rules.label(),
            trials,
            stopped,
            rounds: tally.longest,
            from_round: scenario.played_to,
            certain: tally.dice == Dice::Never,
            all_survive: tally.by_end(trials - tally.everyone.bereaved, trials),
            all_safe: tally.for_good(trials - tally.everyone.lost, trials),
            any_doomed: tally.for_good(tally.everyone.doomed, trials),
            all_buried: tally.by_end(tally.all_buried, trials),
            any_trapped: tally.by_end(tally.everyone.trapped, trials),
            deaths: deaths.rounds.count as f64 / trials as f64,
            doomed: dooms.rounds.count as f64 / trials as f64,
            causes: causes(&deaths, trials, scenario),
            doom_causes: causes(&dooms, trials, scenario),
            first_death_round: tally.first_death.times(),
            doom_round: dooms.rounds.times(),
            followed_to: tally.gave_up_at,
            first_fall: timing(&tally.first_fall),
            all_dead: timing(&tally.last_death),
            all_alive: curve(&tally.first_death, trials),
            parties: parties.collect(),
            creatures: creatures.collect(),
            rooms: rooms.collect(),
            anywhere: air(&tally.anywhere),
            watch: Notable {
                worst: trial_at(trials - 1),
                median: trial_at(trials / 2),
                luckiest: trial_at(0),
            },
        }
    }
}

impl Study {
    /// Who lives, who is still trapped, and when and of what the others die.
    pub fn odds(&self, scenario: Arc<Scenario>, effort: Effort) -> Result<Odds, Error> {
        let scenarios = [scenario];
        let mut trials = Trials::new(
            self,
            &scenarios,
            Tally::new(&scenarios[0], Questions::default()),
        );
        trials.shown = true;
        trials.spend(effort, Tally::doubt)?;
        tracing::info!(trials = trials.done, "finished");
        Ok(Odds::new(
            &scenarios[0],
            &trials.gathered,
            trials.done,
            trials.stopped,
        ))
    }
}
