use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::html::Page;
use blackdamp_report::{csv, text};
use blackdamp_scenario::Diagnostic;
use blackdamp_study::Axis;

use crate::args::{self, GoalTrials, Setup, Threads};
use crate::failure::Result;
use crate::guard::{self, Kind};
use crate::page::Html;
use crate::{output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario
    file: PathBuf,
    /// A field and its values, as in flue.cfm=0..200:9 or flue.cfm=5,10,50; give it twice for a heat map
    #[arg(long, value_name = "NAME.FIELD=FROM..TO:STEPS", required = true)]
    over: Vec<String>,
    /// Sweep this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Write a row for each point
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    goals: GoalTrials,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result {
    let project = args.setup.read(&args.file)?;
    guard::outputs(
        args::inputs(&project),
        &[args.html.output(), (args.csv.as_ref(), Kind::Report)],
    )?;
    let pace = project.rules().round;
    let axis = |text: &String| {
        Axis::parse(text, pace)
            .map_err(|hint| Diagnostic::new(format!("cannot sweep over `{text}`")).hint(hint))
    };
    let over = args
        .over
        .iter()
        .map(axis)
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let study = args.setup.study(&project);
    args.threads.start()?;
    let sweep = terminal::with_progress(&study.progress, "points", || {
        study.sweep(&project, args.variant.as_deref(), over, args.goals.trials)
    })?;
    if let Some(path) = &args.csv {
        output::write(path, |out| Ok(csv::sweep(out, &sweep)?))?;
    }
    args.html.write(|| {
        let variant = args.variant.as_ref();
        let swept = variant.map_or(Ok(project.clone()), |name| project.variant(name))?;
        Page::sweep(&study, &swept, &sweep)
    })?;
    terminal::answer(args.json, &sweep, || text::sweep::report(&sweep))?;
    Ok(ExitCode::SUCCESS)
}
