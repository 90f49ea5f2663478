//! Where the workbench keeps files.

use std::path::Path;

use blackdamp_scenario::{Diagnostic, decode};

use crate::Result;

/// A folder, or what stands in for one. Names are paths from it.
pub trait Store: Send {
    /// Whether a name is taken.
    fn exists(&self, name: &str) -> bool;
    /// A file's bytes, or why they cannot be had.
    fn read(&self, name: &str) -> std::result::Result<Vec<u8>, String>;
    /// Writes a file whole or not at all.
    fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()>;
    /// Removes a file, if it can.
    fn remove(&mut self, name: &str);
    /// The scenarios that the page may open.
    fn dungeons(&self) -> Vec<String>;
    /// Takes up a scenario and its game, unless another workbench has that game.
    fn claim(&mut self, scenario: &str, game: &str) -> Result<()>;
}

pub fn text(store: &dyn Store, name: &str) -> std::result::Result<String, String> {
    decode(name, &store.read(name)?)
}

pub fn text_if_there(store: &dyn Store, name: &str) -> Result<Option<String>> {
    let text = store.exists(name).then(|| text(store, name));
    Ok(text.transpose().map_err(Diagnostic::new)?)
}

/// The name of a file that goes with a scenario: its `game.ron` or its `draft`.
pub fn companion(scenario: &str, ending: &str) -> String {
    Path::new(scenario)
        .with_extension(ending)
        .to_string_lossy()
        .into_owned()
}

/// Whether a name is of a file in the folder itself.
pub fn is_beside(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && !name.contains(['/', '\\', ':'])
        && !name.contains(char::is_control)
}
