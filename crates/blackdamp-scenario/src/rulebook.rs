//! Every number in the rules, as data. `rulebook.ron` holds the values and says what each one means.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::syntax::{self, Parts, Step};
use crate::{Amount, Class, Dice, Finite, Round, Share, Time, fold, hazard, names, number};

const STANDARD: &str = include_str!("rulebook.ron");

/// Declares a struct, and a twin whose fields are all optional and override the first's.
/// Fields after the semicolon are catalogues, whose entries are matched by name.
macro_rules! patchable {
    (
        $(#[$doc:meta])* $name:ident, $(#[$patch_doc:meta])* $patch:ident {
            $($(#[$field_doc:meta])* $field:ident: $type:ty $(= $check:literal)?,)*
            $(; $($list:ident: $entry:ty | $entry_patch:ty,)*)?
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
            $($(pub $list: Vec<$entry>,)*)?
        }

        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        $(#[$patch_doc])*
        #[serde(default, deny_unknown_fields)]
        pub struct $patch {
            $($(#[serde(deserialize_with = $check)])? pub(crate) $field: Option<$type>,)*
            $($(pub(crate) $list: Vec<$entry_patch>,)*)?
        }

        impl $name {
            /// How many fields it has, not counting catalogues.
            pub const SETTINGS: usize = [$(stringify!($field)),*].len();

            /// Takes each value that `patch` states, except those that are the same in `unchanged`.
            pub(crate) fn apply(&mut self, patch: &$patch, unchanged: Option<&Self>) {
                $(if let Some(value) = patch.$field.as_ref().filter(|&value| unchanged.is_none_or(|old| old.$field != *value)) {
                    self.$field.clone_from(value);
                })*
                $($(for entry in &patch.$list {
                    let name = fold(entry.name.as_deref().unwrap_or_default());
                    let at = self.$list.iter().position(|old| fold(&old.name) == name).unwrap_or_else(|| {
                        self.$list.push(<$entry>::starting_point(self));
                        self.$list.len() - 1
                    });
                    let unchanged = unchanged.and_then(|old| old.$list.iter().find(|old| fold(&old.name) == name));
                    self.$list[at].apply(entry, unchanged);
                })*)?
            }
        }
    };
}

patchable! {
    /// The rules in force.
    Rulebook,
    /// Changes to the rulebook.
    #[serde(rename = "Rules")]
    HouseRules {
        turn: Round = "number::fixed_span",
        smoke_bearable: f64 = "number::portion",
        gas_safe: f64 = "number::portion",
        standard_air_changes: f64 = "number::amount",
        fan_stall_pa: f64 = "number::positive",
        discharge: f64 = "number::portion",
        friction: f64 = "number::amount",
        air_density: f64 = "number::positive",
        mixing_speed: f64 = "number::amount",
        mixing_length: f64 = "number::size",
        leak: f64 = "number::share",
        wind_pressure: (Finite, Finite, Finite),
        temperature: f64 = "number::temperature",
        chimney_warming: f64 = "number::amount",
        chimney_most: f64 = "number::amount",
        least_flow: f64 = "number::amount",
        good_clears: Round = "number::fixed_span",
        moderate_clears: Round = "number::fixed_span",
        connected_clears: Time = "number::span",
        stagnant_clears: Round = "number::fixed_span",
        small_smoke_stays: ByClass,
        large_smoke_stays: ByClass,
        air_cube: f64 = "number::positive",
        human_spends_cube: Round = "number::fixed_span",
        activity: (Amount, Amount, Amount),
        human_weight: f64 = "number::positive",
        stale_at: f64 = "number::share",
        restored_at: f64 = "number::portion",
        fire_spends_cube: Round = "number::fixed_span",
        flames: Flames,
        oil_burns: Round = "number::fixed_span",
        suffocation_loss: i32 = "number::modifier",
        suffocation_death: i32 = "number::modifier",
        suffocation_recovery: i32 = "number::modifier",
        gas_spends_air: f64 = "number::portion",
        inert_puts_out: f64 = "number::portion",
        smoke_per_fire: f64 = "number::amount",
        smoke_of_flames: Flames,
        crouching: f64 = "number::share",
        standing_head: f64 = "number::size",
        choking_share: f64 = "number::amount",
        spill_speed: f64 = "number::amount",
        level_within: f64 = "number::size",
        smoke_settles: Time,
        sealed_smoke: SealedSmoke,
        smoke_harm: SmokeHarm,
        smoke_damage: Dice = "number::dice_from_0",
        flat_smoke_damage: i32 = "number::modifier",
        thin_poison: Vec<(Share, i16)>,
        poison_kills_in: Round = "number::fixed_time",
        rescuer_bonus: i32 = "number::modifier",
        slow_poison: Round = "number::fixed_span",
        noxious_loss: i32 = "number::modifier",
        noxious_recovery: i32 = "number::modifier",
        irritant_damage: Dice = "number::dice_from_0",
        knockout_delay: Time,
        knockout_step: i32 = "number::modifier",
        will_per_wis: i32 = "number::modifier",
        sleep_hours: Dice = "number::dice_from_0",
        hardy_above_con: i32 = "number::modifier",
        blast_chance: f64 = "number::share",
        blast_chance_step: f64 = "number::share",
        blast_damage: Dice = "number::dice_from_0",
        most_potency: u32 = "number::whole",
        sealed_poison: SealedPoison,
        sealed_poison_lasts: Round = "number::fixed_span",
        corrodes_after: Round = "number::fixed_span",
        whiff_chance: f64 = "number::share",
        canary_save: i32 = "number::modifier",
        canary_warning: Round = "number::fixed_span",
        cloud_in_good_air: f64 = "number::portion",
        mask_fails: f64 = "number::share",
        smell_distances: [Amount; 4],
        smells: Smells,
        conflagration_size: f64 = "number::positive",
        away_from_lair: f64 = "number::share",
        keen_wis: i32 = "number::modifier",
        keen_reach: f64 = "number::positive",
        winds: Vec<Wind>,
        candles_blow_out: f64 = "number::wind",
        torches_blow_out: f64 = "number::wind",
        check_always_fails: i32 = "number::modifier",
        save_always_fails: i32 = "number::modifier",
        saves: Saves,
        con_per_save_bonus: f64 = "number::positive",
        default_hp: Dice = "number::dice_from_1",
        default_score: Dice = "number::dice_from_0",
        death_at: i32 = "number::modifier",
        squeeze: f64 = "number::share",
        most_returns: u32 = "number::whole",
        con_per_breath: f64 = "number::positive",
        working_breath: f64 = "number::portion",
        breath_step: i32 = "number::modifier",
        dig_per_turn: Dice = "number::dice_from_0",
        diggers_per_end: u32 = "number::count",
        crawlway: (crate::Size, crate::Size),
        mining_shift: Round = "number::fixed_span",
        without_picks: f64 = "number::share",
        drowns_in: f64 = "number::size",
        wading: f64 = "number::portion",
        catchment: f64 = "number::amount",
        smoke_sight: f64 = "number::size",
        open_ground: f64 = "number::positive",
        shelter_winds: [Amount; 4],
        ;
        gases: Gas | GasPatch,
        species: Species | SpeciesPatch,
        clouds: Cloud | CloudPatch,
        tables: Table | TablePatch,
    }
}

patchable! {
    /// A row of the gas catalogue.
    Gas,
    /// A new gas, or changes to one.
    GasPatch {
        name: String = "names::name",
        effect: GasEffect,
        /// The share of the air at strength 1.
        dose: f64 = "number::portion",
        /// From a failed save to falling.
        acts_in: Time,
        /// From falling to death, where it is not the rulebook's.
        #[serde(skip_serializing_if = "Option::is_none")]
        kills_in: Option<Time>,
        odour: Odour,
        smells_of: String,
        spread: Spread,
        heavy: bool,
        /// Added to the saves and checks that it causes.
        modifier: i32 = "number::modifier",
    }
}

patchable! {
    /// A row of the species catalogue.
    Species,
    /// A new species, or changes to one.
    SpeciesPatch {
        name: String = "names::name",
        /// Its need for air, with a human as 1. If not stated, its weight decides.
        #[serde(skip_serializing_if = "Option::is_none")]
        breath: Option<Amount>,
        weight: f64 = "number::positive",
        height: f64 = "number::size",
        speed: f64 = "number::distance",
        smell: Smell,
        keen_nose: bool,
        canary: bool,
        /// It adds its CON bonus to poison saves.
        hardy: bool,
        /// Cubic feet a shift in very soft, soft and hard rock.
        mining: (Amount, Amount, Amount),
    }
}

patchable! {
    /// A row of the catalogue of magical clouds.
    Cloud,
    /// A new cloud, or changes to one.
    CloudPatch {
        name: String = "names::name",
        gas: String = "names::name",
        volume: f64 = "number::positive",
        lasts: Round = "number::fixed_time",
        per_level: Round = "number::fixed_time",
    }
}

patchable! {
    /// A hazard table.
    Table,
    /// A hazard table as written.
    TablePatch {
        name: String = "names::name",
        /// What it gives, for the list of tables. One with nothing here is only for other tables to roll on.
        about: String,
        before: Vec<hazard::Step>,
        die: hazard::Formula,
        rows: Vec<hazard::Row>,
        after: Vec<hazard::Step>,
    }
}

impl Gas {
    fn starting_point(_: &Rulebook) -> Self {
        Self {
            dose: 0.01,
            ..Self::default()
        }
    }

    /// Whether it sinks (G7).
    pub fn is_heavy(&self) -> bool {
        self.heavy || matches!(self.spread, Spread::Ground(_))
    }
}

impl Species {
    /// A new species is like the first, the human, except that its weight sets its breath.
    fn starting_point(rules: &Rulebook) -> Self {
        Self {
            breath: None,
            ..rules.species.first().cloned().unwrap_or_default()
        }
    }
}

impl Cloud {
    fn starting_point(rules: &Rulebook) -> Self {
        rules.clouds.first().cloned().unwrap_or_default()
    }
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $(($value:ty))?),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
        pub enum $name {
            #[default]
            $($variant $(($value))?),*
        }
    )*};
}

choices! {
    SealedSmoke { Settles, Stays }
    SealedPoison { Reacts, Stays }
    SmokeHarm { Check, Flat }
    /// `Fresh` is clean air, as from a purifier.
    GasEffect { Poison, Noxious, Irritant, Knockout, Explosive, Inert, Harmless, Fresh }
    Odour { Odourless, Faint, Strong }
    /// Whose heads a gas reaches (G7).
    Spread { Cloud, Ground(Amount), High(Amount), Whiffs }
    /// How strongly a creature smells (N1).
    Smell { Odourless, Mild, Strong }
}

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $(pub $field: $type),*
        }
    )*};
}

