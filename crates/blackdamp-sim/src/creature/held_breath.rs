//! Holding breath (C4).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Activity, Round, Rule};

use super::{Ability, Body, Breathing, Creature};
use crate::engine::{Cause, Change, Context, Kind, Luck, RuleDef, What, bits};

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

    pub fn hold(&mut self, cx: &mut Context, creature: &Creature, body: &Body) {
        let mut rounds = (f64::from(body.score(Ability::Con)) / cx.rules.con_per_breath).ceil();
        if creature.exertion(body) == Activity::Strenuous {
            rounds = (rounds * cx.rules.working_breath).ceil();
        }
        *self = Self::Holding {
            until: cx.now + rounds as Round,
        };
        body.tell(cx, What::HeldBreath);
    }
}

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Creature, hold)
        .on(&[Change::Exposure])
        .keeps::<Creature, Lungs>()
}

fn hold(
    mut cx: Context,
    mut creatures: Query<(&Creature, &mut Body, &mut Breathing, &mut Lungs, &mut Luck)>,
) {
    for (id, entity) in cx.due() {
        let Ok((creature, mut body, mut breathing, mut lungs, mut luck)) =
            creatures.get_mut(entity)
        else {
            continue;
        };
        let Some(threat) = breathing
            .airless
            .or(bits(breathing.in_gases).next().map(Cause::Gas))
        else {
            *lungs = Lungs::Free;
            continue;
        };
        let forewarned = breathing.inhales & breathing.wary != 0 && body.can_act();
        match *lungs {
            Lungs::Free if forewarned || breathing.airless.is_some() => {
                lungs.hold(&mut cx, creature, &body)
            }
            Lungs::Holding { until } if cx.now > until => {
                let harder = ((cx.now - until - 1) as i32).saturating_mul(cx.rules.breath_step);
                if !luck.check(&mut cx, Rule::BREATH, body.target(Ability::Con, -harder)) {
                    *lungs = Lungs::GaveOut;
                    body.tell(&mut cx, What::OutOfBreath);
                }
            }
            _ => {}
        }
        if lungs.is_holding() {
            breathing.inhales = 0;
            breathing.inhales_smoke = false;
            breathing.trouble(&mut cx, id, threat);
            cx.wake_next_round(id);
        } else if breathing.airless.is_some() {
            body.die(&mut cx, threat);
        }
    }
}
