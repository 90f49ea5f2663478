//! Harm as data: afflictions, the conditions that they bring, and the rolls that they call for.
//!
//! `docs/afflictions.md` is the reference. This crate reads and checks them, and the simulation runs them.

mod link;
mod linked;
mod values;

use serde::{Deserialize, Serialize};

pub use linked::Harm;
pub(crate) use linked::Linked;
pub use values::Value;

use crate::rulebook::patchable;
use crate::{Formula, Rule, Rulebook, names, number};

/// One of a creature's six scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Ability {
    Str,
    Int,
    Wis,
    Dex,
    Con,
    Cha,
}

/// What can bring on an affliction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Exposure {
    /// Water, a sack, or a room that is nearly all gas.
    NoAir,
    SpentAir,
    /// Air that is stale or spent.
    StaleAir,
    Smoke,
    /// Any harmful gas. A gas's own affliction needs no `from`.
    AnyGas,
    /// A room that is hot enough to harm.
    Heat,
}

impl Exposure {
    pub const ALL: [Self; 6] = [
        Self::NoAir,
        Self::SpentAir,
        Self::StaleAir,
        Self::Smoke,
        Self::AnyGas,
        Self::Heat,
    ];
}

/// Which cures work on an affliction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Family {
    #[default]
    Other,
    Poison,
    Disease,
}

/// How the timeline tells of a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum Telling {
    /// "Ada suffers exhaustion 2".
    #[default]
    Suffers,
    /// "Ada is dying".
    Is,
    Never,
}

/// An event that a step can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum News {
    Suffocating,
    Poisoned,
}

/// The name of a row or a value. Linking fills in its number.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Name {
    #[serde(deserialize_with = "names::name")]
    pub text: String,
    #[serde(skip)]
    pub index: usize,
}

/// What some dice are rolled for. Linking fills in the rule, which with no name is the affliction's own.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Purpose {
    pub text: String,
    #[serde(skip)]
    pub rule: Option<Rule>,
}

/// One thing that an affliction does. Times are in rounds.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub enum Step {
    If(Formula, Vec<Step>),
    /// These are done if the `If` just before did not hold.
    Else(Vec<Step>),
    /// Names a value, which the affliction remembers.
    Let(Name, Formula),
    /// The same, with the dice rolled under another name than the affliction's.
    Roll(Name, Formula, Purpose),
    /// A save or check.
    Test {
        #[serde(default = "save")]
        roll: Name,
        #[serde(default)]
        ability: Option<Ability>,
        /// With none, it is the caster's, the gas's or the affliction's.
        #[serde(default)]
        dc: Option<Box<Formula>>,
        #[serde(default)]
        modifier: Box<Formula>,
        #[serde(default)]
        advantage: Box<Formula>,
        #[serde(default)]
        rule: Purpose,
        #[serde(default)]
        passed: Vec<Step>,
        #[serde(default)]
        failed: Vec<Step>,
    },
    /// A blow, which each affliction's `hurt` steps then follow.
    Damage(Formula),
    Heal(Formula),
    /// Changes its hit points with no blow.
    SetHp(Formula),
    /// Raises or lowers the level of a condition. At 0 it is gone.
    Add(Name, Formula),
    Set(Name, Formula),
    /// The same, for so many rounds.
    SetFor(Name, Formula, Formula),
    /// Starts the affliction's course, which first comes after so many rounds.
    Catch(Formula),
    /// The present phase next comes after so many rounds, in place of its `every`.
    Wait(Formula),
    /// Goes to a stage and does its steps. Below 1, the affliction ends.
    Stage(Formula),
    End,
    Die,
    /// It dies after so many rounds, unless the affliction ends first.
    DieIn(Formula),
    /// Does another affliction's `start` steps, with this as its `amount`.
    Start(Name, Formula),
    /// It holds its breath, which is `overdue` after so many rounds, counting this one.
    HoldBreath(Formula),
    /// Its breath gives out, and it cannot hold it again until `Breathe`.
    Gasp,
    Breathe,
    /// It keeps to the floor until the air above is fresh.
    LieDown,
    Tell(News),
}

fn save() -> Name {
    Name {
        text: "save".to_owned(),
        index: 0,
    }
}

patchable! {
    /// Steps that come round at intervals.
    Phase,
    /// Changes to them.
    PhasePatch {
        /// They wait while this is 0.
        when: Formula,
        every: Formula,
        /// The most times that they come, or 0 for no limit. A course ends after its last.
        most: u32 = "number::whole",
        steps: Vec<Step>,
    }
}

patchable! {
    /// Something that harms a creature, by a course of steps.
    Affliction,
    /// A new affliction, or changes to one.
    AfflictionPatch {
        name: String = "names::name",
        family: Family,
        from: Vec<Exposure>,
        held_breath_helps: bool,
        /// Of its tests, unless a test, a caster or a gas has its own.
        dc: i32 = "number::modifier",
        /// Each gas that brings it runs a course of its own.
        each_gas: bool,
        /// The times that `exposed` is passed over at first.
        onset: Formula,
        /// Whether an exposure gives it reason to flee.
        alarms: Formula,
        /// While it is exposed, and has not caught it.
        exposed: Phase as PhasePatch,
        /// When an exposure ends.
        leaving: Vec<Step>,
        /// When an action or another affliction starts it. With none, that is one exposure.
        start: Vec<Step>,
        /// Once it has caught it, wherever it is.
        course: Phase as PhasePatch,
        stages: Vec<Vec<Step>>,
        /// The course ends as soon as this holds.
        until: Formula,
        /// When the course ends or is cured.
        ends: Vec<Step>,
        /// In fresh air, while it has any condition.
        fresh: Phase as PhasePatch,
        /// After any blow.
        hurt: Vec<Step>,
        /// After any healing.
        healed: Vec<Step>,
    }
}

