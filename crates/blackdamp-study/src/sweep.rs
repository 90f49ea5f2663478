//! A scenario over a range of one or two values.

use std::str::FromStr;

use blackdamp_scenario::{Diagnostic, Problems, Project, Round, Time};
use rayon::prelude::*;
use serde::Serialize;

use crate::trials::Trials;
use crate::whatif::Paired;
use crate::{Chance, Error, GoalResult, Study};

const USUAL_STEPS: usize = 9;
const MOST_POINTS: usize = 10_000;

/// A field and its values, written `name.field=from..to:steps` or `name.field=a,b,c`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Axis {
    pub field: String,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sweep {
    pub over: Vec<Axis>,
    /// With the last axis changing fastest.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub values: Vec<f64>,
    pub all_survive: Chance,
    /// The average in a trial.
    pub deaths: f64,
    /// In trial 0: the lowest oxygen in any room at the end, when air is first spent, and when smoke or gas last
    /// clears, if it all does.
    pub least_oxygen: f64,
    pub air_spent: Option<Round>,
    pub all_clear: Option<Round>,
    pub goals: Vec<GoalResult>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "write name.field=from..to:steps, as in flue.cfm=0..200:9".to_owned();
        let number = |text: &str| {
            let plain = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
            plain.or_else(|| Some(text.parse::<Time>().ok()?.fixed()? as f64)).ok_or_else(wrong)
        };
        let (field, range) = text.split_once('=').ok_or_else(wrong)?;
        let values = match range.split_once("..") {
            None => range.split(',').map(number).collect::<Result<_, _>>()?,
            Some((from, rest)) => {
                let (to, steps) =
                    rest.split_once(':').map_or((rest, Ok(USUAL_STEPS)), |(to, steps)| (to, steps.trim().parse()));
                let (from, to, steps) = (number(from)?, number(to)?, steps.map_err(|_| wrong())?);
                if !(2..=MOST_POINTS).contains(&steps) {
                    return Err(format!("a sweep takes from 2 to {MOST_POINTS} steps"));
                }
                (0..steps).map(|step| significant(from + (to - from) * step as f64 / (steps - 1) as f64, 12)).collect()
            }
        };
        Ok(Self { field: field.trim().to_owned(), values })
    }
}

/// A number rounded to so many significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The project with each field set to its value.
pub(crate) fn with_values<'a>(
    project: &Project,
    values: impl IntoIterator<Item = (&'a String, f64)>,
) -> Result<Project, Problems> {
    let mut project = project.clone();
    values.into_iter().try_for_each(|(field, value)| project.set(&format!("{field}={value}")))?;
    Ok(project)
}

/// Whether a field refuses a fraction just inside its range, though it takes a whole number there.
pub(crate) fn takes_only_whole(project: &Project, field: &String, low: f64, high: f64) -> bool {
    let whole = ((low + high) / 2.0).floor().max(low.ceil());
    with_values(project, [(field, whole)]).is_ok()
        && [0.5, -0.5].iter().all(|half| with_values(project, [(field, whole + half)]).is_err())
}

impl Study {
    /// Runs `trials` trials at each point.
    pub fn sweep(&self, project: &Project, mut over: Vec<Axis>, trials: u64) -> Result<Sweep, Error> {
        if !(1..=2).contains(&over.len()) || over.iter().map(|axis| axis.values.len()).product::<usize>() > MOST_POINTS
        {
            let hint = format!("give `--over` once or twice, with at most {MOST_POINTS} points in all");
            return Err(Diagnostic::new("this sweep is too large").hint(hint).into());
        }
        project.scenario()?;
        for axis in &mut over {
            let (low, high) =
                axis.values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
            if takes_only_whole(project, &axis.field, low, high) {
                axis.values.iter_mut().for_each(|value| *value = value.round());
                axis.values.dedup();
            }
        }
        let grid = over.iter().fold(vec![Vec::new()], |grid, axis| {
            grid.iter()
                .flat_map(|start| axis.values.iter().map(move |&value| [&start[..], &[value]].concat()))
                .collect()
        });
        self.progress.expect(grid.len() as u64);
        let point = |values: Vec<f64>| {
            let project = with_values(project, over.iter().map(|axis| &axis.field).zip(values.iter().copied()))?;
            let scenario = [std::sync::Arc::new(project.scenario()?)];
            let mut run = Trials::new(self, &scenario, Paired::new(&scenario));
            run.run(0..if scenario[0].creatures.is_empty() { 1 } else { trials })?;
            let odds = Paired::outcome(&run, 0, &scenario[0], String::new()).odds;
            let mut simulation = blackdamp_sim::Simulation::new(scenario[0].clone(), self.options);
            simulation.run(0)?;
            let rooms = crate::Story::of(&scenario[0], simulation.events()).rooms;
            let clearings =
                rooms.iter().flat_map(|room| room.smoke.into_iter().chain(room.gas(false))).map(|stay| stay.cleared);
            let point = Point {
                values,
                all_survive: odds.all_survive,
                deaths: odds.deaths,
                least_oxygen: simulation.snapshot().rooms.iter().map(|room| room.oxygen).fold(1.0, f64::min),
                air_spent: rooms.iter().filter_map(|room| room.spent).map(|stay| stay.arrived).min(),
                all_clear: clearings.collect::<Option<Vec<_>>>().map(|rounds| rounds.into_iter().max().unwrap_or(0)),
                goals: self.goals(&project, 0..trials)?,
            };
            self.progress.advance(1);
            Ok(point)
        };
        // Collecting every result first makes the error that is reported the first in order, not the first found.
        let points: Vec<Result<Point, Error>> = grid.into_par_iter().map(point).collect();
        Ok(Sweep { points: points.into_iter().collect::<Result<_, _>>()?, over })
    }
}
