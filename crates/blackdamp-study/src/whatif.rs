//! Variants beside a baseline, on the same dice.

use std::sync::Arc;

use blackdamp_scenario::{Diagnostic, Project, Scenario};
use blackdamp_sim::{Fault, Simulation};
use serde::Serialize;

use crate::tally::Tally;
use crate::trials::{Gather, Trials};
use crate::{Chance, Collapse, Effort, Error, Odds, Study};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WhatIf {
    pub baseline: Odds,
    pub variants: Vec<Outcome>,
    /// Pairs of cave-ins that were not tried, because they cut nobody off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed_over: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub name: String,
    pub odds: Odds,
    /// In the chance that everyone lives.
    pub difference: Chance,
    #[serde(flatten)]
    pub collapse: Option<Collapse>,
}

/// Each scenario's tally, and the trials in which it saved or lost a party that the first did not.
/// If it is known beforehand whether everyone lives in the baseline, that follows, and the baseline is not among them.
#[derive(Clone)]
pub(crate) struct Paired(pub Vec<(Tally, [u64; 2])>, pub Option<bool>);

impl Gather for Paired {
    fn trial(&mut self, simulations: &mut [Simulation], trial: u64, times: u64) -> Result<bool, Fault> {
        let mut baseline = self.1;
        for (simulation, (tally, differing)) in simulations.iter_mut().zip(&mut self.0) {
            simulation.run(trial)?;
            let lived = tally.add(simulation, trial, times);
            if *baseline.get_or_insert(lived) != lived {
                differing[usize::from(!lived)] += times;
            }
        }
        Ok(simulations.iter().any(Simulation::by_chance))
    }

    fn merge(&mut self, other: Self) {
        for ((tally, differing), (more, [better, worse])) in self.0.iter_mut().zip(other.0) {
            tally.merge(more);
            *differing = [differing[0] + better, differing[1] + worse];
        }
    }
}

impl Paired {
    pub fn new(scenarios: &[Arc<Scenario>]) -> Self {
        Self(scenarios.iter().map(|scenario| (Tally::new(scenario), [0; 2])).collect(), None)
    }

    pub fn doubt(&self, trials: u64) -> f64 {
        self.0.iter().map(|(tally, _)| tally.doubt(trials)).fold(0.0, f64::max)
    }

    pub fn outcome(trials: &Trials<'_, Self>, at: usize, scenario: &Scenario, name: String) -> Outcome {
        let (tally, [better, worse]) = &trials.gathered.0[at];
        let odds = Odds::new(scenario, tally, trials.done, trials.by_chance == Some(false));
        Outcome { name, odds, difference: Chance::paired(*better, *worse, trials.done), collapse: None }
    }
}

impl Study {
    /// Each of a project's variants beside its baseline.
    pub fn whatif(&self, project: &Project, effort: Effort) -> Result<WhatIf, Error> {
        let baseline = project.scenario()?;
        if baseline.variants.is_empty() {
            let hint = "add some under `variants:`, or try every collapse with `--cave-in each`";
            return Err(Diagnostic::new("the scenario has no variants to compare").hint(hint).into());
        }
        let variants =
            baseline.variants.iter().map(|name| Ok((name.clone(), project.variant(name)?.scenario()?.into())));
        let variants = variants.collect::<Result<_, Error>>()?;
        self.compare(baseline.into(), variants, effort)
    }

    /// Any scenarios beside a baseline.
    pub fn compare(
        &self,
        baseline: Arc<Scenario>,
        variants: Vec<(String, Arc<Scenario>)>,
        effort: Effort,
    ) -> Result<WhatIf, Error> {
        let _span = tracing::info_span!("compare", variants = variants.len()).entered();
        let (names, scenarios): (Vec<_>, Vec<_>) = [(String::new(), baseline)].into_iter().chain(variants).unzip();
        let mut trials = Trials::new(self, &scenarios, Paired::new(&scenarios));
        trials.shown = true;
        trials.spend(effort, Paired::doubt)?;
        tracing::info!(trials = trials.done, "finished");
        let outcomes =
            names.into_iter().enumerate().map(|(at, name)| Paired::outcome(&trials, at, &scenarios[at], name));
        let mut variants: Vec<_> = outcomes.collect();
        Ok(WhatIf { baseline: variants.remove(0).odds, variants, passed_over: None })
    }
}
