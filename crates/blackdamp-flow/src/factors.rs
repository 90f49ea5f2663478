//! Sparse elimination of a network's equations. Only positive terms are ever added, so nothing cancels.

use std::sync::Arc;

use crate::Rates;
use crate::matrix::{Pair, refill};
use crate::shape::Shape;

/// Stands in for no cleaning at all, so that a sealed part gives a huge answer rather than none.
const SEEPAGE: f64 = 1e-18;

/// The factors of −A, or of that plus a constant.
#[derive(Clone, Debug)]
pub struct Factors {
    pub(crate) shape: Arc<Shape>,
    /// For each place.
    inverse_pivots: Vec<f64>,
    /// For each tie, the inflow from the later place and the outflow into it, over the earlier one's pivot.
    shares: [Vec<f64>; 2],
}

impl Factors {
    pub fn new(rates: &Rates) -> Self {
        Self::shifted(rates, rates.shape(f64::INFINITY).expect("it has no limit").into(), SEEPAGE)
    }

    /// The factors of `shift` − A.
    pub(crate) fn shifted(rates: &Rates, shape: Arc<Shape>, shift: f64) -> Self {
        Self::of(shape, rates.inflow.iter().copied(), |node| rates.clean[node] + shift)
    }

    /// Takes the rate of each of the shape's flows, and the rate at which each node is cleaned.
    pub(crate) fn of(shape: Arc<Shape>, inflows: impl Iterator<Item = f64>, clean: impl Fn(usize) -> f64) -> Self {
        let (later, count) = (&shape.later, shape.nodes.len());
        let mut shares = vec![[0.0; 2]; later.columns.len()];
        shape.slots.iter().zip(inflows).for_each(|(&slot, rate)| shares.as_flattened_mut()[slot as usize] += rate);
        let mut clean: Vec<f64> = shape.nodes.iter().map(|&node| clean(node)).collect();
        let (mut pivots, mut gains) = (Vec::with_capacity(count), Vec::new());
        let eliminate = |place: usize, shares: &mut [Pair], clean: &mut [f64], pivots: &mut Vec<f64>| {
            let (far, shares) = (&later.columns[later.row(place)], &mut shares[later.row(place)]);
            pivots.push(clean[place] + shares.iter().map(|tie| tie[0]).sum::<f64>());
            let inverse = 1.0 / pivots[place];
            for (&far, share) in far.iter().zip(shares) {
                *share = share.map(|rate| rate * inverse);
                clean[far as usize] += share[1] * clean[place];
            }
        };
        while pivots.len() < count {
            // The places of a clique end in the same ties, so what they add to a later place is summed before it is
            // sorted into that place's ties.
            let clique = shape.clique(pivots.len());
            let ties = later.row(clique.start);
            eliminate(clique.start, &mut shares, &mut clean, &mut pivots);
            for first in ties.clone() {
                let rest = ties.end - first - 1;
                refill(&mut gains, std::iter::repeat_n([0.0; 2], rest));
                for (place, pivot) in (clique.start..).zip(&pivots[clique.start..]) {
                    let end = later.starts[place + 1] as usize;
                    let [from, into] = shares[end - rest - 1].map(|share| share * pivot);
                    for (gain, second) in gains.iter_mut().zip(&shares[end - rest..end]) {
                        *gain = [gain[0] + into * second[0], gain[1] + from * second[1]];
                    }
                }
                for (between, gain) in shape.bridging(first, ties.end).zip(&gains) {
                    shares[between] = [shares[between][0] + gain[0], shares[between][1] + gain[1]];
                }
                if pivots.len() < clique.end {
                    eliminate(pivots.len(), &mut shares, &mut clean, &mut pivots);
                }
            }
        }
        let shares = [0, 1].map(|side| shares.iter().map(|tie| tie[side]).collect());
        Self { inverse_pivots: pivots.into_iter().map(|pivot| 1.0 / pivot).collect(), shape, shares }
    }

    /// The x at which A·x + `sources` is zero, with no ceiling.
    pub fn solve(&self, sources: &[f64]) -> Vec<f64> {
        let mut x: Vec<Pair> = self.shape.nodes.iter().map(|&node| [sources[node]; 2]).collect();
        self.solve_by_place(&mut x);
        self.shape.places.iter().map(|&place| x[place][0]).collect()
    }

    pub(crate) fn solve_by_place(&self, x: &mut [Pair]) {
        let (later, [inward, outward]) = (&self.shape.later, &self.shares);
        for (place, inverse) in self.inverse_pivots.iter().enumerate() {
            let (own, ties) = (x[place], later.row(place));
            for (&far, share) in later.columns[ties.clone()].iter().zip(&outward[ties]) {
                let far = &mut x[far as usize];
                *far = [far[0] + share * own[0], far[1] + share * own[1]];
            }
            x[place] = own.map(|value| value * inverse);
        }
        for place in (0..self.inverse_pivots.len()).rev() {
            let ties = later.row(place);
            // The nearest place was worked out last, so it is added last.
            let terms = later.columns[ties.clone()].iter().zip(&inward[ties]).rev();
            x[place] = terms.fold(x[place], |sum, (&far, share)| {
                let far = x[far as usize];
                [sum[0] + share * far[0], sum[1] + share * far[1]]
            });
        }
    }

    /// For each node, the air changes a minute that would clean it as well as the whole network does.
    /// This is the inverse's diagonal, found by Takahashi's recurrence.
    pub fn purging_rates(&self) -> Vec<f64> {
        let (shape, [inward, outward]) = (&*self.shape, &self.shares);
        let shares: Vec<Pair> = inward.iter().zip(outward).map(|(&from, &into)| [from, into]).collect();
        // Beside each tie, the inverse's entries at [earlier, later] and [later, earlier].
        let (mut diagonal, mut entries) = (self.inverse_pivots.clone(), vec![[0.0; 2]; shares.len()]);
        for place in (0..diagonal.len()).rev() {
            let ties = shape.later.row(place);
            for tie in ties.clone() {
                entries[tie] = shares[tie].map(|share| share * diagonal[shape.later.columns[tie] as usize]);
            }
            for first in ties.clone() {
                for (second, between) in (first + 1..).zip(shape.bridging(first, ties.end)) {
                    let [across, back] = entries[between];
                    entries[second] =
                        [entries[second][0] + shares[first][0] * across, entries[second][1] + back * shares[first][1]];
                    entries[first] =
                        [entries[first][0] + shares[second][0] * back, entries[first][1] + across * shares[second][1]];
                }
            }
            diagonal[place] += ties.map(|tie| shares[tie][0] * entries[tie][1]).sum::<f64>();
        }
        shape.places.iter().map(|&place| 1.0 / diagonal[place]).collect()
    }
}
