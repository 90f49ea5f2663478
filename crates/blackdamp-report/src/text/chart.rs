//! Small charts for a terminal.

use blackdamp_scenario::{Pace, Round};

use super::words::clock;
use super::{DIM, Page};

const COLUMNS: u64 = 60;
const ROWS: u32 = 5;
const EIGHTHS_UP: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// The share alive over the time in which it falls.
pub(super) fn survival(page: &mut Page, curve: &[(Round, f64)], pace: Pace) {
    let (Some(&(first, _)), Some(&(last, _))) = (curve.get(1), curve.last()) else {
        return;
    };
    // Deaths that all come at one moment still need a span whose two ends read differently.
    let span = if last > first { last - first } else { last };
    let margin = span / 12 + 1;
    let (start, end) = (first.saturating_sub(margin), last + margin);
    let share = |column: u64| {
        let round = start + (end - start) * column / (COLUMNS - 1);
        curve
            .iter()
            .take_while(|point| point.0 <= round)
            .last()
            .map_or(1.0, |point| point.1)
    };
    for row in (0..ROWS).rev() {
        let cell = |column| {
            EIGHTHS_UP[((share(column) * f64::from(ROWS) - f64::from(row)) * 8.0)
                .round()
                .clamp(0.0, 8.0) as usize]
        };
        let label = if row == ROWS - 1 {
            "100%"
        } else if row == 0 {
            "0%"
        } else {
            ""
        };
        page.line(format!(
            "  {label:>4} │{}",
            (0..COLUMNS).map(cell).collect::<String>()
        ));
    }
    page.styled(
        DIM,
        format!("        {:<30}{:>30}", clock(pace, start), clock(pace, end)),
    );
}

/// A bar for a share from 0 to 1.
pub(super) fn bar(share: f64) -> String {
    "█".repeat((share.clamp(0.0, 1.0) * 20.0).round() as usize)
}

/// A shade for a share from 0 to 1.
pub(super) fn shade(share: f64) -> char {
    [' ', '░', '▒', '▓', '█'][(share.clamp(0.0, 1.0) * 4.0).round() as usize]
}
