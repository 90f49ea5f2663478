//! Up to two tracers that are held at the same nodes, interleaved, and the ways of advancing them.

use crate::forecast::{Calm, Forecast};
use crate::leap::Trend;
use crate::matrix::{Pair, Scratch, both, lesser, refill};
use crate::medium::{Equations, Medium};
use crate::stepper::Stepper;
use crate::tracer::Tracer;

/// Smaller values become zero, because arithmetic on subnormal numbers is slow.
const TRACE: f64 = 1e-30;
/// A leap may hide a peak this much higher than the one recorded.
pub(crate) const PEAK_TOLERANCE: f64 = 1e-10;
/// A value above this has really passed the ceiling, and not by rounding.
const OVER_CEILING: f64 = 1.0 + 2e-11;
/// A tracer that can move no further than this in the time left is at rest.
pub(crate) const AT_REST: f64 = 1e-13;
const NO_STEP: u64 = u64::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lanes {
    /// The same tracer twice, if there is only one.
    pub tracers: [usize; 2],
    /// The tracers that it is about to be given.
    pub wanted: [usize; 2],
    pub equations: Equations,
    /// Whether a step uses a stored propagator, and not the series.
    pub stored: bool,
    /// The present values, unless `behind`.
    pub x: Vec<Pair>,
    /// The values that a step or leap would lead to.
    pub next: Vec<Pair>,
    /// The values before the last step, unless that went along the forecast.
    before: Vec<Pair>,
    /// The present step, if the last one went along the forecast.
    along: Option<u64>,
    /// Whether steps have gone along the forecast since `x` was worked out.
    behind: bool,
    /// Whether the ceiling had a say in `next`.
    capped: bool,
    pub sources: Vec<Pair>,
    /// Ψ·s for spans of 1, 2, 4 and so on minutes, end to end, with a bit for each that has been worked out.
    gains: Vec<Pair>,
    known_gains: u64,
    calm: Option<Calm>,
    forecast: Option<Forecast>,
    /// The memory of the last forecast, which is large.
    spare: Scratch<Pair>,
    /// The weights of the forecast's terms at some step.
    weights: (u64, Vec<f64>),
    pub trend: Trend,
}

fn tidy(value: f64) -> f64 {
    if value < TRACE {
        0.0
    } else if value > 1.0 {
        1.0
    } else {
        value
    }
}

#[inline(always)]
fn is_within(values: &Pair, first: &[f64; 2], second: &[f64; 2]) -> bool {
    (values[0] >= first[0])
        & (values[0] <= first[1])
        & (values[1] >= second[0])
        & (values[1] <= second[1])
}

impl Lanes {
    pub fn members(&self) -> &[usize] {
        &self.tracers[..if self.tracers[0] == self.tracers[1] {
            1
        } else {
            2
        }]
    }

    /// Forgets all that was worked out for the present equations.
    pub fn disturb(&mut self) {
        (self.calm, self.forecast, self.known_gains) = (None, None, 0);
    }

    /// Takes up its tracers' values and sources, keeping what was worked out if they are as it left them.
    pub fn load(&mut self, [a, b]: [&Tracer; 2], step: u64) {
        self.equations.kinds = [a.kind, b.kind];
        self.equations.held.clone_from(&a.held);
        // A caller that keeps 1 − x rounds the values a little.
        let kept = |ours: &[Pair], a: &[f64], b: &[f64], within: f64| {
            let same = |all, ((ours, a), b): ((&Pair, &f64), &f64)| {
                all & ((ours[0] - a).abs() <= within) & ((ours[1] - b).abs() <= within)
            };
            ours.len() == a.len() && ours.iter().zip(a).zip(b).fold(true, same)
        };
        // A held node's sources have no say, so a change in them is no change.
        let held = a.held.iter().map(|&node| node as usize);
        self.sources.resize(a.sources.len(), [0.0; 2]);
        held.clone()
            .for_each(|node| self.sources[node] = [a.sources[node], b.sources[node]]);
        if !(kept(&self.sources, &a.sources, &b.sources, 0.0)
            && kept(&self.x, &a.values, &b.values, f64::EPSILON))
        {
            self.disturb();
            refill(
                &mut self.sources,
                a.sources.iter().zip(&b.sources).map(|(&a, &b)| [a, b]),
            );
        }
        held.for_each(|node| self.sources[node] = [0.0; 2]);
        refill(
            &mut self.x,
            a.values.iter().zip(&b.values).map(|(&a, &b)| [a, b]),
        );
        self.next.resize(self.x.len(), [0.0; 2]);
        self.before.resize(self.x.len(), [0.0; 2]);
        self.calm.get_or_insert(Calm::since(step));
    }

