//! Running from bad air, or lying under it (C3).

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use blackdamp_scenario::Reaction;

use super::walking::{Errand, Route, Task, Ways, is_mobile};
use super::{Body, Breathing, Creature};
use crate::air::Air;
use crate::dungeon::SPAWNED;
use crate::gas::reaching;
use crate::smoke::Smoke;
use crate::water::Water;
use crate::{Cause, Chronicle, Dungeon, What};

/// Judges places as a creature standing in them would.
#[derive(SystemParam)]
pub(crate) struct Refuges<'w, 's> {
    places: Query<'w, 's, (&'static Air, &'static Smoke, &'static Water)>,
    dungeon: Res<'w, Dungeon>,
}

impl Refuges<'_, '_> {
    pub fn is_fresh(&self, place: usize, creature: &Creature) -> bool {
        let (air, smoke, water) = self.places.get(self.dungeon.place_entities[place]).expect(SPAWNED);
        let height_ft = self.dungeon.height_ft(place);
        let gases =
            reaching(air.dangerous & self.dungeon.catalogue.harmful, creature.height_ft.min(height_ft), &self.dungeon);
        !air.spent
            && !water.is_too_deep_for(creature, &self.dungeon)
            && gases == 0
            && !smoke.reaches(creature.height_ft, height_ft)
    }
}

/// Whether its task leaves it free to run. Spent air does not drive a digger from the face, which is its way out.
fn heeds(errand: &Errand, trouble: Cause) -> bool {
    match errand.task {
        Task::Idle | Task::Trapped(_) => true,
        Task::Dig(_) => trouble != Cause::Suffocation && !errand.is_walking(),
        Task::Flee | Task::Go | Task::Rescue(_) => false,
    }
}

pub(crate) fn may_flee(creature: &Creature, body: &Body, dungeon: &Dungeon) -> bool {
    dungeon.creatures[creature.index].reaction == Reaction::Flee && is_mobile(creature, body, dungeon)
}

pub(crate) fn flee(
    mut creatures: Query<(&mut Creature, &Body, &mut Breathing, &mut Errand)>,
    mut ways: Ways,
    refuges: Refuges,
    mut chronicle: ResMut<Chronicle>,
) {
    let (dungeon, now) = (&*refuges.dungeon, chronicle.now);
    // A crowd in one room shares one search.
    let mut nearest: foldhash::HashMap<(usize, u64), Option<Route>> = foldhash::HashMap::default();
    for (mut creature, body, mut breathing, mut errand) in &mut creatures {
        let trouble = breathing.troubled.take();
        let (here, was_trapped) = (creature.place, matches!(errand.task, Task::Trapped(_)));
        if (trouble.is_none() && !was_trapped && !creature.ducking) || !may_flee(&creature, body, dungeon) {
            continue;
        }
        if trouble.is_some() {
            errand.remember_trouble(here, now);
        } else if refuges.is_fresh(here, &creature) {
            if was_trapped && errand.troubles.iter().all(|old| old.last + dungeon.rules.turn < now) {
                errand.give_up();
            }
            if creature.ducking && errand.ducks.update(false, &chronicle).is_some() {
                creature.ducking = false;
                body.tell(What::StoodUp, &mut chronicle);
            }
            continue;
        }
        let changed = matches!(errand.task, Task::Trapped(epoch) if epoch != chronicle.epoch);
        if !changed && !trouble.is_some_and(|trouble| heeds(&errand, trouble)) {
            continue;
        }

        let shuns = |place: usize| {
            let lately = |last| last + dungeon.rules.turn >= now;
            let mut troubles = errand.troubles.iter().filter(|old| old.place == place);
            troubles.any(|old| lately(old.last) || old.times_fled > dungeon.rules.most_returns)
        };
        let chosen = dungeon.creatures[creature.index].flee_to.as_ref().map(|to| to.index);
        let route = chosen
            .filter(|&to| to != here && !shuns(to))
            .and_then(|to| ways.way_to_nearest(&creature, |place| place == to));
        let route = route.or_else(|| match nearest_refuge(&creature, &mut ways, &refuges, &mut nearest) {
            Some((to, _)) if shuns(to) => ways.way_to_nearest(&creature, |place| {
                place != here && !shuns(place) && refuges.is_fresh(place, &creature)
            }),
            route => route,
        });
        match route {
            Some(route) => {
                errand.remember_trouble(here, now).times_fled += 1;
                body.tell(What::Fled { to: route.0 }, &mut chronicle);
                errand.start(Task::Flee, route);
            }
            None => {
                if !matches!(errand.task, Task::Dig(_)) {
                    errand.task = Task::Trapped(chronicle.epoch);
                }
                if breathing.in_smoke && creature.afloat_ft == 0.0 && !std::mem::replace(&mut creature.ducking, true) {
                    errand.ducks.update(true, &chronicle);
                    body.tell(What::LayDown, &mut chronicle);
                }
            }
        }
    }
}

fn nearest_refuge(
    creature: &Creature,
    ways: &mut Ways,
    refuges: &Refuges,
    known: &mut foldhash::HashMap<(usize, u64), Option<Route>>,
) -> Option<Route> {
    let (here, size) = (creature.place, creature.height_ft.to_bits());
    if let Some(route) = known.get(&(here, size)) {
        return route.clone();
    }
    let mut visited = Vec::new();
    let route = ways.way_to_nearest(creature, |place| {
        visited.push(place);
        place != here && refuges.is_fresh(place, creature)
    });
    if route.is_none() && !refuges.is_fresh(here, creature) {
        known.extend(visited.into_iter().map(|place| ((place, size), None)));
    }
    known.insert((here, size), route.clone());
    route
}

pub(crate) fn plan(
    creatures: Query<(&Creature, &Body, &Breathing, &Errand)>,
    refuges: Refuges,
    mut chronicle: ResMut<Chronicle>,
) {
    let dungeon = &*refuges.dungeon;
    for (creature, body, breathing, errand) in &creatures {
        let trapped = matches!(errand.task, Task::Trapped(_));
        let would_stand = creature.ducking && errand.ducks.may_end(&chronicle);
        if breathing.troubled.is_some() {
            return chronicle.stir();
        }
        if (would_stand || trapped) && may_flee(creature, body, dungeon) && refuges.is_fresh(creature.place, creature) {
            let calm_at = errand.troubles.iter().map(|old| old.last + dungeon.rules.turn + 1).max();
            chronicle.need(calm_at.filter(|_| !would_stand).unwrap_or(0));
        }
    }
}
