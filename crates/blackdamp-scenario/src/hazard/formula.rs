//! Arithmetic in tables, such as `stones * 0.3 round 1`. An operator has a space on each side.

use std::fmt;
use std::str::FromStr;

use crate::limits::MAGNITUDE;
use crate::{Dice, fold};

type Operator = (&'static str, fn(f64, f64) -> f64);

/// Loosest first. A comparison gives 1 or 0, and `round` goes to the nearest multiple.
const LEVELS: [&[Operator]; 4] = [
    &[
        ("<", |a, b| f64::from(a < b)),
        (">", |a, b| f64::from(a > b)),
        ("=", |a, b| f64::from(a == b)),
    ],
    &[
        ("min", f64::min),
        ("max", f64::max),
        ("round", |a, b| (a / b).round() * b),
    ],
    &[("+", |a, b| a + b), ("-", |a, b| a - b)],
    &[("*", |a, b| a * b), ("/", |a, b| a / b)],
];
const MOST_WORDS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula {
    text: String,
    node: Node,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Number(f64),
    Dice(Dice),
    Name(String),
    /// A level, an operator in it, and the two sides.
    Apply(usize, usize, Box<[Node; 2]>),
}

impl Default for Node {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

fn parse(words: &[&str]) -> Option<Node> {
    for (level, operators) in LEVELS.iter().enumerate() {
        let last = words.iter().enumerate().rev().find_map(|(at, word)| {
            Some((
                at,
                operators.iter().position(|operator| operator.0 == *word)?,
            ))
        });
        if let Some((at, operator)) = last {
            return Some(Node::Apply(
                level,
                operator,
                Box::new([parse(&words[..at])?, parse(&words[at + 1..])?]),
            ));
        }
    }
    let text = words.join(" ");
    // A range is a die that starts somewhere other than 1.
    let range = text
        .split_once("..")
        .and_then(|(low, high)| Some((low.parse::<i32>().ok()?, high.parse::<i32>().ok()?)));
    let dice = range.map_or(text.clone(), |(low, high)| {
        format!(
            "d{}{:+}",
            i64::from(high) - i64::from(low) + 1,
            i64::from(low) - 1
        )
    });
    let is_name = text.starts_with(char::is_alphabetic)
        && text
            .chars()
            .all(|character| character.is_alphabetic() || " _".contains(character));
    match text.parse::<f64>() {
        Ok(number) => (number.abs() <= MAGNITUDE).then_some(Node::Number(number)),
        Err(_) if is_name => Some(Node::Name(fold(&text).into_owned())),
        Err(_) => dice
            .parse()
            .ok()
            .filter(|dice: &Dice| {
                range.is_none_or(|(low, high)| dice.range() == (low.into(), high.into()))
            })
            .map(Node::Dice),
    }
}

impl Node {
    fn value(&self, named: &dyn Fn(&str) -> f64, roll: &mut dyn FnMut(&Dice) -> i64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Dice(dice) => roll(dice) as f64,
            Self::Name(name) => named(name),
            Self::Apply(level, operator, sides) => {
                let value = LEVELS[*level][*operator].1(
                    sides[0].value(named, roll),
                    sides[1].value(named, roll),
                );
                if value.is_nan() {
                    0.0
                } else {
                    value.clamp(-MAGNITUDE, MAGNITUDE)
                }
            }
        }
    }

    fn leaves(&self) -> Vec<&Self> {
        if let Self::Apply(.., sides) = self {
            sides.iter().flat_map(Self::leaves).collect()
        } else {
            vec![self]
        }
    }
}

impl Formula {
    pub(super) fn value(
        &self,
        named: &dyn Fn(&str) -> f64,
        roll: &mut dyn FnMut(&Dice) -> i64,
    ) -> f64 {
        self.node.value(named, roll)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.node.leaves().into_iter().filter_map(|leaf| {
            if let Node::Name(name) = leaf {
                Some(name.as_str())
            } else {
                None
            }
        })
    }

    pub(super) fn is_rolled(&self) -> bool {
        self.node
            .leaves()
            .iter()
            .any(|leaf| matches!(leaf, Node::Dice(_)))
    }

    /// The lowest and highest that it can be, if it is plain dice.
    pub(super) fn range(&self) -> Option<(i64, i64)> {
        if let Node::Dice(dice) = &self.node {
            Some(dice.range())
        } else {
            None
        }
    }
}

impl From<u8> for Formula {
    fn from(number: u8) -> Self {
        Self {
            text: number.to_string(),
            node: Node::Number(number.into()),
        }
    }
}

impl FromStr for Formula {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let node = if words.len() <= MOST_WORDS {
            parse(&words)
        } else {
            None
        };
        let wrong = || {
            format!(
                "`{text}` is not a formula; join numbers, dice, ranges such as 1..5 and names with spaced operators, as in \"2d6 * size\""
            )
        };
        Ok(Self {
            text: words.join(" "),
            node: node.ok_or_else(wrong)?,
        })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

crate::number::written_as_text!(Formula, "a number, or a formula in quotes");
