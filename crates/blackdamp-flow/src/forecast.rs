//! The path of a large network over a long span, once its quickest transients have died away.
//!
//! With R = (I − γA)⁻¹ and W = I − R, the Laguerre polynomials' generating function gives
//! exp(tA) = R·Σ Lₖ(t/γ)·Wᵏ. W shrinks whatever changes slowly compared with γ, so a few sparse solves cover a span
//! that would take hundreds of steps. The size of the last term bounds the error, and a sum that does not shrink
//! enough is not used.

use std::sync::{Arc, OnceLock};

use crate::factors::PairFactors;
use crate::matrix::{Pair, refill};
use crate::memo::Start;
use crate::rates::PairRates;
use crate::shape::Shape;

/// The span in units of γ. Over a longer one the polynomials would magnify what the last forecast left over.
const SPAN: f64 = 12.0;
/// The most that L₀, L₁, L₂ and then any later polynomial comes to within the span.
const SWINGS: [f64; 4] = [1.0, 11.0, 49.0, 107.0];
const LAST_TERM: f64 = 5e-14;
const MOST_TERMS: usize = 64;
/// A forecast with no more terms than this could have had four times the γ.
const FEW_TERMS: usize = 16;

/// An expansion, and the steps that it covers. Copies share their memory.
#[derive(Clone, Debug)]
pub(crate) struct Forecast {
    start: u64,
    /// The last step that it covers.
    pub end: u64,
    expansion: Arc<Expansion>,
}

/// The terms of the sum from one state.
#[derive(Debug)]
pub(crate) struct Expansion {
    gamma: f64,
    /// The lists below are in its order.
    shape: Arc<Shape>,
    /// The state at the start, and then each Wᵏ·(x − x∞), end to end.
    terms: Vec<Pair>,
    /// The most that each value can change in a step.
    paces: Vec<Pair>,
    /// The state at the end of its span, by node, which every trial that shares it is likely to need.
    at_end: OnceLock<Vec<Pair>>,
}

/// L₀(s), L₁(s) and so on.
fn laguerre(s: f64) -> impl Iterator<Item = f64> {
    let next = move |&(k, before, now): &(f64, f64, f64)| {
        // Dividing apart from the recurrence lets the divisions overlap.
        let share = 1.0 / (k + 1.0);
        Some((
            k + 1.0,
            now,
            (2.0 * k + 1.0 - s) * share * now - k * share * before,
        ))
    };
    std::iter::successors(Some((0.0, 0.0, 1.0)), next).map(|(.., now)| now)
}

/// A spell in which only the equations have changed the values, and what it has shown about forecasting them.
#[derive(Clone, Debug)]
pub(crate) struct Calm {
    since: u64,
    next_try: u64,
    /// A sharp front that is blown along stays sharp, so its γ cannot grow with time.
    most_gamma: f64,
}

impl Calm {
    pub fn since(step: u64) -> Self {
        Self {
            since: step,
            next_try: step,
            most_gamma: f64::INFINITY,
        }
    }

    /// If a forecast is due, calls `attempt` with the γ to use. One must cover `least_steps` to be worth its cost.
    pub fn forecast(
        &mut self,
        step: u64,
        least_steps: u64,
        mut attempt: impl FnMut(f64) -> Option<Arc<Expansion>>,
    ) -> Option<Forecast> {
        let age = step - self.since;
        if age < least_steps || step < self.next_try {
            return None;
        }
        // A power of 4, so that few are ever factored.
        let mut gamma = self
            .most_gamma
            .min((1_u64 << ((age / 2).max(1).ilog2() & !1)) as f64 / 4.0);
        loop {
            match attempt(gamma) {
                Some(expansion) => {
                    self.most_gamma *= if expansion.count() <= FEW_TERMS {
                        4.0
                    } else {
                        1.0
                    };
                    return Some(Forecast {
                        start: step,
                        end: step + (SPAN * gamma) as u64,
                        expansion,
                    });
                }
                None if SPAN * gamma / 4.0 >= least_steps as f64 => gamma /= 4.0,
                None => break,
            }
            self.most_gamma = gamma;
        }
        self.next_try = step + age / 2;
        None
    }
}

