use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::html::Page;
use blackdamp_report::{csv, json, text};
use blackdamp_scenario::{Round, Time};
use blackdamp_study::{Run, Study};

use crate::args::{self, Output, Setup};
use crate::failure::Result;
use crate::guard::{self, Kind};
use crate::page::Html;
use crate::{output, terminal};

/// Unless `--every` says otherwise, a CSV has at most this many times, and about this many rows.
const CSV_TIMES: u64 = 2880;
const CSV_ROWS: u64 = 500_000;

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: PathBuf,
    /// Play this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Play this trial of `odds`
    #[arg(long, value_name = "N", default_value_t = 0)]
    trial: u64,
    /// Show every room at this time; repeatable
    #[arg(long, value_name = "TIME", value_parser = args::time)]
    at: Vec<Time>,
    /// Show each die with its rule
    #[arg(long)]
    rolls: bool,
    /// Write each room's air over time
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// The time between rows of the CSV [default: 1 round, or more in a long or large run]
    #[arg(long, value_name = "TIME", value_parser = args::time, requires = "csv")]
    every: Option<Time>,
    /// Write a recording, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    let outputs = [
        args.html.output(),
        (args.csv.as_ref(), Kind::Report),
        (args.record.as_ref(), Kind::Recording),
    ];
    guard::outputs(args::inputs(&project), &outputs)?;
    let mut study = args.setup.study(&project);
    study.options.rolls = args.rolls;
    let scenario = args::scenario(&project, args.variant.as_ref())?;
    let pace = scenario.pace();
    let at: Vec<Round> = args.at.iter().map(|time| time.least(pace)).collect();
    let run = terminal::with_progress(&study.progress, "rounds", || {
        study.run(scenario.into(), args.trial, &at)
    })?;
    if let Some(path) = &args.csv {
        let every = args.every.as_ref().map(|time| time.least(pace));
        output::write(path, |out| write_csv(out, &study, &run, every))?;
    }
    if let Some(path) = &args.record {
        let recording = study.record(
            &project,
            std::slice::from_ref(&args.variant),
            args.trial,
            None,
            &[],
        )?;
        output::write_text(path, &recording.to_text())?;
    }
    let odds = args.setup.again(
        "odds",
        &args.file,
        args.variant.clone().map(|name| ("--variant", name)),
    );
    args.html.write(|| Page::run(&study, &run))?;
    terminal::answer(args.output.json, &json::run(&run), || {
        text::run::report(&run, args.output.all, &odds)
    })?;
    // Freeing a large scenario piece by piece would only delay the exit.
    std::mem::forget((project, run));
    Ok(ExitCode::SUCCESS)
}

fn write_csv(
    out: &mut dyn std::io::Write,
    study: &Study,
    run: &Run,
    every: Option<Round>,
) -> Result<()> {
    let (end, times) = (
        run.end.round,
        (CSV_ROWS / run.end.rooms.len() as u64).clamp(2, CSV_TIMES),
    );
    let every = every.unwrap_or(end.div_ceil(times)).max(1);
    let mut table = csv::Rooms::new(out, &run.scenario)?;
    study.sample(
        run,
        false,
        (0..end).step_by(every as usize).chain([end]),
        |now| -> Result<()> { Ok(table.add(now)?) },
    )?;
    Ok(table.finish()?)
}
