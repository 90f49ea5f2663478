//! Trying every collapse, and ranking them.

use std::sync::Arc;

use blackdamp_flow::graph;
use blackdamp_scenario::{Action, Diagnostic, Dice, Project, Role, Round, Scenario, Source, VentState, quote};
use blackdamp_sim::{Fault, Options, Simulation, Snapshot, Subject, What};
use rayon::prelude::*;
use serde::Serialize;

use crate::tally::Tally;
use crate::trials::Trials;
use crate::whatif::Paired;
use crate::{Chance, Effort, Error, Outcome, Study, WhatIf};

/// Trials that show whether a collapse troubles anyone: where dice decide only when smoke settles, and where they
/// decide more. Those that do trouble someone get the usual effort.
const SCREENING: (u64, u64) = (2, 20);
const USUAL_EFFORT: Effort = Effort::Within(0.05);
/// With more pairs than this, only those that cut someone off are tried.
const MOST_PAIRS: usize = 300;
/// How far past the collapse to look for the air running out, in rounds and in rounds run in full.
const LOOK_AHEAD: (Round, usize) = (365 * 1440, 20_000);

/// Which collapses to try.
#[derive(Clone, Debug, Default)]
pub struct CaveIns {
    /// Two vents at once, not one.
    pub pairs: bool,
    pub at: Round,
    /// With rubble, those who are cut off dig.
    pub rubble: Option<Dice>,
    /// By default, a few trials for each, and more for those that trouble someone.
    pub effort: Option<Effort>,
}

/// What a collapse does at once, in trial 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Collapse {
    pub vents: Vec<String>,
    /// Those who had a way out before it, and have none after.
    pub cut_off: Vec<String>,
    /// From the collapse until the air is first spent around someone trapped, if nobody digs. `None` if it holds.
    pub air_lasts: Option<Round>,
    /// If the air was not spent but could not be followed for a year, how long it was followed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air_lasts_over: Option<Round>,
    /// The events that make it, as `--event` takes them.
    pub events: Vec<String>,
}

impl Collapse {
    /// A project's scenario with this collapse in it.
    pub fn scenario(&self, project: &Project) -> Result<Arc<Scenario>, Error> {
        let mut project = project.clone();
        self.events.iter().try_for_each(|event| project.add(Source::new("--cave-in", Role::Event, event)))?;
        Ok(project.scenario()?.into())
    }
}

impl Study {
    /// Every collapse beside the baseline, worst first: by deaths, then by who is trapped and how long their air lasts.
    pub fn cave_ins(&self, project: &Project, plan: &CaveIns) -> Result<WhatIf, Error> {
        let baseline = Arc::new(project.scenario()?);
        if baseline.vents.len() < 1 + usize::from(plan.pairs) {
            return Err(Diagnostic::new("the scenario has too few vents to collapse")
                .hint("add some under `vents:`")
                .into());
        }
        if plan.at > baseline.duration.range().1 {
            let hint = format!("the scenario ends at {}", baseline.duration);
            return Err(Diagnostic::new("`--at` is after the end").hint(hint).into());
        }
        let mut simulation = Simulation::new(baseline.clone(), self.options);
        simulation.start(0)?;
        simulation.run_to(plan.at)?;
        let before = simulation.snapshot();
        let (falls, passed_over) = candidates(&baseline, &before, plan.pairs);
        let matters = can_matter(&baseline);
        self.progress.expect(falls.len() as u64);
        let unchanged = self.try_collapse(std::slice::from_ref(&baseline), None, plan, String::new())?;
        // A baseline in which nobody ever died need not be run again beside each collapse.
        let known = (unchanged.odds.all_survive.p == 1.0).then_some(true);

        let try_one = |fall: &Vec<usize>| -> Result<Outcome, Error> {
            let vents: Vec<String> = fall.iter().map(|&vent| baseline.vents[vent].name.clone()).collect();
            let name = vents.join(" + ");
            let rubble = plan.rubble.as_ref().map_or(String::new(), |dice| format!(", rubble: \"{dice}\""));
            let events =
                vents.iter().map(|vent| format!("(at: {}, action: CaveIn(target: {}{rubble}))", plan.at, quote(vent)));
            let mut collapse = Collapse { events: events.collect(), vents, ..Collapse::default() };
            let outcome = if fall.iter().any(|&vent| matters[vent]) {
                let mut scenario = collapse.scenario(project)?;
                let diggers = self.who_is_cut_off(&scenario, &before, &mut collapse)?;
                if plan.rubble.is_some() && !diggers.is_empty() {
                    collapse.events.extend(diggers.iter().flat_map(|who| digging(who, &collapse.vents, plan.at)));
                    scenario = collapse.scenario(project)?;
                }
                self.try_collapse(&[baseline.clone(), scenario][usize::from(known.is_some())..], known, plan, name)?
            } else {
                Outcome { name, difference: Chance::default(), ..unchanged.clone() }
            };
            self.progress.advance(1);
            Ok(Outcome { collapse: Some(collapse), ..outcome })
        };
        let tried = falls.par_iter().filter(|_| !self.progress.is_stopped()).map(try_one);
        let mut variants = tried.collect::<Result<Vec<_>, _>>()?;
        variants.sort_by(|a, b| {
            let plight = |outcome: &Outcome| {
                let collapse = outcome.collapse.as_ref().expect("each was given one");
                (
                    std::cmp::Reverse(collapse.cut_off.len()),
                    collapse.air_lasts.or(collapse.air_lasts_over).unwrap_or(Round::MAX),
                )
            };
            b.odds.deaths.total_cmp(&a.odds.deaths).then_with(|| (plight(a), &a.name).cmp(&(plight(b), &b.name)))
        });
        Ok(WhatIf { baseline: unchanged.odds, variants, passed_over: plan.pairs.then_some(passed_over) })
    }

