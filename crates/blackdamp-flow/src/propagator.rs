//! A stored span of time, x' = Φ·x + Ψ·s, built by scaling and squaring.
//!
//! Every entry is a sum of positive terms, so small ones keep their relative precision however stiff the network.

use crate::matrix::{Pair, Pattern, RowSum};
use crate::rates::Rates;
use crate::series::poisson;

/// Entries of a one-minute Φ below this are folded into the diagonal.
const SMALLEST_ENTRY: f64 = 1e-13;

#[derive(Clone, Debug)]
pub(crate) struct Propagator {
    pub pattern: Pattern,
    pub phi: Vec<f64>,
    pub psi: Vec<f64>,
    /// The share of each node's air that came from nowhere: what its row of Φ lacks of 1.
    cleaned: Vec<f64>,
    minutes: f64,
}

impl Propagator {
    /// The propagator for one minute.
    pub fn new(rates: &Rates) -> Self {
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
    fn short(rates: &Rates, pace: f64, minutes: f64) -> Self {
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
        let mut reached: Vec<(u32, f64)> = Vec::new();
        for node in 0..count {
            reached.clear();
            reached.push((node as u32, 1.0));
            let mut cleaned = 0.0;
            for (&weight, &stay) in weights.iter().zip(&stays) {
                for &(at, share) in &reached {
                    row.add(at, [weight * share, stay * share]);
                    cleaned += stay * share * rates.clean[at as usize];
                    if share * stay * pace > faint {
                        hop.add(at, [share * (1.0 - rates.total[at as usize] / pace), 0.0]);
                        for (from, rate) in rates.row(at as usize) {
                            hop.add(from as u32, [share * rate / pace, 0.0]);
                        }
                    }
                }
                reached.clear();
                hop.drain(|at, [share, _]| reached.push((at, share)));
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
                row.add(via, [0.0, self.psi[entry]]);
                cleaned += share * self.cleaned[via as usize];
                let range = self.pattern.row(via as usize);
                let values = self.phi[range.clone()].iter().zip(&self.psi[range.clone()]);
                for (&column, (phi, psi)) in self.pattern.columns[range].iter().zip(values) {
                    row.add(column, [share * phi, share * psi]);
                }
            }
            span.push_row(&mut row, cleaned);
        }
        span
    }

    fn push_row(&mut self, row: &mut RowSum, cleaned: f64) {
        let node = self.pattern.rows() as u32;
        // Later squarings multiply what a short span drops, so it drops less.
        let smallest = SMALLEST_ENTRY * self.minutes.min(1.0);
        let (mut own, mut others): (Pair, f64) = ([0.0; 2], cleaned);
        row.drain(|column, [phi, psi]| {
            if column == node || phi.max(psi / self.minutes) < smallest {
                own = [own[0] + phi, own[1] + psi];
            } else {
                others += phi;
                self.pattern.columns.push(column);
                self.phi.push(phi);
                self.psi.push(psi);
            }
        });
        // Squaring would double a row's rounding error each time; making the row sum to 1 removes it.
        let first = self.pattern.starts[node as usize] as usize;
        let sum = own[0] + others;
        self.phi[first..].iter_mut().for_each(|phi| *phi /= sum);
        self.pattern.columns.push(node);
        self.phi.push(own[0] / sum);
        self.psi.push(own[1]);
        self.cleaned.push(cleaned / sum);
        self.pattern.end_row();
    }
}
