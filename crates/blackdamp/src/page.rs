//! The `--html` option.

use std::path::PathBuf;
use std::sync::Arc;

use blackdamp_report::html::{Page, Play};
use blackdamp_scenario::Scenario;
use blackdamp_study::Study;

use crate::failure::Result;
use crate::guard::Kind;
use crate::output;

#[derive(clap::Args)]
pub struct Html {
    /// Write a report with a map and charts, as one file that works offline
    #[arg(long = "html", id = "html", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

/// A trial to show on the map: its label, scenario and number.
pub type Showing = (String, Arc<Scenario>, u64);

impl Html {
    /// The page as an output to be checked.
    pub fn output(&self) -> (Option<&PathBuf>, Kind) {
        (self.path.as_ref(), Kind::Report)
    }

    /// Writes the page, if one was asked for. It is given the first trial's scenario.
    pub fn write(
        &self,
        study: &Study,
        trials: impl FnOnce() -> Result<Vec<Showing>>,
        page: impl FnOnce(&Scenario, Vec<Play>) -> Page,
    ) -> Result<()> {
        let Some(path) = &self.path else {
            return Ok(());
        };
        let trials = trials()?;
        let first = trials[0].1.clone();
        let play = |(label, scenario, trial): &Showing| {
            Play::of(
                study,
                &study.run(scenario.clone(), *trial, &[])?,
                label,
                Play::USUAL_FRAMES,
                trials.len(),
            )
        };
        output::write_text(
            path,
            &page(
                &first,
                trials
                    .iter()
                    .map(play)
                    .collect::<std::result::Result<_, _>>()?,
            )
            .to_html(),
        )
    }
}
