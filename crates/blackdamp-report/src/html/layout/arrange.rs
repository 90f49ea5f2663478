//! Laying out rooms that have no position, as an orthogonal drawing with no crossings.
//!
//! Rooms take cells of a grid one at a time, and each corridor is routed by A* through the lanes between them. An early
//! choice can wall a room in, so the search restarts with other choices, and keeps the drawing that routes the most.
//! If none routes as many as a plain spanning tree does, it is drawn as that tree.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use blackdamp_flow::graph::{Lists, bridges};
use foldhash::{HashMap, HashSet};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::geometry::Point;

/// A place for a room.
type Cell = [i32; 2];
/// A place for a corridor. A room covers three by three, and three more lie between it and the next.
type Tile = [i32; 2];

const TILES: i32 = 6;
const STEPS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
/// The rooms that all restarts together may place, and the most restarts.
const EFFORT: usize = 4000;
const MOST_RESTARTS: usize = 200;
/// Restarts that look for a tidier drawing even though every corridor is routed.
const TIDYING: usize = 12;
/// The tiles that one search for a corridor may visit, and that those of one drawing may waste on failures.
const MOST_VISITS: usize = 4000;
const MOST_WASTED: usize = 200_000;

/// The rooms to be laid out, and the vents between them.
pub struct Graph {
    /// Each room's extent east and south.
    pub sizes: Vec<Point>,
    pub elevations: Vec<f64>,
    pub edges: Vec<[usize; 2]>,
    /// The room that goes first, on the left.
    pub first: usize,
}

pub struct Drawing {
    pub centres: Vec<Point>,
    /// For each edge, the corners of its corridor from inside one room to inside the other. Empty if none was found.
    pub corridors: Vec<Vec<Point>>,
    /// The space between one lane and the next.
    pub lane_ft: f64,
}

fn plus(a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

fn manhattan(a: [i32; 2], b: [i32; 2]) -> i32 {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}

/// The cells at exactly this distance.
fn ring(centre: Cell, radius: i32) -> impl Iterator<Item = Cell> {
    (0..radius).flat_map(move |nth| {
        let rest = radius - nth;
        [[rest, nth], [-nth, rest], [-rest, -nth], [nth, -rest]].map(|by| plus(centre, by))
    })
}

/// A row or column of tiles as a row or column of cells, and an offset of -2 to 3 from that one's middle.
fn split(tile: i32) -> (i32, i32) {
    let cell = (tile + 2).div_euclid(TILES);
    (cell, tile - cell * TILES)
}

/// The cell that a tile is in or beside, and how many tiles it is from the middle of that.
fn near(tile: Tile) -> (Cell, i32) {
    let [(x, across), (y, down)] = tile.map(split);
    ([x, y], across.abs().max(down.abs()))
}

struct Attempt<'a> {
    graph: &'a Graph,
    /// Each room's neighbours, with the edge to each.
    links: &'a Lists<(usize, usize)>,
    cells: Vec<Option<Cell>>,
    occupied: HashSet<Cell>,
    paved: HashSet<Tile>,
    routes: Vec<Vec<Tile>>,
    /// The least and the greatest cell that has been tried. No corridor strays far beyond them.
    reach: [Cell; 2],
    wasted: usize,
    missing: usize,
}

