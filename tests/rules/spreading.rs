//! How gas and spent air get from place to place: V6, V7, O4 and G7.

use super::*;
use crate::support::*;

/// The cube, at the end of a crawl of this width and 1 ft high.
fn down_a_crawl(duration: u64, width: f64, rest: &str) -> String {
    cube(
        duration,
        &format!(
            r#"vents: [(name: "crawl", from: "outside", to: "Cube", kind: Passage(width: {width}, height: 1, length: 90))], {rest}"#
        ),
    )
}

#[test]
fn v6_harmful_gas_clears_from_a_connected_room_in_d4_plus_1_hours() {
    let gassed = |width: f64, gas: &str, rules: &str| {
        down_a_crawl(
            400,
            width,
            &format!("events: [{}], rules: ({rules})", release(gas, 1.0)),
        )
    };
    for hours in [2, 5] {
        holds_with_chance(&gassed(2.0, "nerve gas", ""), 0.25, |played| {
            played.first("gas_cleared", "Cube") == Some(60 * hours)
        });
    }
    for (width, gas, rules) in [
        (1.9, "nerve gas", ""),
        (2.0, "natural gas", ""),
        (2.0, "nerve gas", "connected_promise: false"),
    ] {
        near(
            play(&gassed(width, gas, rules)).gas("Cube", gas),
            libm::exp(-0.4 * 4.0 * width / 1.9),
            1e-9,
        );
    }
}

#[test]
fn v6_twelve_hard_workers_breathe_for_nothing_but_a_thirteenth_and_a_flame_do_not() {
    let used = |count: u32, rest: &str| {
        let crowd = format!(
            r#"creatures: [(name: "A", count: {count}, room: "Cube", activity: Strenuous)], {rest}"#
        );
        1.0 - play(&down_a_crawl(9000, 2.0, &crowd)).room("Cube", "oxygen")
    };
    let mixing_cfm = 8.0 / 1.9;
    near(used(12, ""), 0.0, 1e-9);
    near(used(13, ""), 4000.0 / 1440.0 / mixing_cfm, 1e-9);
    near(
        used(
            12,
            r#"fires: [(name: "l", carried_by: "A 1", kind: Lantern)]"#,
        ),
        100.0 / 120.0 / mixing_cfm,
        1e-9,
    );
}

#[test]
fn v6_a_group_of_rooms_shares_one_allowance() {
    let used = |state: &str| {
        let played = play(&format!(
            r#"(duration: 5, rooms: [{CUBE}, (name: "B", size: (10, 10, 10))], creatures: [(name: "a", count: 40, room: "Cube"), (name: "c", count: 40, room: "B")],
            vents: [(name: "1", from: "outside", to: "Cube", kind: Door(width: 2, height: 2)), (name: "2", from: "outside", to: "B", kind: Door(width: 2, height: 2)),
                (name: "3", from: "Cube", to: "B", kind: Door(width: 2, height: 2), state: {state})])"#
        ));
        1.0 - played.room("B", "oxygen")
    };
    near(used("Closed"), 0.0, 0.0);
    // 80 less the 48 who are free leaves 16 in each room, against 16 cfm.
    near(
        used("Open"),
        1000.0 / 1440.0 * (1.0 - libm::exp(-0.08)),
        1e-10,
    );
}

#[test]
fn v7_gas_takes_time_to_cross_a_long_passage_and_is_diluted_by_its_air() {
    let played = play_at(
        &format!(
            r#"(duration: "2 years", rooms: [{CUBE}, (name: "B", size: (10, 10, 10))], events: [{}],
            vents: [(name: "way", from: "Cube", to: "B", kind: Passage(width: 4, height: 5, length: 900))])"#,
            release("tear gas", 1.0)
        ),
        &[60],
    );
    assert!(number(&played.snapshots()[0]["rooms"]["B"]["gases"]["tear gas"]) < 1e-4);
    near(played.gas("B", "tear gas"), 1000.0 / 20_000.0, 1e-9);
    near(
        number(&played.end()["vents"]["way"]["holds"]["gases"]["tear gas"]),
        1000.0 / 20_000.0,
        1e-9,
    );
}

