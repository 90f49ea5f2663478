//! Seeded properties of caves with levels, fires, gases and floods.

use std::collections::HashMap;

use serde_json::Value;

use crate::properties::skipped;
use crate::support::cave::{Cave, FLOOD_MINUTES, GASES, RULES};
use crate::support::generate::Draw;
use crate::support::*;

const SETTLING: f64 = std::f64::consts::LN_10 / 210.0;

fn every_minute(cave: &Cave) -> Played {
    play_at(&cave.plan.text(), &Vec::from_iter(0..cave.plan.duration))
}

fn values<'a>(now: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> {
    now[list].as_object().unwrap().values()
}

/// The rooms, and the long passages that hold air.
fn airs(now: &Value) -> impl Iterator<Item = &Value> {
    values(now, "rooms").chain(values(now, "vents").filter_map(|vent| vent.get("holds")))
}

fn in_the_air(now: &Value, share: impl Fn(&Value) -> &Value) -> f64 {
    airs(now)
        .map(|air| number(share(air)) * number(&air["air_volume"]))
        .sum()
}

/// The sum over the rooms of a depth times the floor.
fn in_layers(cave: &Cave, now: &Value, depth: &str) -> f64 {
    let sizes = cave.sizes.iter().enumerate();
    sizes
        .map(|(room, size)| number(&now["rooms"][format!("r{room}")][depth]) * size[0] * size[1])
        .sum()
}

/// Whether a layer of water or smoke is within an inch of filling any room, after which some may go into the rock.
fn fills_any(cave: &Cave, now: &Value, depth: &str) -> bool {
    let mut sizes = cave.sizes.iter().enumerate();
    sizes.any(|(room, size)| number(&now["rooms"][format!("r{room}")][depth]) > size[2] - 0.08)
}

#[test]
fn water_is_conserved() {
    for seed in 0..seeds(100) {
        let cave = Cave::closed(&mut Draw::new(seed));
        let (played, (spring, cfm)) = (every_minute(&cave), cave.flood.unwrap_or_default());
        let at_first = in_layers(&cave, &played.snapshots()[0], "water_depth");
        // A flood has nowhere to go once its own room is full and shut.
        let until = played
            .first("flooded", &format!("r{spring}"))
            .filter(|&round| round <= FLOOD_MINUTES);
        for (minute, now) in (0..until.unwrap_or(u64::MAX)).zip(played.snapshots()) {
            let made = at_first + cfm * minute.min(FLOOD_MINUTES) as f64;
            let found = in_layers(&cave, now, "water_depth");
            assert!(
                (found - made).abs() <= 1e-9 * made,
                "seed {seed}, minute {minute}: {found} of {made}"
            );
        }
    }
}

