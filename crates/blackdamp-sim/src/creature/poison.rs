//! Poison gas, its cures, and the canary that warns of it (G1, G8).

use bevy_ecs::prelude::*;
use blackdamp_scenario::Round;

use super::breath::Lungs;
use super::walking::{Errand, Task};
use super::{Body, Breathing, Creature};
use crate::air::{Air, Airways, bits};
use crate::dungeon::SPAWNED;
use crate::gas::{Catalogue, reaching};
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, SLACK, What};

#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Poisoning {
    course: Option<Course>,
    /// The earliest round of its next save, once its breath has given out.
    next_save: Round,
    /// A canary rolls ahead of the gas only once.
    warned: bool,
}

#[derive(Clone, Copy, Debug)]
struct Course {
    gas: usize,
    falls_at: Round,
    dies_at: Round,
}

impl Poisoning {
    /// The gas that it is dying of, and when.
    pub fn prognosis(&self) -> Option<(usize, Round)> {
        self.course.map(|course| (course.gas, course.dies_at))
    }
}

pub(crate) fn poison(
    mut creatures: Query<(&Creature, &mut Body, &mut Breathing, &mut Lungs, &mut Poisoning, &Errand, &mut Luck)>,
    places: Query<&Air>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let (rules, now) = (&dungeon.rules, chronicle.now);
    for (creature, mut body, mut breathing, mut lungs, mut poisoning, errand, mut luck) in &mut creatures {
        let inhaled = breathing.inhales & catalogue.poison;
        let due = poisoning.course.is_none() && (*lungs == Lungs::Free || now >= poisoning.next_save);
        if inhaled != 0 && due && body.is_alive() && !dungeon.species_of(creature.index).canary {
            let air = places.get(dungeon.place_entities[creature.place]).expect(SPAWNED);
            let strengths = bits(inhaled).map(|gas| (gas, breathing.strength(gas, air, &dungeon)));
            let (gas, strength) = strengths.max_by(|a, b| a.1.total_cmp(&b.1)).expect("one was inhaled");
            let thin = rules.thin_poison.iter().filter(|(below, _)| strength < below.0 - SLACK).map(|row| row.1).max();
            let rescuing = if matches!(errand.task, Task::Rescue(_)) { rules.rescuer_bonus } else { 0 };
            let spec = &dungeon.gases[gas];
            let target =
                body.poison_save(creature.index, &dungeon) - i32::from(thin.unwrap_or(0)) - rescuing - spec.modifier;
            breathing.troubled = Some(Cause::Gas(gas));
            if !luck.save(&mut chronicle, rules, Rule::Poison, target) {
                let falls_at = now + luck.time(&mut chronicle, Rule::Onset, &spec.acts_in);
                let lasts = spec.kills_in.as_ref().map(|time| luck.time(&mut chronicle, Rule::Onset, time));
                poisoning.course =
                    Some(Course { gas, falls_at, dies_at: falls_at + lasts.unwrap_or(rules.poison_kills_in) });
                body.tell(What::Poisoned { gas }, &mut chronicle);
            } else if *lungs == Lungs::Free {
                lungs.hold(creature, &body, rules, &mut chronicle);
                (breathing.inhales, breathing.inhales_smoke, poisoning.next_save) = (0, false, now);
            } else {
                poisoning.next_save = now + if thin.is_some() { rules.turn } else { 1 };
            }
        }
        let Some(Course { gas, falls_at, dies_at }) = poisoning.course else { continue };
        if now >= falls_at && !body.felled_by_poison {
            body.felled_by_poison = true;
            body.review(Cause::Gas(gas), &mut chronicle);
        }
        if now >= dies_at {
            body.die(Cause::Gas(gas), &mut chronicle);
        }
    }
}

pub(crate) fn plan(
    creatures: Query<(&Body, &Breathing, &Poisoning)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    for (body, breathing, poisoning) in creatures.iter().filter(|(body, ..)| body.is_alive()) {
        match poisoning.course {
            Some(course) => chronicle.need(if body.felled_by_poison { course.dies_at } else { course.falls_at }),
            None if breathing.inhales & catalogue.poison != 0 => chronicle.need(poisoning.next_save),
            None => {}
        }
    }
}

