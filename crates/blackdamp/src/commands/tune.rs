use std::path::{Path, PathBuf};

use blackdamp_report::html::Page;
use blackdamp_report::text;

use crate::args::{self, GoalTrials, Setup, Threads};
use crate::failure::{Result, verdict};
use crate::guard::{self, Kind};
use crate::page::Html;
use crate::{files, output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario, with `vary` and `goals`
    file: PathBuf,
    /// Write a copy with only the tuned values changed
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Let `--out` overwrite a scenario that this command did not write, or that was edited since
    #[arg(long, requires = "out")]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    goals: GoalTrials,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    let copy = (
        args.out.as_ref(),
        Kind::Scenario {
            command: "tune",
            force: args.force,
        },
    );
    guard::outputs(args::inputs(&project), &[args.html.output(), copy])?;
    let study = args.setup.study(&project);
    args.threads.start()?;
    let tuned = terminal::with_progress(&study.progress, "designs tried", || {
        study.tune(&project, args.goals.trials)
    })?;
    let out = args.out.as_ref().filter(|_| tuned.met);
    if let Some(out) = out {
        let mut changes = args.setup.changes.to_keep()?;
        changes.set.extend(tuned.changes());
        let copy = project.copy_with(&changes, |include| relocate(include, &args.file, out))?;
        output::write_text(out, &guard::sealed(&copy, "tune"))?;
    }
    let after_and_before = || {
        let mut after = project.clone();
        tuned
            .changes()
            .iter()
            .try_for_each(|change| after.set(change))?;
        Ok(vec![
            ("After tuning".to_owned(), after.scenario()?.into(), 0),
            ("Before tuning".to_owned(), project.scenario()?.into(), 0),
        ])
    };
    args.html
        .write(&study, after_and_before, |scenario, plays| {
            Page::tune(scenario, &tuned, plays)
        })?;
    terminal::answer(args.json, &tuned, || {
        text::tune::report(&tuned, out.map(|path| path.to_string_lossy()).as_deref())
    })?;
    Ok(verdict(tuned.met))
}

/// An include's path as the copy must write it.
fn relocate(include: &str, original: &Path, copy: &Path) -> String {
    let [from, to] = [original, copy].map(|path| files::identity(files::folder_of(path)));
    let moved = (from != to && Path::new(include).is_relative())
        .then(|| pathdiff::diff_paths(files::identity(&from.join(include)), to));
    moved.flatten().map_or_else(
        || include.to_owned(),
        |path| path.to_string_lossy().replace('\\', "/"),
    )
}
