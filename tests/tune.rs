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
