//! Rooms and vents, and the ways through them.

pub(crate) mod layout;
mod paths;
pub(crate) mod room;
pub(crate) mod vent;

pub(crate) use layout::{Layout, Space, Way};
pub(crate) use paths::{Onward, Paths, Reached, Route};
pub(crate) use room::{Airspace, Place};
pub use room::{Land, Outside, Room};
pub(crate) use vent::Passer;
pub use vent::{Heap, Rubble, Spoil, Vent, VentFrom, VentTo, VentsIn, VentsOut};
