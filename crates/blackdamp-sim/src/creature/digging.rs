//! Digging through rubble and rock (C5).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, VentState};

use super::walking::{Errand, Task, Ways, is_mobile};
use super::{Body, Creature};
use crate::air::{Rubble, Vent};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, Luck, Rule, SLACK, Subject, What};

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

/// What the action `Dig` asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub vent: usize,
    pub widen: bool,
    pub to_escape: bool,
}

/// Whether a creature is trapped, and `vent` is the first that it must clear on its shortest way out. One that could
/// not get out by any digging would dig for air.
fn bars_escape(vent: usize, creature: &Creature, ways: &mut Ways, heaps: &Query<&Rubble>, dungeon: &Dungeon) -> bool {
    if ways.way_to_nearest(creature, |place| place == dungeon.outside()).is_some() {
        return false;
    }
    let is_diggable = |vent: usize| heaps.get(dungeon.vent_entities[vent]).expect(SPAWNED).is_diggable();
    ways.way_out_by_digging(creature, is_diggable)
        .is_none_or(|route| route.into_iter().rfind(|&vent| ways.vent(vent).state == VentState::Blocked) == Some(vent))
}

/// The action `Dig`, or with no job, `StopDigging`.
pub(crate) fn order(
    In((who, job)): In<(usize, Option<Job>)>,
    mut creatures: Query<(&Creature, &Body, &mut Errand)>,
    heaps: Query<&Rubble>,
    mut ways: Ways,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    for entity in dungeon.who(who) {
        let (creature, body, mut errand) = creatures.get_mut(entity).expect(SPAWNED);
        let Some(Job { vent, widen, to_escape }) = job else {
            if matches!(errand.task, Task::Dig(_)) {
                errand.give_up();
            }
            continue;
        };
        if to_escape && !bars_escape(vent, creature, &mut ways, &heaps, &dungeon) {
            continue;
        }
        let dig = Dig { vent, widen: widen || ways.vent(vent).state != VentState::Blocked, turn_ends: None };
        let at_it = matches!(errand.task, Task::Dig(old) if old.vent == vent && old.widen == dig.widen);
        let (soft, ..) = dungeon.species_of(creature.index).mining;
        let has_work = dig.has_work(ways.vent(vent), heaps.get(dungeon.vent_entities[vent]).expect(SPAWNED));
        if at_it || soft.0 == 0.0 || !is_mobile(creature, body, &dungeon) || (!has_work && dig.widen && !widen) {
            continue;
        }
        let ends = dungeon.vents[vent].ends();
        match ways.way_to_nearest(creature, |place| ends.contains(&place)).filter(|_| has_work) {
            Some(route) => errand.start(Task::Dig(dig), route),
            None if to_escape => {}
            None => body.tell(What::CannotDig { vent }, &mut chronicle),
        }
    }
}

pub(crate) fn dig(
    mut creatures: Query<(&mut Creature, &Body, &mut Errand, &mut Luck)>,
    mut vents: Query<(&mut Vent, &mut Rubble)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
    mut faces: Local<foldhash::HashMap<(usize, usize), u32>>,
) {
    let (rules, now) = (&dungeon.rules, chronicle.now);
    faces.clear();
    let (mut waiting, mut worked) = (false, Vec::new());
    for (mut creature, body, mut errand, mut luck) in &mut creatures {
        let Task::Dig(mut dig) = errand.task else {
            if creature.digging {
                creature.digging = false;
            }
            continue;
        };
        let (vent, mut rubble) = vents.get_mut(dungeon.vent_entities[dig.vent]).expect(SPAWNED);
        let finished = !dig.has_work(&vent, &rubble) && !worked.contains(&dig.vent);
        if finished || !body.can_act() {
            errand.give_up();
            creature.digging = false;
            continue;
        }
        if dig.turn_ends == Some(now) {
            if rubble.loose_ft > 0.0 {
                rubble.loose_ft -= f64::from(luck.roll(&mut chronicle, Rule::Digging, &rules.dig_per_turn));
            } else if rubble.uncut || vent.state != VentState::Blocked {
                rubble.solid_ft3 -= mined_in_a_turn(creature.index, dig.vent, &dungeon);
            }
            worked.push(dig.vent);
            dig.turn_ends = Some(now + rules.turn);
        }
        creature.digging = dig.turn_ends.is_some();
        *faces.entry((dig.vent, creature.place)).or_default() += u32::from(creature.digging);
        waiting |= !creature.digging;
        errand.task = Task::Dig(dig);
    }
    worked.sort_unstable();
    worked.dedup();
    for index in worked {
        let (vent, mut rubble) = vents.get_mut(dungeon.vent_entities[index]).expect(SPAWNED);
        break_through(vent, &mut rubble, &dungeon, &mut chronicle);
    }
    if waiting {
        take_places(&mut creatures, &vents, &mut faces, &dungeon, &mut chronicle);
    }
}

