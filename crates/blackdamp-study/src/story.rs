//! One trial summed up: what became of each creature and each room.

use blackdamp_scenario::Round;
use blackdamp_sim::{Cause, Event, Subject, What};
use serde::Serialize;

/// The condition that a cave-in gives, in the editions in which it does.
pub(crate) const BURIED: &str = "buried";

/// From when something first arrived to when it last cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stay {
    pub arrived: Round,
    /// `None` if it is still there.
    pub cleared: Option<Round>,
}

#[derive(Clone, Debug, Default)]
pub struct RoomStory {
    pub stale: Option<Round>,
    pub spent: Option<Stay>,
    /// When smoke could be seen at a standing human's head, when it stung there, and when it choked.
    pub haze: Option<Round>,
    pub stings: Option<Stay>,
    pub smoke: Option<Stay>,
    /// When it was too hot to stay in, and how hot it first was, in °F.
    pub hot: Option<Stay>,
    pub first_heat: Option<i32>,
    /// Each gas that was ever dangerous, and whether it reached a standing human's head.
    pub gases: Vec<(usize, bool, Stay)>,
    /// When water came in, when it was over heads, and when it reached the roof.
    pub water: [Option<Round>; 3],
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Fate {
    pub died: Option<(Round, Cause)>,
    /// It is alive at the end, but dies then of that if nothing changes.
    pub doomed: Option<(Round, Cause)>,
    /// The last time that it was struck unconscious or helpless.
    pub fell: Option<(Round, Cause)>,
    /// The last time that it became either, which is after `fell` if it has gone from one to the other since.
    pub down_since: Option<(Round, Cause)>,
    pub recovered: Option<Round>,
    pub fled: Option<Round>,
    /// When it first reached the open air after fleeing.
    pub came_out: Option<Round>,
    pub rescued: Option<(Round, usize)>,
    /// When it was first buried, and when it was last dug out.
    pub buried: Option<Stay>,
    pub went_under: Option<Round>,
    pub woke: Option<Round>,
    /// When it lay down under smoke, if it has not stood since.
    pub lay_down: Option<Round>,
    /// When another first held it above water, and who.
    pub held_up: Option<(Round, usize)>,
    /// When it was brought to safety by a rescuer who had been sent for it or had dug through to it.
    pub brought_out: Option<Round>,
    /// Where it last was alive, if it has moved.
    pub last_place: Option<usize>,
    pub last_moved: Option<Round>,
    /// When an `Add` event first brought it in, and when a `Remove` last took it.
    pub added: Option<Round>,
    pub removed: Option<Round>,
}

#[derive(Clone, Debug)]
pub struct Story {
    pub rooms: Vec<RoomStory>,
    pub fates: Vec<Fate>,
}

fn mark(stay: &mut Option<Stay>, present: bool, round: Round) {
    if present || stay.is_some_and(|stay| stay.cleared.is_none()) {
        stay.get_or_insert(Stay {
            arrived: round,
            cleared: None,
        })
        .cleared = (!present).then_some(round);
    }
}

impl RoomStory {
    /// The stories of some rooms, which are in order.
    pub fn of_each(rooms: &[usize], events: &[Event]) -> Vec<Self> {
        let mut stories = vec![Self::default(); rooms.len()];
        for event in events {
            if let Subject::Room(room) = event.subject
                && let Ok(at) = rooms.binary_search(&room)
            {
                stories[at].add(event);
            }
        }
        stories
    }

