//! Hazards in play: rolling their tables, and starting and ending their effects on time.

pub(crate) mod creatures;
mod places;

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use blackdamp_scenario::hazard::{self, Effect, Setting};
use blackdamp_scenario::{Action, Finite, Round, Scenario};

use crate::agenda::{Agenda, call};
use crate::creature::{Body, Creature};
use crate::{Chronicle, Dungeon, Rule, Subject, What};

/// A table to be rolled, where, and for whom.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    table: usize,
    place: usize,
    who: Option<usize>,
    /// The room that a found cave is.
    cave: Option<usize>,
    result: String,
    values: Vec<(String, Finite)>,
    /// The scenario's event whose dice it uses.
    event: usize,
}

/// One effect of a roll.
#[derive(Clone, Debug)]
struct Strike {
    order: std::sync::Arc<Order>,
    effect: Effect<f64>,
    starts: Round,
    ends: Round,
    /// What it replaced or added, so that its end can undo it.
    undo: f64,
}

#[derive(Resource, Default)]
pub(crate) struct Hazards {
    /// By when each is next due, and then in the order in which they were rolled.
    due: BTreeMap<(Round, u64), Strike>,
    rolled: u64,
    /// How far one can see in each place that has fog or snow, and when that ends.
    sights: Vec<(usize, f64, Round)>,
    pub drift_ft: f64,
    exposures: BTreeMap<usize, creatures::Exposure>,
}

impl Hazards {
    fn schedule(&mut self, round: Round, strike: Strike) {
        self.rolled += 1;
        self.due.insert((round, self.rolled), strike);
    }

    pub fn sight_ft(&self, place: usize) -> Option<f64> {
        self.sights.iter().filter(|sight| sight.0 == place).map(|sight| sight.1).reduce(f64::min)
    }

    pub fn afflictions(&self, creature: usize) -> Vec<String> {
        self.exposures.get(&creature).map_or(Vec::new(), creatures::Exposure::afflictions)
    }
}

impl Order {
    fn on(table: &str, scenario: &Scenario) -> Self {
        Self {
            table: scenario.rules.table(table).expect("it is built in").0,
            place: scenario.outside(),
            ..Self::default()
        }
    }

    pub fn of(scenario: &Scenario, action: &Action) -> Vec<Self> {
        let index = |reference: &Option<blackdamp_scenario::Ref>| reference.as_ref().map(|reference| reference.index);
        vec![match action {
            Action::Hazard { name, result, values, room, who } => {
                let place = index(room).unwrap_or(scenario.outside());
                Self {
                    table: name.index,
                    place,
                    who: index(who),
                    result: result.clone(),
                    values: values.clone(),
                    ..Self::default()
                }
            }
            Action::SeekShelter { who, cave } => {
                Self { who: Some(who.index), cave: index(cave), ..Self::on("shelter", scenario) }
            }
            Action::BuildShelter { who, rope } => Self {
                who: Some(who.index),
                values: vec![("rope".to_owned(), Finite((*rope).into()))],
                ..Self::on("building", scenario)
            },
            _ => return Vec::new(),
        }]
    }

    /// Stones in a room that caves in, or on each side of a vent that does.
    pub fn rockslides(scenario: &Scenario, target: Subject) -> Vec<Self> {
        let places = match target {
            Subject::Vent(vent) => scenario.vents[vent].ends().to_vec(),
            Subject::Room(room) => vec![room],
            _ => Vec::new(),
        };
        let values = vec![("whole face".to_owned(), Finite(0.0))];
        places
            .into_iter()
            .filter(|&place| place != scenario.outside())
            .map(|place| Self { place, values: values.clone(), ..Self::on("rockslide", scenario) })
            .collect()
    }

    /// Whether it can strike a creature: one that is there, and is among those named if any are.
    fn concerns(&self, creature: &Creature, body: &Body, scenario: &Scenario) -> bool {
        body.is_alive()
            && creature.place == self.place
            && self.who.is_none_or(|who| scenario.sets[who].binary_search(&creature.index).is_ok())
    }
}

/// Rolls tables for one of the scenario's events, and starts whatever begins at once.
pub(crate) fn order(world: &mut World, event: usize, orders: impl FnOnce(&Scenario) -> Vec<Order>) {
    for order in orders(world.resource::<Dungeon>()) {
        call(world, roll, Order { event, ..order });
    }
    run(world);
}

fn roll(
    In(order): In<Order>,
    creatures: Query<(&Creature, &Body)>,
    dungeon: Res<Dungeon>,
    mut agenda: ResMut<Agenda>,
    mut hazards: ResMut<Hazards>,
    mut chronicle: ResMut<Chronicle>,
) {
    let able =
        creatures.iter().filter(|(creature, body)| body.can_act() && order.concerns(creature, body, &dungeon)).count();
    if able == 0
        && matches!(dungeon.events[order.event].action, Action::SeekShelter { .. } | Action::BuildShelter { .. })
    {
        return;
    }
    let setting = Setting {
        terrain: dungeon.surface.terrain,
        season: dungeon.surface.season,
        floor_ft2: dungeon.rooms.get(order.place).map(|room| room.shape.floor_ft2),
        helpers: able.saturating_sub(1),
        result: &order.result,
        values: &order.values,
    };
    let (table, luck) =
        (dungeon.rules.all_tables().nth(order.table).expect("checking found it"), agenda.luck(order.event));
    let rolled =
        hazard::roll(&dungeon.rules, table, setting, &mut |dice| luck.roll(&mut chronicle, Rule::Table, dice).into());
    chronicle.quote(Subject::Room(order.place), What::Hazard { table: order.table }, &rolled.text);
    let order = std::sync::Arc::new(order);
    // A table may ask to be rolled again, but only once and not in this round, so that it cannot run away.
    let mut agains = 0;
    for timed in rolled.effects {
        let again = matches!(timed.effect, Effect::Again {});
        let starts = chronicle.now + timed.after.max(again.into());
        agains += usize::from(again);
        if !again || agains == 1 {
            hazards.schedule(
                starts,
                Strike { order: order.clone(), effect: timed.effect, starts, ends: starts + timed.lasts, undo: 0.0 },
            );
        }
    }
}

/// Starts, continues or ends each effect that is due.
pub(crate) fn run(world: &mut World) {
    let now = world.resource::<Chronicle>().now;
    while let Some(strike) =
        world.resource_mut::<Hazards>().due.first_entry().filter(|next| next.key().0 <= now).map(|next| next.remove())
    {
        match strike.effect {
            Effect::Again {} => call(world, roll, Order::clone(&strike.order)),
            Effect::Damage { .. } | Effect::Heal { .. } | Effect::Condition { .. } | Effect::Shelter { .. } => {
                call(world, creatures::strike, strike)
            }
            Effect::Gas { .. } => call(world, places::leak, strike),
            Effect::Bury { feet } if strike.order.place != world.resource::<Dungeon>().outside() => {
                let rubble = blackdamp_scenario::Dice::constant(feet.max(1.0) as i64);
                call(world, crate::air::vents::cave_in, (Subject::Room(strike.order.place), Some(rubble), None));
            }
            _ => call(world, places::strike, strike),
        }
        let mut chronicle = world.resource_mut::<Chronicle>();
        chronicle.unsettled = true;
        chronicle.stir();
    }
}

pub(crate) fn plan(hazards: Res<Hazards>, mut chronicle: ResMut<Chronicle>) {
    hazards.due.first_key_value().inspect(|((round, _), _)| chronicle.need(*round));
}