    /// Whether its steps should use a stored propagator from now on.
    pub fn worth_storing(&self, tracers: &[Tracer], medium: &mut Medium, restless: bool) -> bool {
        let [first, second] = self.tracers.map(|index| tracers[index].series_steps);
        medium
            .stepper(&self.equations)
            .worth_storing(first.max(second), restless)
    }

    #[cfg(test)]
    pub fn is_foreseen(&self) -> bool {
        self.forecast.is_some()
    }

    /// Makes a forecast if one is due. Returns the steps from `step` that one covers.
    pub fn foresee(&mut self, stepper: &mut Stepper, step: u64) -> u64 {
        let old = self.forecast.take_if(|forecast| forecast.end <= step);
        if let Some(terms) = old.and_then(Forecast::into_terms) {
            self.spare.0 = terms;
        }
        if let Some(calm) = &mut self.calm
            && self.forecast.is_none()
            && !stepper.leaps()
        {
            self.forecast =
                calm.forecast(step, stepper.steps_before_forecast(self.stored), |gamma| {
                    stepper.expand((&self.x, &self.sources), gamma, &mut self.spare.0)
                });
            (self.along, self.weights.0) = (None, NO_STEP);
        }
        self.forecast
            .as_ref()
            .map_or(0, |forecast| forecast.end - step)
    }

    /// The steps for which the forecast is sure to keep each held node pressed against the ceiling.
    pub fn steps_held(&self, tracers: &[Tracer], medium: &Medium) -> u64 {
        let Some(forecast) = &self.forecast else {
            return 0;
        };
        let steps = |lane: usize, node: usize| {
            let rates = medium.rates(self.equations.kinds[lane]);
            let pressure =
                tracers[self.tracers[lane]].pressure(rates, node, |from| self.x[from][lane]);
            let easing: f64 = rates
                .row(node)
                .map(|(from, rate)| rate * forecast.pace(from)[lane])
                .sum();
            // Holding is decided at the start of a step, so the first is always safe.
            (pressure / (easing + f64::MIN_POSITIVE) + 1.0) as u64
        };
        let held = self.equations.held.iter().map(|&node| node as usize);
        held.map(|node| steps(0, node).min(steps(1, node)).max(1))
            .min()
            .unwrap_or(u64::MAX)
    }

    /// Puts the state after `minutes` from `step` in `next`. Without a forecast, `minutes` is a power of two.
    /// Returns whether that took the series.
    pub fn try_span(&mut self, stepper: &mut Stepper, step: u64, minutes: u64) -> bool {
        let Self {
            x,
            next,
            sources,
            gains,
            ..
        } = self;
        let power = minutes.ilog2();
        match &self.forecast {
            Some(forecast) => forecast.state(step + minutes, next),
            None if self.stored => {
                let span = stepper.span(power);
                let first = power as usize * x.len();
                gains.resize(gains.len().max(first + x.len()), [0.0; 2]);
                let gain = &mut gains[first..];
                if self.known_gains >> power & 1 == 0 {
                    self.known_gains |= 1 << power;
                    span.pattern
                        .multiply(&span.psi, sources, |node, sum| gain[node] = sum);
                }
                let add_gain = |node: usize, sum: Pair| {
                    next[node] = [sum[0] + gain[node][0], sum[1] + gain[node][1]]
                };
                span.pattern.multiply(&span.phi, x, add_gain);
            }
            None => stepper.step((x, sources), next),
        }
        let over = |value: &mut f64| std::mem::replace(value, tidy(*value)) > OVER_CEILING;
        self.capped = next
            .as_flattened_mut()
            .iter_mut()
            .fold(false, |any, value| any | over(value));
        stepper
            .equations
            .held
            .iter()
            .for_each(|&node| next[node as usize] = [1.0; 2]);
        !self.stored && self.forecast.is_none()
    }

    /// Makes `next` the present.
    pub fn accept(&mut self, tracers: &mut [Tracer]) {
        std::mem::swap(&mut self.before, &mut self.x);
        std::mem::swap(&mut self.x, &mut self.next);
        self.along = None;
        self.raise_all_peaks(tracers);
        if self.capped {
            // The equations alone know nothing of the ceiling.
            (self.calm, self.forecast) = (None, None);
        }
    }

    fn raise_all_peaks(&self, tracers: &mut [Tracer]) {
        for (lane, &index) in self.members().iter().enumerate() {
            tracers[index]
                .peaks
                .iter_mut()
                .for_each(|(node, peak)| *peak = peak.max(self.x[*node][lane]));
        }
    }

