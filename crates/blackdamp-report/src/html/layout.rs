//! Where each room is drawn: at its outline or position if it has one, and otherwise beside a room that it joins.

use crate::text::measures::Measures;
use std::collections::{BTreeMap, HashSet, VecDeque};

use blackdamp_scenario::{Floor, Room, Scenario};
use serde::Serialize;

type Point = [f64; 2];

/// A floor this far above or below the first of a level starts another.
const STOREY_FT: f64 = 7.0;
/// Between rooms that are laid out for want of a position, and half of that between levels.
const GAP_FT: f64 = 16.0;

#[derive(PartialEq, Serialize)]
pub(super) struct Map {
    rooms: Vec<Shape>,
    pub vents: Vec<Way>,
    /// Each level's name and corners. Levels are drawn one under another, the highest first.
    levels: Vec<(String, [Point; 2])>,
    /// The parties and gases that the workbench can name.
    parties: Vec<String>,
    gases: Vec<String>,
}

#[derive(PartialEq, Serialize)]
struct Shape {
    name: String,
    outline: Vec<Point>,
    height: f64,
    note: String,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Way {
    pub name: String,
    kind: &'static str,
    /// Rooms; one past the last is the outside.
    ends: [usize; 2],
    at: Option<Point>,
    /// How bad its loss is, from 0 to 1, and the same in words.
    pub loss: Option<(f64, String)>,
    /// It is a shaft that the report says to dig.
    pub is_new: bool,
}

/// A room's outline, and whether that is already where it belongs.
fn outline(room: &Room) -> (Vec<Point>, bool) {
    let [x, y] = room.position.map_or([0.0; 2], |(x, y)| [x.0, y.0]);
    let side = room.shape.floor_ft2.sqrt();
    let (east, south) = room
        .size
        .map_or((side, side), |(length, width, _)| (length.0, width.0));
    let corners = match &room.floor {
        Some(Floor::Outline(corners)) => {
            return (
                corners
                    .iter()
                    .map(|(east, south)| [x + east.0, y + south.0])
                    .collect(),
                true,
            );
        }
        Some(Floor::Round { diameter }) => {
            let angles = (0..24).map(|step| f64::from(step) * std::f64::consts::TAU / 24.0);
            angles
                .map(|angle| {
                    [
                        x + diameter.0 / 2.0 * angle.cos(),
                        y + diameter.0 / 2.0 * angle.sin(),
                    ]
                })
                .collect()
        }
        _ => [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(a, b)| [x + a * east, y + b * south])
            .to_vec(),
    };
    (corners, room.position.is_some())
}

fn bounds<'a>(points: impl IntoIterator<Item = &'a Point>) -> [Point; 2] {
    points
        .into_iter()
        .fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], point| {
            [
                [0, 1].map(|axis| low[axis].min(point[axis])),
                [0, 1].map(|axis| high[axis].max(point[axis])),
            ]
        })
}

fn shift(points: &mut [Point], by: Point) {
    points.iter_mut().for_each(|point| {
        *point = [0, 1].map(|axis| ((point[axis] + by[axis]) * 100.0).round() / 100.0)
    });
}

/// Gives each room a cell of a grid, as near as can be to the room through which it is reached.
fn cells(rooms: &[usize], neighbours: &[Vec<usize>]) -> BTreeMap<usize, [i64; 2]> {
    let (wanted, mut placed, mut taken): (
        HashSet<_>,
        BTreeMap<usize, [i64; 2]>,
        HashSet<[i64; 2]>,
    ) = (rooms.iter().collect(), BTreeMap::new(), HashSet::new());
    let ring = |radius: i64| {
        (0..radius).flat_map(move |step| {
            [
                [radius - step, step],
                [-step, radius - step],
                [step, step - radius],
                [step - radius, -step],
            ]
        })
    };
    let mut last = ([0, 0], 0);
    for &first in rooms {
        let mut queue = VecDeque::from([(first, [0, 0])]);
        while let Some((room, near)) = queue.pop_front() {
            if placed.contains_key(&room) || !wanted.contains(&room) {
                continue;
            }
            // Rooms round one hub carry on outward from where the last was put.
            let rings = (if last.0 == near { last.1 } else { 0 }..).flat_map(|radius| {
                ring(radius)
                    .chain((radius == 0).then_some([0, 0]))
                    .map(move |by| (radius, by))
            });
            let (radius, cell) = rings
                .map(|(radius, by)| (radius, [near[0] + by[0], near[1] + by[1]]))
                .find(|(_, cell)| taken.insert(*cell))
                .expect("the grid is endless");
            last = (near, radius);
            placed.insert(room, cell);
            queue.extend(neighbours[room].iter().map(|&next| (next, cell)));
        }
    }
    placed
}

