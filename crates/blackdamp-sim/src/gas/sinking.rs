//! Heavy gas does not mix up a shaft (G7), but it does pour down one.

use bevy_ecs::prelude::*;

use crate::air::{Air, Airflow, Airways, bits};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon};

/// A smaller difference in share does not move.
const LEVEL: f64 = 1e-12;

/// Each open shaft between two rooms: its lower room, upper room and mixing.
fn shafts<'a>(dungeon: &'a Dungeon, airflow: &'a Airflow) -> impl Iterator<Item = (usize, usize, f64)> {
    let all = dungeon.vents.iter().zip(&airflow.vents).filter(|(spec, flow)| {
        flow.mixing_cfm > 0.0
            && spec.opening.is_some_and(|opening| opening.is_shaft)
            && !spec.ends().contains(&dungeon.outside())
    });
    all.map(|(spec, flow)| (spec.from.index, spec.to.index, flow.mixing_cfm))
}

pub(crate) fn sink(mut rooms: Query<&mut Air>, dungeon: Res<Dungeon>, airflow: Res<Airflow>) {
    let catalogue = &dungeon.catalogue;
    let volume_ft3 = |room: usize| airflow.drivers.rooms[room].volume_ft3;
    let mut changes = Vec::new();
    for (below, above, cfm) in shafts(&dungeon, &airflow) {
        let [lower, upper] = [below, above].map(|room| rooms.get(dungeon.place_entities[room]).expect(SPAWNED));
        let per_ft3 = 1.0 / volume_ft3(below) + 1.0 / volume_ft3(above);
        // As with smoke, sharing the move among a room's vents rules out overshoot.
        let crowding = dungeon.vents_of(below).len().max(dungeon.vents_of(above).len()) as f64;
        let exchanged_ft3 = (-libm::expm1(-cfm * per_ft3)).min(1.0 / crowding) / per_ft3;
        for gas in bits(catalogue.heavy) {
            let excess = upper.gases[gas].share - lower.gases[gas].share;
            if excess > LEVEL {
                changes.extend([(below, gas, excess * exchanged_ft3), (above, gas, -excess * exchanged_ft3)]);
            }
        }
    }
    for (room, gas, ft3) in changes {
        let level = &mut rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED).into_inner().gases[gas];
        level.share = (level.share + ft3 / volume_ft3(room)).clamp(0.0, 1.0);
    }
}

pub(crate) fn plan(
    rooms: Query<&Air>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut airways: ResMut<Airways>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    for (below, above, _) in shafts(&dungeon, &airflow) {
        [below, above].into_iter().for_each(|room| airways.attend(room));
        for gas in bits(catalogue.heavy) {
            let [lower, upper] = [below, above].map(|room| {
                let share = rooms.get(dungeon.place_entities[room]).expect(SPAWNED).gases[gas].share;
                // Gas that sank in this round has not reached the transport yet.
                if (share - airways.transport.tracers[gas + 1].values[room]).abs() > 0.0 {
                    chronicle.stir();
                }
                share
            });
            let between = (lower + upper) / 2.0;
            airways.bands().watch_gas(gas, below, between - LEVEL / 2.0, f64::MAX);
            airways.bands().watch_gas(gas, above, f64::MIN, between + LEVEL / 2.0);
        }
    }
}
