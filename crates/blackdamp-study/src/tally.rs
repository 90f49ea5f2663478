//! Playing one trial to its end and beyond, and counting what happens over many.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::{Cause, Event, Fault, Simulation, Subject, What};

use crate::doom::Aftermath;
use crate::goals::{self, Deaths};
use crate::stats::{Histogram, coarse};
use crate::story::BURIED;
use crate::sweep::MILESTONES;
use crate::trials::{Dice, Gather};
use crate::{Chance, Story};

/// How bad a trial was: its dead and doomed, how early the first died, those left trapped, and hit points lost.
pub(crate) type Severity = (usize, Reverse<Round>, usize, u64);

/// What to find out in each trial, beyond who lives.
#[derive(Clone, Debug, Default)]
pub(crate) struct Questions {
    /// For each creature, whether its life counts when choices are compared. Empty if all do.
    pub cared_for: Vec<bool>,
    /// The scenario's goals to count, by their place in its list.
    pub goals: Vec<usize>,
    /// The time of a collapse: who is trapped then, and how long their air lasts.
    pub collapse_at: Option<Round>,
    /// The least oxygen anywhere, when all is clear, and a sweep's milestones.
    pub extremes: bool,
}

/// What one trial came to, for comparing it with the same trial of another scenario.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ending {
    pub all_alive: bool,
    /// Of those who are cared for, the dead and the doomed.
    pub lost: usize,
    /// Those who had no way out at the time of the collapse, in order.
    pub trapped_at_collapse: Vec<usize>,
    pub dice: Dice,
}

/// When creatures died, and of what.
#[derive(Clone, Debug, Default)]
pub(crate) struct DeathTally {
    pub rounds: Histogram,
    pub causes: BTreeMap<Cause, u64>,
}

impl DeathTally {
    fn add(&mut self, round: Round, cause: Cause, times: u64) {
        self.rounds.add(round, times);
        *self.causes.entry(cause).or_default() += times;
    }

    pub fn merge(&mut self, other: &Self) {
        self.rounds.merge(&other.rounds);
        other
            .causes
            .iter()
            .for_each(|(&cause, count)| *self.causes.entry(cause).or_default() += count);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CreatureTally {
    pub deaths: DeathTally,
    pub dooms: DeathTally,
    pub trapped: u64,
}

/// The trials in which any member of a group was dead, doomed, either, or trapped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GroupTally {
    pub bereaved: u64,
    pub doomed: u64,
    pub lost: u64,
    pub trapped: u64,
}

impl GroupTally {
    fn merge(&mut self, other: Self) {
        self.bereaved += other.bereaved;
        self.doomed += other.doomed;
        self.lost += other.lost;
        self.trapped += other.trapped;
    }
}

/// When the air first went stale, was first spent, and smoke and gas first arrived.
pub(crate) type AirTally = [Histogram; 4];

fn merge_air(ours: &mut AirTally, theirs: &AirTally) {
    ours.iter_mut()
        .zip(theirs)
        .for_each(|(ours, theirs)| ours.merge(theirs));
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub questions: Questions,
    pub dice: Dice,
    pub creatures: Vec<CreatureTally>,
    pub parties: Vec<GroupTally>,
    pub everyone: GroupTally,
    /// Of those who are cared for: how many were dead or doomed, and the trials in which none was.
    pub lost: u64,
    pub all_saved: u64,
    /// For each room in which anything happened to the air, and for any room at all.
    pub rooms: foldhash::HashMap<usize, AirTally>,
    pub anywhere: AirTally,
    /// The trials in which everyone was buried at once.
    pub all_buried: u64,
    pub first_fall: Histogram,
    pub first_death: Histogram,
    /// In the trials in which everyone died.
    pub last_death: Histogram,
    /// For each severity, how many trials had it and the first of them.
    pub severities: foldhash::HashMap<Severity, (u64, u64)>,
    pub longest: Round,
    /// The earliest time at which a look past the end had to stop with someone still in danger.
    pub gave_up_at: Option<Round>,
    /// For each goal that is asked about, the trials in which it held. The doomed do not count as surviving.
    pub held: Vec<u64>,
    /// The trials in which someone who breathes was trapped at the collapse, and from then until their air was spent.
    pub entombed: u64,
    pub air_lasts: Histogram,
    pub least_oxygen: f64,
    /// When the last smoke or gas cleared, in the trials in which it all did.
    pub all_clear: Histogram,
    /// When each of the sweep's milestones first came.
    pub milestones: [Histogram; MILESTONES.len()],
    /// Room to note what one trial has already counted.
    seen: foldhash::HashSet<(usize, usize)>,
}

impl Gather for Tally {
    fn trial(
        &mut self,
        simulations: &mut [Simulation],
        trial: u64,
        times: u64,
    ) -> Result<Dice, Fault> {
        Ok(self.play(&mut simulations[0], trial, times)?.dice)
    }

