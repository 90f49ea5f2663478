//! Trying collapses, and ranking them. Each gets the same trials as `odds` would give it; none is passed over.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use blackdamp_flow::graph;
use blackdamp_scenario::{
    self as scenario, Action, Diagnostic, Project, Round, Scenario, Thing, did_you_mean, fold,
};
use blackdamp_sim::{Fault, Simulation};
use rayon::prelude::*;
use serde::Serialize;

use crate::fall::Fall;
use crate::paired::Paired;
use crate::tally::{Ending, Questions, Tally};
use crate::trials::{Dice, Gather, Trials};
use crate::{Chance, Effort, Error, Odds, Outcome, Study, Times};

const MOST_COLLAPSES: usize = 100_000;

/// Which collapses to try.
#[derive(Clone, Debug, Default)]
pub struct CaveIns {
    /// Each is `each`, `pairs`, a vent's name, or names joined by `+` that fall together. Commas part several.
    pub which: Vec<String>,
    /// By default, the start; in a saved game, its next round.
    pub at: Option<Round>,
    /// With rubble, those who are trapped dig.
    pub rubble: Option<scenario::Dice>,
    pub effort: Effort,
}

/// Collapses beside the baseline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Collapses {
    pub baseline: Odds,
    /// Worst first: by the dead and doomed, then by who is cut off and how long their air lasts.
    /// A vent that was tried alone only to compare with its pairs is left out if it is harmless.
    pub variants: Vec<Outcome>,
    /// How many collapses were tried, of how many. They differ only if the study was stopped.
    pub tried: usize,
    pub planned: usize,
    /// Whether only vents that were named were tried.
    pub by_name: bool,
    /// Whether the trapped dig.
    pub digging: bool,
}

/// What a collapse does, over all its trials.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Collapse {
    pub vents: Vec<String>,
    /// Those who, in any trial, would have had a way out but for it.
    pub cut_off: Vec<String>,
    /// The chance that it cuts anyone off.
    pub cuts_off: Chance,
    /// The median time from the collapse until the air is spent around someone trapped, if nobody digs.
    /// `None` if it usually holds, or outlasts them.
    pub air_lasts: Option<Round>,
    /// How that differs among the trials in which it is spent.
    pub air_lasts_spread: Option<Times>,
    /// If the air was not spent but could not be followed for a year, how long it was followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air_lasts_over: Option<Round>,
    /// In no trial did it cut anyone off or add to the dead and doomed.
    pub harmless: bool,
    /// One of its vents, whose loss alone is not clearly less bad.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_worse_than: Option<String>,
    /// The events that make it, as `--event` takes them.
    pub events: Vec<String>,
    /// What those are made from.
    #[serde(skip)]
    fall: Fall,
}

impl Collapse {
    /// The baseline with this collapse in it.
    pub fn added_to(&self, baseline: &Scenario) -> Arc<Scenario> {
        self.fall.added_to(baseline).0
    }
}

/// The trials of a collapse. Those of the baseline are played once, and shared among all the collapses.
#[derive(Clone)]
struct BesideBaseline<'a> {
    paired: Paired,
    baseline: &'a Mutex<foldhash::HashMap<u64, Ending>>,
}

impl BesideBaseline<'_> {
    fn ending_of_baseline(&self, simulation: &mut Simulation, trial: u64) -> Result<Ending, Fault> {
        let endings = || {
            self.baseline
                .lock()
                .expect("no thread panics while it holds the lock")
        };
        let known = {
            let endings = endings();
            endings
                .get(&trial)
                .or(endings.get(&0).filter(|first| first.dice == Dice::Never))
                .cloned()
        };
        if let Some(ending) = known {
            return Ok(ending);
        }
        let ending = Tally::new(simulation.scenario(), self.paired.tally.questions.clone())
            .play(simulation, trial, 1)?;
        endings().insert(trial, ending.clone());
        Ok(ending)
    }
}

