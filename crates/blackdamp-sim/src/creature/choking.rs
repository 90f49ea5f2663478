//! What smoke does to those who breathe it (S6).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Rule, SmokeHarm};

use super::{Ability, Body, Breathing};
use crate::engine::{Cause, Change, Context, Kind, Luck, RuleDef};

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, choke)
        .on(&[Change::Exposure])
        .hears(&[Change::Freshness])
}

fn choke(mut cx: Context, mut creatures: Query<(&mut Body, &mut Breathing, &mut Luck)>) {
    let rules = cx.rules;
    let is_mending =
        |body: &Body, breathing: &Breathing| body.smoke_damage > 0 && breathing.is_fresh();
    for (id, entity) in cx.due() {
        let Ok((mut body, mut breathing, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        if !body.is_alive() {
            continue;
        }
        if breathing.inhales_smoke {
            breathing.trouble(&mut cx, id, Cause::Smoke);
            let damage = match rules.smoke_harm {
                SmokeHarm::Flat => rules.flat_smoke_damage,
                SmokeHarm::Check
                    if luck.check(&mut cx, Rule::SMOKE, body.target(Ability::Con, 0)) =>
                {
                    0
                }
                SmokeHarm::Check => luck.roll(&mut cx, Rule::SMOKE_DAMAGE, &rules.smoke_damage),
            };
            if damage > 0 {
                body.smoke_damage = body.smoke_damage.saturating_add(damage);
                body.review_damage(&mut cx, Cause::Smoke);
            }
        } else if is_mending(&body, &breathing)
            && luck.check(&mut cx, Rule::SMOKE_RECOVERY, body.target(Ability::Con, 0))
        {
            let healed = luck.roll(&mut cx, Rule::SMOKE_HEALING, &rules.smoke_damage);
            body.smoke_damage = (body.smoke_damage - healed).max(0);
            body.review(&mut cx, Cause::Smoke);
        }
        if breathing.inhales_smoke || is_mending(&body, &breathing) {
            cx.wake_next_round(id);
        } else if body.smoke_damage > 0 {
            cx.listen(id);
        }
    }
}
