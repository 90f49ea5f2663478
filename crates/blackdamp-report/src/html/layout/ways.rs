//! Where each vent is drawn: in a wall, along a corridor, or as a sign on a room's floor.

use blackdamp_scenario::{Vent, VentKind, fold};
use foldhash::HashMap;
use rstar::primitives::{GeomWithData, Line, Rectangle};
use rstar::{AABB, RTree};
use serde::Serialize;

use super::geometry::{
    Outline, Point, Spot, along, direction, distance, dot, extent, rounded, share_along, step,
};
use crate::text::aloud::is_secret;

/// Walls that are no further apart than this are one wall.
const TOUCHING_FT: f64 = 1.5;
/// The length of the stub that shows a way out, and of the rock that must lie past it.
const STUB_FT: f64 = 5.0;
const CLEAR_FT: f64 = 9.0;
/// Of a vent that has no opening.
const PIPE_FT: f64 = 1.0;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Symbol {
    Opening,
    Door,
    Secret,
    Portcullis,
    Window,
    Stairs,
    Shaft,
    Fan,
    Cracks,
}

impl Symbol {
    pub fn of(vent: &Vent) -> Self {
        match vent.kind {
            VentKind::Shaft { .. } => Self::Shaft,
            VentKind::Fan { .. } => Self::Fan,
            VentKind::Exchange { .. } => Self::Cracks,
            _ if is_secret(vent) => Self::Secret,
            _ if vent.bars => Self::Portcullis,
            VentKind::Door { .. } if vent.sill > 0.0 => Self::Window,
            VentKind::Door { .. } => Self::Door,
            // Imported steps have no rise, so only their name tells of them.
            _ if vent.stairs || fold(&vent.name).starts_with("steps") => Self::Stairs,
            VentKind::Passage { .. } => Self::Opening,
        }
    }
}

/// One place where a vent's symbol goes.
#[derive(Clone, PartialEq, Serialize)]
pub struct Mark {
    pub at: Point,
    /// The way from its `from` to its `to`, one foot long.
    heading: Point,
    /// The room on whose floor it stands, if it is not in a wall or corridor.
    floor_of: Option<usize>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Drawn {
    pub marks: Vec<Mark>,
    /// Its corridor, from `from` to `to`. Rooms that share a wall have none.
    pub path: Vec<Point>,
    width: f64,
}

/// The rooms as they are drawn, and what has been drawn among them so far.
pub struct Site<'a> {
    outlines: &'a [Outline],
    hearts: &'a [(Point, f64)],
    /// For each room, the middle of its level.
    centres: Vec<Point>,
    rooms: RTree<GeomWithData<Rectangle<Point>, usize>>,
    corridors: RTree<Line<Point>>,
    /// For each room, the places that already have a symbol.
    taken: Vec<Vec<Point>>,
    /// How many vents have been drawn between each pair of rooms.
    drawn_between: HashMap<[usize; 2], u32>,
}

fn width_of(vent: &Vent) -> f64 {
    vent.opening.map_or(PIPE_FT, |opening| opening.width_ft)
}

/// A corridor with its symbol in the middle of its longest stretch.
fn corridor(path: Vec<Point>, width: f64) -> Drawn {
    let stretches = path.windows(2).map(|pair| (pair[0], pair[1]));
    let longest = stretches.max_by(|a, b| distance(a.0, a.1).total_cmp(&distance(b.0, b.1)));
    let marks =
        longest.map(|(start, end)| mark(along(start, end, 0.5), direction(start, end), None));
    Drawn {
        marks: marks.into_iter().collect(),
        path: path.into_iter().map(rounded).collect(),
        width,
    }
}

fn mark(at: Point, heading: Point, floor_of: Option<usize>) -> Mark {
    Mark {
        at: rounded(at),
        heading: rounded(heading),
        floor_of,
    }
}

fn in_wall(spot: Spot, width: f64) -> Drawn {
    Drawn {
        marks: vec![mark(spot.at, spot.outward, None)],
        path: Vec::new(),
        width,
    }
}

/// Where the nth vent goes along a stretch of wall: the middle, and then ever finer between those.
fn nth_share(nth: u32) -> f64 {
    f64::from((nth + 1).reverse_bits()) / (f64::from(u32::MAX) + 1.0)
}

impl<'a> Site<'a> {
    pub fn new(outlines: &'a [Outline], hearts: &'a [(Point, f64)], centres: Vec<Point>) -> Self {
        let boxes = outlines.iter().map(Outline::bounds).enumerate();
        let boxes = boxes
            .map(|(room, [low, high])| GeomWithData::new(Rectangle::from_corners(low, high), room));
        Self {
            outlines,
            hearts,
            centres,
            rooms: RTree::bulk_load(boxes.collect()),
            corridors: RTree::new(),
            taken: vec![Vec::new(); outlines.len()],
            drawn_between: HashMap::default(),
        }
    }

