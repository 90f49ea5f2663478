//! What an import found.

use super::measures::Measures;
use blackdamp_import::Summary;
use blackdamp_scenario::Measure;
use blackdamp_scenario::Units;

use super::words::{count, list, number};
use super::{DIM, DOUBTFUL, GOOD, Page};

/// `next` is the command to try next.
pub fn report(summary: &Summary, written: &str, next: &str, units: Units) -> String {
    let mut page = Page::default();
    let ways_out = count(summary.ways_out, "way") + " out";
    page.styled(
        GOOD,
        format!(
            "Wrote {written}: {}, {} and {ways_out}.",
            count(summary.rooms, "room"),
            count(summary.vents, "vent")
        ),
    );
    let left_out = match summary.left_out_area {
        0.0 => String::new(),
        area => format!(
            " kept, and {} taken for rock or open air",
            units.show(Measure::Area, area)
        ),
    };
    let doors = match (summary.doors_kept, summary.doors) {
        (_, 0) => String::new(),
        (kept, all) => format!(
            " {} of its {} doors and windows are kept.",
            number(kept as f64),
            number(all as f64)
        ),
    };
    let scale = format!(
        "{} cells and {} ceilings",
        units.length(summary.cell),
        units.length(summary.ceiling)
    );
    page.styled(
        DIM,
        format!(
            "From {}, with {scale}: {} of floor{left_out}.{doors}",
            summary.format,
            units.show(Measure::Area, summary.floor_area)
        ),
    );
    page.gap();
    page.table(
        &[],
        summary
            .kinds
            .iter()
            .map(|(kind, &count)| vec![(*kind).to_owned(), number(count as f64)]),
        usize::MAX,
    );
    page.gap();
    match summary.cut_off.len() {
        0 => page.line("No room is cut off."),
        all if all == summary.rooms => page.styled(
            DOUBTFUL,
            "The map shows no way out, so every room is cut off. Add a vent to \"outside\".",
        ),
        _ => page.styled(
            DOUBTFUL,
            format!("Cut off from the outside: {}.", list(&summary.cut_off, 8)),
        ),
    }
    summary.remarks.iter().for_each(|remark| page.line(remark));
    page.gap();
    page.line(format!("Next: {next}"));
    page.0
}
