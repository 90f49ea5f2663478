//! Opening scenarios, games, examples, maps and pictures. A new file never replaces one that is there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use blackdamp_import::Image;
use blackdamp_report::text::words::{count, list};
use blackdamp_scenario::{
    Diagnostic, KeptOptions, Measure, Project, Role, Scenario, Source, decode, fold,
    free_file_name, limits, opening_word, quote, units,
};
use blackdamp_study::Game;

use crate::papers::{self, Papers, Texts};
use crate::request::{Typed, Upload};
use crate::store::{self, Store, companion, is_beside};
use crate::table::{Refusal, Table};
use crate::{Result, Workbench};

pub const BLANK: &str = "Scenario(\n    duration: \"3 days\",\n    rooms: [],\n)\n";
/// Each one's name, what it shows, and its text.
pub const EXAMPLES: [(&str, &str, &str); 3] = [
    ("barrow", "A cave-in", include_str!("examples/barrow.ron")),
    (
        "warren",
        "Smoking out kobolds",
        include_str!("examples/warren.ron"),
    ),
    (
        "sunken-vault",
        "A flood and a gas trap",
        include_str!("examples/sunken-vault.ron"),
    ),
];
/// A picture to trace is taken to be this many squares across, until the user says.
const SQUARES_ACROSS: usize = 30;

/// What the workbench opens with.
#[derive(Default)]
pub struct Start {
    /// A scenario, saved game, map or picture in the store. With none, it is a blank page.
    pub file: Option<String>,
    /// The dice of a new game. A saved one must have the same.
    pub seed: Option<u64>,
    /// What is added to the scenario. A saved game must have the same variant.
    pub options: KeptOptions,
}

/// A name that is safe for a file, from one that a user's file had.
fn stem(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = Path::new(last)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(['.', ':'], "-");
    if is_beside(&stem) {
        stem
    } else {
        "untitled".to_owned()
    }
}

pub fn is_unused(store: &dyn Store, scenario: &str) -> bool {
    [
        scenario.to_owned(),
        companion(scenario, "game.ron"),
        companion(scenario, "draft"),
    ]
    .iter()
    .all(|name| !store.exists(name))
}

/// Whether a file is a scenario or a saved game, and so is no map.
fn is_ron(name: &str, bytes: &[u8]) -> bool {
    name.to_lowercase().ends_with(".ron")
        || decode(name, bytes).is_ok_and(|text| {
            opening_word(&text).is_some_and(|word| ["Scenario", ""].contains(&word))
        })
}

/// Opens a scenario with its game, given either one's name.
fn open(
    store: &mut dyn Store,
    file: &str,
    seed: Option<u64>,
    options: &KeptOptions,
) -> Result<Table> {
    let text = store::text_if_there(store, file)?;
    let is_game =
        file.ends_with(".game.ron") || text.is_some_and(|text| Game::from_text("", &text).is_ok());
    let game_file = if is_game {
        file.to_owned()
    } else {
        companion(file, "game.ron")
    };
    let on_disk = store::text_if_there(store, &game_file)?;
    // A file there that is not a game of ours is somebody's work, and is not written over.
    let saved_game = on_disk
        .as_ref()
        .map(|text| Game::from_text(&game_file, text))
        .transpose()?;
    let main = saved_game
        .as_ref()
        .filter(|_| is_game)
        .map_or(file, |game| &game.include[0])
        .replace('\\', "/");
    let saved = Papers::load(store, &main);
    let recovered = Papers::recover(store, &saved)?;
    let has_draft = recovered.is_some();
    let papers = recovered.unwrap_or(saved);
    if !papers.texts.contains_key(&main) {
        store::text(store, &main).map_err(Diagnostic::new)?;
    }
    let project = papers::project(&main, &papers.texts).ok();
    let mut game = match saved_game {
        Some(game) => game,
        None => {
            project
                .as_ref()
                .zip(options.variant.as_ref())
                .map(|(project, name)| project.variant(name))
                .transpose()?;
            let mut game = Game::new(
                main.clone(),
                seed.or(project.as_ref().and_then(Project::seed))
                    .unwrap_or(0),
            );
            game.options.variant.clone_from(&options.variant);
            game
        }
    };
    let played = game.options.variant.as_deref();
    if (!is_game && game.include[0] != main)
        || seed.is_some_and(|seed| seed != game.seed)
        || options
            .variant
            .as_ref()
            .is_some_and(|asked| played.map(fold) != Some(fold(asked)))
    {
        let variant = played.map_or("no variant".to_owned(), |name| {
            format!("the variant `{name}`")
        });
        let message = format!(
            "{game_file} is a game of {} with seed {} and {variant}",
            game.include[0], game.seed
        );
        return Err(Diagnostic::new(message)
            .hint("rename it to start another")
            .into());
    }
    store.claim(&main, &game_file)?;
    let kept_options = game.options.clone();
    game.options.extend(options);
    let why = match (has_draft, kept_options == game.options) {
        (_, false) => "The options that it was started with this time change it.",
        (true, _) => {
            "Its scenario is the same, so this release's rules differ from those that it was played by."
        }
        (false, _) => {
            "Its scenario has been edited, or this release's rules differ from those that it was played by."
        }
    };
    let mut table = Table::new(papers, game, game_file, on_disk);
    let is_another = |past: &String| {
        table
            .view
            .as_ref()
            .is_ok_and(|view| view.past.checksum() != *past)
    };
    table.drift = Some(&table.game.table.past)
        .filter(|past| !past.is_empty() && is_another(past))
        .map(|_| why);
    Ok(table)
}

