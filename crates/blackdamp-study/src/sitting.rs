//! What the table needs to know of a game in progress: what has happened, what checks are due, and where a step leads.

use std::sync::Arc;

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::{Options, Simulation, Subject, What};
use serde::{Deserialize, Serialize};

use crate::{Error, Run, Study};

/// Rounds run in full while looking for the next check.
const LOOK_AHEAD: usize = 1500;
const MOST_CHECKS: usize = 40;

/// A check that a player can roll for.
#[derive(Clone, Debug, Serialize)]
pub struct DueCheck {
    who: String,
    rule: &'static str,
    nth: u32,
    sides: u32,
    target: i32,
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

impl Study {
    fn resume(&self, scenario: &Arc<Scenario>, rolls: bool) -> Result<Simulation, Error> {
        let mut simulation = Simulation::new(scenario.clone(), Options { rolls, every_round: false, ..self.options });
        simulation.start(0)?;
        simulation.run_to(scenario.played_to.unwrap_or(0))?;
        Ok(simulation)
    }

    /// A saved game's trial, as far as it has been played.
    pub fn so_far(&self, scenario: &Arc<Scenario>) -> Result<Run, Error> {
        Ok(Run::of(&self.resume(scenario, false)?, self.options.seed, 0, Vec::new()))
    }

    /// The next round in which creatures roll checks or saves, and those rolls.
    pub fn due_checks(&self, scenario: &Arc<Scenario>) -> Result<Option<(Round, Vec<DueCheck>)>, Error> {
        let mut simulation = self.resume(scenario, true)?;
        for _ in 0..LOOK_AHEAD {
            let seen = simulation.events().len();
            if !simulation.advance(simulation.duration())? {
                break;
            }
            let mut checks = simulation.events()[seen..].iter().filter_map(|event| match (event.subject, event.what) {
                (
                    Subject::Creature(who),
                    What::Roll { rule, nth, sides: sides @ ..=100, target, passed: Some(_), .. },
                ) => {
                    let entered = scenario
                        .rolls
                        .iter()
                        .find(|roll| (roll.who.index, roll.rule.as_str(), roll.nth) == (who, rule.name(), nth));
                    let (who, entered) = (scenario.creatures[who].name.clone(), entered.map(|roll| roll.rolled));
                    Some((event.round, DueCheck { who, rule: rule.name(), nth, sides, target, entered }))
                }
                _ => None,
            });
            if let Some((round, first)) = checks.next() {
                let others = checks.take_while(|check| check.0 == round).map(|check| check.1);
                return Ok(Some((round, std::iter::once(first).chain(others).take(MOST_CHECKS).collect())));
            }
        }
        Ok(None)
    }

    /// The time that a stride leads to. With `own_dice`, it stops just before checks, and then just after them.
    pub fn stride(&self, scenario: &Arc<Scenario>, by: Stride, own_dice: bool) -> Result<Round, Error> {
        let mut simulation = self.resume(scenario, false)?;
        let (now, seen, end) = (simulation.now(), simulation.events().len(), simulation.duration());
        let wanted = match by {
            Stride::Round => now + 1,
            Stride::Turn => now + scenario.rules.turn,
            Stride::Hour => now + 60,
            Stride::Event => {
                while simulation.events().len() == seen && simulation.advance(end)? {}
                simulation.events().get(seen).map_or(end, |event| event.round)
            }
        };
        let due = if own_dice { self.due_checks(scenario)? } else { None };
        Ok(wanted.min(due.map_or(end, |(round, _)| (round - 1).max(now + 1))).max(now))
    }
}
