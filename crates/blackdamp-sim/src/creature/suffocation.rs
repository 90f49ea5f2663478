//! Spent air, and recovering from it (O3).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Activity, Round, Rule};

use super::breathing::next_turn;
use super::held_breath::Lungs;
use super::{Ability, Body, Breathing, Creature};
use crate::engine::{Cause, Change, Context, Kind, Luck, RuleDef, What};

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, suffocate).on(&[Change::Freshness])
}

/// Once a turn, those in spent air make a check, and those in fresh air recover.
fn suffocate(
    mut cx: Context,
    mut creatures: Query<(&mut Creature, &mut Body, &mut Breathing, &Lungs, &mut Luck)>,
) {
    let (rules, now) = (cx.rules, cx.now);
    // Those in one room count their turns from the same time, and dividing is slow.
    let mut turn = (Round::MAX, 0);
    for (id, entity) in cx.due() {
        let Ok((mut creature, mut body, mut breathing, lungs, mut luck)) =
            creatures.get_mut(entity)
        else {
            continue;
        };
        let since = breathing
            .spent_since
            .or(breathing.fresh_since.filter(|_| body.suffocation > 0));
        let Some(since) = since.filter(|_| body.is_alive()) else {
            continue;
        };
        if turn.0 != since {
            turn = (since, next_turn(since, now, rules.turn));
        }
        let next = turn.1;
        let ends_turn = now > since && next == now + rules.turn;
        if ends_turn && breathing.is_fresh() {
            body.suffocation = (body.suffocation - rules.suffocation_recovery.max(0)).max(0);
            body.review(&mut cx, Cause::Suffocation);
        } else if ends_turn && !(breathing.is_exposed() && lungs.is_holding()) {
            // Where there is no opening at all, the first check has already shown that there is nowhere to run.
            let is_news =
                !breathing.is_sealed_in || breathing.in_smoke || now - since == rules.turn;
            if is_news && breathing.troubled.is_none() {
                breathing.trouble(&mut cx, id, Cause::Suffocation);
            }
            if !luck.check(&mut cx, Rule::SUFFOCATION, body.target(Ability::Con, 0)) {
                weaken(&mut cx, &mut body);
                if !body.can_act() {
                    // Back at work it would spend the air and faint again, without end.
                    creature.activity = Activity::Rest;
                }
            }
        }
        if body.is_alive() {
            cx.wake_at(id, next);
        }
    }
}

fn weaken(cx: &mut Context, body: &mut Body) {
    if body.suffocation == 0 {
        body.tell(cx, What::Suffocating);
    }
    body.suffocation = body
        .suffocation
        .saturating_add(cx.rules.suffocation_loss.max(0));
    if body.hp() <= cx.rules.suffocation_death {
        body.die(cx, Cause::Suffocation);
    }
    body.review(cx, Cause::Suffocation);
}
