use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use blackdamp_scenario::{Project, Role, Rulebook, Scenario, Source, hazard};

use crate::args::{Changes, Setup};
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

/// An empty scenario, which still lets the edition and house rules be checked.
fn blank() -> Source {
    Source::new(
        "rules",
        Role::Scenario,
        r#"(duration: 0, rooms: [(name: "room", size: (1, 1, 1))])"#,
    )
}

/// The edition's rulebook with the files of house rules, for a scenario that has yet to be written.
pub fn rulebook(changes: &Changes) -> Result<Arc<Rulebook>> {
    let mut project = Project::from_sources([blank()])?;
    project.apply(&changes.of_rules()?)?;
    Ok(project.scenario()?.rules)
}

/// The scenario in a file or, with none, an empty one.
pub fn scenario(file: Option<&PathBuf>, setup: &Setup) -> Result<Scenario> {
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
