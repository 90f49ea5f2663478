//! Where a network settles, by sparse elimination. Only positive terms are ever added, so nothing cancels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Rates;

/// Stands in for no cleaning at all, so that a sealed part gives a huge answer rather than none.
const SEEPAGE: f64 = 1e-18;
const MOST_PASSES: usize = 30;

/// A neighbour, with the rates of inflow from it and of outflow into it.
type Tie = (usize, f64, f64);

/// The factors of −A, with the nodes that have fewest neighbours eliminated first.
pub struct Factors {
    order: Vec<usize>,
    pivots: Vec<f64>,
    /// Each node's ties, when it was eliminated, to the nodes that were left. Sorted.
    ties: Vec<Vec<Tie>>,
}

fn merge(ties: &mut Vec<Tie>) {
    ties.sort_by_key(|tie| tie.0);
    ties.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            (kept.1, kept.2) = (kept.1 + later.1, kept.2 + later.2);
        }
        same
    });
}

impl Factors {
    pub fn new(rates: &Rates) -> Self {
        let count = rates.len();
        let mut ties: Vec<Vec<Tie>> = vec![Vec::new(); count];
        for node in 0..count {
            for (from, rate) in rates.row(node) {
                ties[node].push((from, rate, 0.0));
                ties[from].push((node, 0.0, rate));
            }
        }
        ties.iter_mut().for_each(merge);
        let mut clean: Vec<f64> = rates.clean.iter().map(|rate| rate + SEEPAGE).collect();
        let (mut pivots, mut order) = (vec![0.0; count], Vec::with_capacity(count));
        // A hub's list is tidied only when its turn seems to have come, so that a star costs no more than a chain.
        let mut degree: Vec<usize> = ties.iter().map(Vec::len).collect();
        let mut queue: BinaryHeap<_> = (0..count).map(|node| Reverse((degree[node], node))).collect();
        while let Some(Reverse((claimed, node))) = queue.pop() {
            if pivots[node] > 0.0 || claimed != degree[node] {
                continue;
            }
            let mut own = std::mem::take(&mut ties[node]);
            own.retain(|tie| pivots[tie.0] == 0.0);
            merge(&mut own);
            pivots[node] = clean[node] + own.iter().map(|tie| tie.1).sum::<f64>();
            for &(other, from_other, into_other) in &own {
                let (taken, given) = (into_other / pivots[node], from_other / pivots[node]);
                clean[other] += taken * clean[node];
                let list = &mut ties[other];
                list.extend(own.iter().filter(|tie| tie.0 != other).map(|tie| (tie.0, taken * tie.1, given * tie.2)));
                if list.len() <= 16 * own.len() {
                    list.retain(|tie| pivots[tie.0] == 0.0);
                    merge(list);
                    degree[other] = list.len();
                } else {
                    degree[other] = degree[other].saturating_sub(1);
                }
                queue.push(Reverse((degree[other], other)));
            }
            ties[node] = own;
            order.push(node);
        }
        Self { order, pivots, ties }
    }

    /// The x at which A·x + `sources` is zero, with no ceiling.
    pub fn solve(&self, sources: &[f64]) -> Vec<f64> {
        let mut x = sources.to_vec();
        for &node in &self.order {
            let share = x[node] / self.pivots[node];
            self.ties[node].iter().for_each(|&(other, _, into_other)| x[other] += into_other * share);
        }
        for &node in self.order.iter().rev() {
            x[node] = (x[node] + self.ties[node].iter().map(|tie| tie.1 * x[tie.0]).sum::<f64>()) / self.pivots[node];
        }
        x
    }