impl Gather for BesideBaseline<'_> {
    fn trial(
        &mut self,
        simulations: &mut [Simulation],
        trial: u64,
        times: u64,
    ) -> Result<Dice, Fault> {
        let baseline = self.ending_of_baseline(&mut simulations[0], trial)?;
        let ending = self.paired.tally.play(&mut simulations[1], trial, times)?;
        Ok(self.paired.compare(&baseline, &ending, times))
    }

    fn baseline(
        &self,
        simulations: &mut [Simulation],
        trial: u64,
    ) -> Result<Option<Ending>, Fault> {
        self.ending_of_baseline(&mut simulations[0], trial)
            .map(Some)
    }

    fn merge(&mut self, other: Self) {
        self.paired.merge(other.paired);
    }
}

/// What all the collapses of one study share.
struct Site<'a> {
    study: &'a Study,
    plan: &'a CaveIns,
    at: Round,
    baseline: Arc<Scenario>,
    endings: Mutex<foldhash::HashMap<u64, Ending>>,
}

impl Site<'_> {
    /// `None` if the study was stopped before its trials were done.
    fn play(&self, collapse: &mut Collapse) -> Result<Option<(Outcome, Paired)>, Error> {
        let (fallen, events) = collapse.fall.added_to(&self.baseline);
        collapse.events = events;
        let scenarios = [self.baseline.clone(), fallen];
        let tally = Tally::new(
            &scenarios[1],
            Questions {
                collapse_at: Some(self.at),
                ..Questions::default()
            },
        );
        let empty = BesideBaseline {
            paired: Paired::new(tally),
            baseline: &self.endings,
        };
        let mut trials = Trials::new(self.study, &scenarios, empty);
        trials.spend(self.plan.effort, |gathered, done| {
            gathered.paired.doubt(done)
        })?;
        let paired = trials.gathered.paired;
        let outcome = paired.outcome(
            collapse.vents.join(" + "),
            &scenarios[1],
            trials.done,
            trials.stopped,
        );
        Ok((!trials.stopped).then_some((outcome, paired)))
    }

    fn try_collapse(&self, fall: &[usize]) -> Result<Option<Outcome>, Error> {
        let vents: Vec<String> = fall
            .iter()
            .map(|&vent| self.baseline.vents[vent].name.clone())
            .collect();
        let fall = Fall {
            vents: fall.to_vec(),
            at: self.at,
            rubble: self.plan.rubble.clone(),
            digging: false,
        };
        let mut collapse = Collapse {
            vents,
            fall,
            ..Collapse::default()
        };
        let Some((mut outcome, mut paired)) = self.play(&mut collapse)? else {
            return Ok(None);
        };
        let tally = &paired.tally;
        collapse.cut_off = paired
            .cut_off
            .keys()
            .map(|&one| self.baseline.creatures[one].name.clone())
            .collect();
        collapse.cuts_off = tally.by_end(paired.any_cut_off, outcome.odds.trials);
        collapse.air_lasts = tally.air_lasts.cautious_median(tally.entombed);
        collapse.air_lasts_spread = tally.air_lasts.times();
        collapse.air_lasts_over = tally
            .gave_up_at
            .filter(|_| collapse.air_lasts.is_none())
            .map(|round| round - self.at);
        if self.plan.rubble.is_some() && tally.entombed + paired.any_cut_off > 0 {
            collapse.fall.digging = true;
            let Some(dug) = self.play(&mut collapse)? else {
                return Ok(None);
            };
            (outcome, paired) = dug;
        }
        collapse.harmless = paired.any_cut_off == 0 && paired.deadlier == 0;
        self.study.progress.advance(1);
        Ok(Some(Outcome {
            collapse: Some(collapse),
            ..outcome
        }))
    }
}

/// The vents that could be there at a time, in order. The rest are added by events that cannot have happened yet.
fn there_by(scenario: &Scenario, at: Round) -> Vec<usize> {
    let mut there: Vec<usize> = (0..scenario.vents.len())
        .filter(|&vent| !scenario.vents[vent].added)
        .collect();
    for event in scenario.events.iter().filter(|event| {
        event
            .at
            .as_ref()
            .is_none_or(|time| time.least(scenario.pace()) <= at)
    }) {
        let Action::Add { things, .. } = &event.action else {
            continue;
        };
        there.extend(things.iter().filter_map(|&thing| {
            if let Thing::Vent(vent) = thing {
                Some(vent)
            } else {
                None
            }
        }));
    }
    there.sort_unstable();
    there
}