tables! {
    /// A share for each ventilation class.
    ByClass { sealed: Share, stagnant: Share, connected: Share, moderate: Share, good: Share }
    /// How many small fires each flame counts as.
    Flames { oil: Amount, torch: Amount, lantern: Amount, candle: Amount }
    /// The modifier to notice each source, at each distance in turn (N1).
    Smells {
        small_fire: Vec<i16>, large_fire: Vec<i16>, oil_or_gas: Vec<i16>, conflagration: Vec<i16>,
        strong_creature: Vec<i16>, mild_creature: Vec<i16>, odourless_creature: Vec<i16>, cooking: Vec<i16>
    }
    /// How a wind scales the distances at which smells are noticed (N2).
    Wind { from_mph: Amount, upwind: Amount, across: Amount, downwind: Amount }
    /// Poison saves, as the level from which each number holds (C1).
    Saves { level_0: i16, fighter: Vec<(u32, i16)>, cleric: Vec<(u32, i16)>, magic_user: Vec<(u32, i16)>, thief: Vec<(u32, i16)> }
}

impl Saves {
    /// The number needed by a class at a level.
    pub fn needed(&self, class: Class, level: u32) -> i32 {
        let table = match class {
            Class::Fighter | Class::Monster => &self.fighter,
            Class::Cleric => &self.cleric,
            Class::MagicUser => &self.magic_user,
            Class::Thief => &self.thief,
        };
        table
            .iter()
            .filter(|row| row.0 <= level)
            .max_by_key(|row| row.0)
            .map_or(self.level_0, |row| row.1)
            .into()
    }
}

