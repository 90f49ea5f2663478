//! Making smoke, and dividing it between the layer and the draught (S1, S3).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{AirClass, ByClass};

use super::Smoke;
use crate::air::{Airflow, Room};
use crate::fire::{self, Fire};
use crate::{Chronicle, Dungeon, SLACK};

/// Less than this, going round a loop, has died away.
const WISP_FT3: f64 = 1e-12;

fn stays(table: &ByClass, class: AirClass) -> f64 {
    match class {
        AirClass::Sealed => table.sealed.0,
        AirClass::Stagnant => table.stagnant.0,
        AirClass::Connected => table.connected.0,
        AirClass::Moderate => table.moderate.0,
        AirClass::Good => table.good.0,
    }
}

pub(crate) fn carry(
    fires: Query<&Fire>,
    mut rooms: Query<(&Room, &mut Smoke)>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut chronicle: ResMut<Chronicle>,
    mut made_and_sent: Local<Vec<[[f64; 2]; 2]>>,
) {
    let (rules, places, ways) = (&dungeon.rules, &mut *made_and_sent, airflow.smoke(&dungeon));
    places.clear();
    places.resize(dungeon.outside() + 1, [[0.0; 2]; 2]);
    for fire in fires.iter().filter(|fire| fire.lit && dungeon.fires[fire.index].smoky) {
        let kind = dungeon.fires[fire.index].kind;
        let ft3 = rules.smoke_per_fire * fire::size(kind, &rules.smoke_of_flames);
        places[fire.place][0][usize::from(fire::is_large(kind))] += ft3;
    }
    for (room, mut smoke) in &mut rooms {
        let (flow, downwind) = (&airflow.rooms[room.index], ways.downwind.of(room.index));
        let arriving_ft3 = smoke.arriving_ft3[0] + smoke.arriving_ft3[1];
        smoke.choking = flow.inflow_cfm > 0.0 && arriving_ft3 > rules.choking_share * flow.inflow_cfm + SLACK;
        smoke.feed_ft = 0.0;
        for (size, table) in [&rules.small_smoke_stays, &rules.large_smoke_stays].into_iter().enumerate() {
            let ft3 = places[room.index][0][size] + smoke.arriving_ft3[size];
            if ft3 > 0.0 {
                let kept_ft3 = if downwind.is_empty() { ft3 } else { ft3 * stays(table, flow.class) };
                smoke.feed_ft += kept_ft3 / dungeon.rooms[room.index].shape.floor_ft2;
                downwind.iter().for_each(|&(to, share)| places[to][1][size] += (ft3 - kept_ft3) * share);
            }
        }
    }
    for (room, mut smoke) in &mut rooms {
        let sent = places[room.index][1].map(|ft3| if ft3 < WISP_FT3 { 0.0 } else { ft3 });
        // Only a steady stream can be coasted through.
        if sent.iter().zip(smoke.arriving_ft3).any(|(new, old)| (new - old).abs() > 1e-14 * old) {
            chronicle.stir();
        }
        smoke.arriving_ft3 = sent;
    }
}
