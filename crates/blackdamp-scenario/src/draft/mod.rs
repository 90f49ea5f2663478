//! Editing a scenario's own files, as the workbench does. Every comment, and the layout of all else, is kept.

mod layout;

use crate::edit::{NESTED, split, text_at};
use crate::file::File;
use crate::format::List;
use crate::syntax::{self, Parts, Step, bare};
use crate::{Diagnostic, Problems, Project, Source, fold, parse, quote};

/// The fields that hold the name of a room, vent, fire, source or creature.
const NAMING: [&str; 15] = [
    "name",
    "from",
    "to",
    "room",
    "carried_by",
    "vent",
    "target",
    "who",
    "victim",
    "fire",
    "source",
    "flee_to",
    "lair",
    "cave",
    "rooms",
];
/// The fields that hold text of the form `name.field`.
const ADDRESSING: [&str; 2] = ["set", "field"];
/// The parts of a scenario that have fields but no name.
const SECTIONS: [&str; 2] = ["surface", "picture"];

/// Some files as they are written, with none of their `set` lists applied. New things go in the last.
///
/// A field is addressed as `--set` does it: `name.field`, `surface.field`, `picture.field` or a bare `field`.
#[derive(Clone)]
pub struct Draft(Project);

fn unreadable() -> Problems {
    Diagnostic::new("the text there cannot be edited from the map")
        .hint("change it under Text")
        .into()
}

/// Adds each text within `value` that names a thing, and what it would be with `new` for that name.
fn mentions<'a>(
    value: &'a str,
    field: &str,
    name: &str,
    new: &str,
    found: &mut Vec<(&'a str, String)>,
) {
    let value = bare(value);
    if value.ends_with([')', ']']) && field != "rules" {
        for (inner, part) in Parts::of(value).unwrap_or_default().0 {
            // What a hazard is called is no thing's name.
            if !(inner == "name"
                && (value.starts_with("Hazard") || field.is_empty() || field == "variants"))
            {
                mentions(
                    part,
                    if inner.is_empty() { field } else { &inner },
                    name,
                    new,
                    found,
                );
            }
        }
    } else if let Ok(text) = parse::value::<String>(value) {
        let owner = text
            .split('=')
            .next()
            .and_then(|target| target.rsplit_once('.'));
        match owner
            .map(|owner| owner.0)
            .filter(|_| ADDRESSING.contains(&field))
        {
            Some(owner) if fold(owner.trim()) == fold(name) => {
                found.push((value, format!("{new}{}", &text[owner.len()..])))
            }
            None if NAMING.contains(&field) && fold(text.trim()) == fold(name) => {
                found.push((value, new.to_owned()))
            }
            _ => {}
        }
    }
}

impl Draft {
    pub fn new(sources: impl IntoIterator<Item = Source>) -> Result<Self, Problems> {
        let project = Project::from_sources(sources)?;
        if project.has_problems() {
            project.scenario()?;
        }
        Ok(Self(project))
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.0.sources()
    }

    fn text(&self, file: usize) -> &str {
        &self.0.files[file].source().text
    }

    fn rewrite(&mut self, file: usize, text: Option<String>) -> Result<(), Problems> {
        let rewritten = self.0.files[file].with_text(text.ok_or_else(unreadable)?)?;
        if !rewritten.parsed.problems.is_empty() {
            return Err(Problems(rewritten.parsed.problems.clone()));
        }
        self.0.files[file] = rewritten;
        Ok(())
    }

    fn last(&self) -> usize {
        self.0.files.len() - 1
    }

    /// The last file that has a field of the scenario itself, and its text there.
    fn top(&self, field: &str) -> Option<(usize, &str)> {
        (0..=self.last())
            .rev()
            .find_map(|file| Some((file, syntax::find(self.text(file), &[Step::Field(field)])?)))
    }

    /// The file that has a thing or section, and its text.
    fn thing(&self, name: &str) -> Option<(usize, &str)> {
        if SECTIONS.contains(&name) {
            return self.top(name);
        }
        let (file, address) = self.0.find(name).ok()?;
        Some((file, text_at(&self.0.files[file], address)?.1))
    }

    /// Whether anything is written under this name.
    pub fn has(&self, name: &str) -> bool {
        self.0.find(name).is_ok()
    }

    /// The text of a field's value, if it is stated.
    pub fn get(&self, target: &str) -> Option<&str> {
        let value = match split(target) {
            (None, field) => self.top(&field)?.1,
            (Some(name), field) if SECTIONS.contains(&name) => {
                syntax::find(self.top(name)?.1, &[Step::Field(&field)])?
            }
            _ => self.0.stated(target)?,
        };
        Some(bare(value))
    }

