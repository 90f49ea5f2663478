use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::{Event, Share};
use crate::{Ref, Time, names, number};

/// A named change to the scenario, to be compared with it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    #[serde(deserialize_with = "names::name")]
    pub name: String,
    #[serde(default)]
    pub set: Vec<String>,
    #[serde(default)]
    pub events: Vec<Event>,
}

/// Something that should hold in some share of trials.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "WrittenGoal")]
pub struct Goal {
    pub test: Test,
    /// The least share of trials in which it must hold.
    pub chance: Option<f64>,
    /// The greatest share of trials in which it may hold.
    pub at_most: Option<f64>,
    pub variant: Option<Ref>,
}

/// Declares each test once, and the written form that adds the fields that all goals share.
macro_rules! tests {
    ($($name:ident { $($field:ident: $type:ty $(= $check:literal)?),* })*) => {
        /// What a goal asks of one trial.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Test {
            $($name { $($field: $type),* },)*
        }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        enum WrittenGoal {
            $($name {
                $($(#[serde(deserialize_with = $check)])? $field: $type,)*
                chance: Option<Share>,
                at_most: Option<Share>,
                variant: Option<Ref>,
            },)*
        }

        impl From<WrittenGoal> for Goal {
            fn from(written: WrittenGoal) -> Self {
                match written {
                    $(WrittenGoal::$name { $($field,)* chance, at_most, variant } => Self {
                        test: Test::$name { $($field),* },
                        chance: chance.map(|share| share.0),
                        at_most: at_most.map(|share| share.0),
                        variant,
                    },)*
                }
            }
        }
    };
}

tests! {
    Survives { who: Ref }
    AirLasts { room: Ref, at_least: Time = "number::fixed_time" }
    OxygenAbove { room: Ref, level: f64 = "number::share" }
    GasClears { room: Ref, within: Time = "number::fixed_time" }
    SmokeClears { room: Ref, within: Time = "number::fixed_time" }
    NoGas { room: Ref }
    NoSmoke { room: Ref }
}

/// A value that `tune` may choose.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vary {
    /// One `name.field`, or several that share the value.
    #[serde(alias = "fields", deserialize_with = "one_or_more")]
    pub field: Vec<String>,
    #[serde(deserialize_with = "number::finite")]
    pub from: f64,
    #[serde(deserialize_with = "number::finite")]
    pub to: f64,
    /// For each unit of the value.
    #[serde(default = "super::one", deserialize_with = "number::finite")]
    pub cost: f64,
    /// Only whole numbers, even where the field could take others.
    #[serde(default)]
    pub whole: bool,
}

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    struct Fields;
    impl<'de> Visitor<'de> for Fields {
        type Value = Vec<String>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("\"name.field\", or a list of them")
        }

        fn visit_str<E: de::Error>(self, field: &str) -> Result<Self::Value, E> {
            Ok(vec![field.trim().to_owned()])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
            let fields = Vec::deserialize(de::value::SeqAccessDeserializer::new(fields))?;
            if fields.is_empty() {
                Err(de::Error::custom("this list is empty; name a field"))
            } else {
                Ok(fields)
            }
        }
    }
    from.deserialize_any(Fields)
}
