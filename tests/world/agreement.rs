//! Every way of running a scenario gives the same trial.

use blackdamp_sim::creature::Body;
use blackdamp_sim::smoke::Smoke;
use blackdamp_sim::{
    Options, Phase, Roster, Round, Scheduler, Simulation, Snapshot, Subject, advance,
};

use super::*;
use crate::support::eventful::{eventful, with_changes, with_warren};
use crate::support::generate::Draw;
use crate::support::*;

/// Dungeons of each sort in turn, with their lengths and a label.
fn dungeons(count: u64) -> impl Iterator<Item = (Arc<Scenario>, u64, String)> {
    (0..seeds(count)).map(|seed| {
        let mut plan = match seed % 8 {
            0 => with_warren(seed),
            1..4 => with_changes(seed),
            _ => eventful(seed, false),
        };
        plan.duration = plan.duration.min(700);
        (
            scenario(&plan.text()).into(),
            plan.duration,
            format!("seed {seed}"),
        )
    })
}

fn simulated(scenario: &Arc<Scenario>, options: Options, trial: u64) -> Simulation {
    let mut simulation = Simulation::new(scenario.clone(), options);
    simulation.start(trial).unwrap();
    simulation.run_to(simulation.duration()).unwrap();
    simulation
}

#[track_caller]
fn same_trial(found: &Simulation, wanted: &Simulation, context: &str) {
    same_events(found.events(), wanted.events(), context);
    let (found, wanted) = (found.snapshot(), wanted.snapshot());
    let figures = |end: &Snapshot| {
        let rooms = end
            .rooms
            .iter()
            .map(|room| (room.oxygen, room.smoke_depth_ft, &room.strengths));
        let creatures = end
            .creatures
            .iter()
            .map(|one| (one.present, one.place, one.hp, one.condition));
        serde_json::json!([rooms.collect::<Vec<_>>(), creatures.collect::<Vec<_>>()])
    };
    alike(&figures(&found), &figures(&wanted), 1e-8, context);
}

#[track_caller]
fn world_agrees(world: &World, wanted: &Simulation, context: &str) {
    same_events(events(world), wanted.events(), context);
    let (roster, end) = (world.resource::<Roster>(), wanted.snapshot());
    for (id, room) in end.rooms.iter().enumerate() {
        let entity = roster.entity(Subject::Room(id));
        assert_eq!(entity.is_some(), room.present, "{context}");
        let Some(entity) = entity else { continue };
        let found = [
            oxygen(world, entity),
            world.get::<Smoke>(entity).unwrap().depth_ft,
        ];
        alike(
            &found.into(),
            &[room.oxygen, room.smoke_depth_ft].into(),
            1e-8,
            context,
        );
    }
    for (id, creature) in end
        .creatures
        .iter()
        .enumerate()
        .filter(|(_, creature)| creature.present)
    {
        let body = world
            .get::<Body>(roster.entity(Subject::Creature(id)).unwrap())
            .unwrap();
        assert_eq!(
            (body.hp(), body.condition),
            (creature.hp, creature.condition),
            "{context}"
        );
    }
}

#[test]
fn a_world_a_simulation_and_every_round_agree() {
    for (scenario, rounds, label) in dungeons(120) {
        let wanted = simulated(&scenario, Options::default(), 0);
        let stepped = simulated(
            &scenario,
            Options {
                every_round: true,
                ..Options::default()
            },
            0,
        );
        same_trial(&stepped, &wanted, &format!("every round, {label}"));

        let mut skipping = world_of(&scenario);
        advance(&mut skipping, rounds);
        world_agrees(&skipping, &wanted, &format!("advance, {label}"));

        // A rule that forgets to ask for a wake-up differs here.
        let mut thorough = world_of(&scenario);
        thorough.resource_mut::<Scheduler>().visit_everything = true;
        (0..rounds).for_each(|_| thorough.run_schedule(Round));
        world_agrees(&thorough, &wanted, &format!("visiting everything, {label}"));
    }
}

#[test]
fn a_trial_goes_on_from_a_checkpoint_as_it_would_have() {
    let draw = &mut Draw::new(5);
    for (scenario, rounds, label) in dungeons(120) {
        let wanted = simulated(&scenario, Options::default(), 3);
        let mut first = Simulation::new(scenario.clone(), Options::default());
        first.start(3).unwrap();
        first.run_to(draw.between(0, 190) as u64).unwrap();
        let checkpoint = first.checkpoint();
        first.run_to(rounds).unwrap();
        // One world has gone past it, one has run another trial, and one has loaded nothing.
        let other_trial = simulated(&scenario, Options::default(), 4);
        let unused = Simulation::new(scenario.clone(), Options::default());
        for (which, mut simulation) in [first, other_trial, unused].into_iter().enumerate() {
            assert!(simulation.restore(&checkpoint));
            assert_eq!(simulation.now(), checkpoint.round());
            simulation.run_to(rounds).unwrap();
            same_trial(&simulation, &wanted, &format!("world {which}, {label}"));
        }
    }
}

