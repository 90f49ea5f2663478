//! Universal VTT: walls and doors as lines, with no word of which side is floor.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use serde::Deserialize;

use crate::map::{Kind, Leaf, Map, Room, Way};
use crate::outline::{self, Point, Shape};
use crate::walls::{self, Segment};
use crate::{Refusal, Scale};

/// Gaps that are closed, in cells: at the end of a wall, and at the end of a door.
const WALL_GAP: f64 = 0.1;
const DOOR_GAP: f64 = 0.25;
/// An area whose average width is under this many cells is the inside of a wall.
const SLIVER: f64 = 0.3;
const LEAST_AREA: f64 = 0.2;
/// A narrower portal to the outside is taken for a window.
const WINDOW: f64 = 0.85;
const MOST_SEGMENTS: usize = 200_000;
const FURTHEST: f64 = 20_000.0;

#[derive(Deserialize)]
pub struct File {
    resolution: Option<Resolution>,
    line_of_sight: Option<Vec<Vec<Xy>>>,
    objects_line_of_sight: Option<Vec<Vec<Xy>>>,
    portals: Option<Vec<Portal>>,
    lights: Option<Vec<Light>>,
}

#[derive(Deserialize)]
struct Resolution {
    map_origin: Option<Xy>,
    map_size: Option<Xy>,
}

#[derive(Deserialize)]
struct Portal {
    bounds: [Xy; 2],
    closed: Option<bool>,
}

#[derive(Deserialize)]
struct Light {
    position: Xy,
}

#[derive(Clone, Copy, Deserialize)]
struct Xy {
    x: f64,
    y: f64,
}

impl Xy {
    fn point(self) -> Point {
        [self.x, self.y]
    }
}

/// Enclosed areas, and a quick way to find the one at a point.
struct Faces {
    shapes: Vec<Shape>,
    boxes: RTree<GeomWithData<Rectangle<Point>, usize>>,
}

impl Faces {
    fn new(mut shapes: Vec<Shape>) -> Self {
        let corner = |shape: &Shape, pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| {
                shape[0]
                    .iter()
                    .map(|point| point[axis])
                    .reduce(pick)
                    .unwrap_or(0.0)
            })
        };
        shapes.sort_by_cached_key(|shape| {
            corner(shape, f64::min)
                .map(|at| at.round() as i64)
                .into_iter()
                .rev()
                .collect::<Vec<_>>()
        });
        let boxes = shapes.iter().enumerate().map(|(index, shape)| {
            GeomWithData::new(
                Rectangle::from_corners(corner(shape, f64::min), corner(shape, f64::max)),
                index,
            )
        });
        Self {
            boxes: RTree::bulk_load(boxes.collect()),
            shapes,
        }
    }

    fn at(&self, point: Point) -> Option<usize> {
        self.boxes
            .locate_all_at_point(point)
            .map(|found| found.data)
            .find(|&face| outline::contains(&self.shapes[face], point))
    }

    fn is_roomy(&self, face: usize) -> bool {
        let area = self.shapes[face]
            .iter()
            .map(|ring| outline::area(ring))
            .sum::<f64>()
            .abs();
        let perimeter: f64 = self.shapes[face]
            .iter()
            .flat_map(|ring| outline::sides(ring))
            .map(|(a, b)| outline::distance(a, b))
            .sum();
        area >= LEAST_AREA && 2.0 * area / perimeter >= SLIVER
    }

    /// What lies on each side of a door, looking past any sliver. `None` is the outside.
    fn beside(&self, [a, b]: Segment) -> [Option<usize>; 2] {
        let length = outline::distance(a, b).max(f64::MIN_POSITIVE);
        [1.0, -1.0].map(|side| {
            let at = |offset: f64| {
                [
                    (a[0] + b[0]) / 2.0 + side * offset * (b[1] - a[1]) / length,
                    (a[1] + b[1]) / 2.0 + side * offset * (a[0] - b[0]) / length,
                ]
            };
            [0.02, 0.15, 0.3, 0.6]
                .into_iter()
                .map(|offset| self.at(at(offset)))
                .find(|face| face.is_none_or(|face| self.is_roomy(face)))
                .flatten()
        })
    }
}

