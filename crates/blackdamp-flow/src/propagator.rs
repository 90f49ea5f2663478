//! A stored span of time, x' = Φ·x + Ψ·s, built by scaling and squaring.
//!
//! Every entry is a sum of positive terms, so small ones keep their relative precision however stiff the network.

use crate::matrix::{Pair, Pattern, RowSum, add_product, both};
use crate::rates::PairRates;
use crate::series::poisson;

/// Entries of a one-minute Φ below this are folded into the diagonal.
const SMALLEST_ENTRY: f64 = 1e-13;

const NONE: Pair = [0.0; 2];
const ALL: Pair = [1.0; 2];

#[derive(Clone, Debug)]
pub(crate) struct Propagator {
    pub pattern: Pattern,
    pub phi: Vec<Pair>,
    pub psi: Vec<Pair>,
    /// The share of each node's air that came from nowhere: what its row of Φ lacks of 1.
    cleaned: Vec<Pair>,
    minutes: f64,
}

impl Propagator {
    /// The propagator for one minute.
    pub fn new(rates: &PairRates) -> Self {
        let (mut minutes, pace) = (1.0, rates.fastest().max(1e-3));
        while pace * minutes > 1.0 {
            minutes /= 2.0;
        }
        let mut span = Self::short(rates, pace, minutes);
        while span.minutes < 1.0 {
            span = span.doubled();
        }
        span
    }

    fn empty(rows: usize, entries: usize, minutes: f64) -> Self {
        let (phi, psi) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        Self {
            pattern: Pattern::with_capacity(rows, entries),
            phi,
            psi,
            cleaned: Vec::with_capacity(rows),
            minutes,
        }
    }

    /// Follows each node's air backwards through a Poisson number of hops, at most about one being expected.
    fn short(rates: &PairRates, pace: f64, minutes: f64) -> Self {
        let count = rates.len();
        let weights = poisson(pace * minutes);
        // The time spent having made k hops is the chance of making more than k, over the pace.
        let mut stays = vec![0.0; weights.len()];
        for hops in (1..weights.len()).rev() {
            stays[hops - 1] = stays[hops] + weights[hops] / pace;
        }
        let faint = 1e-3 * SMALLEST_ENTRY * minutes;
        let mut span = Self::empty(count, 16 * count, minutes);
        let (mut row, mut hop) = (RowSum::new(count), RowSum::new(count));
        let mut reached: Vec<(u32, Pair)> = Vec::new();
        for node in 0..count {
            reached.clear();
            reached.push((node as u32, ALL));
            let mut cleaned = NONE;
            for (&weight, &stay) in weights.iter().zip(&stays) {
                for &(at, share) in &reached {
                    row.add(at, share, [[weight; 2], [stay; 2]]);
                    cleaned = add_product(
                        cleaned,
                        both(|lane| stay * share[lane]),
                        rates.clean(at as usize),
                    );
                    if share[0].max(share[1]) * stay * pace > faint {
                        hop.add(at, share, [rates.stays(at as usize, pace)]);
                        for (from, rate) in rates.flows().row(at as usize) {
                            hop.add(from as u32, share, [[rate / pace; 2]]);
                        }
                    }
                }
                reached.clear();
                hop.drain(|at, [share]| reached.push((at, share)));
            }
            span.push_row(&mut row, cleaned);
        }
        span
    }

    /// The propagator for twice the time: Φ·Φ, and Ψ + Φ·Ψ.
    pub fn doubled(&self) -> Self {
        let count = self.pattern.rows();
        let mut span = Self::empty(count, self.phi.len() * 3 / 2, 2.0 * self.minutes);
        let mut row = RowSum::new(count);
        for node in 0..count {
            let mut cleaned = self.cleaned[node];
            for entry in self.pattern.row(node) {
                let (via, share) = (self.pattern.columns[entry], self.phi[entry]);
                row.add(via, ALL, [NONE, self.psi[entry]]);
                if share == NONE {
                    continue;
                }
                cleaned = add_product(cleaned, share, self.cleaned[via as usize]);
                let range = self.pattern.row(via as usize);
                let values = self.phi[range.clone()].iter().zip(&self.psi[range.clone()]);
                for (&column, (&phi, &psi)) in self.pattern.columns[range].iter().zip(values) {
                    row.add(column, share, [phi, psi]);
                }
            }
            span.push_row(&mut row, cleaned);
        }
        span
    }

    /// `row` must have its diagonal entry.
    fn push_row(&mut self, row: &mut RowSum<2>, cleaned: Pair) {
        let (node, first) = (self.pattern.rows() as u32, self.phi.len());
        // Later squarings multiply what a short span drops, so it drops less.
        let smallest = SMALLEST_ENTRY * self.minutes.min(1.0);
        let is_dense = row.fill_if_dense();
        let (mut own_phi, mut own_psi, mut sum, mut diagonal) = (NONE, NONE, cleaned, first);
        row.drain(|column, [phi, psi]| {
            sum = add_product(sum, ALL, phi);
            let is_faint =
                |lane: usize| phi[lane] < smallest && psi[lane] < smallest * self.minutes;
            let is_folded = column == node || (is_faint(0) && is_faint(1));
            if is_folded {
                (own_phi, own_psi) = (
                    add_product(own_phi, ALL, phi),
                    add_product(own_psi, ALL, psi),
                );
            }
            if column == node {
                diagonal = self.phi.len();
            }
            if !is_folded || is_dense || column == node {
                self.pattern.columns.push(column);
                self.phi.push(if is_folded { NONE } else { phi });
                self.psi.push(if is_folded { NONE } else { psi });
            }
        });
        (self.phi[diagonal], self.psi[diagonal]) = (own_phi, own_psi);
        // Squaring would double a row's rounding error each time; making the row sum to 1 removes it.
        let scaled = |value: Pair| both(|lane| value[lane] / sum[lane]);
        self.phi[first..]
            .iter_mut()
            .for_each(|phi| *phi = scaled(*phi));
        self.cleaned.push(scaled(cleaned));
        self.pattern.end_row();
    }
}
