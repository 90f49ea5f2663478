//! The levels at which a room's air must be judged again while coasting.

use blackdamp_flow::{Tracer, UNBOUNDED};

use super::{Air, bits};

/// For each room, the range of oxygen and of each gas within which nothing changes.
pub(crate) struct Bands<'a>(pub &'a mut [Tracer]);

impl Bands<'_> {
    pub fn lift(&mut self, room: usize) {
        self.0.iter_mut().for_each(|tracer| tracer.bands[room] = UNBOUNDED);
    }

    #[inline]
    fn narrow(&mut self, tracer: usize, room: usize, low: f64, high: f64) {
        let band = &mut self.0[tracer].bands[room];
        // `max` and `min` allow for NaN, which is slow in a pass over every room.
        *band = [if low > band[0] { low } else { band[0] }, if high < band[1] { high } else { band[1] }];
    }

    /// Watches for a room's oxygen leaving this range.
    #[inline]
    pub fn watch_oxygen(&mut self, room: usize, low: f64, high: f64) {
        self.narrow(0, room, 1.0 - high, 1.0 - low);
    }

    /// Watches for a gas's share of a room leaving this range.
    pub fn watch_gas(&mut self, gas: usize, room: usize, low: f64, high: f64) {
        self.narrow(gas + 1, room, low, high);
    }

    /// Watches for the first chance that the total share of the gases in `mask` has to cross `level`.
    #[inline(always)]
    pub fn watch_total(&mut self, mask: u64, room: usize, air: &Air, level: f64) {
        if mask == 0 {
            return;
        }
        let allowance = (level - air.share_of(mask)) / f64::from(mask.count_ones());
        for gas in bits(mask) {
            let limit = air.gases[gas].share + allowance;
            let (low, high) = if allowance > 0.0 { (f64::MIN, limit) } else { (limit, f64::MAX) };
            self.watch_gas(gas, room, low, high);
        }
    }
}
