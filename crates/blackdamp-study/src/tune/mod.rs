//! The cheapest values that meet a scenario's goals.

mod search;
mod space;
mod sparing;

use blackdamp_scenario::Edition;
use blackdamp_scenario::{Diagnostic, Goal, Project, Test};
use serde::Serialize;

use crate::goals::{self, Deaths, Horizon, Judging};
use crate::sweep::with_values;
use crate::{Error, GoalResult, Named, Study};
use search::Search;
use space::Space;

const MOST_FIELDS: usize = 200;
/// Fresh dice are trials from here on, which no search or batch reaches.
const FRESH: u64 = 1 << 40;
/// The most trials on which a design is confirmed. One that they cannot decide is too near the edge.
const MOST_CONFIRMING: u64 = 10_000;
/// A goal binds if cheapening one value by this share of itself would break it.
const BINDING_STEP: f64 = 0.02;

#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    #[serde(flatten)]
    pub edition: Edition,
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
    /// The goals that those values meet, but that fail by twice the duration, as they then stand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fail_later: Vec<GoalResult>,
    /// Where those values only put deaths or failures past the end: the cheapest that hold for good, or the nearest to that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub for_good: Option<Box<Tuned>>,
}

impl Horizon {
    /// A search that counts the doomed as dead is the one for good.
    fn of(late_deaths: Deaths) -> Self {
        if late_deaths == Deaths::Counted {
            Self::ForGood
        } else {
            Self::AsWritten
        }
    }
}

impl Tuned {
    /// The changes that put its values into a project, as `--set` takes them.
    pub fn changes(&self) -> Vec<String> {
        self.values
            .0
            .iter()
            .map(|(field, value)| format!("{field}={value}"))
            .collect()
    }
}

impl Study {
    /// Searches on fixed dice, then confirms on fresh ones and on those that `batch` uses: on `trials` of each, or else
    /// until every goal is decided.
    pub fn tune(&self, project: &Project, trials: Option<u64>) -> Result<Tuned, Error> {
        let mut tuned = self.tune_for(project, trials, Deaths::Reported)?;
        if !tuned.met {
            return Ok(tuned);
        }
        let values = tuned.values.0.iter().map(|(field, value)| (field, *value));
        tuned.fail_later = self.failing_later(&with_values(project, values)?, trials)?;
        if !tuned.fail_later.is_empty()
            || tuned.goals.iter().any(GoalResult::is_met_only_by_the_clock)
        {
            tuned.for_good = Some(Box::new(self.tune_for(project, trials, Deaths::Counted)?));
        }
        Ok(tuned)
    }

    /// The goals that set no time of their own and ask for a good state, but fail in trials of twice the duration.
    fn failing_later(
        &self,
        project: &Project,
        trials: Option<u64>,
    ) -> Result<Vec<GoalResult>, Error> {
        let is_open =
            |goal: &Goal| goal.test.steady() == Some(false) && goals::wanted(goal).0 > 0.0;
        let goals = project.scenario()?.goals;
        if !goals.iter().any(is_open) {
            return Ok(Vec::new());
        }
        let trials = trials.unwrap_or(Self::GOAL_TRIALS);
        let judging = Judging {
            horizon: Horizon::Twice,
            ..Judging::quick(&trials)
        };
        let results = self.judge(project, judging)?.into_iter().zip(&goals);
        Ok(results
            .filter(|(result, goal)| is_open(goal) && !result.passed)
            .map(|found| found.0)
            .collect())
    }

