//! The layer's growth and clearing (S2, S5). These systems cover any span of rounds, so they also coast.

use bevy_ecs::prelude::*;
use blackdamp_scenario::{AirClass, Round, SealedSmoke};

use super::{Settling, Smoke, depth_at};
use crate::air::{Airflow, Room, RoomFlow};
use crate::dungeon::SPAWNED;
use crate::{Chronicle, Dungeon, Luck, Rolled, Rule, SLACK, Subject, What};

pub(crate) fn stack(
    mut rooms: Query<(&Room, &mut Smoke, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    for (room, mut smoke, mut luck) in &mut rooms {
        if smoke.feed_ft == 0.0 {
            smoke.lingers = None;
            continue;
        }
        let (height_ft, feed_ft, rounds) = (dungeon.height_ft(room.index), smoke.feed_ft, chronicle.span as f64);
        if smoke.depth_ft >= height_ft && chronicle.span > 1 {
            // In a full room each round's smoke pushes out as much as it adds.
            smoke.density = 1.0 - (1.0 - smoke.density) * libm::pow(height_ft / (height_ft + feed_ft), rounds);
        } else if chronicle.span > 0 {
            smoke.mix_in(feed_ft * rounds, 1.0);
        }
        let Smoke { lingers, settling, .. } = &mut *smoke;
        let lingers = lingers.get_or_insert_with(|| roll_lingering(&mut luck, &dungeon, &mut chronicle));
        settling.put_off(chronicle.now, lingers, dungeon.rules.smoke_settles.range().0);
    }
}

fn roll_lingering(luck: &mut Luck, dungeon: &Dungeon, chronicle: &mut Chronicle) -> Rolled<Round> {
    chronicle.roll_ahead(|chronicle| luck.time(chronicle, Rule::Settling, &dungeon.rules.smoke_settles))
}

fn settles(flow: &RoomFlow, dungeon: &Dungeon) -> bool {
    flow.smoke_settles && !(flow.class == AirClass::Sealed && dungeon.rules.sealed_smoke == SealedSmoke::Stays)
}

pub(crate) fn thin(
    mut rooms: Query<(&Room, &mut Smoke)>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    chronicle: Res<Chronicle>,
) {
    for (room, mut smoke) in rooms.iter_mut().filter(|(_, smoke)| smoke.depth_ft > 0.0) {
        // What a full room could not pass on is lost into the rock.
        smoke.depth_ft = smoke.depth_ft.min(dungeon.height_ft(room.index));
        smoke.deepest_ft = smoke.deepest_ft.max(smoke.depth_ft);
        if smoke.feed_ft > 0.0 {
            continue;
        }
        let flow = &airflow.rooms[room.index];
        smoke.density *= libm::exp(-flow.changes * chronicle.span as f64);
        let bearable = smoke.density <= dungeon.rules.smoke_bearable + SLACK;
        if bearable || (settles(flow, &dungeon) && chronicle.now >= smoke.settling.not_before(chronicle.now)) {
            (smoke.depth_ft, smoke.density, smoke.settling) = (0.0, 0.0, Settling::default());
        }
    }
}

/// Tells when smoke reaches a standing human's head, and when it goes.
pub(crate) fn judge(mut rooms: Query<(&Room, &mut Smoke)>, dungeon: Res<Dungeon>, mut chronicle: ResMut<Chronicle>) {
    for (room, mut smoke) in &mut rooms {
        let present = smoke.depth_ft > 0.0 || smoke.choking;
        if !present && smoke.gone {
            continue;
        }
        let reaches = smoke.reaches(dungeon.rules.standing_head, dungeon.height_ft(room.index));
        let noticeable = present && (reaches || smoke.feed_ft > 0.0 || smoke.noticeable.is_on());
        let (at_heads, noticed) =
            (smoke.at_heads.update(reaches, &chronicle), smoke.noticeable.update(noticeable, &chronicle));
        smoke.gone = !(smoke.at_heads.is_on() || smoke.noticeable.is_on());
        let what = match (at_heads, noticed) {
            (Some(true), _) => What::SmokeArrived,
            (_, Some(false)) if !smoke.at_heads.is_on() => What::SmokeCleared,
            (Some(false), _) if present => What::SmokeLifted,
            (Some(false), _) => What::SmokeCleared,
            _ => continue,
        };
        chronicle.note(Subject::Room(room.index), what);
    }
}

pub(crate) fn plan(
    rooms: Query<(&Room, &Smoke)>,
    dungeon: Res<Dungeon>,
    airflow: Res<Airflow>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (rules, now) = (&dungeon.rules, chronicle.now);
    for (room, smoke) in rooms.iter().filter(|(_, smoke)| smoke.depth_ft > 0.0 || smoke.feed_ft > 0.0) {
        let (flow, height_ft) = (&airflow.rooms[room.index], dungeon.height_ft(room.index));
        if smoke.feed_ft > 0.0 {
            chronicle.need(smoke.reaches_by(depth_at(rules.standing_head, height_ft), now));
            chronicle.need(smoke.reaches_by(height_ft, now));
            continue;
        }
        if settles(flow, &dungeon) {
            chronicle.need(smoke.settling.not_before(now));
        }
        let rounds = libm::log(smoke.density / (rules.smoke_bearable + SLACK)) / flow.changes;
        chronicle.need(now.saturating_add(rounds as Round));
    }
}

/// The action `FillWithSmoke`.
pub(crate) fn fill(
    In(room): In<usize>,
    mut rooms: Query<(&mut Smoke, &mut Luck)>,
    dungeon: Res<Dungeon>,
    mut chronicle: ResMut<Chronicle>,
) {
    let (mut smoke, mut luck) = rooms.get_mut(dungeon.place_entities[room]).expect(SPAWNED);
    let height_ft = dungeon.height_ft(room);
    (smoke.depth_ft, smoke.deepest_ft, smoke.density) = (height_ft, height_ft, 1.0);
    let lingers = roll_lingering(&mut luck, &dungeon, &mut chronicle);
    smoke.settling.put_off(chronicle.now, &lingers, dungeon.rules.smoke_settles.range().0);
}