    fn merge(&mut self, other: Self) {
        self.dice = self.dice.max(other.dice);
        for (ours, theirs) in self.creatures.iter_mut().zip(&other.creatures) {
            ours.deaths.merge(&theirs.deaths);
            ours.dooms.merge(&theirs.dooms);
            ours.trapped += theirs.trapped;
        }
        self.parties
            .iter_mut()
            .zip(other.parties)
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self.everyone.merge(other.everyone);
        self.lost += other.lost;
        self.all_saved += other.all_saved;
        other
            .rooms
            .iter()
            .for_each(|(&room, theirs)| merge_air(self.rooms.entry(room).or_default(), theirs));
        merge_air(&mut self.anywhere, &other.anywhere);
        self.first_fall.merge(&other.first_fall);
        self.first_death.merge(&other.first_death);
        self.last_death.merge(&other.last_death);
        other
            .severities
            .into_iter()
            .for_each(|(severity, (count, trial))| self.count_severity(severity, count, trial));
        self.longest = self.longest.max(other.longest);
        self.gave_up_at = self.gave_up_at.into_iter().chain(other.gave_up_at).min();
        self.held
            .iter_mut()
            .zip(other.held)
            .for_each(|(ours, theirs)| *ours += theirs);
        self.entombed += other.entombed;
        self.all_buried += other.all_buried;
        self.air_lasts.merge(&other.air_lasts);
        self.least_oxygen = self.least_oxygen.min(other.least_oxygen);
        self.all_clear.merge(&other.all_clear);
        self.milestones
            .iter_mut()
            .zip(&other.milestones)
            .for_each(|(ours, theirs)| ours.merge(theirs));
    }
}

impl Tally {
    pub fn new(scenario: &Scenario, questions: Questions) -> Self {
        Self {
            creatures: vec![CreatureTally::default(); scenario.creatures.len()],
            parties: vec![GroupTally::default(); scenario.parties.len()],
            held: vec![0; questions.goals.len()],
            least_oxygen: 1.0,
            questions,
            ..Self::default()
        }
    }