    fn tune_for(
        &self,
        project: &Project,
        exactly: Option<u64>,
        late_deaths: Deaths,
    ) -> Result<Tuned, Error> {
        let stages = goals::stages(&exactly);
        let stages = &stages[..stages
            .partition_point(|&stage| stage <= MOST_CONFIRMING)
            .max(1)];
        let (judging, trials) = (
            Judging {
                first_trial: 0,
                stages,
                late_deaths,
                horizon: Horizon::of(late_deaths),
            },
            stages[0],
        );
        let searching = if late_deaths == Deaths::Counted {
            late_deaths
        } else {
            Deaths::Ignored
        };
        let scenario = project.scenario()?;
        let lack = |what: &str, hint: &str| {
            Err(Diagnostic::new(format!("the scenario has {what}"))
                .hint(hint)
                .into())
        };
        match (scenario.vary.len(), scenario.goals.len()) {
            (0, _) => {
                return lack(
                    "nothing to `vary`",
                    "give `--shafts` to find where to dig, or add some, as in `vary: [(field: \"flue.cfm\", from: 0, to: 200)]`",
                );
            }
            (_, 0) => {
                return lack(
                    "no `goals`",
                    "add some, as in `goals: [OxygenAbove(room: \"Hall\", level: 0.5)]`",
                );
            }
            (fields, _) if fields > MOST_FIELDS => {
                return lack("too much to `vary`", "the limit is 200 values");
            }
            _ => {}
        }
        let before = self.judge(project, judging)?;
        let space = Space::new(project, &scenario.vary)?;
        let uncertain = |goal| {
            !matches!(goals::wanted(goal), (1.0, _) | (_, 0.0))
                || matches!(goal.test, Test::Survives { .. })
        };
        let mut search = Search::new(
            self,
            &space,
            if scenario.goals.iter().any(uncertain) {
                trials
            } else {
                1
            },
            searching,
        );
        let mut best = search.run()?;
        let mut confirmed = self.confirm(&space, &best, judging)?;
        if search.trials < trials && search.is_feasible(&best)? && !confirmed.0 {
            // One trial was not typical of the rest, so the dice have a say after all.
            search = Search::new(self, &space, trials.min(50), searching);
            best = search.run()?;
            confirmed = self.confirm(&space, &best, judging)?;
        }
        // A search leans on the luck of its own dice. Back away from the edge until fresh ones agree.
        let (edge, safest, feasible) = (best.clone(), search.safest(), search.is_feasible(&best)?);
        for doubling in (0..=10).take_while(|_| feasible) {
            let safer = space.between(&edge, &safest, f64::from(1 << doubling) / 1024.0);
            if !confirmed.0 && safer != best {
                (confirmed, best) = (self.confirm(&space, &safer, judging)?, safer);
            }
        }

        let goals = confirmed.1;
        let met = goals.iter().all(|goal| goal.passed);
        let mut binds = vec![false; goals.len()];
        for field in (0..best.len()).filter(|_| met) {
            let margins = search.margins(&space.cheaper(&edge, field, BINDING_STEP))?;
            binds
                .iter_mut()
                .zip(margins)
                .for_each(|(binds, margin)| *binds |= margin < 0.0 && margin > search::INVALID);
        }
        let values: Named<f64> = space
            .assignments(&best)
            .map(|(field, value)| (field.clone(), value))
            .collect();
        let was = values
            .0
            .iter()
            .map(|(field, _)| (field.clone(), project.stated(field).map(str::to_owned)))
            .collect();
        Ok(Tuned {
            edition: project.rules().label(),
            met,
            cost: crate::sweep::significant(space.cost(&best), 12),
            values,
            was,
            goals,
            binds,
            before,
            evaluations: search.evaluations(),
            fail_later: Vec::new(),
            for_good: None,
        })
    }

    /// Whether the goals clearly pass on fresh dice and on `batch`'s, and the results that show it.
    fn confirm(
        &self,
        space: &Space<'_>,
        values: &[f64],
        judging: Judging<'_>,
    ) -> Result<(bool, Vec<GoalResult>), Error> {
        let project = space.project(values)?;
        // With a fixed number of trials there is no deciding, and a pass must do.
        let is_clear =
            |result: &GoalResult| result.passed && (result.decided || judging.stages.len() == 1);
        let fresh = self.judge(
            &project,
            Judging {
                first_trial: FRESH,
                ..judging
            },
        )?;
        if !fresh.iter().all(is_clear) {
            return Ok((false, fresh));
        }
        let usual = self.judge(&project, judging)?;
        Ok(if usual.iter().all(is_clear) {
            (true, fresh)
        } else {
            (false, usual)
        })
    }
}
