//! Where each room's air would end up if nothing changed.

use bevy_ecs::prelude::*;
use blackdamp_flow::Transport;
use blackdamp_flow::{Factors, steady};
use blackdamp_scenario::{AirClass, Round, limits};

use super::{Airflow, Airways};
use crate::{Dungeon, SLACK};

/// In a larger dungeon, following a dose from every room would take too long.
const MOST_FOLLOWED: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// What those in the room are using.
    pub demand_cfm: f64,
    pub steady_oxygen: f64,
    /// The exchange with the outside that would air it as well as all its vents together do.
    pub purging_cfm: f64,
    /// The further exchange with the outside that would keep its air from going stale.
    pub lacking_cfm: f64,
    /// How long a full dose of a light gas, released here alone, takes to become safe here.
    pub gas_clears: Option<Round>,
}

pub(crate) fn outlook(world: &World) -> Vec<Outlook> {
    let (dungeon, airflow) = (world.resource::<Dungeon>(), world.resource::<Airflow>());
    let sources = &world.resource::<Airways>().transport.tracers[0].sources;
    let (mut media, count) = ([airflow.media[0].clone()], dungeon.outside());
    let factors = Factors::new(media[0].rates());
    let uncapped = factors.solve(sources);
    let used = steady::capped(media[0].rates(), sources, &uncapped);
    let (safe, mut transport) = (dungeon.rules.gas_safe + SLACK, Transport::default());
    let rooms = factors.purging_rates().into_iter().enumerate().map(|(room, rate)| {
        let (volume_ft3, sealed) =
            (airflow.drivers.rooms[room].volume_ft3, airflow.rooms[room].class == AirClass::Sealed);
        let rounds = if count <= MOST_FOLLOWED {
            transport.reset(1, count);
            (transport.tracers[0].values[room], transport.tracers[0].bands[room]) = (0.5, [0.5 * safe, 1.0]);
            transport.coast(&mut media, limits::ROUNDS, &mut |_| false) + 1
        } else {
            (-libm::log(safe) / rate).ceil() as Round
        };
        let untouched = sealed && used[room] == 0.0;
        Outlook {
            demand_cfm: sources[room] * volume_ft3,
            steady_oxygen: if untouched { dungeon.rooms[room].oxygen } else { 1.0 - used[room] },
            purging_cfm: if sealed { 0.0 } else { rate * volume_ft3 },
            lacking_cfm: (uncapped[room] / (1.0 - dungeon.rules.stale_at).max(SLACK) - 1.0).max(0.0)
                * rate
                * volume_ft3,
            gas_clears: (rounds <= limits::ROUNDS).then_some(rounds),
        }
    });
    rooms.collect()
}
