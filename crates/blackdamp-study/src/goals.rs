//! Judging goals, for `batch`, `sweep` and `tune` alike.
//!
//! Each trial gives each goal a margin: zero or more if it holds, and further from zero the more clearly.
//! Margins are on a scale where 1 is a long way, so that a search can weigh one goal against another.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use blackdamp_scenario::{Clock, Goal, Project, Round, Scenario, Test};
use blackdamp_sim::{Fault, Simulation, Subject, What, gas, smoke};
use serde::Serialize;

use crate::trials::{Gather, Trials};
use crate::{Chance, Error, RoomStory, Stay, Study};

/// The margin of a failure that is as narrow as can be.
const BARELY: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GoalResult {
    /// The goal in words.
    pub goal: String,
    /// False only when the whole interval misses.
    pub passed: bool,
    /// The least and greatest share of trials in which it may hold.
    pub wanted: (f64, f64),
    /// The share of trials in which it held.
    pub found: Chance,
    pub trials: u64,
    /// In the trial that decides it: zero or more if the share itself, not only its interval, is as wanted.
    pub margin: f64,
    /// What that trial showed, in words.
    pub detail: String,
    /// The same as a number: rounds, an oxygen level or a count of deaths. `None` for never.
    pub figure: Option<f64>,
    /// Which trial that is.
    pub trial: u64,
}

/// One goal in one trial.
#[derive(Clone, Copy)]
struct Reading {
    margin: f64,
    figure: Option<f64>,
    trial: u64,
    times: u64,
}

#[derive(Clone)]
struct Readings(Vec<(Goal, Vec<Reading>)>);

impl Gather for Readings {
    fn trial(&mut self, simulations: &mut [Simulation], trial: u64, times: u64) -> Result<bool, Fault> {
        let simulation = &mut simulations[0];
        simulation.start(trial)?;
        // Once its room is spent an `AirLasts` goal is decided, often before any die has been rolled.
        let (mut open, mut seen): (Vec<_>, _) = (self.0.iter().map(|(goal, _)| &goal.test).collect(), 0);
        while !open.is_empty() && simulation.advance(simulation.duration())? {
            for event in simulation.events()[seen..].iter().filter(|event| event.what == What::AirSpent) {
                open.retain(
                    |test| !matches!(test, Test::AirLasts { room, .. } if event.subject == Subject::Room(room.index)),
                );
            }
            seen = simulation.events().len();
        }
        // `AirLasts` goals come last, because they may run on past the end.
        for (goal, readings) in &mut self.0 {
            let (holds, margin, figure) = read(&goal.test, simulation)?;
            let margin = if holds { margin.max(0.0) } else { margin.min(-BARELY) };
            readings.push(Reading { margin, figure, trial, times });
        }
        Ok(simulation.by_chance())
    }

    fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| ours.1.extend(theirs.1));
    }
}

