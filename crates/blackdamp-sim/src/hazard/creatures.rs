//! What hazards do to creatures, less what their shelter keeps off (H3).

use bevy_ecs::prelude::*;
use blackdamp_scenario::hazard::Effect;
use blackdamp_scenario::{Dice, Round};

use super::{Hazards, Strike};
use crate::agenda::Agenda;
use crate::creature::walking::{Errand, enter};
use crate::creature::{Ability, Body, Creature};
use crate::dungeon::SPAWNED;
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, Subject, What};

/// Bounds the dice that one effect can roll for one creature.
const MOST_HITS: f64 = 10_000.0;
const MOST_SLOWED: f64 = 0.9;

/// One creature's standing with the weather.
#[derive(Clone, Debug, Default)]
pub(super) struct Exposure {
    /// Its shelter's quality against wind and wet, and the place where that stands.
    shelter: Option<(u8, u8, usize)>,
    /// Each condition that it has: its name, the share of speed that it costs, and when it ends.
    conditions: Vec<(String, f64, Round)>,
    /// The times that it has faced each condition whose chance grows.
    faced: foldhash::HashMap<String, f64>,
}

impl Exposure {
    pub fn afflictions(&self) -> Vec<String> {
        let mut names: Vec<String> = self.conditions.iter().map(|condition| condition.0.clone()).collect();
        names.sort();
        names.dedup();
        names
    }

    fn keeps_off(&self, wind_mph: f64, wet: f64, creature: &Creature, dungeon: &Dungeon) -> bool {
        let Some((against_wind, against_wet, _)) = self.shelter.filter(|shelter| shelter.2 == creature.place) else {
            return false;
        };
        let withstands_mph =
            usize::from(against_wind).checked_sub(1).map_or(0.0, |quality| dungeon.rules.shelter_winds[quality].0);
        (wind_mph > 0.0 || wet > 0.0) && withstands_mph >= wind_mph && f64::from(against_wet) >= wet
    }

    /// Ends the conditions that are over by `round`.
    fn mend(&mut self, round: Round, creature: &mut Creature, chronicle: &mut Chronicle) {
        let before = self.afflictions();
        self.conditions.retain(|condition| condition.2 > round);
        creature.slowed = self.conditions.iter().map(|condition| condition.1).sum::<f64>().clamp(0.0, MOST_SLOWED);
        for name in before.iter().filter(|name| !self.conditions.iter().any(|condition| condition.0 == **name)) {
            chronicle.quote(Subject::Creature(creature.index), What::Mended, name);
        }
    }
}

fn percent(luck: &mut Luck, chronicle: &mut Chronicle, percent: f64) -> bool {
    percent >= 100.0 || (percent > 0.0 && luck.chance(chronicle, Rule::Hit, percent / 100.0))
}

pub(super) fn strike(
    In(strike): In<Strike>,
    mut creatures: Query<(&mut Creature, &mut Body, &mut Errand, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut agenda: ResMut<Agenda>,
    mut hazards: ResMut<Hazards>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (rules, order, chronicle) = (&dungeon.rules, &strike.order, &mut *chronicle);
    if chronicle.now > strike.starts {
        for (&index, exposure) in &mut hazards.exposures {
            let (mut creature, body, ..) = creatures.get_mut(dungeon.creature_entities[index]).expect(SPAWNED);
            exposure.mend(if body.is_alive() { chronicle.now } else { 0 }, &mut creature, chronicle);
        }
        return;
    }
    let mut there: Vec<usize> = creatures
        .iter()
        .filter(|(creature, body, ..)| order.concerns(creature, body, &dungeon))
        .map(|one| one.0.index)
        .collect();
    if let (Effect::Damage { one: true, .. }, 2..) = (&strike.effect, there.len()) {
        there = vec![
            there[agenda.luck(order.event).roll(chronicle, Rule::Hit, &Dice::die(there.len() as u32)) as usize - 1],
        ];
    }
    for index in there {
        let (mut creature, mut body, mut errand, mut luck) =
            creatures.get_mut(dungeon.creature_entities[index]).expect(SPAWNED);
        let exposure = hazards.exposures.entry(index).or_default();
        match &strike.effect {
            Effect::Damage { wet, wind, .. } | Effect::Condition { wet, wind, .. }
                if exposure.keeps_off(*wind, *wet, &creature, &dungeon) => {}
            Effect::Damage { dodge: true, .. }
                if body.can_act() && luck.check(chronicle, rules, Rule::Dodge, body.target(Ability::Dex, 0)) => {}
            Effect::Damage { hits, chance, plus, kills, dice, .. } => {
                let (mut damage, mut killed, cause) = (0_i32, false, Cause::Hazard(order.table));
                for _ in 0..hits.round().min(MOST_HITS) as u32 {
                    if percent(&mut luck, chronicle, *chance) {
                        damage = damage.saturating_add(
                            luck.roll(chronicle, Rule::Damage, dice).saturating_add(*plus as i32).max(0),
                        );
                        killed |= percent(&mut luck, chronicle, *kills);
                    }
                }
                body.wound(damage, cause, rules, chronicle);
                if killed {
                    body.die(cause, chronicle);
                }
            }
            Effect::Heal { points } => body.heal(points.max(0.0) as i32, chronicle),
            Effect::Condition { chance, slows, name, grows, resisted, .. } => {
                let (had, faced) = (
                    exposure.conditions.iter().any(|condition| condition.0 == *name),
                    exposure.faced.entry(name.clone()).or_default(),
                );
                *faced += 1.0;
                let caught =
                    (!had || *slows > 0.0) && percent(&mut luck, chronicle, chance * if *grows { *faced } else { 1.0 });
                if caught && !(*resisted && luck.check(chronicle, rules, Rule::Illness, body.target(Ability::Con, 0))) {
                    exposure.conditions.push((name.clone(), slows / 100.0, strike.ends));
                    exposure.mend(chronicle.now, &mut creature, chronicle);
                    if !had {
                        chronicle.quote(Subject::Creature(index), What::Afflicted, name);
                    }
                }
            }
            Effect::Shelter { wind, wet, cave } => {
                let (old_wind, old_wet, _) =
                    exposure.shelter.filter(|shelter| shelter.2 == creature.place).unwrap_or_default();
                let (wind, wet) = ((*wind as u8).clamp(old_wind, 4), (*wet as u8).clamp(old_wet, 4));
                exposure.shelter = Some((wind, wet, creature.place));
                body.tell(What::Sheltered { wind, wet }, chronicle);
                if let Some(room) = order.cave.filter(|_| *cave) {
                    errand.give_up();
                    enter(&mut creature, &body, room, chronicle);
                }
            }
            _ => {}
        }
    }
    if let Effect::Condition { .. } = strike.effect {
        hazards.schedule(strike.ends, strike);
    }
}

/// The action `CureDisease`.
pub(crate) fn cure(
    In(who): In<usize>,
    mut creatures: Query<&mut Creature>,
    dungeon: Res<Dungeon>,
    mut hazards: ResMut<Hazards>,
    mut chronicle: ResMut<Chronicle>,
) {
    for entity in dungeon.who(who) {
        let mut creature = creatures.get_mut(entity).expect(SPAWNED);
        hazards
            .exposures
            .get_mut(&creature.index)
            .into_iter()
            .for_each(|exposure| exposure.mend(Round::MAX, &mut creature, &mut chronicle));
    }
}
