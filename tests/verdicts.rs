//! No answer claims more than is known.

use blackdamp_sim::{Options, Simulation, What};

use crate::support::generate::Draw;
use crate::support::*;

/// A in an airy room, where only the events can hurt.
fn arena(rest: &str) -> String {
    format!(
        r#"(duration: 9, rooms: [(name: "Pit", size: (9, 9, 9), ventilation: Good)], creatures: [(name: "A", room: "Pit")], {rest})"#
    )
}

fn blow(chance: f64) -> String {
    format!(r#"(at: 1, chance: {chance}, action: Damage(who: "A", amount: 9))"#)
}

#[test]
fn where_dice_are_said_to_play_no_part_every_trial_is_the_same() {
    let mut certain = [0, 0];
    for seed in 0..seeds(400) {
        // With most of the dice taken out, those that are left decide whether there is any certainty.
        let mut plan = eventful::eventful(seed, false);
        let draw = &mut Draw::new(seed);
        plan.events
            .retain(|event| !event.contains("chance") && !event.contains("Hazard"));
        plan.creatures
            .iter_mut()
            .for_each(|one| *one = one.replace("p1", "p0"));
        plan.rest = plan.rest.replace(
            "rules: (",
            r#"rules: (dig_per_turn: 2, connected_clears: "3h", smoke_harm: Flat, irritant_damage: 2, "#,
        );
        plan.duration = draw.pick(&[30, 200, 700]);
        let mut simulation = Simulation::new(scenario(&plan.text()).into(), Options::default());
        let mut trial = |number: u64| {
            simulation.run(number).unwrap();
            // A heap that nobody digs may be of any depth, and someone unhurt may have any hit points.
            let events = simulation
                .events()
                .iter()
                .filter(|event| !matches!(event.what, What::CaveIn { .. }));
            let end = simulation.snapshot();
            let creatures = end
                .creatures
                .iter()
                .map(|one| (one.place, one.condition, one.trapped, one.full_hp - one.hp));
            (
                simulation.by_chance(),
                format!(
                    "{:?}",
                    (
                        events.collect::<Vec<_>>(),
                        &end.rooms,
                        creatures.collect::<Vec<_>>()
                    )
                ),
            )
        };
        let first = trial(0);
        certain[usize::from(!first.0)] += 1;
        assert!(
            first.0 || (1..6).all(|number| trial(number) == first),
            "seed {seed}"
        );
    }
    assert!(certain.iter().all(|&count| count > 40), "{certain:?}");
}

#[test]
fn dice_that_are_rolled_ahead_count_once_they_matter() {
    let dig = |rubble: &str, events: &str| {
        format!(
            r#"(duration: 100, rooms: [(name: "Pit", size: (9, 9, 9), ventilation: Good)], creatures: [(name: "A", room: "Pit", hp: "d10")],
            vents: [(name: "adit", from: "outside", to: "Pit", kind: Door(width: 3, height: 7), rubble: "{rubble}")],
            events: [{events}], rules: (dig_per_turn: 3))"#
        )
    };
    assert!(odds(&dig("d100", ""), 50).certain);
    // Ten turns clear 30 ft.
    let dug = odds(
        &dig("d100", r#"(at: 0, action: Dig(who: "A", vent: "adit"))"#),
        2000,
    );
    likely(dug.any_trapped.p, 0.7, 2000);
    likely(
        odds(
            &dig("9", r#"(at: 0, action: Damage(who: "A", amount: 4))"#),
            2000,
        )
        .all_survive
        .p,
        0.6,
        2000,
    );
    let smoke = |duration: u64| {
        odds(
            &format!(
                r#"(duration: {duration}, rooms: [{CUBE}], events: [(at: 0, action: FillWithSmoke(room: "Cube"))])"#
            ),
            9,
        )
    };
    // It settles after d6 hours.
    assert!(smoke(59).certain && !smoke(60).certain);
}

#[test]
fn a_difference_is_exact_only_where_dice_cannot_make_one() {
    let variants = format!(
        r#"variants: [(name: "rare", events: [{}]), (name: "sure", events: [(at: 1, action: Damage(who: "A", amount: 1))])]"#,
        blow(0.00001)
    );
    let found = Desk::with(&[("s.ron", &arena(&variants))]).json("whatif s.ron");
    let [rare, sure] = [0, 1].map(|at| &found["variants"][at]["difference"]);
    assert!(
        figure(rare, "/p") == 0.0 && figure(rare, "/low") < -0.00001,
        "{rare}"
    );
    assert_eq!(
        *sure,
        serde_json::json!({"p": 0.0, "low": 0.0, "high": 0.0})
    );
}

#[test]
fn the_stated_precision_is_that_of_the_widest_interval() {
    let rest = format!(
        r#"events: [{}], variants: [(name: "tough", set: ["A.hp=50"]), (name: "frail", events: [{}])]"#,
        blow(0.1),
        blow(0.5)
    );
    let desk = Desk::with(&[("s.ron", &arena(&rest))]);
    let text = desk.ok("whatif s.ron --trials 2000");
    let stated: f64 = text
        .split("good to within ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    // The widest is for a chance of 0.45.
    near(stated, 196.0 * (0.45 * 0.55 / 2000.0_f64).sqrt(), 0.15);
}

#[test]
fn a_goal_runs_on_until_it_is_decided() {
    let goal = |deaths: f64, wanted: &str| {
        arena(&format!(
            r#"events: [{}], goals: [Survives(who: "A", {wanted})]"#,
            blow(deaths)
        ))
    };
    let cases = [
        (0.215, "chance: 0.8", 1),
        (0.185, "chance: 0.8", 0),
        (0.485, "at_most: 0.5", 1),
        (0.003, "", 1),
    ];
    for (deaths, wanted, code) in cases {
        let desk = Desk::with(&[("s.ron", &goal(deaths, wanted))]);
        for seed in 0..5 {
            assert_eq!(
                desk.run(&format!("batch s.ron --seed {seed}")).code,
                code,
                "{deaths} for {wanted}, seed {seed}"
            );
        }
    }
    says(
        &Desk::with(&[("s.ron", &goal(0.2, "chance: 0.8"))]).ok("batch s.ron --trials 300"),
        &["too close to call after 300 trials"],
    );
}

#[test]
fn advice_follows_the_goals() {
    let advice = |goals: &str| {
        let variants = format!(
            r#"variants: [(name: "ambush", events: [{}]), (name: "smoke", events: [(at: 8, action: FillWithSmoke(room: "Pit"))], set: ["A.hp=99"])]"#,
            blow(0.9)
        );
        let text = arena(&format!(
            "events: [{}], {variants}, goals: [{goals}]",
            blow(0.3)
        ));
        Desk::with(&[("s.ron", &text)])
            .ok("whatif s.ron --trials 400")
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    says(&advice(""), &["Choose \"smoke\"", "saves everyone"]);
    says(
        &advice(r#"Survives(who: "A", at_most: 0.2)"#),
        &["Choose \"ambush\"", "a death among A"],
    );
    says(
        &advice(r#"NoSmoke(room: "Pit")"#),
        &["Keep to the baseline"],
    );
    says(
        &advice(r#"NoSmoke(room: "Pit"), NoSmoke(room: "Pit", at_most: 0, variant: "smoke")"#),
        &["Choose \"smoke\"", "smoke in Pit"],
    );
    says(
        &advice(
            r#"Survives(who: "A", at_most: 0.8), Survives(who: "A", chance: 0.9, variant: "smoke")"#,
        ),
        &["Choose \"smoke\"", "saves A"],
    );
}

#[test]
fn a_sweep_gives_the_least_oxygen_at_any_time_in_any_trial() {
    // One time in ten the hatch stays shut for twelve hours, in which he uses half a cube.
    let text = format!(
        r#"(duration: "20h", rooms: [{CUBE}], creatures: [(name: "A", room: "Cube")],
        vents: [(name: "hatch", from: "outside", to: "Cube", kind: Door(width: 3, height: 7), state: Blocked)],
        events: [(at: 1, chance: 0.9, action: Open(vent: "hatch")), (at: "12h", action: Open(vent: "hatch"))])"#
    );
    let found = Desk::with(&[("s.ron", &text)]).json("sweep s.ron --over Cube.height=10,20");
    near(figure(&found, "/points/0/least_oxygen"), 0.5, 1e-9);
    near(figure(&found, "/points/1/least_oxygen"), 0.75, 1e-9);
}

#[test]
fn air_gives_the_median_where_dice_choose_the_ventilation() {
    // A connected room changes its air ln 800 times in d4+1 hours, and 60 men are too many for all but the quickest.
    let spent = |hours: f64| {
        let (supply, demand) = (libm::log(800.0) / (hours * 60.0), 60.0 / 1440.0);
        (-libm::log(1.0 - supply / demand) / supply).ceil()
    };
    let desk = Desk::with(&[]);
    for seed in 0..3 {
        let found = desk.json(&format!(
            "air --room 10x10x10 --with '60 men' --ventilation connected --seed {seed}"
        ));
        likely(figure(&found, "/spent/chance/p"), 0.75, 66);
        assert_eq!(
            [
                figure(&found, "/spent/round/p5"),
                figure(&found, "/spent/round/p95")
            ],
            [spent(5.0), spent(3.0)]
        );
    }
}

#[test]
fn check_gives_the_same_clearing_time_at_every_size() {
    // The cell's dose spreads through the hall in minutes, and the two then clear together by the hall's flue.
    let (cell, hall, door, flue) = (1000.0_f64, 19_000.0, 500.0, 4.0);
    let (a, b, c) = (door / cell, door / hall, flue / hall);
    let root = ((a + b + c) * (a + b + c) - 4.0 * a * c).sqrt();
    let (slow, fast) = ((a + b + c - root) / 2.0, (a + b + c + root) / 2.0);
    let wanted = (libm::log(800.0 * (fast - a) / (fast - slow)) / slow).ceil();
    for others in [0, 700] {
        let rooms: String = (0..others)
            .map(|at| format!(r#"(name: "r{at}", size: (9, 9, 9), ventilation: Good),"#))
            .collect();
        let text = format!(
            r#"(duration: 1, rooms: [{rooms} {CUBE}, (name: "Hall", size: (19, 100, 10))], vents: [
            (name: "door", from: "Cube", to: "Hall", kind: Exchange(cfm: {door})), (name: "flue", from: "Hall", to: "outside", kind: Exchange(cfm: {flue}))])"#
        );
        let survey = Desk::with(&[("s.ron", &text)]).json("check s.ron");
        assert_eq!(figure(&survey, "/rooms/Cube/gas_clears"), wanted);
        assert!((0..others).all(|at| survey["rooms"][format!("r{at}")]["gas_clears"] == 20));
    }
}

#[test]
fn a_misspelt_rule_in_a_roll_is_refused_by_the_library_and_so_by_every_command() {
    let text =
        arena(r#"rolls: [(who: "A", rule: "poisen", nth: 1, rolled: 3)], variants: [(name: "v")]"#);
    says(
        &blackdamp_scenario::Scenario::from_ron(&text)
            .unwrap_err()
            .to_string(),
        &["poisen", "`poison`"],
    );
    for command in ["run", "whatif", "sweep --over A.hp=1,2", "rules"] {
        Desk::with(&[("s.ron", &text)]).refuses(&format!("{command} s.ron"), &["poisen"]);
    }
}

#[test]
fn a_verdict_says_who_is_buried_and_who_sleeps_on() {
    let fall = |others: &str| {
        format!(
            r#"Scenario(edition: "3.5", duration: "1h", rooms: [(name: "Hall", size: (20, 20, 10)), (name: "Den", size: (20, 20, 10))],
            creatures: [(name: "Ann", room: "Hall", hp: 30), (name: "Bo", room: "Hall", hp: 30), {others}],
            events: [(at: "1m", action: CaveIn(target: "Hall", damage: 2))])"#
        )
    };
    let desk = Desk::with(&[
        ("a.ron", &fall("")),
        ("b.ron", &fall(r#"(name: "Cy", room: "Den", asleep: true)"#)),
    ]);
    says(
        &desk.ok("run a.ron"),
        &["Ann and Bo are buried at 1m, with nobody left to dig."],
    );
    says(
        &desk.ok("odds a.ron --trials 50"),
        &["In every trial they are all buried"],
    );
    says(
        &desk.ok("run b.ron"),
        &["and never dug out.", "Cy is still asleep at the end."],
    );
}
