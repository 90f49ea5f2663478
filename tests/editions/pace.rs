//! The length of a round changes nothing that happens by the clock.

use std::collections::BTreeMap;

use blackdamp_sim::Options;
use serde_json::Value;

use super::*;
use crate::support::generate::{Draw, Plan};
use crate::support::*;

/// Six hours in a few rooms with nobody in them. Everything is timed by the clock.
fn empty_dungeon(seed: u64) -> Plan {
    let draw = &mut Draw::new(seed);
    let rooms = draw.between(2, 9);
    let mut plan = Plan::grid(rooms, draw);
    let room = |draw: &mut Draw| format!("r{}", draw.between(0, rooms - 1));
    if draw.percent(50) {
        // With no fan, smoke and gas stay.
        plan.vents.retain(|vent| !vent.contains("Fan"));
    }
    plan.gas_sources.truncate(1);
    plan.gas_sources[0] = plan.gas_sources[0].replace("natural gas", "sewer gas");
    let (fire, size, minutes) = (room(draw), draw.pick(&[1, 3, 10]), draw.between(10, 200));
    plan.fires.push(format!(
        r#"(name: "fire", room: "{fire}", kind: Wood(size: {size}), burns_for: "{minutes}m")"#
    ));
    for _ in 0..draw.between(1, 5) {
        let (place, vent) = (room(draw), draw.between(0, rooms - 2));
        let actions = [
            format!(
                r#"Release(room: "{place}", gas: "{}")"#,
                draw.pick(&["chlorine", "ammonia"])
            ),
            format!(r#"FillWithSmoke(room: "{place}")"#),
            format!(
                r#"{}(vent: "v{vent}")"#,
                draw.pick(&["Open", "Close", "Block"])
            ),
            format!(
                r#"Flood(room: "{place}", cfm: {})"#,
                draw.pick(&[5, 60, 300])
            ),
        ];
        plan.events.push(format!(
            r#"(at: "{}m", action: {})"#,
            draw.between(0, 200),
            draw.pick(&actions)
        ));
    }
    plan
}

/// The run, with a snapshot each hour, and the seconds at which each kind of event comes to each subject.
fn timed(plan: &Plan, seconds: u64) -> (Played, BTreeMap<String, Vec<u64>>) {
    let hour = 3600 / seconds;
    let rest = format!(r#"rules: (round: "{seconds}s"),"#);
    let text = Plan {
        duration: 6 * hour,
        rest,
        ..plan.clone()
    }
    .text();
    let played = play_with(
        &text,
        Options::default(),
        0,
        &[1, 2, 3, 4, 5].map(|hours| hours * hour),
    );
    let mut times = BTreeMap::<_, Vec<_>>::new();
    for event in played.events() {
        let key = format!("{} {} {}", event["subject"], event["kind"], event["gas"]);
        times
            .entry(key)
            .or_default()
            .push(event["round"].as_u64().unwrap() * seconds);
    }
    (played, times)
}

#[test]
fn the_air_is_the_same_in_rounds_of_6_and_60_seconds() {
    let mut kinds_seen = String::new();
    for seed in 0..seeds(60) {
        let plan = empty_dungeon(seed);
        let ((quick, quick_times), (slow, slow_times)) = (timed(&plan, 6), timed(&plan, 60));
        let values = |played: &Played| -> Value {
            let rooms = played.0["snapshots"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|now| now["rooms"].as_object().unwrap().values());
            rooms
                .flat_map(|room| {
                    ["gases", "haze", "smoke_depth", "water_depth", "temperature"]
                        .map(|field| room[field].clone())
                })
                .collect()
        };
        // The air follows a fast flood in each round, so a whole minute's step is coarse where little air is left.
        let is_fast = |event: &String| event.contains("Flood") && !event.contains("cfm: 5)");
        let within = if plan.events.iter().any(is_fast) {
            0.1
        } else {
            1e-7
        };
        alike(
            &values(&quick),
            &values(&slow),
            within,
            &format!("seed {seed}"),
        );
        // Shorter rounds can catch a peak of gas or haze that longer ones step over, so only layers must be told alike.
        let rooms = slow
            .snapshots()
            .iter()
            .flat_map(|now| now["rooms"].as_object().unwrap().values());
        let has_haze = { rooms }.any(|room| room["haze"] != 0.0);
        let is_compared = |key: &&String| !key.contains("gas_") && !key.contains("air_");
        for key in quick_times
            .keys()
            .chain(slow_times.keys())
            .filter(is_compared)
        {
            let [quick, slow] = [&quick_times, &slow_times]
                .map(|times| times.get(key).cloned().unwrap_or_default());
            kinds_seen += key;
            if has_haze && (key.contains("smoke_") || key.contains("haze_")) {
                continue;
            }
            let agree = quick.len() == slow.len()
                && quick.iter().zip(&slow).all(|(a, b)| a.abs_diff(*b) <= 60);
            assert!(
                agree,
                "seed {seed}: {key} at {quick:?} and {slow:?} seconds"
            );
        }
    }
    says(
        &kinds_seen,
        &[
            "smoke_arrived",
            "smoke_cleared",
            "water_at_heads",
            "fire_out",
        ],
    );
}

#[test]
fn walking_and_digging_take_the_same_time_by_the_clock() {
    // 600 ft between the rooms' middles at 120 ft a minute; then 12 ft of rubble at 2 ft a turn.
    let text = r#"(duration: "2h", rooms: [(name: "Near", size: (20, 20, 10), ventilation: Good), (name: "Far", size: (20, 20, 10), ventilation: Good)],
        vents: [(name: "way", from: "Near", to: "Far", kind: Passage(width: 5, height: 7, length: 580)),
            (name: "adit", from: "Far", to: "outside", kind: Passage(width: 5, height: 7), rubble: 12)],
        creatures: [(name: "A", room: "Near")],
        events: [(at: 0, action: Move(who: "A", to: "Far")), (at: "10m", action: Dig(who: "A", vent: "adit"))])"#;
    for seconds in [6, 10, 60] {
        let played = play(&with(
            text,
            &format!(r#"rules: (round: "{seconds}s", dig_per_turn: 2)"#),
        ));
        let minutes =
            |kind, subject| (played.first(kind, subject).unwrap() * seconds) as f64 / 60.0;
        // The first round's walk is taken at once.
        near(minutes("moved", "A"), 5.0 - seconds as f64 / 60.0, 1e-9);
        near(minutes("reopened", "adit"), 70.0, 1e-9);
    }
}

#[test]
fn a_bare_number_is_rounds_of_the_editions_length() {
    for (edition, seconds, rounds) in [("adnd", 60, [7, 2, 10]), ("5e", 6, [7, 20, 100])] {
        let events = ["7", r#""2m""#, r#""1 turn""#]
            .map(|at| format!(r#"(at: {at}, action: Damage(who: "A", amount: 1))"#));
        let played = play(&alone(edition, 100, "hp: 9", &events.join(",")));
        let mut wanted = rounds.to_vec();
        wanted.sort_unstable();
        assert_eq!(
            (played.rounds("hurt", "A"), &played.0["round_seconds"]),
            (wanted, &seconds.into())
        );
    }
}

#[test]
fn a_fire_that_is_smothered_within_a_minute_makes_that_minutes_smoke() {
    // Ten small fires spend 1,000 ft³ in 12 minutes, so 960 ft³ in 11.52. In 12 they lay 120 ft³ of smoke on 120 ft².
    for round in ["6s", "60s"] {
        let played = play(&format!(
            r#"(duration: "20m", rooms: [(name: "Cell", size: (12, 10, 8))],
            fires: [(name: "fire", room: "Cell", kind: Wood(size: 10))], rules: (round: "{round}", smoke_per_fire: 1))"#
        ));
        near(played.room("Cell", "smoke_depth"), 1.0, 1e-9);
    }
}

/// The depth in a room of 100 ft² after some rounds of six seconds.
fn depth_after(rounds: u64, vents: &str, events: &str) -> f64 {
    let text = format!(
        r#"(edition: "3.5", duration: {rounds}, rooms: [(name: "Trap", size: (10, 10, 10), ventilation: Good)],
        vents: [{vents}], events: [{events}])"#
    );
    play(&text).room("Trap", "water_depth")
}

#[test]
fn water_starts_and_stops_in_the_round_that_it_is_told_to() {
    let flood =
        |at: u64, cfm: u64| format!(r#"(at: {at}, action: Flood(room: "Trap", cfm: {cfm})),"#);
    // 1,000 cfm is a foot a round here.
    for (rounds, events, wanted) in [
        (2, flood(0, 2500), 5.0),
        (4, flood(0, 2500), 10.0),
        (20, flood(0, 500) + &flood(4, 0), 2.0),
        (20, flood(0, 50) + &flood(4, 0), 0.2),
        (5, flood(0, 50) + &flood(3, 2000), 4.15),
    ] {
        near(depth_after(rounds, "", &events), wanted, 1e-9);
    }
}

#[test]
fn slow_water_leaves_by_a_door_in_the_round_that_it_opens() {
    let door = r#"(name: "door", from: "Trap", to: "outside", kind: Door(width: 3, height: 7), state: Closed, leak: 0)"#;
    let events =
        r#"(at: 0, action: Flood(room: "Trap", cfm: 50)), (at: 42, action: Open(vent: "door"))"#;
    near(depth_after(42, door, events), 2.1, 1e-9);
    assert!(depth_after(44, door, events) < 1.0);
}