/// The actions `SlowPoison`, given a caster level, and `NeutralizePoison`.
pub(crate) fn treat(
    In((who, slowing_level)): In<(usize, Option<u32>)>,
    mut creatures: Query<(&mut Body, &mut Poisoning)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    for entity in dungeon.who(who) {
        let (mut body, mut poisoning) = creatures.get_mut(entity).expect(SPAWNED);
        let Some(course) = poisoning.course.as_mut().filter(|_| body.is_alive()) else { continue };
        if let Some(level) = slowing_level {
            course.dies_at += dungeon.rules.slow_poison * Round::from(level);
            body.tell(What::PoisonSlowed, &mut chronicle);
        } else {
            let cause = Cause::Gas(course.gas);
            (poisoning.course, body.felled_by_poison) = (None, false);
            body.tell(What::Cured, &mut chronicle);
            body.review(cause, &mut chronicle);
        }
    }
}

/// The poisons that could reach a living canary.
fn within_reach(creature: &Creature, body: &Body, dungeon: &Dungeon, catalogue: &Catalogue) -> u64 {
    let indoors = body.is_alive() && creature.place != dungeon.outside() && dungeon.species_of(creature.index).canary;
    if indoors { reaching(catalogue.poison, creature.head_ft(body, dungeon), dungeon) } else { 0 }
}

/// A bird cannot hold its breath: it rolls once ahead of rising gas, and in every round of harmful gas.
pub(crate) fn canary(
    mut creatures: Query<(&Creature, &mut Body, &mut Breathing, &mut Poisoning, &mut Errand, &mut Luck)>,
    places: Query<&Air>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let (rules, mut alarms) = (&dungeon.rules, Vec::new());
    for (creature, mut body, breathing, mut poisoning, _, mut luck) in &mut creatures {
        let poisons = within_reach(creature, &body, &dungeon, catalogue);
        if poisons == 0 {
            continue;
        }
        let air = places.get(dungeon.place_entities[creature.place]).expect(SPAWNED);
        let foreseen = |gas: usize| {
            air.gases[gas].share + (air.gases[gas].share - air.gases[gas].before) * rules.canary_warning as f64
        };
        let coming = if poisoning.warned { 0 } else { catalogue.above_danger(poisons & !breathing.in_gases, foreseen) };
        let Some(gas) = bits(breathing.inhales & poisons | coming).next() else { continue };
        poisoning.warned |= coming != 0;
        if !luck.save(&mut chronicle, rules, Rule::Poison, rules.canary_save - dungeon.gases[gas].modifier) {
            body.die(Cause::Gas(gas), &mut chronicle);
            alarms.push((creature.index, creature.place, gas));
        }
    }
    for (bird, place, gas) in alarms {
        for &member in &dungeon.parties[dungeon.creatures[bird].party.index].1 {
            let (creature, _, mut breathing, _, mut errand, _) =
                creatures.get_mut(dungeon.creature_entities[member]).expect(SPAWNED);
            errand.remember_trouble(place, chronicle.now);
            if creature.place == place {
                breathing.troubled = Some(Cause::Gas(gas));
            }
        }
    }
}

pub(crate) fn plan_canary(
    creatures: Query<(&Creature, &Body, &Poisoning)>,
    places: Query<&Air>,
    dungeon: Res<Dungeon>,
    mut airways: ResMut<Airways>,
) {
    let catalogue = &dungeon.catalogue;
    for (creature, body, _) in creatures.iter().filter(|(.., poisoning)| !poisoning.warned) {
        for gas in bits(within_reach(creature, body, &dungeon, catalogue)) {
            let share = places.get(dungeon.place_entities[creature.place]).expect(SPAWNED).gases[gas].share;
            // Even a rise from the bottom of this band to its top, kept up, stays short of danger.
            let margin = (catalogue.danger[gas] - share) / (2.0 * dungeon.rules.canary_warning as f64 + 1.0);
            airways.bands().watch_gas(gas, creature.place, share - margin, share + margin);
        }
    }
}
