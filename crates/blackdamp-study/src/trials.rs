//! Sharing trials among threads.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use blackdamp_scenario::Scenario;
use blackdamp_sim::{Fault, Simulation, follow_rolls};
use rayon::prelude::*;

use crate::Study;
use crate::tally::Ending;
use crate::twins::Twins;

/// How many trials to run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    Trials(u64),
    /// Until every interval on who lives ends within this of its estimate.
    Within(f64),
}

impl Default for Effort {
    fn default() -> Self {
        Self::Within(0.01)
    }
}

/// Lets another thread watch a study, and stop it early.
#[derive(Debug, Default)]
pub struct Progress {
    pub done: AtomicU64,
    /// The present guess at how much there is to do.
    pub total: AtomicU64,
    /// Set this to have the study return what it has.
    pub stop: AtomicBool,
}

impl Progress {
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(crate) fn expect(&self, more: u64) {
        self.total.fetch_add(more, Relaxed);
    }

    /// Starts counting something else.
    pub(crate) fn restart(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub(crate) fn advance(&self, by: u64) {
        self.done.fetch_add(by, Relaxed);
    }
}

/// How much dice had to do with a trial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Dice {
    /// Nothing, so every trial is the same.
    #[default]
    Never,
    /// Every trial is the same up to its end, but not in what follows.
    AfterEnd,
    BeforeEnd,
}

impl Dice {
    pub fn of(before_end: bool, at_all: bool) -> Self {
        match (before_end, at_all) {
            (true, _) => Self::BeforeEnd,
            (false, true) => Self::AfterEnd,
            (false, false) => Self::Never,
        }
    }
}

/// What one thread gathers from its trials.
pub(crate) trait Gather: Clone + Send + Sync {
    /// Runs one trial of each simulation and counts it `times` times.
    fn trial(
        &mut self,
        simulations: &mut [Simulation],
        trial: u64,
        times: u64,
    ) -> Result<Dice, Fault>;

    /// Counts some trials, in order, that are known to go exactly alike.
    fn twins(&mut self, simulations: &mut [Simulation], trials: &[u64]) -> Result<(), Fault> {
        self.trial(simulations, trials[0], trials.len() as u64)
            .map(drop)
    }

    /// How a baseline that [`Self::trial`] does not run for itself ends in a trial.
    fn baseline(&self, _: &mut [Simulation], _trial: u64) -> Result<Option<Ending>, Fault> {
        Ok(None)
    }

    fn merge(&mut self, other: Self);
}

/// What one thread keeps from one batch of trials to the next.
#[derive(Default)]
struct Worker {
    simulations: Vec<Simulation>,
    twins: Twins,
}

impl Worker {
    /// Twins wait in groups of at most this many.
    const MOST_WAITING: usize = 4096;

    fn prepare(&mut self, study: &Study, scenarios: &[Arc<Scenario>]) -> &mut [Simulation] {
        for scenario in &scenarios[self.simulations.len()..] {
            let mut simulation = Simulation::new(scenario.clone(), study.options);
            simulation.ignore_idle_smells();
            self.simulations.push(simulation);
        }
        &mut self.simulations
    }

    /// Runs a trial, or if it has a twin that has been run, leaves it to be counted with the others of that kind.
    fn take_on(&mut self, gather: &mut impl Gather, seed: u64, trial: u64) -> Result<(), Fault> {
        let Self { simulations, twins } = self;
        // A saved game's dice are keyed in another way.
        if simulations
            .iter()
            .any(|one| one.scenario().played_to.is_some())
        {
            return gather.trial(simulations, trial, 1).map(drop);
        }
        let baseline = gather.baseline(simulations, trial)?;
        if let Some(waiting) = twins.of(baseline.clone(), seed, trial) {
            waiting.push(trial);
            if waiting.len() == Self::MOST_WAITING {
                gather.twins(simulations, &std::mem::take(waiting))?;
            }
            return Ok(());
        }
        let (dice, rolls) = follow_rolls(|| gather.trial(simulations, trial, 1));
        if let Some(rolls) = rolls {
            twins.learn(baseline, seed, trial, rolls);
        }
        dice.map(drop)
    }

