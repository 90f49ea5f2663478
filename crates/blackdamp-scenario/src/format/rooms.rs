use serde::{Deserialize, Serialize};

use super::{Coordinate, Flow, Size};
use crate::{Time, names, number};

/// A well-mixed volume of air.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    #[serde(deserialize_with = "names::name")]
    pub name: String,
    /// Length, width and height in feet.
    #[serde(default, deserialize_with = "number::three_sizes")]
    pub size: Option<(Size, Size, Size)>,
    pub floor: Option<Floor>,
    pub height: Option<Size>,
    /// Of the floor, in feet.
    #[serde(default, deserialize_with = "number::coordinate")]
    pub elevation: f64,
    /// Of its centre on the map, in feet east and south.
    pub position: Option<(Coordinate, Coordinate)>,
    #[serde(default)]
    pub ventilation: Ventilation,
    #[serde(default = "super::one", deserialize_with = "number::share")]
    pub oxygen: f64,
    /// How long its air lasts one resting human, in place of its volume.
    #[serde(default, deserialize_with = "number::fixed_span")]
    pub air: Option<Time>,
    #[serde(default)]
    pub smothers: bool,
    /// Feet of water on the floor at the start.
    #[serde(default, deserialize_with = "number::distance")]
    pub water: f64,
    /// In °F; the rock's if not stated.
    #[serde(default, deserialize_with = "number::temperature")]
    pub temperature: Option<f64>,
    #[serde(default)]
    pub note: String,
    /// Worked out by checking.
    #[serde(skip)]
    pub shape: Shape,
    /// Filled in by checking: an `Add` event brings it in, so it is not there at the start.
    #[serde(skip)]
    pub added: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Floor {
    Round {
        diameter: Size,
    },
    Area(#[serde(deserialize_with = "number::area")] f64),
    /// Corners in feet east and south.
    Outline(Vec<(Coordinate, Coordinate)>),
}

/// A room's measurements, however they were stated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shape {
    pub floor_ft2: f64,
    pub height_ft: f64,
    /// Its longer side, which creatures and smells must cross.
    pub length_ft: f64,
    /// The air that it holds.
    pub volume_ft3: f64,
}

impl Shape {
    /// A room with a rectangular floor.
    pub fn cuboid(length_ft: f64, width_ft: f64, height_ft: f64) -> Self {
        let floor_ft2 = length_ft * width_ft;
        Self {
            floor_ft2,
            height_ft,
            length_ft: length_ft.max(width_ft),
            volume_ft3: floor_ft2 * height_ft,
        }
    }
}

/// Shorthand for an exchange with the outside (V5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Ventilation {
    #[default]
    Sealed,
    Stagnant,
    Connected,
    Moderate,
    Good,
    Standard(Flow),
}

/// How well a room is aired, worst first (V5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum AirClass {
    #[default]
    Sealed,
    Stagnant,
    Connected,
    Moderate,
    Good,
}
