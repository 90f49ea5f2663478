//! What users stored with each release still opens, whole. Nothing in `stored/` may ever be rewritten.

use serde_json::json;

use crate::support::served::{Served, time_of};
use crate::support::*;

fn desk_of_0_1() -> Desk {
    let desk = Desk::with(&[]);
    for name in [
        "crypt.ron",
        "crypt.game.ron",
        "crypt.game.recording",
        "rulebook.ron",
    ] {
        desk.write(
            name,
            std::fs::read(root().join("tests/stored/0.1").join(name)).unwrap(),
        );
    }
    desk
}

#[test]
fn the_shipped_scenarios_recordings_replay() {
    let replayed = Desk::with(&[]).ok("replay {root}/tests/recordings");
    assert!(
        replayed.starts_with("21 of 21") && !replayed.contains("edited"),
        "{replayed}"
    );
}

/// The two rules that reach nearly every scenario, turned off.
const AS_IN_0_1: &str = "--set rules.connected_promise=false --set rules.fire_heat=0";

#[test]
fn the_recordings_of_0_1_open_and_differ_only_as_the_changelog_says() {
    let ran = desk_of_0_1().run(&format!("replay {{root}}/tests/stored --json {AS_IN_0_1}"));
    let found: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let files = found["recordings"].as_array().unwrap();
    assert!(
        files.len() == 17
            && files
                .iter()
                .all(|file| file["error"].is_null() && file["note"].is_null()),
        "{found}"
    );
    let changed = files.iter().filter(|file| file["passed"] == false);
    let changed: Vec<_> = changed
        .map(|file| {
            std::path::Path::new(file["path"].as_str().unwrap())
                .file_stem()
                .unwrap()
        })
        .collect();
    // Each has smoke, water, a gas source, cold weather, a long passage, a canary, hail or a stinking cloud.
    assert_eq!(
        changed,
        [
            "blizzard",
            "camp-fire",
            "canary",
            "dig-or-wait",
            "dwarven-hold-tuned",
            "every-event",
            "firedamp",
            "smoking-out",
            "spring",
            "stinking-cloud",
            "storm",
            "windy-mine"
        ]
    );
}

#[test]
fn a_figure_that_no_longer_exists_is_dropped_and_that_is_said_once() {
    let scenario = |rules: &str| {
        format!(
            r#"(duration: 60, rooms: [{CUBE}], fires: [(name: "f", room: "Cube", kind: Wood(size: 2))], rules: ({rules} smoke_per_fire: 4))"#
        )
    };
    let desk = Desk::with(&[
        (
            "old.ron",
            &scenario("chimney_warming: 35, choking_share: 0.2,"),
        ),
        ("new.ron", &scenario("")),
        ("house.ron", "(chimney_warming: 9, chimney_most: 150)"),
    ]);
    let (old, new) = (
        desk.run("run old.ron --rules house.ron --json"),
        desk.run("run new.ron --json"),
    );
    assert_eq!((old.code, &old.out, new.err.as_str()), (0, &new.out, ""));
    assert_eq!(old.err.lines().count(), 3);
    says(
        &old.err,
        &[
            "`chimney_warming` no longer exists",
            "`chimney_most`",
            "`choking_share`",
            "fire_heat",
        ],
    );
    assert!(!desk.ok("rules old.ron").contains("chimney_warming"));
}

#[test]
fn a_game_of_0_1_plays_as_it_did_before_and_after_it_is_saved_again() {
    let desk = desk_of_0_1();
    let events = |recording: &str| {
        desk.read(recording)
            .split("runs:")
            .nth(1)
            .unwrap()
            .split("checksum")
            .next()
            .unwrap()
            .to_owned()
    };
    let plays_as_it_did = || {
        desk.ok(&format!(
            "run crypt.game.ron --rolls --record now.recording {AS_IN_0_1}"
        ));
        assert_eq!(events("now.recording"), events("crypt.game.recording"));
    };
    plays_as_it_did();
    let served = Served::start(&desk, "crypt.ron");
    assert_eq!(time_of(&served.state()), 28 * 60);
    assert_eq!(time_of(&served.act(json!("undo"))), 27 * 60);
    assert_eq!(time_of(&served.act(json!("redo"))), 28 * 60);
    plays_as_it_did();
}

#[test]
fn the_rulebook_of_0_1_opens_and_leaves_a_scenarios_own_rules_alone() {
    let desk = desk_of_0_1();
    desk.write(
        "s.ron",
        format!(
            r#"(duration: 1, rooms: [{CUBE}], rules: (death_at: -7, turn: 12, species: [(name: "dwarf", breath: 3)]))"#
        ),
    );
    let rules = |options: &str| desk.json(&format!("rules s.ron {options}"));
    let mut of_0_1 = rules("");
    of_0_1["clouds"][0]["gas"] = "sewer gas".into();
    assert_eq!(rules("--rules rulebook.ron"), of_0_1);
    assert_eq!(rules("")["death_at"], -7);
    // A figure that was changed in the copy, or is set after it, still has the last word.
    assert_eq!(
        rules("--rules rulebook.ron --set rules.death_at=0")["death_at"],
        0
    );
    desk.write(
        "edited.ron",
        desk.read("rulebook.ron").replace("turn: 10", "turn: 15"),
    );
    let edited = rules("--rules edited.ron");
    assert!(edited["turn"] == 15 && edited["death_at"] == -7);
}

#[test]
fn a_game_in_format_2_opens_with_its_options_rolls_and_history() {
    let read = |name: &str| {
        std::fs::read_to_string(root().join("tests/stored/game-format-2").join(name)).unwrap()
    };
    let desk = Desk::with(&[
        ("pit.ron", &read("pit.ron")),
        ("pit.game.ron", &read("pit.game.ron")),
    ]);
    let served = Served::start(&desk, "pit.ron");
    says(
        &served.state()["state"]["page"]["plays"][0]["frames"].to_string(),
        &[",7,9,"],
    );
    assert_eq!(time_of(&served.act(json!("redo"))), 120);
    says(
        &desk.read("pit.game.ron"),
        &["format: 3", "Ada.hp=9", "rolled: 20"],
    );
}
