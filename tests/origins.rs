//! Where smoke and gas came from.

use serde_json::json;

use crate::support::*;

/// West - Hall - East, with a back way from West to Hall that is shut.
fn halls(rest: &str) -> String {
    format!(
        r#"(duration: 600, rooms: [(name: "West", size: (10, 10, 10)), (name: "Hall", size: (20, 10, 10), ventilation: Moderate), (name: "East", size: (10, 10, 10))],
        vents: [(name: "arch", from: "West", to: "Hall", kind: Door(width: 3, height: 7)), (name: "back", from: "West", to: "Hall", kind: Door(width: 3, height: 7), state: Closed),
            (name: "gate", from: "East", to: "Hall", kind: Door(width: 3, height: 7))], {rest})"#
    )
}

#[test]
fn each_sources_share_is_what_it_would_give_alone() {
    let with = |west: f64, east: f64| {
        let sources = format!(
            r#"gas_sources: [(name: "w", room: "West", gas: "fog", cfm: {west}), (name: "e", room: "East", gas: "fog", cfm: {east})]"#
        );
        play_at(&halls(&sources), &[30])
    };
    let (both, west) = (with(0.003, 0.002), with(0.003, 0.0));
    for (now, alone) in both.snapshots().iter().zip(west.snapshots()) {
        let [found, part] = [now, alone].map(|now| &now["rooms"]["Hall"]);
        near(
            number(&found["origins"]["fog"]["share"]),
            number(&part["gases"]["fog"]) / number(&found["gases"]["fog"]),
            1e-4,
        );
        assert_eq!(
            [
                &found["origins"]["fog"]["source"],
                &found["origins"]["fog"]["vents"]
            ],
            [&json!("w"), &json!(["arch"])]
        );
        assert_eq!(now["rooms"]["East"]["origins"]["fog"]["source"], "e");
    }
}

#[test]
fn an_old_release_gives_way_to_a_seep_and_a_way_that_has_since_been_blocked_is_still_named() {
    let played = play_at(
        &halls(
            r#"gas_sources: [(name: "seep", room: "Hall", gas: "fog", cfm: 0.002)],
            events: [(at: 0, action: Release(room: "West", gas: "fog")), (at: 10, action: Block(vent: "arch")), (at: 10, action: Block(vent: "back"))]"#,
        ),
        &[20],
    );
    let [early, late] = [0, 1].map(|at| &played.snapshots()[at]["rooms"]["East"]["origins"]["fog"]);
    assert_eq!(
        [&early["source"], &early["room"], &early["vents"]],
        [&json!(null), &json!("West"), &json!(["arch", "gate"])]
    );
    assert_eq!(
        [&late["source"], &late["vents"]],
        [&json!("seep"), &json!(["gate"])]
    );
}

#[test]
fn a_snapshot_says_in_words_which_fire_the_smoke_is_from() {
    let text = halls(
        r#"fires: [(name: "the forge", room: "West", kind: Campfire), (name: "stove", room: "East", kind: Brazier, smoky: false)]"#,
    );
    let out = Desk::with(&[("s.ron", &text)]).ok("run s.ron --at 20m");
    says(
        &out,
        &[
            "Where it came from, at 20m",
            "from the forge here",
            "from the forge in West, by arch and gate",
        ],
    );
}
