//! The scenario's events: when each is due, and which system carries it out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemInput;
use blackdamp_scenario::{Action, Condition, Kind, Round, Scenario};

use crate::air::{self, vents};
use crate::creature::{self, body, digging, poison, rescue, walking};
use crate::gas::{self, clouds};
use crate::hazard::{self, Order};
use crate::schedule;
use crate::{Chronicle, Dungeon, Event, Luck, Rule, Subject, What, fire, smoke, water};

struct Entry {
    luck: Luck,
    /// Its condition counts from this round.
    armed_at: Round,
    times_left: u32,
    queued: bool,
    /// It comes up at most once a round, so events that trigger each other cannot loop.
    last_round: Option<Round>,
}

#[derive(Resource, Default)]
pub(crate) struct Agenda {
    entries: Vec<Entry>,
    due: BinaryHeap<Reverse<(Round, usize)>>,
    /// The events that wait on each subject.
    waiting: foldhash::HashMap<Subject, Vec<usize>>,
    /// How much of the chronicle has been checked against them.
    seen: usize,
}

impl Agenda {
    pub fn new(scenario: &Scenario) -> Self {
        let mut agenda = Self::default();
        for (index, event) in scenario.events.iter().enumerate() {
            let subjects = match &event.when {
                None => continue,
                Some(Condition::Reopened { vent }) => vec![Subject::Vent(vent.index)],
                Some(Condition::Falls { who } | Condition::Dies { who } | Condition::Notices { who }) => {
                    scenario.members(who).iter().map(|&creature| Subject::Creature(creature)).collect()
                }
                Some(
                    Condition::Enters { room, .. }
                    | Condition::AirSpent { room }
                    | Condition::SmokeArrives { room }
                    | Condition::GasArrives { room }
                    | Condition::Explodes { room },
                ) => vec![Subject::Room(room.index)],
            };
            subjects.into_iter().for_each(|subject| agenda.waiting.entry(subject).or_default().push(index));
        }
        agenda
    }

    pub fn restart(&mut self, scenario: &Scenario, trial_key: u64, chronicle: &mut Chronicle) {
        self.entries.clear();
        self.due.clear();
        self.seen = 0;
        for (index, event) in scenario.events.iter().enumerate() {
            let mut luck = Luck::new(trial_key, Subject::Script(index), &event.key);
            let first = event.at.as_ref().or(event.every.as_ref().filter(|_| event.when.is_none()));
            let armed_at = first.map_or(0, |time| luck.time(chronicle, Rule::Timing, time));
            let times_left = event.times.unwrap_or(if event.every.is_some() { u32::MAX } else { 1 });
            let queued = event.when.is_none();
            self.due.extend(queued.then_some(Reverse((armed_at, index))));
            self.entries.push(Entry { luck, armed_at, times_left, queued, last_round: None });
        }
    }

    /// Whether any event waits on what happens to this subject.
    pub fn awaits(&self, subject: Subject) -> bool {
        self.waiting.contains_key(&subject)
    }

    /// The dice of one of the scenario's events.
    pub fn luck(&mut self, event: usize) -> &mut Luck {
        &mut self.entries[event].luck
    }

    pub fn branch(&mut self, trial_key: u64) {
        self.entries.iter_mut().for_each(|entry| entry.luck.branch(trial_key));
    }

    /// Drops every event that has yet to happen. Returns whether there were any.
    pub fn cancel(&mut self) -> bool {
        let pending = self.entries.iter().any(|entry| entry.times_left > 0 && entry.queued);
        let awaited = self.waiting.values().flatten().any(|&event| self.entries[event].times_left > 0);
        self.entries.iter_mut().for_each(|entry| entry.times_left = 0);
        self.due.clear();
        pending || awaited
    }

    fn is_idle(&self, chronicle: &Chronicle) -> bool {
        let unseen = !self.waiting.is_empty() && self.seen < chronicle.events.len();
        !unseen && self.due.peek().is_none_or(|next| next.0.0 > chronicle.now)
    }

