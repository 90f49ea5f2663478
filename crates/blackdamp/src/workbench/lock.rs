//! Keeping a second workbench from serving a game that is already being served.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blackdamp_scenario::{Diagnostic, stable_hash};

use crate::failure::Result;
use crate::files;

/// The claim on one game. The system drops it when the program ends, however that happens.
///
/// The game's own file cannot carry the lock, since each save replaces it. Nor can the locked file hold the address,
/// which Windows would let nobody else read. Both are in the temporary folder, to keep the user's own tidy.
pub struct Lock {
    _held: File,
    address_file: PathBuf,
}

/// Opens or makes a file in a folder that others can write to, without following a link that one of them left there.
fn open(path: &Path) -> io::Result<File> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_file() => File::open(path),
        _ => File::create_new(path),
    }
}

impl Lock {
    pub fn take(game: &Path) -> Result<Self> {
        let name = format!(
            "blackdamp-{:016x}",
            stable_hash(&files::identity(game).to_string_lossy())
        );
        let [lock_file, address_file] =
            ["lock", "address"].map(|end| std::env::temp_dir().join(&name).with_extension(end));
        let unable = |error: io::Error| {
            Diagnostic::new(format!("cannot lock {}: {error}", lock_file.display()))
        };
        let held = open(&lock_file).map_err(unable)?;
        match held.try_lock() {
            Ok(()) => {
                drop(fs::remove_file(&address_file));
                Ok(Self {
                    _held: held,
                    address_file,
                })
            }
            Err(TryLockError::WouldBlock) => {
                let at = fs::read_to_string(address_file)
                    .map_or(String::new(), |address| format!(" at {address}"));
                let problem =
                    Diagnostic::new(format!("{} is already being served{at}", game.display()));
                Err(problem
                    .hint("go on there, or stop that workbench first")
                    .into())
            }
            Err(TryLockError::Error(error)) => Err(unable(error).into()),
        }
    }

    /// Leaves word of where this workbench is, for a second one to pass on.
    pub fn announce(&self, address: &str) {
        if let Err(error) = File::create_new(&self.address_file)
            .and_then(|mut file| file.write_all(address.as_bytes()))
        {
            tracing::warn!(%error, "a second workbench will not be told where this one is");
        }
    }
}
