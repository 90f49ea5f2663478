//! Cases from each edition. Each expected figure is that of an exact Markov chain, worked out apart from blackdamp.

use blackdamp_sim::{Event, Options, Simulation, Subject, What};

use super::*;
use crate::support::*;

const TRIALS: u64 = 20_000;

/// A figure for each trial, from the events of the first creature.
fn each_trial<T>(text: &str, read: impl Fn(&mut dyn Iterator<Item = &Event>) -> T) -> Vec<T> {
    let mut simulation = Simulation::new(scenario(text).into(), Options::default());
    let trial = |trial| {
        simulation.run(trial).unwrap();
        read(
            &mut simulation
                .events()
                .iter()
                .filter(|event| event.subject == Subject::Creature(0)),
        )
    };
    (0..TRIALS).map(trial).collect()
}

/// When something first happens in each trial.
struct Times(Vec<Option<u64>>);

impl Times {
    fn of(text: &str, kind: &str) -> Self {
        Self(each_trial(text, |events| {
            events
                .filter(|event| event.what.kind() == kind)
                .map(|event| event.round)
                .next()
        }))
    }

    #[track_caller]
    fn by(&self, round: u64, exact: f64) {
        let count = self.0.iter().flatten().filter(|&&at| at <= round).count();
        likely(count as f64 / TRIALS as f64, exact, TRIALS);
    }

    #[track_caller]
    fn always(&self, round: u64) {
        assert_eq!(self.0.iter().find(|&&at| at != Some(round)), None);
    }

    #[track_caller]
    fn mean(&self, exact: f64) {
        has_mean(self.0.iter().map(|at| at.unwrap() as f64).collect(), exact);
    }
}

/// Within four standard errors.
#[track_caller]
fn has_mean(values: Vec<f64>, exact: f64) {
    let count = values.len() as f64;
    let variance = values
        .iter()
        .map(|value| (value - exact).powi(2))
        .sum::<f64>()
        / count;
    near(
        values.iter().sum::<f64>() / count,
        exact,
        4.0 * (variance / count).sqrt(),
    );
}

fn deaths(text: &str) -> Times {
    Times::of(text, "died")
}

#[test]
fn a1_drowning_in_5e() {
    let text = under_water("5e", "con: 14, hp: 20");
    Times::of(&text, "unconscious").always(33);
    let deaths = deaths(&text);
    deaths.by(38, 0.477583);
    deaths.mean(39.200274);
}

#[test]
fn a2_and_b2_four_in_a_sealed_cube() {
    for (edition, dead) in [("5e", 0.740427), ("5e-2024", 0.884261)] {
        let text = alone(edition, 2400, "count: 4, hp: 20, saves: (con: 2)", "");
        assert_eq!(play(&text).first("air_spent", "Cube"), Some(900));
        deaths(&text).by(2400, dead);
    }
}

#[test]
fn a3_othur_fumes_in_5e() {
    let text = alone(
        "5e",
        100,
        "hp: 20, saves: (con: 2)",
        &one_exposure("burnt othur fumes"),
    );
    Times::of(&text, "unconscious").by(100, 0.245413);
}

#[test]
fn a4_cloudkill_in_5e() {
    deaths(&alone(
        "5e",
        5,
        "hp: 40, saves: (con: 3)",
        &cast("cloudkill", "dc: 15"),
    ))
    .by(5, 0.602816);
}

#[test]
fn b1_drowning_in_2024() {
    deaths(&under_water("5e-2024", "con: 14, hp: 20")).always(36);
    deaths(&under_water("5e-2024", "con: 8, hp: 20")).always(11);
}

#[test]
fn b3_ether() {
    let text = alone(
        "5e-2024",
        3,
        "saves: (con: 1)",
        &release("essence of ether"),
    );
    Times::of(&text, "unconscious").by(3, 0.957125);
}

#[test]
fn b4_death_saves() {
    let deaths = deaths(&alone("5e-2024", 100, "hp: 20", &blow(20)));
    deaths.by(5, 0.404875);
    assert!(deaths.0.iter().flatten().all(|&round| round <= 5));
}

#[test]
fn c1_drowning_in_3_5() {
    let deaths = deaths(&under_water("3.5", "con: 14, hp: 20"));
    assert_eq!(deaths.0.iter().flatten().min(), Some(&31));
    deaths.by(33, 0.7855);
    deaths.mean(32.438726);
}

