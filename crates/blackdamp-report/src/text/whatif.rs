//! Variants compared, and which to choose.

use blackdamp_study::{Advice, Chance, Odds, Outcome, Reason, WhatIf};

use super::doubts::{self, Note};
use super::words::{clock, in_trials, interval, list, number, percent, timing};
use super::{BOLD, MOST_ROWS, Page, most, odds};

/// The baseline's odds, and then each variant's.
fn choices(whatif: &WhatIf) -> impl Iterator<Item = &Odds> + Clone {
    [&whatif.baseline]
        .into_iter()
        .chain(whatif.variants.iter().map(|variant| &variant.odds))
}

/// What a reason comes to in a variant, and in the baseline: a clause about whichever is spoken of first, and the
/// bare figure for the other.
fn contrast(whatif: &WhatIf, variant: usize, reason: Reason, variant_first: bool) -> [String; 2] {
    let outcome = &whatif.variants[variant];
    let whom = whatif
        .cared_for
        .as_ref()
        .map_or("everyone".to_owned(), |names| list(names, 3));
    let shares = |lead: String, shares: [f64; 2]| {
        (lead, shares.map(|share| format!("in {}", in_trials(share))))
    };
    let (lead, [here, baseline]) = match reason {
        Reason::Aim(aim) => {
            let aim = &whatif.aims[aim];
            let lead = aim
                .saves
                .as_ref()
                .map_or(format!("it meets the goal ({})", aim.aim), |who| {
                    format!("it saves {who}")
                });
            shares(lead, [aim.found[variant + 1].p, aim.found[0].p])
        }
        Reason::AllSaved => shares(
            format!("it saves {whom}"),
            [outcome.saved.p, whatif.baseline_saved.p],
        ),
        Reason::FewerTrapped => shares(
            "as many live, and it leaves someone trapped".to_owned(),
            [outcome.odds.any_trapped.p, whatif.baseline.any_trapped.p],
        ),
        Reason::FewerLost => (
            "on average it loses".to_owned(),
            [outcome.lost, whatif.baseline_lost].map(number),
        ),
    };
    let [first, second] = if variant_first {
        [here, baseline]
    } else {
        [baseline, here]
    };
    let unit = if reason == Reason::FewerLost {
        format!(" lives among {whom}")
    } else {
        String::new()
    };
    [
        format!("{lead} {first}{}", unit.trim_end_matches(" among everyone")),
        second,
    ]
}

/// The advice.
pub fn headline(whatif: &WhatIf) -> String {
    let everyone = whatif.baseline.creatures.0.len();
    match whatif.advice {
        Advice::Choose { variant, reason } => {
            let [why, baseline] = contrast(whatif, variant, reason, true);
            format!(
                "Choose \"{}\": {why}; the baseline, {baseline}.",
                whatif.variants[variant].name
            )
        }
        Advice::Keep { variant, reason } => {
            let [why, other] = contrast(whatif, variant, reason, false);
            format!(
                "Keep to the baseline: {why}; \"{}\", {other}.",
                whatif.variants[variant].name
            )
        }
        Advice::Hopeless => {
            let (whom, who) = match (&whatif.cared_for, &whatif.baseline.creatures.0[..]) {
                (_, [(name, _)]) => ("anyone".to_owned(), format!("{name} dies")),
                (Some(names), _)
                    if choices(whatif).any(|odds| odds.lost() < everyone as f64 - 1e-9) =>
                {
                    (list(names, 3), "they die".to_owned())
                }
                _ => (
                    "anyone".to_owned(),
                    format!("all {} die", number(everyone as f64)),
                ),
            };
            let latest = choices(whatif)
                .filter_map(|odds| Some((odds.doom_round?.p50, odds.edition.pace)))
                .max_by_key(|(round, pace)| round * pace.seconds());
            let doomed = latest.map_or(String::new(), |(round, pace)| {
                let end = clock(whatif.baseline.edition.pace, whatif.baseline.rounds);
                let when = clock(pace, round);
                format!(" Any still alive at {end} are doomed, and with the best choice die at about {when}.")
            });
            format!("No choice saves {whom}: {who} either way.{doomed}")
        }
        Advice::NoDifference if everyone == 0 => {
            "There is nobody here to live or die; see how the air differs below.".to_owned()
        }
        Advice::NoDifference if whatif.aims.is_empty() => {
            "No variant makes a clear difference to who lives.".to_owned()
        }
        Advice::NoDifference => "No variant makes a clear difference to the goals.".to_owned(),
    }
}

