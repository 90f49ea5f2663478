//! The designer's survey.

use super::measures::Measures;
use blackdamp_scenario::Measure;
use blackdamp_scenario::{AirClass, Units, VentState};
use blackdamp_study::{Shortage, Survey};

use super::words::{air_left, clock_or, count, list, number};
use super::{BAD, DIM, DOUBTFUL, GOOD, MOST_ROWS, Page, doubts, most};

fn shortage(units: Units, short: &Shortage) -> Vec<String> {
    let idle =
        (short.idle_rooms > 0).then(|| format!(", with {}", count(short.idle_rooms, "other room")));
    let bottleneck = match short.bottlenecks.last() {
        Some(neck) => {
            let vents = short.bottlenecks.iter().map(|neck| {
                format!(
                    "{}{}",
                    neck.vent,
                    if neck.state == VentState::Closed {
                        " (shut)"
                    } else {
                        ""
                    }
                )
            });
            let stale = match neck.oxygen {
                _ if neck.fresh_cfm == 0.0 => ", which is stale too".to_owned(),
                left if left < 0.995 => format!(", which has {} air left", air_left(left)),
                _ => String::new(),
            };
            format!("{}, from {}{stale}", list(vents, 2), neck.from)
        }
        None if short.gets_cfm > 0.0 => "their own ventilation".to_owned(),
        None => "no air reaches them".to_owned(),
    };
    vec![
        list(&short.rooms, 3) + &idle.unwrap_or_default(),
        number(short.residents as f64),
        units.figure(Measure::Flow, short.needs_cfm),
        units.figure(Measure::Flow, short.gets_cfm),
        bottleneck,
    ]
}

pub fn report(survey: &Survey, all: bool) -> String {
    let (mut page, rooms, vents) = (Page::default(), &survey.rooms.0, &survey.vents.0);
    let units = survey.edition.units;
    let of_flow = |what: &str| format!("{what} {}", units.symbol(Measure::Flow));
    let failing: Vec<_> = rooms.iter().filter(|(_, room)| room.failing).collect();
    let valid = format!(
        "The scenario is valid: {} and {}.",
        count(rooms.len(), "room"),
        count(vents.len(), "vent")
    );
    if failing.is_empty() {
        page.styled(
            GOOD,
            format!("{valid} As it starts, no room in use goes stale."),
        );
    } else {
        page.styled(
            BAD,
            format!(
                "{valid} As it starts, the air goes stale in {}.",
                list(failing.iter().map(|(name, _)| name), 4)
            ),
        );
    }
    page.notes([doubts::editions([&survey.edition])]);
    if survey.by_chance {
        page.styled(
            DOUBTFUL,
            "Dice decide some of these figures, so another `--seed` gives others.",
        );
    }
    if !survey.shortages.is_empty() {
        page.heading("Short of air");
        let header = [
            "rooms that share their air",
            "residents",
            &of_flow("need,"),
            "get, as fresh air",
            "the bottleneck",
        ];
        page.table(
            &header,
            survey.shortages.iter().map(|short| shortage(units, short)),
            most(all, MOST_ROWS),
        );
        page.styled(DIM, "  Give each group what it needs from outside, or widen its bottleneck. `blackdamp tune --shafts` finds where to dig.");
    }

    page.heading("Rooms, worst first");
    let header = [
        "room",
        units.symbol(Measure::Volume),
        "class",
        &of_flow("supply"),
        "changes/h",
        "residents",
        "sustains",
        "air left in the end",
        "gas clears",
        "smoke clears",
    ];
    let rows = rooms.iter().map(|(name, room)| {
        let [volume, supply, changes, residents, sustains] = [
            units.convert(Measure::Volume, room.volume),
            units.convert(Measure::Flow, room.supply_cfm),
            room.air_changes,
            room.residents as f64,
            room.sustains as f64,
        ]
        .map(number);
        let [gas, smoke] = [room.gas_clears, room.smoke_clears]
            .map(|rounds| clock_or(survey.edition.pace, rounds, "never"));
        vec![
            name.clone(),
            volume,
            format!("{:?}", room.ventilation),
            supply,
            changes,
            residents,
            sustains,
            air_left(room.steady_oxygen),
            gas,
            smoke,
        ]
    });
    page.table(&header, rows, most(all, MOST_ROWS));

    if !vents.is_empty() {
        page.heading("Vents, most vital first");
        let mut order: Vec<_> = vents.iter().collect();
        order.sort_by(|(_, a), (_, b)| {
            (b.seals_residents, b.seals)
                .cmp(&(a.seals_residents, a.seals))
                .then(b.cfm.abs().total_cmp(&a.cfm.abs()))
        });
        let rows = order.into_iter().map(|(name, vent)| {
            let way = match vent.cfm {
                cfm if cfm <= -0.005 => format!("{} → {}", vent.to, vent.from),
                cfm => format!(
                    "{} {} {}",
                    vent.from,
                    if cfm < 0.005 { "–" } else { "→" },
                    vent.to
                ),
            };
            let residents = if vent.seals_residents > 0 {
                format!(" with {}", count(vent.seals_residents, "resident"))
            } else {
                String::new()
            };
            let seals = if vent.seals > 0 {
                count(vent.seals, "room") + &residents
            } else {
                String::new()
            };
            vec![
                name.clone(),
                format!("{}, {:?}", vent.kind, vent.state),
                way,
                units.figure(Measure::Flow, vent.cfm.abs()),
                units.figure(Measure::Flow, vent.mixing_cfm),
                seals,
            ]
        });
        page.table(
            &[
                "vent",
                "kind",
                "joins",
                &of_flow("draught"),
                &of_flow("mixing"),
                "its loss seals off",
            ],
            rows,
            most(all, MOST_ROWS),
        );
    }

    let named = |test: fn(&blackdamp_study::RoomSurvey) -> bool| {
        list(
            rooms
                .iter()
                .filter(|(_, room)| test(room))
                .map(|(name, _)| name),
            most(all, 8).min(rooms.len()),
        )
    };
    let long = vents.iter().filter_map(|(name, vent)| {
        Some(format!(
            "{name} ({})",
            units.show(Measure::Volume, vent.uncounted_volume?)
        ))
    });
    let notes = [
        (
            "No air reaches",
            named(|room| room.ventilation == AirClass::Sealed),
        ),
        ("A human has no way out of", named(|room| !room.way_out)),
        (
            "A shaft or a short passage holds no air, so make a room of",
            list(long, 8),
        ),
    ];
    let notes: Vec<_> = notes
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .collect();
    if !notes.is_empty() {
        page.gap();
    }
    notes
        .into_iter()
        .for_each(|(lead, names)| page.line(format!("{lead} {names}.")));
    page.0
}
