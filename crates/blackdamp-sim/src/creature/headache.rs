//! Each hour on end in stale air costs a hit point, unless a CON check is passed.

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, Rule, RuleName};

use super::{Ability, Body, Creature};
use crate::air::Air;
use crate::engine::{Cause, Change, Context, Kind, Location, Luck, RuleDef};

const HEADACHE: Rule = Rule(&RuleName::new("headache"));
const HOUR: Round = 60;

/// When a creature must next check, if it is in stale air.
#[derive(Component, Clone, Default)]
struct NextCheck(Option<Round>);

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, ache)
        .on(&[Change::AirState, Change::Moved])
        .keeps::<Creature, NextCheck>()
}

fn ache(
    mut cx: Context,
    mut creatures: Query<(&mut NextCheck, &mut Body, &mut Luck, Location)>,
    places: Query<&Air>,
) {
    for (id, entity) in cx.due() {
        let Ok((mut next, mut body, mut luck, location)) = creatures.get_mut(entity) else {
            continue;
        };
        let air = places.get(cx.entity(Kind::Place, cx.place(location)));
        if !body.is_alive() || !air.is_ok_and(|air| air.stale) {
            next.0 = None;
            continue;
        }
        let due = next.0.get_or_insert(cx.now + HOUR);
        if *due == cx.now {
            *due += HOUR;
            if !luck.check(&mut cx, HEADACHE, body.target(Ability::Con, 0)) {
                body.wound(&mut cx, 1, Cause::Wounds);
            }
        }
        cx.wake_at(id, *due);
    }
}