    /// Goes along the forecast to `step`, without working out any node.
    pub fn move_along(&mut self, step: u64) {
        (self.along, self.behind) = (Some(step), true);
        self.weigh(step);
    }

    fn weigh(&mut self, step: u64) {
        let forecast = self.forecast.as_ref().expect("only a forecast is followed");
        if std::mem::replace(&mut self.weights.0, step) != step {
            refill(&mut self.weights.1, forecast.weights(step));
        }
    }

    /// A node's values at a step of the forecast.
    fn foreseen(&self, forecast: &Forecast, step: u64, node: usize) -> Pair {
        let [first, second] = if self.weights.0 == step {
            forecast.node(self.weights.1.iter().copied(), node)
        } else {
            forecast.node(forecast.weights(step), node)
        };
        [tidy(first), tidy(second)]
    }

    /// Brings `x` up to `step`, which is the present.
    pub fn catch_up(&mut self, tracers: &mut [Tracer], step: u64) {
        if let Some(forecast) = self.forecast.as_ref().filter(|_| self.behind) {
            forecast.state(step, &mut self.x);
            self.x
                .as_flattened_mut()
                .iter_mut()
                .for_each(|value| *value = tidy(*value));
            self.raise_all_peaks(tracers);
            self.behind = false;
        }
    }

    pub fn value(&self, node: usize) -> Pair {
        match (&self.forecast, self.along) {
            (Some(forecast), Some(step)) if self.behind => self.foreseen(forecast, step, node),
            _ => self.x[node],
        }
    }

    pub fn previous(&self, node: usize) -> Pair {
        match (&self.forecast, self.along) {
            (Some(forecast), Some(step)) => self.foreseen(forecast, step - 1, node),
            _ => self.before[node],
        }
    }

    pub fn ends_in_bands(&self, tracers: &[Tracer], node: usize) -> bool {
        let band = |lane: usize| &tracers[self.tracers[lane]].bands[node];
        is_within(&self.next[node], band(0), band(1))
    }

    /// The same for every node. It has no early exit, so that the compiler can use vector instructions.
    pub fn all_end_in_bands(&self, tracers: &[Tracer]) -> bool {
        let bands = |lane: usize| &tracers[self.tracers[lane]].bands;
        let nodes = self.next.iter().zip(bands(0).iter().zip(bands(1)));
        nodes.fold(true, |all, (next, (first, second))| {
            all & is_within(next, first, second)
        })
    }

    /// For how many steps after `next` the forecast is sure to show nothing of note at a node: no edge of a band,
    /// no ceiling and no new peak.
    #[inline(always)]
    pub fn safe_steps(&self, tracers: &[Tracer], node: usize) -> f64 {
        let pace = self
            .forecast
            .as_ref()
            .map_or([f64::INFINITY; 2], |forecast| forecast.pace(node));
        let margin = |lane: usize| {
            let (value, tracer) = (self.next[node][lane], &tracers[self.tracers[lane]]);
            let [low, high] = tracer.bands[node];
            let top = tracer.peak(node).map_or(OVER_CEILING, |peak| {
                lesser(peak + PEAK_TOLERANCE, OVER_CEILING)
            });
            lesser(value - low, lesser(high, top) - value)
        };
        let margins = [margin(0), margin(1)];
        let [first, second] = both(|lane| margins[lane] / (pace[lane] + f64::MIN_POSITIVE));
        lesser(first, second)
    }

    /// Puts the forecast for `step` in `next`, for these nodes alone. Returns whether all are under the ceiling.
    pub fn look_ahead(&mut self, step: u64, nodes: &[usize]) -> bool {
        self.weigh(step);
        let Some(forecast) = &self.forecast else {
            return false;
        };
        nodes.iter().all(|&node| {
            let values = forecast.node(self.weights.1.iter().copied(), node);
            self.next[node] = values.map(tidy);
            values[0].max(values[1]) <= OVER_CEILING
        })
    }

    /// Raises the peaks of these nodes to their values in `next`.
    pub fn raise_peaks(&self, tracers: &mut [Tracer], nodes: &[usize]) {
        for (lane, &index) in self.members().iter().enumerate() {
            nodes
                .iter()
                .for_each(|&node| tracers[index].raise_peak(node, self.next[node][lane]));
        }
    }

    /// No later step moves a node further than the largest move of this one.
    pub fn at_rest(&self, steps_left: u64) -> bool {
        let allowed = AT_REST / steps_left as f64;
        let still =
            |(x, next): (&f64, &f64)| (x - next).abs() <= allowed.max(2.0 * f64::EPSILON * x);
        self.x
            .as_flattened()
            .iter()
            .zip(self.next.as_flattened())
            .all(still)
    }
}
