//! How long one room's air lasts.

use blackdamp_study::AirSupply;

use super::words::{clock, clock_or, number, spread};
use super::{BOLD, DIM, Page};

pub fn report(supply: &AirSupply) -> String {
    let mut page = Page::default();
    page.styled(
        BOLD,
        match (supply.rounds, supply.smoke_at_heads) {
            (Some(rounds), Some(smoke)) if smoke < rounds => {
                format!("The air lasts {}, but smoke reaches heads first, at {}.", clock(rounds), clock(smoke))
            }
            (Some(rounds), _) => format!("The air lasts {}.", clock(rounds)),
            (None, Some(smoke)) => format!("The air does not run out, but smoke reaches heads at {}.", clock(smoke)),
            (None, None) => "The air does not run out.".to_owned(),
        },
    );
    page.styled(DIM, format!("{} ft³, used at {} ft³ a minute", number(supply.volume), number(supply.demand_cfm)));
    page.gap();
    let about = |round| clock_or(round, "never");
    let mut rows = vec![
        ("air stale", about(supply.stale)),
        ("air spent", about(supply.rounds)),
        ("smoke at heads", about(supply.smoke_at_heads)),
    ];
    rows.extend(supply.first_fall.map(|round| ("first to fall", format!("about {}", clock(round)))));
    rows.extend(supply.first_death.map(|times| ("first death", format!("about {}", spread(times)))));
    rows.extend(supply.last_death.map(|round| ("all dead", format!("about {}", clock(round)))));
    page.table(&[], rows.into_iter().map(|(what, when)| vec![what.to_owned(), when]), usize::MAX);
    page.0
}
