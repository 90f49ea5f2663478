//! The game on the table: what the page may ask of it, and keeping it saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use blackdamp_report::html::{Page, Play};
use blackdamp_report::text;
use blackdamp_scenario::{Diagnostic, FixedRoll, Problems, Project, Round, Scenario, fold};
use blackdamp_study::{Checkpoints, DueCheck, Game, Stride, Study};
use serde::{Deserialize, Serialize};

use super::lock::Lock;
use crate::args::{self, Setup};
use crate::failure::{Failure, Result};
use crate::{files, output};

/// Few enough that a click is answered at once.
const FRAMES: usize = 80;

pub struct Table {
    path: PathBuf,
    setup: Setup,
    game: Game,
    /// What its file held when it was last read or written here.
    on_disk: Option<String>,
    checkpoints: Arc<Checkpoints>,
    pub lock: Lock,
}

/// What the page can ask for.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    Advance {
        by: Stride,
        own_dice: bool,
    },
    /// An action, written as in a scenario.
    Action(String),
    Roll(FixedRoll),
    Undo,
    Redo,
}

/// What the page is told.
#[derive(Serialize)]
pub struct Sitting {
    version: String,
    page: Option<Page>,
    due: Option<(Round, Vec<DueCheck>)>,
    error: Option<String>,
    can_undo: bool,
    can_redo: bool,
}

fn read_if_there(path: &Path) -> Result<Option<String>> {
    Ok(path
        .exists()
        .then(|| files::read(path))
        .transpose()
        .map_err(Diagnostic::new)?)
}

impl Table {
    /// Resumes a saved game, given its own file or its scenario's, or starts one.
    pub fn open(file: &Path, setup: Setup, variant: Option<&String>) -> Result<Self> {
        let text = files::read(file).map_err(Diagnostic::new)?;
        let name = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let is_game = name.ends_with(".game.ron") || Game::from_text("", &text).is_ok();
        let path = if is_game {
            file.to_owned()
        } else {
            file.with_extension("game.ron")
        };
        let lock = Lock::take(&path)?;
        let on_disk = read_if_there(&path)?;
        let game = match &on_disk {
            // A file there that is not a game of ours is somebody's work, and is not written over.
            Some(text) => Game::from_text(&path.to_string_lossy(), text)?,
            None => {
                let project = setup.read(file).ok();
                let mut game = Game::new(
                    name.clone(),
                    setup
                        .seed
                        .or(project.as_ref().and_then(Project::seed))
                        .unwrap_or(0),
                );
                project
                    .zip(variant)
                    .map(|(project, name)| project.variant(name))
                    .transpose()?;
                game.options.variant = variant.cloned();
                game
            }
        };
        let played = game.options.variant.as_deref();
        let is_another = (!is_game && game.include[0] != name)
            || setup.seed.is_some_and(|seed| seed != game.seed)
            || variant.is_some_and(|asked| played.map(fold) != Some(fold(asked)));
        if is_another {
            let variant = played.map_or("no variant".to_owned(), |name| {
                format!("the variant `{name}`")
            });
            let message = format!(
                "{} is a game of {} with seed {} and {variant}",
                path.display(),
                game.include[0],
                game.seed
            );
            return Err(Diagnostic::new(message)
                .hint("rename it to start another")
                .into());
        }
        Ok(Self {
            path,
            setup,
            game,
            on_disk,
            checkpoints: Arc::default(),
            lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A game with the options of this sitting added to those that it has kept.
    fn with_options(&self, game: &Game) -> std::result::Result<Game, Problems> {
        let mut game = game.clone();
        game.options.extend(&self.setup.changes.to_keep()?);
        Ok(game)
    }

    /// Reads a game's files afresh. `seen` is given each text, even if it turns out to be wrong.
    fn project(
        &self,
        game: &Game,
        mut seen: impl FnMut(&str),
    ) -> std::result::Result<Project, Problems> {
        let game = self.with_options(game)?;
        let mut text_of = |path: &Path| {
            if path == self.path {
                Ok(game.to_text())
            } else {
                files::read(path)
            }
            .inspect(|text| seen(text))
        };
        Project::read(&self.path, &mut text_of)
    }

    fn load_game(&self, game: &Game) -> Result<(Study, Arc<Scenario>)> {
        let project = self.project(game, |_| {})?;
        let study = Study {
            checkpoints: self.checkpoints.clone(),
            ..self.setup.study(&project)
        };
        Ok((study, args::scenario(&project, None)?.into()))
    }

    pub fn load(&self) -> Result<(Study, Arc<Scenario>)> {
        self.load_game(&self.game)
    }

    /// Changes whenever the game or any of its files does.
    pub fn version(&self) -> String {
        let mut all = String::new();
        drop(self.project(&self.game, |text| all.push_str(text)));
        format!("{:x}", blackdamp_sim::stable_hash(&all))
    }

    /// Makes a change, if the game still runs with it and can be saved.
    pub fn grant(&mut self, request: Request) -> Result<()> {
        // Undoing must work even when the scenario no longer fits the game, since it is the way to mend that.
        let (mut next, must_run) = (self.game.clone(), !matches!(request, Request::Undo));
        match request {
            Request::Advance { by, own_dice } => {
                let (study, scenario) = self.load()?;
                let round = study.stride(&scenario, by, own_dice)?;
                if round == next.played_to {
                    return Err(Diagnostic::new("the scenario has reached its end")
                        .hint("lengthen its `duration` to go on")
                        .into());
                }
                next.advance_to(round);
            }
            Request::Action(action) => next.act(&action)?,
            Request::Roll(roll) => next.enter(roll),
            Request::Undo if next.can_undo() => next.undo(),
            Request::Redo if next.can_redo() => next.redo(),
            Request::Undo => return Err(Diagnostic::new("there is nothing to undo").into()),
            Request::Redo => return Err(Diagnostic::new("there is nothing to redo").into()),
        }
        match self.load_game(&next) {
            // Options are kept only once they are known to work.
            Ok(_) => next = self.with_options(&next)?,
            Err(failure) if must_run => return Err(failure),
            Err(_) => {}
        }
        self.save(next)
    }

    fn save(&mut self, game: Game) -> Result<()> {
        if read_if_there(&self.path)?.is_some_and(|text| Some(text) != self.on_disk) {
            let message = format!(
                "{} has been changed by something else, so this move was not made",
                self.path.display()
            );
            let hint = "start `blackdamp serve` again to go on from that file, or move it away to go on from here";
            return Err(Diagnostic::new(message).hint(hint).into());
        }
        let text = game.to_text();
        output::write_text(&self.path, &text)?;
        (self.game, self.on_disk) = (game, Some(text));
        Ok(())
    }

    /// `refused` is why the last request was not granted.
    pub fn sitting(&self, refused: Option<Problems>) -> Sitting {
        let view = || -> Result<_> {
            let (study, scenario) = self.load()?;
            let run = study.so_far(&scenario)?;
            Ok((
                Page::run(&run, Play::of(&study, &run, "", FRAMES, 1)?),
                study.due_checks(&scenario)?,
            ))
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
            can_undo: self.game.can_undo(),
            can_redo: self.game.can_redo(),
        }
    }
}