    /// Plays a trial, and counts it `times` times.
    pub fn play(
        &mut self,
        simulation: &mut Simulation,
        trial: u64,
        times: u64,
    ) -> Result<Ending, Fault> {
        if self.questions.extremes {
            simulation.follow_all_oxygen();
        }
        let _span = tracing::debug_span!("trial", trial).entered();
        // A collapse must be looked at when it happens, so then the trial cannot start after that.
        if self.questions.collapse_at.is_some() {
            simulation.resume(trial)
        } else {
            simulation.start_late(trial)
        }?;
        let end = simulation.duration();
        let (mut trapped_at_collapse, mut tombs, mut spent_at) = (Vec::new(), Vec::new(), None);
        if let Some(collapse_at) = self.questions.collapse_at {
            simulation.run_to(collapse_at.min(end))?;
            let now = simulation.snapshot();
            trapped_at_collapse
                .extend((0..now.creatures.len()).filter(|&one| now.creatures[one].trapped));
            tombs.extend(
                now.creatures
                    .iter()
                    .filter(|one| one.trapped && one.air_cfm > 0.0)
                    .map(|one| one.place),
            );
            tombs.sort_unstable();
            spent_at = tombs
                .iter()
                .any(|&room| now.rooms[room].spent)
                .then_some(now.round);
        }
        let (collapsed, told) = (simulation.now(), simulation.events().len());
        simulation.run_to(end)?;
        let (by_chance, states) = (simulation.by_chance(), simulation.creatures());
        let first_death = self.count_events(simulation.events(), times);
        if self.questions.extremes {
            self.count_extremes(simulation, times);
        }

        let scenario = simulation.scenario().clone();
        let asked: Vec<_> = self
            .questions
            .goals
            .iter()
            .map(|&goal| &scenario.goals[goal].test)
            .collect();
        let find_spent_air = |simulation: &Simulation| {
            let is_tomb = |subject| matches!(subject, Subject::Room(room) if tombs.binary_search(&room).is_ok());
            let mut events = simulation.events()[told..]
                .iter()
                .filter(|_| !tombs.is_empty());
            let spent = events.find(|event| event.what == What::AirSpent && is_tomb(event.subject));
            spent_at = spent_at.or(spent.map(|event| event.round));
        };
        let reading = goals::read_all(&asked, simulation, trial, Deaths::Counted, find_spent_air)?;
        let Aftermath {
            doomed, gave_up_at, ..
        } = &reading.aftermath;
        for (held, goal) in self.held.iter_mut().zip(&reading.goals) {
            *held += u64::from(goal.holds()) * times;
        }
        self.entombed += u64::from(!tombs.is_empty()) * times;
        spent_at.inspect(|round| self.air_lasts.add(round - collapsed, times));
        self.gave_up_at = self.gave_up_at.into_iter().chain(*gave_up_at).min();

        let has_exit = states.iter().any(|state| state.trapped) && scenario.has_exit();
        let mut is_doomed = vec![false; states.len()];
        for doom in doomed {
            is_doomed[doom.creature] = true;
            self.creatures[doom.creature]
                .dooms
                .add(doom.round, doom.cause, times);
        }
        let group = |members: &mut dyn Iterator<Item = usize>| {
            let mut any = GroupTally::default();
            for one in members {
                any.bereaved |= u64::from(!states[one].is_alive()) * times;
                any.doomed |= u64::from(is_doomed[one]) * times;
                any.trapped |= u64::from(states[one].trapped && has_exit) * times;
            }
            GroupTally {
                lost: any.bereaved | any.doomed,
                ..any
            }
        };
        for (party, (_, members)) in self.parties.iter_mut().zip(&scenario.parties) {
            party.merge(group(&mut members.iter().copied()));
        }
        self.everyone.merge(group(&mut (0..states.len())));
        for (creature, state) in self.creatures.iter_mut().zip(&states) {
            creature.trapped += u64::from(state.trapped && has_exit) * times;
        }

        let lost = (0..states.len()).filter(|&one| is_doomed[one] || !states[one].is_alive());
        let first_loss = first_death.or(doomed.first().map(|doom| doom.round));
        let wounds = states
            .iter()
            .filter(|_| first_loss.is_none())
            .map(|one| one.full_hp.abs_diff(one.hp) as u64);
        let trapped = states.iter().filter(|state| state.trapped).count();
        let severity = (
            lost.clone().count(),
            Reverse(first_loss.map_or(Round::MAX, coarse)),
            trapped,
            coarse(wounds.sum()),
        );
        self.count_severity(severity, times, trial);
        let lost = lost
            .filter(|&one| self.questions.cared_for.get(one) != Some(&false))
            .count();
        self.lost += lost as u64 * times;
        self.all_saved += u64::from(lost == 0) * times;
        self.longest = self.longest.max(end);
        let dice = Dice::of(by_chance, reading.dice != Dice::Never);
        self.dice = self.dice.max(dice);
        Ok(Ending {
            all_alive: first_death.is_none(),
            lost,
            trapped_at_collapse,
            dice,
        })
    }

