//! Carrying tracers through their networks: one exact step, or as many as pass without a watched level being crossed.
//!
//! Sources and watched levels last until they are changed. While nothing changes, a large network follows a forecast,
//! and only the nodes that could reach a watched level, or that the caller reads, are worked out.

use crate::lanes::Lanes;
use crate::matrix::refill;
use crate::medium::{Medium, same_nodes};
use crate::tracer::{Tracer, UNBOUNDED};
use crate::watch::Watch;

/// The tracers of one simulation. Each is a share, from 0 to 1, of every node's air.
#[derive(Clone, Debug, Default)]
pub struct Transport {
    tracers: Vec<Tracer>,
    /// Whether `lanes` hold the values of the tracers that can change. If not, the tracers hold their own.
    packed: bool,
    /// Only the first `active` are in use. The rest are kept for their memory.
    lanes: Vec<Lanes>,
    active: usize,
    steps: u64,
    /// The step at which the flows last changed.
    changed_at: u64,
    /// Whether that change came straight after the one before, so that a propagator would soon be wasted.
    restless: bool,
    watch: Watch,
    /// The nodes that left their bands in the last step, in order.
    crossed: Vec<usize>,
    /// Scratch space for the nodes that are being looked at.
    looked_at: Vec<usize>,
}

impl Transport {
    /// Adds empty tracers and nodes until there are this many. Call [`Self::route`] before the next step.
    pub fn grow(&mut self, tracers: usize, nodes: usize) {
        debug_assert!(tracers >= self.tracers.len());
        self.unpack();
        self.tracers.resize_with(tracers, Tracer::default);
        self.tracers
            .iter_mut()
            .for_each(|tracer| tracer.grow(nodes));
    }

    /// Says that the medium has changed, and which of its kinds each tracer now is.
    pub fn route(&mut self, kinds: &[usize]) {
        self.unpack();
        self.restless = self.steps > 1 && self.steps - self.changed_at <= 1;
        self.changed_at = self.steps;
        for (tracer, &kind) in self.tracers.iter_mut().zip(kinds) {
            tracer.kind = kind;
            tracer.series_steps = 0;
        }
        self.lanes.iter_mut().for_each(Lanes::disturb);
    }

    /// How many tracers there are.
    pub fn tracers(&self) -> usize {
        self.tracers.len()
    }

    fn lane_of(&self, tracer: usize) -> Option<(&Lanes, usize)> {
        let (pair, lane) = self.tracers[tracer].lane.filter(|_| self.packed)?;
        Some((&self.lanes[pair], lane))
    }

    /// A tracer's present value at a node.
    pub fn value(&self, tracer: usize, node: usize) -> f64 {
        match self.lane_of(tracer) {
            Some((lanes, lane)) => lanes.value(node)[lane],
            None => self.tracers[tracer].values[node],
        }
    }

    /// Its value before the last [`Self::step`]. This holds only until something is set.
    pub fn previous(&self, tracer: usize, node: usize) -> f64 {
        match self.lane_of(tracer) {
            Some((lanes, lane)) => lanes.previous(node)[lane],
            None => self.tracers[tracer].values[node],
        }
    }

    /// Replaces a tracer's value at a node.
    pub fn set_value(&mut self, tracer: usize, node: usize, value: f64) {
        self.unpack();
        self.tracers[tracer].values[node] = value;
    }

    /// Sets what a node gains in each minute from now on.
    pub fn set_source(&mut self, tracer: usize, node: usize, per_minute: f64) {
        if self.tracers[tracer].sources[node] != per_minute {
            self.unpack();
            self.tracers[tracer].sources[node] = per_minute;
        }
    }

    /// Narrows the band in which a tracer may move at a node without that counting as a crossing.
    pub fn watch(&mut self, tracer: usize, node: usize, [low, high]: [f64; 2]) {
        let band = &mut self.tracers[tracer].bands[node];
        if low > band[0] || high < band[1] {
            *band = [band[0].max(low), band[1].min(high)];
            self.watch.look_by(node, self.steps + 1);
        }
    }

