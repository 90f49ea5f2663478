//! Holding breath (C4).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Activity, Round, Rulebook};

use super::{Ability, Body, Breathing, Creature};
use crate::air::bits;
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, What};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lungs {
    #[default]
    Free,
    /// With no checks up to and including this round.
    Holding { until: Round },
    /// It must breathe whatever is there, and cannot hold its breath again before it finds clean air.
    GaveOut,
}

impl Lungs {
    pub fn is_holding(self) -> bool {
        matches!(self, Self::Holding { .. })
    }

    pub fn hold(&mut self, creature: &Creature, body: &Body, rules: &Rulebook, chronicle: &mut Chronicle) {
        let mut rounds = (f64::from(body.score(Ability::Con)) / rules.con_per_breath).ceil();
        if creature.exertion(body) == Activity::Strenuous {
            rounds = (rounds * rules.working_breath).ceil();
        }
        *self = Self::Holding { until: chronicle.now + rounds as Round };
        body.tell(What::HeldBreath, chronicle);
    }
}

pub(crate) fn hold(
    mut creatures: Query<(&Creature, &mut Body, &mut Breathing, &mut Lungs, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let rules = &dungeon.rules;
    for (creature, mut body, mut breathing, mut lungs, mut luck) in &mut creatures {
        let Some(threat) = breathing.airless.or(bits(breathing.in_gases).next().map(Cause::Gas)) else {
            *lungs = Lungs::Free;
            continue;
        };
        let forewarned = breathing.inhales & breathing.wary != 0 && body.can_act();
        match *lungs {
            Lungs::Free if forewarned || breathing.airless.is_some() => {
                lungs.hold(creature, &body, rules, &mut chronicle)
            }
            Lungs::Holding { until } if chronicle.now > until => {
                let harder = ((chronicle.now - until - 1) as i32).saturating_mul(rules.breath_step);
                if !luck.check(&mut chronicle, rules, Rule::Breath, body.target(Ability::Con, -harder)) {
                    *lungs = Lungs::GaveOut;
                    body.tell(What::OutOfBreath, &mut chronicle);
                }
            }
            _ => {}
        }
        if lungs.is_holding() {
            (breathing.inhales, breathing.inhales_smoke, breathing.troubled) = (0, false, Some(threat));
        } else if breathing.airless.is_some() {
            body.die(threat, &mut chronicle);
        }
    }
}

pub(crate) fn plan(creatures: Query<&Lungs>, mut chronicle: ResMut<Chronicle>) {
    if creatures.iter().any(|lungs| lungs.is_holding()) {
        chronicle.stir();
    }
}
