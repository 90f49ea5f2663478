use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use blackdamp_report::{Checked, csv, json, junit, text};
use blackdamp_scenario::{Diagnostic, HouseRules, Problems, Project, Role, Source, from_ron};
use blackdamp_study::Progress;
use rayon::prelude::*;

use super::replay::{self, EXTENSION};
use crate::args::{self, GoalTrials, Output, Setup, Threads};
use crate::failure::{BAD_INPUT, Failure, Result, verdict};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, and folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Write a recording of each scenario into this folder
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Show what has changed since the recordings in this folder
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a row for each goal
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Run only this share of the scenarios, as in 2/8
    #[arg(long, value_name = "I/N", value_parser = partition, default_value = "1/1")]
    partition: (usize, usize),
    #[command(flatten)]
    goals: GoalTrials,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    setup: Setup,
}

fn partition(text: &str) -> std::result::Result<(usize, usize), &'static str> {
    let parsed =
        text.split_once('/').and_then(|(part, parts)| Some((part.trim().parse().ok()?, parts.trim().parse().ok()?)));
    parsed.filter(|(part, parts)| (1..=*parts).contains(part)).ok_or("write I/N with I from 1 to N, as in 2/8")
}

pub fn run(args: &Args) -> Result {
    args.threads.start()?;
    args::add_rules(&mut Project::default(), &args.setup.rules)?;
    if let Some(folder) = args.against.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(Diagnostic::new(format!("{} is not a folder", folder.display()))
            .hint("make it with `--record`")
            .into());
    }
    let found = files::find(&args.paths, "ron")?;
    let (scenarios, included) = scenarios_among(&found);
    files::guard(
        found.iter().chain(&included).chain(&args.setup.rules).map(PathBuf::as_path),
        &[&args.junit, &args.csv],
    )?;
    if scenarios.is_empty() {
        return Err(Diagnostic::new("there are no scenarios there, only house rules or files to include").into());
    }
    let (part, parts) = args.partition;
    let ours: Vec<&PathBuf> = scenarios.into_iter().skip(part - 1).step_by(parts).collect();
    let (root, progress) = (common_folder(&args.paths), Progress::default());
    progress.total.store(ours.len() as u64, Relaxed);
    let one = |path: &&PathBuf| {
        let checked = check(path, &root, args)
            .unwrap_or_else(|failure| Checked { error: Some(failure.problems()), ..Checked::default() });
        progress.done.fetch_add(1, Relaxed);
        Checked { path: path.to_string_lossy().into_owned(), ..checked }
    };
    let results: Vec<Checked> = terminal::with_progress(&progress, "scenarios", || ours.par_iter().map(one).collect());
    if let Some(path) = &args.junit {
        files::write(path, |out| Ok(junit::batch(out, &results)?))?;
    }
    if let Some(path) = &args.csv {
        files::write(path, |out| Ok(csv::batch(out, &results)?))?;
    }
    finish(&results, ("scenario", "scenarios"), args.against.is_some(), &args.output)
}

/// Prints results, and gives the exit status that they call for.
pub fn finish(results: &[Checked], (noun, key): (&str, &'static str), changes_only: bool, output: &Output) -> Result {
    results.iter().filter_map(|file| file.error.as_ref()).for_each(terminal::complain);
    terminal::answer(output.json, &json::batch(results, key), || {
        text::batch::report(results, noun, changes_only, output.all)
    })?;
    let broken = results.iter().any(|file| file.error.is_some());
    Ok(if broken { ExitCode::from(BAD_INPUT) } else { verdict(results.iter().all(|file| file.passed)) })
}

/// The files to run, which leaves out house rules, saved games and what is only included; and every file that is included.
fn scenarios_among(found: &[PathBuf]) -> (Vec<&PathBuf>, HashSet<PathBuf>) {
    let look = |path: &PathBuf| {
        let mut read = Vec::new();
        let project = Project::read(path, &mut |path| {
            read.push(path.to_owned());
            files::read(path)
        });
        let is_rules =
            || files::read(path).is_ok_and(|text| from_ron::<HouseRules>(&Source::new("", Role::Rules, text)).is_ok());
        let includes: Vec<PathBuf> = read[1..].iter().map(|path| files::identity(path)).collect();
        // A saved game is passed over, and so does not make its scenario one that is only included.
        if project.as_ref().is_ok_and(Project::is_game) {
            return (true, false, Vec::new());
        }
        (project.is_err() && is_rules(), project.map_or(true, |project| project.stands_alone()), includes)
    };
    let looks: Vec<_> = found.par_iter().map(look).collect();
    let included: HashSet<PathBuf> = looks.iter().flat_map(|look| look.2.iter().cloned()).collect();
    let wanted = found.iter().zip(&looks).filter(|(path, (is_rules, stands_alone, _))| {
        !is_rules && (*stands_alone || !included.contains(&files::identity(path)))
    });
    (wanted.map(|(path, _)| path).collect(), included)
}

/// The folder that holds all of `paths`. Recordings are named by their place under it.
fn common_folder(paths: &[PathBuf]) -> PathBuf {
    let folders = paths.iter().map(|path| absolute(if path.is_dir() { path } else { files::folder_of(path) }));
    let shared = |a: PathBuf, b: PathBuf| {
        a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|pair| pair.0).collect()
    };
    folders.reduce(shared).unwrap_or_default()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn check(path: &Path, root: &Path, args: &Args) -> Result<Checked> {
    let project = args.setup.read(path)?;
    let (study, scenario, mut checked) =
        (args.setup.study(&project), args::scenario(&project, None)?, Checked::default());
    let variants: Vec<_> = [None].into_iter().chain(scenario.variants.into_iter().map(Some)).collect();
    let (recording, goals) = study.record(&project, &variants, 0, Some(args.goals.trials))?;
    let whole = absolute(path);
    let under_root = whole
        .strip_prefix(root)
        .unwrap_or(&whole)
        .components()
        .filter(|part| matches!(part, std::path::Component::Normal(_)));
    let name = under_root.collect::<PathBuf>().with_extension(EXTENSION);
    if let Some(old) = args.against.as_ref().map(|folder| folder.join(&name)) {
        if old.exists() {
            let old = replay::read(&old)?;
            checked.difference = old.difference(&recording);
            checked.note = replay::remark(&old);
        } else {
            checked.note = Some("new: it has no recording".to_owned());
        }
    }
    if let Some(new) = args.record.as_ref().map(|folder| folder.join(&name)) {
        let folder = files::folder_of(&new);
        let unmade = |error| {
            Failure::from(Problems::from(Diagnostic::new(format!("cannot make {}: {error}", folder.display()))))
        };
        std::fs::create_dir_all(folder).map_err(unmade)?;
        files::guard(args::inputs(&project), &[&Some(new.clone())])?;
        files::write_text(&new, &recording.to_text())?;
    }
    Ok(Checked { passed: checked.difference.is_none() && goals.iter().all(|goal| goal.passed), goals, ..checked })
}