    /// Sets a field. A value that is not RON of the right kind is taken as text.
    pub fn set(&mut self, target: &str, value: &str) -> Result<(), Problems> {
        match split(target) {
            (None, field) => match self.top(&field) {
                Some((file, old)) => {
                    self.rewrite(file, Some(syntax::replace(self.text(file), old, value)))
                }
                None => {
                    let (file, text) = (self.last(), self.text(self.last()));
                    self.rewrite(
                        file,
                        layout::append(text, text, &format!("{field}: {value}")),
                    )
                }
            },
            (Some(name), field) if SECTIONS.contains(&name) => match self.top(name) {
                Some((file, section)) => self.rewrite(
                    file,
                    syntax::splice(self.text(file), section, Step::Field(&field), value),
                ),
                None => self.set(name, &format!("({field}: {value})")),
            },
            _ => self.0.set_or(target, value, Problems::from),
        }
    }

    /// Takes a field out, so that it has its default.
    pub fn unset(&mut self, target: &str) -> Result<(), Problems> {
        let (name, field) = split(target);
        if let Some(name) = name.filter(|name| !SECTIONS.contains(name)) {
            // Until its file is read again, a thing that has been changed is no slice of that file's text.
            let file = self.0.find(name)?.0;
            File::read_again(&mut self.0.files[file])?;
        }
        let within = |(file, thing)| {
            let own = syntax::find(thing, &[Step::Field(&field)]);
            let nested = || {
                NESTED.iter().find_map(|&inner| {
                    syntax::find(thing, &[Step::Field(inner), Step::Field(&field)])
                })
            };
            Some((file, own.or_else(nested)?))
        };
        match name.map_or_else(
            || self.top(&field),
            |name| self.thing(name).and_then(within),
        ) {
            Some((file, value)) => {
                self.rewrite(file, layout::remove(self.text(file), value, Some(&field)))
            }
            None => Ok(()),
        }
    }

    /// The whole text of a thing.
    pub fn item(&self, name: &str) -> Option<&str> {
        self.thing(name).map(|thing| bare(thing.1))
    }

    /// Adds an item to one of the last file's lists, such as `rooms`.
    pub fn add(&mut self, list: &str, item: &str) -> Result<(), Problems> {
        let file = self.last();
        if syntax::find(self.text(file), &[Step::Field(list)]).is_none() {
            let text = self.text(file);
            self.rewrite(file, layout::append(text, text, &format!("{list}: []")))?;
        }
        let text = self.text(file);
        let items = syntax::find(text, &[Step::Field(list)]);
        self.rewrite(
            file,
            items.and_then(|items| layout::append(text, items, item)),
        )
    }

    /// What follows a thing's name in the name of each member of its `count` that the text mentions, such as " 2".
    fn mentioned_members(&self, name: &str) -> Vec<String> {
        let count = self
            .get(&format!("{name}.count"))
            .and_then(|count| count.parse::<u32>().ok());
        let all: String = self
            .sources()
            .map(|source| source.text.to_lowercase())
            .collect();
        let numbers = all
            .split(&format!("{} ", name.to_lowercase()))
            .skip(1)
            .filter_map(|rest| rest.split('"').next()?.parse::<u32>().ok())
            .collect::<std::collections::BTreeSet<_>>();
        numbers
            .into_iter()
            .filter(|&number| Some(number) <= count)
            .map(|number| format!(" {number}"))
            .collect()
    }

