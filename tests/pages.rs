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
    let advance = r#"{"act": {"advance": "round"}}"#;
    let answers = [
        (ask("GET /", &ours, ""), "200"),
        (ask("GET /", "Host: elsewhere.example", ""), "403"),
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
                "GET /",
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
        (ask("POST /act", &ours, &" ".repeat(97 << 20)), "413"),
    ];
    let unknown = ask(
        "POST /act",
        &ours,
        r#"{"act": {"do": {"action": "Open", "values": {"vent": "no such"}}}}"#,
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
        &desk.page("odds s.ron --trials 12")["below"][0]["notes"].to_string(),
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
    let height_in = |play: usize| {
        let setting = &page["plays"][play]["setting"];
        figure(&page, &format!("/settings/{setting}/map/rooms/0/height"))
    };
    assert_eq!(
        [height_in(0), height_in(1), height_in(2)],
        [10.0, 44.0, 10.0]
    );
}

#[test]
fn a_page_opens_on_the_trial_and_moment_of_its_headline() {
    let desk = Desk::with(&[]);
    let opening = |line: &str| {
        let page = desk.page(line);
        let play = &page["plays"][page["opens"].as_u64().unwrap() as usize];
        (
            play["label"].as_str().unwrap().to_owned(),
            play["opens"].as_u64(),
        )
    };
    // "The air in Burial chamber is spent at 23h 40m."
    assert_eq!(
        opening("run {root}/scenarios/cave-in.ron").1,
        Some(23 * 60 + 40)
    );
    assert_eq!(
        opening("whatif {root}/scenarios/dig-or-wait.ron --trials 50").0,
        "dig"
    );
    let each = "whatif {root}/scenarios/windy-mine.ron --cave-in each --trials 20";
    let (found, page) = (desk.json(each), desk.page(each));
    let collapses = found["variants"].as_array().unwrap();
    assert_eq!(
        opening(each).0,
        format!("{} falls", collapses[0]["name"].as_str().unwrap())
    );
    let losses = page["losses"].as_array().unwrap();
    assert_eq!(losses.len(), collapses.len());
    for loss in losses {
        let label = &page["plays"][loss["play"].as_u64().unwrap() as usize]["label"];
        assert_eq!(*label, format!("{} falls", loss["vent"].as_str().unwrap()));
    }
}

/// The start of a PNG that is 400 by 200 pixels, in Base64.
const PICTURE: &str = "iVBORw0KGgoAAAANSUhEUgAAAZAAAADICAYAAAAAAAAA";

#[test]
fn an_imported_picture_replaces_no_other_and_is_found_from_anywhere() {
    let square = serde_json::json!([[{"x": 2, "y": 1}, {"x": 6, "y": 1}, {"x": 6, "y": 3}, {"x": 2, "y": 3}, {"x": 2, "y": 1}]]);
    let map = serde_json::json!({"line_of_sight": square, "image": PICTURE,
        "resolution": {"map_origin": {"x": 2, "y": 1}, "map_size": {"x": 4, "y": 2}, "pixels_per_grid": 256}});
    let desk = Desk::with(&[
        ("m.dd2vtt", &map.to_string()),
        ("s.ron", r#"(include: ["maps/m.ron"])"#),
    ]);
    std::fs::create_dir(desk.path("maps")).unwrap();
    desk.write("maps/m.png", "my own");
    for _ in 0..2 {
        says(&desk.ok("import m.dd2vtt --out maps/m.ron"), &["m-2.png"]);
    }
    assert_eq!(desk.read("maps/m.png"), "my own");
    let page = desk.page("run s.ron");
    assert_eq!(page["picture"], format!("data:image/png;base64,{PICTURE}"));
    // Four cells of 5 ft are 400 pixels.
    let place = serde_json::json!({"corner": [10.0, 5.0], "feet_per_pixel": 0.05, "level": 0});
    assert_eq!(page["settings"][0]["map"]["picture"], place);

    desk.write("maps/m-2.png", "a password");
    let page = desk.page("run s.ron");
    assert!(page["picture"].is_null());
    says(&page["notes"].to_string(), &["is not a PNG"]);
}
