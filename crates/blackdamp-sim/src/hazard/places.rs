//! What hazards do to the weather, to rooms and to mouths. Each lasting effect comes back to undo itself.

use bevy_ecs::prelude::*;
use blackdamp_scenario::hazard::Effect;
use blackdamp_scenario::{Amount, FireKind, Round, Spread, VentState, fold};

use super::{Hazards, Strike};
use crate::agenda::Agenda;
use crate::air::{Air, Airflow, Room, Rubble, Vent, Weather};
use crate::creature::{Body, Creature};
use crate::dungeon::SPAWNED;
use crate::fire::Fire;
use crate::water::Water;
use crate::{Chronicle, Dungeon, Luck, Rule, SLACK, Snuffed, Subject, What, gas};

/// Nothing that a table says can make a wind faster than this, or air hotter or colder.
const MOST_MPH: f64 = 1000.0;
const TEMPERATURES: (f64, f64) = (-200.0, 3000.0);

pub(super) fn strike(
    In(mut strike): In<Strike>,
    mut rooms: Query<(&mut Room, &mut Water)>,
    mut vents: Query<(&mut Vent, &mut Rubble)>,
    mut fires: Query<(&mut Fire, &mut Luck)>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut weather: ResMut<Weather>,
    mut hazards: ResMut<Hazards>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (rules, now, place) = (&dungeon.rules, chronicle.now, strike.order.place);
    let (starting, outdoors, rounds) =
        (now == strike.starts, place == dungeon.outside(), (strike.ends - strike.starts) as f64);
    let mouths = || {
        dungeon
            .vents_of(dungeon.outside())
            .iter()
            .filter_map(|&index| Some((index, &dungeon.vents[index], dungeon.vents[index].opening?)))
    };
    let mut next = starting.then_some(strike.ends);
    match strike.effect {
        Effect::Wind { mph } if outdoors => {
            // Winds can overlap, and so the end of one gives back only what it took.
            let change = if starting { mph.clamp(0.0, MOST_MPH) - weather.wind_mph } else { -strike.undo };
            (weather.wind_mph, strike.undo) = ((weather.wind_mph + change).max(0.0), change);
            weather.tell(&mut chronicle);
        }
        Effect::Temperature { change } => {
            let mut room = rooms.get_mut(dungeon.place_entities[place]).ok();
            let degrees = room.as_mut().map_or(&mut weather.temperature, |(room, _)| &mut room.temperature);
            let now = (*degrees + if starting { change } else { -strike.undo }).clamp(TEMPERATURES.0, TEMPERATURES.1);
            strike.undo = now - std::mem::replace(degrees, now);
            if outdoors {
                weather.tell(&mut chronicle);
            }
        }
        Effect::Sight { feet } => {
            if starting {
                // In a room, fog thins as smoke does.
                let thins = libm::log(1.0 / (rules.smoke_bearable + SLACK))
                    / airflow.rooms.get(place).map_or(0.0, |flow| flow.changes);
                let ends = strike.ends.min(now.saturating_add((thins.ceil() as Round).max(1)));
                hazards.sights.push((place, feet.max(1.0), ends));
                next = Some(ends);
            }
            hazards.sights.retain(|sight| sight.2 > now);
            let feet = hazards.sight_ft(place).map_or(0, |feet| feet.round() as u32);
            chronicle.tell(Subject::Room(place), What::SightChanged { feet });
        }
        Effect::Water { cfm, rain, depth } => {
            let low = mouths().filter(|(_, spec, _)| outdoors && spec.low_lying).map(|(index, _, opening)| {
                let pouring_cfm = rules.spill_speed * opening.width_ft * depth.clamp(0.0, opening.height_ft);
                (Some(index), dungeon.beyond(index, place), cfm + rain / 12.0 * rules.catchment / rounds + pouring_cfm)
            });
            // It is looked at again each round, since a mouth can be shut or buried while the rain lasts.
            let pouring: Vec<_> = low.chain((!outdoors).then_some((None, place, cfm))).collect();
            for &(mouth, room, cfm) in &pouring {
                let share = mouth.map_or(1.0, |index| {
                    vents.get(dungeon.vent_entities[index]).expect(SPAWNED).0.open_share(&dungeon)
                });
                rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED).1.runoff_ft3 += cfm.max(0.0) * share;
            }
            next = Some(now + 1).filter(|&next| next < strike.ends && !pouring.is_empty());
        }
        Effect::Bury { feet } => {
            // A fall that takes a round is over at once; a longer one builds up.
            hazards.drift_ft += feet.max(0.0) / rounds;
            next = Some(now + 1).filter(|&next| next < strike.ends);
            let covered = mouths().filter(|(_, spec, opening)| {
                !opening.is_shaft && spec.sill + opening.height_ft <= hazards.drift_ft + SLACK
            });
            for (index, ..) in covered {
                let (mut vent, mut rubble) = vents.get_mut(dungeon.vent_entities[index]).expect(SPAWNED);
                if vent.state != VentState::Blocked && (!vent.crawlway || starting) {
                    vent.state = VentState::Blocked;
                    rubble.add(&hazards.drift_ft.max(feet).ceil().into(), index, &dungeon);
                    chronicle.epoch += 1;
                    chronicle.tell(Subject::Vent(index), What::Buried);
                }
            }
        }
        Effect::Douse { chance } => {
            for (mut fire, mut luck) in fires.iter_mut().filter(|(fire, _)| fire.lit && fire.place == place) {
                if dungeon.fires[fire.index].kind != FireKind::Lantern
                    && luck.chance(&mut chronicle, Rule::Hit, (chance / 100.0).clamp(0.0, 1.0))
                {
                    fire.snuff(Snuffed::Water, &mut chronicle);
                }
            }
            next = None;
        }
        _ => next = None,
    }
    if let Some(round) = next {
        hazards.schedule(round, strike);
    }
}

