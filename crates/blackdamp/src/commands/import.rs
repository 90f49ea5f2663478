use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_import::Scale;
use blackdamp_report::text;
use blackdamp_scenario::{Diagnostic, Scenario};

use crate::args::{command_line, path_word};
use crate::failure::Result;
use crate::guard::{self, Kind};
use crate::{files, output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Watabou's One Page Dungeon JSON, donjon's JSON or tab-separated export, or Universal VTT
    map: PathBuf,
    /// Where to write the scenario
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Let `--out` overwrite a scenario that this command did not write, or that was edited since
    #[arg(long, requires = "out")]
    force: bool,
    /// The side of a cell [default: 10 for donjon, otherwise 5]
    #[arg(long, value_name = "FT", value_parser = feet, allow_hyphen_values = true)]
    cell: Option<f64>,
    /// The height of every room [default: 10]
    #[arg(long, value_name = "FT", value_parser = feet, allow_hyphen_values = true)]
    ceiling: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn feet(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|feet| (0.1..=1000.0).contains(feet))
        .ok_or("write a number of feet from 0.1 to 1000")
}

pub fn run(args: &Args) -> Result {
    guard::outputs(
        [args.map.as_path()],
        &[(
            Some(&args.out),
            Kind::Scenario {
                command: "import",
                force: args.force,
            },
        )],
    )?;
    let scale = Scale {
        cell_ft: args.cell,
        ceiling_ft: args.ceiling,
    };
    let map = blackdamp_import::read(
        &args.map.to_string_lossy(),
        &files::read(&args.map).map_err(Diagnostic::new)?,
        scale,
    )?;
    let (ron, summary) = (map.to_ron(), map.summary());
    // A file that would not run must not replace one that does.
    Scenario::from_ron(&ron)?;
    output::write_text(&args.out, &guard::sealed(&ron, "import"))?;
    let next = command_line(["check".to_owned(), path_word(&args.out)]);
    terminal::answer(args.json, &summary, || {
        text::import::report(&summary, &args.out.to_string_lossy(), &next)
    })?;
    Ok(ExitCode::SUCCESS)
}
