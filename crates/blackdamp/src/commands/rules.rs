use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_scenario::{Project, Role, Scenario, Source, hazard};

use crate::args::Setup;
use crate::failure::Result;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Include this scenario's house rules
    file: Option<PathBuf>,
    /// Print the built-in hazard tables instead
    #[arg(long, conflicts_with = "json")]
    tables: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

/// The scenario in a file or, with none, an empty one that still lets house rules be checked.
pub fn scenario(file: Option<&PathBuf>, setup: &Setup) -> Result<Scenario> {
    let blank = || {
        Source::new(
            "rules",
            Role::Scenario,
            r#"(duration: 0, rooms: [(name: "room", size: (1, 1, 1))])"#,
        )
    };
    let project = match file {
        Some(path) => setup.read(path)?,
        None => setup.change(Project::from_sources([blank()])?)?,
    };
    Ok(project.scenario()?)
}

pub fn run(args: &Args) -> Result {
    let rules = scenario(args.file.as_ref(), &args.setup)?.rules;
    terminal::answer(args.json, &*rules, || {
        if args.tables {
            hazard::TABLES.to_owned()
        } else {
            rules.to_ron()
        }
    })?;
    Ok(ExitCode::SUCCESS)
}