#[test]
fn o4_what_a_source_pushes_aside_leaves_by_the_vents() {
    let pushed = |b: &str, rest: &str| {
        play(&format!(
            r#"(duration: 5000, rooms: [{CUBE}, (name: "B", size: (10, 10, 10), {b})], gas_sources: [(name: "s", room: "Cube", gas: "fog", cfm: 30)],
            vents: [(name: "between", from: "Cube", to: "B", kind: Door(width: 1, height: 1)), {rest}])"#
        ))
    };
    let two_ways = pushed(
        "",
        r#"(name: "1", from: "B", to: "outside", kind: Door(width: 1, height: 1)), (name: "2", from: "outside", to: "B", kind: Door(width: 2, height: 1))"#,
    );
    for (vent, cfm) in [("between", 30.0), ("1", 10.0), ("2", -20.0)] {
        near(two_ways.cfm(vent), cfm, 1e-7);
    }
    near(two_ways.gas("B", "fog") * 0.01, 30.0 / (30.0 + 12.0), 1e-9);
    near(pushed("ventilation: Good", "").cfm("between"), 30.0, 1e-7);
    assert_eq!(pushed("", "").cfm("between"), 0.0);
}

/// Gas released in the middle one of three like rooms, with a stair or shaft to each of the others.
fn three_levels(gas: &str, strength: f64, kind: &str) -> [f64; 3] {
    let played = play(&format!(
        r#"(duration: 60, rooms: [(name: "Cellar", size: (10, 10, 10), elevation: -15), {CUBE}, (name: "Attic", size: (10, 10, 10), elevation: 15)],
        vents: [(name: "down", from: "Cellar", to: "Cube", kind: {kind}), (name: "up", from: "Cube", to: "Attic", kind: {kind})], events: [{}],
        rules: (sealed_poison: Stays, gases: [(name: "murk", effect: Harmless, dose: 1, heavy: true)]))"#,
        release(gas, strength)
    ));
    ["Cellar", "Cube", "Attic"].map(|room| played.gas(room, gas) / strength)
}

#[test]
fn g7_heavy_gas_pours_down_and_stays_down_and_light_gas_rises() {
    for kind in [
        "Passage(width: 3, height: 6, length: 20), stairs: true",
        "Shaft(width: 3, length: 5)",
    ] {
        for (gas, strength) in [("blackdamp", 0.8), ("murk", 0.8), ("phosgene", 15.0)] {
            let [cellar, _, attic] = three_levels(gas, strength, kind);
            assert!(
                (cellar - 0.5).abs() < 0.01 && attic < 0.02,
                "{gas} by {kind}: {cellar}, {attic}"
            );
        }
        let [cellar, _, attic] = three_levels("natural gas", 16.0, kind);
        assert!(
            (attic - 0.5).abs() < 0.01 && cellar < 0.02,
            "{kind}: {cellar}, {attic}"
        );
        let [cellar, _, attic] = three_levels("nerve gas", 1.0, kind);
        near(cellar, attic, 1e-9);
    }
}

#[test]
fn g7_lighter_air_above_divides_the_mixing_and_a_level_opening_ignores_weight() {
    let mixing = |kind: &str| {
        let vents = format!(
            r#"vents: [(name: "v", from: "Cube", to: "outside", kind: {kind})], events: [{}]"#,
            release("blackdamp", 0.4)
        );
        number(&play_at(&cube(1, &vents), &[0]).snapshots()[0]["vents"]["v"]["mixing_cfm"])
    };
    near(mixing("Door(width: 3, height: 5)"), 60.0, 1e-9);
    near(
        mixing("Door(width: 3, height: 5), stairs: true"),
        60.0 / (1.0 + 0.2 / 0.001),
        1e-9,
    );
}

#[test]
fn g7_stagnant_ventilation_clears_neither_a_pool_of_heavy_gas_nor_the_want_of_oxygen_in_it() {
    let stagnant = |share: f64| {
        play(&format!(
            r#"(duration: "24h", rooms: [(name: "Cube", size: (10, 10, 10), ventilation: Stagnant)], events: [{}])"#,
            release("blackdamp", share)
        ))
    };
    near(stagnant(0.3).gas("Cube", "blackdamp"), 0.3, 1e-12);
    near(stagnant(0.3).room("Cube", "oxygen"), 0.7, 1e-12);
    near(
        stagnant(0.008).gas("Cube", "blackdamp"),
        0.008 / 800.0,
        1e-12,
    );
}
