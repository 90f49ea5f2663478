//! A sweep as a table with bars, or as heat maps.

use super::measures::Measures;
use blackdamp_scenario::{Pace, Round, Units};
use blackdamp_study::{GoalResult, MILESTONES, Point, Sweep, Unit};

use super::doubts::{self, Note};
use super::words::{clock, clock_or, list, number, percent};
use super::{BOLD, DIM, Page, batch, chart};

const LEAST_AIR: &str = "least air left";
const ALL_LIVE: &str = "all live";
const ALL_CLEAR: &str = "all clear (median)";
const AMPLE_AIR: f64 = 0.5;

/// What a measure's values are.
#[derive(Clone, Copy, Debug)]
pub enum Quantity {
    /// In rounds.
    Time,
    /// Of what is named.
    Share(&'static str),
    Deaths,
}

/// One thing measured at every point.
#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    /// At each point: a value to draw, if there is one, and the same in words.
    pub values: Vec<(Option<f64>, String)>,
    pub quantity: Quantity,
    /// For a goal, the value at which it turns from met to missed.
    pub limit: Option<f64>,
    /// For a goal, whether it is met at each point.
    pub met: Option<Vec<bool>>,
    /// For a goal, its margin at each point.
    margins: Vec<f64>,
    /// At each point, its value as a share of its largest.
    shares: Vec<f64>,
    lowest_share: f64,
}

/// One of an axis's values, with its unit.
pub fn label(sweep: &Sweep, axis: usize, value: f64) -> String {
    match sweep.over[axis].unit {
        Some(Unit::Rounds) => sweep.edition.pace.exact(value as Round).to_string(),
        // Values that are close together must still be told apart, so a bare one is written whole.
        Some(Unit::Of(measure)) if sweep.edition.units == Units::Imperial => {
            format!("{value} {}", Units::Imperial.symbol(measure))
        }
        Some(Unit::Of(measure)) => sweep.edition.units.show(measure, value),
        None => value.to_string(),
    }
}

/// Where in a row of points, along the last axis, every goal is met: "from 2 ft to 4 ft".
fn met_along(sweep: &Sweep, row: &[Point]) -> String {
    let meets = Point::meets_every_goal;
    let axis = sweep.over.len() - 1;
    let at = |point: &Point| label(sweep, axis, point.values[axis]);
    let runs = row
        .chunk_by(|a, b| meets(a) == meets(b))
        .filter(|run| meets(&run[0]));
    let runs = runs.map(|run| match run {
        [first, .., last] => format!("from {} to {}", at(first), at(last)),
        _ => format!("at {}", at(&run[0])),
    });
    list(runs, 4)
}

/// For a sweep of two fields, each value of the first at which every goal can be met, and the second's values that do it.
pub fn settings_met(sweep: &Sweep) -> Vec<Vec<String>> {
    let [_, second] = &sweep.over[..] else {
        return Vec::new();
    };
    let rows = sweep
        .points
        .chunks(second.values.len())
        .filter(|row| !row[0].goals.is_empty());
    let rows = rows.map(|row| vec![label(sweep, 0, row[0].values[0]), met_along(sweep, row)]);
    rows.filter(|row| !row[1].is_empty()).collect()
}

pub const MET: &str = "Settings that meet every goal";

