//! Why each room's air is as it is, for the game master.

use blackdamp_scenario::{Action, AirClass, Scenario};
use blackdamp_sim::{RoomState, Snapshot};

use super::run::{origin, substance};
use super::timeline;
use super::words::{list, sentence};

/// Air has been used if less than this share is left.
const USED: f64 = 0.97;
/// A room that is this many °F over the rock has been warmed.
const WARMED: f64 = 10.0;
/// Less than this share of its smoke or gas comes from anywhere else.
const NEARLY_ALL: f64 = 0.9;

fn supply(class: AirClass) -> &'static str {
    match class {
        AirClass::Sealed => "Sealed: next to no fresh air gets in.",
        AirClass::Stagnant => "Stagnant: little fresh air gets in.",
        AirClass::Connected => "Connected: fresh air reaches it, slowly.",
        AirClass::Moderate => "Moderately aired: fresh air comes in steadily.",
        AirClass::Good => "Well aired: fresh air sweeps through.",
    }
}

/// Who and what is in one room.
#[derive(Clone, Default)]
struct Contents<'a> {
    breathers: Vec<usize>,
    flames: Vec<&'a str>,
    /// Where its smoke and each gas came from.
    origins: Vec<String>,
}

/// The rooms that the scenario floods, as "Pit or Well".
fn flood_sources(scenario: &Scenario) -> String {
    let mut rooms: Vec<&str> = scenario
        .events
        .iter()
        .filter_map(|event| match &event.action {
            Action::Flood { room, cfm } if *cfm > 0.0 => Some(scenario.place_name(room.index)),
            _ => None,
        })
        .collect();
    rooms.sort_unstable();
    rooms.dedup();
    rooms[..rooms.len().min(3)].join(" or ")
}

fn explain(scenario: &Scenario, room: &RoomState, contents: Contents<'_>, floods: &str) -> String {
    let Contents {
        breathers,
        flames,
        origins,
    } = contents;
    let rock = scenario
        .surface
        .rock_temperature
        .unwrap_or(scenario.rules.temperature);
    let flames = list(flames, 3);
    let mut reasons = vec![supply(room.class).to_owned()];
    if room.oxygen < USED {
        let breathers = timeline::creatures(scenario, &breathers);
        reasons.push(match (breathers.is_empty(), flames.is_empty()) {
            (true, true) => {
                "Nothing here is using the air; it was used earlier, or in another room.".to_owned()
            }
            (false, false) => format!("The air is used by {breathers}, and by {flames}."),
            _ => format!("The air is used by {breathers}{flames}."),
        });
    }
    reasons.extend(origins);
    if room.temperature >= rock + WARMED && !flames.is_empty() {
        reasons.push(format!("It is heated by {flames}."));
    }
    if room.water_moves && !floods.is_empty() {
        reasons.push(format!("The water is from the flood in {floods}."));
    }
    reasons.join(" ")
}

/// A few sentences for each room.
pub fn rooms<'a>(scenario: &'a Scenario, now: &'a Snapshot) -> impl Iterator<Item = String> + 'a {
    let mut contents = vec![Contents::default(); scenario.outside() + 1];
    for (one, state) in now.creatures.iter().enumerate() {
        if state.present && state.is_alive() && state.air_cfm > 0.0 {
            contents[state.place].breathers.push(one);
        }
    }
    for (fire, state) in scenario
        .fires
        .iter()
        .zip(&now.fires)
        .filter(|fire| fire.1.lit)
    {
        contents[state.place].flames.push(&fire.name);
    }
    for found in &now.origins {
        let mostly = if found.share < NEARLY_ALL {
            "mostly "
        } else {
            ""
        };
        let (what, whence) = (substance(found, scenario), origin(found, scenario, false));
        contents[found.room]
            .origins
            .push(sentence(&format!("{what}: {mostly}{whence}")));
    }
    let floods = flood_sources(scenario);
    let rooms = now.rooms.iter().zip(contents);
    rooms.map(move |(room, contents)| explain(scenario, room, contents, &floods))
}
