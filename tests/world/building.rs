//! What a game spawns, changes and despawns.

use bevy_ecs::message::Messages;
use blackdamp_scenario::{FireKind, VentState};
use blackdamp_sim::actions::Damage;
use blackdamp_sim::air::{Airways, Vent, VentFrom, VentTo};
use blackdamp_sim::creature::{Body, Stats};
use blackdamp_sim::fire::Fire;
use blackdamp_sim::source::GasSource;
use blackdamp_sim::{CarriedBy, Clock, Happened, Phase, Roster, Round, What, advance, find};

use super::*;
use crate::support::*;

/// Each event's time, subject and kind. Names are used, because a game's things are numbered as they arrive.
fn story(world: &World) -> Vec<(u64, String, &'static str)> {
    let name = |event: &Event| {
        world
            .get::<Name>(world.resource::<Roster>().entity(event.subject).unwrap())
            .unwrap()
    };
    events(world)
        .iter()
        .map(|event| (event.round, name(event).to_string(), event.what.kind()))
        .collect()
}

#[test]
fn a_dungeon_built_by_hand_plays_as_its_scenario_does() {
    let text = format!(
        r#"(duration: "1 day", rooms: [{CUBE}, (name: "Hall", size: (30, 10, 10))],
        vents: [(name: "door", from: "Cube", to: "Hall", kind: Door(width: 3, height: 7))],
        fires: [(name: "torch", carried_by: "Ada", kind: Torch)],
        gas_sources: [(name: "seep", room: "Hall", gas: "sewer gas", cfm: 0.01)],
        creatures: [(name: "Ada", room: "Cube", hp: "6d8")])"#
    );
    let mut loaded = world_of(&scenario(&text).into());

    let mut world = empty_world();
    let hall = world
        .spawn((
            Name::new("Hall"),
            Room::new(Shape::cuboid(30.0, 10.0, 10.0)),
        ))
        .id();
    let cube = cube(&mut world);
    world.entity_mut(cube).insert(Name::new("Cube"));
    world.spawn((
        Name::new("door"),
        Vent::new(DOOR),
        VentFrom(cube),
        VentTo(hall),
    ));
    let ada = human(&mut world, cube);
    world.entity_mut(ada).insert((
        Name::new("Ada"),
        Stats {
            hp: "6d8".parse().ok(),
            ..Stats::default()
        },
    ));
    world.spawn((
        Name::new("torch"),
        Fire::new(FireKind::Torch),
        CarriedBy(ada),
    ));
    world.spawn((
        Name::new("seep"),
        GasSource {
            gas: "sewer gas".into(),
            cfm: 0.01,
            running: true,
        },
        InRoom(hall),
    ));

    advance(&mut loaded, 1440);
    advance(&mut world, 1440);
    assert!(story(&loaded).iter().any(|(_, _, kind)| *kind == "died"));
    assert_eq!(story(&world), story(&loaded));
    near(
        oxygen(&world, hall),
        oxygen(&loaded, find(&loaded, "hall").unwrap()),
        1e-8,
    );
}

#[test]
fn a_creature_breathes_from_its_spawning_to_its_despawning() {
    let mut world = empty_world();
    let room = cube(&mut world);
    advance(&mut world, 100);
    let visitor = human(&mut world, room);
    advance(&mut world, 360);
    world.despawn(visitor);
    advance(&mut world, 5000);
    near(oxygen(&world, room), 0.75, 1e-9);
}

#[test]
fn a_room_takes_its_vents_and_occupants_with_it() {
    let mut world = empty_world();
    let [doomed, kept] = [(); 2].map(|()| cube(&mut world));
    let door = world
        .spawn((Vent::new(DOOR), VentFrom(kept), VentTo(doomed)))
        .id();
    let victim = human(&mut world, doomed);
    let torch = world
        .spawn((Fire::new(FireKind::Torch), CarriedBy(victim)))
        .id();
    advance(&mut world, 30);
    let left = oxygen(&world, kept);
    world.despawn(doomed);
    advance(&mut world, 600);
    assert!(
        [door, victim, torch]
            .iter()
            .all(|&entity| world.get_entity(entity).is_err())
    );
    assert!(left < 1.0);
    near(oxygen(&world, kept), left, 1e-12);
}

#[test]
fn whatever_is_in_no_room_is_put_outside() {
    let mut world = empty_world();
    let [kept, unmade] = [(); 2].map(|()| cube(&mut world));
    let [never, evicted, stranded] = [kept, kept, unmade].map(|room| human(&mut world, room));
    world.entity_mut(never).remove::<InRoom>();
    advance(&mut world, 1);
    world.entity_mut(evicted).remove::<InRoom>();
    world.entity_mut(unmade).remove::<Room>();
    advance(&mut world, 1);
    let outside = InRoom(world.resource::<Roster>().outside());
    assert_eq!(
        [never, evicted, stranded].map(|creature| world.get::<InRoom>(creature)),
        [Some(&outside); 3]
    );
}

/// A cube with a human in it, and a hole to the outside that changes its air once in 100 minutes.
fn aired_cube() -> (World, Entity, Entity) {
    let mut world = empty_world();
    let (room, outside) = (cube(&mut world), world.resource::<Roster>().outside());
    let hole = world
        .spawn((
            Vent::new(VentKind::Exchange { cfm: 10.0 }),
            VentFrom(room),
            VentTo(outside),
        ))
        .id();
    human(&mut world, room);
    (world, room, hole)
}