    /// Queues the events whose conditions have just been met.
    fn trigger(&mut self, scenario: &Scenario, chronicle: &mut Chronicle) {
        while let Some(happened) = chronicle.events.get(self.seen).cloned() {
            self.seen += 1;
            let about = if let What::Moved { to } = happened.what { Subject::Room(to) } else { happened.subject };
            for &index in self.waiting.get(&about).into_iter().flatten() {
                let (event, entry, now) = (&scenario.events[index], &mut self.entries[index], chronicle.now);
                let ready =
                    !entry.queued && entry.times_left > 0 && now >= entry.armed_at && entry.last_round != Some(now);
                if ready && event.when.as_ref().is_some_and(|when| meets(when, &happened, scenario)) {
                    let delay = event.after.as_ref().map_or(0, |time| entry.luck.time(chronicle, Rule::Timing, time));
                    entry.queued = true;
                    self.due.push(Reverse((now + delay, index)));
                }
            }
        }
    }

    /// The events that take effect now, in order.
    fn take_due(&mut self, scenario: &Scenario, chronicle: &mut Chronicle) -> Vec<usize> {
        let (now, mut acting) = (chronicle.now, Vec::new());
        while let Some(&Reverse((_, index))) = self.due.peek().filter(|next| next.0.0 <= now) {
            self.due.pop();
            let (event, entry) = (&scenario.events[index], &mut self.entries[index]);
            (entry.queued, entry.last_round) = (false, Some(now));
            if event.until.is_some_and(|until| now > until) {
                entry.times_left = 0;
            } else if event.chance.is_none_or(|chance| entry.luck.chance(chronicle, Rule::Chance, chance)) {
                entry.times_left -= 1;
                acting.push(index);
            }
            if let Some(every) = event.every.as_ref().filter(|_| entry.times_left > 0) {
                entry.queued = true;
                self.due.push(Reverse((now + entry.luck.time(chronicle, Rule::Timing, every), index)));
            }
        }
        acting
    }
}

/// Whether something that happened to a condition's subject is what it waits for.
fn meets(condition: &Condition, happened: &Event, scenario: &Scenario) -> bool {
    match (condition, happened.what) {
        (Condition::Enters { who, .. }, What::Moved { .. }) => who.as_ref().is_none_or(|who| {
            matches!(happened.subject, Subject::Creature(mover) if scenario.members(who).binary_search(&mover).is_ok())
        }),
        (Condition::AirSpent { .. }, What::AirSpent)
        | (Condition::SmokeArrives { .. }, What::SmokeArrived)
        | (Condition::GasArrives { .. }, What::GasArrived { .. })
        | (Condition::Explodes { .. }, What::Exploded { .. })
        | (Condition::Reopened { .. }, What::Reopened)
        | (Condition::Falls { .. }, What::Unconscious { .. } | What::Helpless { .. })
        | (Condition::Dies { .. }, What::Died { .. })
        | (Condition::Notices { .. }, What::NoticedGas { .. } | What::NoticedFire { .. } | What::NoticedParty { .. }) => true,
        _ => false,
    }
}

/// Carries out what is due, and then whatever that sets off.
pub(crate) fn run(world: &mut World) {
    loop {
        let mut chronicle = world.resource_mut::<Chronicle>();
        if std::mem::take(&mut chronicle.unsettled) {
            schedule::run_settle(world);
            continue;
        }
        if world.resource::<Agenda>().is_idle(world.resource::<Chronicle>()) {
            return;
        }
        let scenario = world.resource::<Dungeon>().scenario.clone();
        let mut agenda = std::mem::take(&mut *world.resource_mut::<Agenda>());
        let mut chronicle = world.resource_mut::<Chronicle>();
        agenda.trigger(&scenario, &mut chronicle);
        let acting = agenda.take_due(&scenario, &mut chronicle);
        if !acting.is_empty() {
            chronicle.epoch += 1;
            chronicle.unsettled = true;
            chronicle.stir();
        }
        *world.resource_mut::<Agenda>() = agenda;
        for index in acting {
            tracing::debug!(action = ?scenario.events[index].action, "event");
            perform(world, index, &scenario.events[index].action);
        }
    }
}

