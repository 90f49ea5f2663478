//! What happened in each room, and the rooms at one time.

use blackdamp_scenario::{Pace, Round, Scenario};
use blackdamp_sim::Snapshot;
use blackdamp_study::{Run, Stay};

use crate::text::timeline;
use crate::text::words::{clock, number};
use crate::text::{MOST_ROWS, Page, most};

fn water(room: &blackdamp_sim::RoomState) -> String {
    if room.water_depth_ft >= 0.05 {
        format!(", {} ft of water", number(room.water_depth_ft))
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

pub const ROOM_HEADER: [&str; 5] = ["room", "air spent", "smoke at heads", "gas", "at the end"];

/// A row for each room, those in which something happened first.
pub fn rooms(run: &Run) -> impl Iterator<Item = Vec<String>> {
    let mut order: Vec<usize> = (0..run.story.rooms.len()).collect();
    order.sort_by_cached_key(|&room| {
        let story = &run.story.rooms[room];
        let first = [story.spent, story.smoke, story.gas(false)]
            .into_iter()
            .flatten()
            .map(|stay| stay.arrived)
            .min();
        (
            first.unwrap_or(Round::MAX),
            (run.end.rooms[room].oxygen * 1000.0) as u32,
        )
    });
    let pace = run.scenario.pace();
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
            stay(pace, story.smoke),
            gases,
            match &run.end.rooms[room] {
                state if state.present => format!("oxygen {:.2}{}", state.oxygen, water(state)),
                _ => "not there".to_owned(),
            },
        ]
    })
}

pub(super) fn snapshot(page: &mut Page, scenario: &Scenario, now: &Snapshot, all: bool) {
    page.heading(format!("At {}", scenario.pace().exact(now.round)));
    let mut present = vec![Vec::new(); scenario.outside() + 1];
    now.creatures
        .iter()
        .enumerate()
        .filter(|(_, state)| state.present && state.is_alive())
        .for_each(|(one, state)| present[state.place].push(one));
    let rows = scenario
        .rooms
        .iter()
        .zip(&now.rooms)
        .zip(&present)
        .filter(|((_, state), _)| state.present)
        .map(|((room, state), present)| {
            let gases = scenario
                .gases
                .iter()
                .zip(&state.strengths)
                .filter(|(_, strength)| **strength >= 5e-5);
            let gases: Vec<_> = gases
                .map(|(gas, strength)| format!("{} {}", gas.name, number(*strength)))
                .collect();
            let smoke = format!(
                "{} ft{}",
                number(state.smoke_depth_ft),
                if state.choking { ", choking" } else { "" }
            ) + &water(state);
            vec![
                room.name.clone(),
                format!("{:?}", state.class),
                format!("{:.3}", state.oxygen),
                smoke,
                gases.join(", "),
                timeline::creatures(scenario, present),
            ]
        });
    page.table(
        &[
            "room",
            "ventilation",
            "oxygen",
            "smoke",
            "gas strength",
            "who",
        ],
        rows,
        most(all, MOST_ROWS),
    );
}
