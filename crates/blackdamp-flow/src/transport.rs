//! Carrying tracers through their networks: one exact step, or as many as pass without anything of note.

use crate::lanes::{Lanes, refill};
use crate::matrix::Pair;
use crate::stepper::{Medium, Stepper};

const UNBOUNDED: Pair = [f64::NEG_INFINITY, f64::INFINITY];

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
    pub(crate) held: Vec<u32>,
    /// Steps taken by the series since its equations last changed.
    series_steps: u64,
}

impl Tracer {
    fn stepper<'a>(&self, media: &'a mut [Medium]) -> &'a mut Stepper {
        media[self.medium].holding(&self.held)
    }

    /// Finds the nodes that press against the ceiling. Returns whether they are not those that were held.
    fn hold(&mut self, medium: &Medium, value: impl Fn(usize) -> f64) -> bool {
        let sources = &self.sources;
        let pressed = |&node: &usize| medium.rates().slope(node, 1.0, &value) + sources[node] > 0.0;
        let held = || (0..sources.len()).filter(|&node| value(node) >= 1.0).filter(pressed).map(|node| node as u32);
        let changed = !held().eq(self.held.iter().copied());
        if changed {
            refill(&mut self.held, held());
            self.series_steps = 0;
        }
        changed
    }
}

/// The tracers of one simulation, and room to work on them.
#[derive(Debug, Default)]
pub struct Transport {
    pub tracers: Vec<Tracer>,
    /// The first `active` hold the tracers that can change.
    lanes: Vec<Lanes>,
    active: usize,
    steps: u64,
    /// When the flows last changed, and whether that was straight after the change before.
    changed_at: u64,
    restless: bool,
    /// Room to pair tracers in: each pair, and whether it deserves a propagator.
    pairs: Vec<([usize; 2], bool)>,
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
        }
        self.steps = 0;
        self.flows_changed();
    }

    /// Lifts every band.
    pub fn unwatch(&mut self) {
        self.tracers.iter_mut().for_each(|tracer| tracer.bands.fill(UNBOUNDED));
    }

    /// Says that the media are not those of the last step.
    pub fn flows_changed(&mut self) {
        (self.restless, self.changed_at) = (self.steps > 1 && self.steps - self.changed_at <= 1, self.steps);
        self.tracers.iter_mut().for_each(|tracer| tracer.series_steps = 0);
        self.lanes.iter_mut().for_each(Lanes::disturb);
    }

    /// Advances one minute, whatever the bands.
    pub fn step(&mut self, media: &mut [Medium]) {
        if self.pack(media) {
            self.foresee(media);
            self.try_span(media, 1);
            self.accept();
            self.unpack();
        }
        self.steps += 1;
    }

    /// Advances at most `minutes`, stopping before a step that would end outside a band. Returns how many passed.
    pub fn coast(&mut self, media: &mut [Medium], minutes: u64) -> u64 {
        let (start, end, mut power) = (self.steps, self.steps + minutes, u32::MAX);
        while self.steps < end && self.pack(media) {
            let mut going = true;
            while going && self.steps < end {
                going = match self.foresee(media).min(end - self.steps) {
                    0 => self.leap(media, &mut power, end - self.steps),
                    covered => self.follow_forecast(media, covered),
                };
                if going && self.needs_repacking(media) {
                    break;
                }
            }
            self.unpack();
            if !going {
                return self.steps - start;
            }
        }
        self.steps = end;
        minutes
    }

    /// Takes the longest safe leap of at most 2^`power` steps. Returns false if not even one step is safe.
    fn leap(&mut self, media: &mut [Medium], power: &mut u32, left: u64) -> bool {
        let leaps = self.tracers[self.lanes[0].tracers[0]].stepper(media).leaps();
        for tried in (0..=if leaps { (*power).min(left.ilog2()) } else { 0 }).rev() {
            self.try_span(media, 1 << tried);
            let Self { tracers, lanes, active, .. } = self;
            let is_safe = |lanes: &mut Lanes| {
                let medium = &mut media[tracers[lanes.tracers[0]].medium];
                lanes.ends_in_bands(tracers) && (tried == 0 || lanes.stays_in_bands(tracers, medium, tried))
            };
            if lanes[..*active].iter_mut().all(is_safe) {
                let resting = tried == 0 && lanes[..*active].iter().all(|lanes| lanes.at_rest(left));
                self.accept();
                self.steps += if resting { left } else { 1 << tried };
                *power = tried + 1;
                return true;
            }
        }
        false
    }

    /// Goes as far along the forecasts as is safe. Returns false if the next step is not.
    fn follow_forecast(&mut self, media: &mut [Medium], covered: u64) -> bool {
        let (mut clear, mut blocked) = (covered, false);
        for lanes in &mut self.lanes[..self.active] {
            let (span, leaves) =
                lanes.clear_ahead(&self.tracers, self.tracers[lanes.tracers[0]].stepper(media), self.steps, clear);
            (blocked, clear) = (leaves || (blocked && span == clear), span);
        }
        if clear > 0 {
            self.try_span(media, clear);
            self.accept();
            self.steps += clear;
        }
        !blocked
    }

    /// The steps ahead that every tracer has a forecast for.
    fn foresee(&mut self, media: &mut [Medium]) -> u64 {
        let covered = |lanes: &mut Lanes| lanes.foresee(self.tracers[lanes.tracers[0]].stepper(media), self.steps);
        self.lanes[..self.active].iter_mut().map(covered).min().unwrap_or(0)
    }

    /// Pairs up the tracers that can change. Returns whether there are any.
    fn pack(&mut self, media: &mut [Medium]) -> bool {
        self.pairs.clear();
        for index in 0..self.tracers.len() {
            let tracer = &mut self.tracers[index];
            let (medium, values) = (&mut media[tracer.medium], std::mem::take(&mut tracer.values));
            if tracer.hold(medium, |node| values[node]) {
                self.lanes.iter_mut().for_each(Lanes::disturb);
            }
            tracer.values = values;
            let empty = || tracer.values.iter().chain(&tracer.sources).all(|&value| value == 0.0);
            if tracer.held.len() == tracer.values.len() || empty() {
                continue;
            }
            let (stored, tracer) =
                (medium.holding(&tracer.held).worth_storing(tracer.series_steps, self.restless), &self.tracers[index]);
            let alike = |first: &Tracer| first.medium == tracer.medium && first.held == tracer.held;
            match self.pairs.iter_mut().find(|([first, second], _)| first == second && alike(&self.tracers[*first])) {
                Some(pair) => (pair.0[1], pair.1) = (index, pair.1 | stored),
                None => self.pairs.push(([index; 2], stored)),
            }
        }
        self.lanes.resize_with(self.lanes.len().max(self.pairs.len()), Lanes::default);
        for (at, (lanes, &(tracers, stored))) in self.lanes.iter_mut().zip(&self.pairs).enumerate() {
            if at >= self.active || lanes.tracers != tracers {
                lanes.disturb();
            }
            (lanes.tracers, lanes.stored) = (tracers, stored);
            lanes.load(tracers.map(|index| &self.tracers[index]), self.steps);
        }
        self.active = self.pairs.len();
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
    fn needs_repacking(&mut self, media: &mut [Medium]) -> bool {
        let mut changed = false;
        for lanes in self.lanes[..self.active].iter_mut().filter(|lanes| !lanes.is_foreseen()) {
            for lane in 0..lanes.members().len() {
                let tracer = &mut self.tracers[lanes.tracers[lane]];
                if tracer.hold(&media[tracer.medium], |node| lanes.x[node][lane]) {
                    lanes.disturb();
                    changed = true;
                }
                changed |= !lanes.stored && tracer.stepper(media).worth_storing(tracer.series_steps, self.restless);
            }
        }
        changed
    }

    fn try_span(&mut self, media: &mut [Medium], minutes: u64) {
        for lanes in &mut self.lanes[..self.active] {
            let first = &mut self.tracers[lanes.tracers[0]];
            first.series_steps += u64::from(lanes.try_span(first.stepper(media), self.steps, minutes));
        }
    }

    fn accept(&mut self) {
        self.lanes[..self.active].iter_mut().for_each(|lanes| lanes.accept(&mut self.tracers));
    }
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
    fn steps_through_a_long_chain_give_the_closed_form() {
        let (mut transport, mut media) = chain(300, 2.5);
        for minute in 1..=120 {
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
    fn a_forecast_finds_a_passing_peak_and_the_closed_form() {
        let (mut transport, mut media) = chain(60, 0.002);
        transport.tracers[0].bands[20] = [0.0, 0.0444];
        let first_above = (1..).find(|&minute| erlang(20, 0.002 * minute as f64) > 0.0444).unwrap();
        assert_eq!(transport.coast(&mut media, 50_000_000), first_above - 1);
        for (room, value) in transport.tracers[0].values.iter().enumerate() {
            assert!((value - erlang(room, 0.002 * (first_above - 1) as f64)).abs() < 1e-11, "room {room}");
        }
        assert!(transport.lanes[0].is_foreseen());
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
