//! Making a sound design cheaper, by local search.
//!
//! A steady state costs as much to solve however little has changed. So changes that are far apart are tried at once, and
//! a room that fails is blamed on the nearest. Whatever is kept has been judged whole.

use std::collections::{BTreeSet, VecDeque};

use blackdamp_sim::Fault;

use super::grow::REACH;
use super::needs::{Failure, Judge};
use super::sites::{Design, Dig, SAME_COST};
use crate::Progress;

/// Each shaft may be traded against this many of the nearest others.
const PARTNERS: usize = 3;
/// The search for those goes no further than this many sites.
const FURTHEST: usize = 60;

/// Some sites, each with what it has and what it would have.
type Change = Vec<(usize, Dig, Dig)>;

/// Sites to be filled in, and perhaps one to be enlarged in their place.
type Ruin = (Vec<usize>, Option<usize>);

pub(super) struct Improver<'a, 'j> {
    pub judge: &'a Judge<'j>,
    /// Sites that are left as they are.
    pub fixed: &'a BTreeSet<usize>,
    pub progress: &'a Progress,
    /// The steady states that have been solved, and the number after which only plain trimming goes on.
    pub solves: usize,
    pub most_solves: usize,
    /// What has been found of each design. `None` is flows that did not settle.
    pub known: foldhash::HashMap<Design, Option<Vec<Failure>>>,
}

impl Improver<'_, '_> {
    fn is_spent(&self) -> bool {
        self.solves >= self.most_solves || self.progress.is_stopped()
    }

    /// Improves a design until nothing more is found or the effort is spent.
    pub fn improve(&mut self, design: &mut Design) -> Result<(), Fault> {
        self.descend(design);
        // Filling in some shafts and digging afresh elsewhere gets out of a design that no small change improves.
        let mut tried = BTreeSet::new();
        while let Some((barred, enlarged)) = self
            .ruins(design)
            .into_iter()
            .find(|ruin| !tried.contains(ruin))
            .filter(|_| !self.is_spent())
        {
            let mut other = design.clone();
            barred.iter().for_each(|&site| other.set(site, Dig::NONE));
            if let Some(site) = enlarged
                && let Some(dig) = self.judge.sites.larger(site, design.at(site))
                && self.judge.sites.fits(site, dig)
            {
                other.set(site, dig);
            }
            if self
                .judge
                .grow(&mut other, &barred, &mut self.solves)?
                .is_empty()
            {
                self.descend(&mut other);
                if self.judge.sites.total_cost(&other)
                    < self.judge.sites.total_cost(design) - SAME_COST
                {
                    *design = other;
                    tried.clear();
                }
            }
            tried.insert((barred, enlarged));
        }
        Ok(())
    }

    /// Each site that is in use, then each with each of its partners, and then with all of them. Last, each is enlarged
    /// in place of its partners.
    fn ruins(&self, design: &Design) -> Vec<Ruin> {
        let each = self.free(design).map(|site| vec![site]);
        let pairs = self.free(design).flat_map(|site| {
            self.partners(design, site)
                .map(move |other| vec![site.min(other), site.max(other)])
        });
        let all = self.free(design).map(|site| {
            self.partners(design, site)
                .chain([site])
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect()
        });
        let in_favour = self
            .free(design)
            .map(|site| (self.partners(design, site).collect(), Some(site)));
        each.chain(pairs)
            .chain(all)
            .map(|sites| (sites, None))
            .chain(in_favour)
            .collect()
    }

    fn descend(&mut self, design: &mut Design) {
        loop {
            while !self.progress.is_stopped() && self.try_each(design, self.trims(design), false) {}
            if self.is_spent() || !self.try_each(design, self.trades(design), true) {
                return;
            }
        }
    }

    fn free<'d>(&'d self, design: &'d Design) -> impl Iterator<Item = usize> + 'd {
        design
            .0
            .keys()
            .copied()
            .filter(|site| !self.fixed.contains(site))
    }

    fn partners<'d>(&'d self, design: &'d Design, site: usize) -> impl Iterator<Item = usize> + 'd {
        let others = self
            .judge
            .sites
            .near(site)
            .take(FURTHEST)
            .filter(move |&other| other != site);
        others
            .filter(|other| design.0.contains_key(other) && !self.fixed.contains(other))
            .take(PARTNERS)
    }

    /// The changes that only make one site smaller, those that save most first.
    fn trims(&self, design: &Design) -> Vec<Change> {
        let sites = self.judge.sites;
        let each = self.free(design).flat_map(|site| {
            let dig = design.at(site);
            sites
                .smaller(site, dig)
                .into_iter()
                .map(move |less| (site, dig, less))
        });
        let mut trims: Vec<_> = each.collect();
        let saving =
            |&(site, dig, less): &(usize, Dig, Dig)| sites.cost(site, dig) - sites.cost(site, less);
        trims.sort_by(|a, b| saving(b).total_cmp(&saving(a)));
        trims.into_iter().map(|trim| vec![trim]).collect()
    }

