//! The order of a round, and of everything else that runs.
//!
//! - [`Round`] holds every rule, and always means exactly one round.
//! - Settling works out what follows at once from an event, so that the state at a time includes it.
//! - The plan asks each rule when it next needs a round: at a time, or when a room's air crosses a level.
//!   Oxygen and gas, which nearly every scenario has, say so in the round itself, saving a pass.
//! - Coasting advances the continuous quantities up to that round. On the way it applies two rules where nothing
//!   else can follow from them: judging the air of an empty room, and the checks for spent air.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::ScheduleSystem;
use blackdamp_scenario::{Scenario, Test};

use crate::agenda::{self, Agenda};
use crate::air::{Airflow, Airways, Weather, airflow, oxygen, transport};
use crate::creature::{
    body, breath, breathing, choking, digging, fleeing, fumes, odours, poison, rescue, suffocation, walking,
};
use crate::gas::{self, Catalogue, clouds, corrosion, explosion, sinking};
use crate::needs::Needs;
use crate::smoke::{carry, layer, spill};
use crate::{Chronicle, Dungeon, Rule, Subject, coast, fire, hazard, water};

/// The schedule that runs one round.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Round;

/// The phases of a [`Round`], in order. Add a system after one and before the next; an ambiguous order is an error.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// The clock advances, and creatures move, dig and flee, and water finds its level.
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

type Systems = Vec<ScheduleSystem>;

/// Those of the systems whose conditions hold, in order.
macro_rules! systems {
    ($($system:path $(| $needed:expr)?),* $(,)?) => {{
        let mut systems = Systems::new();
        $(if [$($needed)?].iter().all(|&needed: &bool| needed) {
            systems.push(Box::new(IntoSystem::into_system($system)));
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
            water::flow | needs.water,
            water::judge | needs.water,
        ]),
        (Phase::Airflow, systems![
            airflow::solve | needs.changes,
        ]),
        (Phase::Consume, consume(needs)),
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
            water::soak | needs.water,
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
            hazard::run | needs.hazards,
            agenda::run | needs.changes,
        ]),
    ]
}

#[rustfmt::skip]
fn consume(needs: Needs) -> Systems {
    systems![
        oxygen::breathe | needs.creatures,
        fire::consume | needs.fires,
        gas::seep | needs.sources,
    ]
}

