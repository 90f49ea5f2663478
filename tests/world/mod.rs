//! The rules in a game's own `World`.

mod agreement;
mod building;
mod chaos;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Scenario, Shape, VentKind};
use blackdamp_sim::air::{Air, Room};
use blackdamp_sim::creature::Creature;
use blackdamp_sim::{Event, InRoom, Log, Rules};

const DOOR: VentKind = VentKind::Door {
    width: 3.0,
    height: 7.0,
    length: 0.0,
};

/// The fresh air that a resting human uses in a round: a 10 ft cube a day.
const HUMAN_CFM: f64 = 1000.0 / 1440.0;

fn empty_world() -> World {
    let mut world = World::new();
    blackdamp_sim::install(&mut world, Scenario::default().into());
    world
}

/// A world with trial 0 of a scenario in it, on seed 0.
fn world_of(scenario: &Arc<Scenario>) -> World {
    let mut world = World::new();
    blackdamp_sim::install(&mut world, scenario.clone());
    blackdamp_sim::spawn(&mut world, 0, 0);
    world
}

fn cube(world: &mut World) -> Entity {
    world.spawn(Room::new(Shape::cuboid(10.0, 10.0, 10.0))).id()
}

fn human(world: &mut World, room: Entity) -> Entity {
    let human = Creature::of_species("human", world.resource::<Rules>()).unwrap();
    world.spawn((human, InRoom(room))).id()
}

fn oxygen(world: &World, room: Entity) -> f64 {
    world.get::<Air>(room).unwrap().oxygen
}

fn events(world: &World) -> &[Event] {
    let log = world.resource::<Log>();
    assert_eq!(log.fault, None);
    &log.events
}

/// Names the first event that differs, since whole logs are too long to read.
#[track_caller]
fn same_events(found: &[Event], wanted: &[Event], context: &str) {
    let at = found
        .iter()
        .zip(wanted)
        .take_while(|(found, wanted)| found == wanted)
        .count();
    assert_eq!(found.get(at), wanted.get(at), "event {at} of {context}");
}