    fn add(&mut self, &Event { round, what, .. }: &Event) {
        match what {
            What::AirStale => self.stale = self.stale.or(Some(round)),
            What::AirSpent | What::AirRestored => {
                mark(&mut self.spent, what == What::AirSpent, round)
            }
            What::SmokeArrived | What::SmokeLifted | What::SmokeCleared => {
                mark(&mut self.smoke, what == What::SmokeArrived, round);
                mark(&mut self.stings, what != What::SmokeCleared, round);
            }
            What::HazeArrived => self.haze = self.haze.or(Some(round)),
            What::SmokeStings => mark(&mut self.stings, true, round),
            What::TooHot { temperature } => {
                self.first_heat = self.first_heat.or(Some(temperature));
                mark(&mut self.hot, true, round);
            }
            What::Cooled => mark(&mut self.hot, false, round),
            What::GasArrived { gas, at_heads } => {
                match self.gases.iter_mut().find(|known| known.0 == gas) {
                    Some(known) => known.2.cleared = None,
                    None => self.gases.push((
                        gas,
                        at_heads,
                        Stay {
                            arrived: round,
                            cleared: None,
                        },
                    )),
                }
            }
            What::GasCleared { gas } => {
                self.gases
                    .iter_mut()
                    .filter(|known| known.0 == gas)
                    .for_each(|known| known.2.cleared = Some(round));
            }
            What::Flooding => _ = self.water[0].get_or_insert(round),
            What::WaterAtHeads => _ = self.water[1].get_or_insert(round),
            What::Flooded => _ = self.water[2].get_or_insert(round),
            // Whatever fouled the room has gone with it.
            What::Removed => {
                let gases = self.gases.iter_mut().map(|known| &mut known.2);
                let others = [
                    &mut self.spent,
                    &mut self.stings,
                    &mut self.smoke,
                    &mut self.hot,
                ];
                for stay in others.into_iter().flatten().chain(gases) {
                    stay.cleared.get_or_insert(round);
                }
            }
            _ => {}
        }
    }

    /// From the first arrival of any gas to the last clearing of all.
    pub fn gas(&self, only_at_heads: bool) -> Option<Stay> {
        let stays = self
            .gases
            .iter()
            .filter(|gas| gas.1 || !only_at_heads)
            .map(|gas| gas.2);
        stays.reduce(|a, b| Stay {
            arrived: a.arrived.min(b.arrived),
            cleared: a.cleared.zip(b.cleared).map(|(a, b)| a.max(b)),
        })
    }
}

impl Story {
    pub fn of(scenario: &blackdamp_scenario::Scenario, events: &[Event]) -> Self {
        let mut rooms = vec![RoomStory::default(); scenario.rooms.len()];
        let mut fates = vec![Fate::default(); scenario.creatures.len()];
        for event in events {
            let (fate, round) = match event.subject {
                Subject::Room(room) if room < rooms.len() => {
                    rooms[room].add(event);
                    continue;
                }
                Subject::Creature(creature) => (&mut fates[creature], event.round),
                _ => continue,
            };
            match event.what {
                What::Died { cause } => fate.died = Some((round, cause)),
                What::Unconscious { cause } | What::Helpless { cause } => {
                    fate.down_since = Some((round, cause));
                    if fate.recovered.take().is_some() || fate.fell.is_none() {
                        fate.fell = fate.down_since;
                    }
                }
                What::Added => (fate.added, fate.removed) = (fate.added.or(Some(round)), None),
                What::Removed => fate.removed = Some(round),
                What::Recovered => fate.recovered = Some(round),
                What::Fled { .. } => fate.fled = fate.fled.or(Some(round)),
                What::Dragged { by } => fate.rescued = Some((round, by)),
                What::Rescued { by } => {
                    fate.brought_out.get_or_insert(round);
                    fate.rescued = fate.brought_out.map(|first| (first, by));
                }
                What::Became | What::Ceased if event.text.as_deref() == Some(BURIED) => {
                    mark(&mut fate.buried, event.what == What::Became, round)
                }
                What::UnderWater => _ = fate.went_under.get_or_insert(round),
                What::Woke => _ = fate.woke.get_or_insert(round),
                What::LayDown => fate.lay_down = Some(round),
                What::StoodUp => fate.lay_down = None,
                What::HeldUp { by } => _ = fate.held_up.get_or_insert((round, by)),
                What::Moved { to } => {
                    (fate.last_moved, fate.lay_down) = (Some(round), None);
                    if fate.died.is_some() {
                        fate.last_place
                            .get_or_insert(scenario.creatures[event.subject.id()].place());
                        continue;
                    }
                    fate.last_place = Some(to);
                    if to == scenario.outside() && fate.fled.is_some() {
                        fate.came_out.get_or_insert(round);
                    }
                }
                _ => {}
            }
        }
        Self { rooms, fates }
    }
}
