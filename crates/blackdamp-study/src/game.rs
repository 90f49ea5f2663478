//! A game in progress: a scenario, and the events and rolls added to it at the table.

use std::sync::Arc;

use blackdamp_scenario::{Action, Event, FixedRoll, Problems, Role, Round, Scenario, Source, from_ron, quote};
use blackdamp_sim::{Options, Simulation, Subject, What};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use crate::{Effort, Error, Odds, Run, Study};

/// Rounds run in full while looking for the next check.
const LOOK_AHEAD: usize = 1500;
const MOST_CHECKS: usize = 40;

/// Saved, it is itself a scenario.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename = "Scenario", deny_unknown_fields)]
pub struct Game {
    /// The scenario's file, from the game's folder.
    #[serde(deserialize_with = "list_of_one")]
    pub include: [String; 1],
    pub seed: u64,
    pub played_to: Round,
    events: Vec<Box<RawValue>>,
    rolls: Vec<FixedRoll>,
}

/// Serde reads an array as a tuple, in round brackets, and `include` is a list.
fn list_of_one<'de, D: serde::Deserializer<'de>>(from: D) -> Result<[String; 1], D::Error> {
    Vec::deserialize(from)?.try_into().map_err(|_| serde::de::Error::custom("a saved game includes one scenario"))
}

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

impl Game {
    pub fn new(scenario_file: String, seed: u64) -> Self {
        Self { include: [scenario_file], seed, ..Self::default() }
    }

    pub fn from_text(path: &str, text: &str) -> Result<Self, Problems> {
        from_ron(&Source::new(path, Role::Scenario, text))
    }

    pub fn to_text(&self) -> String {
        let events: String = self.events.iter().map(|event| format!("        {},\n", event.trim().get_ron())).collect();
        let roll = |roll: &FixedRoll| {
            format!(
                "        (who: {}, rule: {}, nth: {}, rolled: {}),\n",
                quote(&roll.who.name),
                quote(&roll.rule),
                roll.nth,
                roll.rolled
            )
        };
        format!(
            "// A game saved by `blackdamp serve`, which rewrites this file. Serve it to go on, or give it to `run`.\n\
             Scenario(\n    include: [{}],\n    seed: {},\n    played_to: {},\n    events: [\n{events}    ],\n    rolls: [\n{}    ],\n)\n",
            quote(&self.include[0]),
            self.seed,
            self.played_to,
            self.rolls.iter().map(roll).collect::<String>()
        )
    }

    /// Adds an action at the present moment, after all that has already happened in it.
    pub fn act(&mut self, action: &str) -> Result<(), Problems> {
        from_ron::<Action>(&Source::new("action", Role::Event, action))?;
        let event = format!("(at: {}, then: {}, action: {action})", self.played_to, self.events.len() + 1);
        self.events.push(from_ron(&Source::new("action", Role::Event, event))?);
        Ok(())
    }

    pub fn enter(&mut self, roll: FixedRoll) {
        self.rolls.retain(|old| (&old.who.name, &old.rule, old.nth) != (&roll.who.name, &roll.rule, roll.nth));
        self.rolls.push(roll);
    }

    /// The game as it was before and after each of its events, oldest first, so that a resumed game can be undone.
    pub fn history(&self) -> Vec<Self> {
        let time =
            |event: &RawValue| from_ron::<Event>(&Source::new("", Role::Event, event.get_ron())).ok()?.at?.fixed();
        let times = self.events.iter().enumerate().filter_map(|(count, event)| Some((count, time(event)?)));
        let mut stages: Vec<_> =
            [(0, 0)].into_iter().chain(times.flat_map(|(count, at)| [(count, at), (count + 1, at)])).collect();
        stages.dedup();
        stages.retain(|&stage| stage != (self.events.len(), self.played_to));
        stages
            .into_iter()
            .map(|(count, played_to)| Self { events: self.events[..count].to_vec(), played_to, ..self.clone() })
            .collect()
    }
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

    /// The odds from where a saved game stands.
    pub fn odds_from_here(&self, scenario: Arc<Scenario>, effort: Effort) -> Result<Odds, Error> {
        Self { options: Options { shared_until: scenario.played_to, ..self.options }, ..self.clone() }
            .odds(scenario, effort)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_game_opens_whole() {
        let mut game = Game { played_to: 90, ..Game::new("a \"tomb\".ron".to_owned(), 7) };
        game.act(r#"CaveIn(target: "arch")"#).unwrap();
        game.enter(ron::from_str(r#"(who: "Ada", rule: "smoke", nth: 2, rolled: 13)"#).unwrap());
        let opened = Game::from_text("tomb.game.ron", &game.to_text()).unwrap();
        assert_eq!((opened.seed, opened.played_to, opened.events.len(), opened.rolls.len()), (7, 90, 1, 1));
        assert_eq!(opened.to_text(), game.to_text());
    }
}
