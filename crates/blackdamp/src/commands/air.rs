use std::process::ExitCode;

use blackdamp_report::text;
use blackdamp_scenario::{Project, units};
use blackdamp_study::AirSupply;

use crate::args::Setup;
use crate::failure::Result;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Length, width and height as in 20x20x10 (feet) or 6x6x3m; with no height, it is 10 ft
    #[arg(long, value_name = "LxWxH", value_parser = size, allow_hyphen_values = true)]
    room: (f64, f64, Option<f64>),
    /// Who and what is in it: people, and torch, lantern, candle, oil, fire, brazier, campfire or bonfire
    #[arg(long, value_name = "LIST", default_value = "human")]
    with: String,
    /// How hard they work
    #[arg(long, value_enum, ignore_case = true, default_value = "rest")]
    activity: Activity,
    /// How the room is aired
    #[arg(long, value_enum, ignore_case = true, default_value = "sealed")]
    ventilation: Ventilation,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Activity {
    Rest,
    Moderate,
    Strenuous,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Ventilation {
    Sealed,
    Stagnant,
    Connected,
    Moderate,
    Good,
}

fn size(text: &str) -> std::result::Result<(f64, f64, Option<f64>), &'static str> {
    let sides = units::sides(text)
        .ok()
        .filter(|sides| sides.iter().all(|&feet| feet.is_finite() && feet > 0.0));
    match sides.as_deref() {
        Some(&[length, width]) => Ok((length, width, None)),
        Some(&[length, width, height]) => Ok((length, width, Some(height))),
        _ => Err(
            "write two or three sizes in feet, each above zero, as in 20x20x10, or with a unit, as in 6x6x3m",
        ),
    }
}

pub fn run(args: &Args) -> Result {
    let rules = super::rules::rulebook(&args.setup.changes)?;
    let (activity, ventilation) = (
        format!("{:?}", args.activity),
        format!("{:?}", args.ventilation),
    );
    let (source, remarks) =
        AirSupply::scenario(args.room, &args.with, &activity, &ventilation, &rules)?;
    let project = args.setup.change(Project::from_sources([source])?)?;
    let supply = AirSupply {
        remarks,
        ..args.setup.study(&project).air_supply(&project)?
    };
    terminal::answer(args.json, &supply, || text::air::report(&supply))?;
    Ok(ExitCode::SUCCESS)
}
