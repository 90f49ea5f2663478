//! The pages of the studies.

use crate::text::measures::Measures;
use blackdamp_scenario::{Round, Scenario};
use blackdamp_study::{Collapses, Odds, Outcome, Shafts, Sweep, Tuned, Unit, WhatIf};

use super::{Page, Play, Section};
use crate::text::doubts::Note;
use crate::text::words::{count, number, party};
use crate::text::{cave_in, odds, shafts, sweep, tune, whatif};

/// More lines than this cannot be told apart.
const MOST_CURVES: usize = 6;
const COMPARED: &str = "Compared on the same dice";

/// Shares that hold from each round on, drawn as steps up to `end`.
fn survival<'a>(
    title: &str,
    end: Round,
    curves: impl Iterator<Item = (&'a str, &'a Vec<(Round, f64)>)>,
) -> Section {
    let steps = |curve: &Vec<(Round, f64)>| {
        let until = curve.iter().skip(1).map(|point| point.0).chain([end]);
        curve
            .iter()
            .zip(until)
            .flat_map(|(&(from, share), until)| {
                [from, until].map(|round| (round as f64, share * 100.0))
            })
            .collect()
    };
    let curves = curves
        .take(MOST_CURVES)
        .map(|(name, curve)| (name.to_owned(), steps(curve)))
        .collect();
    Section {
        title: title.to_owned(),
        curves,
        ..Section::default()
    }
}

fn all_alive<'a>(baseline: &'a Odds, others: impl Iterator<Item = &'a Outcome>) -> Section {
    let others = others.map(|outcome| (outcome.name.as_str(), &outcome.odds.all_alive));
    let curves = [("baseline", &baseline.all_alive)]
        .into_iter()
        .chain(others);
    survival(
        "Percent of trials in which everyone is alive",
        baseline.rounds,
        curves,
    )
}

impl Page {
    pub fn odds(scenario: &Scenario, found: &Odds, plays: Vec<Play>) -> Self {
        let parties = found
            .parties
            .0
            .iter()
            .map(|(name, odds)| (party(name), &odds.alive));
        let (header, rows) = odds::creatures(scenario, found, false);
        let notes = odds::footnote(&rows).into_iter().collect();
        let title = format!("Creatures, over {}", count(found.trials as usize, "trial"));
        let creatures = Section {
            notes,
            ..Section::table(&title, &header, rows)
        };
        Self {
            above: vec![
                survival("Percent alive over time", found.rounds, parties),
                creatures,
            ],
            below: vec![Section::table(
                "Rooms",
                &odds::ROOM_HEADER,
                odds::rooms(found),
            )],
            ..Self::new(scenario, odds::headline(found), odds::notes(found), plays)
        }
    }

    pub fn whatif(scenario: &Scenario, found: &WhatIf, plays: Vec<Play>) -> Self {
        let (header, rows) = whatif::table(found);
        let above = vec![
            Section::table(COMPARED, &header, rows),
            all_alive(&found.baseline, found.variants.iter()),
        ];
        let notes = whatif::chances(found)
            .map(Note::plain)
            .into_iter()
            .chain(whatif::notes(found))
            .collect();
        Self {
            above,
            ..Self::new(scenario, whatif::headline(found), notes, plays)
        }
    }

    pub fn cave_ins(scenario: &Scenario, found: &Collapses, plays: Vec<Play>) -> Self {
        let (header, rows) = cave_in::table(found, scenario, false);
        let below = vec![
            Section {
                notes: cave_in::folded(found),
                ..Section::table(COMPARED, &header, rows)
            },
            all_alive(
                &found.baseline,
                cave_in::notable(found, false).map(|(outcome, _)| outcome),
            ),
        ];
        let mut page = Self {
            below,
            ..Self::new(
                scenario,
                cave_in::headline(found, scenario),
                cave_in::notes(found),
                plays,
            )
        };
        let mut losses = std::collections::HashMap::new();
        // The worst comes first, so a vent keeps the worst that it is needed for.
        for (outcome, collapse) in
            cave_in::each(found).filter(|(_, collapse)| collapse.no_worse_than.is_none())
        {
            let added = outcome.lost_difference.mean.max(0.0);
            let badness = if added > 0.0 {
                0.6 + 0.4 * added / scenario.creatures.len() as f64
            } else if collapse.cut_off.is_empty() {
                0.0
            } else {
                0.35
            };
            let (name, cut_off, added) = (&outcome.name, collapse.cut_off.len(), number(added));
            let words = format!(
                "The loss of {name} cuts off {cut_off}, and on average kills or dooms {added} more."
            );
            collapse
                .vents
                .iter()
                .for_each(|vent| _ = losses.entry(vent).or_insert((badness, words.clone())));
        }
        page.map
            .vents
            .iter_mut()
            .for_each(|vent| vent.loss = losses.remove(&vent.name));
        page
    }

