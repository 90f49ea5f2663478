//! Reading and writing files.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use blackdamp_scenario::{Diagnostic, limits};

use crate::failure::{Failure, Result};

/// A file's text, from UTF-8, or from UTF-16 with its byte-order mark.
pub fn read(path: &Path) -> std::result::Result<String, String> {
    let fault = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", path.display());
    let too_large = || fault(&"it is over the limit of 64 MB a file");
    let file = File::open(path).map_err(|error| fault(&error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| fault(&error))? as u64
        > limits::FILE_BYTES
    {
        return Err(too_large());
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    match if damaged { text.find('\u{FFFD}') } else { text.find('\0') } {
        Some(at) => Err(fault(&format!(
            "line {} is not UTF-8 text; save the file as UTF-8",
            text[..at].matches('\n').count() + 1
        ))),
        // A lone carriage return ends a line too, or the first comment would swallow the file.
        None if text.contains('\r') && !text.contains('\n') => Ok(text.replace('\r', "\n")),
        None => Ok(text.into_owned()),
    }
}

/// The path with links followed, as far as it exists.
pub fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses outputs that would overwrite an input, or each other. It is called before any work is done.
pub fn guard<'a>(inputs: impl IntoIterator<Item = &'a Path>, outputs: &[&Option<PathBuf>]) -> Result<()> {
    let outputs: Vec<&PathBuf> = outputs.iter().copied().flatten().collect();
    if outputs.is_empty() {
        return Ok(());
    }
    let mut taken: Vec<PathBuf> = inputs.into_iter().map(identity).collect();
    for output in outputs {
        if taken.contains(&identity(output)) {
            let message = format!("writing {} would overwrite an input, or another output", output.display());
            return Err(Diagnostic::new(message).hint("choose another name").into());
        }
        taken.push(identity(output));
    }
    Ok(())
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        // A device or a pipe cannot be replaced by renaming, and must not be.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            let mut out = BufWriter::new(File::options().write(true).open(path)?);
            contents(&mut out)?;
            return Ok(out.flush()?);
        }
        let mut out = BufWriter::with_capacity(1 << 16, AtomicWriteFile::open(identity(path))?);
        contents(&mut out)?;
        Ok(out.into_inner().map_err(|error| error.into_error())?.commit()?)
    };
    attempt().map_err(|failure| match failure {
        Failure::Problems(problems) => Diagnostic::new(format!("cannot write {}: {problems}", path.display())).into(),
        closed => closed,
    })
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// The files at or under each of `roots`, in order. In a folder, only those with this extension count.
pub fn find(roots: &[PathBuf], extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for root in roots {
        let visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        for entry in walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(visible) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry)
                    if entry.depth() > 0
                        && !entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case(extension)) => {}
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
        return Err(Diagnostic::new(format!("there are no .{extension} files there"))
            .hint("name files, or folders that hold them")
            .into());
    }
    Ok(found)
}
