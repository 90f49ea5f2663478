//! Running from bad air, or lying under it (C3).

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use blackdamp_scenario::{Reaction, Round};

use super::walking::{Errand, Task, Walker, Ways};
use super::{Body, Breathing, Creature};
use crate::air::{Air, Gases};
use crate::engine::{Cause, Change, Context, Kind, Location, RuleDef, What, impl_link};
use crate::place::{Layout, Route};
use crate::smoke::{Smoke, depth_at};
use crate::water::Water;

/// The place that a creature runs for, in place of the nearest fresh air.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FleesTo(pub Entity);

impl_link!(FleesTo);

/// Judges places as a creature standing in them would.
#[derive(SystemParam)]
pub(crate) struct Refuges<'w, 's> {
    places: Query<'w, 's, (&'static Air, &'static Smoke, &'static Water)>,
    layout: Res<'w, Layout>,
    gases: Res<'w, Gases>,
}

impl Refuges<'_, '_> {
    pub fn is_fresh(&self, cx: &Context, place: usize, creature: &Creature) -> bool {
        let Ok((air, smoke, water)) = self.places.get(cx.entity(Kind::Place, place)) else {
            return false;
        };
        let height_ft = self.layout.height_ft(place);
        !air.spent
            && air.airless(&self.gases).is_none()
            && !creature.is_out_of_depth(water, cx.rules)
            && air.reaching(
                &self.gases,
                air.dangerous & self.gases.harmful,
                creature.height_ft.min(height_ft),
            ) == 0
            && !smoke.reaches(creature.height_ft, height_ft)
    }

    /// A round no later than the one in which a place's smoke comes down to a creature's height.
    fn smoky_by(&self, cx: &Context, place: usize, creature: &Creature) -> Round {
        let depth_ft = depth_at(creature.height_ft, self.layout.height_ft(place));
        self.places
            .get(cx.entity(Kind::Place, place))
            .map_or(Round::MAX, |(_, smoke, _)| smoke.reaches_by(depth_ft, cx))
    }
}

/// Whether its task leaves it free to run. Spent air does not drive a digger from the face, which is its way out.
fn heeds(errand: &Errand, trouble: Cause) -> bool {
    match errand.task {
        Task::Idle | Task::Trapped { .. } => true,
        Task::Dig(_) => trouble != Cause::Suffocation && !errand.is_walking(),
        Task::Flee | Task::Go | Task::Rescue(_) => false,
    }
}

impl Creature {
    pub(crate) fn may_flee(&self, body: &Body) -> bool {
        self.reaction == Reaction::Flee && self.is_mobile(body)
    }

    /// Has the creature with this id keep to the floor until the air above is fresh.
    pub(super) fn lie_down(&mut self, cx: &mut Context, id: usize, errand: &mut Errand) {
        self.ducking = true;
        errand.ducks.update(true, cx);
        cx.notify(Change::Creature, id);
    }
}

/// The nearest refuge from each place for each height, so that a crowd shares one search.
type KnownRefuges = foldhash::HashMap<(usize, u64), Option<Route>>;

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, flee)
        .on(&[Change::Trouble, Change::Errand])
        .hears(&[
            Change::Freed,
            Change::Moved,
            Change::Dungeon,
            Change::Gases,
            Change::AirState,
            Change::Smoke,
            Change::Water,
        ])
        .saves_link::<FleesTo>()
}

