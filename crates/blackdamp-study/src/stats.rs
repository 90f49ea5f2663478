//! Counts, and the estimates made from them. Counts are integers, so they merge the same in any order.

use blackdamp_scenario::Round;
use serde::Serialize;

/// The normal quantile for a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// The same for 99.9%.
pub(crate) const DECISIVE: f64 = 3.290_526_731_491_9;

/// An estimated chance, or difference of chances, with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Chance {
    pub p: f64,
    pub low: f64,
    pub high: f64,
}

impl Chance {
    /// With Wilson's score interval.
    pub fn of(hits: u64, trials: u64) -> Self {
        Self::wilson(hits, trials, Z)
    }

    /// With an interval `z` standard deviations wide on each side.
    pub(crate) fn wilson(hits: u64, trials: u64, z: f64) -> Self {
        let (n, z2) = (trials.max(1) as f64, z * z);
        let p = hits as f64 / n;
        let (centre, half) = (
            p + z2 / (2.0 * n),
            z * (p * (1.0 - p) / n + z2 / (4.0 * n * n)).sqrt(),
        );
        let bound = |sign: f64| (centre + sign * half) / (1.0 + z2 / n);
        Self {
            p,
            low: if hits == 0 { 0.0 } else { bound(-1.0) },
            high: if hits == trials { 1.0 } else { bound(1.0) },
        }
    }

    /// The same figure with no doubt about it, if it is `certain`.
    pub(crate) fn exact_if(self, certain: bool) -> Self {
        if certain {
            Self {
                p: self.p,
                low: self.p,
                high: self.p,
            }
        } else {
            self
        }
    }

    /// The difference between paired trials, with Bonett and Price's interval.
    pub fn paired(better: u64, worse: u64, trials: u64) -> Self {
        let n = trials as f64 + 2.0;
        let (up, down) = ((better + 1) as f64 / n, (worse + 1) as f64 / n);
        let half = Z * ((up + down - (up - down) * (up - down)) / n).sqrt();
        let p = (better as f64 - worse as f64) / trials as f64;
        Self {
            p,
            low: (up - down - half).max(-1.0).min(p),
            high: (up - down + half).min(1.0).max(p),
        }
    }

    /// How far the further end of the interval is.
    pub fn doubt(self) -> f64 {
        (self.p - self.low).max(self.high - self.p)
    }
}

/// An average over trials, with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Mean {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// The sums from which a [`Mean`] of whole numbers follows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    sum: i128,
    squares: i128,
}

impl Moments {
    pub fn add(&mut self, value: i64, times: u64) {
        self.sum += i128::from(value) * i128::from(times);
        self.squares += i128::from(value).pow(2) * i128::from(times);
    }

    pub fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// Unless it is `certain`, the interval allows for one more trial each way, as [`Chance::paired`] does.
    pub fn mean(self, trials: u64, certain: bool) -> Mean {
        let n = trials as f64;
        let mean = self.sum as f64 / n;
        let variance = ((self.squares + 2) as f64 / n - mean * mean).max(0.0);
        let half = if certain {
            0.0
        } else {
            Z * (variance / n).sqrt()
        };
        Mean {
            mean,
            low: mean - half,
            high: mean + half,
        }
    }
}

/// When something happens, in the trials in which it does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Times {
    pub mean: f64,
    pub p5: Round,
    pub p50: Round,
    pub p95: Round,
    /// The trials, or for a party the deaths, that these figures rest on.
    pub count: u64,
}

/// How often something happens, and when.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Timing {
    pub chance: Chance,
    pub round: Option<Times>,
    /// Over all trials. `None` if it happens in under half.
    pub median: Option<Round>,
}

/// Values in order, written to JSON as an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Named<T, K = String>(pub Vec<(K, T)>);

impl<T: Serialize, K: Serialize> Serialize for Named<T, K> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<T, K> FromIterator<(K, T)> for Named<T, K> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

/// A time rounded down to 14 bits, so that the times counted stay few however many trials there are.
/// Times up to 11 days are exact.
pub(crate) fn coarse(round: Round) -> Round {
    let spare = (Round::BITS - round.leading_zeros()).saturating_sub(14);
    round >> spare << spare
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    /// For each coarse time, how many fell in it and the earliest of them.
    bins: foldhash::HashMap<Round, (u64, Round)>,
    pub count: u64,
    sum: u128,
}

impl Histogram {
    pub fn add(&mut self, round: Round, times: u64) {
        self.add_bin(times, round);
        self.count += times;
        self.sum += u128::from(round) * u128::from(times);
    }

    fn add_bin(&mut self, count: u64, earliest: Round) {
        let bin = self.bins.entry(coarse(earliest)).or_insert((0, earliest));
        *bin = (bin.0 + count, bin.1.min(earliest));
    }

    pub fn merge(&mut self, other: &Self) {
        other
            .bins
            .values()
            .for_each(|&(count, earliest)| self.add_bin(count, earliest));
        self.count += other.count;
        self.sum += other.sum;
    }

    /// Each time, with how many fell at or before it.
    pub fn running_totals(&self) -> Vec<(Round, u64)> {
        let mut bins: Vec<_> = self
            .bins
            .values()
            .map(|&(count, earliest)| (earliest, count))
            .collect();
        bins.sort_unstable();
        (1..bins.len()).for_each(|at| bins[at].1 += bins[at - 1].1);
        bins
    }

    pub fn times(&self) -> Option<Times> {
        let totals = self.running_totals();
        let percentile = |percent: u64| {
            totals
                .iter()
                .find(|bin| bin.1 * 100 >= self.count * percent)
                .map(|bin| bin.0)
        };
        let mean = self.sum as f64 / self.count as f64;
        Some(Times {
            mean,
            p5: percentile(5)?,
            p50: percentile(50)?,
            p95: percentile(95)?,
            count: self.count,
        })
    }

    /// The median over all `trials`, where one in which it never happened counts as the latest of all.
    pub fn median(&self, trials: u64) -> Option<Round> {
        self.running_totals()
            .into_iter()
            .find(|bin| 2 * bin.1 >= trials)
            .map(|bin| bin.0)
    }

    /// The same, but where the trials cannot tell which of two times is the median, the earlier. Times often fall in
    /// clusters, as when air lasts longer for each who dies, and a median between two would leap from seed to seed.
    pub fn cautious_median(&self, trials: u64) -> Option<Round> {
        let could_be_half =
            |count: u64| Chance::wilson(count, trials, DECISIVE).high >= 0.5 && 3 * count >= trials;
        self.running_totals()
            .into_iter()
            .find(|bin| could_be_half(bin.1))
            .map(|bin| bin.0)
    }

    pub fn timing(&self, trials: u64, certain: bool) -> Timing {
        let chance = Chance::of(self.count, trials).exact_if(certain);
        Timing {
            chance,
            round: self.times(),
            median: self.median(trials),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilsons_interval_has_ends_from_which_the_count_is_z_deviations_away() {
        let chance = Chance::of(81, 263);
        for end in [chance.low, chance.high] {
            assert!(((chance.p - end).abs() / (end * (1.0 - end) / 263.0).sqrt() - Z).abs() < 1e-9);
        }
    }
}
