//! How long one room's air lasts.

use super::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_study::AirSupply;

use super::words::{clock, clock_or, in_trials, spread};
use super::{BOLD, DIM, Page};

fn sometimes(when: String, share: f64) -> String {
    if share < 1.0 {
        format!("{when}, in {}", in_trials(share))
    } else {
        when
    }
}

pub fn report(supply: &AirSupply) -> String {
    let (mut page, pace) = (Page::default(), supply.edition.pace);
    let varies = supply
        .spent
        .round
        .is_some_and(|times| times.p5 != times.p95);
    page.styled(
        BOLD,
        match (supply.rounds, supply.smoke_at_heads) {
            (Some(rounds), Some(smoke)) if smoke < rounds => {
                format!(
                    "The air lasts {}, but smoke reaches heads first, at {}.",
                    clock(pace, rounds),
                    clock(pace, smoke)
                )
            }
            (Some(rounds), _) => format!(
                "The air lasts {}{}.",
                if varies { "about " } else { "" },
                clock(pace, rounds)
            ),
            (None, _) if supply.spent.chance.p > 0.0 => {
                format!(
                    "The air usually holds, but runs out in {}.",
                    in_trials(supply.spent.chance.p)
                )
            }
            (None, Some(smoke)) => format!(
                "The air does not run out, but smoke reaches heads at {}.",
                clock(pace, smoke)
            ),
            (None, None) => "The air does not run out.".to_owned(),
        } + &supply.first_fall.map_or(String::new(), |round| {
            format!(
                " The first to fall does so at about {}.",
                clock(pace, round)
            )
        }),
    );
    page.styled(
        DIM,
        format!(
            "{}, used at {} a minute, by the rules of {}",
            supply.edition.units.show(Measure::Volume, supply.volume),
            supply
                .edition
                .units
                .show(Measure::Volume, supply.demand_cfm),
            supply.edition.title
        ),
    );
    supply
        .remarks
        .iter()
        .for_each(|remark| page.styled(DIM, remark));
    page.gap();
    let spent = supply.spent.round.map_or("never".to_owned(), |times| {
        sometimes(spread(pace, times), supply.spent.chance.p)
    });
    let about = |round| clock_or(pace, round, "never");
    let mut rows = vec![
        ("air stale", about(supply.stale)),
        ("air spent", spent),
        ("smoke at heads", about(supply.smoke_at_heads)),
    ];
    rows.extend(
        supply
            .first_fall
            .map(|round| ("first to fall", format!("about {}", clock(pace, round)))),
    );
    rows.extend(supply.first_death.map(|times| {
        (
            "first death",
            sometimes(format!("about {}", spread(pace, times)), supply.any_death),
        )
    }));
    rows.extend(
        supply
            .last_death
            .map(|round| ("all dead", format!("about {}", clock(pace, round)))),
    );
    page.table(
        &[],
        rows.into_iter()
            .map(|(what, when)| vec![what.to_owned(), when]),
        usize::MAX,
    );
    page.0
}
