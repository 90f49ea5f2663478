//! Gases that sicken, burn and send to sleep (G2, G3, G4).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, Rule};

use super::breathing::next_turn;
use super::{Ability, Body, Breathing, Creature};
use crate::air::Gases;
use crate::engine::{Cause, Change, Context, Kind, Luck, RuleDef, bits};

const HOUR: Round = 60;

/// Of the gases in `mask` that a creature inhales, the one that is hardest to resist.
fn worst(breathing: &Breathing, mask: u64, gases: &Gases) -> Option<usize> {
    bits(breathing.inhales & mask).min_by_key(|&gas| gases[gas].modifier)
}

pub(crate) fn sicken_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, sicken)
        .on(&[Change::Exposure])
        .hears(&[Change::Freshness])
}

fn sicken(
    mut cx: Context,
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Luck)>,
    gases: Res<Gases>,
) {
    let rules = cx.rules;
    for (id, entity) in cx.due() {
        let Ok((mut body, mut breathing, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        let can_sicken = |_: &usize| body.is_alive() && body.nausea < body.best_score();
        if let Some(gas) = worst(&breathing, gases.noxious, &gases).filter(can_sicken) {
            breathing.trouble(&mut cx, id, Cause::Gas(gas));
            if !luck.check(
                &mut cx,
                Rule::NOXIOUS,
                body.target(Ability::Con, gases[gas].modifier),
            ) {
                body.nausea = (body.nausea + rules.noxious_loss.max(0)).min(body.best_score());
                body.review(&mut cx, Cause::Gas(gas));
            }
            cx.wake_next_round(id);
        } else if body.nausea > 0 && breathing.ends_fresh_turn(cx.now, rules.turn) {
            body.nausea = (body.nausea - rules.noxious_recovery.max(0)).max(0);
            body.review(&mut cx, Cause::Suffocation);
        }
        if body.nausea > 0 && body.is_alive() {
            cx.listen(id);
            cx.wake_at(
                id,
                breathing
                    .fresh_since
                    .map_or(Round::MAX, |since| next_turn(since, cx.now, rules.turn)),
            );
        }
    }
}

pub(crate) fn irritate_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, irritate).on(&[Change::Exposure])
}

fn irritate(
    mut cx: Context,
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Luck)>,
    gases: Res<Gases>,
) {
    let rules = cx.rules;
    for (id, entity) in cx.due().take_while(|_| gases.irritant != 0) {
        let Ok((mut body, mut breathing, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        if let Some(gas) = worst(&breathing, gases.irritant, &gases).filter(|_| body.is_alive()) {
            breathing.trouble(&mut cx, id, Cause::Gas(gas));
            let damage = luck.roll(&mut cx, Rule::IRRITANT, &rules.irritant_damage);
            body.wound(&mut cx, damage, Cause::Gas(gas));
            cx.wake_next_round(id);
        }
    }
}

#[derive(Component, Clone, Debug, Default)]
struct Drowsiness {
    /// Rolls made so far. While it is negative, it counts the rounds of exposure before they start.
    rolls: Option<i64>,
    wakes_at: Round,
}

pub(crate) fn knock_out_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, knock_out)
        .on(&[Change::Exposure])
        .keeps::<Creature, Drowsiness>()
}

/// A sleeper wakes only once it is out of the gas, since it would otherwise fall asleep again without end.
fn knock_out(
    mut cx: Context,
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Drowsiness, &mut Luck)>,
    gases: Res<Gases>,
) {
    let rules = cx.rules;
    for (id, entity) in cx.due().take_while(|_| gases.knockout != 0) {
        let Ok((mut body, mut breathing, mut drowsiness, mut luck)) = creatures.get_mut(entity)
        else {
            continue;
        };
        if !body.is_alive() {
            continue;
        }
        if breathing.in_gases & gases.knockout == 0 {
            drowsiness.rolls = None;
            if body.asleep && cx.now >= drowsiness.wakes_at {
                body.asleep = false;
                body.review(&mut cx, Cause::Wounds);
            } else if body.asleep {
                cx.wake_at(id, drowsiness.wakes_at);
            }
        }
        let Some(gas) = worst(&breathing, gases.knockout, &gases).filter(|_| !body.asleep) else {
            continue;
        };
        cx.wake_next_round(id);
        let delay = || -(luck.time(&mut cx, Rule::ONSET, &rules.knockout_delay) as i64);
        let earlier = *drowsiness.rolls.get_or_insert_with(delay);
        drowsiness.rolls = Some(earlier + 1);
        if earlier < 0 {
            continue;
        }
        breathing.trouble(&mut cx, id, Cause::Gas(gas));
        let will =
            (body.score(Ability::Wis) + gases[gas].modifier).saturating_mul(rules.will_per_wis);
        let target = will.saturating_sub((earlier as i32).saturating_mul(rules.knockout_step));
        if !luck.test(&mut cx, Rule::KNOCKOUT, 100, target, |rolled| {
            rolled <= target
        }) {
            let hardiness = (body.score(Ability::Con) - rules.hardy_above_con).max(0);
            let hours = (luck.roll(&mut cx, Rule::SLEEP, &rules.sleep_hours) - hardiness).max(1);
            body.asleep = true;
            drowsiness.wakes_at = cx.now + hours as Round * HOUR;
            body.review(&mut cx, Cause::Gas(gas));
        }
    }
}