impl Expansion {
    /// `factors` are those of 1/γ − A. It takes the memory of `terms`, unless it fails.
    pub fn new(
        (rates, factors): (&PairRates, &PairFactors),
        gamma: f64,
        (x, sources): Start<'_>,
        terms: &mut Vec<Pair>,
    ) -> Option<Self> {
        let (shape, count, share) = (&factors.shape, x.len(), 1.0 / gamma);
        let slopes: Vec<Pair> = rates.slopes((x, sources)).collect();
        let fall = |&node: &usize| slopes[node].map(|slope| -slope);
        let mut work: Vec<Pair> = shape.nodes.iter().map(fall).collect();
        factors.solve(&mut work);
        refill(
            terms,
            shape
                .nodes
                .iter()
                .map(|&node| x[node])
                .chain(work.iter().copied()),
        );
        // A value's slope is Σ Lₖ·termₖ/γ.
        let mut paces: Vec<Pair> = work
            .iter()
            .map(|term| term.map(|value| share * value.abs()))
            .collect();
        while !work
            .as_flattened()
            .iter()
            .all(|value| value.abs() <= LAST_TERM)
        {
            if terms.len() == MOST_TERMS * count {
                return None;
            }
            let swing = share * SWINGS[(terms.len() / count - 1).min(SWINGS.len() - 1)];
            factors.solve(&mut work);
            let last = terms[terms.len() - count..].as_flattened();
            for ((next, last), pace) in work
                .as_flattened_mut()
                .iter_mut()
                .zip(last)
                .zip(paces.as_flattened_mut())
            {
                *next = last - share * *next;
                *pace += swing * next.abs();
            }
            terms.extend_from_slice(&work);
        }
        Some(Self {
            gamma,
            shape: shape.clone(),
            terms: std::mem::take(terms),
            paces,
            at_end: OnceLock::new(),
        })
    }

    /// How many terms follow the state.
    fn count(&self) -> usize {
        self.terms.len() / self.paces.len() - 1
    }

    pub fn bytes(&self) -> usize {
        (self.terms.capacity() + 2 * self.paces.len()) * size_of::<Pair>()
    }
}

impl Forecast {
    /// Gives back its memory, unless that is shared.
    pub fn into_terms(self) -> Option<Vec<Pair>> {
        Arc::into_inner(self.expansion).map(|expansion| expansion.terms)
    }

    /// The weight of each term at a step.
    pub fn weights(&self, step: u64) -> impl Iterator<Item = f64> {
        let (s, last) = (
            (step - self.start) as f64 / self.expansion.gamma,
            self.expansion.count(),
        );
        // Taking the last polynomial as 0 makes the sum damp whatever it cannot follow.
        let mut before = 0.0;
        laguerre(s)
            .take(last)
            .chain([0.0])
            .map(move |now| now - std::mem::replace(&mut before, now))
    }

    pub fn pace(&self, node: usize) -> Pair {
        self.expansion.paces[self.expansion.shape.places[node]]
    }

    pub fn node(&self, weights: impl Iterator<Item = f64>, node: usize) -> Pair {
        let Expansion {
            shape,
            terms,
            paces,
            ..
        } = &*self.expansion;
        let terms = terms[shape.places[node]..].iter().step_by(paces.len());
        let add = |sum: Pair, (weight, term): (f64, &Pair)| {
            [sum[0] + weight * term[0], sum[1] + weight * term[1]]
        };
        weights.zip(terms).fold([0.0; 2], add)
    }

    /// Puts every node's values at a step in `out`.
    pub fn state(&self, step: u64, out: &mut [Pair]) {
        let at_end = Some(&self.expansion.at_end)
            .filter(|_| step == self.end && Arc::strong_count(&self.expansion) > 1);
        if let Some(known) = at_end.and_then(OnceLock::get) {
            return out.copy_from_slice(known);
        }
        self.add_up(step, out);
        if let Some(at_end) = at_end {
            at_end.get_or_init(|| out.to_vec());
        }
    }

    fn add_up(&self, step: u64, out: &mut [Pair]) {
        /// Small enough to stay in the nearest cache while every term is added.
        const BLOCK: usize = 512;
        let (weights, mut sums): (Vec<f64>, _) = (self.weights(step).collect(), Vec::new());
        let Expansion { shape, terms, .. } = &*self.expansion;
        for (block, nodes) in shape.nodes.chunks(BLOCK).enumerate() {
            refill(&mut sums, nodes.iter().map(|_| [0.0; 2]));
            // Four terms at a time, so that each sum is loaded and stored less often.
            for first in (0..weights.len()).step_by(4) {
                let weight: [f64; 4] =
                    std::array::from_fn(|k| weights.get(first + k).copied().unwrap_or(0.0));
                let [a, b, c, d] = std::array::from_fn(|k| {
                    terms[(first + k).min(weights.len() - 1) * out.len() + block * BLOCK..]
                        .as_flattened()
                });
                for ((((sum, a), b), c), d) in sums
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(a)
                    .zip(b)
                    .zip(c)
                    .zip(d)
                {
                    *sum += weight[0] * a + weight[1] * b + weight[2] * c + weight[3] * d;
                }
            }
            nodes
                .iter()
                .zip(&sums)
                .for_each(|(&node, &sum)| out[node] = sum);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_polynomial_swings_further_than_is_assumed() {
        for s in (0..=12_000).map(|at| SPAN * f64::from(at) / 12_000.0) {
            for (k, value) in laguerre(s).take(MOST_TERMS).enumerate() {
                assert!(
                    value.abs() <= SWINGS[k.min(3)] + 1e-9,
                    "L{k}({s}) is {value}"
                );
            }
        }
    }
}
