//! The text from which an unnamed event's dice are seeded.
//!
//! Stored scenarios, games and recordings depend on every character of it, so it lists its fields by hand and never
//! follows the structs. A field that is added to the format goes after the semicolon, where it is written only when it
//! is not at its default. The recordings in `tests/stored` fail if a key changes.

use serde::Serialize;

use crate::{Action, Condition, Event, Pace, Time};

fn field(name: &str, value: &impl Serialize) -> String {
    format!(
        "{name}:{}",
        ron::to_string(value).expect("a checked value can be written")
    )
}

fn unless_default<T: Serialize + Default + PartialEq>(name: &str, value: &T) -> Option<String> {
    (*value != T::default()).then(|| field(name, value))
}

/// Writes an enum's value as `Variant(field:value,...)`.
macro_rules! key_of {
    ($value:expr, $enum:ident { $($variant:ident($($always:ident),* $(; $($added:ident),*)?),)* } $(, $other:pat => $key:expr)?) => {
        match $value {
            $($other => $key,)?
            $($enum::$variant { $($always,)* $($($added,)*)? } => {
                let always = [$(field(stringify!($always), $always)),*];
                let added: &[Option<String>] = &[$($(unless_default(stringify!($added), $added)),*)?];
                let fields: Vec<&str> = always.iter().chain(added.iter().flatten()).map(String::as_str).collect();
                format!("{}({})", stringify!($variant), fields.join(","))
            })*
        }
    };
}

fn condition_key(condition: &Condition) -> String {
    key_of!(condition, Condition {
        Enters(room, who),
        AirSpent(room),
        SmokeArrives(room),
        GasArrives(room),
        Explodes(room),
        Reopened(vent),
        Falls(who),
        Dies(who),
        Notices(who),
    })
}

fn action_key(action: &Action) -> String {
    // Only the names of what is added count, so that changing a size rerolls nothing.
    let added = || {
        let mut names: Vec<&str> = action
            .additions()
            .into_iter()
            .map(|(.., name)| name)
            .collect();
        names.sort_unstable();
        format!("Add({})", field("names", &names))
    };
    key_of!(action, Action {
        Remove(name),
        SetSurface(wind_mph, wind_from, temperature),
        Unlock(vent),
        Open(vent),
        Place(who, room),
        Move(who, to),
        Close(vent),
        Lock(vent),
        Block(vent),
        CaveIn(target, rubble, damage, rockslide),
        Flood(room, cfm),
        Hazard(name, result, values, room, who),
        SeekShelter(who, cave),
        BuildShelter(who, rope),
        CureDisease(who),
        Light(fire),
        Douse(fire),
        Start(source),
        Stop(source),
        Release(room, gas, strength),
        FillWithSmoke(room),
        Cast(cloud, room, level, who; dc),
        Afflict(who, affliction),
        SetActivity(who, activity),
        SetPosture(who, posture),
        StopDigging(who),
        Dig(who, vent, widen; to_escape),
        Rescue(who, victim, to),
        Damage(who, amount),
        Heal(who, amount),
        SlowPoison(who, level),
        NeutralizePoison(who),
    }, Action::Add { .. } => added())
}

/// The event's name, or else the event written out.
pub(super) fn of(event: &Event, pace: Pace) -> String {
    if let Some(name) = &event.name {
        return name.clone();
    }
    let time = |name: &str, time: &Option<Time>| {
        unless_default(name, &time.as_ref().map(|time| time.canonical(pace)))
    };
    let fields = [
        time("at", &event.at),
        event
            .when
            .as_ref()
            .map(|when| format!("when:Some({})", condition_key(when))),
        time("after", &event.after),
        time("every", &event.every),
        unless_default("times", &event.times),
        unless_default(
            "until",
            &event.until.as_ref().map(|until| until.least(pace)),
        ),
        unless_default("chance", &event.chance),
        unless_default("then", &event.then),
        Some(format!("action:{}", action_key(&event.action))),
    ];
    format!(
        "({})",
        fields.into_iter().flatten().collect::<Vec<_>>().join(",")
    )
}

#[cfg(test)]
mod tests {
    fn key(event: &str) -> String {
        super::of(&crate::parse::value(event).unwrap(), crate::Pace::default())
    }

    #[test]
    fn an_added_field_changes_the_key_only_of_events_that_use_it() {
        let old = r#"(at:Some("1h 30m"),action:Dig(who:"Ann",vent:"adit",widen:false))"#;
        assert_eq!(
            key(r#"(at: 90, action: Dig(who: "Ann", vent: "adit"))"#),
            old
        );
        assert_eq!(
            key(r#"(at: 90, action: Dig(who: "Ann", vent: "adit", to_escape: false))"#),
            old
        );
        assert_ne!(
            key(r#"(at: 90, action: Dig(who: "Ann", vent: "adit", to_escape: true))"#),
            old
        );
    }
}
