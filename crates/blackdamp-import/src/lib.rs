//! Turns the maps that people already have into blackdamp scenarios.
//!
//! ```
//! let map = blackdamp_import::read("map.txt", "\t\t\t\n\tF\tF\t\n\tF\tF\t\n\t\t\t\n", Default::default())?;
//! let scenario = blackdamp_scenario::Scenario::from_ron(&map.to_ron())?;
//! assert_eq!(scenario.rooms[0].shape.floor_ft2, 400.0);
//! # Ok::<(), blackdamp_scenario::Problems>(())
//! ```

mod donjon;
mod donjon_tsv;
mod grid;
mod map;
mod outline;
mod uvtt;
mod walls;
mod watabou;

use blackdamp_scenario::{Diagnostic, Problems};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

pub use map::{Map, Summary};

/// Sizes that a map does not state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale {
    /// By default, the format's usual.
    pub cell_ft: Option<f64>,
    pub ceiling_ft: Option<f64>,
}

/// Why a map was refused, and what to do about it.
type Refusal = (String, &'static str);

const EXPORT_AGAIN: &str = "export the map again";
const FORMATS: &str = "blackdamp reads Watabou's One Page Dungeon JSON, donjon's JSON and tab-separated exports, and Universal VTT";

/// The keys that tell the JSON formats apart.
#[derive(Deserialize)]
struct Keys {
    rects: Option<IgnoredAny>,
    cells: Option<IgnoredAny>,
    resolution: Option<IgnoredAny>,
    line_of_sight: Option<IgnoredAny>,
}

fn json<T: DeserializeOwned>(text: &str) -> Result<T, Refusal> {
    serde_json::from_str(text).map_err(|error| match error.classify() {
        serde_json::error::Category::Eof => ("the file is cut short".to_owned(), EXPORT_AGAIN),
        _ => (
            format!("the JSON is not as its format has it: {error}"),
            EXPORT_AGAIN,
        ),
    })
}

/// Reads a map, telling its format from its content. `name` is only for messages.
pub fn read(name: &str, text: &str, scale: Scale) -> Result<Map, Problems> {
    let read = || {
        let mut map = if text.trim_start().starts_with('{') {
            match json(text)? {
                Keys { rects: Some(_), .. } => watabou::read(json(text)?, scale),
                Keys { cells: Some(_), .. } => donjon::read(json(text)?, scale),
                Keys {
                    resolution: Some(_),
                    ..
                }
                | Keys {
                    line_of_sight: Some(_),
                    ..
                } => uvtt::read(json(text)?, scale),
                _ => Err((
                    "this JSON is not a map that blackdamp knows".to_owned(),
                    FORMATS,
                )),
            }
        } else {
            donjon_tsv::read(text, scale)
        }?;
        map.finish()?;
        Ok(map)
    };
    read().map_err(|(why, hint): Refusal| {
        Diagnostic::new(format!("cannot import {name}: {why}"))
            .hint(hint)
            .into()
    })
}
