//! Heavy gas does not mix up a shaft (G7), but it does pour down one.

use bevy_ecs::prelude::*;

use super::{Airflow, Atmosphere, Gases};
use crate::engine::{Change, Context, Kind, RuleDef, bits};

/// A smaller difference in share does not move.
const LEVEL: f64 = 1e-12;

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Place, sink)
        .on(&[Change::AirLevel, Change::Airflow, Change::Gases])
        .once_a_minute()
}

fn sink(mut cx: Context, mut atmosphere: Atmosphere, airflow: Res<Airflow>, gases: Res<Gases>) {
    if gases.heavy == 0 {
        return;
    }
    let layout = airflow.layout();
    let ways = cx.due().flat_map(|(place, _)| layout.ways_of(place));
    let open_shafts = ways.filter(|&(vent, way)| {
        way.is_shaft()
            && airflow.vents[vent].mixing_cfm > 0.0
            && !way.ends.contains(&layout.outside)
    });
    let mut shafts: Vec<_> = open_shafts.map(|(vent, way)| (vent, way.ends)).collect();
    shafts.sort_unstable();
    shafts.dedup();

    // Each room, gas, and the cubic feet that it gains. All are worked out before any is applied.
    let mut gains = Vec::new();
    for (vent, [below, above]) in shafts {
        let per_ft3 = 1.0 / airflow.volume_ft3(below) + 1.0 / airflow.volume_ft3(above);
        // As with smoke, sharing the move among a room's vents rules out overshoot.
        let crowding = layout
            .vents_of(below)
            .len()
            .max(layout.vents_of(above).len()) as f64;
        let exchanged_ft3 =
            (-libm::expm1(-airflow.vents[vent].mixing_cfm * per_ft3)).min(1.0 / crowding) / per_ft3;
        for gas in bits(gases.heavy) {
            let [lower, upper] = [below, above]
                .map(|room| atmosphere.of(&cx, room).map_or(0.0, |air| air.share(gas)));
            if upper - lower > LEVEL {
                let ft3 = (upper - lower) * exchanged_ft3;
                gains.extend([(below, gas, ft3), (above, gas, -ft3)]);
            }
            // Nothing can pour before one of the rooms passes the share halfway between them.
            let between = (lower + upper) / 2.0;
            for (room, low, high) in [
                (below, between - LEVEL / 2.0, f64::MAX),
                (above, f64::MIN, between + LEVEL / 2.0),
            ] {
                atmosphere
                    .of(&cx, room)
                    .into_iter()
                    .for_each(|mut air| air.watch_gas(gas, low, high));
            }
        }
    }
    for (room, gas, ft3) in gains {
        let Some(mut air) = atmosphere.of(&cx, room) else {
            continue;
        };
        let share = (air.share(gas) + ft3 / airflow.volume_ft3(room)).clamp(0.0, 1.0);
        air.set_share(gas, share);
        air.altered(&mut cx);
    }
}
