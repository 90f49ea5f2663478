//! Adding shafts until a design meets every need that can be met.

use std::collections::BTreeSet;

use blackdamp_sim::Fault;
use rayon::prelude::*;

use super::needs::{Case, Failure, Judge, Loss};
use super::sites::{Design, Dig};

/// A room in need is helped from among this many of the nearest sites.
pub(super) const REACH: usize = 12;
/// In one pass, a site is left alone if one of this many nearest to it has just been enlarged.
const CROWDING: usize = 3;

/// A need that is not met, and the step that would do most for it at the least cost.
type Vote = (Failure, Option<(usize, Dig)>);

impl Judge<'_> {
    /// Enlarges a design until it meets every need, using no site that is `barred`. Returns the needs for which nothing
    /// more could be dug, as soon as there are any.
    pub(super) fn grow(
        &self,
        design: &mut Design,
        barred: &[usize],
        solves: &mut usize,
    ) -> Result<Vec<usize>, Fault> {
        let mut cases = Vec::new();
        loop {
            // Only what failed is tried again, until none of that does.
            let is_whole = cases.is_empty();
            if is_whole {
                cases = self.cases(design);
            }
            *solves += cases.len();
            let votes: Result<Vec<_>, Fault> = cases
                .par_iter()
                .map(|&case| self.votes(design, case, barred))
                .collect();
            let mut votes = votes?.concat();
            let hopeless: Vec<usize> = votes
                .iter()
                .filter(|vote| vote.1.is_none())
                .map(|vote| vote.0.need)
                .collect();
            if !hopeless.is_empty() || (votes.is_empty() && is_whole) {
                return Ok(hopeless);
            }
            cases = votes.iter().map(|vote| vote.0.case).collect();
            cases.dedup();
            votes.sort_by(|a, b| b.0.excess.total_cmp(&a.0.excess));
            let mut enlarged = BTreeSet::new();
            for (site, dig) in votes.into_iter().filter_map(|vote| vote.1) {
                if !self
                    .sites
                    .near(site)
                    .take(CROWDING)
                    .any(|near| enlarged.contains(&near))
                {
                    enlarged.insert(site);
                    design.set(site, dig);
                }
            }
        }
    }

    fn votes(&self, design: &Design, case: Case, barred: &[usize]) -> Result<Vec<Vote>, Fault> {
        let (sites, settled) = (self.sites, self.settle(design, case)?);
        let mut failures = self.failures_in(&settled, case);
        let tracer_of = |failure: &Failure| self.needs[failure.need].tracer;
        failures.sort_by_key(|failure| tracer_of(failure).map(super::rank));
        let mut votes = Vec::new();
        for alike in failures.chunk_by(|a, b| tracer_of(a) == tracer_of(b)) {
            // Weighing each room by 1 over its share counts a halving the same in all of them.
            let weights = alike
                .iter()
                .map(|failure| &self.needs[failure.need])
                .map(|need| (need.room, 1.0 / need.value(&settled)));
            let relief = tracer_of(&alike[0]).map(|tracer| settled.relief(tracer, weights));
            for &failure in alike {
                let room = self.needs[failure.need].room;
                let near = sites
                    .near(room)
                    .take(REACH)
                    .filter(|site| !barred.contains(site));
                let mut steps = near.filter_map(|site| {
                    let dig = design.at(site);
                    let is_lost = case.1 == Loss::Shaft(site) && dig.count == 1;
                    let next = if is_lost {
                        Some(Dig { count: 2, ..dig })
                    } else {
                        sites.larger(site, dig)
                    };
                    Some((site, next.filter(|&next| sites.fits(site, next))?))
                });
                let best = match &relief {
                    Some(relief) => {
                        let worth = |&(site, next): &(usize, Dig)| {
                            let dig = design.at(site);
                            relief[site] * (sites.area_ft2(next) - sites.area_ft2(dig))
                                / (sites.cost(site, next) - sites.cost(site, dig))
                        };
                        // Of equals, the nearest is taken.
                        steps.reduce(|best, step| {
                            if worth(&step) > worth(&best) * (1.0 + 1e-6) {
                                step
                            } else {
                                best
                            }
                        })
                    }
                    // A fire needs a flue of its own, or failing that a draught from as near as can be.
                    None => steps.next(),
                };
                votes.push((failure, best));
            }
        }
        Ok(votes)
    }
}
