//! Finding the routes that a creature can take (C3).

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use blackdamp_scenario::VentState;

use super::Creature;
use crate::engine::{Context, InRoom, Kind};
use crate::place::{Layout, Passer, Paths, Route, Vent, Way};

/// The map does not say how far it is from one mouth to another, so any way underground counts as shorter.
const OVERLAND_FT: f64 = 1e7;

/// Someone who wants a route.
#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub id: usize,
    pub place: usize,
    pub bulk_ft: f64,
}

impl Walker {
    pub fn new(cx: &Context, id: usize, creature: &Creature, location: Option<&InRoom>) -> Self {
        Self {
            id,
            place: cx.place(location),
            bulk_ft: creature.bulk_ft(),
        }
    }
}

/// Finds routes that a creature can take.
#[derive(SystemParam)]
pub(crate) struct Ways<'w, 's> {
    pub layout: Res<'w, Layout>,
    vents: Query<'w, 's, &'static Vent>,
    paths: Local<'s, Paths>,
}

/// A vent and its geometry, if it is there and joins two places.
fn way_through<'a>(
    cx: &Context,
    layout: &'a Layout,
    vents: &'a Query<&Vent>,
    id: usize,
) -> Option<(&'a Way, &'a Vent)> {
    layout
        .way(id)
        .zip(vents.get(cx.entity(Kind::Vent, id)).ok())
}

/// How far it counts as, through a vent to a place.
fn walk_ft(layout: &Layout, vent: usize, to: usize) -> f64 {
    let goes_overland = layout.beyond(vent, to) == layout.outside;
    layout.crossing_ft(vent) + f64::from(goes_overland) * OVERLAND_FT
}

fn admits(
    cx: &Context,
    layout: &Layout,
    vents: &Query<&Vent>,
    vent: usize,
    walker: Walker,
) -> bool {
    way_through(cx, layout, vents, vent)
        .is_some_and(|(way, vent)| vent.admits(way, cx.rules, walker.bulk_ft))
}

impl Ways<'_, '_> {
    pub fn vent(&self, cx: &Context, id: usize) -> Option<&Vent> {
        self.vents.get(cx.entity(Kind::Vent, id)).ok()
    }

    pub fn way_to_nearest(
        &mut self,
        cx: &Context,
        walker: Walker,
        wanted: impl FnMut(usize) -> bool,
    ) -> Option<Route> {
        self.way_with_tolls(cx, walker, |_| Some(0.0), wanted)
    }

    /// Whether someone could pass all of these vents.
    pub fn admit(&self, cx: &Context, walker: Walker, vents: &[usize]) -> bool {
        vents
            .iter()
            .all(|&vent| admits(cx, &self.layout, &self.vents, vent, walker))
    }

    /// The way to the first place that is `wanted`, where `toll_ft` says how much further each place counts as, if it
    /// can be entered at all.
    pub fn way_with_tolls(
        &mut self,
        cx: &Context,
        walker: Walker,
        toll_ft: impl Fn(usize) -> Option<f64>,
        wanted: impl FnMut(usize) -> bool,
    ) -> Option<Route> {
        let Self {
            layout,
            vents,
            paths,
        } = self;
        let length = |vent: usize, to: usize| {
            admits(cx, layout, vents, vent, walker)
                .then(|| Some(walk_ft(layout, vent, to) + toll_ft(to)?))?
        };
        paths.way_to_nearest_by(layout, walker.place, length, wanted)
    }

    /// The shortest way outside, if blocked vents that are `diggable` were open.
    pub fn way_out_by_digging(
        &mut self,
        cx: &Context,
        walker: Walker,
        diggable: impl Fn(usize) -> bool,
    ) -> Option<Route> {
        let Self {
            layout,
            vents,
            paths,
        } = self;
        let length = |id: usize, to: usize| {
            let (way, vent) = way_through(cx, layout, vents, id)?;
            let mut vent = vent.clone();
            if vent.state == VentState::Blocked && diggable(id) {
                vent.state = VentState::Open;
            }
            vent.admits(way, cx.rules, walker.bulk_ft)
                .then(|| walk_ft(layout, id, to))
        };
        paths.way_to_nearest_by(layout, walker.place, length, |place| {
            place == layout.outside
        })
    }

    /// The way up through flooded rooms, by stairs and shafts, to the nearest place that `has_air`.
    pub fn way_up(
        &mut self,
        cx: &Context,
        swimmer: Walker,
        has_air: impl Fn(usize) -> bool,
    ) -> Option<Route> {
        let Self {
            layout,
            vents,
            paths,
        } = self;
        let who = Passer::Swimmer {
            height_ft: swimmer.bulk_ft,
        };
        let length = |id: usize, to: usize| {
            let (way, vent) = way_through(cx, layout, vents, id)?;
            (layout.rises_from(id, layout.beyond(id, to)) && vent.passes(who, way, cx.rules) > 0.0)
                .then_some(1.0)
        };
        paths.way_to_nearest_by(layout, swimmer.place, length, has_air)
    }

    /// Whether openings join two places, whatever their size or state.
    pub fn are_joined(&mut self, from: usize, to: usize) -> bool {
        let is_opening = |vent: usize| {
            self.layout
                .way(vent)
                .is_some_and(|way| way.opening.is_some())
        };
        self.paths
            .way_to_nearest(&self.layout, from, is_opening, |place| place == to)
            .is_some()
    }
}
