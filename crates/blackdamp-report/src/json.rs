//! JSON for runs and batches. The studies' own types serialize as they are.

use blackdamp_scenario::{AirClass, Edition, Problems, Round, Scenario, VentState};
use blackdamp_sim::creature::Condition;
use blackdamp_sim::smoke::Thickness;
use blackdamp_sim::{Snapshot, Subject};
use blackdamp_study::{Named, Run};
use serde::{Serialize, Serializer};

use crate::Checked;

pub(crate) fn as_text<S: Serializer>(
    problems: &Option<Problems>,
    to: S,
) -> Result<S::Ok, S::Error> {
    problems.as_ref().map(Problems::to_string).serialize(to)
}

/// A list that is made as it is written, since a run can have millions of events.
struct Lazy<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct Room<'a> {
    oxygen: f64,
    spent: bool,
    smoke_depth: f64,
    smoke_density: f64,
    haze: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    spilt_smoke: Option<f64>,
    choking: bool,
    smoke: Thickness,
    temperature: f64,
    air_volume: f64,
    water_depth: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    sight: Option<f64>,
    gases: Named<f64, &'a str>,
    ventilation: AirClass,
    read_aloud: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    origins: Option<Named<Origin<'a>, &'a str>>,
}

#[derive(Serialize)]
struct Origin<'a> {
    /// A fire or a source of gas. What was released at a stroke has none.
    source: Option<&'a str>,
    room: &'a str,
    share: f64,
    vents: Vec<&'a str>,
}

/// The air in a long passage.
#[derive(Serialize)]
struct Held<'a> {
    air_volume: f64,
    oxygen: f64,
    haze: f64,
    gases: Named<f64, &'a str>,
}

#[derive(Serialize)]
struct Vent<'a> {
    cfm: f64,
    mixing_cfm: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<Held<'a>>,
    state: VentState,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    crawlway: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rubble: Option<f64>,
}

#[derive(Serialize)]
struct Fire<'a> {
    room: &'a str,
    lit: bool,
}

#[derive(Serialize)]
struct Creature<'a> {
    room: &'a str,
    hp: i32,
    con: i32,
    alive: bool,
    condition: Condition,
    trapped: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    afflictions: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    states: Vec<String>,
    attack_penalty: i32,
}

#[derive(Serialize)]
struct Surface {
    wind_mph: f64,
    wind_from: blackdamp_scenario::Compass,
    temperature: f64,
    sight: Option<f64>,
    drift_depth: f64,
}

#[derive(Serialize)]
struct State<'a> {
    round: Round,
    surface: Surface,
    rooms: Named<Room<'a>, &'a str>,
    vents: Named<Vent<'a>, &'a str>,
    fires: Named<Fire<'a>, &'a str>,
    creatures: Named<Creature<'a>, &'a str>,
}

