//! Many scenarios against their goals, and recordings against the present.

use blackdamp_study::{Change, Difference, GoalResult};

use super::words::{clock, count, in_trials, interval, number, percent};
use super::{BAD, DIM, DOUBTFUL, GOOD, MOST_ROWS, Page, changes, most};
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

/// How often those who survive to the end are doomed, and when they die.
pub fn doom(goal: &GoalResult) -> Option<String> {
    let doomed = goal.doomed?;
    Some(format!(
        "doomed in {}, to die at about {}",
        in_trials(doomed.chance.p),
        clock(goal.edition.pace, doomed.round?.p50)
    ))
}

/// What keeps a goal's pass from being the whole truth.
pub fn reservation(goal: &GoalResult) -> Option<String> {
    let trials = count(goal.trials as usize, "trial");
    let undecided = (!goal.decided).then(|| {
        format!(
            "too close to call after {trials}, at {}",
            interval(goal.found)
        )
    });
    let doom = doom(goal).map(|doom| format!("alive at the end, but {doom}"));
    let all: Vec<String> = undecided.into_iter().chain(doom).collect();
    (goal.passed && !all.is_empty()).then(|| format!("{}: {}", goal.goal, all.join("; ")))
}

/// What was found, and in which trial to see it.
pub fn found(goal: &GoalResult) -> String {
    let doom = doom(goal).map_or(String::new(), |doom| format!("; {doom}"));
    let undecided = if goal.decided {
        ""
    } else {
        "; too close to call"
    };
    let found = match goal.found {
        found if found.low == found.high => goal.detail.clone(),
        found if found.p == 1.0 && goal.passed => format!("100%; at worst, {}", goal.detail),
        found if found.p == 0.0 => format!("0%; for one, {}", goal.detail),
        found if goal.passed => percent(found.p),
        found => format!(
            "{} ({}); in trial {}, {}",
            percent(found.p),
            interval(found),
            goal.trial,
            goal.detail
        ),
    };
    format!("{found}{undecided}{doom}")
}

/// A goal that failed, in a line.
pub fn failure(goal: &GoalResult) -> String {
    format!(
        "{}: wanted in {}; found: {}",
        goal.goal,
        wanted(goal),
        found(goal)
    )
}

/// A figure's old and new values, in its own units.
pub fn change(change: &Change) -> [String; 3] {
    let show = |value: Option<f64>, other: Option<f64>, pace| match value {
        Some(value) if change.figure.ends_with(" at") => clock(pace, value as u64),
        None if change.figure.ends_with(" at") => "never".to_owned(),
        Some(value) if change.measure == "goal" => format!("{:.2}%", value * 100.0),
        Some(value) if other.is_some_and(|other| number(other) == number(value)) => {
            value.to_string()
        }
        Some(value) => number(value),
        None => "none".to_owned(),
    };
    [
        change.figure.clone(),
        show(change.old, change.new, change.paces[0]),
        show(change.new, change.old, change.paces[1]),
    ]
}

/// The changes that matter most, in words, or else where the runs part.
pub fn news(difference: &Difference) -> Vec<String> {
    let news: Vec<String> = changes::in_words(difference)
        .into_iter()
        .map(|change| change.1)
        .collect();
    if news.is_empty() {
        vec![format!("no life or time changed; {}", parting(difference))]
    } else {
        news
    }
}

/// Where two runs part, in a line.
fn parting(difference: &Difference) -> String {
    let variant = difference
        .variant
        .as_ref()
        .map_or(String::new(), |name| format!(" of variant \"{name}\""));
    match difference.round {
        Some(round) => format!(
            "the first difference is in round {round} ({}){variant}",
            difference.pace.exact(round)
        ),
        None => "the events are the same, but figures differ".to_owned(),
    }
}

