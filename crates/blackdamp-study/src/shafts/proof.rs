//! Trying a design in the simulation itself, and enlarging it where that or the scenario's goals ask for more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use blackdamp_scenario::{Project, Round, Scenario, Test};
use blackdamp_sim::air::Tracer;
use blackdamp_sim::{Fault, Simulation, Snuffed, Subject, What};
use rayon::prelude::*;

use super::needs::Judge;
use super::sites::Design;
use super::{Shaft, shafts_of, weathers, with_shafts};
use crate::goals::Judging;
use crate::{Error, Study};

/// A design is run for at least this long, unless that would take more than so many rounds that cannot be skipped.
const DAYS: u64 = 30;
const MOST_ROUNDS: usize = 5000;
/// A trouble is helped from this many of the nearest sites, each in turn.
const REACH: usize = 3;

/// What only a run shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trouble {
    /// The air in this room went stale, stung or was dangerous, or put a fire out.
    Room(usize),
    Goal(usize),
}

/// Each trouble, and the room where it is.
pub(super) type Troubles = BTreeMap<Trouble, usize>;

pub(super) struct Prover<'a, 'j> {
    pub study: &'a Study,
    pub project: &'a Project,
    pub scenario: &'a Scenario,
    pub judge: &'a Judge<'j>,
    pub trials: u64,
}

/// A design as it was proved.
pub(super) struct Proof {
    pub troubles: Troubles,
    /// How long the shortest of the runs was.
    pub rounds: Round,
}

impl Prover<'_, '_> {
    pub fn prove(&self, design: &Design) -> Result<Proof, Error> {
        let shafts: Vec<Shaft> = shafts_of(design, self.judge.sites, self.scenario);
        let project = with_shafts(self.project, &shafts)?;
        let scenario = project.scenario()?;
        let results = self.study.judge(&project, Judging::quick(&self.trials))?;
        let failed = results
            .iter()
            .zip(&scenario.goals)
            .enumerate()
            .filter(|(_, (result, _))| result.margin < 0.0);
        let mut troubles: Troubles = failed
            .filter_map(|(at, (result, goal))| {
                let room = match &goal.test {
                    Test::Survives { who } => {
                        Some(scenario.creatures[*scenario.members(who).first()?].place())
                    }
                    _ => result.room,
                };
                Some((
                    Trouble::Goal(at),
                    room.filter(|&room| room < scenario.outside())?,
                ))
            })
            .collect();
        let runs: Result<Vec<_>, Fault> = weathers(scenario)
            .into_par_iter()
            .map(|scenario| self.run(scenario))
            .collect();
        let (rooms, ends): (Vec<_>, Vec<_>) = runs?.into_iter().unzip();
        troubles.extend(
            rooms
                .into_iter()
                .flatten()
                .map(|room| (Trouble::Room(room), room)),
        );
        Ok(Proof {
            troubles,
            rounds: ends.into_iter().min().unwrap_or(0),
        })
    }

    /// Runs a scenario with none of its later events. Returns the rooms in which a need was not met, and how far it got.
    fn run(&self, scenario: Arc<Scenario>) -> Result<(BTreeSet<usize>, Round), Fault> {
        let mut simulation = Simulation::new(scenario.clone(), self.study.options);
        simulation.start(0)?;
        simulation.cancel_events();
        let (fires, end) = (
            simulation.snapshot().fires,
            simulation.duration().max(DAYS * scenario.pace().day()),
        );
        let (told, mut rounds) = (simulation.events().len(), 0..MOST_ROUNDS);
        simulation.skip_while(end, |_| rounds.next().is_some())?;
        // Rooms that cannot be saved spoil what happens in them, so only those whose needs are all met are asked about.
        let needs = &self.judge.needs;
        let lost: BTreeSet<usize> = needs
            .iter()
            .filter(|need| need.is_given_up)
            .map(|need| need.room)
            .collect();
        let asked: BTreeSet<_> = needs
            .iter()
            .map(|need| (need.room, need.tracer.map(super::rank)))
            .collect();
        let failed = simulation.events()[told..].iter().filter_map(|event| {
            match (event.subject, event.what) {
                (Subject::Room(room), What::AirStale) => Some((room, Tracer::OxygenUsed)),
                (Subject::Room(room), What::SmokeStings) => Some((room, Tracer::Haze)),
                (Subject::Room(room), What::GasArrived { gas, .. }) => {
                    Some((room, Tracer::Gas(gas)))
                }
                (
                    Subject::Fire(fire),
                    What::FireOut {
                        why: Snuffed::NoAir | Snuffed::InertGas,
                    },
                ) => Some((fires[fire].place, Tracer::OxygenUsed)),
                _ => None,
            }
        });
        let failed = failed.filter(|&(room, tracer)| {
            asked.contains(&(room, Some(super::rank(tracer)))) && !lost.contains(&room)
        });
        Ok((failed.map(|failed| failed.0).collect(), simulation.now()))
    }

    /// Enlarges a design near each trouble until that is gone, and then takes back what it can. Returns the sites that
    /// it left enlarged.
    pub fn mend(&self, design: &mut Design, proof: &mut Proof) -> Result<BTreeSet<usize>, Error> {
        let (sites, first) = (self.judge.sites, design.clone());
        let mut raised = BTreeSet::new();
        while !self.study.progress.is_stopped() {
            let step = |&room: &usize| {
                sites
                    .near(room)
                    .take(REACH)
                    .find_map(|site| Some((site, sites.larger(site, design.at(site))?)))
            };
            let steps: Vec<_> = proof.troubles.values().filter_map(step).collect();
            if steps.is_empty() {
                break;
            }
            for (site, dig) in steps {
                design.set(site, dig);
                raised.insert(site);
            }
            self.judge.grow(design, &[], &mut 0)?;
            *proof = self.prove(design)?;
        }
        for &site in &raised {
            'smaller: while design.at(site) != first.at(site) && !self.study.progress.is_stopped() {
                let least = sites.area_ft2(first.at(site));
                let digs = sites
                    .smaller(site, design.at(site))
                    .into_iter()
                    .filter(|&dig| sites.area_ft2(dig) > least);
                for dig in [first.at(site)].into_iter().chain(digs) {
                    let mut less = design.clone();
                    less.set(site, dig);
                    if let Some(found) = self.no_worse(&less, proof)? {
                        (*design, *proof) = (less, found);
                        continue 'smaller;
                    }
                }
                break;
            }
        }
        raised.retain(|&site| design.at(site) != first.at(site));
        Ok(raised)
    }

    /// The proof of a design, if it meets every need and has no trouble that `other` has not.
    pub fn no_worse(&self, design: &Design, other: &Proof) -> Result<Option<Proof>, Error> {
        let cases = [
            self.judge.cases(design),
            self.judge.losses_of_vents(self.scenario.vents.len()),
        ]
        .concat();
        if !self.judge.failures(design, &cases)?.is_empty() {
            return Ok(None);
        }
        let proof = self.prove(design)?;
        Ok(proof
            .troubles
            .keys()
            .all(|trouble| other.troubles.contains_key(trouble))
            .then_some(proof))
    }
}