/// Whether a test holds in a finished trial, by what margin, and the figure behind it.
fn read(test: &Test, simulation: &mut Simulation) -> Result<(bool, f64, Option<f64>), Fault> {
    if let Test::AirLasts { room, at_least } = test
        && RoomStory::of(room.index, simulation.events()).spent.is_none()
    {
        simulation.run_to(*at_least)?;
    }
    let (scenario, events, end) = (simulation.scenario(), simulation.events(), simulation.now());
    let share_of = |rounds: f64, whole: Round| rounds / whole.max(1) as f64;
    // How far the worst gas is from dangerous, in tenfolds, given each gas's share.
    let gas_margin = |shares: &[f64], head_ft: Option<f64>| {
        let gases = scenario
            .gases
            .iter()
            .zip(shares)
            .filter(|(gas, _)| head_ft.is_none_or(|head| gas::reaches(gas.spread, head)));
        gases.map(|(gas, share)| libm::log10(gas::danger_share(gas, &scenario.rules) / share)).fold(3.0, f64::min) / 3.0
    };
    let clears = |stay: Option<Stay>, within: Round, still: &dyn Fn() -> f64| match stay {
        None => (true, 1.0, Some(0.0)),
        Some(Stay { arrived, cleared: Some(cleared) }) => {
            let took = (cleared - arrived) as f64;
            (took <= within as f64, libm::log((within as f64 + 0.5) / (took + 0.5)).min(1.0), Some(took))
        }
        Some(Stay { arrived, .. }) => {
            (false, libm::log((within as f64 + 0.5) / (end - arrived + 1) as f64).min(0.0) + still(), None)
        }
    };
    Ok(match test {
        Test::Survives { who } => {
            let members = scenario.members(who);
            let deaths = events.iter().filter(|event| {
                matches!((event.subject, event.what), (Subject::Creature(one), What::Died { .. }) if members.binary_search(&one).is_ok())
            });
            let (count, unlived) =
                deaths.fold((0, 0.0), |(count, unlived), death| (count + 1, unlived + (end - death.round + 1) as f64));
            let margin = if count > 0 {
                -share_of(unlived, end + 1) / members.len() as f64
            } else {
                let states = simulation.creatures();
                let left = |one: &usize| {
                    f64::from(states[*one].hp - scenario.rules.suffocation_death)
                        / f64::from(states[*one].full_hp - scenario.rules.suffocation_death)
                };
                members.iter().map(left).fold(1.0, f64::min)
            };
            (count == 0, margin, Some(f64::from(count)))
        }
        Test::AirLasts { room, at_least } => {
            let spent = RoomStory::of(room.index, events).spent.map(|stay| stay.arrived);
            let left = if spent.is_some() { 0.0 } else { simulation.extremes(room.index).least_oxygen };
            let margin = share_of(spent.unwrap_or(end) as f64 - *at_least as f64, *at_least) + left;
            (spent.is_none_or(|round| round >= *at_least), margin, spent.map(|round| round as f64))
        }
        Test::OxygenAbove { room, level } => {
            let least = simulation.extremes(room.index).least_oxygen;
            // Oxygen stops at 0, so past that it is how soon it got there that tells better from worse.
            let spent = RoomStory::of(room.index, events).spent.filter(|_| least < *level);
            let early = spent.map_or(0.0, |stay| share_of((end - stay.arrived) as f64, end));
            (least >= level - blackdamp_sim::SLACK, least - level - early, Some(least))
        }
        Test::GasClears { room, within } => clears(RoomStory::of(room.index, events).gas(false), *within, &|| {
            let strengths = &simulation.snapshot().rooms[room.index].strengths;
            gas_margin(
                &strengths.iter().zip(&scenario.gases).map(|(strength, gas)| strength * gas.dose).collect::<Vec<_>>(),
                None,
            )
        }),
        Test::SmokeClears { room, within } => clears(RoomStory::of(room.index, events).smoke, *within, &|| {
            -simulation.snapshot().rooms[room.index].smoke_density
        }),
        Test::NoGas { room } => {
            let arrived = RoomStory::of(room.index, events).gas(true).map(|stay| stay.arrived as f64);
            let head_ft = scenario.rules.standing_head.min(scenario.rooms[room.index].shape.height_ft);
            (arrived.is_none(), gas_margin(&simulation.extremes(room.index).most_share, Some(head_ft)), arrived)
        }
        Test::NoSmoke { room } => {
            let arrived = RoomStory::of(room.index, events).smoke.map(|stay| stay.arrived as f64);
            let headroom_ft = smoke::depth_at(scenario.rules.standing_head, scenario.rooms[room.index].shape.height_ft);
            let clear = || 1.0 - simulation.extremes(room.index).deepest_smoke_ft / headroom_ft.max(BARELY);
            (arrived.is_none(), arrived.map_or_else(clear, |round| -share_of(end as f64 - round, end)), arrived)
        }
    })
}

/// A goal in words.
pub fn describe(goal: &Goal) -> String {
    let what = match &goal.test {
        Test::Survives { who } => format!("no deaths among {}", who.name),
        Test::AirLasts { room, at_least } => format!("air in {} lasts {}", room.name, Clock(*at_least)),
        Test::OxygenAbove { room, level } => format!("oxygen in {} stays above {level}", room.name),
        Test::GasClears { room, within } => format!("gas clears from {} within {}", room.name, Clock(*within)),
        Test::SmokeClears { room, within } => format!("smoke clears from {} within {}", room.name, Clock(*within)),
        Test::NoGas { room } => format!("no gas in {}", room.name),
        Test::NoSmoke { room } => format!("no smoke in {}", room.name),
    };
    goal.variant.as_ref().map_or(what.clone(), |variant| format!("{what} ({})", variant.name))
}

