//! The `--html` option.

use std::path::PathBuf;
use std::sync::Arc;

use blackdamp_report::html::{Page, Play};
use blackdamp_scenario::Scenario;
use blackdamp_study::Study;

use crate::failure::Result;
use crate::files;

#[derive(clap::Args)]
pub struct Html {
    /// Write a report with a map and charts, as one file that works offline
    #[arg(long = "html", id = "html", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

/// A trial to show on the map: its label, scenario and number.
pub type Showing = (String, Arc<Scenario>, u64);

impl Html {
    /// Writes the page, if one was asked for. It is given the first trial's scenario, whose map it shows.
    pub fn write(
        &self,
        study: &Study,
        trials: impl FnOnce() -> Result<Vec<Showing>>,
        page: impl FnOnce(&Scenario, Vec<Play>) -> Page,
    ) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let mut trials = trials()?;
        let first = trials[0].1.clone();
        // They share one map, which a variant that renames or adds a room would not fit.
        let names = |scenario: &Scenario| {
            scenario
                .rooms
                .iter()
                .map(|room| &room.name)
                .chain(scenario.vents.iter().map(|vent| &vent.name))
                .cloned()
                .collect::<Vec<_>>()
        };
        trials.retain(|trial| names(&trial.1) == names(&first));
        let play = |(label, scenario, trial): &Showing| {
            Play::of(study, &study.run(scenario.clone(), *trial, &[])?, label, Play::USUAL_FRAMES, trials.len())
        };
        files::write_text(
            path,
            &page(&first, trials.iter().map(play).collect::<std::result::Result<_, _>>()?).to_html(),
        )
    }
}
