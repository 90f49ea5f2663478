//! One trial, thinned to a size that a page can hold. Every event is kept.

use crate::text::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_scenario::Round;
use blackdamp_scenario::Units;
use blackdamp_scenario::units::Unit;
use blackdamp_sim::Snapshot;
use blackdamp_study::{Error, Run, Study};
use serde::Serialize;

use super::layout::Map;
use crate::text::timeline::{self, Line};

/// Numbers in all the frames of a report's play. Each takes at most about five bytes.
const NUMBERS: usize = 600_000;

#[derive(Serialize)]
pub struct Play {
    label: String,
    round_seconds: u64,
    /// Those in which to show lengths, volumes and temperatures.
    units: [Unit; 3],
    /// Its dungeon, unless that is the same as the page's.
    pub(super) map: Option<Map>,
    gases: Vec<String>,
    /// The strength above which each is dangerous.
    dangers: Vec<f64>,
    /// The haze that chokes, and the temperatures of the rock and at which heat harms.
    choking_haze: f64,
    temperatures: [f64; 2],
    creatures: Vec<String>,
    fires: Vec<String>,
    frames: Vec<Frame>,
    lines: Vec<Line>,
}

/// The state at one time. Oxygen and haze are in thousandths, lengths in tenths of a foot, and flows in whole cfm.
#[derive(Serialize)]
struct Frame {
    round: Round,
    oxygen: Vec<i64>,
    smoke: Vec<i64>,
    haze: Vec<i64>,
    temperature: Vec<i64>,
    water: Vec<i64>,
    /// For each gas, each room's strength as 100 × (log₁₀ + 4); 0 is none.
    gases: Vec<Vec<i64>>,
    /// The rooms with a short view, and how short.
    sight: Vec<(usize, i64)>,
    /// The rooms that are not there.
    absent: Vec<usize>,
    cfm: Vec<i64>,
    /// A letter for each vent: Open, Closed, Blocked, craWlway, or a dash if it is not there.
    vents: String,
    /// Each creature's place, head height, hit points, and 0 to 3 for awake, helpless, unconscious or dead.
    /// The place of a creature or fire that is not there is -1.
    creatures: Vec<[i64; 4]>,
    /// Each fire's place, and whether it is lit.
    fires: Vec<(i64, bool)>,
    weather: String,
}

impl Frame {
    fn of(now: &Snapshot, units: Units) -> Self {
        let rooms = |value: &dyn Fn(&blackdamp_sim::RoomState) -> f64| {
            now.rooms
                .iter()
                .map(|room| value(room).round() as i64)
                .collect::<Vec<_>>()
        };
        let gases = 0..now.rooms[0].strengths.len();
        let letter = |vent: &blackdamp_sim::VentStatus| match vent.state as usize {
            _ if !vent.present => '-',
            0 if vent.crawlway => 'W',
            state => ['O', 'C', 'B'][state],
        };
        let place = |present: bool, place: usize| if present { place as i64 } else { -1 };
        let creatures = now.creatures.iter().map(|one| {
            [
                place(one.present, one.place),
                (one.head_ft * 10.0).round() as i64,
                one.hp.into(),
                one.condition as i64,
            ]
        });
        let weather = now.weather;
        let wind = if weather.wind_mph > 0.0 {
            format!(
                "wind {} from the {:?}",
                units.show(Measure::Speed, weather.wind_mph),
                weather.wind_from
            )
            .to_lowercase()
        } else {
            "calm".to_owned()
        };
        let sight = now.sight_ft.map_or(String::new(), |feet| {
            format!(", sight {}", units.length(feet))
        });
        let drift = if now.drift_ft > 0.0 {
            format!(", {} of snow or mud", units.depth(now.drift_ft))
        } else {
            String::new()
        };
        Self {
            round: now.round,
            oxygen: rooms(&|room| room.oxygen * 1000.0),
            smoke: rooms(&|room| room.smoke_depth_ft * 10.0),
            water: rooms(&|room| room.water_depth_ft * 10.0),
            gases: gases
                .map(|gas| rooms(&|room| (100.0 * (room.strengths[gas].log10() + 4.0)).max(0.0)))
                .collect(),
            haze: rooms(&|room| room.haze * 1000.0),
            temperature: rooms(&|room| room.temperature),
            sight: now
                .rooms
                .iter()
                .enumerate()
                .filter_map(|(index, room)| Some((index, room.sight_ft?.round() as i64)))
                .collect(),
            absent: (0..now.rooms.len())
                .filter(|&room| !now.rooms[room].present)
                .collect(),
            cfm: now
                .vents
                .iter()
                .map(|vent| vent.cfm.round() as i64)
                .collect(),
            vents: now.vents.iter().map(letter).collect(),
            creatures: creatures.collect(),
            fires: now
                .fires
                .iter()
                .map(|fire| (place(fire.present, fire.place), fire.lit))
                .collect(),
            weather: format!(
                "Outside: {wind}, {}{sight}{drift}",
                units.show(Measure::Temperature, weather.temperature)
            ),
        }
    }
}

impl Play {
    pub const USUAL_FRAMES: usize = 400;

    /// At most `frames` frames: half evenly spaced, and half at events. `shared_by` plays go in the same page.
    pub fn of(
        study: &Study,
        run: &Run,
        label: &str,
        frames: usize,
        shared_by: usize,
    ) -> Result<Self, Error> {
        let (scenario, end) = (&*run.scenario, run.end.round);
        let size = scenario.rooms.len() * (5 + scenario.gases.len())
            + scenario.vents.len()
            + 4 * scenario.creatures.len()
            + 2 * scenario.fires.len();
        let half = ((NUMBERS / shared_by / size).min(frames) / 2).max(1);
        let mut times: Vec<Round> = run.events.iter().map(|event| event.round).collect();
        times.dedup();
        let mut times: Vec<Round> = times
            .iter()
            .copied()
            .step_by(times.len().div_ceil(half).max(1))
            .collect();
        times.extend((0..=half as Round).map(|step| end * step / half as Round));
        times.sort_unstable();
        times.dedup();
        let mut frames = Vec::new();
        study.sample(run, times, |now| {
            frames.push(Frame::of(now, scenario.rules.units));
            Ok::<(), Error>(())
        })?;
        Ok(Self {
            label: label.to_owned(),
            round_seconds: scenario.pace().seconds(),
            units: [Measure::Length, Measure::Volume, Measure::Temperature]
                .map(|measure| scenario.rules.units.unit(measure)),
            map: Some(Map::of(scenario)),
            gases: scenario.gases.iter().map(|gas| gas.name.clone()).collect(),
            dangers: scenario
                .gases
                .iter()
                .map(|gas| {
                    (blackdamp_sim::air::danger_share(gas, &scenario.rules) / gas.dose).min(1.0)
                })
                .collect(),
            choking_haze: scenario.rules.smoke_bearable,
            temperatures: [
                scenario
                    .surface
                    .rock_temperature
                    .unwrap_or(scenario.rules.temperature),
                scenario.rules.heat_harms,
            ],
            creatures: scenario
                .creatures
                .iter()
                .map(|creature| creature.name.clone())
                .collect(),
            fires: scenario
                .fires
                .iter()
                .map(|fire| fire.name.clone())
                .collect(),
            frames,
            lines: timeline::lines(scenario, &run.events, usize::MAX - 1).collect(),
        })
    }
}
