//! Every command takes an edition, names it, and speaks its language.

use super::*;
use crate::support::served::Served;
use crate::support::*;

const TOMB: &str = r#"(duration: "12h", rooms: [(name: "Tomb", size: (10, 10, 10))],
    vents: [(name: "crack", from: "Tomb", to: "outside", kind: Exchange(cfm: 0.1))],
    creatures: [(name: "A", count: 2, room: "Tomb", hp: 12, class: Fighter)],
    variants: [(name: "wide", set: ["crack.cfm=50"])],
    goals: [AirLasts(room: "Tomb", at_least: "2h")], vary: [(field: "crack.cfm", from: 0, to: 50)])"#;

#[test]
fn every_command_takes_the_edition_and_names_it() {
    let desk = Desk::with(&[("s.ron", TOMB)]);
    let of_a_page = [
        "run s.ron --record s.recording",
        "odds s.ron --trials 50",
        "whatif s.ron --trials 50",
        "whatif s.ron --cave-in each --trials 50",
        "sweep s.ron --over crack.cfm=0,5 --trials 20",
        "tune s.ron",
    ];
    for command in
        of_a_page
            .into_iter()
            .chain(["check s.ron", "air --room 10x10x10", "batch s.ron"])
    {
        let command = format!("{command} --edition pf2");
        says(&desk.ok(&command), &["Pathfinder 2e"]);
        says(
            &desk.json(&command).to_string(),
            &[r#""edition":"pf2""#, r#""round_seconds":6"#],
        );
    }
    for command in of_a_page {
        let page = desk.page(&format!("{command} --edition pf2"));
        assert_eq!(page["round_seconds"], 6);
        says(&page["notes"].to_string(), &["Pathfinder 2e"]);
    }
    says(&desk.ok("replay s.recording"), &["Pathfinder 2e"]);
    says(
        &desk.ok("run s.ron --edition 5e"),
        &["blackdamp odds s.ron --edition 5e"],
    );
    says(&desk.ok("run s.ron"), &["AD&D"]);
}

#[test]
fn times_on_the_command_line_are_by_the_editions_clock() {
    let desk = Desk::with(&[("s.ron", TOMB)]);
    let run = desk.json("run s.ron --edition 5e --at 90s --at 7");
    assert_eq!(
        [0, 1, 2].map(|at| figure(&run, &format!("/snapshots/{at}/round"))),
        [15.0, 7.0, 7200.0]
    );
    let air = r#"air --edition 3.5 --room 20x20x10 --with "2 human, gnome, torch""#;
    assert!(desk.ok(air).starts_with("The air lasts 6h 52m."));
    assert_eq!(desk.json(air)["rounds"], 4115);
}

#[test]
fn variants_can_compare_editions() {
    let text = TOMB
        .replace(
            r#"(name: "wide", set: ["crack.cfm=50"])"#,
            r#"(name: "later", set: ["edition=3.5"])"#,
        )
        .replace("cfm: 0.1", "cfm: 0");
    // Two humans spend the cube in 12 hours in AD&D, and in 3 in the later editions.
    let told = Desk::with(&[("s.ron", &text)]).ok("whatif s.ron --trials 50");
    let row = |name: &str| {
        told.lines()
            .find(|line| line.trim_start().starts_with(name))
            .unwrap()
    };
    says(&told, &["AD&D and 3.5"]);
    says(row("(baseline)"), &[" 12h "]);
    says(row("later"), &[" 3h "]);
}

#[test]
fn each_edition_is_told_in_its_own_words() {
    let desk = Desk::with(&[]);
    let drowning = |edition| under_water(edition, "hp: 20");
    for (text, words) in [
        (drowning("5e"), &["A is dying", "DC 10 death save"][..]),
        (
            alone("5e", 9000, "", ""),
            &[
                "DC 10 CON save",
                "A suffers exhaustion 1",
                "with disadvantage",
            ],
        ),
        (
            alone(
                "3.5",
                20,
                "hp: 20",
                &at_once(r#"FillWithSmoke(room: "Cube")"#),
            ),
            &["DC 15 Fortitude save", "nonlethal damage"],
        ),
        (
            alone("pf2", 1, "hp: 20", &blow(20)),
            &["A is dying 1", "DC 11 recovery check"],
        ),
    ] {
        desk.write("s.ron", text);
        says(&desk.ok("run s.ron --rolls"), words);
    }
}

#[test]
fn the_workbench_asks_for_a_save_as_the_edition_rolls_it() {
    let desk = Desk::with(&[(
        "s.ron",
        &alone(
            "3.5",
            20,
            "saves: (con: 4)",
            &at_once(r#"FillWithSmoke(room: "Cube")"#),
        ),
    )]);
    let served = Served::start(&desk, "s.ron");
    let everyone = &served.state()["state"]["catalogue"]["lists"]["creatures"];
    let due = &served.act(serde_json::json!({"dice": {"own": true, "players": everyone}}))["state"]
        ["due"][0];
    assert!(
        due["called"] == "DC 15 Fortitude save" && due["target"] == 11 && due["under"] == false,
        "{due}"
    );
}

#[test]
fn an_unknown_edition_is_refused_without_quoting_a_file_that_was_never_written() {
    for line in ["air --room 10x10x10", "rules", "roll hail"] {
        let ran = Desk::with(&[]).run(&format!("{line} --edition 4e"));
        says(&ran.err, &["no edition named `4e`", "`5e-2024`"]);
        assert!(!ran.err.contains("-->"), "{}", ran.err);
    }
}

#[test]
fn deaths_at_one_moment_read_plainly() {
    // Cloudkill kills anyone of level 0 in the round after it is cast.
    let desk = Desk::with(&[(
        "s.ron",
        r#"(duration: "5 days", rooms: [(name: "Cell", size: (10, 10, 10), ventilation: Good)],
            creatures: [(name: "Rat", count: 2, room: "Cell")],
            events: [(at: "4 days", action: Cast(cloud: "cloudkill", room: "Cell", level: 9))])"#,
    )]);
    assert!(desk.ok("run s.ron").starts_with("Both die from cloudkill"));
    // The chart reaches a twelfth of four days to each side.
    let odds = desk.ok("odds s.ron");
    says(&odds, &["3 days 16h", "4 days 8h"]);
}
