//! Searching for the cheapest values: bracketing for one, and COBYLA and then trades between values for more.

use std::cell::RefCell;
use std::collections::BTreeMap;

use basin::{Cobyla, ConstraintSet, ConstraintSolveError, EvaluationKind, Executor, SelectedState};
use rayon::prelude::*;

use super::space::Space;
use crate::goals::{Deaths, Horizon, Judging};
use crate::{Error, Study};

/// The margin of values that make no valid scenario.
pub(super) const INVALID: f64 = -100.0;
/// Places tried along the line from the cheapest corner to the dearest.
const SCAN: u32 = 16;
/// Evaluations for each value, after which trading between values stops.
const BUDGET: usize = 400;
/// With no more values than this, every pair is traded and a grid is tried.
const FEW: usize = 4;
/// With more than this, COBYLA would take too many steps.
pub(super) const MANY: usize = 20;

pub(super) struct Search<'a> {
    pub study: &'a Study,
    pub space: &'a Space<'a>,
    pub trials: u64,
    late_deaths: Deaths,
    /// Each point tried, by its bits, with its margins. Empty margins mean an invalid scenario.
    tried: BTreeMap<Vec<u64>, (Vec<f64>, Vec<f64>)>,
    goals: usize,
}

fn least(margins: &[f64]) -> f64 {
    margins.iter().copied().reduce(f64::min).unwrap_or(INVALID)
}

