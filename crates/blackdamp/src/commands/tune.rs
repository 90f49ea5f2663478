use std::path::{Path, PathBuf};

use blackdamp_report::html::Page;
use blackdamp_report::text;
use blackdamp_scenario::{Measure, Project, Rock, Role, Source};
use blackdamp_study::{Mining, Study};

use crate::args::{self, GoalTrials, Output, Setup, Threads};
use crate::failure::{Result, verdict};
use crate::guard::{self, Kind};
use crate::page::Html;
use crate::{files, output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario, with `vary` and `goals` unless you give `--shafts`
    file: PathBuf,
    /// Write a copy with only the tuned values changed, or a scenario that includes this one and adds the shafts
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Let `--out` overwrite a scenario that this command did not write, or that was edited since
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    goals: GoalTrials,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    digging: Digging,
    #[command(flatten)]
    setup: Setup,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Shafts")]
struct Digging {
    /// Find the cheapest new shafts to the surface that keep the air good; it needs no `vary` or `goals`
    #[arg(long)]
    shafts: bool,
    /// The rock over the highest roof
    #[arg(long, value_name = "FEET", default_value_t = Mining::default().depth, requires = "shafts", value_parser = depth)]
    depth: f64,
    /// The kind of rock
    #[arg(
        long,
        value_name = "KIND",
        default_value = "soft",
        requires = "shafts",
        ignore_case = true
    )]
    rock: Hardness,
    /// The species whose mining rate counts
    #[arg(
        long,
        value_name = "SPECIES",
        default_value_t = Mining::default().miners,
        requires = "shafts"
    )]
    miners: String,
    /// The miner-days that it takes to start each shaft
    #[arg(long, value_name = "DAYS", default_value_t = Mining::default().start_cost, requires = "shafts", value_parser = days)]
    start_cost: f64,
    /// The widest shaft
    #[arg(long, value_name = "FEET", default_value_t = Mining::default().widest, requires = "shafts", value_parser = width)]
    widest: f64,
    /// A room that may not be pierced; repeatable
    #[arg(long, value_name = "ROOM", requires = "shafts")]
    keep: Vec<String>,
    /// Keep the air good after the loss of any one vent or shaft too
    #[arg(long, requires = "shafts")]
    spare: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Hardness {
    #[value(alias = "VerySoft")]
    VerySoft,
    Soft,
    Hard,
}

fn days(text: &str) -> std::result::Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|days| (0.0..=1e4).contains(days))
        .ok_or("write a number from 0 to 10000")
}

fn depth(text: &str) -> std::result::Result<f64, String> {
    args::measure(text, Measure::Length, 1.0, 1e4)
}

fn width(text: &str) -> std::result::Result<f64, String> {
    args::measure(text, Measure::Length, 0.1, 20.0)
}

impl Digging {
    fn mining(&self) -> Mining {
        Mining {
            depth: self.depth,
            rock: [Rock::VerySoft, Rock::Soft, Rock::Hard][self.rock as usize],
            miners: self.miners.clone(),
            start_cost: self.start_cost,
            widest: self.widest,
            keep: self.keep.clone(),
            spare: self.spare,
        }
    }
}

fn shafts(args: &Args, project: &Project, study: &Study) -> Result {
    let found = terminal::with_progress(&study.progress, "designs tried", || {
        study.shafts(project, args.digging.mining(), args.goals.trials)
    })?;
    let out = args.out.as_ref().filter(|_| found.met);
    if let Some(out) = out {
        let name = args.file.file_name().unwrap_or_default().to_string_lossy();
        let text = found.scenario_text(&relocate(&name, &args.file, out));
        let alone =
            Project::from_sources([Source::new(out.to_string_lossy(), Role::Scenario, text)])?;
        let text = alone.copy_with(&args.setup.changes.to_keep()?, str::to_owned)?;
        output::write_text(out, &guard::sealed(&text, "tune"))?;
    }
    args.html.write(|| Page::shafts(study, project, &found))?;
    terminal::answer(args.output.json, &found, || {
        text::shafts::report(
            &found,
            out.map(|path| path.to_string_lossy()).as_deref(),
            args.output.all,
        )
    })?;
    Ok(verdict(found.met))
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
    if args.digging.shafts {
        return shafts(args, &project, &study);
    }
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
    args.html.write(|| Page::tune(&study, &project, &tuned))?;
    terminal::answer(args.output.json, &tuned, || {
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
