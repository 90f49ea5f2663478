//! Goals, `batch`, recordings and `replay`.

use crate::support::*;

fn breathing(goal: &str) -> String {
    format!(
        r#"(duration: 1680, rooms: [{CUBE}], creatures: [(name: "A", room: "Cube", con: 12, hp: 8)], goals: [{goal}])"#
    )
}

fn clearing(action: &str, goal: &str) -> String {
    format!(
        r#"(duration: 300, rooms: [(name: "Cube", size: (10, 10, 10), ventilation: Standard(1))], events: [(at: 20, action: {action})], goals: [{goal}])"#
    )
}

const GAS: &str = r#"Release(room: "Cube", gas: "chlorine")"#;
const SMOKE: &str = r#"FillWithSmoke(room: "Cube")"#;

#[test]
fn each_goal_turns_where_it_should() {
    let cases = [
        (breathing(r#"AirLasts(room: "Cube", at_least: 1440)"#), true),
        (breathing(r#"AirLasts(room: "Cube", at_least: 1441)"#), false),
        (breathing(r#"AirLasts(room: "Cube", at_least: 1441)"#).replace("1680", "60"), false),
        (breathing(r#"OxygenAbove(room: "Cube", level: 0.49)"#).replace("1680", "720"), true),
        (breathing(r#"OxygenAbove(room: "Cube", level: 0.51)"#).replace("1680", "720"), false),
        (breathing(r#"Survives(who: "A")"#), false),
        (breathing(r#"Survives(who: "A", chance: 0.5)"#), true),
        (breathing(r#"Survives(who: "A", at_most: 0.3)"#), false),
        (clearing(GAS, r#"GasClears(room: "Cube", within: 140)"#), true),
        (clearing(GAS, r#"GasClears(room: "Cube", within: 139)"#), false),
        (clearing(GAS, r#"GasClears(room: "Cube", within: 999)"#).replace("300", "100"), false),
        (
            clearing(
                SMOKE,
                r#"GasClears(room: "Cube", within: 1), NoGas(room: "Cube"), SmokeClears(room: "Cube", within: 48)"#,
            ),
            true,
        ),
        (clearing(SMOKE, r#"SmokeClears(room: "Cube", within: 47)"#), false),
        (clearing(SMOKE, r#"NoSmoke(room: "Cube")"#), false),
        (clearing(GAS, r#"NoGas(room: "Cube")"#), false),
    ];
    for (text, passes) in cases {
        assert_eq!(Desk::with(&[("s.ron", &text)]).run("batch s.ron").code, i32::from(!passes), "{text}");
    }
}

#[test]
fn a_dip_in_oxygen_is_found_inside_a_leap() {
    // Spent air passes through the second of two rooms in a draught: its deficit is x·exp(−x), which peaks at 1/e.
    let text = format!(
        r#"(duration: "30 days", rooms: [(name: "A", size: (10, 10, 10), oxygen: 0), {CUBE}], goals: [OxygenAbove(room: "Cube", level: 0.6)],
        vents: [(name: "1", from: "outside", to: "A", kind: Fan(cfm: 2)), (name: "2", from: "A", to: "Cube", kind: Fan(cfm: 2)),
        (name: "3", from: "Cube", to: "outside", kind: Fan(cfm: 2))])"#
    );
    let goals = blackdamp_study::Study::default().goals(&project(&text), 0..1).unwrap();
    near(goals[0].figure.unwrap(), 1.0 - libm::exp(-1.0), 1e-9);
}

#[test]
fn the_shipped_scenarios_meet_their_goals_and_the_kept_recordings_replay() {
    let desk = Desk::with(&[]);
    let batch = desk.json("batch {root}/scenarios");
    assert!(batch["scenarios"].as_array().unwrap().iter().all(|one| !one["goals"].as_array().unwrap().is_empty()));
    assert!(desk.json("replay {root}/tests/recordings")["passed"].as_u64().unwrap() >= 10);
}

#[test]
fn against_lists_exactly_what_a_house_rule_affects() {
    let desk = Desk::with(&[
        ("s/air.ron", &breathing("")),
        ("s/deep/gas.ron", &clearing(GAS, "")),
        ("s/smoke.ron", &clearing(SMOKE, "")),
        ("house.ron", "(smoke_bearable: 0.2)"),
    ]);
    desk.ok("batch s --record old");
    desk.ok("batch s --against old");
    let ran = desk.run("batch s --against old --rules house.ron");
    assert!(
        ran.code == 1 && ran.out.contains("smoke.ron") && !ran.out.contains("air.ron") && !ran.out.contains("gas.ron"),
        "{}",
        ran.out
    );
    assert!(ran.out.contains("1h 8m") && ran.out.contains("54m"), "{}", ran.out);
}

#[test]
fn partitions_cover_each_scenario_once_and_pass_over_includes() {
    let desk = Desk::with(&[("s/map.ron", &format!("(rooms: [{CUBE}])")), ("s/house.ron", "(death_at: -10)")]);
    (0..7).for_each(|n| desk.write(&format!("s/{n}.ron"), r#"(duration: 5, include: ["map.ron"])"#));
    let paths = |part| {
        desk.json(&format!("batch s --partition {part}/3"))["scenarios"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["path"].to_string())
            .collect::<Vec<_>>()
    };
    let mut all = [1, 2, 3].map(paths).concat();
    all.sort();
    assert_eq!(all, (0..7).map(|n| format!("\"s/{n}.ron\"")).collect::<Vec<_>>());
}

#[test]
fn a_broken_file_stops_nothing_and_awkward_names_stay_text() {
    let failing = breathing(r#"Survives(who: "A")"#).replace("\"A\"", r#""=<A & \"B\"]]>""#);
    let desk = Desk::with(&[("=a&b.ron", &failing), ("broken.ron", "(duration: "), ("good.ron", &breathing(""))]);
    let ran = desk.run("batch =a&b.ron broken.ron good.ron --junit out.xml --csv out.csv");
    assert!(ran.code == 2 && ran.out.starts_with("1 of 3 scenarios passed"), "{}", ran.out);
    let xml = desk.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.attribute("message").unwrap().contains("=<A & \"B\"]]>"));
    assert!(desk.read("out.csv").contains("\n'=a&b.ron,false"));
}

#[test]
fn a_recording_stands_alone_and_says_what_is_wrong_with_it() {
    let main = r##"(duration: 1680, include: ["map.ron"], creatures: [(name: "A \"#", room: "Cube", hp: "2d6")])"##;
    let desk = Desk::with(&[
        ("s.ron", main),
        ("map.ron", &format!("(rooms: [{CUBE}])")),
        ("house.ron", "(suffocation_death: -5)"),
    ]);
    desk.ok("run s.ron --seed 3 --trial 4 --rules house.ron --set Cube.oxygen=0.5 --record r.recording");
    ["s.ron", "map.ron", "house.ron"].iter().for_each(|name| std::fs::remove_file(desk.path(name)).unwrap());
    let text = desk.read("r.recording");
    desk.write("windows.recording", text.replace('\n', "\r\n"));
    assert!(!desk.ok("replay .").contains("edited"));

    desk.write("r.recording", text.replace("(720,", "(721,"));
    let ran = desk.run("replay r.recording");
    assert!(
        ran.code == 1 && ["round 720", "air_spent", "edited"].iter().all(|part| ran.out.contains(part)),
        "{}",
        ran.out
    );
    desk.write("r.recording", text.replace("format: 1", "format: 99"));
    desk.refuses("replay r.recording", &["format 99", "upgrade"]);
    for length in (0..text.len() - 2).step_by(97) {
        desk.write("r.recording", &text[..length]);
        desk.refuses("replay r.recording", &["cut short"]);
    }
}

#[test]
fn a_kill_in_mid_write_damages_no_recording() {
    let desk = Desk::with(&[]);
    (0..120).for_each(|n| desk.write(&format!("s/{n}.ron"), breathing("")));
    desk.ok("batch s --record out");
    for seed in 1..=4 {
        let before = desk.read("out/0.recording");
        let mut child = desk
            .command(&format!("batch s --record out --seed {seed}"))
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while desk.read("out/0.recording") == before && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(desk.json("replay out")["passed"], 120);
    }
}
