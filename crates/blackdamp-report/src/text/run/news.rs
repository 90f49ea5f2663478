//! What a verdict can say of the rooms and of digging.

use crate::text::measures::Measures;
use blackdamp_scenario::Measure;
use std::collections::HashSet;

use blackdamp_scenario::{Round, Test};
use blackdamp_sim::{Subject, What};
use blackdamp_study::{RoomStory, Run, Stay};

use crate::text::timeline;
use crate::text::words::{air_left, clock, count, is_plural, list, sentence};

/// A verdict answers no more goals than this, and tells of no more digs.
const MOST_ANSWERS: usize = 3;
const MOST_DIGS: usize = 2;

pub(super) enum Answer {
    WhoLives,
    Air { text: String, is_news: bool },
}

/// Something that went wrong with the air.
pub(super) struct News {
    pub text: String,
    /// It is a blast or a flood, which no goal can ask about.
    pub is_sudden: bool,
    /// It is of great heat, which is told whatever else is.
    pub is_heat: bool,
}

/// What this run says to each of the scenario's goals, in their order. Of many, those with something to tell are kept.
pub(super) fn goals(run: &Run) -> Vec<Answer> {
    let mut answers: Vec<Answer> = Vec::new();
    let mut asked = HashSet::new();
    for goal in &run.scenario.goals {
        let (kind, rooms, tell): (u8, _, fn(&Run, usize) -> (bool, String)) = match &goal.test {
            Test::Survives { .. } => {
                answers.extend(asked.insert((0, 0)).then_some(Answer::WhoLives));
                continue;
            }
            Test::AirLasts { room, .. } | Test::OxygenAbove { room, .. } => (1, room, air_in),
            Test::GasClears { room, .. } | Test::NoGas { room, .. } => (2, room, gas_in),
            Test::SmokeClears { room, .. } | Test::NoSmoke { room, .. } => (3, room, smoke_in),
        };
        let room = worst_of(run, &goal.test, &rooms.places);
        let (is_news, mut text) = tell(run, room);
        if rooms.places.len() > 1 {
            text += &format!(" (the worst of {})", count(rooms.places.len(), "room"));
        }
        let is_of_this_run = goal
            .variant
            .as_ref()
            .is_none_or(|of| Some(&of.name) == run.scenario.variant.as_ref());
        if (is_news || is_of_this_run) && asked.insert((kind, room)) {
            answers.push(Answer::Air {
                text: sentence(&text),
                is_news,
            });
        }
    }
    if answers.len() > MOST_ANSWERS {
        answers.sort_by_key(|answer| matches!(answer, Answer::Air { is_news: false, .. }));
    }
    answers.truncate(MOST_ANSWERS);
    answers
}

/// The one of a goal's rooms in which what it asks about goes wrong first, or else that has least air left.
fn worst_of(run: &Run, test: &Test, rooms: &[usize]) -> usize {
    let badness = |&&room: &&usize| {
        let story = &run.story.rooms[room];
        let stays = match test {
            Test::GasClears { .. } | Test::NoGas { .. } => [story.gas(true), story.gas(false)],
            Test::SmokeClears { .. } | Test::NoSmoke { .. } => [story.smoke, story.stings],
            _ => [story.spent, None],
        };
        (
            stays.map(|stay| stay.map_or(Round::MAX, |stay| stay.arrived)),
            (run.end.rooms[room].oxygen * 1e6) as u64,
        )
    };
    rooms
        .iter()
        .min_by_key(badness)
        .copied()
        .unwrap_or_default()
}

fn time(run: &Run, round: Round) -> String {
    clock(run.scenario.pace(), round)
}

/// "from 5m to 2h", or "from 5m to the end".
fn lasting(run: &Run, stay: Stay) -> String {
    let end = stay
        .cleared
        .map_or("the end".to_owned(), |round| time(run, round));
    format!("from {} to {end}", time(run, stay.arrived))
}

fn air_in(run: &Run, room: usize) -> (bool, String) {
    let (story, name) = (&run.story.rooms[room], &run.scenario.rooms[room].name);
    let text = match story.spent {
        Some(spent) => format!("the air in {name} is spent at {}", time(run, spent.arrived)),
        None => format!(
            "the air in {name} lasts, with {} left at the end",
            air_left(run.end.rooms[room].oxygen)
        ),
    };
    (story.spent.is_some() || story.stale.is_some(), text)
}

fn gas_in(run: &Run, room: usize) -> (bool, String) {
    let (story, name) = (&run.story.rooms[room], &run.scenario.rooms[room].name);
    let gases = list(
        story
            .gases
            .iter()
            .map(|gas| as_one(&run.scenario.gases[gas.0].name)),
        2,
    );
    let text = match (story.gas(true), story.gas(false)) {
        (Some(Stay { arrived, cleared }), _) => {
            let end = cleared.map_or("it is not safe by the end".to_owned(), |round| {
                format!("it is safe again at {}", time(run, round))
            });
            format!("{gases} fouls {name} at {}; {end}", time(run, arrived))
        }
        (None, Some(stay)) => format!(
            "{gases} lies in {name} {}, clear of standing heads",
            lasting(run, stay)
        ),
        (None, None) => format!("gas is never dangerous in {name}"),
    };
    (!story.gases.is_empty(), text)
}

