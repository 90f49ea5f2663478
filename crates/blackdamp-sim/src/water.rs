//! Water on the floor: finding its level, and what it covers (U3).

use bevy_ecs::prelude::*;
use blackdamp_flow::graph;
use blackdamp_flow::level::{self, Basin, Spill, Weir};
use blackdamp_scenario::Opening;

use crate::air::{Room, Vent};
use crate::creature::{Body, Breathing, Creature};
use crate::dungeon::SPAWNED;
use crate::fire::Fire;
use crate::{Cause, Chronicle, Dungeon, SLACK, Snuffed, Subject, What};

/// A room that is all but full keeps this share of its air, so that its equations stay finite.
const LEAST_AIR: f64 = 1e-3;

#[derive(Component, Clone, Debug, Default)]
pub struct Water {
    pub depth_ft: f64,
    /// From a `Flood`.
    pub spring_cfm: f64,
    /// What the weather and other hazards bring in the next round.
    pub(crate) runoff_ft3: f64,
    /// How far it has been told to have risen: in, over heads, to the roof.
    told: usize,
    moving: bool,
}

impl Water {
    pub(crate) fn new(depth_ft: f64) -> Self {
        Self { depth_ft, moving: depth_ft > 0.0, ..Self::default() }
    }

    pub(crate) fn air_share(&self, room: usize, dungeon: &Dungeon) -> f64 {
        (1.0 - self.depth_ft / dungeon.height_ft(room)).max(LEAST_AIR)
    }

    pub(crate) fn is_full(&self, room: usize, dungeon: &Dungeon) -> bool {
        self.depth_ft > 0.0 && dungeon.height_ft(room) - self.depth_ft < dungeon.rules.level_within
    }

    pub(crate) fn is_too_deep_for(&self, creature: &Creature, dungeon: &Dungeon) -> bool {
        self.depth_ft >= creature.height_ft * dungeon.rules.wading
    }
}

/// The action `Flood`.
pub(crate) fn flood(In((room, cfm)): In<(usize, f64)>, mut places: Query<&mut Water>, dungeon: Res<Dungeon>) {
    places.get_mut(dungeon.place_entities[room]).expect(SPAWNED).spring_cfm = cfm;
}

fn weir(vent: &Vent, dungeon: &Dungeon) -> Option<Weir> {
    let (spec, share) = (&dungeon.vents[vent.index], vent.open_share(dungeon));
    let Opening { width_ft, height_ft, sill_ft, .. } = vent.opening(dungeon).filter(|_| share > 0.0)?;
    // Stairs and a low-lying mouth lead up to the surface, so only a full room drains by them.
    let uphill = spec.ends().contains(&dungeon.outside()) && (spec.stairs || spec.low_lying);
    let crest_ft = if uphill { f64::MAX } else { sill_ft[0].max(sill_ft[1]) };
    Some(Weir {
        ends: spec.ends(),
        crest_ft,
        span_ft: height_ft,
        ft3_per_ft: dungeon.rules.spill_speed * width_ft * share,
        crowding: 1.0,
    })
}

pub(crate) fn flow(mut rooms: Query<(&Room, &mut Water)>, vents: Query<&Vent>, dungeon: Res<Dungeon>) {
    if rooms.iter().all(|(_, water)| water.depth_ft + water.spring_cfm + water.runoff_ft3 == 0.0 && !water.moving) {
        return;
    }
    let (outside, within_ft) = (dungeon.outside(), dungeon.rules.level_within);
    let (mut basins, mut gains) = (vec![Basin::SINK; outside + 1], vec![0.0; outside + 1]);
    for (room, water) in &rooms {
        let spec = &dungeon.rooms[room.index];
        basins[room.index] = Basin {
            area_ft2: spec.shape.floor_ft2,
            base_ft: spec.elevation,
            depth_ft: water.depth_ft,
            full_ft: spec.shape.height_ft,
        };
        gains[room.index] = water.spring_cfm + water.runoff_ft3;
    }
    let mut weirs: Vec<Weir> = vents.iter().filter_map(|vent| weir(vent, &dungeon)).collect();
    level::crowd(&mut weirs, outside);
    spill(&weirs, &basins, &mut gains, within_ft);
    let through = through_full_rooms(&weirs, &basins, &mut gains, within_ft);
    spill(&through, &basins, &mut gains, within_ft);
    for (room, mut water) in &mut rooms {
        let Basin { area_ft2, depth_ft, full_ft, .. } = basins[room.index];
        let now_ft = (depth_ft + gains[room.index] / area_ft2).clamp(0.0, full_ft);
        // Runoff will not last, so a level that it holds steady is not at rest.
        let moving = (now_ft - depth_ft).abs() > 1e-12 || water.runoff_ft3 > 0.0;
        // Touching the component at all has the airflow looked at again.
        if moving || water.moving {
            water.runoff_ft3 = 0.0;
            (water.depth_ft, water.moving) = (if moving { now_ft } else { depth_ft }, moving);
        }
    }
}

