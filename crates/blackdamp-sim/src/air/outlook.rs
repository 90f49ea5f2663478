//! Where each room's air would end up if nothing changed.

use bevy_ecs::prelude::*;
use blackdamp_flow::{Factors, clearing_times, steady};
use blackdamp_scenario::{AirClass, Round, limits};

use super::{Airflow, Airways};
use crate::{Dungeon, SLACK};

#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// What those in the room are using.
    pub demand_cfm: f64,
    pub steady_oxygen: f64,
    /// The exchange with the outside that would air it as well as all its vents together do.
    pub purging_cfm: f64,
    /// The further exchange with the outside that would keep its air from going stale.
    pub lacking_cfm: f64,
    /// How long a full dose of a light gas, released here alone, takes to become safe here for good.
    pub gas_clears: Option<Round>,
}

pub(crate) fn outlook(world: &World) -> Vec<Outlook> {
    let (dungeon, airflow) = (world.resource::<Dungeon>(), world.resource::<Airflow>());
    let sources = &world.resource::<Airways>().transport.tracers[0].sources;
    let rates = airflow.media[0].rates();
    let factors = Factors::new(rates);
    let uncapped = factors.solve(sources);
    let used = steady::capped(rates, sources, &uncapped);
    let gas_clears = clearing_times(rates, &factors, dungeon.rules.gas_safe + SLACK, limits::ROUNDS);
    let rooms = factors.purging_rates().into_iter().enumerate().map(|(room, rate)| {
        let (volume_ft3, sealed) =
            (airflow.drivers.rooms[room].volume_ft3, airflow.rooms[room].class == AirClass::Sealed);
        let untouched = sealed && used[room] == 0.0;
        Outlook {
            demand_cfm: sources[room] * volume_ft3,
            steady_oxygen: if untouched { dungeon.rooms[room].oxygen } else { 1.0 - used[room] },
            purging_cfm: if sealed { 0.0 } else { rate * volume_ft3 },
            lacking_cfm: (uncapped[room] / (1.0 - dungeon.rules.stale_at).max(SLACK) - 1.0).max(0.0)
                * rate
                * volume_ft3,
            gas_clears: gas_clears[room],
        }
    });
    rooms.collect()
}
