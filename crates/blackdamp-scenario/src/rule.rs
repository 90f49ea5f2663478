//! What dice are rolled for. Recordings rely on these names and on the hash, so neither may ever change.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use crate::{Rulebook, fold};

/// What a die is rolled for. Each rule has its own series of rolls, so that no rule's dice disturb another's.
///
/// ```
/// use blackdamp_scenario::{Rule, RuleName};
///
/// const FROSTBITE: Rule = Rule(&RuleName::new("frostbite"));
/// assert_eq!(FROSTBITE.name(), "frostbite");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rule(pub &'static RuleName);

/// The name of a [`Rule`], with its hash.
#[derive(Debug)]
pub struct RuleName {
    name: &'static str,
    key: u64,
}

impl RuleName {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            key: stable_hash(name),
        }
    }
}

macro_rules! rules {
    ($($constant:ident $name:literal,)*) => {
        impl Rule {
            $(pub const $constant: Self = Self(&RuleName::new($name));)*

            /// Those that are not in a rulebook's afflictions.
            const BUILT_IN: &[Self] = &[$(Self::$constant,)*];
        }
    };
}

rules! {
    DURATION "duration",
    TIMING "timing",
    CHANCE "chance",
    VENTILATION "ventilation",
    RUBBLE "rubble",
    FUEL "fuel",
    HIT_POINTS "hit points",
    ABILITIES "abilities",
    SETTLING "settling",
    POISON "poison",
    ONSET "onset",
    EXPLOSION "explosion",
    WHIFF "whiff",
    CLOUD "cloud",
    MASK "mask",
    ODOUR "odour",
    REEK "reek",
    DIGGING "digging",
    DAMAGE "damage",
    HEALING "healing",
    TABLE "table",
    HIT "hit",
    DODGE "dodge",
    ILLNESS "illness",
}

impl Rule {
    /// The hash of its name.
    #[inline]
    pub fn key(self) -> u64 {
        self.0.key
    }

    /// As `--rolls` and a scenario's `rolls` name it.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The rule of this name. A rulebook's own names are kept for good, once each, so that events can stay `Copy`.
    pub(crate) fn named(name: &str) -> Self {
        static KNOWN: Mutex<BTreeMap<&str, Rule>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(name).copied().unwrap_or_else(|| {
            let name = String::leak(name.to_owned());
            *known
                .entry(name)
                .or_insert(Self(Box::leak(Box::new(RuleName::new(name)))))
        })
    }
}

impl Rulebook {
    /// What dice are rolled for under these rules.
    fn rules(&self) -> impl Iterator<Item = Rule> {
        Rule::BUILT_IN.iter().chain(&self.harm().rules).copied()
    }

    /// The rule of this name, in any letter case.
    pub fn rule(&self, name: &str) -> Option<Rule> {
        self.rules().find(|rule| fold(rule.name()) == fold(name))
    }

    /// The names that a scenario's `rolls` can use.
    pub(crate) fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.rules().map(|rule| rule.name())
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// FNV-1a: a hash of text that is the same in every release.
pub const fn stable_hash(text: &str) -> u64 {
    let (bytes, mut at, mut hash) = (text.as_bytes(), 0, 0xcbf2_9ce4_8422_2325_u64);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    hash
}
