//! The values that tuning chose, and the goals that hold them there.

use super::measures::Measures;
use blackdamp_scenario::Units;
use blackdamp_study::{GoalResult, Tuned, Unit};

use super::doubts::{self, Note};
use super::words::{count, list, number};
use super::{BAD, DIM, GOOD, Page, batch};

/// A value as the file takes it, and in metric units too if those are wanted.
fn setting(tuned: &Tuned, field: &str, value: f64) -> String {
    match (Unit::of(field), tuned.edition.units) {
        (Some(Unit::Of(measure)), units @ Units::Metric) => {
            format!("{value} ({})", units.show(measure, value))
        }
        _ => value.to_string(),
    }
}

fn settings(tuned: &Tuned) -> String {
    // Of a long list, those that are in use come first.
    let mut values: Vec<_> = tuned.values.0.iter().collect();
    values.sort_by_key(|(_, value)| *value == 0.0);
    list(
        values
            .into_iter()
            .map(|(field, value)| format!("{field} = {}", setting(tuned, field, *value))),
        3,
    )
}

/// A cost under 0 only asks for as much as possible, and is not worth telling.
fn at_cost(cost: f64) -> String {
    if cost < 0.0 {
        String::new()
    } else {
        format!(", at a cost of {}", number(cost))
    }
}

pub fn headline(tuned: &Tuned) -> String {
    let values = settings(tuned);
    let met = format!("Every goal is met with {values}{}", at_cost(tuned.cost));
    if let Some(for_good) = &tuned.for_good {
        let doomed = tuned
            .goals
            .iter()
            .find(|goal| goal.is_met_only_by_the_clock());
        let (flaw, [cure, no_cure]) = match (doomed.and_then(batch::doom), tuned.fail_later.first())
        {
            (None, Some(goal)) => (
                format!(
                    "by twice the duration \"{}\" fails ({})",
                    goal.goal,
                    batch::found(goal)
                ),
                ["To hold for good", "hold for good"],
            ),
            (doom, _) => (
                format!("they are {}", doom.unwrap_or_default()),
                ["To save them", "save them"],
            ),
        };
        let cure = if for_good.met {
            format!(
                "{cure} takes {}{}.",
                settings(for_good),
                at_cost(for_good.cost)
            )
        } else {
            format!("No values that were tried {no_cure}.")
        };
        return format!("{met}, but only because the clock stops: {flaw}. {cure}");
    }
    if tuned.met {
        return format!("{met}.");
    }
    let missed = tuned
        .goals
        .iter()
        .filter(|goal| !goal.passed)
        .map(|goal| format!("\"{}\" ({})", goal.goal, batch::found(goal)));
    format!(
        "No values that were tried meet every goal. The nearest, {values}, still miss {}.",
        list(missed, 2)
    )
}

/// How sure the answer is.
pub fn notes(tuned: &Tuned) -> Vec<Note> {
    let counts = tuned
        .goals
        .iter()
        .filter(|goal| goal.found.doubt() > 0.0)
        .map(|goal| goal.trials);
    let shown = tuned
        .goals
        .iter()
        .chain(&tuned.before)
        .map(|goal| goal.found);
    let precision = counts
        .clone()
        .min()
        .zip(counts.max())
        .map(|trials| doubts::of_trials(Some(trials), shown, false));
    let search = format!(
        "These are the best of {} tried; a better one may lie between them.",
        count(tuned.evaluations, "design")
    );
    [doubts::editions([&tuned.edition])]
        .into_iter()
        .chain(precision)
        .chain([Note::plain(search)])
        .chain((!tuned.fail_later.is_empty()).then(|| {
            Note::warning("Give a goal `steady: true` to have it tuned, and written, for good.")
        }))
        .collect()
}

pub const VALUE_HEADER: [&str; 3] = ["field", "was", "now"];

pub fn values(tuned: &Tuned) -> Vec<Vec<String>> {
    let rows = tuned.values.0.iter().zip(&tuned.was.0);
    rows.map(|((field, value), (_, was))| {
        vec![
            field.clone(),
            was.clone().unwrap_or_default(),
            setting(tuned, field, *value),
        ]
    })
    .collect()
}

pub const GOAL_HEADER: [&str; 5] = ["goal", "wanted in", "before", "after", ""];

/// A goal, and how it stood before and after.
pub(super) fn goal(before: &GoalResult, after: &GoalResult) -> Vec<String> {
    let [was, is] = [before, after].map(|goal| {
        format!(
            "{} {}",
            if goal.passed { "✓" } else { "✗" },
            batch::found(goal)
        )
    });
    vec![after.goal.clone(), batch::wanted(after), was, is]
}

pub fn goals(tuned: &Tuned) -> Vec<Vec<String>> {
    let rows =
        tuned
            .goals
            .iter()
            .zip(&tuned.before)
            .zip(&tuned.binds)
            .map(|((after, before), binds)| {
                let standing = match (after.passed, binds) {
                    (false, _) => "not met".to_owned(),
                    (true, true) => "binds".to_owned(),
                    (true, false) => format!("margin {:.2}", after.margin.max(0.0)),
                };
                [goal(before, after), vec![standing]].concat()
            });
    rows.collect()
}

/// `written` is where the tuned copy went, if anywhere.
pub fn report(tuned: &Tuned, written: Option<&str>) -> String {
    let mut page = Page::default();
    page.styled(
        if tuned.met && tuned.for_good.is_none() {
            GOOD
        } else {
            BAD
        },
        headline(tuned),
    );
    page.notes(notes(tuned));
    page.heading("Values");
    page.table(&VALUE_HEADER, values(tuned), usize::MAX);
    page.heading("Goals");
    page.table(&GOAL_HEADER, goals(tuned), usize::MAX);
    page.gap();
    page.styled(
        DIM,
        match written {
            Some(path) => format!("Wrote the tuned copy to {path}."),
            None if tuned.met => "`--out FILE` writes a copy with these values.".to_owned(),
            None => "Widen the ranges in `vary`, vary something else, or ease the goal.".to_owned(),
        },
    );
    page.0
}
