//! What the table needs to know of a game in progress: what has happened, what checks are due, and where a step leads.

use std::sync::{Arc, Mutex};

use blackdamp_scenario::{FixedRoll, Round, Scenario};
use blackdamp_sim::{Checkpoint, Event, Options, Simulation, Snapshot, Subject, What};
use serde::{Deserialize, Serialize};

use crate::{Error, Run, Study, is_idle_sniff};

/// A game's past is looked at in about this many moments.
const MOMENTS: Round = 32;
/// Rooms times moments that are looked at in one hour of it, at most.
const ROOM_MOMENTS: usize = 600;

/// A check or save that a player can roll for.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    who: String,
    rule: &'static str,
    nth: u32,
    sides: u32,
    /// The die must show at most this if `under`, and otherwise at least this.
    target: i32,
    under: bool,
    /// What the edition calls the roll, where that says more than `rule`.
    called: Option<Arc<str>>,
    /// What the player rolled, if they have.
    entered: Option<i32>,
    /// What the die showed and whether it passed, once the round has been played.
    result: Option<(i32, bool)>,
}

impl Check {
    /// Whether a die is the one for this check.
    pub fn is_for(&self, roll: &FixedRoll) -> bool {
        (self.who.as_str(), self.rule, self.nth) == (&roll.who.name, &roll.rule, roll.nth)
    }
}

/// A game at the moment to which it has been played.
pub struct Present {
    pub run: Run,
    /// The players' checks in the round just played, and those that are due in the next.
    pub results: Vec<Check>,
    pub due: Vec<Check>,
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

impl std::fmt::Debug for Checkpoints {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Checkpoints")
    }
}

/// Drops every other one of the older half, once there are many.
pub fn thin_out<T>(moments: &mut Vec<T>) {
    if moments.len() > 3 * MOMENTS as usize {
        let mut is_kept = (0..moments.len() / 2).map(|at| at % 2 == 0);
        moments.retain(|_| is_kept.next().unwrap_or(true));
    }
}

/// An event as a check of one of the players' characters, if it is that.
fn check(scenario: &Scenario, players: &[bool], event: &Event) -> Option<Check> {
    let (
        Subject::Creature(who),
        What::Roll {
            rule,
            nth,
            sides: sides @ ..=100,
            rolled,
            target,
            under,
            passed: Some(passed),
            ..
        },
    ) = (event.subject, event.what)
    else {
        return None;
    };
    players.get(who).filter(|&&is_player| is_player)?;
    let entered = scenario
        .rolls
        .iter()
        .find(|roll| (roll.who.index, roll.rule.as_str(), roll.nth) == (who, rule.name(), nth));
    Some(Check {
        who: scenario.creatures[who].name.clone(),
        rule: rule.name(),
        nth,
        sides,
        target,
        under,
        called: event.text.clone(),
        entered: entered.map(|roll| roll.rolled),
        result: Some((rolled, passed)),
    })
}

fn is_roll(event: &Event) -> bool {
    matches!(event.what, What::Roll { .. })
}

impl Study {
    /// A saved game's trial at the moment to which it has been played, with the dice of its last round told.
    ///
    /// `each` is given some moments on the way, starting with the first that had to be played again.
    fn resume(
        &self,
        scenario: &Arc<Scenario>,
        mut each: impl FnMut(&Simulation),
    ) -> Result<Simulation, Error> {
        let options = Options {
            rolls: false,
            every_round: false,
            ..self.options
        };
        let mut simulation = Simulation::new(scenario.clone(), options);
        simulation.trace_origins(true);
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
        each(&simulation);
        // A large map's moments are dear, so an hour of it has only a few.
        let closest = scenario.pace().hour() * scenario.rooms.len().min(ROOM_MOMENTS) as Round
            / ROOM_MOMENTS as Round;
        let every = (played_to / MOMENTS).max(closest).next_power_of_two();
        // An action at the table joins the events of the round just played, so the last checkpoint comes before that.
        let last = played_to.min(simulation.duration()).saturating_sub(1);
        while simulation.now() < last {
            simulation.run_to((simulation.now() + 1).next_multiple_of(every).min(last))?;
            kept.push(simulation.checkpoint());
            each(&simulation);
        }
        thin_out(&mut kept);
        simulation.tell_rolls();
        simulation.run_to(played_to)?;
        Ok(simulation)
    }

    /// A saved game as far as it has been played. `players` says of each creature whether a player rolls for it.
    ///
    /// `each` is given earlier moments in order. They replace any that it has had from the first of them on.
    pub fn present(
        &self,
        scenario: &Arc<Scenario>,
        players: &[bool],
        mut each: impl FnMut(&Snapshot),
    ) -> Result<Present, Error> {
        let mut simulation = self.resume(scenario, |simulation| each(&simulation.snapshot()))?;
        let mut run = Run::of(&simulation, self.options.seed, 0, Vec::new());
        let checks = |events: &[Event]| -> Vec<Check> {
            events
                .iter()
                .filter_map(|event| check(scenario, players, event))
                .collect()
        };
        let (results, seen) = (checks(&run.events), run.events.len());
        run.events.retain(|event| !is_roll(event));
        if players.contains(&true) && simulation.now() < simulation.duration() {
            simulation.run_to(simulation.now() + 1)?;
        }
        let mut due = checks(&simulation.events()[seen..]);
        due.iter_mut().for_each(|check| check.result = None);
        Ok(Present { run, results, due })
    }

    /// The time that a stride leads to. It stops just before any checks of the `players`, and then just after them.
    pub fn stride(
        &self,
        scenario: &Arc<Scenario>,
        by: Stride,
        players: &[bool],
    ) -> Result<Round, Error> {
        let now = scenario.played_to.unwrap_or(0);
        let wanted = match by {
            Stride::Round => now + 1,
            Stride::Turn => now + scenario.rules.turn,
            Stride::Hour => now + scenario.pace().hour(),
            Stride::Event => Round::MAX,
        };
        if wanted <= scenario.duration.least(scenario.pace()) && !players.contains(&true) {
            // Nothing could stop it short, so it need not be played to find out.
            return Ok(wanted);
        }
        let mut simulation = self.resume(scenario, |_| {})?;
        simulation.trace_origins(false);
        let (seen, furthest) = (simulation.events().len(), wanted.min(simulation.duration()));
        let by_event = matches!(by, Stride::Event);
        let stop_for = |event: &Event| match check(scenario, players, event) {
            Some(_) => Some((event.round - 1).max(now + 1)),
            None => (by_event && !is_roll(event) && !is_idle_sniff(scenario, event))
                .then_some(event.round),
        };
        simulation.run_while(furthest, |events| {
            events.iter().all(|event| stop_for(event).is_none())
        })?;
        let stops = simulation.events()[seen..].iter().filter_map(stop_for);
        Ok(stops.min().unwrap_or(furthest).max(now))
    }
}
