//! A network's equations with the propagators built for them so far.

use std::sync::{Arc, OnceLock};

use crate::factors::PairFactors;
use crate::forecast::Expansion;
use crate::matrix::Pair;
use crate::medium::Equations;
use crate::memo::{Memo, Recall, Start};
use crate::propagator::Propagator;
use crate::rates::PairRates;
use crate::series::Series;
use crate::shape::Shape;

/// A network this small gets a propagator at once.
const SMALL: usize = 32;
/// A network this small gets the propagator's powers whenever they would be used.
const TINY: usize = 24;
/// A larger network than this keeps only what it is using, to save memory.
pub(crate) const LARGE: usize = 512;
/// Roughly the multiplications that a propagator takes to build, for each node.
const BUILD_COST: f64 = 100_000.0;
/// The same for a first forecast.
const FORECAST_COST: f64 = 1000.0;
/// The steps by a propagator that cost as much as a forecast.
const STORED_STEPS: u64 = 8;
/// The most multiplications to spend on factors, for each node.
const MOST_FACTOR_COST: f64 = 20_000.0;

/// One set of equations, and its propagators for 1, 2, 4 and so on minutes.
#[derive(Debug)]
pub(crate) struct Stepper {
    pub equations: Equations,
    pub rates: PairRates,
    series: Option<Series>,
    powers: Vec<Propagator>,
    shape: OnceLock<Option<Arc<Shape>>>,
    factors: Vec<(f64, PairFactors)>,
    steps: Memo<Vec<Pair>>,
    expansions: Memo<Option<Arc<Expansion>>>,
}

impl Stepper {
    pub fn new(equations: Equations, rates: PairRates) -> Self {
        Self {
            equations,
            rates,
            series: None,
            powers: Vec::new(),
            shape: OnceLock::new(),
            factors: Vec::new(),
            steps: Memo::default(),
            expansions: Memo::default(),
        }
    }

    /// Takes one step by the series.
    pub fn step(&mut self, start: Start<'_>, out: &mut [Pair]) {
        let repeated = match self.steps.recall(start, 0.0) {
            Recall::Answer(next) => return out.copy_from_slice(next),
            Recall::Repeated(fingerprint) => Some(fingerprint),
            Recall::New => None,
        };
        let series = self.series.get_or_insert_with(|| Series::new(&self.rates));
        series.step(start, out);
        if let Some(fingerprint) = repeated {
            self.steps
                .keep(fingerprint, start, 0.0, out.to_vec(), size_of_val(out));
        }
    }

    /// The terms of a forecast with this γ, if they converge. New ones may take the memory of `spare`.
    pub fn expand(
        &mut self,
        start: Start<'_>,
        gamma: f64,
        spare: &mut Vec<Pair>,
    ) -> Option<Arc<Expansion>> {
        let repeated = match self.expansions.recall(start, gamma) {
            Recall::Answer(expansion) => return expansion.clone(),
            Recall::Repeated(fingerprint) => Some(fingerprint),
            Recall::New => None,
        };
        let expansion = Expansion::new(self.shifted(gamma)?, gamma, start, spare).map(Arc::new);
        if let Some(fingerprint) = repeated {
            let bytes = expansion.as_deref().map_or(0, Expansion::bytes);
            self.expansions
                .keep(fingerprint, start, gamma, expansion.clone(), bytes);
        }
        expansion
    }

    /// The propagator for 2^`power` minutes.
    pub fn span(&mut self, power: u32) -> &Propagator {
        while self.powers.len() <= power as usize {
            let next = self
                .powers
                .last()
                .map_or_else(|| Propagator::new(&self.rates), Propagator::doubled);
            self.powers.push(next);
        }
        &self.powers[power as usize]
    }

    /// Roughly the bytes that it holds.
    pub fn bytes(&self) -> usize {
        let entries: usize = self.powers.iter().map(|span| span.phi.len() + 8).sum();
        (128 + 320 * self.factors.len()) * self.rates.len() + 40 * entries
    }

    /// Whether to use a propagator after `series_steps` steps by the series, which is used until it has cost as much
    /// as building one. The answer must not depend on what is cached, or results would depend on it too.
    pub fn worth_storing(&self, series_steps: u64, restless: bool) -> bool {
        let nodes = self.rates.len();
        nodes <= if restless { TINY } else { SMALL }
            || (series_steps + 1) as f64 * Series::cost(&self.rates) > BUILD_COST * nodes as f64
    }

    /// A forecast is tried once the steps with nothing changed have cost as much as one would.
    pub fn steps_before_forecast(&self, stored: bool) -> u64 {
        let by_series =
            || (FORECAST_COST * self.rates.len() as f64 / Series::cost(&self.rates)).ceil() as u64;
        if stored {
            STORED_STEPS
        } else {
            by_series().max(2)
        }
    }

    /// Whether it is small enough to leap by the propagator's powers, which fill in.
    pub fn leaps(&self) -> bool {
        self.rates.len() <= TINY
    }

    /// Its rates and the factors of 1/γ − A, unless those would fill in too much.
    fn shifted(&mut self, gamma: f64) -> Option<(&PairRates, &PairFactors)> {
        let budget = MOST_FACTOR_COST * self.rates.len() as f64;
        let shape = self
            .shape
            .get_or_init(|| self.rates.flows().shape(budget))
            .as_ref()?;
        if !self.factors.iter().any(|known| known.0 == gamma) {
            let last = self.factors.pop_if(|_| self.rates.len() > LARGE);
            let mut factors = last.map_or_else(|| PairFactors::blank(shape.clone()), |last| last.1);
            factors.shift(&self.rates, 1.0 / gamma);
            self.factors.push((gamma, factors));
        }
        Some((
            &self.rates,
            &self.factors.iter().find(|known| known.0 == gamma)?.1,
        ))
    }
}
