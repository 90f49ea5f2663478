//! Which rules a scenario can call on. The rest are left out of its schedules, where each would cost time.

use blackdamp_scenario::{Action, Reaction, Scenario};

use crate::creature::odours;
use crate::fire;
use crate::gas::Catalogue;

macro_rules! needs {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct Needs {
            $(pub $name: bool,)*
        }

        impl Needs {
            pub const ALL: Self = Self { $($name: true,)* };
        }
    };
}

needs! {
    creatures, fires, carried_fires, smoke, spill, gases, sources, heavy, explosive, corrosion, clouds, events, changes,
    filters, breath, poison, canary, noxious, irritant, knockout, odours, fleeing, walking, carrying, digging, rescue,
    hazards, water, triggers
}

impl Needs {
    pub fn of(scenario: &Scenario, gases: &Catalogue) -> Self {
        let (rules, creatures) = (&scenario.rules, !scenario.creatures.is_empty());
        let acts = |test: fn(&Action) -> bool| scenario.events.iter().any(|event| test(&event.action));
        let kinds = || scenario.groups.iter().map(|group| &scenario.creatures[group.1.start]);
        let (fires, events) = (!scenario.fires.is_empty(), !scenario.events.is_empty());
        let smoke = acts(|action| matches!(action, Action::FillWithSmoke { .. }))
            || scenario.fires.iter().any(|one| one.smoky && fire::size(one.kind, &rules.smoke_of_flames) > 0.0);
        let openings = scenario.vents.iter().any(|vent| vent.opening.is_some());
        let digging = acts(|action| matches!(action, Action::Dig { .. }));
        let rescue = acts(|action| matches!(action, Action::Rescue { .. }));
        let moves = acts(|action| matches!(action, Action::Move { .. }));
        let others_fire = |fire| !odours::of_fire(scenario, fire).is_empty() && !odours::owns_fire(scenario, 0, fire);
        let smells = scenario.parties.len() > 1
            || gases.strong != 0
            || (gases.faint != 0 && kinds().any(|creature| creature.careful))
            || (0..scenario.fires.len()).any(others_fire);
        let hazards = acts(|action| {
            matches!(
                action,
                Action::Hazard { .. }
                    | Action::SeekShelter { .. }
                    | Action::BuildShelter { .. }
                    | Action::CaveIn { rockslide: true, .. }
            )
        });
        let water = hazards
            || acts(|action| matches!(action, Action::Flood { .. }))
            || scenario.rooms.iter().any(|room| room.water > 0.0);
        Self {
            hazards,
            water,
            creatures,
            fires,
            carried_fires: scenario.fires.iter().any(|fire| fire.carried_by.is_some()),
            smoke,
            spill: smoke && openings,
            gases: gases.all != 0,
            sources: !scenario.gas_sources.is_empty(),
            heavy: gases.heavy != 0,
            explosive: fires && gases.explosive != 0,
            corrosion: gases.poison != 0 && scenario.duration.range().1 >= rules.corrodes_after,
            clouds: acts(|action| matches!(action, Action::Cast { .. })),
            events,
            triggers: scenario.events.iter().any(|event| event.when.is_some()),
            changes: events || fires || water,
            filters: creatures && (hazards || gases.whiffs != 0 || kinds().any(|creature| creature.mask.is_some())),
            breath: creatures && (water || gases.harmful != 0 || scenario.rooms.iter().any(|room| room.smothers)),
            poison: creatures && gases.poison != 0,
            canary: gases.poison != 0 && kinds().any(|creature| rules.species[creature.species.index].canary),
            noxious: creatures && gases.noxious != 0,
            irritant: creatures && gases.irritant != 0,
            knockout: creatures && gases.knockout != 0,
            odours: creatures && smells,
            fleeing: (openings || smoke) && kinds().any(|creature| creature.reaction == Reaction::Flee),
            walking: creatures && openings,
            carrying: rescue || moves || kinds().any(|creature| creature.carried_by.is_some()),
            digging,
            rescue,
        }
    }
}