impl HouseRules {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Rulebook {
    /// The rulebook with no house rules.
    pub fn standard() -> Arc<Self> {
        static RULES: LazyLock<Arc<Rulebook>> = LazyLock::new(|| {
            let mut rules = Rulebook::default();
            rules.apply(
                &crate::parse::value(STANDARD).expect("the built-in rulebook is tested"),
                None,
            );
            Arc::new(rules)
        });
        RULES.clone()
    }

    /// The rulebook as commented RON, which can be given back as house rules.
    pub fn to_ron(&self) -> String {
        let written = |rules: &Self| {
            let layout = ron::ser::PrettyConfig::new().depth_limit(2);
            let text = syntax::options()
                .to_string_pretty(rules, layout)
                .expect("rules can be written");
            let parts = Parts::of(&text).expect("they can be read back");
            parts
                .0
                .into_iter()
                .map(|(field, value)| (field, syntax::bare(value).to_owned()))
                .collect::<Vec<_>>()
        };
        let changed = written(self)
            .into_iter()
            .zip(written(&Self::standard()))
            .filter(|(ours, usual)| ours != usual);
        changed.fold(STANDARD.to_owned(), |text, ((field, value), _)| {
            syntax::splice(&text, &text, Step::Field(&field), &value).unwrap_or(text)
        })
    }

    /// The air that a resting human uses, in cubic feet a minute (O1).
    pub fn human_cfm(&self) -> f64 {
        self.air_cube / self.human_spends_cube as f64
    }

    /// The air changes a minute at which a full dose becomes safe in `rounds` (V5).
    pub fn clearing_rate(&self, rounds: Round) -> f64 {
        -libm::log(self.gas_safe) / rounds as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_rulebook_states_every_field() {
        let stated = Parts::of(STANDARD).unwrap();
        let written = ron::to_string(&*Rulebook::standard()).unwrap();
        for (field, _) in Parts::of(&written).unwrap().0 {
            assert!(stated.get(Step::Field(&field)).is_some(), "{field}");
        }
    }

    #[test]
    fn a_changed_rulebook_is_read_back_the_same() {
        let mut rules = (*Rulebook::standard()).clone();
        let house = r#"(death_at: -10, gases: [(name: "CHLORINE", dose: 0.02), (name: "spores", kills_in: 2)])"#;
        rules.apply(&crate::parse::value(house).unwrap(), None);
        let mut again = (*Rulebook::standard()).clone();
        again.apply(&crate::parse::value(&rules.to_ron()).unwrap(), None);
        assert_eq!(again, rules);
        assert_eq!(
            (rules.gases[0].dose, rules.gases[0].odour),
            (0.02, Odour::Strong)
        );
    }
}
