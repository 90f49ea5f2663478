//! The folder that the workbench keeps its files in.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use blackdamp_scenario::Problems;
use blackdamp_workbench::Store;

use super::lock::Lock;
use crate::failure::Failure;
use crate::{files, output};

pub struct Folder {
    path: PathBuf,
    /// Where this workbench is, for a second one to pass on.
    address: String,
    /// The scenarios that have been open here.
    opened: BTreeSet<String>,
    lock: Option<(String, Lock)>,
}

impl Folder {
    pub fn new(path: &Path, address: &str) -> Self {
        Self {
            path: path.to_owned(),
            address: address.to_owned(),
            opened: BTreeSet::new(),
            lock: None,
        }
    }
}

impl Store for Folder {
    fn exists(&self, name: &str) -> bool {
        // A link that leads nowhere takes a name too.
        fs::symlink_metadata(self.path.join(name)).is_ok()
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        files::bytes(&self.path.join(name))
    }

    fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problems> {
        output::write(&self.path.join(name), |out| Ok(out.write_all(bytes)?))
            .map_err(Failure::problems)
    }

    fn remove(&mut self, name: &str) {
        drop(fs::remove_file(self.path.join(name)));
    }

    /// Those that have been open, and those that an earlier workbench left a draft of.
    fn dungeons(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path.join("."))
            .into_iter()
            .flatten()
            .flatten();
        let drafts = entries.filter_map(|entry| {
            Some(format!(
                "{}.ron",
                entry.file_name().to_str()?.strip_suffix(".draft")?
            ))
        });
        let opened = self.opened.iter().filter(|name| self.exists(name)).cloned();
        drafts
            .chain(opened)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    fn claim(&mut self, scenario: &str, game: &str) -> Result<(), Problems> {
        if self.lock.as_ref().is_none_or(|held| held.0 != game) {
            let lock = Lock::take(&self.path.join(game)).map_err(Failure::problems)?;
            lock.announce(&self.address);
            self.lock = Some((game.to_owned(), lock));
        }
        self.opened.insert(scenario.to_owned());
        Ok(())
    }
}
