//! Poison gas, its cures, and the canary that warns of it (G1, G8).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, Rule};

use super::held_breath::Lungs;
use super::walking::{Errand, Task};
use super::{Body, Breathing, Creature, Parties, Stats};
use crate::air::{Atmosphere, Gases};
use crate::engine::{
    Act, Cause, Change, Context, Kind, Location, Luck, RuleDef, SLACK, What, bits,
};
use crate::place::Layout;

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

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, poison)
        .on(&[Change::Exposure])
        .keeps::<Creature, Poisoning>()
}

fn poison(
    mut cx: Context,
    mut creatures: Query<(
        &mut Body,
        &mut Breathing,
        &mut Lungs,
        &mut Poisoning,
        &mut Luck,
    )>,
    traits: Query<(&Creature, &Stats, &Errand, Location)>,
    mut atmosphere: Atmosphere,
    gases: Res<Gases>,
) {
    let (rules, now) = (cx.rules, cx.now);
    for (id, entity) in cx.due().take_while(|_| gases.poison != 0) {
        let Ok((mut body, mut breathing, mut lungs, mut poisoning, mut luck)) =
            creatures.get_mut(entity)
        else {
            continue;
        };
        let inhaled = breathing.inhales & gases.poison;
        if inhaled != 0
            && poisoning.course.is_none()
            && body.is_alive()
            && let Ok((creature, stats, errand, location)) = traits.get(entity)
            && !creature.canary
            && let Some(air) = atmosphere.of(&cx, cx.place(location))
        {
            if *lungs == Lungs::Free || now >= poisoning.next_save {
                // A magical cloud is never weaker than a full dose.
                let strength = |gas: usize| {
                    (air.highest_share(gas) / gases[gas].dose)
                        .max((breathing.clouds >> gas & 1) as f64)
                };
                let strongest = bits(inhaled)
                    .map(|gas| (gas, strength(gas)))
                    .max_by(|a, b| a.1.total_cmp(&b.1));
                let (gas, strength) = strongest.expect("one was inhaled");
                let thin = rules
                    .thin_poison
                    .iter()
                    .filter(|(below, _)| strength < below.0 - SLACK)
                    .map(|row| row.1)
                    .max();
                let rescuing = if matches!(errand.task, Task::Rescue(_)) {
                    rules.rescuer_bonus
                } else {
                    0
                };
                let spec = &gases[gas];
                let target = stats.poison_save(&body, rules)
                    - i32::from(thin.unwrap_or(0))
                    - rescuing
                    - spec.modifier;
                breathing.trouble(&mut cx, id, Cause::Gas(gas));
                if !luck.save(&mut cx, Rule::POISON, target) {
                    let falls_at = now + luck.time(&mut cx, Rule::ONSET, &spec.acts_in);
                    let lasts = spec
                        .kills_in
                        .as_ref()
                        .map(|time| luck.time(&mut cx, Rule::ONSET, time));
                    poisoning.course = Some(Course {
                        gas,
                        falls_at,
                        dies_at: falls_at + lasts.unwrap_or(rules.poison_kills_in),
                    });
                    body.tell(&mut cx, What::Poisoned { gas });
                } else if *lungs == Lungs::Free {
                    lungs.hold(&mut cx, creature, &body);
                    breathing.inhales = 0;
                    breathing.inhales_smoke = false;
                    poisoning.next_save = now;
                } else {
                    poisoning.next_save = now + if thin.is_some() { rules.turn } else { 1 };
                }
            }
            cx.wake_at(id, poisoning.next_save);
        }
        let Some(Course {
            gas,
            falls_at,
            dies_at,
        }) = poisoning.course.filter(|_| body.is_alive())
        else {
            continue;
        };
        if now >= falls_at && !body.felled_by_poison {
            body.felled_by_poison = true;
            body.review(&mut cx, Cause::Gas(gas));
        }
        if now >= dies_at {
            body.die(&mut cx, Cause::Gas(gas));
        } else {
            cx.wake_at(
                id,
                if body.felled_by_poison {
                    dies_at
                } else {
                    falls_at
                },
            );
        }
    }
}

/// Puts off the death of those who are poisoned.
#[derive(Clone, Debug)]
pub struct SlowPoison {
    /// The creatures.
    pub who: Vec<Entity>,
    /// Of the caster.
    pub level: u32,
}

