//! How long one room's air lasts, from a size and a list of who is in it.

use blackdamp_scenario::Edition;
use std::sync::Arc;

use blackdamp_scenario::{Measure, Problems, Project, Role, Round, Rulebook, Source};
use blackdamp_sim::Simulation;
use serde::Serialize;

use crate::occupants::Occupants;
use crate::{Effort, Error, Study, Times, Timing};

/// Of a room whose height is not given.
const USUAL_HEIGHT_FT: f64 = 10.0;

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
    /// What was guessed in reading the question.
    pub remarks: Vec<String>,
}

impl AirSupply {
    /// The scenario for a room of this size, and what had to be guessed. `activity` and `ventilation` are written as in a scenario.
    pub fn scenario(
        (length, width, height): (f64, f64, Option<f64>),
        with: &str,
        activity: &str,
        ventilation: &str,
        rules: &Rulebook,
    ) -> Result<(Source, Vec<String>), Problems> {
        let Occupants {
            creatures,
            fires,
            mut remarks,
        } = Occupants::read(with, activity, rules)?;
        let height = height.unwrap_or_else(|| {
            remarks.insert(
                0,
                format!(
                    "No height was given, so the roof is taken as {:.0} {} high.",
                    rules.units.convert(Measure::Length, USUAL_HEIGHT_FT),
                    rules.units.unit(Measure::Length).symbol
                ),
            );
            USUAL_HEIGHT_FT
        });
        let room = format!(
            "(name: \"room\", size: ({length}, {width}, {height}), ventilation: {ventilation})"
        );
        let text = format!(
            "(duration: \"100 years\",\nrooms: [\n{room}],\ncreatures: [{creatures}],\nfires: [{fires}])"
        );
        Ok((Source::new("air", Role::Scenario, text), remarks))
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
            remarks: Vec::new(),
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
