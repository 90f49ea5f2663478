//! Rooms and vents, the draughts between them, and the oxygen and gas that those carry (V, O and G7).

pub(crate) mod airflow;
pub(crate) mod atmosphere;
mod classes;
mod draughts;
mod gases;
pub(crate) mod levels;
mod loads;
mod media;
pub(crate) mod outlook;
pub(crate) mod sinking;
pub(crate) mod transport;
pub(crate) mod weather;

pub use airflow::{Airflow, Flows, RoomFlow, VentFlow};
pub use atmosphere::Air;
pub(crate) use atmosphere::{Atmosphere, RoomAir};
pub use gases::{Gases, danger_share, reaches};
pub(crate) use loads::Load;
pub use outlook::Outlook;
pub use transport::Airways;
pub use weather::Weather;

pub use crate::place::{
    Heap, Land, Outside, Room, Rubble, Vent, VentFrom, VentTo, VentsIn, VentsOut,
};
