//! What has changed since a recording, in words, with what a game master would care about most first.

use std::collections::{BTreeMap, HashSet};

use blackdamp_scenario::Pace;
use blackdamp_study::{Change, Difference};

use super::words::number;

/// The figures that are times, in order of importance, with what happens then and how to say that it now does not.
const TIMES: [(&str, &str, &str); 7] = [
    ("dies at", "{} dies", "{} now lives"),
    ("falls at", "{} falls", "{} no longer falls"),
    (
        "air spent at",
        "the air in {} is spent",
        "the air in {} now holds",
    ),
    (
        "gas arrives at",
        "gas reaches {}",
        "gas no longer reaches {}",
    ),
    (
        "smoke arrives at",
        "smoke reaches {}",
        "smoke no longer reaches {}",
    ),
    (
        "gas clears at",
        "gas clears from {}",
        "gas now has no clearing time in {}",
    ),
    (
        "smoke clears at",
        "smoke clears from {}",
        "smoke now has no clearing time in {}",
    ),
];

/// How much a kind of change matters, most first. A time is given by its place in [`TIMES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    LifeOrDeath { now_dies: std::cmp::Reverse<bool> },
    Goal,
    AddedOrRemoved,
    HappensOrNot { time: usize, now_happens: bool },
    SoonerOrLater { time: usize },
    HitPoints,
}

/// Whether it shows that its subject is in only one of the two runs. Every run, creature and room has one of these.
fn is_arrival_or_removal(change: &Change) -> bool {
    ["ends at", "hp", "oxygen"].contains(&change.measure.as_str())
        && change.old.is_some() != change.new.is_some()
}

fn describe(change: &Change) -> Option<(Weight, String)> {
    let subject = &change.subject;
    if is_arrival_or_removal(change) {
        let who = if change.measure == "ends at" {
            "this variant"
        } else {
            subject
        };
        return Some((
            Weight::AddedOrRemoved,
            format!(
                "{who} is {}",
                if change.new.is_some() { "new" } else { "gone" }
            ),
        ));
    }
    let Some(time) = TIMES.iter().position(|time| time.0 == change.measure) else {
        let (old, new) = change.old.zip(change.new)?;
        return match change.measure.as_str() {
            "goal" => {
                let [old, new] = [old, new].map(|share| number(share * 100.0));
                Some((
                    Weight::Goal,
                    format!("\"{subject}\" holds in {new}% of trials, not {old}%"),
                ))
            }
            "hp" => Some((
                Weight::HitPoints,
                format!("{subject} ends with {new} hp, not {old}"),
            )),
            _ => None,
        };
    };
    let [happens, stops] = [TIMES[time].1, TIMES[time].2].map(|words| words.replace("{}", subject));
    let now_happens = change.new.is_some();
    let weight = if time == 0 {
        Weight::LifeOrDeath {
            now_dies: std::cmp::Reverse(now_happens),
        }
    } else {
        Weight::HappensOrNot { time, now_happens }
    };
    let [then, now] = change.paces;
    let shown = |round: Option<f64>, pace: Pace| Some(pace.exact(round? as u64));
    Some(match [shown(change.old, then), shown(change.new, now)] {
        [Some(old), Some(new)] => (
            Weight::SoonerOrLater { time },
            format!("{happens} at {new}, not {old}"),
        ),
        [None, Some(new)] => (
            weight,
            format!("{happens} at {new}, which did not happen before"),
        ),
        [Some(old), None] => (weight, format!("{stops} (before: {happens} at {old})")),
        [None, None] => return None,
    })
}

/// A sentence for each kind of change in each variant.
pub(super) fn in_words(difference: &Difference) -> Vec<(Weight, String)> {
    let one_sided = difference
        .changes
        .iter()
        .filter(|change| is_arrival_or_removal(change));
    let one_sided: HashSet<_> = one_sided
        .map(|change| (&change.variant, change.subject.as_str()))
        .collect();
    let mut kinds: BTreeMap<_, (String, usize)> = BTreeMap::new();
    for change in &difference.changes {
        // That a creature which is gone no longer dies is no news.
        let is_moot = |subject: &str| {
            one_sided.contains(&(&change.variant, subject))
                && !(change.subject == subject && is_arrival_or_removal(change))
        };
        if let Some((weight, words)) =
            describe(change).filter(|_| !is_moot("run") && !is_moot(&change.subject))
        {
            kinds
                .entry((weight, &change.variant))
                .or_insert((words, 0))
                .1 += 1;
        }
    }
    let sentences = kinds
        .into_iter()
        .map(|((weight, variant), (words, alike))| {
            let variant = variant
                .as_ref()
                .map_or(String::new(), |name| format!("with \"{name}\", "));
            let others = if alike > 1 {
                format!("; likewise {} more", number(alike as f64 - 1.0))
            } else {
                String::new()
            };
            (weight, format!("{variant}{words}{others}"))
        });
    sentences.collect()
}