#[rustfmt::skip]
fn settle(needs: Needs) -> Systems {
    systems![
        walking::follow_bearers | needs.carrying,
        fire::follow_bearers | needs.carried_fires,
        water::judge | needs.water,
        water::soak | needs.water,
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

/// Those that most often need the very next round come first, since the rest are then not asked.
#[rustfmt::skip]
fn plan(needs: Needs) -> Systems {
    systems![
        body::plan | needs.smoke || needs.gases || needs.odours || needs.fleeing || needs.carrying || needs.digging || needs.breath || needs.hazards,
        choking::plan | needs.smoke && needs.creatures,
        fleeing::plan | needs.fleeing,
        water::plan | needs.water,
        breath::plan | needs.breath,
        spill::plan | needs.spill,
        agenda::plan | needs.events,
        suffocation::plan | needs.fleeing || needs.triggers,
        hazard::plan | needs.hazards,
        digging::plan | needs.digging,
        layer::plan | needs.smoke,
        sinking::plan | needs.heavy,
        clouds::plan | needs.clouds,
        corrosion::plan | needs.corrosion,
        fire::plan | needs.fires,
        explosion::plan | needs.explosive,
        breathing::plan_smoke | needs.smoke && needs.creatures,
        poison::plan_canary | needs.canary,
        poison::plan | needs.poison,
        fumes::plan | needs.noxious || needs.irritant || needs.knockout,
    ]
}

#[rustfmt::skip]
fn coast(needs: Needs) -> Systems {
    systems![
        coast::coast,
        layer::stack | needs.smoke,
        layer::thin | needs.smoke,
    ]
}

/// Systems that run one after another. For so short a list, a `Schedule`'s own bookkeeping costs as much as they do.
#[derive(Default)]
pub(crate) struct Sequence(Systems);

impl Sequence {
    fn new(world: &mut World, systems: impl IntoIterator<Item = ScheduleSystem>) -> Self {
        let mut systems: Systems = systems.into_iter().collect();
        systems.iter_mut().for_each(|system| drop(system.initialize(world)));
        Self(systems)
    }

    pub fn run(&mut self, world: &mut World) {
        self.run_while(world, |_| true);
    }

    /// Stops after any system that makes `holds` false. Returns whether none did.
    pub fn run_while(&mut self, world: &mut World, holds: impl Fn(&World) -> bool) -> bool {
        self.0.iter_mut().all(|system| {
            // None of these systems queues commands, so there is nothing to apply.
            system.run_without_applying_deferred((), world).expect("`install` adds all that the systems need");
            holds(world)
        })
    }
}

#[derive(Resource, Default)]
struct Settle(Sequence);

pub(crate) fn run_settle(world: &mut World) {
    let mut settle = std::mem::take(&mut *world.resource_mut::<Settle>());
    settle.0.run(world);
    *world.resource_mut() = settle;
}

/// Adds the resources and the [`Round`] schedule that a scenario needs to a world. Then call [`crate::spawn`].
pub fn install(world: &mut World, scenario: Arc<Scenario>) {
    add_resources(world, scenario, Needs::ALL);
    let (mut schedule, mut before) = (Schedule::new(Round), None);
    schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() });
    for (phase, systems) in round(Needs::ALL) {
        let configs = systems.into_iter().map(IntoScheduleConfigs::into_configs).collect();
        let all = ScheduleConfigs::Configs { configs, collective_conditions: Vec::new(), metadata: Default::default() };
        schedule.add_systems(all.chain().in_set(phase));
        match before.replace(phase) {
            Some(before) => schedule.configure_sets(phase.after(before)),
            None => schedule.configure_sets(phase),
        };
    }
    world.add_schedule(schedule);
}

/// Sets up a world that is ours alone, with only the systems that the scenario can need.
/// Returns the round, its Consume phase alone, the plan and the coast.
pub(crate) fn install_lean(world: &mut World, scenario: Arc<Scenario>) -> [Sequence; 4] {
    let needs = Needs::of(&scenario, &Catalogue::new(&scenario));
    add_resources(world, scenario, needs);
    let whole = round(needs).into_iter().flat_map(|phase| phase.1).collect();
    [whole, consume(needs), plan(needs), coast(needs)].map(|systems| Sequence::new(world, systems))
}

fn add_resources(world: &mut World, scenario: Arc<Scenario>, needs: Needs) {
    let settle = Settle(Sequence::new(world, settle(needs)));
    world.insert_resource(settle);
    let fixed = scenario.rolls.iter().filter_map(|roll| {
        Some(((Subject::Creature(roll.who.index), Rule::named(&roll.rule)?, roll.nth), roll.rolled))
    });
    world.insert_resource(Chronicle { fixed_rolls: fixed.collect(), ..Chronicle::default() });
    let (agenda, dungeon) = (Agenda::new(&scenario), Dungeon::new(scenario));
    world.insert_resource(Airways::new(always_attended(&dungeon, &agenda, needs)));
    world.insert_resource(agenda);
    world.insert_resource(dungeon);
    world.insert_resource(Airflow::default());
    world.insert_resource(airflow::Remembered::default());
    world.init_resource::<Weather>();
    world.init_resource::<clouds::Clouds>();
    world.init_resource::<hazard::Hazards>();
    world.init_resource::<odours::Scents>();
}

/// For each place, whether its air matters even with nobody and no flame in it.
fn always_attended(dungeon: &Dungeon, agenda: &Agenda, needs: Needs) -> Vec<bool> {
    let everywhere = needs.corrosion || (needs.odours && dungeon.catalogue.strong != 0);
    let mut attended: Vec<bool> =
        (0..=dungeon.outside()).map(|place| everywhere || agenda.awaits(Subject::Room(place))).collect();
    for goal in &dungeon.goals {
        // Its trial can stop there.
        if let Test::AirLasts { room, .. } = &goal.test {
            attended[room.index] = true;
        }
    }
    attended
}
