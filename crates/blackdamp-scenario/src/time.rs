//! Times, as users write them and as they are shown.

use std::fmt;
use std::str::FromStr;

use winnow::ascii::{Caseless, alpha0, digit0, digit1, space0};
use winnow::combinator::{alt, opt, repeat};
use winnow::{Parser, Result};

use crate::dice::{self, Dice};
use crate::limits::{DICE, ROUNDS};

/// A count of one-minute rounds.
pub type Round = u64;

const HOUR: Round = 60;
const DAY: Round = 24 * HOUR;
const YEAR: Round = 365 * DAY;
const UNITS: [(Round, &[&str]); 7] = [
    (
        1,
        &[
            "rounds", "round", "r", "minutes", "minute", "mins", "min", "m",
        ],
    ),
    (10, &["turns", "turn", "t"]),
    (HOUR, &["hours", "hour", "hrs", "hr", "h"]),
    (DAY, &["days", "day", "d"]),
    (7 * DAY, &["weeks", "week", "w"]),
    (30 * DAY, &["months", "month"]),
    (YEAR, &["years", "year", "y"]),
];

/// A length of time, part of which may be rolled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Time {
    rounds: Round,
    /// Dice, and the rounds in each pip.
    rolled: Vec<(Dice, Round)>,
}

impl Time {
    /// Its length, if it has no dice.
    pub fn fixed(&self) -> Option<Round> {
        self.rolled.is_empty().then_some(self.rounds)
    }

    /// Its length, with `roll` giving the total of some dice.
    pub fn roll(&self, mut roll: impl FnMut(&Dice) -> i64) -> Round {
        let part =
            |(dice, unit): &(Dice, Round)| (roll(dice).max(0) as Round).saturating_mul(*unit);
        self.rolled
            .iter()
            .map(part)
            .fold(self.rounds, Round::saturating_add)
    }

    /// The shortest and longest that it can be.
    pub fn range(&self) -> (Round, Round) {
        (
            self.roll(|dice| dice.range().0),
            self.roll(|dice| dice.range().1),
        )
    }
}

impl From<Round> for Time {
    fn from(rounds: Round) -> Self {
        Self {
            rounds,
            rolled: Vec::new(),
        }
    }
}

enum Quantity {
    Number(f64),
    Rolled(Dice),
}

