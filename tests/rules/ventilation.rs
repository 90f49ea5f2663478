use libm::exp;

use super::*;
use crate::support::*;

fn aired(ventilation: &str, event: &str) -> String {
    format!(
        r#"(duration: 1500, rooms: [(name: "Cube", size: (10, 10, 5), ventilation: {ventilation})], events: [{event}])"#
    )
}

/// The flow in cfm through openings in series, each given as its area, hydraulic diameter and length in feet.
fn series_cfm(pascals: f64, openings: &[(f64, f64, f64)]) -> f64 {
    let resistance = |&(area, diameter, length): &(f64, f64, f64)| {
        (1.0 / 0.36 + 0.1 * length / diameter) / (area * 0.092_903_04_f64).powi(2)
    };
    (2.0 * pascals / 1.2041 / openings.iter().map(resistance).sum::<f64>()).sqrt() * 60.0
        / 0.028_316_846_592
}

#[test]
fn v1_standard_ventilation_clears_smoke_and_gas() {
    for (times, round) in [(1.0, 48), (5.0, 10), (0.5, 96)] {
        let played = play(&aired(
            &format!("Standard({times})"),
            r#"(at: 0, action: FillWithSmoke(room: "Cube"))"#,
        ));
        assert_eq!(played.first("smoke_cleared", "Cube"), Some(round));
    }
    let text = aired("Standard(1)", &release("chlorine", 1.0));
    assert_eq!(play(&text).first("gas_cleared", "Cube"), Some(140));
    near(
        play(&text.replace("1500", "60")).gas("Cube", "chlorine"),
        exp(-60.0 * 24.0 / 500.0),
        1e-15,
    );
}

#[test]
fn v2_two_rooms_follow_the_closed_form_however_stiff() {
    for (small, cfm) in [(500.0, 20.0), (1.0, 1e5), (0.001, 1e8)] {
        let played = play(&format!(
            r#"(duration: 7, rooms: [{CUBE}, (name: "B", size: ({small}, 1, 1))], events: [{}],
            vents: [(name: "x", from: "Cube", to: "B", kind: Exchange(cfm: {cfm}))])"#,
            release("tear gas", 1.0)
        ));
        let (level, fading) = (
            1000.0 / (1000.0 + small),
            exp(-7.0 * cfm * (1e-3 + 1.0 / small)),
        );
        near(played.gas("B", "tear gas"), level * (1.0 - fading), 1e-10);
        near(
            played.gas("Cube", "tear gas"),
            level + (1.0 - level) * fading,
            1e-10,
        );
    }
}

#[test]
fn v2_a_draught_carries_gas_down_a_chain() {
    let played = play(&format!(
        r#"(duration: 30, rooms: [{CUBE}, (name: "B", size: (10, 10, 10))], events: [{}], vents: [
        (name: "1", from: "outside", to: "Cube", kind: Fan(cfm: 50)), (name: "2", from: "Cube", to: "B", kind: Fan(cfm: 50)),
        (name: "3", from: "B", to: "outside", kind: Fan(cfm: 50))])"#,
        release("chlorine", 1.0)
    ));
    near(played.gas("B", "chlorine"), 1.5 * exp(-1.5), 1e-10);
}

#[test]
fn v2_a_room_held_at_zero_drains_its_neighbour_only_by_mixing() {
    let played = play(
        r#"(duration: 100, rooms: [(name: "Full", size: (10, 10, 10), oxygen: 0), (name: "Next", size: (10, 10, 10))],
        vents: [(name: "x", from: "Full", to: "Next", kind: Exchange(cfm: 5))], creatures: [(name: "man", count: 50, room: "Full", hp: 99)])"#,
    );
    assert_eq!(played.room("Full", "oxygen"), 0.0);
    near(played.room("Next", "oxygen"), exp(-0.5), 1e-10);
}

#[test]
fn v3_openings_mix_by_area_length_and_leak() {
    let cases = [
        ("Passage(width: 2, height: 5, length: 100)", 20.0),
        ("Door(width: 2, height: 5), state: Closed", 2.0),
        ("Door(width: 1, height: 50), sill: 6", 16.0),
        ("Door(width: 2, height: 5), state: Blocked", 0.0),
        ("Exchange(cfm: 9), state: Closed", 0.0),
        ("Fan(cfm: 900)", 0.0),
    ];
    for (kind, cfm) in cases {
        let vent = format!(
            r#"vents: [(name: "v", from: "outside", to: "Cube", kind: {kind})], events: [{}], rules: (connected_promise: false)"#,
            release("tear gas", 1.0)
        );
        near(
            play(&cube(10, &vent)).gas("Cube", "tear gas"),
            exp(-cfm / 100.0),
            1e-12,
        );
    }
}

