//! House rules that change an affliction, add one, or add an edition. The disputes are those of docs/afflictions.md.

use super::*;
use crate::support::*;

fn ruled(text: &str, rules: &str) -> String {
    with(text, &format!("rules: ({rules})"))
}

#[test]
fn one_save_in_place_of_one_each_round() {
    // WIS 10 resists the first roll half the time, and each later one less often.
    let text = alone("adnd", 30, "", &release("knockout gas"));
    let sleeps = |played: &Played| played.first("unconscious", "A").is_some();
    holds_with_chance(&text, 1.0, sleeps);
    holds_with_chance(
        &ruled(
            &text,
            r#"afflictions: [(name: "knockout", exposed: (most: 1))]"#,
        ),
        0.5,
        sleeps,
    );
}

#[test]
fn a_declared_breath_keeps_out_a_gas_that_has_no_smell() {
    let text = alone("adnd", 30, "con: 18, save: 30", &release("nerve gas"));
    assert_eq!(play(&text).first("poisoned", "A"), Some(1));
    // CON 18 holds a breath for six rounds.
    assert!(
        trials(&ruled(&text, "breath_declared: true"), 50)
            .all(|played| played.first("poisoned", "A").unwrap() > 6)
    );
}

#[test]
fn a_save_for_half() {
    let rules = r#"afflictions: [(name: "irritant", exposed: (steps: [Test(ability: Con), Damage("10 // (1 + passed)")]))]"#;
    let text = ruled(
        &alone("adnd", 1, "hp: 50, save: 16", &release("adamsite")),
        rules,
    );
    holds_with_chance(&text, 0.25, |played| played.creature("A")["hp"] == 45);
    holds_with_chance(&text, 0.75, |played| played.creature("A")["hp"] == 40);
}

#[test]
fn a_gas_can_both_harm_and_burn() {
    let events = release("trap gas").replace("))", ", strength: 6))")
        + r#", (at: 5, action: Light(fire: "torch"))"#;
    let text = with(
        &alone("adnd", 100, "hp: 99, con: 0", &events),
        r#"fires: [(name: "torch", room: "Cube", kind: Torch, lit: false)]"#,
    );
    let played = play(&ruled(
        &text,
        r#"blast_chance: 1, gases: [(name: "trap gas", effect: Noxious, burns: true)]"#,
    ));
    assert_eq!(played.all("helpless", "A")[0]["cause"], "trap gas");
    assert_eq!(played.rounds("exploded", "Cube"), [6]);
}

#[test]
fn stale_air_can_take_an_hourly_toll() {
    // One human makes the cube stale in 12 hours.
    let rules = r#"afflictions: [(name: "headache", from: [StaleAir], exposed: (every: "hour", steps: [Damage(1)]))]"#;
    let played = play(&ruled(&alone("adnd", 900, "hp: 10", ""), rules));
    assert_eq!(played.rounds("hurt", "A"), [780, 840, 900]);
    assert_eq!(played.all("hurt", "A")[0]["cause"], "headache");
}

#[test]
fn a_nested_field_changes_alone() {
    let desk = Desk::with(&[]);
    let (usual, changed) = (
        desk.json("rules"),
        desk.json("rules --set rules.flames=(torch:1)"),
    );
    assert!(
        changed["flames"]["torch"] == 1.0 && changed["flames"]["oil"] == usual["flames"]["oil"]
    );
}

#[test]
fn house_rules_can_be_a_whole_edition() {
    let rules = r#"(like: "5e", edition: "grim", title: "Grim Delves", round: "10s", human_spends_cube: "1h",
        classes: [(name: "Miner", con: "2 * level")])"#;
    let text = alone("grim", 720, "class: Miner, level: 3, hp: 20", "");
    let desk = Desk::with(&[("grim.ron", rules), ("s.ron", &text)]);
    says(
        &desk.ok("run s.ron --rules grim.ron"),
        &["Grim Delves", "spent at 1h"],
    );
    let played = Played(desk.json("run s.ron --rules grim.ron --rolls"));
    assert_eq!(
        (
            played.first("air_spent", "Cube"),
            played.rolled("A", "suffocation", "target")[0]
        ),
        (Some(360), 4)
    );
    desk.refuses("run s.ron", &["no edition named `grim`", "s.ron:1:"]);
}

