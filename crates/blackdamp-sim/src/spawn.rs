//! Starting a trial.

use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use blackdamp_scenario::{Round, VentState, Ventilation};

use crate::agenda::{self, Agenda};
use crate::air::{Air, Airflow, Airways, Room, Rubble, Vent, Weather};
use crate::creature::breath::Lungs;
use crate::creature::fumes::Drowsiness;
use crate::creature::odours::{Nose, Scents};
use crate::creature::poison::Poisoning;
use crate::creature::walking::Errand;
use crate::creature::{Body, Breathing, Creature};
use crate::fire::Fire;
use crate::gas::Source;
use crate::gas::clouds::Clouds;
use crate::gas::corrosion::Corrosion;
use crate::hazard::Hazards;
use crate::luck::trial_key;
use crate::smoke::Smoke;
use crate::water::Water;
use crate::{Chronicle, Dungeon, Luck, Rule, Subject};

/// Replaces any earlier trial in an installed world with a new one at time 0. Returns the rounds that it lasts.
pub fn spawn(world: &mut World, seed: u64, trial: u64) -> Round {
    let key = trial_key(seed, trial);
    let mut chronicle = std::mem::take(&mut *world.resource_mut::<Chronicle>());
    chronicle.restart();
    let duration = world.resource_scope(|world, mut dungeon: Mut<Dungeon>| {
        populate(world, &mut dungeon, key, &mut chronicle);
        let (surface, usual) = (dungeon.surface, dungeon.rules.temperature);
        let temperature = surface.temperature.unwrap_or(usual);
        *world.resource_mut() = Weather { wind_mph: surface.wind_mph, wind_from: surface.wind_from, temperature };
        *world.resource_mut() = Clouds::default();
        *world.resource_mut() = Scents::default();
        *world.resource_mut() = Hazards::default();
        let Dungeon { catalogue, scenario, .. } = &mut *dungeon;
        scenario.gases.iter().enumerate().for_each(|(index, gas)| catalogue.set_spread(index, gas.spread));
        world.resource_mut::<Agenda>().restart(&dungeon, key, &mut chronicle);
        let mut airways = std::mem::take(&mut *world.resource_mut::<Airways>());
        airways.restart(&dungeon, world.resource::<Airflow>());
        *world.resource_mut() = airways;
        Luck::new(key, Subject::Surface, "surface").time(&mut chronicle, Rule::Duration, &dungeon.duration)
    });
    chronicle.unsettled = true;
    *world.resource_mut() = chronicle;
    agenda::run(world);
    duration
}

/// Gives the n-th entity the n-th bundle. Entities are kept between trials, which also keeps them in name order.
fn fill<B: Bundle<Effect: NoBundleEffect>>(
    world: &mut World,
    entities: &mut Vec<Entity>,
    first: usize,
    bundles: impl Iterator<Item = B>,
) {
    if entities.len() > first {
        world.insert_batch(entities[first..].iter().copied().zip(bundles));
    } else {
        entities.extend(world.spawn_batch(bundles));
    }
}

fn populate(world: &mut World, dungeon: &mut Dungeon, key: u64, chronicle: &mut Chronicle) {
    let Dungeon { place_entities, vent_entities, fire_entities, source_entities, creature_entities, .. } = dungeon;
    let [mut places, mut vents, mut fires, mut sources, mut creatures] =
        [place_entities, vent_entities, fire_entities, source_entities, creature_entities].map(std::mem::take);
    let luck = |subject: Subject| Luck::new(key, subject, subject.name(dungeon));
    let (gases, outside) = (dungeon.gases.len(), dungeon.outside());

    let rooms = (0..outside).map(|index| {
        let mut luck = luck(Subject::Room(index));
        let air = Air::new(dungeon.rooms[index].oxygen, gases);
        (
            room(index, dungeon, &mut luck, chronicle),
            air,
            Smoke::default(),
            Water::new(dungeon.rooms[index].water),
            Corrosion::default(),
            luck,
        )
    });
    fill(world, &mut places, 0, rooms);
    let open_air = (Air::new(1.0, gases), Smoke::default(), Water::default(), luck(Subject::Room(outside)));
    fill(world, &mut places, outside, std::iter::once(open_air));

    let ways = dungeon.vents.iter().enumerate().map(|(index, spec)| {
        let mut luck = luck(Subject::Vent(index));
        let vent = Vent {
            index,
            state: spec.first_state(),
            locked: spec.locked,
            crawlway: false,
            submerged: false,
            told_submerged: Default::default(),
        };
        (vent, rubble(index, dungeon, &mut luck, chronicle), luck)
    });
    fill(world, &mut vents, 0, ways);

    let flames = dungeon.fires.iter().enumerate().map(|(index, spec)| {
        let mut luck = luck(Subject::Fire(index));
        let mut fire = Fire { index, place: spec.room.as_ref().map_or(0, |room| room.index), lit: false, fuel: None };
        if spec.lit {
            fire.light(&mut luck, dungeon, chronicle);
        }
        (fire, luck)
    });
    fill(world, &mut fires, 0, flames);

    let seeps = dungeon.gas_sources.iter().enumerate().map(|(index, spec)| Source { index, running: spec.running });
    fill(world, &mut sources, 0, seeps);

    let living = dungeon.creatures.iter().enumerate().map(|(index, spec)| {
        let mut luck = luck(Subject::Creature(index));
        let body = Body::new(index, dungeon, &mut luck, chronicle);
        let untouched: (Lungs, Poisoning, Drowsiness, Errand) = Default::default();
        (Creature::new(index, dungeon), body, Breathing::new(spec.mask), Nose::new(index, dungeon), untouched, luck)
    });
    fill(world, &mut creatures, 0, living);

    (dungeon.place_entities, dungeon.vent_entities, dungeon.fire_entities) = (places, vents, fires);
    (dungeon.source_entities, dungeon.creature_entities) = (sources, creatures);
}

fn room(index: usize, dungeon: &Dungeon, luck: &mut Luck, chronicle: &mut Chronicle) -> Room {
    let (spec, rules) = (&dungeon.rooms[index], &dungeon.rules);
    let changes = match spec.ventilation {
        Ventilation::Sealed => 0.0,
        Ventilation::Stagnant => rules.clearing_rate(rules.stagnant_clears),
        Ventilation::Connected => rules.clearing_rate(luck.time(chronicle, Rule::Ventilation, &rules.connected_clears)),
        Ventilation::Moderate => rules.clearing_rate(rules.moderate_clears),
        Ventilation::Good => rules.clearing_rate(rules.good_clears),
        Ventilation::Standard(times) => times.0 * rules.standard_air_changes,
    };
    let temperature = spec.temperature.or(dungeon.surface.rock_temperature).unwrap_or(rules.temperature);
    Room { index, exchange_cfm: changes * spec.shape.volume_ft3, temperature }
}

fn rubble(index: usize, dungeon: &Dungeon, luck: &mut Luck, chronicle: &mut Chronicle) -> Rubble {
    let (spec, mut rubble) = (&dungeon.vents[index], Rubble::default());
    if let Some(dice) = &spec.rubble {
        rubble.add(&chronicle.roll_ahead(|chronicle| luck.roll(chronicle, Rule::Rubble, dice).into()), index, dungeon);
    } else if let Some(opening) =
        spec.opening.filter(|_| spec.rock.is_some() && spec.first_state() == VentState::Blocked)
    {
        // A wall with no stated length is taken as a foot thick.
        rubble.solid_ft3 = opening.width_ft * opening.height_ft * opening.length_ft.max(1.0);
        rubble.uncut = true;
    }
    rubble
}
