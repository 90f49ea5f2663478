//! One trial, kept whole.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use blackdamp_scenario::{Diagnostic, Round, Scenario, Smell};
use blackdamp_sim::{Event, Simulation, Snapshot, Subject, What};

use crate::doom::Aftermath;
use crate::{Error, Story, Study};

#[derive(Clone, Debug)]
pub struct Run {
    pub scenario: Arc<Scenario>,
    pub seed: u64,
    pub trial: u64,
    pub events: Vec<Event>,
    /// Those that were asked for, in the order asked.
    pub snapshots: Vec<Snapshot>,
    pub end: Snapshot,
    pub story: Story,
    /// Whether other dice could end it differently.
    pub by_chance: bool,
    /// Someone in danger could be followed only this far past the end.
    pub followed_to: Option<Round>,
}

impl Run {
    /// The trial so far.
    pub fn of(simulation: &Simulation, seed: u64, trial: u64, snapshots: Vec<Snapshot>) -> Self {
        let (scenario, events) = (simulation.scenario().clone(), simulation.events().to_vec());
        let (end, by_chance) = (simulation.snapshot(), simulation.by_chance());
        Self {
            story: Story::of(&scenario, &events),
            scenario,
            seed,
            trial,
            events,
            snapshots,
            end,
            by_chance,
            followed_to: None,
        }
    }
}

/// Whether an event is only that someone with an ordinary nose smells people who do not stink.
pub fn is_idle_sniff(scenario: &Scenario, event: &Event) -> bool {
    let (Subject::Creature(one), What::NoticedParty { party }) = (event.subject, event.what) else {
        return false;
    };
    let creatures = &scenario.creatures;
    let species = |one: usize| &scenario.rules.species[creatures[one].species.index];
    let has_smell =
        |&other: &usize| creatures[other].smell.unwrap_or(species(other).smell) == Smell::Strong;
    !species(one).keen_nose && !scenario.parties[party].1.iter().any(has_smell)
}

impl Study {
    /// Runs one trial, with a snapshot at each of the times `at`, and finds who is doomed.
    ///
    /// If any time is given, the snapshots say where smoke and gas came from.
    pub fn run(&self, scenario: Arc<Scenario>, trial: u64, at: &[Round]) -> Result<Run, Error> {
        let _span = tracing::info_span!("run", trial).entered();
        let mut simulation = Simulation::new(scenario, self.options);
        simulation.trace_origins(!at.is_empty());
        simulation.start(trial)?;
        let (end, mut order): (_, Vec<_>) =
            (simulation.duration(), at.iter().copied().zip(0..).collect());
        order.sort_unstable();
        if let Some(&(late, _)) = order.last().filter(|last| last.0 > end) {
            let hint = format!(
                "the scenario ends at {}; lengthen it with `--set duration={late}`",
                simulation.scenario().pace().exact(end)
            );
            return Err(Diagnostic::new(format!(
                "{} is after the end",
                simulation.scenario().pace().exact(late)
            ))
            .hint(hint)
            .into());
        }
        let mut snapshots: Vec<(usize, Snapshot)> = Vec::new();
        for (round, place) in order {
            self.run_showing_progress(&mut simulation, round)?;
            snapshots.push((place, simulation.snapshot()));
        }
        self.run_showing_progress(&mut simulation, end)?;
        tracing::info!(rounds = end, events = simulation.events().len(), "finished");
        snapshots.sort_by_key(|snapshot| snapshot.0);
        let snapshots = snapshots.into_iter().map(|snapshot| snapshot.1).collect();
        let mut run = Run::of(&simulation, self.options.seed, trial, snapshots);
        simulation.trace_origins(false);
        let aftermath = Aftermath::of(&mut simulation, trial, |_| {})?;
        for doom in &aftermath.doomed {
            run.story.fates[doom.creature].doomed = Some((doom.round, doom.cause));
        }
        run.by_chance |= aftermath.by_chance;
        run.followed_to = aftermath.gave_up_at;
        Ok(run)
    }

    /// Goes on to a time, keeping the study's progress at the rounds that have passed.
    fn run_showing_progress(&self, simulation: &mut Simulation, end: Round) -> Result<(), Error> {
        const ROUNDS_AT_A_TIME: u64 = 16;
        self.progress.total.store(simulation.duration(), Relaxed);
        let mut rounds = 0_u64;
        let mut goes_on = |_: &[Event]| {
            rounds += 1;
            !rounds.is_multiple_of(ROUNDS_AT_A_TIME)
        };
        while simulation.run_while(end, &mut goes_on)? {
            self.progress.done.store(simulation.now(), Relaxed);
        }
        Ok(())
    }

    /// Runs one trial only to its end, which can be far quicker than finding who is doomed after that.
    pub fn play(&self, scenario: Arc<Scenario>, trial: u64) -> Result<Run, Error> {
        let mut simulation = Simulation::new(scenario, self.options);
        simulation.run(trial)?;
        Ok(Run::of(&simulation, self.options.seed, trial, Vec::new()))
    }

    /// Runs a trial again, handing over a snapshot at each of some times, which must be in order.
    ///
    /// With `origins`, the snapshots say where smoke and gas came from.
    pub fn sample<E: From<Error>>(
        &self,
        run: &Run,
        origins: bool,
        times: impl IntoIterator<Item = Round>,
        mut each: impl FnMut(&Snapshot) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut simulation = Simulation::new(run.scenario.clone(), self.options);
        simulation.trace_origins(origins);
        simulation.start(run.trial).map_err(Error::from)?;
        times.into_iter().try_for_each(|round| {
            simulation.run_to(round).map_err(Error::from)?;
            each(&simulation.snapshot())
        })
    }
}
