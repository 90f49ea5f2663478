//! A game that keeps blackdamp's systems in its own `World`, and adds a rule of its own:
//! a brazier that drinks the air of whichever room it stands in.
//!
//!     cargo run -p blackdamp-sim --example game

use bevy_ecs::prelude::*;
use blackdamp_sim::air::{Airways, Vent};
use blackdamp_sim::scenario::{Clock, Scenario, VentState};
use blackdamp_sim::{Chronicle, Dungeon, Phase, Round};

const CRYPT: &str = r#"Scenario(
    duration: "6h",
    rooms: [(name: "Crypt", size: (10, 10, 10))],
    vents: [(name: "door", from: "outside", to: "Crypt", kind: Door(width: 3, height: 7), state: Blocked)],
    creatures: [(name: "Thief", room: "Crypt", hp: 9)],
)"#;

#[derive(Component)]
struct HungryBrazier {
    room: usize,
    cfm: f64,
}

fn feed_braziers(braziers: Query<&HungryBrazier>, mut airways: ResMut<Airways>) {
    for brazier in &braziers {
        airways.draw(brazier.room, brazier.cfm);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    blackdamp_sim::install(&mut world, Scenario::from_ron(CRYPT)?.into());
    world.resource_mut::<Schedules>().add_systems(Round, feed_braziers.after(Phase::Consume).before(Phase::Smoke));
    let rounds = blackdamp_sim::spawn(&mut world, 0, 0);
    world.spawn(HungryBrazier { room: 0, cfm: 10.0 });

    for round in 0..rounds {
        if round == 120 {
            // Components are the truth, so the game opens a door by changing one.
            let door = world.resource::<Dungeon>().vent_entities[0];
            world.get_mut::<Vent>(door).ok_or("the door is gone")?.state = VentState::Open;
        }
        world.run_schedule(Round);
    }

    let dungeon = world.resource::<Dungeon>();
    for event in &world.resource::<Chronicle>().events {
        println!("{:>7}  {}: {}", Clock(event.round), event.subject.name(dungeon), event.what.kind());
    }
    Ok(())
}
