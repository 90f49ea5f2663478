use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use blackdamp_report::html::Page;
use blackdamp_report::text;

use crate::args::{self, Output, Precision, Setup, Threads};
use crate::failure::Result;
use crate::page::Html;
use crate::{guard, interrupt, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: PathBuf,
    /// Give the odds of this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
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

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    guard::outputs(args::inputs(&project), &[args.html.output()])?;
    let (scenario, study) = (
        Arc::new(args::scenario(&project, args.variant.as_ref())?),
        args.setup.study(&project),
    );
    args.threads.start()?;
    interrupt::stops(&study.progress);
    let effort = args.precision.effort();
    let odds = terminal::with_progress(&study.progress, "trials", || {
        study.odds(scenario.clone(), effort)
    })?;
    let run = args.setup.again(
        "run",
        &args.file,
        args.variant.clone().map(|name| ("--variant", name)),
    );
    args.html.write(|| Page::odds(&study, &scenario, &odds))?;
    terminal::answer(args.output.json, &odds, || {
        text::odds::report(&scenario, &odds, args.output.all, &run)
    })?;
    Ok(ExitCode::SUCCESS)
}
