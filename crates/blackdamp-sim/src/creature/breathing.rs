//! What is at each creature's head, and what of it gets past a mask (C2, G7, G10).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Mask, Round, Rule};

use super::{Body, Creature};
use crate::air::{Atmosphere, Gases};
use crate::engine::{
    Cause, Change, Context, Debounce, Kind, Location, Luck, RuleDef, Subject, What, bits,
};
use crate::place::Layout;
use crate::smoke::{Smoke, depth_at};

/// The air at a creature's head. The other rules read this, and not the room.
#[derive(Component, Clone, Debug, Default)]
pub struct Breathing {
    /// What it wears against gas and smoke (G10).
    pub mask: Option<Mask>,
    /// When it first found itself in spent air, if it still is.
    pub(crate) spent_since: Option<Round>,
    /// When it first found itself in fresh air, if it still is.
    pub(crate) fresh_since: Option<Round>,
    pub(crate) in_smoke: bool,
    /// The level has no opening at all, so there is nowhere to run from spent air.
    pub(crate) is_sealed_in: bool,
    /// A bit for each harmful gas.
    pub(crate) in_gases: u64,
    /// There is nothing to breathe at all, and this is what it will die of.
    pub(crate) airless: Option<Cause>,
    /// What it takes in this round, after its mask and its held breath.
    pub(crate) inhales_smoke: bool,
    pub(crate) inhales: u64,
    /// The gases of the magical clouds that have caught it.
    pub(crate) clouds: u64,
    /// Strong gases that it has smelt, and will hold its breath against (N3).
    pub(crate) wary: u64,
    /// What harmed, tested or alarmed it in the last round (C3).
    pub(crate) troubled: Option<Cause>,
    told_of_smoke: Debounce,
}

impl Breathing {
    /// For a creature that arrives wearing a mask.
    pub fn masked(mask: Option<Mask>) -> Self {
        Self {
            mask,
            ..Self::default()
        }
    }

    /// Whether it has neither spent air, smoke, harmful gas nor water at its head.
    pub fn is_fresh(&self) -> bool {
        self.fresh_since.is_some()
    }

    /// Whether its head is in smoke.
    pub fn is_in_smoke(&self) -> bool {
        self.in_smoke
    }

    pub(crate) fn is_exposed(&self) -> bool {
        self.in_smoke || self.in_gases != 0 || self.airless.is_some()
    }

    /// Whether a full turn in fresh air ends now.
    pub(crate) fn ends_fresh_turn(&self, now: Round, turn: Round) -> bool {
        self.fresh_since
            .is_some_and(|since| ends_turn(since, now, turn))
    }

    /// Notes that the creature with this id has reason to flee.
    pub(crate) fn trouble(&mut self, cx: &mut Context, id: usize, cause: Cause) {
        self.troubled = Some(cause);
        cx.notify(Change::Trouble, id);
    }
}

pub(crate) fn ends_turn(since: Round, now: Round, turn: Round) -> bool {
    now > since && (now - since).is_multiple_of(turn)
}

/// The end of the turn that is under way.
pub(crate) fn next_turn(since: Round, now: Round, turn: Round) -> Round {
    now + turn - (now - since) % turn
}

/// What a place offers everyone in it.
#[derive(Clone, Copy)]
struct Surroundings {
    place: usize,
    spent: bool,
    /// The harmful gases that were dangerous at either end of the round.
    gases: u64,
    /// Whether any of those has now cleared. It is still felt in this round, so the change comes in the next.
    clearing: bool,
}

pub(crate) fn sense_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, sense)
        .on(&[
            Change::Creature,
            Change::AirLevel,
            Change::AirState,
            Change::Smoke,
            Change::Gases,
            Change::Layout,
        ])
        .hears(&[Change::Dungeon, Change::Condition])
        .keeps::<Creature, Breathing>()
}

