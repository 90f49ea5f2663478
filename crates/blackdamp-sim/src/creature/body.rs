//! Hit points and abilities, and when their loss fells or kills (C1, C2).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Class, Dice, Rule, Rulebook};

use super::Creature;
use crate::engine::{Act, Cause, Change, Context, Kind, Luck, Rolled, RuleDef, Subject, What};

/// One of a creature's six scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    /// Strength.
    Str,
    /// Intelligence.
    Int,
    /// Wisdom.
    Wis,
    /// Dexterity.
    Dex,
    /// Constitution.
    Con,
    /// Charisma.
    Cha,
}

/// Whether a creature can act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// It can.
    #[default]
    Awake,
    /// It is awake, but cannot (G2).
    Helpless,
    /// It lies on the floor.
    Unconscious,
    /// Nothing brings it back.
    Dead,
}

/// A creature's figures as they would be written down. Its [`Body`] is rolled from them when it arrives.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Stats {
    /// `None` is the rulebook's default.
    pub hp: Option<Dice>,
    /// In the order of [`Ability`]. `None` is the rulebook's default.
    pub scores: [Option<Dice>; 6],
    /// Added to the score in each of its ability checks (C1).
    pub bonus: i32,
    /// `None` saves as a monster.
    pub class: Option<Class>,
    /// `None` is 1 with a class, and 0 without.
    pub level: Option<u32>,
    /// Its save against poison, in place of its class's.
    pub save: Option<i32>,
    /// It adds its CON bonus to saves against poison.
    pub hardy: bool,
}

impl Stats {
    /// The number to roll at or over in a save against poison.
    pub(crate) fn poison_save(&self, body: &Body, rules: &Rulebook) -> i32 {
        self.save.unwrap_or_else(|| {
            let level = self.level.unwrap_or(self.class.is_some().into());
            let sturdiness =
                (f64::from(body.score(Ability::Con)) / rules.con_per_save_bonus) as i32;
            rules
                .saves
                .needed(self.class.unwrap_or(Class::Monster), level)
                - if self.hardy { sturdiness } else { 0 }
        })
    }
}

/// A creature's health. Each kind of loss is kept apart, because each comes back in its own way.
///
/// If a game changes a loss, the creature falls, dies or recovers to suit by the next round.
#[derive(Component, Clone, Debug, Default)]
pub struct Body {
    /// Whether it can act.
    pub condition: Condition,
    /// Before any loss.
    pub full_hp: Rolled<i32>,
    /// In the order of [`Ability`], before any loss.
    pub scores: Rolled<[i32; 6]>,
    /// Hit points lost to blows.
    pub wounds: i32,
    /// Hit points lost to smoke (S6).
    pub smoke_damage: i32,
    /// Taken from hit points and from every ability (O3).
    pub suffocation: i32,
    /// Taken from every ability (G2).
    pub nausea: i32,
    pub(crate) asleep: bool,
    pub(crate) felled_by_poison: bool,
    /// Its creature's id, once it has been rolled.
    id: Option<u32>,
    bonus: i32,
    /// Its wounds and smoke damage when its condition was last reviewed.
    reviewed_damage: i32,
}

impl Body {
    /// Whether it is not dead.
    pub fn is_alive(&self) -> bool {
        self.condition != Condition::Dead
    }

    /// Whether it is awake, and not helpless.
    pub fn can_act(&self) -> bool {
        self.condition == Condition::Awake
    }

    fn damage(&self) -> i32 {
        self.wounds.saturating_add(self.smoke_damage)
    }

    /// Its hit points now.
    pub fn hp(&self) -> i32 {
        self.full_hp
            .saturating_sub(self.damage())
            .saturating_sub(self.suffocation)
    }

