//! One run: the verdict, what became of each creature and room, and the timeline.

use std::collections::BTreeMap;

use blackdamp_scenario::{Pace, Round, Scenario};
use blackdamp_sim::creature::Condition;
use blackdamp_sim::{Cause, CreatureState, Snapshot, What};
use blackdamp_study::{Fate, RoomStory, Run, Stay};

use super::timeline::{self, in_place, of_cause};
use super::words::{agree, clock, count, list, number, sentence};
use super::{BAD, DIM, DOUBTFUL, GOOD, MOST_ROWS, Page, doubts, most};

/// With more creatures than this, those of one fate are summed up.
const FEW_CREATURES: usize = 12;
const MOST_LINES: usize = 80;
pub(crate) const ONE_ROLL: &str = "That is one roll of the dice.";

/// "at 3h", or "between 3h and 4h".
fn between(pace: Pace, rounds: impl IntoIterator<Item = Round>) -> String {
    let (first, last) = rounds
        .into_iter()
        .fold((Round::MAX, 0), |(first, last), round| {
            (first.min(round), last.max(round))
        });
    let [first, last] = [first, last].map(|round| clock(pace, round));
    if first == last {
        format!("at {first}")
    } else {
        format!("between {first} and {last}")
    }
}

/// A creature, and when and of what it dies.
type Death = (usize, (Round, Cause));

fn deaths(run: &Run, of: fn(&Fate) -> Option<(Round, Cause)>) -> Vec<Death> {
    run.story
        .fates
        .iter()
        .enumerate()
        .filter_map(|(one, fate)| Some((one, of(fate)?)))
        .collect()
}

/// "from smoke between 3h and 4h".
fn how_and_when(deaths: &[Death], scenario: &Scenario) -> String {
    let mut causes: Vec<Cause> = deaths.iter().map(|(_, (_, cause))| *cause).collect();
    causes.sort_unstable();
    causes.dedup();
    let causes = list(causes.into_iter().map(|cause| of_cause(cause, scenario)), 3);
    format!(
        "{causes} {}",
        between(scenario.pace(), deaths.iter().map(|(_, (round, _))| *round))
    )
}

/// The creatures that were there at any time. An `Add` event may never have happened.
fn cast(run: &Run) -> impl Iterator<Item = usize> {
    (0..run.end.creatures.len())
        .filter(|&one| !run.scenario.creatures[one].added || run.story.fates[one].added.is_some())
}

/// The answer, in a sentence or two.
pub fn headline(run: &Run) -> String {
    let (scenario, pace) = (&run.scenario, run.scenario.pace());
    let states: Vec<_> = cast(run).map(|one| &run.end.creatures[one]).collect();
    let (dead, doomed) = (
        deaths(run, |fate| fate.died),
        deaths(run, |fate| fate.doomed),
    );
    let mut parts = Vec::new();
    if !dead.is_empty() {
        let who = match (dead.len(), states.len()) {
            (1, 1) => format!("{} dies", scenario.creatures[dead[0].0].name),
            (1, all) => format!(
                "1 of {} dies: {},",
                number(all as f64),
                scenario.creatures[dead[0].0].name
            ),
            (2, 2) => "Both die".to_owned(),
            (some, all) if some == all => format!("All {} die", number(all as f64)),
            (some, all) => format!("{} of {} die", number(some as f64), number(all as f64)),
        };
        parts.push(format!("{who} {}.", how_and_when(&dead, scenario)));
    }
    let alive = format!("Everyone is alive after {}", clock(pace, run.end.round));
    if !doomed.is_empty() {
        let who = match doomed[..] {
            [(one, _)] => format!("{} is", scenario.creatures[one].name),
            [_, _] if states.len() == 2 => "both are".to_owned(),
            _ if doomed.len() == states.len() => format!("all {} are", number(doomed.len() as f64)),
            _ if dead.is_empty() => format!("{} are", number(doomed.len() as f64)),
            _ => format!("{} more are", number(doomed.len() as f64)),
        };
        let lead = if dead.is_empty() {
            format!("{alive}, but ")
        } else {
            String::new()
        };
        parts.push(format!(
            "{lead}{who} doomed to die {} if nothing changes.",
            how_and_when(&doomed, scenario)
        ));
    } else if dead.is_empty() && !states.is_empty() {
        parts.push(format!("{alive}."));
    }
    let plights: [(&str, fn(&CreatureState) -> bool); 3] = [
        ("dying of poison", |state| state.poisoned.is_some()),
        ("unconscious", |state| {
            state.present && state.condition == Condition::Unconscious && state.poisoned.is_none()
        }),
        ("still trapped", |state| state.trapped),
    ];
    for (plight, suffers) in plights {
        if let some @ 1.. = states.iter().filter(|state| suffers(state)).count() {
            parts.push(format!(
                "{} {} {plight}.",
                number(some as f64),
                agree(some, "is", "are")
            ));
        }
    }
    parts.extend(
        air_news(run)
            .into_iter()
            .take(if states.is_empty() { 3 } else { 1 })
            .map(|news| sentence(&news)),
    );
    if parts.is_empty() {
        parts.push(format!(
            "The air stays good everywhere for {}.",
            clock(pace, run.end.round)
        ));
    }
    parts.join(" ")
}

