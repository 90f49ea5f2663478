//! A file for each command.

use crate::failure::Result;

macro_rules! commands {
    ($($(#[$help:meta])* $variant:ident $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($(#[$help])* $variant($module::Args),)*
        }

        impl Command {
            pub fn run(self) -> Result {
                match self {
                    $(Self::$variant(args) => $module::run(&args),)*
                }
            }
        }
    };
}

mod air;
mod batch;
mod check;
mod completions;
mod import;
mod new;
mod odds;
mod replay;
mod roll;
mod rules;
mod run;
mod serve;
mod sweep;
mod tune;
mod whatif;

commands! {
    /// What happens? Play a scenario once: a verdict, then a timeline
    Run run,
    /// Is it valid, and how well is each room aired?
    Check check,
    /// How long does one room's air last? No file is needed
    Air air,
    /// Who lives, who is trapped, and when and of what do the others die?
    Odds odds,
    /// Which choice is best, or which collapse is worst?
    Whatif whatif,
    /// How does the outcome change over one or two values?
    Sweep sweep,
    /// What are the cheapest values that meet the goals?
    Tune tune,
    /// Do these scenarios meet their goals, and what has changed since they were recorded?
    Batch batch,
    /// Do these recordings still play the same?
    Replay replay,
    /// Make a scenario from a map
    Import import,
    /// Roll on a hazard, weather or shelter table, or list them
    Roll roll,
    /// Print the rulebook in force
    Rules rules,
    /// Write a commented scenario to start from
    New new,
    /// Play it at the table, in a browser
    Serve serve,
    /// Print completions for a shell
    Completions completions,
}
