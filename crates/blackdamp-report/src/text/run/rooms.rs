//! What happened in each room.

use crate::text::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_scenario::{Pace, Round, Units};
use blackdamp_study::{RoomStory, Run, Stay};

use crate::text::words::{air_left, clock, list};

fn water(units: Units, room: &blackdamp_sim::RoomState) -> String {
    if room.water_depth_ft >= 0.05 {
        format!(", {} of water", units.depth(room.water_depth_ft))
    } else {
        String::new()
    }
}

fn stay(pace: Pace, stay: Option<Stay>) -> String {
    match stay {
        None => "never".to_owned(),
        Some(Stay {
            arrived,
            cleared: None,
        }) => format!("from {}", clock(pace, arrived)),
        Some(Stay {
            arrived,
            cleared: Some(cleared),
        }) => format!("{} to {}", clock(pace, arrived), clock(pace, cleared)),
    }
}

/// The worst that a room's smoke was, and the warning that it gave.
fn smoke(pace: Pace, story: &RoomStory) -> String {
    match (story.haze, story.stings, story.smoke) {
        (_, Some(stings), Some(chokes)) if stings.arrived < chokes.arrived => {
            format!(
                "stings from {}, chokes {}",
                clock(pace, stings.arrived),
                stay(pace, story.smoke)
            )
        }
        (.., Some(_)) => format!("chokes {}", stay(pace, story.smoke)),
        (_, Some(_), None) => format!("stings {}", stay(pace, story.stings)),
        (Some(seen), ..) => format!("only a haze, from {}", clock(pace, seen)),
        (None, ..) => stay(pace, None),
    }
}

fn heat(units: Units, story: &RoomStory, room: &blackdamp_sim::RoomState) -> String {
    let is_hot = story.hot.is_some_and(|hot| hot.cleared.is_none());
    if is_hot {
        format!(", {}", units.show(Measure::Temperature, room.temperature))
    } else {
        String::new()
    }
}

pub const ROOM_HEADER: [&str; 5] = ["room", "air spent", "smoke at heads", "gas", "at the end"];

/// Whether there is nothing to tell of a room.
pub(super) fn is_quiet(run: &Run, room: usize) -> bool {
    let (story, state) = (&run.story.rooms[room], &run.end.rooms[room]);
    let times = [story.stale, story.haze, story.water[0]];
    times == [None; 3]
        && story.spent.or(story.hot).is_none()
        && story.gases.is_empty()
        && state.present
}

/// One line for some quiet rooms.
pub(super) fn quiet(run: &Run, rooms: &[usize]) -> String {
    let names = list(rooms.iter().map(|&room| &run.scenario.rooms[room].name), 3);
    let least = air_left(
        rooms
            .iter()
            .map(|&room| run.end.rooms[room].oxygen)
            .fold(1.0, f64::min),
    );
    let or_more = if rooms.len() > 1 && least != air_left(1.0) {
        " or more"
    } else {
        ""
    };
    format!("The air stays good in {names}; air left {least}{or_more}.")
}

/// A row for each of some rooms, those in which something happened first.
pub fn rooms(run: &Run, mut order: Vec<usize>) -> impl Iterator<Item = Vec<String>> {
    order.sort_by_cached_key(|&room| {
        let story = &run.story.rooms[room];
        let first = [story.spent, story.stings, story.hot, story.gas(false)]
            .into_iter()
            .flatten()
            .map(|stay| stay.arrived)
            .min();
        (
            first.unwrap_or(Round::MAX),
            story.haze.unwrap_or(Round::MAX),
            (run.end.rooms[room].oxygen * 1000.0) as u32,
        )
    });
    let (pace, units) = (run.scenario.pace(), run.scenario.rules.units);
    order.into_iter().map(move |room| {
        let story = &run.story.rooms[room];
        let gases = story.gases.iter().map(|&(gas, at_heads, when)| {
            format!(
                "{} {}{}",
                run.scenario.gases[gas].name,
                stay(pace, Some(when)),
                if at_heads { "" } else { " (not at heads)" }
            )
        });
        let gases = if story.gases.is_empty() {
            stay(pace, None)
        } else {
            gases.collect::<Vec<_>>().join("; ")
        };
        vec![
            run.scenario.rooms[room].name.clone(),
            stay(pace, story.spent),
            smoke(pace, story),
            gases,
            match &run.end.rooms[room] {
                state if state.is_flooded => "full of water".to_owned(),
                state if state.present => {
                    format!("air left {}{}", air_left(state.oxygen), water(units, state))
                        + &heat(units, story, state)
                }
                _ => "not there".to_owned(),
            },
        ]
    })
}
