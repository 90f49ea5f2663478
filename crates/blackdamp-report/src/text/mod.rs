//! Reports for people. Each gives the answer first, in plain words and clock time.

pub mod air;
pub mod aloud;
pub mod batch;
pub mod cave_in;
mod changes;
mod chart;
pub mod check;
pub mod doubts;
pub mod import;
pub mod measures;
pub mod odds;
pub mod problems;
pub mod roll;
pub mod run;
pub mod shafts;
pub mod sweep;
pub mod timeline;
pub mod tune;
pub mod whatif;
pub(crate) mod why;
pub mod words;

use anstyle::{AnsiColor, Style};

pub use words::printable;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();

/// Rows in a table before the rest are only counted.
const MOST_ROWS: usize = 25;

/// Text being written, a line at a time.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, text: impl AsRef<str>) {
        self.styled(Style::new(), text);
    }

    fn styled(&mut self, style: Style, text: impl AsRef<str>) {
        self.0.push_str(&format!(
            "{style}{}{style:#}\n",
            printable(text.as_ref()).trim_end()
        ));
    }

    fn notes(&mut self, notes: impl IntoIterator<Item = doubts::Note>) {
        notes
            .into_iter()
            .for_each(|note| self.styled(if note.warns { DOUBTFUL } else { DIM }, note.text));
    }

    fn gap(&mut self) {
        self.0.push('\n');
    }

    fn heading(&mut self, text: impl AsRef<str>) {
        self.gap();
        self.styled(BOLD, text);
    }

    /// Aligned columns, under a header unless it is empty. Past `most` rows, it says how many are left out.
    fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>, most: usize) {
        let (mut table, mut rows) = (comfy_table::Table::new(), rows.into_iter());
        table.load_style(comfy_table::presets::NOTHING);
        if !header.is_empty() {
            table.set_header(header);
        }
        table.add_rows(
            rows.by_ref()
                .take(most)
                .map(|row| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>()),
        );
        for (at, line) in table.lines().enumerate() {
            self.styled(
                if at == 0 && !header.is_empty() {
                    DIM
                } else {
                    Style::new()
                },
                format!(" {line}"),
            );
        }
        match rows.count() {
            0 => {}
            left => self.styled(
                DIM,
                format!(
                    "  and {} more; `--all` shows them",
                    words::number(left as f64)
                ),
            ),
        }
    }
}

fn most(all: bool, usual: usize) -> usize {
    if all { usize::MAX } else { usual }
}
