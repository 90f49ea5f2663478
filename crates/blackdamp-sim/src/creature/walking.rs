//! Errands, and walking the routes that they need (C3).

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use blackdamp_scenario::{Round, VentState};
use smallvec::SmallVec;

use super::digging::Dig;
use super::rescue::Rescue;
use super::{Bearer, Body, Creature};
use crate::engine::{
    Act, Cause, Change, Context, InRoom, Kind, Location, RuleDef, SLACK, Subject, What,
};
use crate::place::{Layout, Passer, Paths, Route, Vent, Way};

/// The map does not say how far it is from one mouth to another, so any way underground counts as shorter.
const OVERLAND_FT: f64 = 1e7;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Task {
    #[default]
    Idle,
    Flee,
    /// It wants to flee, and has found no way since the dungeon was last disturbed, if that is still this epoch.
    Trapped {
        epoch: Option<u32>,
    },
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
    /// What is left of its way.
    pub route: Route,
    walked_ft: f64,
    pub troubles: SmallVec<[Trouble; 1]>,
    /// What last gave it reason to run.
    pub troubled_by: Option<Cause>,
    /// A door that it means to leave open, for someone who is still behind it.
    pub door_to_open: Option<usize>,
}

impl Errand {
    pub fn is_walking(&self) -> bool {
        !self.route.vents.is_empty()
    }

    /// Gives a new task to the creature with this id.
    pub fn start(&mut self, cx: &mut Context, id: usize, task: Task, route: Route) {
        self.task = task;
        self.route = route;
        self.walked_ft = 0.0;
        cx.notify(Change::Errand, id);
    }

    pub fn give_up(&mut self) {
        self.task = Task::Idle;
        self.route.vents.clear();
    }

    /// Ends the task of the creature with this id. If it put up with trouble for that, it now looks for a way out.
    pub fn finish(&mut self, cx: &mut Context, id: usize) {
        self.give_up();
        if self.troubled_by.is_some() {
            self.start(cx, id, Task::Trapped { epoch: None }, Route::default());
        }
    }

    pub fn remember_trouble(&mut self, place: usize, now: Round) -> &mut Trouble {
        let at = self
            .troubles
            .iter()
            .rposition(|trouble| trouble.place == place)
            .unwrap_or_else(|| {
                self.troubles.push(Trouble {
                    place,
                    last: now,
                    times_fled: 0,
                });
                self.troubles.len() - 1
            });
        self.troubles[at].last = now;
        &mut self.troubles[at]
    }
}

/// Someone who wants a route.
#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub id: usize,
    pub place: usize,
    pub height_ft: f64,
}

impl Walker {
    pub fn new(cx: &Context, id: usize, creature: &Creature, location: Option<&InRoom>) -> Self {
        Self {
            id,
            place: cx.place(location),
            height_ft: creature.height_ft,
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

fn admits(
    cx: &Context,
    layout: &Layout,
    vents: &Query<&Vent>,
    vent: usize,
    walker: Walker,
) -> bool {
    way_through(cx, layout, vents, vent)
        .is_some_and(|(way, vent)| vent.admits(way, cx.rules, walker.height_ft))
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
            let goes_overland = layout.beyond(vent, to) == layout.outside;
            admits(cx, layout, vents, vent, walker).then(|| {
                Some(
                    layout.crossing_ft(vent)
                        + toll_ft(to)?
                        + f64::from(goes_overland) * OVERLAND_FT,
                )
            })?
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
        let open = |id: usize| {
            let Some((way, vent)) = way_through(cx, layout, vents, id) else {
                return false;
            };
            let mut vent = vent.clone();
            if vent.state == VentState::Blocked && diggable(id) {
                vent.state = VentState::Open;
            }
            vent.admits(way, cx.rules, walker.height_ft)
        };
        paths.way_to_nearest(layout, walker.place, open, |place| place == layout.outside)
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
            height_ft: swimmer.height_ft,
        };
        let length = |id: usize, to: usize| {
            let (way, vent) = way_through(cx, layout, vents, id)?;
            (layout.rises_from(id, layout.beyond(id, to)) && vent.passes(who, way, cx.rules) > 0.0)
                .then_some(1.0)
        };
        paths.way_to_nearest_by(layout, swimmer.place, length, has_air)
    }

    /// Whether openings join two places, whatever their size or state.
    fn are_joined(&mut self, from: usize, to: usize) -> bool {
        let is_opening = |vent: usize| {
            self.layout
                .way(vent)
                .is_some_and(|way| way.opening.is_some())
        };
        self.paths
            .way_to_nearest(&self.layout, from, is_opening, |place| place == to)
            .is_some()
    }

    /// One round's walk, which passes at most one vent. Returns the place that it leads into, if it does.
    fn step(
        &mut self,
        cx: &mut Context,
        walker: Walker,
        pace_ft: f64,
        errand: &mut Errand,
    ) -> Option<usize> {
        let &next = errand.route.vents.last()?;
        let is_ahead = self
            .layout
            .way(next)
            .is_some_and(|way| way.ends.contains(&walker.place));
        if !is_ahead || !admits(cx, &self.layout, &self.vents, next, walker) {
            let to = errand.route.to;
            match self.way_to_nearest(cx, walker, |place| place == to) {
                Some(route)
                    if route.vents.is_empty() && matches!(errand.task, Task::Flee | Task::Go) =>
                {
                    errand.give_up()
                }
                Some(route) => errand.start(cx, walker.id, errand.task.clone(), route),
                None if errand.task == Task::Flee => errand.start(
                    cx,
                    walker.id,
                    Task::Trapped { epoch: None },
                    Route::default(),
                ),
                None => {
                    errand.give_up();
                    cx.tell(Subject::Creature(walker.id), What::Barred { to });
                }
            }
            return None;
        }
        errand.walked_ft += pace_ft
            * if errand.task == Task::Flee {
                cx.rules.fleeing_speed
            } else {
                1.0
            };
        if pace_ft == 0.0 || errand.walked_ft < self.layout.crossing_ft(next) - SLACK {
            return None;
        }
        errand.route.vents.pop();
        errand.walked_ft = 0.0;
        if !errand.is_walking() && matches!(errand.task, Task::Flee | Task::Go) {
            errand.task = Task::Idle;
        }
        Some(self.layout.beyond(next, walker.place))
    }
}

/// Moves a creature to another place. Its `InRoom` changes when the present system ends.
pub(crate) fn enter(
    cx: &mut Context,
    commands: &mut Commands,
    walker: Walker,
    creature: &mut Creature,
    to: usize,
) {
    if walker.place != to {
        creature.ducking = false;
        creature.arrived = cx.now;
        commands
            .entity(cx.entity(Kind::Creature, walker.id))
            .try_insert(InRoom(cx.entity(Kind::Place, to)));
        cx.tell(Subject::Creature(walker.id), What::Moved { to });
        cx.notify(Change::Moved, walker.id);
        cx.notify(Change::Creature, walker.id);
    }
}

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, walk)
        .on(&[Change::Errand])
        .hears(&[Change::Condition, Change::Freed])
        .keeps::<Creature, Errand>()
}