    /// Stops watching every tracer at a node.
    pub fn unwatch(&mut self, node: usize) {
        self.tracers
            .iter_mut()
            .for_each(|tracer| tracer.bands[node] = UNBOUNDED);
    }

    /// Asks for a tracer's highest value at a node to be kept.
    pub fn keep_peak(&mut self, tracer: usize, node: usize) {
        self.unpack();
        self.tracers[tracer].keep_peak(node);
    }

    /// The highest value that a node has had at either end of a step, if that is being kept.
    pub fn peak(&self, tracer: usize, node: usize) -> Option<f64> {
        self.tracers[tracer].peak(node)
    }

    /// Whether it is known that no value can change until something is set.
    pub fn is_idle(&self) -> bool {
        self.packed && self.active == 0
    }

    /// Advances one minute. [`Self::crossed`] then gives the nodes that are outside their bands.
    pub fn step(&mut self, medium: &mut Medium) {
        self.crossed.clear();
        if !self.prepare(medium) {
            self.steps += 1;
        } else if !(self.watch.covers(self.steps + 1) && self.follow_forecast(self.steps + 1, true))
        {
            // The forecast knows nothing of the ceiling at 1, so a step that meets it is worked out in full.
            self.catch_up();
            self.watch.stop();
            self.try_span(medium, 1);
            let nodes = 0..self.lanes[0].x.len();
            let (lanes, tracers) = (&self.lanes[..self.active], &self.tracers);
            if !lanes.iter().all(|lanes| lanes.all_end_in_bands(tracers)) {
                self.crossed
                    .extend(nodes.filter(|&node| !ends_in_bands(lanes, tracers, node)));
            }
            self.accept(1);
        }
    }

    /// The nodes that the last [`Self::step`] left outside their bands, in order.
    pub fn crossed(&self) -> &[usize] {
        &self.crossed
    }

    /// Advances at most `minutes`, stopping before any step that would leave a band. Returns how many passed.
    pub fn coast(&mut self, medium: &mut Medium, minutes: u64) -> u64 {
        let start = self.steps;
        let end = start + minutes;
        let mut power = u32::MAX;
        while self.steps < end {
            if !self.prepare(medium) {
                self.steps = end;
            } else if self.watch.covers(self.steps + 1) {
                if !self.follow_forecast(end.min(self.watch.last_step()), false) {
                    break;
                }
            } else if !self.leap(medium, &mut power, end - self.steps) {
                break;
            }
        }
        self.steps - start
    }

    /// Works out every node's present value, which makes reading them all cheaper. It changes no result.
    pub fn catch_up(&mut self) {
        for lanes in &mut self.lanes[..self.active] {
            lanes.catch_up(&mut self.tracers, self.steps);
        }
    }

    /// Gets ready to advance, starting on a forecast if one is due. Returns whether any tracer can change.
    fn prepare(&mut self, medium: &mut Medium) -> bool {
        if self.watch.covers(self.steps + 1) {
            return true;
        }
        self.catch_up();
        if self.packed && self.needs_repacking(medium) {
            self.unpack();
        }
        if !self.packed {
            self.pack(medium);
        }
        let covered = self.foresee(medium);
        if covered > 0 {
            self.watch.start(
                &mut self.lanes[..self.active],
                &self.tracers,
                self.steps,
                self.steps + covered,
            );
        }
        self.active > 0
    }

