//! Carrying oxygen and gases between rooms (V1, V2). Tracer 0 is the oxygen used up, and the gases follow.
//!
//! Only the *live* rooms are nodes of the transport: those that air joins to one that has ever been fouled. The rest
//! hold fresh air, and cost nothing.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use blackdamp_flow::Transport;
use blackdamp_scenario::Pace;

use super::airflow::Solutions;
use super::loads::Loads;
use super::{Air, Airflow, Gases, Load};
use crate::engine::{Change, Context, IdSet, Kind, RuleDef, Subject};
use crate::place::{Layout, Place};

/// With no more places than this, it is cheapest to make every room live at once.
const FEW_PLACES: usize = 128;
/// Adding live rooms builds the equations again, so after this many times all the rest are added.
const MOST_GROWTHS: u32 = 8;

/// The oxygen and gas on their way through the dungeon.
#[derive(Resource, Clone, Default)]
pub struct Airways {
    transport: Transport,
    /// The place of each node, and the node of each place.
    nodes: Arc<[usize]>,
    node_of: Vec<Option<u32>>,
    growths: u32,
    /// The airflow that the transport is following.
    routed: Option<Airflow>,
    /// Counts the times that the transport has advanced.
    advances: u64,
    /// That count when a game's `Air` components were last brought up to date.
    published: u64,
    pub(super) loads: Loads,
    /// The places whose `Air` has been altered, and so is newer than the transport's values.
    altered: IdSet,
    /// What a game has drawn for the coming round, and what it drew for the last.
    draws: Vec<(Entity, f64)>,
    last_draws: Vec<Load>,
}

/// The rooms whose worst air is wanted. Following a peak costs time, so it is done only where it is asked for.
#[derive(Resource, Default)]
pub(crate) struct FollowedPeaks {
    pub oxygen_everywhere: bool,
    pub oxygen: IdSet,
    pub gases: IdSet,
}

impl Airways {
    /// Uses up a room's oxygen for one round, in cubic feet of fresh air a minute. The outside never runs short.
    ///
    /// No round is skipped straight after this, so a system that calls it in every round is run in every round.
    pub fn draw(&mut self, room: Entity, cfm: f64) {
        self.draws.push((room, cfm));
    }

    pub(crate) fn has_draws(&self) -> bool {
        !self.draws.is_empty()
    }

    /// Replaces what a creature, fire or source does to the air.
    #[inline]
    pub(crate) fn set_load(&mut self, cx: &mut Context, owner: Subject, load: Load) {
        let old = self.loads.set(owner, load);
        if old != load {
            cx.notify_all(Change::AirInputs);
            if [old, load]
                .iter()
                .any(|load| load.displaced_cfm != 0.0 || load.chimney_warming != 0.0)
            {
                cx.notify_all(Change::Drivers);
            }
        }
    }

    #[inline]
    pub(super) fn node(&self, place: usize) -> Option<usize> {
        self.node_of
            .get(place)
            .copied()
            .flatten()
            .map(|node| node as usize)
    }

    /// A place's node, if the transport has taken up both the place and the tracer.
    #[inline]
    fn node_carrying(&self, tracer: usize, place: usize) -> Option<usize> {
        self.node(place)
            .filter(|_| tracer < self.transport.tracers())
    }

    /// Brings a place's `Air` up to date.
    #[inline]
    pub(crate) fn refresh(&self, place: usize, air: &mut Air) {
        let is_stale = std::mem::replace(&mut air.copied_at, self.advances) != self.advances;
        let Some(node) = self.newest_node(place).filter(|_| is_stale) else {
            return;
        };
        air.oxygen = 1.0 - self.transport.value(0, node);
        air.shares.clear();
        air.shares
            .extend((1..self.transport.tracers()).map(|tracer| self.transport.value(tracer, node)));
    }

    /// The node that has a place's present values, unless its `Air` has them.
    #[inline]
    fn newest_node(&self, place: usize) -> Option<usize> {
        self.node(place).filter(|_| !self.altered.contains(place))
    }

    /// A place's present oxygen, whether or not its `Air` is up to date.
    #[inline]
    pub(crate) fn oxygen(&self, place: usize, air: &Air) -> f64 {
        self.newest_node(place)
            .map_or(air.oxygen, |node| 1.0 - self.transport.value(0, node))
    }

    /// The same for a gas's share.
    #[inline]
    pub(crate) fn share(&self, gas: usize, place: usize, air: &Air) -> f64 {
        let node = self
            .newest_node(place)
            .filter(|_| gas + 1 < self.transport.tracers());
        node.map_or(air.share(gas), |node| self.transport.value(gas + 1, node))
    }

    /// Makes it cheaper to read every room.
    pub(crate) fn catch_up(&mut self) {
        self.transport.catch_up();
    }

