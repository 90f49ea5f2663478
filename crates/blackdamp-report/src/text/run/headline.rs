//! The verdict of one run.

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::creature::Condition;
use blackdamp_sim::{Cause, CreatureState};
use blackdamp_study::{Fate, RoomStory, Run, Stay};

use super::{between, cast};
use crate::text::timeline::of_cause;
use crate::text::words::{agree, clock, count, list, number, sentence};

/// A creature, and when and of what it dies.
type Death = (usize, (Round, Cause));

fn deaths(run: &Run, of: fn(&Fate) -> Option<(Round, Cause)>) -> Vec<Death> {
    run.story
        .fates
        .iter()
        .enumerate()
        .filter_map(|(one, fate)| Some((one, of(fate)?)))
        .collect()
}

/// "from smoke between 3h and 4h".
fn how_and_when(deaths: &[Death], scenario: &Scenario) -> String {
    let mut causes: Vec<Cause> = deaths.iter().map(|(_, (_, cause))| *cause).collect();
    causes.sort_unstable();
    causes.dedup();
    let causes = list(causes.into_iter().map(|cause| of_cause(cause, scenario)), 3);
    format!(
        "{causes} {}",
        between(scenario.pace(), deaths.iter().map(|(_, (round, _))| *round))
    )
}

/// The answer, in a sentence or two.
pub fn headline(run: &Run) -> String {
    let (scenario, pace) = (&run.scenario, run.scenario.pace());
    let states: Vec<_> = cast(run).map(|one| &run.end.creatures[one]).collect();
    let (dead, doomed) = (
        deaths(run, |fate| fate.died),
        deaths(run, |fate| fate.doomed),
    );
    let mut parts = Vec::new();
    if !dead.is_empty() {
        let who = match (dead.len(), states.len()) {
            (1, 1) => format!("{} dies", scenario.creatures[dead[0].0].name),
            (1, all) => format!(
                "1 of {} dies: {},",
                number(all as f64),
                scenario.creatures[dead[0].0].name
            ),
            (2, 2) => "Both die".to_owned(),
            (some, all) if some == all => format!("All {} die", number(all as f64)),
            (some, all) => format!("{} of {} die", number(some as f64), number(all as f64)),
        };
        parts.push(format!("{who} {}.", how_and_when(&dead, scenario)));
    }
    let alive = format!("Everyone is alive after {}", clock(pace, run.end.round));
    if !doomed.is_empty() {
        let who = match doomed[..] {
            [(one, _)] => format!("{} is", scenario.creatures[one].name),
            [_, _] if states.len() == 2 => "both are".to_owned(),
            _ if doomed.len() == states.len() => format!("all {} are", number(doomed.len() as f64)),
            _ if dead.is_empty() => format!("{} are", number(doomed.len() as f64)),
            _ => format!("{} more are", number(doomed.len() as f64)),
        };
        let lead = if dead.is_empty() {
            format!("{alive}, but ")
        } else {
            String::new()
        };
        parts.push(format!(
            "{lead}{who} doomed to die {} if nothing changes.",
            how_and_when(&doomed, scenario)
        ));
    } else if dead.is_empty() && !states.is_empty() {
        parts.push(format!("{alive}."));
    }
    parts.extend(coming_out(run));
    let plights: [(&str, fn(&CreatureState) -> bool); 3] = [
        ("dying of poison", |state| state.poisoned.is_some()),
        ("unconscious", |state| {
            state.present && state.condition == Condition::Unconscious && state.poisoned.is_none()
        }),
        ("still trapped", |state| state.trapped),
    ];
    for (plight, suffers) in plights {
        if let some @ 1.. = states.iter().filter(|state| suffers(state)).count() {
            parts.push(format!(
                "{} {} {plight}.",
                number(some as f64),
                agree(some, "is", "are")
            ));
        }
    }
    parts.extend(
        air_news(run)
            .into_iter()
            .take(if states.is_empty() { 3 } else { 1 })
            .map(|news| sentence(&news)),
    );
    if parts.is_empty() {
        parts.push(format!(
            "The air stays good everywhere for {}.",
            clock(pace, run.end.round)
        ));
    }
    parts.join(" ")
}