/// The sets of vents that are asked to fall at a time, each sorted.
fn asked_for(
    scenario: &Scenario,
    which: &[String],
    at: Round,
) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let there = there_by(scenario, at);
    let count = there.len();
    let find = |name: &str| {
        scenario
            .vents
            .iter()
            .position(|vent| fold(&vent.name) == fold(name))
    };
    let unknown = |name: &str| {
        let known = scenario
            .vents
            .iter()
            .map(|vent| vent.name.as_str())
            .chain(["each", "pairs"]);
        Diagnostic::new(format!("no vent named `{}`", name.trim()))
            .hint(did_you_mean(name.trim(), known))
    };
    let mut falls = Vec::new();
    for text in which {
        // A name may itself hold a comma or a plus, so it is tried whole first.
        let parts = if find(text).is_some() {
            vec![text.as_str()]
        } else {
            text.split(',').collect()
        };
        for part in parts {
            match (&*fold(part), find(part)) {
                ("each", _) => falls.extend(there.iter().map(|&vent| vec![vent])),
                ("pairs", _) if count * count.saturating_sub(1) / 2 > MOST_COLLAPSES => {
                    let hint = "the limit is 100,000 collapses; name those that matter, as in `--cave-in 'adit + shaft'`";
                    return Err(
                        Diagnostic::new(format!("{count} vents make too many pairs")).hint(hint),
                    );
                }
                ("pairs", _) => {
                    for (first, &a) in there.iter().enumerate() {
                        falls.extend(there[first + 1..].iter().map(|&b| vec![a, b]));
                    }
                }
                (_, Some(vent)) => falls.push(vec![vent]),
                (_, None) => {
                    let vents = part
                        .split('+')
                        .map(|name| find(name).ok_or_else(|| unknown(name)));
                    let mut fall = vents.collect::<Result<Vec<_>, _>>()?;
                    fall.sort_unstable();
                    fall.dedup();
                    falls.push(fall);
                }
            }
        }
    }
    if falls.is_empty() {
        return Err(
            Diagnostic::new("the scenario has too few vents to collapse")
                .hint("add some under `vents:`"),
        );
    }
    if let Some(&early) = falls
        .iter()
        .flatten()
        .find(|vent| there.binary_search(vent).is_err())
    {
        let problem = format!(
            "`{}` has not been added by {}",
            scenario.vents[early].name,
            scenario.pace().exact(at)
        );
        return Err(Diagnostic::new(problem).hint("give a later time with `--at`"));
    }
    falls.sort_unstable();
    Ok(falls)
}

/// How many would start with no opening between them and the outside. It only chooses which collapses are tried first.
fn walled_in(scenario: &Scenario, fall: &[usize]) -> usize {
    let standing = scenario
        .vents
        .iter()
        .enumerate()
        .filter(|(at, vent)| vent.opening.is_some() && !fall.contains(at));
    let part = graph::groups(
        scenario.outside() + 1,
        standing.map(|(_, vent)| vent.ends().into()),
    );
    scenario
        .creatures
        .iter()
        .filter(|creature| part[creature.place()] != part[scenario.outside()])
        .count()
}

fn collapse_of(outcome: &Outcome) -> &Collapse {
    outcome
        .collapse
        .as_ref()
        .expect("each outcome here is of a collapse")
}

