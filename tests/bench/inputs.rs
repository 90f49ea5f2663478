//! The files that the benchmarks run on.

use std::path::Path;

use crate::generate::{Draw, Plan};

fn cell(size: &str, duration: &str, creatures: &str, rest: &str) -> String {
    format!(
        r#"(duration: "{duration}", rooms: [(name: "cell", size: {size})], creatures: [(name: "Delver", room: "cell", {creatures})], {rest})"#
    )
}

/// Groups of `count` in every room, in three parties, with poison let off in every hundredth room.
fn crowd(rooms: usize, count: usize, draw: &mut Draw) -> Plan {
    let mut plan = Plan::grid(rooms, draw);
    for room in 0..rooms {
        let (species, party) = (draw.pick(&["human", "orc", "dwarf", "kobold"]), room % 3);
        plan.creatures.push(format!(
            r#"(name: "c{room}", count: {count}, room: "r{room}", party: "p{party}", species: "{species}", hp: "3d8")"#
        ));
    }
    let release =
        |room| format!(r#"(at: "d20 hours", action: Release(room: "r{room}", gas: "chlorine"))"#);
    Plan {
        events: (9..rooms).step_by(100).map(release).collect(),
        ..plan
    }
}

fn party(rooms: usize, draw: &mut Draw) -> Plan {
    let delvers = r#"(name: "Delver", count: 6, room: "r8", party: "delvers", hp: "3d8", con: 13, activity: Moderate)"#;
    let torch = r#"(name: "torch", carried_by: "Delver 1", kind: Torch, burns_for: "6h")"#;
    Plan {
        creatures: vec![delvers.into()],
        fires: vec![torch.into()],
        ..Plan::grid(rooms, draw)
    }
}

/// The scenario of a kind and size.
fn plan(kind: &str, size: usize, draw: &mut Draw) -> Option<Plan> {
    let one = |item: &str| vec![item.to_owned()];
    Some(match kind {
        "grid" => Plan::grid(size, draw),
        "door" => {
            let mut plan = Plan::grid(size, draw);
            plan.vents.push(
                r#"(name: "door", from: "r5", to: "r99", kind: Door(width: 3, height: 7), state: Closed)"#.into(),
            );
            Plan {
                events: one(r#"(at: "12h", action: Open(vent: "door"))"#),
                ..plan
            }
        }
        "spent" => Plan {
            creatures: one(
                r#"(name: "horde", count: 900, room: "r55", activity: Strenuous, reaction: Stay)"#,
            ),
            ..Plan::grid(size, draw)
        },
        "bonfire" => Plan {
            fires: one(r#"(name: "bonfire", room: "r9", kind: Wood(size: 5))"#),
            ..party(size, draw)
        },
        "flood" => Plan {
            events: one(r#"(at: 0, action: Flood(room: "r50", cfm: 200))"#),
            ..Plan::grid(size, draw)
        },
        "cloud" => Plan {
            duration: 10_000,
            rooms: (0..10_000)
                .map(|room| format!(r#"(name: "r{room}", size: (100, 100, 10))"#))
                .collect(),
            creatures: one(
                r#"(name: "Delver", count: 3, room: "r0", reaction: Stay, mask: Working)"#,
            ),
            events: one(&format!(
                r#"(at: 0, action: Cast(cloud: "stinking cloud", room: "r0", level: {size}))"#
            )),
            ..Plan::default()
        },
        "sets" => {
            let changes: String = (0..size)
                .map(|room| format!(r#""r{room}.height=12", "#))
                .collect();
            Plan {
                rest: format!("set: [{changes}]"),
                ..Plan::grid(1000, draw)
            }
        }
        "crowd" => crowd(size, 10, draw),
        "fires" => {
            let fire = |room| {
                format!(
                    r#"(name: "f{room}", room: "r{room}", kind: Wood(size: 2), burns_for: "2d6 hours")"#
                )
            };
            Plan {
                fires: (7..size).step_by(50).map(fire).collect(),
                ..crowd(size, 10, draw)
            }
        }
        "creatures" => crowd(100, size / 100, draw),
        "party" => party(size, draw),
        "torch" => Plan {
            fires: one(r#"(name: "torch", carried_by: "Delver 1", kind: Torch)"#),
            gas_sources: Vec::new(),
            ..party(size, draw)
        },
        "warren" => Plan::warren(size, 8, draw),
        "flues" => {
            let mut plan = Plan::warren(size, 1, draw);
            let flue = |room: usize| {
                format!(
                    r#"(name: "flue {room}", from: "r{room}", to: "outside", kind: Exchange(cfm: 0))"#
                )
            };
            let vary: String = (0..size)
                .map(|room| {
                    format!(r#"(field: "flue {room}.cfm", from: 0, to: 200, fixed_cost: 20),"#)
                })
                .collect();
            plan.vents.extend((0..size).map(flue));
            plan.fires.clear();
            plan.duration = 60;
            plan.rest = format!(
                r#"vary: [{vary}], goals: [OxygenAbove(room: "inhabited", level: 0.5, steady: true)]"#
            );
            plan
        }
        "busy" => {
            // The last vent of a small grid is its one way out.
            let plan = party(10, draw);
            let out = plan.vents.len() - 1;
            let fall =
                format!(r#"(at: "1d4 hours", action: CaveIn(target: "v{out}", rubble: "6d10"))"#);
            Plan {
                events: vec![
                    fall,
                    format!(r#"(at: "4h", action: Dig(who: "delvers", vent: "v{out}"))"#),
                ],
                ..plan
            }
        }
        _ => return None,
    })
}

fn donjon(side: usize) -> String {
    let token = |row: usize, column: usize| match (row % 6, column % 6) {
        (0, 3) if !row.is_multiple_of(side) => "DT",
        (3, 0) if !column.is_multiple_of(side) => "DL",
        (0, _) | (_, 0) => "",
        _ => "F",
    };
    (0..=side)
        .map(|row| {
            (0..=side)
                .map(|column| token(row, column))
                .collect::<Vec<_>>()
                .join("\t")
                + "\n"
        })
        .collect()
}

fn universal_vtt(megabytes: usize) -> String {
    let point = |x: usize, y: usize| format!(r#"{{"x": {x}, "y": {y}}}"#);
    let walls: Vec<_> = (0..=20)
        .flat_map(|at| [(at * 5, 0, at * 5, 100), (0, at * 5, 100, at * 5)])
        .map(|(a, b, c, d)| format!("[{}, {}]", point(a, b), point(c, d)))
        .collect();
    format!(
        r#"{{"line_of_sight": [{}], "image": "{}"}}"#,
        walls.join(", "),
        "QUJD".repeat(250_000 * megabytes)
    )
}

/// A cavern full of ragged pillars, with so many walls.
fn foundry_cave(walls: usize, draw: &mut Draw) -> String {
    let side = (walls as f64 / 20.0).sqrt().ceil() as usize;
    let mut ring = |[x, y]: [f64; 2], radius: f64, corners: usize| {
        let corner = |at: usize| {
            let (turn, far) = (
                at as f64 * std::f64::consts::TAU / corners as f64,
                radius + draw.between(0, 120) as f64,
            );
            [x + far * turn.cos(), y + far * turn.sin()]
        };
        let corners: Vec<[f64; 2]> = (0..corners).map(corner).collect();
        let ends = corners.iter().zip(corners.iter().cycle().skip(1));
        ends.map(|(a, b)| {
            format!(
                r#"{{"c": {:?}, "move": 20, "sight": 20}}"#,
                [a[0], a[1], b[0], b[1]]
            )
        })
        .collect::<Vec<_>>()
        .join(", ")
    };
    let mut rings = vec![ring(
        [400.0 * side as f64; 2],
        600.0 * side as f64 + 400.0,
        8 * side,
    )];
    rings.extend((0..side * side).map(|at| {
        ring(
            [at % side, at / side].map(|at| 400.0 + 800.0 * at as f64),
            250.0,
            20,
        )
    }));
    format!(r#"{{"grid": 100, "walls": [{}]}}"#, rings.join(", "))
}

/// The text of an input that is named by its kind, size and extension, such as `grid100.ron`.
pub fn text(name: &str, seed: u64) -> Option<String> {
    let ((stem, extension), draw) = (name.split_once('.')?, &mut Draw::new(seed));
    let kind = stem.trim_end_matches(|character: char| character.is_ascii_digit());
    let size: usize = stem[kind.len()..].parse().unwrap_or(0);
    Some(match (kind, extension) {
        ("map", "txt") => donjon(size),
        ("map", "json") => foundry_cave(size, draw),
        ("map", _) => universal_vtt(size),
        ("wrong", _) => Plan::grid(size, draw).text().replace("size", "sise"),
        ("cell", _) => cell("(10, 10, 10)", "1h", "hp: 8", ""),
        ("quiet", _) => cell("(30, 20, 10)", "48h", r#"count: 6, hp: "3d8", con: 13"#, ""),
        ("events", _) => {
            let events: String = (0..size)
                .map(|at| format!(r#"(at: {at}, action: Damage(who: "Delver", amount: 1)),"#))
                .collect();
            cell(
                "(900, 900, 90)",
                "100 days",
                "hp: 999999",
                &format!("events: [{events}]"),
            )
        }
        _ => plan(kind, size, draw)?.text(),
    })
}

/// Writes the file or folder of this name, if it is one of the inputs.
pub fn write(folder: &Path, name: &str, seed: u64) {
    let goals = [
        ("small", r#"AirLasts(room: "cell", at_least: "10h")"#),
        ("dicey", r#"Survives(who: "Delver", chance: 0)"#),
    ];
    if let Some((count, goal)) = goals
        .iter()
        .find_map(|(kind, goal)| Some((name.strip_prefix(kind)?, goal)))
    {
        let (folder, draw) = (folder.join(name), &mut Draw::new(seed));
        std::fs::create_dir_all(&folder).unwrap();
        for number in 0..count.parse().unwrap() {
            let size = format!("({}, 10, 10)", draw.between(10, 30));
            let text = cell(&size, "30h", "count: 2, hp: 8", &format!("goals: [{goal}]"));
            std::fs::write(folder.join(format!("{number}.ron")), text).unwrap();
        }
    } else if let Some(text) = text(name, seed) {
        std::fs::write(folder.join(name), text).unwrap();
    }
}