#[test]
fn v3_a_fan_slows_against_pressure() {
    let played = play(&cube(
        1,
        r#"vents: [(name: "fan", from: "outside", to: "Cube", kind: Fan(cfm: 1000)),
        (name: "hole", from: "Cube", to: "outside", kind: Door(width: 0.5, height: 0.5))]"#,
    ));
    let cfm = played.cfm("fan");
    near(
        series_cfm(250.0 * (1.0 - cfm / 1000.0), &[(0.25, 0.5, 0.0)]),
        cfm,
        1e-6,
    );
}

#[test]
fn v4_wind_presses_on_mouths_by_their_angle() {
    let dynamic_pa = 0.5 * 1.2041 * 4.4704_f64.powi(2);
    for (facing, difference) in [
        ("East", 0.9),
        ("North", 1.1),
        ("NorthWest", 0.55),
        ("SouthEast", 1.0),
        ("West", 0.0),
    ] {
        let played = play(&cube(
            1,
            &format!(
                r#"surface: (wind_mph: 10, wind_from: West), vents: [
            (name: "in", from: "Cube", to: "outside", kind: Passage(width: 4, height: 4, length: 40), facing: West),
            (name: "out", from: "Cube", to: "outside", kind: Door(width: 2, height: 2), facing: {facing})]"#
            ),
        ));
        near(
            played.cfm("in"),
            -series_cfm(
                difference * dynamic_pa,
                &[(16.0, 4.0, 40.0), (4.0, 2.0, 0.0)],
            ),
            1e-6,
        );
    }
}

#[test]
fn v4_warm_air_rises_up_a_shaft() {
    let flue = |rest: &str| {
        let vents = r#"vents: [(name: "door", from: "outside", to: "Cube", kind: Door(width: 2, height: 2)),
            (name: "flue", from: "Cube", to: "outside", kind: Shaft(width: 1, length: 30))]"#;
        // Rock that takes heat this well keeps the room at its own temperature, whatever blows in.
        play(&cube(
            1,
            &format!("{vents}, {rest}, rules: (rock_takes_heat: 1e9)"),
        ))
        .cfm("flue")
    };
    let draw = |warmer: f64, warm: f64, feet: f64| {
        series_cfm(
            1.2041 * warmer / (warm + 459.67) * 9.80665 * feet * 0.3048,
            &[(4.0, 2.0, 0.0), (1.0, 1.0, 30.0)],
        )
    };
    near(
        flue("surface: (temperature: 25)"),
        draw(30.0, 55.0, 39.0),
        1e-4,
    );
    near(
        flue("surface: (temperature: 85)"),
        -draw(30.0, 55.0, 39.0),
        1e-4,
    );
}

#[test]
fn v5_each_class_clears_a_dose_in_its_time() {
    for (class, round) in [("Good", 20), ("Moderate", 60), ("Stagnant", 1440)] {
        let played = play(&aired(class, &release("chlorine", 1.0)));
        assert_eq!(played.first("gas_cleared", "Cube"), Some(round));
        assert_eq!(played.end()["rooms"]["Cube"]["ventilation"], class);
    }
    for round in [120, 180, 240, 300] {
        holds_with_chance(
            &aired("Connected", &release("chlorine", 1.0)),
            0.25,
            |played| played.first("gas_cleared", "Cube") == Some(round),
        );
    }
}

#[test]
fn v5_a_class_follows_from_the_flows() {
    let class = |vents: &str| {
        let played = play(&format!(
            r#"(duration: 0, rooms: [{CUBE}, (name: "B", size: (50, 50, 10))], vents: [{vents}])"#
        ));
        played.end()["rooms"]["Cube"]["ventilation"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let (door, out) = (
        r#"(name: "d", from: "Cube", to: "B", kind: Door(width: 3, height: 7)"#,
        r#"(name: "o", from: "B", to: "outside""#,
    );
    let stirred = format!(r#"{door}), (name: "f", from: "B", to: "Cube", kind: Fan(cfm: 5000))"#);
    assert_eq!(class(&stirred), "Sealed");
    assert_eq!(
        class(&format!("{stirred}, {out}, kind: Exchange(cfm: 1))")),
        "Stagnant"
    );
    assert_eq!(
        class(&format!("{door}), {out}, kind: Door(width: 1, height: 1))")),
        "Connected"
    );
    assert_eq!(
        class(&format!(
            "{door}, state: Closed), {out}, kind: Door(width: 1, height: 1))"
        )),
        "Stagnant"
    );
}
