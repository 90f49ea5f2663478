//! What dice are rolled for. Recordings rely on these names and on the hash, so neither may ever change.

use std::hash::{Hash, Hasher};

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

            /// Those that a scenario's `rolls` can name.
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
    SUFFOCATION "suffocation",
    SMOKE "smoke",
    SMOKE_DAMAGE "smoke damage",
    SMOKE_RECOVERY "smoke recovery",
    SMOKE_HEALING "smoke healing",
    SETTLING "settling",
    POISON "poison",
    ONSET "onset",
    NOXIOUS "noxious",
    IRRITANT "irritant",
    KNOCKOUT "knockout",
    SLEEP "sleep",
    EXPLOSION "explosion",
    WHIFF "whiff",
    CLOUD "cloud",
    MASK "mask",
    ODOUR "odour",
    REEK "reek",
    BREATH "breath",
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

    /// The built-in rule of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::BUILT_IN
            .iter()
            .copied()
            .find(|rule| rule.name().eq_ignore_ascii_case(name.trim()))
    }

    /// The names of the built-in rules.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::BUILT_IN.iter().map(|rule| rule.name())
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
