//! Explosive gas meeting a flame (G5).

use std::collections::{BTreeMap, VecDeque};

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Rule, VentState};

use crate::air::{Atmosphere, Gases};
use crate::creature::{Body, Creature};
use crate::engine::{
    Cause, Change, Context, Kind, Location, Luck, RuleDef, Snuffed, Subject, What, Whereabouts,
    bits,
};
use crate::fire::Fire;
use crate::place::{Layout, Vent};

/// What a blast did in one room.
#[derive(Clone, Copy)]
struct Blast {
    dice: u32,
    /// A bit for each gas that burned.
    gases: u64,
}

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Fire, ignite).on(&[Change::Fire, Change::AirState])
}

fn ignite(
    mut cx: Context,
    mut fires: Query<(&mut Fire, Location)>,
    mut creatures: Query<(&Creature, &mut Body, Location)>,
    mut lucks: Query<&mut Luck>,
    vents: Query<&Vent>,
    mut atmosphere: Atmosphere,
    whereabouts: Whereabouts,
    (gases, layout): (Res<Gases>, Res<Layout>),
) {
    let rules = cx.rules;
    // Each room with a flame in explosive gas, and that gas's potency.
    let mut primed = BTreeMap::new();
    for (id, entity) in cx.due().take_while(|_| gases.explosive != 0) {
        let Some((_, location)) = fires.get(entity).ok().filter(|(fire, _)| fire.lit) else {
            continue;
        };
        let place = cx.place(location);
        if let Some(steps) = atmosphere
            .of(&cx, place)
            .and_then(|air| air.potency(&gases, rules))
        {
            primed.insert(place, steps);
            cx.wake_next_round(id);
        }
    }
    let mut front = VecDeque::new();
    for (place, steps) in primed {
        let Ok(mut luck) = lucks.get_mut(cx.entity(Kind::Place, place)) else {
            continue;
        };
        let chance = (rules.blast_chance + rules.blast_chance_step * f64::from(steps)).min(1.0);
        front.extend(
            luck.chance(&mut cx, Rule::EXPLOSION, chance)
                .then_some(place),
        );
    }

    let mut blasts: BTreeMap<usize, Blast> = BTreeMap::new();
    while let Some(place) = front.pop_front() {
        let Some(mut air) = atmosphere
            .of(&cx, place)
            .filter(|_| !blasts.contains_key(&place))
        else {
            continue;
        };
        let Some(steps) = air.potency(&gases, rules) else {
            continue;
        };
        blasts.insert(
            place,
            Blast {
                dice: steps + 1,
                gases: air.dangerous & gases.explosive,
            },
        );
        bits(gases.explosive).for_each(|gas| air.set_share(gas, 0.0));
        air.altered(&mut cx);
        cx.tell(Subject::Room(place), What::Exploded { dice: steps + 1 });
        cx.unsettle();
        let is_open = |&&vent: &&usize| {
            vents
                .get(cx.entity(Kind::Vent, vent))
                .is_ok_and(|vent| vent.state == VentState::Open)
        };
        front.extend(
            layout
                .vents_of(place)
                .iter()
                .filter(is_open)
                .map(|&vent| layout.beyond(vent, place)),
        );
    }
    for (_, entity) in whereabouts.within(&cx, Kind::Creature, blasts.keys().copied()) {
        let (Ok((creature, mut body, location)), Ok(mut luck)) =
            (creatures.get_mut(entity), lucks.get_mut(entity))
        else {
            continue;
        };
        let place = cx.place(location);
        let blast = blasts[&place];
        if body.is_alive()
            && gases.reaching(
                blast.gases,
                creature.head_ft(&body, layout.height_ft(place), rules),
            ) != 0
        {
            let damage = (0..blast.dice)
                .map(|_| luck.roll(&mut cx, Rule::DAMAGE, &rules.blast_damage))
                .fold(0, i32::saturating_add);
            body.wound(&mut cx, damage, Cause::Explosion);
        }
    }
    for (id, entity) in whereabouts.within(&cx, Kind::Fire, blasts.into_keys()) {
        if let Some((mut fire, _)) = fires.get_mut(entity).ok().filter(|(fire, _)| fire.lit) {
            fire.snuff(&mut cx, id, Snuffed::Blast);
        }
    }
}
