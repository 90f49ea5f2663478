//! The events that make a collapse.

use std::sync::Arc;

use blackdamp_scenario::{Action, Condition, Dice, Event, Ref, Round, Scenario, quote};

/// Some vents falling together.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fall {
    pub vents: Vec<usize>,
    pub at: Round,
    pub rubble: Option<Dice>,
    /// Whether the trapped dig: at whichever fallen vent bars their way, and at the next once that is open.
    pub digging: bool,
}

impl Fall {
    /// Its events, for this scenario.
    fn events(&self, scenario: &mut Scenario) -> Vec<Event> {
        let vents: Vec<_> = self
            .vents
            .iter()
            .map(|&vent| scenario.vent_ref(vent))
            .collect();
        let falls = |target| Action::CaveIn {
            target,
            rubble: self.rubble.clone(),
            damage: None,
            rockslide: false,
        };
        let mut events: Vec<Event> = vents
            .iter()
            .map(|vent| Event::at(self.at, falls(vent.clone())))
            .collect();
        if self.digging {
            let who = scenario.everyone();
            let dig = |vent: &Ref| Action::Dig {
                who: who.clone(),
                vent: vent.clone(),
                widen: false,
                to_escape: true,
            };
            events.extend(vents.iter().map(|vent| Event::at(self.at, dig(vent))));
            for open in &vents {
                let others = vents.iter().filter(|next| *next != open);
                events.extend(others.map(|next| {
                    Event::when(Condition::Reopened { vent: open.clone() }, dig(next))
                }));
            }
        }
        events
    }

    /// The baseline with this in it, and the events that it adds as `--event` takes them.
    pub fn added_to(&self, baseline: &Scenario) -> (Arc<Scenario>, Vec<String>) {
        let mut scenario = baseline.clone();
        let events = self.events(&mut scenario);
        let written = events.iter().map(|event| self.write(event)).collect();
        scenario.add_events(events);
        (scenario.into(), written)
    }

    fn write(&self, event: &Event) -> String {
        let time = match &event.when {
            Some(Condition::Reopened { vent }) => {
                format!("when: Reopened(vent: {})", quote(&vent.name))
            }
            _ => format!("at: {}", self.at),
        };
        let action = match &event.action {
            Action::Dig { who, vent, .. } => {
                format!(
                    "Dig(who: {}, vent: {}, to_escape: true)",
                    quote(&who.name),
                    quote(&vent.name)
                )
            }
            Action::CaveIn { target, rubble, .. } => {
                let rubble = rubble
                    .as_ref()
                    .map_or(String::new(), |dice| format!(", rubble: \"{dice}\""));
                format!("CaveIn(target: {}{rubble})", quote(&target.name))
            }
            _ => unreachable!("a fall has only cave-ins and digging"),
        };
        format!("({time}, action: {action})")
    }
}