pub(crate) fn slow(
    Act(mut cx, action): Act<SlowPoison>,
    mut creatures: Query<(&Body, &mut Poisoning)>,
) {
    for (_, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        let Ok((body, mut poisoning)) = creatures.get_mut(entity) else {
            continue;
        };
        if let Some(course) = poisoning.course.as_mut().filter(|_| body.is_alive()) {
            course.dies_at += cx.rules.slow_poison * Round::from(action.level);
            body.tell(&mut cx, What::PoisonSlowed);
        }
    }
}

/// Cures those who are poisoned.
#[derive(Clone, Debug)]
pub struct NeutralizePoison {
    /// The creatures.
    pub who: Vec<Entity>,
}

pub(crate) fn neutralize(
    Act(mut cx, action): Act<NeutralizePoison>,
    mut creatures: Query<(&mut Body, &mut Poisoning)>,
) {
    for (_, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        let Ok((mut body, mut poisoning)) = creatures.get_mut(entity) else {
            continue;
        };
        if let Some(course) = poisoning.course.take_if(|_| body.is_alive()) {
            body.felled_by_poison = false;
            body.tell(&mut cx, What::Cured);
            body.review(&mut cx, Cause::Gas(course.gas));
        }
    }
}

pub(crate) fn canary_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, canary)
        .on(&[Change::CreatureEdited])
        .hears(&[
            Change::Creature,
            Change::Condition,
            Change::Exposure,
            Change::AirLevel,
            Change::Gases,
        ])
}

/// A bird cannot hold its breath: it rolls once ahead of rising gas, and in every round of harmful gas.
fn canary(
    mut cx: Context,
    mut creatures: Query<(
        &Creature,
        &mut Body,
        &mut Breathing,
        &mut Poisoning,
        &mut Errand,
        &mut Luck,
        Location,
    )>,
    mut atmosphere: Atmosphere,
    (gases, layout, parties): (Res<Gases>, Res<Layout>, Res<Parties>),
) {
    let rules = cx.rules;
    let warning = rules.canary_warning as f64;
    let mut alarms = Vec::new();
    for (id, entity) in cx.due() {
        let Ok((creature, mut body, breathing, mut poisoning, _, mut luck, location)) =
            creatures.get_mut(entity)
        else {
            continue;
        };
        if !creature.canary || !body.is_alive() {
            continue;
        }
        cx.listen(id);
        let place = cx.place(location);
        let (Some(room), Some(mut air)) = (layout.room(place), atmosphere.of(&cx, place)) else {
            continue;
        };
        let poisons = gases.reaching(
            gases.poison,
            creature.head_ft(&body, room.shape.height_ft, rules),
        );
        let foreseen =
            |gas: usize| air.share(gas) + (air.share(gas) - air.share_before(gas)) * warning;
        let coming = if poisoning.warned {
            0
        } else {
            gases.above_danger(poisons & !breathing.in_gases, foreseen)
        };
        poisoning.warned |= coming != 0;
        for gas in bits(poisons).filter(|_| !poisoning.warned) {
            // Even a rise from the bottom of this band to its top, kept up, stays short of danger.
            let share = air.share(gas);
            let margin = (gases.danger[gas] - share) / (2.0 * warning + 1.0);
            air.watch_gas(gas, share - margin, share + margin);
        }
        let Some(gas) = bits(breathing.inhales & poisons | coming).next() else {
            continue;
        };
        cx.wake_next_round(id);
        if !luck.save(
            &mut cx,
            Rule::POISON,
            rules.canary_save - gases[gas].modifier,
        ) {
            body.die(&mut cx, Cause::Gas(gas));
            alarms.extend(parties.of(id).map(|party| (party, place, gas)));
        }
    }
    alarms.dedup();
    for (party, place, gas) in alarms {
        for member in parties.members(party) {
            let Ok((_, _, mut breathing, _, mut errand, _, location)) =
                creatures.get_mut(cx.entity(Kind::Creature, member))
            else {
                continue;
            };
            errand.remember_trouble(place, cx.now);
            if cx.place(location) == place {
                breathing.trouble(&mut cx, member, Cause::Gas(gas));
            }
        }
    }
}
