//! The dungeon on the table: granting requests, undoing them, and keeping the past as it was played.

use std::sync::Arc;

use blackdamp_scenario::{
    Diagnostic, Draft, KeptOptions, Problems, Project, Role, Scenario, Source, quote,
};
use blackdamp_sim::Options;
use blackdamp_study::{Game, Past, Present, Study};

use crate::Result;
use crate::drawing::Drawing;
use crate::fields::Kind;
use crate::papers::{self, Papers, Texts};
use crate::reel::{self, Reel};
use crate::request::{Act, Upload};
use crate::store::{self, Store};

/// Edits that can be undone. A game's own moves are kept in its file, without limit.
const MOST_UNDONE: usize = 200;

/// One scenario and its game, and the store that they are kept in.
pub struct Workbench {
    pub(crate) store: Box<dyn Store>,
    /// What the command line adds to each game.
    pub(crate) options: KeptOptions,
    pub(crate) table: Table,
}

pub(crate) struct Table {
    pub papers: Papers,
    pub game: Game,
    pub game_file: String,
    /// What that file held when it was last read or written here.
    pub game_on_disk: Option<String>,
    /// What they come to, or what is wrong with them.
    pub view: Result<View>,
    pub reel: Reel,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// Why the past is not as it was saved, until the user accepts that.
    pub drift: Option<&'static str>,
    /// Changes made elsewhere that have not been taken in, and what they would do.
    pub elsewhere: Option<(Papers, Option<Refusal>)>,
    /// Why unsaved work could not be kept, if it could not.
    pub unkept: Option<Problems>,
}

pub(crate) struct View {
    pub scenario: Arc<Scenario>,
    /// `None` until a room has been drawn.
    pub present: Option<Present>,
    pub past: Past,
}

enum Step {
    /// So many of the game's own moves.
    Moves(usize),
    /// Everything as it was before an edit.
    Edit(Texts, Box<Game>),
}

#[derive(Clone)]
pub(crate) enum Refusal {
    Wrong(Problems),
    /// It would rewrite the past: these facts would no longer hold, and these would.
    Rewrites {
        lost: Vec<String>,
        gained: Vec<String>,
    },
}

impl<T: Into<Problems>> From<T> for Refusal {
    fn from(problems: T) -> Self {
        Self::Wrong(problems.into())
    }
}

/// What a request gives, besides the new state.
#[derive(Default, serde::Serialize)]
pub(crate) struct Outcome {
    /// The name of what was added.
    pub added: Option<String>,
    pub remarks: Vec<String>,
    pub files: Vec<Upload>,
}

type Granted<T = ()> = std::result::Result<T, Refusal>;

impl Table {
    pub fn new(
        papers: Papers,
        game: Game,
        game_file: String,
        game_on_disk: Option<String>,
    ) -> Self {
        let mut table = Self {
            papers,
            game,
            game_file,
            game_on_disk,
            view: Err(Problems(Vec::new())),
            reel: Reel::default(),
            undo: Vec::new(),
            redo: Vec::new(),
            drift: None,
            elsewhere: None,
            unkept: None,
        };
        table.refresh();
        table
    }

    pub fn refresh(&mut self) {
        self.view = Self::look(
            &mut self.reel,
            &self.game_file,
            &self.papers.texts,
            &self.game,
        );
    }

    fn study(reel: &Reel, game: &Game) -> Study {
        Study {
            options: Options {
                seed: game.seed,
                ..Options::default()
            },
            checkpoints: reel.checkpoints.clone(),
            ..Study::default()
        }
    }

    fn look(reel: &mut Reel, game_file: &str, texts: &Texts, game: &Game) -> Result<View> {
        let mut texts = texts.clone();
        texts.insert(game_file.to_owned(), game.to_text().into());
        let project: Project = papers::project(game_file, &texts)?;
        if project.is_blank() && !game.has_begun() {
            let scenario = Scenario {
                rules: project.rules(),
                picture: project.picture(),
                ..Scenario::default()
            };
            return Ok(View {
                scenario: scenario.into(),
                present: None,
                past: Past::default(),
            });
        }
        let scenario = Arc::new(project.scenario()?);
        let present = reel.wind(&Self::study(reel, game), &scenario, &game.table)?;
        Ok(View {
            scenario,
            past: Past::of(&present.run),
            present: Some(present),
        })
    }

    pub fn scenario(&self) -> Result<Arc<Scenario>> {
        self.view
            .as_ref()
            .map(|view| view.scenario.clone())
            .map_err(Clone::clone)
    }

