//! Recordings on disk, and which of those in a folder belongs to which scenario.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use blackdamp_scenario::Diagnostic;
use blackdamp_study::Recording;

use crate::failure::Result;
use crate::files;

pub const EXTENSION: &str = "recording";

pub fn read(path: &Path) -> Result<Recording> {
    Ok(Recording::from_text(
        &path.to_string_lossy(),
        &files::read(path).map_err(Diagnostic::new)?,
    )?)
}

pub fn remark(recording: &Recording) -> Option<String> {
    recording
        .is_edited()
        .then(|| "the recording was edited after it was made".to_owned())
}

/// A path from the root with no `.` or `..`. A scenario that is a link keeps its own name.
fn absolute(path: &Path) -> PathBuf {
    if path.is_dir() {
        return files::identity(path);
    }
    files::identity(files::folder_of(path)).join(path.file_name().unwrap_or_default())
}

fn names(path: &Path) -> impl Iterator<Item = Component<'_>> + Clone {
    path.components()
        .filter(|part| matches!(part, Component::Normal(_)))
}

/// What a new recording of each scenario is called: its place under the folder that holds all of `roots`.
pub fn new_names(roots: &[PathBuf], scenarios: &[&PathBuf]) -> Vec<PathBuf> {
    let folders = roots.iter().map(|path| {
        absolute(if path.is_dir() {
            path
        } else {
            files::folder_of(path)
        })
    });
    let shared = |a: PathBuf, b: PathBuf| {
        a.components()
            .zip(b.components())
            .take_while(|(a, b)| a == b)
            .map(|pair| pair.0)
            .collect()
    };
    let top: PathBuf = folders.reduce(shared).unwrap_or_default();
    let name = |path: &&PathBuf| {
        // Links below a root are not followed, so that what is reached through one is named as it was found.
        let under_root = roots
            .iter()
            .filter(|root| root.is_dir())
            .find_map(|root| Some(absolute(root).join(path.strip_prefix(root).ok()?)));
        let whole = under_root.unwrap_or_else(|| absolute(path));
        names(whole.strip_prefix(&top).unwrap_or(&whole))
            .collect::<PathBuf>()
            .with_extension(EXTENSION)
    };
    scenarios.iter().map(name).collect()
}

/// How many of a scenario's lines a recording's copy of it lacks, or has too many.
fn unlikeness(scenario: &Path, recording: &Path) -> usize {
    let (Ok(text), Ok(recording)) = (files::read(scenario), read(recording)) else {
        return usize::MAX;
    };
    let [now, then] =
        [&text, recording.main_text()].map(|text| text.lines().collect::<HashSet<_>>());
    now.symmetric_difference(&then).count()
}

/// Each scenario's recording in `folder`, if it has one. `new_names` are as [`new_names`] gives them.
///
/// The recordings may have been made from other paths, and so be named from higher or lower in the tree. A scenario
/// takes the one whose name is the longest ending of its own path. Where several want the same, it goes to the one
/// that is most like the copy in it.
pub fn find(folder: &Path, scenarios: &[&PathBuf], new_names: &[PathBuf]) -> Vec<Option<PathBuf>> {
    let mut claims: HashMap<PathBuf, Vec<usize>> = HashMap::new();
    for (at, (scenario, new_name)) in scenarios.iter().zip(new_names).enumerate() {
        let whole = absolute(scenario).with_extension(EXTENSION);
        let endings = (0..names(&whole).count())
            .map(|skipped| names(&whole).skip(skipped).collect::<PathBuf>());
        let there = endings
            .chain([new_name.clone()])
            .filter(|name| folder.join(name).is_file());
        if let Some(name) = there.max_by_key(|name| name.components().count()) {
            claims.entry(name).or_default().push(at);
        }
    }
    let mut found = vec![None; scenarios.len()];
    for (name, mut claimants) in claims {
        let recording = folder.join(&name);
        if claimants.len() > 1 {
            claimants.sort_by_cached_key(|&at| {
                (unlikeness(scenarios[at], &recording), new_names[at] != name)
            });
        }
        found[claimants[0]] = Some(recording);
    }
    found
}

/// Where to record each scenario in `folder`: over the recording that it has there, or else under its new name.
pub fn places(folder: &Path, scenarios: &[&PathBuf], new_names: &[PathBuf]) -> Vec<PathBuf> {
    let found = find(folder, scenarios, new_names)
        .into_iter()
        .zip(new_names);
    // One with a shorter name than the new one may be another scenario's, and is left alone.
    let is_deeper =
        |old: &PathBuf, new: &PathBuf| old.components().count() > new.components().count();
    found
        .map(|(old, name)| (old, folder.join(name)))
        .map(|(old, new)| old.filter(|old| is_deeper(old, &new)).unwrap_or(new))
        .collect()
}
