//! A map in no particular format, and the scenario that it becomes.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use blackdamp_scenario::{Compass, fold, limits, quote};
use serde::Serialize;

use crate::outline::{self, Point};
use crate::{Refusal, Scale};

const USUAL_CEILING_FT: f64 = 10.0;
const DOOR_FT: (f64, f64) = (4.0, 7.0);
/// How far stairs are taken to run before they reach the open air.
const STAIRS_FT: f64 = 20.0;

/// Rooms and the ways between them, measured in cells.
#[derive(Debug)]
pub struct Map {
    pub(crate) format: &'static str,
    pub(crate) title: String,
    pub(crate) cell_ft: f64,
    pub(crate) ceiling_ft: f64,
    pub(crate) rooms: Vec<Room>,
    pub(crate) ways: Vec<Way>,
    /// What was guessed, and what was left out.
    pub(crate) remarks: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Room {
    /// A name with no number of its own is given one.
    pub name: String,
    pub outline: Vec<Point>,
    pub notes: Vec<String>,
}

/// What a way is, in the map's own terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub leaf: Leaf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaf {
    None,
    Stairs,
    Open,
    Shut,
    Locked,
}

impl Kind {
    pub const fn new(name: &'static str, leaf: Leaf) -> Self {
        Self { name, leaf }
    }
}

#[derive(Debug)]
pub(crate) struct Way {
    pub kind: Kind,
    pub from: usize,
    /// `None` is the outside.
    pub to: Option<usize>,
    pub at: Point,
    pub width: f64,
    /// Whether `width` is the door's own, and not that of the cell that it stands in.
    pub measured: bool,
    pub facing: Option<Compass>,
    pub note: String,
}

/// What an import found.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub format: &'static str,
    pub cell: f64,
    pub ceiling: f64,
    pub rooms: usize,
    pub vents: usize,
    pub ways_out: usize,
    pub floor_area: f64,
    /// How many ways there are of each kind.
    pub kinds: BTreeMap<&'static str, usize>,
    /// Rooms that no way joins to the outside, with every door open.
    pub cut_off: Vec<String>,
    pub remarks: Vec<String>,
}