fn mined_in_a_turn(creature: usize, vent: usize, dungeon: &Dungeon) -> f64 {
    let (rules, (very_soft, soft, hard)) = (&dungeon.rules, dungeon.species_of(creature).mining);
    let per_shift = [very_soft, soft, hard][dungeon.vents[vent].rock.unwrap_or_default() as usize].0;
    let tools = if dungeon.creatures[creature].picks { 1.0 } else { rules.without_picks };
    per_shift * tools * rules.turn as f64 / rules.mining_shift as f64
}

fn break_through(mut vent: Mut<Vent>, rubble: &mut Rubble, dungeon: &Dungeon, chronicle: &mut Chronicle) {
    rubble.loose_ft = rubble.loose_ft.max(0.0);
    if rubble.solid_ft3 <= SLACK {
        rubble.solid_ft3 = 0.0;
    }
    let blocked = vent.state == VentState::Blocked;
    if rubble.loose_ft > 0.0 || (rubble.solid_ft3 > 0.0 && (!blocked || rubble.uncut)) {
        return;
    }
    (vent.state, vent.locked, rubble.uncut) = (VentState::Open, false, false);
    vent.crawlway = rubble.solid_ft3 > 0.0 && dungeon.vents[vent.index].opening.is_some();
    chronicle.epoch += 1;
    chronicle.tell(Subject::Vent(vent.index), if blocked { What::Reopened } else { What::Widened });
}

/// Those who are waiting step up to the face, in name order, while there is room.
fn take_places(
    creatures: &mut Query<(&mut Creature, &Body, &mut Errand, &mut Luck)>,
    vents: &Query<(&mut Vent, &mut Rubble)>,
    faces: &mut foldhash::HashMap<(usize, usize), u32>,
    dungeon: &Dungeon,
    chronicle: &mut Chronicle,
) {
    for (mut creature, body, mut errand, _) in creatures {
        let Task::Dig(dig @ Dig { turn_ends: None, vent: index, .. }) = errand.task else { continue };
        let (vent, rubble) = vents.get(dungeon.vent_entities[index]).expect(SPAWNED);
        let at_work = faces.entry((index, creature.place)).or_default();
        if *at_work < dungeon.rules.diggers_per_end
            && body.can_act()
            && !errand.is_walking()
            && dig.has_work(vent, rubble)
        {
            *at_work += 1;
            creature.digging = true;
            // This round is its first.
            errand.task = Task::Dig(Dig { turn_ends: Some(chronicle.now + (dungeon.rules.turn - 1).max(1)), ..dig });
            body.tell(What::Digging { vent: index }, chronicle);
        }
    }
}

pub(crate) fn plan(creatures: Query<&Errand>, mut chronicle: ResMut<Chronicle>) {
    for errand in &creatures {
        if let Task::Dig(Dig { turn_ends: Some(round), .. }) = errand.task {
            chronicle.need(round);
        }
    }
}
