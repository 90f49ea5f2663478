//! `tune`, `sweep` and `check`, against optima known in closed form.

use blackdamp_study::{Study, Tuned};

use crate::support::*;

fn tune(text: &str) -> Tuned {
    Study::default().tune(&project(text), None).unwrap()
}

#[track_caller]
fn just_above(found: f64, optimum: f64) {
    assert!(
        found >= optimum * (1.0 - 1e-6) && found <= optimum * 1.01,
        "found {found}, optimum {optimum}"
    );
}

const VAULT: &str = r#"// A comment that must survive.
Scenario(duration: "9h", rooms: [(name: "Cube", size: (10, 10, 10))],
    vents: [(name: "flue", from: "Cube", to: "outside", kind: Exchange(cfm: 1 /* too little */))],
    events: [(at: 0, action: Release(room: "Cube", gas: "chlorine"))],
    goals: [GasClears(room: "Cube", within: "5h")], vary: [(field: "flue.cfm", from: 0, to: 5000)])"#;

fn crowd(vents: &str, rest: &str) -> String {
    format!(
        r#"(duration: "10 days", rooms: [{CUBE}], creatures: [(name: "man", count: 36, room: "Cube")], vents: [{vents}], {rest})"#
    )
}

const TWO: &str = r#"(name: "a", from: "Cube", to: "outside", kind: Exchange(cfm: 1)), (name: "b", from: "Cube", to: "outside", kind: Exchange(cfm: 1))"#;

#[test]
fn one_vent_and_a_clearing_time() {
    let tuned = tune(VAULT);
    just_above(tuned.values.0[0].1, 1000.0 * libm::log(800.0) / 300.0);
    assert!(tuned.met && tuned.binds == [true]);
}

#[test]
fn two_vents_of_different_cost_and_an_oxygen_level() {
    // 36 men use 25 cfm, so oxygen of 0.75 takes 100 cfm: all that the cheap vent can give, and the rest from the dear.
    for (cheap_most, cost) in [(300, 100.0), (60, 60.0 + 3.0 * 40.0)] {
        let rest = format!(
            r#"goals: [OxygenAbove(room: "Cube", level: 0.75)], vary: [(field: "a.cfm", from: 0, to: 300, cost: 3), (field: "b.cfm", from: 0, to: {cheap_most})]"#
        );
        just_above(tune(&crowd(TWO, &rest)).cost, cost);
    }
}

#[test]
fn a_design_can_be_made_to_survive_a_cave_in_and_share_a_value() {
    let tuned = tune(&crowd(
        TWO,
        r#"variants: [(name: "fall", events: [(at: 9, action: CaveIn(target: "a"))])],
        goals: [OxygenAbove(room: "Cube", level: 0.75), OxygenAbove(room: "Cube", level: 0.65, variant: "fall")],
        vary: [(field: ["a.cfm", "b.cfm"], from: 0, to: 300)]"#,
    ));
    tuned
        .values
        .0
        .iter()
        .for_each(|(_, cfm)| just_above(*cfm, 25.0 / 0.35));
    assert_eq!(tuned.binds, [false, true]);
}

#[test]
fn whole_numbers_are_kept_whole() {
    let vent = r#"(name: "a", from: "Cube", to: "outside", kind: Exchange(cfm: 50))"#;
    let tuned = tune(&crowd(
        vent,
        r#"goals: [OxygenAbove(room: "Cube", level: 0.7)], vary: [(field: "man.count", from: 1, to: 99, cost: -1)]"#,
    ));
    assert_eq!(tuned.values.0[0].1, (50.0 * 0.3 * 1.44_f64).floor());
}