fn spill(weirs: &[Weir], basins: &[Basin], gains: &mut [f64], within_ft: f64) {
    for Spill { from, to, ft3 } in
        weirs.iter().filter_map(|weir| weir.spill(weir.ends.map(|end| basins[end]), within_ft))
    {
        gains[from] -= ft3;
        gains[to] += ft3;
    }
}

/// Full rooms cannot rise, so they act as pipes. For each joined set of them this gives a weir from its highest
/// neighbour to its lowest, and sends to the lowest too whatever its springs bring beyond its leaks.
fn through_full_rooms(weirs: &[Weir], basins: &[Basin], gains: &mut [f64], within_ft: f64) -> Vec<Weir> {
    let is_full =
        |place: usize| basins[place].depth_ft > 0.0 && basins[place].full_ft - basins[place].depth_ft < within_ft;
    let full: Vec<usize> = (0..basins.len()).filter(|&room| is_full(room)).collect();
    if full.is_empty() {
        return Vec::new();
    }
    let pipe = graph::groups(
        basins.len(),
        weirs.iter().filter(|weir| weir.ends.iter().all(|&end| is_full(end))).map(|weir| weir.ends.into()),
    );
    let sides = weirs.iter().flat_map(|weir| [(weir.ends[0], weir.ends[1], weir), (weir.ends[1], weir.ends[0], weir)]);
    let mouths = graph::Lists::new(
        basins.len(),
        sides
            .filter(|&(inner, outer, _)| is_full(inner) && !is_full(outer))
            .map(|(inner, outer, weir)| (pipe[inner], (outer, weir))),
    );
    let head = |&&(place, weir): &&(usize, &Weir)| basins[place].level_ft().max(weir.crest_ft);
    let lowest = |pipe: usize| mouths.of(pipe).iter().min_by(|a, b| head(a).total_cmp(&head(b)));
    let mut surplus = vec![0.0; basins.len()];
    for &room in &full {
        surplus[pipe[room]] += gains[room].max(0.0);
    }
    // Leaks are made good first, or the room would fill and fall by turns.
    for &room in &full {
        let made_good = surplus[pipe[room]].min((-gains[room]).max(0.0));
        surplus[pipe[room]] -= made_good;
        gains[room] = gains[room].min(0.0) + made_good;
    }
    for (pipe, ft3) in surplus.into_iter().enumerate() {
        lowest(pipe).into_iter().for_each(|&(outlet, _)| gains[outlet] += ft3);
    }
    let joined = (0..basins.len()).filter_map(|pipe| {
        let covered = mouths.of(pipe).iter().filter(|(place, weir)| basins[*place].level_ft() > weir.crest_ft);
        let (&(high, inlet), &(low, outlet)) = (covered.max_by(|a, b| head(a).total_cmp(&head(b)))?, lowest(pipe)?);
        (high != low).then(|| Weir {
            ends: [high, low],
            crest_ft: inlet.crest_ft.max(outlet.crest_ft),
            span_ft: inlet.span_ft.min(outlet.span_ft),
            ft3_per_ft: inlet.ft3_per_ft.min(outlet.ft3_per_ft),
            crowding: 2.0 * inlet.crowding.max(outlet.crowding),
        })
    });
    joined.collect()
}