pub fn read(file: File, scale: Scale) -> Result<Map, Refusal> {
    const DRAW_WALLS: &str = "draw walls round each room in the map editor, and export it again";
    let (mut map, portals) = (
        Map::new("Universal VTT", 5.0, scale),
        file.portals.unwrap_or_default(),
    );
    let mut lines = file.line_of_sight.unwrap_or_default();
    let from_objects = lines.iter().all(|line| line.len() < 2);
    if from_objects {
        lines = file
            .objects_line_of_sight
            .filter(|_| !portals.is_empty())
            .unwrap_or_default();
        map.remarks.push(
            "Guessed: the file has no walls, so the outlines of its objects are taken for them."
                .to_owned(),
        );
    }
    let doors: Vec<Segment> = portals
        .iter()
        .map(|portal| portal.bounds.map(Xy::point))
        .collect();
    let mut segments: Vec<_> = lines
        .iter()
        .flat_map(|line| line.windows(2))
        .map(|ends| ([ends[0].point(), ends[1].point()], WALL_GAP))
        .collect();
    if segments.is_empty() {
        return Err((
            "it has no walls, so there are no rooms to find".to_owned(),
            DRAW_WALLS,
        ));
    }
    segments.extend(doors.iter().map(|&door| (door, DOOR_GAP)));
    if segments.len() > MOST_SEGMENTS
        || segments
            .iter()
            .any(|(ends, _)| ends.as_flattened().iter().any(|at| at.abs() > FURTHEST))
    {
        return Err((
            "the map is too large".to_owned(),
            "the limits are 200,000 wall segments and 20,000 cells from its origin",
        ));
    }
    let (segments, gaps) = walls::mend(&segments);
    let faces = Faces::new(walls::faces(&segments));

    let sides: Vec<_> = doors.iter().map(|&door| faces.beside(door)).collect();
    let mut is_floor = vec![false; faces.shapes.len()];
    let lit = file
        .lights
        .iter()
        .flatten()
        .filter_map(|light| faces.at(light.position.point()))
        .filter(|&face| faces.is_roomy(face));
    sides
        .iter()
        .flatten()
        .flatten()
        .copied()
        .chain(lit)
        .for_each(|face| is_floor[face] = true);
    let roomy: Vec<usize> = (0..is_floor.len())
        .filter(|&face| faces.is_roomy(face))
        .collect();
    if !is_floor.contains(&true) && !from_objects {
        // With no door or light to go by, what stands inside another area is a pillar, and the rest is floor.
        let holes = faces
            .shapes
            .iter()
            .flat_map(|shape| &shape[1..])
            .cloned()
            .map(|hole| vec![hole]);
        let holes = Faces::new(holes.collect());
        roomy
            .iter()
            .for_each(|&face| is_floor[face] = holes.at(inside(&faces.shapes[face])).is_none());
        map.remarks.push(
            "Guessed: no area has a door or a light, so each is taken as floor unless it stands inside another."
                .to_owned(),
        );
    }
    let mut room_of = vec![None; is_floor.len()];
    for face in (0..is_floor.len()).filter(|&face| is_floor[face]) {
        room_of[face] = Some(map.rooms.len());
        map.rooms.push(Room {
            name: "Room".to_owned(),
            outline: outline::one_ring(std::slice::from_ref(&faces.shapes[face])),
            notes: Vec::new(),
        });
    }
    if map.rooms.is_empty() {
        return Err((
            "its walls enclose no floor, so there are no rooms to find".to_owned(),
            DRAW_WALLS,
        ));
    }

    for ((portal, &[a, b]), sides) in portals.iter().zip(&doors).zip(&sides) {
        let [first, second] = sides.map(|face| room_of[face?]);
        let (Some(from), to) = (first.or(second), first.and(second)) else {
            continue;
        };
        let width = outline::distance(a, b);
        let kind = Kind::new(
            if to.is_none() && width < WINDOW {
                "window"
            } else {
                "door"
            },
            if portal.closed == Some(false) {
                Leaf::Open
            } else {
                Leaf::Shut
            },
        );
        let at = [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0);
        map.ways.extend((to != Some(from)).then_some(Way {
            kind,
            from,
            to,
            at,
            width,
            measured: true,
            facing: None,
            note: String::new(),
        }));
    }
    let picture = file.resolution.and_then(|resolution| {
        Some((resolution.map_origin?.point(), resolution.map_size?.point()))
    });
    let unseen = |room: &&Room| {
        picture.is_some_and(|(from, size)| {
            room.outline.iter().all(|at| {
                (0..2).any(|axis| at[axis] < from[axis] || at[axis] > from[axis] + size[axis])
            })
        })
    };
    let counts = [
        (gaps, "Guessed: small gaps in the walls were closed"),
        (
            map.ways
                .iter()
                .filter(|way| way.kind.name == "window")
                .count(),
            "Guessed: narrow doors to the outside are windows",
        ),
        (
            roomy.iter().filter(|&&face| !is_floor[face]).count(),
            "Left out as solid rock: enclosed areas with no door or light",
        ),
        (
            doors.len() - map.ways.len(),
            "Left out: doors that divide no two places",
        ),
        (
            map.rooms.iter().filter(unseen).count(),
            "Kept: rooms that lie outside the picture",
        ),
    ];
    map.remarks.extend(
        counts
            .into_iter()
            .filter(|count| count.0 > 0)
            .map(|(count, what)| format!("{what} ({count}).")),
    );
    map.remarks
        .push("Floor that walls do not enclose, such as a cave with an open mouth, counts as the outside.".to_owned());
    Ok(map)
}

/// A point just inside a shape.
fn inside(shape: &Shape) -> Point {
    let nudged = outline::sides(&shape[0]).flat_map(|(a, b)| {
        [1e-3, -1e-3].map(|by| {
            [
                (a[0] + b[0]) / 2.0 + by * (b[1] - a[1]),
                (a[1] + b[1]) / 2.0 + by * (a[0] - b[0]),
            ]
        })
    });
    nudged
        .take(8)
        .find(|&point| outline::contains(shape, point))
        .unwrap_or(shape[0][0])
}
