//! The order of a round, and of everything else that runs.
//!
//! - [`Round`] holds every rule, and always means exactly one round.
//! - `Settle` works out what follows at once from an event, so that the state at a time includes it.
//! - `Plan` asks each rule when it next needs a round: at a time, or when a room's air crosses a level.
//! - `Coast` advances only the continuous quantities up to that round.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::ScheduleSystem;
use blackdamp_scenario::Scenario;

use crate::agenda::{self, Agenda};
use crate::air::{Airflow, Airways, Weather, airflow, oxygen, transport};
use crate::creature::{
    breath, breathing, choking, digging, fleeing, fumes, odours, poison, rescue, suffocation, walking,
};
use crate::gas::{self, Catalogue, clouds, corrosion, explosion, sinking};
use crate::needs::Needs;
use crate::smoke::{carry, layer, spill};
use crate::{Chronicle, Dungeon, Rule, Subject, fire};

/// The schedule that runs one round.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Round;

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Settle;

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plan;

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Coast;

/// The phases of a [`Round`], in order. Add a system after one and before the next; an ambiguous order is an error.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// The clock advances, and creatures move, dig and flee.
    Act,
    /// The draughts are solved, if anything that drives them changed.
    Airflow,
    /// Creatures and fires draw oxygen, and sources give off gas.
    Consume,
    /// Layers of smoke stack, spill and thin.
    Smoke,
    /// Oxygen and gases are carried for one round.
    Disperse,
    /// Flames go out, or set off gas.
    Burn,
    /// Creatures notice, roll, suffer and recover.
    Check,
    /// The events that are now due take effect.
    Events,
}

type Systems = Vec<ScheduleConfigs<ScheduleSystem>>;

/// Those of the systems whose conditions hold, in order.
macro_rules! systems {
    ($($system:path $(| $needed:expr)?),* $(,)?) => {{
        let mut systems = Systems::new();
        $(if [$($needed)?].iter().all(|&needed: &bool| needed) {
            systems.push($system.into_configs());
        })*
        systems
    }};
}

#[rustfmt::skip]
fn round(needs: Needs) -> [(Phase, Systems); 8] {
    [
        (Phase::Act, systems![
            transport::begin_round,
            fleeing::flee | needs.fleeing,
            digging::dig | needs.digging,
            rescue::rescue | needs.rescue,
            walking::walk | needs.walking,
            walking::follow_bearers | needs.carrying,
            fire::follow_bearers | needs.carried_fires,
        ]),
        (Phase::Airflow, systems![
            airflow::solve | needs.changes,
        ]),
        (Phase::Consume, systems![
            oxygen::breathe | needs.creatures,
            fire::consume | needs.fires,
            gas::seep | needs.sources,
        ]),
        (Phase::Smoke, systems![
            carry::carry | needs.smoke,
            layer::stack | needs.smoke,
            spill::spill | needs.spill,
            layer::thin | needs.smoke,
            layer::judge | needs.smoke,
        ]),
        (Phase::Disperse, systems![
            transport::disperse,
            sinking::sink | needs.heavy,
            clouds::place | needs.clouds,
            oxygen::judge,
            gas::judge | needs.gases,
            corrosion::corrode | needs.corrosion,
        ]),
        (Phase::Burn, systems![
            fire::go_out | needs.fires,
            explosion::ignite | needs.explosive,
        ]),
        (Phase::Check, systems![
            breathing::sense | needs.creatures,
            breathing::filter | needs.filters,
            odours::notice | needs.odours,
            poison::canary | needs.canary,
            breath::hold | needs.breath,
            poison::poison | needs.poison,
            fumes::sicken | needs.noxious,
            fumes::irritate | needs.irritant,
            fumes::knock_out | needs.knockout,
            choking::choke | needs.smoke && needs.creatures,
            suffocation::suffocate | needs.creatures,
            clouds::drift | needs.clouds,
        ]),
        (Phase::Events, systems![
            agenda::run | needs.changes,
        ]),
    ]
}

