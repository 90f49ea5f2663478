//! Writing an output: a file whole or not at all, and a stream as it goes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use blackdamp_scenario::Diagnostic;
use same_file::Handle;

use crate::failure::{Failure, Result};
use crate::files;
use crate::interrupt::{self, Interruptible};

/// What a path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe, or whatever the shell opened as `/dev/fd/N`. It is added to, and never replaced.
    Stream,
    File,
}

impl Destination {
    pub fn of(path: &Path) -> Self {
        let is_descriptor = |link: &Path| {
            let folder = files::identity(files::folder_of(link));
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
        };
        // The shell may have redirected our own output to the very file that is named.
        let is_ours = |stream: io::Result<Handle>| {
            stream.is_ok_and(|ours| Handle::from_path(path).is_ok_and(|file| file == ours))
        };
        match fs::metadata(path) {
            _ if path == "-" => Self::StandardOutput,
            Err(_) => Self::File,
            Ok(found) if !found.is_file() => Self::Stream,
            Ok(_) if is_ours(Handle::stdout()) => Self::StandardOutput,
            Ok(_) if is_ours(Handle::stderr()) => Self::StandardError,
            Ok(_) if files::link_chain(path).any(|link| is_descriptor(&link)) => Self::Stream,
            Ok(_) => Self::File,
        }
    }
}

/// Refuses a file that is marked read-only. Replacing it would need only the folder's permission.
pub fn refuse_read_only(path: &Path) -> Result<()> {
    if fs::metadata(path).is_ok_and(|found| found.permissions().readonly()) {
        let problem = Diagnostic::new(format!("{} is read-only", path.display()));
        return Err(problem
            .hint("choose another name, or make it writable")
            .into());
    }
    Ok(())
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| std::os::unix::fs::MetadataExt::nlink(&found) > 1)
}

#[cfg(not(unix))]
fn has_other_names(_: &Path) -> bool {
    false
}

fn fill<W: Write>(out: W, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<W> {
    let mut out = BufWriter::with_capacity(1 << 16, Interruptible(out));
    contents(&mut out)?;
    out.flush()?;
    Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?.0)
}

pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let written = match Destination::of(path) {
        Destination::StandardOutput => fill(io::stdout().lock(), contents).map(drop),
        Destination::StandardError => fill(io::stderr().lock(), contents).map(drop),
        Destination::Stream => File::options()
            .append(true)
            .open(path)
            .map_err(Failure::from)
            .and_then(|out| fill(out, contents).map(drop)),
        Destination::File => {
            refuse_read_only(path)?;
            interrupt::held_off(|| {
                if has_other_names(path) {
                    // Renaming a new file over a hard link would leave the other names with the old contents.
                    return Ok(fs::write(path, fill(Vec::new(), contents)?)?);
                }
                Ok(fill(AtomicWriteFile::open(files::identity(path))?, contents)?.commit()?)
            })
        }
    };
    written.map_err(|failure| match failure {
        Failure::Problems(problems) => {
            Diagnostic::new(format!("cannot write {}: {problems}", path.display())).into()
        }
        closed => closed,
    })
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write(path, |out| Ok(out.write_all(text.as_bytes())?))
}
