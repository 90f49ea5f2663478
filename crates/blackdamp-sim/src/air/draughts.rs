//! What drives air through each vent: fans, wind, and differences of temperature (V3, V4).

use blackdamp_flow::draught::{self, Link, Unsettled};
use blackdamp_scenario::{Opening, Rulebook, VentKind};

use super::VentFlow;
use super::airflow::{Drivers, VentDriver};
use crate::place::Way;

const M_PER_FT: f64 = 0.3048;
const M3S_PER_CFM: f64 = M_PER_FT * M_PER_FT * M_PER_FT / 60.0;
const MS_PER_MPH: f64 = 0.44704;
const GRAVITY: f64 = 9.80665;
/// Absolute zero is this far below 0 °F.
const RANKINE: f64 = 459.67;

/// The flows through every vent.
pub(super) fn solve(drivers: &Drivers, rules: &Rulebook) -> Result<Vec<VentFlow>, Unsettled> {
    let layout = &drivers.layout;
    let mut flows = vec![VentFlow::default(); layout.vent_count()];
    let (mut links, mut linked) = (Vec::new(), Vec::new());
    for (index, way) in layout.ways() {
        let VentDriver {
            open_share: share,
            opening,
        } = drivers.vents[index];
        let [from, to] = way.ends;
        let link = match (way.kind, opening) {
            _ if share == 0.0 => continue,
            (VentKind::Fan { cfm }, _) if cfm > 0.0 => Link {
                from,
                to,
                quadratic: 0.0,
                linear: rules.fan_stall_pa / cfm,
                drive_pa: rules.fan_stall_pa,
            },
            (VentKind::Exchange { cfm }, _) => {
                flows[index].mixing_cfm = cfm;
                continue;
            }
            (_, Some(opening)) => {
                let Opening {
                    width_ft,
                    height_ft,
                    length_ft,
                    ..
                } = opening;
                let area_ft2 = width_ft * height_ft * share;
                flows[index].mixing_cfm =
                    rules.mixing_speed * area_ft2 / (1.0 + length_ft / rules.mixing_length);
                let diameter_ft = 2.0 * width_ft * height_ft / (width_ft + height_ft);
                let losses = 1.0 / (rules.discharge * rules.discharge)
                    + rules.friction * length_ft / diameter_ft;
                let speed_per_cfm = M3S_PER_CFM / (area_ft2 * M_PER_FT * M_PER_FT);
                let quadratic = losses * rules.air_density / 2.0 * speed_per_cfm * speed_per_cfm;
                let drive_pa =
                    wind_pa(drivers, way, opening, rules) + stack_pa(drivers, way, opening, rules);
                Link {
                    from,
                    to,
                    quadratic,
                    linear: 0.0,
                    drive_pa,
                }
            }
            _ => continue,
        };
        if link.quadratic.is_finite() && link.linear.is_finite() {
            links.push(link);
            linked.push(index);
        }
    }
    for (index, cfm) in linked
        .into_iter()
        .zip(draught::solve(layout.place_count(), &links)?)
    {
        flows[index].cfm = cfm;
    }
    Ok(flows)
}

/// The wind's push along a mouth. One with no `facing` is side-on to every wind.
fn wind_pa(drivers: &Drivers, way: &Way, opening: Opening, rules: &Rulebook) -> f64 {
    let weather = drivers.weather;
    let (facing, side, lee) = rules.wind_pressure;
    let turns = way
        .facing
        .filter(|_| !opening.is_shaft)
        .map_or(1.0, |facing| facing.degrees_to(weather.wind_from) / 90.0);
    let coefficient =
        side.0 + (turns - 1.0).abs() * (if turns < 1.0 { facing.0 } else { lee.0 } - side.0);
    let speed = weather.wind_mph * MS_PER_MPH;
    let [from_outside, to_outside] = way.ends.map(|end| f64::from(end == drivers.layout.outside));
    (from_outside - to_outside) * coefficient * rules.air_density / 2.0 * speed * speed
}

/// The push along a vent from the weights of the air at its ends, and in it if it is a warm shaft.
fn stack_pa(drivers: &Drivers, way: &Way, opening: Opening, rules: &Rulebook) -> f64 {
    let [from, to] = way
        .ends
        .map(|end| (end != drivers.layout.outside).then(|| &drivers.rooms[end]));
    let (outdoors, rock) = (drivers.weather.temperature, drivers.rock_temperature);
    // How much more a foot of air at this temperature weighs than a foot at the rock's.
    let excess_pa = |temperature: f64| {
        let density =
            |fahrenheit: f64| rules.air_density * (outdoors + RANKINE) / (fahrenheit + RANKINE);
        (density(temperature) - density(rock)) * GRAVITY * M_PER_FT
    };
    let [near, far] = [from, to].map(|room| room.map_or(outdoors, |room| room.temperature));
    let middle_ft = if opening.is_shaft {
        0.0
    } else {
        opening.height_ft / 2.0
    };
    let [near_ft, far_ft] = opening.sill_ft.map(|sill| sill + middle_ft);
    let ends_pa = excess_pa(far) * far_ft - excess_pa(near) * near_ft;
    match from.filter(|_| opening.is_shaft) {
        Some(room) => {
            let rise_ft = if opening.length_ft > 0.0 {
                opening.length_ft
            } else {
                (far_ft - near_ft).max(0.0)
            };
            ends_pa - excess_pa(near + room.chimney_warming) * rise_ft
        }
        None => ends_pa,
    }
}