#[test]
fn three_fields_do_as_well_as_a_fine_grid() {
    let tuned = tune(&format!(
        r#"(duration: "20 days", rooms: [{CUBE}, (name: "Den", size: (10, 10, 10))],
        creatures: [(name: "m", count: 36, room: "Cube"), (name: "n", count: 9, room: "Den")],
        vents: [(name: "a", from: "Cube", to: "outside", kind: Exchange(cfm: 1)), (name: "b", from: "Den", to: "outside", kind: Exchange(cfm: 1)),
            (name: "c", from: "Cube", to: "Den", kind: Exchange(cfm: 1))],
        goals: [OxygenAbove(room: "Cube", level: 0.5), OxygenAbove(room: "Den", level: 0.7)],
        vary: [(field: "a.cfm", from: 0, to: 200, cost: 4), (field: "b.cfm", from: 0, to: 200), (field: "c.cfm", from: 0, to: 200, cost: 0.5)])"#
    ));
    let meets = |a: f64, b: f64, c: f64| {
        let determinant = (a + c) * (b + c) - c * c;
        (25.0 * (b + c) + 6.25 * c) / determinant <= 0.5 + 1e-9
            && (6.25 * (a + c) + 25.0 * c) / determinant <= 0.3 + 1e-9
    };
    let steps = || (0..=100).map(|step| f64::from(step) * 2.0);
    let grid = steps().flat_map(|a| steps().flat_map(move |b| steps().map(move |c| (a, b, c))));
    let best = grid
        .filter(|&(a, b, c)| meets(a, b, c))
        .map(|(a, b, c)| 4.0 * a + b + 0.5 * c)
        .fold(f64::MAX, f64::min);
    assert!(
        meets(
            tuned.values.0[0].1,
            tuned.values.0[1].1,
            tuned.values.0[2].1
        ) && tuned.cost <= best,
        "{} against {best}",
        tuned.cost
    );
}

#[test]
fn a_goal_of_chance_is_confirmed_on_fresh_dice() {
    let vent = r#"(name: "a", from: "Cube", to: "outside", kind: Exchange(cfm: 1))"#;
    let text = crowd(
        vent,
        r#"goals: [Survives(who: "man", chance: 0.9)], vary: [(field: "a.cfm", from: 0, to: 9)]"#,
    )
    .replace("36", "4")
    .replace("10 days", "12h");
    let tuned = tune(&text);
    assert!(
        tuned.met
            && odds(
                &text.replace("cfm: 1)", &format!("cfm: {})", tuned.values.0[0].1)),
                3000
            )
            .all_survive
            .p > 0.86
    );
    assert!(
        odds(
            &text.replace("cfm: 1)", &format!("cfm: {})", tuned.values.0[0].1 * 0.8)),
            3000
        )
        .all_survive
        .p < 0.9
    );
}

