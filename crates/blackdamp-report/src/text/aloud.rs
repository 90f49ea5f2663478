//! What someone in a room would notice, in words to read to the players.

use super::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_scenario::{GasEffect, Odour, Scenario, Units, Vent, VentState, fold};
use blackdamp_sim::air::danger_share;
use blackdamp_sim::smoke::Thickness;
use blackdamp_sim::{RoomState, Snapshot, VentStatus};

use super::words::sentence;

/// Speeds in an opening, in feet a minute, from which a draught is felt, is steady, and is strong: ½, 2 and 8 mph.
const DRAUGHTS: [(f64, &str); 3] = [
    (44.0, "a faint draught"),
    (176.0, "a steady draught"),
    (704.0, "a strong wind"),
];
/// The least flow that is felt at a shut door or a vent with no opening.
const LEAST_CFM: f64 = 20.0;
/// Of draughts that are much alike, the first is told.
const CLEARLY_FASTER: f64 = 1.01;
/// A wood fire is smelt next door, and by open ways up to this many rooms away.
const SMELT_ROOMS_AWAY: usize = 3;
/// A longer passage may bend.
const SEEN_THROUGH_FT: f64 = 30.0;
/// Depths of water in feet, by a standing human.
const DEPTHS: [(f64, &str); 8] = [
    (0.02, "the floor is wet"),
    (0.25, "water is over your ankles"),
    (1.3, "water is up to your knees"),
    (2.1, "water is up to your thighs"),
    (2.9, "water is up to your waist"),
    (3.9, "water is up to your chest"),
    (4.8, "water is up to your neck"),
    (5.5, "the water is over your head"),
];
/// A strong smell is noticed at this share of the strength that is dangerous.
const SMELT_AT: f64 = 0.1;
/// One that harms is overpowering from this share of a full dose.
const OVERPOWERS_AT: f64 = 0.1;

/// What comes into a room from elsewhere, or burns in it.
#[derive(Clone, Copy, Default)]
struct Signs<'a> {
    /// The fastest draught into it, in feet a minute.
    draught: Option<(f64, &'a Vent, VentState)>,
    hears_water: bool,
    has_flame: bool,
    /// A smoky wood fire burns in it, or near enough to be smelt or seen.
    has_blaze: bool,
    smells_blaze: bool,
    sees_blaze: bool,
}

/// The last of some words whose level has been reached.
fn reached<'a>(levels: &[(f64, &'a str)], value: f64) -> Option<&'a str> {
    levels
        .iter()
        .rfind(|level| value >= level.0)
        .map(|level| level.1)
}

fn signs<'a>(scenario: &'a Scenario, now: &Snapshot) -> Vec<Signs<'a>> {
    let mut signs = vec![Signs::default(); scenario.outside() + 1];
    for (spec, fire) in scenario
        .fires
        .iter()
        .zip(&now.fires)
        .filter(|fire| fire.1.lit)
    {
        signs[fire.place].has_blaze |= spec.smoky && spec.kind.wood_size(&scenario.rules).is_some();
        signs[fire.place].has_flame = true;
    }
    let runs = |place: usize| now.rooms.get(place).is_some_and(|room| room.water_moves);
    for (vent, state) in scenario
        .vents
        .iter()
        .zip(&now.vents)
        .filter(|vent| vent.1.present)
    {
        let (from, to, cfm) = (vent.from.index, vent.to.index, state.cfm.abs());
        for (here, there) in [(from, to), (to, from)]
            .into_iter()
            .filter(|_| state.state != VentState::Blocked)
        {
            signs[here].sees_blaze |= signs[there].has_blaze
                && is_open(vent, state)
                && vent
                    .opening
                    .is_some_and(|hole| !hole.is_shaft && hole.length_ft <= SEEN_THROUGH_FT)
                && !is_secret(vent);
            signs[here].hears_water |= runs(there);
        }
        let (wide, high) = scenario.rules.crawlway;
        let speed = match vent.opening.filter(|_| is_open(vent, state)) {
            Some(_) if state.crawlway => cfm / (wide.0 * high.0),
            Some(opening) => cfm / opening.area_ft2(),
            None => (cfm / LEAST_CFM * DRAUGHTS[0].0).min(DRAUGHTS[1].0),
        };
        let draught = &mut signs[if state.cfm > 0.0 { to } else { from }].draught;
        if speed >= draught.map_or(DRAUGHTS[0].0, |fastest| fastest.0 * CLEARLY_FASTER) {
            *draught = Some((speed, vent, state.state));
        }
    }
    let mut smelt: Vec<bool> = signs.iter().map(|signs| signs.has_blaze).collect();
    for step in 0..SMELT_ROOMS_AWAY {
        let nearer = smelt.clone();
        for (vent, state) in scenario.vents.iter().zip(&now.vents) {
            let passes =
                state.cfm.abs() + state.mixing_cfm > 0.0 && (step == 0 || is_open(vent, state));
            let ends = vent.ends();
            if passes && !ends.contains(&scenario.outside()) && ends.iter().any(|&end| nearer[end])
            {
                ends.iter().for_each(|&end| smelt[end] = true);
            }
        }
    }
    signs
        .iter_mut()
        .zip(smelt)
        .for_each(|(signs, is_smelt)| signs.smells_blaze = is_smelt);
    signs
}

/// Whether air and light pass it freely.
fn is_open(vent: &Vent, status: &VentStatus) -> bool {
    status.state == VentState::Open || (vent.bars && status.state == VentState::Closed)
}

/// Whether its name or note says that it is hidden.
pub(crate) fn is_secret(vent: &Vent) -> bool {
    let told = fold(&format!("{} {}", vent.name, vent.note)).into_owned();
    ["secret", "hidden", "concealed"]
        .iter()
        .any(|word| told.contains(word))
}

