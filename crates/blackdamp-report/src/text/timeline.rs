//! Events as sentences.

use super::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_scenario::{Round, Scenario, plural};
use blackdamp_sim::{Cause, Event, Snuffed, Subject, What};

use super::words::{self, list};

/// One line of a timeline: what happened at once to one subject, or to several alike.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Line {
    pub round: Round,
    pub text: String,
    pub kind: &'static str,
    /// What it is about: the first, if there are several.
    #[serde(serialize_with = "kind_and_place")]
    pub about: Subject,
}

/// A subject as its list and its place in that, as in `["room", 3]`.
pub(crate) fn kind_and_place<S: serde::Serializer>(
    subject: &Subject,
    to: S,
) -> Result<S::Ok, S::Error> {
    let pair = match *subject {
        Subject::Room(room) => Some(("room", room)),
        Subject::Vent(vent) => Some(("vent", vent)),
        Subject::Fire(fire) => Some(("fire", fire)),
        Subject::Source(source) => Some(("source", source)),
        Subject::Creature(one) => Some(("creature", one)),
        Subject::Surface | Subject::Script(_) => None,
    };
    serde::Serialize::serialize(&pair, to)
}

/// The names of some creatures in order, with a whole group as one: "Brom and 4 Porters".
pub(crate) fn creatures(scenario: &Scenario, members: &[usize]) -> String {
    let groups =
        members.chunk_by(|&a, &b| scenario.creatures[a].group == scenario.creatures[b].group);
    let names = groups.flat_map(|part| {
        let (name, whole) = &scenario.groups[scenario.creatures[part[0]].group];
        match part.len() {
            count if count > 1 && count == whole.len() => {
                vec![format!("{} {}", words::number(count as f64), plural(name))]
            }
            count if count > 3 => {
                vec![format!(
                    "{} of the {} {}",
                    words::number(count as f64),
                    words::number(whole.len() as f64),
                    plural(name)
                )]
            }
            _ => part
                .iter()
                .map(|&one| scenario.creatures[one].name.clone())
                .collect(),
        }
    });
    list(names, 4)
}

/// "from smoke", "from an explosion".
pub(crate) fn of_cause(cause: Cause, scenario: &Scenario) -> String {
    match cause {
        Cause::Explosion => "from an explosion".to_owned(),
        Cause::CaveIn => "from a cave-in".to_owned(),
        _ => format!("from {}", cause.name(scenario)),
    }
}

pub(crate) fn in_place(place: usize, scenario: &Scenario) -> String {
    if place == scenario.outside() {
        "outside".to_owned()
    } else {
        format!("in {}", scenario.place_name(place))
    }
}

fn to_place(place: usize, scenario: &Scenario) -> String {
    if place == scenario.outside() {
        "outside".to_owned()
    } else {
        format!("to {}", scenario.place_name(place))
    }
}

/// ", for 3d6". Later editions' blasts do not grow with the gas.
fn blast_dice(dice: u32, scenario: &Scenario) -> String {
    let each = scenario.rules.blast_damage.to_string();
    match each
        .strip_prefix("1d")
        .filter(|sides| sides.parse::<u32>().is_ok())
    {
        _ if !scenario.rules.blasts_grow() => String::new(),
        Some(sides) => format!(", for {dice}d{sides}"),
        None => format!(", for {dice} times {each}"),
    }
}