    /// The changes that spend elsewhere a little less than they save, the likeliest first.
    fn trades(&self, design: &Design) -> Vec<Change> {
        let (sites, mut trades) = (self.judge.sites, Vec::new());
        for site in self.free(design) {
            let dig = design.at(site);
            let (days, gone) = (sites.cost(site, dig), (site, dig, Dig::NONE));
            let unused = || {
                sites
                    .near(site)
                    .take(REACH)
                    .filter(|other| !design.0.contains_key(other))
                    .enumerate()
            };
            let new = |at: usize, days: f64| {
                Some((at, Dig::NONE, sites.most_under(at, days))).filter(|new| new.2 != Dig::NONE)
            };
            trades.extend(
                unused().filter_map(|(far, at)| Some((far + 1, vec![gone, new(at, days)?]))),
            );
            for (nth, other) in self.partners(design, site).enumerate() {
                let (theirs, both) = (design.at(other), days + sites.cost(other, design.at(other)));
                for less in sites.smaller(site, dig) {
                    let more = sites.most_under(other, both - sites.cost(site, less));
                    trades.extend(
                        (sites.area_ft2(more) > sites.area_ft2(theirs))
                            .then(|| (nth, vec![(site, dig, less), (other, theirs, more)])),
                    );
                }
                let merged = |(far, at)| {
                    Some((
                        (far + 1) * (nth + 1),
                        vec![gone, (other, theirs, Dig::NONE), new(at, both)?],
                    ))
                };
                trades.extend(unused().filter_map(merged));
            }
        }
        trades.sort_by_key(|trade| trade.0);
        trades.into_iter().map(|trade| trade.1).collect()
    }

    fn failures(&mut self, design: &Design) -> Option<&[Failure]> {
        if !self.known.contains_key(design) {
            let cases = self.judge.cases(design);
            self.solves += cases.len();
            self.progress.advance(1);
            self.known
                .insert(design.clone(), self.judge.failures(design, &cases).ok());
        }
        self.known[design].as_deref()
    }

    /// Tries some changes in order, and keeps those that leave every need met. Returns whether any was kept.
    fn try_each(&mut self, design: &mut Design, changes: Vec<Change>, may_stop: bool) -> bool {
        let sites = self.judge.sites;
        let surroundings = |change: Change| {
            let around: Vec<usize> = sites
                .outward(&change.iter().map(|part| part.0).collect::<Vec<_>>())
                .take(REACH)
                .map(|near| near.0)
                .collect();
            (change, around)
        };
        let (mut waiting, mut any_kept): (VecDeque<_>, _) =
            (changes.into_iter().map(surroundings).collect(), false);
        while !(waiting.is_empty() || (may_stop && self.is_spent())) {
            let (mut batch, mut taken) = (Vec::new(), foldhash::HashSet::<usize>::default());
            waiting.retain_mut(|(change, around)| {
                let is_current = change.iter().all(|&(site, old, _)| design.at(site) == old);
                let is_apart = is_current && !around.iter().any(|room| taken.contains(room));
                if is_apart {
                    taken.extend(&*around);
                    batch.push(std::mem::take(change));
                }
                is_current && !is_apart
            });
            any_kept |= self.try_together(design, batch);
        }
        any_kept
    }

    fn try_together(&mut self, design: &mut Design, mut batch: Vec<Change>) -> bool {
        let judge = self.judge;
        while !batch.is_empty() {
            let mut changed = design.clone();
            batch
                .iter()
                .flatten()
                .for_each(|&(site, _, new)| changed.set(site, new));
            let Some(failures) = self.failures(&changed) else {
                return false;
            };
            let mut failing: BTreeSet<usize> = failures
                .iter()
                .map(|failure| judge.needs[failure.need].room)
                .collect();
            if failing.is_empty() {
                *design = changed;
                return true;
            }
            let (starts, owners): (Vec<usize>, Vec<usize>) = batch
                .iter()
                .enumerate()
                .flat_map(|(at, change)| change.iter().map(move |part| (part.0, at)))
                .unzip();
            let mut is_blamed = vec![false; batch.len()];
            for (room, start) in judge.sites.outward(&starts) {
                is_blamed[owners[start]] |= failing.remove(&room);
                if failing.is_empty() {
                    break;
                }
            }
            if !failing.is_empty() {
                return false;
            }
            let mut is_blamed = is_blamed.into_iter();
            batch.retain(|_| is_blamed.next() == Some(false));
        }
        false
    }
}
