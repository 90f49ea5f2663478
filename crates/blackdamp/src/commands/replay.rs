use std::path::{Path, PathBuf};

use blackdamp_report::Checked;
use blackdamp_scenario::Diagnostic;
use blackdamp_study::{Recording, Study};
use rayon::prelude::*;

use crate::args::{Output, Threads};
use crate::failure::Result;
use crate::files;

pub const EXTENSION: &str = "recording";

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, and folders of .recording files
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Skip no quiet rounds; slower, with the same results
    #[arg(long)]
    every_round: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn read(path: &Path) -> Result<Recording> {
    Ok(Recording::from_text(&path.to_string_lossy(), &files::read(path).map_err(Diagnostic::new)?)?)
}

pub fn remark(recording: &Recording) -> Option<String> {
    recording.is_edited().then(|| "the recording was edited after it was made".to_owned())
}

pub fn run(args: &Args) -> Result {
    args.threads.start()?;
    let mut study = Study::default();
    study.options.every_round = args.every_round;
    let replay = |path: &Path| -> Result<Checked> {
        let recording = read(path)?;
        let difference = study.replay(&recording)?;
        Ok(Checked { passed: difference.is_none(), difference, note: remark(&recording), ..Checked::default() })
    };
    let one = |path: PathBuf| {
        let checked =
            replay(&path).unwrap_or_else(|failure| Checked { error: Some(failure.problems()), ..Checked::default() });
        Checked { path: path.to_string_lossy().into_owned(), ..checked }
    };
    let results: Vec<Checked> = files::find(&args.paths, EXTENSION)?.into_par_iter().map(one).collect();
    super::batch::finish(&results, ("recording", "recordings"), false, &args.output)
}