/// The sentence for an event. `who` names its subjects, and `many` is whether there are several.
fn sentence(event: &Event, who: &str, many: bool, scenario: &Scenario) -> String {
    let (what, text) = (event.what, event.text.as_deref().unwrap_or_default());
    let (s, is, its) = if many {
        ("", "are", "their")
    } else {
        ("s", "is", "its")
    };
    let units = scenario.rules.units;
    let gas = |gas: usize| &scenario.gases[gas].name;
    let verb = |index: usize, one, several| {
        if words::is_plural(gas(index)) {
            several
        } else {
            one
        }
    };
    let cloud = |cloud: usize| &scenario.rules.clouds[cloud].name;
    let vent = |vent: usize| &scenario.vents[vent].name;
    match what {
        What::Added => format!("{who} appear{s}"),
        What::Removed => format!("{who} {is} gone"),
        What::AirStale => format!("the air in {who} is stale"),
        What::AirSpent => format!("the air in {who} is spent"),
        What::AirRestored => format!("the air in {who} can be breathed again"),
        What::HazeArrived => format!("smoke can be seen and smelt in {who}"),
        What::SmokeStings => format!("smoke stings the eyes in {who}"),
        What::SmokeArrived => format!("smoke is choking at head height in {who}"),
        What::SmokeLifted => format!("smoke no longer chokes in {who}, but still stings"),
        What::HazeCleared => format!("the haze is gone from {who}"),
        What::TooHot { temperature } => format!(
            "{who} {is} too hot to stay in, at {}",
            units.show(Measure::Temperature, temperature.into())
        ),
        What::Cooled => format!("{who} {is} cool enough to enter"),
        What::SmokeCleared => format!("smoke clears from {who}"),
        What::GasReleased { gas: index } => format!(
            "{} {} released in {who}",
            gas(index),
            verb(index, "is", "are")
        ),
        What::GasArrived {
            gas: index,
            at_heads: true,
        } => {
            format!(
                "{} {} a dangerous strength in {who}",
                gas(index),
                verb(index, "reaches", "reach")
            )
        }
        What::GasArrived { gas: index, .. } => {
            format!(
                "{} {} in {who}, clear of standing heads",
                gas(index),
                verb(index, "gathers", "gather")
            )
        }
        What::GasCleared { gas: index } => {
            format!(
                "{} {} to a safe strength in {who}",
                gas(index),
                verb(index, "falls", "fall")
            )
        }
        What::Exploded { dice } => format!("gas explodes in {who}{}", blast_dice(dice, scenario)),
        What::Corroded => {
            format!("poison has corroded {who}: metal rusts, scrolls bleach and closed doors stick")
        }
        What::CloudFormed { cloud: index } => format!("a {} forms in {who}", cloud(index)),
        What::CloudDrifted { cloud: index } => format!("the {} drifts into {who}", cloud(index)),
        What::CloudEnded { cloud: index } => format!("the {} is gone from {who}", cloud(index)),
        What::CaveIn { rubble: 0 } => format!("{who} cave{s} in"),
        What::CaveIn { rubble } => format!(
            "{who} cave{s} in, under {} of rubble",
            units.length(rubble.into())
        ),
        What::Opened => format!("{who} {is} opened"),
        What::Closed => format!("{who} {is} shut"),
        What::Locked => format!("{who} {is} shut and locked"),
        What::Unlocked => format!("{who} {is} unlocked"),
        What::Blocked => format!("{who} {is} blocked"),
        What::Reopened => format!("{who} {is} no longer blocked"),
        What::Widened => format!("{who} {is} cleared to {its} full size"),
        What::FireLit => format!("{who} {is} lit"),
        What::FireOut {
            why: Snuffed::NoFuel,
        } => format!("{who} burn{s} out"),
        What::FireOut {
            why: Snuffed::Doused,
        } => format!("{who} {is} put out"),
        What::FireOut { why } => format!(
            "{who} {} out ({})",
            if many { "go" } else { "goes" },
            why.name()
        ),
        What::SourceStarted => format!("{who} start{s}"),
        What::SourceStopped => format!("{who} stop{s}"),
        What::SurfaceChanged {
            wind_mph,
            temperature,
        } => {
            format!(
                "outside, the wind is {} and the air {}",
                units.show(Measure::Speed, wind_mph.into()),
                units.show(Measure::Temperature, temperature.into())
            )
        }
        What::Hazard { table } => {
            format!(
                "{} ({who}): {}",
                Cause::Hazard(table).name(scenario),
                units.retold(text)
            )
        }
        What::SightChanged { feet: 0 } => format!("the air is clear to see through ({who})"),
        What::SightChanged { feet } => {
            format!("one can see only {} ({who})", units.length(feet.into()))
        }
        What::Buried => format!("{who} {is} buried"),
        What::Flooding if event.round == 0 => format!("water stands in {who}"),
        What::Flooding => format!("water comes into {who}"),
        What::WaterAtHeads => format!("the water in {who} is over a standing human's head"),
        What::Flooded => format!("{who} {is} flooded to the roof"),
        What::Drained => format!("the water has drained from {who}"),
        What::Submerged => format!("water closes over {who}, and no air passes"),
        What::Surfaced => format!("{who} {is} above water again"),
        What::WaterLeaks => format!("water gets away under {who}"),
        What::UnderWater => format!("{who} {is} under water"),
        What::Sheltered { wind, wet } => {
            let [wind, wet] = [wind, wet].map(|quality| {
                ["no help", "poor", "adequate", "good", "superior"][usize::from(quality)]
            });
            format!("{who} {is} in shelter: {wind} against wind, {wet} against wet")
        }
        What::Afflicted => format!("{who} suffer{s} {text}"),
        What::Mended => format!("{who} get{s} over {text}"),
        What::Became => format!("{who} {is} {text}"),
        What::Ceased => format!("{who} {is} no longer {text}"),
        What::Moved { to } => format!("{who} move{s} {}", to_place(to, scenario)),
        What::Fled { to } => format!(
            "{who} run{s} for {}",
            if to == scenario.outside() {
                "the open air"
            } else {
                scenario.place_name(to)
            }
        ),
        What::Barred { to } => format!("{who} cannot get {}", to_place(to, scenario)),
        What::Woke => format!("{who} wake{s}"),
        What::Dragged { by } => format!("{} takes {who} along", scenario.creatures[by].name),
        What::HeldUp { by } => format!(
            "{} holds {who} above the water",
            scenario.creatures[by].name
        ),
        What::OpenedDoor { vent: index } => {
            format!("{who} open{s} {}, and leave{s} it open", vent(index))
        }
        What::LayDown => format!("{who} lie{s} down under the smoke"),
        What::StoodUp => format!("{who} stand{s} up"),
        What::Digging { vent: index } => format!("{who} start{s} digging at {}", vent(index)),
        What::CannotDig { vent: index } => {
            format!(
                "{who} cannot dig at {}: it is out of reach, or has nothing to dig",
                vent(index)
            )
        }
        What::Rescued { by } => format!("{} drags {who} clear", scenario.creatures[by].name),
        What::InSmoke => format!("{who} {is} in the smoke"),
        What::InGas { gas: index } => format!("{who} {is} in the {}", gas(index)),
        What::Suffocating => format!("{who} begin{s} to suffocate"),
        What::HeldBreath => format!("{who} hold{s} their breath"),
        What::OutOfBreath => format!("{who} must breathe"),
        What::Poisoned { gas: index } => format!("{who} {is} poisoned by {}", gas(index)),
        What::PoisonSlowed => format!("the poison in {who} is slowed"),
        What::Cured => format!("{who} {is} cured of poison"),
        What::MaskFailed => format!("{who} find{s} that the mask does not work"),
        What::NoticedGas { gas: index } => match scenario.gases[index].smells_of.as_str() {
            "" => format!("{who} smell{s} {}", gas(index)),
            smell => format!("{who} smell{s} {smell} ({})", gas(index)),
        },
        What::NoticedFire { fire } => {
            format!("{who} smell{s} burning ({})", scenario.fires[fire].name)
        }
        What::NoticedParty { party } if scenario.parties[party].0.is_empty() => {
            format!("{who} smell{s} strangers")
        }
        What::NoticedParty { party } => format!("{who} smell{s} {}", scenario.parties[party].0),
        What::Hurt {
            damage,
            cause: Cause::Wounds,
        } => format!("{who} take{s} {damage} hp of damage"),
        What::Hurt { damage, cause } => {
            format!("{who} take{s} {damage} hp {}", of_cause(cause, scenario))
        }
        What::Healed { amount } => format!("{who} {is} healed of {amount} hp"),
        What::Helpless { cause } => format!("{who} {is} helpless {}", of_cause(cause, scenario)),
        What::Unconscious { cause } => {
            format!("{who} fall{s} unconscious {}", of_cause(cause, scenario))
        }
        What::Recovered => format!("{who} can act again"),
        What::Died { cause } => format!("{who} die{s} {}", of_cause(cause, scenario)),
        What::Roll {
            rule,
            sides,
            rolled,
            target,
            passed: Some(passed),
            ..
        } => {
            let (rule, result) = (rule.name(), if passed { "passed" } else { "failed" });
            match text {
                "" => format!(
                    "{who} rolls for {rule}: {rolled} on d{sides} against {target}, {result}"
                ),
                _ => format!(
                    "{who} rolls for {rule} ({text}): {rolled} on d{sides}, needing {target}, {result}"
                ),
            }
        }
        What::Roll { rule, rolled, .. } => format!("{who} rolls for {}: {rolled}", rule.name()),
    }
}

