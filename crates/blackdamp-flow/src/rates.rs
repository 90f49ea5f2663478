//! The equations dx/dt = A·x + s of a network of well-mixed volumes.

use std::sync::Arc;

use crate::graph::Lists;
use crate::matrix::{Pair, Pattern, both};
use crate::memo::Start;
use crate::shape::Shape;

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
    fastest: f64,
}

impl Rates {
    /// Takes flows as `(from, to, cfm)`. A node past the last volume is the outside, whose air holds nothing.
    pub fn new(volumes_ft3: &[f64], flows: impl IntoIterator<Item = (usize, usize, f64)>) -> Self {
        let count = volumes_ft3.len();
        let inward = flows
            .into_iter()
            .filter(|&(_, to, cfm)| to < count && cfm > 0.0);
        let lists = Lists::new(
            count,
            inward.map(|(from, to, cfm)| (to, (from, cfm / volumes_ft3[to]))),
        );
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
        Self {
            pattern,
            inflow,
            clean,
            total,
            fastest,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.total.len()
    }

    pub(crate) fn row(&self, node: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.pattern
            .row(node)
            .map(|entry| (self.pattern.columns[entry] as usize, self.inflow[entry]))
    }

    /// `None` if elimination would take more than `budget` multiplications.
    pub(crate) fn shape(&self, budget: f64) -> Option<Arc<Shape>> {
        Shape::of(&self.pattern, budget)
    }

    /// The same network with the nodes in the sorted list `held` kept as they are.
    pub(crate) fn holding(&self, held: &[u32]) -> Self {
        Self::from_rows(self.len(), |node| {
            let free = held.binary_search(&(node as u32)).is_err();
            self.row(node)
                .chain([(self.len(), self.clean[node])])
                .filter(move |_| free)
        })
    }

    /// One row of A·x, with the node at `own` and each neighbour at `value`. Differences keep a level network at 0.
    pub(crate) fn slope(&self, node: usize, own: f64, value: impl Fn(usize) -> f64) -> f64 {
        self.row(node)
            .map(|(from, rate)| rate * (value(from) - own))
            .sum::<f64>()
            - self.clean[node] * own
    }
}

/// The equations of two lanes. They have the same flows, and may differ in how fast each node is cleaned.
#[derive(Clone, Debug)]
pub(crate) struct PairRates(pub [Arc<Rates>; 2]);

impl PairRates {
    /// For what the lanes have in common.
    pub fn flows(&self) -> &Rates {
        &self.0[0]
    }

    pub fn len(&self) -> usize {
        self.flows().len()
    }

    pub fn are_alike(&self) -> bool {
        Arc::ptr_eq(&self.0[0], &self.0[1])
    }

    /// The most air changes a minute at any node.
    pub fn fastest(&self) -> f64 {
        self.0[0].fastest.max(self.0[1].fastest)
    }

    pub fn clean(&self, node: usize) -> Pair {
        both(|lane| self.0[lane].clean[node])
    }

    /// The share of a node's air that stays in it for 1/`pace` of a minute, to first order.
    pub fn stays(&self, node: usize, pace: f64) -> Pair {
        both(|lane| 1.0 - self.0[lane].total[node] / pace)
    }

    /// The same networks with the nodes in the sorted list `held` kept as they are.
    pub fn holding(&self, held: &[u32]) -> Self {
        let first = Arc::new(self.0[0].holding(held));
        let second = if self.are_alike() {
            first.clone()
        } else {
            Arc::new(self.0[1].holding(held))
        };
        Self([first, second])
    }

    /// Every row of A·x + s, as [`Rates::slope`] gives it.
    pub fn slopes(&self, (x, sources): Start<'_>) -> impl Iterator<Item = Pair> {
        let [first, second] = &self.0;
        let own = x
            .iter()
            .zip(sources)
            .zip(first.clean.iter().zip(&second.clean));
        own.zip(first.pattern.spans())
            .map(move |(((own, source), clean), entries)| {
                let flows = first.pattern.columns[entries.clone()]
                    .iter()
                    .zip(&first.inflow[entries]);
                let inflow = flows.fold([0.0; 2], |sum, (&from, rate)| {
                    let there = x[from as usize];
                    both(|lane| sum[lane] + rate * (there[lane] - own[lane]))
                });
                let clean = [*clean.0, *clean.1];
                both(|lane| inflow[lane] - clean[lane] * own[lane] + source[lane])
            })
    }
}