/// A table for files that are not in the store yet.
fn fresh(store: &mut dyn Store, papers: Papers, options: &KeptOptions) -> Result<Table> {
    let game_file = companion(&papers.main, "game.ron");
    store.claim(&papers.main, &game_file)?;
    let seed = papers::project(&papers.main, &papers.texts)
        .ok()
        .and_then(|project| project.seed());
    let mut game = Game::new(papers.main.clone(), seed.unwrap_or(0));
    game.options = KeptOptions {
        variant: None,
        ..options.clone()
    };
    Ok(Table::new(papers, game, game_file, None))
}

fn one_file(store: &dyn Store, stem: &str, text: &str, pictures: BTreeSet<String>) -> Papers {
    let main = free_file_name(stem, "ron", |name| is_unused(store, name));
    Papers::unsaved(main.clone(), Texts::from([(main, text.into())]), pictures)
}

/// Saves a picture under a name that no other has, and returns that.
fn keep_picture(store: &mut dyn Store, stem: &str, image: &Image) -> Result<String> {
    let name = free_file_name(stem, image.format, |name| {
        !store.exists(name) || store.read(name).is_ok_and(|bytes| bytes == image.bytes)
    });
    if !store.exists(&name) {
        store.write(&name, &image.bytes)?;
    }
    Ok(name)
}

/// A map as a new scenario, and what the user should know of it.
fn import(store: &mut dyn Store, file: &Upload, options: &Typed) -> Result<(Papers, Vec<String>)> {
    let given = |name: &str| options.get(name).filter(|value| !value.trim().is_empty());
    let feet = |name: &str| {
        let value = given(name)
            .map(|text| units::parse(text, Measure::Length))
            .transpose();
        match value.map_err(Diagnostic::new)? {
            Some(feet) if !(0.1..=1000.0).contains(&feet) => Err(Diagnostic::new(format!(
                "the {name} must be from 0.1 to 1,000 ft"
            ))),
            value => Ok(value),
        }
    };
    let options = blackdamp_import::Options {
        cell_ft: feet("cell")?,
        ceiling_ft: feet("ceiling")?,
        scene: given("scene").cloned(),
        levels: given("level").cloned().into_iter().collect(),
    };
    let map = blackdamp_import::read_bytes(&file.name, &file.bytes, &options)?;
    Scenario::from_ron(&map.to_ron(None))?;
    let picture = map
        .image()
        .map(|image| keep_picture(store, &stem(&file.name), image))
        .transpose()?;
    let summary = map.summary();
    let found = format!(
        "From {}: {}, and {} out.",
        summary.format,
        count(summary.rooms, "room"),
        count(summary.ways_out, "way")
    );
    let cut_off = match summary.cut_off.len() {
        0 => None,
        all if all == summary.rooms => Some(
            "The map shows no way out: put one in an outer wall with the Door tool.".to_owned(),
        ),
        _ => Some(format!(
            "Cut off from the outside: {}.",
            list(&summary.cut_off, 5)
        )),
    };
    let text = map.to_ron(picture.as_deref());
    let papers = one_file(
        store,
        &stem(&file.name),
        &text,
        picture.into_iter().collect(),
    );
    Ok((
        papers,
        [found]
            .into_iter()
            .chain(cut_off)
            .chain(summary.remarks)
            .collect(),
    ))
}

