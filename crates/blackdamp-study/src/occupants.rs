//! Reading a list of who and what is in a room, as people type it.

use blackdamp_scenario::{Diagnostic, Problems, Rulebook, fold, is_slip_for, plural, quote};

const FLAMES: [(&str, &str); 14] = [
    ("torch", "Torch"),
    ("lantern", "Lantern"),
    ("lamp", "Lantern"),
    ("candle", "Candle"),
    ("oil", "Oil"),
    ("fire", "Wood(size: 1)"),
    ("large fire", "Wood(size: 4)"),
    ("big fire", "Wood(size: 4)"),
    ("brazier", "Brazier"),
    ("campfire", "Campfire"),
    ("hearth", "Campfire"),
    ("fireplace", "Campfire"),
    ("forge", "Campfire"),
    ("bonfire", "Bonfire"),
];
/// Other words for a species, or for a beast of about its size.
const SYNONYMS: [(&str, &str); 11] = [
    ("person", "human"),
    ("man", "human"),
    ("woman", "human"),
    ("dwarven", "dwarf"),
    ("elven", "elf"),
    ("hobbit", "halfling"),
    ("horse", "mule"),
    ("pony", "mule"),
    ("canary", "bird"),
    ("skeleton", "undead"),
    ("zombie", "undead"),
];
const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

#[derive(Clone, Copy, PartialEq)]
enum Occupant<'a> {
    Species(&'a str),
    /// Its name, and its kind as a scenario writes it.
    Flame(&'a str, &'a str),
}

/// What a list such as "4 human, dwarf, torch" stands for.
#[derive(Default)]
pub(crate) struct Occupants {
    /// The entries of a scenario's `creatures` and `fires`.
    pub creatures: String,
    pub fires: String,
    /// What was guessed.
    pub remarks: Vec<String>,
}

/// "4 humans", "4x human", "four humans" and "human x4" are all 4 and "human" or "humans".
fn counted(item: &str) -> (u64, &str) {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let whole = |digits: &str| digits.parse().unwrap_or(u64::MAX);
    let (after_digits, before_digits) = (
        item.trim_start_matches(is_digit),
        item.trim_end_matches(is_digit),
    );
    let (first, rest) = item.split_once(' ').unwrap_or_default();
    if after_digits != item {
        let name = after_digits
            .trim_start()
            .trim_start_matches("x ")
            .trim_start_matches('×');
        (whole(&item[..item.len() - after_digits.len()]), name.trim())
    } else if let Some(name) = [" x", " x ", "×"]
        .iter()
        .find_map(|by| before_digits.strip_suffix(by))
        .filter(|_| before_digits != item)
    {
        (whole(&item[before_digits.len()..]), name.trim())
    } else if let Some(at) = NUMBERS.iter().position(|&number| number == first) {
        (at as u64 + 1, rest)
    } else {
        (
            1,
            if ["a", "an"].contains(&first) {
                rest
            } else {
                item
            },
        )
    }
}

fn letters(name: &str) -> String {
    fold(name).replace([' ', '-'], "")
}

impl Occupants {
    /// `activity` is written as in a scenario.
    pub fn read(with: &str, activity: &str, rules: &Rulebook) -> Result<Self, Problems> {
        let species = rules
            .species
            .iter()
            .map(|species| (species.name.as_str(), species.name.as_str()));
        let species = species
            .chain(SYNONYMS)
            .map(|(word, name)| (word, Occupant::Species(name)));
        let known: Vec<_> = species
            .chain(FLAMES.map(|(name, kind)| (name, Occupant::Flame(name, kind))))
            .collect();
        let find = |typed: &str, is_like: fn(&str, &str) -> bool| {
            let forms = |name: &str| [letters(name), letters(&plural(name)), letters(name) + "s"];
            known.iter().copied().find(|(name, _)| {
                forms(name)
                    .iter()
                    .any(|form| is_like(&letters(typed), form))
            })
        };
        let (mut read, mut counts) = (Self::default(), Vec::<(Occupant, u64)>::new());
        let list = fold(with).replace(" and ", ",").replace(" with ", ",");
        for (count, name) in list
            .split([',', ';', '+', '&'])
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(counted)
        {
            // In "oil lamp" the last word that is known names the thing, and in "dwarf fighter" the only one.
            let mut words = [name].into_iter().chain(name.rsplit(' '));
            let occupant = match words.find_map(|word| find(word, |a, b| a == b)) {
                Some((_, occupant)) => occupant,
                None => {
                    // A mistyped flame would change the answer greatly, and a mistyped species hardly at all.
                    let slip = find(name, is_slip_for)
                        .filter(|slip| name.len() > 3 && matches!(slip.1, Occupant::Flame(..)));
                    if slip.is_some() || !name.contains(char::is_alphabetic) {
                        let hint = slip.map_or("name them, as in \"4 human\"".to_owned(), |slip| {
                            format!("did you mean `{}`?", slip.0)
                        });
                        return Err(Diagnostic::new(format!(
                            "`{name}` is not a species or a flame"
                        ))
                        .hint(hint)
                        .into());
                    }
                    read.remarks.push(format!("`{name}` is not a species or a flame, so each counts as a person of human size."));
                    Occupant::Species("human")
                }
            };
            match counts.iter_mut().find(|known| known.0 == occupant) {
                Some(known) => known.1 = known.1.saturating_add(count),
                None => counts.push((occupant, count)),
            }
        }
        if counts.is_empty() {
            let problem = Diagnostic::new("there is nobody in the room");
            return Err(problem
                .hint("list them, as in \"4 human, dwarf, torch\"")
                .into());
        }
        for (occupant, count) in counts {
            let (list, name, own) = match occupant {
                // The question is how long the air lasts with these flames alight.
                Occupant::Species(name) => (
                    &mut read.creatures,
                    name,
                    format!(
                        "species: {}, activity: {activity}, habits_off: [DousesFlames]",
                        quote(name)
                    ),
                ),
                Occupant::Flame(name, kind) => (&mut read.fires, name, format!("kind: {kind}")),
            };
            *list += &format!(
                "\n(name: {}, count: {count}, room: \"room\", {own}),",
                quote(name)
            );
        }
        Ok(read)
    }
}
