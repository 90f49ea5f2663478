use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::html::Page;
use blackdamp_report::text;
use blackdamp_scenario::{Dice, Project, Round};
use blackdamp_study::{CaveIns, WhatIf};

use crate::args::{self, Output, Precision, Setup, Threads};
use crate::failure::Result;
use crate::page::{Html, Showing};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: PathBuf,
    /// In place of the variants, collapse each vent, or each pair of vents, and rank them
    #[arg(long, value_enum, value_name = "WHICH")]
    cave_in: Option<Which>,
    /// When the roof falls [default: the start]
    #[arg(long, value_name = "TIME", value_parser = args::time, requires = "cave_in")]
    at: Option<Round>,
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Which {
    Each,
    Pairs,
}

fn rubble(text: &str) -> std::result::Result<Dice, String> {
    let dice: Dice = text.parse()?;
    if dice.range().0 < 1 { Err("rubble must always come to at least 1 ft".to_owned()) } else { Ok(dice) }
}

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    files::guard(args::inputs(&project), &[&args.html.path])?;
    let (study, effort) = (args.setup.study(&project), args.precision.effort());
    args.threads.start()?;
    terminal::stop_on_interrupt(&study.progress);
    let whatif = match args.cave_in {
        None => {
            terminal::with_progress(&study.progress, "trials", || study.whatif(&project, effort.unwrap_or_default()))
        }
        Some(which) => {
            let plan =
                CaveIns { pairs: which == Which::Pairs, at: args.at.unwrap_or(0), rubble: args.rubble.clone(), effort };
            terminal::with_progress(&study.progress, "collapses", || study.cave_ins(&project, &plan))
        }
    }?;
    let worst = whatif.variants.first().and_then(|outcome| outcome.collapse.as_ref());
    let watch = worst
        .map(|fall| args.setup.again("run", &args.file, fall.events.iter().map(|event| ("--event", event.clone()))));
    args.html.write(
        &study,
        || showings(&project, &whatif),
        |scenario, plays| Page::whatif(scenario, &whatif, plays),
    )?;
    terminal::answer(args.output.json, &whatif, || {
        text::whatif::report(&whatif, args.output.all, study.progress.is_stopped(), watch)
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The median trial of the baseline and of the first few variants.
fn showings(project: &Project, whatif: &WhatIf) -> Result<Vec<Showing>> {
    const MOST: usize = 4;
    let mut all = vec![("Baseline".to_owned(), project.scenario()?.into(), whatif.baseline.watch.median)];
    for outcome in whatif.variants.iter().take(MOST) {
        let scenario = match &outcome.collapse {
            Some(collapse) => collapse.scenario(project)?,
            None => project.variant(&outcome.name)?.scenario()?.into(),
        };
        all.push((outcome.name.clone(), scenario, outcome.odds.watch.median));
    }
    Ok(all)
}
