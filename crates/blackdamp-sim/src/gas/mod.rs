//! Gases: where they come from, and when a room counts as holding one (O4, G6, G7).

pub(crate) mod clouds;
pub(crate) mod corrosion;
pub(crate) mod explosion;
pub(crate) mod sinking;

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Gas, GasEffect, Odour, Rulebook, Scenario, Spread};

use crate::air::{Air, Airways, Bands, Room, bits};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, SLACK, Subject, What};

#[derive(Component, Clone, Debug)]
pub struct Source {
    pub index: usize,
    pub running: bool,
}

/// The scenario's gases, sorted into sets with a bit for each.
#[derive(Clone, Debug, Default)]
pub(crate) struct Catalogue {
    pub all: u64,
    /// Those that harm whoever breathes them.
    pub harmful: u64,
    pub poison: u64,
    pub noxious: u64,
    pub irritant: u64,
    pub knockout: u64,
    pub explosive: u64,
    pub inert: u64,
    pub heavy: u64,
    pub whiffs: u64,
    pub strong: u64,
    pub faint: u64,
    /// For each gas, the share of the air above which it is dangerous.
    pub danger: Vec<f64>,
    /// A hazard table can change these during a trial.
    pub spreads: Vec<Spread>,
}

/// The share of the air above which a gas is dangerous: it harms, explodes or puts out flames.
pub fn danger_share(gas: &Gas, rules: &Rulebook) -> f64 {
    match gas.effect {
        GasEffect::Explosive => (1.0 - SLACK) * gas.dose,
        GasEffect::Inert => rules.inert_puts_out - SLACK,
        GasEffect::Harmless | GasEffect::Fresh => f64::INFINITY,
        _ => (rules.gas_safe + SLACK) * gas.dose,
    }
}

/// Whether a gas in a room gets to a head at this height (G7).
pub fn reaches(spread: Spread, head_ft: f64) -> bool {
    match spread {
        Spread::Cloud | Spread::Whiffs => true,
        Spread::Ground(depth) => head_ft <= depth.0 + SLACK,
        Spread::High(from) => head_ft >= from.0 - SLACK,
    }
}

/// The gases in `mask` that get to a head at this height.
pub(crate) fn reaching(mask: u64, head_ft: f64, dungeon: &Dungeon) -> u64 {
    bits(mask).filter(|&gas| reaches(dungeon.catalogue.spreads[gas], head_ft)).fold(0, |mask, gas| mask | 1 << gas)
}

impl Catalogue {
    pub fn new(scenario: &Scenario) -> Self {
        let mask = |test: &dyn Fn(&Gas) -> bool| {
            scenario.gases.iter().enumerate().filter(|(_, gas)| test(gas)).fold(0, |mask, (index, _)| mask | 1 << index)
        };
        let effect = |effect: GasEffect| mask(&|gas| gas.effect == effect);
        let [poison, noxious, irritant, knockout] =
            [GasEffect::Poison, GasEffect::Noxious, GasEffect::Irritant, GasEffect::Knockout].map(effect);
        Self {
            all: mask(&|gas| gas.effect != GasEffect::Fresh),
            harmful: poison | noxious | irritant | knockout,
            poison,
            noxious,
            irritant,
            knockout,
            explosive: effect(GasEffect::Explosive),
            inert: effect(GasEffect::Inert),
            heavy: mask(&Gas::is_heavy),
            whiffs: mask(&|gas| gas.spread == Spread::Whiffs),
            strong: mask(&|gas| gas.odour == Odour::Strong),
            faint: mask(&|gas| gas.odour == Odour::Faint),
            spreads: scenario.gases.iter().map(|gas| gas.spread).collect(),
            danger: scenario.gases.iter().map(|gas| danger_share(gas, &scenario.rules)).collect(),
        }
    }

    pub fn set_spread(&mut self, gas: usize, spread: Spread) {
        self.spreads[gas] = spread;
        self.whiffs = self.whiffs & !(1 << gas) | u64::from(spread == Spread::Whiffs) << gas;
    }

