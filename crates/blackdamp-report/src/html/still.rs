//! One moment of a trial as a page holds it, and the changes from one moment to the next.
//!
//! Figures are whole numbers and sentences are numbered, so that what has not visibly changed compares equal.
//! `viewer/types.d.ts` names the parts of each tuple.

use blackdamp_scenario::{Measure, Round, Scenario, VentState};
use blackdamp_sim::{CreatureState, RoomState, Snapshot, VentStatus};
use serde::{Serialize, Serializer};

use crate::text::measures::Measures;
use crate::text::{aloud, why};

/// Each sentence of a page, once.
#[derive(Clone, Default)]
pub struct Words(foldhash::HashMap<String, usize>);

impl Words {
    pub(super) fn number(&mut self, text: String) -> usize {
        let next = self.0.len();
        *self.0.entry(text).or_insert(next)
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut in_order = vec![""; self.0.len()];
        self.0
            .iter()
            .for_each(|(text, &number)| in_order[number] = text);
        in_order.serialize(to)
    }
}

/// Oxygen and haze in thousandths, smoke and water in tenths of a foot, °F, how thick the smoke is, each gas with its
/// strength as 100 × log₁₀, the words to read aloud, and the reasons.
type RoomView = (i32, i32, i32, i32, i32, u8, Vec<(usize, i32)>, usize, usize);
/// A letter for Open, Closed, Locked, Blocked or craWlway; cfm; and the rubble left and dug, in tenths of a foot.
type VentView = (char, i64, i32, i32);
/// Its place, its head's height in tenths of a foot, its hit points now and in full, its condition, and its troubles.
type CreatureView = (usize, i32, i32, i32, u8, usize);
/// Its place, and whether it is lit.
type FireView = (usize, bool);

/// Each thing is `None` while it is not there.
#[derive(Clone, Default)]
pub struct Still {
    pub round: Round,
    weather: usize,
    rooms: Vec<Option<RoomView>>,
    vents: Vec<Option<VentView>>,
    creatures: Vec<Option<CreatureView>>,
    fires: Vec<Option<FireView>>,
    sources: Vec<Option<bool>>,
}

type Changes<T> = Vec<(usize, Option<T>)>;

/// What differs in a still from the one before.
#[derive(Serialize)]
pub struct Frame {
    round: Round,
    weather: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rooms: Changes<RoomView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    vents: Changes<VentView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    creatures: Changes<CreatureView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fires: Changes<FireView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sources: Changes<bool>,
}

fn scaled(value: f64, by: f64) -> i32 {
    (value * by).round() as i32
}

fn room_view(room: &RoomState, aloud: usize, why: usize) -> RoomView {
    let gases = room
        .gases()
        .map(|(gas, strength)| (gas, scaled(strength.log10(), 100.0)));
    (
        scaled(room.oxygen, 1000.0),
        scaled(room.haze, 1000.0),
        scaled(room.smoke_depth_ft, 10.0),
        scaled(room.water_depth_ft, 10.0),
        scaled(room.temperature, 1.0),
        room.smoke as u8,
        gases.collect(),
        aloud,
        why,
    )
}

fn vent_view(vent: &VentStatus) -> VentView {
    let letter = match vent.state {
        VentState::Open if vent.crawlway => 'W',
        VentState::Open => 'O',
        VentState::Closed if vent.locked => 'L',
        VentState::Closed => 'C',
        VentState::Blocked => 'B',
    };
    // Two figures are enough for a draught.
    let cfm = vent.cfm.round() as i64;
    let unit = 10_i64.pow(cfm.unsigned_abs().max(10).ilog10() - 1);
    let cfm = (vent.cfm / unit as f64).round() as i64 * unit;
    (
        letter,
        cfm,
        scaled(vent.rubble_ft, 10.0),
        scaled(vent.dug.loose_ft, 10.0),
    )
}

fn creature_view(one: &CreatureState, has_exit: bool, words: &mut Words) -> CreatureView {
    let plights = [
        (one.asleep, "asleep"),
        (one.poisoned.is_some(), "poisoned"),
        (!one.in_fresh_air, "in bad air"),
        (one.trapped && has_exit, "trapped"),
    ];
    let plights = plights
        .into_iter()
        .filter(|plight| plight.0)
        .map(|plight| plight.1);
    let conditions = one
        .states
        .iter()
        .chain(&one.afflictions)
        .map(String::as_str);
    let mut troubles: Vec<&str> = conditions
        .chain(plights)
        .filter(|_| one.is_alive())
        .collect();
    troubles.dedup();
    let troubles = words.number(troubles.join(", "));
    (
        one.place,
        scaled(one.head_ft, 10.0),
        one.hp,
        one.full_hp,
        one.condition as u8,
        troubles,
    )
}

fn weather(scenario: &Scenario, now: &Snapshot) -> String {
    let (units, weather) = (scenario.rules.units, now.weather);
    let wind = if weather.wind_mph > 0.0 {
        let from = format!("{:?}", weather.wind_from).to_lowercase();
        format!(
            "Wind {} from the {from}",
            units.show(Measure::Speed, weather.wind_mph)
        )
    } else {
        "Calm".to_owned()
    };
    let parts = [
        Some(wind),
        Some(units.show(Measure::Temperature, weather.temperature)),
        now.sight_ft
            .map(|feet| format!("sight {}", units.length(feet))),
        (now.drift_ft > 0.0).then(|| format!("{} of snow or mud", units.depth(now.drift_ft))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ") + "."
}

fn changes<T: Clone + PartialEq>(before: &[Option<T>], after: &[Option<T>]) -> Changes<T> {
    let changed = after
        .iter()
        .enumerate()
        .filter(|&(at, view)| before.get(at) != Some(view));
    changed.map(|(at, view)| (at, view.clone())).collect()
}

impl Still {
    pub fn of(scenario: &Scenario, now: &Snapshot, words: &mut Words) -> Self {
        let sentences = aloud::rooms(scenario, now).zip(why::rooms(scenario, now));
        let rooms = now.rooms.iter().zip(sentences).map(|(room, (aloud, why))| {
            room.present
                .then(|| room_view(room, words.number(aloud), words.number(why)))
        });
        let (rooms, has_exit) = (rooms.collect(), scenario.has_exit());
        Self {
            round: now.round,
            weather: words.number(weather(scenario, now)),
            rooms,
            vents: now
                .vents
                .iter()
                .map(|vent| vent.present.then(|| vent_view(vent)))
                .collect(),
            creatures: now
                .creatures
                .iter()
                .map(|one| one.present.then(|| creature_view(one, has_exit, words)))
                .collect(),
            fires: now
                .fires
                .iter()
                .map(|fire| fire.present.then_some((fire.place, fire.lit)))
                .collect(),
            sources: now.sources.clone(),
        }
    }

    pub(super) fn since(&self, before: &Self) -> Frame {
        Frame {
            round: self.round,
            weather: self.weather,
            rooms: changes(&before.rooms, &self.rooms),
            vents: changes(&before.vents, &self.vents),
            creatures: changes(&before.creatures, &self.creatures),
            fires: changes(&before.fires, &self.fires),
            sources: changes(&before.sources, &self.sources),
        }
    }
}

impl Frame {
    pub(super) fn size(&self) -> usize {
        1 + self.rooms.len() + self.vents.len() + self.creatures.len() + self.fires.len()
    }
}
