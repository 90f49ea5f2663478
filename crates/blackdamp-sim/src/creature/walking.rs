//! Errands, and walking the routes that they need (C3).

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use blackdamp_scenario::{Round, VentState};
use smallvec::SmallVec;

use super::digging::Dig;
use super::rescue::Rescue;
use super::{Body, Condition, Creature};
use crate::air::Vent;
use crate::chronicle::Spell;
use crate::dungeon::SPAWNED;
use crate::paths::Paths;
use crate::{Chronicle, Dungeon, SLACK, What};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Task {
    #[default]
    Idle,
    Flee,
    /// It wants to flee, and found no way in this epoch.
    Trapped(u32),
    Go,
    Dig(Dig),
    Rescue(Rescue),
}

/// A room that has troubled a creature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trouble {
    pub place: usize,
    pub last: Round,
    pub times_fled: u32,
}

/// What a creature is trying to do.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Errand {
    pub task: Task,
    /// The vents still to pass, last first.
    route: Vec<usize>,
    to: usize,
    walked_ft: f64,
    pub troubles: SmallVec<[Trouble; 1]>,
    /// One that has had to lie down again and again stays down.
    pub ducks: Spell,
}

/// A destination and the vents on the way there, last first.
pub(crate) type Route = (usize, Vec<usize>);

impl Errand {
    pub fn is_walking(&self) -> bool {
        !self.route.is_empty()
    }

    pub fn start(&mut self, task: Task, (to, route): Route) {
        (self.task, self.to, self.route, self.walked_ft) = (task, to, route, 0.0);
    }

    pub fn give_up(&mut self) {
        self.task = Task::Idle;
        self.route.clear();
    }

    pub fn remember_trouble(&mut self, place: usize, now: Round) -> &mut Trouble {
        let at = self.troubles.iter().rposition(|trouble| trouble.place == place).unwrap_or_else(|| {
            self.troubles.push(Trouble { place, last: now, times_fled: 0 });
            self.troubles.len() - 1
        });
        self.troubles[at].last = now;
        &mut self.troubles[at]
    }
}

/// Finds routes that a creature can take.
#[derive(SystemParam)]
pub(crate) struct Ways<'w, 's> {
    pub dungeon: Res<'w, Dungeon>,
    vents: Query<'w, 's, &'static Vent>,
    paths: Local<'s, Paths>,
}

pub(crate) fn speed_ft(creature: &Creature, dungeon: &Dungeon) -> f64 {
    dungeon.creatures[creature.index].speed.unwrap_or(dungeon.species_of(creature.index).speed)
        * (1.0 - creature.slowed)
}

/// Whether it can set off by itself.
pub(crate) fn is_mobile(creature: &Creature, body: &Body, dungeon: &Dungeon) -> bool {
    body.can_act() && creature.bearer.is_none() && speed_ft(creature, dungeon) > 0.0
}

impl Ways<'_, '_> {
    pub fn vent(&self, index: usize) -> &Vent {
        self.vents.get(self.dungeon.vent_entities[index]).expect(SPAWNED)
    }

    pub fn way_to_nearest(&mut self, creature: &Creature, wanted: impl FnMut(usize) -> bool) -> Option<Route> {
        let Self { dungeon, vents, paths } = self;
        let open =
            |vent: usize| vents.get(dungeon.vent_entities[vent]).expect(SPAWNED).admits(dungeon, creature.height_ft);
        paths.way_to_nearest(dungeon, creature.place, open, wanted)
    }

    /// The vents on the shortest way outside, last first, if blocked vents that are `diggable` were open.
    pub fn way_out_by_digging(&mut self, creature: &Creature, diggable: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        let Self { dungeon, vents, paths } = self;
        let open = |index: usize| {
            let mut vent = vents.get(dungeon.vent_entities[index]).expect(SPAWNED).clone();
            if vent.state == VentState::Blocked && diggable(index) {
                vent.state = VentState::Open;
            }
            vent.admits(dungeon, creature.height_ft)
        };
        paths.way_to_nearest(dungeon, creature.place, open, |place| place == dungeon.outside()).map(|route| route.1)
    }

