//! What dice are rolled for. Recordings rely on these names and on the hash, so neither may ever change.

macro_rules! rules {
    ($($variant:ident $name:literal,)*) => {
        /// What a die is rolled for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($variant,)*
        }

        const RULES: &[(Rule, &str, u64)] = &[$((Rule::$variant, $name, stable_hash($name)),)*];
    };
}

rules! {
    Duration "duration",
    Timing "timing",
    Chance "chance",
    Ventilation "ventilation",
    Rubble "rubble",
    Fuel "fuel",
    HitPoints "hit points",
    Abilities "abilities",
    Suffocation "suffocation",
    Smoke "smoke",
    SmokeDamage "smoke damage",
    SmokeRecovery "smoke recovery",
    SmokeHealing "smoke healing",
    Settling "settling",
    Poison "poison",
    Onset "onset",
    Noxious "noxious",
    Irritant "irritant",
    Knockout "knockout",
    Sleep "sleep",
    Explosion "explosion",
    Whiff "whiff",
    Cloud "cloud",
    Mask "mask",
    Odour "odour",
    Reek "reek",
    Breath "breath",
    Digging "digging",
    Damage "damage",
    Healing "healing",
    Table "table",
    Hit "hit",
    Dodge "dodge",
    Illness "illness",
}

impl Rule {
    /// How many rules there are. `rule as usize` is below this.
    pub const COUNT: usize = RULES.len();

    /// The hash of its name.
    #[inline]
    pub fn key(self) -> u64 {
        RULES[self as usize].2
    }

    /// As `--rolls` and a scenario's `rolls` name it.
    pub fn name(self) -> &'static str {
        RULES[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        RULES.iter().find(|rule| rule.1.eq_ignore_ascii_case(name.trim())).map(|rule| rule.0)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        RULES.iter().map(|rule| rule.1)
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
