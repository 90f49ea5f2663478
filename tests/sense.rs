//! Good sense over seeded dungeons, and answers as their reader meets them.

use std::collections::HashMap;

use crate::properties::skipped;
use crate::support::cave::Cave;
use crate::support::eventful::eventful;
use crate::support::generate::{Draw, Plan};
use crate::support::*;

/// A branching dungeon that goes down from its one mouth, with a party somewhere in it and a danger that rises slowly.
fn slow_danger(seed: u64) -> Plan {
    let draw = &mut Draw::new(seed);
    let (rooms, danger) = (draw.between(2, 9), seed % 5);
    let mut plan = Plan {
        duration: 1500,
        ..Plan::default()
    };
    let mut floors = Vec::new();
    for room in 0..rooms {
        let parent = (room > 0).then(|| draw.between(0, room - 1));
        let floor_ft: usize = parent.map_or(0, |parent| floors[parent] + draw.pick(&[0, 0, 15]));
        floors.push(floor_ft);
        let size = (
            draw.between(10, 30),
            draw.between(10, 20),
            draw.between(8, 12),
        );
        plan.rooms.push(format!(
            r#"(name: "r{room}", size: {size:?}, elevation: -{floor_ft})"#
        ));
        // A shut door could hold a flood across the way out, which would then not be safe.
        let state = if danger == 0 {
            "Open"
        } else {
            draw.pick(&["Open", "Closed"])
        };
        let kind = format!("Door(width: 3, height: 7), stairs: true, state: {state}");
        plan.join(
            &format!("r{room}"),
            &parent.map_or("outside".into(), |parent| format!("r{parent}")),
            &kind,
        );
    }
    let [camp, source] = [(); 2].map(|()| format!("r{}", draw.between(0, rooms - 1)));
    for (name, traits) in [
        ("Watch", "hp: 40"),
        ("Sleeper", "hp: 40, asleep: true"),
        ("Hurt", "hp: 40"),
    ] {
        plan.creatures.push(format!(
            r#"(name: "{name}", room: "{camp}", con: 14, {traits})"#
        ));
    }
    plan.events
        .push(r#"(at: 0, action: Damage(who: "Hurt", amount: 40))"#.into());
    plan.rest = "rules: (death_at: -999),".into();
    let seep = |gas: &str, cfm: f64| {
        format!(r#"(name: "seep", room: "{source}", gas: "{gas}", cfm: {cfm})"#)
    };
    match danger {
        0 => plan.events.push(format!(
            r#"(at: 0, action: Flood(room: "{source}", cfm: 30))"#
        )),
        1 => plan.fires.push(format!(
            r#"(name: "fire", room: "{source}", kind: Wood(size: 3))"#
        )),
        2 => plan.gas_sources.push(seep("ammonia", 0.01)),
        3 => plan.gas_sources.push(seep("blackdamp", 5.0)),
        _ => plan
            .fires
            .push(r#"(name: "torch", carried_by: "Watch", kind: Torch)"#.into()),
    }
    plan
}

#[test]
fn a_party_outruns_a_slow_danger_together_and_without_shuttling() {
    let mut flights = 0;
    for seed in 0..seeds(150) {
        let plan = slow_danger(seed);
        let played = skipped(&plan, &format!("seed {seed}"));
        let context = format!("seed {seed}: {}\n{}", played.0["verdict"], plan.text());
        for name in ["Watch", "Sleeper"] {
            assert!(played.creature(name)["condition"] == "awake", "{context}");
        }
        for name in ["Sleeper", "Hurt"] {
            assert_eq!(
                played.creature(name)["room"],
                played.creature("Watch")["room"],
                "{context}"
            );
        }
        flights += u32::from(played.first("fled", "Watch").is_some());
        assert_no_shuttling(&played, &context);
    }
    assert!(flights > 50, "{flights}");
}

/// Nobody runs from one room more than three times: it may shelter there twice, and pass through once more.
fn assert_no_shuttling(played: &Played, context: &str) {
    let mut shelters = HashMap::new();
    for event in played
        .events()
        .iter()
        .filter(|event| event["kind"] == "fled" && event["to"] != "outside")
    {
        let times = shelters
            .entry((event["subject"].as_str(), event["to"].as_str()))
            .or_insert(0);
        *times += 1;
        assert!(*times <= 3, "{event} in {context}");
    }
}

#[test]
fn nobody_shuttles_and_nothing_ends_that_never_began() {
    let pairs = [
        ("air_restored", "air_spent"),
        ("smoke_cleared", "smoke_stings"),
        ("smoke_lifted", "smoke_arrived"),
        ("haze_cleared", "haze_arrived"),
        ("gas_cleared", "gas_arrived"),
        ("cooled", "too_hot"),
        ("drained", "flooding"),
        ("surfaced", "submerged"),
    ];
    let mut endings = 0;
    for seed in 0..seeds(60) {
        for plan in [eventful(seed, false), Cave::lived_in(seed).plan] {
            let (played, context) = (play(&plan.text()), format!("seed {seed}: {}", plan.text()));
            // An order may send a creature back as often as it likes.
            if !plan.text().contains("every:") {
                assert_no_shuttling(&played, &context);
            }
            for event in played.events() {
                for (_, beginning) in pairs.iter().filter(|pair| event["kind"] == pair.0) {
                    let began = played.first(beginning, event["subject"].as_str().unwrap());
                    assert!(
                        began.is_some() && began <= event["round"].as_u64(),
                        "{event} in {context}"
                    );
                    endings += 1;
                }
            }
        }
    }
    assert!(endings > 100, "{endings}");
}

#[test]
fn a_verdict_answers_the_scenarios_own_question_first() {
    let desk = Desk::with(&[]);
    for (scenario, start) in [
        (
            "chlorine-trap.ron",
            "Chlorine fouls Vault at 0m; it is safe again at 2h 19m.",
        ),
        ("bag-of-holding.ron", "The air in Bag is spent at 20m."),
        ("canary.ron", "1 of 5 dies: Canary,"),
    ] {
        let out = desk.ok(&format!("run {{root}}/scenarios/{scenario}"));
        assert!(out.starts_with(start), "{out}");
    }
    let blast = desk.ok("run {root}/scenarios/firedamp.ron");
    says(
        &blast,
        &[
            "Gas explodes in Near gallery",
            "gas explodes in Near gallery, for ",
            "the blast runs on through",
        ],
    );
}

#[test]
fn what_is_read_aloud_gives_away_no_odourless_gas_and_no_secret_door() {
    let words = |gas: &str, door: &str| {
        let played = play(&format!(
            r#"(duration: 1, rooms: [(name: "Hall", size: (90, 90, 10), oxygen: 0.4, water: 1.6)],
            vents: [(name: "{door}", from: "outside", to: "Hall", kind: Fan(cfm: 100)), (name: "flue", from: "Hall", to: "outside", kind: Shaft(width: 1))], fires: [(name: "t", carried_by: "A", kind: Lantern, smoky: false)],
            creatures: [(name: "A", room: "Hall", mask: Working)], events: [(at: 0, action: Release(room: "Hall", gas: "{gas}"))])"#
        ));
        played.end()["rooms"]["Hall"]["read_aloud"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let plain = words("chlorine", "grille");
    says(
        &plain,
        &[
            "up to your knees",
            "head aches",
            "burn low",
            "reek of bleach is overpowering",
            "from the grille, and flames lean",
        ],
    );
    let hidden = words("nerve gas", "Secret door");
    assert_eq!(
        hidden,
        plain
            .replace(
                "; the reek of bleach is overpowering, and your eyes and lungs burn",
                ""
            )
            .replace("the grille", "somewhere along the wall")
    );
}

#[test]
fn air_takes_what_people_type() {
    let desk = Desk::with(&[]);
    let plain = desk.json("air --room 10x10x10 --with '5 human, dwarf, brazier, 2 lantern'");
    let typed = desk.json("air --room 10x10 --with 'three fighters, a tiefling, bard x1 and a dwarven cleric, a brazier, 2 oil lamps'");
    assert_eq!(
        (&typed["rounds"], &typed["demand_cfm"]),
        (&plain["rounds"], &plain["demand_cfm"])
    );
    says(
        &typed["remarks"].to_string(),
        &["10 ft high", "`fighters`", "`tiefling`", "`bard`"],
    );
    assert_eq!(plain["remarks"].as_array().unwrap().len(), 0);
}