/// What went wrong with the air, worst first.
fn air_news(run: &Run) -> Vec<String> {
    let rooms = || {
        run.scenario
            .rooms
            .iter()
            .map(|room| room.name.as_str())
            .zip(&run.story.rooms)
    };
    let (mut news, pace) = (Vec::new(), run.scenario.pace());
    if let Some((round, name)) = rooms()
        .filter_map(|(name, room)| Some((*room.blasts.first()?, name)))
        .min()
    {
        news.push(format!("gas explodes in {name} at {}", clock(pace, round)));
    }
    if let Some((round, name)) = rooms()
        .filter_map(|(name, room)| Some((room.water[1]?, name)))
        .min()
    {
        news.push(format!(
            "water is over heads in {name} at {}",
            clock(pace, round)
        ));
    }
    if let Some((round, name)) = rooms()
        .filter_map(|(name, room)| Some((room.spent?.arrived, name)))
        .min()
    {
        news.push(format!(
            "the air in {name} is spent at {}",
            clock(pace, round)
        ));
    }
    let kinds: [(&str, fn(&RoomStory) -> Option<Stay>); 2] = [
        ("gas", |room| room.gas(false)),
        ("smoke", |room| room.smoke),
    ];
    for (what, stay) in kinds {
        let reached: Vec<_> = rooms()
            .filter_map(|(name, room)| Some((name, stay(room)?)))
            .collect();
        let Some((name, first)) = reached.iter().min_by_key(|(_, stay)| stay.arrived) else {
            continue;
        };
        let others = if reached.len() > 1 {
            format!(", spreads to {}", count(reached.len() - 1, "more room"))
        } else {
            String::new()
        };
        let end = match reached
            .iter()
            .map(|(_, stay)| stay.cleared)
            .collect::<Option<Vec<_>>>()
        {
            Some(rounds) => format!(
                "is clear by {}",
                clock(pace, rounds.into_iter().max().unwrap_or(0))
            ),
            None => "has not cleared by the end".to_owned(),
        };
        news.push(format!(
            "{what} fouls {name} at {}{others} and {end}",
            clock(pace, first.arrived)
        ));
    }
    news
}

/// Who, and what became of them.
pub fn fates(run: &Run) -> Vec<Vec<String>> {
    let (scenario, crowd) = (&*run.scenario, run.end.creatures.len() > FEW_CREATURES);
    let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for one in cast(run) {
        let (spec, state, fate) = (
            &scenario.creatures[one],
            &run.end.creatures[one],
            &run.story.fates[one],
        );
        let particulars = (
            spec.group,
            state.hp,
            state.full_hp,
            state.place,
            (fate.died, fate.doomed),
            fate.fell,
            fate.fled,
            (
                &state.afflictions,
                &state.states,
                state.worst_attack_penalty,
            ),
        );
        let who = (spec.party.index, (!crowd).then_some(particulars));
        let lot = (
            fate.died.or(fate.doomed).map(|death| death.1),
            state.condition as u8,
            (state.present || !state.is_alive(), state.trapped),
            state.poisoned.is_some(),
            fate.fled.is_some() && state.is_alive(),
        );
        alike
            .entry((state.is_alive(), who, lot))
            .or_default()
            .push(one);
    }
    let mut groups: Vec<Vec<usize>> = alike.into_values().collect();
    groups.sort_by_key(|members| {
        let fate = &run.story.fates[members[0]];
        fate.died
            .or(fate.doomed)
            .map_or(Round::MAX, |death| death.0)
    });
    groups
        .iter()
        .map(|members| vec![timeline::creatures(scenario, members), fate(run, members)])
        .collect()
}

