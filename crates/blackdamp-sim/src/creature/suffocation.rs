//! Spent air, and recovering from it (O3).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Activity, Round, Rulebook};

use super::breath::Lungs;
use super::breathing::{ends_turn, next_turn};
use super::{Ability, Body, Breathing, Creature};
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, What};

pub(crate) type Breathers<'w, 's> = Query<
    'w,
    's,
    (&'static mut Body, &'static mut Breathing, &'static Lungs, &'static mut Luck, &'static mut Creature),
>;

pub(crate) fn suffocate(mut creatures: Breathers, dungeon: Res<Dungeon>, chronicle: ResMut<Chronicle>) {
    check(&mut creatures, &dungeon.rules, chronicle.into_inner());
}

/// Makes the checks that are due, and notes when the next are.
pub(crate) fn check(creatures: &mut Breathers, rules: &Rulebook, chronicle: &mut Chronicle) {
    let now = chronicle.now;
    chronicle.next_check = Round::MAX;
    for (mut body, mut breathing, lungs, mut luck, mut creature) in
        creatures.iter_mut().filter(|(body, ..)| body.is_alive())
    {
        if breathing.spent_since.is_some_and(|since| ends_turn(since, now, rules.turn)) && !lungs.is_holding() {
            breathing.troubled.get_or_insert(Cause::Suffocation);
            if !luck.check(chronicle, rules, Rule::Suffocation, body.target(Ability::Con, 0)) {
                weaken(&mut body, rules, chronicle);
                if !body.can_act() {
                    // Back at work it would spend the air and faint again, without end.
                    creature.activity = Activity::Rest;
                }
            }
        } else if body.suffocation > 0 && breathing.ends_fresh_turn(now, rules.turn) {
            body.suffocation = (body.suffocation - rules.suffocation_recovery.max(0)).max(0);
            body.review(Cause::Suffocation, chronicle);
        }
        if let Some(since) = breathing.spent_since.or(breathing.fresh_since.filter(|_| body.suffocation > 0)) {
            chronicle.next_check = chronicle.next_check.min(next_turn(since, now, rules.turn));
        }
    }
}

/// Where a check can set off flight or an event, it needs a whole round.
pub(crate) fn plan(chronicle: ResMut<Chronicle>) {
    let chronicle = chronicle.into_inner();
    chronicle.need(chronicle.next_check);
}

fn weaken(body: &mut Body, rules: &Rulebook, chronicle: &mut Chronicle) {
    if body.suffocation == 0 {
        body.note(What::Suffocating, chronicle);
    }
    body.suffocation = body.suffocation.saturating_add(rules.suffocation_loss.max(0));
    if body.hp() <= rules.suffocation_death {
        body.die(Cause::Suffocation, chronicle);
    }
    body.review(Cause::Suffocation, chronicle);
}
