//! The state at one time, as plain data in the scenario's order.

use bevy_ecs::prelude::*;
use blackdamp_scenario::{AirClass, Round, VentState};

use crate::air::{Air, Airflow, Room, Rubble, Vent, Weather};
use crate::creature::fleeing::may_flee;
use crate::creature::poison::Poisoning;
use crate::creature::{Ability, Body, Breathing, Condition, Creature};
use crate::dungeon::SPAWNED;
use crate::fire::Fire;
use crate::hazard::Hazards;
use crate::smoke::Smoke;
use crate::water::Water;
use crate::{Chronicle, Dungeon};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub round: Round,
    pub rooms: Vec<RoomState>,
    pub vents: Vec<VentStatus>,
    pub fires: Vec<Fire>,
    pub creatures: Vec<CreatureState>,
    pub weather: Weather,
    /// How far one can see outside, if not as far as ever.
    pub sight_ft: Option<f64>,
    /// Of snow and mud at the mouths.
    pub drift_ft: f64,
}

#[derive(Clone, Debug)]
pub struct RoomState {
    pub oxygen: f64,
    pub spent: bool,
    pub smoke_depth_ft: f64,
    pub smoke_density: f64,
    pub choking: bool,
    /// Of each gas. A magical cloud counts as 1.
    pub strengths: Vec<f64>,
    pub class: AirClass,
    pub water_depth_ft: f64,
    /// Through fog or smoke.
    pub sight_ft: Option<f64>,
    pub temperature: f64,
}

#[derive(Clone, Debug)]
pub struct VentStatus {
    /// One way, positive from `from` to `to`.
    pub cfm: f64,
    pub state: VentState,
    pub crawlway: bool,
    pub rubble_ft: f64,
}

#[derive(Clone, Debug)]
pub struct CreatureState {
    pub place: usize,
    pub hp: i32,
    pub full_hp: i32,
    pub con: i32,
    pub condition: Condition,
    pub head_ft: f64,
    /// The fresh air that it is using.
    pub air_cfm: f64,
    pub in_fresh_air: bool,
    /// It is alive, and no way that it could take leads outside.
    pub trapped: bool,
    /// It, or whoever carries it, is able and willing to run from bad air.
    pub can_flee: bool,
    /// It is alive but poisoned: by this gas, and it will die at this time.
    pub poisoned: Option<(usize, Round)>,
    /// What hazards have left it with.
    pub afflictions: Vec<String>,
}

impl CreatureState {
    pub fn is_alive(&self) -> bool {
        self.condition != Condition::Dead
    }
}

fn part<C: Component>(world: &World, entity: Entity) -> &C {
    world.get(entity).expect(SPAWNED)
}

impl Snapshot {
    /// Reads a world in which a scenario has been spawned.
    pub fn of(world: &World) -> Self {
        world.resource::<Chronicle>().influence.observe(|| Self::read(world))
    }

    fn read(world: &World) -> Self {
        let (dungeon, airflow) = (world.resource::<Dungeon>(), world.resource::<Airflow>());
        let hazards = world.resource::<Hazards>();
        let rooms = dungeon.place_entities.iter().zip(&airflow.rooms).take(dungeon.outside()).map(|(&entity, flow)| {
            let (room, air, smoke) =
                (part::<Room>(world, entity), part::<Air>(world, entity), part::<Smoke>(world, entity));
            let strength =
                |gas: usize| (air.gases[gas].share / dungeon.gases[gas].dose).max((air.clouds >> gas & 1) as f64);
            RoomState {
                oxygen: air.oxygen,
                spent: air.spent,
                smoke_depth_ft: smoke.depth_ft,
                smoke_density: if smoke.depth_ft > 0.0 { smoke.density } else { 0.0 },
                choking: smoke.choking,
                strengths: (0..air.gases.len()).map(strength).collect(),
                class: flow.class,
                water_depth_ft: part::<Water>(world, entity).depth_ft,
                sight_ft: (smoke
                    .at_heads
                    .is_on()
                    .then_some(dungeon.rules.smoke_sight)
                    .into_iter()
                    .chain(hazards.sight_ft(room.index)))
                .reduce(f64::min),
                temperature: room.temperature,
            }
        });
        let vents = dungeon.vent_entities.iter().zip(&airflow.vents).map(|(&entity, flow)| {
            let (vent, rubble) = (part::<Vent>(world, entity), part::<Rubble>(world, entity));
            VentStatus { cfm: flow.cfm, state: vent.state, crawlway: vent.crawlway, rubble_ft: rubble.loose_ft }
        });
        Self {
            round: world.resource::<Chronicle>().now,
            rooms: rooms.collect(),
            vents: vents.collect(),
            fires: dungeon.fire_entities.iter().map(|&entity| part::<Fire>(world, entity).clone()).collect(),
            creatures: creatures(world),
            weather: *world.resource(),
            sight_ft: hazards.sight_ft(dungeon.outside()),
            drift_ft: hazards.drift_ft,
        }
    }
}

/// For each place, whether a creature of this height could get outside from it.
pub fn ways_out(world: &World, height_ft: f64) -> Vec<bool> {
    let dungeon = world.resource::<Dungeon>();
    let vents = dungeon.vent_entities.iter().map(|&entity| part::<Vent>(world, entity));
    let open = vents.filter(|vent| vent.admits(dungeon, height_ft)).map(|vent| dungeon.vents[vent.index].ends());
    let group = blackdamp_flow::graph::groups(dungeon.outside() + 1, open.map(|[a, b]| (a, b)));
    group.iter().map(|&label| label == group[dungeon.outside()]).collect()
}

pub(crate) fn creatures(world: &World) -> Vec<CreatureState> {
    world.resource::<Chronicle>().influence.observe(|| read_creatures(world))
}

fn read_creatures(world: &World) -> Vec<CreatureState> {
    let dungeon = world.resource::<Dungeon>();
    let hazards = world.resource::<Hazards>();
    let mut free: foldhash::HashMap<u64, Vec<bool>> = foldhash::HashMap::default();
    let state = |&entity: &Entity| {
        let (creature, body) = (part::<Creature>(world, entity), part::<Body>(world, entity));
        let carrier = creature.bearer.map_or(entity, |bearer| dungeon.creature_entities[bearer]);
        let walker = part::<Creature>(world, carrier);
        let alive = body.is_alive();
        let mut can_leave = || {
            free.entry(walker.height_ft.to_bits()).or_insert_with(|| ways_out(world, walker.height_ft))[creature.place]
        };
        CreatureState {
            place: creature.place,
            hp: body.hp(),
            full_hp: *body.full_hp,
            con: body.score(Ability::Con),
            condition: body.condition,
            head_ft: creature.head_ft(body, dungeon),
            air_cfm: creature.air_cfm(body, &dungeon.rules),
            in_fresh_air: alive && (!creature.breathes() || part::<Breathing>(world, entity).fresh_since.is_some()),
            trapped: alive && !can_leave(),
            can_flee: alive && may_flee(walker, part(world, carrier), dungeon),
            afflictions: hazards.afflictions(creature.index),
            poisoned: if alive { part::<Poisoning>(world, entity).prognosis() } else { None },
        }
    };
    dungeon.creature_entities.iter().map(state).collect()
}