    /// For each node, the air changes a minute that would clean it as well as the whole network does.
    /// This is the inverse's diagonal, found by Takahashi's recurrence.
    pub fn purging_rates(&self) -> Vec<f64> {
        let mut rank = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(at, &node)| rank[node] = at);
        let mut diagonal = vec![0.0; rank.len()];
        // Beside each tie (node, other), the inverse's entries at [node, other] and [other, node].
        let mut entries: Vec<Vec<[f64; 2]>> = vec![Vec::new(); rank.len()];
        for &node in self.order.iter().rev() {
            let (ties, pivot) = (&self.ties[node], self.pivots[node]);
            let mut found: Vec<[f64; 2]> =
                ties.iter().map(|tie| [tie.1, tie.2].map(|rate| rate * diagonal[tie.0])).collect();
            for (a, first) in ties.iter().enumerate() {
                let mut at = 0;
                for (b, second) in ties.iter().enumerate().filter(|(_, second)| rank[second.0] > rank[first.0]) {
                    at += self.ties[first.0][at..].iter().take_while(|tie| tie.0 < second.0).count();
                    let [across, back] = entries[first.0][at];
                    found[b] = [found[b][0] + first.1 * across, found[b][1] + back * first.2];
                    found[a] = [found[a][0] + second.1 * back, found[a][1] + across * second.2];
                }
            }
            found.iter_mut().for_each(|pair| *pair = pair.map(|entry| entry / pivot));
            diagonal[node] = (1.0 + ties.iter().zip(&found).map(|(tie, pair)| tie.1 * pair[1]).sum::<f64>()) / pivot;
            entries[node] = found;
        }
        diagonal.into_iter().map(|entry| 1.0 / entry).collect()
    }
}

/// Where a tracer settles when no node can pass 1, given where it would settle with no ceiling.
pub fn capped(rates: &Rates, sources: &[f64], uncapped: &[f64]) -> Vec<f64> {
    // Only a node with a source can press against the ceiling, and holding one only relieves the others.
    let pressing = (0..rates.len()).filter(|&node| uncapped[node] > 1.0 && sources[node] > 0.0);
    let (mut held, mut x): (Vec<u32>, _) = (pressing.map(|node| node as u32).collect(), uncapped.to_vec());
    for _ in 0..if held.is_empty() { 0 } else { MOST_PASSES } {
        let (mut pinned, mut sources_now) = (rates.holding(&held), sources.to_vec());
        held.iter().for_each(|&node| (pinned.clean[node as usize], sources_now[node as usize]) = (1.0, 1.0));
        x = Factors::new(&pinned).solve(&sources_now);
        let before = held.len();
        held.retain(|&node| rates.slope(node as usize, 1.0, |from| x[from]) + sources[node as usize] >= 0.0);
        if held.len() == before {
            break;
        }
    }
    x.into_iter().map(|value| value.min(1.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_satisfy_the_equations_of_a_looped_network() {
        let count = 30;
        let volumes: Vec<f64> = (0..count).map(|node| 100.0 + 37.0 * node as f64).collect();
        let ring = (0..count).map(|node| (node, (node + 1) % count, 50.0));
        let chords =
            (0..count).flat_map(|node| [(node, (node * 7 + 3) % count, 9.0), ((node * 7 + 3) % count, node, 9.0)]);
        let rates = Rates::new(&volumes, ring.chain(chords).filter(|flow| flow.0 != flow.1).chain([(count, 4, 20.0)]));
        let factors = Factors::new(&rates);
        let purging = factors.purging_rates();
        for source in 0..count {
            let sources: Vec<f64> = (0..count).map(|node| f64::from(node == source)).collect();
            let x = factors.solve(&sources);
            assert!((0..count).all(|node| (rates.slope(node, x[node], |from| x[from]) + sources[node]).abs() < 1e-10));
            assert!((x[source] * purging[source] - 1.0).abs() < 1e-10);
        }
    }

    #[test]
    fn a_room_at_the_ceiling_passes_on_only_what_it_holds() {
        let rates = Rates::new(&[1.0, 1.0], [(2, 0, 1.0), (0, 1, 1.0), (2, 1, 3.0)]);
        let x = capped(&rates, &[10.0, 0.0], &Factors::new(&rates).solve(&[10.0, 0.0]));
        assert!(x[0] == 1.0 && (x[1] - 0.25).abs() < 1e-12, "{x:?}");
    }
}
