//! Carrying tracers through their networks: one exact step, or as many as pass without anything of note.

use crate::lanes::Lanes;
use crate::matrix::refill;
use crate::stepper::Medium;
use crate::tracer::{Tracer, UNBOUNDED};
use crate::watch::Watch;

/// A step that would take some nodes out of their bands.
pub struct Crossing<'a> {
    /// The steps since coasting began, this one included.
    pub minutes: u64,
    /// In order.
    pub nodes: &'a [usize],
    /// At those nodes alone, their values are those at the end of the step, and their bands may be changed.
    pub tracers: &'a mut [Tracer],
}

/// Says whether to take a step that leaves a band.
type Onward<'a> = &'a mut dyn FnMut(Crossing) -> bool;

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
    /// The step at which the present coast began.
    coasting_from: u64,
    watch: Watch,
    /// The nodes that are leaving their bands.
    leaving: Vec<usize>,
}

impl Transport {
    /// Starts again with `tracers` empty tracers over `nodes` nodes.
    pub fn reset(&mut self, tracers: usize, nodes: usize) {
        self.tracers.resize_with(tracers, Tracer::default);
        self.tracers.iter_mut().for_each(|tracer| tracer.reset(nodes));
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
        for Tracer { peaks, values, .. } in &mut self.tracers {
            peaks.iter_mut().for_each(|(node, peak)| *peak = peak.max(values[*node]));
        }
        if self.pack(media) {
            self.foresee(media);
            self.try_span(media, 1);
            self.accept();
            self.unpack();
        }
        self.steps += 1;
    }

    /// Advances at most `minutes`, stopping before a step that leaves a band unless `onward` allows it.
    /// Returns how many passed.
    pub fn coast(&mut self, media: &mut [Medium], minutes: u64, onward: Onward) -> u64 {
        let (end, mut power) = (self.steps + minutes, u32::MAX);
        self.coasting_from = self.steps;
        while self.steps < end && self.pack(media) {
            let mut going = true;
            while going && self.steps < end {
                going = match self.foresee(media).min(end - self.steps) {
                    0 => self.leap(media, &mut power, end - self.steps, onward),
                    covered => self.follow_forecast(media, covered, onward),
                };
                if going && self.needs_repacking(media) {
                    break;
                }
            }
            self.unpack();
            if !going {
                return self.steps - self.coasting_from;
            }
        }
        self.steps = end;
        minutes
    }

    /// Passes some minutes at once if nothing could change in the last step or coast. The caller must have changed
    /// nothing since. Returns whether it did.
    pub fn idle(&mut self, minutes: u64) -> bool {
        self.steps += if self.active == 0 { minutes } else { 0 };
        self.active == 0
    }

    /// Takes the longest safe leap of at most 2^`power` steps. Returns false if not even one step is allowed.
    fn leap(&mut self, media: &mut [Medium], power: &mut u32, left: u64, onward: Onward) -> bool {
        let (leaps, nodes) = (self.tracers[self.lanes[0].tracers[0]].stepper(media).leaps(), 0..self.lanes[0].x.len());
        for tried in (0..=if leaps { (*power).min(left.ilog2()) } else { 0 }).rev() {
            self.try_span(media, 1 << tried);
            let Self { tracers, lanes, active, .. } = self;
            let is_safe = |lanes: &mut Lanes| {
                let medium = &mut media[tracers[lanes.tracers[0]].medium];
                nodes.clone().all(|node| lanes.ends_in_bands(tracers, node))
                    && (tried == 0 || lanes.stays_in_bands(tracers, medium, tried))
            };
            if lanes[..*active].iter_mut().all(is_safe)
                || (tried == 0 && self.may_reach(self.steps + 1, nodes.clone(), onward))
            {
                let resting = tried == 0 && self.lanes[..self.active].iter().all(|lanes| lanes.at_rest(left));
                self.accept();
                self.steps += if resting { left } else { 1 << tried };
                *power = tried + 1;
                return true;
            }
        }
        false
    }

    /// Goes along the forecasts for `covered` steps. Returns false if it had to stop short.
    fn follow_forecast(&mut self, media: &mut [Medium], covered: u64, onward: Onward) -> bool {
        let (mut clear, mut nodes) = (covered, Vec::new());
        self.watch.start(&mut self.lanes[..self.active], &self.tracers, self.steps, self.steps + covered);
        while let Some(step) = self.watch.next(&mut nodes) {
            if !(self.lanes[..self.active].iter_mut().all(|lanes| lanes.look_ahead(step, &nodes))
                && self.may_reach(step, nodes.iter().copied(), onward))
            {
                clear = step - 1 - self.steps;
                break;
            }
            let lanes = &self.lanes[..self.active];
            lanes.iter().for_each(|lanes| lanes.show(&mut self.tracers, &nodes, Tracer::raise_peak));
            nodes.iter().for_each(|&node| self.watch.queue(node, lanes, &self.tracers, step));
        }
        if clear > 0 {
            self.try_span(media, clear);
            self.accept();
            self.steps += clear;
        }
        clear == covered
    }