/// The goals, and then whatever else changes along the sweep.
pub fn measures(sweep: &Sweep) -> Vec<Measure> {
    let measure = |name: &str, value: &dyn Fn(&Point) -> (Option<f64>, String)| {
        Measure::new(name.to_owned(), sweep.points.iter().map(value).collect())
    };
    let goals = sweep.points[0].goals.iter().enumerate().map(|(at, goal)| {
        let by_share = sweep
            .points
            .iter()
            .any(|point| ![0.0, 1.0].contains(&point.goals[at].found.p));
        let value = |point: &Point| {
            let goal = &point.goals[at];
            let (value, words) = if by_share {
                (Some(goal.found.p), percent(goal.found.p))
            } else {
                (goal.figure, goal.detail.clone())
            };
            (
                value,
                words
                    + if goal.decided { "" } else { " ?" }
                    + &batch::doom(goal).map_or(String::new(), |doom| format!(", {doom}")),
            )
        };
        let name = if goal.wanted.0 == 1.0 {
            goal.goal.clone()
        } else {
            format!("{} in {}", goal.goal, batch::wanted(goal))
        };
        Measure {
            quantity: match goal.limit {
                _ if by_share => Quantity::Share("trials"),
                _ if goal.is_time => Quantity::Time,
                Some(_) => Quantity::Share("air left"),
                None => Quantity::Deaths,
            },
            limit: match goal.wanted {
                _ if !by_share => goal.limit,
                (0.0, most) => Some(most),
                (least, _) => Some(least),
            },
            margins: sweep
                .points
                .iter()
                .map(|point| point.goals[at].margin)
                .collect(),
            met: Some(
                sweep
                    .points
                    .iter()
                    .map(|point| point.goals[at].passed)
                    .collect(),
            ),
            ..measure(&name, &value)
        }
    });
    let pace = sweep.edition.pace;
    let time = |round: Option<u64>| {
        (
            round.map(|round| round as f64),
            clock_or(pace, round, "never"),
        )
    };
    let lives = measure(ALL_LIVE, &|point| {
        (Some(point.all_safe.p), lives(point, pace))
    });
    let milestones = MILESTONES.iter().enumerate().map(|(at, (name, _))| {
        measure(&format!("{name} (median)"), &|point| {
            time(point.milestones.0[at].1)
        })
    });
    let of_air = [
        measure("air spent (median)", &|point| time(point.air_spent)),
        measure(ALL_CLEAR, &|point| time(point.all_clear)),
        measure(LEAST_AIR, &|point| {
            (
                Some(point.least_oxygen),
                format!("{:.1}%", point.least_oxygen * 100.0),
            )
        }),
    ];
    let others: Vec<_> = [lives]
        .into_iter()
        .chain(milestones)
        .chain(of_air)
        .collect();
    let changes = |measure: &&Measure| {
        measure
            .values
            .iter()
            .any(|value| value.1 != measure.values[0].1)
    };
    let mut changing: Vec<_> = others.iter().filter(changes).cloned().collect();
    // Oxygen changes a little with nearly everything, so it is shown only where it matters or nothing else changes.
    if changing.len() > 1
        && sweep
            .points
            .iter()
            .all(|point| point.least_oxygen > AMPLE_AIR)
    {
        changing.retain(|measure| measure.name != LEAST_AIR);
    }
    let measures: Vec<_> = goals.chain(changing).collect();
    if measures.is_empty() {
        others
            .into_iter()
            .filter(|measure| measure.values[0].0.is_some())
            .collect()
    } else {
        measures
    }
}

/// The chance that nobody is dead or doomed, with what the end of the clock hides.
fn lives(point: &Point, pace: Pace) -> String {
    let hidden = point
        .doom_round
        .filter(|_| point.all_survive.p > point.all_safe.p);
    let hidden = hidden.map(|round| {
        format!(
            " ({} doomed, at {})",
            percent(point.all_survive.p - point.all_safe.p),
            clock(pace, round)
        )
    });
    percent(point.all_safe.p) + &hidden.unwrap_or_default()
}

/// How sure its figures are.
pub fn notes(sweep: &Sweep) -> Vec<Note> {
    let goals = || sweep.points.iter().flat_map(|point| &point.goals);
    let shown = sweep
        .points
        .iter()
        .flat_map(|point| [point.all_survive, point.all_safe])
        .chain(goals().map(|goal| goal.found));
    let by_chance = sweep.points.iter().filter(|point| !point.certain);
    let counts = by_chance.flat_map(|point| {
        point
            .goals
            .iter()
            .map(|goal| goal.trials)
            .chain([point.trials])
    });
    let mut notes = vec![
        doubts::editions([&sweep.edition]),
        doubts::of_trials(counts.clone().min().zip(counts.max()), shown, false),
    ];
    if goals().any(|goal| !goal.decided) {
        notes.push(Note::warning(
            "Where a goal has a ? it is too close to call.",
        ));
    }
    let hollow = sweep
        .points
        .iter()
        .filter(|point| point.goals.iter().any(GoalResult::is_met_only_by_the_clock));
    let hollow = list(
        hollow.map(|point| {
            point
                .values
                .iter()
                .enumerate()
                .map(|(axis, &value)| label(sweep, axis, value))
                .collect::<Vec<_>>()
                .join(" by ")
        }),
        5,
    );
    if !hollow.is_empty() {
        notes.push(Note::warning(format!(
            "At {hollow}, those who meet a goal to survive are doomed after the end."
        )));
    }
    notes
}

pub fn headline(sweep: &Sweep) -> String {
    let fields = list(sweep.over.iter().map(|axis| &axis.field), 2);
    if sweep.points[0].goals.is_empty() {
        let (ends, measures) = ([0, sweep.points.len() - 1], measures(sweep));
        let change = measures
            .first()
            .filter(|_| sweep.over.len() == 1)
            .map(|measure| {
                let [first, last] = ends.map(|at| {
                    format!(
                        "{} at {}",
                        measure.values[at].1,
                        label(sweep, 0, sweep.points[at].values[0])
                    )
                });
                format!(" \"{}\" goes from {first} to {last}.", measure.name)
            });
        return format!(
            "There are no goals to meet; this is how the outcome changes with {fields}.{}",
            change.unwrap_or_default()
        );
    }
    let met = sweep
        .points
        .iter()
        .filter(|point| point.meets_every_goal())
        .count();
    match (&sweep.over[..], settings_met(sweep).first()) {
        _ if met == 0 => format!("No value of {fields} that was tried meets every goal."),
        ([first, second], Some(row)) => format!(
            "Every goal is met at {met} of {} settings of {fields}, starting at {} {} with {} {}.",
            number(sweep.points.len() as f64),
            first.field,
            row[0],
            second.field,
            row[1]
        ),
        _ => format!(
            "Every goal is met with {fields} {}.",
            met_along(sweep, &sweep.points)
        ),
    }
}