    /// The odds of the last of `scenarios`, beside the first or beside a baseline whose outcome is `known`.
    fn try_collapse(
        &self,
        scenarios: &[Arc<Scenario>],
        known: Option<bool>,
        plan: &CaveIns,
        name: String,
    ) -> Result<Outcome, Fault> {
        let mut trials = Trials::new(self, scenarios, Paired(Paired::new(scenarios).0, known));
        let any = |trials: &Trials<'_, Paired>, test: fn(&Tally) -> bool| {
            trials.gathered.0.iter().any(|(tally, _)| test(tally))
        };
        if plan.effort.is_none() {
            trials.run(0..SCREENING.0)?;
            if any(&trials, |tally| tally.lives_by_chance) {
                trials.run(trials.done..SCREENING.1)?;
            }
        }
        if trials.by_chance != Some(true) || any(&trials, |tally| tally.troubled > 0) {
            trials.spend(plan.effort.unwrap_or(USUAL_EFFORT), Paired::doubt)?;
        }
        Ok(Paired::outcome(&trials, scenarios.len() - 1, &scenarios[scenarios.len() - 1], name))
    }

    /// Fills in who is cut off and how long their air lasts. Returns those who could dig, by group where it is whole.
    fn who_is_cut_off(
        &self,
        scenario: &Arc<Scenario>,
        before: &Snapshot,
        collapse: &mut Collapse,
    ) -> Result<Vec<String>, Fault> {
        // Running every round would use up the look ahead, and so change the answer.
        let mut simulation = Simulation::new(scenario.clone(), Options { every_round: false, ..self.options });
        simulation.start(0)?;
        simulation.run_to(before.round)?;
        let after = simulation.snapshot();
        let mut diggers = Vec::new();
        for (group, members) in &scenario.groups {
            let trapped = members.clone().filter(|&one| after.creatures[one].trapped);
            let name = |one: usize| scenario.creatures[one].name.clone();
            collapse.cut_off.extend(trapped.clone().filter(|&one| !before.creatures[one].trapped).map(name));
            if trapped.clone().count() == members.len() {
                diggers.push(group.clone())
            } else {
                diggers.extend(trapped.map(name))
            }
        }
        let trapped = after.creatures.iter().filter(|creature| creature.trapped && creature.air_cfm > 0.0);
        let places: foldhash::HashSet<usize> = trapped.map(|creature| creature.place).collect();
        collapse.air_lasts = places.iter().any(|&room| after.rooms[room].spent).then_some(0);
        let (mut seen, mut rounds_run) = (simulation.events().len(), 0);
        while !places.is_empty() && collapse.air_lasts.is_none() {
            if rounds_run == LOOK_AHEAD.1 {
                collapse.air_lasts_over = Some(simulation.now() - before.round);
                break;
            }
            if !simulation.advance(before.round + LOOK_AHEAD.0)? {
                break;
            }
            let spent = simulation.events()[seen..].iter().find(|event| {
                event.what == What::AirSpent && matches!(event.subject, Subject::Room(room) if places.contains(&room))
            });
            collapse.air_lasts = spent.map(|event| event.round - before.round);
            (seen, rounds_run) = (simulation.events().len(), rounds_run + 1);
        }
        Ok(diggers)
    }
}

