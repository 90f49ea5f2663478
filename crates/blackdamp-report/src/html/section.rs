//! The tables, charts and heat maps that go with a map.

use serde::Serialize;

use crate::text::doubts::Note;

#[derive(Default, Serialize)]
pub struct Section {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// For each row, the trial that shows it.
    pub plays: Vec<Option<usize>>,
    /// For a heat map, how bad each cell is, from 0 to 1.
    pub shades: Vec<Vec<f64>>,
    pub chart: Option<Chart>,
    /// Lines under it.
    pub notes: Vec<Note>,
}

#[derive(Default, Serialize)]
pub struct Chart {
    pub across: Scale,
    pub up: Scale,
    pub curves: Vec<(String, Vec<(f64, f64)>)>,
    /// Each value holds until the next.
    pub steps: bool,
    /// Levels to draw a line at, with their names.
    pub goals: Vec<(String, f64)>,
    /// Places along it where its own goal is missed, and where every goal is met.
    pub misses: Vec<f64>,
    pub all_met: Vec<f64>,
}

/// What an axis measures.
#[derive(Default, Serialize)]
pub struct Scale {
    pub name: String,
    /// `None` is rounds, which are shown as clock time.
    pub unit: Option<&'static str>,
}

impl Scale {
    pub fn new(name: &str, unit: Option<&'static str>) -> Self {
        Self {
            name: name.to_owned(),
            unit,
        }
    }
}

impl Section {
    /// Longer tables would swamp the page; the JSON has everything.
    const MOST_ROWS: usize = 600;

    pub fn table(
        title: &str,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let mut rows = rows.into_iter();
        let shown = rows.by_ref().take(Self::MOST_ROWS).collect();
        let title = if rows.next().is_some() {
            format!("{title} (the first {})", Self::MOST_ROWS)
        } else {
            title.to_owned()
        };
        Self {
            title,
            header: header.iter().map(|&cell| cell.to_owned()).collect(),
            rows: shown,
            ..Self::default()
        }
    }
}
