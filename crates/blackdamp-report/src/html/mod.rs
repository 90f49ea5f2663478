//! The viewer: one page that works offline as a report, and on the real engine as the workbench.
//!
//! A page is fixed markup and scripts, and one block of JSON. The scripts put users' text only into text nodes.

mod layout;
mod play;
mod studies;

use blackdamp_scenario::Scenario;
use blackdamp_study::Run;
use serde::Serialize;

pub use play::Play;

use crate::text;
use crate::text::doubts::{self, Note};

macro_rules! viewer {
    ($($file:literal),*) => { concat!($(include_str!(concat!("viewer/", $file))),*) };
}

const STYLE: &str = viewer!("style.css");
const SCRIPT: &str = viewer!(
    "dom.js",
    "chart.js",
    "map.js",
    "room.js",
    "sections.js",
    "viewer.js",
    "workbench.js",
    "main.js"
);
/// Nothing may be fetched but the workbench's own answers.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'";

/// All that the viewer shows.
#[derive(Serialize)]
pub struct Page {
    title: String,
    verdict: String,
    round_seconds: u64,
    /// How far the verdict can be trusted.
    notes: Vec<Note>,
    map: layout::Map,
    /// Trials to watch on the map.
    plays: Vec<Play>,
    /// Before the map, and after it.
    above: Vec<Section>,
    below: Vec<Section>,
}

/// A table, a chart or a heat map.
#[derive(Default, Serialize)]
pub struct Section {
    title: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// For a heat map, each cell's share of the darkest shade.
    shades: Vec<Vec<f64>>,
    curves: Vec<(String, Vec<(f64, f64)>)>,
    /// What a chart's horizontal axis is, if it is not time.
    across: Option<String>,
    /// Whether its vertical axis is time.
    gives_times: bool,
    /// Values on that axis at which a goal is not met.
    misses: Vec<f64>,
    /// Lines under it.
    notes: Vec<Note>,
}

impl Section {
    /// Longer tables would swamp the page; the JSON has everything.
    const MOST_ROWS: usize = 600;

    fn table(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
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

impl Page {
    fn new(scenario: &Scenario, verdict: String, notes: Vec<Note>, mut plays: Vec<Play>) -> Self {
        let map = layout::Map::of(scenario);
        plays
            .iter_mut()
            .for_each(|play| _ = play.map.take_if(|own| *own == map));
        let title = scenario
            .name
            .clone()
            .unwrap_or_else(|| "blackdamp".to_owned());
        Self {
            title,
            verdict,
            round_seconds: scenario.pace().seconds(),
            notes,
            map,
            plays,
            above: Vec::new(),
            below: Vec::new(),
        }
    }

    pub fn run(run: &Run, play: Play) -> Self {
        let below = vec![
            Section::table("Creatures", &[], text::run::fates(run)),
            Section::table(
                "Rooms",
                &text::run::ROOM_HEADER,
                text::run::rooms(run, (0..run.story.rooms.len()).collect()),
            ),
        ];
        let one_roll = run.by_chance.then(|| Note::plain(text::run::ONE_ROLL));
        let edition = run.scenario.rules.label();
        let notes = [doubts::editions([&edition])]
            .into_iter()
            .chain(one_roll)
            .chain(
                run.followed_to
                    .map(|round| doubts::followed_to(round, edition.pace)),
            )
            .collect();
        Self {
            below,
            ..Self::new(&run.scenario, text::run::headline(run), notes, vec![play])
        }
    }

    pub fn to_html(&self) -> String {
        // With no `<` in it, nothing in the data can end its script element.
        document(
            &serde_json::to_string(self)
                .expect("a page can be written")
                .replace('<', "\\u003c"),
        )
    }
}

/// The viewer with no data, which makes it ask its server for some.
pub fn workbench() -> String {
    document("null")
}

fn document(data: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>blackdamp</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n\
         <script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n\"use strict\";\n{SCRIPT}</script>\n</body>\n</html>\n"
    )
}