    /// The scenario's files with the game's first, so that what was added in play can be edited too.
    pub fn draft(&self) -> Result<Draft> {
        let game = Source::new(&self.game_file, Role::Scenario, self.game.to_text());
        Draft::new([game].into_iter().chain(self.papers.sources()))
    }

    pub fn with_drawing<T>(
        &mut self,
        work: impl FnOnce(&mut Drawing<'_>) -> Result<T>,
    ) -> Result<(T, Draft)> {
        let scenario = self.scenario()?;
        let setting = self.reel.setting(&scenario);
        let mut drawing = Drawing {
            draft: self.draft()?,
            scenario: &scenario,
            map: &setting.map,
        };
        Ok((work(&mut drawing)?, drawing.draft))
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty() || self.game.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty() || self.game.can_redo()
    }

    fn remember(&mut self, step: Step) {
        self.undo.push(step);
        self.undo
            .drain(..self.undo.len().saturating_sub(MOST_UNDONE));
        self.redo.clear();
    }
}

/// What a new state must be for it to be taken.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Nothing,
    Runs,
    SamePast,
}

impl Workbench {
    /// Takes a new state if it meets the demand, and its game can be saved. Otherwise nothing changes.
    fn take(&mut self, papers: Papers, mut game: Game, demand: Demand) -> Granted {
        let table = &mut self.table;
        let view = Table::look(&mut table.reel, &table.game_file, &papers.texts, &game);
        let judged = match (&table.view, &view) {
            (_, Err(problems)) if demand != Demand::Nothing => Err(problems.clone().into()),
            (Ok(old), Ok(new))
                if demand == Demand::SamePast && old.past.checksum() != new.past.checksum() =>
            {
                Err(Refusal::Rewrites {
                    lost: old.past.not_in(&new.past),
                    gained: new.past.not_in(&old.past),
                })
            }
            _ => Ok(()),
        };
        if let (Ok(view), None) = (&view, table.drift) {
            game.table.past = if game.has_begun() {
                view.past.checksum()
            } else {
                String::new()
            };
        }
        if let Err(refusal) = judged.and_then(|()| Ok(self.save_game(&game)?)) {
            // The reel now holds the past that was refused.
            self.table.refresh();
            return Err(refusal);
        }
        let table = &mut self.table;
        let is_kept = papers == table.papers
            && game.has_begun() == table.game.has_begun()
            && table.unkept.is_none()
            && self.store.exists(&store::companion(&papers.main, "draft"));
        (table.papers, table.game, table.view) = (papers, game, view);
        if !is_kept {
            self.keep_draft();
        }
        Ok(())
    }

    pub(crate) fn keep_draft(&mut self) {
        let table = &mut self.table;
        table.unkept = table
            .papers
            .keep(&mut *self.store, table.game.has_begun())
            .err();
    }

    pub(crate) fn save_game(&mut self, game: &Game) -> Result<()> {
        let Table {
            game_file,
            game_on_disk,
            ..
        } = &mut self.table;
        let text = game.to_text();
        let is_worth_a_file =
            game.can_undo() || game.can_redo() || game.has_begun() || game.table.own_dice;
        if game_on_disk
            .as_ref()
            .map_or(!is_worth_a_file, |saved| *saved == text)
        {
            return Ok(());
        }
        if store::text_if_there(&*self.store, game_file)?
            .is_some_and(|found| Some(found) != *game_on_disk)
        {
            let message = format!(
                "{game_file} has been changed by something else, so this move was not made"
            );
            let hint = "open the dungeon again to go on from that file, or move it away to go on from here";
            return Err(Diagnostic::new(message).hint(hint).into());
        }
        self.store.write(game_file, text.as_bytes())?;
        *game_on_disk = Some(text);
        Ok(())
    }

    /// Makes moves in the game, as one step of undo.
    fn play(&mut self, moves: impl FnOnce(&mut Game) -> Result<()>) -> Granted {
        let mut game = self.table.game.clone();
        moves(&mut game)?;
        let count = game.moves() - self.table.game.moves();
        self.take(self.table.papers.clone(), game, Demand::Runs)?;
        if count > 0 {
            self.table.remember(Step::Moves(count));
        }
        Ok(())
    }

    /// Takes edited papers, as one step of undo. In play, they must leave the past alone unless that is `confirmed`.
    pub(crate) fn edit(
        &mut self,
        papers: Papers,
        mut game: Game,
        may_be_wrong: bool,
        confirmed: bool,
    ) -> Granted {
        let table = &self.table;
        let is_in_play = table.game.has_begun() && table.view.is_ok();
        let demand = match (is_in_play, confirmed) {
            (true, false) => Demand::SamePast,
            (false, _) if may_be_wrong => Demand::Nothing,
            _ => Demand::Runs,
        };
        let before = Step::Edit(table.papers.texts.clone(), table.game.clone().into());
        game.forget_redo();
        self.take(papers, game, demand)?;
        self.table.remember(before);
        Ok(())
    }

