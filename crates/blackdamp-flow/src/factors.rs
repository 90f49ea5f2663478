//! Sparse elimination of a network's equations. Only positive terms are ever added, so nothing cancels.

use std::sync::Arc;

use num_complex::ComplexFloat;

use crate::matrix::{Pair, Sparse, add_product, both, refill};
use crate::rates::{PairRates, Rates};
use crate::shape::Shape;

/// Stands in for no cleaning at all, so that a sealed part gives a huge answer rather than none.
const SEEPAGE: f64 = 1e-18;
/// A flow this much slower than every node's cleaning has no say. Far-apart nodes of a large network are tied only by
/// such flows, so leaving them out keeps the work in proportion to its size.
const TOO_SLOW: f64 = 1e-14;
/// The two sides of a tie.
const INWARD: usize = 0;
const OUTWARD: usize = 1;

/// The factors of −A.
#[derive(Clone, Debug)]
pub struct Factors {
    pub(crate) shape: Arc<Shape>,
    elimination: Elimination<f64>,
}

/// The factors of a constant less A.
#[derive(Clone, Debug, Default)]
pub(crate) struct Elimination<T> {
    /// For each place.
    inverse_pivots: Vec<T>,
    /// For each tie, the inflow from the later place and the outflow into it, over the earlier one's pivot.
    shares: Vec<[T; 2]>,
}

impl Factors {
    pub fn new(rates: &Rates) -> Self {
        let shape = rates.shape(f64::INFINITY).expect("it has no limit");
        let mut elimination = Elimination::default();
        elimination.factor(&shape, rates, SEEPAGE);
        Self { shape, elimination }
    }

    /// A place's ties, each as the later place and the two shares.
    fn ties(&self, place: usize) -> impl DoubleEndedIterator<Item = (usize, Pair)> {
        let (later, ties) = (&self.shape.later.columns, self.shape.later.row(place));
        let shares = &self.elimination.shares[ties.clone()];
        later[ties]
            .iter()
            .zip(shares)
            .map(|(&far, &shares)| (far as usize, shares))
    }

    /// Substitutes forward with the shares on one `side`, and back with those on the other.
    fn substitute(&self, right: &[f64], side: usize) -> Vec<f64> {
        let mut x: Vec<f64> = self.shape.nodes.iter().map(|&node| right[node]).collect();
        for (place, inverse) in self.elimination.inverse_pivots.iter().enumerate() {
            let own = x[place];
            self.ties(place)
                .for_each(|(far, shares)| x[far] += shares[side] * own);
            x[place] = own * inverse;
        }
        for place in (0..x.len()).rev() {
            x[place] = self.ties(place).rev().fold(x[place], |sum, (far, shares)| {
                sum + shares[1 - side] * x[far]
            });
        }
        self.shape.places.iter().map(|&place| x[place]).collect()
    }

    /// The x at which A·x + `sources` is zero, with no ceiling.
    pub fn solve(&self, sources: &[f64]) -> Vec<f64> {
        self.substitute(sources, OUTWARD)
    }

    /// For each node, how much a source there adds to the steady state's sum with these `weights`: the adjoint solution.
    pub fn solve_adjoint(&self, weights: &[f64]) -> Vec<f64> {
        self.substitute(weights, INWARD)
    }

    /// For each node, the air changes a minute that would clean it as well as the whole network does.
    pub fn purging_rates(&self) -> Vec<f64> {
        self.elimination
            .inverse_diagonal(&self.shape)
            .map(f64::recip)
            .collect()
    }
}

/// The factors of a constant less A for two lanes, packed to be solved many times.
#[derive(Debug)]
pub(crate) struct PairFactors {
    pub shape: Arc<Shape>,
    inverse_pivots: Vec<Pair>,
    /// The inflows and the outflows that are not zero.
    packed: [Sparse; 2],
}

impl PairFactors {
    pub fn blank(shape: Arc<Shape>) -> Self {
        Self {
            shape,
            inverse_pivots: Vec::new(),
            packed: Default::default(),
        }
    }

    /// Becomes the factors of `shift` − A.
    pub fn shift(&mut self, rates: &PairRates, shift: f64) {
        let factor = |rates: &Rates| {
            let mut elimination = Elimination::default();
            elimination.factor(&self.shape, rates, shift);
            elimination
        };
        let (first, second) = (
            factor(&rates.0[0]),
            (!rates.are_alike()).then(|| factor(&rates.0[1])),
        );
        let second = second.as_ref().unwrap_or(&first);
        let pivots = first.inverse_pivots.iter().zip(&second.inverse_pivots);
        refill(&mut self.inverse_pivots, pivots.map(|(&a, &b)| [a, b]));
        for (side, packed) in self.packed.iter_mut().enumerate() {
            packed.keep_nonzero(&self.shape.later, |tie| {
                [first.shares[tie][side], second.shares[tie][side]]
            });
        }
    }

    /// Solves in place. `x` is in the order of the shape's places.
    pub fn solve(&self, x: &mut [Pair]) {
        let ties = self.packed[OUTWARD].rows();
        for (place, (ties, inverse)) in ties.zip(&self.inverse_pivots).enumerate() {
            let own = x[place];
            for (far, share) in ties {
                x[far] = add_product(x[far], share, own);
            }
            x[place] = both(|lane| own[lane] * inverse[lane]);
        }
        for (place, ties) in self.packed[INWARD].rows().enumerate().rev() {
            // The nearest place was worked out last, so it is added last.
            x[place] = ties.rev().fold(x[place], |sum, (far, share)| {
                add_product(sum, share, x[far])
            });
        }
    }
}

impl<T: ComplexFloat<Real = f64> + From<f64>> Elimination<T> {
    /// Becomes the factors of `shift` − A. The shift may be complex.
    pub fn factor(&mut self, shape: &Shape, rates: &Rates, shift: T) {
        let Self {
            inverse_pivots,
            shares,
        } = self;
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
    pub fn inverse_diagonal(&self, shape: &Shape) -> impl Iterator<Item = T> {
        let Self {
            inverse_pivots,
            shares,
        } = self;
        // Beside each tie, the inverse's entries at [earlier, later] and [later, earlier].
        let (mut diagonal, mut entries) =
            (inverse_pivots.to_vec(), vec![[T::zero(); 2]; shares.len()]);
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
}
