//! A network's equations with the propagators built for them so far.

use crate::propagator::Propagator;
use crate::rates::Rates;

/// A network this small gets a propagator at once.
const SMALL: usize = 128;
/// A network this small gets the propagator's powers whenever they would be used.
const TINY: usize = 40;
/// Roughly the multiplications that a propagator takes to build, for each node.
const BUILD_COST: f64 = 8_000.0;
/// Powers of a propagator fill in, so they stop at this many entries.
const MOST_ENTRIES: usize = 1 << 21;
/// Different sets of held nodes that a small network remembers.
const REMEMBERED: usize = 32;

/// One set of equations, and its propagators for 1, 2, 4 and so on minutes.
#[derive(Clone, Debug)]
pub(crate) struct Stepper {
    pub held: Vec<u32>,
    pub rates: Rates,
    powers: Vec<Propagator>,
}

impl Stepper {
    /// The propagator for 2^`power` minutes.
    pub fn span(&mut self, power: u32) -> &Propagator {
        while self.powers.len() <= power as usize {
            let next = self.powers.last().map_or_else(|| Propagator::new(&self.rates), Propagator::doubled);
            self.powers.push(next);
        }
        &self.powers[power as usize]
    }

    /// Whether equations that have held for `age` steps deserve a propagator: the series is used until it has cost
    /// as much as building one. The answer must not depend on what is cached, or results would depend on it too.
    pub fn worth_storing(&self, age: u64) -> bool {
        let nodes = self.rates.len();
        nodes <= SMALL || age.saturating_add(1) as f64 * self.rates.series_cost() > BUILD_COST * nodes as f64
    }

    /// The highest power, up to `wanted`, that is worth building after `taken` steps in a row.
    pub fn affordable(&mut self, wanted: u32, taken: u64) -> u32 {
        if self.rates.len() <= TINY {
            return wanted;
        }
        let too_dear = |&power: &u32| {
            let span = self.span(power);
            let spent = taken as f64 * span.phi.len() as f64;
            span.phi.len() > MOST_ENTRIES || spent < span.doubling_cost()
        };
        (0..wanted).find(too_dear).unwrap_or(wanted)
    }
}

/// A network that tracers move through. It keeps its propagators, so it is worth keeping while the flows hold.
#[derive(Clone, Debug)]
pub struct Medium {
    steppers: Vec<Stepper>,
}

impl Medium {
    pub fn new(rates: Rates) -> Self {
        Self { steppers: vec![Stepper { held: Vec::new(), rates, powers: Vec::new() }] }
    }

    pub fn rates(&self) -> &Rates {
        &self.steppers[0].rates
    }

    /// The equations with the nodes in `held` kept as they are.
    pub(crate) fn holding(&mut self, held: &[u32]) -> &mut Stepper {
        let found = self.steppers.iter().position(|stepper| stepper.held == held);
        let index = found.unwrap_or_else(|| {
            if self.steppers.len() > if self.rates().len() <= SMALL { REMEMBERED } else { 1 } {
                self.steppers.remove(1);
            }
            self.steppers.push(Stepper { held: held.to_vec(), rates: self.rates().holding(held), powers: Vec::new() });
            self.steppers.len() - 1
        });
        &mut self.steppers[index]
    }

    /// Roughly the bytes that it holds, for bounding a cache.
    pub fn bytes(&self) -> usize {
        let entries = |stepper: &Stepper| stepper.powers.iter().map(|span| span.phi.len() + 8).sum::<usize>();
        self.steppers.iter().map(|stepper| 64 * stepper.rates.len() + 24 * entries(stepper)).sum()
    }
}
