//! Explosive gas meeting a flame (G5).

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use blackdamp_scenario::VentState;

use super::{Catalogue, reaching};
use crate::air::{Air, Vent, bits};
use crate::creature::{Body, Creature};
use crate::dungeon::SPAWNED;
use crate::fire::Fire;
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, SLACK, Snuffed, Subject, What};

/// The steps of potency of the strongest explosive gas, if one is at strength 1 or more.
pub(crate) fn potency(air: &Air, dungeon: &Dungeon, catalogue: &Catalogue) -> Option<u32> {
    let strengths = bits(air.dangerous & catalogue.explosive).map(|gas| air.gases[gas].share / dungeon.gases[gas].dose);
    strengths.map(|strength| ((strength + SLACK) as u32).saturating_sub(1).min(dungeon.rules.most_potency)).max()
}

pub(crate) fn ignite(
    mut fires: Query<&mut Fire>,
    mut places: Query<(&mut Air, &mut Luck)>,
    mut creatures: Query<(&Creature, &mut Body, &mut Luck), Without<Air>>,
    vents: Query<&Vent>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let rules = &dungeon.rules;
    let air_of = |place: usize| places.get(dungeon.place_entities[place]).expect(SPAWNED).0;
    let flames = fires.iter().filter(|fire| fire.lit);
    let primed: BTreeMap<usize, u32> =
        flames.filter_map(|fire| Some((fire.place, potency(air_of(fire.place), &dungeon, catalogue)?))).collect();
    if primed.is_empty() {
        return;
    }
    let mut front = Vec::new();
    for (room, steps) in primed {
        let (_, mut luck) = places.get_mut(dungeon.place_entities[room]).expect(SPAWNED);
        let chance = (rules.blast_chance + rules.blast_chance_step * f64::from(steps)).min(1.0);
        front.extend(luck.chance(&mut chronicle, Rule::Explosion, chance).then_some(room));
    }

    // For each room that the blast reaches, its dice and the gases that burned.
    let mut blasted: BTreeMap<usize, (u32, u64)> = BTreeMap::new();
    let mut next = 0;
    while let Some(&room) = front.get(next) {
        next += 1;
        let (mut air, _) = places.get_mut(dungeon.place_entities[room]).expect(SPAWNED);
        let Some(steps) = potency(&air, &dungeon, catalogue).filter(|_| !blasted.contains_key(&room)) else {
            continue;
        };
        blasted.insert(room, (steps + 1, air.dangerous & catalogue.explosive));
        bits(catalogue.explosive).for_each(|gas| air.gases[gas].share = 0.0);
        chronicle.tell(Subject::Room(room), What::Exploded { dice: steps + 1 });
        chronicle.unsettled = true;
        let is_open = |&&vent: &&usize| vents.get(dungeon.vent_entities[vent]).expect(SPAWNED).state == VentState::Open;
        front.extend(dungeon.vents_of(room).iter().filter(is_open).map(|&vent| dungeon.beyond(vent, room)));
    }
    if blasted.is_empty() {
        return;
    }
    for (creature, mut body, mut luck) in creatures.iter_mut().filter(|(_, body, _)| body.is_alive()) {
        let Some(&(dice, gases)) = blasted.get(&creature.place) else { continue };
        if reaching(gases, creature.head_ft(&body, &dungeon), &dungeon) != 0 {
            let damage = (0..dice)
                .map(|_| luck.roll(&mut chronicle, Rule::Damage, &rules.blast_damage))
                .fold(0, i32::saturating_add);
            body.wound(damage, Cause::Explosion, rules, &mut chronicle);
        }
    }
    for mut fire in fires.iter_mut().filter(|fire| fire.lit && blasted.contains_key(&fire.place)) {
        fire.snuff(Snuffed::Blast, &mut chronicle);
    }
}

pub(crate) fn plan(fires: Query<&Fire>, places: Query<&Air>, dungeon: Res<Dungeon>, mut chronicle: ResMut<Chronicle>) {
    let catalogue = &dungeon.catalogue;
    let in_gas = |fire: &Fire| {
        places.get(dungeon.place_entities[fire.place]).expect(SPAWNED).dangerous & catalogue.explosive != 0
    };
    if fires.iter().any(|fire| fire.lit && in_gas(fire)) {
        chronicle.stir();
    }
}
