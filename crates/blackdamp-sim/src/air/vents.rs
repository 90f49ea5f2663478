//! Vents, and the actions that open, shut and collapse them (V3, C5).

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Dice, Opening, VentState};

use super::Room;
use crate::creature::{Body, Creature};
use crate::dungeon::SPAWNED;
use crate::{Cause, Chronicle, Dungeon, Luck, Rolled, Rule, Subject, What};

/// A vent as it now is. Changing it reroutes the air in the next round.
#[derive(Component, Clone, Debug)]
pub struct Vent {
    pub index: usize,
    pub state: VentState,
    /// Creatures cannot open it: it is locked, or corroded shut.
    pub locked: bool,
    /// All that is open of it is what diggers made.
    pub crawlway: bool,
    /// Water covers it, so no air passes (U3).
    pub submerged: bool,
    pub(crate) told_submerged: crate::chronicle::Spell,
}

/// What diggers must shift to open a vent.
#[derive(Component, Clone, Debug, Default)]
pub struct Rubble(Rolled<Heap>);

impl Deref for Rubble {
    type Target = Heap;

    fn deref(&self) -> &Heap {
        &self.0
    }
}

impl DerefMut for Rubble {
    fn deref_mut(&mut self) -> &mut Heap {
        &mut self.0
    }
}

/// The amounts in a vent's [`Rubble`].
#[derive(Clone, Debug, Default)]
pub struct Heap {
    /// Before there is a crawlway.
    pub loose_ft: f64,
    /// Before the whole opening is clear.
    pub solid_ft3: f64,
    /// It is living rock, so there is no crawlway before the whole is cut.
    pub uncut: bool,
}

impl Vent {
    /// The hole that it now is, if it is not a fan or an exchange.
    pub fn opening(&self, dungeon: &Dungeon) -> Option<Opening> {
        let (whole, (wide, high)) = (dungeon.vents[self.index].opening?, dungeon.rules.crawlway);
        let narrowed =
            Opening { width_ft: whole.width_ft.min(wide.0), height_ft: whole.height_ft.min(high.0), ..whole };
        Some(if self.crawlway { narrowed } else { whole })
    }

    /// The share of its area, or of its rated flow, that air can use.
    pub fn open_share(&self, dungeon: &Dungeon) -> f64 {
        let spec = &dungeon.vents[self.index];
        match self.state {
            VentState::Open => 1.0,
            VentState::Closed if spec.opening.is_some() => spec.leak.unwrap_or(dungeon.rules.leak),
            VentState::Closed | VentState::Blocked => 0.0,
        }
    }

    /// Whether a creature of this height can get through (C3).
    pub fn admits(&self, dungeon: &Dungeon, height_ft: f64) -> bool {
        let spec = &dungeon.vents[self.index];
        let fits = |opening: Opening| opening.width_ft.min(opening.height_ft) >= height_ft * dungeon.rules.squeeze;
        let unbarred = self.state == VentState::Open || (self.state == VentState::Closed && !self.locked);
        let room_enough = self.opening(dungeon).is_some_and(fits) || height_ft <= dungeon.rules.standing_head;
        unbarred && room_enough && spec.opening.is_some_and(|whole| fits(whole) && (spec.climbable || !whole.is_shaft))
    }
}

impl Rubble {
    pub(crate) fn is_diggable(&self) -> bool {
        self.loose_ft > 0.0 || self.solid_ft3 > 0.0
    }

    /// Adds a fall of loose rubble. A crawlway leaves the rest of the opening's cross-section to be mined.
    pub(crate) fn add(&mut self, feet: &Rolled<f64>, vent: usize, dungeon: &Dungeon) {
        let crawlway_ft2 = dungeon.rules.crawlway.0.0 * dungeon.rules.crawlway.1.0;
        let area_ft2 = dungeon.vents[vent].opening.map_or(0.0, |opening| opening.width_ft * opening.height_ft);
        self.0.fold_in(feet, |heap, feet| {
            heap.loose_ft += feet;
            heap.solid_ft3 += feet * (area_ft2 - crawlway_ft2).max(0.0);
        });
    }
}

/// The actions `Open`, `Close`, `Lock`, `Unlock` and `Block`, each given as the event that it causes.
pub(crate) fn work(
    In((index, what)): In<(usize, What)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
    mut vents: Query<(&mut Vent, &mut Rubble)>,
) {
    let (mut vent, mut rubble) = vents.get_mut(dungeon.vent_entities[index]).expect(SPAWNED);
    let (blocked, before) = (vent.state == VentState::Blocked, (vent.state, vent.locked, vent.crawlway));
    match what {
        What::Opened => (vent.state, vent.locked, vent.crawlway) = (VentState::Open, false, false),
        What::Blocked => vent.state = VentState::Blocked,
        What::Unlocked => vent.locked = false,
        // Shutting a door does not shift the rubble in it.
        _ if blocked => {}
        _ => (vent.state, vent.locked) = (VentState::Closed, vent.locked || what == What::Locked),
    }
    if matches!(what, What::Opened | What::Blocked) {
        *rubble = Rubble::default();
    }
    if before != (vent.state, vent.locked, vent.crawlway) {
        chronicle.tell(Subject::Vent(index), if blocked && what == What::Opened { What::Reopened } else { what });
    }
}

/// The action `CaveIn`, on a vent or on all the vents of a room.
pub(crate) fn cave_in(
    In((target, rubble, damage)): In<(Subject, Option<Dice>, Option<Dice>)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
    mut rooms: Query<&mut Room>,
    mut vents: Query<(&mut Vent, &mut Rubble, &mut Luck)>,
    mut creatures: Query<(&Creature, &mut Body, &mut Luck), Without<Vent>>,
) {
    let (fallen, shaken) = match &target {
        &Subject::Room(room) => {
            rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED).exchange_cfm = 0.0;
            chronicle.tell(target, What::CaveIn { rubble: 0 });
            (dungeon.vents_of(room), [room; 2])
        }
        Subject::Vent(vent) => (std::slice::from_ref(vent), dungeon.vents[*vent].ends()),
        _ => return,
    };
    for &index in fallen {
        let (mut vent, mut heap, mut luck) = vents.get_mut(dungeon.vent_entities[index]).expect(SPAWNED);
        let hopeless = vent.state == VentState::Blocked && !heap.is_diggable();
        let feet = rubble
            .as_ref()
            .filter(|_| !hopeless)
            .map(|dice| chronicle.roll_ahead(|chronicle| f64::from(luck.roll(chronicle, Rule::Rubble, dice))));
        match &feet {
            Some(feet) => heap.add(feet, index, &dungeon),
            None => *heap = Rubble::default(),
        }
        vent.state = VentState::Blocked;
        let told_ft = chronicle.influence.observe(|| feet.map_or(0, |feet| *feet as u32));
        chronicle.tell(Subject::Vent(index), What::CaveIn { rubble: told_ft });
    }
    let Some(damage) = damage else { return };
    for (creature, mut body, mut luck) in &mut creatures {
        if shaken.contains(&creature.place) && creature.place != dungeon.outside() {
            body.strike(&damage, Cause::CaveIn, &mut luck, &dungeon.rules, &mut chronicle);
        }
    }
}
