//! When a room's air counts as stale, spent or dangerous (O1, O4, G7).

use bevy_ecs::prelude::*;
use blackdamp_scenario::Rulebook;

use super::{Air, Atmosphere, Gases, RoomAir};
use crate::engine::{Change, Context, Kind, RuleDef, SLACK, Subject, What, bits};
use crate::place::Layout;

pub(crate) fn rule() -> RuleDef {
    RuleDef::new(Kind::Place, judge).on(&[Change::AirLevel])
}

/// Tells of each room whose air has crossed a level, and watches for the next crossing.
fn judge(mut cx: Context, mut atmosphere: Atmosphere, gases: Res<Gases>, layout: Res<Layout>) {
    let rooms = cx
        .due()
        .map(|(place, _)| place)
        .filter(|&place| layout.room(place).is_some());
    for place in rooms.clone() {
        if let Some(mut air) = atmosphere.of(&cx, place) {
            judge_oxygen(&mut cx, place, &mut air, &gases);
        }
    }
    for place in rooms.filter(|_| gases.count() > 0) {
        if let Some(mut air) = atmosphere.of(&cx, place) {
            judge_gases(&mut cx, place, &mut air, &gases, layout.height_ft(place));
        }
    }
}

/// The oxygen at or below which the air stays, or becomes, stale and spent.
fn levels(air: &Air, rules: &Rulebook) -> [f64; 2] {
    // Each has a margin on the way back up, so that air hovering at a level is not reported again and again.
    let level = |at: f64, is_now: bool| {
        if is_now {
            at + rules.restored_at - SLACK
        } else {
            at + SLACK
        }
    };
    [level(rules.stale_at, air.stale), level(0.0, air.spent)]
}

fn judge_oxygen(cx: &mut Context, place: usize, air: &mut RoomAir, gases: &Gases) {
    let most_gas = cx.rules.gas_spends_air - SLACK;
    let [stale_at, spent_at] = levels(air, cx.rules);
    let stale = air.oxygen <= stale_at;
    let spent = air.oxygen <= spent_at || air.share_of(gases.all) >= most_gas;
    if stale && !air.stale {
        cx.tell(Subject::Room(place), What::AirStale);
    }
    if spent != air.spent {
        cx.tell(
            Subject::Room(place),
            if spent {
                What::AirSpent
            } else {
                What::AirRestored
            },
        );
    }
    if (stale, spent) != (air.stale, air.spent) {
        cx.notify(Change::AirState, place);
    }
    air.stale = stale;
    air.spent = spent;
    for level in levels(air, cx.rules) {
        let (low, high) = if air.oxygen <= level {
            (f64::MIN, level)
        } else {
            (level, f64::MAX)
        };
        air.watch_oxygen(low, high);
    }
    air.watch_total(gases.all, most_gas);
}

fn judge_gases(cx: &mut Context, place: usize, air: &mut RoomAir, gases: &Gases, height_ft: f64) {
    let dangerous =
        gases.above_danger(gases.all, |gas| air.share(gas)) | air.clouds & gases.harmful;
    for gas in bits(dangerous ^ air.dangerous) {
        let at_heads = gases.reaching(1 << gas, cx.rules.standing_head.min(height_ft)) != 0;
        let what = if dangerous >> gas & 1 == 1 {
            What::GasArrived { gas, at_heads }
        } else {
            What::GasCleared { gas }
        };
        cx.tell(Subject::Room(place), what);
        cx.notify(Change::AirState, place);
    }
    air.dangerous = dangerous;
    for (gas, &danger) in gases.danger.iter().enumerate() {
        let (low, high) = if air.share(gas) > danger {
            (danger, f64::MAX)
        } else {
            (f64::MIN, danger)
        };
        air.watch_gas(gas, low, high);
    }
}
