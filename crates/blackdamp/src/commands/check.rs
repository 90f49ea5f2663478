use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::text;

use crate::args::{self, Output, Setup};
use crate::failure::Result;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: PathBuf,
    /// Survey this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    let scenario = args::scenario(&project, args.variant.as_ref())?;
    // A variant's changes can be wrong in ways that show only once they are made.
    scenario
        .variants
        .iter()
        .try_for_each(|name| project.variant(name)?.scenario().map(drop))?;
    let study = args.setup.study(&project);
    let survey = terminal::while_busy("surveying", || study.survey(scenario.into()))?;
    terminal::answer(args.output.json, &survey, || {
        text::check::report(&survey, args.output.all)
    })?;
    Ok(ExitCode::SUCCESS)
}