impl Attempt<'_> {
    fn is_free(&self, cell: Cell) -> bool {
        let centre = cell.map(|at| at * TILES);
        let is_paved = |nth: i32| {
            self.paved
                .contains(&plus(centre, [nth % 3 - 1, nth / 3 - 1]))
        };
        !self.occupied.contains(&cell) && !(0..9).any(is_paved)
    }

    /// The cheapest corridor between two rooms. It starts and ends on a tile inside each.
    fn route(&mut self, from: Cell, to: Cell) -> Option<Vec<Tile>> {
        const TURN: i32 = 3;
        let goal = to.map(|at| at * TILES);
        let estimate = |tile: Tile| (manhattan(tile, goal) - 2).max(0);
        let mut open = BinaryHeap::new();
        for (heading, [east, south]) in STEPS.into_iter().enumerate() {
            for aside in [0, -1, 1] {
                let inside = [east + south * aside, south + east * aside];
                let start = plus(from.map(|at| at * TILES), inside);
                let (next, cost) = (plus(start, [east, south]), 2 * i32::abs(aside));
                open.push(Reverse((cost + estimate(next), cost, next, heading, start)));
            }
        }
        let most = if self.wasted < MOST_WASTED {
            MOST_VISITS
        } else {
            16
        };
        let mut came_from: HashMap<Tile, Tile> = HashMap::default();
        while let Some(Reverse((_, cost, tile, heading, before))) = open.pop() {
            let (cell, reach) = near(tile);
            let is_room = self.occupied.contains(&cell);
            if reach <= 1 && cell == to {
                let back = std::iter::successors(Some(before), |at| came_from.get(at).copied());
                let mut route: Vec<Tile> = [tile].into_iter().chain(back).collect();
                route.reverse();
                return Some(route);
            }
            let is_astray = (0..2).any(|axis| {
                cell[axis] < self.reach[0][axis] - 1 || cell[axis] > self.reach[1][axis] + 1
            });
            if (is_room && reach <= 1)
                || is_astray
                || self.paved.contains(&tile)
                || came_from.contains_key(&tile)
            {
                continue;
            }
            if came_from.len() >= most {
                break;
            }
            came_from.insert(tile, before);
            for (next_heading, by) in STEPS.into_iter().enumerate() {
                // To run along a wall would take the places where its doors can go.
                let turn = if next_heading == heading { 0 } else { TURN };
                let cost = cost + 1 + turn + 2 * i32::from(is_room && reach == 2);
                let next = plus(tile, by);
                open.push(Reverse((
                    cost + estimate(next),
                    cost,
                    next,
                    next_heading,
                    tile,
                )));
            }
        }
        self.wasted += came_from.len();
        None
    }

    fn placed_neighbours(&self, room: usize) -> impl Iterator<Item = (usize, usize, Cell)> {
        let links = self.links.of(room).iter();
        links.filter_map(|&(other, edge)| Some((other, edge, self.cells[other]?)))
    }

    /// How poor a cell is for a room: far from its neighbours, a poor start for a loop, or against the slope.
    fn cost(&self, room: usize, cell: Cell) -> f64 {
        /// A hub's other rooms add nothing worth the time.
        const FEW: usize = 8;
        let mut cost = 0.0;
        for (other, _, there) in self.placed_neighbours(room).take(FEW) {
            let drop = self.graph.elevations[other] - self.graph.elevations[room];
            let is_against_slope = drop.abs() > 1.0 && drop * f64::from(cell[1] - there[1]) <= 0.0;
            cost += 10.0 * f64::from(manhattan(cell, there)) + 3.0 * f64::from(is_against_slope);
        }
        let links = self.links.of(room).iter().take(FEW);
        for &(next, _) in links.filter(|link| self.cells[link.0].is_none()) {
            for (_, _, there) in self.placed_neighbours(next).take(FEW) {
                let between = ring(cell, 1).filter(|&between| !self.occupied.contains(&between));
                let gap = between.map(|between| manhattan(between, there)).min();
                cost += 8.0 * f64::from(gap.unwrap_or(4));
            }
        }
        // The drawing grows to the right, and is wider than it is tall, as a window is.
        let spread = (f64::from(cell[0] - 2) / 1.6).hypot(f64::from(cell[1]));
        cost + 0.8 * spread
    }

    /// Puts a room in a cell with its corridors. Unless it `must`, it does so only if they can all be routed.
    fn try_place(&mut self, room: usize, cell: Cell, must: bool) -> bool {
        self.occupied.insert(cell);
        let [low, high] = self.reach;
        self.reach = [
            [0, 1].map(|axis| low[axis].min(cell[axis])),
            [0, 1].map(|axis| high[axis].max(cell[axis])),
        ];
        let mut neighbours: Vec<_> = self.placed_neighbours(room).collect();
        neighbours.sort_by_key(|&(_, _, there)| manhattan(cell, there));
        for &(other, edge, there) in &neighbours {
            let is_forward = self.graph.edges[edge][0] == other;
            let [from, to] = if is_forward {
                [there, cell]
            } else {
                [cell, there]
            };
            if let Some(route) = self.route(from, to) {
                self.paved.extend(&route[1..route.len() - 1]);
                self.routes[edge] = route;
            } else if must {
                self.missing += 1;
            } else {
                for &(_, edge, _) in &neighbours {
                    for tile in std::mem::take(&mut self.routes[edge]) {
                        self.paved.remove(&tile);
                    }
                }
                self.occupied.remove(&cell);
                return false;
            }
        }
        self.cells[room] = Some(cell);
        true
    }

    /// `spare` is a cell beyond all that are taken, for a room that has no placed neighbour or no space near one.
    fn place(&mut self, room: usize, spare: Cell, jitter: &mut impl FnMut() -> f64) {
        const TRIES: usize = 10;
        let anchors: Vec<Cell> = self
            .placed_neighbours(room)
            .map(|link| link.2)
            .take(3)
            .collect();
        let mut best = None;
        for radii in [1..=2, 3..=5] {
            let rings =
                radii.flat_map(|radius| anchors.iter().flat_map(move |&at| ring(at, radius)));
            let mut cells: Vec<Cell> = rings.filter(|&cell| self.is_free(cell)).collect();
            cells.sort_unstable();
            cells.dedup();
            let costed = cells
                .into_iter()
                .map(|cell| (self.cost(room, cell) + jitter(), cell));
            let mut costed: Vec<_> = costed.collect();
            costed.sort_by(|a, b| a.0.total_cmp(&b.0));
            for &(_, cell) in costed.iter().take(TRIES) {
                if self.try_place(room, cell, false) {
                    return;
                }
                best.get_or_insert(cell);
            }
        }
        self.try_place(room, best.unwrap_or(spare), true);
    }

    /// Places every room: those with the most placed neighbours first, and loops before dead ends.
    ///
    /// It gives up once more than `most_missing` corridors are missing.
    fn place_all(
        &mut self,
        first: usize,
        most_missing: usize,
        is_bridge: &[bool],
        jitter: &mut impl FnMut() -> f64,
    ) {
        let count = self.cells.len();
        let mut placed_neighbours = vec![0; count];
        let mut spiral =
            std::iter::once([0, 0]).chain((1..).flat_map(|radius| ring([0, 0], radius)));
        let (mut spare, mut order) = ([0, 0], 0);
        for start in std::iter::once(first).chain(0..count) {
            let mut waiting = BinaryHeap::from([(0, false, Reverse(0), start)]);
            while let Some((.., room)) = waiting.pop() {
                if self.cells[room].is_some() {
                    continue;
                }
                while !self.is_free(spare) {
                    spare = spiral.next().expect("the grid is endless");
                }
                self.place(room, spare, jitter);
                if self.missing > most_missing {
                    return;
                }
                for &(next, edge) in self.links.of(room) {
                    placed_neighbours[next] += 1;
                    order += 1;
                    let turn = Reverse(order + jitter() as usize);
                    waiting.push((placed_neighbours[next], !is_bridge[edge], turn, next));
                }
            }
        }
    }

    /// Places every room as a spanning tree that is indented like a list of files. That is long and thin, but it has no
    /// crossing however large it is. A room's corridors to its children share their first stretch.
    fn place_as_tree(&mut self) {
        let mut is_reached = vec![false; self.cells.len()];
        let mut row = -1;
        for root in std::iter::once(self.graph.first).chain(0..self.cells.len()) {
            if std::mem::replace(&mut is_reached[root], true) {
                continue;
            }
            // Each is a room, the cell of its parent with the edge from that, and whether it shares its parent's row.
            let mut waiting: Vec<(usize, Option<(Cell, usize)>, bool)> = vec![(root, None, false)];
            while let Some((room, parent, is_first)) = waiting.pop() {
                row += i32::from(!is_first);
                let cell = [parent.map_or(0, |parent| parent.0[0] + 1), row];
                self.cells[room] = Some(cell);
                self.occupied.insert(cell);
                self.reach[1] = [self.reach[1][0].max(cell[0]), row];
                if let Some((from, edge)) = parent {
                    let ([x, top], bottom) = (from.map(|at| at * TILES), row * TILES);
                    let mut route =
                        vec![[x + 1, top], [x + 3, top], [x + 3, bottom], [x + 5, bottom]];
                    if is_first {
                        route.drain(1..3);
                    }
                    if self.graph.edges[edge][0] == room {
                        route.reverse();
                    }
                    self.routes[edge] = route;
                }
                let children = self
                    .links
                    .of(room)
                    .iter()
                    .filter(|link| !std::mem::replace(&mut is_reached[link.0], true));
                let children: Vec<_> = children
                    .enumerate()
                    .map(|(nth, &(child, edge))| (child, Some((cell, edge)), nth == 0))
                    .collect();
                waiting.extend(children.into_iter().rev());
            }
        }
        self.missing = self.routes.iter().filter(|route| route.is_empty()).count();
    }

    /// The corridors that are missing, and the length of the rest.
    fn score(&self) -> (usize, usize) {
        (self.missing, self.paved.len())
    }

    /// From tiles to feet. Each row and column is as large as its largest room.
    fn drawing(&self) -> Drawing {
        let cells: Vec<Cell> = self.cells.iter().flatten().copied().collect();
        let mut sides: Vec<f64> = self
            .graph
            .sizes
            .iter()
            .map(|size| size[0].min(size[1]))
            .collect();
        sides.sort_by(f64::total_cmp);
        let lane_ft = (sides[sides.len() / 2] / 6.0).max(3.5);
        let lines = [0, 1].map(|axis| {
            // For each, its least and greatest room, and its middle.
            let mut lines: BTreeMap<i32, (f64, f64, f64)> = BTreeMap::new();
            for (cell, size) in cells.iter().zip(&self.graph.sizes) {
                let line = lines
                    .entry(cell[axis])
                    .or_insert((size[axis], size[axis], 0.0));
                (line.0, line.1) = (line.0.min(size[axis]), line.1.max(size[axis]));
            }
            for tile in &self.paved {
                let only_lanes = (3.0 * lane_ft, 2.0 * lane_ft, 0.0);
                lines.entry(split(tile[axis]).0).or_insert(only_lanes);
            }
            let mut edge = 0.0;
            for (_, greatest, centre) in lines.values_mut() {
                *centre = edge + *greatest / 2.0;
                edge += *greatest + 4.0 * lane_ft;
            }
            lines
        });
        let point = |tile: Tile| {
            [0, 1].map(|axis| {
                let (line, offset) = split(tile[axis]);
                let (least, greatest, centre) = lines[axis][&line];
                let aside = match offset.abs() {
                    0 => 0.0,
                    1 => least / 3.0,
                    lane => greatest / 2.0 + lane_ft * f64::from(lane - 1),
                };
                centre + aside.copysign(f64::from(offset))
            })
        };
        let corners = |route: &Vec<Tile>| {
            let is_corner = |&at: &usize| {
                at == 0
                    || at + 1 == route.len()
                    || plus(route[at - 1], route[at + 1]) != plus(route[at], route[at])
            };
            (0..route.len())
                .filter(is_corner)
                .map(|at| point(route[at]))
                .collect()
        };
        Drawing {
            centres: cells
                .iter()
                .map(|cell| point(cell.map(|at| at * TILES)))
                .collect(),
            corridors: self.routes.iter().map(corners).collect(),
            lane_ft,
        }
    }
}