patchable! {
    /// A condition: what it does to a creature that has it. In each formula, its own name is its level.
    Status,
    /// A new condition, or changes to one.
    StatusPatch {
        name: String = "names::name",
        told: Telling,
        /// Its words, with `{}` for its level. With none, they are its name.
        shown: String,
        /// Taken from its hit points.
        hp: Formula,
        /// The share of its greatest hit points that it loses.
        max_hp: Formula,
        /// Taken from every ability, or from `only` one.
        scores: Formula,
        #[serde(skip_serializing_if = "Option::is_none")]
        only: Option<Ability>,
        /// Taken from its saves and checks.
        penalty: Formula,
        /// Of the conditions that have this, only the worst `penalty` counts.
        worst_only: bool,
        disadvantage: Formula,
        /// Taken from its attack rolls, which is only reported.
        attacks: Formula,
        /// The share of its speed that it loses.
        slows: Formula,
        /// It does not move, but keeps to its errand, even while this makes it helpless.
        stalls: bool,
        helpless: Formula,
        /// It can still walk when this makes it helpless.
        can_leave: bool,
        unconscious: Formula,
        kills: Formula,
        /// Healing takes from its level, once wounds are healed.
        healed: bool,
        /// While this holds, healing does nothing.
        stops_healing: Formula,
    }
}

patchable! {
    /// A kind of save or check.
    RollKind,
    /// A new kind, or changes to one.
    RollKindPatch {
        name: String = "names::name",
        sides: u32 = "number::count",
        /// It passes at or under its target, and not at or over.
        under: bool,
        /// The number that the die must show.
        target: Formula,
        /// A die this bad, or worse, always fails. 0 is none.
        fails_at: Formula,
        /// A die this good, or better, always passes. 0 is none.
        passes_at: Formula,
        /// Ten from the target is critical, and the best and worst faces move the result a degree.
        degrees: bool,
        /// It has no ability, and conditions do not change it.
        bare: bool,
        /// What it is called with each ability, where that is not as in "CON save".
        called: Vec<(Ability, String)>,
    }
}

patchable! {
    /// A named formula, which others can use.
    Figure,
    /// A new figure, or a change to one.
    FigurePatch {
        name: String = "names::name",
        value: Formula,
    }
}

impl Affliction {
    pub(crate) fn starting_point(_: &Rulebook) -> Self {
        let phase = || Phase {
            when: 1.into(),
            every: 1.into(),
            ..Phase::default()
        };
        Self {
            held_breath_helps: true,
            alarms: 1.into(),
            exposed: phase(),
            course: phase(),
            fresh: phase(),
            ..Self::default()
        }
    }

    /// What is done when it is started.
    pub fn first_steps(&self) -> &[Step] {
        if self.start.is_empty() {
            &self.exposed.steps
        } else {
            &self.start
        }
    }

    /// Each of its lists of steps.
    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Step>> {
        let phases = [
            &mut self.exposed.steps,
            &mut self.course.steps,
            &mut self.fresh.steps,
        ];
        let others = [
            &mut self.leaving,
            &mut self.start,
            &mut self.ends,
            &mut self.hurt,
            &mut self.healed,
        ];
        phases.into_iter().chain(others).chain(&mut self.stages)
    }
}

impl Status {
    pub(crate) fn starting_point(_: &Rulebook) -> Self {
        Self::default()
    }

    /// Its words at a level.
    pub fn words(&self, level: i32) -> String {
        if self.shown.is_empty() {
            self.name.clone()
        } else {
            self.shown.replace("{}", &level.to_string())
        }
    }
}

impl RollKind {
    pub(crate) fn starting_point(_: &Rulebook) -> Self {
        Self {
            sides: 20,
            ..Self::default()
        }
    }

    /// Whether it is made against a DC, as players know the term.
    pub fn has_dc(&self) -> bool {
        !self.under
            && self
                .target
                .node
                .leaves()
                .contains(&&crate::formula::Node::Value(Value::Dc))
    }

    /// What one such roll is called.
    pub fn words(&self, ability: Option<Ability>) -> String {
        let Some(ability) = ability else {
            return self.name.clone();
        };
        let own = self.called.iter().find(|called| called.0 == ability);
        own.map_or_else(
            || format!("{} {}", format!("{ability:?}").to_uppercase(), self.name),
            |called| called.1.clone(),
        )
    }
}

impl Figure {
    pub(crate) fn starting_point(_: &Rulebook) -> Self {
        Self::default()
    }
}

/// Some steps, and all those within them.
fn within<'a>(steps: &'a [Step]) -> Vec<&'a Step> {
    let each = |step: &'a Step| {
        let inner = match step {
            Step::If(_, steps) | Step::Else(steps) => within(steps),
            Step::Test { passed, failed, .. } => [within(passed), within(failed)].concat(),
            _ => Vec::new(),
        };
        std::iter::once(step).chain(inner)
    };
    steps.iter().flat_map(each).collect()
}
