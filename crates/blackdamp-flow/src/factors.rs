//! Sparse elimination of a network's equations. Only positive terms are ever added, so nothing cancels.

use std::sync::Arc;

use num_complex::ComplexFloat;

use crate::Rates;
use crate::matrix::{Pair, Sparse, refill};
use crate::shape::Shape;

/// Stands in for no cleaning at all, so that a sealed part gives a huge answer rather than none.
const SEEPAGE: f64 = 1e-18;
/// A flow this much slower than every node's cleaning has no say. Far-apart nodes of a large network are tied only by
/// such flows, so leaving them out keeps the work in proportion to its size.
const TOO_SLOW: f64 = 1e-14;

/// The factors of −A, or of that plus a constant.
#[derive(Clone, Debug)]
pub struct Factors {
    pub(crate) shape: Arc<Shape>,
    /// For each place.
    inverse_pivots: Vec<f64>,
    /// For each tie, the inflow from the later place and the outflow into it, over the earlier one's pivot.
    shares: Vec<Pair>,
    /// The inflows and the outflows that are not zero, packed for solving.
    packed: [Sparse; 2],
}

impl Factors {
    pub fn new(rates: &Rates) -> Self {
        let mut factors = Self::blank(rates.shape(f64::INFINITY).expect("it has no limit"));
        factors.shift(rates, SEEPAGE);
        factors
    }

    /// Becomes the factors of other rates. That is quicker if they have the same flows as `last`, whose factors these are.
    pub fn renew(&mut self, last: &Rates, rates: &Rates) {
        if last.pattern == rates.pattern {
            self.shift(rates, SEEPAGE);
        } else {
            *self = Self::new(rates);
        }
    }

    pub(crate) fn blank(shape: Arc<Shape>) -> Self {
        Self {
            shape,
            inverse_pivots: Vec::new(),
            shares: Vec::new(),
            packed: Default::default(),
        }
    }

    /// Becomes the factors of `shift` − A.
    pub(crate) fn shift(&mut self, rates: &Rates, shift: f64) {
        let Self {
            shape,
            inverse_pivots,
            shares,
            packed,
        } = self;
        eliminate(shape, rates, shift, inverse_pivots, shares);
        for (side, packed) in packed.iter_mut().enumerate() {
            packed.keep_nonzero(&shape.later, |tie| shares[tie][side]);
        }
    }

    /// The x at which A·x + `sources` is zero, with no ceiling.
    pub fn solve(&self, sources: &[f64]) -> Vec<f64> {
        let mut x: Vec<Pair> = self
            .shape
            .nodes
            .iter()
            .map(|&node| [sources[node]; 2])
            .collect();
        self.solve_by_place(&mut x);
        self.shape.places.iter().map(|&place| x[place][0]).collect()
    }

    /// For each node, how much a source there adds to the steady state's sum with these `weights`: the adjoint solution.
    pub fn solve_adjoint(&self, weights: &[f64]) -> Vec<f64> {
        let [inward, outward] = &self.packed;
        let mut x: Vec<f64> = self.shape.nodes.iter().map(|&node| weights[node]).collect();
        for (place, (ties, inverse)) in inward.rows().zip(&self.inverse_pivots).enumerate() {
            let own = x[place];
            ties.for_each(|(far, share)| x[far] += share * own);
            x[place] = own * inverse;
        }
        for (place, ties) in outward.rows().enumerate().rev() {
            x[place] = ties.fold(x[place], |sum, (far, share)| sum + share * x[far]);
        }
        self.shape.places.iter().map(|&place| x[place]).collect()
    }

    pub(crate) fn solve_by_place(&self, x: &mut [Pair]) {
        let [inward, outward] = &self.packed;
        for (place, (ties, inverse)) in outward.rows().zip(&self.inverse_pivots).enumerate() {
            let own = x[place];
            for (far, share) in ties {
                x[far] = [x[far][0] + share * own[0], x[far][1] + share * own[1]];
            }
            x[place] = own.map(|value| value * inverse);
        }
        for (place, ties) in inward.rows().enumerate().rev() {
            // The nearest place was worked out last, so it is added last.
            let add = |sum: Pair, (far, share): (usize, f64)| {
                [sum[0] + share * x[far][0], sum[1] + share * x[far][1]]
            };
            x[place] = ties.rev().fold(x[place], add);
        }
    }