/// Marks each harmful collapse of several vents that one of them would match alone.
fn find_needless(outcomes: &mut [Outcome]) {
    let singles = outcomes
        .iter()
        .filter(|outcome| collapse_of(outcome).vents.len() == 1 && !collapse_of(outcome).harmless);
    let singles: foldhash::HashMap<String, Outcome> = singles
        .map(|single| (single.name.clone(), single.clone()))
        .collect();
    for outcome in outcomes.iter_mut() {
        let Some(collapse) = outcome
            .collapse
            .as_mut()
            .filter(|collapse| collapse.vents.len() > 1)
        else {
            continue;
        };
        let is_as_bad = |single: &&Outcome| {
            outcome.lost_difference.low <= single.lost_difference.high
                && collapse.cut_off.len() <= collapse_of(single).cut_off.len()
        };
        let single = collapse
            .vents
            .iter()
            .filter_map(|vent| singles.get(vent))
            .find(is_as_bad);
        collapse.no_worse_than = single
            .filter(|_| !collapse.harmless)
            .map(|single| single.name.clone());
    }
}

fn worst_first(a: &Outcome, b: &Outcome) -> std::cmp::Ordering {
    // Whole thousandths of a life, so that rounding cannot break a tie.
    let key = |outcome: &Outcome| {
        let (collapse, lives) = (collapse_of(outcome), |count: f64| {
            Reverse((count * 1000.0).round() as u64)
        });
        let air = collapse
            .air_lasts
            .or(collapse.air_lasts_over)
            .unwrap_or(Round::MAX);
        let plight = (Reverse(collapse.cut_off.len()), collapse.vents.len(), air);
        (
            collapse.harmless,
            lives(outcome.odds.lost()),
            lives(outcome.odds.deaths),
            plight,
        )
    };
    key(a).cmp(&key(b)).then_with(|| a.name.cmp(&b.name))
}

impl Study {
    /// Each collapse that `plan` asks for, beside the baseline. With `pairs`, each vent is also tried alone.
    pub fn cave_ins(&self, project: &Project, plan: &CaveIns) -> Result<Collapses, Error> {
        let baseline = Arc::new(project.scenario()?);
        let earliest = baseline.played_to.map_or(0, |played_to| played_to + 1);
        let at = plan.at.unwrap_or(earliest);
        if at < earliest || at > baseline.duration.most(baseline.pace()) {
            let hint = format!(
                "give a time from {} to the end, {}",
                baseline.pace().exact(earliest),
                baseline.duration
            );
            let fault = if at < earliest {
                "has already been played"
            } else {
                "is after the end"
            };
            return Err(Diagnostic::new(format!("`--at` {fault}")).hint(hint).into());
        }
        let asked = asked_for(&baseline, &plan.which, at)?;
        let mut falls = asked.clone();
        let asks = |word: &str| {
            plan.which
                .iter()
                .flat_map(|text| text.split(','))
                .any(|part| fold(part) == word)
        };
        if asks("pairs") {
            falls.extend(there_by(&baseline, at).into_iter().map(|vent| vec![vent]));
        }
        // The likeliest to matter come first, so that a study that is stopped has the most to show.
        falls.sort_by_cached_key(|fall| {
            (
                Reverse(walled_in(&baseline, fall)),
                fall.len(),
                fall.clone(),
            )
        });
        falls.dedup();
        let unchanged = self.odds(baseline.clone(), plan.effort)?;
        self.progress.restart(falls.len() as u64);

        let site = Site {
            study: self,
            plan,
            at,
            baseline,
            endings: Mutex::default(),
        };
        let unstopped = falls
            .iter()
            .enumerate()
            .take_while(|_| !self.progress.is_stopped());
        let mut tried: Vec<_> = unstopped
            .par_bridge()
            .map(|(at, fall)| (at, site.try_collapse(fall)))
            .collect();
        tried.sort_by_key(|result| result.0);
        let (mut variants, mut count) = (Vec::new(), 0);
        for (at, result) in tried {
            let Some(outcome) = result? else { continue };
            count += 1;
            if asked.binary_search(&falls[at]).is_ok() || !collapse_of(&outcome).harmless {
                variants.push(outcome);
            }
        }
        find_needless(&mut variants);
        variants.sort_by(worst_first);
        Ok(Collapses {
            baseline: unchanged,
            variants,
            tried: count,
            planned: falls.len(),
            by_name: !asks("each") && !asks("pairs"),
            digging: plan.rubble.is_some(),
        })
    }
}