    /// The gases in `mask` whose share, as `share` gives it, is dangerous.
    pub fn above_danger(&self, mask: u64, share: impl Fn(usize) -> f64) -> u64 {
        bits(mask).filter(|&gas| share(gas) > self.danger[gas]).fold(0, |mask, gas| mask | 1 << gas)
    }
}

/// A source's gas has no oxygen in it, so it counts as oxygen used. Fresh air only pushes the old air out.
pub(crate) fn seep(sources: Query<&Source>, dungeon: Res<Dungeon>, mut airways: ResMut<Airways>) {
    for source in sources.iter().filter(|source| source.running) {
        let spec = &dungeon.gas_sources[source.index];
        if dungeon.gases[spec.gas.index].effect != GasEffect::Fresh {
            airways.draw(spec.room.index, spec.cfm);
            airways.add_gas(spec.gas.index, spec.room.index, spec.cfm);
        }
    }
}

pub(crate) fn judge(
    mut rooms: Query<(&Room, &mut Air)>,
    dungeon: Res<Dungeon>,
    chronicle: ResMut<Chronicle>,
    mut airways: ResMut<Airways>,
) {
    let (chronicle, mut bands) = (chronicle.into_inner(), airways.bands());
    for (room, air) in &mut rooms {
        judge_room(room.index, air.into_inner(), &dungeon, chronicle, &mut bands);
    }
}

/// Tells of each gas that has become, or ceased to be, dangerous in a room, and watches for the next.
#[inline(always)]
pub(crate) fn judge_room(room: usize, air: &mut Air, dungeon: &Dungeon, chronicle: &mut Chronicle, bands: &mut Bands) {
    let catalogue = &dungeon.catalogue;
    let dangerous = catalogue.above_danger(catalogue.all, |gas| air.gases[gas].share) | air.clouds & catalogue.harmful;
    for gas in bits(dangerous ^ air.dangerous) {
        let head_ft = dungeon.rules.standing_head.min(dungeon.height_ft(room));
        let arrived = What::GasArrived { gas, at_heads: reaches(catalogue.spreads[gas], head_ft) };
        chronicle.note(Subject::Room(room), if dangerous >> gas & 1 == 1 { arrived } else { What::GasCleared { gas } });
    }
    air.dangerous = dangerous;
    for (gas, (level, &danger)) in air.gases.iter().zip(&catalogue.danger).enumerate() {
        let (low, high) = if level.share > danger { (danger, f64::MAX) } else { (f64::MIN, danger) };
        bands.watch_gas(gas, room, low, high);
    }
}

/// Adds gas all at once, pushing out as much of what was there (O4).
pub(crate) fn mix_in(air: &mut Air, gas: usize, strength: f64, dungeon: &Dungeon) {
    let share = (strength * dungeon.gases[gas].dose).min(1.0);
    air.oxygen *= 1.0 - share;
    air.gases.iter_mut().for_each(|level| level.share *= 1.0 - share);
    match dungeon.gases[gas].effect {
        GasEffect::Fresh => air.oxygen += share,
        _ => air.gases[gas].share += share,
    }
}

/// The action `Release`.
pub(crate) fn release(
    In((room, gas, strength)): In<(usize, usize, f64)>,
    mut rooms: Query<&mut Air>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    mix_in(&mut rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED), gas, strength, &dungeon);
    chronicle.tell(Subject::Room(room), What::GasReleased { gas });
}

/// The actions `Start` and `Stop`.
pub(crate) fn turn(
    In((index, running)): In<(usize, bool)>,
    mut sources: Query<&mut Source>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let mut source = sources.get_mut(dungeon.source_entities[index]).expect(SPAWNED);
    if source.running != running {
        source.running = running;
        chronicle.tell(Subject::Source(index), if running { What::SourceStarted } else { What::SourceStopped });
    }
}
