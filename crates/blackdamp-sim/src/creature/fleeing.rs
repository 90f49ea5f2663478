//! Running from bad air, or lying under it (C3).

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use blackdamp_scenario::Reaction;

use super::walking::{Errand, Task, Walker, Ways};
use super::{Body, Breathing, Creature};
use crate::air::{Air, Airflow, Airways, Gases, Tracer};
use crate::engine::{Cause, Change, Context, Kind, Location, RuleDef, What, impl_link};
use crate::place::{Layout, Route};
use crate::smoke::{Smoke, Thickness};
use crate::water::Water;

/// The place that a creature runs for, in place of the nearest fresh air.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FleesTo(pub Entity);

impl_link!(FleesTo);

/// What a creature on the run is looking for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    OpenAir,
    FreshAir,
    /// Somewhere that does it no harm, though smoke may sting there.
    Respite,
}

/// Judges places as a creature standing in them would.
#[derive(SystemParam)]
pub(crate) struct Refuges<'w, 's> {
    places: Query<'w, 's, (&'static Air, &'static Smoke, &'static Water)>,
    layout: Res<'w, Layout>,
    gases: Res<'w, Gases>,
    airways: Res<'w, Airways>,
    airflow: Res<'w, Airflow>,
}

impl Refuges<'_, '_> {
    pub fn is_fresh(&self, cx: &Context, place: usize, creature: &Creature) -> bool {
        self.offers(cx, place, creature, Goal::FreshAir)
    }

    fn offers(&self, cx: &Context, place: usize, creature: &Creature, goal: Goal) -> bool {
        let too_thick = match goal {
            Goal::OpenAir => return place == self.layout.outside,
            Goal::FreshAir => Thickness::Stings,
            Goal::Respite => Thickness::Chokes,
        };
        let Ok((air, smoke, water)) = self.places.get(cx.entity(Kind::Place, place)) else {
            return false;
        };
        let height_ft = self.layout.height_ft(place);
        !air.spent
            && !air.heat.drives_out
            && air.airless(&self.gases).is_none()
            && !creature.is_out_of_depth(water, cx.rules)
            && air.reaching(
                &self.gases,
                air.dangerous & self.gases.harmful,
                creature.height_ft.min(height_ft),
            ) == 0
            && smoke.thickness(
                self.airways.share(Tracer::Haze, place, air),
                creature.height_ft,
                height_ft,
                cx.rules,
            ) < too_thick
    }

    fn has_layer(&self, cx: &Context, place: usize) -> bool {
        self.places
            .get(cx.entity(Kind::Place, place))
            .is_ok_and(|(_, smoke, _)| smoke.depth_ft > 0.0)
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
    pub(super) fn lie_down(&mut self, cx: &mut Context, id: usize) {
        self.ducking = true;
        cx.notify(Change::Creature, id);
    }
}

/// The nearest refuge from each place for each height and goal, so that a crowd shares one search.
type KnownRefuges = foldhash::HashMap<(usize, u64, Goal), Option<Route>>;

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, flee)
        .on(&[Change::Trouble, Change::Errand])
        .hears(&[
            Change::Freed,
            Change::Moved,
            Change::Dungeon,
            Change::Gases,
            Change::AirState,
            Change::Freshness,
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
            if creature.ducking {
                creature.ducking = false;
                body.tell(&mut cx, What::StoodUp);
                cx.notify(Change::Creature, id);
            }
        } else if may_flee
            && (tries_again || trouble.is_some_and(|trouble| heeds(&errand, trouble)))
        {
            let chosen = flees_to.and_then(|to| cx.roster.id(Kind::Place, to.0));
            // The smoke of a standing fire will follow it to the next room, and to the next.
            let is_smoked_out = refuges.airflow.has_hearth && breathing.stung_since.is_some();
            let goals = [
                is_smoked_out.then_some(Goal::OpenAir),
                Some(Goal::FreshAir),
                (!refuges.offers(&cx, walker.place, &creature, Goal::Respite))
                    .then_some(Goal::Respite),
            ];
            let mut search = Search {
                cx: &cx,
                walker,
                creature: &creature,
                ways: &mut ways,
                refuges: &refuges,
                known: &mut known,
            };
            match search.way_to_safety(&errand, chosen, goals.into_iter().flatten()) {
                Some(route) => {
                    if breathing.stung_since.is_some() && !breathing.in_smoke {
                        breathing.dashes_until = now + cx.rules.smoke_dash;
                    }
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
                    let is_dry = creature.afloat_ft == 0.0 && !creature.wades;
                    if breathing.in_smoke
                        && is_dry
                        && !creature.ducking
                        && refuges.has_layer(&cx, walker.place)
                    {
                        creature.lie_down(&mut cx, id);
                        body.tell(&mut cx, What::LayDown);
                    }
                }
            }
        }
        if is_waiting(&creature, &errand) {
            cx.listen(id);
        }
        if creature.ducking && is_fresh {
            cx.wake_next_round(id);
        } else if matches!(errand.task, Task::Trapped { .. }) && is_fresh {
            cx.wake_at(id, calm_at(&errand));
        }
    }
}

/// One creature's look for somewhere better.
struct Search<'a, 'c, 'w, 's, 'x, 't> {
    cx: &'a Context<'c>,
    walker: Walker,
    creature: &'a Creature,
    ways: &'a mut Ways<'w, 's>,
    refuges: &'a Refuges<'x, 't>,
    known: &'a mut KnownRefuges,
}

impl Search<'_, '_, '_, '_, '_, '_> {
    /// The way to the place that it has `chosen`, or else to the first of its goals that it can reach, but not to
    /// anywhere that it shuns.
    fn way_to_safety(
        &mut self,
        errand: &Errand,
        chosen: Option<usize>,
        mut goals: impl Iterator<Item = Goal>,
    ) -> Option<Route> {
        let Self {
            cx,
            walker,
            creature,
            refuges,
            ..
        } = *self;
        let here = walker.place;
        let shuns = |place: usize| {
            let mut troubles = errand.troubles.iter().filter(|old| old.place == place);
            troubles.any(|old| {
                old.last + cx.rules.turn >= cx.now || old.times_fled > cx.rules.most_returns
            })
        };
        let chosen = chosen.filter(|&to| to != here && !shuns(to));
        let route = chosen.and_then(|to| self.ways.way_to_nearest(cx, walker, |place| place == to));
        route.or_else(|| {
            goals.find_map(|goal| match self.nearest(goal) {
                Some(route) if shuns(route.to) => self.ways.way_to_nearest(cx, walker, |place| {
                    place != here && !shuns(place) && refuges.offers(cx, place, creature, goal)
                }),
                route => route,
            })
        })
    }

    fn nearest(&mut self, goal: Goal) -> Option<Route> {
        let Self {
            cx,
            walker,
            creature,
            refuges,
            ..
        } = *self;
        let (here, size) = (walker.place, walker.height_ft.to_bits());
        if let Some(route) = self.known.get(&(here, size, goal)) {
            return route.clone();
        }
        let mut visited = Vec::new();
        let route = self.ways.way_to_nearest(cx, walker, |place| {
            visited.push(place);
            place != here && refuges.offers(cx, place, creature, goal)
        });
        if route.is_none() && !refuges.offers(cx, here, creature, goal) {
            // Nowhere that it can reach will do, so the same holds from all of those places.
            self.known
                .extend(visited.into_iter().map(|place| ((place, size, goal), None)));
        }
        self.known.insert((here, size, goal), route.clone());
        route
    }
}