/// Moves rooms with no position into rows and columns, each as large as its largest room, starting at `top`.
fn arrange(loose: &[usize], neighbours: &[Vec<usize>], outlines: &mut [Vec<Point>], top: Point) {
    let cells = cells(loose, neighbours);
    let centres = [0, 1].map(|axis| {
        let mut lines: BTreeMap<i64, f64> = BTreeMap::new();
        for (&room, cell) in &cells {
            let [low, high] = bounds(&outlines[room]);
            lines
                .entry(cell[axis])
                .and_modify(|size| *size = size.max(high[axis] - low[axis]))
                .or_insert(high[axis] - low[axis]);
        }
        lines.values_mut().fold(top[axis], |edge, line| {
            edge + std::mem::replace(line, edge + *line / 2.0) + GAP_FT
        });
        lines
    });
    cells.iter().for_each(|(&room, cell)| {
        shift(
            &mut outlines[room],
            [0, 1].map(|axis| centres[axis][&cell[axis]]),
        )
    });
}

impl Map {
    pub fn of(scenario: &Scenario) -> Self {
        let (mut outlines, fixed): (Vec<_>, Vec<_>) = scenario.rooms.iter().map(outline).unzip();
        let mut neighbours = vec![Vec::new(); scenario.outside() + 1];
        for [from, to] in scenario.vents.iter().map(|vent| vent.ends()) {
            neighbours[from].push(to);
            neighbours[to].push(from);
        }
        let mut order: Vec<usize> = (0..scenario.outside()).collect();
        order.sort_by(|&a, &b| {
            scenario.rooms[b]
                .elevation
                .total_cmp(&scenario.rooms[a].elevation)
        });
        let (mut levels, mut drops, mut left) = (
            Vec::<(String, [Point; 2])>::new(),
            vec![0.0; order.len() + 1],
            &mut order[..],
        );
        while let Some(&first) = left.first() {
            let elevation = scenario.rooms[first].elevation;
            let (level, rest) =
                left.split_at_mut(left.partition_point(|&room| {
                    elevation - scenario.rooms[room].elevation < STOREY_FT
                }));
            // Starting at a way in, and at the end of a chain, reads from left to right.
            level.sort_by_key(|&room| {
                (
                    !neighbours[room].contains(&scenario.outside()),
                    neighbours[room].len(),
                    room,
                )
            });
            let (set, loose): (Vec<usize>, Vec<usize>) =
                level.iter().partition(|&&room| fixed[room]);
            let [low, high] = bounds(set.iter().flat_map(|&room| &outlines[room]));
            arrange(
                &loose,
                &neighbours,
                &mut outlines,
                if set.is_empty() {
                    [0.0; 2]
                } else {
                    [low[0], high[1] + GAP_FT]
                },
            );
            let mut corners = bounds(level.iter().flat_map(|&room| &outlines[room]));
            let drop = levels
                .last()
                .map_or(0.0, |above| above.1[1][1] + 2.0 * GAP_FT - corners[0][1]);
            for &room in level.iter() {
                shift(&mut outlines[room], [0.0, drop]);
                drops[room] = drop;
            }
            shift(&mut corners, [0.0, drop]);
            levels.push((
                format!("Level at {}", scenario.rules.units.length(elevation)),
                corners,
            ));
            left = rest;
        }
        let rooms = scenario.rooms.iter().zip(outlines);
        let rooms = rooms.map(|(room, outline)| Shape {
            name: room.name.clone(),
            outline,
            height: room.shape.height_ft,
            note: room.note.clone(),
        });
        let vents = scenario.vents.iter().map(|vent| {
            let at = vent
                .position
                .map(|(x, y)| [x.0, y.0 + drops[vent.from.index.min(vent.to.index)]]);
            Way {
                name: vent.name.clone(),
                kind: vent.kind.name(),
                ends: vent.ends(),
                at,
                loss: None,
                is_new: false,
            }
        });
        let parties = scenario
            .parties
            .iter()
            .map(|party| party.0.clone())
            .filter(|name| !name.is_empty());
        let parties = parties.chain(
            (scenario.parties.iter().any(|party| party.0.is_empty()))
                .then(|| "everyone".to_owned()),
        );
        let parties = parties
            .chain(scenario.groups.iter().take(40).map(|group| group.0.clone()))
            .collect();
        Self {
            rooms: rooms.collect(),
            vents: vents.collect(),
            levels,
            parties,
            gases: scenario
                .rules
                .gases
                .iter()
                .map(|gas| gas.name.clone())
                .collect(),
        }
    }
}