/// Gas from a table. `undo` counts the rounds that the present burst has left.
pub(super) fn leak(
    In(mut strike): In<Strike>,
    mut rooms: Query<&mut Air, With<Room>>,
    creatures: Query<(&Creature, &Body)>,
    mut dungeon: ResMut<Dungeon>,
    mut agenda: ResMut<Agenda>,
    mut hazards: ResMut<Hazards>,
    mut chronicle: ResMut<Chronicle>,
) {
    let Effect::Gas { over, every, chance, ground, high, whiffs, disturbed, gas: name } = &strike.effect else {
        return;
    };
    let (now, room, over) = (chronicle.now, strike.order.place, over.ceil().max(1.0));
    // Outdoors it blows away.
    let Ok(mut air) = rooms.get_mut(dungeon.place_entities[room]) else { return };
    let gas =
        dungeon.gases.iter().position(|gas| fold(&gas.name) == fold(name)).expect("checking adds a table's gases");
    let spreads =
        [(ground, Spread::Ground(Amount(*ground))), (high, Spread::High(Amount(*high))), (whiffs, Spread::Whiffs)];
    let spread = spreads.into_iter().find(|(size, _)| **size > 0.0).map_or(dungeon.gases[gas].spread, |found| found.1);
    dungeon.catalogue.set_spread(gas, spread);

    let waiting = *disturbed > 0.0 && strike.undo == 0.0;
    let bursts = if waiting {
        creatures.iter().any(|(creature, body)| body.can_act() && creature.place == room)
    } else if *every >= 1.0 {
        let luck = agenda.luck(strike.order.event);
        (now - strike.starts).is_multiple_of(*every as Round)
            && (*chance >= 100.0 || luck.chance(&mut chronicle, Rule::Chance, chance.max(0.0) / 100.0))
    } else {
        now == strike.starts && *disturbed <= 0.0
    };
    if bursts {
        let steady = *every < 1.0 && !waiting;
        (strike.undo, strike.ends) = if steady {
            ((strike.ends - now) as f64, strike.ends)
        } else {
            (over, if waiting { now + over as Round } else { strike.ends })
        };
        chronicle.tell(Subject::Room(room), What::GasReleased { gas });
    }
    if strike.undo > 0.0 {
        let (dose, share) = (dungeon.gases[gas].dose, air.gases[gas].share);
        // Enough to reach full strength, allowing for what it pushes out.
        let lacking = (dose - share).max(0.0) / (1.0 - share).max(SLACK) / dose;
        gas::mix_in(&mut air, gas, lacking.min(1.0 / over / (1.0 - share).max(SLACK)), &dungeon);
        strike.undo -= 1.0;
    }
    if now + 1 < strike.ends || (waiting && !bursts) {
        hazards.schedule(now + 1, strike);
    }
}