fn state<'a>(scenario: &'a Scenario, now: &Snapshot) -> State<'a> {
    let gases = |strengths: &[f64]| {
        scenario
            .gases
            .iter()
            .map(|gas| gas.name.as_str())
            .zip(strengths.iter().copied())
            .collect()
    };
    let origins_in = |room: usize| {
        let first = now.origins.partition_point(|origin| origin.room < room);
        let origins = now.origins[first..]
            .iter()
            .take_while(move |origin| origin.room == room)
            .map(|origin| {
                let named = Origin {
                    source: Some(origin.source)
                        .filter(|source| !matches!(source, Subject::Room(_)))
                        .map(|source| source.name(scenario)),
                    room: scenario.place_name(origin.source_room),
                    share: origin.share,
                    vents: origin
                        .vents
                        .iter()
                        .map(|&vent| Subject::Vent(vent).name(scenario))
                        .collect(),
                };
                (crate::text::run::substance(origin, scenario), named)
            });
        Some(Named(origins.collect())).filter(|origins| !origins.0.is_empty())
    };
    let rooms = scenario
        .rooms
        .iter()
        .zip(&now.rooms)
        .enumerate()
        .zip(crate::text::aloud::rooms(scenario, now))
        .filter(|((_, (_, room)), _)| room.present)
        .map(|((index, (spec, room)), read_aloud)| {
            let room = Room {
                oxygen: room.oxygen,
                spent: room.spent,
                smoke_depth: room.smoke_depth_ft,
                smoke_density: room.smoke_density,
                haze: room.haze,
                spilt_smoke: Some(room.spilt_smoke_ft3).filter(|&ft3| ft3 > 0.0),
                choking: room.choking,
                smoke: room.smoke,
                temperature: room.temperature,
                air_volume: room.air_ft3,
                water_depth: room.water_depth_ft,
                sight: room.sight_ft,
                gases: gases(&room.strengths),
                origins: origins_in(index),
                ventilation: room.class,
                read_aloud,
            };
            (spec.name.as_str(), room)
        });
    let vents = scenario
        .vents
        .iter()
        .zip(&now.vents)
        .filter(|(_, vent)| vent.present)
        .map(|(spec, vent)| {
            let rubble = (vent.rubble_ft > 0.0).then_some(vent.rubble_ft);
            (
                spec.name.as_str(),
                Vent {
                    cfm: vent.cfm,
                    mixing_cfm: vent.mixing_cfm,
                    holds: vent.held.as_ref().map(|held| Held {
                        air_volume: held.air_ft3,
                        oxygen: held.oxygen,
                        haze: held.haze,
                        gases: gases(&held.strengths),
                    }),
                    state: vent.state,
                    crawlway: vent.crawlway,
                    rubble,
                },
            )
        });
    let fires = scenario
        .fires
        .iter()
        .zip(&now.fires)
        .filter(|(_, fire)| fire.present);
    let fires = fires.map(|(spec, fire)| {
        (
            spec.name.as_str(),
            Fire {
                room: scenario.place_name(fire.place),
                lit: fire.lit,
            },
        )
    });
    let creatures = scenario
        .creatures
        .iter()
        .zip(&now.creatures)
        .filter(|(_, one)| one.present)
        .map(|(spec, one)| {
            let (room, alive) = (scenario.place_name(one.place), one.is_alive());
            (
                spec.name.as_str(),
                Creature {
                    room,
                    hp: one.hp,
                    con: one.con,
                    alive,
                    condition: one.condition,
                    trapped: one.trapped,
                    afflictions: one.afflictions.clone(),
                    states: one.states.clone(),
                    attack_penalty: one.attack_penalty,
                },
            )
        });
    let blackdamp_sim::air::Weather {
        wind_mph,
        wind_from,
        temperature,
    } = now.weather;
    let surface = Surface {
        wind_mph,
        wind_from,
        temperature,
        sight: now.sight_ft,
        drift_depth: now.drift_ft,
    };
    State {
        round: now.round,
        surface,
        rooms: rooms.collect(),
        vents: vents.collect(),
        fires: fires.collect(),
        creatures: creatures.collect(),
    }
}

pub fn run(run: &Run) -> impl Serialize {
    #[derive(Serialize)]
    struct Doom<'a> {
        round: Round,
        cause: &'a str,
    }
    #[derive(Serialize)]
    struct Whole<'a, E, S> {
        verdict: String,
        #[serde(flatten)]
        edition: Edition,
        seed: u64,
        trial: u64,
        rounds: Round,
        doomed: Named<Doom<'a>, &'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        followed_to: Option<Round>,
        events: E,
        snapshots: S,
    }
    let doomed = run
        .scenario
        .creatures
        .iter()
        .zip(&run.story.fates)
        .filter_map(|(spec, fate)| {
            let (round, cause) = fate.doomed?;
            Some((
                spec.name.as_str(),
                Doom {
                    round,
                    cause: cause.name(&run.scenario),
                },
            ))
        });
    Whole {
        verdict: crate::text::run::headline(run),
        edition: run.scenario.rules.label(),
        seed: run.seed,
        trial: run.trial,
        rounds: run.end.round,
        doomed: doomed.collect(),
        followed_to: run.followed_to,
        events: Lazy(|| {
            run.events
                .iter()
                .map(|event| Named(event.named(&run.scenario)))
        }),
        snapshots: Lazy(|| {
            run.snapshots
                .iter()
                .chain([&run.end])
                .map(|now| state(&run.scenario, now))
        }),
    }
}

/// `list` is the key under which the files go, and `has_failed` is what counts as failing.
pub fn batch<'a>(
    files: &'a [Checked],
    list: &'static str,
    has_failed: fn(&Checked) -> bool,
) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Whole<'a> {
        passed: usize,
        failed: usize,
        changed: usize,
        #[serde(flatten)]
        files: Named<&'a [Checked], &'static str>,
    }
    let tally = |test: fn(&Checked) -> bool| files.iter().filter(|file| test(file)).count();
    Whole {
        passed: tally(|file| file.passed),
        failed: tally(has_failed),
        changed: tally(|file| file.difference.is_some()),
        files: Named(vec![(list, files)]),
    }
}