#[test]
fn the_copy_passes_keeps_its_comments_and_leaves_the_input() {
    let desk = Desk::with(&[("s.ron", VAULT)]);
    let value = desk.json("tune s.ron --out t.ron")["values"]["flue.cfm"].to_string();
    let written = desk.read("t.ron");
    let (copy, seal) = written.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(
        (desk.read("s.ron").as_str(), copy),
        (VAULT, &*VAULT.replace("cfm: 1 ", &format!("cfm: {value} ")))
    );
    assert!(seal.starts_with("// Written by `blackdamp tune`"));
    desk.ok("batch t.ron");
    desk.refuses("tune s.ron --out ./s.ron", &["overwrite"]);
    desk.write("uses.ron", r#"(include: ["s.ron"])"#);
    desk.write("elsewhere/keep", "");
    desk.ok("tune uses.ron --out elsewhere/t.ron");
    desk.ok("batch elsewhere/t.ron");
}

#[test]
fn an_impossible_goal_says_how_near_it_got() {
    let ran = Desk::with(&[("s.ron", &VAULT.replace("5000", "20"))]).run("tune s.ron");
    assert!(
        ran.code == 1 && ran.out.contains("flue.cfm = 20") && ran.out.contains("clears in 5h 35m"),
        "{}",
        ran.out
    );
}

#[test]
fn the_hold_fails_as_drawn_and_passes_when_tuned() {
    let desk = Desk::with(&[]);
    assert_eq!(
        desk.run("batch {root}/designs/dwarven-hold.ron --trials 2")
            .code,
        1
    );
    desk.ok("tune {root}/designs/dwarven-hold.ron --out hold.ron --trials 4");
    desk.ok("batch hold.ron");
}

#[test]
fn a_sweep_marks_where_a_goal_turns() {
    let desk = Desk::with(&[("s.ron", VAULT)]);
    let turn = desk
        .ok("sweep s.ron --over flue.cfm=0..40:5 --csv out.csv")
        .lines()
        .find(|line| line.contains("turns here"))
        .unwrap()
        .to_owned();
    assert!(
        turn.trim_start().starts_with("30") && desk.read("out.csv").lines().count() == 6,
        "{turn}"
    );
    for point in desk.json("sweep s.ron --over flue.cfm=20,40 --over Cube.height=5..15:3")["points"]
        .as_array()
        .unwrap()
    {
        let [cfm, height] = [0, 1].map(|axis| point["values"][axis].as_f64().unwrap());
        assert_eq!(
            point["goals"][0]["figure"],
            (libm::log(800.0) * 100.0 * height / cfm).ceil()
        );
    }
}

#[test]
fn check_gives_steady_oxygen_head_count_and_what_is_lacking() {
    let desk = Desk::with(&[(
        "s.ron",
        &format!(
            r#"(duration: 1, rooms: [{CUBE}, (name: "Hall", size: (10, 10, 10))], creatures: [(name: "man", count: 18, room: "Cube")], vents: [
        (name: "inner", from: "Cube", to: "Hall", kind: Exchange(cfm: 30)), (name: "outer", from: "Hall", to: "outside", kind: Exchange(cfm: 60))])"#
        ),
    )]);
    // In series the two vents are worth 20 cfm, and 18 men use 12.5.
    let survey = desk.json("check s.ron");
    for (field, wanted) in [
        ("steady_oxygen", 0.375),
        ("sustains", 28.0),
        ("lacks_cfm", 5.0),
    ] {
        near(
            survey["rooms"]["Cube"][field].as_f64().unwrap(),
            wanted,
            1e-9,
        );
    }
    assert!(
        survey["vents"]["outer"]["seals"] == 2
            && survey["vents"]["inner"]["seals_residents"] == 18
            && survey["rooms"]["Cube"]["way_out"] == false
    );
    assert_eq!(
        Desk::with(&[("s.ron", &VAULT.replace("cfm: 1 ", "cfm: 48 "))])
            .json("check s.ron --set flue.cfm=24")["rooms"]["Cube"]["gas_clears"],
        279
    );
}

