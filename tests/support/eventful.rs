//! Small random dungeons in which every rule has a chance to act.

use super::generate::{Draw, Plan};

const GASES: [&str; 10] = [
    "chlorine",
    "nerve gas",
    "ammonia",
    "sewer gas",
    "knockout gas",
    "natural gas",
    "blackdamp",
    "fresh air",
    "low",
    "patchy",
];
const RULES: &str = r#"gases: [(name: "low", spread: Ground(3), acts_in: "d6 turns"), (name: "patchy", effect: Irritant, spread: Whiffs)]"#;

/// With `extreme`, sizes and flows run from absurdly small to absurdly large.
pub fn eventful(seed: u64, extreme: bool) -> Plan {
    let draw = &mut Draw::new(seed);
    let size = |draw: &mut Draw, low, high| {
        if extreme && draw.percent(40) {
            draw.pick(&[0.01, 0.3, 1.0, 900.0, 50_000.0])
        } else {
            draw.between(low, high) as f64
        }
    };
    let rooms = draw.between(1, 7);
    let room = |draw: &mut Draw| format!("r{}", draw.between(0, rooms - 1));
    let mut plan = Plan {
        duration: draw.pick(&[200, 700, 2000]),
        ..Plan::default()
    };
    for index in 0..rooms {
        let ventilation = draw.pick(&[
            "Sealed",
            "Sealed",
            "Sealed",
            "Sealed",
            "Stagnant",
            "Connected",
            "Moderate",
            "Good",
        ]);
        let (size, smothers) = (
            (size(draw, 4, 25), size(draw, 4, 15), size(draw, 5, 12)),
            draw.percent(5),
        );
        plan.rooms
            .push(format!(r#"(name: "r{index}", size: {size:?}, ventilation: {ventilation}, smothers: {smothers})"#));
    }
    for index in 0..rooms + draw.between(0, 3) {
        let from = format!("r{}", index % rooms);
        let to = Some(room(draw))
            .filter(|to| *to != from && draw.percent(80))
            .unwrap_or("outside".into());
        let kinds = [
            format!(
                "Passage(width: {}, height: {}, length: {})",
                size(draw, 2, 6),
                size(draw, 3, 8),
                size(draw, 1, 200)
            ),
            format!("Door(width: 3, height: 7), locked: {}", draw.percent(20)),
            "Door(width: 3, height: 6), state: Closed".into(),
            format!(
                "Shaft(width: {}, length: 20), climbable: {}",
                size(draw, 1, 3),
                draw.percent(50)
            ),
            format!("Fan(cfm: {})", size(draw, 5, 600)),
            format!("Exchange(cfm: {})", size(draw, 1, 30)),
        ];
        plan.join(
            &from,
            &to,
            &format!(
                "{}, facing: {}",
                draw.pick(&kinds),
                draw.pick(&["West", "East", "North"])
            ),
        );
    }
    let groups = draw.between(1, 3);
    for index in 0..groups {
        let species = draw.pick(&["human", "dwarf", "kobold", "ogre", "dog", "bird", "human"]);
        let trait_ = draw.pick(&[
            "activity: Strenuous",
            "reaction: Stay",
            "mask: Untested",
            "careful: true",
            "posture: Crouching",
            r#"flee_to: "r0""#,
        ]);
        let (count, room, party) = (draw.pick(&[1, 2, 5, 12]), room(draw), draw.between(0, 1));
        plan.creatures.push(format!(
            r#"(name: "c{index}", count: {count}, room: "{room}", party: "p{party}", species: "{species}", hp: "8d8", con: "3d6", {trait_})"#
        ));
    }
    let fires = draw.between(0, 2);
    for index in 0..fires {
        let place = if draw.percent(30) {
            r#"carried_by: "c0 1""#.into()
        } else {
            format!(r#"room: "{}""#, room(draw))
        };
        let kind = draw.pick(&[
            "Torch",
            "Lantern",
            "Oil",
            "Wood(size: 1)",
            "Wood(size: 5)",
            r#"Wood(size: 1), burns_for: "d4 hours""#,
        ]);
        plan.fires
            .push(format!(r#"(name: "f{index}", {place}, kind: {kind})"#));
    }
    if draw.percent(50) {
        let cfm = size(draw, 1, 9) * draw.pick(&[1e-4, 0.01, 1.0]);
        plan.gas_sources.push(format!(
            r#"(name: "seep", room: "{}", gas: "{}", cfm: {cfm})"#,
            room(draw),
            draw.pick(&GASES)
        ));
    }
    for _ in 0..draw.between(0, 6) {
        let (at, vent) = (
            draw.between(0, 150),
            format!("v{}", draw.between(0, plan.vents.len() - 1)),
        );
        let (who, place) = (format!("c{}", draw.between(0, groups - 1)), room(draw));
        let actions = [
            format!(
                r#"Release(room: "{place}", gas: "{}", strength: 0.4)"#,
                draw.pick(&GASES)
            ),
            format!(r#"Release(room: "{place}", gas: "natural gas", strength: 3)"#),
            format!(r#"FillWithSmoke(room: "{place}")"#),
            format!(
                r#"CaveIn(target: "{vent}", rubble: "3d10")), (at: {}, action: Dig(who: "{who}", vent: "{vent}", widen: true)"#,
                at + 5
            ),
            format!(r#"CaveIn(target: "{place}", damage: "d4")"#),
            format!(
                r#"{}(vent: "{vent}")"#,
                draw.pick(&["Open", "Close", "Lock"])
            ),
            format!(r#"Move(who: "{who}", to: "{place}")"#),
            format!(r#"Rescue(who: "{who}", victim: "everyone")"#),
            format!(r#"Flood(room: "{place}", cfm: {})"#, draw.pick(&[0, 5, 60])),
            format!(
                r#"Hazard(name: "{}", room: "{place}")"#,
                draw.pick(&["gas", "rockslide", "fog", "heat", "flood"])
            ),
            format!(
                r#"Hazard(name: "{}")"#,
                draw.pick(&["snow", "wind", "thunderstorm", "mudslide"])
            ),
            format!(r#"Cast(cloud: "stinking cloud", room: "{place}", level: 9)"#),
        ];
        let timings = [
            format!("at: {at}"),
            format!("at: {at}"),
            format!(r#"at: {at}, every: "2d20", times: 3, chance: 0.5"#),
            format!(r#"when: Falls(who: "{who}")"#),
        ];
        plan.events.push(format!(
            "({}, action: {})",
            draw.pick(&timings),
            draw.pick(&actions)
        ));
    }
    plan.rest = format!(
        "surface: (wind_mph: {}, temperature: {}), rules: ({RULES}),",
        draw.pick(&[0, 0, 3, 20]),
        draw.pick(&[55, 55, 20])
    );
    if draw.percent(40) {
        let editions: Vec<_> = blackdamp_scenario::editions().collect();
        plan.rest += &format!(r#"edition: "{}","#, draw.pick(&editions));
    }
    plan
}

/// The same, with a warren of empty rooms beside it that gas seeps through. Some are large enough to be forecast.
pub fn with_warren(seed: u64) -> Plan {
    let (mut plan, draw) = (eventful(seed, false), &mut Draw::new(!seed));
    let rooms = draw.pick(&[12, 45, 135]);
    let room = |draw: &mut Draw| format!("w{}", draw.between(0, rooms - 1));
    for index in 0..rooms {
        plan.rooms.push(format!(
            r#"(name: "w{index}", size: ({}, 6, 8))"#,
            draw.between(3, 20)
        ));
        let nearer = if index == 0 {
            "r0".into()
        } else {
            format!("w{}", draw.between(index / 2, index - 1))
        };
        plan.join(&nearer, &format!("w{index}"), "Door(width: 3, height: 7)");
    }
    plan.join(
        "outside",
        &room(draw),
        &format!("Fan(cfm: {})", draw.pick(&[5, 40, 300])),
    );
    plan.join(&room(draw), "outside", "Door(width: 3, height: 7)");
    for index in 0..draw.between(1, 3) {
        let (room, gas, cfm) = (
            room(draw),
            draw.pick(&GASES),
            draw.pick(&[0.001, 0.3, 20.0]),
        );
        plan.gas_sources.push(format!(
            r#"(name: "seep {index}", room: "{room}", gas: "{gas}", cfm: {cfm})"#
        ));
    }
    plan.events.push(format!(
        r#"(at: {}, action: Stop(source: "seep 0"))"#,
        draw.between(20, 600)
    ));
    if draw.percent(40) {
        let (cause, to) = (draw.pick(&["GasArrives", "AirSpent"]), room(draw));
        plan.events.push(format!(
            r#"(when: {cause}(room: "{}"), action: Place(who: "c0", room: "{to}"))"#,
            room(draw)
        ));
    }
    if draw.percent(50) {
        // A goal has its room's peaks followed.
        let (gassed, stuffy) = (room(draw), room(draw));
        plan.rest += &format!(
            r#"goals: [NoGas(room: "{gassed}"), OxygenAbove(room: "{stuffy}", level: 0.5)],"#
        );
    }
    if draw.percent(50) {
        // Smoke and flight need most rounds in full, and would leave little to skip.
        plan.fires.clear();
        plan.creatures
            .iter_mut()
            .filter(|one| !one.contains("reaction"))
            .for_each(|one| one.insert_str(1, "reaction: Stay, "));
    }
    plan
}

/// The same, with events that add and remove things. None acts before round `FIRST_CHANGE`.
pub fn with_changes(seed: u64) -> Plan {
    let (mut plan, draw) = (eventful(seed, false), &mut Draw::new(seed ^ 0xADD));
    let room = |draw: &mut Draw| format!("r{}", draw.between(0, plan.rooms.len() - 1));
    let mut events = Vec::new();
    for index in 0..draw.between(1, 4) {
        let (here, gas) = (room(draw), draw.pick(&GASES));
        let additions = [
            format!(
                r#"rooms: [(name: "new{index}", size: (12, 9, 8), oxygen: 0.4, water: {})],
                vents: [(name: "hole{index}", from: "{here}", to: "new{index}", kind: Door(width: 3, height: 7))]"#,
                draw.pick(&[0, 0, 3])
            ),
            format!(
                r#"vents: [(name: "new{index}", from: "{here}", to: "outside", kind: Door(width: 3, height: 7))]"#
            ),
            format!(
                r#"fires: [(name: "new{index}", room: "{here}", kind: Wood(size: 2), burns_for: "d4 hours")]"#
            ),
            format!(r#"fires: [(name: "new{index}", carried_by: "c0 1", kind: Torch)]"#),
            format!(r#"gas_sources: [(name: "new{index}", room: "{here}", gas: "{gas}", cfm: 2)]"#),
            format!(
                r#"creatures: [(name: "new{index}", count: 3, room: "{here}", species: "orc", hp: "2d8")]"#
            ),
        ];
        let (at, every) = (
            FIRST_CHANGE + draw.between(0, 90) as u64,
            draw.pick(&["", "", "every: 70, times: 3,"]),
        );
        events.push(format!(
            "(at: {at}, {every} action: Add({}))",
            draw.pick(&additions)
        ));
        if draw.percent(60) {
            let vent = format!("v{}", draw.between(0, plan.vents.len() - 1));
            let name = draw.pick(&[
                format!("new{index}"),
                format!("new{index}"),
                here,
                vent,
                "c0".into(),
            ]);
            events.push(format!(
                r#"(at: {}, action: Remove(name: "{name}"))"#,
                at + draw.between(0, 60) as u64
            ));
        }
    }
    plan.events.extend(events);
    plan
}

pub const FIRST_CHANGE: u64 = 30;