fn walk(
    mut cx: Context,
    mut creatures: Query<(&mut Creature, &Body, &mut Errand, Location)>,
    mut ways: Ways,
    mut commands: Commands,
) {
    for (id, entity) in cx.due() {
        let Ok((mut creature, body, mut errand, location)) = creatures.get_mut(entity) else {
            continue;
        };
        if matches!(errand.task, Task::Dig(_)) && creature.is_pinned(body) {
            cx.listen(id);
            continue;
        }
        if errand.is_walking() && !creature.is_mobile(body) {
            errand.give_up();
        }
        if errand.task != Task::Idle {
            creature.wake(&mut cx, id);
        }
        let walker = Walker::new(&cx, id, &creature, location);
        let pace_ft = creature.pace_ft(cx.rules);
        if let Some(to) = ways.step(&mut cx, walker, pace_ft, &mut errand) {
            enter(&mut cx, &mut commands, walker, &mut creature, to);
        }
        if errand.is_walking() {
            cx.wake_next_round(id);
        }
    }
}

/// Sends some creatures to a place.
///
/// They take their first round's walk at once, and bring any of their number who have fallen beside them. Where no
/// openings at all join the two places, the map has nothing to say, and they are simply put there.
#[derive(Clone, Debug)]
pub struct Move {
    /// The creatures.
    pub who: Vec<Entity>,
    /// A room, or the outside.
    pub to: Entity,
    /// Puts them there now, whatever is in the way.
    pub at_once: bool,
}

pub(crate) fn send(
    Act(mut cx, action): Act<Move>,
    mut creatures: Query<(&mut Creature, &Body, &mut Errand, Location)>,
    mut ways: Ways,
    mut commands: Commands,
) {
    let Some(to) = cx.roster.id(Kind::Place, action.to) else {
        return;
    };
    // A crowd in one place shares one search, and the first of it to set off drags the fallen.
    let mut joined = foldhash::HashMap::default();
    let mut routes = foldhash::HashMap::default();
    let mut leaders = foldhash::HashMap::default();
    let mut fallen = Vec::new();
    for (id, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        let Ok((mut creature, body, mut errand, location)) = creatures.get_mut(entity) else {
            continue;
        };
        if !body.is_alive() || matches!(creature.bearer, Bearer::Carries(_)) {
            continue;
        }
        errand.give_up();
        let walker = Walker::new(&cx, id, &creature, location);
        if action.at_once
            || !*joined
                .entry(walker.place)
                .or_insert_with(|| ways.are_joined(walker.place, to))
        {
            creature.bearer = Bearer::Nobody;
            cx.notify(Change::Freed, id);
            enter(&mut cx, &mut commands, walker, &mut creature, to);
        } else if !creature.is_mobile(body) {
            fallen.push((walker, entity));
        } else {
            creature.wake(&mut cx, id);
            let search = || ways.way_to_nearest(&cx, walker, |place| place == to);
            match routes
                .entry((walker.place, walker.height_ft.to_bits()))
                .or_insert_with(search)
                .clone()
            {
                Some(route) if route.vents.is_empty() => {}
                Some(route) => {
                    leaders.entry(walker.place).or_insert(id);
                    errand.start(&mut cx, id, Task::Go, route);
                    let pace_ft = creature.pace_ft(cx.rules);
                    if let Some(next) = ways.step(&mut cx, walker, pace_ft, &mut errand) {
                        enter(&mut cx, &mut commands, walker, &mut creature, next);
                    }
                }
                None => body.tell(&mut cx, What::Barred { to }),
            }
        }
    }
    for (walker, entity) in fallen {
        if let (Some(&leader), Ok((mut creature, ..))) =
            (leaders.get(&walker.place), creatures.get_mut(entity))
        {
            creature.bearer = Bearer::Drags(leader);
            cx.notify(Change::Borne, walker.id);
        }
    }
}