    /// Renames a thing and its members, wherever they are named.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Problems> {
        for number in self.mentioned_members(old) {
            self.rename(&format!("{old}{number}"), &format!("{new}{number}"))?;
        }
        for file in 0..=self.last() {
            let (text, mut found) = (self.text(file), Vec::new());
            mentions(text, "", old, new, &mut found);
            let mut renamed = text.to_owned();
            for (value, new) in found.iter().rev() {
                renamed.replace_range(syntax::span_of(text, value), &quote(new));
            }
            self.rewrite(file, Some(renamed))?;
        }
        Ok(())
    }

    /// Removes a thing, and all that depends on it. Returns what else went: each by its name, or else its list's.
    pub fn remove(&mut self, name: &str) -> Result<Vec<String>, Problems> {
        self.0.find(name)?;
        let (mut gone, mut waiting) = (Vec::new(), vec![name.to_owned()]);
        waiting.extend(
            self.mentioned_members(name)
                .iter()
                .map(|number| format!("{name}{number}")),
        );
        while let Some(next) = waiting.pop() {
            for (file, list) in (0..=self.last())
                .flat_map(|file| List::ALL.iter().map(move |list| (file, list.field())))
            {
                loop {
                    let text = self.text(file);
                    let depends = |item: &&str| {
                        let mut found = Vec::new();
                        mentions(item, list, &next, "", &mut found);
                        !found.is_empty()
                    };
                    let Some(item) = syntax::items(text, list).into_iter().find(depends) else {
                        break;
                    };
                    let own = syntax::find(item, &[Step::Field("name")])
                        .and_then(|own| parse::value::<String>(own).ok());
                    let is_first = own.as_ref().is_some_and(|own| fold(own) == fold(&next));
                    self.rewrite(file, layout::remove(text, item, None))?;
                    if !is_first {
                        gone.push(own.clone().unwrap_or_else(|| format!("one of its {list}")));
                        waiting.extend(own);
                    }
                }
            }
        }
        Ok(gone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Role;

    const TOMB: &str = r#"// My tomb.
Scenario(
    name: "Hall",
    duration: "2h",
    rooms: [
        (name: "Hall", size: (20, 20, 10), /* damp */ water: 1), // the way in
        (name: "Crypt", size: (10, 10, 10))  // the last
    ],
    vents: [(name: "arch", from: "hall", to: "Crypt", kind: Passage(width: 3, height: 7, length: 9))],
    creatures: [
        (name: "Ada", room: "Crypt"),
    ],
    fires: [(name: "torch", carried_by: "Ada", kind: Torch)],
    variants: [(name: "wet", set: ["Hall.water=2"])],
)
"#;

    fn after(text: &str, edit: impl Fn(&mut Draft) -> Result<(), Problems>) -> String {
        let mut draft = Draft::new([Source::new("tomb.ron", Role::Scenario, text)]).unwrap();
        edit(&mut draft).unwrap();
        draft.text(0).to_owned()
    }

    /// The edit makes just these replacements, whichever way lines end.
    #[track_caller]
    fn changes(edit: impl Fn(&mut Draft) -> Result<(), Problems>, replacements: &[(&str, &str)]) {
        let expected = replacements
            .iter()
            .fold(TOMB.to_owned(), |text, (old, new)| text.replace(old, new));
        assert_eq!(after(TOMB, &edit), expected);
        assert_eq!(
            after(&TOMB.replace('\n', "\r\n"), &edit),
            expected.replace('\n', "\r\n")
        );
    }

    #[test]
    fn what_is_added_follows_the_layout() {
        let well = r#"(name: "Well", size: (5, 5, 5))"#;
        changes(
            |draft| draft.add("rooms", well),
            &[(
                ")  // the last\n",
                &format!("),  // the last\n        {well},\n"),
            )],
        );
        changes(
            |draft| draft.add("fires", r#"(name: "oil", kind: Oil)"#),
            &[("Torch)]", r#"Torch), (name: "oil", kind: Oil)]"#)],
        );
        changes(
            |draft| draft.set("surface.wind_mph", "5"),
            &[("\n)\n", "\n    surface: (wind_mph: 5),\n)\n")],
        );
        let goal = r#"Survives(who: "Ada")"#;
        changes(
            |draft| draft.add("goals", goal),
            &[(
                "\n)\n",
                &format!("\n    goals: [\n        {goal},\n    ],\n)\n"),
            )],
        );
    }

    #[test]
    fn what_is_taken_out_leaves_the_comments() {
        changes(|draft| draft.unset("arch.length"), &[(", length: 9", "")]);
        changes(|draft| draft.unset("Hall.water"), &[("water: 1", "")]);
        changes(
            |draft| draft.unset("name"),
            &[("    name: \"Hall\",\n", "")],
        );
        changes(
            |draft| draft.remove("Ada").map(|gone| assert_eq!(gone, ["torch"])),
            &[
                ("        (name: \"Ada\", room: \"Crypt\"),\n", ""),
                (r#"(name: "torch", carried_by: "Ada", kind: Torch)"#, ""),
            ],
        );
    }

    #[test]
    fn a_groups_members_follow_it() {
        let group = TOMB
            .replace("Ada\", room", "Ada\", count: 2, room")
            .replace("by: \"Ada", "by: \"Ada 2");
        assert_eq!(
            after(&group, |draft| draft.rename("Ada", "Eve")),
            group.replace("Ada", "Eve")
        );
        assert!(!after(&group, |draft| draft.remove("Ada").map(drop)).contains("Ada"));
    }

    #[test]
    fn a_new_name_reaches_every_mention_but_not_the_title() {
        changes(
            |draft| draft.rename("Hall", "Nave"),
            &[
                ("(name: \"Hall\"", "(name: \"Nave\""),
                ("\"hall\"", "\"Nave\""),
                ("Hall.water", "Nave.water"),
            ],
        );
    }
}
