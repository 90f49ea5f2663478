//! Breathing, and when a room's air counts as stale or spent (O1, O4).

use bevy_ecs::prelude::*;

use super::{Air, Airways, Room};
use crate::creature::{Body, Creature};
use crate::{Chronicle, Dungeon, SLACK, Subject, What};

pub(crate) fn breathe(creatures: Query<(&Creature, &Body)>, dungeon: Res<Dungeon>, mut airways: ResMut<Airways>) {
    for (creature, body) in &creatures {
        airways.draw(creature.place, creature.air_cfm(body, &dungeon.rules));
    }
}

/// The oxygen at or below which the air stays, or becomes, stale and spent.
fn levels(air: &Air, dungeon: &Dungeon) -> (f64, f64) {
    // Each has a margin on the way back up, so that air hovering at a level is not reported again and again.
    let level = |at: f64, now: bool| if now { at + dungeon.rules.restored_at - SLACK } else { at + SLACK };
    (level(dungeon.rules.stale_at, air.stale), level(0.0, air.spent))
}

/// Tells of air that has become stale, spent or fresh, and watches for the next change.
pub(crate) fn judge(
    mut rooms: Query<(&Room, &mut Air)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
    airways: ResMut<Airways>,
) {
    let (catalogue, airways) = (&dungeon.catalogue, airways.into_inner());
    for (room, air) in &mut rooms {
        let air = air.into_inner();
        let (stale_at, spent_at) = levels(air, &dungeon);
        let stale = air.oxygen <= stale_at;
        let spent = air.oxygen <= spent_at || air.share_of(catalogue.all) >= dungeon.rules.gas_spends_air - SLACK;
        if stale && !air.stale {
            chronicle.note(Subject::Room(room.index), What::AirStale);
        }
        if spent != air.spent {
            chronicle.note(Subject::Room(room.index), if spent { What::AirSpent } else { What::AirRestored });
        }
        (air.stale, air.spent) = (stale, spent);
        // The levels depend on the state just set.
        let (stale_at, spent_at) = levels(air, &dungeon);
        for level in [stale_at, spent_at] {
            let (low, high) = if air.oxygen <= level { (f64::MIN, level) } else { (level, f64::MAX) };
            airways.watch_oxygen(room.index, low, high);
        }
        airways.watch_total(catalogue.all, room.index, air, dungeon.rules.gas_spends_air - SLACK);
    }
}
