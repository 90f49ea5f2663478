//! A network that tracers move through, with all that has been built for moving them.

use std::sync::Arc;

use crate::rates::{PairRates, Rates};
use crate::stepper::{LARGE, Stepper};

/// Different sets of held nodes that a network remembers for each pair of kinds. A large one remembers one.
const REMEMBERED: usize = 32;

/// Which of a medium's equations a pair of lanes moves by.
#[derive(Clone, Debug, Default)]
pub(crate) struct Equations {
    /// The kind of tracer in each lane.
    pub kinds: [usize; 2],
    /// The nodes that are kept at the ceiling, in order.
    pub held: Vec<u32>,
}

/// These lists are mostly empty, and `==` calls `memcmp`, which some processors take very long over for an empty one.
pub(crate) fn same_nodes(a: &[u32], b: &[u32]) -> bool {
    a.iter().eq(b)
}

impl PartialEq for Equations {
    fn eq(&self, other: &Self) -> bool {
        self.kinds == other.kinds && same_nodes(&self.held, &other.held)
    }
}

/// A network that tracers move through. It keeps its propagators, so it is worth keeping while the flows hold.
#[derive(Debug)]
pub struct Medium {
    kinds: Vec<Arc<Rates>>,
    steppers: Vec<Stepper>,
}

impl Medium {
    /// Takes the rates for each kind of tracer. They may differ only in their flows from the outside.
    pub fn new(kinds: impl IntoIterator<Item = Rates>) -> Self {
        let kinds: Vec<_> = kinds.into_iter().map(Arc::new).collect();
        debug_assert!(kinds.iter().all(|rates| rates.inflow == kinds[0].inflow));
        Self {
            kinds,
            steppers: Vec::new(),
        }
    }

    /// How many nodes it has.
    pub(crate) fn len(&self) -> usize {
        self.kinds[0].len()
    }

    pub(crate) fn rates(&self, kind: usize) -> &Rates {
        &self.kinds[kind]
    }

    #[inline]
    pub(crate) fn stepper(&mut self, equations: &Equations) -> &mut Stepper {
        let known = self
            .steppers
            .iter()
            .position(|stepper| stepper.equations == *equations);
        let at = known.unwrap_or_else(|| self.add(equations));
        &mut self.steppers[at]
    }

    /// The rates of each lane as they are when nothing is held.
    pub(crate) fn unheld(&self, equations: &Equations) -> PairRates {
        PairRates(equations.kinds.map(|kind| self.kinds[kind].clone()))
    }

    fn add(&mut self, equations: &Equations) -> usize {
        let mut rates = self.unheld(equations);
        if !equations.held.is_empty() {
            rates = rates.holding(&equations.held);
            let is_rival = |stepper: &Stepper| {
                stepper.equations.kinds == equations.kinds && !stepper.equations.held.is_empty()
            };
            let most = if self.len() <= LARGE { REMEMBERED } else { 1 };
            if self
                .steppers
                .iter()
                .filter(|stepper| is_rival(stepper))
                .count()
                >= most
                && let Some(oldest) = self.steppers.iter().position(is_rival)
            {
                self.steppers.remove(oldest);
            }
        }
        self.steppers.push(Stepper::new(equations.clone(), rates));
        self.steppers.len() - 1
    }

    /// Roughly the bytes that it holds, for bounding a cache.
    pub fn bytes(&self) -> usize {
        64 * self.kinds.len() * self.len() + self.steppers.iter().map(Stepper::bytes).sum::<usize>()
    }
}
