//! `name.field=value`: changing one value by splicing the text, which keeps every comment.

use ron::error::{Error, SpannedResult};
use ron::value::RawValue;

use crate::format::{Document, List, Surface};
use crate::parse::{self, describe};
use crate::project::File;
use crate::syntax::{self, Parts, Step};
use crate::{Diagnostic, HouseRules, Problems, Project, Role, Source, did_you_mean, fold, quote};

/// Fields whose own fields can be set as if they were the item's.
const NESTED: [&str; 3] = ["kind", "floor", "action"];

impl Project {
    /// Makes one change, written `name.field=value`. The name may also be `surface` or `rules`, or be left out
    /// for a field of the scenario itself.
    pub fn set(&mut self, change: &str) -> Result<(), Problems> {
        // In a saved rulebook a figure that equals the built-in one would give way to the scenario's own.
        if is_to_rules(change) && self.last_rules_file().is_some_and(|at| self.files[at].source.role == Role::Rulebook)
        {
            self.add(Source::new("--set", Role::Rules, "()"))?;
        }
        let (index, text) = self.changed(change).map_err(|problem| Diagnostic {
            message: format!("cannot set `{change}`: {}", problem.message),
            ..problem
        })?;
        self.files[index] = File::new(Source { text, ..self.files[index].source.clone() })?;
        Ok(())
    }

    /// The text of the value at `name.field`, if the scenario states one.
    pub fn stated(&self, field: &str) -> Option<&str> {
        let (name, field) = split(field);
        let (_, item, _) = self.item(name?).ok()?;
        places(item, &field).into_iter().find_map(|(value, step)| syntax::find(value, &[step])).map(syntax::bare)
    }

    /// Which file changes, and its new text.
    pub(crate) fn changed(&self, change: &str) -> Result<(usize, String), Diagnostic> {
        let form = || Diagnostic::new("a change has three parts").hint("write name.field=value, as in Brom.hp=20");
        let (target, new) = change.split_once('=').ok_or_else(form)?;
        let ((name, field), new) = (split(target), new.trim());
        if field.is_empty() || !field.chars().all(|character| character.is_alphanumeric() || character == '_') {
            return Err(form());
        }
        let main = self.main_index().ok_or_else(|| Diagnostic::new("there is no scenario to change"))?;
        let text_of = |index: usize| self.files[index].source.text.as_str();
        let section = |index: usize, section: &str, check: fn(&str) -> SpannedResult<()>| {
            let (text, step) = (text_of(index), Step::Field(section));
            let changed = with_value(syntax::find(text, &[step]).map_or("()", syntax::bare), &field, new, check)?;
            Ok((index, syntax::splice(text, text, step, &changed).ok_or_else(form)?))
        };
        match name.map(fold).as_deref() {
            None => Ok((main, with_value(text_of(main), &field, new, fits::<Document>)?)),
            Some("surface") => {
                let stated = self.files.iter().rposition(|file| file.parsed.document.surface.is_some());
                section(stated.unwrap_or(main), "surface", fits::<Surface>)
            }
            Some("rules") => match self.last_rules_file().filter(|&index| index > main) {
                Some(index) => Ok((index, with_value(text_of(index), &field, new, fits::<HouseRules>)?)),
                None => section(main, "rules", fits::<HouseRules>),
            },
            Some(_) => {
                let (index, item, list) = self.item(name.unwrap_or_default())?;
                let mut text = text_of(index).to_owned();
                let changed = with_value(item, &field, new, |item| list.try_item(item))?;
                text.replace_range(syntax::span_of(text_of(index), item), &changed);
                Ok((index, text))
            }
        }
    }

    fn last_rules_file(&self) -> Option<usize> {
        self.files.iter().rposition(|file| matches!(file.source.role, Role::Rules | Role::Rulebook))
    }

    /// The file, text and list of the item called `name`.
    fn item(&self, name: &str) -> Result<(usize, &str, List), Diagnostic> {
        let folded = fold(name);
        for (index, file) in self.files.iter().enumerate() {
            let text = file.source.text.as_str();
            if let Some((list, at, _)) = file.parsed.document.names().find(|named| fold(named.2) == folded) {
                let path = [Step::Field(list.field()), Step::Item(at)];
                let item = if file.source.role == Role::Event { Some(text) } else { syntax::find(text, &path) };
                return item.map(|item| (index, item, list)).ok_or_else(|| Diagnostic::new("the file has errors"));
            }
        }
        let names = self.files.iter().flat_map(|file| file.parsed.document.names()).map(|named| named.2);
        let hint = did_you_mean(name, names.chain(["surface", "rules"]));
        Err(Diagnostic::new(format!("nothing is named `{name}`")).hint(hint))
    }
}

fn split(target: &str) -> (Option<&str>, String) {
    let (name, field) = target.rsplit_once('.').map_or((None, target), |(name, field)| (Some(name.trim()), field));
    (name, field.trim().to_lowercase())
}

/// Whether a change is to a figure of the rulebook.
pub(crate) fn is_to_rules(change: &str) -> bool {
    split(change.split('=').next().unwrap_or_default()).0.is_some_and(|name| fold(name) == "rules")
}

fn fits<T: serde::de::DeserializeOwned>(text: &str) -> SpannedResult<()> {
    parse::value::<T>(text).map(drop)
}

/// Where `field` could go in `item`, those that already hold it first.
fn places<'a, 'f>(item: &'a str, field: &'f str) -> Vec<(&'a str, Step<'f>)> {
    let parts = Parts::of(item).unwrap_or_default();
    let side = ["length", "width", "height"].iter().position(|side| *side == field).map(Step::Item);
    let area = (field == "area").then_some(Step::Item(0));
    let mut places: Vec<_> = parts.get(Step::Field("size")).zip(side).into_iter().collect();
    places.extend(parts.get(Step::Field("floor")).filter(|floor| syntax::start(floor).starts_with("Area")).zip(area));
    places.push((item, Step::Field(field)));
    places.extend(NESTED.iter().filter_map(|name| Some((parts.get(Step::Field(name))?, Step::Field(field)))));
    places.sort_by_key(|&(value, step)| syntax::find(value, &[step]).is_none());
    places
}

/// `item` with `field` set, in the first place and spelling (bare, then quoted) that `check` accepts.
fn with_value(
    item: &str,
    field: &str,
    new: &str,
    check: impl Fn(&str) -> SpannedResult<()>,
) -> Result<String, Diagnostic> {
    let bare = RawValue::from_ron(new).is_ok().then(|| syntax::bare(new).to_owned());
    let (mut errors, mut fields) = (Vec::new(), Vec::new());
    for (value, step) in places(item, field) {
        for spelling in bare.iter().cloned().chain([quote(new)]) {
            let Some(changed) = syntax::splice(item, value, step, &spelling) else { continue };
            match check(&changed).map_err(|error| error.code) {
                Ok(()) => return Ok(changed),
                Err(Error::NoSuchStructField { expected, found, .. }) if found == field => fields.extend(expected),
                Err(code) => errors.push(code),
            }
        }
    }
    // Our own messages say more than a complaint about the spelling that was never meant.
    Err(match errors.iter().find(|code| matches!(code, Error::Message(_))).or(errors.first()) {
        Some(code) => describe(code),
        None => Diagnostic::new(format!("there is no field `{field}` there")).hint(did_you_mean(field, fields)),
    })
}
