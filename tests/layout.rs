//! How maps are drawn: corridors that cross nothing, and ways out that lead nowhere else.

use blackdamp_report::html::layout::Map;
use serde_json::Value;

use crate::support::generate::Draw;
use crate::support::*;

type Point = [f64; 2];

fn points(list: &Value) -> Vec<Point> {
    serde_json::from_value(list.clone()).unwrap()
}

fn box_of(points: &[Point]) -> [Point; 2] {
    [f64::min, f64::max]
        .map(|pick| [0, 1].map(|axis| points.iter().map(|point| point[axis]).reduce(pick).unwrap()))
}

/// A scenario's map, and the box round each of its rooms.
fn drawn_with_boxes(text: &str) -> (Value, Vec<[Point; 2]>) {
    let map = serde_json::to_value(Map::of(&scenario(text))).unwrap();
    let rooms = map["rooms"].as_array().unwrap().iter();
    let boxes = rooms
        .map(|room| box_of(&points(&room["outline"])))
        .collect();
    (map, boxes)
}

/// Whether two boxes share more than an edge. A stretch of a square corridor is a box with no width.
fn meet(a: [Point; 2], b: [Point; 2], spare: f64) -> bool {
    (0..2).all(|axis| a[0][axis] < b[1][axis] + spare && b[0][axis] < a[1][axis] + spare)
}

/// A random part of a grid with one diagonal in each square, so planar, with its rooms in a random order.
fn planar(seed: u64) -> String {
    let draw = &mut Draw::new(seed);
    let (wide, high) = (draw.between(2, 5), draw.between(2, 4));
    let names: Vec<String> = (0..wide * high)
        .map(|at| format!("{} {at}", draw.between(0, 999)))
        .collect();
    let rooms = names.iter().map(|name| {
        format!(
            r#"(name: "{name}", size: ({}, {}, 10))"#,
            draw.between(10, 60),
            draw.between(10, 40)
        )
    });
    let rooms: Vec<String> = rooms.collect();
    let mut vents = Vec::new();
    for at in 0..names.len() {
        for (across, down, chance) in [(1, 0, 8), (0, 1, 8), (1, 1, 3)] {
            if at % wide + across < wide && at / wide + down < high && draw.between(0, 9) < chance {
                let (from, to) = (&names[at], &names[at + across + down * wide]);
                vents.push(format!(
                    r#"(name: "v{}", from: "{from}", to: "{to}", kind: Door(width: 3, height: 7))"#,
                    vents.len()
                ));
            }
        }
        if draw.between(0, 4) == 0 {
            vents.push(format!(
                r#"(name: "out {at}", from: "outside", to: "{}", kind: Door(width: 3, height: 7))"#,
                names[at]
            ));
        }
    }
    format!(
        "(duration: 1, rooms: [{}], vents: [{}])",
        rooms.join(", "),
        vents.join(", ")
    )
}

#[test]
fn a_planar_dungeon_is_drawn_whole_with_no_crossing() {
    for seed in 0..seeds(60) {
        let (map, rooms) = drawn_with_boxes(&planar(seed));
        let mut drawn: Vec<[Point; 2]> = Vec::new();
        for vent in map["vents"].as_array().unwrap() {
            let path = points(&vent["path"]);
            let is_way_out = vent["ends"][0] == rooms.len();
            assert!(is_way_out || !path.is_empty(), "seed {seed}: {vent}");
            let stretches: Vec<_> = path.windows(2).map(box_of).collect();
            for &stretch in &stretches {
                assert!(
                    !rooms.iter().any(|&room| meet(stretch, room, -0.1)),
                    "seed {seed}: {vent}"
                );
                assert!(
                    !drawn.iter().any(|&other| meet(stretch, other, 1.0)),
                    "seed {seed}: {vent}"
                );
            }
            drawn.extend(stretches);
        }
        for (at, &room) in rooms.iter().enumerate() {
            assert!(
                !rooms[..at].iter().any(|&other| meet(room, other, 0.0)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_way_out_with_a_room_behind_its_wall_is_a_sign_on_the_floor() {
    let text = r#"(duration: 1, rooms: [(name: "A", size: (20, 20, 9), position: (0, 0)), (name: "B", size: (20, 20, 9), position: (20, 0))],
        vents: [(name: "east", from: "A", to: "outside", kind: Door(width: 3, height: 7), position: (10, 0)),
            (name: "west", from: "A", to: "outside", kind: Door(width: 3, height: 7), position: (-10, 0))])"#;
    let map = serde_json::to_value(Map::of(&scenario(text))).unwrap();
    let [east, west] = [0, 1].map(|vent| &map["vents"][vent]);
    assert!(points(&east["path"]).is_empty() && east["marks"][0]["floor_of"] == 0);
    assert!(figure(east, "/marks/0/at/0") < 9.0);
    assert_eq!(points(&west["path"]), [[-10.0, 0.0], [-15.0, 0.0]]);
}

#[test]
fn a_large_tree_has_every_corridor_and_none_runs_through_a_room() {
    let draw = &mut Draw::new(0);
    let rooms: Vec<String> = (0..400)
        .map(|at| format!(r#"(name: "r{at}", size: (20, 10, 10))"#))
        .collect();
    let vent = |at: usize| {
        format!(
            r#"(name: "v{at}", from: "r{at}", to: "r{}", kind: Door(width: 3, height: 7))"#,
            draw.between(0, at - 1)
        )
    };
    let vents: Vec<String> = (1..400).map(vent).collect();
    let text = format!(
        "(duration: 1, rooms: [{}], vents: [{}])",
        rooms.join(", "),
        vents.join(", ")
    );
    let (map, rooms) = drawn_with_boxes(&text);
    for vent in map["vents"].as_array().unwrap() {
        let path = points(&vent["path"]);
        let [from, to] = [0, 1].map(|end| rooms[vent["ends"][end].as_u64().unwrap() as usize]);
        assert!(
            meet([path[0]; 2], from, 0.1) && meet([path[path.len() - 1]; 2], to, 0.1),
            "{vent}"
        );
        let mut stretches = path.windows(2).map(box_of);
        assert!(
            stretches.all(|stretch| !rooms.iter().any(|&room| meet(stretch, room, -0.1))),
            "{vent}"
        );
    }
}
