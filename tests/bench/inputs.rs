//! The files that the benchmarks run on.

use std::path::Path;

use crate::generate::{Draw, Plan};

fn cell(size: &str, duration: &str, creatures: &str, rest: &str) -> String {
    format!(
        r#"(duration: "{duration}", rooms: [(name: "cell", size: {size})], creatures: [(name: "Delver", room: "cell", {creatures})], {rest})"#
    )
}

/// Ten to a room, in three parties, with a fire in every fiftieth room and poison let off in every hundredth.
fn crowd(rooms: usize, draw: &mut Draw) -> Plan {
    let mut plan = Plan::grid(rooms, draw);
    for room in 0..rooms {
        let species = draw.pick(&["human", "orc", "dwarf", "kobold"]);
        plan.creatures.push(format!(
            r#"(name: "c{room}", count: 10, room: "r{room}", party: "p{}", species: "{species}", hp: "3d8")"#,
            room % 3
        ));
        plan.fires
            .extend((room % 50 == 7).then(|| {
                format!(r#"(name: "f{room}", room: "r{room}", kind: Wood(size: 2), burns_for: "2d6 hours")"#)
            }));
        plan.events.extend(
            (room % 100 == 9)
                .then(|| format!(r#"(at: "d20 hours", action: Release(room: "r{room}", gas: "chlorine"))"#)),
        );
    }
    plan
}

pub fn write_all(folder: &Path, seed: u64) {
    let draw = &mut Draw::new(seed);
    let write = |name: &str, text: String| std::fs::write(folder.join(name), text).unwrap();
    let with_event = |mut plan: Plan, event: &str| {
        plan.events.push(event.to_owned());
        plan.text()
    };
    for rooms in [10, 1000, 10_000, 100_000] {
        write(&format!("grid{rooms}.ron"), Plan::grid(rooms, draw).text());
    }
    for rooms in [100, 1000] {
        write(&format!("crowd{rooms}.ron"), crowd(rooms, draw).text());
        write(
            &format!("flood{rooms}.ron"),
            with_event(Plan::grid(rooms, draw), r#"(at: 0, action: Flood(room: "r50", cfm: 200))"#),
        );
    }
    write("fireless.ron", Plan { fires: Vec::new(), ..crowd(1000, draw) }.text());
    let mut plan = Plan::grid(10_000, draw);
    write("wrong.ron", plan.text().replace("size", "sise"));
    plan.vents
        .push(r#"(name: "door", from: "r5000", to: "r5100", kind: Door(width: 3, height: 7), state: Closed)"#.into());
    write("door.ron", with_event(plan, r#"(at: "12h", action: Open(vent: "door"))"#));
    let mut plan = Plan::grid(100, draw);
    plan.creatures.push(r#"(name: "Delver", count: 6, room: "r55", party: "delvers", hp: "3d8", con: 13)"#.into());
    plan.fires.push(r#"(name: "torch", carried_by: "Delver 1", kind: Torch, burns_for: "6h")"#.into());
    write("party.ron", plan.text());

    write("century.ron", cell("(10, 10, 10)", "100 years", "hp: 8", ""));
    write("quiet.ron", cell("(30, 20, 10)", "48h", r#"count: 6, hp: "3d8", con: 13"#, ""));
    for count in [10_000, 100_000] {
        let events: String =
            (0..count).map(|at| format!(r#"(at: {at}, action: Damage(who: "Delver", amount: 1)),"#)).collect();
        write(
            &format!("events{count}.ron"),
            cell("(900, 900, 90)", "100 days", "hp: 999999", &format!("events: [{events}]")),
        );
    }
    for (name, goal) in
        [("small", r#"AirLasts(room: "cell", at_least: "10h")"#), ("dicey", r#"Survives(who: "Delver", chance: 0)"#)]
    {
        std::fs::create_dir(folder.join(name)).unwrap();
        for number in 0..1000 {
            let size = format!("({}, 10, 10)", draw.between(10, 30));
            write(&format!("{name}/{number}.ron"), cell(&size, "30h", "count: 2, hp: 8", &format!("goals: [{goal}]")));
        }
    }

    let token = |row: usize, column: usize| match (row % 6, column % 6) {
        (0, 3) if !row.is_multiple_of(72) => "DT",
        (3, 0) if !column.is_multiple_of(72) => "DL",
        (0, _) | (_, 0) => "",
        _ => "F",
    };
    write(
        "map.txt",
        (0..=72).map(|row| (0..=72).map(|column| token(row, column)).collect::<Vec<_>>().join("\t") + "\n").collect(),
    );
    let point = |x: usize, y: usize| format!(r#"{{"x": {x}, "y": {y}}}"#);
    let walls: Vec<_> = (0..=20)
        .flat_map(|at| [(at * 5, 0, at * 5, 100), (0, at * 5, 100, at * 5)])
        .map(|(a, b, c, d)| format!("[{}, {}]", point(a, b), point(c, d)))
        .collect();
    write(
        "map.dd2vtt",
        format!(r#"{{"line_of_sight": [{}], "image": "{}"}}"#, walls.join(", "), "QUJD".repeat(12_500_000)),
    );
}