/// Scenarios that were opened together, with their pictures and any saved game. Each takes a name that is free, and
/// the others' mentions of it follow. Returns the name to open.
fn unpack(
    store: &mut dyn Store,
    scenarios: &[Upload],
    images: &[(String, Image)],
) -> Result<String> {
    let (mut names, mut sources, mut game) = (BTreeMap::new(), Vec::new(), None);
    for (name, image) in images {
        names.insert(name.clone(), keep_picture(store, &stem(name), image)?);
    }
    let pictures = names.values().cloned().collect();
    for Upload { name, bytes } in scenarios {
        let text = decode(name, bytes).map_err(Diagnostic::new)?;
        if name.ends_with(".game.ron") || Game::from_text(name, &text).is_ok() {
            game = Some(Game::from_text(name, &text)?);
            continue;
        }
        let free = free_file_name(&stem(name), "ron", |free| {
            is_unused(store, free) && names.values().all(|taken| taken != free)
        });
        names.insert(name.clone(), free.clone());
        sources.push(Source::new(free, Role::Scenario, text));
    }
    let mentioned = std::cell::RefCell::new(BTreeSet::new());
    let relocate = |path: &str| {
        let name = names
            .get(path.rsplit(['/', '\\']).next().unwrap_or_default())
            .map_or(path, String::as_str);
        mentioned.borrow_mut().insert(name.to_owned());
        name.to_owned()
    };
    let texts = sources.iter().map(|source| {
        let copy = Project::from_sources([source.clone()])
            .and_then(|file| file.copy_with(&KeptOptions::default(), relocate));
        // One that cannot be read is opened as it is, to be mended.
        (
            source.path.clone(),
            copy.unwrap_or_else(|_| source.text.clone()).into(),
        )
    });
    let texts: Texts = texts.collect();
    let top = texts
        .keys()
        .find(|name| !mentioned.borrow().contains(*name))
        .or(texts.keys().next())
        .cloned();
    let main = game
        .as_ref()
        .map(|game| relocate(&game.include[0]))
        .or(top)
        .unwrap_or_default();
    if !texts.contains_key(&main) {
        return Err(Diagnostic::new(format!("this is a game of {main}"))
            .hint("open the two together")
            .into());
    }
    Papers::unsaved(main.clone(), texts, pictures).keep(store, true)?;
    if let Some(mut game) = game {
        game.include = [main.clone()];
        store.write(&companion(&main, "game.ron"), game.to_text().as_bytes())?;
    }
    Ok(main)
}

impl Workbench {
    /// Also returns what the user should know of a map that it has imported.
    pub fn open(
        mut store: Box<dyn Store>,
        Start {
            file,
            seed,
            options,
        }: Start,
    ) -> Result<(Self, Vec<String>)> {
        let bytes = file
            .as_ref()
            .filter(|file| store.exists(file))
            .map(|file| store.read(file));
        let upload = file
            .clone()
            .zip(bytes.transpose().map_err(Diagnostic::new)?)
            .map(|(name, bytes)| Upload { name, bytes });
        let upload = upload.filter(|upload| !is_ron(&upload.name, &upload.bytes));
        // A map, or no file at all, goes on with the scenario that it became the last time.
        let earlier = format!("{}.ron", stem(file.as_deref().unwrap_or_default()));
        let named = match file {
            Some(file) if upload.is_none() => Some(file),
            _ => store.dungeons().contains(&earlier).then_some(earlier),
        };
        let table = match &named {
            Some(file) => open(&mut *store, file, seed, &options)?,
            None => {
                let blank = one_file(&*store, "untitled", BLANK, BTreeSet::new());
                fresh(&mut *store, blank, &options)?
            }
        };
        let mut workbench = Self {
            store,
            options,
            table,
        };
        let remarks = match upload.filter(|_| named.is_none()) {
            Some(upload) => workbench
                .take_files(vec![upload], &Typed::new(), true)
                .map_err(Refusal::into_problems)?,
            None => Vec::new(),
        };
        if let (Some(seed), None) = (seed, named) {
            workbench.table.game.seed = seed;
            workbench.table.refresh();
        }
        Ok((workbench, remarks))
    }

