//! What the table needs to know of a game in progress: what has happened, what checks are due, and where a step leads.

use std::sync::{Arc, Mutex};

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::{Checkpoint, Options, Simulation, Subject, What};
use serde::{Deserialize, Serialize};

use crate::{Error, Run, Study};

/// Rounds run in full while looking for the next check.
const LOOK_AHEAD: usize = 3000;
const MOST_CHECKS: usize = 40;

/// A check that a player can roll for.
#[derive(Clone, Debug, Serialize)]
pub struct DueCheck {
    who: String,
    rule: &'static str,
    nth: u32,
    sides: u32,
    /// The die must show at most this if `under`, and otherwise at least this.
    target: i32,
    under: bool,
    /// What the edition calls the roll, where that says more than `rule`.
    called: Option<Arc<str>>,
    entered: Option<i32>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stride {
    Round,
    Turn,
    Hour,
    Event,
}

/// Earlier moments of a game, oldest first. Each step and each undo goes on from the latest that is still in its past.
#[derive(Default)]
pub struct Checkpoints(Mutex<Vec<Checkpoint>>);

impl Checkpoints {
    const MOST: usize = 16;
}

impl std::fmt::Debug for Checkpoints {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Checkpoints")
    }
}

impl Study {
    /// A saved game's trial at the moment to which it has been played.
    fn resume(&self, scenario: &Arc<Scenario>) -> Result<Simulation, Error> {
        let options = Options {
            rolls: false,
            every_round: false,
            ..self.options
        };
        let mut simulation = Simulation::new(scenario.clone(), options);
        let played_to = scenario.played_to.unwrap_or(0);
        let mut kept = self
            .checkpoints
            .0
            .lock()
            .expect("no thread panics while it holds the lock");
        while kept
            .last()
            .is_some_and(|last| last.round() >= played_to || !simulation.restore(last))
        {
            kept.pop();
        }
        if kept.is_empty() {
            simulation.start(0)?;
        }
        // An action at the table joins the events of the round just played, so the checkpoint comes before that round.
        if simulation.now() + 1 < played_to {
            simulation.run_to(played_to - 1)?;
            if kept.len() == Checkpoints::MOST {
                kept.remove(0);
            }
            kept.push(simulation.checkpoint());
        }
        simulation.run_to(played_to)?;
        Ok(simulation)
    }

    /// A saved game's trial, as far as it has been played.
    pub fn so_far(&self, scenario: &Arc<Scenario>) -> Result<Run, Error> {
        Ok(Run::of(
            &self.resume(scenario)?,
            self.options.seed,
            0,
            Vec::new(),
        ))
    }

    /// The next round in which creatures roll checks or saves, and those rolls.
    pub fn due_checks(
        &self,
        scenario: &Arc<Scenario>,
    ) -> Result<Option<(Round, Vec<DueCheck>)>, Error> {
        let mut simulation = self.resume(scenario)?;
        simulation.tell_rolls();
        let (mut due, mut rounds) = (None, 0);
        simulation.run_while(simulation.duration(), |events| {
            let mut checks = events
                .iter()
                .filter_map(|event| match (event.subject, event.what) {
                    (
                        Subject::Creature(who),
                        What::Roll {
                            rule,
                            nth,
                            sides: sides @ ..=100,
                            target,
                            under,
                            passed: Some(_),
                            ..
                        },
                    ) => {
                        let entered = scenario.rolls.iter().find(|roll| {
                            (roll.who.index, roll.rule.as_str(), roll.nth)
                                == (who, rule.name(), nth)
                        });
                        let (who, entered) = (
                            scenario.creatures[who].name.clone(),
                            entered.map(|roll| roll.rolled),
                        );
                        Some((
                            event.round,
                            DueCheck {
                                who,
                                rule: rule.name(),
                                nth,
                                sides,
                                target,
                                under,
                                called: event.text.clone(),
                                entered,
                            },
                        ))
                    }
                    _ => None,
                });
            if let Some((round, first)) = checks.next() {
                let others = checks
                    .take_while(|check| check.0 == round)
                    .map(|check| check.1);
                due = Some((
                    round,
                    std::iter::once(first)
                        .chain(others)
                        .take(MOST_CHECKS)
                        .collect(),
                ));
            }
            rounds += 1;
            due.is_none() && rounds < LOOK_AHEAD
        })?;
        Ok(due)
    }

    /// The time that a stride leads to. With `own_dice`, it stops just before checks, and then just after them.
    pub fn stride(
        &self,
        scenario: &Arc<Scenario>,
        by: Stride,
        own_dice: bool,
    ) -> Result<Round, Error> {
        let mut simulation = self.resume(scenario)?;
        let (now, seen, end) = (
            simulation.now(),
            simulation.events().len(),
            simulation.duration(),
        );
        let wanted = match by {
            Stride::Round => now + 1,
            Stride::Turn => now + scenario.rules.turn,
            Stride::Hour => now + scenario.pace().hour(),
            Stride::Event => {
                simulation.run_while(end, <[_]>::is_empty)?;
                simulation
                    .events()
                    .get(seen)
                    .map_or(end, |event| event.round)
            }
        };
        let due = if own_dice {
            self.due_checks(scenario)?
        } else {
            None
        };
        Ok(wanted
            .min(due.map_or(end, |(round, _)| (round - 1).max(now + 1)))
            .max(now))
    }
}
