//! What smoke does to those who breathe it (S6).

use bevy_ecs::prelude::*;
use blackdamp_scenario::SmokeHarm;

use super::{Ability, Body, Breathing};
use crate::{Cause, Chronicle, Dungeon, Luck, Rule};

fn is_mending(body: &Body, breathing: &Breathing) -> bool {
    body.smoke_damage > 0 && breathing.fresh_since.is_some()
}

pub(crate) fn choke(
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let rules = &dungeon.rules;
    for (mut body, mut breathing, mut luck) in creatures.iter_mut().filter(|(body, ..)| body.is_alive()) {
        if breathing.inhales_smoke {
            breathing.troubled = Some(Cause::Smoke);
            let damage = match rules.smoke_harm {
                SmokeHarm::Flat => rules.flat_smoke_damage,
                SmokeHarm::Check if luck.check(&mut chronicle, rules, Rule::Smoke, body.target(Ability::Con, 0)) => 0,
                SmokeHarm::Check => luck.roll(&mut chronicle, Rule::SmokeDamage, &rules.smoke_damage),
            };
            if damage > 0 {
                body.smoke_damage = body.smoke_damage.saturating_add(damage);
                body.review_damage(Cause::Smoke, rules, &mut chronicle);
            }
        } else if is_mending(&body, &breathing)
            && luck.check(&mut chronicle, rules, Rule::SmokeRecovery, body.target(Ability::Con, 0))
        {
            let healed = luck.roll(&mut chronicle, Rule::SmokeHealing, &rules.smoke_damage);
            body.smoke_damage = (body.smoke_damage - healed).max(0);
            body.review(Cause::Smoke, &mut chronicle);
        }
    }
}

pub(crate) fn plan(creatures: Query<(&Body, &Breathing)>, mut chronicle: ResMut<Chronicle>) {
    if creatures.iter().any(|(body, breathing)| breathing.inhales_smoke || is_mending(body, breathing)) {
        chronicle.stir();
    }
}
