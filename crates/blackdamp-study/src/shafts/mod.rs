//! The cheapest new shafts to the surface that keep a dungeon's air good.
//!
//! Steady states and their sensitivities lead the search, and the simulation confirms what it finds.

mod findings;
mod grow;
mod improve;
mod needs;
mod proof;
mod sites;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use blackdamp_scenario::{
    Diagnostic, Edition, Problems, Project, Rock, Role, Round, Scenario, Source, did_you_mean,
    fold, quote,
};
use blackdamp_sim::air::Tracer;
use blackdamp_sim::{Fault, Simulation};
use serde::Serialize;

use crate::sweep::significant;
use crate::{Error, GoalResult, Named, Study};
pub use findings::{Ail, Ailing, Unsaved};
use improve::Improver;
use needs::Judge;
use proof::{Prover, Trouble};
use sites::{Design, Sites};

/// The steady states that a search may solve: this many over the rooms and vents, but within these bounds.
const EFFORT: usize = 2_000_000;
const SOLVES: (usize, usize) = (800, 8000);
/// The trials on which goals are judged during the search.
const SEARCH_TRIALS: u64 = 100;

/// How shafts may be dug.
#[derive(Clone, Debug, Serialize)]
pub struct Mining {
    /// Feet of rock over the highest roof. The surface is level, so a lower room's shaft is longer.
    pub depth: f64,
    pub rock: Rock,
    /// The species whose mining rate counts.
    pub miners: String,
    /// Miner-days for starting each shaft.
    pub start_cost: f64,
    /// In feet.
    pub widest: f64,
    /// The rooms that may not be pierced.
    pub keep: Vec<String>,
    /// The design must stand the loss of any one vent or shaft.
    pub spare: bool,
}

