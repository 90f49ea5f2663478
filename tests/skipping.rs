//! Only rounds in which something is due are run, and those who step through a game stop at each.

use std::sync::Arc;

use blackdamp_scenario::{Project, Role, Source};
use blackdamp_sim::{Options, Simulation, What};
use blackdamp_study::{Stride, Study};

use crate::support::generate::{Draw, Plan};
use crate::support::*;

#[test]
fn spreading_gas_takes_only_the_rounds_in_which_it_arrives() {
    let mut simulation = Simulation::new(
        scenario(&Plan::grid(2000, &mut Draw::new(3)).text()).into(),
        Options::default(),
    );
    simulation.start(0).unwrap();
    let rounds = std::iter::from_fn(|| simulation.advance(1440).unwrap().then_some(())).count();
    let arrivals = simulation
        .events()
        .iter()
        .filter(|event| matches!(event.what, What::GasArrived { .. }));
    let mut times: Vec<u64> = arrivals.map(|event| event.round).collect();
    times.dedup();
    // The first and the last are always run.
    assert!(
        rounds == times.len() + 2 && times.len() > 10,
        "{rounds} rounds for {times:?}"
    );
}

#[test]
fn the_next_event_can_be_gas_in_an_empty_room() {
    let game = Arc::new(scenario(&format!(
        r#"(duration: 500, rooms: [{CUBE}], gas_sources: [(name: "seep", room: "Cube", gas: "natural gas", cfm: 1)])"#
    )));
    // A share of 1 − exp(−t/1000) reaches the dose of 0.05 after 51.3 minutes.
    assert_eq!(
        Study::default().stride(&game, Stride::Event, &[]).unwrap(),
        52
    );
}

#[test]
fn the_checks_that_are_due_are_those_of_one_round() {
    let game = Arc::new(scenario(&format!(
        r#"(duration: "2 days", played_to: 729, rooms: [{CUBE}], creatures: [(name: "Monk", count: 2, room: "Cube", hp: 50, con: 18)])"#
    )));
    // Two spend a cube's air in 12 hours, and first check a turn later.
    let due = |players: &[bool]| {
        Study::default()
            .present(&game, players, |_| {})
            .unwrap()
            .due
            .len()
    };
    assert_eq!([due(&[true, true]), due(&[false, true])], [2, 1]);
}

#[test]
fn a_game_goes_on_from_its_checkpoint_when_a_new_gas_is_let_loose() {
    let game = |moves: &str| {
        let files = [
            format!(
                r#"(duration: 90, rooms: [{CUBE}], events: [(at: 1, action: Release(room: "Cube", gas: "chlorine"))])"#
            ),
            format!("(played_to: 60, events: [{moves}])"),
        ];
        let sources = files.map(|text| Source::new("game.ron", Role::Scenario, text));
        let scenario = Project::from_sources(sources).unwrap().scenario().unwrap();
        Simulation::new(scenario.into(), Options::default())
    };
    let mut before = game("");
    before.start(0).unwrap();
    before.run_to(59).unwrap();
    // Its name sorts before that of the gas which is there already.
    let mut after = game(r#"(at: 60, then: 1, action: Release(room: "Cube", gas: "ammonia"))"#);
    assert!(after.restore(&before.checkpoint()));
}