fn smoke_in(run: &Run, room: usize) -> (bool, String) {
    let (story, name) = (&run.story.rooms[room], &run.scenario.rooms[room].name);
    let text = match (story.smoke, story.stings, story.haze) {
        (Some(chokes), ..) => format!("smoke chokes in {name} {}", lasting(run, chokes)),
        (None, Some(stings), _) => format!(
            "smoke stings in {name} {}, but never chokes",
            lasting(run, stings)
        ),
        (None, None, Some(seen)) => format!("only a haze reaches {name}, at {}", time(run, seen)),
        (None, None, None) => format!("no smoke gets to head height in {name}"),
    };
    (story.stings.is_some(), text)
}

/// When each dig breaks through, or how far it has got.
pub(super) fn digs(run: &Run) -> Vec<String> {
    let mut begun: Vec<(usize, Option<Round>, Option<Round>)> = Vec::new();
    for event in &run.events {
        match (event.subject, event.what) {
            (_, What::Digging { vent })
                if begun.len() < MOST_DIGS && begun.iter().all(|dig| dig.0 != vent) =>
            {
                begun.push((vent, None, None));
            }
            (Subject::Vent(vent), What::Reopened | What::Widened) => {
                for (_, opened, widened) in begun.iter_mut().filter(|dig| dig.0 == vent) {
                    if event.what == What::Reopened {
                        opened
                    } else {
                        widened
                    }
                    .get_or_insert(event.round);
                }
            }
            _ => {}
        }
    }
    let units = run.scenario.rules.units;
    let tell = |(vent, opened, widened): (usize, Option<Round>, Option<Round>)| {
        let (name, state) = (&run.scenario.vents[vent].name, &run.end.vents[vent]);
        let share = |done: f64, left: f64, measure: Measure| {
            format!(
                "{} of {}",
                units.figure(measure, done),
                units.show(measure, done + left)
            )
        };
        let mined = share(state.dug.solid_ft3, state.solid_ft3, Measure::Volume);
        let through = match state.dug.loose_ft {
            feet if feet > 0.0 => format!("through {} of rubble", units.length(feet)),
            _ => "through".to_owned(),
        };
        let text = match (
            opened.map(|round| time(run, round)),
            widened.map(|round| time(run, round)),
        ) {
            (Some(opened), Some(widened)) => {
                format!("breaks {through} at {opened}, and clears it to its full size at {widened}")
            }
            (Some(opened), None) if state.crawlway && state.dug.solid_ft3 > 0.0 => {
                format!("breaks {through} at {opened}, and has widened it by {mined} at the end")
            }
            (Some(opened), None) => format!("breaks {through} at {opened}"),
            (None, Some(widened)) => format!("clears it to its full size at {widened}"),
            (None, None) if state.rubble_ft > 0.0 => {
                format!(
                    "does not break through: it has cleared {}",
                    share(state.dug.loose_ft, state.rubble_ft, Measure::Length)
                )
            }
            (None, None) => format!("is not finished: it has cut {mined}"),
        };
        format!("The dig at {name} {text}.")
    };
    begun.into_iter().map(tell).collect()
}

/// What went wrong with the air, worst first.
pub(super) fn air(run: &Run) -> Vec<News> {
    let names = run.scenario.rooms.iter().map(|room| room.name.as_str());
    let rooms = || names.clone().zip(&run.story.rooms);
    let first = |of: fn(&RoomStory) -> Option<Round>| {
        let (round, name) = rooms()
            .filter_map(|(name, room)| Some((of(room)?, name)))
            .min()?;
        Some((name, time(run, round)))
    };
    let blast = timeline::ignition(&run.events).map(|event| {
        format!(
            "gas explodes in {} at {}",
            event.subject.name(&run.scenario),
            time(run, event.round)
        )
    });
    let flood = first_flood(run).or_else(|| deepest_water(run));
    let chokes = |room: &RoomStory| {
        Some(Stay {
            cleared: room.stings?.cleared,
            ..room.smoke?
        })
    };
    let hottest = rooms()
        .filter_map(|(name, room)| Some((room.hot?.arrived, name, room.first_heat?)))
        .min();
    let heat = hottest.map(|(round, name, degrees)| {
        format!(
            "{name} is too hot to stay in from {}, at {}",
            time(run, round),
            run.scenario
                .rules
                .units
                .show(Measure::Temperature, degrees.into())
        )
    });
    let slow = [
        first(|room| Some(room.spent?.arrived))
            .map(|(name, at)| format!("the air in {name} is spent at {at}")),
        spreading(run, &format!("{} fouls", gases_met(run)), |room| {
            room.gas(false)
        }),
        spreading(run, "smoke is choking in", chokes)
            .or_else(|| spreading(run, "smoke stings in", |room| room.stings)),
        heat.clone(),
        first(|room| room.haze)
            .filter(|_| rooms().all(|(_, room)| room.stings.is_none()))
            .map(|(name, at)| {
                format!("smoke is seen in {name} at {at}, but never stings at head height")
            }),
    ];
    let all = [blast, flood]
        .map(|text| (text, true))
        .into_iter()
        .chain(slow.map(|text| (text, false)));
    all.filter_map(|(text, is_sudden)| {
        Some(News {
            is_heat: text.is_some() && text == heat,
            text: sentence(&text?),
            is_sudden,
        })
    })
    .collect()
}

