//! Noticing smells (N1 to N3).
//!
//! Each smell keeps the places that it reaches. A creature and a smell are put together again only when one of
//! them has changed.

use bevy_ecs::prelude::*;
use blackdamp_flow::graph::Lists;
use blackdamp_scenario::{FireKind, Mask, Scenario, Smell, Wind};

use super::{Ability, Body, Breathing, Creature};
use crate::air::{Air, Airflow, Room, bits};
use crate::dungeon::SPAWNED;
use crate::fire::{self, Fire};
use crate::gas::{Catalogue, explosion};
use crate::paths::{Onward, Paths, Reached};
use crate::{Cause, Chronicle, Dungeon, Luck, Rule, SLACK, What};

/// What a smell is of. A party counts as one smell, so a crowd is not a crowd of checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Origin {
    Gas(u32),
    Fire(u32),
    Party(u32),
}

/// How a creature smells, and its history of smelling.
#[derive(Component, Clone, Debug)]
pub(crate) struct Nose {
    party: usize,
    smell: Smell,
    lair: usize,
    /// The best modifier at which it has checked each, sorted; `NOTICED` once it has passed.
    tried: Vec<(Origin, i16)>,
    /// Where it last sniffed, and how far it could smell from there.
    sniffed: Option<(usize, Reach)>,
    /// Whether it smells strongly away from its lair.
    reeks_abroad: Option<bool>,
}

impl Nose {
    pub fn new(creature: usize, dungeon: &Dungeon) -> Self {
        let spec = &dungeon.creatures[creature];
        Self {
            party: spec.party.index,
            smell: spec.smell.unwrap_or(dungeon.species_of(creature).smell),
            lair: spec.lair.as_ref().map_or(spec.place(), |lair| lair.index),
            tried: Vec::new(),
            sniffed: None,
            reeks_abroad: None,
        }
    }
}

const NOTICED: i16 = i16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    Nothing,
    OwnRoom,
    Anywhere,
}

#[derive(Default)]
struct Scent {
    sources: Vec<usize>,
    /// Each place that it reaches, sorted, and its distance there as the wind scales it.
    field: Vec<(usize, f64)>,
    /// The entries of `field` that are new in this round.
    news: Vec<(usize, f64)>,
}

#[derive(Resource, Default)]
pub(crate) struct Scents {
    /// By origin and, for a party, by how strongly its members smell.
    scents: std::collections::BTreeMap<(Origin, u8), Scent>,
    /// Smells that someone in a party has noticed, so that the rest need not be told of.
    told: foldhash::HashSet<(usize, Origin)>,
    seen_changes: Option<u64>,
    seen_airflow: u64,
}

/// The modifiers for a fire, nearest first.
pub(crate) fn of_fire(scenario: &Scenario, index: usize) -> &[i16] {
    let (spec, table) = (&scenario.fires[index], &scenario.rules.smells);
    match spec.kind {
        FireKind::Lantern | FireKind::Candle => &[],
        FireKind::Wood { size } if size >= scenario.rules.conflagration_size => &table.conflagration,
        kind if kind == FireKind::Oil || spec.coal => &table.oil_or_gas,
        _ if spec.cooking => &table.cooking,
        kind if fire::is_large(kind) => &table.large_fire,
        _ => &table.small_fire,
    }
}

/// A fire is its bearer's party's, or that of any party that starts beside it.
pub(crate) fn owns_fire(scenario: &Scenario, party: usize, index: usize) -> bool {
    let spec = &scenario.fires[index];
    match (&spec.carried_by, &spec.room) {
        (Some(bearer), _) => scenario.creatures[bearer.index].party.index == party,
        (None, Some(room)) => scenario.party_starts.binary_search(&(party, room.index)).is_ok(),
        (None, None) => false,
    }
}