fn fate(run: &Run, members: &[usize]) -> String {
    let (scenario, states, fates) = (&*run.scenario, &run.end.creatures, &run.story.fates);
    let (state, first, alone) = (&states[members[0]], &fates[members[0]], members.len() == 1);
    let mut places: Vec<usize> = members.iter().map(|&one| states[one].place).collect();
    places.sort_unstable();
    places.dedup();
    let place = if places.len() > 3 {
        format!("in {} places", places.len())
    } else {
        list(places.iter().map(|&place| in_place(place, scenario)), 3)
    };
    let pace = scenario.pace();
    let when = |round: fn(&Fate) -> Option<Round>| {
        between(pace, members.iter().filter_map(|&one| round(&fates[one])))
    };
    let (is, s) = (
        agree(members.len(), "is", "are"),
        agree(members.len(), "s", ""),
    );
    let mut parts = vec![match first.died {
        Some((_, cause)) => {
            format!(
                "die{s} {} {}, {place}",
                of_cause(cause, scenario),
                when(|fate| Some(fate.died?.0))
            )
        }
        None if !state.present => {
            format!("{is} gone {}, last seen {place}", when(|fate| fate.removed))
        }
        None => {
            let lot = if first.doomed.is_some() {
                format!("{is} doomed")
            } else {
                format!("live{s}")
            };
            format!(
                "{lot}, {}{place}",
                if state.trapped { "trapped " } else { "" }
            )
        }
    }];
    if alone && state.is_alive() {
        parts[0] += &format!(", with {} of {} hp", state.hp, state.full_hp);
    }
    if first.fled.is_some() && (alone || state.is_alive()) {
        parts.push(format!("fled {}", when(|fate| fate.fled)));
    }
    match (
        first
            .fell
            .filter(|_| alone || !matches!(state.condition, Condition::Awake | Condition::Dead)),
        first.recovered,
    ) {
        (Some((round, cause)), Some(up)) => parts.push(format!(
            "was down {} from {} to {}",
            of_cause(cause, scenario),
            clock(pace, round),
            clock(pace, up)
        )),
        (Some((round, _)), None) if !state.is_alive() => {
            parts.push(format!("fell at {}", clock(pace, round)))
        }
        (Some(fell), None) => {
            let (_, cause) = first.down_since.unwrap_or(fell);
            let how = if state.condition == Condition::Helpless {
                "helpless"
            } else {
                "unconscious"
            };
            parts.push(format!(
                "fell {how} {} {}",
                of_cause(cause, scenario),
                when(|fate| Some(fate.down_since?.0))
            ));
        }
        (None, _) => {}
    }
    parts.extend(first.rescued.filter(|_| alone).map(|(round, by)| {
        format!(
            "dragged out by {} at {}",
            scenario.creatures[by].name,
            clock(pace, round)
        )
    }));
    let is_alike = |&one: &usize| {
        (
            &states[one].states,
            &states[one].afflictions,
            states[one].worst_attack_penalty,
        ) == (
            &state.states,
            &state.afflictions,
            state.worst_attack_penalty,
        )
    };
    if state.is_alive() && members.iter().all(is_alike) {
        parts.extend(after_effects(state, members.len()));
    }
    if let Some((_, cause)) = first.doomed {
        parts.push(format!(
            "will die {} {}",
            of_cause(cause, scenario),
            when(|fate| Some(fate.doomed?.0))
        ));
    } else if let Some((gas, _)) = state.poisoned {
        parts.push(format!(
            "will die of {} {}",
            scenario.gases[gas].name,
            between(
                pace,
                members
                    .iter()
                    .filter_map(|&one| Some(states[one].poisoned?.1))
            )
        ));
    }
    parts.join("; ")
}

