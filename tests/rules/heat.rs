//! The figures for the cave and the hut come from an independent solution of F1 to F3 in NumPy.

use super::*;
use crate::support::*;

/// A fire just inside a cave's mouth, with a tunnel and then a den behind it.
fn cave(size: u32, den_ft: i32) -> Played {
    let text = format!(
        r#"(duration: 120, rooms: [(name: "Entry", size: (20, 15, 10)), (name: "Tunnel", size: (60, 8, 8)), (name: "Den", size: (40, 30, 12), elevation: {den_ft})],
        vents: [(name: "mouth", from: "outside", to: "Entry", kind: Passage(width: 8, height: 7)), (name: "a", from: "Entry", to: "Tunnel", kind: Passage(width: 8, height: 8)),
            (name: "b", from: "Tunnel", to: "Den", kind: Passage(width: 8, height: 8), stairs: {})],
        fires: [(name: "fire", room: "Entry", kind: Wood(size: {size}))])"#,
        den_ft != 0
    );
    play_at(&text, &[10])
}

#[track_caller]
fn within_a_twentieth(found: f64, wanted: f64) {
    near(found, wanted, 0.05 * wanted);
}

fn warming(fire: &str) -> f64 {
    play(&cube(
        1,
        &format!(r#"{}, fires: [(name: "f", {fire})]"#, a("")),
    ))
    .room("Cube", "temperature")
        - 55.0
}

/// By a small fire, in a sealed 10 ft cube: 14 kW into 600 ft² at 20 W/m²K.
const SMALL_FIRE: f64 = 1.8 * 14_000.0 / (20.0 * 600.0 * 0.3048 * 0.3048);

#[test]
fn f1_a_standing_fire_warms_its_room_until_the_rock_takes_its_heat() {
    for (fire, size) in [
        (r#"room: "Cube", kind: Wood(size: 2)"#, 2.0),
        (r#"room: "Cube", kind: Torch"#, 0.25),
        (r#"carried_by: "A", kind: Torch"#, 0.0),
        (r#"room: "Cube", kind: Oil"#, 0.0),
        (r#"room: "Cube", kind: Oil, burns_for: "1 turn""#, 10.0),
    ] {
        near(warming(fire), size * SMALL_FIRE, 1e-9);
    }
}

#[test]
fn f1_air_from_outside_comes_in_at_the_weathers_temperature() {
    let played = play(&cube(
        1,
        r#"surface: (temperature: 5), vents: [(name: "x", from: "outside", to: "Cube", kind: Exchange(cfm: 1000))]"#,
    ));
    let (rock, air) = (
        20.0 * 600.0 * 0.3048_f64.powi(2),
        1.2041 * 1005.0 * 1000.0 * 0.3048_f64.powi(3) / 60.0,
    );
    near(
        played.room("Cube", "temperature"),
        (55.0 * rock + 5.0 * air) / (rock + air),
        1e-9,
    );
}

#[test]
fn f2_a_huts_flue_draws_634_cfm_from_a_small_fire_and_takes_all_its_smoke() {
    let played = play(
        r#"(duration: 60, rooms: [(name: "Hut", size: (12, 12, 8))], fires: [(name: "f", room: "Hut", kind: Wood(size: 1))],
        vents: [(name: "door", from: "outside", to: "Hut", kind: Door(width: 3, height: 7)), (name: "flue", from: "Hut", to: "outside", kind: Shaft(width: 2, length: 10))])"#,
    );
    within_a_twentieth(played.cfm("flue"), 634.0);
    assert_eq!(
        [
            played.room("Hut", "haze"),
            played.room("Hut", "smoke_depth")
        ],
        [0.0; 2]
    );
}

#[test]
fn f2_no_air_goes_round_for_ever_between_two_warm_rooms() {
    let played = play(
        r#"(duration: 1, rooms: [(name: "Low", size: (30, 20, 8), temperature: 90), (name: "High", size: (10, 20, 10), elevation: 35, temperature: 70)],
        vents: [(name: "a", from: "Low", to: "High", kind: Shaft(width: 3, length: 5)), (name: "b", from: "Low", to: "High", kind: Shaft(width: 2, length: 70))])"#,
    );
    near(played.cfm("a"), 0.0, 1e-4);
}

#[test]
fn f3_a_fire_in_a_caves_mouth_drives_haze_into_the_den() {
    let played = cave(15, 0);
    within_a_twentieth(
        number(&played.end()["vents"]["mouth"]["mixing_cfm"]),
        3575.0,
    );
    within_a_twentieth(played.room("Entry", "temperature") - 55.0, 119.0 - 55.0);
    within_a_twentieth(
        number(&played.snapshots()[0]["rooms"]["Den"]["haze"]),
        0.017,
    );
    within_a_twentieth(played.room("Den", "haze"), 0.035);
}

#[test]
fn f3_warm_smoke_climbs_a_stair_and_hardly_goes_down_one() {
    assert!(cave(50, -20).room("Den", "haze") < 0.005);
    assert!(cave(50, 20).room("Den", "haze") > 0.03);
}

#[test]
fn f4_heat_drives_out_from_120_and_burns_from_200_after_a_minute() {
    let room = |degrees: u32, reaction: &str, round: &str| {
        play(&format!(
            r#"(duration: "3m", rooms: [(name: "Cube", size: (10, 10, 10), temperature: {degrees})], {}, {WAY_OUT}, rules: (heat_damage: 1, round: "{round}"))"#,
            a(&format!("hp: 50, reaction: {reaction}"))
        ))
    };
    assert_eq!(
        [119, 120].map(|degrees| room(degrees, "Flee", "60s").first("moved", "A")),
        [None, Some(1)]
    );
    assert_eq!(room(900, "Flee", "60s").creature("A")["hp"], 50);
    for round in ["60s", "6s"] {
        for (degrees, dice) in [(199, 0), (200, 1), (399, 1), (400, 2), (850, 4)] {
            assert_eq!(
                room(degrees, "Stay", round).creature("A")["hp"],
                50 - 2 * dice,
                "{degrees} °F in rounds of {round}"
            );
        }
    }
}

#[test]
fn f4_a_room_is_told_to_be_hot_while_its_fire_burns() {
    let played = play(&cube(
        30,
        r#"fires: [(name: "f", room: "Cube", kind: Campfire, burns_for: 20)]"#,
    ));
    assert_eq!(
        [
            played.rounds("too_hot", "Cube"),
            played.rounds("cooled", "Cube")
        ],
        [[0], [20]]
    );
}

#[test]
fn f5_named_fires_have_their_sizes_and_green_wood_trebles_the_smoke() {
    for (kind, size) in [("Brazier", 0.5), ("Campfire", 4.0), ("Bonfire", 50.0)] {
        near(
            warming(&format!(r#"room: "Cube", kind: {kind}"#)),
            size * SMALL_FIRE,
            1e-8,
        );
        for (green, times) in [(false, 1.0), (true, 3.0)] {
            let played = play(&format!(
                r#"(duration: 1, rooms: [(name: "Hall", size: (100, 10, 10))], fires: [(name: "f", room: "Hall", kind: {kind}, green: {green})])"#
            ));
            near(
                played.room("Hall", "smoke_depth"),
                size * times * 10.0 / 1000.0,
                1e-12,
            );
        }
    }
}
