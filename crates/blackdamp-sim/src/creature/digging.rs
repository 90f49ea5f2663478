//! Digging through rubble and rock (C5).

use bevy_ecs::prelude::*;
use blackdamp_scenario::harm::Value;
use blackdamp_scenario::{Dice, Round, Rule, Rulebook, Scope, VentState};

use super::walking::{Errand, Task, Walker, Ways};
use super::{Body, Creature};
use crate::engine::{Act, Change, Context, Kind, Location, Luck, RuleDef, SLACK, Subject, What};
use crate::place::{Layout, Rubble, Vent, Way};

/// A digger's task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dig {
    vent: usize,
    widen: bool,
    /// The end of its present turn at the face, if it has a place there.
    turn_ends: Option<Round>,
}

impl Dig {
    fn has_work(self, vent: &Vent, rubble: &Rubble) -> bool {
        rubble.is_diggable() && (vent.state == VentState::Blocked || self.widen)
    }
}

/// Sends some creatures to a vent, to open a crawlway through it.
#[derive(Clone, Debug)]
pub struct StartDigging {
    /// The diggers.
    pub who: Vec<Entity>,
    /// The vent.
    pub vent: Entity,
    /// They carry on past the crawlway until the whole opening is clear.
    pub widen: bool,
    /// Only those who are trapped dig, and only if this vent is the first thing to clear on their way out.
    pub to_escape: bool,
}

/// Whether a creature is trapped, and `vent` is the first that it must clear on its shortest way out. One that could
/// not get out by any digging would dig for air.
fn bars_escape(
    cx: &Context,
    vent: usize,
    walker: Walker,
    ways: &mut Ways,
    heaps: &Query<&Rubble>,
) -> bool {
    if ways
        .way_to_nearest(cx, walker, |place| place == cx.roster.outside)
        .is_some()
    {
        return false;
    }
    let is_diggable = |vent: usize| {
        heaps
            .get(cx.entity(Kind::Vent, vent))
            .is_ok_and(Rubble::is_diggable)
    };
    let route = ways.way_out_by_digging(cx, walker, is_diggable);
    let is_blocked = |vent: &usize| {
        ways.vent(cx, *vent)
            .is_some_and(|vent| vent.state == VentState::Blocked)
    };
    route.is_none_or(|route| route.vents.into_iter().rfind(is_blocked) == Some(vent))
}

pub(crate) fn start(
    Act(mut cx, action): Act<StartDigging>,
    mut creatures: Query<(&Creature, &Body, &mut Errand, Location)>,
    heaps: Query<&Rubble>,
    mut ways: Ways,
) {
    let Some(vent) = cx.roster.id(Kind::Vent, action.vent) else {
        return;
    };
    let (Some(&Way { ends, .. }), Some(face), Ok(rubble)) = (
        ways.layout.way(vent),
        ways.vent(&cx, vent).cloned(),
        heaps.get(action.vent),
    ) else {
        return;
    };
    let dig = Dig {
        vent,
        widen: action.widen || face.state != VentState::Blocked,
        turn_ends: None,
    };
    for (id, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        let Ok((creature, body, mut errand, location)) = creatures.get_mut(entity) else {
            continue;
        };
        let walker = Walker::new(&cx, id, creature, location);
        if action.to_escape && !bars_escape(&cx, vent, walker, &mut ways, &heaps) {
            continue;
        }
        let has_work = dig.has_work(&face, rubble);
        let is_at_it =
            matches!(errand.task, Task::Dig(old) if old.vent == vent && old.widen == dig.widen);
        let is_already_open = !has_work && dig.widen && !action.widen;
        let is_able =
            creature.mining_ft3[0] > 0.0 && (creature.is_mobile(body) || creature.is_pinned(body));
        if is_at_it || is_already_open || !is_able {
            continue;
        }
        match ways
            .way_to_nearest(&cx, walker, |place| ends.contains(&place))
            .filter(|_| has_work)
        {
            Some(route) => errand.start(&mut cx, id, Task::Dig(dig), route),
            None if action.to_escape => {}
            None => body.tell(&mut cx, What::CannotDig { vent }),
        }
    }
}

/// Has some creatures put down their tools.
#[derive(Clone, Debug)]
pub struct StopDigging {
    /// The diggers.
    pub who: Vec<Entity>,
}

pub(crate) fn stop(Act(_, action): Act<StopDigging>, mut errands: Query<&mut Errand>) {
    for entity in action.who {
        if let Some(mut errand) = errands
            .get_mut(entity)
            .ok()
            .filter(|errand| matches!(errand.task, Task::Dig(_)))
        {
            errand.give_up();
        }
    }
}

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, dig)
        .on(&[Change::Errand])
        .hears(&[
            Change::Creature,
            Change::Condition,
            Change::Freed,
            Change::Dungeon,
        ])
}

