//! What does not change during a trial: the scenario, and which entity is which.

use std::ops::Deref;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use blackdamp_flow::graph::Lists;
use blackdamp_scenario::{Scenario, Species};

use crate::gas::Catalogue;

/// The scenario being run. Things refer to each other by their index in it, and these lists give their entities.
#[derive(Resource)]
pub struct Dungeon {
    pub scenario: Arc<Scenario>,
    /// The rooms, and then the outside.
    pub place_entities: Vec<Entity>,
    pub vent_entities: Vec<Entity>,
    pub fire_entities: Vec<Entity>,
    pub source_entities: Vec<Entity>,
    pub creature_entities: Vec<Entity>,
    pub(crate) catalogue: Catalogue,
    vents_of: Lists<usize>,
    /// For each vent, the sum of its ends and its crossing. Searches read these often, and a whole vent is large.
    ways: Vec<(usize, f64)>,
}

impl Deref for Dungeon {
    type Target = Scenario;

    fn deref(&self) -> &Scenario {
        &self.scenario
    }
}

impl Dungeon {
    pub(crate) fn new(scenario: Arc<Scenario>) -> Self {
        let ends = scenario.vents.iter().enumerate().flat_map(|(index, vent)| vent.ends().map(|end| (end, index)));
        let half = |end: usize| scenario.rooms.get(end).map_or(0.0, |room| room.shape.length_ft / 2.0);
        let ways = scenario.vents.iter().map(|vent| {
            let [from, to] = vent.ends();
            (from + to, half(from) + half(to) + vent.opening.map_or(0.0, |opening| opening.length_ft))
        });
        Self {
            ways: ways.collect(),
            vents_of: Lists::new(scenario.outside() + 1, ends),
            catalogue: Catalogue::new(&scenario),
            scenario,
            place_entities: Vec::new(),
            vent_entities: Vec::new(),
            fire_entities: Vec::new(),
            source_entities: Vec::new(),
            creature_entities: Vec::new(),
        }
    }

    /// The vents that open into a place.
    pub fn vents_of(&self, place: usize) -> &[usize] {
        self.vents_of.of(place)
    }

    /// The place at the other end of a vent.
    pub fn beyond(&self, vent: usize, place: usize) -> usize {
        self.ways[vent].0 - place
    }

    /// A place's height from floor to ceiling; the outside's is infinite.
    pub fn height_ft(&self, place: usize) -> f64 {
        self.rooms.get(place).map_or(f64::INFINITY, |room| room.shape.height_ft)
    }

    /// The distance from the middle of one of a vent's rooms to the middle of the other.
    pub(crate) fn crossing_ft(&self, vent: usize) -> f64 {
        self.ways[vent].1
    }

    pub(crate) fn species_of(&self, creature: usize) -> &Species {
        &self.rules.species[self.creatures[creature].species.index]
    }

    /// The entities of a `who`.
    pub(crate) fn who(&self, set: usize) -> impl Iterator<Item = Entity> {
        self.sets[set].iter().map(|&creature| self.creature_entities[creature])
    }
}

/// Why looking up one of the dungeon's entities cannot fail.
pub(crate) const SPAWNED: &str = "the scenario's entities stay spawned for the whole trial";
