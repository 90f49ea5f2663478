//! Trials share their work, and that changes none of them.

use std::sync::Arc;

use blackdamp_sim::{Options, Simulation, What, follow_rolls};
use blackdamp_study::{Effort, Study};

use crate::support::eventful::eventful;
use crate::support::generate::{Draw, Plan};
use crate::support::*;

/// A cell whose only door falls after 1 to 4 hours, with someone in it.
fn falling_door(traits: &str, events: &str) -> String {
    format!(
        r#"(duration: "30h", rooms: [{CUBE}],
            vents: [(name: "door", from: "Cube", to: "outside", kind: Passage(width: 5, height: 7))],
            creatures: [(name: "A", room: "Cube", {traits})],
            events: [(at: "d4 hours", action: CaveIn(target: "door")), {events}])"#
    )
}

#[test]
fn trials_that_are_counted_as_twins_are_those_that_running_them_gives() {
    // Two blows of d6 kill someone with 8 hp, at a time that a d4 decides.
    let blows = r#"(at: "d4 hours", action: Damage(who: "A", amount: "d6")), (at: "5h", action: Damage(who: "A", amount: "d6"))"#;
    for hp in ["8", r#""2d4""#] {
        let text = falling_door(
            &format!("hp: {hp}"),
            &format!(r#"{blows}, (at: "6h", action: Remove(name: "A"))"#),
        )
        .replace("30h", "7h");
        let (count, mut simulation) = (
            600,
            Simulation::new(scenario(&text).into(), Options::default()),
        );
        let falls: Vec<u64> = (0..count)
            .filter_map(|trial| {
                simulation.run(trial).unwrap();
                let fell = |what| matches!(what, What::Unconscious { .. } | What::Died { .. });
                simulation
                    .events()
                    .iter()
                    .find(|event| fell(event.what))
                    .map(|event| event.round)
            })
            .collect();
        assert!((100..550).contains(&falls.len()), "{}", falls.len());
        let found = serde_json::to_value(odds(&text, count)).unwrap();
        near(
            number(&found["first_fall"]["chance"]["p"]),
            falls.len() as f64 / count as f64,
            1e-12,
        );
    }
}

#[test]
fn a_trail_holds_the_rolls_that_decided_a_trial_and_is_lost_at_a_check() {
    let trail = |duration: &str, trial: u64| {
        let text = falling_door(r#"hp: "3d8""#, "").replace("30h", duration);
        let mut simulation = Simulation::new(scenario(&text).into(), Options::default());
        let (ran, rolls) = follow_rolls(|| simulation.run(trial));
        ran.unwrap();
        (simulation.events()[0].round, rolls)
    };
    let rolls = trail("5h", 0).1.unwrap();
    assert_eq!(
        rolls.len(),
        1,
        "hit points that nothing reads are no part of it"
    );
    for trial in 0..12 {
        assert_eq!(
            60 * rolls[0].in_trial(0, trial) as u64,
            trail("5h", trial).0
        );
    }
    assert_eq!(trail("30h", 0).1, None);
}

#[test]
fn a_trial_is_the_same_to_the_bit_whatever_air_the_world_remembers() {
    for seed in 0..seeds(2) {
        let plan = Plan {
            duration: 300,
            creatures: vec![r#"(name: "Delver", count: 6, room: "r8", activity: Moderate)"#.into()],
            fires: vec![
                r#"(name: "fire", room: "r9", kind: Wood(size: 2), burns_for: "d2 hours")"#.into(),
            ],
            ..Plan::grid(150, &mut Draw::new(seed))
        };
        let scenario = Arc::new(scenario(&plan.text()));
        let mut used = Simulation::new(scenario.clone(), Options::default());
        for trial in 0..8 {
            let mut fresh = Simulation::new(scenario.clone(), Options::default());
            let [used, fresh] = [&mut used, &mut fresh].map(|simulation| {
                simulation.run(trial).unwrap();
                format!("{:?}", simulation.snapshot())
            });
            assert!(used == fresh, "seed {seed}, trial {trial}");
        }
    }
}

#[test]
fn leaving_out_idle_smells_changes_only_the_news_of_them() {
    let mut spared = 0;
    for seed in 0..seeds(80) {
        let scenario = Arc::new(scenario(&eventful(seed, false).text()));
        let [heeded, ignored] = [false, true].map(|ignores| {
            let mut simulation = Simulation::new(scenario.clone(), Options::default());
            if ignores {
                simulation.ignore_idle_smells();
            }
            simulation.run(0).unwrap();
            simulation.events().to_vec()
        });
        spared += heeded.len() - ignored.len();
        let [heeded, ignored] = [heeded, ignored].map(|mut events| {
            events.retain(|event| {
                !matches!(
                    event.what,
                    What::NoticedFire { .. } | What::NoticedParty { .. }
                )
            });
            events
        });
        assert_eq!(heeded, ignored, "seed {seed}");
    }
    assert!(spared > 0);
}

#[test]
fn a_smell_counts_in_the_odds_only_if_something_waits_on_it() {
    let odds = |events: &str| {
        let text = format!(
            r#"(duration: 5, rooms: [(name: "Cube", size: (10, 10, 10), ventilation: Good)], events: [{events}],
                creatures: [(name: "A", room: "Cube", party: "a", hp: 4), (name: "B", room: "Cube", party: "b")])"#
        );
        Study::default()
            .odds(scenario(&text).into(), Effort::Trials(200))
            .unwrap()
    };
    assert!(odds("").certain);
    let ambushed = odds(r#"(when: Notices(who: "B"), action: Damage(who: "A", amount: 99))"#);
    assert!(0.0 < ambushed.all_survive.p && ambushed.all_survive.p < 1.0);
}
