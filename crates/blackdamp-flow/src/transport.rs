//! Carrying tracers through their networks: one exact step, or as many as pass without anything of note.

use crate::matrix::Pair;
use crate::stepper::{Medium, Stepper};

/// Smaller values become zero, because arithmetic on subnormal numbers is slow.
const TRACE: f64 = 1e-30;
/// A leap may hide a peak this much higher than the one recorded.
const PEAK_TOLERANCE: f64 = 1e-10;
/// A tracer that can move no further than this in the time left is at rest.
const AT_REST: f64 = 1e-13;

/// Something that the air carries, as a share from 0 to 1 of each node's air.
///
/// A node that starts a step at 1 and would rise further is held there; one that ends a step above 1 is set to 1.
#[derive(Clone, Debug, Default)]
pub struct Tracer {
    /// Which of the media it moves through.
    pub medium: usize,
    pub values: Vec<f64>,
    /// What each node gains in a minute.
    pub sources: Vec<f64>,
    /// For each node, the lowest and highest value that [`Transport::coast`] may take it to.
    pub bands: Vec<[f64; 2]>,
    /// Nodes whose highest value at the end of any step is wanted, with that value.
    pub peaks: Vec<(usize, f64)>,
    held: Vec<u32>,
    /// The step at which its equations last changed, if they ever have.
    changed_at: Option<u64>,
}

/// Up to two tracers with the same equations, interleaved.
#[derive(Debug, Default)]
struct Lanes {
    tracers: [usize; 2],
    stored: bool,
    x: Vec<Pair>,
    next: Vec<Pair>,
    sources: Vec<Pair>,
    /// Ψ·s, for the span of 2^`gain_power` minutes.
    gain: Vec<Pair>,
    gain_power: Option<u32>,
}

/// The tracers of one simulation, and room to work on them.
#[derive(Debug, Default)]
pub struct Transport {
    pub tracers: Vec<Tracer>,
    lanes: Vec<Lanes>,
    active: usize,
    steps: u64,
    slopes: Vec<Pair>,
    range: Vec<Pair>,
    held: Vec<u32>,
}

impl Transport {
    /// Starts again with `tracers` empty tracers over `nodes` nodes.
    pub fn reset(&mut self, tracers: usize, nodes: usize) {
        self.tracers.resize_with(tracers, Tracer::default);
        for tracer in &mut self.tracers {
            refill(&mut tracer.values, std::iter::repeat_n(0.0, nodes));
            refill(&mut tracer.sources, std::iter::repeat_n(0.0, nodes));
            refill(&mut tracer.bands, std::iter::repeat_n(UNBOUNDED, nodes));
            tracer.peaks.clear();
            tracer.held.clear();
            tracer.changed_at = None;
        }
        self.steps = 0;
    }

    /// Lifts every band.
    pub fn unwatch(&mut self) {
        self.tracers.iter_mut().for_each(|tracer| tracer.bands.fill(UNBOUNDED));
    }

    /// Says that the media are new ones, which may not last long enough to deserve propagators.
    pub fn flows_changed(&mut self) {
        let steps = self.steps;
        self.tracers.iter_mut().for_each(|tracer| tracer.changed_at = (steps > 0).then_some(steps));
    }

    /// Advances one minute, whatever the bands.
    pub fn step(&mut self, media: &mut [Medium]) {
        if self.pack(media) {
            self.try_span(media, 0);
            self.accept();
            self.unpack();
        }
        self.steps += 1;
    }

