//! A week of poison corrodes a room and sticks its closed doors (G6).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, VentKind, VentState};

use crate::air::{Air, Room, Vent};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, Subject, What};

#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Corrosion {
    due: Option<Round>,
    done: bool,
}

pub(crate) fn corrode(
    mut rooms: Query<(&Room, &Air, &mut Corrosion)>,
    mut vents: Query<&mut Vent>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    for (room, air, mut corrosion) in &mut rooms {
        if corrosion.done || air.dangerous & catalogue.poison == 0 {
            corrosion.due = None;
        } else if *corrosion.due.get_or_insert(chronicle.now + dungeon.rules.corrodes_after) <= chronicle.now {
            *corrosion = Corrosion { due: None, done: true };
            chronicle.tell(Subject::Room(room.index), What::Corroded);
            for &index in dungeon.vents_of(room.index) {
                let mut vent = vents.get_mut(dungeon.vent_entities[index]).expect(SPAWNED);
                vent.locked |=
                    vent.state == VentState::Closed && matches!(dungeon.vents[index].kind, VentKind::Door { .. });
            }
        }
    }
}

pub(crate) fn plan(rooms: Query<&Corrosion>, mut chronicle: ResMut<Chronicle>) {
    rooms.iter().filter_map(|corrosion| corrosion.due).for_each(|due| chronicle.need(due));
}
