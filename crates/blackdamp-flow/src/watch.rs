//! Following a forecast without working out every node: each is looked at only when it could have left its band.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::lanes::Lanes;
use crate::matrix::{lesser, refill};
use crate::tracer::Tracer;

const NEVER: u64 = u64::MAX;

/// When each node must next be looked at.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    next_look: Vec<u64>,
    /// Steps and nodes. An entry that disagrees with `next_look` has been replaced by an earlier one.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    /// The last step of the forecast that is being followed, or 0.
    last_step: u64,
}

impl Watch {
    /// Starts from `step`, at which the lanes stand, to look no further than `last_step`.
    pub fn start(&mut self, lanes: &mut [Lanes], tracers: &[Tracer], step: u64, last_step: u64) {
        let nodes = lanes[0].x.len();
        lanes
            .iter_mut()
            .for_each(|lanes| lanes.next.copy_from_slice(&lanes.x));
        refill(&mut self.next_look, std::iter::repeat_n(NEVER, nodes));
        self.queue.clear();
        self.last_step = last_step;
        (0..nodes).for_each(|node| self.queue(node, lanes, tracers, step));
    }

    pub fn stop(&mut self) {
        self.last_step = 0;
    }

    pub fn last_step(&self) -> u64 {
        self.last_step
    }

    pub fn covers(&self, step: u64) -> bool {
        step <= self.last_step
    }

    /// Has a node looked at no later than `step`.
    pub fn look_by(&mut self, node: usize, step: u64) {
        if self.covers(step) && step < self.next_look[node] {
            self.next_look[node] = step;
            self.queue.push(Reverse((step, node)));
        }
    }

    /// Queues a node whose `next` values are those of `step`.
    #[inline(always)]
    pub fn queue(&mut self, node: usize, lanes: &[Lanes], tracers: &[Tracer], step: u64) {
        let safe = lanes
            .iter()
            .map(|lanes| lanes.safe_steps(tracers, node))
            .fold(f64::INFINITY, lesser);
        if safe < (self.last_step - step) as f64 {
            self.look_by(node, step + 1 + safe as u64);
        }
    }

    /// The next step, up to `end`, at which any nodes are due. It puts those in `nodes`, in order.
    pub fn next(&mut self, end: u64, nodes: &mut Vec<usize>) -> Option<u64> {
        let &Reverse((step, _)) = self.queue.peek().filter(|first| first.0.0 <= end)?;
        nodes.clear();
        while let Some(&Reverse((_, node))) = self.queue.peek().filter(|first| first.0.0 == step) {
            self.queue.pop();
            if self.next_look[node] == step {
                self.next_look[node] = NEVER;
                nodes.push(node);
            }
        }
        Some(step)
    }
}
