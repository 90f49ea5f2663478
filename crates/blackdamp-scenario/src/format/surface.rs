use serde::{Deserialize, Serialize};

use crate::number;

/// The weather and land above the dungeon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Surface {
    #[serde(deserialize_with = "number::wind")]
    pub wind_mph: f64,
    pub wind_from: Compass,
    /// Of the outside air, in °F.
    #[serde(deserialize_with = "number::temperature")]
    pub temperature: Option<f64>,
    #[serde(deserialize_with = "number::temperature")]
    pub rock_temperature: Option<f64>,
    pub terrain: Terrain,
    pub season: Season,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Compass {
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    #[default]
    West,
    NorthWest,
}

impl Compass {
    /// The angle to another direction, from 0 to 180.
    pub fn degrees_to(self, other: Self) -> f64 {
        let eighths = (self as u8).abs_diff(other as u8);
        45.0 * f64::from(eighths.min(8 - eighths))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Terrain {
    Desert,
    Forest,
    #[default]
    Hills,
    Plains,
    Mountains,
    Swamp,
    Jungle,
    Tundra,
    Badlands,
    Volcano,
    River,
    Sea,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Season {
    Winter,
    Spring,
    #[default]
    Summer,
    #[serde(alias = "Fall")]
    Autumn,
}
