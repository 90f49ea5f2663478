//! From loose wall segments to the areas that they enclose.

use std::collections::BTreeMap;

use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::slice::FloatSlice;
use rstar::RTree;
use rstar::primitives::Line;

use crate::outline::{Point, Shape, area, distance};

/// A joining piece runs this far past the wall that it meets, so that rounding cannot reopen the gap.
const OVERSHOOT: f64 = 0.002;
/// Walls that a loose end is joined to, at most. Its own curve's first few pieces may be among them.
const MOST_JOINS: usize = 6;

pub type Segment = [Point; 2];

fn key(point: Point) -> [i64; 2] {
    point.map(|at| (at * 1e4).round() as i64)
}

/// Closes each loose end that lies within its `reach` of another segment. Returns the segments, and the gaps closed.
pub fn mend(segments: &[(Segment, f64)]) -> (Vec<Segment>, usize) {
    let distinct: BTreeMap<_, _> = segments
        .iter()
        .map(|&(ends, reach)| {
            (
                (
                    key(ends[0]).min(key(ends[1])),
                    key(ends[0]).max(key(ends[1])),
                ),
                (ends, reach),
            )
        })
        .collect();
    let distinct: Vec<_> = distinct
        .into_iter()
        .filter(|((a, b), _)| a != b)
        .map(|entry| entry.1)
        .collect();
    let mut ends: BTreeMap<[i64; 2], (usize, Point, f64)> = BTreeMap::new();
    for &(segment, reach) in &distinct {
        segment
            .into_iter()
            .for_each(|end| ends.entry(key(end)).or_insert((0, end, reach)).0 += 1);
    }
    // Ends that share a key are made one point, so that they meet exactly.
    let mut all: Vec<Segment> = distinct
        .iter()
        .map(|(segment, _)| segment.map(|end| ends[&key(end)].1))
        .collect();
    let tree = RTree::bulk_load(all.iter().map(|&[a, b]| Line::new(a, b)).collect());
    let mut gaps = 0;
    for (_, end, reach) in ends.into_values().filter(|end| end.0 == 1) {
        let others = tree
            .nearest_neighbor_iter(end)
            .filter(|line| line.from != end && line.to != end);
        let near = others
            .take(MOST_JOINS)
            .map(|line| (line, line.nearest_point(&end)))
            .take_while(|(_, point)| distance(end, *point) <= reach);
        let before = all.len();
        for (line, point) in near {
            // An end that already touches a wall is pushed straight through it.
            let along = if distance(end, point) > 1e-6 {
                [point[0] - end[0], point[1] - end[1]]
            } else {
                [line.to[1] - line.from[1], line.from[0] - line.to[0]]
            };
            let past = |sign: f64| {
                [0, 1].map(|axis| {
                    point[axis] + sign * along[axis] * OVERSHOOT / along[0].hypot(along[1])
                })
            };
            let at_a_corner = [line.from, line.to]
                .into_iter()
                .find(|&corner| distance(corner, point) < 1e-6);
            all.push([end, at_a_corner.unwrap_or(past(1.0))]);
            all.extend((distance(end, point) <= 1e-6).then_some([end, past(-1.0)]));
        }
        gaps += usize::from(
            all[before..]
                .iter()
                .any(|piece| distance(piece[0], piece[1]) > 5.0 * OVERSHOOT),
        );
    }
    (all, gaps)
}

/// The areas that segments enclose, each with its holes.
pub fn faces(segments: &[Segment]) -> Vec<Shape> {
    let extreme = |pick: fn(f64, f64) -> f64, margin: f64| {
        [0, 1].map(|axis| {
            segments
                .as_flattened()
                .iter()
                .map(|point| point[axis])
                .reduce(pick)
                .unwrap_or(0.0)
                + margin
        })
    };
    let ([left, top], [right, bottom]) = (extreme(f64::min, -1.0), extreme(f64::max, 1.0));
    let sheet = vec![[left, top], [right, top], [right, bottom], [left, bottom]];
    let cuts: Vec<Vec<Point>> = segments.iter().map(|segment| segment.to_vec()).collect();
    let mut faces = sheet.slice_by(&cuts, FillRule::NonZero);
    faces.retain(|face| area(&face[0]).abs() < area(&sheet).abs() - 1.0);
    faces
}