    /// Advances at most `minutes`, stopping before a step that would end outside a band. Returns how many passed.
    pub fn coast(&mut self, media: &mut [Medium], minutes: u64) -> u64 {
        let (start, end) = (self.steps, self.steps + minutes);
        let mut power = u32::MAX;
        'pack: while self.steps < end && self.pack(media) {
            while self.steps < end {
                power = self.usable_power(media, power.min((end - self.steps).ilog2()), self.steps - start);
                self.try_span(media, power);
                if !(self.ends_in_bands() && (power == 0 || self.stays_in_bands(media, power))) {
                    if power == 0 {
                        self.unpack();
                        return self.steps - start;
                    }
                    power -= 1;
                    continue;
                }
                let left = end - self.steps;
                let resting = power == 0 && self.lanes[..self.active].iter().all(|lanes| lanes.at_rest(left));
                self.accept();
                self.steps += if resting { left } else { 1 << power };
                power += 1;
                if self.needs_repacking(media) {
                    self.unpack();
                    continue 'pack;
                }
            }
            self.unpack();
        }
        self.steps = end;
        minutes
    }

    /// Pairs up the tracers that can change. Returns whether there are any.
    fn pack(&mut self, media: &mut [Medium]) -> bool {
        self.active = 0;
        for index in 0..self.tracers.len() {
            let tracer = &mut self.tracers[index];
            let medium = &mut media[tracer.medium];
            find_held(medium, &tracer.sources, |node| tracer.values[node], &mut self.held);
            if self.held != tracer.held {
                tracer.held.clone_from(&self.held);
                tracer.changed_at = Some(self.steps);
            }
            let empty = || tracer.values.iter().chain(&tracer.sources).all(|&value| value == 0.0);
            if tracer.held.len() == tracer.values.len() || empty() {
                continue;
            }
            let stored = medium.holding(&tracer.held).worth_storing(tracer.age(self.steps));
            let tracer = &self.tracers[index];
            let mate = self.lanes[..self.active].iter_mut().find(|lanes| {
                let first = &self.tracers[lanes.tracers[0]];
                lanes.members().len() == 1 && first.medium == tracer.medium && first.held == tracer.held
            });
            if let Some(lanes) = mate {
                lanes.tracers[1] = index;
                lanes.stored |= stored;
            } else {
                self.active += 1;
                self.lanes.resize_with(self.lanes.len().max(self.active), Lanes::default);
                let lanes = &mut self.lanes[self.active - 1];
                (lanes.tracers, lanes.stored) = ([index; 2], stored);
            }
        }
        for lanes in &mut self.lanes[..self.active] {
            let [a, b] = lanes.tracers.map(|index| &self.tracers[index]);
            refill(&mut lanes.x, a.values.iter().zip(&b.values).map(|(&a, &b)| [a, b]));
            refill(&mut lanes.sources, a.sources.iter().zip(&b.sources).map(|(&a, &b)| [a, b]));
            a.held.iter().for_each(|&node| lanes.sources[node as usize] = [0.0; 2]);
            lanes.next.resize(lanes.x.len(), [0.0; 2]);
            lanes.gain.resize(lanes.x.len(), [0.0; 2]);
            lanes.gain_power = None;
        }
        self.active > 0
    }

    fn unpack(&mut self) {
        for lanes in &self.lanes[..self.active] {
            for (lane, &index) in lanes.members().iter().enumerate() {
                refill(&mut self.tracers[index].values, lanes.x.iter().map(|pair| pair[lane]));
            }
        }
    }

    /// Whether a tracer's equations, or the best way to solve them, have changed since [`Self::pack`].
    fn needs_repacking(&mut self, media: &[Medium]) -> bool {
        self.lanes[..self.active].iter().any(|lanes| {
            !lanes.stored
                || lanes.members().iter().enumerate().any(|(lane, &index)| {
                    let tracer = &self.tracers[index];
                    find_held(&media[tracer.medium], &tracer.sources, |node| lanes.x[node][lane], &mut self.held);
                    self.held != tracer.held
                })
        })
    }

    fn usable_power(&self, media: &mut [Medium], wanted: u32, taken: u64) -> u32 {
        self.lanes[..self.active].iter().fold(wanted, |power, lanes| {
            if lanes.stored { self.tracers[lanes.tracers[0]].stepper(media).affordable(power, taken) } else { 0 }
        })
    }

    /// Puts the state after 2^`power` minutes in each `next`.
    fn try_span(&mut self, media: &mut [Medium], power: u32) {
        for Lanes { tracers, stored, x, next, sources, gain, gain_power } in &mut self.lanes[..self.active] {
            let tracer = &self.tracers[tracers[0]];
            let stepper = tracer.stepper(media);
            if *stored {
                let span = stepper.span(power);
                if gain_power.replace(power) != Some(power) {
                    span.pattern.multiply(&span.psi, sources, |node, sum| gain[node] = sum);
                }
                span.pattern.multiply(&span.phi, x, |node, sum| {
                    next[node] = [tidy(sum[0] + gain[node][0]), tidy(sum[1] + gain[node][1])];
                });
            } else {
                stepper.rates.series_step(x, sources, next);
                next.iter_mut().for_each(|pair| *pair = pair.map(tidy));
            }
            tracer.held.iter().for_each(|&node| next[node as usize] = [1.0; 2]);
        }
    }

    fn ends_in_bands(&self) -> bool {
        self.lanes[..self.active].iter().all(|lanes| {
            lanes.members().iter().enumerate().all(|(lane, &index)| {
                let inside =
                    |all, (pair, band): (&Pair, &Pair)| all & (pair[lane] >= band[0]) & (pair[lane] <= band[1]);
                lanes.next.iter().zip(&self.tracers[index].bands).fold(true, inside)
            })
        })
    }

    /// Whether nothing of note can happen inside the span. With r the slopes now, x(t) = x + Ψ(t)·r, and Ψ only
    /// grows, so the rising and falling parts of r bound the whole span.
    fn stays_in_bands(&mut self, media: &mut [Medium], power: u32) -> bool {
        let Self { tracers, lanes, active, slopes, range, .. } = self;
        lanes[..*active].iter().all(|lanes| {
            lanes.members().iter().enumerate().all(|(lane, &index)| {
                let (tracer, x) = (&tracers[index], |node: usize| lanes.x[node][lane]);
                let stepper = tracer.stepper(media);
                let slope = |node| stepper.rates.slope(node, x(node), x) + lanes.sources[node][lane];
                refill(slopes, (0..lanes.x.len()).map(slope).map(|slope| [slope.min(0.0), slope.max(0.0)]));
                range.clear();
                let span = stepper.span(power);
                span.pattern.multiply(&span.psi, slopes, |node, moved| range.push(moved.map(|by| x(node) + by)));
                let rates = media[tracer.medium].rates();
                let inside = |(range, band): (&Pair, &Pair)| {
                    range[0].max(0.0) >= band[0] && range[1] <= band[1].min(1.0 + AT_REST)
                };
                let still_held = |node| rates.slope(node, 1.0, |from| range[from][0]) + tracer.sources[node] > 0.0;
                range.iter().zip(&tracer.bands).all(inside)
                    && tracer.held.iter().all(|&node| still_held(node as usize))
                    && (tracer.peaks.iter())
                        .all(|&(node, peak)| range[node][1] <= peak.max(lanes.next[node][lane]) + PEAK_TOLERANCE)
            })
        })
    }

    fn accept(&mut self) {
        for lanes in &mut self.lanes[..self.active] {
            std::mem::swap(&mut lanes.x, &mut lanes.next);
            for (lane, &index) in lanes.members().iter().enumerate() {
                for (node, peak) in &mut self.tracers[index].peaks {
                    *peak = peak.max(lanes.x[*node][lane]);
                }
            }
        }
    }
}