/// The conditions of some creatures that are all in this state, and what they do to attack rolls.
fn after_effects(state: &CreatureState, count: usize) -> Vec<String> {
    let lists = [
        (agree(count, "is", "are"), &state.states),
        (agree(count, "has", "have"), &state.afflictions),
    ];
    let held = lists.into_iter().filter(|(_, words)| !words.is_empty());
    let attacks = match (state.attack_penalty, state.worst_attack_penalty) {
        (_, ..=0) => None,
        (..=0, worst) => Some(format!("attacked at -{worst} for a time")),
        (now, _) => Some(format!("{} at -{now}", agree(count, "attacks", "attack"))),
    };
    held.map(|(verb, words)| format!("{verb} {}", list(words, 3)))
        .chain(attacks)
        .collect()
}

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

fn snapshot(page: &mut Page, scenario: &Scenario, now: &Snapshot, all: bool) {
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

/// `odds` is the command that would give the odds of this scenario.
pub fn report(run: &Run, all: bool, odds: &str) -> String {
    let (mut page, scenario, states) = (Page::default(), &*run.scenario, &run.end.creatures);
    let grave = states.iter().any(|state| {
        state.trapped || state.poisoned.is_some() || state.condition != Condition::Awake
    });
    let style = if run
        .story
        .fates
        .iter()
        .any(|fate| fate.died.or(fate.doomed).is_some())
    {
        BAD
    } else if grave {
        DOUBTFUL
    } else {
        GOOD
    };
    page.styled(
        if states.is_empty() {
            super::BOLD
        } else {
            style
        },
        headline(run),
    );
    let title = scenario.name.iter().cloned().chain(
        scenario
            .variant
            .iter()
            .map(|variant| format!("variant \"{variant}\"")),
    );
    let pace = scenario.pace();
    let facts = [
        scenario.rules.title.clone(),
        clock(pace, run.end.round),
        format!("seed {}", run.seed),
        format!("trial {}", run.trial),
    ];
    page.styled(DIM, title.chain(facts).collect::<Vec<_>>().join(", "));
    page.notes(
        run.followed_to
            .map(|round| doubts::followed_to(round, pace)),
    );
    if cast(run).next().is_some() {
        page.heading("Creatures");
        page.table(&[], fates(run), most(all, MOST_ROWS));
    }
    page.heading("Rooms");
    page.table(&ROOM_HEADER, rooms(run), most(all, MOST_ROWS));
    let untouched = run
        .story
        .rooms
        .iter()
        .filter(|room| room.smoke.is_none() && room.gas(true).is_none())
        .count();
    if !all && scenario.rooms.len() > MOST_ROWS {
        page.line(format!(
            "  Smoke and gas never reach heads in {} of the {}.",
            number(untouched as f64),
            count(scenario.rooms.len(), "room")
        ));
    }
    run.snapshots
        .iter()
        .for_each(|now| snapshot(&mut page, scenario, now, all));
    if !run.events.is_empty() {
        page.heading("Timeline");
        let whole = all
            || run
                .events
                .iter()
                .any(|event| matches!(event.what, What::Roll { .. }));
        let mut lines: Vec<_> = timeline::lines(scenario, &run.events, most(all, 5) - 1).collect();
        let before = lines.len();
        // A long timeline loses its small news before it loses its end.
        for minor in [
            &["moved", "hurt", "held_breath", "out_of_breath", "air_stale"][..],
            &["in_smoke", "in_gas", "suffocating", "lay_down", "digging"],
        ] {
            if !whole && lines.len() > MOST_LINES {
                lines.retain(|line| !minor.contains(&line.kind));
            }
        }
        let left_out = before - lines.len().min(most(whole, MOST_LINES));
        page.table(
            &[],
            lines
                .into_iter()
                .take(most(whole, MOST_LINES))
                .map(|line| vec![pace.exact(line.round).to_string(), line.text]),
            usize::MAX,
        );
        if left_out > 0 {
            page.styled(
                DIM,
                format!("  {} left out; `--all` shows them", count(left_out, "line")),
            );
        }
    }
    if run.by_chance {
        page.gap();
        page.styled(DIM, format!("{ONE_ROLL} For the odds: {odds}"));
    }
    page.0
}