    /// The name of the scenario's file.
    pub fn name(&self) -> &str {
        &self.table.papers.main
    }

    fn start(&mut self, papers: Papers) -> Result<()> {
        self.table = fresh(&mut *self.store, papers, &self.options)?;
        self.keep_draft();
        Ok(())
    }

    pub(crate) fn start_from(&mut self, stem: &str, text: &str) -> Result<()> {
        self.start(one_file(&*self.store, stem, text, BTreeSet::new()))
    }

    pub(crate) fn open_example(&mut self, nth: usize) -> Result<()> {
        let (name, _, text) = EXAMPLES
            .get(nth)
            .ok_or_else(|| Diagnostic::new("there is no such example"))?;
        self.start_from(name, text)
    }

    pub(crate) fn reopen(&mut self, name: &str) -> Result<()> {
        if !self.store.dungeons().iter().any(|known| known == name) {
            return Err(Diagnostic::new(format!("the workbench was not given {name}")).into());
        }
        self.table = open(&mut *self.store, name, None, &KeptOptions::default())?;
        Ok(())
    }

    /// Opens what was dropped on the page. A picture alone goes under the dungeon that is there, unless that has one.
    pub(crate) fn take_files(
        &mut self,
        files: Vec<Upload>,
        options: &Typed,
        confirmed: bool,
    ) -> std::result::Result<Vec<String>, Refusal> {
        let (mut images, mut scenarios, mut maps) = (Vec::new(), Vec::new(), Vec::new());
        for file in files {
            if file.bytes.len() as u64 > limits::FILE_BYTES {
                return Err(Diagnostic::new(format!(
                    "{} is over the limit of 64 MB a file",
                    file.name
                ))
                .into());
            }
            match Image::new(file.bytes.clone()) {
                Some(image) => images.push((file.name, image)),
                None if is_ron(&file.name, &file.bytes) => scenarios.push(file),
                None => maps.push(file),
            }
        }
        let mut remarks = Vec::new();
        match &maps[..] {
            [] if !scenarios.is_empty() => {
                let main = unpack(&mut *self.store, &scenarios, &std::mem::take(&mut images))?;
                self.table = open(&mut *self.store, &main, None, &KeptOptions::default())?;
            }
            [] => {}
            [map] if scenarios.is_empty() => {
                let papers;
                (papers, remarks) = import(&mut *self.store, map, options)?;
                self.start(papers)?;
            }
            _ => {
                return Err(Diagnostic::new("these files do not go together")
                    .hint("open one map, or a scenario with what it names")
                    .into());
            }
        }
        if let Some((name, image)) = images.first() {
            if self
                .table
                .scenario()
                .is_ok_and(|scenario| scenario.picture.is_some())
            {
                self.start_from(&stem(name), BLANK)?;
            }
            let file = keep_picture(&mut *self.store, &stem(name), image)?;
            let picture = format!(
                "(file: {}, cell_pixels: {})",
                quote(&file),
                image.size[0].div_ceil(SQUARES_ACROSS)
            );
            self.table.papers.given.insert(file);
            self.draw(confirmed, |drawing| drawing.draft.set("picture", &picture))?;
            remarks.push("Say how many squares across the picture is, under Edit and Dungeon. Then trace its rooms with the Room tool.".to_owned());
        }
        Ok(remarks)
    }
}
