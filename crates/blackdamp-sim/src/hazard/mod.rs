//! Dangers that act on places and creatures together: cave-ins, blasts, corrosion, magical clouds and hazard tables.

pub(crate) mod cave_in;
pub(crate) mod clouds;
pub(crate) mod corrosion;
pub(crate) mod explosion;
pub(crate) mod exposure;
mod on_places;
pub(crate) mod springs;
pub(crate) mod tables;
