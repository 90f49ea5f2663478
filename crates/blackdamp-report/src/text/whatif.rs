//! Variants and collapses compared.

use blackdamp_study::{Chance, Odds, Outcome, WhatIf};

use super::words::{clock, clock_or, count, in_trials, interval, list, number, percent};
use super::{BOLD, DIM, MOST_ROWS, Page, most, odds};

fn is_collapses(whatif: &WhatIf) -> bool {
    whatif.passed_over.is_some() || whatif.variants.iter().any(|variant| variant.collapse.is_some())
}

/// Higher is better: everyone living (unless that is hopeless), then fewer deaths, then fewer left trapped.
fn merit(odds: &Odds) -> [f64; 3] {
    [odds.all_survive.p.max(0.05), -odds.deaths, -odds.any_trapped.p]
}

/// The advice.
pub fn headline(whatif: &WhatIf) -> String {
    if is_collapses(whatif) {
        return worst_collapse(whatif);
    }
    let baseline = &whatif.baseline;
    let by_merit =
        |a: &&Outcome, b: &&Outcome| merit(&a.odds).partial_cmp(&merit(&b.odds)).unwrap_or(std::cmp::Ordering::Equal);
    let (Some(best), Some(worst)) =
        (whatif.variants.iter().rev().max_by(by_merit), whatif.variants.iter().min_by(by_merit))
    else {
        return odds::headline(baseline);
    };
    let lives = |odds: &Odds| in_trials(odds.all_survive.p);
    // A tenth of a life, or a tenth of the trials, is enough to tell apart choices that tie on everyone living.
    let tied = best.difference.low <= 0.0 && best.difference.high >= 0.0;
    let hopeless = best.odds.all_survive.p.max(baseline.all_survive.p) < 0.05;
    if baseline.creatures.0.is_empty() {
        "There is nobody here to live or die; see how the air differs below.".to_owned()
    } else if best.difference.low > 0.0 && !hopeless {
        format!(
            "Choose \"{}\": it saves everyone in {}; the baseline, in {}.",
            best.name,
            lives(&best.odds),
            lives(baseline)
        )
    } else if (tied || hopeless) && best.odds.deaths < baseline.deaths - 0.1 {
        let (fewer, usual) = (number(best.odds.deaths), number(baseline.deaths));
        format!("Choose \"{}\": on average {fewer} die, against {usual} in the baseline.", best.name)
    } else if tied && best.odds.any_trapped.p < baseline.any_trapped.p - 0.1 {
        let (fewer, usual) = (in_trials(best.odds.any_trapped.p), in_trials(baseline.any_trapped.p));
        format!(
            "Choose \"{}\": as many live, and it leaves someone trapped in {fewer}; the baseline, in {usual}.",
            best.name
        )
    } else if hopeless && worst.odds.deaths > baseline.deaths + 0.1 {
        let (usual, more) = (number(baseline.deaths), number(worst.odds.deaths));
        format!("Keep to the baseline: on average {usual} die, against {more} with \"{}\".", worst.name)
    } else if worst.difference.high < 0.0 {
        format!(
            "Keep to the baseline: it saves everyone in {}; \"{}\", in {}.",
            lives(baseline),
            worst.name,
            lives(&worst.odds)
        )
    } else {
        format!("No variant makes a clear difference: everyone lives in {}.", lives(baseline))
    }
}

fn worst_collapse(whatif: &WhatIf) -> String {
    let Some((worst, collapse)) = whatif.variants.first().and_then(|worst| Some((worst, worst.collapse.as_ref()?)))
    else {
        return "No collapse that was tried cuts anyone off.".to_owned();
    };
    if whatif.baseline.creatures.0.is_empty() {
        return "There is nobody here for a collapse to trap; add `creatures:` to rank them.".to_owned();
    }
    let deadlier = worst.odds.deaths > whatif.baseline.deaths;
    if collapse.cut_off.is_empty() && !deadlier {
        return "No collapse cuts anyone off or adds to the deaths.".to_owned();
    }
    let mut parts = Vec::new();
    if !collapse.cut_off.is_empty() {
        parts.push(format!("it cuts off {} with air for {}", list(&collapse.cut_off, 3), air_lasts(collapse)));
    }
    parts.push(if worst.odds.deaths > 0.0 {
        format!("on average {} die", number(worst.odds.deaths))
    } else {
        format!("nobody has died by {}", clock(worst.odds.rounds))
    });
    format!("The worst collapse is {}: {}.", worst.name, parts.join(", and "))
}