    /// Whether the air has moved on since this was last asked. If so, it gets ready for every room to be read.
    pub(crate) fn take_unpublished(&mut self) -> bool {
        let has_moved = std::mem::replace(&mut self.published, self.advances) != self.advances;
        if has_moved {
            self.catch_up();
        }
        has_moved
    }

    /// The places whose air may have changed.
    pub(crate) fn live_places(&self) -> &[usize] {
        &self.nodes
    }

    pub(super) fn share_before(&self, gas: usize, place: usize) -> f64 {
        let node = self.node_carrying(gas + 1, place);
        node.map_or(0.0, |node| self.transport.previous(gas + 1, node))
    }

    pub(super) fn watch(&mut self, tracer: usize, place: usize, band: [f64; 2]) {
        // A room or gas that the transport has yet to take up is announced again when it does.
        if let Some(node) = self.node_carrying(tracer, place) {
            self.transport.watch(tracer, node, band);
        }
    }

    /// Notes that a place's `Air` is newer than the transport's values.
    pub(crate) fn note_altered(&mut self, place: usize, cx: &mut Context) {
        self.altered.insert(place);
        self.announce_level(place, cx);
        cx.notify_all(Change::AirInputs);
    }

    fn announce_level(&mut self, place: usize, cx: &mut Context) {
        if let Some(node) = self.node(place) {
            self.transport.unwatch(node);
        }
        cx.notify(Change::AirLevel, place);
    }

    /// The most that a tracer has been in a room whose peaks are followed.
    pub(crate) fn peak(&self, tracer: usize, place: usize) -> f64 {
        let node = self.node_carrying(tracer, place);
        node.and_then(|node| self.transport.peak(tracer, node))
            .unwrap_or(0.0)
    }

    /// The rooms that are not yet live, but that air joins to one of `seeds`, in order.
    fn newly_live(&self, mut seeds: Vec<usize>, airflow: &Airflow) -> Vec<usize> {
        let layout = airflow.layout();
        let dormant = layout
            .rooms()
            .map(|(place, _)| place)
            .filter(|&place| self.node(place).is_none());
        if layout.place_count() <= FEW_PLACES || self.growths >= MOST_GROWTHS {
            return dormant.collect();
        }
        let mut reached = IdSet::default();
        seeds.iter().for_each(|&place| reached.insert(place));
        while let Some(place) = seeds.pop() {
            for &vent in layout
                .vents_of(place)
                .iter()
                .filter(|&&vent| airflow.vents[vent].passes_air())
            {
                let next = layout.beyond(vent, place);
                if next != layout.outside && !reached.contains(next) {
                    reached.insert(next);
                    seeds.push(next);
                }
            }
        }
        dormant.filter(|&place| reached.contains(place)).collect()
    }

    /// Makes the transport follow the present airflow and gases, over enough rooms to hold those in `fouled`.
    fn reroute(
        &mut self,
        cx: &mut Context,
        mut fouled: Vec<usize>,
        airflow: &Airflow,
        gases: &Gases,
        peaks: &FollowedPeaks,
    ) {
        let (layout, had_nodes, had_tracers) =
            (airflow.layout(), self.nodes.len(), self.transport.tracers());
        if had_nodes + 1 < layout.place_count() {
            fouled.extend_from_slice(&self.nodes);
            let added = self.newly_live(fouled, airflow);
            if !added.is_empty() {
                self.node_of.resize(layout.place_count(), None);
                added
                    .iter()
                    .zip(had_nodes..)
                    .for_each(|(&place, node)| self.node_of[place] = Some(node as u32));
                self.nodes = self.nodes.iter().copied().chain(added).collect();
                self.growths += 1;
            }
        }
        let tracers = gases.count() + 1;
        self.transport.grow(tracers, self.nodes.len());
        let first_new = if tracers == had_tracers { had_nodes } else { 0 };
        for (node, &place) in self.nodes.iter().enumerate().skip(first_new) {
            if peaks.oxygen_everywhere || peaks.oxygen.contains(place) {
                self.transport.keep_peak(0, node);
            }
            if peaks.gases.contains(place) {
                (1..tracers).for_each(|tracer| self.transport.keep_peak(tracer, node));
            }
            cx.notify(Change::AirLevel, place);
        }
        // A flood changes the volumes that the loads are spread through.
        (0..self.nodes.len())
            .for_each(|node| self.take_up_loads(self.nodes[node], node, airflow, cx.rules.round));
        self.routed = Some(airflow.clone());
    }