const UNBOUNDED: Pair = [f64::NEG_INFINITY, f64::INFINITY];

impl Tracer {
    fn age(&self, steps: u64) -> u64 {
        self.changed_at.map_or(u64::MAX, |at| steps - at)
    }

    fn stepper<'a>(&self, media: &'a mut [Medium]) -> &'a mut Stepper {
        media[self.medium].holding(&self.held)
    }
}

impl Lanes {
    fn members(&self) -> &[usize] {
        &self.tracers[..if self.tracers[0] == self.tracers[1] { 1 } else { 2 }]
    }

    /// No later step moves a node further than the largest move of this one.
    fn at_rest(&self, steps_left: u64) -> bool {
        let allowed = AT_REST / steps_left as f64;
        let still = |(x, next): (&f64, &f64)| (x - next).abs() <= allowed.max(2.0 * f64::EPSILON * x);
        self.x.as_flattened().iter().zip(self.next.as_flattened()).all(still)
    }
}

fn find_held(medium: &Medium, sources: &[f64], value: impl Fn(usize) -> f64, held: &mut Vec<u32>) {
    let pressed = |&node: &usize| value(node) >= 1.0 && medium.rates().slope(node, 1.0, &value) + sources[node] > 0.0;
    refill(held, (0..sources.len()).filter(pressed).map(|node| node as u32));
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

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rates;

    /// A draught through a chain of equal rooms, with a full dose in the first.
    fn chain(rooms: usize, changes: f64) -> (Transport, [Medium; 1]) {
        let flows = (0..rooms).map(|room| (room.checked_sub(1).unwrap_or(rooms), room, changes));
        let mut transport = Transport::default();
        transport.reset(1, rooms);
        transport.tracers[0].values[0] = 0.5;
        (transport, [Medium::new(Rates::new(&vec![1.0; rooms], flows))])
    }

    fn erlang(room: usize, changes: f64) -> f64 {
        (1..=room).fold(0.5 * libm::exp(-changes), |value, k| value * changes / k as f64)
    }

    #[test]
    fn the_series_and_the_propagator_both_give_the_closed_form() {
        let (mut transport, mut media) = chain(300, 2.5);
        for minute in 1..=80 {
            if minute == 5 {
                transport.flows_changed();
            }
            transport.step(&mut media);
            for (room, value) in transport.tracers[0].values.iter().enumerate() {
                assert!((value - erlang(room, 2.5 * f64::from(minute))).abs() < 1e-11, "room {room} at {minute}");
            }
        }
    }

    #[test]
    fn a_leap_does_not_jump_over_a_passing_peak() {
        let (mut transport, mut media) = chain(4, 0.01);
        transport.tracers[0].bands[3] = [0.0, 0.11];
        let first_above = (1..).find(|&minute| erlang(3, 0.01 * minute as f64) > 0.11).unwrap();
        assert_eq!(transport.coast(&mut media, 1_000_000), first_above - 1);
    }

    #[test]
    fn a_slow_room_stays_exact_beside_a_violent_one() {
        let mut media = [Medium::new(Rates::new(&[1e-3, 1e6], [(2, 0, 1e6), (2, 1, 1.0)]))];
        let mut transport = Transport::default();
        transport.reset(1, 2);
        transport.tracers[0].values = vec![0.5, 0.5];
        assert_eq!(transport.coast(&mut media, 1_000_000), 1_000_000);
        assert!((transport.tracers[0].values[1] - 0.5 * libm::exp(-1.0)).abs() < 1e-12);
    }
}