fn flee(
    mut cx: Context,
    mut creatures: Query<(
        &mut Creature,
        &Body,
        &mut Breathing,
        &mut Errand,
        Option<&FleesTo>,
        Location,
    )>,
    mut ways: Ways,
    refuges: Refuges,
    mut known: Local<KnownRefuges>,
) {
    let (turn, now) = (cx.rules.turn, cx.now);
    known.clear();
    let is_waiting = |creature: &Creature, errand: &Errand| {
        creature.ducking || matches!(errand.task, Task::Trapped { .. })
    };
    for (id, entity) in cx.due() {
        let Ok((mut creature, body, mut breathing, mut errand, flees_to, location)) =
            creatures.get_mut(entity)
        else {
            continue;
        };
        let trouble = breathing.troubled.take();
        if trouble.is_none() && !is_waiting(&creature, &errand) {
            continue;
        }
        let may_flee = creature.may_flee(body);
        if !(may_flee || (is_waiting(&creature, &errand) && creature.is_mobile(body))) {
            if is_waiting(&creature, &errand) && body.is_alive() {
                cx.listen(id);
            }
            continue;
        }
        let walker = Walker::new(&cx, id, &creature, location);
        let is_fresh = refuges.is_fresh(&cx, walker.place, &creature);
        let calm_at = |errand: &Errand| {
            errand
                .troubles
                .iter()
                .map(|old| old.last + turn + 1)
                .max()
                .unwrap_or(0)
        };
        if trouble.is_some() {
            errand.remember_trouble(walker.place, now);
        }
        let tries_again =
            matches!(errand.task, Task::Trapped { epoch } if epoch != Some(cx.epoch()));
        if trouble.is_none() && is_fresh {
            if matches!(errand.task, Task::Trapped { .. }) && calm_at(&errand) <= now {
                errand.give_up();
            }
            if creature.ducking && errand.ducks.update(false, &cx).is_some() {
                creature.ducking = false;
                body.tell(&mut cx, What::StoodUp);
                cx.notify(Change::Creature, id);
            }
        } else if may_flee
            && (tries_again || trouble.is_some_and(|trouble| heeds(&errand, trouble)))
        {
            let chosen = flees_to.and_then(|to| cx.roster.id(Kind::Place, to.0));
            match way_to_safety(
                &cx, walker, &creature, &errand, chosen, &mut ways, &refuges, &mut known,
            ) {
                Some(route) => {
                    errand.remember_trouble(walker.place, now).times_fled += 1;
                    body.tell(&mut cx, What::Fled { to: route.to });
                    errand.start(&mut cx, id, Task::Flee, route);
                }
                None => {
                    if !matches!(errand.task, Task::Dig(_)) {
                        errand.task = Task::Trapped {
                            epoch: Some(cx.epoch()),
                        };
                    }
                    if breathing.in_smoke && creature.afloat_ft == 0.0 && !creature.ducking {
                        creature.lie_down(&mut cx, id, &mut errand);
                        body.tell(&mut cx, What::LayDown);
                    }
                }
            }
        }
        if is_waiting(&creature, &errand) {
            cx.listen(id);
        }
        if is_waiting(&creature, &errand) && is_fresh {
            let stands_at = if creature.ducking && errand.ducks.may_end(&cx) {
                now
            } else {
                Round::MAX
            };
            let calm_at = if matches!(errand.task, Task::Trapped { .. }) {
                calm_at(&errand)
            } else {
                Round::MAX
            };
            cx.wake_at(
                id,
                stands_at
                    .min(calm_at)
                    .min(refuges.smoky_by(&cx, walker.place, &creature)),
            );
        }
    }
}

/// The way to the place that it has `chosen`, or else to the nearest fresh air, but not to anywhere that it shuns.
fn way_to_safety(
    cx: &Context,
    walker: Walker,
    creature: &Creature,
    errand: &Errand,
    chosen: Option<usize>,
    ways: &mut Ways,
    refuges: &Refuges,
    known: &mut KnownRefuges,
) -> Option<Route> {
    let here = walker.place;
    let shuns = |place: usize| {
        let mut troubles = errand.troubles.iter().filter(|old| old.place == place);
        troubles
            .any(|old| old.last + cx.rules.turn >= cx.now || old.times_fled > cx.rules.most_returns)
    };
    let chosen = chosen.filter(|&to| to != here && !shuns(to));
    let route = chosen.and_then(|to| ways.way_to_nearest(cx, walker, |place| place == to));
    route.or_else(
        || match nearest_refuge(cx, walker, creature, ways, refuges, known) {
            Some(route) if shuns(route.to) => ways.way_to_nearest(cx, walker, |place| {
                place != here && !shuns(place) && refuges.is_fresh(cx, place, creature)
            }),
            route => route,
        },
    )
}

fn nearest_refuge(
    cx: &Context,
    walker: Walker,
    creature: &Creature,
    ways: &mut Ways,
    refuges: &Refuges,
    known: &mut KnownRefuges,
) -> Option<Route> {
    let (here, size) = (walker.place, walker.height_ft.to_bits());
    if let Some(route) = known.get(&(here, size)) {
        return route.clone();
    }
    let mut visited = Vec::new();
    let route = ways.way_to_nearest(cx, walker, |place| {
        visited.push(place);
        place != here && refuges.is_fresh(cx, place, creature)
    });
    if route.is_none() && !refuges.is_fresh(cx, here, creature) {
        // Nowhere that it can reach is fresh, so the same holds from all of those places.
        known.extend(visited.into_iter().map(|place| ((place, size), None)));
    }
    known.insert((here, size), route.clone());
    route
}