    /// Keeps later symbols and ways out clear of a vent that has been drawn.
    pub fn keep(&mut self, ends: [usize; 2], drawn: &Drawn, has_ways_out: bool) {
        for room in ends.into_iter().filter(|&room| room < self.outlines.len()) {
            let mouths = drawn.path.first().into_iter().chain(drawn.path.last());
            self.taken[room].extend(drawn.marks.iter().map(|mark| &mark.at).chain(mouths));
        }
        for pair in drawn.path.windows(2).filter(|_| has_ways_out) {
            self.corridors.insert(Line::new(pair[0], pair[1]));
        }
    }

    fn is_floor(&self, point: Point) -> bool {
        let mut near = self.rooms.locate_all_at_point(&point);
        near.any(|room| self.outlines[room.data].contains(point))
    }

    /// The distance to the nearest symbol in a room. Only its latest count, so that a hub of thousands stays quick.
    fn elbow_room(&self, room: usize, point: Point) -> f64 {
        let latest = self.taken[room].iter().rev().take(32);
        latest
            .map(|&other| distance(other, point))
            .fold(f64::MAX, f64::min)
    }

    /// A sign on a room's floor: where the vent says, or else clear of the name, the walls and the other signs.
    fn on_floor(&self, room: usize, wanted: Option<Point>) -> Mark {
        let (outline, (heart, radius)) = (&self.outlines[room], self.hearts[room]);
        let enough = (radius / 2.0).min(3.0);
        let score = |&point: &Point| {
            let from_others = self.elbow_room(room, point).min(4.0 * enough);
            outline.clearance(point).min(enough) * 4.0
                + from_others
                + distance(point, heart).min(2.0 * radius) / 2.0
        };
        let at = wanted
            .filter(|&point| outline.contains(point) || outline.clearance(point) < TOUCHING_FT)
            .map(|point| {
                // A sign that sat on a wall would seem to lead through it.
                let wall = outline.nearest_wall(point);
                if distance(wall.at, point) < enough {
                    step(wall.at, wall.outward, -enough)
                } else {
                    point
                }
            })
            .or_else(|| {
                outline
                    .samples()
                    .max_by(|a, b| score(a).total_cmp(&score(b)))
            });
        mark(at.unwrap_or(heart), [1.0, 0.0], Some(room))
    }

    /// A sign in each of its rooms. `positions` is where the vent says it is, on each one's level.
    pub fn signs(&self, vent: &Vent, positions: [Option<Point>; 2]) -> Drawn {
        let rooms = vent.ends().into_iter().zip(positions);
        let rooms = rooms.filter(|&(room, _)| room < self.outlines.len());
        Drawn {
            marks: rooms.map(|(room, at)| self.on_floor(room, at)).collect(),
            path: Vec::new(),
            width: width_of(vent),
        }
    }

    /// A stub through a wall that has only rock behind it. `None` if the vent is not in such a wall.
    pub fn way_out(&self, vent: &Vent, room: usize, position: Option<Point>) -> Option<Drawn> {
        vent.opening.filter(|opening| !opening.is_shaft)?;
        let (outline, radius) = (&self.outlines[room], self.hearts[room].1);
        let width = width_of(vent);
        let is_clear = |spot: &Spot| {
            let points = [1.0, STUB_FT, CLEAR_FT].map(|feet| step(spot.at, spot.outward, feet));
            let reach = (width.min(10.0) / 2.0 + 2.0).powi(2);
            points.into_iter().all(|point| {
                !self.is_floor(point)
                    && self
                        .corridors
                        .locate_within_distance(point, reach)
                        .next()
                        .is_none()
            })
        };
        let facing = vent.facing.map(|facing| {
            let (east, north) = (f64::from(facing as u8) * std::f64::consts::FRAC_PI_4).sin_cos();
            [east, -north]
        });
        let spot = if let Some(at) = position {
            Some(outline.nearest_wall(at))
                .filter(|spot| distance(spot.at, at) < STUB_FT && is_clear(spot))?
        } else {
            let wanted = facing.unwrap_or(direction(
                self.centres[room],
                step(self.hearts[room].0, [-1.0, 0.0], 0.1),
            ));
            let spots = outline.walls().flat_map(|(start, end, outward)| {
                [0.5, 0.2, 0.8].map(|share| {
                    let at = along(start, end, share);
                    let space = self.elbow_room(room, at).min(width + 2.0) / (width + 2.0);
                    let score = dot(outward, wanted) + 6.0 * space - (share - 0.5_f64).abs();
                    (score, Spot { at, outward })
                })
            });
            spots
                .filter(|(_, spot)| is_clear(spot))
                .max_by(|a, b| a.0.total_cmp(&b.0))?
                .1
        };
        if Symbol::of(vent) == Symbol::Window {
            let sign = if vent.from.index == room { 1.0 } else { -1.0 };
            let outward = spot.outward.map(|part| part * sign);
            return Some(in_wall(Spot { outward, ..spot }, width));
        }
        let mut path = vec![spot.at, step(spot.at, spot.outward, STUB_FT)];
        let is_inward = vent.to.index == room;
        if is_inward {
            path.reverse();
        }
        let mut drawn = corridor(
            path,
            if position.is_some() {
                width
            } else {
                width.min(1.6 * radius)
            },
        );
        drawn.marks[0].at = rounded(spot.at);
        Some(drawn)
    }