/// A quantity as written, and its unit.
fn part<'a>(input: &mut &'a str) -> Result<((Quantity, &'a str), &'a str)> {
    let rolled = dice::expression
        .verify(|dice| dice.fixed().is_none())
        .map(Quantity::Rolled);
    let number = alt(((digit0, '.', digit1).take(), digit1))
        .parse_to()
        .map(Quantity::Number);
    let joiner = (space0, opt((',', ' ')), opt(Caseless("and")), space0);
    (alt((rolled, number)).with_taken(), space0, alpha0, joiner)
        .map(|(quantity, _, unit, _)| (quantity, unit))
        .parse_next(input)
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        const FORMS: &str = "write it as in 90, \"2h30m\", \"3 turns\" or \"2d6 hours\"";
        let spaced = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let parts: Vec<_> = repeat(1.., part)
            .parse(spaced.as_str())
            .map_err(|_| format!("`{text}` is not a time; {FORMS}"))?;
        let (alone, mut rounds, mut rolled) = (parts.len() == 1, 0.0, Vec::new());
        for ((quantity, written), word) in parts {
            let unit = UNITS
                .iter()
                .find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word)));
            let unit = match unit {
                Some(&(unit, _)) => unit,
                None if word.is_empty() && alone => 1,
                None if word.is_empty() => {
                    return Err(format!("`{written}` has no unit in `{text}`; {FORMS}"));
                }
                None => {
                    let hint = crate::did_you_mean(
                        word,
                        UNITS.iter().map(|unit| unit.1[0]).chain(["minutes"]),
                    );
                    return Err(format!("`{word}` is not a unit of time; {hint}"));
                }
            };
            match quantity {
                Quantity::Number(number) if unit == 1 && number.fract() != 0.0 => {
                    return Err(format!(
                        "`{text}` is not a whole number of rounds; a round is one minute"
                    ));
                }
                Quantity::Number(number) => rounds += number * unit as f64,
                Quantity::Rolled(dice) => {
                    let plain = written.split_once(['d', 'D']).filter(|(days, rest)| {
                        days.parse::<u32>().is_ok()
                            && rest.parse::<u32>().is_ok()
                            && word.len() == 1
                    });
                    if let Some((days, rest)) =
                        plain.filter(|_| spaced.contains(&format!("{written}{word}")))
                    {
                        return Err(format!(
                            "`{written}{word}` could be dice or days; write \"{written} {word}\" to roll, or \"{days}d {rest}{word}\" for days"
                        ));
                    }
                    if dice.range().0 < 0 {
                        return Err(format!(
                            "`{text}` can come to less than nothing; a time cannot be negative"
                        ));
                    }
                    rolled.push((dice.checked(written)?, unit));
                }
            }
        }
        let time = Self {
            rounds: rounds.round() as Round,
            rolled,
        };
        if time.range().1 > ROUNDS {
            Err(format!("`{text}` is too long; the limit is 100 years"))
        } else if time
            .rolled
            .iter()
            .map(|(dice, _)| dice.count())
            .sum::<u64>()
            > DICE
        {
            Err(format!(
                "`{text}` rolls too many dice; the limit is 1,000 dice in a roll"
            ))
        } else {
            Ok(time)
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |unit: Round| {
            UNITS
                .iter()
                .find(|row| row.0 == unit)
                .map_or("", |row| row.1[0])
        };
        let mut parts: Vec<_> = self
            .rolled
            .iter()
            .map(|(dice, unit)| format!("{dice} {}", name(*unit)))
            .collect();
        if self.rounds > 0 || parts.is_empty() {
            parts.push(Clock(self.rounds).to_string());
        }
        f.write_str(&parts.join(" "))
    }
}

crate::number::written_as_text!(
    Time,
    "a number of rounds, or a time in quotes such as \"2h\""
);

/// Shows rounds as clock time, such as `26h 10m` or `3 days 4h`, in a form that can be typed back in.
#[derive(Clone, Copy, Debug)]
pub struct Clock(pub Round);

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut left, mut parts) = (self.0, Vec::new());
        // Up to three days, people count in hours.
        for (unit, from, name) in [
            (YEAR, 2 * YEAR, " years"),
            (DAY, 3 * DAY, " days"),
            (HOUR, 0, "h"),
            (1, 0, "m"),
        ] {
            if left >= unit.max(from) {
                parts.push(format!("{}{name}", left / unit));
                left %= unit;
            }
        }
        f.pad(&if parts.is_empty() {
            "0m".to_owned()
        } else {
            parts.join(" ")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_documented_form_is_read() {
        let cases = [
            ("90", 90, 90),
            ("2h30m", 150, 150),
            ("3 turns", 30, 30),
            ("1.5 hours", 90, 90),
            ("1 day 6 Hours", 1800, 1800),
            ("1 hour and 5 min", 65, 65),
            ("30 days", 43_200, 43_200),
            ("2d", 2880, 2880),
            ("2d 6h", 3240, 3240),
            ("2d6", 2, 12),
            ("2d6 hours", 120, 720),
            ("d4+1 hours", 120, 300),
            ("1h 2d6 turns", 80, 180),
            ("100 years", 52_560_000, 52_560_000),
        ];
        for (text, low, high) in cases {
            let time: Time = text.parse().unwrap();
            assert_eq!(time.range(), (low, high), "{text}");
            assert_eq!(time.to_string().parse(), Ok(time));
        }
    }

    #[test]
    fn doubtful_forms_name_their_fault() {
        let cases = [
            ("2d6h", "dice or days"),
            ("2h30", "no unit"),
            ("3 tunrs", "`turns`"),
            ("-5", "not a time"),
            ("1,000", "not a time"),
            ("d4-3 hours", "negative"),
            ("101 years", "100 years"),
        ];
        for (text, fault) in cases {
            assert!(text.parse::<Time>().unwrap_err().contains(fault), "{text}");
        }
    }
}
