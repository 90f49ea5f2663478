//! The game on the table: what the page may ask of it, and keeping it saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use blackdamp_report::html::{Page, Play};
use blackdamp_report::text;
use blackdamp_scenario::{Diagnostic, FixedRoll, Problems, Project, Round, Scenario};
use blackdamp_study::{DueCheck, Game, Stride, Study};
use serde::{Deserialize, Serialize};

use crate::args::{self, Setup};
use crate::failure::{Failure, Result};
use crate::files;

/// Few enough that a click is answered at once.
const FRAMES: usize = 80;

pub struct Table {
    path: PathBuf,
    setup: Setup,
    game: Game,
    earlier: Vec<Game>,
}

/// What the page can ask for.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Wish {
    Advance {
        by: Stride,
        own_dice: bool,
    },
    /// An action, written as in a scenario.
    Action(String),
    Roll(FixedRoll),
    Undo,
}

/// What the page is told.
#[derive(Serialize)]
pub struct Sitting {
    version: String,
    page: Option<Page>,
    due: Option<(Round, Vec<DueCheck>)>,
    error: Option<String>,
    can_undo: bool,
}

impl Table {
    /// Resumes a saved game, given its own file or its scenario's, or starts one.
    pub fn open(file: &Path, setup: Setup) -> Result<Self> {
        let saved =
            |path: &Path| Game::from_text(&path.to_string_lossy(), &files::read(path).map_err(Diagnostic::new)?);
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let beside = file.with_extension("game.ron");
        let (path, game) = match saved(file) {
            Ok(game) => (file.to_owned(), game),
            Err(problems) if name.ends_with(".game.ron") => return Err(problems.into()),
            // A file there that is not a game of ours is somebody's work, and is not written over.
            Err(_) if beside.symlink_metadata().is_ok() => (beside.clone(), saved(&beside)?),
            Err(_) => (
                beside,
                Game::new(
                    name.clone(),
                    setup.seed.or(setup.read(file).ok().and_then(|project| project.seed())).unwrap_or(0),
                ),
            ),
        };
        files::read(file).map_err(Diagnostic::new)?;
        if (path != file && game.include[0] != name) || setup.seed.is_some_and(|seed| seed != game.seed) {
            let message = format!("{} is a game of {} with seed {}", path.display(), game.include[0], game.seed);
            return Err(Diagnostic::new(message).hint("rename it to start another").into());
        }
        Ok(Self { earlier: game.history(), path, setup, game })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads a game's files afresh. `seen` is given each text, even if it turns out to be wrong.
    fn project(&self, game: &Game, mut seen: impl FnMut(&str)) -> std::result::Result<Project, Problems> {
        let mut text_of = |path: &Path| {
            if path == self.path { Ok(game.to_text()) } else { files::read(path) }.inspect(|text| seen(text))
        };
        self.setup.change(Project::read(&self.path, &mut text_of)?)
    }

    fn load_game(&self, game: &Game) -> Result<(Study, Arc<Scenario>)> {
        let project = self.project(game, |_| {})?;
        Ok((self.setup.study(&project), args::scenario(&project, None)?.into()))
    }

    pub fn load(&self) -> Result<(Study, Arc<Scenario>)> {
        self.load_game(&self.game)
    }

    /// Changes whenever the game or any of its files does.
    pub fn version(&self) -> String {
        let mut all: String = self.setup.rules.iter().filter_map(|path| files::read(path).ok()).collect();
        drop(self.project(&self.game, |text| all.push_str(text)));
        format!("{:x}", blackdamp_sim::stable_hash(&all))
    }

    /// Makes a change, if the game still runs with it and can be saved.
    pub fn grant(&mut self, wish: Wish) -> Result<()> {
        let (mut next, undoing) = (self.game.clone(), matches!(wish, Wish::Undo));
        match wish {
            Wish::Advance { by, own_dice } => {
                let (study, scenario) = self.load()?;
                next.played_to = study.stride(&scenario, by, own_dice)?;
                if next.played_to == self.game.played_to {
                    return Err(Diagnostic::new("the scenario has reached its end")
                        .hint("lengthen its `duration` to go on")
                        .into());
                }
            }
            Wish::Action(action) => next.act(&action)?,
            Wish::Roll(roll) => next.enter(roll),
            Wish::Undo => {
                next = self.earlier.last().cloned().ok_or_else(|| Diagnostic::new("there is nothing to undo"))?
            }
        }
        // Undoing must work even when the scenario no longer fits the game, since it is the way to mend that.
        if !undoing {
            self.load_game(&next)?;
        }
        files::write_text(&self.path, &next.to_text())?;
        let before = std::mem::replace(&mut self.game, next);
        if undoing {
            drop(self.earlier.pop())
        } else {
            self.earlier.push(before)
        }
        Ok(())
    }

    /// `refused` is why the last wish was not granted.
    pub fn sitting(&self, refused: Option<Problems>) -> Sitting {
        let view = || -> Result<_> {
            let (study, scenario) = self.load()?;
            let run = study.so_far(&scenario)?;
            Ok((Page::run(&run, Play::of(&study, &run, "", FRAMES, 1)?), study.due_checks(&scenario)?))
        };
        let version = self.version();
        let (page, due, problems) = match view().map_err(Failure::problems) {
            Ok((page, due)) => (Some(page), due, refused),
            Err(problems) => (None, None, Some(problems)),
        };
        Sitting {
            version,
            page,
            due,
            error: problems.map(|problems| text::problems::render(&problems, false)),
            can_undo: !self.earlier.is_empty(),
        }
    }
}
