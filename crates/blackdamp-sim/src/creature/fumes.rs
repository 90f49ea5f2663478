//! Gases that sicken, burn and send to sleep (G2, G3, G4).

use bevy_ecs::prelude::*;
use blackdamp_scenario::Round;

use super::breathing::next_turn;
use super::{Ability, Body, Breathing};
use crate::air::bits;
use crate::{Cause, Chronicle, Dungeon, Luck, Rule};

const HOUR: Round = 60;

/// Of the gases in `mask` that a creature inhales, the one that is hardest to resist.
fn worst(breathing: &Breathing, mask: u64, dungeon: &Dungeon) -> Option<usize> {
    bits(breathing.inhales & mask).min_by_key(|&gas| dungeon.gases[gas].modifier)
}

fn can_sicken(body: &Body) -> bool {
    body.is_alive() && body.nausea < body.best_score()
}

pub(crate) fn sicken(
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let rules = &dungeon.rules;
    for (mut body, mut breathing, mut luck) in &mut creatures {
        if let Some(gas) = worst(&breathing, catalogue.noxious, &dungeon).filter(|_| can_sicken(&body)) {
            breathing.troubled = Some(Cause::Gas(gas));
            let target = body.target(Ability::Con, dungeon.gases[gas].modifier);
            if !luck.check(&mut chronicle, rules, Rule::Noxious, target) {
                body.nausea = (body.nausea + rules.noxious_loss.max(0)).min(body.best_score());
                body.review(Cause::Gas(gas), &mut chronicle);
            }
        } else if body.nausea > 0 && breathing.ends_fresh_turn(chronicle.now, rules.turn) {
            body.nausea = (body.nausea - rules.noxious_recovery.max(0)).max(0);
            body.review(Cause::Suffocation, &mut chronicle);
        }
    }
}

pub(crate) fn irritate(
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    for (mut body, mut breathing, mut luck) in creatures.iter_mut().filter(|(body, ..)| body.is_alive()) {
        if let Some(gas) = worst(&breathing, catalogue.irritant, &dungeon) {
            breathing.troubled = Some(Cause::Gas(gas));
            let damage = luck.roll(&mut chronicle, Rule::Irritant, &dungeon.rules.irritant_damage);
            body.wound(damage, Cause::Gas(gas), &dungeon.rules, &mut chronicle);
        }
    }
}

#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Drowsiness {
    /// Rolls made so far; while negative, the rounds of exposure before they start.
    rolls: Option<i64>,
    wakes_at: Round,
}

/// A sleeper wakes only once it is out of the gas, since it would otherwise fall asleep again without end.
pub(crate) fn knock_out(
    mut creatures: Query<(&mut Body, &mut Breathing, &mut Drowsiness, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let rules = &dungeon.rules;
    for (mut body, mut breathing, mut drowsiness, mut luck) in creatures.iter_mut().filter(|(body, ..)| body.is_alive())
    {
        if breathing.in_gases & catalogue.knockout == 0 {
            drowsiness.rolls = None;
            if body.asleep && chronicle.now >= drowsiness.wakes_at {
                body.asleep = false;
                body.review(Cause::Wounds, &mut chronicle);
            }
        }
        let Some(gas) = worst(&breathing, catalogue.knockout, &dungeon).filter(|_| !body.asleep) else { continue };
        let delay = || -(luck.time(&mut chronicle, Rule::Onset, &rules.knockout_delay) as i64);
        let earlier = *drowsiness.rolls.get_or_insert_with(delay);
        drowsiness.rolls = Some(earlier + 1);
        if earlier < 0 {
            continue;
        }
        breathing.troubled = Some(Cause::Gas(gas));
        let will = (body.score(Ability::Wis) + dungeon.gases[gas].modifier).saturating_mul(rules.will_per_wis);
        let target = will.saturating_sub((earlier as i32).saturating_mul(rules.knockout_step));
        if !luck.test(&mut chronicle, Rule::Knockout, 100, target, |rolled| rolled <= target) {
            let hardiness = (body.score(Ability::Con) - rules.hardy_above_con).max(0);
            let hours = (luck.roll(&mut chronicle, Rule::Sleep, &rules.sleep_hours) - hardiness).max(1);
            (body.asleep, drowsiness.wakes_at) = (true, chronicle.now + hours as Round * HOUR);
            body.review(Cause::Gas(gas), &mut chronicle);
        }
    }
}

pub(crate) fn plan(
    creatures: Query<(&Body, &Breathing, &Drowsiness)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let now = chronicle.now;
    for (body, breathing, drowsiness) in creatures.iter().filter(|(body, ..)| body.is_alive()) {
        let sickens = breathing.inhales & catalogue.noxious != 0 && can_sicken(body);
        let knockout = if body.asleep { 0 } else { catalogue.knockout };
        if sickens || breathing.inhales & (catalogue.irritant | knockout) != 0 {
            chronicle.stir();
        }
        if let Some(since) = breathing.fresh_since.filter(|_| body.nausea > 0) {
            chronicle.need(next_turn(since, now, dungeon.rules.turn));
        }
        if body.asleep && breathing.in_gases & catalogue.knockout == 0 {
            chronicle.need(drowsiness.wakes_at);
        }
    }
}
