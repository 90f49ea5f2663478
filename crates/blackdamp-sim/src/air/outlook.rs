//! Where each room's air would end up if nothing changed.

use bevy_ecs::prelude::*;
use blackdamp_flow::{Factors, clearing_times, steady};
use blackdamp_scenario::{AirClass, Round, Rulebook, limits};

use super::media::{self, Behaviour};
use super::{Air, Airflow, Airways};
use crate::engine::{Kind, Roster, SLACK};

/// Where a room's air would end up if nothing changed.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// What those in the room are using.
    pub demand_cfm: f64,
    /// Where its oxygen would settle.
    pub steady_oxygen: f64,
    /// The exchange with the outside that would air it as well as all its vents together do.
    pub purging_cfm: f64,
    /// The further exchange with the outside that would keep its air from going stale.
    pub lacking_cfm: f64,
    /// How long a full dose of a light gas, released here alone, takes to become safe here for good.
    pub gas_clears: Option<Round>,
}

/// Each room that is there, with its id.
pub(crate) fn outlook(world: &World, roster: &Roster, rules: &Rulebook) -> Vec<(usize, Outlook)> {
    let (airflow, airways) = (world.resource::<Airflow>(), world.resource::<Airways>());
    let places: Vec<usize> = airflow.layout().rooms().map(|(place, _)| place).collect();
    let demand_cfm = |place: usize| airways.loads.on(place).oxygen_cfm.get();
    let sources: Vec<f64> = places
        .iter()
        .map(|&place| demand_cfm(place) / airflow.volume_ft3(place))
        .collect();
    let rates = media::rates(airflow, &places, Behaviour::default(), rules, 1);
    let factors = Factors::new(&rates);
    let uncapped = factors.solve(&sources);
    let used = steady::capped(&rates, &sources, &uncapped);
    let gas_clears = clearing_times(&rates, &factors, rules.gas_safe + SLACK, limits::MINUTES);
    let rooms =
        places
            .iter()
            .zip(factors.purging_rates())
            .enumerate()
            .map(|(node, (&place, rate))| {
                let volume_ft3 = airflow.volume_ft3(place);
                let sealed = airflow.rooms[place].class == AirClass::Sealed;
                let untouched = world
                    .get::<Air>(roster.get(Kind::Place, place))
                    .filter(|_| sealed && used[node] == 0.0);
                let shortfall = (uncapped[node] / (1.0 - rules.stale_at).max(SLACK) - 1.0).max(0.0);
                let outlook = Outlook {
                    demand_cfm: demand_cfm(place),
                    steady_oxygen: untouched.map_or(1.0 - used[node], |air| air.oxygen),
                    purging_cfm: if sealed { 0.0 } else { rate * volume_ft3 },
                    lacking_cfm: shortfall * rate * volume_ft3,
                    gas_clears: gas_clears[node].map(|minutes| minutes * rules.round.minute()),
                };
                (place, outlook)
            });
    rooms.collect()
}