    /// Takes the longest safe leap of at most 2^`power` steps, or all those that are `left` if that is safe.
    /// Returns false if not even one step is safe.
    fn leap(&mut self, medium: &mut Medium, power: &mut u32, left: u64) -> bool {
        let leaps = medium.stepper(&self.lanes[0].equations).leaps();
        let longest = if leaps { (*power).min(left.ilog2()) } else { 0 };
        let (lanes, tracers) = (&mut self.lanes[..self.active], &self.tracers);
        for lanes in lanes.iter_mut().filter(|_| longest > 0) {
            lanes.find_trend(&medium.stepper(&lanes.equations).rates);
        }
        let could_hide = lanes.iter().any(|lanes| lanes.could_hide(tracers));
        let is_last = longest > 0 && longest == left.ilog2() && !left.is_power_of_two();
        if is_last && !could_hide && self.stays_in_bands(medium, longest + 1) {
            // One proof covers all the leaps that make up the rest.
            for power in (0..=longest).rev().filter(|power| left >> power & 1 == 1) {
                self.try_span(medium, 1 << power);
                self.accept(1 << power);
            }
            return true;
        }
        for tried in (0..=longest).rev() {
            if tried > 0 && !self.stays_in_bands(medium, tried) {
                continue;
            }
            self.try_span(medium, 1 << tried);
            let (tracers, lanes) = (&self.tracers, &self.lanes[..self.active]);
            let is_safe = |lanes: &Lanes| {
                lanes.all_end_in_bands(tracers)
                    && (tried == 0 || !could_hide || {
                        let unheld = medium.unheld(&lanes.equations);
                        lanes.hides_nothing(
                            tracers,
                            medium.stepper(&lanes.equations).span(tried),
                            &unheld,
                        )
                    })
            };
            if lanes.iter().all(is_safe) {
                let resting = tried == 0 && lanes.iter().all(|lanes| lanes.at_rest(left));
                self.accept(if resting { left } else { 1 << tried });
                *power = tried + 1;
                return true;
            }
        }
        false
    }

    /// Whether no band can be left in the next 2^`power` steps. The lanes must know their trends.
    fn stays_in_bands(&mut self, medium: &mut Medium, power: u32) -> bool {
        self.lanes[..self.active].iter_mut().all(|lanes| {
            let span = medium.stepper(&lanes.equations).span(power);
            lanes.stays_in_bands(&self.tracers, span, (1_u64 << power) as f64)
        })
    }

    /// Goes along the forecasts as far as the step `end`. Returns false if it had to stop short, which it does before
    /// the ceiling is met, and before a band is left unless it `may_cross`.
    fn follow_forecast(&mut self, end: u64, may_cross: bool) -> bool {
        let Self {
            tracers,
            watch,
            crossed,
            looked_at: nodes,
            ..
        } = self;
        let lanes = &mut self.lanes[..self.active];
        let mut reached = end;
        while let Some(step) = watch.next(end, nodes) {
            let under_ceiling = lanes.iter_mut().all(|lanes| lanes.look_ahead(step, nodes));
            refill(
                crossed,
                nodes
                    .iter()
                    .copied()
                    .filter(|&node| !ends_in_bands(lanes, tracers, node)),
            );
            if !under_ceiling || !(may_cross || crossed.is_empty()) {
                nodes.iter().for_each(|&node| watch.look_by(node, step));
                reached = step - 1;
                break;
            }
            lanes
                .iter()
                .for_each(|lanes| lanes.raise_peaks(tracers, nodes));
            nodes
                .iter()
                .for_each(|&node| watch.queue(node, lanes, tracers, step));
        }
        if reached > self.steps {
            self.steps = reached;
            lanes.iter_mut().for_each(|lanes| lanes.move_along(reached));
        }
        reached == end
    }

    /// The steps ahead that every tracer has a forecast for.
    fn foresee(&mut self, medium: &mut Medium) -> u64 {
        let covered = |lanes: &mut Lanes| {
            let steps = lanes.foresee(medium.stepper(&lanes.equations), self.steps);
            steps.min(lanes.steps_held(&self.tracers, medium))
        };
        self.lanes[..self.active]
            .iter_mut()
            .map(covered)
            .min()
            .unwrap_or(0)
    }

