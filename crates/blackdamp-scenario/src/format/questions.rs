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
    ($($name:ident { $($(#[$how:meta])? $field:ident: $type:ty),* })*) => {
        /// What a goal asks of one trial.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Test {
            $($name { $($field: $type),* },)*
        }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        enum WrittenGoal {
            $($name {
                $($(#[$how])? $field: $type,)*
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
    AirLasts { room: Rooms, #[serde(deserialize_with = "number::fixed_time")] at_least: Time }
    OxygenAbove { room: Rooms, #[serde(deserialize_with = "number::share")] level: f64, #[serde(default)] steady: bool }
    GasClears { room: Rooms, #[serde(deserialize_with = "number::fixed_time")] within: Time }
    SmokeClears { room: Rooms, #[serde(deserialize_with = "number::fixed_time")] within: Time }
    NoGas { room: Rooms, #[serde(default)] steady: bool }
    NoSmoke { room: Rooms, #[serde(default)] steady: bool }
}

impl Test {
    /// The rooms that it must hold in, if it is about rooms.
    pub fn rooms(&self) -> Option<&Rooms> {
        match self {
            Self::Survives { .. } => None,
            Self::AirLasts { room, .. }
            | Self::OxygenAbove { room, .. }
            | Self::GasClears { room, .. }
            | Self::SmokeClears { room, .. }
            | Self::NoGas { room, .. }
            | Self::NoSmoke { room, .. } => Some(room),
        }
    }

    /// Whether it asks for the steady state too, if it is of a kind that can.
    pub fn steady(&self) -> Option<bool> {
        match self {
            Self::OxygenAbove { steady, .. }
            | Self::NoGas { steady, .. }
            | Self::NoSmoke { steady, .. } => Some(*steady),
            _ => None,
        }
    }
}

/// The rooms of a goal: one, a list, or `inhabited`.
#[derive(Clone, Debug, Default)]
pub struct Rooms {
    /// Checking empties this for `inhabited`, unless a room has that name.
    pub named: Vec<Ref>,
    /// Worked out by checking, in order.
    pub places: Vec<usize>,
}

impl Rooms {
    /// The word for every room in which something that breathes starts.
    pub const INHABITED: &str = "inhabited";
}

/// The places are left out, as a [`Ref`]'s index is.
impl PartialEq for Rooms {
    fn eq(&self, other: &Self) -> bool {
        self.named == other.named
    }
}

impl std::fmt::Display for Rooms {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<&str> = self.named.iter().map(|room| room.name.as_str()).collect();
        match &names[..] {
            [] => f.write_str("inhabited rooms"),
            [one] => f.write_str(one),
            [most @ .., last] => write!(f, "{} and {last}", most.join(", ")),
        }
    }
}

impl<'de> Deserialize<'de> for Rooms {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let named = one_or_more(from)?
            .into_iter()
            .map(|name| Ref::deserialize(de::value::StringDeserializer::new(name)));
        Ok(Self {
            named: named.collect::<Result<_, _>>()?,
            places: Vec::new(),
        })
    }
}

/// A value that `tune` may choose.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vary {
    /// One `name.field`, or several that share the value.
    #[serde(alias = "fields", deserialize_with = "one_or_more")]
    pub field: Vec<String>,
    #[serde(deserialize_with = "number::any_measure")]
    pub from: f64,
    #[serde(deserialize_with = "number::any_measure")]
    pub to: f64,
    /// For each unit of the value.
    #[serde(default = "super::one", deserialize_with = "number::finite")]
    pub cost: f64,
    /// For having the value anywhere but at its cheap end.
    #[serde(default, deserialize_with = "number::amount")]
    pub fixed_cost: f64,
    /// Only whole numbers, even where the field could take others.
    #[serde(default)]
    pub whole: bool,
}

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    struct Fields;
    impl<'de> Visitor<'de> for Fields {
        type Value = Vec<String>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a name in quotes, or a list of them")
        }

        fn visit_str<E: de::Error>(self, field: &str) -> Result<Self::Value, E> {
            Ok(vec![field.trim().to_owned()])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Self::Value, A::Error> {
            let fields = Vec::deserialize(de::value::SeqAccessDeserializer::new(fields))?;
            if fields.is_empty() {
                Err(de::Error::custom("this list is empty; put a name in it"))
            } else {
                Ok(fields)
            }
        }
    }
    from.deserialize_any(Fields)
}
