//! The cheapest values that meet a scenario's goals.

mod search;
mod space;

use blackdamp_scenario::{Diagnostic, Project, Test};
use serde::Serialize;

use crate::{Error, GoalResult, Named, Study, goals};
use search::Search;
use space::Space;

const MOST_FIELDS: usize = 20;
/// Fresh dice are trials from here on, which no search or batch reaches.
const FRESH: u64 = 1 << 40;
/// A goal binds if cheapening one value by this share of itself would break it.
const BINDING_STEP: f64 = 0.02;

#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    pub met: bool,
    /// The cheapest that meet the goals, or if none do, those that come nearest.
    pub values: Named<f64>,
    pub cost: f64,
    /// What the scenario had, where it stated a value.
    pub was: Named<Option<String>>,
    /// With those values, on dice that the search did not see.
    pub goals: Vec<GoalResult>,
    /// For each goal, whether it is what stops the values being cheaper.
    pub binds: Vec<bool>,
    /// With the scenario's own values.
    pub before: Vec<GoalResult>,
    pub evaluations: usize,
}

impl Tuned {
    /// The changes that put its values into a project, as `--set` takes them.
    pub fn changes(&self) -> Vec<String> {
        self.values.0.iter().map(|(field, value)| format!("{field}={value}")).collect()
    }
}

impl Study {
    /// Searches on fixed dice, then confirms on `trials` fresh ones and on those that `batch` uses.
    pub fn tune(&self, project: &Project, trials: u64) -> Result<Tuned, Error> {
        let scenario = project.scenario()?;
        let lack = |what: &str, hint: &str| Err(Diagnostic::new(format!("the scenario has {what}")).hint(hint).into());
        match (scenario.vary.len(), scenario.goals.len()) {
            (0, _) => {
                return lack("nothing to `vary`", "add some, as in `vary: [(field: \"flue.cfm\", from: 0, to: 200)]`");
            }
            (_, 0) => return lack("no `goals`", "add some, as in `goals: [OxygenAbove(room: \"Hall\", level: 0.5)]`"),
            (fields, _) if fields > MOST_FIELDS => return lack("too much to `vary`", "the limit is 20 values"),
            _ => {}
        }
        let before = self.goals(project, 0..trials)?;
        let space = Space::new(project, &scenario.vary)?;
        let uncertain =
            |goal| !matches!(goals::wanted(goal), (1.0, _) | (_, 0.0)) || matches!(goal.test, Test::Survives { .. });
        let mut search = Search::new(self, &space, if scenario.goals.iter().any(uncertain) { trials } else { 1 });
        let mut best = search.run()?;
        let mut confirmed = self.confirm(&space, &best, trials)?;
        if search.trials < trials && search.is_feasible(&best)? && !confirmed.0 {
            // One trial was not typical of the rest, so the dice have a say after all.
            search = Search::new(self, &space, trials.min(50));
            best = search.run()?;
            confirmed = self.confirm(&space, &best, trials)?;
        }
        // A search leans on the luck of its own dice. Back away from the edge until fresh ones agree.
        let (edge, safest, feasible) = (best.clone(), search.safest(), search.is_feasible(&best)?);
        for doubling in (0..=10).take_while(|_| feasible) {
            let safer = space.between(&edge, &safest, f64::from(1 << doubling) / 1024.0);
            if !confirmed.0 && safer != best {
                (confirmed, best) = (self.confirm(&space, &safer, trials)?, safer);
            }
        }

        let (met, goals) = confirmed;
        let mut binds = vec![false; goals.len()];
        for field in (0..best.len()).filter(|_| met) {
            let margins = search.margins(&space.cheaper(&edge, field, BINDING_STEP))?;
            binds
                .iter_mut()
                .zip(margins)
                .for_each(|(binds, margin)| *binds |= margin < 0.0 && margin > search::INVALID);
        }
        let values: Named<f64> = space.assignments(&best).map(|(field, value)| (field.clone(), value)).collect();
        let was = values.0.iter().map(|(field, _)| (field.clone(), project.stated(field).map(str::to_owned))).collect();
        Ok(Tuned {
            met,
            cost: crate::sweep::significant(space.cost(&best), 12),
            values,
            was,
            goals,
            binds,
            before,
            evaluations: search.evaluations(),
        })
    }

    /// Whether the goals pass on fresh dice and on `batch`'s, and the results that show it.
    fn confirm(&self, space: &Space<'_>, values: &[f64], trials: u64) -> Result<(bool, Vec<GoalResult>), Error> {
        let project = space.project(values)?;
        let passes = |results: &[GoalResult]| results.iter().all(|result| result.passed);
        let fresh = self.goals(&project, FRESH..FRESH + trials)?;
        let usual = if passes(&fresh) { self.goals(&project, 0..trials)? } else { Vec::new() };
        Ok(if passes(&usual) { (passes(&fresh), fresh) } else { (false, usual) })
    }
}