/// "from the mouth", "from under door 12".
fn whence(vent: &Vent, state: VentState) -> String {
    if is_secret(vent) {
        return "from somewhere along the wall".to_owned();
    }
    let name = &vent.name;
    let is_proper = name.starts_with(char::is_uppercase)
        || name.starts_with("the ")
        || name.ends_with(char::is_numeric);
    let under =
        if state == VentState::Closed && !vent.bars && vent.leak.is_none_or(|leak| leak < 0.5) {
            "round the edges of "
        } else {
            ""
        };
    format!("from {under}{}{name}", if is_proper { "" } else { "the " })
}

/// The smell that is hardest to bear.
fn smell(scenario: &Scenario, room: &RoomState) -> Option<String> {
    let smelt = room.gases().filter_map(|(gas, strength)| {
        let gas = &scenario.gases[gas];
        let dangerous = danger_share(gas, &scenario.rules).min(gas.dose) / gas.dose;
        let burns = matches!(
            gas.effect,
            GasEffect::Poison | GasEffect::Irritant | GasEffect::Noxious
        );
        let grade = match gas.odour {
            Odour::Strong if burns && strength >= OVERPOWERS_AT => 3,
            Odour::Strong if strength >= dangerous => 1 + u8::from(burns),
            Odour::Strong if strength >= SMELT_AT * dangerous => 0,
            Odour::Faint if strength >= dangerous => 0,
            _ => return None,
        };
        Some((
            grade,
            if gas.smells_of.is_empty() {
                "something odd"
            } else {
                gas.smells_of.as_str()
            },
        ))
    });
    smelt.max().map(|(grade, what)| match grade {
        0 => format!("there is a faint smell of {what}"),
        1 => format!("there is a strong smell of {what}"),
        2 => format!("a reek of {what} catches in your throat"),
        _ => format!("the reek of {what} is overpowering, and your eyes and lungs burn"),
    })
}

fn describe(scenario: &Scenario, room: &RoomState, signs: Signs) -> String {
    let rules = &scenario.rules;
    if room.is_flooded {
        return "Water fills it to the roof.".to_owned();
    }
    let smoke = match (room.smoke, room.smoke_depth_ft >= 0.25) {
        (Thickness::Chokes, _) => Some("thick smoke chokes you"),
        (Thickness::Stings, true) => Some("smoke rolls under the roof and stings your eyes"),
        (Thickness::Stings, false) => Some("smoke stings your eyes"),
        (_, true) => Some("smoke hangs under the roof, and you can smell it"),
        (Thickness::Seen, false) => Some("a haze of smoke hangs in the air"),
        (Thickness::Clear, false) => None,
    };
    let breath = match room.oxygen {
        _ if room.spent => Some("you gasp, and cannot get your breath"),
        left if left <= rules.nearly_spent => {
            Some("every breath is an effort, and your head pounds")
        }
        left if left <= rules.stale_at => Some("the air is close, and your head aches"),
        _ => None,
    };
    let warmths = [
        (f64::MIN, "it is freezing"),
        (32.5, ""),
        (75.0, "it is warm"),
        (95.0, "it is hot"),
        (rules.heat_drives_out, "the heat is too much to bear"),
    ];
    let inert = room
        .gases()
        .filter(|gas| scenario.gases[gas.0].effect == GasEffect::Inert);
    let inert: f64 = inert
        .map(|(gas, strength)| strength * scenario.gases[gas].dose)
        .sum();
    let is_dim =
        signs.has_flame && (room.oxygen <= rules.stale_at || inert >= rules.inert_puts_out / 2.0);
    let plain = [
        reached(&DEPTHS, room.water_depth_ft),
        smoke,
        breath,
        reached(&warmths, room.temperature).filter(|warmth| !warmth.is_empty()),
        is_dim.then_some("flames burn low"),
        (signs.has_blaze && !is_dim).then_some("a fire is burning"),
        (signs.sees_blaze && !signs.has_blaze).then_some("you can see flames beyond"),
        (signs.smells_blaze && !signs.has_blaze && smoke.is_none()).then_some("you smell burning"),
        (signs.hears_water || room.water_moves).then_some("you hear water running"),
    ];
    let sight = room.sight_ft.map(|feet| {
        format!(
            "you can see only {} {}",
            rules.units.figure(Measure::Length, feet),
            if rules.units == Units::Metric {
                "metres"
            } else {
                "feet"
            }
        )
    });
    let mut felt: Vec<String> = plain.into_iter().flatten().map(str::to_owned).collect();
    felt.extend(smell(scenario, room).into_iter().chain(sight));
    let draught = signs.draught.map(|(speed, vent, state)| {
        let leans = if signs.has_flame {
            ", and flames lean away from it"
        } else {
            ""
        };
        format!(
            "{} comes {}{leans}",
            reached(&DRAUGHTS, speed).unwrap_or_default(),
            whence(vent, state)
        )
    });
    let sentences = [(!felt.is_empty()).then(|| felt.join("; ")), draught];
    let sentences: Vec<String> = sentences
        .iter()
        .flatten()
        .map(|text| sentence(text))
        .collect();
    if sentences.is_empty() {
        "The air is still.".to_owned()
    } else {
        sentences.join(" ")
    }
}

/// A sentence or two for each room, and nothing for one that is not there.
pub fn rooms<'a>(scenario: &'a Scenario, now: &'a Snapshot) -> impl Iterator<Item = String> + 'a {
    let rooms = now.rooms.iter().zip(signs(scenario, now));
    rooms.map(|(room, signs)| {
        if room.present {
            describe(scenario, room, signs)
        } else {
            String::new()
        }
    })
}
