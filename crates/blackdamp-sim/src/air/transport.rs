//! Carrying oxygen and gases between rooms (V1, V2). Tracer 0 is the oxygen used up; the gases follow.

use bevy_ecs::prelude::*;
use blackdamp_flow::{Crossing, Medium, Rates, Tracer, Transport};
use blackdamp_scenario::{AirClass, GasEffect, Round, SealedPoison, Test, Ventilation};

use super::airflow::Drivers;
use super::{Air, Airflow, Bands, Room, RoomFlow, VentFlow, oxygen};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, gas};

/// What is being drawn from and added to each room's air in this round.
#[derive(Resource, Default)]
pub struct Airways {
    pub(crate) transport: Transport,
    volumes_ft3: Vec<f64>,
    /// For each place, whether anything depends on its air: in this round, and in every round.
    attended: Vec<bool>,
    always_attended: Vec<bool>,
    /// Whether the least oxygen of every room is wanted.
    pub(crate) follows_all_oxygen: bool,
}

impl Airways {
    pub(crate) fn new(always_attended: Vec<bool>) -> Self {
        Self { attended: always_attended.clone(), always_attended, ..Self::default() }
    }

    /// Uses up a room's oxygen for this round, as cubic feet of fresh air. The outside never runs short.
    pub fn draw(&mut self, place: usize, cfm: f64) {
        self.add(0, place, cfm);
    }

    pub(crate) fn add_gas(&mut self, gas: usize, room: usize, cfm: f64) {
        self.add(gas + 1, room, cfm);
    }

    fn add(&mut self, tracer: usize, place: usize, cfm: f64) {
        if let Some(volume_ft3) = self.volumes_ft3.get(place) {
            self.transport.tracers[tracer].sources[place] += cfm / volume_ft3;
        }
    }

    pub(crate) fn stop_all(&mut self) {
        self.transport.tracers.iter_mut().for_each(|tracer| tracer.sources.fill(0.0));
    }

    /// Says that something in a place depends on its air, so that crossing a level there needs a whole round.
    pub(crate) fn attend(&mut self, place: usize) {
        self.attended[place] = true;
    }

    pub(crate) fn bands(&mut self) -> Bands<'_> {
        Bands(&mut self.transport.tracers)
    }

    pub(crate) fn restart(&mut self, dungeon: &Dungeon, airflow: &Airflow) {
        self.transport.reset(dungeon.gases.len() + 1, dungeon.rooms.len());
        self.reroute(airflow);
        if self.follows_all_oxygen {
            (0..dungeon.outside()).for_each(|room| self.transport.tracers[0].keep_peak(room));
        }
        for goal in &dungeon.goals {
            let (room, tracers) = match &goal.test {
                Test::OxygenAbove { room, .. } | Test::AirLasts { room, .. } => (room, 0..1),
                Test::NoGas { room } | Test::GasClears { room, .. } => (room, 1..dungeon.gases.len() + 1),
                _ => continue,
            };
            self.transport.tracers[tracers].iter_mut().for_each(|tracer| tracer.keep_peak(room.index));
        }
    }

    pub(crate) fn reroute(&mut self, airflow: &Airflow) {
        self.volumes_ft3.clear();
        self.volumes_ft3.extend(airflow.drivers.rooms.iter().map(|room| room.volume_ft3));
        for (tracer, &medium) in self.transport.tracers.iter_mut().zip(&airflow.medium_of) {
            tracer.medium = medium;
        }
        self.transport.flows_changed();
    }

    /// The most that a tracer has been in a room that a goal names.
    pub(crate) fn peak(&self, tracer: usize, room: usize) -> f64 {
        self.transport.tracers[tracer].peak(room).unwrap_or(0.0)
    }

    /// Advances the air, and the clock with it, to `end` or to just before the first watched level in an attended
    /// room. Other rooms are judged on the way, since nothing follows from what happens in them.
    pub(crate) fn coast(
        &mut self,
        end: Round,
        rooms: &mut Query<(&Room, &mut Air)>,
        media: &mut [Medium],
        dungeon: &Dungeon,
        chronicle: &mut Chronicle,
    ) {
        let start = chronicle.now;
        let mut onward = |Crossing { minutes, nodes, tracers }: Crossing| {
            if nodes.iter().any(|&room| self.attended[room]) {
                return false;
            }
            chronicle.now = start + minutes;
            let mut bands = Bands(tracers);
            // Oxygen everywhere and then gas, as in a round.
            for &room in nodes {
                let air = rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED).1.into_inner();
                take_up(air, room, bands.0);
                bands.lift(room);
                oxygen::judge_room(room, air, dungeon, chronicle, &mut bands);
            }
            for &room in nodes {
                let air = rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED).1.into_inner();
                gas::judge_room(room, air, dungeon, chronicle, &mut bands);
            }
            true
        };
        chronicle.now = start + self.transport.coast(media, end - start, &mut onward);
    }

    pub(crate) fn write_back(&self, rooms: &mut Query<(&Room, &mut Air)>) {
        rooms.iter_mut().for_each(|(room, air)| take_up(air.into_inner(), room.index, &self.transport.tracers));
    }
}

