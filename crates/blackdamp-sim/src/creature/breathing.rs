//! What is at each creature's head, and what of it gets past a mask (C2, S8, F4, G7, G10).

use bevy_ecs::prelude::*;
use blackdamp_scenario::harm::Exposure;
use blackdamp_scenario::{Habit, Mask, Round, Rule};

use smallvec::SmallVec;

use super::{Body, Creature};
use crate::air::heat::Heat;
use crate::air::{Atmosphere, Gases, RoomAir};
use crate::engine::{Cause, Change, Context, Kind, Location, Luck, RuleDef, Subject, What, bits};
use crate::place::Layout;
use crate::smoke::{Smoke, Thickness};

/// The air at a creature's head. The other rules read this, and not the room.
#[derive(Component, Clone, Debug, Default)]
pub struct Breathing {
    /// What it wears against gas and smoke (G10).
    pub mask: Option<Mask>,
    /// When it first found itself in spent air, if it still is.
    pub(crate) spent_since: Option<Round>,
    /// When it first found itself in fresh air, if it still is.
    pub(crate) fresh_since: Option<Round>,
    /// The same for stale air. It is kept only if some affliction comes of that.
    pub(crate) stale_since: Option<Round>,
    /// The place whose stale air it is in, and whether that is failing. It is kept only if there are doors to try.
    pub(crate) stale_in: Option<(usize, bool)>,
    /// Smoke is choking it.
    pub(crate) in_smoke: bool,
    /// When smoke began to sting it, if it still does.
    pub(crate) stung_since: Option<Round>,
    /// Smoke stings at the height at which it would stand.
    stings_above: bool,
    /// It is running, and holds its breath against smoke until this round.
    pub(crate) dashes_until: Round,
    pub(crate) heat: Heat,
    /// The place that it was last urged to leave, what by, and when it next will be.
    urged: Option<(usize, Cause, Round)>,
    /// The level has no opening at all, so there is nowhere to run from spent air.
    pub(crate) is_sealed_in: bool,
    /// A bit for each harmful gas.
    pub(crate) in_gases: u64,
    /// There is nothing to breathe at all, and this is what it will die of.
    pub(crate) airless: Option<Cause>,
    /// It could tell that there was none in time to take a breath (O5).
    pub(crate) knows_of_no_air: bool,
    /// The harmful gases at its head, strongest first, and those of them that come in whiffs.
    pub(crate) fumes: SmallVec<[Fume; 1]>,
    whiffs: u64,
    pub(crate) lungs: Lungs,
    /// The first round in which its held breath is overdue.
    pub(crate) breath_ends: Round,
    /// What gets past its mask this round.
    pub(crate) inhales_smoke: bool,
    pub(crate) inhales: u64,
    /// The gases of the magical clouds that have caught it.
    pub(crate) clouds: u64,
    /// The DC of each of those whose caster gave one.
    pub(crate) casters_dcs: Vec<(usize, i32)>,
    /// Strong gases that it has smelt, and will hold its breath against (N3).
    pub(crate) wary: u64,
    /// When a harmful gas with a strong odour reached its head, if one is still there.
    reeks_since: Option<Round>,
    /// What harmed, tested or alarmed it in the last round (C3).
    pub(crate) troubled: Option<Cause>,
}

/// A harmful gas at a creature's head.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fume {
    /// Its number among the gases in play, and its place in the rulebook.
    pub gas: usize,
    pub row: usize,
    /// The place in the rulebook of the affliction that it brings.
    pub affliction: usize,
    pub strength: f64,
    pub casters_dc: Option<i32>,
}

/// Whether a creature is holding its breath (C4).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lungs {
    #[default]
    Free,
    Holding,
    /// It must breathe whatever is there.
    GaveOut,
}

impl Lungs {
    pub fn is_holding(self) -> bool {
        self == Self::Holding
    }
}

impl Breathing {
    /// For a creature that arrives wearing a mask.
    pub fn masked(mask: Option<Mask>) -> Self {
        Self {
            mask,
            ..Self::default()
        }
    }

    /// Whether it has neither spent air, stinging smoke, great heat, harmful gas nor water at its head.
    pub fn is_fresh(&self) -> bool {
        self.fresh_since.is_some()
    }

