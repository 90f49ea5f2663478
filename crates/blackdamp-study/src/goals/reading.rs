//! Reading goals from one trial.
//!
//! Each trial gives each goal a margin: zero or more if it holds, and further from zero the more clearly.
//! Margins are on a scale where 1 is a long way, so that a search can weigh one goal against another.

use blackdamp_scenario::{Round, Test};
use blackdamp_sim::{Fault, Simulation, Subject, What, air, smoke};

use crate::doom::Aftermath;
use crate::trials::Dice;
use crate::{RoomStory, Stay};

/// The margin of a failure that is as narrow as can be.
pub(super) const BARELY: f64 = 1e-9;

/// What to make of deaths that come after the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deaths {
    /// The trial is not followed past its end.
    Ignored,
    /// They are found, but `Survives` still holds.
    Reported,
    /// `Survives` fails on them.
    Counted,
}

/// One goal in one trial.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub margin: f64,
    pub figure: Option<f64>,
    /// For `Survives`, when the first of them dies, if all are alive at the end but some are doomed.
    pub doomed_at: Option<Round>,
}

/// Some goals in one trial.
pub(crate) struct Readings {
    pub goals: Vec<Reading>,
    pub aftermath: Aftermath,
    pub dice: Dice,
}

impl Reading {
    fn of(test: &Test, simulation: &Simulation) -> Self {
        let (holds, margin, figure) = measure(test, simulation);
        Self {
            margin: if holds {
                margin.max(0.0)
            } else {
                margin.min(-BARELY)
            },
            figure,
            doomed_at: None,
        }
    }

    pub fn holds(self) -> bool {
        self.margin >= 0.0
    }
}

/// Reads some tests from a trial that has ended, and leaves the simulation wherever that took it.
/// `inspect` sees what followed the end, unless that is ignored.
pub(crate) fn read_all(
    tests: &[&Test],
    simulation: &mut Simulation,
    trial: u64,
    late_deaths: Deaths,
    inspect: impl FnOnce(&Simulation),
) -> Result<Readings, Fault> {
    let (end, mut by_chance) = (simulation.now(), simulation.by_chance());
    let pace = simulation.scenario().pace();
    let mut goals: Vec<Reading> = tests
        .iter()
        .map(|test| Reading::of(test, simulation))
        .collect();
    let mut aftermath = Aftermath::default();
    if late_deaths != Deaths::Ignored {
        aftermath = Aftermath::of(simulation, trial, inspect)?;
    }
    let mut needs_restart = late_deaths != Deaths::Ignored;
    for (reading, test) in goals.iter_mut().zip(tests) {
        match test {
            // It runs on with the scenario's later events, which the look for the doomed has dropped.
            Test::AirLasts { at_least, .. }
                if at_least.least(pace) > end && reading.figure.is_none() =>
            {
                if std::mem::take(&mut needs_restart) {
                    simulation.resume(trial)?;
                }
                simulation.run_to(at_least.least(pace))?;
                *reading = Reading::of(test, simulation);
                by_chance |= simulation.by_chance();
            }
            Test::Survives { who } => {
                let members = simulation.scenario().members(who);
                let first = aftermath
                    .doomed
                    .iter()
                    .find(|doom| members.binary_search(&doom.creature).is_ok());
                reading.doomed_at = first.map(|doom| doom.round).filter(|_| reading.holds());
                if late_deaths == Deaths::Counted {
                    // Any death by the end is worse than any after it, and a later one is better than an earlier.
                    let soon = |round: Round| (end + 1) as f64 / (round + 1) as f64;
                    reading.margin = match reading.doomed_at {
                        Some(round) => -soon(round),
                        None if reading.holds() => reading.margin,
                        None => reading.margin - 1.0,
                    };
                }
            }
            _ => {}
        }
    }
    Ok(Readings {
        goals,
        dice: Dice::of(by_chance, aftermath.by_chance),
        aftermath,
    })
}