fn difference(page: &mut Page, difference: &Difference, all: bool) {
    page.line(format!("  {}", parting(difference)));
    if difference.round.is_some() {
        let side = |label: &str, events: &[(u64, String)]| {
            let rows = events.iter().map(|(round, text)| {
                vec![label.to_owned(), format!("round {round}"), text.clone()]
            });
            let none = (events.is_empty() && label != "both")
                .then(|| vec![label.to_owned(), String::new(), "no more events".to_owned()]);
            rows.chain(none).collect::<Vec<_>>()
        };
        page.table(
            &[],
            [
                side("both", &difference.before),
                side("recorded", &difference.old),
                side("now", &difference.new),
            ]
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

/// The counts, in a line.
fn summary(files: &[Checked], noun: &str) -> String {
    let kinds: [(fn(&Checked) -> bool, &str); 6] = [
        (|file| file.difference.is_some(), "changed"),
        (
            |file| file.goals.iter().any(|goal| !goal.passed),
            "failed a goal",
        ),
        (|file| file.error.is_some(), "could not be read or run"),
        (|file| file.unrecorded, "had no recording to compare with"),
        (
            |file| file.goals.iter().any(GoalResult::is_met_only_by_the_clock),
            "met a goal to survive with someone doomed",
        ),
        (
            |file| file.goals.iter().any(|goal| goal.passed && !goal.decided),
            "had a goal too close to call",
        ),
    ];
    let tally = |test: fn(&Checked) -> bool| files.iter().filter(|file| test(file)).count() as f64;
    let passed = format!(
        "{} of {} passed",
        number(tally(|file| file.passed)),
        count(files.len(), noun)
    );
    let others = kinds
        .into_iter()
        .filter(|kind| tally(kind.0) > 0.0)
        .map(|(test, what)| format!("{} {what}", number(tally(test))));
    [passed]
        .into_iter()
        .chain(others)
        .collect::<Vec<_>>()
        .join("; ")
        + "."
}

/// `noun` is what the files are. With `changes_only`, those that passed get no line.
pub fn report(files: &[Checked], noun: &str, changes_only: bool, all: bool) -> String {
    /// Sentences for each file that changed.
    const MOST_NEWS: usize = 4;
    let mut page = Page::default();
    page.styled(
        if files.iter().all(|file| file.passed) {
            GOOD
        } else {
            BAD
        },
        summary(files, noun),
    );
    let mut changed: Vec<_> = files
        .iter()
        .filter_map(|file| Some((&file.path, file.difference.as_ref()?)))
        .collect();
    changed.sort_by_cached_key(|(_, found)| {
        changes::in_words(found)
            .first()
            .map_or((true, None), |first| (false, Some(first.0)))
    });
    for (path, found) in changed {
        page.heading(format!("Changed in {path}"));
        page.table(
            &[],
            news(found).into_iter().map(|news| vec![news]),
            most(all, MOST_NEWS),
        );
    }
    page.gap();
    for file in files
        .iter()
        .filter(|file| !(changes_only && file.passed && file.note.is_none()))
    {
        let status = match file {
            Checked { error: Some(_), .. } => "error",
            Checked { passed: true, .. } => "ok",
            _ if file.has_failed() => "FAILED",
            _ => "changed",
        };
        let met = file.goals.iter().filter(|goal| goal.passed).count();
        let goals = (!file.goals.is_empty())
            .then(|| format!("{met} of {} met", count(file.goals.len(), "goal")));
        let edition = file.edition.as_ref().map(|edition| edition.title.clone());
        let remarks: Vec<String> = edition
            .into_iter()
            .chain(goals)
            .chain(file.note.clone())
            .collect();
        page.styled(
            if file.passed {
                anstyle::Style::new()
            } else {
                BAD
            },
            format!("{status:<8}{}  {}", file.path, remarks.join("; ")),
        );
        file.goals
            .iter()
            .filter_map(reservation)
            .for_each(|doubt| page.styled(DOUBTFUL, format!("{:10}{doubt}", "")));
    }
    for file in files.iter().filter(|file| !file.passed) {
        page.heading(&file.path);
        file.goals
            .iter()
            .filter(|goal| !goal.passed)
            .for_each(|goal| page.line(format!("  {}", failure(goal))));
        file.difference
            .iter()
            .for_each(|found| difference(&mut page, found, all));
        file.error
            .iter()
            .flat_map(|problems| &problems.0)
            .for_each(|problem| page.styled(DIM, format!("  {problem}")));
    }
    page.0.trim_end().to_owned() + "\n"
}