    fn take_up_loads(&mut self, place: usize, node: usize, airflow: &Airflow, pace: Pace) {
        // Loads are for a minute, and sources for a round.
        let (totals, volume_ft3) = (
            self.loads.on(place),
            airflow.volume_ft3(place) * pace.minute() as f64,
        );
        self.transport
            .set_source(0, node, totals.oxygen_cfm.get() / volume_ft3);
        let has_sources = totals.displaced_cfm.get() != 0.0;
        for tracer in 1..self.transport.tracers() {
            let cfm = if has_sources {
                self.loads.gas_cfm(tracer - 1, place)
            } else {
                0.0
            };
            self.transport.set_source(tracer, node, cfm / volume_ft3);
        }
    }

    fn take_up_air(&mut self, node: usize, air: &Air) {
        self.transport
            .set_value(0, node, (1.0 - air.oxygen).clamp(0.0, 1.0));
        (1..self.transport.tracers()).for_each(|tracer| {
            self.transport
                .set_value(tracer, node, air.share(tracer - 1))
        });
    }

    /// Puts a game's draws for this round in place of those for the last.
    fn renew_draws(&mut self, cx: &mut Context) {
        self.last_draws
            .drain(..)
            .for_each(|load| self.loads.add(load, -1));
        for (room, oxygen_cfm) in self.draws.drain(..) {
            let Some(place) = cx.roster.id(Kind::Place, room) else {
                continue;
            };
            let load = Load {
                place,
                oxygen_cfm,
                ..Load::default()
            };
            self.loads.add(load, 1);
            self.last_draws.push(load);
            cx.wake_next_round(0);
        }
    }
}

pub(crate) fn take_in_rule() -> RuleDef {
    RuleDef::new(Kind::Place, take_in)
        .on(&[Change::RoomEdited])
        .keeps::<Place, Air>()
        .keeps_resource::<Gases>()
}

/// Hands the transport the air of rooms that have arrived or been edited, and empties the nodes of those that have left.
fn take_in(mut cx: Context, places: Query<&Air>, mut airways: ResMut<Airways>) {
    for (place, entity) in cx.due() {
        if airways.node(place).is_some() || places.get(entity).is_ok_and(|air| !air.is_fresh()) {
            airways.note_altered(place, &mut cx);
        }
    }
}

pub(crate) fn disperse_rule() -> RuleDef {
    RuleDef::new(Kind::World, disperse)
        .on(&[Change::AirInputs, Change::Airflow, Change::Gases])
        .keeps_resource::<Airways>()
        .caches::<FollowedPeaks>()
}

/// Carries the air for one round. While rounds are skipped, it goes as far as it can without crossing a watched level.
fn disperse(
    mut cx: Context,
    places: Query<&Air>,
    airways: ResMut<Airways>,
    mut solutions: ResMut<Solutions>,
    airflow: Res<Airflow>,
    gases: Res<Gases>,
    peaks: Res<FollowedPeaks>,
    mut changed: Local<Vec<usize>>,
) {
    let airways = airways.into_inner();
    if cx.is_skipping() {
        let media = solutions.media(&airflow, &airways.nodes, &gases, cx.rules);
        let passed = airways.transport.coast(&mut media.list, cx.span());
        cx.cut_skip(passed);
    } else {
        airways.renew_draws(&mut cx);
        changed.clear();
        airways.loads.changed.drain(|place| changed.push(place));
        let loaded = changed.len();
        airways.altered.drain(|place| changed.push(place));
        let layout: &Layout = airflow.layout();
        let is_dormant =
            |place: &usize| airways.node(*place).is_none() && layout.room(*place).is_some();
        let fouled: Vec<usize> = changed.iter().copied().filter(is_dormant).collect();
        let is_routed = airways
            .routed
            .as_ref()
            .is_some_and(|routed| routed.is_same(&airflow));
        let reroutes =
            !is_routed || !fouled.is_empty() || airways.transport.tracers() != gases.count() + 1;
        if reroutes {
            airways.reroute(&mut cx, fouled, &airflow, &gases, &peaks);
        }
        for (at, &place) in changed.iter().enumerate() {
            let Some(node) = airways.node(place) else {
                continue;
            };
            if at < loaded {
                airways.take_up_loads(place, node, &airflow, cx.rules.round);
            } else {
                airways.take_up_air(
                    node,
                    places
                        .get(cx.entity(Kind::Place, place))
                        .unwrap_or(&Air::default()),
                );
            }
        }
        let media = solutions.media(&airflow, &airways.nodes, &gases, cx.rules);
        if reroutes {
            airways.transport.route(&media.of_tracer);
        }
        airways.transport.step(&mut media.list);
        for at in 0..airways.transport.crossed().len() {
            airways.announce_level(airways.nodes[airways.transport.crossed()[at]], &mut cx);
        }
    }
    airways.advances += 1;
    if !airways.transport.is_idle() {
        cx.keep_running(0);
    }
}