    /// For each node, the air changes a minute that would clean it as well as the whole network does.
    pub fn purging_rates(&self) -> Vec<f64> {
        inverse_diagonal(&self.shape, &self.inverse_pivots, &self.shares)
            .map(f64::recip)
            .collect()
    }
}

/// Factors `shift` − A into the `inverse_pivots` and `shares` that [`Factors`] describes. The shift may be complex.
pub(crate) fn eliminate<T: ComplexFloat<Real = f64> + From<f64>>(
    shape: &Shape,
    rates: &Rates,
    shift: T,
    inverse_pivots: &mut Vec<T>,
    shares: &mut Vec<[T; 2]>,
) {
    let later = &shape.later;
    refill(
        shares,
        std::iter::repeat_n([T::zero(); 2], later.columns.len()),
    );
    for (&slot, &rate) in shape.slots.iter().zip(&rates.inflow) {
        let share = &mut shares.as_flattened_mut()[slot as usize];
        *share = *share + rate.into();
    }
    let mut clean: Vec<T> = shape
        .nodes
        .iter()
        .map(|&node| shift + rates.clean[node].into())
        .collect();
    inverse_pivots.clear();
    for (place, ties) in later.spans().enumerate() {
        let inverse = (clean[place]
            + shares[ties.clone()]
                .iter()
                .fold(T::zero(), |sum, tie| sum + tie[0]))
        .recip();
        for first in ties.clone() {
            let matters = |rate: T| rate.l1_norm() > TOO_SLOW * shift.re();
            let [from, into] = shares[first].map(|rate| {
                if matters(rate) {
                    rate * inverse
                } else {
                    T::zero()
                }
            });
            shares[first] = [from, into];
            if !(from.is_zero() && into.is_zero()) {
                let far = later.columns[first] as usize;
                clean[far] = clean[far] + into * clean[place];
                for (second, between) in (first + 1..).zip(shape.bridging(first, ties.end)) {
                    let (rates, sum) = (shares[second], &mut shares[between]);
                    *sum = [sum[0] + into * rates[0], sum[1] + from * rates[1]];
                }
            }
        }
        inverse_pivots.push(inverse);
    }
}

/// Each node's entry on the diagonal of the inverse of what was factored, by Takahashi's recurrence.
pub(crate) fn inverse_diagonal<T: ComplexFloat>(
    shape: &Shape,
    inverse_pivots: &[T],
    shares: &[[T; 2]],
) -> impl Iterator<Item = T> {
    // Beside each tie, the inverse's entries at [earlier, later] and [later, earlier].
    let (mut diagonal, mut entries) = (inverse_pivots.to_vec(), vec![[T::zero(); 2]; shares.len()]);
    for place in (0..diagonal.len()).rev() {
        let ties = shape.later.row(place);
        for tie in ties.clone() {
            entries[tie] =
                shares[tie].map(|share| share * diagonal[shape.later.columns[tie] as usize]);
        }
        for first in ties.clone() {
            let (share, mut entry) = (shares[first], entries[first]);
            for (second, between) in (first + 1..).zip(shape.bridging(first, ties.end)) {
                let [across, back] = entries[between];
                entries[second] = [
                    entries[second][0] + share[0] * across,
                    entries[second][1] + back * share[1],
                ];
                entry = [
                    entry[0] + shares[second][0] * back,
                    entry[1] + across * shares[second][1],
                ];
            }
            entries[first] = entry;
        }
        diagonal[place] = ties.fold(diagonal[place], |sum, tie| {
            sum + shares[tie][0] * entries[tie][1]
        });
    }
    shape.places.iter().map(move |&place| diagonal[place])
}