/// Whether a test holds in a trial as far as it has been run, by what margin, and the figure behind it.
fn measure(test: &Test, simulation: &Simulation) -> (bool, f64, Option<f64>) {
    let (scenario, events, end) = (simulation.scenario(), simulation.events(), simulation.now());
    let share_of = |rounds: f64, whole: Round| rounds / whole.max(1) as f64;
    // How far the worst gas is from dangerous, in tenfolds, given each gas's share.
    let gas_margin = |shares: &[f64], head_ft: Option<f64>| {
        let gases = scenario
            .gases
            .iter()
            .zip(shares)
            .filter(|(gas, _)| head_ft.is_none_or(|head| air::reaches(gas.spread, head)));
        gases
            .map(|(gas, share)| libm::log10(air::danger_share(gas, &scenario.rules) / share))
            .fold(3.0, f64::min)
            / 3.0
    };
    let clears = |stay: Option<Stay>, within: Round, still: &dyn Fn() -> f64| match stay {
        None => (true, 1.0, Some(0.0)),
        Some(Stay {
            arrived,
            cleared: Some(cleared),
        }) => {
            let took = (cleared - arrived) as f64;
            (
                took <= within as f64,
                libm::log((within as f64 + 0.5) / (took + 0.5)).min(1.0),
                Some(took),
            )
        }
        Some(Stay { arrived, .. }) => (
            false,
            libm::log((within as f64 + 0.5) / (end - arrived + 1) as f64).min(0.0) + still(),
            None,
        ),
    };
    match test {
        Test::Survives { who } => {
            let members = scenario.members(who);
            let deaths = events.iter().filter(|event| {
                matches!((event.subject, event.what), (Subject::Creature(one), What::Died { .. }) if members.binary_search(&one).is_ok())
            });
            let (count, unlived) = deaths.fold((0, 0.0), |(count, unlived), death| {
                (count + 1, unlived + (end - death.round + 1) as f64)
            });
            let margin = if count > 0 {
                -share_of(unlived, end + 1) / members.len() as f64
            } else {
                let states = simulation.creatures();
                let left = |one: &usize| {
                    f64::from(states[*one].hp - scenario.rules.suffocation_death)
                        / f64::from(states[*one].full_hp - scenario.rules.suffocation_death)
                };
                members
                    .iter()
                    .filter(|&&one| states[one].present)
                    .map(left)
                    .fold(1.0, f64::min)
            };
            (count == 0, margin, Some(f64::from(count)))
        }
        Test::AirLasts { room, at_least } => {
            let at_least = at_least.least(scenario.pace());
            let spent = RoomStory::of(room.index, events)
                .spent
                .map(|stay| stay.arrived);
            let left = if spent.is_some() {
                0.0
            } else {
                simulation.extremes(room.index).least_oxygen
            };
            let margin = share_of(spent.unwrap_or(end) as f64 - at_least as f64, at_least) + left;
            (
                spent.is_none_or(|round| round >= at_least),
                margin,
                spent.map(|round| round as f64),
            )
        }
        Test::OxygenAbove { room, level } => {
            let least = simulation.extremes(room.index).least_oxygen;
            // Oxygen stops at 0, so past that it is how soon it got there that tells better from worse.
            let spent = RoomStory::of(room.index, events)
                .spent
                .filter(|_| least < *level);
            let early = spent.map_or(0.0, |stay| share_of((end - stay.arrived) as f64, end));
            (
                least >= level - blackdamp_sim::SLACK,
                least - level - early,
                Some(least),
            )
        }
        Test::GasClears { room, within } => clears(
            RoomStory::of(room.index, events).gas(false),
            within.least(scenario.pace()),
            &|| {
                let strengths = &simulation.snapshot().rooms[room.index].strengths;
                gas_margin(
                    &strengths
                        .iter()
                        .zip(&scenario.gases)
                        .map(|(strength, gas)| strength * gas.dose)
                        .collect::<Vec<_>>(),
                    None,
                )
            },
        ),
        Test::SmokeClears { room, within } => clears(
            RoomStory::of(room.index, events).smoke,
            within.least(scenario.pace()),
            &|| {
                let now = &simulation.snapshot().rooms[room.index];
                -now.smoke_density.max(now.haze)
            },
        ),
        Test::NoGas { room } => {
            let arrived = RoomStory::of(room.index, events)
                .gas(true)
                .map(|stay| stay.arrived as f64);
            let head_ft = scenario
                .rules
                .standing_head
                .min(scenario.rooms[room.index].shape.height_ft);
            (
                arrived.is_none(),
                gas_margin(&simulation.extremes(room.index).most_share, Some(head_ft)),
                arrived,
            )
        }
        Test::NoSmoke { room } => {
            let arrived = RoomStory::of(room.index, events)
                .smoke
                .map(|stay| stay.arrived as f64);
            let headroom_ft = smoke::depth_at(
                scenario.rules.standing_head,
                scenario.rooms[room.index].shape.height_ft,
                &scenario.rules,
            );
            let clear = || {
                let worst = simulation.extremes(room.index);
                1.0 - (worst.deepest_smoke_ft / headroom_ft.max(BARELY))
                    .max(worst.most_haze / scenario.rules.smoke_bearable)
            };
            (
                arrived.is_none(),
                arrived.map_or_else(clear, |round| -share_of(end as f64 - round, end)),
                arrived,
            )
        }
    }
}
