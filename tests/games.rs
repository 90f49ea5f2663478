//! Saved games: what they keep, and that nothing writes over them.

use std::io::Write;

use serde_json::json;

use crate::support::eventful::eventful;
use crate::support::generate::Draw;
use crate::support::served::{Served, time_of};
use crate::support::*;

const DUEL: &str = r#"Scenario(duration: "5h", rooms: [(name: "Pit", size: (20, 20, 10), ventilation: Good)],
    creatures: [(name: "Ada", room: "Pit", hp: 10)],
    events: [(at: 30, chance: 0.5, action: Damage(who: "Ada", amount: 99)), (at: "4h", chance: 0.2, action: Damage(who: "Ada", amount: 98))],
    variants: [(name: "stuffy", set: ["Pit.height=7"], events: [(at: 3, action: Damage(who: "Ada", amount: 2))])])"#;

#[test]
fn a_game_keeps_its_options_and_variant() {
    let desk = Desk::with(&[("s.ron", DUEL), ("house.ron", "(death_at: -500)")]);
    let options = r#"--set Ada.hp=300 --rules house.ron --variant stuffy --event '(at: 9, action: Damage(who: "Ada", amount: "6d20"))'"#;
    let played = desk.json(&format!("run s.ron --seed 4 {options}"));
    let verdict =
        Served::start(&desk, &format!("s.ron --seed 4 {options}")).advance("hour")["page"].clone();
    // Given again, as they had to be in 0.1, they are not doubled.
    assert_eq!(
        Served::start(&desk, &format!("s.ron {options}")).state()["page"],
        verdict
    );
    std::fs::remove_file(desk.path("house.ron")).unwrap();
    assert_eq!(Served::start(&desk, "s.ron").state()["page"], verdict);
    assert_eq!(desk.json("run s.game.ron --record game.recording"), played);
    assert_eq!(desk.json("rules s.game.ron")["death_at"], -500);
    desk.ok("replay game.recording");
    desk.refuses(
        "serve s.ron --variant other --port 0",
        &["the variant `stuffy`"],
    );
}

#[test]
fn undo_and_redo_go_on_after_a_restart() {
    let desk = Desk::with(&[("s.ron", DUEL)]);
    for stride in ["hour", "turn", "round", "hour"] {
        Served::start(&desk, "s.ron").advance(stride);
    }
    let times = [
        "undo", "undo", "redo", "undo", "undo", "redo", "redo", "redo",
    ]
    .map(|request| time_of(&Served::start(&desk, "s.ron").act(json!(request))));
    assert_eq!(times, [71, 70, 71, 70, 60, 70, 71, 131]);
}

#[test]
fn the_odds_of_a_game_start_from_the_saved_moment() {
    let desk = Desk::with(&[("s.ron", DUEL)]);
    let mut outcomes = Vec::new();
    for seed in 0..6 {
        let game = format!(
            r#"Scenario(include: ["s.ron"], seed: {seed}, played_to: 60, events: [], rolls: [])"#
        );
        desk.write("s.game.ron", game);
        let alive_now = desk.json("run s.game.ron --at 60")["snapshots"][0]["creatures"]["Ada"]["alive"]
            == true;
        for options in ["", "--seed 77"] {
            let odds = desk.json(&format!("odds s.game.ron --trials 1000 {options}"));
            likely(
                figure(&odds, "/all_survive/p"),
                if alive_now { 0.8 } else { 0.0 },
                1000,
            );
            let worst = desk.json(&format!(
                "run s.game.ron --trial {} {options}",
                odds["watch"]["worst"]
            ));
            assert_eq!(
                Played(worst).first("died", "Ada"),
                Some(if alive_now { 240 } else { 30 })
            );
        }
        outcomes.push(alive_now);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_second_workbench_says_where_the_first_is() {
    let desk = Desk::with(&[("s.ron", DUEL)]);
    let first = Served::start(&desk, "s.ron");
    desk.refuses(
        "serve s.ron --port 0",
        &["already being served", &first.host],
    );
    first.advance("turn");
    desk.refuses(
        "serve ./s.game.ron --port 0",
        &["already being served", &first.host],
    );
    drop(first);
    assert_eq!(time_of(&Served::start(&desk, "s.ron").state()), 10);
}

#[test]
fn a_game_that_changed_on_disk_is_not_written_over() {
    let desk = Desk::with(&[("s.ron", DUEL)]);
    let served = Served::start(&desk, "s.ron");
    served.advance("turn");
    let edited = desk
        .read("s.game.ron")
        .replace("played_to: 10", "played_to: 25");
    desk.write("s.game.ron", &edited);
    for refused in [served.advance("turn"), served.act(json!("undo"))] {
        says(
            refused["error"].as_str().unwrap(),
            &["changed by something else"],
        );
    }
    assert_eq!(desk.read("s.game.ron"), edited);
    drop(served);
    assert_eq!(time_of(&Served::start(&desk, "s.ron").state()), 25);
}

#[test]
fn a_stalled_request_blocks_no_other() {
    let desk = Desk::with(&[("s.ron", DUEL)]);
    let served = Served::start(&desk, "s.ron");
    let mut stalled = std::net::TcpStream::connect(&served.host).unwrap();
    let headers = format!(
        "{}\r\nExpect: 100-continue\r\nContent-Length: 5000",
        served.headers()
    );
    write!(stalled, "POST /act HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    // The server says to continue once it has begun to wait for the body.
    std::io::Read::read_exact(&mut stalled, &mut [0; 12]).unwrap();
    assert_eq!(time_of(&served.advance("turn")), 10);
}

#[test]
fn a_game_from_a_later_release_says_so() {
    let later = r#"Scenario(format: 3, include: ["s.ron"], seed: 0, played_to: 1, novelty: 1, events: [], rolls: [])"#;
    let desk = Desk::with(&[("s.ron", DUEL), ("s.game.ron", later)]);
    for command in ["run s.game.ron", "serve s.ron --port 0"] {
        desk.refuses(command, &["format 3", "upgrade"]);
    }
}

#[test]
fn a_game_that_goes_on_from_checkpoints_is_the_one_that_is_played_from_its_start() {
    for seed in 0..seeds(4) {
        let desk = Desk::with(&[("s.ron", &eventful(seed, false).text())]);
        let (served, draw) = (Served::start(&desk, "s.ron"), &mut Draw::new(seed));
        for click in 0..25 {
            let actions = [
                r#"Damage(who: "c0", amount: "d6")"#.to_owned(),
                r#"Close(vent: "v0")"#.to_owned(),
                format!(r#"Add(fires: [(name: "blaze {click}", room: "r0", kind: Oil)])"#),
            ];
            let state = match draw.between(0, 5) {
                0 => served.act(json!("undo")),
                1 | 2 => served.act(json!({"action": draw.pick(&actions)})),
                _ => served.advance(draw.pick(&["round", "turn", "event"])),
            };
            if click % 5 == 4 && state["error"].is_null() {
                let fresh = Desk::with(&[
                    ("s.ron", &desk.read("s.ron")),
                    ("s.game.ron", &desk.read("s.game.ron")),
                ]);
                let replayed = Served::start(&fresh, "s.ron").state();
                assert!(
                    replayed["page"] == state["page"] && replayed["due"] == state["due"],
                    "seed {seed}, click {click}"
                );
            }
        }
    }
}
