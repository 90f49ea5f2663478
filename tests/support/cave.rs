//! Small random caves on several levels, with fires, gases and floods.

use super::generate::{Draw, Plan};

/// A heavy gas that is inert, and a light one and one like air that do nothing.
pub const GASES: [&str; 3] = ["blackdamp", "light", "fog"];
pub const RULES: &str =
    r#"gases: [(name: "light", effect: Harmless, dose: 1, density: 0.5), (name: "fog", dose: 1)]"#;

/// A cave, and the facts about it that a property needs.
pub struct Cave {
    pub plan: Plan,
    /// The length, width and height of each room.
    pub sizes: Vec<[f64; 3]>,
    /// The size of each fire.
    pub fires: Vec<f64>,
    /// The room that floods, and the cfm that come in for the first `FLOOD_MINUTES`.
    pub flood: Option<(usize, f64)>,
    /// The vents that lead from a room to the outside, with that room.
    pub mouths: Vec<(String, String)>,
}

pub const FLOOD_MINUTES: u64 = 40;

impl Cave {
    /// Rooms `r0`, `r1` and so on, with no way to the outside. Fires burn in it, and gas is released at time 0.
    pub fn closed(draw: &mut Draw) -> Self {
        let mut cave = Self {
            plan: Plan {
                duration: 120,
                ..Plan::default()
            },
            sizes: Vec::new(),
            fires: Vec::new(),
            flood: None,
            mouths: Vec::new(),
        };
        let rooms = draw.between(2, 8);
        let levels: Vec<i32> = (0..rooms)
            .map(|_| draw.pick(&[0, 0, 0, -15, -30, 15]))
            .collect();
        for (room, level) in levels.iter().enumerate() {
            let size = [
                draw.between(8, 50),
                draw.between(6, 25),
                draw.between(7, 14),
            ]
            .map(|feet| feet as f64);
            let water = draw.pick(&[0, 0, 0, 0, 0, 1, 5]);
            cave.plan.rooms.push(format!(
                r#"(name: "r{room}", size: ({}, {}, {}), elevation: {level}, water: {water})"#,
                size[0], size[1], size[2]
            ));
            cave.sizes.push(size);
        }
        for way in 1..rooms + draw.between(0, 2) {
            let one = if way < rooms {
                way
            } else {
                draw.between(1, rooms - 1)
            };
            let mut ends = [one, draw.between(0, one - 1)];
            ends.sort_by_key(|&end| levels[end]);
            let (width, height, length) = (
                draw.between(1, 6),
                draw.between(3, 7),
                draw.pick(&[0, 10, 40, 250]),
            );
            let is_level = levels[ends[0]] == levels[ends[1]];
            let kind = if !is_level && draw.percent(40) {
                format!("Shaft(width: {width}, length: 5), climbable: true")
            } else {
                format!(
                    "Passage(width: {width}, height: {height}, length: {length}), stairs: {}",
                    !is_level
                )
            };
            let state = draw.pick(&["Open", "Open", "Open", "Closed"]);
            cave.plan.join(
                &format!("r{}", ends[0]),
                &format!("r{}", ends[1]),
                &format!("{kind}, state: {state}"),
            );
        }
        for fire in 0..draw.between(0, 2) {
            let (room, size) = (cave.room(draw), draw.pick(&[0.5, 1.0, 3.0, 12.0]));
            cave.plan.fires.push(format!(
                r#"(name: "f{fire}", room: "{room}", kind: Wood(size: {size}), burns_for: {})"#,
                draw.between(5, 90)
            ));
            cave.fires.push(size);
        }
        for gas in GASES {
            let (room, strength) = (cave.room(draw), draw.pick(&[0.001, 0.05, 0.2, 0.9]));
            cave.plan.events.push(format!(
                r#"(at: 0, action: Release(room: "{room}", gas: "{gas}", strength: {strength}))"#
            ));
        }
        if draw.percent(60) {
            let (room, cfm) = (draw.between(0, rooms - 1), draw.pick(&[2.0, 20.0, 150.0]));
            let flood = |at: u64, cfm: f64| {
                format!(r#"(at: "{at}m", action: Flood(room: "r{room}", cfm: {cfm}))"#)
            };
            cave.plan
                .events
                .extend([flood(0, cfm), flood(FLOOD_MINUTES, 0.0)]);
            cave.flood = Some((room, cfm));
        }
        for _ in 0..draw.between(0, 2) {
            let (action, vent) = (
                draw.pick(&["Open", "Close", "Block"]),
                draw.between(0, rooms - 2),
            );
            cave.plan.events.push(format!(
                r#"(at: {}, action: {action}(vent: "v{vent}"))"#,
                draw.between(1, 100)
            ));
        }
        cave.plan.rest = format!("rules: ({RULES}),");
        cave
    }

    /// The same, with ways to the outside and a seep.
    pub fn open(draw: &mut Draw) -> Self {
        let mut cave = Self::closed(draw);
        for _ in 0..draw.between(1, 3) {
            let kinds = [
                "Passage(width: 6, height: 7), facing: West",
                "Passage(width: 3, height: 5, length: 300), facing: East",
                "Door(width: 3, height: 7, length: 20), stairs: true",
                "Shaft(width: 2, length: 30)",
            ];
            let room = cave.room(draw);
            cave.mouths
                .push((format!("v{}", cave.plan.vents.len()), room.clone()));
            cave.plan.join(&room, "outside", draw.pick(&kinds));
        }
        let (room, gas, cfm) = (
            cave.room(draw),
            draw.pick(&GASES),
            draw.pick(&[0.05, 1.0, 25.0]),
        );
        cave.plan.gas_sources.push(format!(
            r#"(name: "seep", room: "{room}", gas: "{gas}", cfm: {cfm})"#
        ));
        cave
    }

    /// Either, with creatures, weather, ventilation and any edition.
    pub fn lived_in(seed: u64) -> Self {
        let draw = &mut Draw::new(seed);
        let mut cave = if draw.percent(70) {
            Self::open(draw)
        } else {
            Self::closed(draw)
        };
        for room in &mut cave.plan.rooms {
            let ventilation = draw.pick(&["Sealed", "Sealed", "Sealed", "Stagnant", "Moderate"]);
            room.insert_str(1, &format!("ventilation: {ventilation}, "));
        }
        for (group, traits) in [
            "hp: 30",
            "hp: 9, swims: false, posture: Prone",
            r#"species: "kobold", count: 60"#,
        ]
        .iter()
        .enumerate()
        {
            cave.plan.creatures.push(format!(
                r#"(name: "c{group}", room: "{}", {traits})"#,
                cave.room(draw)
            ));
        }
        cave.plan.events.push(format!(
            r#"(at: {}, action: Release(room: "{}", gas: "chlorine", strength: 0.01))"#,
            draw.between(0, 99),
            cave.room(draw)
        ));
        let (wind, degrees, edition) = (
            draw.pick(&[0, 0, 6]),
            draw.pick(&[55, 55, 25, 90]),
            draw.pick(&["adnd", "adnd", "5e", "pf1"]),
        );
        cave.plan.rest += &format!(
            r#"surface: (wind_mph: {wind}, temperature: {degrees}), edition: "{edition}","#
        );
        cave.plan.duration = 900;
        cave
    }

    fn room(&self, draw: &mut Draw) -> String {
        format!("r{}", draw.between(0, self.sizes.len() - 1))
    }
}