    /// A corridor along a route that starts inside one of its rooms and ends inside the other.
    pub fn routed(&self, vent: &Vent, mut path: Vec<Point>, widest: f64) -> Drawn {
        let [from, to] = vent.ends();
        let last = path.len() - 1;
        let start = self.outlines[from].exit(path[0], path[1]);
        let end = self.outlines[to].exit(path[last], path[last - 1]);
        (path[0], path[last]) = (start.unwrap_or(path[0]), end.unwrap_or(path[last]));
        let narrower = self.hearts[from].1.min(self.hearts[to].1);
        corridor(path, width_of(vent).min(widest).min(1.6 * narrower))
    }

    /// The longest stretch of wall that two rooms share, and the way out of the first through it.
    fn shared_wall(&self, [from, to]: [usize; 2]) -> Option<(Point, Point, Point)> {
        let shared = self.outlines[from]
            .walls()
            .flat_map(|(start, end, outward)| {
                let is_in_line = move |point: Point| {
                    (dot(point, outward) - dot(start, outward)).abs() <= TOUCHING_FT
                };
                let facing = self.outlines[to]
                    .walls()
                    .filter(move |&(a, b, _)| is_in_line(a) && is_in_line(b));
                facing.map(move |(a, b, _)| {
                    let [a, b] = [a, b].map(|point| {
                        along(start, end, share_along(start, end, point).clamp(0.0, 1.0))
                    });
                    (a, b, outward)
                })
            });
        shared
            .filter(|wall| distance(wall.0, wall.1) > 0.5)
            .max_by(|a, b| distance(a.0, a.1).total_cmp(&distance(b.0, b.1)))
    }

    /// A line from inside one room to inside another: due east or south if they are abreast.
    fn straight(&self, ends: [usize; 2], share: f64) -> Vec<Point> {
        let [a, b] = ends.map(|room| self.outlines[room].bounds());
        let common = [
            [0, 1].map(|axis| a[0][axis].max(b[0][axis])),
            [0, 1].map(|axis| a[1][axis].min(b[1][axis])),
        ];
        let mut line = ends.map(|room| self.hearts[room].0);
        if let Some(axis) = (0..2).find(|&axis| extent(common)[axis] >= 3.0) {
            let mut abreast = line;
            abreast
                .iter_mut()
                .for_each(|point| point[axis] = along(common[0], common[1], share)[axis]);
            if (0..2).all(|end| self.outlines[ends[end]].contains(abreast[end])) {
                line = abreast;
            }
        }
        line.to_vec()
    }

    /// Whether a corridor would run through a room other than its own two.
    fn is_obstructed(&self, ends: [usize; 2], path: &[Point]) -> bool {
        path.windows(2).any(|pair| {
            let (start, end) = (along(pair[0], pair[1], 0.02), along(pair[0], pair[1], 0.98));
            let mut near = self
                .rooms
                .locate_in_envelope_intersecting(&AABB::from_corners(start, end));
            near.any(|room| {
                !ends.contains(&room.data) && self.outlines[room.data].exit(start, end).is_some()
            })
        })
    }

    /// A vent between rooms on one sheet. `None` if it cannot be drawn without seeming to join others.
    pub fn between(&mut self, vent: &Vent, position: Option<Point>) -> Option<Drawn> {
        let ends @ [from, to] = vent.ends();
        let count = self
            .drawn_between
            .entry([from.min(to), from.max(to)])
            .or_default();
        let share = nth_share(std::mem::replace(count, *count + 1));
        let width = width_of(vent);
        let drawn = if let Some(at) = position {
            let [near, far] = ends.map(|room| self.outlines[room].nearest_wall(at));
            if distance(near.at, far.at) <= TOUCHING_FT {
                return Some(in_wall(near, width));
            }
            let mut drawn = corridor(vec![near.at, at, far.at], width);
            drawn.marks[0].at = rounded(at);
            drawn
        } else if let Some((start, end, outward)) = self.shared_wall(ends) {
            let at = along(start, end, share);
            return Some(in_wall(
                Spot { at, outward },
                width.min(distance(start, end)),
            ));
        } else {
            self.routed(vent, self.straight(ends, share), f64::MAX)
        };
        (!self.is_obstructed(ends, &drawn.path)).then_some(drawn)
    }
}
