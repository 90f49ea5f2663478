//! Edits from the map and its forms, made in the scenario's text.

use std::collections::{BTreeMap, HashSet};

use blackdamp_import::outline::bounds;
use blackdamp_report::html::layout::Map;
use blackdamp_scenario::{
    Diagnostic, Draft, Floor, Role, Room, Scenario, Source, Units, VentKind, fold, quote,
};
use serde::Serialize;

use crate::Result;
use crate::fields::{DUNGEON, Field, Kind};
use crate::request::{Bounds, NewThing};

/// A field of the chosen thing, with its value as the user would type it.
#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    field: Field,
    value: String,
}

/// A scenario's text, beside what it was last checked to mean and how that is drawn.
pub struct Drawing<'a> {
    pub draft: Draft,
    pub scenario: &'a Scenario,
    pub map: &'a Map,
}

fn point([east, south]: [f64; 2]) -> String {
    format!("({}, {})", feet(east), feet(south))
}

fn feet(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

fn centre([low, high]: Bounds) -> [f64; 2] {
    [0, 1].map(|axis| (low[axis] + high[axis]) / 2.0)
}

/// The word that opens a value such as `Door(width: 3)`.
fn variant(ron: &str) -> &str {
    ron.split('(').next().unwrap_or_default().trim()
}

/// Each save bonus that a creature states, with the editions' other names turned into abilities.
fn saves(draft: &Draft, name: &str) -> BTreeMap<String, String> {
    let stated = draft.get(&format!("{name}.saves")).unwrap_or_default();
    let pairs = stated
        .trim_matches(['(', ')'])
        .split(',')
        .filter_map(|pair| pair.split_once(':'));
    let ability = |key: &str| {
        key.trim()
            .replace("fortitude", "con")
            .replace("reflex", "dex")
            .replace("will", "wis")
    };
    pairs
        .map(|(key, bonus)| (ability(key), bonus.trim().to_owned()))
        .collect()
}

/// Sets a field from RON, or with `None` gives it its default.
fn set_ron(draft: &mut Draft, name: &str, field: &str, ron: Option<&str>) -> Result<()> {
    let target = if name.is_empty() {
        field.to_owned()
    } else {
        format!("{name}.{field}")
    };
    match ron {
        Some(ron) => draft.set(&target, ron),
        None => draft.unset(&target),
    }
}

fn field_of(fields: &'static [Field], name: &str) -> Result<&'static Field> {
    let field = fields.iter().find(|field| field.name == name);
    Ok(field.ok_or_else(|| Diagnostic::new(format!("there is no field `{name}` there")))?)
}

/// A vent's `kind` as another kind, with what sizes can be kept.
fn vent_kind(draft: &Draft, name: &str, kind: &str) -> String {
    let size =
        |field: &str, usual: &'static str| draft.get(&format!("{name}.{field}")).unwrap_or(usual);
    match kind {
        "Fan" | "Exchange" => format!("{kind}(cfm: {})", size("cfm", "50")),
        "Shaft" => format!(
            "Shaft(width: {}, length: {})",
            size("width", "2"),
            size("length", "30")
        ),
        _ => format!(
            "{kind}(width: {}, height: {}, length: {})",
            size("width", "4"),
            size("height", "7"),
            size("length", "0")
        ),
    }
}

/// Sets a field of a thing from what was typed, along with any that must change with it.
fn set_typed(
    draft: &mut Draft,
    (kind, name): (Kind, &str),
    field: &str,
    typed: &str,
    units: Units,
) -> Result<()> {
    let ron = field_of(kind.fields(), field)?.input.to_ron(typed, units);
    match (kind, field, ron) {
        (_, "name", _) => draft.rename(name, typed.trim()),
        (Kind::Vent, "kind", Some(word)) => {
            set_ron(draft, name, field, Some(&vent_kind(draft, name, &word)))
        }
        (Kind::Fire, "kind", Some(word)) if word == "Wood" => {
            set_ron(draft, name, field, Some("Wood(size: 1)"))
        }
        (Kind::Creature | Kind::Fire, "room" | "carried_by", Some(ron)) => {
            set_ron(
                draft,
                name,
                if field == "room" {
                    "carried_by"
                } else {
                    "room"
                },
                None,
            )?;
            set_ron(draft, name, field, Some(&ron))
        }
        (.., ron) => {
            let Some(ability) = field.strip_prefix("saves.") else {
                return set_ron(draft, name, field, ron.as_deref());
            };
            let mut saves = saves(draft, name);
            saves.remove(ability);
            saves.extend(ron.map(|bonus| (ability.to_owned(), bonus)));
            let pairs: Vec<String> = saves
                .iter()
                .map(|(key, bonus)| format!("{key}: {bonus}"))
                .collect();
            set_ron(
                draft,
                name,
                "saves",
                (!pairs.is_empty())
                    .then(|| format!("({})", pairs.join(", ")))
                    .as_deref(),
            )
        }
    }
}

impl Drawing<'_> {
    fn units(&self) -> Units {
        self.scenario.rules.units
    }

    fn room(&self, name: &str) -> Option<(usize, &Room)> {
        self.scenario
            .rooms
            .iter()
            .enumerate()
            .find(|(_, room)| room.name == name)
    }

    /// What something is, and the name that it is written under. For one of a `count`, that is the whole group's.
    pub fn written_as<'n>(&self, name: &'n str) -> Option<(Kind, &'n str)> {
        let scenario = self.scenario;
        let kinds = [
            (Kind::Room, self.room(name).is_some()),
            (
                Kind::Vent,
                scenario.vents.iter().any(|vent| vent.name == name),
            ),
            (
                Kind::Creature,
                scenario.creatures.iter().any(|one| one.name == name),
            ),
            (
                Kind::Fire,
                scenario.fires.iter().any(|fire| fire.name == name),
            ),
            (
                Kind::Source,
                scenario
                    .gas_sources
                    .iter()
                    .any(|source| source.name == name),
            ),
        ];
        let kind = kinds.into_iter().find(|kind| kind.1)?.0;
        let group = name.rsplit_once(' ').map(|parts| parts.0);
        let written = [Some(name), group]
            .into_iter()
            .flatten()
            .find(|name| self.draft.has(name))?;
        Some((kind, written))
    }

    fn find<'n>(&self, name: &'n str) -> Result<(Kind, &'n str)> {
        Ok(self.written_as(name).ok_or_else(|| {
            Diagnostic::new(format!("nothing is written under the name `{name}`"))
        })?)
    }

    /// The RON of one of a thing's fields: empty if it is not stated, and `None` if this thing has no such field.
    fn stated(&self, (kind, name): (Kind, &str), field: &str) -> Option<String> {
        let get = |field: &str| self.draft.get(&format!("{name}.{field}"));
        let shape = get("floor").map_or("Box", variant);
        let side = |side: usize| {
            let (length, width, height) = self.room(name)?.1.size?;
            Some([length, width, height][side].0.to_string())
        };
        let vent = self
            .scenario
            .vents
            .iter()
            .find(|vent| vent.name == name)
            .map(|vent| vent.kind);
        let has_opening = !matches!(vent, Some(VentKind::Fan { .. } | VentKind::Exchange { .. }));
        let stated = get(field).map(str::to_owned);
        match (kind, field) {
            (Kind::Room, "shape") => Some(shape.to_owned()),
            (Kind::Room, "length") => stated.or_else(|| side(0)),
            (Kind::Room, "width") => stated.or_else(|| side(1)),
            (Kind::Room, "height") => stated.or_else(|| side(2)),
            (Kind::Room, "diameter" | "area") | (Kind::Vent, "width" | "height" | "cfm") => stated,
            (Kind::Room, "floor") => stated.filter(|_| shape == "Outline"),
            (Kind::Vent, "length") if !has_opening => None,
            (Kind::Fire, "size") if get("kind").map(variant) != Some("Wood") => None,
            (_, "kind") => get(field).map(|kind| variant(kind).to_owned()),
            _ => Some(match field.strip_prefix("saves.") {
                Some(ability) => saves(&self.draft, name).remove(ability).unwrap_or_default(),
                None => stated.unwrap_or_default(),
            }),
        }
    }

    /// The fields of a thing, or of the dungeon if nothing has that name.
    pub fn entries(&self, name: &str) -> Vec<Entry> {
        let thing = self.written_as(name);
        let fields = thing.map_or(DUNGEON, |(kind, _)| kind.fields());
        let entries = fields.iter().filter_map(|&field| {
            let ron = match thing {
                Some(thing) => self.stated(thing, field.name)?,
                None if field.name.starts_with("picture.") && self.scenario.picture.is_none() => {
                    return None;
                }
                None => self.draft.get(field.name).unwrap_or_default().to_owned(),
            };
            Some(Entry {
                field,
                value: field.input.to_typed(&ron, self.units()),
            })
        });
        entries.collect()
    }

    /// Sets a field of a thing, or with an empty name, of the dungeon.
    pub fn set(&mut self, name: &str, field: &str, typed: &str) -> Result<()> {
        let units = self.units();
        if name.is_empty() {
            let ron = field_of(DUNGEON, field)?.input.to_ron(typed, units);
            return set_ron(&mut self.draft, "", field, ron.as_deref());
        }
        let thing = self.find(name)?;
        match self.room(name).filter(|_| field == "shape") {
            Some((room, _)) => self.give_shape(room, typed, bounds(&self.map.rooms[room].outline)),
            None => set_typed(&mut self.draft, thing, field, typed, units),
        }
    }

    /// Where a point that is drawn on a room's level is in the scenario.
    fn unshifted(&self, room: usize, drawn: [f64; 2]) -> [f64; 2] {
        let offset = self.map.levels[self.map.rooms[room].level].offset;
        [drawn[0] - offset[0], drawn[1] - offset[1]]
    }

    /// Gives each room with no position the one that it is drawn at, so that moving one does not move the rest.
    pub fn pin_loose_rooms(&mut self) -> Result<()> {
        for (index, shape) in self
            .map
            .rooms
            .iter()
            .enumerate()
            .filter(|(_, shape)| shape.is_loose)
        {
            let name = &self.scenario.rooms[index].name;
            let at = point(self.unshifted(index, centre(bounds(&shape.outline))));
            if self.draft.has(name) {
                set_ron(&mut self.draft, name, "position", Some(&at))?;
            }
        }
        Ok(())
    }

    /// Writes a room as a shape that fills a box on the map.
    fn give_shape(&mut self, index: usize, shape: &str, new: Bounds) -> Result<()> {
        let (room, drawn) = (&self.scenario.rooms[index], &self.map.rooms[index]);
        let old = bounds(&drawn.outline);
        let [length, width] = [0, 1].map(|axis| feet(new[1][axis] - new[0][axis]));
        let stretch =
            [0, 1].map(|axis| (new[1][axis] - new[0][axis]) / (old[1][axis] - old[0][axis]));
        let height = self
            .stated((Kind::Room, &room.name), "height")
            .unwrap_or_default();
        let floor = match shape {
            "Box" => None,
            "Round" => Some(format!("Round(diameter: {})", length.min(width))),
            "Area" => Some(format!(
                "Area({})",
                feet(room.shape.floor_ft2 * stretch[0] * stretch[1])
            )),
            _ => {
                let moved = |corner: &[f64; 2]| {
                    [0, 1].map(|axis| new[0][axis] + (corner[axis] - old[0][axis]) * stretch[axis])
                };
                let corners = drawn
                    .outline
                    .iter()
                    .map(|corner| point(self.unshifted(index, moved(corner))));
                Some(format!(
                    "Outline([{}])",
                    corners.collect::<Vec<_>>().join(", ")
                ))
            }
        };
        let is_outline = floor
            .as_ref()
            .is_some_and(|floor| floor.starts_with("Outline"));
        let fields = [
            (
                "size",
                floor
                    .is_none()
                    .then(|| format!("({length}, {width}, {height})")),
            ),
            ("height", floor.is_some().then_some(height)),
            ("floor", floor),
            (
                "position",
                (!is_outline).then(|| point(self.unshifted(index, centre(new)))),
            ),
        ];
        fields.iter().try_for_each(|(field, ron)| {
            set_ron(&mut self.draft, &room.name, field, ron.as_deref())
        })
    }

    /// Moves or resizes a room. Its ways out go with it, and its doors find the walls that it now shares.
    pub fn reshape(&mut self, name: &str, new: Bounds) -> Result<()> {
        let (scenario, map) = (self.scenario, self.map);
        let index = self
            .room(name)
            .ok_or_else(|| Diagnostic::new(format!("no room named `{name}`")))?
            .0;
        self.pin_loose_rooms()?;
        let (room, old) = (&scenario.rooms[index], bounds(&map.rooms[index].outline));
        let [low, high] =
            [0, 1].map(|corner| [0, 1].map(|axis| feet(new[corner][axis] - old[corner][axis])));
        if low != high {
            let shape = self.stated((Kind::Room, name), "shape").unwrap_or_default();
            self.give_shape(index, &shape, new)?;
        } else {
            // An outline's position is how far it is moved, and any other room's is its centre.
            let at = match (&room.floor, room.position) {
                (Some(Floor::Outline(_)), Some((east, south))) => {
                    [east.0 + low[0], south.0 + low[1]]
                }
                (Some(Floor::Outline(_)), None) => low,
                _ => self.unshifted(index, centre(new)),
            };
            set_ron(&mut self.draft, name, "position", Some(&point(at)))?;
        }
        for vent in scenario
            .vents
            .iter()
            .filter(|vent| vent.ends().contains(&index))
        {
            let Some((east, south)) = vent.position else {
                continue;
            };
            let goes_too = low == high && vent.ends().contains(&scenario.outside());
            let at = goes_too.then(|| point([east.0 + low[0], south.0 + low[1]]));
            set_ron(&mut self.draft, &vent.name, "position", at.as_deref())?;
        }
        Ok(())
    }

    /// A name that nothing has: the one that is wanted, or that with a number.
    fn free_name(&self, wanted: &str) -> String {
        let scenario = self.scenario;
        let members = scenario
            .creatures
            .iter()
            .map(|one| &one.name)
            .chain(scenario.fires.iter().map(|fire| &fire.name));
        let taken: HashSet<String> = members
            .chain(scenario.parties.iter().map(|party| &party.0))
            .map(|name| fold(name).into_owned())
            .collect();
        let is_free = |name: &String| !self.draft.has(name) && !taken.contains(&*fold(name));
        let stem = wanted.trim();
        // The members of a group are numbered, so a second group takes a letter.
        let is_group = taken.contains(&*fold(&format!("{stem} 1")));
        let others =
            (1..).map(
                |nth: u32| match char::from_digit(nth + 10, 36).filter(|_| is_group) {
                    Some(letter) => format!("{stem} {}", letter.to_ascii_uppercase()),
                    None => format!("{stem} {}", nth + u32::from(stem == wanted)),
                },
            );
        let plain = (stem == wanted && !is_group).then(|| stem.to_owned());
        plain
            .into_iter()
            .chain(others)
            .find(is_free)
            .expect("the numbers do not run out")
    }

    /// A new thing's name, and its text.
    pub fn write_new(&self, thing: &NewThing) -> Result<(String, String)> {
        let name = self.free_name(&thing.name);
        let drawn: String = thing
            .drawn
            .iter()
            .map(|(field, ron)| format!(", {field}: {ron}"))
            .collect();
        let text = format!("({}: [(name: {}{drawn})])", thing.kind.list(), quote(&name));
        let mut alone = Draft::new([Source::new("the new thing", Role::Scenario, text)])?;
        for (field, typed) in thing
            .typed
            .iter()
            .filter(|(_, typed)| !typed.trim().is_empty())
        {
            set_typed(&mut alone, (thing.kind, &name), field, typed, self.units())?;
        }
        let item = alone
            .item(&name)
            .ok_or_else(|| Diagnostic::new("a new thing needs a name"))?;
        Ok((name.clone(), item.to_owned()))
    }
}
