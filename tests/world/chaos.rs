//! Spawning, changing and despawning at random.

use blackdamp_scenario::{Activity, FireKind, Reaction, VentState, Ventilation};
use blackdamp_sim::actions::{CaveIn, Damage, FillWithSmoke, Flood, Move, Release};
use blackdamp_sim::air::{Vent, VentFrom, VentTo, Weather};
use blackdamp_sim::creature::{Body, Party};
use blackdamp_sim::fire::Fire;
use blackdamp_sim::smoke::Smoke;
use blackdamp_sim::source::GasSource;
use blackdamp_sim::water::Water;
use blackdamp_sim::{CarriedBy, Roster, Scheduler, advance};

use super::*;
use crate::support::eventful::eventful;
use crate::support::generate::Draw;
use crate::support::*;

/// All that has a component, in the order of its names, which is the same in any world.
fn all<C: Component>(world: &mut World) -> Vec<Entity> {
    let mut query = world.query_filtered::<(&Name, Entity), With<C>>();
    let mut named: Vec<_> = query
        .iter(world)
        .map(|(name, entity)| (name.to_string(), entity))
        .collect();
    named.sort();
    named.into_iter().map(|(_, entity)| entity).collect()
}

fn any<C: Component>(world: &mut World, draw: &mut Draw) -> Option<Entity> {
    let all = all::<C>(world);
    (!all.is_empty()).then(|| draw.pick(&all))
}

fn any_thing(world: &mut World, draw: &mut Draw) -> Option<Entity> {
    draw.pick(&[
        any::<Room>,
        any::<Vent>,
        any::<Vent>,
        any::<Fire>,
        any::<GasSource>,
        any::<Creature>,
    ])(world, draw)
}

fn any_room(draw: &mut Draw) -> Room {
    let [length, width, height] = [40, 40, 14].map(|most| draw.between(most / 2, most) as f64);
    Room::new(Shape::cuboid(length, width, height))
}

/// The oxygen used up and the first gas, in cubic feet.
fn held(world: &World, room: Entity) -> [f64; 2] {
    let (air, volume_ft3) = (
        world.get::<Air>(room).unwrap(),
        world.get::<Room>(room).unwrap().shape.volume_ft3,
    );
    [(1.0 - air.oxygen) * volume_ft3, air.share(0) * volume_ft3]
}

/// One change to a dungeon that nothing enters or leaves. It keeps `ledger` as what the rooms should hold.
fn change_sealed(
    world: &mut World,
    draw: &mut Draw,
    name: Name,
    ledger: &mut [f64; 2],
) -> Option<()> {
    let mut enter =
        |amounts: [f64; 2], sign: f64| (0..2).for_each(|at| ledger[at] += sign * amounts[at]);
    match draw.between(0, 9) {
        0 | 1 => _ = world.spawn((name, any_room(draw))),
        2 | 3 => {
            let ends = (
                VentFrom(any::<Room>(world, draw)?),
                VentTo(any::<Room>(world, draw)?),
            );
            let kind = draw.pick(&[
                DOOR,
                VentKind::Fan { cfm: 80.0 },
                VentKind::Exchange { cfm: 5.0 },
            ]);
            world.spawn((name, Vent::new(kind), ends));
        }
        4 => {
            let room = any::<Room>(world, draw)?;
            let human = human(world, room);
            world
                .entity_mut(human)
                .insert(name)
                .get_mut::<Creature>()?
                .reaction = Reaction::Stay;
        }
        5 => {
            let (mut fire, room) = (
                Fire::new(FireKind::Wood { size: 0.1 }),
                any::<Room>(world, draw)?,
            );
            fire.smoky = false;
            world.spawn((name, fire, InRoom(room)));
        }
        6 => {
            let room = any::<Room>(world, draw)?;
            enter(held(world, room), -1.0);
            Release {
                room,
                gas: "tear gas".into(),
                strength: 0.001,
            }
            .apply(world);
            enter(held(world, room), 1.0);
        }
        7 => {
            let (creature, room) = (any::<Creature>(world, draw)?, any::<Room>(world, draw)?);
            world.entity_mut(creature).insert(InRoom(room));
        }
        _ => {
            let thing = any_thing(world, draw)?;
            if world.get::<Room>(thing).is_some() {
                enter(held(world, thing), -1.0);
            }
            world.despawn(thing);
        }
    }
    Some(())
}

#[test]
fn nothing_is_created_or_lost() {
    for seed in 0..seeds(60) {
        let (mut world, draw, mut ledger) = (empty_world(), &mut Draw::new(seed), [0.0; 2]);
        // Above 128 rooms, the air is followed only in those that have been fouled.
        for number in 0..draw.pick(&[2, 2, 45, 140]) {
            world.spawn((Name::new(format!("r{number}")), any_room(draw)));
        }
        for step in 0..80 {
            change_sealed(
                &mut world,
                draw,
                Name::new(format!("thing {step}")),
                &mut ledger,
            );
            let rounds = draw.pick(&[0, 0, 1, 2, 15]);
            // A fire of size 1 spends a cube in two hours.
            let (humans, fires) = (
                all::<Creature>(&mut world).len(),
                all::<Fire>(&mut world).len(),
            );
            ledger[0] +=
                rounds as f64 * (humans as f64 * HUMAN_CFM + fires as f64 * 0.1 * 1000.0 / 120.0);
            advance(&mut world, rounds);
            let rooms = all::<Room>(&mut world);
            let total = [0, 1].map(|at| {
                rooms
                    .iter()
                    .map(|&room| held(&world, room)[at])
                    .sum::<f64>()
            });
            alike(
                &total.into(),
                &ledger.into(),
                1e-6,
                &format!("seed {seed}, step {step}"),
            );
        }
    }
}