/// The graph must have a room. The same graph always gives the same drawing.
pub fn arrange(graph: &Graph) -> Drawing {
    let count = graph.sizes.len();
    let edges = graph.edges.iter().enumerate();
    let links = Lists::new(
        count,
        edges.flat_map(|(edge, &[a, b])| [(a, (b, edge)), (b, (a, edge))]),
    );
    let pairs: Vec<(usize, usize)> = graph.edges.iter().map(|&ends| ends.into()).collect();
    let is_bridge = bridges(count, &pairs);
    let blank = || Attempt {
        graph,
        links: &links,
        cells: vec![None; count],
        occupied: HashSet::default(),
        paved: HashSet::default(),
        routes: vec![Vec::new(); graph.edges.len()],
        reach: [[0, 0]; 2],
        wasted: 0,
        missing: 0,
    };
    let mut tree = blank();
    tree.place_as_tree();
    // The shortest corridor has three tiles.
    let perfect = (0, 3 * graph.edges.len());
    let (mut best, mut wasted, mut dice): (Option<Attempt<'_>>, _, _) =
        (None, 0, Pcg32::seed_from_u64(0));
    for nth in 0..(EFFORT / count).clamp(1, MOST_RESTARTS) {
        let score = best.as_ref().map(Attempt::score);
        let is_good =
            score.is_some_and(|score| score == perfect || (score.0 == 0 && nth >= TIDYING));
        if is_good || wasted > 20 * MOST_WASTED {
            break;
        }
        let allowed = score.map_or(tree.missing, |score| score.0.saturating_sub(1));
        let first = if nth < TIDYING {
            graph.first
        } else {
            nth % count
        };
        let (mut attempt, boldness) = (blank(), (nth as f64).min(15.0));
        attempt.place_all(first, allowed, &is_bridge, &mut || {
            boldness * dice.random::<f64>()
        });
        wasted += attempt.wasted;
        if attempt.missing <= allowed && score.is_none_or(|score| attempt.score() < score) {
            best = Some(attempt);
        }
    }
    best.unwrap_or(tree).drawing()
}
