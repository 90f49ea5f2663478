use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_scenario::{Project, Role, Source};

use crate::args::Setup;
use crate::failure::Result;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Include this scenario's house rules
    file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result {
    // With no scenario, an empty one still lets the house rules be checked.
    let blank = || Source::new("rules", Role::Scenario, r#"(duration: 0, rooms: [(name: "room", size: (1, 1, 1))])"#);
    let project = match &args.file {
        Some(path) => args.setup.read(path)?,
        None => args.setup.change(Project::from_sources([blank()])?)?,
    };
    let rules = project.scenario()?.rules;
    terminal::answer(args.json, &*rules, || rules.to_ron())?;
    Ok(ExitCode::SUCCESS)
}