#[test]
fn a_change_to_a_vent_is_followed_in_the_next_round() {
    let (mut world, room, hole) = aired_cube();
    advance(&mut world, 100);
    let aired = 1.0 - HUMAN_CFM / 10.0 * (1.0 - libm::exp(-1.0));
    near(oxygen(&world, room), aired, 1e-9);
    world.get_mut::<Vent>(hole).unwrap().state = VentState::Blocked;
    (0..144).for_each(|_| world.run_schedule(Round));
    near(oxygen(&world, room), aired - 0.1, 1e-9);
}

#[test]
fn a_change_by_a_system_between_any_two_phases_is_followed() {
    use Phase::*;
    let phases = [Act, Airflow, Consume, Smoke, Disperse, Burn, Check, Events];
    for (pair, is_exclusive) in phases
        .windows(2)
        .flat_map(|pair| [(pair, false), (pair, true)])
    {
        let (mut world, room, hole) = aired_cube();
        let block = move |mut vents: Query<&mut Vent>, clock: Res<Clock>| {
            if clock.now() == 100 {
                vents.get_mut(hole).unwrap().state = VentState::Blocked;
            }
        };
        let block_exclusively = move |world: &mut World| {
            if world.resource::<Clock>().now() == 100 {
                world.get_mut::<Vent>(hole).unwrap().state = VentState::Blocked;
            }
        };
        let system = if is_exclusive {
            block_exclusively.into_configs()
        } else {
            block.into_configs()
        };
        world
            .resource_mut::<Schedules>()
            .add_systems(Round, system.after(pair[0]).before(pair[1]));
        (0..244).for_each(|_| world.run_schedule(Round));
        near(
            oxygen(&world, room),
            0.9 - HUMAN_CFM / 10.0 * (1.0 - libm::exp(-1.0)),
            1e-9,
        );
    }
}

#[test]
fn a_games_system_can_draw_on_the_air() {
    let mut world = empty_world();
    let room = cube(&mut world);
    let forge = move |mut airways: ResMut<Airways>, clock: Res<Clock>| {
        if clock.now() <= 50 {
            airways.draw(room, 4.0);
        }
    };
    world
        .resource_mut::<Schedules>()
        .add_systems(Round, forge.after(Phase::Airflow).before(Phase::Consume));
    advance(&mut world, 1000);
    near(oxygen(&world, room), 0.8, 1e-9);
}

#[test]
fn a_game_can_write_a_rooms_air() {
    let (mut world, room, _) = aired_cube();
    advance(&mut world, 10);
    world.get_mut::<Air>(room).unwrap().oxygen = 0.5;
    advance(&mut world, 100);
    let steady = 1.0 - HUMAN_CFM / 10.0;
    near(
        oxygen(&world, room),
        steady + (0.5 - steady) * libm::exp(-1.0),
        1e-9,
    );
}

#[test]
fn emptying_the_log_and_the_messages_loses_no_trigger() {
    let text = format!(
        r#"(duration: "2 days", rooms: [{CUBE}], creatures: [(name: "Ada", room: "Cube", hp: 9)],
        events: [(when: AirSpent(room: "Cube"), after: 3, action: Damage(who: "Ada", amount: 2))])"#
    );
    let mut world = world_of(&scenario(&text).into());
    for _ in 0..1443 {
        world.run_schedule(Round);
        world.resource_mut::<Log>().events.clear();
        world.resource_mut::<Messages<Happened>>().clear();
    }
    assert_eq!(
        world
            .get::<Body>(find(&world, "Ada").unwrap())
            .unwrap()
            .hp(),
        7
    );
}

#[test]
fn a_command_acts_at_once_and_its_message_carries_the_entity() {
    let mut world = empty_world();
    let room = cube(&mut world);
    let [victim, spared] = [(); 2].map(|()| human(&mut world, room));
    Damage {
        who: vec![victim, room, Entity::PLACEHOLDER],
        amount: "50".parse().unwrap(),
    }
    .apply(&mut world);
    let told: Vec<_> = world.resource_mut::<Messages<Happened>>().drain().collect();
    assert!(told.iter().all(|message| message.subject == victim));
    assert!(matches!(
        told[..],
        [
            Happened {
                what: What::Hurt { damage: 50, .. },
                ..
            },
            Happened {
                what: What::Died { .. },
                ..
            }
        ]
    ));
    assert!(world.get::<Body>(spared).unwrap().is_alive());
}

#[test]
fn namesakes_have_dice_of_their_own() {
    let mut world = empty_world();
    let room = cube(&mut world);
    let goblins = [(); 12].map(|()| {
        let goblin = human(&mut world, room);
        world
            .entity_mut(goblin)
            .insert((
                Name::new("goblin"),
                Stats {
                    hp: "1d1000".parse().ok(),
                    ..Stats::default()
                },
            ))
            .id()
    });
    advance(&mut world, 1);
    let rolled = goblins.map(|goblin| world.get::<Body>(goblin).unwrap().hp());
    assert!(
        std::collections::BTreeSet::from(rolled).len() > 9,
        "{rolled:?}"
    );
}
