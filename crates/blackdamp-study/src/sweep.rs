//! A scenario over a range of one or two values.

use blackdamp_scenario::Edition;
use blackdamp_scenario::Pace;

use blackdamp_scenario::{Diagnostic, Measure, Problems, Project, Round, Time, units};
use blackdamp_sim::What;
use rayon::prelude::*;
use serde::Serialize;

use crate::tally::{Questions, Tally};
use crate::trials::Trials;
use crate::{Chance, Error, GoalResult, Named, Odds, Study};

const USUAL_STEPS: usize = 9;
const MOST_POINTS: usize = 10_000;

/// Something that may happen, in words, and the test for its event.
type Milestone = (&'static str, fn(What) -> bool);

/// What a scenario may be about, besides lives and oxygen. A sweep finds when each first comes.
pub const MILESTONES: [Milestone; 7] = [
    ("the dig breaks through", |what| what == What::Reopened),
    ("gas explodes", |what| matches!(what, What::Exploded { .. })),
    ("water is over heads", |what| what == What::WaterAtHeads),
    ("gas is dangerous", |what| {
        matches!(what, What::GasArrived { .. })
    }),
    ("smoke stings", |what| what == What::SmokeStings),
    ("smoke chokes", |what| what == What::SmokeArrived),
    ("the first runs", |what| matches!(what, What::Fled { .. })),
];

/// What a field is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Rounds,
    #[serde(untagged)]
    Of(Measure),
}

impl Unit {
    /// That of a `name.field`, if the field's name tells.
    pub fn of(field: &str) -> Option<Self> {
        Some(match field.rsplit('.').next()?.trim() {
            "at" | "every" | "duration" | "burns_for" | "air" => Self::Rounds,
            "width" | "height" | "length" | "diameter" | "elevation" | "sill" | "water"
            | "rubble" | "above_floor" | "speed" => Self::Of(Measure::Length),
            "cfm" => Self::Of(Measure::Flow),
            "wind_mph" => Self::Of(Measure::Speed),
            "temperature" | "rock_temperature" => Self::Of(Measure::Temperature),
            _ => return None,
        })
    }
}

/// A field and its values, written `name.field=from..to:steps` or `name.field=a,b,c`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Axis {
    pub field: String,
    pub values: Vec<f64>,
    pub unit: Option<Unit>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sweep {
    #[serde(flatten)]
    pub edition: Edition,
    pub over: Vec<Axis>,
    /// With the last axis changing fastest.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub values: Vec<f64>,
    pub trials: u64,
    /// Dice have no influence, so every trial is the same.
    pub certain: bool,
    /// That everyone is alive at the end, and that nobody is doomed either.
    pub all_survive: Chance,
    pub all_safe: Chance,
    /// The averages in a trial.
    pub deaths: f64,
    pub doomed: f64,
    /// When the doomed die: the median.
    pub doom_round: Option<Round>,
    /// The lowest in any room, at any time, in any trial.
    pub least_oxygen: f64,
    /// When air is first spent, and when smoke or gas last clears: the medians. `None` if it does not in most trials.
    pub air_spent: Option<Round>,
    pub all_clear: Option<Round>,
    /// The same for each of [`MILESTONES`].
    pub milestones: Named<Option<Round>>,
    pub goals: Vec<GoalResult>,
}

impl Point {
    pub fn meets_every_goal(&self) -> bool {
        self.goals.iter().all(|goal| goal.passed)
    }
}

impl Sweep {
    /// A project with the values of one of the points set in it.
    pub fn project_at(&self, project: &Project, point: &Point) -> Result<Project, Problems> {
        let fields = self.over.iter().map(|axis| &axis.field);
        with_values(project, fields.zip(point.values.iter().copied()))
    }
}

impl Axis {
    /// Reads `name.field=from..to:steps`, or a list of values. Times become rounds of this length.
    pub fn parse(text: &str, pace: Pace) -> Result<Self, String> {
        let wrong = || "write name.field=from..to:steps, as in flue.cfm=0..200:9".to_owned();
        let (field, range) = text.split_once('=').ok_or_else(wrong)?;
        let unit = Unit::of(field);
        let number = |text: &str| {
            // For a width, `2m` is metres and not minutes.
            if let Some(Unit::Of(measure)) = unit {
                return units::parse(text, measure)
                    .ok()
                    .filter(|number| number.is_finite())
                    .ok_or_else(wrong);
            }
            let plain = text
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite());
            plain
                .or_else(|| Some(text.parse::<Time>().ok()?.fixed(pace)? as f64))
                .ok_or_else(wrong)
        };
        let values = match range.split_once("..") {
            None => range.split(',').map(number).collect::<Result<_, _>>()?,
            Some((from, rest)) => {
                let (to, steps) = rest
                    .split_once(':')
                    .map_or((rest, Ok(USUAL_STEPS)), |(to, steps)| {
                        (to, steps.trim().parse())
                    });
                let (from, to, steps) = (number(from)?, number(to)?, steps.map_err(|_| wrong())?);
                if !(2..=MOST_POINTS).contains(&steps) {
                    return Err(format!("a sweep takes from 2 to {MOST_POINTS} steps"));
                }
                (0..steps)
                    .map(|step| {
                        significant(from + (to - from) * step as f64 / (steps - 1) as f64, 12)
                    })
                    .collect()
            }
        };
        let has_time =
            range.contains(|letter: char| letter.is_alphabetic() && !matches!(letter, 'e' | 'E'));
        Ok(Self {
            unit: unit.or(has_time.then_some(Unit::Rounds)),
            field: field.trim().to_owned(),
            values,
        })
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
    values
        .into_iter()
        .try_for_each(|(field, value)| project.set(&format!("{field}={value}")))?;
    Ok(project)
}

