use serde::{Deserialize, Serialize};

use super::Compass;
use crate::{Dice, Ref, Rulebook, names, number};

/// A way for air between two rooms, or a room and the outside (V3).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vent {
    #[serde(deserialize_with = "names::name")]
    pub name: String,
    pub from: Ref,
    pub to: Ref,
    pub kind: VentKind,
    pub state: Option<VentState>,
    #[serde(default)]
    pub locked: bool,
    /// Feet above the higher floor.
    #[serde(default, deserialize_with = "number::distance")]
    pub sill: f64,
    #[serde(default)]
    pub stairs: bool,
    #[serde(default)]
    pub climbable: bool,
    /// The share of its area that leaks when it is closed.
    #[serde(default, deserialize_with = "number::share")]
    pub leak: Option<f64>,
    /// It is a portcullis or a grating: shut, it stops only creatures.
    #[serde(default)]
    pub bars: bool,
    /// Rain and floods run into this mouth, and water does not drain out of it.
    #[serde(default)]
    pub low_lying: bool,
    /// Which way a mouth looks.
    pub facing: Option<Compass>,
    /// Feet of loose rubble that block it at the start.
    #[serde(default, deserialize_with = "number::rubble")]
    pub rubble: Option<Dice>,
    /// The rock that fills a vent yet to be cut, or that a crawlway is widened through.
    pub rock: Option<Rock>,
    /// On the map, in feet east and south.
    pub position: Option<(super::Coordinate, super::Coordinate)>,
    #[serde(default)]
    pub note: String,
    /// Worked out by checking; `None` for a fan or exchange.
    #[serde(skip)]
    pub opening: Option<Opening>,
    /// Filled in by checking: an `Add` event brings it in, so it is not there at the start.
    #[serde(skip)]
    pub added: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum VentKind {
    Passage {
        #[serde(deserialize_with = "number::size")]
        width: f64,
        #[serde(deserialize_with = "number::size")]
        height: f64,
        #[serde(default, deserialize_with = "number::distance")]
        length: f64,
    },
    Door {
        #[serde(deserialize_with = "number::size")]
        width: f64,
        #[serde(deserialize_with = "number::size")]
        height: f64,
        #[serde(default, deserialize_with = "number::distance")]
        length: f64,
    },
    /// Square, with `from` below.
    Shaft {
        #[serde(deserialize_with = "number::size")]
        width: f64,
        #[serde(default, deserialize_with = "number::distance")]
        length: f64,
    },
    Fan {
        #[serde(deserialize_with = "number::flow")]
        cfm: f64,
    },
    Exchange {
        #[serde(deserialize_with = "number::flow")]
        cfm: f64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum VentState {
    #[default]
    Open,
    Closed,
    Blocked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Rock {
    #[default]
    VerySoft,
    Soft,
    Hard,
}

/// An opening after it is clipped to its rooms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    pub width_ft: f64,
    /// For a shaft, its other side.
    pub height_ft: f64,
    pub length_ft: f64,
    /// The elevation of its lower edge at `from` and at `to`.
    pub sill_ft: [f64; 2],
    pub is_shaft: bool,
}

impl Opening {
    pub fn area_ft2(self) -> f64 {
        self.width_ft * self.height_ft
    }

    /// Cd: the share of an ideal flow that gets through, after the losses at its mouth and along its walls (V3).
    pub fn discharge(self, rules: &Rulebook) -> f64 {
        let diameter_ft = 2.0 * self.area_ft2() / (self.width_ft + self.height_ft);
        let losses = 1.0 / (rules.discharge * rules.discharge)
            + rules.friction * self.length_ft / diameter_ft;
        1.0 / losses.sqrt()
    }

    /// How many stretches it holds its air in. A short opening, or a shaft, holds none (V7).
    pub fn stretches(self, rules: &Rulebook) -> u8 {
        if self.is_shaft || self.length_ft <= rules.stretch_length {
            0
        } else {
            ((self.length_ft / rules.stretch_length).ceil() as u8).min(rules.most_stretches)
        }
    }

    /// The hole that a vent makes, or `None` for a fan or exchange. Its height is 0 or less if it starts above a ceiling.
    ///
    /// `ends` are the elevations of the floor and ceiling at `from` and at `to`. The outside has neither.
    pub fn clipped(
        kind: VentKind,
        sill: f64,
        stairs: bool,
        ends: [Option<(f64, f64)>; 2],
    ) -> Option<Self> {
        match kind {
            VentKind::Fan { .. } | VentKind::Exchange { .. } => None,
            VentKind::Shaft { width, length } => {
                let (ceiling, floor) = (ends[0].map(|end| end.1), ends[1].map(|end| end.0));
                let bottom = ceiling
                    .or(floor.map(|floor| floor - length))
                    .unwrap_or_default();
                let sill_ft = [bottom, floor.unwrap_or(bottom + length)];
                Some(Self {
                    width_ft: width,
                    height_ft: width,
                    length_ft: length,
                    sill_ft,
                    is_shaft: true,
                })
            }
            VentKind::Passage {
                width,
                height,
                length,
            }
            | VentKind::Door {
                width,
                height,
                length,
            } => {
                let higher_floor = ends
                    .iter()
                    .flatten()
                    .map(|end| end.0)
                    .fold(f64::MIN, f64::max);
                let sill_ft =
                    ends.map(|end| end.filter(|_| stairs).map_or(higher_floor, |end| end.0) + sill);
                let headroom = ends
                    .iter()
                    .zip(sill_ft)
                    .filter_map(|(end, sill)| Some(end.as_ref()?.1 - sill));
                let height_ft = headroom.fold(height, f64::min);
                Some(Self {
                    width_ft: width,
                    height_ft,
                    length_ft: length,
                    sill_ft,
                    is_shaft: false,
                })
            }
        }
    }
}

impl VentKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passage { .. } => "Passage",
            Self::Door { .. } => "Door",
            Self::Shaft { .. } => "Shaft",
            Self::Fan { .. } => "Fan",
            Self::Exchange { .. } => "Exchange",
        }
    }
}

impl Vent {
    /// The places at `from` and `to`.
    pub fn ends(&self) -> [usize; 2] {
        [self.from.index, self.to.index]
    }

    /// Its state at the start. Rubble or rock blocks it, and a lock shuts it, unless `state` says otherwise.
    pub fn first_state(&self) -> VentState {
        self.state.unwrap_or(
            match (self.rubble.is_some() || self.rock.is_some(), self.locked) {
                (true, _) => VentState::Blocked,
                (false, true) => VentState::Closed,
                (false, false) => VentState::Open,
            },
        )
    }
}
