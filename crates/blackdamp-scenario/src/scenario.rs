//! A scenario that has been checked.

use std::ops::Range;
use std::sync::Arc;

use crate::{
    Creature, Event, Fire, FixedRoll, Gas, GasSource, Goal, Problems, Project, Ref, Role, Room, Round, Rulebook,
    Source, Surface, Time, Vary, Vent,
};

/// Everything a run needs. Each list is in name order and every reference is resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub name: Option<String>,
    pub duration: Time,
    pub rooms: Vec<Room>,
    pub vents: Vec<Vent>,
    pub fires: Vec<Fire>,
    pub gas_sources: Vec<GasSource>,
    pub creatures: Vec<Creature>,
    /// The creatures as they were written, before `count` split them up.
    pub groups: Vec<(String, Range<usize>)>,
    /// Each party's name and members. The unnamed party's name is empty.
    pub parties: Vec<(String, Vec<usize>)>,
    /// Each party with each place in which a member starts, sorted.
    pub party_starts: Vec<(usize, usize)>,
    /// The members of each `who`, and of each reference to fires.
    pub sets: Vec<Vec<usize>>,
    /// The gases that can appear in it.
    pub gases: Vec<Gas>,
    pub surface: Surface,
    /// In the order in which they take effect when due together.
    pub events: Vec<Event>,
    pub variants: Vec<String>,
    /// The variant that this is, if it is one.
    pub variant: Option<String>,
    pub goals: Vec<Goal>,
    pub vary: Vec<Vary>,
    pub rolls: Vec<FixedRoll>,
    /// How far a saved game has been played.
    pub played_to: Option<Round>,
    /// The seed that its files ask for. A saved game was played with it.
    pub seed: Option<u64>,
    pub rules: Arc<Rulebook>,
}

impl Scenario {
    /// Reads and checks a scenario that has no includes.
    pub fn from_ron(text: &str) -> Result<Self, Problems> {
        Project::from_sources([Source::new("scenario", Role::Scenario, text)])?.scenario()
    }

    /// The index that stands for the outside among places.
    pub fn outside(&self) -> usize {
        self.rooms.len()
    }

    /// The name of a room, or `outside`.
    pub fn place_name(&self, place: usize) -> &str {
        self.rooms.get(place).map_or("outside", |room| &room.name)
    }

    /// The creatures of a `who`, or the fires of a reference to fires.
    pub fn members(&self, set: &Ref) -> &[usize] {
        &self.sets[set.index]
    }
}
