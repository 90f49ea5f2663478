//! The one formatter of lengths, flows, temperatures and other measures.

use blackdamp_scenario::{Measure, Units};

use super::words::number;

/// Writes a value that is in feet, cfm, °F or mph.
pub trait Measures: Copy {
    /// Without its unit, for a column that has the [`Self::symbol`] in its header.
    fn figure(self, measure: Measure, value: f64) -> String;

    fn symbol(self, measure: Measure) -> &'static str;

    fn show(self, measure: Measure, value: f64) -> String {
        format!("{} {}", self.figure(measure, value), self.symbol(measure))
    }

    fn length(self, feet: f64) -> String {
        self.show(Measure::Length, feet)
    }

    /// Of water or snow, to about an inch.
    fn depth(self, feet: f64) -> String;

    /// A sentence from one of the rulebook's tables, which are written in imperial units.
    fn retold(self, text: &str) -> String;
}

/// What follows a number in the tables' sentences, the longer first, with its measure.
const IN_TABLES: [(&str, Measure); 7] = [
    (" ft³ a minute", Measure::Flow),
    (" ft³", Measure::Volume),
    (" ft²", Measure::Area),
    (" ft", Measure::Length),
    (" °F", Measure::Temperature),
    (" mph", Measure::Speed),
    (" lb", Measure::Weight),
];
/// These have metric units of their own: each with that unit, and how many of it make one.
const OTHERS_IN_TABLES: [(&str, &str, f64); 4] = [
    (" inches", "cm", 2.54),
    (" inch", "cm", 2.54),
    (" miles", "km", 1.609344),
    (" mile", "km", 1.609344),
];

/// A table's number in metric units, and the rest of its sentence, if the text `after` it starts with a unit.
fn in_metric(value: f64, after: &str) -> Option<(String, &str)> {
    let strip = |unit: &str| {
        after
            .strip_prefix(unit)
            .filter(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    for (unit, measure) in IN_TABLES {
        if let Some(rest) = strip(unit) {
            // A change of temperature is scaled, but not shifted.
            let is_change = rest.starts_with(" hotter") || rest.starts_with(" colder");
            let shift = if is_change {
                Units::Metric.unit(measure).offset
            } else {
                0.0
            };
            return Some((Units::Metric.show(measure, value + shift), rest));
        }
    }
    OTHERS_IN_TABLES.iter().find_map(|&(unit, symbol, size)| {
        Some((format!("{} {symbol}", number(value * size)), strip(unit)?))
    })
}

impl Measures for Units {
    fn figure(self, measure: Measure, value: f64) -> String {
        let value = self.convert(measure, value);
        number(if measure == Measure::Temperature {
            value.round()
        } else {
            value
        })
    }

    fn symbol(self, measure: Measure) -> &'static str {
        self.unit(measure).symbol
    }

    fn depth(self, feet: f64) -> String {
        let steps = if self == Self::Metric { 100.0 } else { 10.0 };
        let depth = (self.convert(Measure::Length, feet) * steps).round() / steps;
        format!("{} {}", number(depth), self.symbol(Measure::Length))
    }

    fn retold(self, text: &str) -> String {
        let (mut told, mut rest) = (String::new(), text);
        while let Some(start) = rest
            .find(|letter: char| letter.is_ascii_digit())
            .filter(|_| self == Self::Metric)
        {
            let digits = rest[start..]
                .split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter))
                .next()
                .unwrap_or_default();
            let (before, after) = (&rest[..start], &rest[start + digits.len()..]);
            // The 3 of "d3 ft" is no length.
            let value = digits
                .replace(',', "")
                .parse::<f64>()
                .ok()
                .filter(|_| !before.ends_with(char::is_alphabetic));
            let converted = value.and_then(|value| in_metric(value, after));
            let (measure, after) = converted.unwrap_or((digits.to_owned(), after));
            told.extend([before, &measure]);
            rest = after;
        }
        told + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tables_sentence_is_retold_with_its_dice_left_alone() {
        let text = "It falls 1,000 ft for 2d6, gains d3 ft, is 18 °F hotter, and drops 10 inches at 212 °F.";
        assert_eq!(
            Units::Metric.retold(text),
            "It falls 305 m for 2d6, gains d3 ft, is 10 °C hotter, and drops 25.4 cm at 100 °C."
        );
        assert_eq!(Units::Imperial.retold(text), text);
    }
}