    /// One of its scores now.
    pub fn score(&self, ability: Ability) -> i32 {
        self.scores[ability as usize]
            .saturating_sub(self.suffocation)
            .saturating_sub(self.nausea)
            .max(0)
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

    fn roll(&mut self, cx: &mut Context, stats: &Stats, luck: &mut Luck) {
        let rules = cx.rules;
        let mut roll = |rule, dice: &Option<Dice>, default| {
            luck.roll(cx, rule, dice.as_ref().unwrap_or(default))
        };
        self.full_hp = Rolled::repeatable(|| roll(Rule::HIT_POINTS, &stats.hp, &rules.default_hp));
        self.scores = Rolled::repeatable(|| {
            stats
                .scores
                .each_ref()
                .map(|dice| roll(Rule::ABILITIES, dice, &rules.default_score))
        });
    }

    /// Tells of something that happened to its creature.
    pub(crate) fn tell(&self, cx: &mut Context, what: What) {
        self.id
            .inspect(|&id| cx.tell(Subject::Creature(id as usize), what));
    }

    fn change_to(&mut self, cx: &mut Context, condition: Condition, what: What) {
        if self.is_alive() && std::mem::replace(&mut self.condition, condition) != condition {
            self.tell(cx, what);
            let Some(id) = self.id else { return };
            cx.notify(Change::Condition, id as usize);
            match condition {
                Condition::Awake => cx.notify(Change::Freed, id as usize),
                Condition::Dead => cx.notify(Change::Creature, id as usize),
                Condition::Helpless | Condition::Unconscious => {}
            }
        }
    }

    pub(crate) fn die(&mut self, cx: &mut Context, cause: Cause) {
        self.change_to(cx, Condition::Dead, What::Died { cause });
    }

    /// Brings its condition into line with its losses. `cause` is what changed them.
    pub(crate) fn review(&mut self, cx: &mut Context, cause: Cause) {
        self.reviewed_damage = self.damage();
        let drained = |loss: i32| loss > 0 && loss >= self.best_score();
        if self.asleep || self.felled_by_poison || self.hp() <= 0 || drained(self.suffocation) {
            self.change_to(cx, Condition::Unconscious, What::Unconscious { cause });
        } else if drained(self.suffocation.saturating_add(self.nausea)) {
            self.change_to(cx, Condition::Helpless, What::Helpless { cause });
        } else {
            self.change_to(cx, Condition::Awake, What::Recovered);
        }
    }

    /// The same after a loss of hit points that can kill at once, which is any but suffocation's.
    pub(crate) fn review_damage(&mut self, cx: &mut Context, cause: Cause) {
        if self.hp() <= cx.rules.death_at {
            self.die(cx, cause)
        } else {
            self.review(cx, cause)
        }
    }

    /// Takes a blow.
    pub(crate) fn wound(&mut self, cx: &mut Context, damage: i32, cause: Cause) {
        if self.is_alive() && damage > 0 {
            self.wounds = self.wounds.saturating_add(damage);
            self.tell(cx, What::Hurt { damage, cause });
            self.review_damage(cx, cause);
        }
    }

    /// Takes a blow that is rolled.
    pub(crate) fn strike(&mut self, cx: &mut Context, luck: &mut Luck, dice: &Dice, cause: Cause) {
        if self.is_alive() {
            let damage = luck.roll(cx, Rule::DAMAGE, dice);
            self.wound(cx, damage, cause);
        }
    }

    /// Heals wounds, and then smoke damage. Only air gives back what suffocation took.
    pub(crate) fn heal(&mut self, cx: &mut Context, points: i32) {
        let of_wounds = points.min(self.wounds);
        let of_smoke = (points - of_wounds).min(self.smoke_damage);
        if self.is_alive() && of_wounds + of_smoke > 0 {
            self.wounds -= of_wounds;
            self.smoke_damage -= of_smoke;
            self.tell(
                cx,
                What::Healed {
                    amount: of_wounds + of_smoke,
                },
            );
            self.review(cx, Cause::Wounds);
        }
    }
}

pub(crate) fn roll_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, roll)
        .on(&[Change::CreatureEdited])
        .keeps::<Creature, Body>()
        .keeps_fixed::<Creature, Stats>()
}

/// Rolls the body of a creature that has arrived, or has been given a new one.
fn roll(mut cx: Context, mut creatures: Query<(&Stats, &mut Body, &mut Luck)>) {
    for (id, entity) in cx.due() {
        let Ok((stats, mut body, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        body.bonus = stats.bonus;
        if body.id.replace(id as u32).is_none() {
            body.roll(&mut cx, stats, &mut luck);
            if body.damage() != 0 || body.suffocation != 0 || body.nausea != 0 {
                cx.notify(Change::BodyEdited, id);
            }
        }
    }
}

/// Rolls every body again, for a trial that takes over another's past. No other die has been rolled in that.
pub(crate) fn roll_again(mut cx: Context, mut creatures: Query<(&Stats, &mut Body, &mut Luck)>) {
    for (stats, mut body, mut luck) in &mut creatures {
        luck.forget();
        body.roll(&mut cx, stats, &mut luck);
    }
}

pub(crate) fn review_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, review).on(&[Change::BodyEdited])
}

/// Follows what a game has done to a body.
fn review(mut cx: Context, mut bodies: Query<&mut Body>) {
    for (_, entity) in cx.due() {
        let Ok(mut body) = bodies.get_mut(entity) else {
            continue;
        };
        if body.damage() > body.reviewed_damage {
            body.review_damage(&mut cx, Cause::Wounds);
        } else {
            body.review(&mut cx, Cause::Wounds);
        }
    }
}

/// Wounds some creatures, rolling for each.
#[derive(Clone, Debug)]
pub struct Damage {
    /// The creatures.
    pub who: Vec<Entity>,
    /// In hit points.
    pub amount: Dice,
}

pub(crate) fn damage(
    Act(mut cx, action): Act<Damage>,
    mut creatures: Query<(&mut Body, &mut Luck)>,
) {
    for (_, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        let Ok((mut body, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        body.strike(&mut cx, &mut luck, &action.amount, Cause::Wounds);
    }
}

/// Heals the wounds and smoke damage of some creatures, rolling for each.
#[derive(Clone, Debug)]
pub struct Heal {
    /// The creatures.
    pub who: Vec<Entity>,
    /// In hit points.
    pub amount: Dice,
}

pub(crate) fn heal(Act(mut cx, action): Act<Heal>, mut creatures: Query<(&mut Body, &mut Luck)>) {
    for (_, entity) in cx.roster.sorted(Kind::Creature, action.who) {
        let Ok((mut body, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        let points = luck.roll(&mut cx, Rule::HEALING, &action.amount);
        body.heal(&mut cx, points);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffocation_takes_hit_points_and_scores_and_a_score_of_nothing_always_fails() {
        let mut body = Body {
            full_hp: 20.into(),
            scores: [12; 6].into(),
            bonus: 3,
            wounds: 5,
            ..Body::default()
        };
        body.suffocation = 4;
        assert_eq!((body.hp(), body.target(Ability::Con, -1)), (11, 10));
        body.nausea = 9;
        assert_eq!((body.hp(), body.target(Ability::Con, 5)), (11, 0));
    }
}
