//! Shortest routes through the dungeon, for creatures, smells and clouds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Dungeon;

/// What a search does on reaching a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Onward {
    Through,
    /// Go on, but not by way of this place.
    Around,
    Stop,
}

/// A place that a search has reached.
#[derive(Clone, Copy)]
pub(crate) struct Reached {
    pub place: usize,
    pub distance_ft: f64,
    /// The last vent on the way.
    pub via: Option<usize>,
}

/// Room to search in. It is reused, so a search costs only what it visits.
#[derive(Default)]
pub(crate) struct Paths {
    /// For each place, the search that last settled it, and the vent it came by.
    settled: Vec<(u64, Option<usize>)>,
    search: u64,
    /// Distances are never negative, so their bits sort as they do.
    queue: BinaryHeap<Reverse<(u64, usize, Option<usize>)>>,
}

impl Paths {
    /// Visits places nearest first, ties in name order, through the vents that are `open`.
    /// Returns the place at which `visit` stopped.
    pub fn search(
        &mut self,
        dungeon: &Dungeon,
        starts: &[usize],
        open: impl Fn(usize) -> bool,
        mut visit: impl FnMut(Reached) -> Onward,
    ) -> Option<usize> {
        self.settled.resize(dungeon.outside() + 1, (0, None));
        self.search += 1;
        self.queue.clear();
        self.queue.extend(starts.iter().map(|&place| Reverse((0, place, None))));
        while let Some(Reverse((bits, place, via))) = self.queue.pop() {
            if self.settled[place].0 == self.search {
                continue;
            }
            self.settled[place] = (self.search, via);
            let distance_ft = f64::from_bits(bits);
            match visit(Reached { place, distance_ft, via }) {
                Onward::Stop => return Some(place),
                Onward::Around => continue,
                Onward::Through => {}
            }
            for &vent in dungeon.vents_of(place) {
                let next = dungeon.beyond(vent, place);
                if self.settled[next].0 != self.search && open(vent) {
                    self.queue.push(Reverse(((distance_ft + dungeon.crossing_ft(vent)).to_bits(), next, Some(vent))));
                }
            }
        }
        None
    }

    /// The vents on the way to a place that the last search reached, last first.
    pub fn route(&self, dungeon: &Dungeon, mut place: usize) -> Vec<usize> {
        let mut vents = Vec::new();
        while let Some(vent) = self.settled[place].1 {
            vents.push(vent);
            place = dungeon.beyond(vent, place);
        }
        vents
    }

    /// The vents from `from` to the nearest place that is `wanted`, last first, and that place.
    pub fn way_to_nearest(
        &mut self,
        dungeon: &Dungeon,
        from: usize,
        open: impl Fn(usize) -> bool,
        mut wanted: impl FnMut(usize) -> bool,
    ) -> Option<(usize, Vec<usize>)> {
        let visit = |reached: Reached| if wanted(reached.place) { Onward::Stop } else { Onward::Through };
        self.search(dungeon, &[from], open, visit).map(|place| (place, self.route(dungeon, place)))
    }
}