    /// Whether smoke is choking it.
    pub fn is_in_smoke(&self) -> bool {
        self.in_smoke
    }

    pub(crate) fn is_exposed(&self) -> bool {
        self.in_smoke || self.in_gases != 0 || self.airless.is_some() || self.heat.steps > 0
    }

    fn note_fumes(&mut self, at_head: u64, air: &RoomAir, gases: &Gases) {
        self.whiffs = air.whiffs(gases, at_head);
        self.fumes.extend(bits(at_head).filter_map(|gas| {
            let (row, affliction) = gases.harm(gas)?;
            let strength = gases.strength(gas, air.highest_share(gas), self.clouds);
            let casters_dc = self
                .casters_dcs
                .iter()
                .filter(|cast| cast.0 == gas)
                .map(|cast| cast.1)
                .max();
            Some(Fume {
                gas,
                row,
                affliction,
                strength,
                casters_dc,
            })
        }));
        self.fumes.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    }

    /// Takes in the smoke at a creature's head, and asks for a visit when that could change. Returns whether it chokes.
    fn note_smoke(
        &mut self,
        cx: &mut Context,
        id: usize,
        smoke: &Smoke,
        air: &mut RoomAir,
        [head_ft, standing_ft, roof_ft]: [f64; 3],
    ) -> bool {
        let (thickness, mut changes_by) = smoke.follow(cx, air, head_ft, roof_ft);
        let mut above = thickness;
        if standing_ft != head_ft {
            let above_changes_by;
            (above, above_changes_by) = smoke.follow(cx, air, standing_ft, roof_ft);
            changes_by = changes_by.min(above_changes_by);
        }
        if std::mem::replace(&mut self.stings_above, above >= Thickness::Stings)
            != self.stings_above
        {
            cx.notify(Change::Freshness, id);
        }
        self.stung_since = self
            .stung_since
            .or(Some(cx.now))
            .filter(|_| thickness >= Thickness::Stings);
        let harms_from = match self.stung_since.filter(|_| thickness == Thickness::Chokes) {
            Some(_) if smoke.reaches(head_ft, roof_ft, cx.rules) => self.dashes_until,
            Some(since) => (since + cx.rules.haze_grace).max(self.dashes_until),
            None => Round::MAX,
        };
        cx.wake_at(
            id,
            if harms_from > cx.now {
                changes_by.min(harms_from)
            } else {
                changes_by
            },
        );
        harms_from <= cx.now
    }

    /// Smoke that stings, great heat, a gas that it knows and failing air give a creature reason to leave when it
    /// meets them in a place. All but the air do so again once a turn.
    fn urge(
        &mut self,
        cx: &mut Context,
        id: usize,
        creature: &Creature,
        around: Surroundings,
        known_gases: u64,
    ) {
        let place = around.place;
        // Where there is no air at all and no flame has shown it, a creature falls before it knows.
        let is_warned = around.airless.is_none_or(|(_, is_known)| is_known);
        // A mask keeps out the sting, a digger is already doing what it can, and choking gives its own alarm.
        let is_stung = self.stung_since.is_some()
            && self.mask.is_none()
            && !creature.digging
            && !self.in_smoke;
        let cause = self
            .heat
            .drives_out
            .then_some(Cause::Heat)
            .or(bits(known_gases)
                .next()
                .filter(|_| self.mask.is_none() && !creature.asleep)
                .map(Cause::Gas))
            .or(is_stung.then_some(Cause::Smoke))
            .or(
                (around.is_failing && !creature.asleep && !self.is_sealed_in && is_warned)
                    .then_some(Cause::Suffocation),
            );
        let Some(cause) = cause.filter(|_| creature.has_habit(Habit::LeavesEarly, cx.rules)) else {
            self.urged = None;
            return;
        };
        let next = match self.urged {
            Some((there, by, next)) if (there, by) == (place, cause) && next > cx.now => next,
            _ => {
                self.trouble(cx, id, cause);
                if self.is_sealed_in || cause == Cause::Suffocation {
                    Round::MAX
                } else {
                    cx.now + cx.rules.turn
                }
            }
        };
        self.urged = Some((place, cause, next));
        cx.wake_at(id, next);
    }

