//! Cave-ins (C5).

use bevy_ecs::prelude::*;
use blackdamp_scenario::{Dice, Rule, VentState};

use crate::creature::Body;
use crate::engine::{Act, Cause, Change, Kind, Luck, Rolled, Subject, What, Whereabouts};
use crate::place::{Airspace, Layout, Rubble, Vent};

/// Blocks a vent, or all of a room's vents and its own ventilation.
#[derive(Clone, Debug)]
pub struct CaveIn {
    /// A vent or a room.
    pub target: Entity,
    /// Feet of rubble in each vent. With none, it cannot be dug out.
    pub rubble: Option<Dice>,
    /// It falls on those in the room, or on both sides of the vent.
    pub damage: Option<Dice>,
}

/// The rooms that a cave-in shakes.
pub(crate) fn shaken(target: Subject, layout: &Layout) -> Vec<usize> {
    let places = match target {
        Subject::Room(room) => vec![room],
        Subject::Vent(vent) => layout.way(vent).map_or(Vec::new(), |way| way.ends.to_vec()),
        _ => Vec::new(),
    };
    places
        .into_iter()
        .filter(|&place| place != layout.outside)
        .collect()
}

pub(crate) fn cave_in(
    Act(mut cx, action): Act<CaveIn>,
    mut rooms: Query<&mut Airspace>,
    mut vents: Query<(&mut Vent, &mut Rubble)>,
    mut bodies: Query<&mut Body>,
    mut lucks: Query<&mut Luck>,
    whereabouts: Whereabouts,
    layout: Res<Layout>,
) {
    let Some(target) = cx.roster.subject(action.target) else {
        return;
    };
    let fallen = match &target {
        &Subject::Room(room) if room != layout.outside => {
            rooms
                .get_mut(action.target)
                .into_iter()
                .for_each(|mut airspace| airspace.exchange_cfm = 0.0);
            cx.tell(target, What::CaveIn { rubble: 0 });
            cx.notify(Change::Room, room);
            layout.vents_of(room)
        }
        Subject::Vent(vent) => std::slice::from_ref(vent),
        _ => return,
    };
    for &id in fallen {
        let entity = cx.entity(Kind::Vent, id);
        let (Some(way), Ok((mut vent, mut heap)), Ok(mut luck)) =
            (layout.way(id), vents.get_mut(entity), lucks.get_mut(entity))
        else {
            continue;
        };
        let hopeless = vent.state == VentState::Blocked && !heap.is_diggable();
        let dice = action.rubble.as_ref().filter(|_| !hopeless);
        let feet =
            dice.map(|dice| Rolled::ahead(|| f64::from(luck.roll(&mut cx, Rule::RUBBLE, dice))));
        match &feet {
            Some(feet) => heap.add(feet, way, cx.rules),
            None => *heap = Rubble::default(),
        }
        vent.state = VentState::Blocked;
        cx.tell(
            Subject::Vent(id),
            What::CaveIn {
                rubble: feet.map_or(0, |feet| *feet.for_telling() as u32),
            },
        );
        cx.notify(Change::Vent, id);
    }
    let Some(damage) = &action.damage else { return };
    for (_, entity) in whereabouts.within(&cx, Kind::Creature, shaken(target, &layout)) {
        if let (Ok(mut body), Ok(mut luck)) = (bodies.get_mut(entity), lucks.get_mut(entity)) {
            body.strike(&mut cx, &mut luck, damage, Cause::CaveIn);
        }
    }
}
