//! What users stored with each release still opens, whole. Nothing in `stored/` or `recordings/` may ever be rewritten.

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
fn the_recordings_of_0_1_replay() {
    let replayed = Desk::with(&[]).ok("replay {root}/tests/recordings {root}/tests/stored");
    assert!(
        replayed.starts_with("20 of 20") && !replayed.contains("edited"),
        "{replayed}"
    );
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
    assert_eq!(rules("--rules rulebook.ron"), rules(""));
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
