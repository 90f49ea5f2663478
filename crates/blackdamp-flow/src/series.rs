//! One exact step with next to nothing built: a Poisson-weighted sum of short explicit steps (uniformization).

use crate::graph::Lists;
use crate::matrix::Pair;
use crate::rates::Rates;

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
    stays: Vec<f64>,
    /// Each length, and how many rows have it.
    runs: Vec<(usize, usize)>,
    /// For each row in turn, the rows that its air comes from, and what share.
    inflows: Vec<(usize, f64)>,
}

impl Series {
    /// Roughly the multiplications in one step.
    pub fn cost(rates: &Rates) -> f64 {
        let pace = rates.fastest();
        let terms = if pace > LONGEST {
            f64::INFINITY
        } else {
            pace + 9.0 * pace.sqrt() + 8.0
        };
        terms * (rates.inflow.len() + 4 * rates.len()) as f64
    }

    pub fn new(rates: &Rates) -> Self {
        let (pace, length) = (rates.fastest().max(1.0), |node: usize| {
            rates.pattern.row(node).len()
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
            stays: nodes
                .iter()
                .map(|&node| 1.0 - rates.total[node] / pace)
                .collect(),
            runs: (0..lengths)
                .map(|length| (length, by_length.of(length).len()))
                .filter(|run| run.1 > 0)
                .collect(),
            inflows: nodes
                .iter()
                .flat_map(|&node| rates.row(node))
                .map(|(from, rate)| (rows[from], rate / pace))
                .collect(),
            nodes,
        }
    }

    pub fn step(&self, x: &[Pair], sources: &[Pair], out: &mut [Pair]) {
        let gains: Vec<Pair> = self
            .nodes
            .iter()
            .map(|&node| sources[node].map(|rate| rate * self.minutes))
            .collect();
        let mut term: Vec<Pair> = self.nodes.iter().map(|&node| x[node]).collect();
        let (mut next, mut sums) = (term.clone(), vec![[0.0; 2]; term.len()]);
        for weight in &self.weights {
            let (mut first, mut inflows) = (0, &self.inflows[..]);
            for &(length, count) in &self.runs {
                let run = first..first + count;
                let own = term[run.clone()]
                    .iter()
                    .zip(&self.stays[run.clone()])
                    .zip(&gains[run.clone()]);
                for ((next, sum), ((own, stays), gain)) in
                    next[run.clone()].iter_mut().zip(&mut sums[run]).zip(own)
                {
                    let row;
                    (row, inflows) = inflows.split_at(length);
                    let add = |sum: Pair, &(from, share): &(usize, f64)| {
                        [
                            sum[0] + share * term[from][0],
                            sum[1] + share * term[from][1],
                        ]
                    };
                    *sum = [sum[0] + weight * own[0], sum[1] + weight * own[1]];
                    *next = row
                        .iter()
                        .fold([gain[0] + stays * own[0], gain[1] + stays * own[1]], add);
                }
                first += count;
            }
            std::mem::swap(&mut term, &mut next);
        }
        self.nodes
            .iter()
            .zip(sums)
            .for_each(|(&node, sum)| out[node] = sum);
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