fn take_up(air: &mut Air, room: usize, tracers: &[Tracer]) {
    air.oxygen = 1.0 - tracers[0].values[room];
    for (level, tracer) in air.gases.iter_mut().zip(&tracers[1..]) {
        level.before = std::mem::replace(&mut level.share, tracer.values[room]);
    }
}

/// The networks that oxygen and each gas move through, and which uses which. They differ only for heavy gas (G7)
/// and for poison, which reacts away in a sealed room (G6).
pub(super) fn media(
    dungeon: &Dungeon,
    drivers: &Drivers,
    vents: &[VentFlow],
    rooms: &[RoomFlow],
) -> (Vec<Medium>, Vec<usize>) {
    let (rules, outside) = (&dungeon.rules, dungeon.outside());
    let is_shaft = |vent: usize| drivers.vents[vent].1.is_some_and(|opening| opening.is_shaft);
    let is_stagnant = |room: usize| dungeon.rooms[room].ventilation == Ventilation::Stagnant;
    let is_sealed = |room: usize| rooms[room].class == AirClass::Sealed;
    let weight_matters = (0..vents.len()).any(is_shaft) || (0..outside).any(is_stagnant);
    let poison_reacts = rules.sealed_poison == SealedPoison::Reacts && (0..outside).any(is_sealed);
    let gases = dungeon
        .gases
        .iter()
        .map(|gas| (weight_matters && gas.is_heavy(), poison_reacts && gas.effect == GasEffect::Poison));
    let mut kinds = vec![(false, false)];
    let medium_of = std::iter::once(kinds[0]).chain(gases).map(|kind| {
        kinds.iter().position(|&known| known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        })
    });
    let medium_of = medium_of.collect();

    let volumes_ft3: Vec<f64> = drivers.rooms.iter().map(|room| room.volume_ft3).collect();
    let reaction = rules.clearing_rate(rules.sealed_poison_lasts);
    let medium = |(heavy, reacts): (bool, bool)| {
        let through_vents = vents.iter().enumerate().flat_map(|(index, flow)| {
            let (from, to, cfm) = flow.downwind(dungeon.vents[index].ends());
            // Heavy gas still falls out of a shaft that opens below; between rooms it sinks by a rule of its own.
            let held_down = heavy && is_shaft(index) && dungeon.vents[index].from.index != outside;
            let mixing_cfm = if held_down { 0.0 } else { flow.mixing_cfm };
            [(from, to, cfm + mixing_cfm), (to, from, mixing_cfm)]
        });
        let cleaning = drivers.rooms.iter().enumerate().map(|(index, room)| {
            let exchanged_cfm = if heavy && is_stagnant(index) { 0.0 } else { room.exchange_cfm };
            let reacted_cfm = if reacts && is_sealed(index) { reaction * room.volume_ft3 } else { 0.0 };
            (outside, index, exchanged_cfm + reacted_cfm + room.displaced_cfm)
        });
        Medium::new(Rates::new(&volumes_ft3, through_vents.chain(cleaning)))
    };
    (kinds.into_iter().map(medium).collect(), medium_of)
}

/// Starts a round: nothing is being drawn, watched or waited for yet.
pub(crate) fn begin_round(mut chronicle: ResMut<Chronicle>, airways: ResMut<Airways>) {
    chronicle.now += 1;
    (chronicle.span, chronicle.horizon, chronicle.bodies_changed) = (1, Round::MAX, false);
    let airways = airways.into_inner();
    airways.stop_all();
    airways.transport.unwatch();
    airways.attended.copy_from_slice(&airways.always_attended);
}

pub(crate) fn disperse(
    mut rooms: Query<(&Room, &mut Air)>,
    mut airways: ResMut<Airways>,
    mut airflow: ResMut<Airflow>,
) {
    let tracers = &mut airways.transport.tracers;
    for (room, air) in &rooms {
        tracers[0].values[room.index] = 1.0 - air.oxygen;
        for (level, tracer) in air.gases.iter().zip(&mut tracers[1..]) {
            tracer.values[room.index] = level.share;
        }
    }
    airways.transport.step(&mut airflow.media);
    airways.write_back(&mut rooms);
}