/// Who is driven into the open, and when.
fn coming_out(run: &Run) -> Option<String> {
    let out: Vec<(usize, Round)> = cast(run)
        .filter_map(|one| Some((one, run.story.fates[one].came_out?)))
        .collect();
    let who = match out[..] {
        [] => return None,
        [(one, _)] => format!("{} is", run.scenario.creatures[one].name),
        _ => format!("{} are", number(out.len() as f64)),
    };
    Some(format!(
        "{who} driven into the open {}.",
        between(run.scenario.pace(), out.iter().map(|out| out.1))
    ))
}

/// What went wrong with the air, worst first.
fn air_news(run: &Run) -> Vec<String> {
    let rooms = || {
        run.scenario
            .rooms
            .iter()
            .map(|room| room.name.as_str())
            .zip(&run.story.rooms)
    };
    let (mut news, pace) = (Vec::new(), run.scenario.pace());
    if let Some((round, name)) = rooms()
        .filter_map(|(name, room)| Some((*room.blasts.first()?, name)))
        .min()
    {
        news.push(format!("gas explodes in {name} at {}", clock(pace, round)));
    }
    if let Some((round, name)) = rooms()
        .filter_map(|(name, room)| Some((room.water[1]?, name)))
        .min()
    {
        news.push(format!(
            "water is over heads in {name} at {}",
            clock(pace, round)
        ));
    }
    if let Some((round, name)) = rooms()
        .filter_map(|(name, room)| Some((room.spent?.arrived, name)))
        .min()
    {
        news.push(format!(
            "the air in {name} is spent at {}",
            clock(pace, round)
        ));
    }
    let any_chokes = rooms().any(|(_, room)| room.smoke.is_some());
    let kinds: [(&str, fn(&RoomStory) -> Option<Stay>); 2] = [
        ("gas fouls", |room| room.gas(false)),
        if any_chokes {
            ("smoke fouls", |room| {
                Some(Stay {
                    cleared: room.stings?.cleared,
                    ..room.smoke?
                })
            })
        } else {
            ("smoke stings in", |room| room.stings)
        },
    ];
    for (what, stay) in kinds {
        let reached: Vec<_> = rooms()
            .filter_map(|(name, room)| Some((name, stay(room)?)))
            .collect();
        let Some((name, first)) = reached.iter().min_by_key(|(_, stay)| stay.arrived) else {
            continue;
        };
        let others = if reached.len() > 1 {
            format!(", spreads to {}", count(reached.len() - 1, "more room"))
        } else {
            String::new()
        };
        let end = match reached
            .iter()
            .map(|(_, stay)| stay.cleared)
            .collect::<Option<Vec<_>>>()
        {
            Some(rounds) => format!(
                "is clear by {}",
                clock(pace, rounds.into_iter().max().unwrap_or(0))
            ),
            None => "has not cleared by the end".to_owned(),
        };
        news.push(format!(
            "{what} {name} at {}{others} and {end}",
            clock(pace, first.arrived)
        ));
    }
    if let Some((round, name, degrees)) = rooms()
        .filter_map(|(name, room)| Some((room.hot?.arrived, name, room.first_heat?)))
        .min()
    {
        news.push(format!(
            "{name} is too hot to stay in from {}, at {} °F",
            clock(pace, round),
            number(degrees.into())
        ));
    }
    let seen = rooms().filter_map(|(name, room)| Some((room.haze?, name)));
    if let Some((round, name)) = seen
        .min()
        .filter(|_| rooms().all(|(_, room)| room.stings.is_none()))
    {
        news.push(format!(
            "smoke is seen in {name} at {}, but never stings",
            clock(pace, round)
        ));
    }
    news
}
