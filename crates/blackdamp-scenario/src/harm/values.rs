//! The names that a formula in an affliction can use.

use super::Ability::{self, *};
use crate::formula::{Node, Operator};
use crate::{Dice, Rulebook, SmokeHarm, Time};

/// Something about a creature, its air, or the roll or affliction in hand. Yes is 1, and no is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Level,
    Hp,
    MaxHp,
    /// Its hit points before any loss or condition.
    FullHp,
    Score(Ability),
    /// Its CON before any loss.
    FullCon,
    BestScore,
    /// What it adds to each check.
    CheckBonus,
    /// The number that it must roll to save.
    SaveNumber,
    Speed,
    Monster,
    Hardy,
    Tools,
    Awake,
    Unconscious,
    Strenuous,
    Rescuing,
    /// It came into its room in this round.
    JustArrived,
    /// The others in its room who can act.
    Helpers,

    NoAir,
    InSmoke,
    /// 1 in a room that is just hot enough to harm, and 1 more for each `heat_step`.
    HeatSteps,
    /// What brings on this affliction is at its head.
    Exposed,
    /// It knows to hold its breath.
    Warned,
    Holding,
    OutOfBreath,
    /// The rounds since its held breath was due to run out.
    Overdue,

    /// Of the roll in hand, and otherwise of the caster, the gas or the affliction.
    Dc,
    Strength,
    /// The bonus for a thin poison.
    Thin,
    ActsIn,
    KillsIn,

    /// The times that `exposed` has come in this exposure, and that `course` has come.
    Tries,
    Repeats,
    Caught,
    Stage,
    /// What `Start` was given, or in `hurt` the damage.
    Amount,
    HpBefore,
    /// In `hurt`, the blow came of a critical failure.
    Critical,

    /// Of the last test. A degree runs from 0, a critical failure, to 3, a critical success.
    Passed,
    Degree,
    Natural,

    /// Of the ability being tested.
    TestedScore,
    SaveBonus,
    Testing(Ability),
    /// The roll in hand is of the kind that is named `save`.
    Saving,
    /// The test's own, less the penalties of conditions.
    Modifier,

    /// What the affliction has named with `Let`, and the level of a condition, by their numbers.
    Local(u16),
    Condition(u16),
}

pub(super) const NAMES: &[(&str, Value)] = &[
    ("level", Value::Level),
    ("hp", Value::Hp),
    ("max hp", Value::MaxHp),
    ("full hp", Value::FullHp),
    ("str", Value::Score(Str)),
    ("int", Value::Score(Int)),
    ("wis", Value::Score(Wis)),
    ("dex", Value::Score(Dex)),
    ("con", Value::Score(Con)),
    ("cha", Value::Score(Cha)),
    ("full con", Value::FullCon),
    ("best score", Value::BestScore),
    ("check bonus", Value::CheckBonus),
    ("save number", Value::SaveNumber),
    ("speed", Value::Speed),
    ("monster", Value::Monster),
    ("hardy", Value::Hardy),
    ("tools", Value::Tools),
    ("awake", Value::Awake),
    ("unconscious", Value::Unconscious),
    ("strenuous", Value::Strenuous),
    ("rescuing", Value::Rescuing),
    ("just arrived", Value::JustArrived),
    ("helpers", Value::Helpers),
    ("no air", Value::NoAir),
    ("in smoke", Value::InSmoke),
    ("heat steps", Value::HeatSteps),
    ("exposed", Value::Exposed),
    ("warned", Value::Warned),
    ("holding", Value::Holding),
    ("out of breath", Value::OutOfBreath),
    ("overdue", Value::Overdue),
    ("dc", Value::Dc),
    ("strength", Value::Strength),
    ("thin", Value::Thin),
    ("acts in", Value::ActsIn),
    ("kills in", Value::KillsIn),
    ("tries", Value::Tries),
    ("repeats", Value::Repeats),
    ("caught", Value::Caught),
    ("stage", Value::Stage),
    ("amount", Value::Amount),
    ("hp before", Value::HpBefore),
    ("critical", Value::Critical),
    ("passed", Value::Passed),
    ("degree", Value::Degree),
    ("natural", Value::Natural),
    ("score", Value::TestedScore),
    ("save bonus", Value::SaveBonus),
    ("testing con", Value::Testing(Con)),
    ("testing dex", Value::Testing(Dex)),
    ("testing wis", Value::Testing(Wis)),
    ("testing str", Value::Testing(Str)),
    ("saving", Value::Saving),
    ("modifier", Value::Modifier),
];

impl Value {
    /// Whether it is the same however often it is looked at, until something happens to the creature.
    pub(super) fn is_steady(self) -> bool {
        !matches!(
            self,
            Self::Overdue
                | Self::ActsIn
                | Self::KillsIn
                | Self::Helpers
                | Self::Strength
                | Self::Thin
        )
    }
}

fn dice(dice: &Dice) -> Node {
    dice.fixed().map_or_else(
        || Node::Dice(Box::new(dice.clone())),
        |value| Node::Number(value as f64),
    )
}

fn time(time: &Time, rules: &Rulebook) -> Node {
    time.dice(rules.round).fold(
        Node::Number(time.roll(rules.round, |_| 0) as f64),
        |sum, (pips, rounds)| {
            Node::join(
                Operator::Add,
                Node::join(Operator::Multiply, dice(pips), Node::Number(rounds)),
                sum,
            )
        },
    )
}

/// The rulebook's own figures that afflictions can use, with times in rounds.
pub(super) fn figures(rules: &Rulebook) -> Vec<(&'static str, Node)> {
    macro_rules! each {
        ($node:expr; $($field:ident),*) => { [$((stringify!($field), $node(&rules.$field))),*] };
    }
    let whole = |number: &i32| Node::Number((*number).into());
    let rounds = |rounds: &u64| Node::Number(*rounds as f64);
    let flag = |holds: bool| Node::Number(holds.into());
    let pace = rules.round;
    let mut figures = vec![
        ("minute", rounds(&pace.minute())),
        ("hour", rounds(&pace.hour())),
        ("day", rounds(&pace.day())),
        ("flat smoke", flag(rules.smoke_harm == SmokeHarm::Flat)),
        ("knockout_delay", time(&rules.knockout_delay, rules)),
    ];
    figures.extend(each!(whole; suffocation_loss, suffocation_death, suffocation_recovery, flat_smoke_damage, rescuer_bonus,
        noxious_loss, noxious_recovery, knockout_step, will_per_wis, hardy_above_con, check_always_fails, save_always_fails,
        death_at, breath_step));
    figures.extend(each!(|number: &f64| Node::Number(*number); con_per_breath, working_breath));
    figures.extend(each!(rounds; turn));
    figures
        .extend(each!(dice; smoke_damage, irritant_damage, sleep_hours, blast_damage, heat_damage));
    figures
}
