//! The values that tuning chose, and the goals that hold them there.

use blackdamp_study::Tuned;

use super::words::{list, number};
use super::{BAD, DIM, GOOD, Page, batch};

pub fn headline(tuned: &Tuned) -> String {
    let values = list(tuned.values.0.iter().map(|(field, value)| format!("{field} = {value}")), 3);
    if tuned.met {
        return format!("Every goal is met with {values}, at a cost of {}.", number(tuned.cost));
    }
    let missed = tuned
        .goals
        .iter()
        .filter(|goal| !goal.passed)
        .map(|goal| format!("\"{}\" ({})", goal.goal, batch::found(goal)));
    format!("No values that were tried meet every goal. The nearest, {values}, still miss {}.", list(missed, 2))
}

pub const VALUE_HEADER: [&str; 3] = ["field", "was", "now"];

pub fn values(tuned: &Tuned) -> Vec<Vec<String>> {
    let rows = tuned.values.0.iter().zip(&tuned.was.0);
    rows.map(|((field, value), (_, was))| vec![field.clone(), was.clone().unwrap_or_default(), value.to_string()])
        .collect()
}

pub const GOAL_HEADER: [&str; 5] = ["goal", "wanted in", "before", "after", ""];

pub fn goals(tuned: &Tuned) -> Vec<Vec<String>> {
    let rows = tuned.goals.iter().zip(&tuned.before).zip(&tuned.binds).map(|((after, before), binds)| {
        let [was, is] =
            [before, after].map(|goal| format!("{} {}", if goal.passed { "✓" } else { "✗" }, batch::found(goal)));
        let standing = match (after.passed, binds) {
            (false, _) => "cannot be met".to_owned(),
            (true, true) => "binds".to_owned(),
            (true, false) => format!("margin {:.2}", after.margin.max(0.0)),
        };
        vec![after.goal.clone(), batch::wanted(after), was, is, standing]
    });
    rows.collect()
}

/// `written` is where the tuned copy went, if anywhere.
pub fn report(tuned: &Tuned, written: Option<&str>) -> String {
    let mut page = Page::default();
    page.styled(if tuned.met { GOOD } else { BAD }, headline(tuned));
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
