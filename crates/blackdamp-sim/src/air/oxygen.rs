//! Breathing, and when a room's air counts as stale or spent (O1, O4).

use bevy_ecs::prelude::*;

use super::{Air, Airways, Bands, Room};
use crate::creature::{Body, Creature};
use crate::{Chronicle, Dungeon, SLACK, Subject, What};

pub(crate) fn breathe(creatures: Query<(&Creature, &Body)>, dungeon: Res<Dungeon>, mut airways: ResMut<Airways>) {
    for (creature, body) in creatures.iter().filter(|(_, body)| body.is_alive()) {
        airways.attend(creature.place);
        airways.draw(creature.place, creature.air_cfm(body, &dungeon.rules));
    }
}

/// The oxygen at or below which the air stays, or becomes, stale and spent.
fn levels(air: &Air, dungeon: &Dungeon) -> (f64, f64) {
    // Each has a margin on the way back up, so that air hovering at a level is not reported again and again.
    let level = |at: f64, now: bool| if now { at + dungeon.rules.restored_at - SLACK } else { at + SLACK };
    (level(dungeon.rules.stale_at, air.stale), level(0.0, air.spent))
}

pub(crate) fn judge(
    mut rooms: Query<(&Room, &mut Air)>,
    dungeon: Res<Dungeon>,
    chronicle: ResMut<Chronicle>,
    mut airways: ResMut<Airways>,
) {
    let (chronicle, mut bands) = (chronicle.into_inner(), airways.bands());
    for (room, air) in &mut rooms {
        judge_room(room.index, air.into_inner(), &dungeon, chronicle, &mut bands);
    }
}

/// Tells of air that has become stale, spent or fresh, and watches for the next change.
#[inline(always)]
pub(crate) fn judge_room(room: usize, air: &mut Air, dungeon: &Dungeon, chronicle: &mut Chronicle, bands: &mut Bands) {
    let catalogue = &dungeon.catalogue;
    let (stale_at, spent_at) = levels(air, dungeon);
    let stale = air.oxygen <= stale_at;
    let spent = air.oxygen <= spent_at || air.share_of(catalogue.all) >= dungeon.rules.gas_spends_air - SLACK;
    if stale && !air.stale {
        chronicle.note(Subject::Room(room), What::AirStale);
    }
    if spent != air.spent {
        chronicle.note(Subject::Room(room), if spent { What::AirSpent } else { What::AirRestored });
    }
    (air.stale, air.spent) = (stale, spent);
    // The levels depend on the state just set.
    let (stale_at, spent_at) = levels(air, dungeon);
    for level in [stale_at, spent_at] {
        let (low, high) = if air.oxygen <= level { (f64::MIN, level) } else { (level, f64::MAX) };
        bands.watch_oxygen(room, low, high);
    }
    bands.watch_total(catalogue.all, room, air, dungeon.rules.gas_spends_air - SLACK);
}
