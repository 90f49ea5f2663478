use serde::Deserialize;

use crate::{Flames, Ref, Rulebook, Time, names, number};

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
    /// Green wood, which makes more smoke (F5).
    #[serde(default)]
    pub green: bool,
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
    Brazier,
    Campfire,
    Bonfire,
    Oil,
    Torch,
    Lantern,
    Candle,
}

impl FireKind {
    /// How many small fires it counts as. For any but a wood fire, `flames` says.
    pub fn size(self, flames: &Flames, rules: &Rulebook) -> f64 {
        match self {
            Self::Wood { size } => size,
            Self::Brazier => rules.fire_sizes.brazier.0,
            Self::Campfire => rules.fire_sizes.campfire.0,
            Self::Bonfire => rules.fire_sizes.bonfire.0,
            Self::Oil => flames.oil.0,
            Self::Torch => flames.torch.0,
            Self::Lantern => flames.lantern.0,
            Self::Candle => flames.candle.0,
        }
    }

    /// Its size, if it is a wood fire.
    pub fn wood_size(self, rules: &Rulebook) -> Option<f64> {
        let is_wood = !matches!(self, Self::Oil | Self::Torch | Self::Lantern | Self::Candle);
        is_wood.then(|| self.size(&rules.flames, rules))
    }

    /// Whether it is a large fire or oil (O2).
    pub fn is_large(self, rules: &Rulebook) -> bool {
        self == Self::Oil || self.wood_size(rules).is_some_and(|size| size > 1.0)
    }
}

/// A steady flow of gas into a room (O4).
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GasSource {
    #[serde(deserialize_with = "names::name")]
    pub name: String,
    pub room: Ref,
    pub gas: Ref,
    #[serde(deserialize_with = "number::flow")]
    pub cfm: f64,
    #[serde(default = "super::yes")]
    pub running: bool,
    /// Filled in by checking: an `Add` event brings it in, so it is not there at the start.
    #[serde(skip)]
    pub added: bool,
}