    /// Notes that the creature with this id has reason to flee.
    pub(crate) fn trouble(&mut self, cx: &mut Context, id: usize, cause: Cause) {
        self.troubled = Some(cause);
        cx.notify(Change::Trouble, id);
    }
}

/// The end of the turn that is under way.
pub(crate) fn next_turn(since: Round, now: Round, turn: Round) -> Round {
    now + turn - (now - since) % turn
}

/// What a place offers everyone in it.
#[derive(Clone, Copy)]
struct Surroundings {
    place: usize,
    spent: bool,
    stale: bool,
    is_failing: bool,
    heat: Heat,
    /// Whether it has any layer of smoke, or haze enough to sting.
    is_smoky: bool,
    /// What has left it with no air, and whether a flame has given warning of that.
    airless: Option<(Cause, bool)>,
    /// The harmful gases that were dangerous at either end of the round.
    gases: u64,
    /// Whether any of those has now cleared. It is still felt in this round, so the change comes in the next.
    clearing: bool,
}

pub(crate) fn sense_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, sense)
        .on(&[
            Change::Creature,
            Change::AirLevel,
            Change::AirState,
            Change::Smoke,
            Change::Gases,
            Change::Layout,
        ])
        .hears(&[Change::Condition, Change::Errand])
        .keeps::<Creature, Breathing>()
}

/// One who is exposed is kept running, so that the rules of harm all see it whenever one of them needs a round.
fn sense(
    mut cx: Context,
    mut creatures: Query<(&Creature, &Body, &mut Breathing, Location)>,
    smokes: Query<&Smoke>,
    mut atmosphere: Atmosphere,
    gases: Res<Gases>,
    layout: Res<Layout>,
) {
    let minds_stale_air = cx.rules.harm().from[Exposure::StaleAir as usize] != 0;
    // A crowd has neighbouring ids, so the last creature's place is usually this one's.
    let mut last: Option<(Surroundings, &Smoke)> = None;
    for (id, entity) in cx.due() {
        let Ok((creature, body, breathing, location)) = creatures.get_mut(entity) else {
            continue;
        };
        let breathing = breathing.into_inner();
        let was_exposed = breathing.is_exposed();
        if !body.is_alive() || !creature.breathes() {
            *breathing = Breathing::masked(breathing.mask);
            if was_exposed {
                cx.notify(Change::Exposure, id);
            }
            continue;
        }
        let place = cx.place(location);
        if last.is_none_or(|(around, _)| around.place != place) {
            let smoke = smokes.get(cx.entity(Kind::Place, place)).ok();
            last = atmosphere
                .of(&cx, place)
                .zip(smoke)
                .map(|(mut air, smoke)| {
                    let is_smoky = smoke.depth_ft > 0.0
                        || smoke.follow(&cx, &mut air, 0.0, f64::MAX).0 >= Thickness::Stings;
                    let felt = gases.above_danger(gases.harmful, |gas| air.highest_share(gas));
                    let clearing = felt != gases.above_danger(felt, |gas| air.share(gas));
                    let around = Surroundings {
                        place,
                        heat: air.heat,
                        is_smoky,
                        spent: air.spent,
                        is_failing: air.is_failing(),
                        stale: air.stale,
                        airless: air
                            .airless(&gases)
                            .map(|cause| (cause, air.has_put_out_a_flame || air.is_burnt)),
                        gases: felt,
                        clearing,
                    };
                    (around, smoke)
                });
        }
        let Some((around, smoke)) = last else {
            continue;
        };
        let present = around.gases | breathing.clouds & gases.harmful;
        let (mut in_smoke, mut in_gases) = (false, 0);
        breathing.fumes.clear();
        if (present != 0
            || around.is_smoky
            || breathing.stings_above
            || breathing.stung_since.is_some())
            && let Some(mut air) = atmosphere.of(&cx, place)
        {
            let height_ft = layout.height_ft(place);
            let head_ft = creature.head_ft(body, height_ft, cx.rules);
            in_smoke = breathing.note_smoke(
                &mut cx,
                id,
                smoke,
                &mut air,
                [head_ft, creature.height_ft, height_ft],
            );
            if present != 0 {
                in_gases = air.reaching(&gases, present, head_ft);
                breathing.note_fumes(in_gases, &air, &gases);
            }
            // A fall changes the height of its head.
            cx.listen(id);
            if around.clearing {
                cx.wake_next_round(id);
            }
        }
        if in_smoke && !breathing.in_smoke {
            cx.tell(Subject::Creature(id), What::InSmoke);
        }
        bits(in_gases & !breathing.in_gases)
            .for_each(|gas| cx.tell(Subject::Creature(id), What::InGas { gas }));
        breathing.is_sealed_in = !layout.has_openings;
        breathing.heat = around.heat;
        breathing.in_smoke = in_smoke;
        breathing.in_gases = in_gases;
        // It may miss a reek for a round, but no longer.
        let reeks = in_gases & gases.strong;
        breathing.reeks_since = breathing
            .reeks_since
            .or(Some(cx.now))
            .filter(|_| reeks != 0);
        if breathing.reeks_since == Some(cx.now) {
            cx.wake_next_round(id);
        }
        let known = breathing.wary
            | if breathing.reeks_since < Some(cx.now) {
                reeks
            } else {
                0
            };
        breathing.urge(&mut cx, id, creature, around, in_gases & known);
        breathing.inhales_smoke = in_smoke;
        breathing.inhales = in_gases;
        let smothered = around.spent && layout.room(place).is_some_and(|room| room.smothers);
        let plain = creature
            .under_water
            .then_some(Cause::Drowning)
            .or(smothered.then_some(Cause::Smothering));
        let airless = plain.map(|cause| (cause, true)).or(around.airless);
        breathing.airless = airless.map(|airless| airless.0);
        breathing.knows_of_no_air = airless.is_some_and(|airless| airless.1);

        let is_bearable = breathing.stung_since.is_none() && !around.heat.drives_out;
        let fresh = !around.spent && is_bearable && in_gases == 0 && airless.is_none();
        if (around.spent, fresh) != (breathing.spent_since.is_some(), breathing.is_fresh()) {
            let since = |old: Option<Round>, holds: bool| old.or(Some(cx.now)).filter(|_| holds);
            breathing.spent_since = since(breathing.spent_since, around.spent);
            breathing.fresh_since = since(breathing.fresh_since, fresh);
            cx.notify(Change::Freshness, id);
        }
        let stale_in = (around.stale && layout.has_openings).then_some((place, around.is_failing));
        if std::mem::replace(&mut breathing.stale_in, stale_in) != stale_in {
            cx.notify(Change::Staleness, id);
        }
        if minds_stale_air && around.stale != breathing.stale_since.is_some() {
            breathing.stale_since = around.stale.then_some(cx.now);
            cx.notify(Change::Freshness, id);
        }
        if breathing.is_exposed() {
            cx.keep_running(id);
        }
        if breathing.is_exposed() || was_exposed {
            cx.notify(Change::Exposure, id);
        }
    }
}

