//! The air over the water: which rooms share theirs, and what pressure it is under.

use super::{Bubbles, Pool, Waterworks};
use crate::graph;

/// Pressures that differ by less than this share are the same.
const SAME: f64 = 1e-9;
/// Air may have to bubble through several rooms in a row. What is left after this many goes on in the next step.
const MOST_SWEEPS: usize = 8;

/// The sets of rooms that share their air. The set that holds the outside is open, and each other is a pocket.
pub(super) struct Pockets {
    /// A label for each place, and the label of the open set.
    pub label: Vec<usize>,
    pub open: usize,
    /// By label, the space that the air has, and what it would fill in the open.
    pub space_ft3: Vec<f64>,
    amount_ft3: Vec<f64>,
    /// The places from and to which air can bubble between two sets.
    bubbling: Vec<(usize, usize)>,
}

/// Each gate that water covers at only one end, as the places from and to which air can bubble.
fn bubbling(works: &Waterworks) -> impl Iterator<Item = (usize, usize)> {
    works
        .gates
        .iter()
        .filter(|gate| gate.passes_air)
        .filter_map(|gate| {
            let [first, second] = gate.ends;
            match [0, 1].map(|side| works.covers(gate, side)) {
                [false, true] => Some((first, second)),
                [true, false] => Some((second, first)),
                _ => None,
            }
        })
}

impl Pockets {
    /// `also` are further pairs of places that share their air.
    fn joined_by(works: &Waterworks, also: impl Iterator<Item = (usize, usize)>) -> Self {
        let places = works.pools.len();
        let clear = works.gates.iter().filter(|gate| works.is_clear(gate));
        // A room with no air is open too, so that air which bubbles into it has escaped.
        let unconfined = (0..places).filter(|&place| {
            works.air_ft3(place).is_none()
                || works.pools[place].is_some_and(|pool| pool.is_ventilated)
        });
        let ties = clear
            .map(|gate| gate.ends.into())
            .chain(unconfined.map(|place| (place, places)));
        let label = graph::groups(places + 1, ties.chain(also));
        let bubbling = bubbling(works)
            .filter(|&(from, to)| label[from] != label[to])
            .collect();
        let mut pockets = Self {
            open: label[places],
            label,
            space_ft3: Vec::new(),
            amount_ft3: Vec::new(),
            bubbling,
        };
        pockets.space_ft3 = pockets.totals(works, |_| 1.0);
        pockets.amount_ft3 = pockets.totals(works, |pool| pool.squeeze);
        pockets
    }

    /// By label, the sum of each room's space for air times a figure. It is never quite 0.
    fn totals(&self, works: &Waterworks, times: impl Fn(&Pool) -> f64) -> Vec<f64> {
        let mut totals = vec![1e-30; self.label.len()];
        for (place, pool) in works.pools.iter().enumerate() {
            if let Some((pool, ft3)) = pool.as_ref().zip(works.air_ft3(place)) {
                totals[self.label[place]] += ft3 * times(pool);
            }
        }
        totals
    }

    /// The pockets as they now are.
    pub fn of(works: &Waterworks) -> Self {
        Self::joined_by(works, std::iter::empty())
    }

    /// The pockets as they will act in the coming step: one that can bubble into another is part of it.
    pub fn for_step(works: &Waterworks) -> Self {
        let squeeze = |place: usize| works.pools[place].map_or(1.0, |pool| pool.squeeze);
        Self::joined_by(
            works,
            bubbling(works).filter(|&(from, to)| squeeze(from) >= squeeze(to) * (1.0 - SAME)),
        )
    }

    /// A set's pressure in atmospheres.
    pub fn squeeze(&self, label: usize) -> f64 {
        if label == self.open {
            1.0
        } else {
            self.amount_ft3[label] / self.space_ft3[label]
        }
    }

    /// Whether a set's air is squeezed at all.
    pub fn is_pressed(&self, label: usize) -> bool {
        self.squeeze(label) > 1.0 + SAME
    }

    /// Fits their air to the space that the water now leaves it, by Boyle's law, and lets what can bubble away do so.
    pub fn settle(&mut self, works: &mut Waterworks, bubbles: &mut Vec<Bubbles>) {
        self.space_ft3 = self.totals(works, |_| 1.0);
        for _ in 0..MOST_SWEEPS {
            let before = bubbles.len();
            for &(from, to) in &self.bubbling {
                let [source, sink] = [from, to].map(|place| self.label[place]);
                let excess = self.squeeze(source) - self.squeeze(sink);
                if excess > SAME {
                    let per_ft3 = |label: usize| {
                        if label == self.open {
                            0.0
                        } else {
                            1.0 / self.space_ft3[label]
                        }
                    };
                    let ft3 = excess / (per_ft3(source) + per_ft3(sink));
                    self.amount_ft3[source] -= ft3;
                    self.amount_ft3[sink] += ft3;
                    bubbles.push(Bubbles { from, to, ft3 });
                }
            }
            if bubbles.len() == before {
                break;
            }
        }
        for (pool, &label) in works.pools.iter_mut().zip(&self.label) {
            if let Some(pool) = pool {
                pool.squeeze = if pool.is_flooded(works.least_gap_ft) {
                    1.0
                } else {
                    self.squeeze(label).max(1.0)
                };
            }
        }
    }
}