    /// Returns the time of the first death.
    fn count_events(&mut self, events: &[Event], times: u64) -> Option<Round> {
        let (mut first_fall, mut first_death, mut deaths, mut anywhere) =
            (None, None, 0, [None; 4]);
        self.seen.clear();
        let (mut buried, mut is_all_buried) = (0, false);
        for event in events {
            let (room, kind) = match (event.subject, event.what) {
                (Subject::Creature(creature), What::Died { cause }) => {
                    self.creatures[creature]
                        .deaths
                        .add(event.round, cause, times);
                    first_fall.get_or_insert(event.round);
                    first_death.get_or_insert(event.round);
                    deaths += 1;
                    if deaths == self.creatures.len() {
                        self.last_death.add(event.round, times);
                    }
                    continue;
                }
                (_, What::Unconscious { .. } | What::Helpless { .. }) => {
                    first_fall.get_or_insert(event.round);
                    continue;
                }
                (_, What::Became | What::Ceased) if event.text.as_deref() == Some(BURIED) => {
                    buried += if event.what == What::Became { 1 } else { -1 };
                    is_all_buried |= buried == self.creatures.len() as i64;
                    continue;
                }
                (Subject::Room(room), What::AirStale) => (room, 0),
                (Subject::Room(room), What::AirSpent) => (room, 1),
                (Subject::Room(room), What::SmokeArrived) => (room, 2),
                (Subject::Room(room), What::GasArrived { .. }) => (room, 3),
                _ => continue,
            };
            anywhere[kind].get_or_insert(event.round);
            if self.seen.insert((kind, room)) {
                self.rooms.entry(room).or_default()[kind].add(event.round, times);
            }
        }
        self.all_buried += u64::from(is_all_buried) * times;
        let firsts = [
            (&mut self.first_fall, first_fall),
            (&mut self.first_death, first_death),
        ];
        for (histogram, round) in self.anywhere.iter_mut().zip(anywhere).chain(firsts) {
            round.inspect(|&round| histogram.add(round, times));
        }
        first_death
    }

    fn count_extremes(&mut self, simulation: &Simulation, times: u64) {
        for (histogram, (_, is_it)) in self.milestones.iter_mut().zip(MILESTONES) {
            let first = simulation.events().iter().find(|event| is_it(event.what));
            first.inspect(|event| histogram.add(event.round, times));
        }
        let rooms = Story::of(simulation.scenario(), simulation.events()).rooms;
        let least = (0..rooms.len()).map(|room| simulation.extremes(room).least_oxygen);
        self.least_oxygen = least.fold(self.least_oxygen, f64::min);
        let mut stays = rooms
            .iter()
            .flat_map(|room| room.smoke.into_iter().chain(room.gas(false)));
        if let Some(round) = stays.try_fold(0, |latest, stay| Some(stay.cleared?.max(latest))) {
            self.all_clear.add(round, times);
        }
    }

    fn count_severity(&mut self, severity: Severity, count: u64, trial: u64) {
        let entry = self.severities.entry(severity).or_insert((0, trial));
        *entry = (entry.0 + count, entry.1.min(trial));
    }

    /// The chance of something that is settled by the end of a trial.
    pub fn by_end(&self, hits: u64, trials: u64) -> Chance {
        Chance::of(hits, trials).exact_if(self.dice < Dice::BeforeEnd)
    }

    /// The chance of something that also depends on what follows the end.
    pub fn for_good(&self, hits: u64, trials: u64) -> Chance {
        Chance::of(hits, trials).exact_if(self.dice == Dice::Never)
    }

    /// The widest interval on who is dead, doomed or trapped.
    pub fn doubt(&self, trials: u64) -> f64 {
        let creatures = self
            .creatures
            .iter()
            .flat_map(|one| [one.deaths.rounds.count, one.dooms.rounds.count, one.trapped]);
        let groups = self.parties.iter().chain([&self.everyone]);
        let groups =
            groups.flat_map(|group| [group.bereaved, group.doomed, group.lost, group.trapped]);
        creatures
            .chain(groups)
            .map(|count| self.for_good(count, trials).doubt())
            .fold(0.0, f64::max)
    }
}
