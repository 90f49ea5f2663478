//! Up to two tracers with the same equations, interleaved, and the ways of advancing them.

use crate::forecast::Forecast;
use crate::matrix::Pair;
use crate::stepper::Stepper;
use crate::transport::Tracer;

/// Smaller values become zero, because arithmetic on subnormal numbers is slow.
const TRACE: f64 = 1e-30;
/// A leap may hide a peak this much higher than the one recorded.
const PEAK_TOLERANCE: f64 = 1e-10;
/// A tracer that can move no further than this in the time left is at rest.
const AT_REST: f64 = 1e-13;
/// Steps with nothing changed before a forecast is tried: when the series is in use, and when a propagator is.
const FORECAST_AFTER: [u64; 2] = [12, 96];

#[derive(Debug, Default)]
pub(crate) struct Lanes {
    /// The same tracer twice, if there is only one.
    pub tracers: [usize; 2],
    /// Whether a step uses a stored propagator, and not the series.
    pub stored: bool,
    pub x: Vec<Pair>,
    pub next: Vec<Pair>,
    sources: Vec<Pair>,
    /// Ψ·s, for the span of 2^`gain_power` minutes.
    gain: Vec<Pair>,
    gain_power: Option<u32>,
    /// The step since which only the equations have changed the values, and the next at which to try a forecast.
    undisturbed: Option<(u64, u64)>,
    forecast: Option<Forecast>,
    slopes: Vec<Pair>,
    range: Vec<Pair>,
}

pub(crate) fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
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

impl Lanes {
    pub fn members(&self) -> &[usize] {
        &self.tracers[..if self.tracers[0] == self.tracers[1] { 1 } else { 2 }]
    }

    /// Forgets all that was worked out for the present equations.
    pub fn disturb(&mut self) {
        (self.undisturbed, self.forecast, self.gain_power) = (None, None, None);
    }

    /// Takes up its tracers' values and sources, keeping what was worked out if they are as it left them.
    pub fn load(&mut self, [a, b]: [&Tracer; 2], step: u64) {
        // A caller that keeps 1 − x rounds the values a little.
        let kept = |ours: &[Pair], a: &[f64], b: &[f64], within: f64| {
            let same = |all, ((ours, a), b): ((&Pair, &f64), &f64)| {
                all & ((ours[0] - a).abs() <= within) & ((ours[1] - b).abs() <= within)
            };
            ours.len() == a.len() && ours.iter().zip(a).zip(b).fold(true, same)
        };
        if !(a.held.is_empty()
            && kept(&self.sources, &a.sources, &b.sources, 0.0)
            && kept(&self.x, &a.values, &b.values, f64::EPSILON))
        {
            self.disturb();
            refill(&mut self.sources, a.sources.iter().zip(&b.sources).map(|(&a, &b)| [a, b]));
            a.held.iter().for_each(|&node| self.sources[node as usize] = [0.0; 2]);
        }
        refill(&mut self.x, a.values.iter().zip(&b.values).map(|(&a, &b)| [a, b]));
        self.next.resize(self.x.len(), [0.0; 2]);
        self.gain.resize(self.x.len(), [0.0; 2]);
        self.undisturbed.get_or_insert((step, step));
    }

    pub fn is_foreseen(&self) -> bool {
        self.forecast.is_some()
    }

    /// Makes a forecast if one is due. Returns the steps from `step` that one covers.
    pub fn foresee(&mut self, stepper: &mut Stepper, step: u64) -> u64 {
        self.forecast.take_if(|forecast| forecast.end <= step);
        if let Some((since, retry)) = &mut self.undisturbed
            && self.forecast.is_none()
            && !stepper.leaps()
            && stepper.held.is_empty()
            && step >= (*since + FORECAST_AFTER[usize::from(self.stored)]).max(*retry)
        {
            let gamma = Forecast::gamma(step - *since);
            let attempt = |(rates, factors)| Forecast::new(rates, factors, gamma, step, &self.x, &self.sources);
            self.forecast = stepper.shifted(gamma).and_then(attempt);
            *retry = if self.forecast.is_some() { step } else { step + (step - *since) / 2 };
        }
        self.forecast.as_ref().map_or(0, |forecast| forecast.end - step)
    }

    /// Puts the state after `minutes` from `step` in `next`. Without a forecast, `minutes` is a power of two.
    /// Returns whether that took the series.
    pub fn try_span(&mut self, stepper: &mut Stepper, step: u64, minutes: u64) -> bool {
        let Self { x, next, sources, gain, .. } = self;
        let power = minutes.ilog2();
        if self.stored && self.forecast.is_none() {
            let span = stepper.span(power);
            if self.gain_power.replace(power) != Some(power) {
                span.pattern.multiply(&span.psi, sources, |node, sum| gain[node] = sum);
            }
            span.pattern.multiply(&span.phi, x, |node, sum| {
                next[node] = [tidy(sum[0] + gain[node][0]), tidy(sum[1] + gain[node][1])]
            });
        } else {
            match &self.forecast {
                Some(forecast) => forecast.state(step + minutes, next),
                None => stepper.rates.series_step(x, sources, next),
            }
            next.as_flattened_mut().iter_mut().for_each(|value| *value = tidy(*value));
        }
        stepper.held.iter().for_each(|&node| next[node as usize] = [1.0; 2]);
        !self.stored && self.forecast.is_none()
    }

