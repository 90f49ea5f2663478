//! The page of a sweep: a chart for each measure of one field, or a heat map for two.

use blackdamp_scenario::Project;
use blackdamp_study::{Error, Point, Study, Sweep, Unit};

use super::section::{Chart, Scale};
use super::studies::first_trials;
use super::{Page, Section};
use crate::text::measures::Measures;
use crate::text::sweep::{self, Measure};

fn line_chart(found: &Sweep, measure: &Measure) -> Section {
    let (axis, units) = (&found.over[0], found.edition.units);
    let (unit, across): (_, Vec<f64>) = match axis.unit {
        Some(Unit::Of(of)) => (
            Some(units.symbol(of)),
            axis.values
                .iter()
                .map(|&value| units.convert(of, value))
                .collect(),
        ),
        Some(Unit::Rounds) => (None, axis.values.clone()),
        None => (Some(""), axis.values.clone()),
    };
    let places = |is_wanted: &dyn Fn(usize) -> bool| {
        (0..across.len())
            .filter(|&at| is_wanted(at))
            .map(|at| across[at])
            .collect()
    };
    let (up, scale) = match measure.quantity {
        sweep::Quantity::Time => (Scale::new("time", None), 1.0),
        sweep::Quantity::Share(of) => (Scale::new(of, Some("%")), 100.0),
        sweep::Quantity::Deaths => (Scale::new("deaths", Some("")), 1.0),
    };
    let points = across
        .iter()
        .zip(&measure.values)
        .filter_map(|(&at, value)| Some((at, value.0? * scale)));
    let rows = axis
        .values
        .iter()
        .enumerate()
        .map(|(at, &value)| vec![sweep::label(found, 0, value), measure.cell(at)]);
    if (0..across.len()).all(|at| measure.cell(at) == measure.cell(0)) {
        let row = vec!["every value".to_owned(), measure.cell(0)];
        return Section::table(&measure.name, &[&axis.field, "result"], [row]);
    }
    Section {
        chart: Some(Chart {
            across: Scale::new(&axis.field, unit),
            up,
            curves: vec![(String::new(), points.collect())],
            steps: false,
            goals: measure
                .limit
                .map(|limit| ("goal".to_owned(), limit * scale))
                .into_iter()
                .collect(),
            misses: places(&|at| measure.met.as_ref().is_some_and(|met| !met[at])),
            all_met: places(&|at| {
                !found.points[at].goals.is_empty() && found.points[at].meets_every_goal()
            }),
        }),
        ..Section::table(&measure.name, &[&axis.field, "result"], rows)
    }
}

/// `cell` gives each point's words and badness.
fn heat_map(found: &Sweep, title: &str, cell: impl Fn(usize) -> (String, f64)) -> Section {
    let (down, along) = (&found.over[0], &found.over[1]);
    let columns = along
        .values
        .iter()
        .map(|&value| sweep::label(found, 1, value));
    let rows = down.values.iter().enumerate().map(|(row, &value)| {
        let points = row * along.values.len()..(row + 1) * along.values.len();
        let (cells, shades): (Vec<String>, Vec<f64>) = points.map(&cell).unzip();
        (
            [vec![sweep::label(found, 0, value)], cells].concat(),
            shades,
        )
    });
    let (rows, shades) = rows.unzip();
    Section {
        title: title.to_owned(),
        header: [format!("{} ↓  {} →", down.field, along.field)]
            .into_iter()
            .chain(columns)
            .collect(),
        rows,
        shades,
        ..Section::default()
    }
}

fn sections(found: &Sweep) -> Vec<Section> {
    let measures = sweep::measures(found);
    if found.over.len() == 1 {
        return measures
            .iter()
            .map(|measure| line_chart(found, measure))
            .collect();
    }
    let goals = found.points[0].goals.len();
    let every_goal = heat_map(found, sweep::MET, |at| {
        match found.points[at]
            .goals
            .iter()
            .filter(|goal| !goal.passed)
            .count()
        {
            0 => ("✓ all met".to_owned(), 0.0),
            missed => (
                format!("✗ {missed} missed"),
                0.6 + 0.4 * missed as f64 / goals as f64,
            ),
        }
    });
    let each = measures.iter().map(|measure| {
        heat_map(found, &measure.name, |at| {
            // Red is only for what is bad, so a goal that is met has none.
            let is_met = measure.met.as_ref().is_some_and(|met| met[at]);
            (
                measure.brief(at),
                if is_met { 0.0 } else { measure.darkness(at) },
            )
        })
    });
    (goals > 0)
        .then_some(every_goal)
        .into_iter()
        .chain(each)
        .collect()
}

impl Page {
    /// `project` is in the variant that was swept.
    pub fn sweep(study: &Study, project: &Project, found: &Sweep) -> Result<Self, Error> {
        let at = |point: &Point| {
            let values = found.over.iter().enumerate().map(|(axis, over)| {
                format!(
                    "{} {}",
                    over.field,
                    sweep::label(found, axis, point.values[axis])
                )
            });
            Ok::<_, Error>((
                values.collect::<Vec<_>>().join(", "),
                found.project_at(project, point)?,
            ))
        };
        let first_met = found.points.iter().find(|point| point.meets_every_goal());
        let mut projects = Vec::from_iter(first_met.map(at).transpose()?);
        projects.push(("As written".to_owned(), project.clone()));
        let (scenario, film) = first_trials(study, &projects)?;
        Ok(Self {
            above: sections(found),
            ..Self::new(&scenario, sweep::headline(found), sweep::notes(found), film)
        })
    }
}
