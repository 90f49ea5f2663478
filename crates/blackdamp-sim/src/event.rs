//! What can happen, as data.

use blackdamp_scenario::{Round, Scenario};

use crate::Rule;

/// Something that happened.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub round: Round,
    pub subject: Subject,
    pub what: What,
    /// The words of a hazard table.
    pub text: Option<std::sync::Arc<str>>,
}

/// Whom it happened to, by index in the scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subject {
    Surface,
    /// A room, or the outside.
    Room(usize),
    Vent(usize),
    Fire(usize),
    Source(usize),
    Creature(usize),
    /// One of the scenario's events.
    Script(usize),
}

/// Why a creature fell or died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    Suffocation,
    Smoke,
    Gas(usize),
    Explosion,
    Smothering,
    CaveIn,
    Wounds,
    Drowning,
    Hazard(usize),
}

/// Why a flame went out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Snuffed {
    NoFuel,
    NoAir,
    InertGas,
    Wind,
    Blast,
    Doused,
    Water,
}

/// One fact about an event, with indices turned into names.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Detail<'a> {
    Name(&'a str),
    Whole(i64),
    Flag(Option<bool>),
}

/// Declares each kind of event once, with its public name and how each field is shown.
macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident $name:literal $({ $($field:ident: $type:ty as $show:ident),* })?,)*) => {
        /// The kinds of event. Gases, places, vents and creatures are indices in the scenario.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum What {
            $($(#[$doc])* $variant $({ $($field: $type),* })?,)*
        }

        impl What {
            /// Its name in JSON and recordings.
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }

            /// Its fields, as JSON and recordings show them.
            pub fn details<'a>(&self, scenario: &'a Scenario) -> Vec<(&'static str, Detail<'a>)> {
                match *self {
                    $(Self::$variant $({ $($field),* })? => vec![$($((stringify!($field), self::$show(scenario, $field))),*)?],)*
                }
            }
        }
    };
}

kinds! {
    AirStale "air_stale",
    AirSpent "air_spent",
    AirRestored "air_restored",
    /// It reached a standing human's head.
    SmokeArrived "smoke_arrived",
    /// It rose above heads, but some is left.
    SmokeLifted "smoke_lifted",
    SmokeCleared "smoke_cleared",
    GasReleased "gas_released" { gas: usize as gas },
    /// It became dangerous. `at_heads` is whether it reaches a standing human's head.
    GasArrived "gas_arrived" { gas: usize as gas, at_heads: bool as flag },
    GasCleared "gas_cleared" { gas: usize as gas },
    Exploded "exploded" { dice: u32 as whole },
    Corroded "corroded",
    CloudFormed "cloud_formed" { cloud: usize as cloud },
    CloudDrifted "cloud_drifted" { cloud: usize as cloud },
    CloudEnded "cloud_ended" { cloud: usize as cloud },
    /// `rubble` is in feet; none cannot be dug out.
    CaveIn "cave_in" { rubble: u32 as whole },
    Opened "opened",
    Closed "closed",
    Locked "locked",
    Unlocked "unlocked",
    Blocked "blocked",
    Reopened "reopened",
    Widened "widened",
    FireLit "fire_lit",
    FireOut "fire_out" { why: Snuffed as snuffed },
    SourceStarted "source_started",
    SourceStopped "source_stopped",
    SurfaceChanged "surface_changed" { wind_mph: u32 as whole, temperature: i32 as whole },
    /// A table was rolled; the event's text is what it says.
    Hazard "hazard" { table: usize as table },
    /// In feet; none is a clear view.
    SightChanged "sight_changed" { feet: u32 as whole },
    /// Snow or mud has covered a mouth.
    Buried "buried",
    Flooding "flooding",
    /// The water is over a standing human's head.
    WaterAtHeads "water_at_heads",
    Flooded "flooded",
    Drained "drained",
    /// Water has covered an opening, so that no air passes.
    Submerged "submerged",
    Surfaced "surfaced",
    UnderWater "under_water",
    /// From 1, poor, to 4, superior.
    Sheltered "sheltered" { wind: u8 as whole, wet: u8 as whole },
    /// The event's text names the condition.
    Afflicted "afflicted",
    Mended "mended",
    Moved "moved" { to: usize as place },
    Fled "fled" { to: usize as place },
    /// It was sent somewhere that it cannot reach.
    Barred "barred" { to: usize as place },
    LayDown "lay_down",
    StoodUp "stood_up",
    Digging "digging" { vent: usize as vent },
    CannotDig "cannot_dig" { vent: usize as vent },
    Rescued "rescued" { by: usize as creature },
    InSmoke "in_smoke",
    InGas "in_gas" { gas: usize as gas },
    /// Its first failed check in spent air.
    Suffocating "suffocating",
    HeldBreath "held_breath",
    OutOfBreath "out_of_breath",
    Poisoned "poisoned" { gas: usize as gas },
    PoisonSlowed "poison_slowed",
    Cured "cured",
    MaskFailed "mask_failed",
    NoticedGas "noticed_gas" { gas: usize as gas },
    NoticedFire "noticed_fire" { fire: usize as fire },
    NoticedParty "noticed_party" { party: usize as party },
    Hurt "hurt" { damage: i32 as whole, cause: Cause as cause },
    Healed "healed" { amount: i32 as whole },
    Helpless "helpless" { cause: Cause as cause },
    Unconscious "unconscious" { cause: Cause as cause },
    Recovered "recovered",
    Died "died" { cause: Cause as cause },
    /// `nth` counts the subject's rolls for this rule from 1. `target` means nothing unless `passed` is stated.
    Roll "roll" {
        rule: Rule as rule, nth: u32 as whole, sides: u32 as whole, rolled: i32 as whole, target: i32 as whole,
        passed: Option<bool> as flag
    },
}

