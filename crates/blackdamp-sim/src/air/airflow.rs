//! Solving the airflow when anything that drives it changes, and remembering it for later rounds and trials.

use std::sync::OnceLock;

use bevy_ecs::prelude::*;
use blackdamp_flow::Medium;
use blackdamp_scenario::{AirClass, FireKind, Opening};

use super::{Airways, Room, Vent, Weather, classes, draughts, transport};
use crate::fire::Fire;
use crate::gas::Source;
use crate::smoke::SmokeWays;
use crate::water::Water;
use crate::{Chronicle, Dungeon};

/// Earlier solutions are forgotten when they come to this much.
const CACHE_BYTES: usize = 32 << 20;

/// The air passing through a vent.
#[derive(Clone, Copy, Debug, Default)]
pub struct VentFlow {
    /// One way, positive from `from` to `to`.
    pub cfm: f64,
    /// Each way.
    pub mixing_cfm: f64,
}

impl VentFlow {
    /// The vent's ends in the direction of flow, and the size of the flow.
    pub(crate) fn downwind(self, [from, to]: [usize; 2]) -> (usize, usize, f64) {
        if self.cfm < 0.0 { (to, from, -self.cfm) } else { (from, to, self.cfm) }
    }
}

/// The air passing through a place.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoomFlow {
    pub class: AirClass,
    /// One way, from anywhere.
    pub inflow_cfm: f64,
    pub outside_mixing_cfm: f64,
    /// What counts toward its class.
    pub supply_cfm: f64,
    /// Air changes a minute: V5's k.
    pub changes: f64,
    pub wind_mph: f64,
    /// Whether it is so still that smoke settles (S5).
    pub smoke_settles: bool,
}

/// Everything that the airflow depends on.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Drivers {
    /// Of all the rooms. It comes first, so that comparing two rounds of a flood stops here.
    volume_ft3: f64,
    /// Each vent's open share and present opening.
    pub vents: Vec<(f64, Option<Opening>)>,
    pub rooms: Vec<RoomDriver>,
    pub weather: Weather,
    pub rock_temperature: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RoomDriver {
    pub volume_ft3: f64,
    pub exchange_cfm: f64,
    /// Of gas from sources.
    pub displaced_cfm: f64,
    pub temperature: f64,
    pub chimney_warming: f64,
}

impl Drivers {
    /// Whether the draughts are the same, as they are when only a source or the depth of water has changed.
    fn drive_alike(&self, other: &Self) -> bool {
        let warmth = |room: &RoomDriver| (room.temperature, room.chimney_warming);
        (&self.vents, self.weather) == (&other.vents, other.weather)
            && self.rooms.iter().map(warmth).eq(other.rooms.iter().map(warmth))
    }
}

/// The airflow as it now is.
#[derive(Resource, Default)]
pub struct Airflow {
    pub vents: Vec<VentFlow>,
    /// The rooms, and then the outside.
    pub rooms: Vec<RoomFlow>,
    pub(crate) drivers: Drivers,
    pub(crate) media: Vec<Medium>,
    /// The medium of oxygen, and then of each gas.
    pub(crate) medium_of: Vec<usize>,
    smoke: OnceLock<SmokeWays>,
    /// Differs between any two solutions.
    pub(crate) serial: u64,
}

impl Airflow {
    pub(crate) fn smoke(&self, dungeon: &Dungeon) -> &SmokeWays {
        self.smoke.get_or_init(|| SmokeWays::new(dungeon, &self.drivers, &self.vents, &self.rooms))
    }

    fn bytes(&self) -> usize {
        200 * (self.vents.len() + self.rooms.len()) + self.media.iter().map(Medium::bytes).sum::<usize>()
    }
}

/// Solutions that may be wanted again, the most recent last.
#[derive(Default)]
pub(crate) struct Cache {
    solved: Vec<(Airflow, usize)>,
    drivers: Drivers,
}

/// Kept in the world because two schedules run [`solve`].
#[derive(Resource, Default)]
pub(crate) struct Remembered {
    cache: Cache,
    solutions: u64,
}

impl Cache {
    /// Searching is linear, so the list is short.
    const MOST: usize = 64;

    fn keep(&mut self, airflow: Airflow) {
        let bytes = airflow.bytes();
        self.solved.push((airflow, bytes));
        while self.solved.len() > Self::MOST || self.solved.iter().map(|kept| kept.1).sum::<usize>() > CACHE_BYTES {
            self.solved.remove(0);
        }
    }
}

