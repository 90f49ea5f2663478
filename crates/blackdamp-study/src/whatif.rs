//! Variants beside a baseline, on the same dice.

use std::sync::Arc;

use blackdamp_scenario::{Diagnostic, Project, Scenario};
use blackdamp_sim::{Fault, Simulation};
use serde::Serialize;

use crate::advice::{self, Advice, Aim};
use crate::paired::Paired;
use crate::tally::{Questions, Tally};
use crate::trials::{Dice, Gather, Trials};
use crate::{Chance, Effort, Error, Odds, Outcome, Study};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WhatIf {
    pub baseline: Odds,
    /// The baseline's [`Outcome::saved`] and [`Outcome::lost`].
    pub baseline_saved: Chance,
    pub baseline_lost: f64,
    pub variants: Vec<Outcome>,
    /// Whose lives the advice cares for, as the goals name them. `None` is everyone.
    pub cared_for: Option<Vec<String>>,
    /// What the scenario's goals ask of a choice.
    pub aims: Vec<Aim>,
    pub advice: Advice,
}

/// The baseline, and then each variant.
#[derive(Clone)]
struct Choices(Vec<Paired>);

impl Gather for Choices {
    fn trial(
        &mut self,
        simulations: &mut [Simulation],
        trial: u64,
        times: u64,
    ) -> Result<Dice, Fault> {
        let (mut baseline, mut dice) = (None, Dice::Never);
        for (simulation, choice) in simulations.iter_mut().zip(&mut self.0) {
            let ending = choice.tally.play(simulation, trial, times)?;
            dice = dice.max(choice.compare(baseline.as_ref().unwrap_or(&ending), &ending, times));
            baseline.get_or_insert(ending);
        }
        Ok(dice)
    }

    fn merge(&mut self, other: Self) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(ours, theirs)| ours.merge(theirs));
    }
}

impl Study {
    /// Each of a project's variants beside its baseline, and which to choose.
    pub fn whatif(&self, project: &Project, effort: Effort) -> Result<WhatIf, Error> {
        let baseline = Arc::new(project.scenario()?);
        if baseline.variants.is_empty() {
            let hint = "add some under `variants:`, or try every collapse with `--cave-in each`";
            return Err(Diagnostic::new("the scenario has no variants to compare")
                .hint(hint)
                .into());
        }
        let _span = tracing::info_span!("compare", variants = baseline.variants.len()).entered();
        let mut scenarios = vec![baseline.clone()];
        for name in &baseline.variants {
            scenarios.push(project.variant(name)?.scenario()?.into());
        }
        let goals = advice::goals_to_follow(&baseline);
        let choice = |scenario: &Arc<Scenario>| {
            let cared_for = advice::cared_for(scenario, &goals).map_or(Vec::new(), |whos| {
                let mut cared_for = vec![false; scenario.creatures.len()];
                whos.iter()
                    .flat_map(|who| scenario.members(who))
                    .for_each(|&one| cared_for[one] = true);
                cared_for
            });
            let mut choice = Paired::new(Tally::new(
                scenario,
                Questions {
                    cared_for,
                    goals: goals.clone(),
                    ..Questions::default()
                },
            ));
            choice.is_baseline = *baseline
                == Scenario {
                    variant: baseline.variant.clone(),
                    ..Scenario::clone(scenario)
                };
            choice
        };
        let mut trials = Trials::new(
            self,
            &scenarios,
            Choices(scenarios.iter().map(choice).collect()),
        );
        trials.shown = true;
        trials.spend(effort, |choices, done| {
            choices
                .0
                .iter()
                .map(|choice| choice.doubt(done))
                .fold(0.0, f64::max)
        })?;
        tracing::info!(trials = trials.done, "finished");

        let choices = &trials.gathered.0;
        let aims = goals.iter().enumerate().map(|(at, &goal)| {
            let held = choices
                .iter()
                .map(|choice| choice.tally.for_good(choice.tally.held[at], trials.done));
            Aim::new(&baseline, goal, held)
        });
        let aims: Vec<Aim> = aims.collect();
        let mut outcomes = choices.iter().zip(&scenarios).map(|(choice, scenario)| {
            choice.outcome(
                scenario.variant.clone().unwrap_or_default(),
                scenario,
                trials.done,
                trials.stopped,
            )
        });
        let unchanged = outcomes.next().expect("the baseline comes first");
        let variants: Vec<Outcome> = outcomes.collect();
        let cared_for = advice::cared_for(&baseline, &goals)
            .map(|whos| whos.iter().map(|who| who.name.clone()).collect());
        Ok(WhatIf {
            advice: Advice::of(&unchanged, &variants, &aims, cared_for.is_none()),
            baseline_saved: unchanged.saved,
            baseline_lost: unchanged.lost,
            baseline: unchanged.odds,
            variants,
            cared_for,
            aims,
        })
    }
}