fn whole(_: &Scenario, number: impl Into<i64>) -> Detail<'_> {
    Detail::Whole(number.into())
}

fn flag(_: &Scenario, flag: impl Into<Option<bool>>) -> Detail<'_> {
    Detail::Flag(flag.into())
}

macro_rules! named {
    ($($show:ident($scenario:tt, $value:ident: $type:ty) $name:expr;)*) => {$(
        fn $show($scenario: &Scenario, $value: $type) -> Detail<'_> {
            Detail::Name($name)
        }
    )*};
}

named! {
    gas(scenario, index: usize) &scenario.gases[index].name;
    cloud(scenario, index: usize) &scenario.rules.clouds[index].name;
    place(scenario, index: usize) scenario.place_name(index);
    vent(scenario, index: usize) &scenario.vents[index].name;
    fire(scenario, index: usize) &scenario.fires[index].name;
    creature(scenario, index: usize) &scenario.creatures[index].name;
    party(scenario, index: usize) &scenario.parties[index].0;
    cause(scenario, cause: Cause) cause.name(scenario);
    table(scenario, index: usize) Cause::Hazard(index).name(scenario);
    rule(_, rule: Rule) rule.name();
    snuffed(_, why: Snuffed) why.name();
}

impl Subject {
    pub fn name(self, scenario: &Scenario) -> &str {
        match self {
            Self::Surface => "surface",
            Self::Room(index) => scenario.place_name(index),
            Self::Vent(index) => &scenario.vents[index].name,
            Self::Fire(index) => &scenario.fires[index].name,
            Self::Source(index) => &scenario.gas_sources[index].name,
            Self::Creature(index) => &scenario.creatures[index].name,
            Self::Script(index) => scenario.events[index].name.as_deref().unwrap_or("event"),
        }
    }
}

impl Cause {
    pub fn name(self, scenario: &Scenario) -> &str {
        match self {
            Self::Suffocation => "suffocation",
            Self::Smoke => "smoke",
            Self::Gas(gas) => &scenario.gases[gas].name,
            Self::Explosion => "explosion",
            Self::Smothering => "smothering",
            Self::CaveIn => "cave-in",
            Self::Wounds => "wounds",
            Self::Drowning => "drowning",
            Self::Hazard(table) => scenario.rules.all_tables().nth(table).map_or("", |table| &table.name),
        }
    }
}

impl Snuffed {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoFuel => "no fuel",
            Self::NoAir => "no air",
            Self::InertGas => "inert gas",
            Self::Wind => "wind",
            Self::Blast => "blast",
            Self::Doused => "doused",
            Self::Water => "water",
        }
    }
}

impl Event {
    /// Its fields by name, in a form that can be serialized as a map.
    pub fn named<'a>(&'a self, scenario: &'a Scenario) -> Vec<(&'static str, Detail<'a>)> {
        let mut fields = vec![
            ("round", Detail::Whole(self.round as i64)),
            ("kind", Detail::Name(self.what.kind())),
            ("subject", Detail::Name(self.subject.name(scenario))),
        ];
        fields.extend(self.what.details(scenario));
        fields.extend(self.text.as_deref().map(|text| ("text", Detail::Name(text))));
        fields
    }
}