/// A person's or a room's name may end in s and be one.
fn is_plural(subject: Subject, name: &str) -> bool {
    matches!(subject, Subject::Fire(_) | Subject::Vent(_)) && words::is_plural(name)
}

/// The first blast of some events, which is where the flame was.
pub(crate) fn ignition(events: &[Event]) -> Option<&Event> {
    events
        .iter()
        .find(|event| matches!(event.what, What::Exploded { .. }))
}

/// The events of one round, with those that differ only in their subject put together.
fn gathered(events: &[Event], ignited: Option<Subject>) -> Vec<(&Event, Vec<Subject>)> {
    // Looking back a little way finds a crowd's events, which come mixed with a few others, at little cost.
    const LOOK_BACK: usize = 64;
    let mut groups: Vec<(&Event, Vec<Subject>)> = Vec::new();
    let of_clouds = |event: &&Event| {
        matches!(
            event.what,
            What::CloudFormed { .. } | What::CloudDrifted { .. } | What::CloudEnded { .. }
        )
    };
    let clouded: Vec<Subject> = events
        .iter()
        .filter(of_clouds)
        .map(|event| event.subject)
        .collect();
    // Smoke that thickens by several stages at once is told by the last, and a cloud's gas by the cloud.
    let is_told_by_another = |at: usize| {
        let next = events
            .get(at + 1)
            .filter(|next| next.subject == events[at].subject);
        match (events[at].what, next.map(|next| next.what)) {
            (What::HazeArrived, Some(What::SmokeStings))
            | (What::SmokeStings, Some(What::SmokeArrived)) => true,
            (What::GasArrived { .. } | What::GasCleared { .. }, _) => {
                clouded.contains(&events[at].subject)
            }
            (What::Ceased, next) => match events[at].text.as_deref() {
                Some("dying") => matches!(next, Some(What::Became | What::Died { .. })),
                text => text == Some("stable"),
            },
            (What::NoticedFire { .. }, Some(What::NoticedFire { .. })) => true,
            (What::Opened, _) => at > 0 && matches!(events[at - 1].what, What::OpenedDoor { .. }),
            _ => false,
        }
    };
    for event in (0..events.len())
        .filter(|&at| !is_told_by_another(at))
        .map(|at| &events[at])
    {
        let alike = |(first, subjects): &&mut (&Event, Vec<Subject>)| {
            (first.what, &first.text) == (event.what, &event.text)
                && !(matches!(first.what, What::Exploded { .. }) && Some(first.subject) == ignited)
                && std::mem::discriminant(&subjects[0]) == std::mem::discriminant(&event.subject)
        };
        let since_a_roll = groups
            .iter_mut()
            .rev()
            .take(LOOK_BACK)
            .take_while(|group| match group.0.what {
                What::Roll { .. } => false,
                // What a sleeper does comes after its waking, even if others have done the same before.
                What::Woke => event.what == What::Woke || !group.1.contains(&event.subject),
                _ => true,
            });
        match { since_a_roll }.find(alike) {
            Some((_, subjects)) => subjects.push(event.subject),
            None => groups.push((event, vec![event.subject])),
        }
    }
    groups
}

