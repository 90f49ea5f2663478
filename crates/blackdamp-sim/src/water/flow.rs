//! Water finding its level (U3).

use bevy_ecs::prelude::*;
use blackdamp_flow::graph;
use blackdamp_flow::level::{self, Basin, Spill, Weir};
use blackdamp_scenario::{Opening, Round, Rulebook};

use super::Water;
use crate::engine::{Change, Context, Kind, RuleDef};
use crate::place::{Layout, Vent, Way};

fn weir(vent: &Vent, way: &Way, outside: usize, rules: &Rulebook) -> Option<Weir> {
    let share = vent.open_share(way, rules);
    let Opening {
        width_ft,
        height_ft,
        sill_ft,
        ..
    } = vent.opening(way, rules).filter(|_| share > 0.0)?;
    // Stairs and a low-lying mouth lead up to the surface, so only a full room drains by them.
    let uphill = way.ends.contains(&outside) && (vent.stairs || vent.low_lying);
    let crest_ft = if uphill {
        f64::MAX
    } else {
        sill_ft[0].max(sill_ft[1])
    };
    Some(Weir {
        ends: way.ends,
        crest_ft,
        span_ft: height_ft,
        ft3_per_ft: rules.spill_speed * width_ft * share,
        crowding: 1.0,
    })
}

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::World, flow)
        .on(&[Change::Water])
        .hears(&[Change::Vent, Change::Layout])
        .keeps_resource::<Minute>()
}

/// The last round of the minute whose flows have been worked out.
#[derive(Resource, Clone, Default)]
struct Minute {
    ends: Round,
}

/// Flows are worked out for a minute at a time, and the water then rises or falls evenly through that minute.
///
/// Water that moves is announced, which brings this rule back in the next round.
fn flow(
    mut cx: Context,
    mut rooms: Query<(Entity, &mut Water)>,
    vents: Query<&Vent>,
    layout: Res<Layout>,
    mut minute: ResMut<Minute>,
) {
    if cx.now > minute.ends {
        if !plan_minute(&mut cx, &mut rooms, &vents, &layout) {
            return;
        }
        minute.ends = cx.now + cx.rules.round.minute() - 1;
    }
    if cx.rules.round.minute() > 1 {
        let rounds_left = (minute.ends + 1 - cx.now) as f64;
        for (entity, mut water) in rooms
            .iter_mut()
            .filter(|(_, water)| water.still_to_rise_ft != 0.0)
        {
            let rise_ft = water.still_to_rise_ft / rounds_left;
            water.depth_ft = (water.depth_ft + rise_ft).max(0.0);
            water.still_to_rise_ft -= rise_ft;
            cx.roster
                .id(Kind::Place, entity)
                .inspect(|&place| cx.notify(Change::Water, place));
        }
        cx.wake_next_round(0);
    }
}

