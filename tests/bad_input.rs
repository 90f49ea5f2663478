//! Bad input is refused with its file, its line and the likely fix.

use blackdamp_scenario::{Dice, Scenario, Time};

use crate::support::generate::Draw;
use crate::support::*;

/// A scenario whose third line is `line`.
fn with(line: &str) -> String {
    format!(
        "Scenario(duration: \"2h\",\n  rooms: [(name: \"Crypt\", size: (10, 10, 10)),\n{line}\n)"
    )
}

#[test]
fn each_fault_is_named_with_its_fix() {
    let vent = |rest: &str| format!(r#"], vents: [(name: "v", from: "Crypt", {rest})],"#);
    let cases = [
        (r#"(name: "B", sise: (1, 1, 1))],"#.into(), "did you mean `size`?"),
        (r#"(name: "B", size: (NaN, 1, 1))],"#.into(), "`NaN` is not a possible size"),
        (r#"(name: "B", size: (1, inf, 1))],"#.into(), "`inf`"),
        (r#"(name: "B", size: (1, -4, 1))],"#.into(), "from 0.001"),
        (r#"(name: "B", size: (1, 0, 1))],"#.into(), "from 0.001"),
        (r#"(name: "B", size: (1,000, 1, 1))],"#.into(), "write 1000"),
        (r#"(name: "B", size: (1, 1, 1), size: (2, 2, 2))],"#.into(), "given twice"),
        (r#"(name: "crypt", size: (1, 1, 1))],"#.into(), "used twice"),
        (r#"(name: "Outside", size: (1, 1, 1))],"#.into(), "reserved"),
        (r#"(name: “B”, size: (1, 1, 1))],"#.into(), "write \"B\""),
        (r#"(name: "\u{1b}[2J", size: (1, 1, 1))],"#.into(), "control code"),
        (r#"(name: "B", floor: Area(9))],"#.into(), "a `floor` and a `height`"),
        (vent(r#"to: "Cript", kind: Fan(cfm: 1)"#), "did you mean `Crypt`?"),
        (vent(r#"to: "Crypt", kind: Fan(cfm: 1)"#), "to itself"),
        (vent(r#"to: "outside", kind: Fan(200)"#), "write Fan(cfm: 200)"),
        (vent(r#"to: "outside", kind: Fan(cfm: 1,000)"#), "write 1000"),
        (vent(r#"to: "outside", kind: Door(width: 3, height: 7), sill: 10"#), "misses"),
        (vent(r#"to: "outside", kind: Fan(cfm: 1), state: closed"#), "did you mean `Closed`?"),
        (r#"], events: [(at: 2h, action: FillWithSmoke(room: "Crypt"))],"#.into(), "write \"2h\""),
        (r#"], events: [(at: 3 turns, action: FillWithSmoke(room: "Crypt"))],"#.into(), "write \"3 turns\""),
        (r#"], events: [(at: "101 years", action: FillWithSmoke(room: "Crypt"))],"#.into(), "100 years"),
        (
            r#"], events: [(at: 0, action: Release(room: "Crypt", gas: "chlorine", strength: 101))],"#.into(),
            "more gas than the room holds",
        ),
        (r#"], creatures: [(name: "A", room: "Crypt", hp: "1d6-3")],"#.into(), "at least 1"),
        (r#"], creatures: [(name: "A", room: "Crypt", hp: "1001d6")],"#.into(), "1,000 dice"),
        (r#"], creatures: [(name: "A", room: "Crypt", species: "dwraf")],"#.into(), "did you mean `dwarf`?"),
        (r#"], rules: (smoke_hram: Flat),"#.into(), "did you mean `smoke_harm`?"),
        (r#"], variants: [(name: "v", set: ["Crypt.oxigen=1"])],"#.into(), "did you mean `oxygen`?"),
        (format!("], name: {}", "[".repeat(999)), "64 levels"),
    ];
    for (line, says) in cases {
        let line: String = line;
        Desk::with(&[("s.ron", &with(&line))])
            .refuses("run s.ron", &["s.ron:3:", "^", "help:", says]);
    }
}

#[test]
fn one_pass_reports_every_problem_and_no_false_one() {
    let text = with(
        r#"(name: "B", size: (0, 1, 1))], creatures: [(name: "A", room: "B"), (name: "C", room: "D"), (name: "E", rom: "B")],"#,
    );
    assert_eq!(Scenario::from_ron(&text).unwrap_err().0.len(), 3);
}

#[test]
fn limits_are_refused_by_name() {
    let desk = Desk::with(&[(
        "crowd.ron",
        &with(r#"], creatures: [(name: "A", room: "Crypt", count: 999999999)],"#),
    )]);
    desk.refuses("run crowd.ron", &["250,000 creatures"]);
    desk.write(
        "rooms.ron",
        with(&format!("{}],", r#"(name: "B"),"#.repeat(250_000))),
    );
    desk.refuses("run rooms.ron", &["250,000 rooms"]);
    std::fs::File::create(desk.path("huge.ron"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    desk.refuses("run huge.ron", &["64 MB"]);
}

#[test]
fn includes_flags_and_other_files_are_checked_too() {
    let desk = Desk::with(&[
        ("a.ron", r#"(include: ["b/b.ron"])"#),
        ("b/b.ron", r#"(include: ["../a.ron"])"#),
        ("s.ron", &with("],")),
        ("house.ron", "(turn: 0)"),
    ]);
    desk.refuses("run a.ron", &["cycle", "b.ron:1"]);
    desk.refuses("run missing.ron", &["cannot read missing.ron"]);
    desk.refuses(
        "run s.ron --rules house.ron",
        &["house.ron:1", "at least 1 round"],
    );
    desk.refuses("run s.ron --set Cript.oxygen=1", &["did you mean `Crypt`?"]);
    desk.refuses(
        "run s.ron --set 'Crypt.oxygen=1, smothers: true'",
        &["expected a number"],
    );
    desk.refuses("run s.ron --at 3h", &["after the end"]);
    desk.refuses("run s.ron --variant dig", &["no variant named"]);
    desk.refuses("air --room 9x9x9 --with torhc", &["did you mean `torch`?"]);
    desk.write("latin.ron", b"(name: \"Caf\xe9\")");
    desk.refuses("run latin.ron", &["line 1", "UTF-8"]);
    desk.write("escape.ron", "(name: \x1b[2J)");
    assert!(!desk.run("run escape.ron").err.contains('\x1b'));
}

/// Some text with a few of its characters cut out, or scraps put in.
pub fn mangled(text: &str, draw: &mut Draw) -> String {
    let scraps = [
        "(",
        ")",
        "[",
        "]",
        "{",
        "\"",
        ",",
        ":",
        "-",
        "0",
        "9999999999",
        "1e308",
        "d",
        "é",
        "“",
        "\n",
        "\t",
        "//",
        "/*",
        ".",
        "=",
        "'",
    ];
    let mut characters: Vec<char> = text.chars().collect();
    for _ in 0..draw.between(1, 3) {
        let at = draw.between(0, characters.len());
        let end = characters.len().min(at + draw.pick(&[0, 0, 1, 2, 9]));
        characters.splice(
            at..end,
            if draw.percent(70) {
                draw.pick(&scraps)
            } else {
                ""
            }
            .chars(),
        );
    }
    characters.into_iter().collect()
}

#[test]
fn mangled_text_is_read_or_refused_with_a_place_in_the_file() {
    let draw = &mut Draw::new(0);
    for seed in 0..seeds(3000) {
        let text = mangled(&eventful::eventful(seed % 40, false).text(), draw);
        if let Err(problems) = Scenario::from_ron(&text) {
            let lines = text.split('\n').count();
            assert!(
                problems
                    .0
                    .iter()
                    .all(|problem| problem.excerpt.as_ref().is_some_and(|at| at.line <= lines)),
                "{problems}"
            );
            assert!(
                blackdamp_report::text::problems::render(&problems, false).starts_with("error")
            );
        }
    }
}

#[test]
fn mangled_times_dice_and_changes_mean_what_they_print() {
    let (draw, base) = (&mut Draw::new(0), project(&with("],")));
    for _ in 0..seeds(5000) {
        let text = mangled(
            draw.pick(&[
                "2h30m",
                "1.5 hours",
                "d4+1 hours",
                "(2d6-1)x10",
                "1 day 3d6 turns",
            ]),
            draw,
        );
        text.parse::<Time>().into_iter().for_each(|time| {
            assert_eq!(time.to_string().parse::<Time>(), Ok(time.clone()), "{text}")
        });
        text.parse::<Dice>()
            .into_iter()
            .for_each(|dice| assert_eq!(dice.to_string().parse(), Ok(dice), "{text}"));
        let (mut changed, change) = (
            base.clone(),
            mangled(
                draw.pick(&["Crypt.oxygen=0.5", "Crypt.note=damp", "surface.wind_mph=3"]),
                draw,
            ),
        );
        assert!(
            changed.set(&change).is_err()
                || changed
                    .scenario()
                    .is_ok_and(|scenario| scenario.rooms.len() == 1),
            "{change}"
        );
    }
}
