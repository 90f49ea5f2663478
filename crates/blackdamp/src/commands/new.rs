use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::text::printable;
use blackdamp_scenario::Diagnostic;

use crate::args::{command_line, path_word};
use crate::failure::Result;
use crate::{output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it
    file: PathBuf,
}

pub fn run(args: &Args) -> Result {
    if args.file.symlink_metadata().is_ok() {
        return Err(
            Diagnostic::new(format!("{} already exists", args.file.display()))
                .hint("choose another name")
                .into(),
        );
    }
    output::write_text(&args.file, include_str!("starter.ron"))?;
    let next = command_line(["run".to_owned(), path_word(&args.file)]);
    terminal::print(&(printable(&format!("Wrote {}. Next: {next}", args.file.display())) + "\n"))?;
    Ok(ExitCode::SUCCESS)
}
