//! Tables for spreadsheets.

use std::borrow::Cow;
use std::io::{Result, Write};

use blackdamp_scenario::Scenario;
use blackdamp_sim::Snapshot;
use blackdamp_study::Sweep;
use csv::Writer;

use crate::Checked;

/// Users' text, with a quote in front where a spreadsheet would take it for a formula.
fn text(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

fn header<'a, W: Write>(out: W, names: impl IntoIterator<Item = &'a str>) -> Result<Writer<W>> {
    let mut table = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(out);
    table.write_record(names.into_iter().map(|name| text(name).into_owned()))?;
    Ok(table)
}

/// A row for each room at each time.
pub struct Rooms<'a, W: Write>(Writer<W>, &'a Scenario);

impl<'a, W: Write> Rooms<'a, W> {
    pub fn new(out: W, scenario: &'a Scenario) -> Result<Self> {
        let fixed = [
            "round",
            "room",
            "oxygen",
            "smoke_depth",
            "smoke_density",
            "water_depth",
            "ventilation",
        ];
        Ok(Self(
            header(
                out,
                fixed
                    .into_iter()
                    .chain(scenario.gases.iter().map(|gas| gas.name.as_str()))
                    .chain(["haze", "temperature"]),
            )?,
            scenario,
        ))
    }

    pub fn add(&mut self, now: &Snapshot) -> Result<()> {
        for (spec, room) in self
            .1
            .rooms
            .iter()
            .zip(&now.rooms)
            .filter(|(_, room)| room.present)
        {
            self.0.serialize((
                now.round,
                text(&spec.name),
                room.oxygen,
                room.smoke_depth_ft,
                room.smoke_density,
                room.water_depth_ft,
                room.class,
                &room.strengths,
                room.haze,
                room.temperature,
            ))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.flush()
    }
}

/// A row for each goal, and one for each scenario that has none.
pub fn batch(out: impl Write, files: &[Checked]) -> Result<()> {
    let names = [
        "path",
        "passed",
        "goal",
        "goal_passed",
        "wanted_least",
        "wanted_most",
        "found",
        "low",
        "high",
        "detail",
        "changed",
        "error",
        "decided",
        "doomed",
    ];
    let mut table = header(out, names)?;
    for file in files {
        let error = file
            .error
            .as_ref()
            .map(|problems| text(&problems.to_string()).into_owned());
        for goal in file
            .goals
            .iter()
            .map(Some)
            .chain(file.goals.is_empty().then_some(None))
        {
            let figures = goal.map_or([None; 5], |goal| {
                [
                    goal.wanted.0,
                    goal.wanted.1,
                    goal.found.p,
                    goal.found.low,
                    goal.found.high,
                ]
                .map(Some)
            });
            let (name, passed, detail) = (
                goal.map(|goal| text(&goal.goal)),
                goal.map(|goal| goal.passed),
                goal.map(|goal| &goal.detail),
            );
            table.serialize((
                text(&file.path),
                file.passed,
                name,
                passed,
                figures,
                detail,
                file.difference.is_some(),
                &error,
                goal.map(|goal| goal.decided),
                goal.and_then(|goal| Some(goal.doomed?.chance.p)),
            ))?;
        }
    }
    table.flush()
}

/// A row for each point.
pub fn sweep(out: impl Write, sweep: &Sweep) -> Result<()> {
    let goals = sweep.points[0]
        .goals
        .iter()
        .flat_map(|goal| ["met", "share", "figure"].map(|part| format!("{part}: {}", goal.goal)));
    let goals: Vec<String> = goals.collect();
    let names = sweep.over.iter().map(|axis| axis.field.as_str()).chain([
        "all_survive",
        "deaths",
        "least_oxygen",
        "air_spent",
        "all_clear",
    ]);
    let mut table = header(
        out,
        names
            .chain(goals.iter().map(String::as_str))
            .chain(["doomed"]),
    )?;
    for point in &sweep.points {
        let goals: Vec<_> = point
            .goals
            .iter()
            .map(|goal| (goal.passed, goal.found.p, goal.figure))
            .collect();
        table.serialize((
            &point.values,
            point.all_survive.p,
            point.deaths,
            point.least_oxygen,
            point.air_spent,
            point.all_clear,
            goals,
            point.doomed,
        ))?;
    }
    table.flush()
}
