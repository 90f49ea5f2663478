//! Going in after the fallen and dragging them out (G1).

use bevy_ecs::prelude::*;

use super::fleeing::Refuges;
use super::walking::{Errand, Task, Ways, is_mobile};
use super::{Body, Condition, Creature};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, What};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rescue {
    /// The `who` of those to be brought out.
    victims: usize,
    /// Where to; the nearest fresh air if not stated.
    to: Option<usize>,
    /// The one that it is after or is dragging.
    victim: Option<usize>,
}

/// The action `Rescue`.
pub(crate) fn order(
    In((who, victims, to)): In<(usize, usize, Option<usize>)>,
    mut creatures: Query<(&Creature, &Body, &mut Errand)>,
    dungeon: Res<Dungeon>,
) {
    for entity in dungeon.who(who) {
        let (creature, body, mut errand) = creatures.get_mut(entity).expect(SPAWNED);
        if is_mobile(creature, body, &dungeon) && !matches!(errand.task, Task::Rescue(_)) {
            errand.start(Task::Rescue(Rescue { victims, to, victim: None }), (creature.place, Vec::new()));
        }
    }
}

/// Takes each rescuer that has stopped walking to its next stage: find someone, pick them up, put them down.
pub(crate) fn rescue(
    mut creatures: Query<(&mut Creature, &Body, &mut Errand)>,
    mut ways: Ways,
    refuges: Refuges,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let jobs = creatures.iter().filter_map(|(creature, _, errand)| match errand.task {
        Task::Rescue(job) => Some((creature.index, job, errand.is_walking())),
        _ => None,
    });
    let jobs: Vec<_> = jobs.collect();
    let mut claimed: foldhash::HashSet<usize> = jobs.iter().filter_map(|(_, job, _)| job.victim).collect();
    for (index, mut job, _) in jobs.into_iter().filter(|&(.., walking)| !walking) {
        chronicle.stir();
        let entity = |index: usize| dungeon.creature_entities[index];
        let (rescuer, able) =
            creatures.get(entity(index)).map(|(one, body, _)| (one.clone(), body.can_act())).expect(SPAWNED);
        let needs_help = |creature: &Creature, body: &Body| {
            let safe = job.to.map_or_else(|| refuges.is_fresh(creature.place, &rescuer), |to| to == creature.place);
            matches!(body.condition, Condition::Helpless | Condition::Unconscious) && creature.bearer.is_none() && !safe
        };
        if let Some(victim) = job.victim.take() {
            let (mut creature, body, _) = creatures.get_mut(entity(victim)).expect(SPAWNED);
            if creature.bearer.take_if(|bearer| *bearer == index).is_some() {
                body.tell(What::Rescued { by: index }, &mut chronicle);
            } else {
                claimed.remove(&victim);
            }
        }
        let mut fallen = foldhash::HashMap::default();
        for &victim in dungeon.sets[job.victims].iter().filter(|victim| able && !claimed.contains(victim)) {
            let (creature, body, _) = creatures.get(entity(victim)).expect(SPAWNED);
            if needs_help(creature, body) {
                fallen.entry(creature.place).or_insert(victim);
            }
        }
        let mut route = ways.way_to_nearest(&rescuer, |place| fallen.contains_key(&place));
        if let Some((place, vents)) = &route {
            let victim = fallen[place];
            job.victim = Some(victim);
            claimed.insert(victim);
            if vents.is_empty() {
                route = ways.way_to_nearest(&rescuer, |place| {
                    job.to.map_or_else(|| refuges.is_fresh(place, &rescuer), |to| to == place)
                });
                creatures.get_mut(entity(victim)).expect(SPAWNED).0.bearer = route.is_some().then_some(index);
            }
        }
        let (.., mut errand) = creatures.get_mut(entity(index)).expect(SPAWNED);
        match route {
            Some(route) => errand.start(Task::Rescue(job), route),
            None => errand.give_up(),
        }
    }
}
