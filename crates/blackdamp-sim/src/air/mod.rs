//! Rooms and vents, the draughts between them, and the air that they carry (V and O).

pub(crate) mod airflow;
mod bands;
mod classes;
mod draughts;
pub(crate) mod outlook;
pub(crate) mod oxygen;
pub(crate) mod transport;
pub(crate) mod vents;

use bevy_ecs::prelude::*;
use blackdamp_scenario::Compass;
use smallvec::SmallVec;

pub use airflow::{Airflow, RoomFlow, VentFlow};
pub(crate) use bands::Bands;
pub use outlook::Outlook;
pub use transport::Airways;
pub use vents::{Heap, Rubble, Vent};

/// A room. The outside is an entity like a room, but without this.
#[derive(Component, Clone, Debug)]
pub struct Room {
    pub index: usize,
    /// What its `ventilation:` exchanges with the outside.
    pub exchange_cfm: f64,
    /// In °F.
    pub temperature: f64,
}

/// The air in a place.
#[derive(Component, Clone, Debug)]
pub struct Air {
    /// From 1, fresh, to 0 (O1).
    pub oxygen: f64,
    /// Each of the scenario's gases.
    pub gases: SmallVec<[Level; 2]>,
    pub spent: bool,
    pub(crate) stale: bool,
    /// A bit for each gas that is at a dangerous strength.
    pub dangerous: u64,
    /// A bit for the gas of each magical cloud that is here.
    pub clouds: u64,
}

/// A gas's share of the air.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    pub share: f64,
    /// At the start of the round.
    pub before: f64,
}

/// The weather at the mouths.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Weather {
    pub wind_mph: f64,
    pub wind_from: Compass,
    /// In °F.
    pub temperature: f64,
}

impl Weather {
    pub(crate) fn tell(&self, chronicle: &mut crate::Chronicle) {
        let (wind_mph, temperature) = (self.wind_mph.round() as u32, self.temperature.round() as i32);
        chronicle.tell(crate::Subject::Surface, crate::What::SurfaceChanged { wind_mph, temperature });
    }
}

impl Air {
    pub(crate) fn new(oxygen: f64, gases: usize) -> Self {
        Self {
            oxygen,
            gases: smallvec::smallvec![Level::default(); gases],
            spent: false,
            stale: false,
            dangerous: 0,
            clouds: 0,
        }
    }

    /// The share of the air that the gases in `mask` make up.
    pub(crate) fn share_of(&self, mask: u64) -> f64 {
        bits(mask).map(|gas| self.gases[gas].share).sum()
    }
}

/// The positions of the bits that are set.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The action `SetSurface`.
pub(crate) fn set_surface(
    In((wind_mph, wind_from, temperature)): In<(Option<f64>, Option<Compass>, Option<f64>)>,
    mut weather: ResMut<Weather>,
    mut chronicle: ResMut<crate::Chronicle>,
) {
    weather.wind_mph = wind_mph.unwrap_or(weather.wind_mph);
    weather.wind_from = wind_from.unwrap_or(weather.wind_from);
    weather.temperature = temperature.unwrap_or(weather.temperature);
    weather.tell(&mut chronicle);
}
