//! `tune --shafts`, and what `check` says of rooms that are short of air.

use blackdamp_scenario::{Rock, Scenario, VentKind};
use blackdamp_sim::air::Tracer;
use blackdamp_sim::steady::Blueprint;
use blackdamp_sim::{Options, Simulation};
use blackdamp_study::{Mining, Study};
use serde_json::Value;

use crate::support::generate::{Draw, Plan};
use crate::support::*;

/// A sealed cell of 20 by 20 ft with so many resting humans, and more of the scenario.
fn cell(people: u32, rest: &str) -> String {
    format!(
        r#"Scenario(duration: "1h", rooms: [(name: "Cell", size: (20, 20, 10))],
        creatures: [(name: "Man", count: {people}, room: "Cell", reaction: Stay)], {rest})"#
    )
}

fn widths(found: &Value) -> Vec<f64> {
    found["shafts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|shaft| number(&shaft["width"]))
        .collect()
}

#[test]
fn a_cell_gets_the_narrowest_shaft_that_mixes_enough_at_the_books_cost() {
    // Two men use 1.39 cfm and need twice that. Through 30 ft, a foot square mixes 4 / 1.3 = 3.08 cfm, and half a foot 0.77.
    let desk = Desk::with(&[("a.ron", &cell(2, ""))]);
    let found = desk.json("tune a.ron --shafts");
    assert_eq!(
        (widths(&found), &found["shafts"][0]["room"]),
        (vec![1.0], &"Cell".into())
    );
    near(number(&found["cost"]), 2.0 + 30.0 / 50.0, 1e-9);
    // Through 100 ft it mixes only 2, and dwarves cut 35 ft³ of hard rock a day.
    let deep =
        desk.json("tune a.ron --shafts --depth 100 --rock hard --miners dwarves --start-cost 5");
    near(number(&deep["cost"]), 5.0 + 2.25 * 100.0 / 35.0, 1e-9);
    // With no cost for starting and nothing wider than half a foot, it takes four.
    assert_eq!(
        widths(&desk.json("tune a.ron --shafts --widest 0.5")),
        [0.5; 4]
    );
    assert_eq!(widths(&desk.json("tune a.ron --shafts --spare")), [1.0; 2]);
    assert!(
        desk.ok("tune a.ron --shafts")
            .starts_with("Dig 1 shaft, for 2.6 miner-days: 1 ft wide over Cell.")
    );
}

#[test]
fn it_holds_in_still_air_and_on_a_hot_day_when_shafts_barely_draw() {
    let cost = |surface: &str| {
        let desk = Desk::with(&[("a.ron", &cell(2, &format!("surface: ({surface})")))]);
        number(&desk.json("tune a.ron --shafts")["cost"])
    };
    // A frost would air it through less, but the calm day must hold too. Warm air above stops the mixing, so that only
    // the book's promise for an opening of 2 ft² is left.
    near(cost("temperature: 0"), 2.6, 1e-9);
    near(cost("temperature: 95"), 2.0 + 2.25 * 30.0 / 50.0, 1e-9);
}

#[test]
fn what_is_written_includes_the_map_keeps_the_options_and_stays_good_for_a_year() {
    let desk = Desk::with(&[]);
    desk.ok("import {root}/designs/warren.txt --out map.ron");
    let map = desk.read("map.ron");
    desk.write(
        "a.ron",
        r#"Scenario(include: ["map.ron"], duration: "1h",
        creatures: [(name: "Orc", count: 30, room: "Room 2", species: "orc"), (name: "Cook", count: 3, room: "Room 5", species: "orc")],
        fires: [(name: "hearth", room: "Room 5", kind: Wood(size: 2))],
        gas_sources: [(name: "seep", room: "Room 3", gas: "natural gas", cfm: 0.5)])"#,
    );
    let bad = |file: &str| {
        let run = desk.json(&format!("run {file} --set duration=1y"));
        let kinds = ["fled", "fire_out", "gas_arrived", "smoke_stings"];
        run["events"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|event| kinds.iter().any(|kind| event["kind"] == *kind))
            .count()
    };
    assert!(bad("a.ron") > 0);
    desk.ok("tune a.ron --shafts --set Orc.count=40 --out b.ron --html b.html");
    assert_eq!((bad("b.ron"), desk.read("map.ron")), (0, map));
    says(
        &desk.read("b.ron"),
        &[r#"include: ["a.ron"]"#, "Orc.count=40"],
    );
    says(
        &desk.read("b.html"),
        &[r#""new_vents":["shaft over "#, "Without them"],
    );
    assert!(
        desk.ok("tune b.ron --shafts")
            .starts_with("No shaft is needed")
    );
}

#[test]
fn a_room_that_cannot_be_saved_is_named_with_its_cure() {
    let desk = Desk::with(&[
        ("a.ron", &cell(2, "")),
        (
            "gas.ron",
            &cell(
                2,
                r#"gas_sources: [(name: "vent", room: "Cell", gas: "hydrogen cyanide", cfm: 5)]"#,
            ),
        ),
    ]);
    let kept = desk.run("tune a.ron --shafts --keep cell --out b.ron");
    assert_eq!((kept.code, desk.path("b.ron").exists()), (1, false));
    // Two men need 2.78 cfm.
    says(
        &kept.out,
        &[
            "No shafts can save Cell",
            "shafts of its own, which `--keep` forbids, or bellows that bring in 3 cfm",
        ],
    );
    says(
        &desk.run("tune gas.ron --shafts").out,
        &["Against hydrogen cyanide", "walling the seep off"],
    );
    desk.refuses(
        "tune a.ron --shafts --keep Cel",
        &["no room named `Cel`", "Cell"],
    );
    desk.refuses("tune a.ron --shafts --miners dog", &["cannot mine"]);
    desk.refuses("tune a.ron --shafts --widest 0", &["from 0.1 to 20"]);
}

#[test]
fn the_scenarios_own_goals_hold_too() {
    let goal = r#"goals: [AirLasts(room: "Cell", at_least: "100 days", variant: "crowded")],
        variants: [(name: "crowded", set: ["Man.count=8"])]"#;
    let desk = Desk::with(&[("a.ron", &cell(2, goal))]);
    // Eight use 5.6 cfm, which is more than a foot square mixes.
    assert_eq!(widths(&desk.json("tune a.ron --shafts --out b.ron")), [1.5]);
    desk.ok("batch b.ron");
}

#[test]
fn with_a_spare_no_one_loss_leaves_a_room_stale() {
    for seed in 0..seeds(3) {
        let desk = Desk::with(&[("a.ron", &Plan::warren(9, 3, &mut Draw::new(seed)).text())]);
        desk.ok("tune a.ron --shafts --spare --out b.ron");
        for vent in desk.json("check b.ron")["vents"]
            .as_object()
            .unwrap()
            .keys()
        {
            let lost = desk.json(&format!("check b.ron --set '{vent}.state=Blocked'"));
            assert_eq!(
                lost["shortages"],
                serde_json::json!([]),
                "seed {seed}, without {vent}"
            );
        }
    }
}

/// Whether some set of shafts, each no earlier in `options` than the last, is sound and costs under `days`.
fn any_sound(
    options: &[((usize, VentKind), f64)],
    dug: &mut Vec<(usize, VentKind)>,
    days: f64,
    is_sound: &impl Fn(&[(usize, VentKind)]) -> bool,
) -> bool {
    is_sound(dug)
        || options
            .iter()
            .enumerate()
            .filter(|(_, option)| option.1 < days)
            .any(|(at, &(shaft, cost))| {
                dug.push(shaft);
                any_sound(&options[at..], dug, days - cost, is_sound) || dug.pop().is_none()
            })
}

#[test]
fn on_up_to_twelve_sites_no_set_of_shafts_is_a_twentieth_cheaper() {
    // Seed 31 needs one shaft enlarged while two others move.
    for seed in (0..seeds(12)).chain([31]) {
        let draw = &mut Draw::new(seed);
        let text = Plan::warren(draw.between(6, 12), 3, draw).text();
        let (own, start_cost) = (scenario(&text), draw.pick(&[1.0, 2.0, 4.0]));
        let mining = Mining {
            depth: 30.0,
            rock: Rock::Soft,
            miners: "human".into(),
            start_cost,
            widest: 2.0,
            keep: Vec::new(),
            spare: false,
        };
        let found = Study::default()
            .shafts(&project(&text), mining, None)
            .unwrap();
        assert!(found.met, "seed {seed}");

        let calm = Scenario {
            surface: Default::default(),
            ..own.clone()
        };
        let blueprints = [calm, own.clone()].map(|scenario| {
            let mut simulation = Simulation::new(scenario.into(), Options::default());
            simulation.start(0).unwrap();
            simulation.blueprint()
        });
        let holds = |blueprint: &Blueprint, dug: &[(usize, VentKind)]| {
            let settled = blueprint.settle(dug, None).unwrap();
            (0..own.rooms.len())
                .filter(|&room| blueprint.demand_cfm(room) > 0.0)
                .all(|room| {
                    settled.share(Tracer::OxygenUsed, room) < 0.5
                        && settled.share(Tracer::Haze, room) < 0.03
                        && settled.trapped_smoke(room) == 0.0
                })
        };
        let top_ft = own
            .rooms
            .iter()
            .map(|room| room.shape.height_ft)
            .fold(0.0, f64::max)
            + 30.0;
        let options = own.rooms.iter().enumerate().flat_map(|(at, room)| {
            let length = top_ft - room.shape.height_ft;
            let widths = [0.5, 1.0, 1.5, 2.0]
                .into_iter()
                .filter(|width| width * width <= room.shape.floor_ft2 / 4.0);
            widths.map(move |width| {
                (
                    (at, VentKind::Shaft { width, length }),
                    start_cost + width * width * length / 50.0,
                )
            })
        });
        let (options, mut dug): (Vec<_>, _) = (options.collect(), Vec::new());
        let is_sound =
            |dug: &[(usize, VentKind)]| blueprints.iter().all(|blueprint| holds(blueprint, dug));
        assert!(
            found.cost == 0.0 || !any_sound(&options, &mut dug, found.cost / 1.05, &is_sound),
            "seed {seed}: {dug:?} beats {:?}",
            found.shafts
        );
        if seed == 0 {
            assert!(
                any_sound(&options, &mut dug, found.cost + 1e-6, &is_sound),
                "the exhaustive search finds nothing at all"
            );
        }
    }
}

#[test]
fn check_names_the_rooms_that_share_their_air_and_the_door_that_starves_them() {
    let desk = Desk::with(&[(
        "a.ron",
        r#"Scenario(duration: 1, rooms: [(name: "Hall", size: (20, 20, 10)), (name: "Den", size: (20, 20, 10))],
        vents: [(name: "gate", from: "Hall", to: "outside", kind: Door(width: 3, height: 7), state: Closed),
                (name: "arch", from: "Hall", to: "Den", kind: Passage(width: 10, height: 8))],
        creatures: [(name: "Guard", count: 2, room: "Hall"), (name: "Orc", count: 10, room: "Den")])"#,
    )]);
    let short = &desk.json("check a.ron")["shortages"][0];
    assert_eq!(
        (&short["rooms"], &short["bottlenecks"][0]["vent"]),
        (&serde_json::json!(["Den", "Hall"]), &"gate".into())
    );
    // Twelve use 1,000 ft³ a day each, and need twice that. A shut door mixes 4 ft/min over 5% of its area.
    near(number(&short["needs_cfm"]), 2.0 * 12_000.0 / 1440.0, 1e-9);
    near(number(&short["gets_cfm"]), 4.0 * 21.0 * 0.05, 1e-9);
    says(
        &desk.ok("check a.ron"),
        &["Den and Hall", "gate (shut), from outside"],
    );
}