/// Whether a field refuses a fraction just inside its range, though it takes a whole number there.
pub(crate) fn takes_only_whole(project: &Project, field: &String, low: f64, high: f64) -> bool {
    let whole = ((low + high) / 2.0).floor().max(low.ceil());
    with_values(project, [(field, whole)]).is_ok()
        && [0.5, -0.5]
            .iter()
            .all(|half| with_values(project, [(field, whole + half)]).is_err())
}

impl Study {
    /// Runs `trials` trials at each point. By default it runs 400, and as many more as its goals need.
    /// With a `variant`, every goal is judged in that, but for those of other variants, which are left out.
    pub fn sweep(
        &self,
        project: &Project,
        variant: Option<&str>,
        mut over: Vec<Axis>,
        trials: Option<u64>,
    ) -> Result<Sweep, Error> {
        if !(1..=2).contains(&over.len())
            || over.iter().map(|axis| axis.values.len()).product::<usize>() > MOST_POINTS
        {
            let hint =
                format!("give `--over` once or twice, with at most {MOST_POINTS} points in all");
            return Err(Diagnostic::new("this sweep is too large").hint(hint).into());
        }
        // The variant comes first, so that the values that are swept outrank its own.
        let project = &variant.map_or(Ok(project.clone()), |name| project.variant(name))?;
        project.scenario()?;
        for axis in &mut over {
            let (low, high) = axis
                .values
                .iter()
                .fold((f64::MAX, f64::MIN), |(low, high), &value| {
                    (low.min(value), high.max(value))
                });
            if takes_only_whole(project, &axis.field, low, high) {
                axis.values
                    .iter_mut()
                    .for_each(|value| *value = value.round());
                axis.values.dedup();
            }
        }
        let grid = over.iter().fold(vec![Vec::new()], |grid, axis| {
            grid.iter()
                .flat_map(|start| {
                    axis.values
                        .iter()
                        .map(move |&value| [&start[..], &[value]].concat())
                })
                .collect()
        });
        self.progress.expect(grid.len() as u64);
        let point = |values: Vec<f64>| {
            let project = with_values(
                project,
                over.iter()
                    .map(|axis| &axis.field)
                    .zip(values.iter().copied()),
            )?;
            let scenario = [std::sync::Arc::new(project.scenario()?)];
            let questions = Questions {
                extremes: true,
                ..Questions::default()
            };
            let mut run = Trials::new(self, &scenario, Tally::new(&scenario[0], questions));
            run.run(0..trials.unwrap_or(Self::GOAL_TRIALS))?;
            let odds = Odds::new(&scenario[0], &run.gathered, run.done, run.stopped);
            let point = Point {
                values,
                trials: odds.trials,
                certain: odds.certain,
                all_survive: odds.all_survive,
                all_safe: odds.all_safe,
                deaths: odds.deaths,
                doomed: odds.doomed,
                doom_round: odds.doom_round.map(|times| times.p50),
                least_oxygen: run.gathered.least_oxygen,
                air_spent: odds.anywhere.air_spent.median,
                all_clear: run.gathered.all_clear.median(run.done),
                milestones: MILESTONES
                    .iter()
                    .zip(&run.gathered.milestones)
                    .map(|((name, _), rounds)| (name.to_string(), rounds.median(run.done)))
                    .collect(),
                goals: self.goals_of(&project, variant, trials)?,
            };
            self.progress.advance(1);
            Ok(point)
        };
        // Collecting every result first makes the error that is reported the first in order, not the first found.
        let points: Vec<Result<Point, Error>> = grid.into_par_iter().map(point).collect();
        Ok(Sweep {
            edition: project.rules().label(),
            points: points.into_iter().collect::<Result<_, _>>()?,
            over,
        })
    }
}
