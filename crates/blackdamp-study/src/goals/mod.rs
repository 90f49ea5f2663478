//! Judging goals over many trials, for `batch`, `sweep` and `tune` alike.

mod reading;
mod words;

use blackdamp_scenario::Edition;
use std::cmp::Reverse;
use std::sync::Arc;

use blackdamp_scenario::{Goal, Project, Scenario, Test};
use blackdamp_sim::{Event, Fault, Simulation, Subject, What};
use serde::Serialize;

use reading::{BARELY, Reading};
pub(crate) use reading::{Deaths, read_all};
pub use words::describe;
pub(crate) use words::{describe_failure, describe_test};

use crate::stats::{DECISIVE, Histogram};
use crate::trials::{Dice, Gather, Trials};
use crate::{Chance, Error, Study, Timing};

/// The counts of trials at which goals are looked at, until all are decided.
pub(crate) const STAGES: [u64; 6] = [Study::GOAL_TRIALS, 1000, 4000, 10_000, 40_000, 100_000];
/// No number of trials shows that a goal always holds. It is decided once its failures are shown to be this rare.
const RARE: f64 = 0.001;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GoalResult {
    #[serde(flatten)]
    pub edition: Edition,
    /// The goal in words.
    pub goal: String,
    /// False only when the whole interval misses.
    pub passed: bool,
    /// False if the trials were too few to tell, or the share is too near what is wanted.
    pub decided: bool,
    /// The least and greatest share of trials in which it may hold.
    pub wanted: (f64, f64),
    /// The share of trials in which it held.
    pub found: Chance,
    pub trials: u64,
    /// For `Survives`: how often it held only because the clock stopped, and when the first of them then dies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doomed: Option<Timing>,
    /// In the trial that decides it: zero or more if the share itself, not only its interval, is as wanted.
    pub margin: f64,
    /// What that trial showed, in words.
    pub detail: String,
    /// The same as a number: rounds, an oxygen level or a count of deaths. `None` for never.
    pub figure: Option<f64>,
    /// The figure at which it turns from met to missed, if it names one.
    #[serde(skip)]
    pub limit: Option<f64>,
    /// Whether those are in rounds.
    #[serde(skip)]
    pub is_time: bool,
    /// The room that it showed it in, by its place in the scenario or variant.
    #[serde(skip)]
    pub(crate) room: Option<usize>,
    /// Which trial that is.
    pub trial: u64,
    /// The share of the first stage's trials in which it held. A recording keeps this, which no later stage changes.
    #[serde(skip)]
    pub(crate) first_stage: f64,
}

impl GoalResult {
    /// Whether it passes, but would not if the doomed counted as dead.
    pub fn is_met_only_by_the_clock(&self) -> bool {
        self.passed
            && self
                .doomed
                .is_some_and(|doomed| self.found.p - doomed.chance.p < self.wanted.0)
    }
}

/// How to judge goals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Judging<'a> {
    pub first_trial: u64,
    /// It stops at the first of these counts of trials that decides every goal, or at the last.
    pub stages: &'a [u64],
    pub late_deaths: Deaths,
    pub horizon: Horizon,
}

impl<'a> Judging<'a> {
    fn usual(trials: &'a Option<u64>) -> Self {
        Self {
            first_trial: 0,
            stages: stages(trials),
            late_deaths: Deaths::Reported,
            horizon: Horizon::AsWritten,
        }
    }

    /// On exactly so many trials, with no look past the end.
    pub fn quick(trials: &'a u64) -> Self {
        Self {
            first_trial: 0,
            stages: std::slice::from_ref(trials),
            late_deaths: Deaths::Ignored,
            horizon: Horizon::AsWritten,
        }
    }
}

/// How long goals that set no time of their own must hold for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Horizon {
    #[default]
    AsWritten,
    /// Every trial lasts twice its duration.
    Twice,
    /// Each that asks for a good state, and can ask for the steady one, does.
    ForGood,
}

/// The stages for exactly so many trials, or else the usual ones.
pub(crate) fn stages(trials: &Option<u64>) -> &[u64] {
    if trials.is_some() {
        trials.as_slice()
    } else {
        &STAGES
    }
}

/// A reading, and the trials that it stands for.
#[derive(Clone, Copy)]
struct Sample {
    reading: Reading,
    trial: u64,
    times: u64,
}

/// Some goals of one scenario, and each one's samples.
#[derive(Clone)]
struct Samples<'a> {
    tests: Vec<&'a Test>,
    samples: Vec<Vec<Sample>>,
    late_deaths: Deaths,
    horizon: Horizon,
}