#[test]
fn each_editions_printed_rulebook_is_that_edition() {
    let desk = Desk::with(&[]);
    for edition in blackdamp_scenario::editions() {
        desk.write("copy.ron", desk.ok(&format!("rules --edition {edition}")));
        assert_eq!(
            desk.json("rules --rules copy.ron"),
            desk.json(&format!("rules --edition {edition}")),
            "{edition}"
        );
    }
}

#[test]
fn the_manuals_spore_sickness_worsens_a_stage_a_day() {
    let page = std::fs::read_to_string(root().join("docs/afflictions.md")).unwrap();
    let text = page
        .split("```ron\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let never_saves = text.replace("saves: (con: 2)", "saves: (con: -20)");
    let played = play(&never_saves);
    let stages: Vec<_> = played
        .all("afflicted", "Ada")
        .iter()
        .map(|event| {
            (
                event["round"].as_u64().unwrap(),
                event["text"].as_str().unwrap(),
            )
        })
        .collect();
    let (hour, day) = (600, 14_400);
    assert_eq!(
        stages,
        [
            (1 + hour, "a cough"),
            (1 + hour + day, "a fever"),
            (1 + hour + 2 * day, "spore lung")
        ]
    );
    assert_eq!(played.all("died", "Ada")[0]["round"], 1 + hour + 3 * day);
    // She must fail a DC 13 save at +2 four times running to die as soon as that.
    holds_with_chance(text, 0.5_f64.powi(4), |played| {
        played.first("died", "Ada") == Some(1 + hour + 3 * day)
    });
}

#[test]
fn a_fault_in_an_edition_or_its_house_rules_is_named_with_its_place() {
    let affliction = |steps: &str| format!(r#"afflictions: [(name: "rot", start: [{steps}])]"#);
    let cases = [
        ("5e", "class: Thief", String::new(), "Thief"),
        ("pf2", "class: Wizrd", String::new(), "`Wizard`"),
        ("adnd", "saves: (con: 2)", String::new(), "`save`"),
        ("5e", "save: 12", String::new(), "`saves"),
        ("5e", "", affliction("Test(dc: 12)"), "ability"),
        ("5e", "", affliction("Test(ability: Con)"), "no DC"),
        ("5e", "", affliction(r#"Wait("10m")"#), "10 * minute"),
        (
            "5e",
            "",
            r#"afflictions: [(name: "rot", healed: [Heal(1)])]"#.to_owned(),
            "without end",
        ),
        ("5e", "", affliction(r#"Start("rot", 0)"#), "without end"),
        (
            "5e",
            "",
            affliction(r#"Add("exaustion", 1)"#),
            "`exhaustion`",
        ),
        ("5e", "", affliction(r#"Damage("levle")"#), "`level`"),
        ("5e", "", r#"round: "7s""#.to_owned(), "divide a minute"),
        (
            "5e",
            "",
            r#"gases: [(name: "x", affliction: "nope")]"#.to_owned(),
            "`nope`",
        ),
        (
            "adnd",
            "",
            r#"tables: [(name: "loop", before: [Do(Again())])]"#.to_owned(),
            "without end",
        ),
        (
            "adnd",
            "",
            r#"tables: [(name: "loop", before: [Roll("loop")])]"#.to_owned(),
            "without end",
        ),
    ];
    let desk = Desk::with(&[]);
    for (edition, traits, rules, word) in cases {
        desk.write("s.ron", ruled(&alone(edition, 1, traits, ""), &rules));
        desk.refuses("check s.ron", &["s.ron:", "^", word]);
    }
}