    /// Puts the tracers that can change into lanes, in pairs where they are held at the same nodes.
    fn pack(&mut self, medium: &mut Medium) {
        let mut pairs = 0;
        for index in 0..self.tracers.len() {
            let tracer = &mut self.tracers[index];
            let values = std::mem::take(&mut tracer.values);
            if tracer.hold(medium.rates(tracer.kind), |node| values[node]) {
                self.lanes.iter_mut().for_each(Lanes::disturb);
            }
            tracer
                .peaks
                .iter_mut()
                .for_each(|(node, peak)| *peak = peak.max(values[*node]));
            tracer.values = values;
            tracer.lane = None;
            let is_empty = || {
                tracer
                    .values
                    .iter()
                    .chain(&tracer.sources)
                    .all(|&value| value == 0.0)
            };
            if tracer.held.len() == tracer.values.len() || is_empty() {
                continue;
            }
            let tracer = &self.tracers[index];
            let has_room = |lanes: &Lanes| {
                let [first, second] = lanes.wanted;
                let other = &self.tracers[first];
                first == second && same_nodes(&other.held, &tracer.held)
            };
            let (pair, lane) = self.lanes[..pairs]
                .iter()
                .position(has_room)
                .map_or((pairs, 0), |pair| (pair, 1));
            if lane == 0 {
                pairs += 1;
                self.lanes
                    .resize_with(self.lanes.len().max(pairs), Lanes::default);
            }
            self.lanes[pair].wanted[lane..].fill(index);
            self.tracers[index].lane = Some((pair, lane));
        }
        for (pair, lanes) in self.lanes[..pairs].iter_mut().enumerate() {
            if pair >= self.active || lanes.tracers != lanes.wanted {
                lanes.disturb();
            }
            lanes.tracers = lanes.wanted;
            lanes.load(lanes.tracers.map(|index| &self.tracers[index]), self.steps);
            lanes.stored = lanes.worth_storing(&self.tracers, medium, self.restless);
        }
        self.active = pairs;
        self.packed = true;
    }

    /// Hands the values back to the tracers, so that they can be changed.
    fn unpack(&mut self) {
        if !std::mem::take(&mut self.packed) {
            return;
        }
        self.catch_up();
        self.watch.stop();
        for lanes in &self.lanes[..self.active] {
            for (lane, &index) in lanes.members().iter().enumerate() {
                refill(
                    &mut self.tracers[index].values,
                    lanes.x.iter().map(|pair| pair[lane]),
                );
            }
        }
    }

    /// Whether a tracer's equations, or the best way to solve them, have changed since [`Self::pack`].
    fn needs_repacking(&mut self, medium: &mut Medium) -> bool {
        let mut changed = false;
        for lanes in &mut self.lanes[..self.active] {
            for lane in 0..lanes.members().len() {
                let tracer = &mut self.tracers[lanes.tracers[lane]];
                if tracer.hold(medium.rates(tracer.kind), |node| lanes.x[node][lane]) {
                    lanes.disturb();
                    changed = true;
                }
            }
            changed |= !lanes.stored && lanes.worth_storing(&self.tracers, medium, self.restless);
        }
        changed
    }

    fn try_span(&mut self, medium: &mut Medium, minutes: u64) {
        for lanes in &mut self.lanes[..self.active] {
            let took_series = lanes.try_span(medium.stepper(&lanes.equations), self.steps, minutes);
            self.tracers[lanes.tracers[0]].series_steps += u64::from(took_series);
        }
    }

    /// Takes the values that [`Self::try_span`] found as those of `minutes` later.
    fn accept(&mut self, minutes: u64) {
        self.lanes[..self.active]
            .iter_mut()
            .for_each(|lanes| lanes.accept(&mut self.tracers));
        self.steps += minutes;
    }
}

fn ends_in_bands(lanes: &[Lanes], tracers: &[Tracer], node: usize) -> bool {
    lanes.iter().all(|lanes| lanes.ends_in_bands(tracers, node))
}

#[cfg(test)]
mod tests;
