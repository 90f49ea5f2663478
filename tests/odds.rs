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
    (1..=sides).map(|pips| (pips, chance / sides as f64)).chain([(0, 1.0 - chance)]).collect()
}

fn cell(duration: u64, traits: &str, rest: &str) -> String {
    format!(r#"(duration: {duration}, rooms: [{CUBE}], creatures: [(name: "A", room: "Cube", {traits})], {rest})"#)
}

#[test]
fn suffocation() {
    let exact = still_under(18, 24, |lost| die(1, 1.0 - 12_usize.saturating_sub(lost) as f64 / 20.0));
    likely(odds(&cell(1680, "con: 12, hp: 8", ""), TRIALS).all_survive.p, exact, TRIALS);
}

#[test]
fn smoke_treats_three_equal_creatures_equally() {
    let found = odds(
        &cell(10, "count: 3, con: 12, hp: 15", r#"events: [(at: 0, action: FillWithSmoke(room: "Cube"))]"#),
        TRIALS,
    );
    let exact = still_under(15, 10, |_| die(6, 0.4));
    found.creatures.0.iter().for_each(|(_, one)| likely(one.survival.p, exact, TRIALS));
    likely(found.all_survive.p, exact.powi(3), TRIALS);
    assert_eq!(found.creatures.0[0].1.causes.0[0].0, "smoke");
}

#[test]
fn a_poison_trap() {
    let rest = r#"vents: [(name: "d", from: "Cube", to: "outside", kind: Door(width: 3, height: 7))],
        events: [(at: 1, chance: 0.5, action: Release(room: "Cube", gas: "chlorine"))]"#;
    // It must be sprung, go unsmelt (WIS 10 at +4) and beat the save.
    likely(odds(&cell(30, "save: 14", rest), TRIALS).all_survive.p, 1.0 - 0.5 * 0.3 * 0.65, TRIALS);
}

#[test]
fn an_explosion() {
    let rest = r#"fires: [(name: "f", room: "Cube", kind: Candle)], events: [(at: 0, action: Release(room: "Cube", gas: "natural gas", strength: 3))]"#;
    let exact = 1.0 - (1.0 - 0.6_f64.powi(3)) * (1.0 - still_under(10, 3, |_| die(6, 1.0)));
    likely(odds(&cell(3, "hp: 10", rest), TRIALS).all_survive.p, exact, TRIALS);
}

#[test]
fn digging() {
    let rest = r#"vents: [(name: "d", from: "Cube", to: "outside", kind: Door(width: 3, height: 7), rubble: 30)],
        events: [(at: 0, action: Dig(who: "A", vent: "d"))]"#;
    likely(odds(&cell(60, "count: 3", rest), TRIALS).any_trapped.p, still_under(30, 12, |_| die(4, 1.0)), TRIALS);
}

#[test]
fn counting_identical_trials_agrees_with_running_them() {
    for seed in 0..150 {
        let text = eventful::eventful(seed, false).text();
        let found = odds(&text, 3);
        if found.certain {
            let fates = |played: Played| {
                (played.end()["rooms"].clone(), played.events().iter().filter(|event| event["kind"] == "died").count())
            };
            let all: Vec<_> = trials(&text, 4).map(fates).collect();
            assert!(all.iter().all(|one| *one == all[0] && one.1 as f64 == found.deaths), "seed {seed}");
        }
    }
}

#[test]
fn threads_change_no_byte() {
    let desk = Desk::with(&[]);
    for command in
        ["odds --trials 777", "odds --within 0.02", "whatif --within 0.03", "whatif --cave-in each --rubble 9d20"]
    {
        let outputs = [1, 2, 16].map(|threads| {
            desk.ok(&format!("{command} {{root}}/scenarios/dig-or-wait.ron --json --threads {threads}"))
        });
        assert!(outputs[0] == outputs[1] && outputs[1] == outputs[2], "{command}");
    }
}

#[test]
fn a_trial_of_run_is_that_trial_of_odds() {
    let desk = Desk::with(&[("s.ron", &cell(3000, "con: 12, hp: 8", ""))]);
    let death =
        |trial: u64| Played(desk.json(&format!("run s.ron --seed 5 --trial {trial}"))).first("died", "A").unwrap();
    let (deaths, found): (Vec<u64>, _) = ((0..9).map(death).collect(), desk.json("odds s.ron --seed 5 --trials 9"));
    near(
        found["creatures"]["A"]["death_round"]["mean"].as_f64().unwrap(),
        deaths.iter().sum::<u64>() as f64 / 9.0,
        1e-9,
    );
    assert_eq!(Some(&deaths[found["watch"]["worst"].as_u64().unwrap() as usize]), deaths.iter().min());
}

#[test]
fn by_default_it_runs_until_the_intervals_are_within_a_point() {
    let found = Desk::with(&[("s.ron", &cell(1680, "con: 12, hp: 8", ""))]).json("odds s.ron");
    let [p, low, high] = ["p", "low", "high"].map(|key| found["all_survive"][key].as_f64().unwrap());
    assert!(p - low <= 0.01 && high - p <= 0.01 && found["trials"].as_u64().unwrap() < 11_000, "{found}");
}

#[test]
fn a_variant_that_changes_nothing_differs_by_exactly_nothing() {
    let variants = r#"variants: [(name: "same", set: ["A.con=12"]), (name: "tough", set: ["A.hp=30"])]"#;
    let desk = Desk::with(&[("s.ron", &cell(1680, "con: 12, hp: 8", variants))]);
    let found = desk.json("whatif s.ron --trials 500");
    assert_eq!(found["variants"][0]["difference"], serde_json::json!({"p": 0.0, "low": 0.0, "high": 0.0}));
    assert_eq!(found["variants"][0]["odds"], found["baseline"]);
    near(
        found["variants"][1]["difference"]["p"].as_f64().unwrap(),
        1.0 - found["baseline"]["all_survive"]["p"].as_f64().unwrap(),
        1e-12,
    );
    assert!(desk.ok("whatif s.ron").contains("Choose \"tough\""));
}

#[test]
fn collapses_are_ranked_with_who_is_cut_off_and_for_how_long() {
    let door = |name: &str, from: &str, to: &str| {
        format!(r#"(name: "{name}", from: "{from}", to: "{to}", kind: Passage(width: 10, height: 10)),"#)
    };
    let vents = [
        door("north", "outside", "Hall"),
        door("south", "outside", "Hall"),
        door("inner", "Hall", "Cube"),
        door("far", "outside", "Shed"),
    ]
    .concat();
    let text = cell(2000, "", &format!("vents: [{vents}]"))
        .replace("rooms: [", r#"rooms: [(name: "Hall", size: (10, 10, 10)), (name: "Shed", size: (9, 9, 9)), "#);
    let desk = Desk::with(&[("s.ron", &text)]);
    let each = desk.json("whatif s.ron --cave-in each")["variants"].clone();
    assert!(
        each[0]["name"] == "inner"
            && each[0]["cut_off"][0] == "A"
            && each[0]["air_lasts"] == 1440
            && each[0]["odds"]["deaths"] == 1.0,
        "{}",
        each[0]
    );
    assert!(each.as_array().unwrap().len() == 4 && each[1]["odds"]["deaths"] == 0.0);
    let pairs = desk.json("whatif s.ron --cave-in pairs")["variants"].clone();
    assert_eq!(pairs[3]["name"], "north + south");
    near(pairs[3]["air_lasts"].as_f64().unwrap(), 2880.0, 3.0);
    assert_eq!(desk.json("whatif s.ron --cave-in each --rubble 2d6")["variants"][0]["odds"]["deaths"], 0.0);
}

#[test]
fn air_that_was_not_followed_to_its_end_is_not_said_to_hold() {
    let hall = |rest: &str| {
        format!(
            r#"(duration: 60, rooms: [(name: "Hall", size: (100, 100, 20))], creatures: [(name: "A", room: "Hall")],
            vents: [(name: "adit", from: "outside", to: "Hall", kind: Door(width: 3, height: 7))], {rest})"#
        )
    };
    let restless = hall("events: [(every: 1, action: SetSurface(wind_mph: 0))]");
    let desk = Desk::with(&[("calm.ron", &hall("")), ("restless.ron", &restless)]);
    // The hall holds 200 cubes, each good for a day.
    assert!(desk.ok("whatif calm.ron --cave-in each --every-round").contains("air for 200 days"));
    assert!(desk.ok("whatif restless.ron --cave-in each").contains("air for over 13 days"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_prints_what_there_is() {
    use std::io::BufRead;
    use std::process::Stdio;
    let desk = Desk::with(&[("s.ron", &cell(1680, "con: 12, hp: 8", ""))]);
    let mut child = desk
        .command("odds s.ron --trials 1000000000000 -vv")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The first line of the log comes from inside a trial, after the handler is in place.
    let mut log = std::io::BufReader::new(child.stderr.take().unwrap());
    log.read_line(&mut String::new()).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    std::io::copy(&mut log, &mut std::io::sink()).unwrap();
    assert!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains("Stopped early"));
}
