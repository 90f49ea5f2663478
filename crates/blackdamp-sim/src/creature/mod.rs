//! Creatures: what they breathe, what it does to them, and what they do about it.

pub(crate) mod body;
pub(crate) mod breath;
pub(crate) mod breathing;
pub(crate) mod choking;
pub(crate) mod digging;
pub(crate) mod fleeing;
pub(crate) mod fumes;
pub(crate) mod odours;
pub(crate) mod poison;
pub(crate) mod rescue;
pub(crate) mod suffocation;
pub(crate) mod walking;

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Activity, Posture, Rulebook};

pub use body::{Ability, Body, Condition};
pub use breathing::Breathing;

use crate::Dungeon;

/// Where a creature is and how it carries itself.
#[derive(Component, Clone, Debug)]
pub struct Creature {
    pub index: usize,
    pub place: usize,
    pub activity: Activity,
    pub posture: Posture,
    pub height_ft: f64,
    /// The air that it uses at rest.
    pub resting_cfm: f64,
    /// It is lying under smoke, whatever its posture (C3).
    pub ducking: bool,
    /// It is at the face, which is strenuous whatever its activity (C5).
    pub digging: bool,
    /// The creature that carries or drags it.
    pub bearer: Option<usize>,
    /// The depth of the water that it floats on, or 0 (U3).
    pub afloat_ft: f64,
    pub under_water: bool,
    pub(crate) told_under_water: crate::chronicle::Spell,
    /// The share of its speed that it has lost.
    pub slowed: f64,
}

impl Creature {
    pub(crate) fn new(index: usize, dungeon: &Dungeon) -> Self {
        let (spec, species, rules) = (&dungeon.creatures[index], dungeon.species_of(index), &dungeon.rules);
        let by_weight = spec.weight.unwrap_or(species.weight) / rules.human_weight;
        let need = species.breath.filter(|_| spec.weight.is_none()).map_or(by_weight, |breath| breath.0);
        Self {
            index,
            place: spec.place(),
            activity: spec.activity,
            posture: spec.posture,
            height_ft: spec.height.unwrap_or(species.height),
            resting_cfm: if spec.breathes == Some(false) { 0.0 } else { need * rules.human_cfm() },
            ducking: false,
            digging: false,
            afloat_ft: 0.0,
            under_water: false,
            told_under_water: Default::default(),
            slowed: 0.0,
            bearer: spec.carried_by.as_ref().map(|bearer| bearer.index),
        }
    }

    pub fn breathes(&self) -> bool {
        self.resting_cfm > 0.0
    }

    /// How hard it is really working.
    pub fn exertion(&self, body: &Body) -> Activity {
        match (body.can_act(), self.digging) {
            (false, _) => Activity::Rest,
            (true, true) => Activity::Strenuous,
            (true, false) => self.activity,
        }
    }

    /// The fresh air that it is using (O1).
    pub fn air_cfm(&self, body: &Body, rules: &Rulebook) -> f64 {
        let (rest, moderate, strenuous) = rules.activity;
        if body.is_alive() {
            self.resting_cfm * [rest, moderate, strenuous][self.exertion(body) as usize].0
        } else {
            0.0
        }
    }

    /// The height of its head above the floor (S2).
    pub fn head_ft(&self, body: &Body, dungeon: &Dungeon) -> f64 {
        let share = match self.posture {
            _ if body.condition == Condition::Unconscious || self.ducking => return self.afloat_ft,
            Posture::Standing => 1.0,
            Posture::Crouching => dungeon.rules.crouching,
            Posture::Prone => 0.0,
        };
        (self.height_ft * share + dungeon.creatures[self.index].above_floor)
            .max(self.afloat_ft)
            .min(dungeon.height_ft(self.place))
    }
}

/// The actions `SetActivity` and `SetPosture`.
pub(crate) fn pose(
    In((who, activity, posture)): In<(usize, Option<Activity>, Option<Posture>)>,
    mut creatures: Query<&mut Creature>,
    dungeon: Res<Dungeon>,
) {
    for entity in dungeon.who(who) {
        let mut creature = creatures.get_mut(entity).expect(crate::dungeon::SPAWNED);
        creature.activity = activity.unwrap_or(creature.activity);
        creature.posture = posture.unwrap_or(creature.posture);
    }
}
