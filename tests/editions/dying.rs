//! Helping those who are dying or buried.

use super::*;
use crate::support::*;

const FIRST_AID: &str = r#"Afflict(who: "A", affliction: "first aid")"#;

/// A blow at 0, and then an action before any roll to recover.
fn helped(edition: &str, duration: u64, damage: u32, action: &str) -> String {
    let events = format!("{}, (at: 0, then: 1, action: {action})", blow(damage));
    alone(edition, duration, "hp: 20", &events).replace("size:", "ventilation: Good, size:")
}

#[test]
fn first_aid_stops_the_dying_and_gives_no_hit_points() {
    // The DCs are 10, 15, 15 and 15 + 1, on a bare d20.
    let cases = [
        ("5e", 0, 0.55),
        ("3.5", -4, 0.3),
        ("pf1", -4, 0.3),
        ("pf2", 0, 0.25),
    ];
    for (edition, hp, chance) in cases {
        holds_with_chance(&helped(edition, 50, 24, FIRST_AID), chance, |played| {
            let stopped = played.first("ceased", "A") == Some(0);
            assert!(
                !stopped
                    || (played.creature("A")["hp"] == hp
                        && played.first("recovered", "A").is_none()),
                "{edition}"
            );
            stopped
        });
    }
}

#[test]
fn any_healing_stabilises_in_3_5_and_the_tended_do_not_bleed() {
    let text = helped("3.5", 5 * 600 + 1, 29, r#"Heal(who: "A", amount: 1)"#);
    // Each of five hours gives a 10% chance to wake.
    holds_with_chance(&text, 0.9_f64.powi(5), |played| {
        let hp = &played.creature("A")["hp"];
        assert!(hp == -8 || hp == 0, "{hp}");
        hp == -8
    });
}

#[test]
fn the_drowned_cannot_be_healed_under_water_in_2014() {
    let cure = r#"events: [(when: Falls(who: "A"), after: 1, action: Heal(who: "A", amount: 10))"#;
    let text = under_water("5e", "hp: 20").replace("events: [", cure);
    for played in trials(&text, 20) {
        assert!(played.first("healed", "A").is_none() && played.first("died", "A").is_some());
    }
}

#[test]
fn one_who_is_told_to_dig_while_buried_starts_once_free() {
    // A save of -20 always fails, and STR 30 escapes on 10 or more.
    let text = r#"(edition: "5e", duration: "3h", rooms: [(name: "Mine", size: (30, 20, 10))],
        vents: [(name: "adit", from: "Mine", to: "outside", kind: Passage(width: 5, height: 7))],
        creatures: [(name: "A", room: "Mine", hp: 100, str: 30, saves: (dex: -20), picks: true)],
        events: [(at: "1m", action: CaveIn(target: "Mine", rubble: 5)), (at: 11, action: Dig(who: "A", vent: "adit"))])"#;
    for played in trials(text, 20) {
        // Five feet take an hour with tools.
        let freed = played.first("recovered", "A").unwrap();
        assert_eq!(played.first("reopened", "adit"), Some(freed + 600));
    }
}