fn modifiers(dungeon: &Dungeon, (origin, strength): (Origin, u8)) -> &[i16] {
    let table = &dungeon.rules.smells;
    match origin {
        Origin::Gas(_) => &table.oil_or_gas,
        Origin::Fire(index) => of_fire(dungeon, index as usize),
        Origin::Party(_) => {
            [&table.odourless_creature, &table.mild_creature, &table.strong_creature][usize::from(strength)]
        }
    }
}

/// The distance that counts, once the wind where the smell arrives has scaled the table (N2).
fn scaled_ft(reached: Reached, dungeon: &Dungeon, airflow: &Airflow) -> f64 {
    let mph = airflow.rooms[reached.place].wind_mph + SLACK;
    let blowing = dungeon.rules.winds.iter().filter(|wind| mph >= wind.from_mph.0);
    let (Some(wind), Some(vent)) = (blowing.max_by(|a, b| a.from_mph.0.total_cmp(&b.from_mph.0)), reached.via) else {
        return reached.distance_ft;
    };
    let scale = match airflow.vents[vent].downwind(dungeon.vents[vent].ends()) {
        (.., cfm) if cfm < dungeon.rules.least_flow => wind.across,
        (_, to, _) if to == reached.place => wind.upwind,
        _ => wind.downwind,
    };
    reached.distance_ft / scale.0
}

fn distance_at(field: &[(usize, f64)], place: usize) -> Option<f64> {
    field.binary_search_by_key(&place, |entry| entry.0).ok().map(|at| field[at].1)
}

impl Scent {
    fn spread(&mut self, range_ft: f64, dungeon: &Dungeon, airflow: &Airflow, paths: &mut Paths) {
        let old = std::mem::take(&mut self.field);
        let open = |vent: usize| airflow.vents[vent].cfm != 0.0 || airflow.vents[vent].mixing_cfm > 0.0;
        paths.search(dungeon, &self.sources, open, |reached| {
            if reached.distance_ft > range_ft {
                return Onward::Stop;
            }
            self.field.push((reached.place, scaled_ft(reached, dungeon, airflow)));
            if reached.place == dungeon.outside() && reached.via.is_some() { Onward::Around } else { Onward::Through }
        });
        self.field.sort_unstable_by_key(|entry| entry.0);
        self.news.extend(self.field.iter().filter(|entry| distance_at(&old, entry.0) != Some(entry.1)));
    }
}

type Sniffer<'a> = (&'a Creature, &'a Body, &'a mut Breathing, &'a mut Nose, &'a mut Luck);

