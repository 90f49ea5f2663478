//! Where each room's air would end up if nothing changed.

use bevy_ecs::prelude::*;
use blackdamp_flow::{Factors, clearing_times, steady};
use blackdamp_scenario::{AirClass, Round, Rulebook, limits};

use super::cells::Cells;
use super::classes::least_connected_changes;
use super::media::{self, Losses};
use super::promise::Crowds;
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
    /// How long a full dose of a harmful gas as dense as air, released here alone, takes to become safe here for good, at the most.
    pub gas_clears: Option<Round>,
}

/// Each room that is there, with its id.
pub(crate) fn outlook(world: &World, roster: &Roster, rules: &Rulebook) -> Vec<(usize, Outlook)> {
    let (airflow, airways) = (world.resource::<Airflow>(), world.resource::<Airways>());
    let places: Vec<usize> = airflow.layout().rooms().map(|(place, _)| place).collect();
    let (loads, cells) = (
        &airways.loads,
        Cells::default()
            .grown(&places, airflow, rules)
            .unwrap_or_default(),
    );
    let demand_cfm =
        |place: usize| loads.on(place).oxygen_cfm.get() + loads.on(place).breath_cfm.get();
    let crowds = Crowds::count(places.iter().copied(), loads, airflow);
    let source =
        |place: usize| crowds.oxygen_cfm(place, loads, airflow, rules) / airflow.volume_ft3(place);
    let sources: Vec<f64> = (0..cells.len())
        .map(|node| cells.place(node).map_or(0.0, source))
        .collect();
    let rates = media::rates(airflow, &cells, Losses::default(), rules, 1);
    let factors = Factors::new(&rates);
    let uncapped = factors.solve(&sources);
    let used = steady::capped(&rates, &sources, &uncapped);
    let promised = airflow.any_connected.then(|| {
        let losses = Losses {
            promised_changes: least_connected_changes(rules),
            ..Losses::default()
        };
        let rates = media::rates(airflow, &cells, losses, rules, 1);
        (Factors::new(&rates), rates)
    });
    let (gas_factors, gas_rates) = promised
        .as_ref()
        .map_or((&factors, &rates), |(factors, rates)| (factors, rates));
    let gas_clears = clearing_times(
        gas_rates,
        gas_factors,
        rules.gas_safe + SLACK,
        limits::MINUTES,
    );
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
