//! The `blackdamp` command. It alone touches files, the clock and the terminal.

mod args;
mod commands;
mod failure;
mod files;
mod guard;
mod interrupt;
mod output;
mod page;
mod recordings;
mod terminal;
mod workbench;

use std::process::ExitCode;

use clap::{ArgAction, Parser};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// A dungeon atmosphere simulator: how long the air lasts, where smoke and gas go, and who lives.
#[derive(Parser)]
#[command(version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Log to standard error; repeat for more. RUST_LOG also works
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Logging")]
    verbose: u8,
}

const EXAMPLES: &str = "\
To begin:
  blackdamp air --room 20x20x10 --with \"4 human, dwarf, torch\"
  blackdamp new mine.ron
  blackdamp run mine.ron

Exit status: 0 whoever died, 1 for a goal not met or a replay that differs, 2 for bad input.";

/// Studies make and drop many small lists, and large dungeons touch much fresh memory. It is quicker at both.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let asked = [LevelFilter::INFO, LevelFilter::DEBUG, LevelFilter::TRACE]
        .into_iter()
        .take(cli.verbose.into())
        .next_back();
    let filter = asked
        .map(|level| Targets::new().with_default(level))
        .or_else(|| std::env::var("RUST_LOG").ok()?.parse().ok());
    if let Some(filter) = filter {
        tracing_subscriber::registry()
            .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
            .with(filter)
            .init();
    }
    cli.command.run().unwrap_or_else(failure::Failure::report)
}