pub(crate) fn plan(agenda: Res<Agenda>, mut chronicle: ResMut<Chronicle>) {
    agenda.due.peek().inspect(|next| chronicle.need(next.0.0));
}

pub(crate) fn call<I: SystemInput + 'static, M>(
    world: &mut World,
    system: impl IntoSystem<I, (), M> + 'static,
    input: I::Inner<'_>,
) {
    world.run_system_cached_with(system, input).expect("an action needs only what `install` adds");
}

fn perform(world: &mut World, event: usize, action: &Action) {
    let index = |reference: &Option<blackdamp_scenario::Ref>| reference.as_ref().map(|reference| reference.index);
    match action {
        Action::SetSurface { wind_mph, wind_from, temperature } => {
            call(world, air::set_surface, (*wind_mph, *wind_from, *temperature))
        }
        Action::Open { vent } => call(world, vents::work, (vent.index, What::Opened)),
        Action::Close { vent } => call(world, vents::work, (vent.index, What::Closed)),
        Action::Lock { vent } => call(world, vents::work, (vent.index, What::Locked)),
        Action::Unlock { vent } => call(world, vents::work, (vent.index, What::Unlocked)),
        Action::Block { vent } => call(world, vents::work, (vent.index, What::Blocked)),
        Action::CaveIn { target, rubble, damage, rockslide } => {
            let target =
                if target.kind == Kind::Room { Subject::Room(target.index) } else { Subject::Vent(target.index) };
            call(world, vents::cave_in, (target, rubble.clone(), damage.clone()));
            if *rockslide {
                hazard::order(world, event, |scenario| Order::rockslides(scenario, target));
            }
        }
        Action::Hazard { .. } | Action::SeekShelter { .. } | Action::BuildShelter { .. } => {
            hazard::order(world, event, |scenario| Order::of(scenario, action));
        }
        Action::Flood { room, cfm } => call(world, water::flood, (room.index, *cfm)),
        Action::CureDisease { who } => call(world, hazard::creatures::cure, who.index),
        Action::Light { fire } => call(world, fire::tend, (fire.index, true)),
        Action::Douse { fire } => call(world, fire::tend, (fire.index, false)),
        Action::Start { source } => call(world, gas::turn, (source.index, true)),
        Action::Stop { source } => call(world, gas::turn, (source.index, false)),
        Action::Release { room, gas, strength } => call(world, gas::release, (room.index, gas.index, *strength)),
        Action::FillWithSmoke { room } => call(world, smoke::layer::fill, room.index),
        Action::Cast { cloud, room, level, who } => {
            call(world, clouds::cast, (cloud.index, room.index, *level, index(who)))
        }
        Action::Place { who, room } => call(world, walking::send, (who.index, room.index, true)),
        Action::Move { who, to } => call(world, walking::send, (who.index, to.index, false)),
        Action::SetActivity { who, activity } => call(world, creature::pose, (who.index, Some(*activity), None)),
        Action::SetPosture { who, posture } => call(world, creature::pose, (who.index, None, Some(*posture))),
        &Action::Dig { ref who, ref vent, widen, to_escape } => {
            call(world, digging::order, (who.index, Some(digging::Job { vent: vent.index, widen, to_escape })))
        }
        Action::StopDigging { who } => call(world, digging::order, (who.index, None)),
        Action::Rescue { who, victim, to } => call(world, rescue::order, (who.index, victim.index, index(to))),
        Action::Damage { who, amount } => call(world, body::hurt_or_heal, (who.index, amount.clone(), false)),
        Action::Heal { who, amount } => call(world, body::hurt_or_heal, (who.index, amount.clone(), true)),
        Action::SlowPoison { who, level } => call(world, poison::treat, (who.index, Some(*level))),
        Action::NeutralizePoison { who } => call(world, poison::treat, (who.index, None)),
    }
}