pub(crate) fn notice(
    mut creatures: Query<Sniffer<'static>>,
    things: (Query<&Fire>, Query<(&Room, &Air)>),
    mut state: ResMut<Scents>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut chronicle: ResMut<Chronicle>,
    mut paths: Local<Paths>,
) {
    let catalogue = &dungeon.catalogue;
    if state.seen_changes == Some(chronicle.changes) {
        return;
    }
    let (rules, rooms) = (&dungeon.rules, &things.1);
    // Noticing a party does nothing but tell of it, so one that all the others know of need not be followed.
    let parties = 0..dungeon.parties.len();
    let knows =
        |party: usize, other: usize| party == other || state.told.contains(&(party, Origin::Party(other as u32)));
    let known: Vec<bool> = parties.clone().map(|other| parties.clone().all(|party| knows(party, other))).collect();
    let is_known = |origin: Origin| matches!(origin, Origin::Party(party) if known[party as usize]);
    let sources = find_sources(&mut creatures, &things, &known, &dungeon, &mut chronicle);
    let strong = sources.iter().filter(|((_, strength), _)| *strength == Smell::Strong as u8);
    let reeking = Lists::new(dungeon.outside() + 1, strong.map(|&((origin, _), place)| (place, origin)));
    let Scents { scents, told, seen_changes, seen_airflow } = &mut *state;
    let rerouted = std::mem::replace(seen_airflow, airflow.serial) != airflow.serial;
    let best_wind = |wind: &Wind| wind.upwind.0.max(wind.across.0).max(wind.downwind.0);
    let blowing =
        rules.winds.iter().filter(|wind| airflow.rooms.iter().any(|room| room.wind_mph + SLACK >= wind.from_mph.0));
    let keen = dungeon.groups.iter().any(|group| dungeon.species_of(group.1.start).keen_nose);
    let stretch = blowing.map(best_wind).fold(1.0, f64::max) * if keen { rules.keen_reach.max(1.0) } else { 1.0 };
    let mut old = std::mem::take(scents);
    for group in sources.chunk_by(|a, b| a.0 == b.0).filter(|group| !is_known(group[0].0.0)) {
        let (key, mut scent) = (group[0].0, old.remove(&group[0].0).unwrap_or_default());
        let places: Vec<usize> = group.iter().map(|source| source.1).collect();
        scent.news.clear();
        if rerouted || places != scent.sources {
            let faint = matches!(key.0, Origin::Gas(gas) if catalogue.faint >> gas & 1 == 1);
            let furthest_ft =
                rules.smell_distances.iter().take(modifiers(&dungeon, key).len()).fold(0.0, |most, ft| ft.0.max(most));
            scent.sources = places;
            scent.spread(if faint { 0.0 } else { furthest_ft * stretch }, &dungeon, &airflow, &mut paths);
        }
        scents.insert(key, scent);
    }

    let mut moved = Vec::new();
    for (creature, body, breathing, mut nose, _) in &mut creatures {
        let own = Origin::Party(nose.party as u32);
        let beside_a_stench = reeking.of(creature.place).iter().any(|&origin| origin != own);
        let reach = if !body.can_act() || !creature.breathes() || breathing.mask == Some(Mask::Working) {
            Reach::Nothing
        } else if breathing.in_smoke || breathing.in_gases & catalogue.strong != 0 || beside_a_stench {
            Reach::OwnRoom
        } else {
            Reach::Anywhere
        };
        if nose.sniffed.replace((creature.place, reach)) != Some((creature.place, reach)) && reach != Reach::Nothing {
            moved.push((creature.place, creature.index));
        }
    }
    let everyone = scents.values().any(|scent| !scent.news.is_empty()).then(|| {
        Lists::new(dungeon.outside() + 1, creatures.iter().map(|(creature, ..)| (creature.place, creature.index)))
    });
    for (&key, scent) in scents.iter() {
        let mut meet = |index: usize, distance_ft: f64| {
            let sniffer = creatures.get_mut(dungeon.creature_entities[index]).expect(SPAWNED);
            let air = rooms.get(dungeon.place_entities[sniffer.0.place]).ok().map(|room| room.1);
            sniff(sniffer, key, distance_ft, air, told, &dungeon, catalogue, &mut chronicle);
        };
        if let Some(everyone) = &everyone {
            for &(place, distance_ft) in &scent.news {
                everyone.of(place).iter().for_each(|&index| meet(index, distance_ft));
            }
        }
        for &(place, index) in &moved {
            distance_at(&scent.field, place).into_iter().for_each(|distance_ft| meet(index, distance_ft));
        }
    }
    *seen_changes = Some(chronicle.changes);
}