/// Every digger is kept running, so that each visit can count those who are at each face.
fn dig(
    mut cx: Context,
    mut creatures: Query<(&mut Creature, &Body, &mut Errand, &mut Luck, Location)>,
    mut vents: Query<(&mut Vent, &mut Rubble)>,
    layout: Res<Layout>,
    mut at_faces: Local<foldhash::HashMap<(usize, usize), u32>>,
) {
    let (rules, now) = (cx.rules, cx.now);
    at_faces.clear();
    let (mut waiting, mut worked) = (Vec::new(), Vec::new());
    for (id, entity) in cx.due() {
        let Ok((mut creature, body, mut errand, mut luck, location)) = creatures.get_mut(entity)
        else {
            continue;
        };
        let was_digging = std::mem::take(&mut creature.digging);
        let place = cx.place(location);
        if let Task::Dig(dig) = &mut errand.task
            && creature.is_pinned(body)
        {
            dig.turn_ends = None;
        } else if let Task::Dig(mut dig) = errand.task {
            let in_reach = layout
                .way(dig.vent)
                .is_some_and(|way| errand.is_walking() || way.ends.contains(&place));
            let face = vents.get_mut(cx.entity(Kind::Vent, dig.vent)).ok();
            // Those who come after the one that finishes the work still take their turn.
            let face = face
                .filter(|(vent, rubble)| dig.has_work(vent, rubble) || worked.contains(&dig.vent));
            if let Some((vent, mut rubble)) = face.filter(|_| in_reach && body.can_act()) {
                if dig.turn_ends == Some(now) {
                    if rubble.loose_ft > 0.0 {
                        let mut digger = Digger {
                            cx: &mut cx,
                            creature: &creature,
                            body,
                            luck: &mut luck,
                        };
                        rubble.loose_ft -= rules.harm().dig_per_turn.value(&mut digger).max(0.0);
                    } else if rubble.uncut || vent.state != VentState::Blocked {
                        rubble.solid_ft3 -= mined_in_a_turn(&creature, &vent, rules);
                    }
                    worked.push(dig.vent);
                    dig.turn_ends = Some(now + rules.turn);
                    errand.task = Task::Dig(dig);
                }
                creature.digging = dig.turn_ends.is_some();
                *at_faces.entry((dig.vent, place)).or_default() += u32::from(creature.digging);
                waiting.extend((!creature.digging).then_some((id, entity)));
                cx.wake_at(id, dig.turn_ends.unwrap_or(Round::MAX));
                cx.keep_running(id);
            } else {
                errand.give_up();
            }
        }
        if creature.digging != was_digging {
            cx.notify(Change::Creature, id);
        }
        if matches!(errand.task, Task::Dig(_)) {
            cx.listen(id);
        }
    }
    worked.sort_unstable();
    worked.dedup();
    for id in worked {
        if let (Some(way), Ok((mut vent, mut rubble))) =
            (layout.way(id), vents.get_mut(cx.entity(Kind::Vent, id)))
        {
            break_through(&mut cx, id, way, &mut vent, &mut rubble);
        }
    }
    // Those who are waiting step up to the face, in order, while there is room.
    for (id, entity) in waiting {
        let Ok((mut creature, body, mut errand, _, location)) = creatures.get_mut(entity) else {
            continue;
        };
        let Task::Dig(dig) = errand.task else {
            continue;
        };
        let at_face = at_faces.entry((dig.vent, cx.place(location))).or_default();
        let has_work = || {
            vents
                .get(cx.entity(Kind::Vent, dig.vent))
                .is_ok_and(|(vent, rubble)| dig.has_work(vent, rubble))
        };
        if *at_face < rules.diggers_per_end && !errand.is_walking() && has_work() {
            *at_face += 1;
            creature.digging = true;
            // This round is its first.
            errand.task = Task::Dig(Dig {
                turn_ends: Some(now + (rules.turn - 1).max(1)),
                ..dig
            });
            body.tell(&mut cx, What::Digging { vent: dig.vent });
            cx.notify(Change::Creature, id);
        }
    }
}

/// What the formula for digging can see.
struct Digger<'a, 'c> {
    cx: &'a mut Context<'c>,
    creature: &'a Creature,
    body: &'a Body,
    luck: &'a mut Luck,
}

impl Scope for Digger<'_, '_> {
    fn roll(&mut self, dice: &Dice) -> i64 {
        self.luck.roll(self.cx, Rule::DIGGING, dice).into()
    }

    fn value(&mut self, value: Value) -> f64 {
        match value {
            Value::Score(ability) => self.body.score(ability).into(),
            _ => self.creature.picks.into(),
        }
    }
}

fn mined_in_a_turn(creature: &Creature, vent: &Vent, rules: &Rulebook) -> f64 {
    let per_shift = creature.mining_ft3[vent.rock.unwrap_or_default() as usize];
    let tools = if creature.picks {
        1.0
    } else {
        rules.without_picks
    };
    per_shift * tools * rules.turn as f64 / rules.mining_shift as f64
}

/// Opens a vent, if a turn's work has finished its crawlway or the whole of it.
fn break_through(cx: &mut Context, id: usize, way: &Way, vent: &mut Vent, rubble: &mut Rubble) {
    if rubble.loose_ft <= SLACK {
        rubble.loose_ft = 0.0;
    }
    if rubble.solid_ft3 <= SLACK {
        rubble.solid_ft3 = 0.0;
    }
    let blocked = vent.state == VentState::Blocked;
    if rubble.loose_ft > 0.0 || (rubble.solid_ft3 > 0.0 && (!blocked || rubble.uncut)) {
        return;
    }
    vent.state = VentState::Open;
    vent.locked = false;
    vent.crawlway = rubble.solid_ft3 > 0.0 && way.opening.is_some();
    rubble.uncut = false;
    cx.tell(
        Subject::Vent(id),
        if blocked {
            What::Reopened
        } else {
            What::Widened
        },
    );
    cx.notify(Change::Vent, id);
    cx.disturb();
}