    /// One round's walk, which passes at most one vent. A way that has shut is searched for again.
    fn step(&mut self, creature: &mut Creature, body: &Body, errand: &mut Errand, chronicle: &mut Chronicle) {
        let Some(&next) = errand.route.last() else { return };
        if !self.vent(next).admits(&self.dungeon, creature.height_ft) {
            let to = errand.to;
            match self.way_to_nearest(creature, |place| place == to) {
                Some(route) => errand.start(errand.task, route),
                None if errand.task == Task::Flee => errand.start(Task::Trapped(u32::MAX), (to, Vec::new())),
                None => {
                    errand.give_up();
                    body.tell(What::Barred { to }, chronicle);
                }
            }
            return;
        }
        errand.walked_ft += speed_ft(creature, &self.dungeon);
        let crossing_ft = self.dungeon.crossing_ft(next);
        if errand.walked_ft >= crossing_ft - SLACK {
            errand.route.pop();
            errand.walked_ft = 0.0;
            enter(creature, body, self.dungeon.beyond(next, creature.place), chronicle);
            if errand.route.is_empty() && matches!(errand.task, Task::Flee | Task::Go) {
                errand.task = Task::Idle;
            }
        }
    }
}

pub(crate) fn enter(creature: &mut Creature, body: &Body, to: usize, chronicle: &mut Chronicle) {
    if creature.place != to {
        (creature.place, creature.ducking) = (to, false);
        body.tell(What::Moved { to }, chronicle);
    }
}

pub(crate) fn walk(
    mut creatures: Query<(&mut Creature, &Body, &mut Errand)>,
    mut ways: Ways,
    mut chronicle: ResMut<Chronicle>,
) {
    for (mut creature, body, mut errand) in creatures.iter_mut().filter(|(.., errand)| errand.is_walking()) {
        if is_mobile(&creature, body, &ways.dungeon) {
            ways.step(&mut creature, body, &mut errand, &mut chronicle);
            chronicle.stir();
        } else {
            errand.give_up();
        }
    }
}

/// The carried go where their bearers do. One that is dragged is dropped when it wakes or its bearer stops.
pub(crate) fn follow_bearers(
    mut creatures: Query<(&mut Creature, &Body, &Errand)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let carried: Vec<_> =
        creatures.iter().filter_map(|(creature, ..)| Some((creature.index, creature.bearer?))).collect();
    for (index, bearer) in carried {
        let entities = [index, bearer].map(|index| dungeon.creature_entities[index]);
        let [(mut creature, body, _), (bearer, _, errand)] = creatures.get_many_mut(entities).expect(SPAWNED);
        enter(&mut creature, body, bearer.place, &mut chronicle);
        let going = errand.is_walking() || matches!(errand.task, Task::Rescue(_));
        if dungeon.creatures[index].carried_by.is_none() && (body.can_act() || !going) {
            creature.bearer = None;
        }
    }
}

/// The actions `Move` and, when `by_fiat`, `Place`.
///
/// Movers take their first round's walk at once, and bring any of their number who have fallen beside them.
/// Where the map draws no way at all between two places, it has nothing to say, and they are simply put there.
pub(crate) fn send(
    In((who, to, by_fiat)): In<(usize, usize, bool)>,
    mut creatures: Query<(&mut Creature, &Body, &mut Errand)>,
    mut ways: Ways,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (mut routes, mut drawn, mut leaders) =
        (foldhash::HashMap::default(), foldhash::HashMap::default(), foldhash::HashMap::default());
    let mut fallen = Vec::new();
    for entity in dungeon.who(who) {
        let (mut creature, body, mut errand) = creatures.get_mut(entity).expect(SPAWNED);
        if body.condition == Condition::Dead || dungeon.creatures[creature.index].carried_by.is_some() {
            continue;
        }
        errand.give_up();
        let from = creature.place;
        let is_drawn = || {
            ways.paths
                .way_to_nearest(&dungeon, from, |vent| dungeon.vents[vent].opening.is_some(), |place| place == to)
                .is_some()
        };
        if by_fiat || !*drawn.entry(from).or_insert_with(is_drawn) {
            creature.bearer = None;
            enter(&mut creature, body, to, &mut chronicle);
        } else if !is_mobile(&creature, body, &dungeon) {
            fallen.push(entity);
        } else {
            let search = || ways.way_to_nearest(&creature, |place| place == to);
            match routes.entry((from, creature.height_ft.to_bits())).or_insert_with(search).clone() {
                Some(route) if route.1.is_empty() => {}
                Some(route) => {
                    leaders.entry(from).or_insert(creature.index);
                    errand.start(Task::Go, route);
                    ways.step(&mut creature, body, &mut errand, &mut chronicle);
                }
                None => body.tell(What::Barred { to }, &mut chronicle),
            }
        }
    }
    for entity in fallen {
        let (mut creature, ..) = creatures.get_mut(entity).expect(SPAWNED);
        creature.bearer = leaders.get(&creature.place).copied().or(creature.bearer);
    }
}