    /// Makes an edit from the map or a form.
    pub(crate) fn draw<T>(
        &mut self,
        confirmed: bool,
        work: impl FnOnce(&mut Drawing<'_>) -> Result<T>,
    ) -> Granted<T> {
        let (result, draft) = self.table.with_drawing(work)?;
        let (mut papers, mut game) = (self.table.papers.clone(), self.table.game.clone());
        for Source { path, text, .. } in draft.sources() {
            if *path == self.table.game_file {
                game = Game::from_text(path, text)?;
            } else {
                papers.texts.insert(path.clone(), text.as_str().into());
            }
        }
        if papers != self.table.papers || game.to_text() != self.table.game.to_text() {
            self.edit(papers, game, false, confirmed)?;
        }
        Ok(result)
    }

    /// Adds things: from now on in a game, and otherwise to the scenario.
    fn add(&mut self, kind: Kind, items: &[String]) -> Granted {
        let is_in_play = self.table.game.has_begun();
        self.draw(false, |drawing| {
            if kind == Kind::Room {
                drawing.pin_loose_rooms()?;
            }
            let mut written = items.iter().filter(|_| !is_in_play);
            written.try_for_each(|item| drawing.draft.add(kind.list(), item))
        })?;
        if is_in_play {
            self.play(|game| game.act(&format!("Add({}: [{}])", kind.list(), items.join(", "))))?;
        }
        Ok(())
    }

    fn put(&mut self, who: &[String], room: &str) -> Granted {
        if self.table.game.has_begun() {
            let place =
                |name: &String| format!("Place(who: {}, room: {})", quote(name), quote(room));
            return self.play(|game| who.iter().try_for_each(|name| game.act(&place(name))));
        }
        self.draw(false, |drawing| {
            who.iter()
                .try_for_each(|name| drawing.set(name, "room", room))
        })
    }

    /// Undoes a step, or redoes one. That works even if the result cannot run, since it is the way to mend things.
    fn step(&mut self, is_back: bool) -> Granted {
        let table = &self.table;
        let (can, steps) = if is_back {
            (table.can_undo(), &table.undo)
        } else {
            (table.can_redo(), &table.redo)
        };
        if !can {
            return Err(Diagnostic::new(format!(
                "there is nothing to {}",
                if is_back { "undo" } else { "redo" }
            ))
            .into());
        }
        let (mut papers, mut game) = (table.papers.clone(), table.game.clone());
        let reverse = match steps.last().unwrap_or(&Step::Moves(1)) {
            &Step::Moves(count) => {
                (0..count).for_each(|_| if is_back { game.undo() } else { game.redo() });
                Step::Moves(count)
            }
            Step::Edit(texts, other) => {
                let mut other = other.clone();
                other.table = game.table.clone();
                other.include = game.include.clone();
                Step::Edit(
                    std::mem::replace(&mut papers.texts, texts.clone()),
                    std::mem::replace(&mut game, *other).into(),
                )
            }
        };
        self.take(papers, game, Demand::Nothing)?;
        let Table { undo, redo, .. } = &mut self.table;
        let (from, to) = if is_back { (undo, redo) } else { (redo, undo) };
        from.pop();
        to.push(reverse);
        Ok(())
    }

    /// Takes in changes that were made to the files elsewhere, unless that would lose work or rewrite the past.
    pub(crate) fn look_at_files(&mut self) {
        let papers = &self.table.papers;
        let changed = papers.changed_elsewhere(&*self.store);
        if changed.is_empty() && self.table.view.is_ok() {
            self.table.elsewhere = None;
            return;
        }
        let fresh = papers.refreshed(&*self.store);
        if fresh == *papers
            || self
                .table
                .elsewhere
                .as_ref()
                .is_some_and(|known| known.0 == fresh)
        {
            return;
        }
        self.table.elsewhere = if papers.unsaved_files().any(|name| changed.contains(name)) {
            Some((fresh, None))
        } else {
            let taken = self.edit(fresh.clone(), self.table.game.clone(), true, false);
            taken.err().map(|refusal| (fresh, Some(refusal)))
        };
    }

    pub(crate) fn grant(&mut self, act: Act, confirmed: bool) -> Granted<Outcome> {
        let mut outcome = Outcome::default();
        let is_in_play = self.table.game.has_begun();
        let is_move = matches!(
            act,
            Act::Advance(_)
                | Act::Do(_)
                | Act::Stage(_)
                | Act::Roll(_)
                | Act::Put { .. }
                | Act::Add(_)
        );
        if is_move && self.table.drift.is_some() {
            let problem = Diagnostic::new("the past is no longer as it was played");
            return Err(problem.hint("accept it as it is now, to go on").into());
        }
        match act {
            Act::Advance(by) => {
                let (table, scenario) = (&self.table, self.table.scenario()?);
                if scenario.rooms.is_empty() {
                    return Err(Diagnostic::new("there is nothing to play yet")
                        .hint("draw a room")
                        .into());
                }
                let players = reel::players(&scenario, &table.game.table);
                let round =
                    Table::study(&table.reel, &table.game).stride(&scenario, by, &players)?;
                if round == table.game.played_to {
                    let problem = Diagnostic::new("the scenario has reached its end");
                    return Err(problem
                        .hint("to go on, lengthen how long it lasts, under Edit and Dungeon")
                        .into());
                }
                self.play(|game| {
                    game.advance_to(round);
                    Ok(())
                })?;
            }
            Act::Stage(order) if !is_in_play => {
                let action = order.to_ron(self.table.scenario()?.rules.units)?;
                self.draw(false, |drawing| {
                    drawing
                        .draft
                        .add("events", &format!("(at: 0, action: {action})"))
                })?;
            }
            Act::Do(order) | Act::Stage(order) => {
                let action = order.to_ron(self.table.scenario()?.rules.units)?;
                self.play(|game| game.act(&action))?;
            }
            Act::Put { who, room } => self.put(&who, &room)?,
            Act::Roll(die) => self.play(|game| {
                let enter = if die.rolled.is_some() {
                    Game::enter
                } else {
                    Game::withdraw
                };
                enter(game, die.fixed());
                Ok(())
            })?,
            Act::Dice { own, players } => self.play(|game| {
                (game.table.own_dice, game.table.players) = (own, players);
                Ok(())
            })?,
            Act::Undo => self.step(true)?,
            Act::Redo => self.step(false)?,
            Act::Restart => {
                let old = &self.table.game;
                let mut game = Game::new(old.include[0].clone(), old.seed);
                (game.options, game.table) = (old.options.clone(), old.table.clone());
                self.table.drift = None;
                self.edit(self.table.papers.clone(), game, true, true)?;
            }
            Act::AcceptPast => {
                self.table.drift = None;
                self.play(|_| Ok(()))?;
            }
            Act::Add(thing) => {
                let ((name, item), _) = self
                    .table
                    .with_drawing(|drawing| drawing.write_new(&thing))?;
                self.add(thing.kind, &[item])?;
                outcome.added = Some(name);
            }
            Act::AddVents(items) => self.add(Kind::Vent, &items)?,
            Act::Remove(name) if is_in_play => {
                self.play(|game| game.act(&format!("Remove(name: {})", quote(&name))))?
            }
            Act::Remove(name) => {
                let gone = self.draw(confirmed, |drawing| {
                    let written = drawing
                        .written_as(&name)
                        .map_or(name.as_str(), |thing| thing.1);
                    drawing.draft.remove(written)
                })?;
                let gone = blackdamp_report::text::words::list(gone, 8);
                outcome
                    .remarks
                    .extend((!gone.is_empty()).then(|| format!("With it went {gone}.")));
            }
            Act::Set { name, field, value } => {
                self.draw(confirmed, |drawing| drawing.set(&name, &field, &value))?
            }
            Act::Reshape { room, bounds } => {
                self.draw(confirmed, |drawing| drawing.reshape(&room, bounds))?
            }
            Act::Text { file, was, text } => {
                let mut papers = self.table.papers.clone();
                if papers.texts.insert(file.clone(), text.into()).as_deref() != Some(&was) {
                    let problem = Diagnostic::new(format!(
                        "{file} has changed since you began to type, so your text was not taken"
                    ));
                    return Err(problem
                        .hint("copy what you need from it, and discard it")
                        .into());
                }
                self.edit(papers, self.table.game.clone(), true, confirmed)?;
            }
            Act::Reload => {
                let fresh = self.table.papers.refreshed(&*self.store);
                self.edit(fresh, self.table.game.clone(), true, confirmed)?;
            }
            Act::Save => outcome.files = self.save()?,
            Act::SaveAs(name) => outcome.files = self.save_as(&name)?,
            Act::New => self.start_from("untitled", crate::opening::BLANK)?,
            Act::Example(nth) => self.open_example(nth)?,
            Act::Open(name) => self.reopen(&name)?,
            Act::Drop { files, options } => {
                outcome.remarks = self.take_files(files, &options, confirmed)?
            }
            Act::Download(name) => outcome.files = vec![self.file(&name)?],
        }
        Ok(outcome)
    }
}
