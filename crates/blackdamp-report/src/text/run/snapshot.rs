//! The rooms at one time, and where their smoke and gas came from.

use crate::text::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_scenario::{Scenario, Units};
use blackdamp_sim::air::{Origin, Tracer};
use blackdamp_sim::smoke::Thickness;
use blackdamp_sim::{RoomState, Snapshot, Subject};

use crate::text::words::{air_left, count, list, number};
use crate::text::{MOST_ROWS, Page, most};
use crate::text::{aloud, timeline};

/// A longer way is told by its ends.
const MOST_VENTS: usize = 6;

fn smoke(units: Units, room: &RoomState) -> String {
    let feel = match room.smoke {
        Thickness::Clear => None,
        Thickness::Seen => Some("seen"),
        Thickness::Stings => Some("stings"),
        Thickness::Chokes => Some("chokes"),
    };
    let layer = (room.smoke_depth_ft >= 0.005)
        .then(|| format!("{} deep", units.length(room.smoke_depth_ft)));
    let haze = (room.haze >= 0.0005).then(|| format!("haze {:.3}", room.haze));
    let parts: Vec<String> = feel
        .map(str::to_owned)
        .into_iter()
        .chain(layer)
        .chain(haze)
        .collect();
    parts.join(", ")
}

/// "from the fire in Entry, by mouth and stair".
pub(crate) fn origin(origin: &Origin, scenario: &Scenario, all: bool) -> String {
    let source = match origin.source {
        Subject::Room(_) => "a release",
        source => source.name(scenario),
    };
    let place = if origin.source_room == origin.room {
        "here".to_owned()
    } else {
        timeline::in_place(origin.source_room, scenario)
    };
    let names: Vec<&str> = origin
        .vents
        .iter()
        .map(|&vent| Subject::Vent(vent).name(scenario))
        .collect();
    let way = match names[..] {
        [] => String::new(),
        [first, .., last] if names.len() > most(all, MOST_VENTS) => format!(
            ", by {first}, {} and {last}",
            count(names.len() - 2, "more vent")
        ),
        _ => format!(", by {}", list(names.iter(), names.len())),
    };
    format!("from {source} {place}{way}")
}

/// The name of what an origin is of.
pub(crate) fn substance<'a>(origin: &Origin, scenario: &'a Scenario) -> &'a str {
    match origin.of {
        Tracer::Gas(gas) => &scenario.gases[gas].name,
        Tracer::Haze | Tracer::OxygenUsed => "smoke",
    }
}

pub(super) fn snapshot(page: &mut Page, scenario: &Scenario, now: &Snapshot, all: bool) {
    let (time, units) = (scenario.pace().exact(now.round), scenario.rules.units);
    page.heading(format!("At {time}"));
    let mut present = vec![Vec::new(); scenario.outside() + 1];
    now.creatures
        .iter()
        .enumerate()
        .filter(|(_, state)| state.present && state.is_alive())
        .for_each(|(one, state)| present[state.place].push(one));
    let rooms = scenario.rooms.iter().zip(&now.rooms).zip(&present);
    let rows = rooms
        .filter(|((_, state), _)| state.present)
        .map(|((room, state), present)| {
            let gases: Vec<_> = state
                .gases()
                .map(|(gas, strength)| format!("{} {}", scenario.gases[gas].name, number(strength)))
                .collect();
            let water = (state.water_depth_ft >= 0.05).then(|| units.length(state.water_depth_ft));
            vec![
                room.name.clone(),
                format!("{:?}", state.class),
                air_left(state.oxygen),
                units.figure(Measure::Temperature, state.temperature),
                smoke(units, state),
                gases.join(", "),
                water.unwrap_or_default(),
                timeline::creatures(scenario, present),
            ]
        });
    page.table(
        &[
            "room",
            "ventilation",
            "air left",
            units.symbol(Measure::Temperature),
            "smoke",
            "gas strength",
            "water",
            "who",
        ],
        rows,
        most(all, MOST_ROWS),
    );
    page.heading(format!("To read aloud, at {time}"));
    let mut alike: Vec<(String, Vec<&str>)> = Vec::new();
    let mut numbers = std::collections::HashMap::new();
    for (room, words) in scenario
        .rooms
        .iter()
        .zip(aloud::rooms(scenario, now))
        .filter(|room| !room.1.is_empty())
    {
        let at = *numbers.entry(words.clone()).or_insert(alike.len());
        alike.resize(alike.len().max(at + 1), (words, Vec::new()));
        alike[at].1.push(&room.name);
    }
    let rows = alike
        .into_iter()
        .map(|(words, names)| vec![list(names, most(all, 3) - 1), words]);
    page.table(&[], rows, most(all, MOST_ROWS));
    if !now.origins.is_empty() {
        page.heading(format!("Where it came from, at {time}"));
        let rows = now.origins.iter().map(|found| {
            let share = if found.share >= 0.995 {
                String::new()
            } else {
                format!("{:.0}% ", found.share * 100.0)
            };
            vec![
                scenario.rooms[found.room].name.clone(),
                substance(found, scenario).to_owned(),
                share + &origin(found, scenario, all),
            ]
        });
        page.table(&[], rows, most(all, MOST_ROWS));
    }
}
