//! One exact step with next to nothing built: a Poisson-weighted sum of short explicit steps (uniformization).

use crate::graph::Lists;
use crate::matrix::{Pair, both};
use crate::memo::Start;
use crate::rates::PairRates;

/// Terms that weigh less than this are left out.
const NEGLIGIBLE: f64 = 1e-15;
/// A series over a longer time would underflow, and building a propagator is cheaper there in any case.
const LONGEST: f64 = 500.0;

/// The short step. Its rows are sorted by their length, which makes the loop over a row easy to predict.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    weights: Vec<f64>,
    minutes: f64,
    /// The node of each row, and the share of its air that stays.
    nodes: Vec<usize>,
    stays: Vec<Pair>,
    /// Each length, and how many rows have it.
    runs: Vec<(usize, usize)>,
    /// For each row in turn, the rows that its air comes from, and what share.
    inflows: Vec<(usize, f64)>,
}

impl Series {
    /// Roughly the multiplications in one step.
    pub fn cost(rates: &PairRates) -> f64 {
        let pace = rates.fastest();
        let terms = if pace > LONGEST {
            f64::INFINITY
        } else {
            pace + 9.0 * pace.sqrt() + 8.0
        };
        terms * (rates.flows().inflow.len() + 4 * rates.len()) as f64
    }

    pub fn new(rates: &PairRates) -> Self {
        let (pace, length) = (rates.fastest().max(1.0), |node: usize| {
            rates.flows().pattern.row(node).len()
        });
        let lengths = (0..rates.len()).map(length).max().unwrap_or(0) + 1;
        let by_length = Lists::new(lengths, (0..rates.len()).map(|node| (length(node), node)));
        let nodes: Vec<usize> = (0..lengths)
            .flat_map(|length| by_length.of(length))
            .copied()
            .collect();
        let mut rows = vec![0; nodes.len()];
        nodes
            .iter()
            .enumerate()
            .for_each(|(row, &node)| rows[node] = row);
        Self {
            weights: poisson(pace),
            minutes: 1.0 / pace,
            stays: nodes.iter().map(|&node| rates.stays(node, pace)).collect(),
            runs: (0..lengths)
                .map(|length| (length, by_length.of(length).len()))
                .filter(|run| run.1 > 0)
                .collect(),
            inflows: nodes
                .iter()
                .flat_map(|&node| rates.flows().row(node))
                .map(|(from, rate)| (rows[from], rate / pace))
                .collect(),
            nodes,
        }
    }

    pub fn step(&self, (x, sources): Start<'_>, out: &mut [Pair]) {
        let row = |(&node, &stays): (&usize, &Pair)| Row {
            stays,
            gain: sources[node].map(|rate| rate * self.minutes),
            sum: [0.0; 2],
        };
        let mut rows: Vec<Row> = self.nodes.iter().zip(&self.stays).map(row).collect();
        let mut term: Vec<Pair> = self.nodes.iter().map(|&node| x[node]).collect();
        let mut next = term.clone();
        for &weight in &self.weights {
            let (mut first, mut inflows) = (0, &self.inflows[..]);
            for &(length, count) in &self.runs {
                let (run, these) = (first..first + count, inflows);
                let ends = rows[run.clone()]
                    .iter_mut()
                    .zip(&term[run.clone()])
                    .zip(&mut next[run]);
                // Each usual length gets a loop of its own, which the compiler unrolls.
                match length {
                    2 => hop(2, ends, these, &term, weight),
                    3 => hop(3, ends, these, &term, weight),
                    4 => hop(4, ends, these, &term, weight),
                    _ => hop(length, ends, these, &term, weight),
                }
                (first, inflows) = (first + count, &inflows[length * count..]);
            }
            std::mem::swap(&mut term, &mut next);
        }
        self.nodes
            .iter()
            .zip(rows)
            .for_each(|(&node, row)| out[node] = row.sum);
    }
}

/// One node during a step.
struct Row {
    stays: Pair,
    /// From its sources, in one short step.
    gain: Pair,
    /// The weighted sum of its terms so far.
    sum: Pair,
}

/// Adds the present term of some rows to their sums, and works out their next. Each has `length` inflows.
#[inline(always)]
fn hop<'a>(
    length: usize,
    rows: impl Iterator<Item = ((&'a mut Row, &'a Pair), &'a mut Pair)>,
    mut inflows: &[(usize, f64)],
    term: &[Pair],
    weight: f64,
) {
    for ((row, own), next) in rows {
        let sources;
        (sources, inflows) = inflows.split_at(length);
        row.sum = both(|lane| row.sum[lane] + weight * own[lane]);
        let kept = both(|lane| row.gain[lane] + row.stays[lane] * own[lane]);
        *next = sources.iter().fold(kept, |sum, &(from, share)| {
            let there = term[from];
            [sum[0] + share * there[0], sum[1] + share * there[1]]
        });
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
