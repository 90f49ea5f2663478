//! `odds` and `whatif`, against probabilities worked out here.

use crate::support::*;

const TRIALS: u64 = 8000;

/// The chance that a running total is still under `limit` after `steps` steps, where `step` gives the chance of each
/// increase from a total.
fn still_under(limit: usize, steps: usize, step: impl Fn(usize) -> Vec<(usize, f64)>) -> f64 {
    let mut chances = vec![0.0; limit];
    chances[0] = 1.0;
    for _ in 0..steps {
        let mut next = vec![0.0; limit];
        for (total, chance) in chances.iter().enumerate() {
            step(total)
                .into_iter()
                .filter(|(more, _)| total + more < limit)
                .for_each(|(more, p)| next[total + more] += chance * p);
        }
        chances = next;
    }
    chances.iter().sum()
}

fn die(sides: usize, chance: f64) -> Vec<(usize, f64)> {
    (1..=sides)
        .map(|pips| (pips, chance / sides as f64))
        .chain([(0, 1.0 - chance)])
        .collect()
}

fn cell(duration: u64, traits: &str, rest: &str) -> String {
    format!(
        r#"(duration: {duration}, rooms: [{CUBE}], creatures: [(name: "A", room: "Cube", {traits})], {rest})"#
    )
}

#[test]
fn suffocation() {
    let exact = still_under(18, 24, |lost| {
        die(1, 1.0 - 12_usize.saturating_sub(lost) as f64 / 20.0)
    });
    likely(
        odds(&cell(1680, "con: 12, hp: 8", ""), TRIALS)
            .all_survive
            .p,
        exact,
        TRIALS,
    );
}

#[test]
fn smoke_treats_three_equal_creatures_equally() {
    let found = odds(
        &cell(
            10,
            "count: 3, con: 12, hp: 15",
            r#"events: [(at: 0, action: FillWithSmoke(room: "Cube"))]"#,
        ),
        TRIALS,
    );
    let exact = still_under(15, 10, |_| die(6, 0.4));
    found
        .creatures
        .0
        .iter()
        .for_each(|(_, one)| likely(one.survival.p, exact, TRIALS));
    likely(found.all_survive.p, exact.powi(3), TRIALS);
    assert_eq!(found.creatures.0[0].1.causes.0[0].0, "smoke");
}

#[test]
fn a_poison_trap() {
    let rest = r#"vents: [(name: "d", from: "Cube", to: "outside", kind: Door(width: 3, height: 7))],
        events: [(at: 1, chance: 0.5, action: Release(room: "Cube", gas: "chlorine"))]"#;
    // It must be sprung, go unsmelt (WIS 10 at +4) and beat the save.
    likely(
        odds(&cell(30, "save: 14", rest), TRIALS).all_survive.p,
        1.0 - 0.5 * 0.3 * 0.65,
        TRIALS,
    );
}

#[test]
fn an_explosion() {
    let rest = r#"fires: [(name: "f", room: "Cube", kind: Candle)], events: [(at: 0, action: Release(room: "Cube", gas: "natural gas", strength: 3))]"#;
    let exact = 1.0 - (1.0 - 0.6_f64.powi(3)) * (1.0 - still_under(10, 3, |_| die(6, 1.0)));
    likely(
        odds(&cell(3, "hp: 10", rest), TRIALS).all_survive.p,
        exact,
        TRIALS,
    );
}

#[test]
fn digging() {
    let rest = r#"vents: [(name: "d", from: "Cube", to: "outside", kind: Door(width: 3, height: 7), rubble: 30)],
        events: [(at: 0, action: Dig(who: "A", vent: "d"))]"#;
    likely(
        odds(&cell(60, "count: 3", rest), TRIALS).any_trapped.p,
        still_under(30, 12, |_| die(4, 1.0)),
        TRIALS,
    );
}

#[test]
fn threads_change_no_byte() {
    let desk = Desk::with(&[]);
    for command in [
        "odds --trials 777",
        "odds --within 0.02",
        "whatif --within 0.03",
        "whatif --cave-in each --rubble 9d20 --within 0.05",
    ] {
        let outputs = [1, 2, 16].map(|threads| {
            desk.ok(&format!(
                "{command} {{root}}/scenarios/dig-or-wait.ron --json --threads {threads}"
            ))
        });
        assert!(
            outputs[0] == outputs[1] && outputs[1] == outputs[2],
            "{command}"
        );
    }
}

#[test]
fn a_trial_of_run_is_that_trial_of_odds() {
    let desk = Desk::with(&[("s.ron", &cell(3000, "con: 12, hp: 8", ""))]);
    let death = |trial: u64| {
        Played(desk.json(&format!("run s.ron --seed 5 --trial {trial}")))
            .first("died", "A")
            .unwrap()
    };
    let (deaths, found): (Vec<u64>, _) = (
        (0..9).map(death).collect(),
        desk.json("odds s.ron --seed 5 --trials 9"),
    );
    near(
        found["creatures"]["A"]["death_round"]["mean"]
            .as_f64()
            .unwrap(),
        deaths.iter().sum::<u64>() as f64 / 9.0,
        1e-9,
    );
    assert_eq!(
        Some(&deaths[found["watch"]["worst"].as_u64().unwrap() as usize]),
        deaths.iter().min()
    );
}

#[test]
fn by_default_it_runs_until_the_intervals_are_within_a_point() {
    let found = Desk::with(&[("s.ron", &cell(1680, "con: 12, hp: 8", ""))]).json("odds s.ron");
    let [p, low, high] =
        ["p", "low", "high"].map(|key| found["all_survive"][key].as_f64().unwrap());
    assert!(
        p - low <= 0.01 && high - p <= 0.01 && found["trials"].as_u64().unwrap() < 11_000,
        "{found}"
    );
}

#[test]
fn a_variant_that_changes_nothing_differs_by_exactly_nothing() {
    let variants =
        r#"variants: [(name: "same", set: ["A.con=12"]), (name: "tough", set: ["A.hp=30"])]"#;
    let desk = Desk::with(&[("s.ron", &cell(1680, "con: 12, hp: 8", variants))]);
    let found = desk.json("whatif s.ron --trials 500");
    assert_eq!(
        found["variants"][0]["difference"],
        serde_json::json!({"p": 0.0, "low": 0.0, "high": 0.0})
    );
    assert_eq!(found["variants"][0]["odds"], found["baseline"]);
    near(
        found["variants"][1]["difference"]["p"].as_f64().unwrap(),
        1.0 - found["baseline"]["all_survive"]["p"].as_f64().unwrap(),
        1e-12,
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_prints_what_there_is() {
    let desk = Desk::with(&[("s.ron", &cell(1680, "con: 12, hp: 8", ""))]);
    assert!(
        desk.interrupted("odds s.ron --trials 1000000000000", "trial")
            .contains("Stopped early")
    );
}