/// `most` is how many subjects a line names before it only counts the rest.
pub fn lines<'a>(
    scenario: &'a Scenario,
    events: &'a [Event],
    most: usize,
) -> impl Iterator<Item = Line> + 'a {
    events
        .chunk_by(|a, b| a.round == b.round)
        .flat_map(move |round| {
            let ignited = ignition(round).map(|event| event.subject);
            gathered(round, ignited)
                .into_iter()
                .map(move |(first, mut subjects)| {
                    let what = first.what;
                    subjects.sort_unstable();
                    subjects.dedup();
                    let members = subjects.iter().filter_map(|subject| {
                        if let Subject::Creature(one) = subject {
                            Some(*one)
                        } else {
                            None
                        }
                    });
                    let who = match members.collect::<Vec<_>>() {
                        members if members.is_empty() => {
                            list(subjects.iter().map(|subject| subject.name(scenario)), most)
                        }
                        members => creatures(scenario, &members),
                    };
                    let text = match what {
                        What::Exploded { dice } if Some(first.subject) != ignited => {
                            format!(
                                "the blast runs on through {who}{}",
                                blast_dice(dice, scenario)
                            )
                        }
                        _ => sentence(
                            first,
                            &who,
                            subjects.len() > 1 || is_plural(first.subject, &who),
                            scenario,
                        ),
                    };
                    Line {
                        round: round[0].round,
                        text,
                        kind: what.kind(),
                        about: subjects[0],
                    }
                })
        })
}