fn air_lasts(collapse: &blackdamp_study::Collapse) -> String {
    let over = collapse.air_lasts_over.map_or("a year".to_owned(), clock);
    collapse.air_lasts.map_or(format!("over {over}"), clock)
}

fn points(difference: Chance) -> String {
    if difference == Chance::default() {
        return "none".to_owned();
    }
    format!("{:+.1} points ({:+.1} to {:+.1})", difference.p * 100.0, difference.low * 100.0, difference.high * 100.0)
}

/// The header, and a row for the baseline and each variant.
pub fn table(whatif: &WhatIf) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let collapses = is_collapses(whatif);
    let row = |name: &str, odds: &Odds, outcome: Option<&Outcome>| {
        let difference = outcome.map_or(String::new(), |outcome| points(outcome.difference));
        let mut cells = vec![
            name.to_owned(),
            percent(odds.all_survive.p),
            difference,
            number(odds.deaths),
            percent(odds.any_trapped.p),
        ];
        if collapses {
            let collapse = outcome
                .and_then(|outcome| outcome.collapse.as_ref())
                .filter(|collapse| !collapse.cut_off.is_empty() || collapse.air_lasts.is_some());
            cells.extend(
                collapse.map_or([String::new(), String::new()], |fall| [list(&fall.cut_off, 2), air_lasts(fall)]),
            );
        } else {
            cells.insert(2, interval(odds.all_survive));
            let first = |timing: fn(&blackdamp_study::RoomOdds) -> blackdamp_study::Timing| {
                clock_or(odds.rooms.0.iter().filter_map(|(_, room)| Some(timing(room).round?.p50)).min(), "never")
            };
            cells.extend([
                first(|room| room.air_spent),
                first(|room| room.smoke_arrived),
                first(|room| room.gas_arrived),
            ]);
        }
        cells
    };
    let header = if collapses {
        vec!["collapse", "all live", "difference", "deaths", "still trapped", "cut off", "their air lasts"]
    } else {
        vec![
            "variant",
            "all live",
            "95% interval",
            "difference",
            "deaths",
            "still trapped",
            "air spent",
            "smoke",
            "gas",
        ]
    };
    let rows = whatif.variants.iter().map(|outcome| row(&outcome.name, &outcome.odds, Some(outcome)));
    (
        header,
        [row(if collapses { "(none)" } else { "(baseline)" }, &whatif.baseline, None)]
            .into_iter()
            .chain(rows)
            .collect(),
    )
}

/// `watch` is a command that plays the worst collapse, if these are collapses.
pub fn report(whatif: &WhatIf, all: bool, stopped: bool, watch: Option<String>) -> String {
    let mut page = Page::default();
    let each = whatif
        .variants
        .iter()
        .map(|outcome| format!("{} with \"{}\"", percent(outcome.odds.all_survive.p), outcome.name));
    let chances = format!(
        "The chance that everyone lives is {} as it stands, and {}.",
        percent(whatif.baseline.all_survive.p),
        list(each, 3)
    );
    page.styled(
        BOLD,
        if is_collapses(whatif) || whatif.baseline.creatures.0.is_empty() { headline(whatif) } else { chances },
    );
    let first = whatif.variants.first().map_or(&whatif.baseline, |outcome| &outcome.odds);
    if is_collapses(whatif) && first.deaths == 0.0 && !stopped {
        page.styled(DIM, "Each was tried a few times, or hundreds if the air troubled anyone.");
    } else {
        odds::footing(&mut page, first, stopped);
    }
    page.gap();
    let (header, rows) = table(whatif);
    page.table(&header, rows, most(all, MOST_ROWS));
    if let Some(pairs @ 1..) = whatif.passed_over {
        page.styled(
            DIM,
            format!(
                "  {} that cut nobody off, or no more than one vent alone does, were not tried.",
                count(pairs as usize, "pair")
            ),
        );
    }
    page.gap();
    match watch {
        Some(command) => page.styled(DIM, format!("To watch the worst: {command}")),
        None => page.line(format!("Advice: {}", headline(whatif))),
    }
    page.0
}
