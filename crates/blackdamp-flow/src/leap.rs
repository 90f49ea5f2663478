//! Proving that nothing of note can happen inside a leap of many steps.
//!
//! With r the slopes now, x(t) = x + Ψ(t)·r. No entry of Ψ is negative and each only grows with t, so the falling
//! and rising parts of r bound the whole span.

use crate::lanes::{AT_REST, Lanes, PEAK_TOLERANCE};
use crate::matrix::{Pair, Scratch, both, refill};
use crate::propagator::Propagator;
use crate::rates::Rates;
use crate::tracer::Tracer;

/// How a pair of lanes is changing now.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trend {
    slopes: Scratch<Pair>,
    /// For each lane, the falling and the rising part of each node's slope, and the steepest of each.
    parts: [Scratch<Pair>; 2],
    steepest: [Pair; 2],
    /// The lane and node that last ruled a leap out, and so are likeliest to rule out the next.
    obstacle: (usize, usize),
}

impl Lanes {
    /// Takes the slopes of the present state, which the other methods here need.
    pub fn find_trend(&mut self, rates: &Rates) {
        let members = self.members().len();
        let Trend {
            slopes,
            parts,
            steepest,
            ..
        } = &mut self.trend;
        refill(&mut slopes.0, rates.slopes((&self.x, &self.sources)));
        for lane in 0..members {
            let split = |slope: &Pair| {
                if slope[lane] < 0.0 {
                    [slope[lane], 0.0]
                } else {
                    [0.0, slope[lane]]
                }
            };
            refill(&mut parts[lane].0, slopes.0.iter().map(split));
            steepest[lane] = parts[lane].0.iter().fold([0.0; 2], |most: Pair, part| {
                [
                    if part[0] < most[0] { part[0] } else { most[0] },
                    if part[1] > most[1] { part[1] } else { most[1] },
                ]
            });
        }
    }

    /// The least and the most that a value can be during a span.
    fn range(&self, span: &Propagator, lane: usize, node: usize) -> Pair {
        let moved = span
            .pattern
            .dot(span.pattern.row(node), &span.psi, &self.trend.parts[lane].0);
        both(|side| self.x[node][lane] + moved[side])
    }

    /// Whether every value is sure to stay in its band and under the ceiling during a span of so many minutes.
    pub fn stays_in_bands(&mut self, tracers: &[Tracer], span: &Propagator, minutes: f64) -> bool {
        let (members, nodes) = (self.members().len(), self.x.len());
        let leaves = |&(lane, node): &(usize, usize)| {
            let [low, high] = tracers[self.tracers[lane]].bands[node];
            let is_inside = |range: Pair| {
                (range[0] >= low || low <= 0.0) && range[1] <= high && range[1] <= 1.0 + AT_REST
            };
            // No value can move faster than the steepest slope, which settles most nodes at little cost.
            let rough = both(|side| self.x[node][lane] + self.trend.steepest[lane][side] * minutes);
            !is_inside(rough) && !is_inside(self.range(span, lane, node))
        };
        let last = self.trend.obstacle;
        if last.0 < members && last.1 < nodes && leaves(&last) {
            return false;
        }
        for lane in 0..members {
            if let Some(obstacle) = (0..nodes).map(|node| (lane, node)).find(leaves) {
                self.trend.obstacle = obstacle;
                return false;
            }
        }
        true
    }

    /// Whether each held node stays pressed against the ceiling during a span, and no peak is hidden before `next`.
    pub fn hides_nothing(&self, tracers: &[Tracer], span: &Propagator, unheld: &Rates) -> bool {
        self.members().iter().enumerate().all(|(lane, &index)| {
            let tracer = &tracers[index];
            let lowest = |node: usize| self.range(span, lane, node)[0];
            let stays_held = |&node: &u32| tracer.pressure(unheld, node as usize, lowest) > 0.0;
            let shows_peak = |&(node, peak): &(usize, f64)| {
                self.range(span, lane, node)[1] <= peak.max(self.next[node][lane]) + PEAK_TOLERANCE
            };
            tracer.held.iter().all(stays_held) && tracer.peaks.iter().all(shows_peak)
        })
    }
}
