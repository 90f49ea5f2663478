//! The path of a large network over a long span, once its quick transients have died away.
//!
//! With R = (I − γA)⁻¹ and W = I − R, the Laguerre polynomials' generating function gives
//! exp(tA) = R·Σ Lₖ(t/γ)·Wᵏ. W shrinks whatever changes slowly compared with γ, so a few sparse solves cover a span
//! that would take hundreds of steps. The size of the last term bounds the error, and a sum that does not shrink
//! enough is not used.

use crate::Factors;
use crate::matrix::Pair;
use crate::rates::Rates;

/// The span in units of γ. Over a longer one the polynomials would magnify rounding errors.
const SPAN: u64 = 6;
const LAST_TERM: f64 = 1e-12;
const MOST_TERMS: usize = 48;

#[derive(Debug)]
pub(crate) struct Forecast {
    start: u64,
    /// The last step that it covers.
    pub end: u64,
    gamma: f64,
    /// The state at the start, and then each Wᵏ·(x − x∞).
    terms: Vec<Vec<Pair>>,
}

impl Forecast {
    /// The γ for equations that have held for `age` steps: a power of 4, times 2, so that few are ever factored.
    pub fn gamma(age: u64) -> u64 {
        2 << ((age / 16).max(1).ilog2() & !1)
    }

    /// `factors` are those of 1/γ − A.
    pub fn new(rates: &Rates, factors: &Factors, gamma: u64, start: u64, x: &[Pair], sources: &[Pair]) -> Option<Self> {
        let fall = |node: usize| {
            [0, 1].map(|lane| -rates.slope(node, x[node][lane], |from| x[from][lane]) - sources[node][lane])
        };
        let mut term: Vec<Pair> = (0..x.len()).map(fall).collect();
        factors.solve_pairs(&mut term);
        let (mut terms, share) = (vec![x.to_vec()], 1.0 / gamma as f64);
        while terms.len() < MOST_TERMS {
            let small = term.as_flattened().iter().all(|value| value.abs() <= LAST_TERM);
            let mut next = if small { Vec::new() } else { term.clone() };
            terms.push(term);
            if small {
                return Some(Self { start, end: start + SPAN * gamma, gamma: gamma as f64, terms });
            }
            factors.solve_pairs(&mut next);
            for (next, last) in next.as_flattened_mut().iter_mut().zip(terms[terms.len() - 1].as_flattened()) {
                *next = last - share * *next;
            }
            term = next;
        }
        None
    }

    /// The weight of each term at a step.
    pub fn weights(&self, step: u64) -> Vec<f64> {
        let (s, last) = ((step - self.start) as f64 / self.gamma, self.terms.len() - 1);
        let (mut weights, mut before, mut now) = (vec![1.0], 0.0, 1.0);
        for k in 0..last {
            // Taking the last polynomial as 0 makes the sum damp whatever it cannot follow.
            let next =
                if k + 1 == last { 0.0 } else { (((2 * k + 1) as f64 - s) * now - k as f64 * before) / (k + 1) as f64 };
            weights.push(next - now);
            (before, now) = (now, next);
        }
        weights
    }

    pub fn node(&self, weights: &[f64], node: usize) -> Pair {
        let add = |sum: Pair, (weight, term): (&f64, &Vec<Pair>)| {
            [sum[0] + weight * term[node][0], sum[1] + weight * term[node][1]]
        };
        weights.iter().zip(&self.terms).fold([0.0; 2], add)
    }

    pub fn state(&self, step: u64, out: &mut [Pair]) {
        /// Small enough to stay in the nearest cache while every term is added.
        const BLOCK: usize = 1024;
        let weights = self.weights(step);
        for (block, out) in out.as_flattened_mut().chunks_mut(BLOCK).enumerate() {
            out.fill(0.0);
            // Four terms at a time, so that each sum is loaded and stored less often.
            for first in (0..weights.len()).step_by(4) {
                let weight: [f64; 4] = std::array::from_fn(|k| weights.get(first + k).copied().unwrap_or(0.0));
                let [a, b, c, d] = std::array::from_fn(|k| {
                    &self.terms[(first + k).min(weights.len() - 1)].as_flattened()[block * BLOCK..]
                });
                for ((((sum, a), b), c), d) in out.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *sum += weight[0] * a + weight[1] * b + weight[2] * c + weight[3] * d;
                }
            }
        }
    }
}
