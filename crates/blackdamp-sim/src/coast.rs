//! Passing the rounds in which nothing happens but that air moves and those in spent air make their checks.

use bevy_ecs::prelude::*;

use crate::air::{Air, Airflow, Airways, Room};
use crate::creature::suffocation::{self, Breathers};
use crate::{Chronicle, Dungeon};

/// Goes to just before the next round that is needed in full, or until someone falls, rises or dies.
pub(crate) fn coast(
    mut rooms: Query<(&Room, &mut Air)>,
    mut creatures: Breathers,
    dungeon: Res<Dungeon>,
    airways: ResMut<Airways>,
    airflow: ResMut<Airflow>,
    chronicle: ResMut<Chronicle>,
) {
    let (airways, media, chronicle) = (airways.into_inner(), &mut airflow.into_inner().media, chronicle.into_inner());
    let start = chronicle.now;
    chronicle.bodies_changed = false;
    while !chronicle.bodies_changed {
        let end = chronicle.next_check.min(chronicle.horizon - 1);
        if chronicle.now > start && airways.transport.idle(end - chronicle.now) {
            chronicle.now = end;
        } else {
            airways.coast(end, &mut rooms, media, &dungeon, chronicle);
        }
        if chronicle.now < chronicle.next_check {
            break;
        }
        suffocation::check(&mut creatures, &dungeon.rules, chronicle);
    }
    chronicle.span = chronicle.now - start;
    if chronicle.span > 0 {
        airways.write_back(&mut rooms);
    }
}
