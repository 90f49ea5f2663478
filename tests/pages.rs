//! The HTML report's size, and what the workbench's server refuses. `browser/` drives the pages themselves.

use crate::support::generate::{Draw, Plan};
use crate::support::served::Served;
use crate::support::*;

#[test]
fn five_hundred_rooms_for_thirty_days_stay_under_5_mb_with_every_event() {
    let mut plan = Plan {
        duration: 43_200,
        ..Plan::grid(500, &mut Draw::new(2))
    };
    plan.events.push(
        r#"(every: "1 day", action: Release(room: "r250", gas: "chlorine", strength: 30))"#.into(),
    );
    let desk = Desk::with(&[("s.ron", &plan.text())]);
    let (run, data) = (Played(desk.json("run s.ron")), desk.page("run s.ron"));
    let page = desk.read("page.html");
    let lines = data["plays"][0]["lines"].as_array().unwrap();
    let is_told = |event: &serde_json::Value| {
        let mut same = lines
            .iter()
            .filter(|line| line["round"] == event["round"] && line["kind"] == event["kind"]);
        same.any(|line| {
            line["text"]
                .as_str()
                .unwrap()
                .contains(event["subject"].as_str().unwrap())
        })
    };
    assert!(
        page.len() < 5_000_000 && run.events().len() > 500 && run.events().iter().all(is_told),
        "{} bytes",
        page.len()
    );
}

#[test]
fn the_workbench_refuses_strangers_files_and_nonsense() {
    let text = format!("(duration: 9, rooms: [{CUBE}])");
    let desk = Desk::with(&[
        ("s.ron", &text),
        ("t.ron", &text),
        ("t.game.ron", "my notes"),
    ]);
    desk.refuses("serve t.ron --port 0", &["t.game.ron"]);
    let served = Served::start(&desk, "s.ron");
    let ask = |start: &str, headers: &str, body: &str| served.ask(start, headers, body);
    let (host, ours) = (&served.host, served.headers());
    let advance = r#"{"advance": {"by": "round", "own_dice": false}}"#;
    let answers = [
        (ask("GET /", &ours, ""), "200"),
        (ask("GET /state", "Host: elsewhere.example", ""), "403"),
        (
            ask(
                "POST /act",
                &format!("{ours}\r\nOrigin: http://elsewhere.example"),
                advance,
            ),
            "403",
        ),
        (
            ask(
                "GET /state",
                &format!("{ours}\r\nSec-Fetch-Site: cross-site"),
                "",
            ),
            "403",
        ),
        (
            ask(
                "POST /act",
                &format!("Host: {host}\r\nContent-Type: text/plain"),
                advance,
            ),
            "415",
        ),
        (ask("GET /s.ron", &ours, ""), "404"),
        (ask("POST /act", &ours, "{"), "400"),
        (ask("POST /act", &ours, &" ".repeat(20_000)), "413"),
    ];
    let unknown = ask(
        "POST /act",
        &ours,
        r#"{"action": "Open(vent: \"no such\")"}"#,
    );
    answers
        .iter()
        .for_each(|(answer, status)| assert!(answer.starts_with(status), "{answer}"));
    assert!(
        unknown.contains("no vent named")
            && !desk.path("s.game.ron").exists()
            && desk.read("t.game.ron") == "my notes"
    );
}

#[test]
fn a_page_has_every_doubt_that_the_text_has() {
    let desk = Desk::with(&[(
        "s.ron",
        &format!(
            r#"(duration: 5, rooms: [{CUBE}], creatures: [(name: "A", room: "Cube", hp: 5)],
            vents: [(name: "door", from: "outside", to: "Cube", kind: Door(width: 3, height: 7))],
            events: [(at: 1, action: Damage(who: "A", amount: "d8"))], variants: [(name: "stout", set: ["A.hp=7"])],
            goals: [Survives(who: "A", chance: 0.4)], vary: [(field: "A.hp", from: 1, to: 9)])"#
        ),
    )]);
    for command in [
        "odds",
        "whatif",
        "whatif --cave-in each",
        "sweep --over A.hp=4,6",
        "tune",
    ] {
        let line = format!("{command} s.ron --trials 12");
        let (text, page) = (desk.ok(&line), desk.page(&line));
        let warning = text
            .lines()
            .find(|line| line.starts_with("Too few trials"))
            .unwrap_or_else(|| panic!("{text}"));
        assert!(
            page["notes"]
                .as_array()
                .unwrap()
                .contains(&serde_json::json!({"text": warning, "warns": true})),
            "{line}"
        );
    }
    says(
        &desk.page("odds s.ron --trials 12")["above"][1]["notes"].to_string(),
        &["* too few trials"],
    );
    says(
        &desk.page("run s.ron")["notes"].to_string(),
        &["one roll of the dice"],
    );
}

#[test]
fn each_trial_on_a_page_is_drawn_in_its_own_dungeon() {
    let variants =
        r#"[(name: "lofty", set: ["Cube.height=44"]), (name: "stuffy", set: ["Cube.oxygen=0.5"])]"#;
    let page = Desk::with(&[(
        "s.ron",
        &format!("(duration: 9, rooms: [{CUBE}], variants: {variants})"),
    )])
    .page("whatif s.ron");
    assert_eq!(
        [
            figure(&page, "/map/rooms/0/height"),
            figure(&page, "/plays/1/map/rooms/0/height")
        ],
        [10.0, 44.0]
    );
    assert!(page["plays"][2]["map"].is_null());
}
