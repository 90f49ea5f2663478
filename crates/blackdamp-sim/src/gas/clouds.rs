//! Magical clouds: fixed volumes that are never diluted (G9).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{AirClass, VentState, fold};

use crate::air::{Air, Airflow, Vent};
use crate::creature::{Breathing, Creature};
use crate::dungeon::SPAWNED;
use crate::paths::{Onward, Paths};
use crate::{Chronicle, Dungeon, Luck, Rule, SLACK, Subject, What};

struct Cloud {
    kind: usize,
    gas: usize,
    room: usize,
    rounds_left: f64,
    /// Roomfuls of air that have passed since it last moved.
    drift: f64,
    /// Whether it catches each creature that it has met, in a room that it does not fill.
    catches: foldhash::HashMap<(usize, usize), bool>,
    /// The `who` that the caster named, and the room in which that holds.
    aimed_at: Option<(usize, usize)>,
}

#[derive(Resource, Default)]
pub(crate) struct Clouds {
    clouds: Vec<Cloud>,
    /// The rooms that clouds were in when they were last placed.
    rooms: Vec<usize>,
}

/// Whether a cloud can pass: an open passage or door.
fn is_doorway(vent: &Vent, dungeon: &Dungeon) -> bool {
    vent.state == VentState::Open && vent.opening(dungeon).is_some_and(|opening| !opening.is_shaft)
}

/// The action `Cast`.
pub(crate) fn cast(
    In((kind, room, level, who)): In<(usize, usize, u32, Option<usize>)>,
    dungeon: Res<Dungeon>,
    mut clouds: ResMut<Clouds>,
    mut chronicle: ResMut<Chronicle>,
) {
    let spec = &dungeon.rules.clouds[kind];
    let gas =
        dungeon.gases.iter().position(|gas| fold(&gas.name) == fold(&spec.gas)).expect("checking adds a cloud's gas");
    let rounds_left = spec.lasts as f64 + spec.per_level as f64 * f64::from(level);
    let aimed_at = who.map(|set| (set, room));
    clouds.clouds.push(Cloud { kind, gas, room, rounds_left, drift: 0.0, catches: Default::default(), aimed_at });
    chronicle.tell(Subject::Room(room), What::CloudFormed { cloud: kind });
}

/// Marks the rooms that each cloud is in, and the creatures that it catches.
pub(crate) fn place(
    mut clouds: ResMut<Clouds>,
    mut places: Query<&mut Air>,
    mut creatures: Query<(&Creature, &mut Breathing, &mut Luck)>,
    vents: Query<&Vent>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
    mut paths: Local<Paths>,
) {
    let Clouds { clouds, rooms } = &mut *clouds;
    if clouds.is_empty() && rooms.is_empty() {
        return;
    }
    rooms.drain(..).for_each(|room| places.get_mut(dungeon.place_entities[room]).expect(SPAWNED).clouds = 0);
    creatures.iter_mut().for_each(|(_, mut breathing, _)| breathing.clouds = 0);
    for cloud in clouds {
        let mut left_ft3 = dungeon.rules.clouds[cloud.kind].volume;
        let mut shares = foldhash::HashMap::default();
        let open = |vent: usize| is_doorway(vents.get(dungeon.vent_entities[vent]).expect(SPAWNED), &dungeon);
        paths.search(&dungeon, &[cloud.room], open, |reached| {
            let Some(room) = dungeon.rooms.get(reached.place) else { return Onward::Around };
            shares.insert(reached.place, left_ft3 / room.shape.volume_ft3);
            places.get_mut(dungeon.place_entities[reached.place]).expect(SPAWNED).clouds |= 1 << cloud.gas;
            rooms.push(reached.place);
            left_ft3 -= room.shape.volume_ft3;
            if left_ft3 > SLACK { Onward::Through } else { Onward::Stop }
        });
        for (creature, mut breathing, mut luck) in &mut creatures {
            let Some(&share) = shares.get(&creature.place) else { continue };
            let by_chance = || match cloud.aimed_at.filter(|aim| aim.1 == creature.place) {
                Some((set, _)) => dungeon.sets[set].binary_search(&creature.index).is_ok(),
                None => luck.chance(&mut chronicle, Rule::Cloud, share),
            };
            if share >= 1.0 || *cloud.catches.entry((creature.index, creature.place)).or_insert_with(by_chance) {
                breathing.clouds |= 1 << cloud.gas;
            }
        }
    }
}

/// Ages each cloud, and moves it downwind.
pub(crate) fn drift(
    mut clouds: ResMut<Clouds>,
    vents: Query<&Vent>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut chronicle: ResMut<Chronicle>,
) {
    clouds.clouds.retain_mut(|cloud| {
        let (room, flow) = (cloud.room, &airflow.rooms[cloud.room]);
        cloud.rounds_left -= if flow.class == AirClass::Good { 1.0 / dungeon.rules.cloud_in_good_air } else { 1.0 };
        cloud.drift += flow.inflow_cfm / dungeon.rooms[room].shape.volume_ft3;
        let doorways = dungeon
            .vents_of(room)
            .iter()
            .filter(|&&vent| is_doorway(vents.get(dungeon.vent_entities[vent]).expect(SPAWNED), &dungeon));
        let draughts = doorways.map(|&vent| airflow.vents[vent].downwind(dungeon.vents[vent].ends()));
        let leaving = draughts.filter(|&(from, _, cfm)| from == room && cfm >= dungeon.rules.least_flow);
        let downwind = leaving.min_by(|a, b| b.2.total_cmp(&a.2)).filter(|_| cloud.drift >= 1.0 - SLACK);
        let gone = cloud.rounds_left <= SLACK || downwind.is_some_and(|(_, to, _)| to == dungeon.outside());
        if gone {
            chronicle.tell(Subject::Room(room), What::CloudEnded { cloud: cloud.kind });
        } else if let Some((_, to, _)) = downwind {
            (cloud.room, cloud.drift) = (to, (cloud.drift - 1.0).clamp(0.0, 1.0));
            chronicle.tell(Subject::Room(to), What::CloudDrifted { cloud: cloud.kind });
        }
        chronicle.unsettled |= gone || downwind.is_some();
        !gone
    });
}

pub(crate) fn plan(clouds: Res<Clouds>, mut chronicle: ResMut<Chronicle>) {
    if !clouds.clouds.is_empty() {
        chronicle.stir();
    }
}
