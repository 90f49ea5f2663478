//! Reading goals from one trial.
//!
//! Each trial gives each goal a margin: zero or more if it holds, and further from zero the more clearly.
//! Margins are on a scale where 1 is a long way, so that a search can weigh one goal against another.

use blackdamp_scenario::{Round, Scenario, Test};
use blackdamp_sim::air::Tracer;
use blackdamp_sim::steady::Steady;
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
    /// The room that the figure is of, and whether it is of the steady state.
    pub room: Option<usize>,
    pub is_steady: bool,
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
    fn new((holds, margin, figure): Measured, room: Option<usize>, is_steady: bool) -> Self {
        let margin = if holds {
            margin.max(0.0)
        } else {
            margin.min(-BARELY)
        };
        Self {
            margin,
            figure,
            room,
            is_steady,
            doomed_at: None,
        }
    }

    /// It is that of the worst of the test's rooms, during the trial or in the `settled` state if that is given.
    fn of(test: &Test, simulation: &Simulation, settled: Option<&Steady>) -> Self {
        let Some(rooms) = test.rooms() else {
            return Self::new(
                measure(test, 0, &RoomStory::default(), simulation),
                None,
                false,
            );
        };
        let stories = RoomStory::of_each(&rooms.places, simulation.events());
        let during = rooms.places.iter().zip(&stories).map(|(&room, story)| {
            Self::new(measure(test, room, story, simulation), Some(room), false)
        });
        let worst = |readings: &mut dyn Iterator<Item = Self>| {
            readings.min_by(|a, b| a.margin.total_cmp(&b.margin))
        };
        let during = worst(&mut { during }).expect("checking leaves a goal with some rooms");
        // A failure during the trial is the one to tell of, since the dead and the fled leave the air to recover.
        let after = rooms
            .places
            .iter()
            .filter(|_| during.holds())
            .filter_map(|&room| {
                let measured = measure_settled(test, room, settled?, simulation.scenario())?;
                Some(Self::new(measured, Some(room), true))
            });
        worst(&mut [during].into_iter().chain(after)).unwrap_or(during)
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
    let is_steady = |test: &Test| test.steady() == Some(true);
    let blueprint = tests
        .iter()
        .any(|test| is_steady(test))
        .then(|| simulation.blueprint());
    let settled = blueprint
        .as_ref()
        .map(|blueprint| blueprint.settle(&[], None))
        .transpose()?;
    let mut goals: Vec<Reading> = tests
        .iter()
        .map(|test| {
            Reading::of(
                test,
                simulation,
                settled.as_ref().filter(|_| is_steady(test)),
            )
        })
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
                *reading = Reading::of(test, simulation, None);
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

/// Whether a test holds, by what margin, and the figure behind it.
type Measured = (bool, f64, Option<f64>);

/// How far the worst gas is from dangerous, in tenfolds, given each gas's share.
fn gas_margin(scenario: &Scenario, shares: &[f64], head_ft: Option<f64>) -> f64 {
    let gases = scenario.gases.iter().zip(shares);
    let gases = gases.filter(|(gas, _)| head_ft.is_none_or(|head| air::reaches(gas.spread, head)));
    gases
        .map(|(gas, share)| libm::log10(air::danger_share(gas, &scenario.rules) / share))
        .fold(3.0, f64::min)
        / 3.0
}

fn head_ft(scenario: &Scenario, room: usize) -> f64 {
    scenario
        .rules
        .standing_head
        .min(scenario.rooms[room].shape.height_ft)
}

/// A test of one room's steady state, if it is of a kind that has one.
fn measure_settled(
    test: &Test,
    room: usize,
    settled: &Steady,
    scenario: &Scenario,
) -> Option<Measured> {
    let (margin, figure) = match test {
        Test::OxygenAbove { level, .. } => {
            let left = 1.0 - settled.share(Tracer::OxygenUsed, room);
            // Past 0 it still tells worse from bad, but slowly, since a sealed room's figure has no bound.
            (
                left.max(0.0) - level - libm::log1p((-left).max(0.0)) / 40.0,
                Some(left.max(0.0)),
            )
        }
        Test::NoGas { .. } => {
            let shares: Vec<f64> = (0..scenario.gases.len())
                .map(|gas| settled.share(Tracer::Gas(gas), room))
                .collect();
            (
                gas_margin(scenario, &shares, Some(head_ft(scenario, room))).max(-3.0),
                None,
            )
        }
        Test::NoSmoke { .. } => {
            let clear = 1.0 - settled.share(Tracer::Haze, room) / scenario.rules.smoke_bearable;
            let trapped = settled.trapped_smoke(room);
            (
                if trapped > 0.0 {
                    clear.min(-trapped)
                } else {
                    clear
                }
                .max(-1.0),
                None,
            )
        }
        _ => return None,
    };
    Some((margin >= 0.0, margin, figure))
}

/// A test in a trial as far as it has been run. `story` is that of `room`, which `Survives` has no use for.
fn measure(test: &Test, room: usize, story: &RoomStory, simulation: &Simulation) -> Measured {
    let (scenario, events, end) = (simulation.scenario(), simulation.events(), simulation.now());
    let share_of = |rounds: f64, whole: Round| rounds / whole.max(1) as f64;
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
        Test::AirLasts { at_least, .. } => {
            let at_least = at_least.least(scenario.pace());
            let spent = story.spent.map(|stay| stay.arrived);
            let left = if spent.is_some() {
                0.0
            } else {
                simulation.extremes(room).least_oxygen
            };
            let margin = share_of(spent.unwrap_or(end) as f64 - at_least as f64, at_least) + left;
            (
                spent.is_none_or(|round| round >= at_least),
                margin,
                spent.map(|round| round as f64),
            )
        }
        Test::OxygenAbove { level, .. } => {
            let least = simulation.extremes(room).least_oxygen;
            // Oxygen stops at 0, so past that it is how soon it got there that tells better from worse.
            let spent = story.spent.filter(|_| least < *level);
            let early = spent.map_or(0.0, |stay| share_of((end - stay.arrived) as f64, end));
            (
                least >= level - blackdamp_sim::SLACK,
                least - level - early,
                Some(least),
            )
        }
        Test::GasClears { within, .. } => {
            clears(story.gas(false), within.least(scenario.pace()), &|| {
                let strengths = &simulation.snapshot().rooms[room].strengths;
                gas_margin(
                    scenario,
                    &strengths
                        .iter()
                        .zip(&scenario.gases)
                        .map(|(strength, gas)| strength * gas.dose)
                        .collect::<Vec<_>>(),
                    None,
                )
            })
        }
        Test::SmokeClears { within, .. } => {
            clears(story.smoke, within.least(scenario.pace()), &|| {
                let now = &simulation.snapshot().rooms[room];
                -now.smoke_density.max(now.haze)
            })
        }
        Test::NoGas { .. } => {
            let arrived = story.gas(true).map(|stay| stay.arrived as f64);
            (
                arrived.is_none(),
                gas_margin(
                    scenario,
                    &simulation.extremes(room).most_share,
                    Some(head_ft(scenario, room)),
                ),
                arrived,
            )
        }
        Test::NoSmoke { .. } => {
            let arrived = story.smoke.map(|stay| stay.arrived as f64);
            let headroom_ft = smoke::depth_at(
                scenario.rules.standing_head,
                scenario.rooms[room].shape.height_ft,
                &scenario.rules,
            );
            let clear = || {
                let worst = simulation.extremes(room);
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