impl Gather for Samples<'_> {
    fn trial(
        &mut self,
        simulations: &mut [Simulation],
        trial: u64,
        times: u64,
    ) -> Result<Dice, Fault> {
        let simulation = &mut simulations[0];
        simulation.start_late(trial)?;
        // Once its room is spent an `AirLasts` goal is decided, often before any die has been rolled.
        let mut open = self.tests.clone();
        let mut any_open = |events: &[Event]| {
            for event in events.iter().filter(|event| event.what == What::AirSpent) {
                open.retain(
                    |test| !matches!(test, Test::AirLasts { room, .. } if room.places.iter().any(|&room| event.subject == Subject::Room(room))),
                );
            }
            !open.is_empty()
        };
        if any_open(simulation.events()) {
            simulation.run_while(simulation.duration(), any_open)?;
        }
        if self.horizon == Horizon::Twice {
            simulation.run_to(2 * simulation.duration())?;
        }
        let readings = read_all(&self.tests, simulation, trial, self.late_deaths, |_| {})?;
        for (samples, reading) in self.samples.iter_mut().zip(readings.goals) {
            samples.push(Sample {
                reading,
                trial,
                times,
            });
        }
        Ok(readings.dice)
    }

    /// Each gets a sample of its own, so that which trial is shown does not depend on how they were grouped.
    fn twins(&mut self, simulations: &mut [Simulation], trials: &[u64]) -> Result<(), Fault> {
        self.trial(simulations, trials[0], 1)?;
        for samples in &mut self.samples {
            let first = samples[samples.len() - 1];
            samples.extend(trials[1..].iter().map(|&trial| Sample { trial, ..first }));
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        self.samples
            .iter_mut()
            .zip(other.samples)
            .for_each(|(ours, theirs)| ours.extend(theirs));
    }
}

/// The least and greatest share of trials in which a goal may hold.
pub(crate) fn wanted(goal: &Goal) -> (f64, f64) {
    (
        goal.chance
            .unwrap_or(if goal.at_most.is_some() { 0.0 } else { 1.0 }),
        goal.at_most.unwrap_or(1.0),
    )
}

/// Whether more trials could hardly change the verdict on a goal.
fn is_decided((least, most): (f64, f64), held: u64, trials: u64) -> bool {
    // Looking again and again at the usual interval would too often stop on a fluke.
    let (usual, strict) = (
        Chance::of(held, trials),
        Chance::wilson(held, trials, DECISIVE),
    );
    let enough = strict.low >= least || (held == trials && usual.low >= 1.0 - RARE);
    let few_enough = strict.high <= most || (held == 0 && usual.high <= RARE);
    (enough && few_enough) || strict.high < least || strict.low > most
}

/// `certain` is whether every trial gives the goal the same reading, and `dice` is of the trials as a whole.
fn judge(
    goal: &Goal,
    scenario: &Scenario,
    samples: &mut [Sample],
    certain: bool,
    dice: Dice,
) -> GoalResult {
    let edition = scenario.rules.label();
    // Margins that differ only by rounding are ties, or rounding would choose the trial to show.
    samples.sort_by_key(|sample| {
        Reverse((
            (sample.reading.margin / BARELY).round() as i64,
            sample.trial,
        ))
    });
    let trials: u64 = samples.iter().map(|sample| sample.times).sum();
    let held: u64 = samples
        .iter()
        .filter(|sample| sample.reading.holds())
        .map(|sample| sample.times)
        .sum();
    let (least, most) = wanted(goal);
    let found = Chance::of(held, trials).exact_if(certain);
    // The n-th best trial decides whether n of them hold.
    let nth = |n: u64| {
        let mut passed = 0;
        let found = samples.iter().find(|sample| {
            passed += sample.times;
            passed >= n
        });
        *found.unwrap_or(&samples[samples.len() - 1])
    };
    let (needed, allowed) = (
        (least * trials as f64 - BARELY).ceil() as u64,
        (most * trials as f64 + BARELY) as u64,
    );
    let enough = (needed > 0)
        .then(|| nth(needed))
        .map(|sample| (sample.reading.margin, sample));
    let too_many = (allowed < trials).then(|| nth(allowed + 1)).map(|sample| {
        let margin = sample.reading.margin;
        (
            if margin < 0.0 {
                -margin
            } else {
                -margin.max(BARELY)
            },
            sample,
        )
    });
    let deciding = enough
        .into_iter()
        .chain(too_many)
        .min_by(|a, b| a.0.total_cmp(&b.0));
    let (margin, deciding) = deciding.unwrap_or_else(|| (1.0, nth(trials.div_ceil(2))));
    let mut dooms = Histogram::default();
    for sample in samples.iter() {
        sample
            .reading
            .doomed_at
            .inspect(|&round| dooms.add(round, sample.times));
    }
    GoalResult {
        goal: describe(goal, edition.pace),
        passed: found.high >= least && found.low <= most,
        decided: certain || is_decided((least, most), held, trials),
        wanted: (least, most),
        found,
        trials,
        doomed: (dooms.count > 0).then(|| dooms.timing(trials, dice == Dice::Never)),
        margin,
        detail: words::detail(&goal.test, deciding.reading, scenario),
        is_time: !matches!(goal.test, Test::Survives { .. } | Test::OxygenAbove { .. }),
        limit: match &goal.test {
            Test::OxygenAbove { level, .. } => Some(*level),
            Test::AirLasts { at_least: time, .. }
            | Test::GasClears { within: time, .. }
            | Test::SmokeClears { within: time, .. } => Some(time.least(edition.pace) as f64),
            Test::Survives { .. } | Test::NoGas { .. } | Test::NoSmoke { .. } => None,
        },
        room: deciding.reading.room,
        figure: deciding.reading.figure,
        trial: deciding.trial,
        first_stage: found.p,
        edition,
    }
}