/// Tells how far the water has risen, and closes the openings that it covers.
pub(crate) fn judge(
    mut rooms: Query<(&Room, &mut Water)>,
    mut vents: Query<&mut Vent>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (rules, mut wet) = (&dungeon.rules, false);
    for (room, mut water) in rooms.iter_mut().filter(|(_, water)| water.depth_ft > 0.0 || water.told > 0) {
        wet = true;
        let full = water.is_full(room.index, &dungeon);
        let marks =
            [water.depth_ft > 2.0 * rules.level_within, full || water.depth_ft >= rules.standing_head - SLACK, full];
        for (stage, what) in [What::Flooding, What::WaterAtHeads, What::Flooded].into_iter().enumerate() {
            if marks[stage] && water.told <= stage {
                water.told = stage + 1;
                chronicle.tell(Subject::Room(room.index), what);
            }
        }
        if water.told > 0 && water.depth_ft < rules.level_within {
            water.told = 0;
            chronicle.tell(Subject::Room(room.index), What::Drained);
        }
    }
    for mut vent in vents.iter_mut().filter(|vent| wet || vent.submerged) {
        let (ends, opening) = (dungeon.vents[vent.index].ends(), vent.opening(&dungeon));
        let covers = |side: usize| {
            let Ok((_, water)) = rooms.get(dungeon.place_entities[ends[side]]) else { return false };
            let top_ft = opening
                .filter(|opening| !opening.is_shaft)
                .map_or(f64::MAX, |opening| opening.sill_ft[side] + opening.height_ft);
            water.is_full(ends[side], &dungeon)
                || dungeon.rooms[ends[side]].elevation + water.depth_ft >= top_ft - SLACK
        };
        let submerged = covers(0) || covers(1);
        if vent.submerged != submerged {
            vent.submerged = submerged;
            if vent.told_submerged.update(submerged, &chronicle).is_some() {
                chronicle.tell(Subject::Vent(vent.index), if submerged { What::Submerged } else { What::Surfaced });
            }
        }
    }
}

/// Creatures wade, float or go under, and flames drown.
pub(crate) fn soak(
    mut creatures: Query<(&mut Creature, &Body, &mut Breathing)>,
    mut fires: Query<&mut Fire>,
    places: Query<&Water>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let water_in = |place: usize| places.get(dungeon.place_entities[place]).expect(SPAWNED);
    for (mut creature, body, mut breathing) in &mut creatures {
        let (water, was_under) = (water_in(creature.place), creature.under_water);
        if water.depth_ft == 0.0 && !was_under && creature.afloat_ft == 0.0 {
            continue;
        }
        let (deep, full) = (water.depth_ft >= dungeon.rules.drowns_in, water.is_full(creature.place, &dungeon));
        let floats = deep && !full && body.can_act() && dungeon.creatures[creature.index].swims;
        creature.afloat_ft = if floats { water.depth_ft } else { 0.0 };
        creature.under_water = full || (deep && !floats && water.depth_ft >= creature.head_ft(body, &dungeon) - SLACK);
        let under = creature.under_water;
        if under != was_under && body.is_alive() {
            chronicle.stir();
            if creature.told_under_water.update(under, &chronicle) == Some(true) {
                body.tell(What::UnderWater, &mut chronicle);
            }
        }
        if body.can_act() && water.moving && water.is_too_deep_for(&creature, &dungeon) {
            breathing.troubled = Some(Cause::Drowning);
        }
    }
    for mut fire in fires.iter_mut().filter(|fire| fire.lit) {
        let drowned = match &dungeon.fires[fire.index].carried_by {
            Some(bearer) => creatures.get(dungeon.creature_entities[bearer.index]).expect(SPAWNED).0.under_water,
            None => water_in(fire.place).depth_ft >= dungeon.rules.drowns_in,
        };
        if drowned {
            fire.snuff(Snuffed::Water, &mut chronicle);
        }
    }
}

/// Water that did not move in a round in which nothing else changed will not move in the next.
pub(crate) fn plan(places: Query<&Water>, mut chronicle: ResMut<Chronicle>) {
    if places.iter().any(|water| water.moving) {
        chronicle.stir();
    }
}
