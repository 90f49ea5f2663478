//! Counting what happens over many trials of one scenario.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::{Cause, Simulation, Subject, What};

use crate::Chance;
use crate::stats::{Histogram, coarse};

/// How bad a trial was: its deaths, how early the first came, those left trapped, and hit points lost.
pub(crate) type Severity = (usize, Reverse<Round>, usize, u64);

#[derive(Clone, Debug, Default)]
pub(crate) struct CreatureTally {
    pub deaths: Histogram,
    pub causes: BTreeMap<Cause, u64>,
    pub trapped: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub creatures: Vec<CreatureTally>,
    /// For each party, the trials in which a member died, and those in which one was left trapped.
    pub parties: Vec<[u64; 2]>,
    /// When air was first spent, smoke arrived and gas arrived, in each room in which any of them ever did.
    pub rooms: foldhash::HashMap<usize, [Histogram; 3]>,
    pub first_death: Histogram,
    pub any_trapped: u64,
    /// Trials in which the air harmed or threatened someone.
    pub troubled: u64,
    /// Whether dice had a say in more than when smoke settles.
    pub lives_by_chance: bool,
    /// For each severity, how many trials had it and the first of them.
    pub severities: foldhash::HashMap<Severity, (u64, u64)>,
    pub longest: Round,
    /// Room to note what one trial has already counted.
    seen: foldhash::HashSet<(usize, usize)>,
}

impl Tally {
    pub fn new(scenario: &Scenario) -> Self {
        let creatures = vec![CreatureTally::default(); scenario.creatures.len()];
        Self { creatures, parties: vec![[0; 2]; scenario.parties.len()], ..Self::default() }
    }

    /// Counts a finished trial `times` times. Returns whether everyone lived.
    pub fn add(&mut self, simulation: &Simulation, trial: u64, times: u64) -> bool {
        const PARTY: usize = 3;
        let scenario = simulation.scenario();
        let (mut deaths, mut first_death, mut trapped, mut lost_hp, mut troubled) = (0, None, 0, 0, false);
        self.seen.clear();
        for event in simulation.events() {
            let (room, kind) = match (event.subject, event.what) {
                (Subject::Creature(creature), What::Died { cause }) => {
                    self.creatures[creature].deaths.add(event.round, times);
                    *self.creatures[creature].causes.entry(cause).or_default() += times;
                    first_death.get_or_insert(event.round);
                    continue;
                }
                (_, What::InSmoke | What::InGas { .. } | What::Suffocating | What::Hurt { .. } | What::HeldBreath) => {
                    troubled = true;
                    continue;
                }
                (Subject::Room(room), What::AirSpent) => (room, 0),
                (Subject::Room(room), What::SmokeArrived) => (room, 1),
                (Subject::Room(room), What::GasArrived { .. }) => (room, 2),
                _ => continue,
            };
            if self.seen.insert((kind, room)) {
                self.rooms.entry(room).or_default()[kind].add(event.round, times);
            }
        }
        for (index, state) in simulation.creatures().iter().enumerate() {
            deaths += usize::from(!state.is_alive());
            trapped += usize::from(state.trapped);
            lost_hp += if first_death.is_none() { (i64::from(state.full_hp) - i64::from(state.hp)) as u64 } else { 0 };
            self.creatures[index].trapped += u64::from(state.trapped) * times;
            let (party, kind) = (scenario.creatures[index].party.index, usize::from(state.trapped));
            if (state.trapped || !state.is_alive()) && self.seen.insert((PARTY + kind, party)) {
                self.parties[party][kind] += times;
            }
        }
        first_death.inspect(|&round| self.first_death.add(round, times));
        self.any_trapped += u64::from(trapped > 0) * times;
        self.troubled += u64::from(troubled || deaths > 0) * times;
        self.lives_by_chance |= simulation.lives_by_chance();
        self.longest = self.longest.max(simulation.duration());
        self.count_severity(
            (deaths, Reverse(first_death.map_or(Round::MAX, coarse)), trapped, coarse(lost_hp)),
            times,
            trial,
        );
        deaths == 0
    }

    fn count_severity(&mut self, severity: Severity, count: u64, trial: u64) {
        let entry = self.severities.entry(severity).or_insert((0, trial));
        *entry = (entry.0 + count, entry.1.min(trial));
    }

    pub fn merge(&mut self, other: Self) {
        for (ours, theirs) in self.creatures.iter_mut().zip(other.creatures) {
            ours.deaths.merge(&theirs.deaths);
            theirs.causes.into_iter().for_each(|(cause, count)| *ours.causes.entry(cause).or_default() += count);
            ours.trapped += theirs.trapped;
        }
        for (ours, theirs) in self.parties.as_flattened_mut().iter_mut().zip(other.parties.as_flattened()) {
            *ours += theirs;
        }
        for (room, theirs) in other.rooms {
            self.rooms.entry(room).or_default().iter_mut().zip(&theirs).for_each(|(ours, theirs)| ours.merge(theirs));
        }
        self.first_death.merge(&other.first_death);
        self.any_trapped += other.any_trapped;
        self.troubled += other.troubled;
        self.lives_by_chance |= other.lives_by_chance;
        self.longest = self.longest.max(other.longest);
        other.severities.into_iter().for_each(|(severity, (count, trial))| self.count_severity(severity, count, trial));
    }

    /// The widest of its survival intervals.
    pub fn doubt(&self, trials: u64) -> f64 {
        let creatures = self.creatures.iter().map(|creature| creature.deaths.count);
        let counts = creatures.chain(self.parties.iter().map(|party| party[0])).chain([self.first_death.count]);
        counts.map(|count| Chance::of(count, trials).doubt()).fold(0.0, f64::max)
    }
}
