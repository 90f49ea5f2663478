//! The pages of the studies.

use blackdamp_scenario::{Round, Scenario};
use blackdamp_study::{Odds, Sweep, Tuned, WhatIf};

use super::{Page, Play, Section};
use crate::text::words::{count, number, party};
use crate::text::{odds, sweep, tune, whatif};

/// More lines than this cannot be told apart.
const MOST_CURVES: usize = 6;

/// Shares that hold from each round on, drawn as steps up to `end`.
fn survival<'a>(title: &str, end: Round, curves: impl Iterator<Item = (&'a str, &'a Vec<(Round, f64)>)>) -> Section {
    let steps = |curve: &Vec<(Round, f64)>| {
        let until = curve.iter().skip(1).map(|point| point.0).chain([end]);
        curve
            .iter()
            .zip(until)
            .flat_map(|(&(from, share), until)| [from, until].map(|round| (round as f64, share * 100.0)))
            .collect()
    };
    let curves = curves.take(MOST_CURVES).map(|(name, curve)| (name.to_owned(), steps(curve))).collect();
    Section { title: title.to_owned(), curves, ..Section::default() }
}

impl Page {
    pub fn odds(scenario: &Scenario, found: &Odds, plays: Vec<Play>) -> Self {
        let parties = found.parties.0.iter().map(|(name, odds)| (party(name), &odds.alive));
        let above = vec![
            survival("Percent alive over time", found.rounds, parties),
            Section::table(
                &format!("Creatures, over {}", count(found.trials as usize, "trial")),
                &odds::CREATURE_HEADER,
                odds::creatures(scenario, found, false),
            ),
        ];
        Self {
            above,
            below: vec![Section::table("Rooms", &odds::ROOM_HEADER, odds::rooms(found))],
            ..Self::new(scenario, odds::headline(found), plays)
        }
    }

    pub fn whatif(scenario: &Scenario, found: &WhatIf, plays: Vec<Play>) -> Self {
        let mut page = Self::new(scenario, whatif::headline(found), plays);
        let (header, rows) = whatif::table(found);
        let variants = found.variants.iter().map(|outcome| (outcome.name.as_str(), &outcome.odds.all_alive));
        let curves = survival(
            "Percent of trials in which everyone is alive",
            found.baseline.rounds,
            [("baseline", &found.baseline.all_alive)].into_iter().chain(variants),
        );
        let sections = vec![Section::table("Compared on the same dice", &header, rows), curves];
        let mut losses = std::collections::HashMap::new();
        // The worst comes first, so in pairs a vent keeps the worst that it has a part in.
        for (outcome, collapse) in
            found.variants.iter().filter_map(|outcome| Some((outcome, outcome.collapse.as_ref()?)))
        {
            let (all, added) =
                (scenario.creatures.len().max(1) as f64, (outcome.odds.deaths - found.baseline.deaths).max(0.0));
            let badness = if added > 0.0 {
                0.6 + 0.4 * added / all
            } else if collapse.cut_off.is_empty() {
                0.0
            } else {
                0.35
            };
            let words =
                format!("its loss cuts off {} and on average kills {} more", collapse.cut_off.len(), number(added));
            collapse.vents.iter().for_each(|vent| _ = losses.entry(vent).or_insert((badness, words.clone())));
        }
        *if losses.is_empty() { &mut page.above } else { &mut page.below } = sections;
        page.map.vents.iter_mut().for_each(|vent| vent.loss = losses.remove(&vent.name));
        page
    }

    pub fn tune(scenario: &Scenario, tuned: &Tuned, plays: Vec<Play>) -> Self {
        let above = vec![
            Section::table("Values", &tune::VALUE_HEADER, tune::values(tuned)),
            Section::table("Goals, before and after", &tune::GOAL_HEADER, tune::goals(tuned)),
        ];
        Self { above, ..Self::new(scenario, tune::headline(tuned), plays) }
    }

    pub fn sweep(scenario: &Scenario, found: &Sweep, plays: Vec<Play>) -> Self {
        let first = &found.over[0];
        let section = |measure: sweep::Measure| {
            let title = measure.name.clone();
            let Some(second) = found.over.get(1) else {
                let points =
                    first.values.iter().zip(&measure.values).filter_map(|(&at, value)| Some((at, value.0?))).collect();
                let misses = first
                    .values
                    .iter()
                    .zip(measure.met.iter().flatten())
                    .filter(|(_, met)| !**met)
                    .map(|(&at, _)| at)
                    .collect();
                let rows = first.values.iter().enumerate().map(|(at, value)| vec![value.to_string(), measure.cell(at)]);
                return Section {
                    curves: vec![(String::new(), points)],
                    across: Some(first.field.clone()),
                    misses,
                    ..Section::table(&title, &[&first.field, ""], rows)
                };
            };
            let row = |row: usize| row * second.values.len()..(row + 1) * second.values.len();
            Section {
                title,
                header: [format!("{} ↓  {} →", first.field, second.field)]
                    .into_iter()
                    .chain(second.values.iter().map(f64::to_string))
                    .collect(),
                rows: first
                    .values
                    .iter()
                    .enumerate()
                    .map(|(at, value)| {
                        [value.to_string()].into_iter().chain(row(at).map(|at| measure.brief(at))).collect()
                    })
                    .collect(),
                shades: (0..first.values.len()).map(|at| row(at).map(|at| measure.darkness(at)).collect()).collect(),
                ..Section::default()
            }
        };
        Self {
            above: sweep::measures(found).into_iter().map(section).collect(),
            ..Self::new(scenario, sweep::headline(found), plays)
        }
    }
}