impl Default for Mining {
    fn default() -> Self {
        Self {
            depth: 30.0,
            rock: Rock::Soft,
            miners: "human".to_owned(),
            start_cost: 2.0,
            widest: 2.0,
            keep: Vec::new(),
            spare: false,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Shaft {
    pub name: String,
    pub room: String,
    /// It is square.
    pub width: f64,
    pub length: f64,
    /// In miner-days.
    pub cost: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Shafts {
    #[serde(flatten)]
    pub edition: Edition,
    /// Every room is saved, and every goal is met.
    pub met: bool,
    /// No values are tuned, but every answer of `tune` has them.
    pub values: Named<f64>,
    pub cost: f64,
    /// If it is not met, these are for the rooms that can be saved.
    pub shafts: Vec<Shaft>,
    pub mining: Mining,
    /// What one miner cuts in a day.
    pub ft3_a_day: f64,
    /// Whether the scenario's weather differs from a calm, mild day.
    pub has_weather: bool,
    pub ailing: Vec<Ailing>,
    pub unsaved: Vec<Unsaved>,
    /// With the shafts, and without.
    pub goals: Vec<GoalResult>,
    pub before: Vec<GoalResult>,
    /// How long the simulation ran it for.
    pub confirmed_rounds: Round,
    pub steady_states: usize,
}

impl Shafts {
    /// A scenario that is only the shafts, and whatever it includes.
    pub fn scenario_text(&self, include: &str) -> String {
        text(
            &self.shafts,
            &format!("    include: [{}],\n", quote(include)),
        )
    }

    /// A project with the shafts dug.
    pub fn dug_in(&self, project: &Project) -> Result<Project, Problems> {
        with_shafts(project, &self.shafts)
    }
}

impl Shaft {
    /// As an item of a scenario's `vents`.
    pub fn to_ron(&self) -> String {
        let (name, room) = (quote(&self.name), quote(&self.room));
        format!(
            "(name: {name}, from: {room}, to: \"outside\", kind: Shaft(width: {}, length: {}))",
            self.width, self.length
        )
    }
}

fn text(shafts: &[Shaft], head: &str) -> String {
    let line = |shaft: &Shaft| format!("        {},\n", shaft.to_ron());
    format!(
        "Scenario(\n{head}    vents: [\n{}    ],\n)\n",
        shafts.iter().map(line).collect::<String>()
    )
}

fn with_shafts(project: &Project, shafts: &[Shaft]) -> Result<Project, Problems> {
    let mut project = project.clone();
    project.add(Source::new(
        "the new shafts",
        Role::Scenario,
        text(shafts, ""),
    ))?;
    Ok(project)
}

fn shafts_of(design: &Design, sites: &Sites, scenario: &Scenario) -> Vec<Shaft> {
    let mut taken: HashSet<String> = scenario
        .vents
        .iter()
        .map(|vent| fold(&vent.name).into_owned())
        .collect();
    let each = design
        .0
        .iter()
        .flat_map(|(&room, &dig)| std::iter::repeat_n((room, dig), dig.count.into()));
    let shafts = each.map(|(room, dig)| {
        let over = &scenario.rooms[room].name;
        let mut names = (1..).map(|nth| match nth {
            1 => format!("shaft over {over}"),
            _ => format!("shaft {nth} over {over}"),
        });
        Shaft {
            name: names
                .find(|name| taken.insert(fold(name).into_owned()))
                .unwrap_or_default(),
            room: over.clone(),
            width: sites.width_ft(dig),
            length: significant(sites.length_ft(room), 12),
            cost: significant(sites.cost(room, dig) / f64::from(dig.count), 12),
        }
    });
    shafts.collect()
}

/// An order for tracers.
fn rank(tracer: Tracer) -> usize {
    match tracer {
        Tracer::OxygenUsed => 0,
        Tracer::Haze => 1,
        Tracer::Gas(gas) => 2 + gas,
    }
}

/// The scenario on a calm day as warm as the rock, and then in its own weather if that is another.
fn weathers(scenario: Scenario) -> Vec<Arc<Scenario>> {
    let (own, usual) = (scenario.surface, scenario.rules.temperature);
    let rock = own.rock_temperature.unwrap_or(usual);
    if own.wind_mph == 0.0 && own.temperature.unwrap_or(usual) == rock {
        return vec![scenario.into()];
    }
    let mut calm = scenario.clone();
    (calm.surface.wind_mph, calm.surface.temperature) = (0.0, Some(rock));
    vec![calm.into(), scenario.into()]
}

impl Mining {
    fn ft3_a_day(&self, scenario: &Scenario) -> Result<f64, Diagnostic> {
        let species = &scenario.rules.species;
        let is_named = |name: &str| {
            [name.to_owned(), blackdamp_scenario::plural(name)]
                .iter()
                .any(|name| fold(name) == fold(&self.miners))
        };
        let found = species
            .iter()
            .find(|species| is_named(&species.name))
            .ok_or_else(|| {
                Diagnostic::new(format!("no species named `{}`", self.miners)).hint(did_you_mean(
                    &self.miners,
                    species.iter().map(|species| species.name.as_str()),
                ))
            })?;
        let (very_soft, soft, hard) = found.mining;
        let rate = [very_soft, soft, hard][self.rock as usize].0;
        (rate > 0.0).then_some(rate).ok_or_else(|| {
            Diagnostic::new(format!("a {} cannot mine", found.name)).hint("choose other miners")
        })
    }

    /// For each room, whether a shaft may open into it.
    fn may_pierce(&self, scenario: &Scenario, present: &[usize]) -> Result<Vec<bool>, Diagnostic> {
        let names = || scenario.rooms.iter().map(|room| room.name.as_str());
        let mut may: Vec<bool> = (0..scenario.rooms.len())
            .map(|room| present.binary_search(&room).is_ok())
            .collect();
        for kept in &self.keep {
            let room = names().position(|name| fold(name) == fold(kept.trim()));
            may[room.ok_or_else(|| {
                Diagnostic::new(format!("no room named `{kept}`")).hint(did_you_mean(kept, names()))
            })?] = false;
        }
        Ok(may)
    }
}

impl Study {
    /// Goals are judged on `trials` trials, or else until they are decided.
    pub fn shafts(
        &self,
        project: &Project,
        mining: Mining,
        trials: Option<u64>,
    ) -> Result<Shafts, Error> {
        let scenario = project.scenario()?;
        let ft3_a_day = mining.ft3_a_day(&scenario)?;
        let blueprints = weathers(scenario.clone()).into_iter().map(|scenario| {
            let mut simulation = Simulation::new(scenario, self.options);
            simulation.start(0).map(|()| simulation.blueprint())
        });
        let blueprints = blueprints.collect::<Result<Vec<_>, Fault>>()?;
        let (calm, may_pierce) = (
            &blueprints[0],
            mining.may_pierce(&scenario, blueprints[0].rooms())?,
        );
        let sites = Sites::new(
            &scenario,
            &mining,
            ft3_a_day,
            may_pierce,
            &calm.settle(&[], None)?.airflow,
        );
        let mut judge = Judge {
            sites: &sites,
            blueprints: &blueprints,
            needs: needs::needs_of(&scenario, calm),
            has_spare: mining.spare,
            feared: BTreeSet::new(),
        };
        if judge.needs.is_empty() && scenario.goals.is_empty() {
            let hint = "add the `creatures`, `fires` or `gas_sources` that it is to be aired for, in a scenario that includes the map";
            return Err(Diagnostic::new("nothing in this dungeon needs air")
                .hint(hint)
                .into());
        }
        let (mut design, mut solves) = (Design::default(), 0);
        self.search(
            &mut judge,
            &scenario,
            &mut design,
            &BTreeSet::new(),
            &mut solves,
        )?;

        let search_trials = trials.unwrap_or(SEARCH_TRIALS);
        let prover = |judge| Prover {
            study: self,
            project,
            scenario: &scenario,
            judge,
            trials: search_trials,
        };
        let mut proof = prover(&judge).prove(&design)?;
        let raised = prover(&judge).mend(&mut design, &mut proof)?;
        if !raised.is_empty() {
            // What was enlarged may let the rest be smaller.
            let (mut leaner, mut second) = (design.clone(), judge.clone());
            self.search(&mut second, &scenario, &mut leaner, &raised, &mut solves)?;
            if let Some(found) = prover(&judge)
                .no_worse(&leaner, &proof)?
                .filter(|_| sites.total_cost(&leaner) < sites.total_cost(&design))
            {
                (design, proof) = (leaner, found);
            }
        }

        let shafts = shafts_of(&design, &sites, &scenario);
        let goals = self.goals(&with_shafts(project, &shafts)?, trials)?;
        let mut unsaved = judge.unsaved(&design, &scenario)?;
        let in_run = proof
            .troubles
            .iter()
            .filter(|(trouble, _)| matches!(trouble, Trouble::Room(_)));
        unsaved.extend(in_run.map(|(_, &room)| Unsaved {
            room: scenario.rooms[room].name.clone(),
            ail: Ail::InRun,
            only_after_loss: false,
            needs_piercing: false,
            lacks_cfm: None,
            seep_share: None,
        }));
        Ok(Shafts {
            edition: scenario.rules.label(),
            met: unsaved.is_empty() && goals.iter().all(|goal| goal.passed),
            values: Named(Vec::new()),
            cost: significant(sites.total_cost(&design), 12),
            shafts,
            mining,
            ft3_a_day,
            has_weather: blueprints.len() > 1,
            ailing: judge.ailing(&design, &scenario)?,
            unsaved,
            goals,
            before: self.goals(project, trials)?,
            confirmed_rounds: proof.rounds,
            steady_states: solves,
        })
    }

    /// Makes a design sound in every steady state, and then cheap. Needs that nothing can meet are given up.
    fn search(
        &self,
        judge: &mut Judge,
        scenario: &Scenario,
        design: &mut Design,
        fixed: &BTreeSet<usize>,
        solves: &mut usize,
    ) -> Result<(), Fault> {
        let (start, mut effort) = (
            design.clone(),
            (EFFORT / (scenario.rooms.len() + scenario.vents.len())).clamp(SOLVES.0, SOLVES.1),
        );
        self.progress.expect(effort as u64);
        loop {
            let hopeless = judge.grow(design, &[], solves)?;
            if !hopeless.is_empty() {
                hopeless
                    .into_iter()
                    .for_each(|need| judge.needs[need].is_given_up = true);
                design.clone_from(&start);
                continue;
            }
            let mut improver = Improver {
                judge,
                fixed,
                progress: &self.progress,
                solves: 0,
                most_solves: effort,
                known: Default::default(),
            };
            improver.improve(design)?;
            *solves += improver.solves;
            let losses = judge.losses_of_vents(scenario.vents.len());
            *solves += losses.len();
            let mut failures = judge.failures(design, &losses)?;
            if failures.is_empty() {
                return Ok(());
            }
            // The worst loss for each need is enough to go on with, since a cure for it often cures the rest.
            failures.sort_by(|a, b| a.need.cmp(&b.need).then(b.excess.total_cmp(&a.excess)));
            failures.dedup_by_key(|failure| failure.need);
            judge
                .feared
                .extend(failures.iter().map(|failure| failure.case));
            effort /= 2;
        }
    }
}
