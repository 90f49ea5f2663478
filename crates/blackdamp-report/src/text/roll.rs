//! A roll on a table, to be read out.

use super::measures::Measures;
use blackdamp_scenario::hazard::Rolled;
use blackdamp_scenario::{Table, Units};

use super::{BOLD, DIM, Page};

pub fn report(rolled: &Rolled, event: &str, units: Units) -> String {
    let mut page = Page::default();
    let rows = rolled
        .results
        .iter()
        .map(|(name, roll)| roll.map_or(name.clone(), |roll| format!("{name} ({roll})")));
    let rows = rows.collect::<Vec<_>>().join(", ");
    page.styled(
        BOLD,
        if rolled.text.is_empty() {
            rows.clone()
        } else {
            units.retold(&rolled.text)
        },
    );
    if !rows.is_empty() {
        page.styled(DIM, format!("Rolled: {rows}"));
    }
    if !rolled.effects.is_empty() {
        page.gap();
        page.line("To make it happen, add this to `events:`");
        page.line(format!("  {event},"));
    }
    page.0
}

pub fn list(tables: &[&Table]) -> String {
    let mut page = Page::default();
    page.styled(BOLD, "Roll on one with `blackdamp roll TABLE`.");
    page.table(
        &[],
        tables
            .iter()
            .map(|table| vec![table.name.clone(), table.about.clone()]),
        usize::MAX,
    );
    page.0
}
