//! Smoke rising up shafts and spilling under lintels (S4).

use bevy_ecs::prelude::*;
use blackdamp_flow::level::{Basin, Spill};

use super::{Flue, Settling, Smoke};
use crate::air::{Airflow, Room};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon};

/// A place's layer upside down, as levelling sees it.
fn basin(dungeon: &Dungeon, place: usize, depth_ft: f64) -> Basin {
    match dungeon.rooms.get(place) {
        Some(room) => {
            let full_ft = room.shape.height_ft;
            Basin { area_ft2: room.shape.floor_ft2, base_ft: -(room.elevation + full_ft), depth_ft, full_ft }
        }
        None => Basin::SINK,
    }
}

/// What goes up each shaft. Shafts share a room's smoke, and the space above, in proportion to their size.
fn rising(flues: &[Flue], basins: &[Basin]) -> Vec<Spill> {
    let smoky = || flues.iter().filter(|flue| basins[flue.below].depth_ft > 0.0 && flue.most_ft3 > 0.0);
    let mut totals: foldhash::HashMap<usize, [f64; 2]> = foldhash::HashMap::default();
    for flue in smoky() {
        totals.entry(flue.below).or_default()[0] += flue.most_ft3;
        totals.entry(flue.above).or_default()[1] += flue.most_ft3;
    }
    let spill = |flue: &Flue| {
        let (below, above) = (basins[flue.below], basins[flue.above]);
        let offered = below.depth_ft * below.area_ft2 / totals[&flue.below][0];
        let share = offered.min(above.spare_ft3() / totals[&flue.above][1]).min(1.0);
        Spill { from: flue.below, to: flue.above, ft3: flue.most_ft3 * share }
    };
    smoky().map(spill).filter(|spill| spill.ft3 > 0.0).collect()
}

/// Fills `basins` with each place's layer, at the depth that `depth_ft` gives. Returns whether there is any smoke.
fn survey<'a>(
    basins: &mut Vec<Basin>,
    dungeon: &Dungeon,
    rooms: impl Iterator<Item = (&'a Room, &'a Smoke)>,
    depth_ft: impl Fn(&Smoke) -> f64,
) -> bool {
    if basins.is_empty() {
        basins.extend((0..=dungeon.outside()).map(|place| basin(dungeon, place, 0.0)));
    }
    rooms.fold(false, |any, (room, smoke)| {
        basins[room.index].depth_ft = depth_ft(smoke);
        any | (basins[room.index].depth_ft > 0.0)
    })
}

fn levelling<'a>(airflow: &'a Airflow, basins: &'a [Basin], dungeon: &'a Dungeon) -> impl Iterator<Item = Spill> {
    let smoky =
        airflow.smoke(dungeon).weirs.iter().filter(|weir| weir.ends.iter().any(|&end| basins[end].depth_ft > 0.0));
    smoky.filter_map(|weir| weir.spill(weir.ends.map(|end| basins[end]), dungeon.rules.level_within))
}

pub(crate) fn spill(
    mut rooms: Query<(&Room, &mut Smoke)>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut basins: Local<Vec<Basin>>,
    mut moves: Local<Vec<(Spill, f64, Settling)>>,
) {
    if !survey(&mut basins, &dungeon, rooms.iter(), |smoke| smoke.depth_ft) {
        return;
    }
    for up_shafts in [true, false] {
        let laden = |spill: Spill| {
            let (_, smoke) = rooms.get(dungeon.place_entities[spill.from]).expect(SPAWNED);
            (spill, smoke.density, smoke.settling.clone())
        };
        if up_shafts {
            moves.extend(rising(&airflow.smoke(&dungeon).flues, &basins).into_iter().map(laden));
        } else {
            moves.extend(levelling(&airflow, &basins, &dungeon).map(laden));
        }
        // Everything leaves before anything arrives, so that no vent goes first.
        for &(Spill { from, ft3, .. }, ..) in moves.iter() {
            let (_, mut smoke) = rooms.get_mut(dungeon.place_entities[from]).expect(SPAWNED);
            let left_ft = smoke.depth_ft - ft3 / basins[from].area_ft2;
            smoke.depth_ft = if left_ft < 1e-12 { 0.0 } else { left_ft };
            basins[from].depth_ft = smoke.depth_ft;
        }
        for (Spill { to, ft3, .. }, density, settling) in moves.drain(..) {
            if let (true, Ok((_, mut smoke))) = (ft3 > 0.0, rooms.get_mut(dungeon.place_entities[to])) {
                smoke.mix_in(ft3 / basins[to].area_ft2, density);
                smoke.settling.merge(&settling);
                basins[to].depth_ft = smoke.depth_ft;
            }
        }
    }
}

pub(crate) fn plan(
    rooms: Query<(&Room, &Smoke)>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut chronicle: ResMut<Chronicle>,
    mut basins: Local<Vec<Basin>>,
) {
    if !survey(&mut basins, &dungeon, rooms.iter(), |smoke| smoke.depth_ft + smoke.feed_ft) {
        return;
    }
    if levelling(&airflow, &basins, &dungeon).next().is_some()
        || !rising(&airflow.smoke(&dungeon).flues, &basins).is_empty()
    {
        return chronicle.stir();
    }
    // Nothing moves next round. Layers only deepen while coasting, so none spills before it passes both the
    // lintel and the layer beyond.
    let (now, within_ft) = (chronicle.now, dungeon.rules.level_within);
    for weir in &airflow.smoke(&dungeon).weirs {
        for [here, there] in [weir.ends, [weir.ends[1], weir.ends[0]]] {
            if basins[here].depth_ft > 0.0 && basins[there].full_ft - basins[there].depth_ft >= within_ft {
                let (_, smoke) = rooms.get(dungeon.place_entities[here]).expect(SPAWNED);
                let level_ft = weir.crest_ft.max(basins[there].level_ft()).max(basins[here].base_ft);
                chronicle.need(smoke.reaches_by(level_ft + within_ft - basins[here].base_ft, now));
            }
        }
    }
}
