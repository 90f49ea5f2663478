//! The equations dx/dt = A·x + s of a network of well-mixed volumes.

use crate::graph::Lists;
use crate::matrix::{Pair, Pattern};
use crate::shape::Shape;

/// Terms of a series that weigh less than this are left out.
pub(crate) const NEGLIGIBLE: f64 = 1e-15;
/// A series over a longer time would underflow, and building a propagator is cheaper there in any case.
const LONGEST_SERIES: f64 = 500.0;

/// The matrix A: how fast each volume's air is replaced, and by whose.
#[derive(Clone, Debug)]
pub struct Rates {
    pub(crate) pattern: Pattern,
    /// Air changes a minute from each neighbour.
    pub(crate) inflow: Vec<f64>,
    /// Air changes a minute by air that holds nothing.
    pub(crate) clean: Vec<f64>,
    /// All air changes a minute: the negated diagonal.
    pub(crate) total: Vec<f64>,
    /// The row of each entry.
    rows: Vec<u32>,
    fastest: f64,
}

impl Rates {
    /// Takes flows as `(from, to, cfm)`. A node past the last volume is the outside, whose air holds nothing.
    pub fn new(volumes_ft3: &[f64], flows: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        let count = volumes_ft3.len();
        let inward = flows.into_iter().filter(|&(_, to, cfm)| to < count && cfm > 0.0);
        let lists = Lists::new(count, inward.map(|(from, to, cfm)| (to, (from, cfm / volumes_ft3[to]))));
        Self::from_rows(count, |node| lists.of(node).iter().copied())
    }

    fn from_rows<I: Iterator<Item = (usize, f64)>>(count: usize, row: impl Fn(usize) -> I) -> Self {
        let mut pattern = Pattern::with_capacity(count, 3 * count);
        let (mut inflow, mut clean, mut total) = (Vec::new(), vec![0.0; count], vec![0.0; count]);
        for node in 0..count {
            for (from, rate) in row(node) {
                total[node] += rate;
                if from < count {
                    pattern.columns.push(from as u32);
                    inflow.push(rate);
                } else {
                    clean[node] += rate;
                }
            }
            pattern.end_row();
        }
        let fastest = total.iter().copied().fold(0.0, f64::max);
        let rows = pattern.row_of_each_entry();
        Self { pattern, inflow, clean, total, rows, fastest }
    }

    pub(crate) fn len(&self) -> usize {
        self.total.len()
    }

    pub(crate) fn fastest(&self) -> f64 {
        self.fastest
    }

    pub(crate) fn row(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        self.pattern.row(node).map(|entry| (self.pattern.columns[entry] as usize, self.inflow[entry]))
    }

    /// `None` if elimination would take more than `budget` multiplications.
    pub(crate) fn shape(&self, budget: f64) -> Option<Shape> {
        let flows = self.rows.iter().zip(&self.pattern.columns).map(|(&to, &from)| [to as usize, from as usize]);
        Shape::new(self.len(), flows, budget)
    }

    /// The same network with the nodes in the sorted list `held` kept as they are.
    pub(crate) fn holding(&self, held: &[u32]) -> Self {
        Self::from_rows(self.len(), |node| {
            let free = held.binary_search(&(node as u32)).is_err();
            self.row(node).chain([(self.len(), self.clean[node])]).filter(move |_| free)
        })
    }

    /// One row of A·x, with the node at `own` and each neighbour at `value`. Differences keep a level network at 0.
    pub(crate) fn slope(&self, node: usize, own: f64, value: impl Fn(usize) -> f64) -> f64 {
        self.row(node).map(|(from, rate)| rate * (value(from) - own)).sum::<f64>() - self.clean[node] * own
    }

    /// Adds `scale` times what flows into each node. Rows here are too short for a loop of their own to pay.
    pub(crate) fn add_inflows(&self, x: &[Pair], scale: f64, sums: &mut [Pair]) {
        for ((&to, &from), rate) in self.rows.iter().zip(&self.pattern.columns).zip(&self.inflow) {
            let (share, from, sum) = (rate * scale, x[from as usize], &mut sums[to as usize]);
            *sum = [sum[0] + share * from[0], sum[1] + share * from[1]];
        }
    }

    /// Roughly the multiplications in one [`Self::series_step`].
    pub(crate) fn series_cost(&self) -> f64 {
        if self.fastest > LONGEST_SERIES {
            return f64::INFINITY;
        }
        (self.fastest + 9.0 * self.fastest.sqrt() + 8.0) * (self.inflow.len() + 4 * self.len()) as f64
    }

    /// One exact step with nothing stored: a Poisson-weighted sum of short explicit steps (uniformization).
    pub(crate) fn series_step(&self, x: &[Pair], sources: &[Pair], out: &mut [Pair]) {
        let pace = self.fastest.max(1.0);
        let (mut term, mut next) = (x.to_vec(), x.to_vec());
        out.fill([0.0; 2]);
        let hop = 1.0 / pace;
        for weight in poisson(pace) {
            for ((((next, out), own), source), total) in
                next.iter_mut().zip(&mut *out).zip(&term).zip(sources).zip(&self.total)
            {
                *out = [out[0] + weight * own[0], out[1] + weight * own[1]];
                *next = [0, 1].map(|lane| own[lane] + hop * (source[lane] - total * own[lane]));
            }
            self.add_inflows(&term, hop, &mut next);
            std::mem::swap(&mut term, &mut next);
        }
    }
}

/// The Poisson probabilities of 0, 1, 2 and so on, until they no longer matter.
pub(crate) fn poisson(mean: f64) -> Vec<f64> {
    let mut weights = vec![libm::exp(-mean)];
    loop {
        let count = weights.len() as f64;
        let next = weights[weights.len() - 1] * mean / count;
        if count > mean && next < NEGLIGIBLE * mean.min(1.0) {
            return weights;
        }
        weights.push(next);
    }
}