    /// Whether these nodes may take the values that the lanes hold for `step`.
    fn may_reach(&mut self, step: u64, nodes: impl Iterator<Item = usize>, onward: Onward) -> bool {
        let Self { tracers, leaving, .. } = self;
        let lanes = &self.lanes[..self.active];
        refill(leaving, nodes.filter(|&node| !lanes.iter().all(|lanes| lanes.ends_in_bands(tracers, node))));
        lanes.iter().for_each(|lanes| lanes.show(tracers, leaving, |tracer, node, value| tracer.values[node] = value));
        leaving.is_empty() || onward(Crossing { minutes: step - self.coasting_from, nodes: leaving, tracers })
    }

    /// The steps ahead that every tracer has a forecast for.
    fn foresee(&mut self, media: &mut [Medium]) -> u64 {
        let covered = |lanes: &mut Lanes| {
            let first = &self.tracers[lanes.tracers[0]];
            lanes
                .foresee(first.stepper(media), self.steps)
                .min(lanes.steps_held(&self.tracers, media[first.medium].rates()))
        };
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
        for lanes in &mut self.lanes[..self.active] {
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
        assert_eq!(transport.coast(&mut media, 1_000_000, &mut |_| false), first_above - 1);
    }

    #[test]
    fn a_forecast_finds_a_passing_peak_and_the_closed_form() {
        let (mut transport, mut media) = chain(60, 0.002);
        transport.tracers[0].bands[20] = [0.0, 0.0444];
        let first_above = (1..).find(|&minute| erlang(20, 0.002 * minute as f64) > 0.0444).unwrap();
        assert_eq!(transport.coast(&mut media, 50_000_000, &mut |_| false), first_above - 1);
        for (room, value) in transport.tracers[0].values.iter().enumerate() {
            assert!((value - erlang(room, 0.002 * (first_above - 1) as f64)).abs() < 1e-11, "room {room}");
        }
        assert!(transport.lanes[0].is_foreseen());
    }

    #[test]
    fn every_crossing_is_reported_at_its_minute_and_no_peak_is_missed() {
        // The short chain leaps, and the long one is forecast.
        for rooms in [30, 200] {
            let (mut transport, mut media) = chain(rooms, 0.05);
            let (level, minutes, mut found) = (0.02, 6000, Vec::new());
            let side = |value: f64| if value > level { [level, 1.0] } else { [0.0, level] };
            let tracer = &mut transport.tracers[0];
            tracer.bands = tracer.values.iter().map(|&value| side(value)).collect();
            tracer.keep_peak(25);
            let passed = transport.coast(&mut media, minutes, &mut |Crossing { minutes, nodes, tracers }| {
                nodes.iter().for_each(|&node| tracers[0].bands[node] = side(tracers[0].values[node]));
                found.extend(nodes.iter().map(|&node| (minutes, node)));
                true
            });
            let at = |minute: u64, room: usize| erlang(room, 0.05 * minute as f64);
            let crosses = |&(minute, room): &(u64, usize)| (at(minute - 1, room) > level) != (at(minute, room) > level);
            let all = (1..=minutes).flat_map(|minute| (0..rooms).map(move |room| (minute, room)));
            assert_eq!((passed, found), (minutes, all.filter(crosses).collect()));
            let highest = (0..minutes).map(|minute| at(minute, 25)).fold(0.0, f64::max);
            assert!((transport.tracers[0].peak(25).unwrap() - highest).abs() < 2e-10);
        }
    }

    #[test]
    fn a_forecast_lets_go_of_a_held_node_at_the_right_step() {
        // The last room is held by its source only while the room before it is over half full.
        let (mut transport, mut media) = chain(60, 0.01);
        let tracer = &mut transport.tracers[0];
        tracer.values.fill(1.0);
        (tracer.sources[59], tracer.bands[59]) = (0.005, [1.0, 1.0]);
        let before = |minute: u64| (0..59).map(|room| 2.0 * erlang(room, 0.01 * minute as f64)).sum::<f64>();
        let first_free = (0..).find(|&minute| before(minute) <= 0.5).unwrap();
        assert_eq!(transport.coast(&mut media, first_free - 9, &mut |_| false), first_free - 9);
        assert!(transport.lanes[0].is_foreseen());
        assert_eq!(transport.coast(&mut media, 1000, &mut |_| false), 9);
    }

    #[test]
    fn a_slow_room_stays_exact_beside_a_violent_one() {
        let mut media = [Medium::new(Rates::new(&[1e-3, 1e6], [(2, 0, 1e6), (2, 1, 1.0)]))];
        let mut transport = Transport::default();
        transport.reset(1, 2);
        transport.tracers[0].values = vec![0.5, 0.5];
        assert_eq!(transport.coast(&mut media, 1_000_000, &mut |_| false), 1_000_000);
        assert!((transport.tracers[0].values[1] - 0.5 * libm::exp(-1.0)).abs() < 1e-12);
    }
}
