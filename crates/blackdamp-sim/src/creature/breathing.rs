//! What is at each creature's head, and what of it gets past a mask (C2, G7, G10).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Mask, Round};

use super::{Body, Creature};
use crate::air::{Air, bits};
use crate::chronicle::Spell;
use crate::dungeon::SPAWNED;
use crate::gas::reaching;
use crate::smoke::{Smoke, depth_at};
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, Subject, What};

/// The air at a creature's head. The other rules read this, and not the room.
#[derive(Component, Clone, Debug, Default)]
pub struct Breathing {
    /// When it first found itself in spent air, if it still is.
    pub spent_since: Option<Round>,
    /// When it first found itself in fresh air, if it still is.
    pub fresh_since: Option<Round>,
    pub in_smoke: bool,
    /// A bit for each harmful gas.
    pub in_gases: u64,
    /// There is nothing to breathe at all, and this is what it will die of.
    pub(crate) airless: Option<Cause>,
    /// What it takes in this round, after its mask and its held breath.
    pub(crate) inhales_smoke: bool,
    pub(crate) inhales: u64,
    /// The gases of the magical clouds that have caught it.
    pub(crate) clouds: u64,
    /// Strong gases that it has smelt, and will hold its breath against (N3).
    pub(crate) wary: u64,
    pub(crate) mask: Option<Mask>,
    /// What harmed, tested or alarmed it in the last round (C3).
    pub(crate) troubled: Option<Cause>,
    told_of_smoke: Spell,
}

impl Breathing {
    pub(crate) fn new(mask: Option<Mask>) -> Self {
        Self { mask, ..Self::default() }
    }

    /// Whether a full turn in fresh air ends now.
    pub(crate) fn ends_fresh_turn(&self, now: Round, turn: Round) -> bool {
        self.fresh_since.is_some_and(|since| ends_turn(since, now, turn))
    }

    /// A gas's strength at its head: the higher of the round's first and last.
    pub(crate) fn strength(&self, gas: usize, air: &Air, dungeon: &Dungeon) -> f64 {
        let mixed = air.gases[gas].share.max(air.gases[gas].before) / dungeon.gases[gas].dose;
        if self.clouds >> gas & 1 == 1 { mixed.max(1.0) } else { mixed }
    }
}

pub(crate) fn ends_turn(since: Round, now: Round, turn: Round) -> bool {
    now > since && (now - since).is_multiple_of(turn)
}

/// The end of the turn that is under way.
pub(crate) fn next_turn(since: Round, now: Round, turn: Round) -> Round {
    now + turn - (now - since) % turn
}

pub(crate) fn sense(
    mut creatures: Query<(&Creature, &Body, &mut Breathing)>,
    places: Query<(&Air, &Smoke)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (catalogue, chronicle) = (&dungeon.catalogue, &mut *chronicle);
    // A crowd is spawned together, so the last creature's air is usually this one's.
    let mut last: Option<(usize, &Air, &Smoke, u64)> = None;
    for (creature, body, breathing) in &mut creatures {
        let (breathing, subject) = (breathing.into_inner(), Subject::Creature(creature.index));
        if !body.is_alive() || !creature.breathes() {
            *breathing = Breathing::default();
            continue;
        }
        last.take_if(|(place, ..)| *place != creature.place);
        let &mut (_, air, smoke, mixed) = last.get_or_insert_with(|| {
            let (air, smoke): (&Air, &Smoke) = places.get(dungeon.place_entities[creature.place]).expect(SPAWNED);
            let mixed =
                catalogue.above_danger(catalogue.harmful, |gas| air.gases[gas].share.max(air.gases[gas].before));
            // Gas that cleared in this round is still felt in it, so the change comes in the next.
            if mixed != catalogue.above_danger(mixed, |gas| air.gases[gas].share) {
                chronicle.stir();
            }
            (creature.place, air, smoke, mixed)
        });
        let present = mixed | breathing.clouds & catalogue.harmful;
        let (mut in_smoke, mut in_gases) = (false, 0);
        if present != 0 || smoke.depth_ft > 0.0 || smoke.choking {
            let head_ft = creature.head_ft(body, &dungeon);
            (in_smoke, in_gases) =
                (smoke.reaches(head_ft, dungeon.height_ft(creature.place)), reaching(present, head_ft, &dungeon));
        }
        if in_smoke != breathing.told_of_smoke.is_on()
            && breathing.told_of_smoke.update(in_smoke, chronicle) == Some(true)
        {
            chronicle.note(subject, What::InSmoke);
        }
        bits(in_gases & !breathing.in_gases).for_each(|gas| chronicle.note(subject, What::InGas { gas }));
        chronicle.changes += u64::from((in_smoke, in_gases) != (breathing.in_smoke, breathing.in_gases));
        (breathing.in_smoke, breathing.in_gases) = (in_smoke, in_gases);
        (breathing.inhales_smoke, breathing.inhales) = (in_smoke, in_gases);
        let smothered = (air.spent && dungeon.rooms[creature.place].smothers).then_some(Cause::Smothering);
        breathing.airless = creature.under_water.then_some(Cause::Drowning).or(smothered);
        let since = |old: Option<Round>, holds: bool| old.or(Some(chronicle.now)).filter(|_| holds);
        breathing.spent_since = since(breathing.spent_since, air.spent);
        breathing.fresh_since =
            since(breathing.fresh_since, !air.spent && !in_smoke && in_gases == 0 && !creature.under_water);
    }
}

/// Gas and spent air are watched room by room. Only smoke depends on the height of a head.
pub(crate) fn plan_smoke(
    creatures: Query<(&Creature, &Body)>,
    places: Query<&Smoke>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let now = chronicle.now;
    for (creature, body) in creatures.iter().filter(|(_, body)| body.is_alive()) {
        let smoke = places.get(dungeon.place_entities[creature.place]).expect(SPAWNED);
        if smoke.feed_ft > 0.0 {
            chronicle.need(
                smoke.reaches_by(depth_at(creature.head_ft(body, &dungeon), dungeon.height_ft(creature.place)), now),
            );
        }
    }
}

/// Patchy gas misses, and a mask that works keeps everything out.
pub(crate) fn filter(
    mut creatures: Query<(&Creature, &mut Breathing, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    for (creature, mut breathing, mut luck) in &mut creatures {
        if breathing.inhales & catalogue.whiffs != 0 && breathing.mask != Some(Mask::Working) {
            chronicle.stir();
            if !luck.chance(&mut chronicle, Rule::Whiff, dungeon.rules.whiff_chance) {
                breathing.inhales &= !catalogue.whiffs;
            }
        }
        if breathing.mask == Some(Mask::Untested) && (breathing.inhales != 0 || breathing.inhales_smoke) {
            let fails = luck.chance(&mut chronicle, Rule::Mask, dungeon.rules.mask_fails);
            breathing.mask = (!fails).then_some(Mask::Working);
            if fails {
                chronicle.tell(Subject::Creature(creature.index), What::MaskFailed);
            }
        }
        if breathing.mask == Some(Mask::Working) {
            (breathing.inhales, breathing.inhales_smoke) = (0, false);
        }
    }
}
