//! What hazard tables do to creatures, less what their shelter keeps off (H3).

use bevy_ecs::prelude::*;
use blackdamp_scenario::hazard::Effect;
use blackdamp_scenario::{Dice, Round, Rule, Rulebook};

use super::tables::{Hazards, Strike};
use crate::creature::walking::{Errand, Walker, enter};
use crate::creature::{Ability, Body, Creature};
use crate::engine::{Act, Cause, Context, Kind, Luck, Subject, What, Whereabouts};

/// Bounds the dice that one effect can roll for one creature.
const MOST_HITS: f64 = 10_000.0;
const MOST_SLOWED: f64 = 0.9;

/// One creature's standing with the weather.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Exposure {
    shelter: Option<Shelter>,
    conditions: Vec<Affliction>,
    /// The times that it has faced each condition, since some grow likelier.
    faced: Vec<(String, f64)>,
}

/// Its quality against wind and wet runs from 0, none, to 4, superior.
#[derive(Clone, Copy, Debug, Default)]
struct Shelter {
    wind: u8,
    wet: u8,
    place: usize,
}

#[derive(Clone, Debug)]
struct Affliction {
    name: String,
    /// The share of speed that it costs.
    slows: f64,
    ends: Round,
}

impl Exposure {
    /// The names of its conditions, sorted.
    pub fn afflictions(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .conditions
            .iter()
            .map(|condition| condition.name.clone())
            .collect();
        names.sort();
        names.dedup();
        names
    }

    fn has(&self, name: &str) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.name == name)
    }

    fn shelter_in(&self, place: usize) -> Option<Shelter> {
        self.shelter.filter(|shelter| shelter.place == place)
    }

    fn keeps_off(&self, wind_mph: f64, wet: f64, place: usize, rules: &Rulebook) -> bool {
        let Some(shelter) = self.shelter_in(place) else {
            return false;
        };
        let withstands_mph = usize::from(shelter.wind)
            .checked_sub(1)
            .map_or(0.0, |quality| rules.shelter_winds[quality].0);
        (wind_mph > 0.0 || wet > 0.0) && withstands_mph >= wind_mph && f64::from(shelter.wet) >= wet
    }

    /// Counts another meeting with a condition, and returns how many there have been.
    fn face(&mut self, name: &str) -> f64 {
        let at = self
            .faced
            .iter()
            .position(|faced| faced.0 == name)
            .unwrap_or_else(|| {
                self.faced.push((name.to_owned(), 0.0));
                self.faced.len() - 1
            });
        self.faced[at].1 += 1.0;
        self.faced[at].1
    }

    /// Ends the conditions that are over by `round`, for the creature with this id.
    fn mend(&mut self, cx: &mut Context, id: usize, creature: &mut Creature, round: Round) {
        let before = self.afflictions();
        self.conditions.retain(|condition| condition.ends > round);
        creature.slowed = self
            .conditions
            .iter()
            .map(|condition| condition.slows)
            .sum::<f64>()
            .clamp(0.0, MOST_SLOWED);
        for name in before.iter().filter(|name| !self.has(name)) {
            cx.quote(Subject::Creature(id), What::Mended, name);
        }
    }
}

fn percent(cx: &mut Context, luck: &mut Luck, percent: f64) -> bool {
    percent >= 100.0 || (percent > 0.0 && luck.chance(cx, Rule::HIT, percent / 100.0))
}

/// Ends the conditions that are over. The dead keep theirs.
pub(super) fn mend_all(
    Act(mut cx, ()): Act<()>,
    mut creatures: Query<(&mut Creature, &Body, &mut Exposure)>,
    hazards: Res<Hazards>,
) {
    for &id in &hazards.exposed {
        let Ok((mut creature, body, mut exposure)) =
            creatures.get_mut(cx.entity(Kind::Creature, id))
        else {
            continue;
        };
        let round = if body.is_alive() { cx.now } else { 0 };
        exposure.mend(&mut cx, id, &mut creature, round);
    }
}