/// Returns whether any water moves.
fn plan_minute(
    cx: &mut Context,
    rooms: &mut Query<(Entity, &mut Water)>,
    vents: &Query<&Vent>,
    layout: &Layout,
) -> bool {
    if rooms.iter().all(|(_, water)| water.is_dry()) {
        return false;
    }
    let (roster, rules) = (cx.roster, cx.rules);
    let room_of = |entity: Entity| {
        roster
            .id(Kind::Place, entity)
            .and_then(|place| Some((place, layout.room(place)?)))
    };
    let mut basins = vec![Basin::SINK; layout.place_count()];
    let mut gains = vec![0.0; layout.place_count()];
    for (entity, water) in rooms.iter() {
        let Some((place, room)) = room_of(entity) else {
            continue;
        };
        basins[place] = Basin {
            area_ft2: room.shape.floor_ft2,
            base_ft: room.elevation_ft,
            depth_ft: water.depth_ft,
            full_ft: room.shape.height_ft,
        };
        gains[place] = water.spring_cfm + water.runoff_ft3;
    }
    let weir = |(id, way)| {
        weir(
            vents.get(roster.get(Kind::Vent, id)).ok()?,
            way,
            layout.outside,
            rules,
        )
    };
    let mut weirs: Vec<Weir> = layout.ways().filter_map(weir).collect();
    level::crowd(&mut weirs, layout.place_count(), layout.outside);
    spill(&weirs, &basins, &mut gains, rules.level_within);
    let through = through_full_rooms(&weirs, &basins, &mut gains, rules.level_within);
    spill(&through, &basins, &mut gains, rules.level_within);
    let mut any_moves = false;
    for (entity, mut water) in rooms.iter_mut() {
        let Some((place, _)) = room_of(entity) else {
            continue;
        };
        let Basin {
            area_ft2,
            depth_ft,
            full_ft,
            ..
        } = basins[place];
        let now_ft = (depth_ft + gains[place] / area_ft2).clamp(0.0, full_ft);
        // Runoff will not last, so a level that it holds steady is not at rest.
        let moving = (now_ft - depth_ft).abs() > 1e-12 || water.runoff_ft3 > 0.0;
        if moving || water.moving {
            water.runoff_ft3 = 0.0;
            match (moving, rules.round.minute()) {
                (false, _) => {}
                (true, 1) => water.depth_ft = now_ft,
                (true, _) => water.still_to_rise_ft = now_ft - depth_ft,
            }
            any_moves |= moving;
            water.moving = moving;
            cx.notify(Change::Water, place);
        }
    }
    cx.listen(0);
    any_moves
}

fn spill(weirs: &[Weir], basins: &[Basin], gains: &mut [f64], within_ft: f64) {
    for Spill { from, to, ft3 } in weirs
        .iter()
        .filter_map(|weir| weir.spill(weir.ends.map(|end| basins[end]), within_ft))
    {
        gains[from] -= ft3;
        gains[to] += ft3;
    }
}

/// Full rooms cannot rise, so they act as pipes. For each joined set of them this gives a weir from its highest
/// neighbour to its lowest, and sends to the lowest too whatever its springs bring beyond its leaks.
fn through_full_rooms(
    weirs: &[Weir],
    basins: &[Basin],
    gains: &mut [f64],
    within_ft: f64,
) -> Vec<Weir> {
    let is_full = |place: usize| {
        basins[place].depth_ft > 0.0 && basins[place].full_ft - basins[place].depth_ft < within_ft
    };
    let full: Vec<usize> = (0..basins.len()).filter(|&room| is_full(room)).collect();
    if full.is_empty() {
        return Vec::new();
    }
    let pipe = graph::groups(
        basins.len(),
        weirs
            .iter()
            .filter(|weir| weir.ends.iter().all(|&end| is_full(end)))
            .map(|weir| weir.ends.into()),
    );
    let sides = weirs.iter().flat_map(|weir| {
        [
            (weir.ends[0], weir.ends[1], weir),
            (weir.ends[1], weir.ends[0], weir),
        ]
    });
    let mouths = graph::Lists::new(
        basins.len(),
        sides
            .filter(|&(inner, outer, _)| is_full(inner) && !is_full(outer))
            .map(|(inner, outer, weir)| (pipe[inner], (outer, weir))),
    );
    let head = |&&(place, weir): &&(usize, &Weir)| basins[place].level_ft().max(weir.crest_ft);
    let lowest = |pipe: usize| {
        mouths
            .of(pipe)
            .iter()
            .min_by(|a, b| head(a).total_cmp(&head(b)))
    };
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
        lowest(pipe)
            .into_iter()
            .for_each(|&(outlet, _)| gains[outlet] += ft3);
    }
    let joined = (0..basins.len()).filter_map(|pipe| {
        let covered = mouths
            .of(pipe)
            .iter()
            .filter(|(place, weir)| basins[*place].level_ft() > weir.crest_ft);
        let (&(high, inlet), &(low, outlet)) = (
            covered.max_by(|a, b| head(a).total_cmp(&head(b)))?,
            lowest(pipe)?,
        );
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
