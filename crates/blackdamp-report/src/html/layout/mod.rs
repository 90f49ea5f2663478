//! The map that a page draws: each room's outline, and where each vent's symbol and corridor go.

mod arrange;
mod geometry;
mod levels;
mod ways;

use blackdamp_scenario::{Floor, Room, Scenario};
use serde::Serialize;

use crate::text::measures::Measures;
use geometry::{Bounds, Outline, Point, bounds, extent, middle, step};
use ways::{Drawn, Site, Symbol};

/// A dungeon as it is drawn, in feet east and south.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Map {
    pub rooms: Vec<Shape>,
    pub(super) vents: Vec<Way>,
    /// The highest first.
    pub levels: Vec<Level>,
    /// Whether the levels are drawn side by side, because one would hide another.
    are_apart: bool,
    picture: Option<Placement>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Shape {
    name: String,
    pub outline: Vec<Point>,
    /// The most open point of its floor, and how far that is from the walls.
    heart: Point,
    radius: f64,
    height: f64,
    elevation: f64,
    pub level: usize,
    /// The scenario does not say where it is.
    pub is_loose: bool,
    note: String,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Way {
    pub name: String,
    symbol: Symbol,
    /// Rooms; one past the last is the outside.
    ends: [usize; 2],
    #[serde(flatten)]
    drawn: Drawn,
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Level {
    name: String,
    elevation: f64,
    bounds: Bounds,
    /// How far it is drawn from where the scenario puts it.
    pub offset: Point,
}

/// Where the user's picture goes.
#[derive(Clone, PartialEq, Serialize)]
struct Placement {
    corner: Point,
    feet_per_pixel: f64,
    level: usize,
}

/// A room's outline where the scenario puts it, or round the origin if it is loose.
fn outline(room: &Room) -> Outline {
    let side = room.shape.floor_ft2.sqrt();
    let (east, south) = room
        .size
        .map_or((side, side), |(length, width, _)| (length.0, width.0));
    let mut outline = Outline(match &room.floor {
        Some(Floor::Outline(corners)) => corners.iter().map(|(x, y)| [x.0, y.0]).collect(),
        Some(Floor::Round { diameter }) => (0..32)
            .map(|nth| (f64::from(nth) * std::f64::consts::TAU / 32.0).sin_cos())
            .map(|(sine, cosine)| step([0.0; 2], [cosine, sine], diameter.0 / 2.0))
            .collect(),
        _ => [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(x, y)| [x * east, y * south])
            .to_vec(),
    });
    outline.shift(room.position.map_or([0.0; 2], |(x, y)| [x.0, y.0]));
    outline
}

fn is_loose(room: &Room) -> bool {
    room.position.is_none() && !matches!(room.floor, Some(Floor::Outline(_)))
}

/// The corridors between loose rooms.
#[derive(Default)]
struct Routes {
    by_vent: foldhash::HashMap<usize, Vec<Point>>,
    lane_ft: f64,
}

/// Moves the loose rooms to places of their own, starting at `corner`.
fn lay_out(scenario: &Scenario, outlines: &mut [Outline], corner: Point) -> Routes {
    let loose: Vec<usize> = (0..outlines.len())
        .filter(|&room| is_loose(&scenario.rooms[room]))
        .collect();
    if loose.is_empty() {
        return Routes::default();
    }
    let among_loose = |room: usize| loose.binary_search(&room).ok();
    let joins = scenario
        .vents
        .iter()
        .enumerate()
        .filter_map(|(index, vent)| {
            Some((
                index,
                [among_loose(vent.from.index)?, among_loose(vent.to.index)?],
            ))
        });
    let (vents, edges): (Vec<usize>, Vec<[usize; 2]>) = joins.unzip();
    let mouths = scenario.vents.iter().filter(|vent| {
        vent.ends().contains(&scenario.outside()) && vent.opening.is_some_and(|hole| !hole.is_shaft)
    });
    let drawing = arrange::arrange(&arrange::Graph {
        sizes: loose
            .iter()
            .map(|&room| extent(outlines[room].bounds()))
            .collect(),
        elevations: loose
            .iter()
            .map(|&room| scenario.rooms[room].elevation)
            .collect(),
        edges,
        first: mouths
            .flat_map(|vent| vent.ends())
            .find_map(among_loose)
            .unwrap_or(0),
    });
    let moved = |point: Point| step(point, corner, 1.0);
    for (&room, &centre) in loose.iter().zip(&drawing.centres) {
        outlines[room].shift(moved(centre));
    }
    let corridors = drawing
        .corridors
        .into_iter()
        .map(|path| path.into_iter().map(moved).collect());
    Routes {
        by_vent: vents.into_iter().zip(corridors).collect(),
        lane_ft: drawing.lane_ft,
    }
}

/// `sheets` is how far each room has been moved with its level.
fn ways(scenario: &Scenario, mut site: Site<'_>, mut routes: Routes, sheets: &[Point]) -> Vec<Way> {
    let outside = scenario.outside();
    let leads_out = |index: &usize| scenario.vents[*index].ends().contains(&outside);
    // Ways out come last, so that they can keep clear of every corridor.
    let mut order: Vec<usize> = (0..scenario.vents.len()).collect();
    order.sort_by_key(leads_out);
    let has_ways_out = order.last().is_some_and(leads_out);
    let mut ways = vec![None; order.len()];
    for index in order {
        let vent = &scenario.vents[index];
        let ends @ [from, to] = vent.ends();
        let positions = ends.map(|room| {
            let (x, y) = vent.position?;
            (!is_loose(scenario.rooms.get(room)?)).then(|| step([x.0, y.0], sheets[room], 1.0))
        });
        let drawn = match routes.by_vent.remove(&index) {
            Some(path) if path.is_empty() => None,
            Some(path) => {
                let is_straight = path.len() == 2;
                let widest = routes.lane_ft * if is_straight { 1.5 } else { 0.7 };
                Some(site.routed(vent, path, widest))
            }
            None if leads_out(&index) => {
                site.way_out(vent, from.min(to), positions[0].or(positions[1]))
            }
            None if sheets[from] == sheets[to] => {
                site.between(vent, positions[0].and(positions[1]))
            }
            None => None,
        };
        let drawn = drawn.unwrap_or_else(|| site.signs(vent, positions));
        site.keep(ends, &drawn, has_ways_out);
        ways[index] = Some(Way {
            name: vent.name.clone(),
            symbol: Symbol::of(vent),
            ends,
            drawn,
            note: vent.note.clone(),
        });
    }
    ways.into_iter().flatten().collect()
}

impl Map {
    pub fn of(scenario: &Scenario) -> Self {
        let rooms = &scenario.rooms;
        let mut outlines: Vec<Outline> = rooms.iter().map(outline).collect();
        let (elevations, level_of) = levels::group(rooms);
        let placed: Vec<usize> = (0..rooms.len())
            .filter(|&room| !is_loose(&rooms[room]))
            .collect();
        let round_placed =
            |outlines: &[Outline]| bounds(placed.iter().flat_map(|&room| &outlines[room].0));
        let boxes: Vec<_> = placed
            .iter()
            .map(|&room| (level_of[room], outlines[room].bounds()))
            .collect();
        let are_apart = levels::overlap(&boxes);
        let offsets = if are_apart {
            levels::side_by_side(elevations.len(), round_placed(&outlines))
        } else {
            vec![[0.0; 2]; elevations.len()]
        };
        let mut sheets = vec![[0.0; 2]; rooms.len()];
        for &room in &placed {
            sheets[room] = offsets[level_of[room]];
            outlines[room].shift(sheets[room]);
        }
        let [low, high] = round_placed(&outlines);
        let corner = if placed.is_empty() {
            [0.0; 2]
        } else {
            [low[0], high[1] + levels::MARGIN_FT]
        };
        let routes = lay_out(scenario, &mut outlines, corner);

        let hearts: Vec<(Point, f64)> = outlines.iter().map(Outline::heart).collect();
        let mut level_bounds = vec![Vec::new(); elevations.len()];
        for (outline, &level) in outlines.iter().zip(&level_of) {
            level_bounds[level].extend(outline.bounds());
        }
        let level_bounds: Vec<Bounds> = level_bounds.iter().map(bounds).collect();
        let centres = level_of.iter().map(|&level| middle(level_bounds[level]));
        let site = Site::new(&outlines, &hearts, centres.collect());
        let vents = ways(scenario, site, routes, &sheets);
        let picture = scenario.picture.as_ref().map(|picture| {
            let level = levels::at(&elevations, picture.elevation);
            let corner = picture.offset.map_or([0.0; 2], |(x, y)| [x.0, y.0]);
            Placement {
                corner: step(corner, offsets.get(level).copied().unwrap_or_default(), 1.0),
                feet_per_pixel: picture.cell / picture.cell_pixels,
                level,
            }
        });
        let levels = elevations
            .iter()
            .enumerate()
            .map(|(level, &elevation)| Level {
                name: format!("Level at {}", scenario.rules.units.length(elevation)),
                elevation,
                bounds: level_bounds[level],
                offset: offsets[level],
            });
        let shapes = rooms
            .iter()
            .zip(outlines)
            .enumerate()
            .map(|(index, (room, outline))| Shape {
                name: room.name.clone(),
                outline: outline.0,
                heart: hearts[index].0,
                radius: (hearts[index].1 * 100.0).round() / 100.0,
                height: room.shape.height_ft,
                elevation: room.elevation,
                level: level_of[index],
                is_loose: is_loose(room),
                note: room.note.clone(),
            });
        Self {
            rooms: shapes.collect(),
            vents,
            levels: levels.collect(),
            are_apart,
            picture,
        }
    }
}