pub(crate) fn solve(
    changed: Query<(), Or<(Changed<Vent>, Changed<Room>, Changed<Fire>, Changed<Source>, Changed<Water>)>>,
    things: (Query<&Vent>, Query<(&Room, &Water)>, Query<&Fire>, Query<&Source>),
    weather: Res<Weather>,
    dungeon: Res<Dungeon>,
    mut airflow: ResMut<Airflow>,
    mut remembered: ResMut<Remembered>,
    mut airways: ResMut<Airways>,
    mut chronicle: ResMut<Chronicle>,
) {
    if changed.is_empty() && !weather.is_changed() {
        return;
    }
    let Remembered { cache, solutions } = &mut *remembered;
    gather(&mut cache.drivers, &dungeon, *weather, things);
    if cache.drivers == airflow.drivers {
        return;
    }
    let next = match cache.solved.iter().rposition(|kept| kept.0.drivers == cache.drivers) {
        Some(at) => cache.solved.remove(at).0,
        None => {
            let _span = tracing::debug_span!("airflow", round = chronicle.now).entered();
            let drivers = cache.drivers.clone();
            let solved = if drivers.drive_alike(&airflow.drivers) {
                Ok(airflow.vents.clone())
            } else {
                draughts::solve(&dungeon, &drivers)
            };
            let vents = solved.unwrap_or_else(|unsettled| {
                chronicle.fault = Some(unsettled.into());
                vec![VentFlow::default(); dungeon.vents.len()]
            });
            let rooms = classes::classify(&dungeon, &drivers, &vents);
            let (media, medium_of) = transport::media(&dungeon, &drivers, &vents, &rooms);
            tracing::debug!(largest_cfm = vents.iter().map(|flow| flow.cfm.abs()).fold(0.0, f64::max), "solved");
            *solutions += 1;
            // A failure must be found again, not remembered as still air.
            let drivers = if chronicle.fault.is_some() { Drivers::default() } else { drivers };
            Airflow { vents, rooms, drivers, media, medium_of, smoke: OnceLock::new(), serial: *solutions }
        }
    };
    cache.keep(std::mem::replace(&mut *airflow, next));
    airways.reroute(&airflow);
    chronicle.changes += 1;
    chronicle.stir();
}

fn gather(
    drivers: &mut Drivers,
    dungeon: &Dungeon,
    weather: Weather,
    (vents, rooms, fires, sources): (Query<&Vent>, Query<(&Room, &Water)>, Query<&Fire>, Query<&Source>),
) {
    let rules = &dungeon.rules;
    drivers.weather = weather;
    drivers.rock_temperature = dungeon.surface.rock_temperature.unwrap_or(rules.temperature);
    drivers.vents.resize(dungeon.vents.len(), (0.0, None));
    for vent in vents {
        drivers.vents[vent.index] =
            (if vent.submerged { 0.0 } else { vent.open_share(dungeon) }, vent.opening(dungeon));
    }
    drivers.rooms.resize(dungeon.rooms.len(), RoomDriver::default());
    for (&Room { index, exchange_cfm, temperature }, water) in rooms {
        let volume_ft3 = dungeon.rooms[index].shape.volume_ft3 * water.air_share(index, dungeon);
        let exchange_cfm = if water.is_full(index, dungeon) { 0.0 } else { exchange_cfm };
        drivers.rooms[index] = RoomDriver { volume_ft3, exchange_cfm, temperature, ..RoomDriver::default() };
    }
    drivers.volume_ft3 = drivers.rooms.iter().map(|room| room.volume_ft3).sum();
    for source in sources.iter().filter(|source| source.running) {
        let spec = &dungeon.gas_sources[source.index];
        drivers.rooms[spec.room.index].displaced_cfm += spec.cfm;
    }
    for fire in fires.iter().filter(|fire| fire.lit && fire.place != dungeon.outside()) {
        let is_chimney = |&vent: &usize| {
            dungeon.vents[vent].from.index == fire.place && drivers.vents[vent].1.is_some_and(|hole| hole.is_shaft)
        };
        let kind = dungeon.fires[fire.index].kind;
        if matches!(kind, FireKind::Wood { .. } | FireKind::Oil) && dungeon.vents_of(fire.place).iter().any(is_chimney)
        {
            let warming = &mut drivers.rooms[fire.place].chimney_warming;
            *warming =
                (*warming + rules.chimney_warming * crate::fire::size(kind, &rules.flames)).min(rules.chimney_most);
        }
    }
}
