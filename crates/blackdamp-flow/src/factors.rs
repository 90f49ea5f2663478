//! Sparse elimination of a network's equations. Only positive terms are ever added, so nothing cancels.

use std::sync::Arc;

use crate::Rates;
use crate::graph::Lists;
use crate::matrix::{Pair, Pattern};

/// Stands in for no cleaning at all, so that a sealed part gives a huge answer rather than none.
const SEEPAGE: f64 = 1e-18;

/// An order of elimination, and where it leaves entries. Here a node is known by its place in that order.
#[derive(Debug)]
pub(crate) struct Shape {
    nodes: Vec<usize>,
    places: Vec<usize>,
    /// For each place, the later ones that it is tied to, sorted.
    later: Pattern,
    /// The two nodes of each tie, earlier first. Most have too few ties for a loop of their own to pay.
    ties: Vec<[u32; 2]>,
}

impl Shape {
    /// `None` if elimination would take more than `budget` multiplications.
    pub fn new(rates: &Rates, budget: f64) -> Option<Self> {
        let count = rates.len();
        let pairs = (0..count).flat_map(|node| rates.row(node).flat_map(move |(from, _)| [(node, from), (from, node)]));
        let neighbours = Lists::new(count, pairs.chain((0..count).map(|node| (node, node))));
        let (mut starts, mut rows, mut ties) = (vec![0], Vec::new(), Vec::new());
        for node in 0..count {
            crate::lanes::refill(&mut ties, neighbours.of(node).iter().copied());
            ties.sort_unstable();
            ties.dedup();
            rows.extend(&ties);
            starts.push(rows.len());
        }
        let (nodes, places, cost) = amd::order(count, &starts, &rows, &amd::Control::default()).ok()?;
        if cost.n_mult_subs_lu as f64 > budget {
            return None;
        }
        // Eliminating a place ties its neighbours together, so it hands its ties on to the first of them.
        let (mut later, mut handed) = (Pattern::with_capacity(count, cost.lnz), vec![Vec::<u32>::new(); count]);
        for (place, &node) in nodes.iter().enumerate() {
            let mut own = std::mem::take(&mut handed[place]);
            own.extend(
                neighbours.of(node).iter().map(|&other| places[other] as u32).filter(|&other| other as usize > place),
            );
            own.sort_unstable();
            own.dedup();
            own.split_first().inspect(|(first, rest)| handed[**first as usize].extend(*rest));
            later.columns.extend(own);
            later.end_row();
        }
        let ties = (0..count).flat_map(|place| later.row(place).map(move |tie| (place, tie)));
        let ties =
            ties.map(|(place, tie)| [place, later.columns[tie] as usize].map(|place| nodes[place] as u32)).collect();
        Some(Self { nodes, places, later, ties })
    }

    /// Calls `each` with every two ties of a place, and the tie between their far ends.
    fn triangles(&self, place: usize, mut each: impl FnMut(usize, usize, usize)) {
        let (ties, far) = (self.later.row(place), &self.later.columns);
        for first in ties.clone() {
            let mut between = self.later.starts[far[first] as usize] as usize;
            for second in first + 1..ties.end {
                while far[between] != far[second] {
                    between += 1;
                }
                each(first, second, between);
            }
        }
    }
}

/// The factors of −A, or of that plus a constant.
#[derive(Clone, Debug)]
pub struct Factors {
    shape: Arc<Shape>,
    /// For each node.
    inverse_pivots: Vec<f64>,
    /// For each tie, the inflow from the later node and the outflow into it, over the earlier one's pivot.
    shares: Vec<Pair>,
}

impl Factors {
    pub fn new(rates: &Rates) -> Self {
        Self::shifted(rates, Shape::new(rates, f64::INFINITY).expect("it has no limit").into(), SEEPAGE)
    }

    /// The factors of `shift` − A.
    pub(crate) fn shifted(rates: &Rates, shape: Arc<Shape>, shift: f64) -> Self {
        let (mut shares, later) = (vec![[0.0; 2]; shape.ties.len()], &shape.later);
        for (node, &here) in shape.places.iter().enumerate() {
            for (there, rate) in rates.row(node).map(|(from, rate)| (shape.places[from], rate)) {
                let ties = later.row(here.min(there));
                let tie = ties.start + later.columns[ties].partition_point(|&far| (far as usize) < here.max(there));
                shares[tie][usize::from(there < here)] += rate;
            }
        }
        let mut clean: Vec<f64> = shape.nodes.iter().map(|&node| rates.clean[node] + shift).collect();
        let mut inverse_pivots = vec![0.0; rates.len()];
        for (place, &node) in shape.nodes.iter().enumerate() {
            let inverse = 1.0 / (clean[place] + shares[later.row(place)].iter().map(|tie| tie[0]).sum::<f64>());
            shape.triangles(place, |first, second, between| {
                let ([from_first, into_first], [from_second, into_second]) = (shares[first], shares[second]);
                let sum = &mut shares[between];
                *sum = [sum[0] + into_first * inverse * from_second, sum[1] + into_second * inverse * from_first];
            });
            for tie in later.row(place) {
                shares[tie] = shares[tie].map(|rate| rate * inverse);
                clean[later.columns[tie] as usize] += shares[tie][1] * clean[place];
            }
            inverse_pivots[node] = inverse;
        }
        Self { shape, inverse_pivots, shares }
    }

    /// The x at which A·x + `sources` is zero, with no ceiling.
    pub fn solve(&self, sources: &[f64]) -> Vec<f64> {
        let mut x: Vec<Pair> = sources.iter().map(|&source| [source; 2]).collect();
        self.solve_pairs(&mut x);
        x.into_iter().map(|pair| pair[0]).collect()
    }

    pub(crate) fn solve_pairs(&self, x: &mut [Pair]) {
        let add = |x: &mut [Pair], to: u32, from: u32, share: f64| {
            let (from, to) = (x[from as usize], &mut x[to as usize]);
            *to = [to[0] + share * from[0], to[1] + share * from[1]];
        };
        let ties = self.shape.ties.iter().zip(&self.shares);
        ties.clone().for_each(|(&[early, late], share)| add(x, late, early, share[1]));
        x.iter_mut().zip(&self.inverse_pivots).for_each(|(pair, inverse)| *pair = pair.map(|value| value * inverse));
        ties.rev().for_each(|(&[early, late], share)| add(x, early, late, share[0]));
    }

    /// For each node, the air changes a minute that would clean it as well as the whole network does.
    /// This is the inverse's diagonal, found by Takahashi's recurrence.
    pub fn purging_rates(&self) -> Vec<f64> {
        let (shape, shares) = (&*self.shape, &self.shares);
        // Beside each tie, the inverse's entries at [earlier, later] and [later, earlier].
        let (mut diagonal, mut entries) = (self.inverse_pivots.clone(), vec![[0.0; 2]; shares.len()]);
        for (place, &node) in shape.nodes.iter().enumerate().rev() {
            shape
                .later
                .row(place)
                .for_each(|tie| entries[tie] = shares[tie].map(|share| share * diagonal[shape.ties[tie][1] as usize]));
            shape.triangles(place, |first, second, between| {
                let [across, back] = entries[between];
                entries[second] =
                    [entries[second][0] + shares[first][0] * across, entries[second][1] + back * shares[first][1]];
                entries[first] =
                    [entries[first][0] + shares[second][0] * back, entries[first][1] + across * shares[second][1]];
            });
            diagonal[node] += shape.later.row(place).map(|tie| shares[tie][0] * entries[tie][1]).sum::<f64>();
        }
        diagonal.into_iter().map(|entry| 1.0 / entry).collect()
    }
}