fn key(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

impl<'a> Search<'a> {
    pub fn new(study: &'a Study, space: &'a Space<'a>, trials: u64, late_deaths: Deaths) -> Self {
        Self {
            study,
            space,
            trials,
            late_deaths,
            tried: BTreeMap::new(),
            goals: 0,
        }
    }

    pub fn evaluations(&self) -> usize {
        self.tried.len()
    }

    pub fn try_all(&mut self, mut points: Vec<Vec<f64>>) -> Result<(), Error> {
        points.retain(|values| !self.tried.contains_key(&key(values)));
        points.dedup();
        let judging = Judging {
            first_trial: 0,
            stages: &[self.trials],
            late_deaths: self.late_deaths,
            horizon: Horizon::of(self.late_deaths),
        };
        let evaluate = |values: Vec<f64>| {
            let results = self
                .space
                .project(&values)
                .map_err(Error::from)
                .and_then(|project| self.study.judge(&project, judging));
            self.study.progress.advance(1);
            match results {
                Ok(results) => Ok((values, results.iter().map(|result| result.margin).collect())),
                Err(Error::Input(_)) => Ok((values, Vec::new())),
                Err(fault) => Err(fault),
            }
        };
        for (values, margins) in points
            .into_par_iter()
            .map(evaluate)
            .collect::<Result<Vec<(_, Vec<_>)>, _>>()?
        {
            self.goals = self.goals.max(margins.len());
            self.tried.insert(key(&values), (values, margins));
        }
        Ok(())
    }

    pub fn margins(&mut self, values: &[f64]) -> Result<Vec<f64>, Error> {
        self.try_all(vec![values.to_vec()])?;
        let mut margins = self.tried[&key(values)].1.clone();
        margins.resize(self.goals, INVALID);
        Ok(margins)
    }

    pub fn is_feasible(&mut self, values: &[f64]) -> Result<bool, Error> {
        Ok(least(&self.margins(values)?) >= 0.0)
    }

    /// The cheapest point that meets the goals, or if there is none, the one that falls least short.
    pub fn best(&self) -> Vec<f64> {
        let rank = |(values, margins): &(Vec<f64>, Vec<f64>)| {
            let shortfall = if margins.is_empty() {
                f64::MAX
            } else {
                margins.iter().map(|margin| (-margin).max(0.0) + 0.0).sum()
            };
            (
                shortfall,
                if shortfall > 0.0 {
                    -self.space.cost(values)
                } else {
                    self.space.cost(values)
                },
            )
        };
        let best = self.tried.values().min_by(|a, b| {
            rank(a)
                .partial_cmp(&rank(b))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        best.expect("the search starts by trying some").0.clone()
    }

    /// The point that meets the goals by the widest margin, and of those the dearest.
    pub fn safest(&self) -> Vec<f64> {
        let safest = self.tried.values().max_by(|a, b| {
            least(&a.1)
                .total_cmp(&least(&b.1))
                .then(self.space.cost(&a.0).total_cmp(&self.space.cost(&b.0)))
        });
        safest.expect("the search starts by trying some").0.clone()
    }

    pub fn run(&mut self) -> Result<Vec<f64>, Error> {
        let (space, count) = (self.space, self.space.fields.len());
        let (cheapest, dearest) = (space.corner(false), space.corner(true));
        self.study
            .progress
            .expect(if count == 1 { 30 } else { 70 * count as u64 });
        if self.is_feasible(&cheapest)? {
            return Ok(cheapest);
        }
        self.try_all(
            (0..=SCAN)
                .map(|step| space.between(&cheapest, &dearest, f64::from(step) / f64::from(SCAN)))
                .collect(),
        )?;
        if (2..=FEW).contains(&count) {
            let along = |field: usize, step: usize| {
                space.snap(
                    field,
                    cheapest[field] + (dearest[field] - cheapest[field]) * step as f64 / 2.0,
                )
            };
            let points = (0..3_usize.pow(count as u32)).map(|code| {
                (0..count)
                    .map(|field| along(field, code / 3_usize.pow(field as u32) % 3))
                    .collect()
            });
            self.try_all(points.collect())?;
        }
        let start = self.best();
        if self.is_feasible(&start)? {
            self.descend(&start, &cheapest)?;
        }
        if count > MANY || space.fields.iter().any(|vary| vary.fixed_cost > 0.0) {
            self.spare_values()?;
        }
        if count <= MANY && (count > 1 || !self.is_feasible(&start)?) {
            for radius in [0.25, 0.05] {
                self.cobyla(&self.best(), radius)?;
            }
            self.polish()?;
        }
        Ok(self.best())
    }

    /// Bisects from a point that meets the goals toward one that may not. Returns the last that does.
    pub fn descend(&mut self, good: &[f64], toward: &[f64]) -> Result<Vec<f64>, Error> {
        if self.is_feasible(toward)? {
            return Ok(toward.to_vec());
        }
        let (mut good, mut bad) = (good.to_vec(), toward.to_vec());
        for _ in 0..64 {
            let middle = self.space.between(&good, &bad, 0.5);
            if middle == good || middle == bad || self.study.progress.is_stopped() {
                break;
            }
            if self.is_feasible(&middle)? {
                good = middle
            } else {
                bad = middle
            }
        }
        Ok(good)
    }

    /// The point with one value as cheap as the goals allow.
    pub fn trim(&mut self, values: &[f64], field: usize) -> Result<Vec<f64>, Error> {
        let mut end = values.to_vec();
        end[field] = self.space.corner(false)[field];
        let nudged = self.space.cheaper(values, field, 0.002);
        if self.is_feasible(&nudged)? || self.is_feasible(&end)? {
            self.descend(values, &end)
        } else {
            Ok(values.to_vec())
        }
    }

    /// Margins are often steps, on which COBYLA stalls. This trims each value, and trades one against another.
    fn polish(&mut self) -> Result<(), Error> {
        let (space, count) = (self.space, self.space.fields.len());
        let dearest = space.corner(true);
        for field in 0..count {
            let best = self.best();
            if !self.is_feasible(&best)? {
                return Ok(());
            }
            self.trim(&best, field)?;
        }
        let pairs = (0..count).flat_map(|down| (0..count).map(move |up| (down, up)));
        let pairs: Vec<_> = pairs
            .filter(|&(down, up)| down != up && (count <= FEW || space.fields[down].whole))
            .collect();
        let mut share = 1.0;
        while share > 0.004
            && self.evaluations() < BUDGET * count
            && !self.study.progress.is_stopped()
        {
            let cost = space.cost(&self.best());
            for &(down, up) in &pairs {
                // Spend a little less on one value than is saved on the other; if that works, see how much less.
                let best = self.best();
                let mut traded = space.cheaper(&best, down, share);
                let saved = space.cost(&best) - space.cost(&traded);
                let rate = space.fields[up].cost;
                traded[up] = if rate == 0.0 {
                    dearest[up]
                } else {
                    space.snap(up, best[up] + 0.995 * saved / rate)
                };
                if saved > 0.0 && self.is_feasible(&traded)? {
                    let trimmed = self.trim(&traded, up)?;
                    self.trim(&trimmed, down)?;
                }
            }
            if space.cost(&self.best()) > cost - 1e-3 * cost.abs() - f64::MIN_POSITIVE {
                share /= 2.0;
            }
        }
        Ok(())
    }

    fn cobyla(&mut self, start: &[f64], radius: f64) -> Result<(), Error> {
        let (space, budget) = (self.space, 30 + 25 * start.len() as u64);
        let unit = space.fields.iter().zip(start).map(|(vary, value)| {
            (value - vary.from) / (vary.to - vary.from).max(f64::MIN_POSITIVE)
        });
        let state = SelectedState::new(unit.collect::<Vec<f64>>());
        let solver = Cobyla::new()
            .with_initial_radius(radius)
            .with_final_radius(radius / 100.0);
        let mut failure = None;
        let problem = Problem {
            count: self.goals + 2 * start.len(),
            space,
            state: RefCell::new((self, &mut failure)),
        };
        // Every point that it tries is remembered, so its own verdict is not needed, even if it gives up.
        drop(
            Executor::new(problem, solver, state)
                .max_evaluations(EvaluationKind::Cost, budget)
                .run(),
        );
        failure.map_or(Ok(()), Err)
    }
}

/// The search as COBYLA sees it, with each range scaled to run from 0 to 1.
struct Problem<'s, 'a> {
    space: &'a Space<'a>,
    count: usize,
    state: RefCell<(&'s mut Search<'a>, &'s mut Option<Error>)>,
}

impl Problem<'_, '_> {
    fn values(&self, unit: &[f64]) -> impl Iterator<Item = f64> {
        self.space
            .fields
            .iter()
            .zip(unit)
            .map(|(vary, unit)| vary.from + (vary.to - vary.from) * unit)
    }
}

impl basin::Constraints for Problem<'_, '_> {
    type Set = ConstraintSet<
        basin::NoBounds,
        basin::NoLinearConstraints,
        basin::NonlinearBlocks<basin::NoNonlinearBlock, basin::NonlinearBlock>,
    >;

    fn constraints(&self) -> <Self::Set as basin::ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new().with_nonlinear_inequalities(self.count)
    }
}

impl basin::CostFunction for Problem<'_, '_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = ();

    fn cost(&self, unit: &Vec<f64>) -> Result<f64, ()> {
        let span =
            self.space.cost(&self.space.corner(true)) - self.space.cost(&self.space.corner(false));
        Ok(self.space.cost(&self.values(unit).collect::<Vec<_>>()) / span.max(f64::MIN_POSITIVE))
    }
}

impl basin::NonlinearInequalityValues for Problem<'_, '_> {
    type Param = Vec<f64>;
    type Values = Vec<f64>;
    type Error = ();

    /// Each is at most zero when it is met: the goals, with a little in hand, and then the ends of the ranges.
    fn nonlinear_inequalities(
        &self,
        unit: &Vec<f64>,
    ) -> Result<Vec<f64>, ConstraintSolveError<()>> {
        let values: Vec<f64> = self
            .values(unit)
            .enumerate()
            .map(|(field, value)| self.space.snap(field, value))
            .collect();
        let (search, failure) = &mut *self.state.borrow_mut();
        let margins = search
            .margins(&values)
            .map_err(|error| **failure = Some(error));
        let margins = margins
            .ok()
            .filter(|_| !search.study.progress.is_stopped())
            .ok_or(ConstraintSolveError::Evaluation(()))?;
        let goals = margins.into_iter().map(|margin| 3e-4 - margin.max(-3.0));
        Ok(goals
            .chain(unit.iter().flat_map(|&unit| [-unit, unit - 1.0]))
            .collect())
    }
}