/// Orders to dig at whichever fallen vent is in reach, and at the other once that is open.
fn digging(who: &str, vents: &[String], at: Round) -> Vec<String> {
    let dig = |vent: &String| format!("action: Dig(who: {}, vent: {})", quote(who), quote(vent));
    let first = vents.iter().map(|vent| format!("(at: {at}, {})", dig(vent)));
    let then = vents.iter().zip(vents.iter().rev()).filter(|(open, next)| open != next);
    first.chain(then.map(|(open, next)| format!("(when: Reopened(vent: {}), {})", quote(open), dig(next)))).collect()
}

/// For each vent, whether it is in a part of the dungeon that a creature can ever be in.
/// Parts joined only by way of the outside share no air.
fn can_matter(scenario: &Scenario) -> Vec<bool> {
    let outside = scenario.outside();
    let indoors = scenario.vents.iter().map(|vent| vent.ends()).filter(|ends| !ends.contains(&outside));
    let part = graph::groups(outside + 1, indoors.map(|[a, b]| (a, b)));
    let mut visited = vec![false; outside + 1];
    scenario.creatures.iter().for_each(|creature| visited[part[creature.place()]] = true);
    // Orders can lead anywhere, and conditions can carry an effect from one part to another.
    let roams = scenario.creatures.iter().any(|creature| creature.flee_to.is_some())
        || scenario.events.iter().any(|event| {
            event.when.is_some()
                || matches!(
                    event.action,
                    Action::Move { .. } | Action::Place { .. } | Action::Dig { .. } | Action::Rescue { .. }
                )
        });
    let everywhere = roams || visited[part[outside]] || scenario.creatures.is_empty();
    scenario.vents.iter().map(|vent| everywhere || visited[part[vent.from.index.min(vent.to.index)]]).collect()
}

/// The sets of vents to collapse, and how many pairs were passed over.
fn candidates(scenario: &Scenario, before: &Snapshot, pairs: bool) -> (Vec<Vec<usize>>, u64) {
    let count = scenario.vents.len();
    if !pairs {
        return ((0..count).map(|vent| vec![vent]).collect(), 0);
    }
    let all = count * (count - 1) / 2;
    if all <= MOST_PAIRS {
        return ((0..count).flat_map(|a| (a + 1..count).map(move |b| vec![a, b])).collect(), 0);
    }
    let nodes = scenario.outside() + 1;
    let mut found = Vec::new();
    // Once among the ways that creatures can take, and once among those that air can.
    for walkable in [true, false] {
        let open = |&vent: &usize| {
            before.vents[vent].state != VentState::Blocked && (!walkable || scenario.vents[vent].opening.is_some())
        };
        let vents: Vec<usize> = (0..count).filter(open).collect();
        let ends: Vec<_> = vents.iter().map(|&vent| scenario.vents[vent].ends()).map(|[a, b]| (a, b)).collect();
        let alone = graph::bridges(nodes, &ends);
        let cut_off = |gone: [usize; 2]| {
            let part = graph::groups(nodes, (0..ends.len()).filter(|at| !gone.contains(at)).map(|at| ends[at]));
            before.creatures.iter().filter(|creature| part[creature.place] != part[nodes - 1]).count()
        };
        let already = cut_off([usize::MAX; 2]);
        for first in (0..ends.len()).filter(|&first| !alone[first]) {
            let rest = [&ends[..first], &ends[first + 1..]].concat();
            let now_alone = graph::bridges(nodes, &rest);
            let seconds = (first + 1..ends.len()).filter(|&second| now_alone[second - 1] && !alone[second]);
            found.extend(
                seconds
                    .filter(|&second| cut_off([first, second]) > already)
                    .map(|second| vec![vents[first], vents[second]]),
            );
        }
    }
    found.sort_unstable();
    found.dedup();
    let passed_over = (all - found.len()) as u64;
    (found, passed_over)
}
