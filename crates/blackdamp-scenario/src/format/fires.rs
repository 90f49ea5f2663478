use serde::Deserialize;

use crate::{Ref, Time, names, number};

/// A flame, in a room or in someone's hand (O2).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fire {
    #[serde(deserialize_with = "names::name")]
    pub name: String,
    #[serde(default, deserialize_with = "number::count")]
    pub count: Option<u32>,
    pub room: Option<Ref>,
    pub carried_by: Option<Ref>,
    pub kind: FireKind,
    #[serde(default = "super::yes")]
    pub lit: bool,
    #[serde(default = "super::yes")]
    pub smoky: bool,
    #[serde(default, deserialize_with = "number::span")]
    pub burns_for: Option<Time>,
    /// Food is cooking on it, which carries further than its smoke (N1).
    #[serde(default)]
    pub cooking: bool,
    /// It burns coal or creosote, which smell like oil (N1).
    #[serde(default)]
    pub coal: bool,
    /// Filled in by checking: an `Add` event brings it in, so it is not there at the start.
    #[serde(skip)]
    pub added: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum FireKind {
    Wood {
        #[serde(default = "super::one", deserialize_with = "number::positive")]
        size: f64,
    },
    Oil,
    Torch,
    Lantern,
    Candle,
}

/// A steady flow of gas into a room (O4).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GasSource {
    #[serde(deserialize_with = "names::name")]
    pub name: String,
    pub room: Ref,
    pub gas: Ref,
    #[serde(deserialize_with = "number::amount")]
    pub cfm: f64,
    #[serde(default = "super::yes")]
    pub running: bool,
    /// Filled in by checking: an `Add` event brings it in, so it is not there at the start.
    #[serde(skip)]
    pub added: bool,
}
