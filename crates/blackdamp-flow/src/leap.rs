//! Proving that nothing of note can happen inside a leap of many steps.
//!
//! With r the slopes now, x(t) = x + Ψ(t)·r. No entry of Ψ is negative and each only grows with t, so the falling
//! and rising parts of r bound the whole span.

use crate::lanes::{AT_REST, Lanes, PEAK_TOLERANCE};
use crate::matrix::{Pair, Scratch, add_product, both, lesser};
use crate::propagator::Propagator;
use crate::rates::PairRates;
use crate::tracer::Tracer;

/// How a pair of lanes is changing now.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trend {
    /// The falling part and the rising part of each node's slope, and the steepest of each.
    parts: [Scratch<Pair>; 2],
    steepest: [Pair; 2],
    /// The node that last ruled a leap out, and so is likeliest to rule out the next.
    obstacle: usize,
}

/// The least and the most that a node can hold in each lane.
type Range = [Pair; 2];

impl Lanes {
    /// Takes the slopes of the present state, which the other methods here need.
    pub fn find_trend(&mut self, rates: &PairRates) {
        let [Scratch(falls), Scratch(rises)] = &mut self.trend.parts;
        falls.resize(self.x.len(), [0.0; 2]);
        rises.resize(self.x.len(), [0.0; 2]);
        let mut steepest = [[0.0; 2]; 2];
        for (slope, (fall, rise)) in rates
            .slopes((&self.x, &self.sources))
            .zip(falls.iter_mut().zip(rises))
        {
            *fall = both(|lane| lesser(slope[lane], 0.0));
            *rise = both(|lane| slope[lane] - fall[lane]);
            steepest = [
                both(|lane| lesser(steepest[0][lane], fall[lane])),
                both(|lane| -lesser(-steepest[1][lane], -rise[lane])),
            ];
        }
        self.trend.steepest = steepest;
    }

    /// What a node can hold during a span.
    fn range(&self, span: &Propagator, node: usize) -> Range {
        let bound = |Scratch(part): &Scratch<Pair>| {
            let moved = span.pattern.dot(span.pattern.row(node), &span.psi, part);
            both(|lane| self.x[node][lane] + moved[lane])
        };
        [bound(&self.trend.parts[0]), bound(&self.trend.parts[1])]
    }

    /// Whether every value is sure to stay in its band and under the ceiling during a span of so many minutes.
    pub fn stays_in_bands(&mut self, tracers: &[Tracer], span: &Propagator, minutes: f64) -> bool {
        let (bands, [fall, rise]) = (
            self.tracers.map(|index| &tracers[index].bands),
            self.trend.steepest,
        );
        let leaves = |&node: &usize| {
            let is_inside = |[lowest, highest]: Range| {
                let in_lane = |lane: usize| {
                    let [low, high] = bands[lane][node];
                    ((lowest[lane] >= low) | (low <= 0.0))
                        & (highest[lane] <= high)
                        & (highest[lane] <= 1.0 + AT_REST)
                };
                in_lane(0) & in_lane(1)
            };
            // No value can move faster than the steepest slope, which settles most nodes at little cost.
            let rough = |slope: Pair| add_product(self.x[node], slope, [minutes; 2]);
            !is_inside([rough(fall), rough(rise)]) && !is_inside(self.range(span, node))
        };
        let nodes = self.x.len();
        let first = self.trend.obstacle.min(nodes);
        let obstacle = (first..nodes).chain(0..first).find(leaves);
        self.trend.obstacle = obstacle.unwrap_or(first);
        obstacle.is_none()
    }

    /// Whether [`Self::hides_nothing`] has anything to look at.
    pub fn could_hide(&self, tracers: &[Tracer]) -> bool {
        let keeps_peaks = |&index: &usize| !tracers[index].peaks.is_empty();
        !self.equations.held.is_empty() || self.tracers.iter().any(keeps_peaks)
    }

    /// Whether each held node stays pressed against the ceiling during a span, and no peak is hidden before `next`.
    pub fn hides_nothing(&self, tracers: &[Tracer], span: &Propagator, unheld: &PairRates) -> bool {
        self.members().iter().enumerate().all(|(lane, &index)| {
            let tracer = &tracers[index];
            let lowest = |node: usize| self.range(span, node)[0][lane];
            let stays_held =
                |&node: &u32| tracer.pressure(&unheld.0[lane], node as usize, lowest) > 0.0;
            let shows_peak = |&(node, peak): &(usize, f64)| {
                self.range(span, node)[1][lane] <= peak.max(self.next[node][lane]) + PEAK_TOLERANCE
            };
            tracer.held.iter().all(stays_held) && tracer.peaks.iter().all(shows_peak)
        })
    }
}
