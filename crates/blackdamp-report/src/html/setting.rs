//! All that stays the same through a trial: the map, the cast, and the levels at which things harm.

use std::sync::Arc;

use blackdamp_scenario::units::Unit;
use blackdamp_scenario::{GasEffect, Measure, Scenario, Smell};
use blackdamp_sim::air::danger_share;
use serde::Serialize;

use super::layout::Map;
use crate::text::words::party;

#[derive(Clone, Serialize)]
pub struct Setting {
    pub map: Arc<Map>,
    round_seconds: u64,
    /// Those in which to show lengths, volumes and temperatures.
    units: [Unit; 3],
    gases: Vec<Gas>,
    /// The shares of air at which it is stale, and of haze that chokes.
    stale_air: f64,
    choking_haze: f64,
    /// In °F.
    rock_temperature: f64,
    harmful_heat: f64,
    parties: Vec<String>,
    /// The one that is likeliest to be the players'.
    players: usize,
    creatures: Vec<Creature>,
    fires: Vec<Fire>,
    sources: Vec<Source>,
}

#[derive(Clone, Serialize)]
struct Gas {
    name: String,
    effect: GasEffect,
    colour: Option<String>,
    /// The strength above which it is dangerous.
    danger: f64,
    /// Above 0 it sinks, and below 0 it rises.
    weight: f64,
}

#[derive(Clone, Serialize)]
struct Creature {
    name: String,
    /// The name that it shares with the others of its `count`.
    group: String,
    party: usize,
    monster: bool,
}

#[derive(Clone, Serialize)]
struct Fire {
    name: String,
    /// In small fires.
    size: f64,
    carried: bool,
}

#[derive(Clone, Serialize)]
struct Source {
    name: String,
    room: usize,
    gas: usize,
}

/// The party that looks most like adventurers: it has classes, and is not of a kind that dogs smell from afar.
fn players(scenario: &Scenario) -> usize {
    let likeness = |members: &[usize]| {
        let members = || members.iter().map(|&one| &scenario.creatures[one]);
        let folk = || members().filter(|one| !one.monster);
        (
            folk().any(|one| scenario.rules.species[one.species.index].smell == Smell::default()),
            folk().any(|one| one.class.is_some()),
            folk().any(|one| one.count.is_none()),
        )
    };
    let parties = scenario.parties.iter().enumerate().rev();
    parties
        .max_by_key(|(_, party)| likeness(&party.1))
        .map_or(0, |(at, _)| at)
}

fn has_same_map(a: &Scenario, b: &Scenario) -> bool {
    (&a.rooms, &a.vents, &a.picture, &a.rules) == (&b.rooms, &b.vents, &b.picture, &b.rules)
}

impl Setting {
    pub fn of(scenario: &Scenario) -> Self {
        Self::on_map(scenario, Map::of(scenario).into())
    }

    /// The setting of a scenario that has changed. Its map is laid out again only if that has changed too.
    pub fn after(&self, old: &Scenario, new: &Scenario) -> Self {
        if has_same_map(old, new) {
            Self::on_map(new, self.map.clone())
        } else {
            Self::of(new)
        }
    }

    fn on_map(scenario: &Scenario, map: Arc<Map>) -> Self {
        let rules = &scenario.rules;
        let gases = scenario.gases.iter().map(|gas| Gas {
            name: gas.name.clone(),
            effect: gas.effect,
            colour: gas.colour.clone(),
            danger: (danger_share(gas, rules) / gas.dose).min(1.0),
            weight: gas.excess_density(rules),
        });
        let creatures = scenario.creatures.iter().map(|one| Creature {
            name: one.name.clone(),
            group: scenario.groups[one.group].0.clone(),
            party: one.party.index,
            monster: one.monster,
        });
        let fires = scenario.fires.iter().map(|fire| Fire {
            name: fire.name.clone(),
            size: fire.kind.size(&rules.flames, rules),
            carried: fire.carried_by.is_some(),
        });
        let sources = scenario.gas_sources.iter().map(|source| Source {
            name: source.name.clone(),
            room: source.room.index,
            gas: source.gas.index,
        });
        Self {
            map,
            round_seconds: scenario.pace().seconds(),
            units: [Measure::Length, Measure::Volume, Measure::Temperature]
                .map(|measure| rules.units.unit(measure)),
            gases: gases.collect(),
            stale_air: rules.stale_at,
            choking_haze: rules.smoke_bearable,
            rock_temperature: scenario
                .surface
                .rock_temperature
                .unwrap_or(rules.temperature),
            harmful_heat: rules.heat_harms,
            parties: scenario
                .parties
                .iter()
                .map(|(name, _)| party(name).to_owned())
                .collect(),
            players: players(scenario),
            creatures: creatures.collect(),
            fires: fires.collect(),
            sources: sources.collect(),
        }
    }

    /// Whether two scenarios have the same one, which is far quicker to tell than to make it.
    pub fn is_shared(a: &Scenario, b: &Scenario) -> bool {
        has_same_map(a, b)
            && (&a.creatures, &a.fires, &a.gas_sources) == (&b.creatures, &b.fires, &b.gas_sources)
            && (&a.gases, a.surface) == (&b.gases, b.surface)
    }
}
