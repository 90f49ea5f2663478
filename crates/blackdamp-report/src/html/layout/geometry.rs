//! Points, walls and outlines, in feet east and south.

pub use blackdamp_import::outline::{Point, along, bounds, distance, sides};
use blackdamp_import::outline::{area, contains};

/// The least and the greatest corner of a box.
pub type Bounds = [Point; 2];

/// A point on a room's wall.
#[derive(Clone, Copy)]
pub struct Spot {
    pub at: Point,
    /// The direction out of the room, one foot long.
    pub outward: Point,
}

pub fn step(from: Point, direction: Point, feet: f64) -> Point {
    [0, 1].map(|axis| from[axis] + direction[axis] * feet)
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn direction(from: Point, to: Point) -> Point {
    match distance(from, to) {
        0.0 => [1.0, 0.0],
        length => [0, 1].map(|axis| (to[axis] - from[axis]) / length),
    }
}

/// To a hundredth of a foot, which keeps pages small.
pub fn rounded(point: Point) -> Point {
    point.map(|feet| (feet * 100.0).round() / 100.0)
}

pub fn extent([low, high]: Bounds) -> Point {
    [high[0] - low[0], high[1] - low[1]]
}

pub fn middle([low, high]: Bounds) -> Point {
    along(low, high, 0.5)
}

/// How far along a line some point lies, with its start as 0 and its end as 1.
pub fn share_along(start: Point, end: Point, point: Point) -> f64 {
    let from_start = |to: Point| [to[0] - start[0], to[1] - start[1]];
    let line = from_start(end);
    dot(line, from_start(point)) / dot(line, line).max(f64::MIN_POSITIVE)
}

pub fn nearest_on(start: Point, end: Point, point: Point) -> Point {
    along(start, end, share_along(start, end, point).clamp(0.0, 1.0))
}

/// A room's floor.
#[derive(Clone)]
pub struct Outline(pub Vec<Point>);

impl Outline {
    pub fn bounds(&self) -> Bounds {
        bounds(&self.0)
    }

    pub fn shift(&mut self, by: Point) {
        for corner in &mut self.0 {
            *corner = rounded(step(*corner, by, 1.0));
        }
    }

    pub fn contains(&self, point: Point) -> bool {
        contains(std::slice::from_ref(&self.0), point)
    }

    /// Each wall's ends, and the direction out through it.
    pub fn walls(&self) -> impl Iterator<Item = (Point, Point, Point)> {
        let turn = area(&self.0).signum();
        sides(&self.0)
            .filter(|(start, end)| start != end)
            .map(move |(start, end)| {
                let [east, south] = direction(start, end);
                (start, end, [south * turn, -east * turn])
            })
    }

    pub fn nearest_wall(&self, point: Point) -> Spot {
        let spots = self.walls().map(|(start, end, outward)| Spot {
            at: nearest_on(start, end, point),
            outward,
        });
        spots
            .min_by(|a, b| distance(a.at, point).total_cmp(&distance(b.at, point)))
            .unwrap_or(Spot {
                at: point,
                outward: [1.0, 0.0],
            })
    }

    /// The distance from a point to the nearest wall.
    pub fn clearance(&self, point: Point) -> f64 {
        distance(self.nearest_wall(point).at, point)
    }

    /// Where a line from `start` to `end` last crosses a wall.
    pub fn exit(&self, start: Point, end: Point) -> Option<Point> {
        let side_of = |a: Point, b: Point, point: Point| area(&[a, b, point]);
        let crossings = sides(&self.0).filter_map(|(a, b)| {
            let [before, after] = [start, end].map(|point| side_of(a, b, point));
            let straddles = side_of(start, end, a) * side_of(start, end, b) <= 0.0;
            (straddles && before * after <= 0.0 && before != after)
                .then(|| before / (before - after))
        });
        Some(along(start, end, crossings.reduce(f64::max)?))
    }

    /// Points spread evenly over its floor.
    pub fn samples(&self) -> impl Iterator<Item = Point> {
        const ACROSS: u32 = 9;
        let [low, high] = self.bounds();
        let at = move |axis: usize, nth: u32| {
            low[axis] + (high[axis] - low[axis]) * (f64::from(nth) + 0.5) / f64::from(ACROSS)
        };
        (0..ACROSS * ACROSS)
            .map(move |nth| [at(0, nth % ACROSS), at(1, nth / ACROSS)])
            .filter(|&point| self.contains(point))
    }

    /// The most open point of the floor, where a name and tokens go, and its distance from the walls.
    pub fn heart(&self) -> (Point, f64) {
        /// Of points that are equally open, this picks the one nearest the middle.
        const PULL: f64 = 0.02;
        let centre = middle(self.bounds());
        if self.0.len() == 4 && self.contains(centre) {
            return (rounded(centre), self.clearance(centre));
        }
        // A winding corridor can slip between the samples, so points beside its walls are tried too.
        let every = self.0.len().div_ceil(24);
        let by_walls = self.walls().step_by(every).flat_map(|(a, b, outward)| {
            [-2.5, -5.0].map(|feet| step(along(a, b, 0.5), outward, feet))
        });
        let score = |&(point, clearance): &(Point, f64)| clearance - PULL * distance(point, centre);
        self.samples()
            .chain(by_walls.filter(|&point| self.contains(point)))
            .map(|point| (rounded(point), self.clearance(point)))
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap_or((self.0[0], 0.0))
    }
}