#[test]
fn c2_a_party_and_a_torch_in_3_5() {
    let text = r#"(edition: "3.5", duration: 4715, rooms: [(name: "Room", size: (20, 20, 10))],
        creatures: [(name: "A", count: 2, room: "Room", hp: 10), (name: "Gnome", room: "Room", species: "gnome")],
        fires: [(name: "torch", room: "Room", kind: Torch, smoky: false)])"#;
    assert_eq!(play(text).first("air_spent", "Room"), Some(4115));
    Times::of(text, "unconscious").by(4715, 0.841049);
}

#[test]
fn c3_smoke_in_3_5() {
    let text = alone(
        "3.5",
        10,
        "hp: 8, saves: (con: 4)",
        &at_once(r#"FillWithSmoke(room: "Cube")"#),
    );
    Times::of(&text, "unconscious").by(10, 0.632625);
}

#[test]
fn c4_othur_fumes_in_3_5() {
    let traits = "con: 12, saves: (con: 3), level: 1, hp: 20";
    let deaths = deaths(&alone(
        "3.5",
        30,
        traits,
        &one_exposure("burnt othur fumes"),
    ));
    deaths.by(10, 0.0);
    deaths.by(11, 0.34125);
}

#[test]
fn d1_dying_in_pf1() {
    deaths(&alone("pf1", 9, "con: 12, hp: 10", &blow(13))).by(9, 0.065473);
}

#[test]
fn d2_alone_in_a_sealed_cube_in_pf1() {
    let text = alone("pf1", 4700, "con: 12, hp: 9", "");
    assert_eq!(play(&text).first("air_spent", "Cube"), Some(3600));
    deaths(&text).by(4700, 0.545241);
}

#[test]
fn d3_othur_fumes_in_pf1() {
    let traits = "con: 10, saves: (con: 2), level: 3, hp: 24";
    deaths(&alone("pf1", 7, traits, &one_exposure("burnt othur fumes"))).by(7, 0.577373);
}

#[test]
fn d4_cloudkill_in_pf1() {
    let traits = "con: 14, saves: (con: 8), level: 8, hp: 70";
    deaths(&alone("pf1", 7, traits, &cast("cloudkill", "dc: 17"))).by(7, 0.455232);
}

#[test]
fn e1_drowning_in_pf2() {
    let text = under_water("pf2", "con: 14, saves: (con: 7), hp: 20");
    Times::of(&text, "unconscious").always(7);
    let deaths = deaths(&text);
    deaths.by(8, 0.15);
    deaths.by(10, 0.822387);
}

#[test]
fn e2_dying_in_pf2() {
    deaths(&alone("pf2", 100, "hp: 20", &blow(20))).by(100, 0.30838);
}

#[test]
fn e3_mustard_powder() {
    let text = alone(
        "pf2",
        20,
        "saves: (con: 9), hp: 80",
        &one_exposure("mustard powder"),
    );
    let stage_3 = each_trial(&text, |events| {
        events
            .filter_map(|event| event.text.as_deref())
            .any(|text| text == "sickened 2")
    });
    likely(
        stage_3.iter().filter(|&&reached| reached).count() as f64 / TRIALS as f64,
        0.347338,
        TRIALS,
    );
    let harm = |event: &Event| {
        if let What::Hurt { damage, .. } = event.what {
            damage.into()
        } else {
            0.0
        }
    };
    has_mean(
        each_trial(&text, |events| events.map(harm).sum()),
        13.185109,
    );
}

#[test]
fn e4_cloudkill_in_pf2() {
    deaths(&alone(
        "pf2",
        3,
        "saves: (con: 13), hp: 70",
        &cast("cloudkill", "dc: 26"),
    ))
    .by(3, 0.52476);
}

#[test]
fn f1_cloudkill_in_adnd() {
    for (level, dead) in [(4, 1.0), (5, 0.7), (6, 0.5), (7, 0.0)] {
        let deaths = deaths(&alone(
            "adnd",
            5,
            &format!("class: Fighter, level: {level}, hp: 40"),
            &cast("cloudkill", ""),
        ));
        deaths.by(1, dead);
        deaths.by(5, dead);
    }
}
