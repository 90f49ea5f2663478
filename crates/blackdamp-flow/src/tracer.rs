//! One thing that the air carries.

use crate::matrix::Pair;
use crate::rates::Rates;

/// The band of a node that nobody watches.
pub(crate) const UNBOUNDED: Pair = [f64::NEG_INFINITY, f64::INFINITY];

/// Something that the air carries, as a share from 0 to 1 of each node's air.
///
/// A node that starts a step at 1 and would rise further is held there; one that ends a step above 1 is set to 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tracer {
    /// Which of the medium's rates it moves by.
    pub kind: usize,
    /// Its pair of lanes and its place in that, if it could change when the tracers were last packed.
    pub lane: Option<(usize, usize)>,
    /// Out of date while it is in a lane.
    pub values: Vec<f64>,
    /// What each node gains in a minute.
    pub sources: Vec<f64>,
    /// For each node, the lowest and highest value that is not a crossing.
    pub bands: Vec<[f64; 2]>,
    /// The nodes whose highest value is wanted, sorted, with that value.
    pub peaks: Vec<(usize, f64)>,
    pub held: Vec<u32>,
    /// Steps taken by the series since its equations last changed.
    pub series_steps: u64,
}

impl Tracer {
    /// Adds empty, unwatched nodes until there are this many.
    pub fn grow(&mut self, nodes: usize) {
        self.values.resize(nodes, 0.0);
        self.sources.resize(nodes, 0.0);
        self.bands.resize(nodes, UNBOUNDED);
    }

    fn find_peak(&self, node: usize) -> Result<usize, usize> {
        self.peaks.binary_search_by_key(&node, |peak| peak.0)
    }

    /// Asks for a node's highest value to be kept.
    pub fn keep_peak(&mut self, node: usize) {
        if let Err(at) = self.find_peak(node) {
            self.peaks.insert(at, (node, 0.0));
        }
    }

    /// The highest value that a node has had at either end of a step, if that is being kept.
    pub fn peak(&self, node: usize) -> Option<f64> {
        self.find_peak(node).ok().map(|at| self.peaks[at].1)
    }

    pub fn raise_peak(&mut self, node: usize, value: f64) {
        if let Ok(at) = self.find_peak(node) {
            self.peaks[at].1 = self.peaks[at].1.max(value);
        }
    }

    /// How fast a node at the ceiling would rise, with each other node at `value`.
    pub fn pressure(&self, rates: &Rates, node: usize, value: impl Fn(usize) -> f64) -> f64 {
        rates.slope(node, 1.0, value) + self.sources[node]
    }

    /// Finds the nodes that press against the ceiling. Returns whether they are not those that were held.
    pub fn hold(&mut self, rates: &Rates, value: impl Fn(usize) -> f64) -> bool {
        if self.held.is_empty()
            && (0..self.sources.len()).fold(true, |all, node| all & (value(node) < 1.0))
        {
            return false;
        }
        let pressed =
            |&node: &usize| value(node) >= 1.0 && self.pressure(rates, node, &value) > 0.0;
        let held = (0..self.sources.len())
            .filter(pressed)
            .map(|node| node as u32);
        let changed = !held.clone().eq(self.held.iter().copied());
        if changed {
            (self.held, self.series_steps) = (held.collect(), 0);
        }
        changed
    }
}
