//! Finding and reading files.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use blackdamp_scenario::{Diagnostic, decode, limits};

use crate::failure::Result;

/// A file's text, from UTF-8, or from UTF-16 with its byte-order mark.
pub fn read(path: &Path) -> std::result::Result<String, String> {
    decode(&path.to_string_lossy(), &bytes(path)?)
}

fn fault(path: &Path, why: &dyn std::fmt::Display) -> String {
    format!("cannot read {}: {why}", path.display())
}

pub fn bytes(path: &Path) -> std::result::Result<Vec<u8>, String> {
    let fault = |why: &dyn std::fmt::Display| fault(path, why);
    let too_large = || fault(&"it is over the limit of 64 MB a file");
    let file = File::open(path).map_err(|error| fault(&error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if file
        .take(limits::FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| fault(&error))? as u64
        > limits::FILE_BYTES
    {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The path, and then each that it leads to as a symbolic link. The last need not exist.
pub fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// Linux's own limit, which also ends a loop of links.
    const MOST_LINKS: usize = 40;
    let target = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MOST_LINKS)
}

/// The path with links followed, as far as it exists.
pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let end = link_chain(path).last().unwrap_or_default();
        let in_folder = || {
            Some(
                fs::canonicalize(folder_of(&end))
                    .ok()?
                    .join(end.file_name()?),
            )
        };
        in_folder().unwrap_or(end)
    })
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The files at or under each of `roots`, in order. In a folder, only those with this extension count.
pub fn find(roots: &[PathBuf], extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for root in roots {
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        for entry in walkdir::WalkDir::new(root)
            .follow_links(true)
            .into_iter()
            .filter_entry(visible)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry)
                    if entry.depth() > 0
                        && !entry
                            .path()
                            .extension()
                            .is_some_and(|end| end.eq_ignore_ascii_case(extension)) => {}
                Ok(entry) => found.push(entry.into_path()),
                Err(error) if error.loop_ancestor().is_some() => {}
                // Reading it will fail and say why, without stopping the rest.
                Err(error) => found.extend(error.path().map(Path::to_owned)),
            }
        }
    }
    found.sort();
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| seen.insert(identity(path)));
    if found.is_empty() {
        return Err(
            Diagnostic::new(format!("there are no .{extension} files there"))
                .hint("name files, or folders that hold them")
                .into(),
        );
    }
    Ok(found)
}