#[rustfmt::skip]
fn settle(needs: Needs) -> Systems {
    systems![
        walking::follow_bearers | needs.carrying,
        fire::follow_bearers | needs.carried_fires,
        airflow::solve,
        layer::judge | needs.smoke,
        clouds::place | needs.clouds,
        oxygen::judge,
        gas::judge | needs.gases,
        corrosion::corrode | needs.corrosion,
        fire::go_out | needs.fires,
        breathing::sense | needs.creatures,
    ]
}

#[rustfmt::skip]
fn plan(needs: Needs) -> Systems {
    systems![
        agenda::plan | needs.events,
        fleeing::plan | needs.fleeing,
        digging::plan | needs.digging,
        layer::plan | needs.smoke,
        spill::plan | needs.spill,
        oxygen::plan,
        gas::plan | needs.gases,
        sinking::plan | needs.heavy,
        clouds::plan | needs.clouds,
        corrosion::plan | needs.corrosion,
        fire::plan | needs.fires,
        explosion::plan | needs.explosive,
        breathing::plan_smoke | needs.smoke && needs.creatures,
        poison::plan_canary | needs.canary,
        breath::plan | needs.breath,
        poison::plan | needs.poison,
        fumes::plan | needs.noxious || needs.irritant || needs.knockout,
        choking::plan | needs.smoke && needs.creatures,
        suffocation::plan | needs.creatures,
    ]
}

#[rustfmt::skip]
fn coast(needs: Needs) -> Systems {
    systems![
        transport::coast,
        layer::stack | needs.smoke,
        layer::thin | needs.smoke,
    ]
}

fn strict(label: impl ScheduleLabel) -> Schedule {
    let mut schedule = Schedule::new(label);
    schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() });
    schedule
}

fn in_order(systems: Systems) -> ScheduleConfigs<ScheduleSystem> {
    ScheduleConfigs::Configs { configs: systems, collective_conditions: Vec::new(), metadata: Default::default() }
        .chain()
}

/// Adds the resources and the [`Round`] schedule that a scenario needs to a world. Then call [`crate::spawn`].
pub fn install(world: &mut World, scenario: Arc<Scenario>) {
    install_for(world, scenario, |_, _| Needs::ALL);
}

pub(crate) fn install_for(world: &mut World, scenario: Arc<Scenario>, needs: fn(&Scenario, &Catalogue) -> Needs) {
    let catalogue = Catalogue::new(&scenario);
    let needs = needs(&scenario, &catalogue);
    let (mut whole, mut before) = (strict(Round), None);
    for (phase, systems) in round(needs) {
        whole.add_systems(in_order(systems).in_set(phase));
        match before.replace(phase) {
            Some(before) => whole.configure_sets(phase.after(before)),
            None => whole.configure_sets(phase),
        };
    }
    world.add_schedule(whole);
    for (mut schedule, systems) in
        [(strict(Settle), settle(needs)), (strict(Plan), plan(needs)), (strict(Coast), coast(needs))]
    {
        // None of these systems queues commands.
        schedule.add_systems(in_order(systems)).set_apply_final_deferred(false);
        world.add_schedule(schedule);
    }

    let fixed = scenario.rolls.iter().filter_map(|roll| {
        Some(((Subject::Creature(roll.who.index), Rule::named(&roll.rule)?, roll.nth), roll.rolled))
    });
    world.insert_resource(Chronicle { fixed_rolls: fixed.collect(), ..Chronicle::default() });
    world.insert_resource(Agenda::new(&scenario));
    world.insert_resource(catalogue);
    world.insert_resource(Dungeon::new(scenario));
    world.insert_resource(Airflow::default());
    world.insert_resource(Airways::default());
    world.insert_resource(airflow::Remembered::default());
    world.init_resource::<Weather>();
    world.init_resource::<clouds::Clouds>();
    world.init_resource::<odours::Scents>();
}