/// The chance that everyone lives with each choice, unless the advice has said it all.
pub fn chances(whatif: &WhatIf) -> Option<String> {
    if whatif.baseline.creatures.0.is_empty() || whatif.advice == Advice::Hopeless {
        return None;
    }
    let each = whatif.variants.iter().map(|variant| {
        format!(
            "{} with \"{}\"",
            percent(variant.odds.all_safe.p),
            variant.name
        )
    });
    let proviso = if choices(whatif).any(|odds| odds.doomed > 0.0) {
        ", counting the doomed as dead,"
    } else {
        ""
    };
    let as_it_stands = percent(whatif.baseline.all_safe.p);
    Some(format!(
        "The chance that everyone lives{proviso} is {as_it_stands} as it stands; {}.",
        list(each, 3)
    ))
}

pub(super) fn points(difference: Chance) -> String {
    let [p, low, high] = [difference.p, difference.low, difference.high].map(|share| share * 100.0);
    match difference {
        _ if difference == Chance::default() => "none".to_owned(),
        _ if low == high => format!("{p:+.1} points"),
        _ if high - low < 0.2 => format!("{p:+.2} points ({low:+.2} to {high:+.2})"),
        _ => format!("{p:+.1} points ({low:+.1} to {high:+.1})"),
    }
}

/// How many are doomed on average, and when they die.
pub(super) fn doomed(odds: &Odds) -> String {
    odds.doom_round.map_or("0".to_owned(), |times| {
        format!(
            "{}, at {}",
            number(odds.doomed),
            clock(odds.edition.pace, times.p50)
        )
    })
}

/// The header, and a row for the baseline and each variant.
pub fn table(whatif: &WhatIf) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let any_doomed = choices(whatif).any(|odds| odds.doomed > 0.0);
    let row = |name: &str, odds: &Odds, outcome: Option<&Outcome>| {
        let difference = outcome.map_or(String::new(), |outcome| points(outcome.difference));
        let mut cells = vec![
            name.to_owned(),
            percent(odds.all_survive.p),
            interval(odds.all_survive),
            difference,
        ];
        cells.push(number(odds.deaths));
        cells.extend(any_doomed.then(|| doomed(odds)));
        cells.push(percent(odds.any_trapped.p));
        cells.extend(
            [
                odds.anywhere.air_spent,
                odds.anywhere.smoke_arrived,
                odds.anywhere.gas_arrived,
            ]
            .iter()
            .map(|when| timing(odds.edition.pace, when)),
        );
        cells
    };
    let mut header = vec![
        "variant",
        if any_doomed {
            "all alive at the end"
        } else {
            "all live"
        },
    ];
    header.extend(["95% interval", "difference", "deaths"]);
    header.extend(any_doomed.then_some("doomed"));
    header.extend(["still trapped", "air spent", "smoke", "gas"]);
    let rows = whatif
        .variants
        .iter()
        .map(|outcome| row(&outcome.name, &outcome.odds, Some(outcome)));
    (
        header,
        [row("(baseline)", &whatif.baseline, None)]
            .into_iter()
            .chain(rows)
            .collect(),
    )
}

pub fn notes(whatif: &WhatIf) -> Vec<Note> {
    let of_lives = choices(whatif).flat_map(odds::of_everyone);
    let of_air = choices(whatif).flat_map(|odds| {
        [
            odds.anywhere.air_spent,
            odds.anywhere.smoke_arrived,
            odds.anywhere.gas_arrived,
        ]
    });
    let of_variants = whatif
        .variants
        .iter()
        .flat_map(|variant| [variant.difference, variant.saved]);
    let of_aims = whatif.aims.iter().flat_map(|aim| aim.found.iter().copied());
    doubts::precision(
        choices(whatif),
        of_lives
            .chain(of_air.map(|timing| timing.chance))
            .chain(of_variants)
            .chain(of_aims),
    )
}

pub fn report(whatif: &WhatIf, all: bool) -> String {
    let mut page = Page::default();
    page.styled(BOLD, headline(whatif));
    chances(whatif)
        .into_iter()
        .for_each(|chances| page.line(chances));
    page.notes(notes(whatif));
    page.gap();
    let (header, rows) = table(whatif);
    page.table(&header, rows, most(all, MOST_ROWS));
    page.0
}
