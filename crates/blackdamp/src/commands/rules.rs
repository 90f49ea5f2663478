use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use blackdamp_scenario::{KeptOptions, Project, Role, Rulebook, Scenario, Source, hazard};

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

/// An empty scenario with these options, which still lets the edition and house rules be checked.
fn blank(options: &KeptOptions) -> Result<Scenario> {
    const PATH: &str = "(blank)";
    let text = r#"(duration: 0, rooms: [(name: "room", size: (1, 1, 1))])"#;
    let mut project = Project::from_sources([Source::new(PATH, Role::Scenario, text)])?;
    let checked = project.apply(options).and_then(|()| project.scenario());
    crate::terminal::remark_once(project.dropped_figures());
    Ok(checked.map_err(|mut problems| {
        // The user never wrote that text, so no error should quote it.
        for problem in &mut problems.0 {
            problem.excerpt.take_if(|excerpt| excerpt.path == PATH);
        }
        problems
    })?)
}

/// The edition's rulebook with the files of house rules, for a scenario that has yet to be written.
pub fn rulebook(changes: &Changes) -> Result<Arc<Rulebook>> {
    Ok(blank(&changes.of_rules()?)?.rules)
}

/// The scenario in a file or, with none, an empty one.
pub fn scenario(file: Option<&PathBuf>, setup: &Setup) -> Result<Scenario> {
    match file {
        Some(path) => Ok(setup.read(path)?.scenario()?),
        None => blank(&setup.changes.read()?),
    }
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
