//! The `--html` option.

use std::path::PathBuf;

use blackdamp_report::html::Page;
use blackdamp_study::Error;

use crate::failure::Result;
use crate::guard::Kind;
use crate::{files, output, terminal};

#[derive(clap::Args)]
pub struct Html {
    /// Write a report with a map and charts, as one file that works offline
    #[arg(long = "html", id = "html", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl Html {
    /// The page as an output to be checked.
    pub fn output(&self) -> (Option<&PathBuf>, Kind) {
        (self.path.as_ref(), Kind::Report)
    }

    /// Writes the page, if one was asked for.
    pub fn write(&self, page: impl FnOnce() -> std::result::Result<Page, Error>) -> Result<()> {
        let Some(path) = &self.path else {
            return Ok(());
        };
        let mut page = terminal::while_busy("making the page", page)?;
        terminal::remark_once(page.embed_picture(files::bytes).into_iter().collect());
        output::write_text(path, &page.to_html())
    }
}
