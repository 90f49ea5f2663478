//! What became of each creature.

use std::collections::BTreeMap;

use blackdamp_scenario::Round;
use blackdamp_sim::CreatureState;
use blackdamp_sim::creature::Condition;
use blackdamp_study::{Fate, Run};

use super::headline::is_doomed;
use super::{between, cast};
use crate::text::timeline::{self, in_place, of_cause};
use crate::text::words::{agree, clock, list};

/// With more creatures than this, those of one fate are summed up.
const FEW_CREATURES: usize = 12;

/// Who, and what became of them.
pub fn fates(run: &Run) -> Vec<Vec<String>> {
    let (scenario, crowd) = (&*run.scenario, run.end.creatures.len() > FEW_CREATURES);
    let has_exit = run.scenario.has_exit();
    let mut alike: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for one in cast(run) {
        let (spec, state, fate) = (
            &scenario.creatures[one],
            &run.end.creatures[one],
            &run.story.fates[one],
        );
        let particulars = (
            spec.group,
            (state.hp != state.full_hp && state.is_alive()).then_some((state.hp, state.full_hp)),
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
        let is_untouched = state.present
            && state.condition == Condition::Awake
            && state.hp == state.full_hp
            && !(state.trapped && has_exit)
            && fate
                .fled
                .or(fate.fell.or(fate.doomed).map(|blow| blow.0))
                .is_none()
            && after_effects(state, 1).is_empty();
        let who = (!is_untouched).then_some((spec.party.index, (!crowd).then_some(particulars)));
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
        .map(|members| {
            vec![
                timeline::creatures(scenario, members),
                fate(run, members, has_exit),
            ]
        })
        .collect()
}

fn fate(run: &Run, members: &[usize], has_exit: bool) -> String {
    let (scenario, states, fates) = (&*run.scenario, &run.end.creatures, &run.story.fates);
    let (state, first, alone) = (&states[members[0]], &fates[members[0]], members.len() == 1);
    let mut places: Vec<usize> = members
        .iter()
        .map(|&one| fates[one].last_place.unwrap_or(states[one].place))
        .collect();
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
            let lot = if is_doomed(run, members[0]) {
                format!("{is} doomed")
            } else if state.air_cfm == 0.0 {
                format!("remain{s}")
            } else {
                format!("live{s}")
            };
            format!(
                "{lot}, {}{place}",
                if state.trapped && has_exit {
                    "trapped "
                } else {
                    ""
                }
            )
        }
    }];
    if alone && state.is_alive() {
        parts[0] += &format!(", with {} of {} hp", state.hp, state.full_hp);
    }
    if first.fled.is_some() && (alone || state.is_alive()) {
        parts.push(format!("fled {}", when(|fate| fate.fled)));
        if members.iter().all(|&one| fates[one].came_out.is_some()) {
            parts.push(format!("came out {}", when(|fate| fate.came_out)));
        }
    }
    match (
        first
            .fell
            .filter(|_| alone || !matches!(state.condition, Condition::Awake | Condition::Dead)),
        first.recovered,
    ) {
        (Some((round, cause)), Some(up)) => parts.push(format!(
            "was {} from {} to {}",
            match first.buried {
                Some(stay) if stay.cleared == Some(up) => "buried".to_owned(),
                _ => format!("down {}", of_cause(cause, scenario)),
            },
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
            "dragged by {} at {}",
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
        let will = if is_doomed(run, members[0]) {
            "will"
        } else {
            "left there for good, would"
        };
        parts.push(format!(
            "{will} die {} {}",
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