impl Measure {
    fn new(name: String, values: Vec<(Option<f64>, String)>) -> Self {
        let largest = values
            .iter()
            .filter_map(|value| value.0)
            .fold(f64::MIN_POSITIVE, f64::max);
        let shares: Vec<f64> = values
            .iter()
            .map(|value| value.0.map_or(1.0, |value| value / largest))
            .collect();
        let lowest_share = shares.iter().copied().fold(1.0, f64::min);
        Self {
            values,
            quantity: match name.as_str() {
                ALL_LIVE => Quantity::Share("trials"),
                LEAST_AIR => Quantity::Share("air left"),
                _ => Quantity::Time,
            },
            limit: None,
            met: None,
            margins: Vec::new(),
            shares,
            lowest_share,
            name,
        }
    }

    /// How dark a cell of a heat map is, which is how bad it is. A goal's is light where it is met.
    pub(crate) fn darkness(&self, at: usize) -> f64 {
        match self.met.as_ref().map(|met| met[at]) {
            Some(true) => 0.3 * (1.0 - self.margins[at]).clamp(0.0, 1.0),
            Some(false) => 0.6 + 0.4 * (-self.margins[at]).clamp(0.0, 1.0),
            None => {
                let range = (1.0 - self.lowest_share).max(0.1);
                // Only a dig and the clearing of the air are the worse for coming late.
                if self.name == ALL_CLEAR || self.name.starts_with(MILESTONES[0].0) {
                    (self.shares[at] - self.lowest_share) / range
                } else {
                    (1.0 - self.shares[at]) / range
                }
            }
        }
    }

    /// A cell without the words that its heading already says.
    pub(crate) fn brief(&self, at: usize) -> String {
        let leads = ["least air left ", "clears in ", "spent at ", "arrives at "];
        leads
            .iter()
            .fold(self.cell(at), |text, lead| text.replace(lead, ""))
            .replace("still foul at the end", "never")
    }

    pub(crate) fn cell(&self, at: usize) -> String {
        let mark = self
            .met
            .as_ref()
            .map_or("", |met| if met[at] { "✓ " } else { "✗ " });
        format!("{mark}{}", self.values[at].1)
    }
}

pub fn report(sweep: &Sweep) -> String {
    let mut page = Page::default();
    page.styled(BOLD, headline(sweep));
    page.notes(notes(sweep));
    let (first, measures) = (&sweep.over[0], measures(sweep));
    if let (rows @ [_, ..], Some(second)) = (&settings_met(sweep)[..], sweep.over.get(1)) {
        page.heading(MET);
        page.table(
            &[&first.field, &second.field],
            rows.iter().cloned(),
            usize::MAX,
        );
    }
    for measure in &measures {
        page.heading(&measure.name);
        let turns = |at: usize, step: usize| {
            measure
                .met
                .as_ref()
                .is_some_and(|met| at >= step && met[at] != met[at - step])
        };
        let Some(second) = sweep.over.get(1) else {
            let rows = first.values.iter().enumerate().map(|(at, value)| {
                let turn = if turns(at, 1) {
                    "← the goal turns here"
                } else {
                    ""
                };
                vec![
                    label(sweep, 0, *value),
                    measure.cell(at),
                    chart::bar(measure.shares[at]),
                    turn.to_owned(),
                ]
            });
            page.table(&[&first.field, "", "", ""], rows, usize::MAX);
            continue;
        };
        let columns: Vec<String> = second
            .values
            .iter()
            .map(|&value| label(sweep, 1, value))
            .collect();
        let corner = format!("{} \\ {}", first.field, second.field);
        let rows = first.values.iter().enumerate().map(|(row, value)| {
            let cells = (row * columns.len()..(row + 1) * columns.len()).map(|at| {
                format!(
                    "{} {}",
                    chart::shade(measure.darkness(at)).to_string().repeat(2),
                    measure.brief(at)
                )
            });
            [label(sweep, 0, *value)].into_iter().chain(cells).collect()
        });
        page.table(
            &[&corner]
                .into_iter()
                .chain(&columns)
                .map(String::as_str)
                .collect::<Vec<_>>(),
            rows,
            usize::MAX,
        );
    }
    if measures.iter().any(|measure| measure.met.is_some()) {
        page.gap();
        page.styled(
            DIM,
            "✓ goal met, ✗ goal missed. `blackdamp tune` finds the exact place where they turn.",
        );
    }
    page.0
}
