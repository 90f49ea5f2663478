//! Water: its level, the air that it cuts off, and drowning.

use blackdamp_sim::Options;

use crate::support::generate::{Draw, Plan};
use crate::support::*;

#[test]
fn water_keeps_its_volume_and_finds_its_level_without_swinging() {
    for seed in 0..seeds(40) {
        let (draw, mut plan) = (
            &mut Draw::new(seed),
            Plan {
                duration: 600,
                ..Plan::default()
            },
        );
        let areas: Vec<f64> = (0..draw.between(2, 6))
            .map(|_| draw.pick(&[1.0, 50.0, 400.0]))
            .collect();
        for (room, area) in areas.iter().enumerate() {
            plan.rooms.push(format!(
                r#"(name: "r{room}", floor: Area({area}), height: 10, water: {})"#,
                if room == 0 { 9 } else { 0 }
            ));
            if room > 0 {
                plan.join(
                    &format!("r{}", draw.between(0, room - 1)),
                    &format!("r{room}"),
                    "Door(width: 3, height: 7)",
                );
            }
        }
        let played = play_with(
            &plan.text().replace("duration: 600", "duration: 40000"),
            Options::default(),
            0,
            &(1..200).collect::<Vec<_>>(),
        );
        let mut highest = 9.0;
        for now in played.0["snapshots"].as_array().unwrap() {
            let depths: Vec<f64> = (0..areas.len())
                .map(|room| {
                    now["rooms"][format!("r{room}")]["water_depth"]
                        .as_f64()
                        .unwrap()
                })
                .collect();
            near(
                depths
                    .iter()
                    .zip(&areas)
                    .map(|(depth, area)| depth * area)
                    .sum(),
                9.0 * areas[0],
                1e-6,
            );
            assert!(
                depths.iter().all(|&depth| depth <= highest + 1e-12),
                "seed {seed}"
            );
            highest = depths.into_iter().fold(0.0, f64::max);
        }
        near(highest, 9.0 * areas[0] / areas.iter().sum::<f64>(), 0.06);
    }
}

#[test]
fn water_passes_a_flooded_sump_and_cuts_off_the_air() {
    let played = play(
        r#"(duration: 900, rooms: [(name: "A", size: (10, 10, 20), water: 12), (name: "Sump", size: (10, 10, 4)), (name: "B", size: (10, 10, 20))],
        vents: [(name: "1", from: "A", to: "Sump", kind: Door(width: 3, height: 3)), (name: "2", from: "Sump", to: "B", kind: Door(width: 3, height: 3)),
        (name: "sky", from: "A", to: "outside", kind: Shaft(width: 3, length: 9))], events: [(at: 0, action: Flood(room: "A", cfm: 10)), (at: 60, action: Flood(room: "A", cfm: 0))])"#,
    );
    ["A", "B"].iter().for_each(|room| {
        near(
            played.room(room, "water_depth"),
            (1200.0 + 600.0 - 400.0) / 200.0,
            0.02,
        )
    });
    assert!(
        played.first("submerged", "2").is_some()
            && played.end()["rooms"]["B"]["ventilation"] == "Sealed"
    );
}

#[test]
fn water_shrinks_the_air_and_drowns_whoever_cannot_float() {
    let flooded = |water: u32, traits: &str, cfm: u32| {
        play(&format!(
            r#"(duration: 999, rooms: [(name: "Cube", size: (10, 10, 10), water: {water})], creatures: [(name: "A", room: "Cube", {traits})],
            events: [(at: 0, action: Flood(room: "Cube", cfm: {cfm}))])"#
        ))
    };
    assert_eq!(flooded(5, "", 0).first("air_spent", "Cube"), Some(720));
    assert_eq!(
        [flooded(0, "swims: false", 50), flooded(0, "", 50)]
            .map(|played| played.first("under_water", "A")),
        [Some(12), Some(20)]
    );
    assert_eq!(flooded(0, "", 50).all("died", "A")[0]["cause"], "drowning");
}

#[test]
fn a_spring_keeps_a_leaking_room_full() {
    let text = r#"(duration: 400, rooms: [(name: "Sump", size: (10, 10, 8))],
        vents: [(name: "door", from: "Sump", to: "outside", kind: Door(width: 3, height: 6), state: Closed)],
        events: [(at: 0, action: Flood(room: "Sump", cfm: 100))])"#;
    let played = play_with(text, Default::default(), 0, &[301, 302, 303, 304]);
    for now in played.0["snapshots"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|now| now["round"].as_u64() > Some(300))
    {
        assert_eq!(now["rooms"]["Sump"]["water_depth"], 8.0, "{now}");
    }
}