/// Cells `c0`, `c1` and so on, in a row with wide arches between them, each with one resting human and a flue that is shut off.
fn cells(count: usize, rest: &str) -> String {
    let each = |item: fn(usize) -> String, from: usize| (from..count).map(item).collect::<String>();
    format!(
        r#"Scenario(duration: "10h", rooms: [(name: "closet", size: (5, 5, 5), oxygen: 0.1), {}], vents: [{}{}], creatures: [{}],
        rules: (connected_promise: false), {rest})"#,
        each(|n| format!(r#"(name: "c{n}", size: (10, 10, 10)),"#), 0),
        each(
            |n| format!(r#"(name: "f{n}", from: "c{n}", to: "outside", kind: Exchange(cfm: 0)),"#),
            0
        ),
        each(
            |n| format!(
                r#"(name: "a{n}", from: "c{}", to: "c{n}", kind: Passage(width: 500, height: 9)),"#,
                n - 1
            ),
            1
        ),
        each(
            |n| format!(r#"(name: "m{n}", room: "c{n}", reaction: Stay),"#),
            0
        ),
    )
}

/// What one resting human needs to keep half its air for good.
const HALF_CFM: f64 = 2.0 * 1000.0 / 1440.0;

#[test]
fn a_goal_can_name_several_rooms_or_the_inhabited_and_ask_for_the_steady_state() {
    let goals = r#"goals: [OxygenAbove(room: "inhabited", level: 0.5), OxygenAbove(room: ["c0", "Closet"], level: 0.5),
        OxygenAbove(room: "inhabited", level: 0.5, steady: true)]"#;
    let desk = Desk::with(&[
        ("a.ron", &cells(2, goals)),
        ("b.ron", &cells(2, r#"goals: [NoGas(room: ["c0", "c9"])]"#)),
    ]);
    let out = desk.run("batch a.ron --json").out;
    let found: serde_json::Value = serde_json::from_str(&out).unwrap();
    let goals = found["scenarios"][0]["goals"].as_array().unwrap();
    // Ten hours use 42% of each cell's air.
    assert_eq!(
        goals
            .iter()
            .map(|goal| goal["passed"] == true)
            .collect::<Vec<_>>(),
        [true, false, false]
    );
    says(
        &out,
        &[
            "least air left 10.0% in closet",
            "oxygen in inhabited rooms stays above 0.5 for good",
            "air left settles at 0.0%",
        ],
    );
    desk.refuses("check b.ron", &["c9"]);
}

#[test]
fn a_design_that_fails_just_after_the_end_is_told_with_one_that_holds_for_good() {
    let rest = r#"goals: [OxygenAbove(room: "c0", level: 0.5)], vary: [(field: "f0.cfm", from: 0, to: 10)]"#;
    let desk = Desk::with(&[("a.ron", &cells(1, rest))]);
    let found = desk.json("tune a.ron");
    assert_eq!(number(&found["cost"]), 0.0);
    near(number(&found["for_good"]["cost"]), HALF_CFM, 0.01);
    says(
        &desk.ok("tune a.ron"),
        &[
            "only because the clock stops",
            "To hold for good takes f0.cfm = 1.3",
        ],
    );
}

#[test]
fn a_fixed_cost_gathers_many_values_into_one() {
    for count in [3, 30] {
        let vary: String = (0..count)
            .map(|n| format!(r#"(field: "f{n}.cfm", from: 0, to: 100, fixed_cost: 50),"#))
            .collect();
        let rest = format!(
            r#"goals: [OxygenAbove(room: "inhabited", level: 0.5, steady: true)], vary: [{vary}]"#
        );
        let found = Desk::with(&[("a.ron", &cells(count, &rest))]).json("tune a.ron");
        let least = 50.0 + count as f64 * HALF_CFM;
        assert!(
            (least..least * 1.03).contains(&number(&found["cost"])),
            "{}",
            found["values"]
        );
    }
}

#[test]
fn a_sweep_of_a_variant_keeps_units_and_lists_the_settings_that_do() {
    let rest = r#"variants: [(name: "toil", set: ["m0.activity=Moderate"]), (name: "other")],
        goals: [OxygenAbove(room: "c0", level: 0.5, steady: true), NoGas(room: "c0", variant: "other")]"#;
    let desk = Desk::with(&[("a.ron", &cells(1, rest))]);
    says(
        &desk.ok("sweep a.ron --over f0.cfm=1..4:4"),
        &["with f0.cfm from 2 cfm to 4 cfm"],
    );
    let both = desk.ok("sweep a.ron --variant toil --over duration=1h,2h --over f0.cfm=1..4:4");
    says(
        &both,
        &[
            "starting at duration 1h with f0.cfm from 3 cfm to 4 cfm",
            "Settings that meet every goal",
        ],
    );
    assert!(!both.contains("no gas"));
    let dig = desk.ok(
        "sweep {root}/scenarios/dig-or-wait.ron --variant dig --over duration=1h,2d --trials 20",
    );
    says(&dig, &["the dig breaks through (median)"]);
}