    /// Makes `next` the present.
    pub fn accept(&mut self, tracers: &mut [Tracer]) {
        std::mem::swap(&mut self.x, &mut self.next);
        for (lane, &index) in self.members().iter().enumerate() {
            tracers[index].peaks.iter_mut().for_each(|(node, peak)| *peak = peak.max(self.x[*node][lane]));
        }
        if self.undisturbed.is_some() && self.x.as_flattened().iter().fold(false, |any, &value| any | (value >= 1.0)) {
            // The ceiling has had a say, and the equations alone know nothing of it.
            (self.undisturbed, self.forecast) = (None, None);
        }
    }

    pub fn ends_in_bands(&self, tracers: &[Tracer]) -> bool {
        self.members().iter().enumerate().all(|(lane, &index)| {
            let inside = |all, (pair, band): (&Pair, &Pair)| all & (pair[lane] >= band[0]) & (pair[lane] <= band[1]);
            self.next.iter().zip(&tracers[index].bands).fold(true, inside)
        })
    }

    /// Whether nothing of note can happen inside a leap. With r the slopes now, x(t) = x + Ψ(t)·r, and Ψ only
    /// grows, so the rising and falling parts of r bound the whole span.
    pub fn stays_in_bands(&mut self, tracers: &[Tracer], medium: &mut crate::Medium, power: u32) -> bool {
        (0..self.members().len()).all(|lane| {
            let Self { x, next, sources, slopes, range, .. } = self;
            let (tracer, x) = (&tracers[self.tracers[lane]], |node: usize| x[node][lane]);
            let stepper = medium.holding(&tracer.held);
            let slope = |node| stepper.rates.slope(node, x(node), x) + sources[node][lane];
            refill(slopes, (0..next.len()).map(slope).map(|slope| [slope.min(0.0), slope.max(0.0)]));
            range.clear();
            let span = stepper.span(power);
            span.pattern.multiply(&span.psi, slopes, |node, moved| range.push(moved.map(|by| x(node) + by)));
            let inside =
                |(range, band): (&Pair, &Pair)| range[0].max(0.0) >= band[0] && range[1] <= band[1].min(1.0 + AT_REST);
            let still_held = |node| medium.rates().slope(node, 1.0, |from| range[from][0]) + tracer.sources[node] > 0.0;
            range.iter().zip(&tracer.bands).all(inside)
                && tracer.held.iter().all(|&node| still_held(node as usize))
                && tracer
                    .peaks
                    .iter()
                    .all(|&(node, peak)| range[node][1] <= peak.max(next[node][lane]) + PEAK_TOLERANCE)
        })
    }

    /// How many of the next `most` steps the forecast shows to end inside the bands, and whether the one after
    /// does not. No slope ever exceeds the steepest of now, so only nodes near a band's edge need be followed.
    pub fn clear_ahead(&mut self, tracers: &[Tracer], stepper: &Stepper, step: u64, most: u64) -> (u64, bool) {
        let Self { x, sources, range: reach, forecast: Some(forecast), .. } = self else { return (0, false) };
        let (bands, mut steepest) = (self.tracers.map(|index| &tracers[index].bands), [[f64::MIN_POSITIVE; 2]; 2]);
        let rates = &stepper.rates;
        let own = x.iter().zip(&*sources).zip(&rates.total);
        refill(reach, own.map(|((x, source), total)| [source[0] - total * x[0], source[1] - total * x[1]]));
        rates.add_inflows(x, 1.0, reach);
        for slopes in reach.iter() {
            for (steepest, slope) in steepest.iter_mut().zip(slopes) {
                *steepest = [steepest[0].max(-slope), steepest[1].max(*slope)];
            }
        }
        let per_step = steepest.map(|pair| pair.map(|slope| 1.0 / slope));
        let soonest = |node: usize, lane: usize| {
            let (value, [low, high]) = (x[node][lane], bands[lane][node]);
            let (down, up) = (
                (value - low) * per_step[lane][0],
                ((if high < 1.0 { high } else { 1.0 }) - value) * per_step[lane][1],
            );
            if down < up { down } else { up }
        };
        refill(reach, (0..x.len()).map(|node| [soonest(node, 0), soonest(node, 1)]));
        let peaks = self.tracers.iter().any(|&index| !tracers[index].peaks.is_empty());
        // Where a peak is wanted, every step must be seen.
        let mut span = if peaks { 1 } else { most };
        let mut near: Vec<usize> =
            (0..x.len()).filter(|&node| reach[node][0].min(reach[node][1]) <= span as f64).collect();
        while span > 1 && near.len() as u64 * span > x.len() as u64 {
            span /= 2;
            near.retain(|&node| reach[node][0].min(reach[node][1]) <= span as f64);
        }
        let leaves = |ahead: &u64| {
            let weights = forecast.weights(step + ahead);
            let mut due = near.iter().filter(|&&node| reach[node][0].min(reach[node][1]) <= *ahead as f64);
            due.any(|&node| {
                let value = forecast.node(&weights, node);
                (0..2).any(|lane| {
                    value[lane] >= 1.0 || !(bands[lane][node][0]..=bands[lane][node][1]).contains(&tidy(value[lane]))
                })
            })
        };
        (1..=span).take_while(|_| !near.is_empty()).find(leaves).map_or((span, false), |ahead| (ahead - 1, true))
    }

    /// No later step moves a node further than the largest move of this one.
    pub fn at_rest(&self, steps_left: u64) -> bool {
        let allowed = AT_REST / steps_left as f64;
        let still = |(x, next): (&f64, &f64)| (x - next).abs() <= allowed.max(2.0 * f64::EPSILON * x);
        self.x.as_flattened().iter().zip(self.next.as_flattened()).all(still)
    }
}