/// Anything that a game might do, sensible or not.
fn change_anything(world: &mut World, draw: &mut Draw, name: Name) -> Option<()> {
    let outside = world.resource::<Roster>().outside();
    let is_outside = draw.percent(15) && world.get_entity(outside).is_ok();
    let place = any::<Room>(world, draw)
        .filter(|_| !is_outside)
        .or(is_outside.then_some(outside));
    let (creature, vent) = (any::<Creature>(world, draw), any::<Vent>(world, draw));
    let gas = draw
        .pick(&[
            "chlorine",
            "natural gas",
            "blackdamp",
            "ammonia",
            "no such gas",
        ])
        .to_owned();
    match draw.between(0, 24) {
        0 => _ = world.spawn((name, any_room(draw))),
        1 | 2 => {
            let ends = (VentFrom(any::<Room>(world, draw)?), VentTo(place?));
            let shaft = VentKind::Shaft {
                width: 2.0,
                length: 20.0,
            };
            world.spawn((
                name,
                Vent::new(draw.pick(&[DOOR, shaft, VentKind::Fan { cfm: 90.0 }])),
                ends,
            ));
        }
        3 => {
            let species = draw.pick(&["orc", "dog", "bird"]);
            let creature = Creature::of_species(species, world.resource::<Rules>())?;
            world.spawn((name, creature, Party(species.into()), InRoom(place?)));
        }
        4 => {
            _ = world.spawn((
                name,
                Fire::new(FireKind::Wood { size: 2.0 }),
                InRoom(place?),
            ))
        }
        5 => _ = world.spawn((name, Fire::new(FireKind::Torch), CarriedBy(creature?))),
        6 => {
            _ = world.spawn((
                name,
                GasSource {
                    gas,
                    cfm: 1.0,
                    running: true,
                },
                InRoom(place?),
            ))
        }
        7..10 => {
            let thing = any_thing(world, draw)?;
            world.despawn(thing);
        }
        10 => {
            world.get_mut::<Vent>(vent?)?.state =
                draw.pick(&[VentState::Open, VentState::Closed, VentState::Blocked])
        }
        11 => _ = world.entity_mut(vent?).insert(VentTo(place?)),
        12 => _ = world.entity_mut(creature?).insert(InRoom(place?)),
        13 => world.get_mut::<Creature>(creature?)?.activity = Activity::Strenuous,
        14 => world.get_mut::<Body>(creature?)?.wounds += 9,
        15 => {
            *world.get_mut::<Room>(place?)? = Room {
                ventilation: Ventilation::Stagnant,
                ..any_room(draw)
            }
        }
        16 => {
            let fire = any::<Fire>(world, draw)?;
            world.get_mut::<Fire>(fire)?.lit ^= true;
        }
        17 => Release {
            room: place?,
            gas,
            strength: 0.6,
        }
        .apply(world),
        18 => FillWithSmoke { room: place? }.apply(world),
        19 => Flood {
            room: place?,
            cfm: draw.pick(&[0.0, 40.0]),
        }
        .apply(world),
        20 => Move {
            who: all::<Creature>(world),
            to: place?,
            at_once: false,
        }
        .apply(world),
        21 => CaveIn {
            target: any_thing(world, draw)?,
            rubble: "2d6".parse().ok(),
            damage: "d4".parse().ok(),
        }
        .apply(world),
        22 => Damage {
            who: vec![any_thing(world, draw)?],
            amount: "2d8".parse().ok()?,
        }
        .apply(world),
        23 => world.resource_mut::<Weather>().wind_mph = draw.between(0, 20) as f64,
        _ => match draw.between(0, 6) {
            0 => _ = world.try_despawn(outside),
            1 => _ = world.entity_mut(creature?).remove::<InRoom>(),
            2 => _ = world.entity_mut(vent?).remove::<VentFrom>(),
            3 => _ = world.entity_mut(creature?).remove::<Creature>(),
            4 => world.get_mut::<Water>(place?)?.depth_ft = 2.0,
            5 => _ = world.entity_mut(place?).remove::<Room>(),
            _ => {
                let load = any::<Creature>(world, draw).filter(|&load| Some(load) != creature)?;
                world.entity_mut(load).insert(CarriedBy(creature?));
            }
        },
    }
    Some(())
}

#[test]
fn any_change_is_followed_just_as_if_every_rule_looked_at_everything() {
    for seed in 0..seeds(150) {
        let scenario = Arc::new(scenario(&eventful(seed, false).text()));
        let [mut skipping, thorough] = [false, true].map(|visit_everything| {
            let (mut world, draw) = (world_of(&scenario), &mut Draw::new(!seed));
            world.resource_mut::<Scheduler>().visit_everything = visit_everything;
            for step in 0..40 {
                change_anything(&mut world, draw, Name::new(format!("thing {step}")));
                advance(&mut world, draw.pick(&[0, 1, 3, 25]));
            }
            advance(&mut world, 1);
            world
        });
        same_events(
            events(&skipping),
            events(&thorough),
            &format!("seed {seed}"),
        );
        for room in all::<Room>(&mut skipping) {
            let height_ft = skipping.get::<Room>(room).unwrap().shape.height_ft;
            let depths = [
                skipping.get::<Smoke>(room).unwrap().depth_ft,
                skipping.get::<Water>(room).unwrap().depth_ft,
            ];
            assert!(
                (0.0..=1.0).contains(&oxygen(&skipping, room)),
                "seed {seed}"
            );
            assert!(
                depths
                    .iter()
                    .all(|depth| (0.0..=height_ft + 1e-9).contains(depth)),
                "seed {seed}: {depths:?}"
            );
        }
    }
}