#[test]
fn each_gas_is_conserved() {
    let mut minutes_of_flood = 0;
    for seed in 0..seeds(100) {
        let mut cave = Cave::closed(&mut Draw::new(seed));
        let (seeping, seep_cfm) = (GASES[seed as usize % 3], [0.0, 3.0][seed as usize % 2]);
        if seep_cfm > 0.0 {
            // What a seep pushes aside must leave, and takes little gas from a room this large.
            cave.plan
                .rooms
                .push(r#"(name: "Sky", size: (100, 100, 100), elevation: 99)"#.into());
            cave.plan.join("r0", "Sky", "Shaft(width: 3)");
            cave.plan.join("Sky", "outside", "Shaft(width: 0.1)");
            cave.plan.gas_sources.push(format!(
                r#"(name: "seep", room: "r0", gas: "{seeping}", cfm: {seep_cfm})"#
            ));
        }
        let played = every_minute(&cave);
        for gas in GASES {
            let amounts = played.snapshots().iter().map(|now| {
                (
                    in_the_air(now, |air| &air["gases"][gas]),
                    fills_any(&cave, now, "water_depth"),
                )
            });
            let (at_first, mut may_escape) = (
                in_the_air(&played.snapshots()[0], |air| &air["gases"][gas]),
                false,
            );
            // Standing water pushes air out too, as it runs from room to room.
            let mut vented_ft3 = in_layers(&cave, &played.snapshots()[0], "water_depth");
            let mut greatest_share = 0.0;
            for (minute, (found, is_flooded)) in amounts.enumerate() {
                let made = at_first + f64::from(gas == seeping) * seep_cfm * minute as f64;
                may_escape |= is_flooded;
                let now = &played.snapshots()[minute];
                if let Some(share) = now["rooms"]["Sky"]["gases"][gas].as_f64() {
                    let outlet = &now["vents"][format!("v{}", cave.plan.vents.len() - 1)];
                    let flood_cfm = cave.flood.map_or(0.0, |flood| flood.1);
                    vented_ft3 +=
                        number(&outlet["cfm"]).abs() + number(&outlet["mixing_cfm"]) + flood_cfm;
                    greatest_share = share.max(greatest_share);
                }
                minutes_of_flood += u32::from(cave.flood.is_some() && !may_escape);
                let least = if may_escape {
                    0.0
                } else {
                    made * (1.0 - 1e-9) - 2.0 * vented_ft3 * greatest_share
                };
                assert!(
                    (least..=made * (1.0 + 1e-9)).contains(&found),
                    "seed {seed}, minute {minute}: {found} of {made} {gas}"
                );
            }
        }
    }
    assert!(minutes_of_flood > 10_000, "{minutes_of_flood}");
}

#[test]
fn smoke_made_is_in_layers_or_haze_or_has_settled() {
    let mut minutes_of_haze = 0;
    for seed in 0..seeds(100) {
        let mut cave = Cave::closed(&mut Draw::new(seed));
        // A sealed room makes no haze, and its layer neither thins nor, by this rule, settles.
        cave.plan.rest = format!(
            "rules: ({RULES}, sealed_smoke: Stays, small_smoke_stays: (sealed: 0.3), large_smoke_stays: (sealed: 0.6)),"
        );
        let played = every_minute(&cave);
        let (mut made, mut haze) = (0.0, 0.0);
        for (minute, pair) in played.snapshots().windows(2).enumerate() {
            let is_thick = airs(&pair[1]).any(|air| air["haze"] == 1.0);
            if is_thick
                || ["water_depth", "smoke_depth"]
                    .iter()
                    .any(|depth| fills_any(&cave, &pair[1], depth))
            {
                break;
            }
            let lit = cave
                .fires
                .iter()
                .enumerate()
                .filter(|(fire, _)| pair[0]["fires"][format!("f{fire}")]["lit"] == true);
            let new: f64 = lit.map(|(_, size)| 10.0 * size).sum();
            let [before, after] = [0, 1].map(|at| {
                let spilt =
                    values(&pair[at], "rooms").filter_map(|room| room["spilt_smoke"].as_f64());
                in_layers(&cave, &pair[at], "smoke_depth") + spilt.sum::<f64>()
            });
            made += new;
            // What is not in a layer, or waiting to mix in, mixed in through the minute, while all of the haze settled.
            haze = haze * libm::exp(-SETTLING)
                - (new + before - after) * libm::expm1(-SETTLING) / SETTLING;
            let found = in_the_air(&pair[1], |air| &air["haze"]);
            minutes_of_haze += u32::from(found > 1.0);
            assert!(
                (found - haze).abs() <= 1e-9 * made,
                "seed {seed}, minute {minute}: {found}, not {haze}"
            );
        }
    }
    assert!(minutes_of_haze > 2000, "{minutes_of_haze}");
}

#[test]
fn once_steady_all_that_is_made_goes_outside_or_settles() {
    let mut checked = 0;
    for seed in 0..seeds(100) {
        let mut cave = Cave::open(&mut Draw::new(seed));
        let plan = &mut cave.plan;
        let cut_from =
            |item: &mut String, field: &str| item.replace_range(item.find(field).unwrap().., ")");
        plan.events.clear();
        plan.rooms
            .iter_mut()
            .for_each(|room| cut_from(room, ", water"));
        plan.fires
            .iter_mut()
            .for_each(|fire| cut_from(fire, ", burns_for"));
        plan.gas_sources[0] = GASES.iter().fold(plan.gas_sources[0].clone(), |seep, gas| {
            seep.replace(gas, "fog")
        });
        let none = "(sealed: 0, stagnant: 0, connected: 0, moderate: 0)";
        plan.rest = format!(
            "rules: ({RULES}, small_smoke_stays: {none}, large_smoke_stays: {none}, spill_speed: 0, fire_spends_cube: \"99 years\"),"
        );
        plan.duration = 50_000_000;
        let seep_cfm: f64 = plan.gas_sources[0]
            .rsplit(' ')
            .next()
            .unwrap()
            .trim_end_matches(')')
            .parse()
            .unwrap();
        let played = play(&plan.text());
        let now = played.end();
        let leaving = |share: &dyn Fn(&Value) -> f64| -> f64 {
            let mouths = cave
                .mouths
                .iter()
                .map(|(vent, room)| (&now["vents"][vent], &now["rooms"][room]));
            mouths
                .map(|(vent, room)| {
                    (number(&vent["cfm"]).max(0.0) + number(&vent["mixing_cfm"])) * share(room)
                })
                .sum()
        };
        // After a century, rounding has had its say in the eighth place.
        let found = leaving(&|room| number(&room["gases"]["fog"]));
        assert!(
            (found - seep_cfm).abs() <= 1e-7 * seep_cfm,
            "seed {seed}: {found} of {seep_cfm}"
        );
        // Haze settles along a long passage, so less of it leaves than its room's haze would suggest.
        let has_long_mouth = cave
            .mouths
            .iter()
            .any(|(vent, _)| now["vents"][vent].get("holds").is_some());
        if !has_long_mouth
            && airs(now).all(|air| air["haze"] != 1.0)
            && values(now, "fires").all(|fire| fire["lit"] == true)
        {
            let (made, found) = (
                10.0 * cave.fires.iter().sum::<f64>(),
                leaving(&|room| number(&room["haze"]))
                    + SETTLING * in_the_air(now, |air| &air["haze"]),
            );
            assert!(
                (found - made).abs() <= 1e-9 * made,
                "seed {seed}: {found} of {made}"
            );
            checked += u32::from(made > 0.0);
        }
    }
    assert!(checked > 10, "{checked}");
}

#[test]
fn oxygen_and_gas_never_sum_to_over_1_and_no_room_is_hotter_than_its_fires_allow() {
    for seed in 0..seeds(100) {
        let cave = Cave::lived_in(seed);
        for now in play_at(&cave.plan.text(), &[0, 1, 2, 5, 13, 39, 41, 100, 400]).snapshots() {
            for air in airs(now) {
                let total = number(&air["oxygen"])
                    + GASES
                        .iter()
                        .map(|gas| number(&air["gases"][gas]))
                        .sum::<f64>();
                assert!(total <= 1.0 + 1e-9, "seed {seed}: {air}");
            }
            // Whatever is above the warmest of the rock and the weather must be paid for by fires, at 20 W/m²K.
            let outdoors = number(&now["surface"]["temperature"]);
            let mut watts = 0.0;
            for (room, [length, width, height]) in cave.sizes.iter().enumerate() {
                let degrees = number(&now["rooms"][format!("r{room}")]["temperature"]);
                let rock_m2 = 2.0 * (length * width + (length + width) * height) * 0.3048 * 0.3048;
                watts += 20.0 * rock_m2 * (degrees - outdoors.max(55.0)).max(0.0) / 1.8;
                assert!(
                    degrees >= outdoors.min(55.0) - 1e-9,
                    "seed {seed}: {degrees} °F"
                );
            }
            assert!(
                watts <= 14_000.0 * cave.fires.iter().sum::<f64>() + 1e-3,
                "seed {seed}: {watts} W"
            );
        }
    }
}

#[test]
fn nothing_passes_a_water_seal() {
    let mut minutes_sealed = 0;
    for seed in 0..seeds(30) {
        let draw = &mut Draw::new(seed);
        let mut cave = Cave::open(draw);
        let plan = &mut cave.plan;
        plan.rooms.extend(["Near", "Far"].map(|name| {
            format!(r#"(name: "{name}", size: (20, 20, 12), elevation: -50, water: 5)"#)
        }));
        plan.join("r0", "Near", "Door(width: 3, height: 11), stairs: true");
        plan.join(
            "Near",
            "Far",
            &format!(
                "Passage(width: 4, height: 3, length: {})",
                draw.pick(&[0, 30, 300])
            ),
        );
        let in_near = [
            r#"Release(room: "Near", gas: "natural gas", strength: 3)"#,
            r#"Cast(cloud: "stinking cloud", room: "Near", level: 9)"#,
            r#"FillWithSmoke(room: "Near")"#,
            r#"Release(room: "Far", gas: "firedamp", strength: 3)"#,
        ];
        plan.events
            .extend(in_near.map(|action| format!("(at: 1, action: {action})")));
        plan.creatures
            .push(r#"(name: "Bearer", room: "Near", hp: 999, breathes: false)"#.into());
        plan.fires
            .push(r#"(name: "lamp", carried_by: "Bearer", kind: Lantern)"#.into());
        let played = every_minute(&cave);
        let is_sealed = |now: &&Value| {
            ["Near", "Far"]
                .iter()
                .all(|room| number(&now["rooms"][room]["water_depth"]) > 3.1)
        };
        for now in played.snapshots().iter().take_while(is_sealed) {
            let far = &now["rooms"]["Far"];
            let gases = far["gases"]
                .as_object()
                .unwrap()
                .iter()
                .filter(|gas| gas.0 != "firedamp")
                .map(|gas| gas.1);
            assert!(
                gases
                    .chain([&far["haze"], &far["smoke_depth"]])
                    .all(|amount| amount == 0.0),
                "seed {seed}: {far}"
            );
            assert_eq!(
                now["rooms"]["Near"]["gases"]["firedamp"], 0.0,
                "seed {seed}"
            );
            minutes_sealed += 1;
        }
        assert_eq!(played.first("exploded", "Far"), None, "seed {seed}");
    }
    assert!(minutes_sealed > 2500, "{minutes_sealed}");
}

#[test]
fn no_state_flickers_or_latches() {
    const STARTS: [&str; 8] = [
        "haze_arrived",
        "smoke_stings",
        "smoke_arrived",
        "too_hot",
        "flooding",
        "submerged",
        "in_smoke",
        "under_water",
    ];
    for seed in 0..seeds(150) {
        let mut cave = Cave::lived_in(seed);
        cave.plan.duration = 4000;
        let played = play_at(&cave.plan.text(), &[]);
        let mut told = HashMap::<_, Vec<_>>::new();
        for event in played.events() {
            told.entry(event["subject"].as_str().unwrap())
                .or_default()
                .push(event["kind"].as_str().unwrap());
        }
        for (subject, kinds) in &told {
            let count = |kind: &str| kinds.iter().filter(|&&told| told == kind).count();
            // Each fire, and each vent that is worked, can bring a thing on again.
            let most = 2 + cave.fires.len() + count("moved");
            assert!(
                STARTS.iter().all(|kind| count(kind) <= most),
                "seed {seed}: {subject}: {kinds:?}"
            );
            assert!(
                count("smoke_cleared") <= count("smoke_stings")
                    && count("haze_cleared") <= count("haze_arrived"),
                "seed {seed}"
            );
        }
        for (room, size) in cave.sizes.iter().enumerate() {
            let name = format!("r{room}");
            let is_last = |starts: &[&str], ends: &[&str]| {
                let mut kinds = told.get(name.as_str()).into_iter().flatten().rev();
                kinds
                    .find(|kind| starts.contains(kind) || ends.contains(kind))
                    .is_some_and(|kind| starts.contains(kind))
            };
            let [haze, depth, density, degrees] =
                ["haze", "smoke_depth", "smoke_density", "temperature"]
                    .map(|field| played.room(&name, field));
            let gap = (size[2] - 6.0).max(1.0);
            let breathed = haze
                + if depth >= gap {
                    density
                } else {
                    0.1 * density * depth / gap
                };
            for (is_told, level) in [
                (
                    is_last(&["smoke_arrived"], &["smoke_lifted", "smoke_cleared"]),
                    0.1,
                ),
                (is_last(&["smoke_stings"], &["smoke_cleared"]), 0.03),
            ] {
                assert!(
                    if is_told {
                        breathed >= 0.899 * level
                    } else {
                        breathed < level
                    },
                    "seed {seed}: {breathed} in {name}"
                );
            }
            assert_eq!(
                is_last(&["too_hot"], &["cooled"]),
                degrees >= 120.0,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn skipping_is_invisible_in_caves() {
    (0..seeds(80))
        .for_each(|seed| drop(skipped(&Cave::lived_in(seed).plan, &format!("seed {seed}"))));
}