/// A gas's name as the subject of a singular verb.
fn as_one(name: &str) -> String {
    if is_plural(name) {
        format!("a cloud of {name}")
    } else {
        name.to_owned()
    }
}

/// The name of the gas that was dangerous, if there was only one.
fn gases_met(run: &Run) -> String {
    let mut gases = run
        .story
        .rooms
        .iter()
        .flat_map(|room| &room.gases)
        .map(|gas| gas.0);
    match gases.next() {
        Some(first) if gases.all(|gas| gas == first) => as_one(&run.scenario.gases[first].name),
        _ => "gas".to_owned(),
    }
}

/// The first room in which water rises over heads, and where it ends. One that someone starts in comes before any other.
fn first_flood(run: &Run) -> Option<String> {
    let rooms = run.story.rooms.iter().enumerate();
    let homes: HashSet<usize> = run
        .scenario
        .creatures
        .iter()
        .map(|one| one.place())
        .collect();
    let (_, deep, room) = rooms
        .filter_map(|(room, story)| {
            Some((
                !homes.contains(&room),
                story.water[1].filter(|&round| round > 0)?,
                room,
            ))
        })
        .min()?;
    let (name, at) = (&run.scenario.rooms[room].name, time(run, deep));
    let then = match run.story.rooms[room].water[2] {
        Some(full) if full == deep => {
            return Some(format!("water fills {name} to the roof at {at}"));
        }
        Some(full) => format!("reaches the roof at {}", time(run, full)),
        None => format!(
            "is {} deep at the end",
            run.scenario
                .rules
                .units
                .depth(run.end.rooms[room].water_depth_ft)
        ),
    };
    Some(format!(
        "water in {name} is over a human's head at {at}, and {then}"
    ))
}

/// Of the rooms that began dry, the one that has most water at the end.
fn deepest_water(run: &Run) -> Option<String> {
    let rooms = run
        .scenario
        .rooms
        .iter()
        .zip(&run.story.rooms)
        .zip(&run.end.rooms);
    let wet = rooms.filter_map(|((room, story), state)| {
        Some((
            &room.name,
            story.water[0].filter(|&round| round > 0)?,
            state.water_depth_ft,
        ))
    });
    let (name, round, depth_ft) = wet
        .filter(|room| room.2 >= run.scenario.rules.drowns_in)
        .max_by(|a, b| a.2.total_cmp(&b.2))?;
    Some(format!(
        "water comes into {name} at {}, and is {} deep at the end",
        time(run, round),
        run.scenario.rules.units.depth(depth_ft)
    ))
}

/// Where something first comes, how far it goes, and when the last of it has gone.
fn spreading(run: &Run, what: &str, stay: impl Fn(&RoomStory) -> Option<Stay>) -> Option<String> {
    let rooms = run.scenario.rooms.iter().zip(&run.story.rooms);
    let reached: Vec<_> = rooms
        .filter_map(|(room, story)| Some((&room.name, stay(story)?)))
        .collect();
    let (name, first) = reached.iter().min_by_key(|(_, stay)| stay.arrived)?;
    let others = match reached.len() - 1 {
        0 => String::new(),
        more => format!(", spreads to {}", count(more, "more room")),
    };
    let last = reached
        .iter()
        .try_fold(0, |last, (_, stay)| Some(stay.cleared?.max(last)));
    let end = last.map_or("has not cleared by the end".to_owned(), |round| {
        format!("is clear by {}", time(run, round))
    });
    let homes: HashSet<&str> = run
        .scenario
        .creatures
        .iter()
        .map(|one| run.scenario.place_name(one.place()))
        .collect();
    let lived_in = reached
        .iter()
        .filter(|room| homes.contains(room.0.as_str()))
        .min_by_key(|room| room.1.arrived);
    let others = match lived_in.filter(|room| room.0 != *name) {
        Some((home, stay)) if reached.len() == 2 => {
            format!(", reaches {home} at {}", time(run, stay.arrived))
        }
        Some((home, stay)) => format!(
            ", reaches {home} at {}, spreads to {} in all",
            time(run, stay.arrived),
            count(reached.len(), "room")
        ),
        None => others,
    };
    Some(format!(
        "{what} {name} at {}{others} and {end}",
        time(run, first.arrived)
    ))
}