pub(crate) fn filter_rule() -> RuleDef {
    RuleDef::new(Kind::Creature, filter).on(&[Change::Exposure])
}

/// Patchy gas misses, and a mask that works keeps everything out.
fn filter(mut cx: Context, mut creatures: Query<(&mut Breathing, &mut Luck)>) {
    let rules = cx.rules;
    for (id, entity) in cx.due() {
        let Ok((mut breathing, mut luck)) = creatures.get_mut(entity) else {
            continue;
        };
        if breathing.inhales & breathing.whiffs != 0 && breathing.mask != Some(Mask::Working) {
            cx.wake_next_round(id);
            if !luck.chance(&mut cx, Rule::WHIFF, rules.whiff_chance) {
                breathing.inhales &= !breathing.whiffs;
            }
        }
        if breathing.mask == Some(Mask::Untested)
            && (breathing.inhales != 0 || breathing.inhales_smoke)
        {
            let fails = luck.chance(&mut cx, Rule::MASK, rules.mask_fails);
            breathing.mask = (!fails).then_some(Mask::Working);
            if fails {
                cx.notify(Change::Creature, id);
                cx.tell(Subject::Creature(id), What::MaskFailed);
            }
        }
        if breathing.mask == Some(Mask::Working) {
            breathing.inhales = 0;
            breathing.inhales_smoke = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_count_from_when_the_air_changed() {
        assert_eq!([7, 16, 17].map(|now| next_turn(7, now, 10)), [17, 17, 27]);
    }
}
