//! Following a forecast without working out every node: each is looked at only when it could have left its band.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::lanes::Lanes;
use crate::tracer::Tracer;

/// When each node must next be looked at.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    due: BinaryHeap<Reverse<(u64, usize)>>,
    last_step: u64,
}

impl Watch {
    /// Starts from `step`, at which the lanes stand, to look no further than `last_step`.
    pub fn start(&mut self, lanes: &mut [Lanes], tracers: &[Tracer], step: u64, last_step: u64) {
        lanes.iter_mut().for_each(|lanes| lanes.next.copy_from_slice(&lanes.x));
        self.due.clear();
        self.last_step = last_step;
        (0..lanes[0].x.len()).for_each(|node| self.queue(node, lanes, tracers, step));
    }

    /// Queues a node whose `next` values are those of `step`.
    pub fn queue(&mut self, node: usize, lanes: &[Lanes], tracers: &[Tracer], step: u64) {
        let safe = lanes.iter().map(|lanes| lanes.safe_steps(tracers, node)).fold(f64::INFINITY, f64::min);
        if safe < (self.last_step - step) as f64 {
            self.due.push(Reverse((step + safe as u64 + 1, node)));
        }
    }

    /// The next step at which any nodes are due. It puts those in `nodes`, in order.
    pub fn next(&mut self, nodes: &mut Vec<usize>) -> Option<u64> {
        let Reverse((step, _)) = *self.due.peek()?;
        nodes.clear();
        while self.due.peek().is_some_and(|due| due.0.0 == step) {
            nodes.extend(self.due.pop().map(|due| due.0.1));
        }
        Some(step)
    }
}
