//! Water on the floor: how far it has risen, and which openings it covers (U3).

pub(crate) mod flow;

use bevy_ecs::prelude::*;
use blackdamp_scenario::Rulebook;

use crate::engine::{Act, Change, Context, Kind, RuleDef, SLACK, Subject, What};
use crate::place::{Airspace, Layout, Place, Vent};

/// The water in a place.
#[derive(Component, Clone, Debug, Default)]
pub struct Water {
    /// Up from the floor.
    pub depth_ft: f64,
    /// What comes in, as from a `Flood`.
    pub spring_cfm: f64,
    /// What the weather and other hazards bring in the next minute.
    pub(crate) runoff_ft3: f64,
    /// How many stages of its rise have been told: coming in, over heads, and to the roof.
    told: usize,
    pub(crate) moving: bool,
    /// How much further it will have risen by the end of the present minute. The air already counts that.
    still_to_rise_ft: f64,
}

impl Water {
    /// Water that has yet to find its level.
    pub fn new(depth_ft: f64) -> Self {
        Self {
            depth_ft,
            moving: depth_ft > 0.0,
            ..Self::default()
        }
    }

    pub(crate) fn fills(&self, height_ft: f64, rules: &Rulebook) -> bool {
        self.depth_ft > 0.0 && height_ft - self.depth_ft < rules.level_within
    }

    /// As it will be at the end of the present minute. The air goes by this, so that its equations change only once a
    /// minute whatever the length of a round.
    fn as_it_will_be(&self) -> Self {
        Self {
            depth_ft: self.depth_ft + self.still_to_rise_ft,
            ..Self::default()
        }
    }

    /// Whether there is none, and none is coming or has just gone.
    fn is_dry(&self) -> bool {
        self.depth_ft + self.spring_cfm + self.runoff_ft3 == 0.0 && !self.moving
    }
}

/// Has water come into a room at this rate, until another `Flood` changes it.
#[derive(Clone, Copy, Debug)]
pub struct Flood {
    /// The room.
    pub room: Entity,
    /// The rate.
    pub cfm: f64,
}

pub(crate) fn flood(Act(mut cx, action): Act<Flood>, mut places: Query<&mut Water>) {
    if let (Some(place), Ok(mut water)) = (
        cx.roster.id(Kind::Place, action.room),
        places.get_mut(action.room),
    ) {
        water.spring_cfm = action.cfm;
        cx.notify(Change::Water, place);
    }
}

pub(crate) fn take_in_rule() -> RuleDef {
    RuleDef::new(Kind::Place, take_in)
        .on(&[Change::RoomEdited])
        .keeps::<Place, Water>()
}

/// Starts the rules on a room that arrives with water in it.
fn take_in(mut cx: Context, rooms: Query<&Water>) {
    for (place, entity) in cx.due() {
        if rooms.get(entity).is_ok_and(|water| !water.is_dry()) {
            cx.notify(Change::Water, place);
        }
    }
}

pub(crate) fn judge_rule() -> RuleDef {
    RuleDef::new(Kind::Place, judge).on(&[Change::Water])
}

/// Tells how far the water has risen, and takes its space from the air.
fn judge(mut cx: Context, mut rooms: Query<(&mut Water, &mut Airspace)>, layout: Res<Layout>) {
    let rules = cx.rules;
    for (place, entity) in cx.due() {
        let (Some(room), Ok((mut water, mut airspace))) =
            (layout.room(place), rooms.get_mut(entity))
        else {
            continue;
        };
        let full = water.fills(room.shape.height_ft, rules);
        let stages = [
            (water.depth_ft > 2.0 * rules.level_within, What::Flooding),
            (
                full || (water.depth_ft > 0.0 && water.depth_ft >= rules.standing_head - SLACK),
                What::WaterAtHeads,
            ),
            (full, What::Flooded),
        ];
        for (stage, (reached, what)) in stages.into_iter().enumerate() {
            if reached && water.told <= stage {
                water.told = stage + 1;
                cx.tell(Subject::Room(place), what);
            }
        }
        if water.told > 0 && !full && water.depth_ft < rules.level_within {
            water.told = 0;
            cx.tell(Subject::Room(place), What::Drained);
        }
        let water = water.as_it_will_be();
        let full = water.fills(room.shape.height_ft, rules);
        let flooded_share = water.depth_ft / room.shape.height_ft;
        if (flooded_share, full) != (airspace.flooded_share, airspace.is_full_of_water) {
            airspace.flooded_share = flooded_share;
            airspace.is_full_of_water = full;
            cx.notify(Change::Room, place);
            layout
                .vents_of(place)
                .iter()
                .for_each(|&vent| cx.notify(Change::Waterline, vent));
        }
    }
}

pub(crate) fn cover_rule() -> RuleDef {
    RuleDef::new(Kind::Vent, cover).on(&[Change::Waterline, Change::Vent, Change::Layout])
}

/// Closes to the air each opening that water covers at either end.
fn cover(mut cx: Context, mut vents: Query<&mut Vent>, rooms: Query<&Water>, layout: Res<Layout>) {
    for (id, entity) in cx.due() {
        let (Some(way), Ok(mut vent)) = (layout.way(id), vents.get_mut(entity)) else {
            continue;
        };
        let covers = |side: usize| {
            let place = way.ends[side];
            let water = rooms
                .get(cx.entity(Kind::Place, place))
                .ok()
                .map(Water::as_it_will_be)
                .filter(|water| water.depth_ft > 0.0);
            water.zip(layout.room(place)).is_some_and(|(water, room)| {
                let doorway = vent
                    .opening(way, cx.rules)
                    .filter(|opening| !opening.is_shaft);
                let top_ft = doorway.map_or(f64::MAX, |opening| {
                    opening.sill_ft[side] + opening.height_ft
                });
                water.fills(room.shape.height_ft, cx.rules)
                    || room.elevation_ft + water.depth_ft >= top_ft - SLACK
            })
        };
        let submerged = covers(0) || covers(1);
        if vent.submerged != submerged {
            vent.submerged = submerged;
            cx.notify_all(Change::Drivers);
            if vent.told_submerged.update(submerged, &cx).is_some() {
                cx.tell(
                    Subject::Vent(id),
                    if submerged {
                        What::Submerged
                    } else {
                        What::Surfaced
                    },
                );
            }
        }
    }
}
