//! The things that `Add` events bring in. They are checked with the scenario's own, and join its lists.

use super::blame::{Added, Origin};
use super::{Items, written};
use crate::format::List;
use crate::{Action, Creature, Fire, GasSource, Project, Room, Vent};

#[derive(Default)]
pub(super) struct Additions<'a> {
    pub rooms: Items<&'a Room>,
    pub vents: Items<&'a Vent>,
    pub fires: Items<&'a Fire>,
    pub sources: Items<&'a GasSource>,
    pub creatures: Items<&'a Creature>,
}

impl<'a> Additions<'a> {
    /// Those of the scenario's own events, and of the variants that are in force.
    pub fn of(project: &'a Project) -> Self {
        let mut all = Self::default();
        for (origin, event) in written(project, List::Events, |file| &file.events) {
            all.gather(origin, None, &event.action);
        }
        let variants = written(project, List::Variants, |file| &file.variants);
        for (origin, variant) in variants.filter(|(_, variant)| project.is_in_force(variant)) {
            for (at, event) in variant.events.iter().enumerate() {
                all.gather(origin, Some(at), &event.action);
            }
        }
        all
    }

    fn gather(&mut self, origin: Origin, event: Option<usize>, action: &'a Action) {
        let Action::Add {
            rooms,
            vents,
            fires,
            gas_sources,
            creatures,
            ..
        } = action
        else {
            return;
        };
        let origins = |list| {
            (0..).map(move |item| Origin {
                added: Some(Added { event, list, item }),
                ..origin
            })
        };
        self.rooms.extend(origins(List::Rooms).zip(rooms));
        self.vents.extend(origins(List::Vents).zip(vents));
        self.fires.extend(origins(List::Fires).zip(fires));
        self.sources.extend(origins(List::Sources).zip(gas_sources));
        self.creatures
            .extend(origins(List::Creatures).zip(creatures));
    }
}
