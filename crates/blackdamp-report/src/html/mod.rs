//! Pages: one map, with trials to play on it, under an answer.
//!
//! A page is fixed markup and scripts, and one block of JSON. The scripts put users' text only into text nodes.

mod collapses;
mod document;
mod film;
pub mod layout;
mod section;
mod setting;
mod still;
mod studies;
mod sweep;

use std::path::Path;

use blackdamp_import::Image;
use blackdamp_scenario::Scenario;
use blackdamp_sim::Event;
use blackdamp_study::{Error, Run, Study};
use serde::Serialize;

pub use document::Document;
pub use film::Film;
pub use setting::Setting;
pub use still::{Still, Words};

use crate::text;
use crate::text::doubts::{self, Note};
use section::Section;

/// All that the viewer shows.
#[derive(Default, Serialize)]
pub struct Page {
    title: String,
    pub verdict: String,
    round_seconds: u64,
    /// How far the verdict can be trusted.
    pub notes: Vec<Note>,
    #[serde(flatten)]
    film: Film,
    /// The trial that the verdict is about.
    opens: usize,
    /// Before the map, and after it.
    above: Vec<Section>,
    below: Vec<Section>,
    /// For each vent whose collapse was tried, what comes of that.
    losses: Vec<collapses::Loss>,
    /// The vents that the verdict says to dig.
    new_vents: Vec<String>,
    /// The user's picture, as a `data:` address.
    picture: Option<String>,
    #[serde(skip)]
    picture_file: Option<String>,
}

/// The picture in a file, as a `data:` address. Nothing but a picture is ever put in a page.
pub fn picture(
    file: &str,
    read: impl FnOnce(&Path) -> Result<Vec<u8>, String>,
) -> Result<String, String> {
    let image = Image::new(read(Path::new(file))?);
    let image = image.ok_or_else(|| format!("{file} is not a PNG, JPEG, WebP or GIF"))?;
    Ok(image.data_url())
}

impl Page {
    /// The most trials that a page holds.
    pub const MOST_TRIALS: usize = 1000;

    pub fn new(scenario: &Scenario, verdict: String, notes: Vec<Note>, film: Film) -> Self {
        Self {
            title: scenario
                .name
                .clone()
                .unwrap_or_else(|| "blackdamp".to_owned()),
            verdict,
            round_seconds: scenario.pace().seconds(),
            notes,
            film,
            picture_file: scenario
                .picture
                .as_ref()
                .map(|picture| picture.file.clone()),
            ..Self::default()
        }
    }

    pub fn run(study: &Study, run: &Run) -> Result<Self, Error> {
        Self::run_at(study, run, film::headline_event(run))
    }

    /// The page of a run that opens on an event, or with none, when its air is worst.
    pub fn run_at(study: &Study, run: &Run, opens: Option<&Event>) -> Result<Self, Error> {
        let mut film = Film::default();
        film.shoot(study, run, "", opens, 1.0)?;
        let rooms = text::run::rooms(run, (0..run.story.rooms.len()).collect());
        let edition = run.scenario.rules.label();
        let notes = [
            Some(doubts::editions([&edition])),
            run.by_chance.then(|| Note::plain(text::run::ONE_ROLL)),
            run.followed_to
                .map(|round| doubts::followed_to(round, edition.pace)),
        ];
        Ok(Self {
            below: vec![
                Section::table(
                    "Creatures",
                    &["who", "what becomes of them"],
                    text::run::fates(run),
                ),
                Section::table("Rooms", &text::run::ROOM_HEADER, rooms),
            ],
            ..Self::new(
                &run.scenario,
                text::run::headline(run),
                notes.into_iter().flatten().collect(),
                film,
            )
        })
    }

    /// Takes in the scenario's picture, if it names one. If that cannot be done, it says why, here and on the page.
    pub fn embed_picture(
        &mut self,
        read: impl FnOnce(&Path) -> Result<Vec<u8>, String>,
    ) -> Option<String> {
        let fault = picture(self.picture_file.as_ref()?, read)
            .map(|url| self.picture = Some(url))
            .err()?;
        let warning = format!("the map has no picture: {fault}");
        self.notes
            .push(Note::warning(text::words::sentence(&warning)));
        Some(warning)
    }

    pub fn to_html(&self) -> String {
        let document = Document {
            data: &serde_json::to_string(self).expect("a page can be written"),
            style: "",
            script: include_str!("viewer/report.js"),
            policy: "script-src 'unsafe-inline'",
        };
        document.to_html()
    }
}