    pub fn tune(scenario: &Scenario, tuned: &Tuned, plays: Vec<Play>) -> Self {
        let above = vec![
            Section::table("Values", &tune::VALUE_HEADER, tune::values(tuned)),
            Section::table(
                "Goals, before and after",
                &tune::GOAL_HEADER,
                tune::goals(tuned),
            ),
        ];
        Self {
            above,
            ..Self::new(scenario, tune::headline(tuned), tune::notes(tuned), plays)
        }
    }

    pub fn shafts(scenario: &Scenario, found: &Shafts, plays: Vec<Play>) -> Self {
        let above = vec![
            Section::table(
                "To dig, marked in blue on the map",
                &shafts::DIG_HEADER,
                shafts::digs(found),
            ),
            Section::table(
                shafts::UNSAVED,
                &shafts::UNSAVED_HEADER,
                shafts::unsaved(found),
            ),
        ];
        let below = vec![
            Section::table(
                shafts::HELPED,
                &shafts::HELPED_HEADER,
                shafts::helped(found),
            ),
            Section::table(
                "Goals, before and after",
                &shafts::GOAL_HEADER,
                shafts::goals(found),
            ),
        ];
        let mut page = Self {
            above,
            below,
            ..Self::new(
                scenario,
                shafts::headline(found),
                shafts::notes(found),
                plays,
            )
        };
        let new: std::collections::HashSet<&str> = found
            .shafts
            .iter()
            .map(|shaft| shaft.name.as_str())
            .collect();
        page.map
            .vents
            .iter_mut()
            .for_each(|vent| vent.is_new = new.contains(vent.name.as_str()));
        page
    }

    pub fn sweep(scenario: &Scenario, found: &Sweep, plays: Vec<Play>) -> Self {
        let (first, units) = (&found.over[0], found.edition.units);
        let across = |value: f64| {
            if let Some(Unit::Of(measure)) = first.unit {
                units.convert(measure, value)
            } else {
                value
            }
        };
        let section = |measure: sweep::Measure| {
            let title = measure.name.clone();
            let Some(second) = found.over.get(1) else {
                let points = first
                    .values
                    .iter()
                    .zip(&measure.values)
                    .filter_map(|(&at, value)| Some((across(at), value.0?)))
                    .collect();
                let misses = first
                    .values
                    .iter()
                    .zip(measure.met.iter().flatten())
                    .filter(|(_, met)| !**met)
                    .map(|(&at, _)| across(at))
                    .collect();
                let rows = first
                    .values
                    .iter()
                    .enumerate()
                    .map(|(at, value)| vec![sweep::label(found, 0, *value), measure.cell(at)]);
                return Section {
                    curves: vec![(String::new(), points)],
                    across: match first.unit {
                        Some(Unit::Rounds) => None,
                        Some(Unit::Of(measure)) => {
                            Some(format!("{} ({})", first.field, units.symbol(measure)))
                        }
                        None => Some(first.field.clone()),
                    },
                    gives_times: measure.is_time,
                    misses,
                    ..Section::table(&title, &[&first.field, ""], rows)
                };
            };
            let row = |row: usize| row * second.values.len()..(row + 1) * second.values.len();
            Section {
                title,
                header: [format!("{} ↓  {} →", first.field, second.field)]
                    .into_iter()
                    .chain(
                        second
                            .values
                            .iter()
                            .map(|&value| sweep::label(found, 1, value)),
                    )
                    .collect(),
                rows: first
                    .values
                    .iter()
                    .enumerate()
                    .map(|(at, value)| {
                        [sweep::label(found, 0, *value)]
                            .into_iter()
                            .chain(row(at).map(|at| measure.brief(at)))
                            .collect()
                    })
                    .collect(),
                shades: (0..first.values.len())
                    .map(|at| row(at).map(|at| measure.darkness(at)).collect())
                    .collect(),
                ..Section::default()
            }
        };
        let fields: Vec<&str> = found.over.iter().map(|axis| axis.field.as_str()).collect();
        let met = Section::table(sweep::MET, &fields, sweep::settings_met(found));
        Self {
            above: [met]
                .into_iter()
                .filter(|met| !met.rows.is_empty())
                .chain(sweep::measures(found).into_iter().map(section))
                .collect(),
            ..Self::new(scenario, sweep::headline(found), sweep::notes(found), plays)
        }
    }
}
