//! Polygons.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

pub type Point = [f64; 2];

/// An outer ring, and then its holes, which run the other way round.
pub type Shape = Vec<Vec<Point>>;

pub fn sides(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    ring.iter()
        .copied()
        .zip(ring.iter().copied().cycle().skip(1))
}

/// Signed by the way that the ring runs.
pub fn area(ring: &[Point]) -> f64 {
    sides(ring)
        .map(|(a, b)| a[0] * b[1] - b[0] * a[1])
        .sum::<f64>()
        / 2.0
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub fn contains(shape: &Shape, [x, y]: Point) -> bool {
    let crosses = |(a, b): &(Point, Point)| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    };
    shape
        .iter()
        .flat_map(|ring| sides(ring))
        .filter(crosses)
        .count()
        % 2
        == 1
}

/// One ring with the same area as the shapes, joining each hole or island by a seam of no width.
pub fn one_ring(shapes: &[Shape]) -> Vec<Point> {
    let mut rings = shapes.iter().flatten();
    let outer = rings.next().cloned().unwrap_or_default();
    let mut joined: Vec<Vec<&Vec<Point>>> = vec![Vec::new(); outer.len()];
    for ring in rings {
        let nearest = (0..outer.len())
            .min_by(|&a, &b| distance(outer[a], ring[0]).total_cmp(&distance(outer[b], ring[0])));
        joined[nearest.unwrap_or(0)].push(ring);
    }
    let detours = outer.iter().zip(joined).flat_map(|(&corner, rings)| {
        [corner].into_iter().chain(
            rings
                .into_iter()
                .flat_map(move |ring| ring.iter().copied().chain([ring[0], corner])),
        )
    });
    detours.collect()
}

/// The outline of all that some rings cover. They must all run the same way round.
pub fn union(rings: &[Vec<Point>]) -> Vec<Point> {
    one_ring(&rings.simplify_shape(FillRule::NonZero))
}
