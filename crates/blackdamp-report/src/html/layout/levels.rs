//! Sorting rooms into levels, and setting the levels side by side if one would hide another.

use blackdamp_scenario::Room;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::geometry::{Bounds, Point, extent, step};

/// A floor this far below the first of a level starts another.
const STOREY_FT: f64 = 7.0;
pub const MARGIN_FT: f64 = 25.0;
/// The shape of a usual window.
const WIDTH_TO_HEIGHT: f64 = 1.4;

/// Each level's elevation, the highest first, and each room's level.
pub fn group(rooms: &[Room]) -> (Vec<f64>, Vec<usize>) {
    let mut elevations: Vec<f64> = rooms.iter().map(|room| room.elevation).collect();
    elevations.sort_by(|a, b| b.total_cmp(a));
    elevations.dedup_by(|next, first| *first - *next < STOREY_FT);
    let levels = rooms.iter().map(|room| at(&elevations, room.elevation));
    let levels = levels.collect();
    (elevations, levels)
}

/// The level that an elevation belongs to.
pub fn at(levels: &[f64], elevation: f64) -> usize {
    levels
        .partition_point(|&top| top >= elevation)
        .saturating_sub(1)
}

/// Whether any room lies over one of another level. Each is given as its level and its box.
pub fn overlap(rooms: &[(usize, Bounds)]) -> bool {
    if rooms.iter().all(|room| room.0 == rooms[0].0) {
        return false;
    }
    let boxes = rooms
        .iter()
        .map(|&(level, [low, high])| GeomWithData::new(Rectangle::from_corners(low, high), level));
    let tree = RTree::bulk_load(boxes.collect());
    rooms.iter().any(|&(level, [low, high])| {
        // Rooms that only share a wall do not overlap.
        let inside = AABB::from_corners(step(low, [1.0; 2], 0.5), step(high, [1.0; 2], -0.5));
        tree.locate_in_envelope_intersecting(&inside)
            .any(|other| other.data != level)
    })
}

/// How far to move each of some levels, which all lie within one box, so that they stand in rows.
///
/// Each moves by whole squares, so that the grid still meets its walls.
pub fn side_by_side(count: usize, shared: Bounds) -> Vec<Point> {
    let [wide, high] = extent(shared).map(|feet| ((feet + MARGIN_FT) / 10.0).ceil() * 10.0);
    let window_needed = |columns: &usize| {
        (wide * *columns as f64 / WIDTH_TO_HEIGHT).max(high * count.div_ceil(*columns) as f64)
    };
    let columns = (1..=count).min_by(|a, b| window_needed(a).total_cmp(&window_needed(b)));
    let columns = columns.unwrap_or(1);
    (0..count)
        .map(|nth| [wide * (nth % columns) as f64, high * (nth / columns) as f64])
        .collect()
}
