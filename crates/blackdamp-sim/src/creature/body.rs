//! Hit points and abilities, and when their loss fells or kills (C1, C2).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Class, Dice, Rulebook};

use crate::dungeon::SPAWNED;
use crate::{Cause, Chronicle, Dungeon, Luck, Rolled, Rule, Subject, What};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Str,
    Int,
    Wis,
    Dex,
    Con,
    Cha,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Awake,
    /// Awake, but unable to act (G2).
    Helpless,
    Unconscious,
    Dead,
}

/// A creature's health. Each kind of loss is kept apart, because each comes back in its own way.
#[derive(Component, Clone, Debug)]
pub struct Body {
    subject: Subject,
    pub condition: Condition,
    pub full_hp: Rolled<i32>,
    /// In the order of [`Ability`], before any loss.
    pub scores: Rolled<[i32; 6]>,
    pub(crate) bonus: i32,
    pub wounds: i32,
    pub smoke_damage: i32,
    /// Taken from hit points and from every ability (O3).
    pub suffocation: i32,
    /// Taken from every ability (G2).
    pub nausea: i32,
    pub(crate) asleep: bool,
    pub(crate) felled_by_poison: bool,
}

impl Body {
    pub(crate) fn new(index: usize, dungeon: &Dungeon, luck: &mut Luck, chronicle: &mut Chronicle) -> Self {
        let (spec, rules) = (&dungeon.creatures[index], &dungeon.rules);
        let scores = [&spec.str, &spec.int, &spec.wis, &spec.dex, &spec.con, &spec.cha];
        Self {
            subject: Subject::Creature(index),
            condition: Condition::Awake,
            full_hp: chronicle.roll_ahead(|chronicle| {
                luck.roll(chronicle, Rule::HitPoints, spec.hp.as_ref().unwrap_or(&rules.default_hp))
            }),
            scores: chronicle.roll_ahead(|chronicle| {
                scores
                    .map(|score| luck.roll(chronicle, Rule::Abilities, score.as_ref().unwrap_or(&rules.default_score)))
            }),
            bonus: spec.bonus,
            wounds: 0,
            smoke_damage: 0,
            suffocation: 0,
            nausea: 0,
            asleep: false,
            felled_by_poison: false,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.condition != Condition::Dead
    }

    pub fn can_act(&self) -> bool {
        self.condition == Condition::Awake
    }

    pub fn hp(&self) -> i32 {
        self.full_hp.saturating_sub(self.wounds).saturating_sub(self.smoke_damage).saturating_sub(self.suffocation)
    }

    pub fn score(&self, ability: Ability) -> i32 {
        (self.scores[ability as usize] - self.suffocation - self.nausea).max(0)
    }

    pub(crate) fn best_score(&self) -> i32 {
        self.scores.iter().copied().max().unwrap_or(0)
    }

    /// The number to roll at or under in a check. A score of 0 always fails, whatever the bonus.
    pub(crate) fn target(&self, ability: Ability, modifier: i32) -> i32 {
        match self.score(ability) {
            0 => 0,
            score => score.saturating_add(self.bonus).saturating_add(modifier),
        }
    }

    /// The number to roll at or over in a save against poison.
    pub(crate) fn poison_save(&self, index: usize, dungeon: &Dungeon) -> i32 {
        let (spec, rules) = (&dungeon.creatures[index], &dungeon.rules);
        spec.save.unwrap_or_else(|| {
            let level = spec.level.unwrap_or(spec.class.is_some().into());
            let sturdiness = (f64::from(self.score(Ability::Con)) / rules.con_per_save_bonus) as i32;
            let needed = rules.saves.needed(spec.class.unwrap_or(Class::Monster), level);
            needed - if dungeon.species_of(index).hardy { sturdiness } else { 0 }
        })
    }

    pub(crate) fn tell(&self, what: What, chronicle: &mut Chronicle) {
        chronicle.tell(self.subject, what);
    }

    pub(crate) fn note(&self, what: What, chronicle: &mut Chronicle) {
        chronicle.note(self.subject, what);
    }

    pub fn die(&mut self, cause: Cause, chronicle: &mut Chronicle) {
        if std::mem::replace(&mut self.condition, Condition::Dead) != Condition::Dead {
            self.note(What::Died { cause }, chronicle);
            chronicle.bodies_changed = true;
        }
    }

    /// Brings its condition into line with its losses. `cause` is what changed them.
    pub(crate) fn review(&mut self, cause: Cause, chronicle: &mut Chronicle) {
        let drained = |loss: i32| loss > 0 && loss >= self.best_score();
        let (condition, what) = if self.asleep || self.felled_by_poison || self.hp() <= 0 || drained(self.suffocation) {
            (Condition::Unconscious, What::Unconscious { cause })
        } else if drained(self.suffocation + self.nausea) {
            (Condition::Helpless, What::Helpless { cause })
        } else {
            (Condition::Awake, What::Recovered)
        };
        if self.is_alive() && std::mem::replace(&mut self.condition, condition) != condition {
            self.note(what, chronicle);
            chronicle.bodies_changed = true;
        }
    }

    /// Follows any loss of hit points but suffocation's.
    pub(crate) fn review_damage(&mut self, cause: Cause, rules: &Rulebook, chronicle: &mut Chronicle) {
        if self.hp() <= rules.death_at { self.die(cause, chronicle) } else { self.review(cause, chronicle) }
    }

    /// Takes a blow.
    pub fn wound(&mut self, damage: i32, cause: Cause, rules: &Rulebook, chronicle: &mut Chronicle) {
        if self.is_alive() && damage > 0 {
            self.wounds = self.wounds.saturating_add(damage);
            self.tell(What::Hurt { damage, cause }, chronicle);
            self.review_damage(cause, rules, chronicle);
        }
    }

    /// Takes a blow that is rolled.
    pub(crate) fn strike(
        &mut self,
        dice: &Dice,
        cause: Cause,
        luck: &mut Luck,
        rules: &Rulebook,
        chronicle: &mut Chronicle,
    ) {
        if self.is_alive() {
            self.wound(luck.roll(chronicle, Rule::Damage, dice), cause, rules, chronicle);
        }
    }

    /// Heals wounds, and then smoke damage. Only air gives back what suffocation took.
    pub fn heal(&mut self, points: i32, chronicle: &mut Chronicle) {
        let of_wounds = points.min(self.wounds);
        let of_smoke = (points - of_wounds).min(self.smoke_damage);
        if self.is_alive() && of_wounds + of_smoke > 0 {
            self.wounds -= of_wounds;
            self.smoke_damage -= of_smoke;
            self.tell(What::Healed { amount: of_wounds + of_smoke }, chronicle);
            self.review(Cause::Wounds, chronicle);
        }
    }
}

/// A head that has fallen or risen is in other air, and a body that has stopped leaves its work and its smell.
pub(crate) fn plan(mut chronicle: ResMut<Chronicle>) {
    if chronicle.bodies_changed {
        chronicle.stir();
    }
}

/// The actions `Damage` and `Heal`.
pub(crate) fn hurt_or_heal(
    In((who, dice, heals)): In<(usize, Dice, bool)>,
    mut creatures: Query<(&mut Body, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    for entity in dungeon.who(who) {
        let (mut body, mut luck) = creatures.get_mut(entity).expect(SPAWNED);
        if heals {
            body.heal(luck.roll(&mut chronicle, Rule::Healing, &dice), &mut chronicle);
        } else {
            body.strike(&dice, Cause::Wounds, &mut luck, &dungeon.rules, &mut chronicle);
        }
    }
}