/// Text from a map, on one line and with no control codes.
fn plain(text: &str) -> String {
    text.split(|character: char| character.is_whitespace() || character.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Map {
    pub(crate) fn new(format: &'static str, usual_cell_ft: f64, scale: Scale) -> Self {
        let (cell_ft, ceiling_ft) = (
            scale.cell_ft.unwrap_or(usual_cell_ft),
            scale.ceiling_ft.unwrap_or(USUAL_CEILING_FT),
        );
        Self {
            format,
            title: String::new(),
            cell_ft,
            ceiling_ft,
            rooms: Vec::new(),
            ways: Vec::new(),
            remarks: Vec::new(),
        }
    }

    /// Checks the limits, and gives every room a name of its own.
    pub(crate) fn finish(&mut self) -> Result<(), Refusal> {
        if self.rooms.is_empty() {
            return Err((
                "the map has no floor, so there are no rooms to find".to_owned(),
                crate::EXPORT_AGAIN,
            ));
        }
        let furthest = self
            .rooms
            .iter()
            .flat_map(|room| room.outline.as_flattened())
            .fold(0.0, |most: f64, at| most.max(at.abs()));
        if self.rooms.len() > limits::THINGS || furthest * self.cell_ft > limits::LENGTH_FT.1 {
            return Err((
                "the map is too large".to_owned(),
                "the limits are 250,000 rooms and 1,000,000 ft from its origin",
            ));
        }
        let (mut taken, mut next) = (HashSet::new(), BTreeMap::new());
        for room in &mut self.rooms {
            let (base, own) = (plain(&room.name), room.name.contains(' '));
            room.name.clone_from(&base);
            while !room.name.contains(' ') || !taken.insert(fold(&room.name).into_owned()) {
                let number = next
                    .entry(base.clone())
                    .and_modify(|number| *number += 1)
                    .or_insert(1 + usize::from(own));
                room.name = if own {
                    format!("{base} part {number}")
                } else {
                    format!("{base} {number}")
                };
            }
        }
        Ok(())
    }

    fn feet(&self, cells: f64) -> f64 {
        (cells * self.cell_ft * 1000.0).round() / 1000.0 + 0.0
    }

    fn point(&self, [x, y]: Point) -> String {
        format!("({}, {})", self.feet(x), self.feet(y))
    }

    pub fn summary(&self) -> Summary {
        let (outside, mut kinds) = (self.rooms.len(), BTreeMap::new());
        self.ways
            .iter()
            .for_each(|way| *kinds.entry(way.kind.name).or_default() += 1);
        let part = blackdamp_flow::graph::groups(
            outside + 1,
            self.ways
                .iter()
                .map(|way| (way.from, way.to.unwrap_or(outside))),
        );
        Summary {
            format: self.format,
            cell: self.cell_ft,
            ceiling: self.ceiling_ft,
            rooms: outside,
            vents: self.ways.len(),
            ways_out: self.ways.iter().filter(|way| way.to.is_none()).count(),
            floor_area: self
                .rooms
                .iter()
                .map(|room| outline::area(&room.outline).abs())
                .sum::<f64>()
                * self.cell_ft
                * self.cell_ft,
            kinds,
            cut_off: (0..outside)
                .filter(|&room| part[room] != part[outside])
                .map(|room| self.rooms[room].name.clone())
                .collect(),
            remarks: self.remarks.clone(),
        }
    }

    fn vent(&self, way: &Way, number: usize) -> String {
        let (wide, high) = (
            self.feet(way.width).max(limits::LENGTH_FT.0),
            self.ceiling_ft,
        );
        let door = format!(
            "Door(width: {}, height: {})",
            if way.measured {
                wide
            } else {
                wide.min(DOOR_FT.0)
            },
            high.min(DOOR_FT.1)
        );
        let kind = match way.kind.leaf {
            Leaf::None => format!("Passage(width: {wide}, height: {high})"),
            Leaf::Stairs => {
                format!("Passage(width: {wide}, height: {high}, length: {STAIRS_FT}), stairs: true")
            }
            Leaf::Open => door,
            Leaf::Shut => format!("{door}, state: Closed"),
            Leaf::Locked => format!("{door}, state: Closed, locked: true"),
        };
        let facing = way
            .facing
            .map_or(String::new(), |facing| format!(", facing: {facing:?}"));
        let [from, to] = [Some(way.from), way.to]
            .map(|room| quote(room.map_or("outside", |room| &self.rooms[room].name)));
        let (name, at) = (way.kind.name, self.point(way.at));
        format!(
            "(name: \"{name} {number}\", from: {from}, to: {to}, kind: {kind}{facing}, position: {at}{})",
            note(&way.note)
        )
    }

    /// A commented scenario that runs as it is.
    pub fn to_ron(&self) -> String {
        let mut text = format!(
            "// Imported from {}, with {} ft cells and {} ft ceilings.\n",
            self.format, self.cell_ft, self.ceiling_ft
        );
        let mut line = |line: &str| writeln!(text, "{line}").expect("a string takes any text");
        self.remarks
            .iter()
            .for_each(|remark| line(&format!("// {}", plain(remark))));
        line("// To keep this file as it is, put your party in another that includes it:");
        line(&format!(
            "//   Scenario(include: [\"THIS FILE\"], creatures: [(name: \"Delver\", count: 4, room: {})])",
            quote(&self.rooms[0].name)
        ));
        line("Scenario(");
        if !plain(&self.title).is_empty() {
            line(&format!("    name: {},", quote(&plain(&self.title))));
        }
        line("    duration: \"24h\",\n\n    // Outlines are in feet east and south.\n    rooms: [");
        for room in &self.rooms {
            let corners: Vec<_> = room
                .outline
                .iter()
                .map(|&corner| self.point(corner))
                .collect();
            line(&format!(
                "        (name: {}, height: {}{},",
                quote(&room.name),
                self.ceiling_ft,
                note(&room.notes.join(" "))
            ));
            line(&format!(
                "            floor: Outline([{}])),",
                corners.join(", ")
            ));
        }
        line("    ],\n\n    vents: [");
        let mut numbers = BTreeMap::new();
        let headings = [
            "Ways out. Each is taken to reach the open air: change `to`, or add `state: Blocked`, if it does not.",
            "Doors and openings between rooms.",
        ];
        for (indoors, heading) in [false, true].into_iter().zip(headings) {
            for (at, way) in self
                .ways
                .iter()
                .filter(|way| way.to.is_some() == indoors)
                .enumerate()
            {
                if at == 0 {
                    line(&format!("        // {heading}"));
                }
                let number = *numbers
                    .entry(way.kind.name)
                    .and_modify(|number| *number += 1)
                    .or_insert(1);
                line(&format!("        {},", self.vent(way, number)));
            }
        }
        line("    ],\n)");
        text
    }
}

fn note(text: &str) -> String {
    match plain(text) {
        text if text.is_empty() => text,
        text => format!(", note: {}", quote(&text)),
    }
}