fn detail(test: &Test, figure: Option<f64>) -> String {
    let time = |rounds: f64| Clock(rounds as Round);
    match (test, figure) {
        (Test::Survives { .. }, Some(0.0) | None) => "nobody dies".into(),
        (Test::Survives { .. }, Some(deaths)) => format!("{deaths} dead"),
        (Test::AirLasts { .. }, Some(round)) => format!("spent at {}", time(round)),
        (Test::AirLasts { .. }, None) => "never spent".into(),
        (Test::OxygenAbove { .. }, level) => format!("lowest oxygen {:.3}", level.unwrap_or_default()),
        (Test::GasClears { .. } | Test::SmokeClears { .. }, None) => "still foul at the end".into(),
        (Test::GasClears { .. } | Test::SmokeClears { .. }, Some(0.0)) | (_, None) => "never arrives".into(),
        (Test::GasClears { .. } | Test::SmokeClears { .. }, Some(rounds)) => format!("clears in {}", time(rounds)),
        (_, Some(round)) => format!("arrives at {}", time(round)),
    }
}

/// The least and greatest share of trials in which a goal may hold.
pub(crate) fn wanted(goal: &Goal) -> (f64, f64) {
    (goal.chance.unwrap_or(if goal.at_most.is_some() { 0.0 } else { 1.0 }), goal.at_most.unwrap_or(1.0))
}

fn judge(goal: &Goal, mut readings: Vec<Reading>, certain: bool) -> GoalResult {
    // Margins that differ only by rounding are ties, or rounding would choose the trial to show.
    readings.sort_by_key(|reading| Reverse(((reading.margin / BARELY).round() as i64, reading.trial)));
    let trials: u64 = readings.iter().map(|reading| reading.times).sum();
    let held: u64 = readings.iter().filter(|reading| reading.margin >= 0.0).map(|reading| reading.times).sum();
    let ((least, most), mut found) = (wanted(goal), Chance::of(held, trials));
    if certain {
        (found.low, found.high) = (found.p, found.p);
    }
    // The n-th best trial decides whether n of them hold.
    let nth = |n: u64| {
        let mut passed = 0;
        let found = readings.iter().find(|reading| {
            passed += reading.times;
            passed >= n
        });
        *found.unwrap_or(&readings[readings.len() - 1])
    };
    let (needed, allowed) = ((least * trials as f64 - BARELY).ceil() as u64, (most * trials as f64 + BARELY) as u64);
    let enough = (needed > 0).then(|| nth(needed));
    let too_many = (allowed < trials).then(|| nth(allowed + 1)).map(|reading| Reading {
        margin: if reading.margin < 0.0 { -reading.margin } else { -reading.margin.max(BARELY) },
        ..reading
    });
    let deciding = enough.into_iter().chain(too_many).min_by(|a, b| a.margin.total_cmp(&b.margin));
    let deciding = deciding.unwrap_or_else(|| Reading { margin: 1.0, ..nth(trials.div_ceil(2)) });
    GoalResult {
        goal: describe(goal),
        passed: found.high >= least && found.low <= most,
        wanted: (least, most),
        found,
        trials,
        margin: deciding.margin,
        detail: detail(&goal.test, deciding.figure),
        figure: deciding.figure,
        trial: deciding.trial,
    }
}

impl Study {
    /// The trials that a goal is judged on by default: enough to put a goal that never fails within a point of certain.
    pub const GOAL_TRIALS: u64 = 400;

    /// Judges each of a project's goals on these trials, in the variant that it names.
    pub fn goals(&self, project: &Project, trials: Range<u64>) -> Result<Vec<GoalResult>, Error> {
        let baseline = Arc::new(project.scenario()?);
        let mut goals: Vec<(usize, &Goal)> = baseline.goals.iter().enumerate().collect();
        let variant_of = |goal: &Goal| goal.variant.as_ref().map(|variant| variant.index);
        goals.sort_by_key(|(_, goal)| (variant_of(goal), matches!(goal.test, Test::AirLasts { .. })));
        let mut results = Vec::new();
        for together in goals.chunk_by(|a, b| variant_of(a.1) == variant_of(b.1)) {
            let scenario: [Arc<Scenario>; 1] = match &together[0].1.variant {
                Some(variant) => [project.variant(&variant.name)?.scenario()?.into()],
                None => [baseline.clone()],
            };
            // A variant can renumber things, so its own copy of each goal is the one to read.
            let empty = Readings(together.iter().map(|&(at, _)| (scenario[0].goals[at].clone(), Vec::new())).collect());
            let mut run = Trials::new(self, &scenario, empty);
            run.run(trials.clone())?;
            let certain = run.by_chance == Some(false);
            results.extend(
                together
                    .iter()
                    .zip(run.gathered.0)
                    .map(|(&(at, _), (goal, readings))| (at, judge(&goal, readings, certain))),
            );
        }
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }
}
