//! Making smoke, and dividing it between the layer and the draught (S1, S3).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{AirClass, ByClass};

use super::Smoke;
use super::ways::KnownWays;
use crate::air::Airflow;
use crate::engine::{Change, Context, IdSet, Kind, Location, RuleDef, SLACK};
use crate::fire::{self, Fire};
use crate::place::Place;

/// Less than this, going round a loop, has died away.
const WISP_FT3: f64 = 1e-12;

/// Cubic feet of smoke in a minute, from small fires and from large ones.
type BySize = [f64; 2];

/// The smoke that is on the move.
#[derive(Resource, Clone, Default)]
struct Plume {
    /// What the draught brings to each room in the next minute, in order of room.
    arriving: Vec<(usize, BySize)>,
    /// The rooms that had any made or brought in the last minute.
    fed: Vec<usize>,
}

/// An amount of smoke for a few of the places.
#[derive(Default)]
struct Amounts {
    ft3: Vec<BySize>,
}

impl Amounts {
    fn at(&mut self, place: usize) -> &mut BySize {
        if self.ft3.len() <= place {
            self.ft3.resize(place + 1, [0.0; 2]);
        }
        &mut self.ft3[place]
    }

    fn take(&mut self, place: usize) -> BySize {
        std::mem::take(self.at(place))
    }
}

/// Scratch space, which is left empty.
#[derive(Default)]
struct Scratch {
    made: Amounts,
    sent: Amounts,
    places: IdSet,
    receivers: IdSet,
    arrived: Vec<(usize, BySize)>,
}

fn stays(table: &ByClass, class: AirClass) -> f64 {
    match class {
        AirClass::Sealed => table.sealed.0,
        AirClass::Stagnant => table.stagnant.0,
        AirClass::Connected => table.connected.0,
        AirClass::Moderate => table.moderate.0,
        AirClass::Good => table.good.0,
    }
}

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::World, carry)
        .on(&[Change::Fire])
        .hears(&[Change::Airflow, Change::RoomEdited])
        .once_a_minute()
        .keeps::<Place, Smoke>()
        .keeps_resource::<Plume>()
        .caches::<KnownWays>()
}

fn carry(
    mut cx: Context,
    fires: Query<(&Fire, Location)>,
    mut rooms: Query<&mut Smoke>,
    airflow: Res<Airflow>,
    mut ways: ResMut<KnownWays>,
    plume: ResMut<Plume>,
    mut scratch: Local<Scratch>,
) {
    let (rules, layout, plume) = (cx.rules, airflow.layout(), plume.into_inner());
    let now = cx.now;
    let Scratch {
        made,
        sent,
        places,
        receivers,
        arrived,
    } = &mut *scratch;
    for (fire, location) in fires
        .iter_many(cx.roster.all(Kind::Fire))
        .flatten()
        .filter(|(fire, _)| fire.smoky && (fire.lit || fire.is_smouldering(now)))
    {
        if !fire.lit {
            cx.wake_next_round(0);
        }
        let (place, ft3) = (
            cx.place(location),
            rules.smoke_per_fire * fire::size(fire.kind, &rules.smoke_of_flames),
        );
        if ft3 > 0.0 {
            made.at(place)[usize::from(fire::is_large(fire.kind))] += ft3;
            places.insert(place);
        }
    }
    std::mem::swap(arrived, &mut plume.arriving);
    plume.arriving.clear();
    plume
        .fed
        .drain(..)
        .chain(arrived.iter().map(|arrival| arrival.0))
        .for_each(|place| places.insert(place));
    if places.is_empty() {
        return;
    }
    let ways = ways.under(&airflow, rules);
    let mut arrivals = arrived.iter().peekable();
    places.drain(|place| {
        let made_ft3 = made.take(place);
        let arriving_ft3 = arrivals
            .next_if(|arrival| arrival.0 == place)
            .map_or([0.0; 2], |arrival| arrival.1);
        let (Some(room), Ok(mut smoke)) = (
            layout.room(place),
            rooms.get_mut(cx.entity(Kind::Place, place)),
        ) else {
            return;
        };
        let (flow, downwind) = (&airflow.rooms[place], ways.downwind.of(place));
        let choking = flow.inflow_cfm > 0.0
            && arriving_ft3[0] + arriving_ft3[1] > rules.choking_share * flow.inflow_cfm + SLACK;
        let mut feed_ft = 0.0;
        for (size, table) in [&rules.small_smoke_stays, &rules.large_smoke_stays]
            .into_iter()
            .enumerate()
        {
            let ft3 = made_ft3[size] + arriving_ft3[size];
            if ft3 > 0.0 {
                let kept_ft3 = if downwind.is_empty() {
                    ft3
                } else {
                    ft3 * stays(table, flow.class)
                };
                feed_ft += kept_ft3 / room.shape.floor_ft2;
                for &(to, share) in downwind.iter().filter(|(to, _)| *to != layout.outside) {
                    sent.at(to)[size] += (ft3 - kept_ft3) * share;
                    receivers.insert(to);
                }
            }
        }
        if (made_ft3, arriving_ft3) != Default::default() {
            plume.fed.push(place);
        }
        if (choking, feed_ft) != (smoke.choking, smoke.feed_ft) {
            smoke.choking = choking;
            smoke.feed_ft = feed_ft;
            cx.notify(Change::Smoke, place);
        }
    });
    receivers.drain(|place| {
        let ft3 = sent
            .take(place)
            .map(|ft3| if ft3 < WISP_FT3 { 0.0 } else { ft3 });
        plume
            .arriving
            .extend((ft3 != [0.0; 2]).then_some((place, ft3)));
    });
    let is_steady = |(old, new): (&(usize, BySize), &(usize, BySize))| {
        old.0 == new.0
            && old
                .1
                .iter()
                .zip(new.1)
                .all(|(old, new)| (new - old).abs() <= 1e-14 * old)
    };
    if arrived.len() != plume.arriving.len() || !arrived.iter().zip(&plume.arriving).all(is_steady)
    {
        cx.wake_next_round(0);
    }
    cx.listen(0);
}