    fn count_waiting(&mut self, gather: &mut impl Gather) -> Result<(), Fault> {
        let mut waiting = self.twins.take_waiting();
        waiting.try_for_each(|trials| gather.twins(&mut self.simulations, &trials))
    }
}

/// Runs trials of some scenarios side by side, keeping each thread's worlds from one batch of trials to the next.
pub(crate) struct Trials<'a, G> {
    study: &'a Study,
    scenarios: &'a [Arc<Scenario>],
    workers: Vec<Worker>,
    empty: G,
    pub gathered: G,
    pub done: u64,
    /// Whether trials differ, once one has been run.
    pub dice: Option<Dice>,
    /// Whether the study was stopped before all the trials that were asked for had been run.
    pub stopped: bool,
    /// Whether to show these trials as the study's progress.
    pub shown: bool,
}

impl<'a, G: Gather> Trials<'a, G> {
    pub fn new(study: &'a Study, scenarios: &'a [Arc<Scenario>], empty: G) -> Self {
        let workers = std::iter::repeat_with(Worker::default)
            .take(rayon::current_num_threads())
            .collect();
        Self {
            study,
            scenarios,
            workers,
            gathered: empty.clone(),
            empty,
            done: 0,
            dice: None,
            stopped: false,
            shown: false,
        }
    }

    /// Runs the trials in `range`, or an unbroken start of them if the study is stopped.
    pub fn run(&mut self, range: Range<u64>) -> Result<(), Fault> {
        let Self {
            study,
            scenarios,
            workers,
            empty,
            gathered,
            shown,
            ..
        } = self;
        let (mut first, count) = (range.start, range.end - range.start);
        if *shown {
            study.progress.expect(count);
        }
        if self.dice.is_none() {
            self.dice = Some(gathered.trial(workers[0].prepare(study, scenarios), first, 1)?);
            first += 1;
        }
        // If dice had no say in one trial, they have none in any, and the rest need only be counted.
        if self.dice == Some(Dice::Never) || first == range.end {
            if first < range.end {
                gathered.trial(&mut workers[0].simulations, first, range.end - first)?;
            }
            self.done += count;
            return Ok(());
        }
        let next = AtomicU64::new(first);
        let work = |worker: &mut Worker| {
            let mut own = empty.clone();
            while !study.progress.is_stopped() {
                // Threads that met at the counter after every short trial would slow each other down.
                let size = (range.end.saturating_sub(next.load(Relaxed)) / 1024).clamp(1, 16);
                let start = next.fetch_add(size, Relaxed);
                if start >= range.end {
                    break;
                }
                worker.prepare(study, scenarios);
                for trial in start..range.end.min(start + size) {
                    worker.take_on(&mut own, study.options.seed, trial)?;
                }
                study.progress.advance(if *shown { size } else { 0 });
            }
            worker.count_waiting(&mut own)?;
            Ok(own)
        };
        for own in workers
            .par_iter_mut()
            .with_max_len(1)
            .map(work)
            .collect::<Result<Vec<_>, Fault>>()?
        {
            gathered.merge(own);
        }
        let reached = next.into_inner().min(range.end);
        self.done += reached - range.start;
        self.stopped = reached < range.end;
        Ok(())
    }

    /// Runs as `effort` asks. `doubt` gives the widest interval so far. Each batch's size follows from the counts
    /// alone, so the stopping place does not depend on the threads.
    pub fn spend(&mut self, effort: Effort, doubt: impl Fn(&G, u64) -> f64) -> Result<(), Fault> {
        const FIRST: u64 = 400;
        let within = match effort {
            Effort::Trials(count) => return self.run(self.done..count.max(self.done + 1)),
            Effort::Within(within) => within,
        };
        let mut wanted = FIRST;
        while wanted > self.done && !self.stopped {
            self.run(self.done..wanted)?;
            let excess = doubt(&self.gathered, self.done) / within;
            if excess > 1.0 {
                wanted = ((self.done as f64 * (excess * excess).clamp(1.02, 8.0)) as u64)
                    .next_multiple_of(100);
            }
        }
        Ok(())
    }
}