pub(super) fn strike(
    Act(mut cx, strike): Act<Strike>,
    mut creatures: Query<(&mut Creature, &mut Body, &mut Errand, &mut Exposure)>,
    mut lucks: Query<&mut Luck>,
    whereabouts: Whereabouts,
    mut hazards: ResMut<Hazards>,
    mut commands: Commands,
) {
    let (rules, order, cx) = (cx.rules, &strike.order, &mut cx);
    let mut there = order.targets(cx, &whereabouts);
    there.retain(|(_, entity)| {
        creatures
            .get(*entity)
            .is_ok_and(|(_, body, ..)| body.is_alive())
    });
    if let (Effect::Damage { one: true, .. }, 2.., Ok(mut luck)) = (
        &strike.effect,
        there.len(),
        lucks.get_mut(order.dice_entity(cx)),
    ) {
        there = vec![there[luck.roll(cx, Rule::HIT, &Dice::die(there.len() as u32)) as usize - 1]];
    }
    for (id, entity) in there {
        let (Ok((mut creature, mut body, mut errand, mut exposure)), Ok(mut luck)) =
            (creatures.get_mut(entity), lucks.get_mut(entity))
        else {
            continue;
        };
        hazards.exposed.insert(id);
        match &strike.effect {
            Effect::Damage { wet, wind, .. } | Effect::Condition { wet, wind, .. }
                if exposure.keeps_off(*wind, *wet, order.place, rules) => {}
            Effect::Damage { dodge: true, .. }
                if body.can_act() && luck.check(cx, Rule::DODGE, body.target(Ability::Dex, 0)) => {}
            Effect::Damage {
                hits,
                chance,
                plus,
                kills,
                dice,
                ..
            } => {
                let (mut damage, mut killed) = (0_i32, false);
                for _ in 0..hits.round().min(MOST_HITS) as u32 {
                    if percent(cx, &mut luck, *chance) {
                        damage = damage.saturating_add(
                            luck.roll(cx, Rule::DAMAGE, dice)
                                .saturating_add(*plus as i32)
                                .max(0),
                        );
                        killed |= percent(cx, &mut luck, *kills);
                    }
                }
                body.wound(cx, damage, Cause::Hazard(order.table));
                if killed {
                    body.die(cx, Cause::Hazard(order.table));
                }
            }
            Effect::Heal { points } => body.heal(cx, points.max(0.0) as i32),
            Effect::Condition {
                chance,
                slows,
                name,
                grows,
                resisted,
                ..
            } => {
                let had = exposure.has(name);
                let times = exposure.face(name);
                let caught = (!had || *slows > 0.0)
                    && percent(cx, &mut luck, chance * if *grows { times } else { 1.0 });
                if caught
                    && !(*resisted && luck.check(cx, Rule::ILLNESS, body.target(Ability::Con, 0)))
                {
                    exposure.conditions.push(Affliction {
                        name: name.clone(),
                        slows: slows / 100.0,
                        ends: strike.ends,
                    });
                    exposure.mend(cx, id, &mut creature, cx.now);
                    if !had {
                        cx.quote(Subject::Creature(id), What::Afflicted, name);
                    }
                }
            }
            Effect::Shelter { wind, wet, cave } => {
                let old = exposure.shelter_in(order.place).unwrap_or_default();
                let (wind, wet) = (
                    (*wind as u8).clamp(old.wind, 4),
                    (*wet as u8).clamp(old.wet, 4),
                );
                exposure.shelter = Some(Shelter {
                    wind,
                    wet,
                    place: order.place,
                });
                body.tell(cx, What::Sheltered { wind, wet });
                if let Some(room) = order
                    .cave
                    .filter(|&room| *cave && cx.roster.entity(Subject::Room(room)).is_some())
                {
                    errand.give_up();
                    let walker = Walker {
                        id,
                        place: order.place,
                        height_ft: creature.height_ft,
                    };
                    enter(cx, &mut commands, walker, &mut creature, room);
                }
            }
            _ => {}
        }
    }
    if matches!(strike.effect, Effect::Condition { .. }) && strike.ends > cx.now {
        hazards.schedule(strike.ends, strike);
    }
}

/// Ends every condition that hazards have left some creatures with.
#[derive(Clone, Debug)]
pub struct CureDisease {
    /// The creatures.
    pub who: Vec<Entity>,
}

pub(crate) fn cure(
    Act(mut cx, action): Act<CureDisease>,
    mut creatures: Query<(&mut Creature, &mut Exposure)>,
) {
    for (id, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        if let Ok((mut creature, mut exposure)) = creatures.get_mut(entity) {
            exposure.mend(&mut cx, id, &mut creature, Round::MAX);
        }
    }
}