#[test]
fn a_checkpoint_serves_a_scenario_that_differs_only_in_what_is_to_come() {
    for seed in 0..seeds(60) {
        let mut plan = eventful(seed, false);
        let mut before = Simulation::new(scenario(&plan.text()).into(), Options::default());
        before.start(0).unwrap();
        before.run_to(160).unwrap();
        let checkpoint = before.checkpoint();
        plan.events.push(String::new());
        for (at, is_to_come) in [(161, true), (160, false)] {
            *plan.events.last_mut().unwrap() =
                format!(r#"(at: {at}, then: 1, action: Damage(who: "c0", amount: "9d8"))"#);
            let revised = Arc::new(scenario(&plan.text()));
            let mut simulation = Simulation::new(revised.clone(), Options::default());
            assert_eq!(simulation.restore(&checkpoint), is_to_come, "seed {seed}");
            if is_to_come {
                simulation.run_to(plan.duration).unwrap();
                same_trial(
                    &simulation,
                    &simulated(&revised, Options::default(), 0),
                    &format!("seed {seed}"),
                );
            }
        }
    }
}

#[test]
fn trials_that_share_their_start_go_as_they_would_alone() {
    let mut late_starts = 0;
    for (scenario, rounds, label) in dungeons(120) {
        let mut shared = Simulation::new(scenario.clone(), Options::default());
        for trial in 0..4 {
            shared.start_late(trial).unwrap();
            late_starts += u32::from(shared.now() > 0);
            shared.run_to(rounds).unwrap();
            let alone = simulated(&scenario, Options::default(), trial);
            same_trial(&shared, &alone, &format!("trial {trial}, {label}"));
            assert_eq!(shared.by_chance(), alone.by_chance(), "{label}");
        }
    }
    assert!(late_starts > 0);
}

#[derive(Component)]
struct Paint(u32);

#[derive(Component)]
struct Marker;

/// Moves entities between archetypes in every round, which changes the order of every query.
fn repaint(mut named: Query<(Entity, Option<&mut Paint>), With<Name>>, mut commands: Commands) {
    for (entity, paint) in &mut named {
        let Some(mut paint) = paint else {
            commands.entity(entity).insert(Paint(entity.index_u32()));
            continue;
        };
        paint.0 += 1;
        if paint.0 % 3 == 0 {
            commands.entity(entity).insert(Marker);
        } else {
            commands.entity(entity).remove::<Marker>();
        }
    }
    commands.spawn(Marker);
}

#[test]
fn a_games_own_components_and_a_second_install_change_nothing() {
    for (scenario, rounds, label) in dungeons(40) {
        let mut world = world_of(&scenario);
        blackdamp_sim::install(&mut world, scenario.clone());
        world
            .resource_mut::<Schedules>()
            .add_systems(Round, repaint.after(Phase::Smoke).before(Phase::Disperse));
        (0..rounds).for_each(|_| world.run_schedule(Round));
        world_agrees(&world, &simulated(&scenario, Options::default(), 0), &label);
    }
}

#[test]
fn the_next_level_keeps_nothing_of_the_last() {
    let mut world = empty_world();
    let mut empty_size = None;
    for (scenario, rounds, label) in dungeons(40) {
        let room = cube(&mut world);
        human(&mut world, room);
        blackdamp_sim::install(&mut world, scenario.clone());
        assert_eq!(blackdamp_sim::spawn(&mut world, 0, 0), rounds);
        advance(&mut world, rounds);
        world_agrees(&world, &simulated(&scenario, Options::default(), 0), &label);

        blackdamp_sim::LoadLevel {
            scenario: Scenario::default().into(),
            seed: 0,
        }
        .apply(&mut world);
        let size = world.query::<&Name>().iter(&world).count();
        assert_eq!(*empty_size.get_or_insert(size), size, "{label}");
        blackdamp_sim::install(&mut world, scenario.clone());
        blackdamp_sim::spawn(&mut world, 1, 1);
        advance(&mut world, 50);
    }
}
