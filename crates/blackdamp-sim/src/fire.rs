//! Flames: the oxygen that they use, and what puts them out (O2, O4, N2).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{FireKind, Flames, Round};

use crate::air::{Air, Airflow, Airways};
use crate::creature::Creature;
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, Luck, Rule, SLACK, Snuffed, Subject, What};

#[derive(Component, Clone, Debug)]
pub struct Fire {
    pub index: usize,
    pub place: usize,
    pub lit: bool,
    /// While it is lit, when its fuel ends; while it is out, the rounds of fuel left. `None` is kept fed.
    pub fuel: Option<Round>,
}

/// How many small fires a flame counts as, by one of the rulebook's tables.
pub(crate) fn size(kind: FireKind, flames: &Flames) -> f64 {
    match kind {
        FireKind::Wood { size } => size,
        FireKind::Oil => flames.oil.0,
        FireKind::Torch => flames.torch.0,
        FireKind::Lantern => flames.lantern.0,
        FireKind::Candle => flames.candle.0,
    }
}

/// The fresh air that a flame uses.
pub fn air_cfm(kind: FireKind, rules: &blackdamp_scenario::Rulebook) -> f64 {
    size(kind, &rules.flames) * rules.air_cube / rules.fire_spends_cube as f64
}

pub(crate) fn is_large(kind: FireKind) -> bool {
    kind == FireKind::Oil || matches!(kind, FireKind::Wood { size } if size > 1.0)
}

impl Fire {
    /// Lights it. One that burnt out is given fresh fuel.
    pub(crate) fn light(&mut self, luck: &mut Luck, dungeon: &Dungeon, chronicle: &mut Chronicle) {
        let spec = &dungeon.fires[self.index];
        let left = self.fuel.filter(|&left| left > 0).or_else(|| match &spec.burns_for {
            Some(time) => Some(luck.time(chronicle, Rule::Fuel, time)),
            None => (spec.kind == FireKind::Oil).then_some(dungeon.rules.oil_burns),
        });
        (self.lit, self.fuel) = (true, left.map(|left| chronicle.now + left));
    }

    pub(crate) fn snuff(&mut self, why: Snuffed, chronicle: &mut Chronicle) {
        (self.lit, self.fuel) = (false, self.fuel.map(|end| end.saturating_sub(chronicle.now)));
        chronicle.epoch += 1;
        // It may have been warming a chimney.
        chronicle.unsettled = true;
        chronicle.tell(Subject::Fire(self.index), What::FireOut { why });
    }
}

pub(crate) fn follow_bearers(mut fires: Query<&mut Fire>, creatures: Query<&Creature>, dungeon: Res<Dungeon>) {
    for mut fire in &mut fires {
        let Some(bearer) = &dungeon.fires[fire.index].carried_by else { continue };
        let place = creatures.get(dungeon.creature_entities[bearer.index]).expect(SPAWNED).place;
        if fire.place != place {
            fire.place = place;
        }
    }
}

pub(crate) fn consume(fires: Query<&Fire>, dungeon: Res<Dungeon>, mut airways: ResMut<Airways>) {
    for fire in fires.iter().filter(|fire| fire.lit) {
        airways.attend(fire.place);
        airways.draw(fire.place, air_cfm(dungeon.fires[fire.index].kind, &dungeon.rules));
    }
}

pub(crate) fn go_out(
    mut fires: Query<&mut Fire>,
    places: Query<&Air>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    let rules = &dungeon.rules;
    for mut fire in fires.iter_mut().filter(|fire| fire.lit) {
        let air = places.get(dungeon.place_entities[fire.place]).expect(SPAWNED);
        let withstands_mph = match dungeon.fires[fire.index].kind {
            FireKind::Candle => rules.candles_blow_out,
            kind if kind == FireKind::Lantern || is_large(kind) => f64::INFINITY,
            _ => rules.torches_blow_out,
        };
        let reasons = [
            (fire.fuel.is_some_and(|end| end <= chronicle.now), Snuffed::NoFuel),
            (air.share_of(catalogue.inert) >= rules.inert_puts_out - SLACK, Snuffed::InertGas),
            (air.spent, Snuffed::NoAir),
            (airflow.rooms[fire.place].wind_mph >= withstands_mph - SLACK, Snuffed::Wind),
        ];
        if let Some((_, why)) = reasons.into_iter().find(|reason| reason.0) {
            fire.snuff(why, &mut chronicle);
        }
    }
}

pub(crate) fn plan(
    fires: Query<&Fire>,
    places: Query<&Air>,
    dungeon: Res<Dungeon>,
    mut airways: ResMut<Airways>,
    mut chronicle: ResMut<Chronicle>,
) {
    let catalogue = &dungeon.catalogue;
    for fire in fires.iter().filter(|fire| fire.lit) {
        fire.fuel.inspect(|&end| chronicle.need(end));
        if catalogue.inert != 0 && fire.place != dungeon.outside() {
            let air = places.get(dungeon.place_entities[fire.place]).expect(SPAWNED);
            airways.bands().watch_total(catalogue.inert, fire.place, air, dungeon.rules.inert_puts_out - SLACK);
        }
    }
}

/// The actions `Light` and `Douse`.
pub(crate) fn tend(
    In((set, lit)): In<(usize, bool)>,
    mut fires: Query<(&mut Fire, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    for &index in &dungeon.sets[set] {
        let (mut fire, mut luck) = fires.get_mut(dungeon.fire_entities[index]).expect(SPAWNED);
        if lit && !fire.lit {
            fire.light(&mut luck, &dungeon, &mut chronicle);
            chronicle.tell(Subject::Fire(index), What::FireLit);
        } else if !lit && fire.lit {
            fire.snuff(Snuffed::Doused, &mut chronicle);
        }
    }
}
