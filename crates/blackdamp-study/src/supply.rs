//! How long one room's air lasts, from a size and a list of who is in it.

use blackdamp_scenario::Edition;
use std::sync::Arc;

use blackdamp_scenario::{
    Diagnostic, Problems, Project, Role, Round, Rulebook, Source, did_you_mean, fold, quote,
};
use blackdamp_sim::Simulation;
use serde::Serialize;

use crate::{Effort, Error, Study, Times, Timing};

const FLAMES: [(&str, &str); 10] = [
    ("torch", "Torch"),
    ("lantern", "Lantern"),
    ("candle", "Candle"),
    ("oil", "Oil"),
    ("flask of oil", "Oil"),
    ("fire", "Wood(size: 1)"),
    ("small fire", "Wood(size: 1)"),
    ("camp fire", "Wood(size: 1)"),
    ("large fire", "Wood(size: 4)"),
    ("bonfire", "Wood(size: 50)"),
];

/// Each time is the median over all trials, and `None` if it does not come in half of them.
#[derive(Clone, Debug, Serialize)]
pub struct AirSupply {
    #[serde(flatten)]
    pub edition: Edition,
    /// Until the air is spent, if smoke kills nobody first.
    pub rounds: Option<Round>,
    /// How that differs from trial to trial.
    pub spent: Timing,
    pub stale: Option<Round>,
    pub smoke_at_heads: Option<Round>,
    pub first_fall: Option<Round>,
    /// In the trials in which someone dies, which are this share of them.
    pub first_death: Option<Times>,
    pub any_death: f64,
    /// If there are several, and all die.
    pub last_death: Option<Round>,
    pub volume: f64,
    pub demand_cfm: f64,
}

/// Whether `word` is `name`, or its plural.
fn names(word: &str, name: &str) -> bool {
    let (word, name) = (word.replace(' ', ""), fold(name).replace(' ', ""));
    let plurals = [
        format!("{name}s"),
        format!("{name}es"),
        name.strip_suffix('f')
            .map_or(String::new(), |stem| format!("{stem}ves")),
    ];
    word == name
        || plurals.contains(&word)
        || (name == "human" && ["people", "person", "man", "men"].contains(&word.as_str()))
}

/// The `creatures` and `fires` that a list such as "4 human, dwarf, torch" stands for.
fn occupants(with: &str, activity: &str, rules: &Rulebook) -> Result<[String; 2], Problems> {
    let (mut lists, mut counts): ([String; 2], Vec<(usize, &str, &str, u64)>) = Default::default();
    for item in fold(with)
        .replace(" and ", ",")
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
    {
        let word = item.trim_start_matches(|character: char| character.is_ascii_digit());
        let count = if word == item {
            1
        } else {
            item[..item.len() - word.len()].parse().unwrap_or(u64::MAX)
        };
        let word = word
            .trim_start_matches("x ")
            .trim()
            .trim_start_matches("a ");
        let species = rules
            .species
            .iter()
            .find(|species| names(word, &species.name))
            .map(|species| (0, species.name.as_str(), ""));
        let flame = FLAMES
            .iter()
            .find(|flame| names(word, flame.0))
            .map(|&(name, kind)| (1, name, kind));
        let (list, name, kind) = species.or(flame).ok_or_else(|| {
            let known = rules
                .species
                .iter()
                .map(|species| species.name.as_str())
                .chain(FLAMES.map(|flame| flame.0));
            Diagnostic::new(format!("`{word}` is not a species or a flame"))
                .hint(did_you_mean(word, known))
        })?;
        match counts.iter_mut().find(|known| known.1 == name) {
            Some(known) => known.3 = known.3.saturating_add(count),
            None => counts.push((list, name, kind, count)),
        }
    }
    for (list, name, kind, count) in counts {
        let own = if list == 0 {
            format!("species: {}, activity: {activity}", quote(name))
        } else {
            format!("kind: {kind}")
        };
        lists[list] += &format!(
            "\n(name: {}, count: {count}, room: \"room\", {own}),",
            quote(name)
        );
    }
    if lists.iter().all(String::is_empty) {
        return Err(Diagnostic::new("there is nobody in the room")
            .hint("list them, as in \"4 human, dwarf, torch\"")
            .into());
    }
    Ok(lists)
}

impl AirSupply {
    /// The scenario for a room of this size. `activity` and `ventilation` are written as in a scenario.
    pub fn scenario(
        size: [f64; 3],
        with: &str,
        activity: &str,
        ventilation: &str,
        rules: &Rulebook,
    ) -> Result<Source, Problems> {
        let ([length, width, height], [creatures, fires]) =
            (size, occupants(with, activity, rules)?);
        let room = format!(
            "(name: \"room\", size: ({length}, {width}, {height}), ventilation: {ventilation})"
        );
        let text = format!(
            "(duration: \"100 years\",\nrooms: [\n{room}],\ncreatures: [{creatures}],\nfires: [{fires}])"
        );
        Ok(Source::new("air", Role::Scenario, text))
    }
}

impl Study {
    /// How long the air lasts in the first room of a project.
    pub fn air_supply(&self, project: &Project) -> Result<AirSupply, Error> {
        /// Breaths simulated for the times of death, so that a crowd is answered as quickly as a party.
        const LIVES: usize = 4000;
        let scenario = Arc::new(project.scenario()?);
        let mut smokeless = (*scenario).clone();
        smokeless
            .fires
            .iter_mut()
            .for_each(|fire| fire.smoky = false);
        let effort =
            Effort::Trials((LIVES / scenario.creatures.len().max(1)).clamp(20, 400) as u64);
        let odds = self.odds(scenario.clone(), effort)?;
        let air = if smokeless == *scenario {
            odds.anywhere.clone()
        } else {
            self.odds(smokeless.into(), effort)?.anywhere
        };
        let mut start = Simulation::new(scenario.clone(), self.options);
        start.start(0)?;
        let fires = scenario
            .fires
            .iter()
            .map(|fire| blackdamp_sim::fire::air_cfm(fire.kind, &scenario.rules));
        Ok(AirSupply {
            edition: scenario.rules.label(),
            rounds: air.air_spent.median,
            spent: air.air_spent,
            stale: air.air_stale.median,
            smoke_at_heads: odds.anywhere.smoke_arrived.median,
            first_fall: odds.first_fall.median,
            first_death: odds.first_death_round,
            any_death: 1.0 - odds.all_survive.p,
            last_death: odds
                .all_dead
                .median
                .filter(|_| scenario.creatures.len() > 1),
            volume: scenario.rooms[0].shape.volume_ft3,
            demand_cfm: start
                .creatures()
                .iter()
                .map(|creature| creature.air_cfm)
                .chain(fires)
                .sum(),
        })
    }
}