/// One who is exposed is kept running, so that the rules of harm all see it whenever one of them needs a round.
fn sense(
    mut cx: Context,
    mut creatures: Query<(&Creature, &Body, &mut Breathing, Location)>,
    smokes: Query<&Smoke>,
    mut atmosphere: Atmosphere,
    gases: Res<Gases>,
    layout: Res<Layout>,
) {
    // A crowd has neighbouring ids, so the last creature's place is usually this one's.
    let mut last: Option<(Surroundings, &Smoke)> = None;
    for (id, entity) in cx.due() {
        let Ok((creature, body, breathing, location)) = creatures.get_mut(entity) else {
            continue;
        };
        let breathing = breathing.into_inner();
        let was_exposed = breathing.is_exposed();
        if !body.is_alive() || !creature.breathes() {
            *breathing = Breathing::masked(breathing.mask);
            if was_exposed {
                cx.notify(Change::Exposure, id);
            }
            continue;
        }
        let place = cx.place(location);
        if last.is_none_or(|(around, _)| around.place != place) {
            let around = atmosphere.of(&cx, place).map(|air| {
                let felt = gases.above_danger(gases.harmful, |gas| air.highest_share(gas));
                let clearing = felt != gases.above_danger(felt, |gas| air.share(gas));
                Surroundings {
                    place,
                    spent: air.spent,
                    gases: felt,
                    clearing,
                }
            });
            last = around.zip(smokes.get(cx.entity(Kind::Place, place)).ok());
        }
        let Some((around, smoke)) = last else {
            continue;
        };
        let present = around.gases | breathing.clouds & gases.harmful;
        let (mut in_smoke, mut in_gases) = (false, 0);
        if present != 0 || smoke.depth_ft > 0.0 || smoke.choking {
            let height_ft = layout.height_ft(place);
            let head_ft = creature.head_ft(body, height_ft, cx.rules);
            in_smoke = smoke.reaches(head_ft, height_ft);
            in_gases = gases.reaching(present, head_ft);
            // A fall changes the height of its head.
            cx.listen(id);
            cx.wake_at(
                id,
                if around.clearing {
                    cx.now
                } else {
                    smoke.reaches_by(depth_at(head_ft, height_ft), cx.now)
                },
            );
        }
        if in_smoke != breathing.told_of_smoke.is_on() {
            match breathing.told_of_smoke.update(in_smoke, &cx) {
                Some(true) => cx.tell(Subject::Creature(id), What::InSmoke),
                Some(false) => {}
                None => cx.listen(id),
            }
        }
        bits(in_gases & !breathing.in_gases)
            .for_each(|gas| cx.tell(Subject::Creature(id), What::InGas { gas }));
        breathing.is_sealed_in = !layout.has_openings;
        breathing.in_smoke = in_smoke;
        breathing.inhales_smoke = in_smoke;
        breathing.in_gases = in_gases;
        breathing.inhales = in_gases;
        let smothered = around.spent && layout.room(place).is_some_and(|room| room.smothers);
        breathing.airless = creature
            .under_water
            .then_some(Cause::Drowning)
            .or(smothered.then_some(Cause::Smothering));

        let fresh = !around.spent && !in_smoke && in_gases == 0 && !creature.under_water;
        if (around.spent, fresh) != (breathing.spent_since.is_some(), breathing.is_fresh()) {
            let since = |old: Option<Round>, holds: bool| old.or(Some(cx.now)).filter(|_| holds);
            breathing.spent_since = since(breathing.spent_since, around.spent);
            breathing.fresh_since = since(breathing.fresh_since, fresh);
            cx.notify(Change::Freshness, id);
        }
        if breathing.is_exposed() {
            cx.keep_running(id);
        }
        if breathing.is_exposed() || was_exposed {
            cx.notify(Change::Exposure, id);
        }
    }
}

pub(crate) fn filter_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, filter).on(&[Change::Exposure])
}

/// Patchy gas misses, and a mask that works keeps everything out.
fn filter(mut cx: Context, mut creatures: Query<(&mut Breathing, &mut Luck)>, gases: Res<Gases>) {
    let rules = cx.rules;
    for (id, entity) in cx.due() {
        let Ok((mut breathing, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        if breathing.inhales & gases.whiffs != 0 && breathing.mask != Some(Mask::Working) {
            cx.wake_next_round(id);
            if !luck.chance(&mut cx, Rule::WHIFF, rules.whiff_chance) {
                breathing.inhales &= !gases.whiffs;
            }
        }
        if breathing.mask == Some(Mask::Untested)
            && (breathing.inhales != 0 || breathing.inhales_smoke)
        {
            let fails = luck.chance(&mut cx, Rule::MASK, rules.mask_fails);
            breathing.mask = (!fails).then_some(Mask::Working);
            if fails {
                cx.tell(Subject::Creature(id), What::MaskFailed);
            }
        }
        if breathing.mask == Some(Mask::Working) {
            breathing.inhales = 0;
            breathing.inhales_smoke = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_count_from_when_the_air_changed() {
        assert_eq!(
            [7, 16, 17, 27].map(|now| ends_turn(7, now, 10)),
            [false, false, true, true]
        );
        assert_eq!([7, 16, 17].map(|now| next_turn(7, now, 10)), [17, 17, 27]);
    }
}
