//! How long one room's air lasts, from a size and a list of who is in it.

use std::sync::Arc;

use blackdamp_scenario::{Diagnostic, Problems, Project, Role, Round, Rulebook, Source, did_you_mean, fold, quote};
use serde::Serialize;

use crate::{Effort, Error, Study, Times};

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

#[derive(Clone, Debug, Serialize)]
pub struct AirSupply {
    /// Until the air is spent, if smoke kills nobody first. `None` if it never is.
    pub rounds: Option<Round>,
    pub stale: Option<Round>,
    pub smoke_at_heads: Option<Round>,
    /// In the median trial.
    pub first_fall: Option<Round>,
    pub first_death: Option<Times>,
    /// In the median trial, if all die.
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
        name.strip_suffix('f').map_or(String::new(), |stem| format!("{stem}ves")),
    ];
    word == name
        || plurals.contains(&word)
        || (name == "human" && ["people", "person", "man", "men"].contains(&word.as_str()))
}

/// The `creatures` and `fires` that a list such as "4 human, dwarf, torch" stands for.
fn occupants(with: &str, activity: &str, rules: &Rulebook) -> Result<[String; 2], Problems> {
    let (mut lists, mut counts): ([String; 2], Vec<(usize, &str, &str, u64)>) = Default::default();
    for item in fold(with).replace(" and ", ",").split(',').map(str::trim).filter(|item| !item.is_empty()) {
        let word = item.trim_start_matches(|character: char| character.is_ascii_digit());
        let count = if word == item { 1 } else { item[..item.len() - word.len()].parse().unwrap_or(u64::MAX) };
        let word = word.trim_start_matches("x ").trim().trim_start_matches("a ");
        let species = rules
            .species
            .iter()
            .find(|species| names(word, &species.name))
            .map(|species| (0, species.name.as_str(), ""));
        let flame = FLAMES.iter().find(|flame| names(word, flame.0)).map(|&(name, kind)| (1, name, kind));
        let (list, name, kind) = species.or(flame).ok_or_else(|| {
            let known = rules.species.iter().map(|species| species.name.as_str()).chain(FLAMES.map(|flame| flame.0));
            Diagnostic::new(format!("`{word}` is not a species or a flame")).hint(did_you_mean(word, known))
        })?;
        match counts.iter_mut().find(|known| known.1 == name) {
            Some(known) => known.3 = known.3.saturating_add(count),
            None => counts.push((list, name, kind, count)),
        }
    }
    for (list, name, kind, count) in counts {
        let own =
            if list == 0 { format!("species: {}, activity: {activity}", quote(name)) } else { format!("kind: {kind}") };
        lists[list] += &format!("\n(name: {}, count: {count}, room: \"room\", {own}),", quote(name));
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
        let ([length, width, height], [creatures, fires]) = (size, occupants(with, activity, rules)?);
        let room = format!("(name: \"room\", size: ({length}, {width}, {height}), ventilation: {ventilation})");
        let text =
            format!("(duration: \"100 years\",\nrooms: [\n{room}],\ncreatures: [{creatures}],\nfires: [{fires}])");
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
        smokeless.fires.iter_mut().for_each(|fire| fire.smoky = false);
        let air = self.run(smokeless.into(), 0, &[0])?;
        let trials = (LIVES / scenario.creatures.len().max(1)).clamp(1, 400);
        let odds = self.odds(scenario.clone(), Effort::Trials(trials as u64))?;
        let typical = self.run(scenario.clone(), odds.watch.median, &[])?.story;
        let fires = scenario.fires.iter().map(|fire| blackdamp_sim::fire::air_cfm(fire.kind, &scenario.rules));
        let deaths: Option<Vec<Round>> = typical.fates.iter().map(|fate| Some(fate.died?.0)).collect();
        Ok(AirSupply {
            rounds: air.story.rooms[0].spent.map(|stay| stay.arrived),
            stale: air.story.rooms[0].stale,
            smoke_at_heads: typical.rooms[0].smoke.map(|stay| stay.arrived),
            first_fall: typical.fates.iter().filter_map(|fate| fate.fell.or(fate.died)).map(|fell| fell.0).min(),
            first_death: odds.first_death_round,
            last_death: deaths.filter(|deaths| deaths.len() > 1).and_then(|deaths| deaths.into_iter().max()),
            volume: scenario.rooms[0].shape.volume_ft3,
            demand_cfm: air.snapshots[0].creatures.iter().map(|creature| creature.air_cfm).chain(fires).sum(),
        })
    }
}
