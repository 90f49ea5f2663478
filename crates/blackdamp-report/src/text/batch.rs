//! Many scenarios against their goals, and recordings against the present.

use blackdamp_study::{Change, Difference, GoalResult};

use super::words::{clock, count, interval, number, percent};
use super::{BAD, DIM, GOOD, MOST_ROWS, Page, most};
use crate::Checked;

/// The share of trials that a goal asks for.
pub fn wanted(goal: &GoalResult) -> String {
    match goal.wanted {
        (1.0, _) => "every trial".to_owned(),
        (_, 0.0) => "no trial".to_owned(),
        (least, 1.0) => format!("at least {}", percent(least)),
        (0.0, most) => format!("at most {}", percent(most)),
        (least, most) => format!("{} to {}", percent(least), percent(most)),
    }
}

/// What was found, and in which trial to see it.
pub fn found(goal: &GoalResult) -> String {
    match goal.found {
        found if found.low == found.high => goal.detail.clone(),
        found if found.p == 1.0 && goal.passed => format!("100%; at worst, {}", goal.detail),
        found if found.p == 0.0 => format!("0%; for one, {}", goal.detail),
        found if goal.passed => percent(found.p),
        found => format!("{} ({}); in trial {}, {}", percent(found.p), interval(found), goal.trial, goal.detail),
    }
}

/// A goal that failed, in a line.
pub fn failure(goal: &GoalResult) -> String {
    format!("{}: wanted in {}; found: {}", goal.goal, wanted(goal), found(goal))
}

/// A figure's old and new values, in its own units.
pub fn change(change: &Change) -> [String; 3] {
    let show = |value: Option<f64>, other: Option<f64>| match value {
        Some(value) if change.figure.ends_with(" at") => clock(value as u64),
        None if change.figure.ends_with(" at") => "never".to_owned(),
        Some(value) if change.figure.starts_with("goal: ") => format!("{:.2}%", value * 100.0),
        Some(value) if other.is_some_and(|other| number(other) == number(value)) => value.to_string(),
        Some(value) => number(value),
        None => "none".to_owned(),
    };
    [change.figure.clone(), show(change.old, change.new), show(change.new, change.old)]
}

/// Where two runs part, in a line.
pub fn parting(difference: &Difference) -> String {
    let variant = difference.variant.as_ref().map_or(String::new(), |name| format!(" of variant \"{name}\""));
    match difference.round {
        Some(round) => format!("the first difference is in round {round} ({}){variant}", clock(round)),
        None => "the events are the same, but figures differ".to_owned(),
    }
}

fn difference(page: &mut Page, difference: &Difference, all: bool) {
    page.line(format!("  {}", parting(difference)));
    if difference.round.is_some() {
        let side = |label: &str, events: &[(u64, String)]| {
            let rows =
                events.iter().map(|(round, text)| vec![label.to_owned(), format!("round {round}"), text.clone()]);
            let none = (events.is_empty() && label != "both")
                .then(|| vec![label.to_owned(), String::new(), "no more events".to_owned()]);
            rows.chain(none).collect::<Vec<_>>()
        };
        page.table(
            &[],
            [side("both", &difference.before), side("recorded", &difference.old), side("now", &difference.new)]
                .concat(),
            usize::MAX,
        );
    }
    if !difference.changes.is_empty() {
        page.table(
            &["figure", "recorded", "now"],
            difference.changes.iter().map(|one| change(one).into()),
            most(all, MOST_ROWS),
        );
    }
}

/// `noun` is what the files are. With `changes_only`, those that passed get no line.
pub fn report(files: &[Checked], noun: &str, changes_only: bool, all: bool) -> String {
    let mut page = Page::default();
    let tally = |test: fn(&Checked) -> bool| files.iter().filter(|file| test(file)).count();
    let faults = [
        (tally(|file| file.goals.iter().any(|goal| !goal.passed)), "missed a goal"),
        (tally(|file| file.difference.is_some()), "changed"),
        (tally(|file| file.error.is_some()), "could not be read or run"),
    ];
    let faults: Vec<_> = faults
        .iter()
        .filter(|fault| fault.0 > 0)
        .map(|(count, what)| format!("{} {what}", number(*count as f64)))
        .collect();
    let passed = format!("{} of {} passed", number(tally(|file| file.passed) as f64), count(files.len(), noun));
    page.styled(
        if faults.is_empty() { GOOD } else { BAD },
        [passed].into_iter().chain(faults).collect::<Vec<_>>().join("; ") + ".",
    );
    page.gap();
    for file in files.iter().filter(|file| !(changes_only && file.passed && file.note.is_none())) {
        let status = match file {
            Checked { error: Some(_), .. } => "error",
            Checked { passed: true, .. } => "ok",
            Checked { difference: Some(_), .. } => "changed",
            _ => "FAILED",
        };
        let met = file.goals.iter().filter(|goal| goal.passed).count();
        let goals = (!file.goals.is_empty()).then(|| format!("{met} of {} met", count(file.goals.len(), "goal")));
        let remarks: Vec<String> = goals.into_iter().chain(file.note.clone()).collect();
        page.styled(
            if file.passed { anstyle::Style::new() } else { BAD },
            format!("{status:<8}{}  {}", file.path, remarks.join("; ")),
        );
    }
    for file in files.iter().filter(|file| !file.passed) {
        page.heading(&file.path);
        file.goals.iter().filter(|goal| !goal.passed).for_each(|goal| page.line(format!("  {}", failure(goal))));
        file.difference.iter().for_each(|found| difference(&mut page, found, all));
        file.error.iter().flat_map(|problems| &problems.0).for_each(|problem| page.styled(DIM, format!("  {problem}")));
    }
    page.0.trim_end().to_owned() + "\n"
}
