use std::path::{Path, PathBuf};

use blackdamp_report::{Checked, json, text};
use blackdamp_study::Study;
use rayon::prelude::*;

use crate::args::{Changes, Output, Threads};
use crate::failure::Result;
use crate::{files, recordings, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, and folders of .recording files
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Skip no quiet rounds; slower, with the same results
    #[arg(long)]
    every_round: bool,
    #[command(flatten)]
    changes: Changes,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result {
    args.threads.start()?;
    args.changes.check_house_rules()?;
    let changes = args.changes.read()?;
    let mut study = Study::default();
    study.options.every_round = args.every_round;
    let replay = |path: &Path| -> Result<Checked> {
        let recording = recordings::read(path)?;
        let difference = study.replay(&recording, &changes)?;
        if difference.is_some() {
            terminal::remark_once(recording.dropped_figures());
        }
        Ok(Checked {
            edition: Some(recording.edition(None)),
            passed: difference.is_none(),
            difference,
            note: recordings::remark(&recording),
            ..Checked::default()
        })
    };
    let one = |path: PathBuf| {
        let checked = replay(&path).unwrap_or_else(|failure| Checked {
            error: Some(failure.problems()),
            ..Checked::default()
        });
        Checked {
            path: path.to_string_lossy().into_owned(),
            ..checked
        }
    };
    let results: Vec<Checked> = files::find(&args.paths, recordings::EXTENSION)?
        .into_par_iter()
        .map(one)
        .collect();
    // To play the same is all that is asked of a recording, so one that has changed has failed.
    let json = json::batch(&results, "recordings", |file| !file.passed);
    super::batch::finish(&results, &args.output, &json, || {
        text::batch::report(&results, "recording", false, args.output.all)
    })
}
