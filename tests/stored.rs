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
        replayed.starts_with("17 of 17") && !replayed.contains("edited"),
        "{replayed}"
    );
}

#[test]
fn the_recordings_of_0_1_replay() {
    let desk = desk_of_0_1();
    // Each recording that differs, with the first event that is new.
    let changed = |options: &str| {
        let ran = desk.run(&format!("replay {{root}}/tests/stored --json {options}"));
        let found: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
        let files = found["recordings"].as_array().unwrap();
        assert!(
            files.len() == 4
                && files
                    .iter()
                    .all(|file| file["error"].is_null() && file["note"].is_null()),
            "{found}"
        );
        let news = files.iter().filter(|file| file["passed"] == false);
        news.map(|file| file["difference"]["new"][0][1].to_string())
            .collect::<Vec<_>>()
    };
    // CHANGELOG.md gives both changes: a stinking cloud is no longer sewer gas, and hail can be dodged.
    let now = changed("");
    assert!(
        now.len() == 2 && now[0].contains("rule dodge") && now[1].contains("gas stinking cloud"),
        "{now:?}"
    );
    // The cloud's gas is one of the rulebook's figures, so 0.1's rulebook brings it back.
    assert_eq!(changed("--rules rulebook.ron"), now[..1]);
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
        desk.ok("run crypt.game.ron --rolls --record now.recording");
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
