//! A rulebook's afflictions as the simulation runs them.

use std::sync::OnceLock;

use super::link::link;
use super::{Affliction, Exposure, RollKind, Status, Value};
use crate::{Formula, Rule, Rulebook, fold};

/// A rulebook's afflictions, conditions and rolls, with every name looked up.
#[derive(Debug, Default)]
pub struct Harm {
    pub afflictions: Vec<Affliction>,
    pub conditions: Vec<Status>,
    pub rolls: Vec<RollKind>,
    /// For each affliction, what its dice are rolled for unless a step says otherwise.
    pub own_rules: Vec<Rule>,
    /// For each class, what it adds to each ability's saves.
    pub class_saves: Vec<[Formula; 6]>,
    /// For each of the rulebook's gases, the affliction that it brings.
    pub of_gas: Vec<Option<usize>>,
    /// Sets of afflictions, with a bit for each: those that come from each [`Exposure`], those that have `fresh` steps,
    /// those that have `hurt` steps, those that count helpers, and those that ask whether it is holding its breath.
    pub from: [u64; Exposure::ALL.len()],
    pub mending: u64,
    pub hurting: u64,
    pub helped: u64,
    pub minds_breath: u64,
    /// Whether any step looks at the face of a die, and not only at whether it passed.
    pub reads_natural: bool,
    pub unconscious_when: Formula,
    pub hp_lost: Formula,
    pub dig_per_turn: Formula,
    /// All that its dice are rolled for.
    pub(crate) rules: Vec<Rule>,
    pub(super) used: Vec<Value>,
    pub(crate) faults: Vec<Fault>,
}

/// Something wrong in a row.
#[derive(Debug, PartialEq)]
pub(crate) struct Fault {
    /// The rulebook's field, and the row's name if that is a catalogue.
    pub list: &'static str,
    pub row: String,
    /// The text to point at.
    pub word: String,
    pub message: String,
    pub hint: String,
}

impl Harm {
    /// The number of the affliction with this name.
    pub fn affliction(&self, name: &str) -> Option<usize> {
        self.afflictions
            .iter()
            .position(|row| row.name == name || fold(&row.name) == fold(name))
    }

    /// The number of the condition with this name.
    pub fn condition(&self, name: &str) -> Option<usize> {
        self.conditions
            .iter()
            .position(|row| row.name == name || fold(&row.name) == fold(name))
    }

    /// Whether any formula reads a value.
    pub fn uses(&self, value: Value) -> bool {
        self.used.contains(&value)
    }
}

/// A rulebook's [`Harm`], worked out when it is first wanted. A copy starts without, since it may be about to change.
#[derive(Debug, Default)]
pub(crate) struct Linked(OnceLock<Harm>);

impl Linked {
    #[inline]
    pub fn get(&self, rules: &Rulebook) -> &Harm {
        self.0.get_or_init(|| link(rules))
    }
}

impl Clone for Linked {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Linked {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