impl Study {
    /// The trials that a goal is first judged on.
    pub const GOAL_TRIALS: u64 = 400;

    /// Judges each of a project's goals in the variant that it names: on so many trials, or else until it is decided.
    pub fn goals(&self, project: &Project, trials: Option<u64>) -> Result<Vec<GoalResult>, Error> {
        self.judge(project, Judging::usual(&trials))
    }

    /// The same for a project that has a `variant` in force already. The goals of other variants are left out.
    pub(crate) fn goals_of(
        &self,
        project: &Project,
        variant: Option<&str>,
        trials: Option<u64>,
    ) -> Result<Vec<GoalResult>, Error> {
        if variant.is_none() {
            return self.goals(project, trials);
        }
        let scenario = Arc::new(project.scenario()?);
        let is_ours = |&goal: &usize| {
            scenario.goals[goal]
                .variant
                .as_ref()
                .is_none_or(|of| Some(&of.name) == scenario.variant.as_ref())
        };
        let ours: Vec<usize> = (0..scenario.goals.len()).filter(is_ours).collect();
        Ok(self.judge_together(scenario, &ours, Judging::usual(&trials))?)
    }

    pub(crate) fn judge(
        &self,
        project: &Project,
        judging: Judging<'_>,
    ) -> Result<Vec<GoalResult>, Error> {
        let baseline = Arc::new(project.scenario()?);
        let variant_of = |goal: usize| baseline.goals[goal].variant.as_ref();
        let mut order: Vec<usize> = (0..baseline.goals.len()).collect();
        order.sort_by_key(|&goal| variant_of(goal).map(|variant| variant.index));
        let mut results = Vec::new();
        for together in order.chunk_by(|&a, &b| variant_of(a) == variant_of(b)) {
            let scenario = match variant_of(together[0]) {
                Some(variant) => project.variant(&variant.name)?.scenario()?.into(),
                None => baseline.clone(),
            };
            results.extend(
                together
                    .iter()
                    .zip(self.judge_together(scenario, together, judging)?),
            );
        }
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// Judges some goals, given by their place in the list, on the same trials of one scenario.
    fn judge_together(
        &self,
        scenario: Arc<Scenario>,
        goals: &[usize],
        judging: Judging<'_>,
    ) -> Result<Vec<GoalResult>, Fault> {
        let scenarios = [scenario];
        // A variant can renumber things, so its own copy of each goal is the one to read.
        let goals: Vec<&Goal> = goals
            .iter()
            .map(|&goal| &scenarios[0].goals[goal])
            .collect();
        let wants_life =
            |goal: &&Goal| matches!(goal.test, Test::Survives { .. }) && wanted(goal).0 > 0.0;
        let late_deaths = if goals.iter().any(wants_life) {
            judging.late_deaths
        } else {
            Deaths::Ignored
        };
        let asked = goals.iter().map(|goal| {
            let mut test = goal.test.clone();
            if let Test::OxygenAbove { steady, .. }
            | Test::NoGas { steady, .. }
            | Test::NoSmoke { steady, .. } = &mut test
            {
                *steady |= judging.horizon == Horizon::ForGood && wanted(goal).0 > 0.0;
            }
            test
        });
        let asked: Vec<Test> = asked.collect();
        let tests = asked.iter().collect();
        let mut trials = Trials::new(
            self,
            &scenarios,
            Samples {
                tests,
                samples: vec![Vec::new(); goals.len()],
                late_deaths,
                horizon: judging.horizon,
            },
        );
        let mut results: Vec<GoalResult> = Vec::new();
        for &stage in judging.stages {
            trials.run(judging.first_trial + trials.done..judging.first_trial + stage)?;
            let dice = trials.dice.unwrap_or_default();
            let certain =
                dice == Dice::Never || (dice == Dice::AfterEnd && late_deaths != Deaths::Counted);
            let judged = goals
                .iter()
                .zip(&mut trials.gathered.samples)
                .enumerate()
                .map(|(at, (goal, samples))| {
                    let result = judge(goal, &scenarios[0], samples, certain, dice);
                    GoalResult {
                        first_stage: results.get(at).unwrap_or(&result).first_stage,
                        ..result
                    }
                });
            results = judged.collect();
            if trials.stopped || results.iter().all(|result| result.decided) {
                break;
            }
        }
        Ok(results)
    }
}
