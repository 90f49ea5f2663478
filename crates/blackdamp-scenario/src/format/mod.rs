//! What a scenario file can say. `docs/scenarios.md` is the reference for these fields.

mod creatures;
mod fires;
mod questions;
mod rooms;
mod script;
mod surface;
mod vents;

pub use creatures::*;
pub use fires::*;
pub use questions::*;
pub use rooms::*;
pub use script::*;
pub use surface::*;
pub use vents::*;

use crate::limits::{items, things};
pub use crate::number::{Amount, Coordinate, Finite, Share, Size};
use crate::{HouseRules, KeptOptions, Time};

/// The version that a saved game states. Reading one refuses a version that this release does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "u32")]
pub struct Format(pub u32);

impl Format {
    /// It added `options` and `history`.
    pub const LATEST: Self = Self(2);
}

impl Default for Format {
    /// The first format stated no version.
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version > Self::LATEST.0 {
            return Err(format!("format {version} is newer than this blackdamp's; upgrade blackdamp to open it"));
        }
        Ok(Self(version))
    }
}

macro_rules! document {
    ($($list:ident $field:ident: $item:ty = $limit:literal,)*) => {
        /// One file, as written.
        #[derive(Clone, Debug, Default, serde::Deserialize)]
        #[serde(rename = "Scenario", default, deny_unknown_fields)]
        pub(crate) struct Document {
            #[serde(rename = "format")]
            pub _format: Format,
            #[serde(deserialize_with = "crate::names::name")]
            pub name: Option<String>,
            pub duration: Option<Time>,
            pub include: Vec<String>,
            /// Changes to what the includes say.
            pub set: Vec<String>,
            $(
                #[serde(deserialize_with = $limit)]
                pub $field: Vec<$item>,
            )*
            pub surface: Option<Surface>,
            pub rules: HouseRules,
            #[serde(deserialize_with = "crate::number::fixed_time")]
            pub played_to: Option<u64>,
            pub seed: Option<u64>,
            pub options: KeptOptions,
            /// A saved game's undo and redo, which only the workbench reads.
            #[serde(rename = "history")]
            pub _history: Option<Box<ron::value::RawValue>>,
        }

        /// The lists of a file.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum List {
            $($list,)*
        }

        impl List {
            pub const ALL: &[Self] = &[$(Self::$list,)*];

            pub fn field(self) -> &'static str {
                match self {
                    $(Self::$list => stringify!($field),)*
                }
            }

            /// Whether `text` is a good item for this list.
            pub fn try_item(self, text: &str) -> ron::error::SpannedResult<()> {
                match self {
                    $(Self::$list => crate::parse::value::<$item>(text).map(drop),)*
                }
            }
        }
    };
}

document! {
    Rooms rooms: Room = "things",
    Vents vents: Vent = "items",
    Fires fires: Fire = "things",
    Sources gas_sources: GasSource = "items",
    Creatures creatures: Creature = "things",
    Events events: Event = "items",
    Variants variants: Variant = "items",
    Goals goals: Goal = "items",
    Vary vary: Vary = "items",
    Rolls rolls: FixedRoll = "items",
}

impl Document {
    /// The things that `name.field=value` can change: each one's list, place in it and name.
    pub fn names(&self) -> impl Iterator<Item = (List, usize, &str)> {
        fn of<'a, T>(
            list: List,
            items: &'a [T],
            name: fn(&'a T) -> Option<&'a String>,
        ) -> impl Iterator<Item = (List, usize, &'a str)> {
            items.iter().enumerate().filter_map(move |(at, item)| Some((list, at, name(item)?.as_str())))
        }
        of(List::Rooms, &self.rooms, |room| Some(&room.name))
            .chain(of(List::Vents, &self.vents, |vent| Some(&vent.name)))
            .chain(of(List::Fires, &self.fires, |fire| Some(&fire.name)))
            .chain(of(List::Sources, &self.gas_sources, |source| Some(&source.name)))
            .chain(of(List::Creatures, &self.creatures, |creature| Some(&creature.name)))
            .chain(of(List::Events, &self.events, |event| event.name.as_ref()))
    }
}

fn yes() -> bool {
    true
}

fn one() -> f64 {
    1.0
}