/// Each smell with each place that it comes from, sorted. A `known` party counts only where it masks other smells.
fn find_sources(
    creatures: &mut Query<Sniffer<'static>>,
    (fires, rooms): &(Query<&Fire>, Query<(&Room, &Air)>),
    known: &[bool],
    dungeon: &Dungeon,
    chronicle: &mut Chronicle,
) -> Vec<((Origin, u8), usize)> {
    let (mut sources, catalogue) = (Vec::new(), &dungeon.catalogue);
    for (room, air) in rooms {
        let odorous = air.dangerous & (catalogue.strong | catalogue.faint);
        sources.extend(bits(odorous).map(|gas| ((Origin::Gas(gas as u32), 0), room.index)));
    }
    let smoking = fires.iter().filter(|fire| fire.lit && !of_fire(dungeon, fire.index).is_empty());
    sources.extend(smoking.map(|fire| ((Origin::Fire(fire.index as u32), 0), fire.place)));
    for (creature, _, _, mut nose, mut luck) in
        creatures.iter_mut().filter(|one| one.1.is_alive() && dungeon.parties.len() > 1)
    {
        let mut smell = nose.smell;
        if smell == Smell::Strong && creature.place != nose.lair {
            let roll = || luck.chance(chronicle, Rule::Reek, dungeon.rules.away_from_lair);
            smell = if *nose.reeks_abroad.get_or_insert_with(roll) { Smell::Strong } else { Smell::Mild };
        }
        let source = ((Origin::Party(nose.party as u32), smell as u8), creature.place);
        if (smell == Smell::Strong || !known[nose.party]) && sources.last() != Some(&source) {
            sources.push(source);
        }
    }
    sources.sort_unstable();
    sources.dedup();
    sources
}

/// One creature meets one smell, and checks if its chances are better than they have ever been.
fn sniff(
    (creature, body, mut breathing, mut nose, mut luck): (&Creature, &Body, Mut<Breathing>, Mut<Nose>, Mut<Luck>),
    key: (Origin, u8),
    distance_ft: f64,
    air: Option<&Air>,
    told: &mut foldhash::HashSet<(usize, Origin)>,
    dungeon: &Dungeon,
    catalogue: &Catalogue,
    chronicle: &mut Chronicle,
) {
    let (rules, spec, origin) = (&dungeon.rules, &dungeon.creatures[creature.index], key.0);
    let (keen, party, here) = (dungeon.species_of(creature.index).keen_nose, nose.party, distance_ft == 0.0);
    let heeded = || match origin {
        Origin::Gas(gas) => catalogue.faint >> gas & 1 == 0 || spec.careful,
        Origin::Fire(fire) => !keen && !owns_fire(dungeon, party, fire as usize),
        Origin::Party(other) => other as usize != party,
    };
    let reach = nose.sniffed.map_or(Reach::Nothing, |sniffed| sniffed.1);
    if reach == Reach::Nothing || (reach == Reach::OwnRoom && !here) {
        return;
    }
    let distance_ft = distance_ft / if keen { rules.keen_reach } else { 1.0 };
    let mut bands = rules.smell_distances.iter().zip(modifiers(dungeon, key));
    let Some((_, &modifier)) = bands.find(|(within, _)| distance_ft <= within.0 + SLACK) else { return };
    let at = match nose.tried.binary_search_by_key(&origin, |tried| tried.0) {
        Ok(at) if nose.tried[at].1 >= modifier => return,
        Err(_) if !heeded() => return,
        Ok(at) => at,
        Err(at) => {
            nose.tried.insert(at, (origin, modifier));
            at
        }
    };
    let of_gas = match origin {
        Origin::Gas(gas) if catalogue.explosive >> gas & 1 == 1 && here => {
            air.and_then(|air| explosion::potency(air, dungeon, catalogue)).unwrap_or(0) as i32
        }
        _ => 0,
    };
    let bonus = i32::from(modifier) + of_gas;
    let target = if keen { rules.keen_wis + bonus } else { body.target(Ability::Wis, bonus) };
    let noticed = luck.check(chronicle, rules, Rule::Odour, target);
    nose.tried[at].1 = if noticed { NOTICED } else { modifier };
    if !noticed {
        return;
    }
    let what = match origin {
        Origin::Gas(gas) => {
            breathing.wary |= catalogue.strong & 1 << gas;
            breathing.troubled = breathing.troubled.or(here.then_some(Cause::Gas(gas as usize)));
            chronicle.stir();
            What::NoticedGas { gas: gas as usize }
        }
        Origin::Fire(fire) => What::NoticedFire { fire: fire as usize },
        Origin::Party(party) => What::NoticedParty { party: party as usize },
    };
    if told.insert((party, origin)) {
        body.tell(what, chronicle);
    }
}
