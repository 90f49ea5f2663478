use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::html::Page;
use blackdamp_report::text;
use blackdamp_scenario::{Dice, Project, Time};
use blackdamp_study::{CaveIns, Study};

use crate::args::{self, Output, Precision, Setup, Threads};
use crate::failure::Result;
use crate::page::Html;
use crate::{guard, interrupt, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: PathBuf,
    /// In place of the variants, rank collapses: each, pairs, a vent's name, or "adit + shaft" together; repeatable
    #[arg(long, value_name = "WHICH")]
    cave_in: Vec<String>,
    /// When the roof falls [default: the start]
    #[arg(long, value_name = "TIME", value_parser = args::time, requires = "cave_in")]
    at: Option<Time>,
    /// Feet of rubble, which the trapped dig through, as in 4d10 [default: none can be dug]
    #[arg(long, value_name = "DICE", value_parser = rubble, requires = "cave_in")]
    rubble: Option<Dice>,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    precision: Precision,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    setup: Setup,
}

fn rubble(text: &str) -> std::result::Result<Dice, String> {
    let dice = Dice::of_feet(text)?;
    if dice.range().0 < 1 {
        Err("rubble must always come to at least 1 ft".to_owned())
    } else {
        Ok(dice)
    }
}

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    guard::outputs(args::inputs(&project), &[args.html.output()])?;
    let study = args.setup.study(&project);
    args.threads.start()?;
    interrupt::stops(&study.progress);
    if args.cave_in.is_empty() {
        variants(args, &project, &study)
    } else {
        collapses(args, &project, &study)
    }?;
    Ok(ExitCode::SUCCESS)
}

fn variants(args: &Args, project: &Project, study: &Study) -> Result<()> {
    let found = terminal::with_progress(&study.progress, "trials", || {
        study.whatif(project, args.precision.effort())
    })?;
    args.html.write(|| Page::whatif(study, project, &found))?;
    terminal::answer(args.output.json, &found, || {
        text::whatif::report(&found, args.output.all)
    })
}

fn collapses(args: &Args, project: &Project, study: &Study) -> Result<()> {
    let plan = CaveIns {
        which: args.cave_in.clone(),
        at: args
            .at
            .as_ref()
            .map(|time| time.least(project.rules().round)),
        rubble: args.rubble.clone(),
        effort: args.precision.effort(),
    };
    let found = terminal::with_progress(&study.progress, "collapses", || {
        study.cave_ins(project, &plan)
    })?;
    args.html
        .write(|| Page::cave_ins(study, project, &found, Page::MOST_TRIALS))?;
    let watch = text::cave_in::worst(&found).map(|(outcome, collapse)| {
        let events = collapse
            .events
            .iter()
            .map(|event| ("--event", event.clone()));
        args.setup.again(
            "run",
            &args.file,
            events.chain([("--trial", outcome.odds.watch.median.to_string())]),
        )
    });
    let scenario = project.scenario()?;
    terminal::answer(args.output.json, &found, || {
        text::cave_in::report(&found, &scenario, args.output.all, watch)
    })
}
