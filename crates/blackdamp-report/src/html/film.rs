//! The trials that a page can play, thinned to a size that it can hold. Every event is kept.

use std::sync::Arc;

use blackdamp_scenario::{Round, Scenario};
use blackdamp_sim::{Event, Subject, What};
use blackdamp_study::{Error, Run, Study, is_idle_sniff};
use serde::Serialize;

use super::setting::Setting;
use super::still::{Frame, Still, Words};
use crate::text::run::headline;
use crate::text::timeline::{self, Line};
use crate::text::words::clock;

const MOST_FRAMES: usize = 400;
const FEWEST_FRAMES: usize = 12;
/// Things times moments that are looked at for one page, which bounds its time.
const VIEWS: usize = 500_000;
/// Those that changed and so are written, which bounds its size. Each takes about 35 bytes.
const CHANGES: usize = 90_000;

#[derive(Default, Serialize)]
pub struct Film {
    settings: Vec<Arc<Setting>>,
    plays: Vec<Play>,
    pub words: Words,
    /// For each setting, a scenario that has it, and the first still of its first play.
    #[serde(skip)]
    firsts: Vec<(Arc<Scenario>, Still)>,
}

#[derive(Default, Serialize)]
struct Play {
    label: String,
    /// Its variant, seed and trial. The page's notes give the edition.
    facts: String,
    setting: usize,
    /// The moment to open on, and what to show then.
    opens: Option<Round>,
    #[serde(serialize_with = "timeline::kind_and_place")]
    about: Subject,
    /// The first is the changes from the first of the first play with this setting.
    frames: Vec<Frame>,
    lines: Vec<Line>,
}

/// Where a text says something as a whole phrase, and not as part of a longer time or name.
fn phrase_at(text: &str, phrase: &str) -> Option<usize> {
    let is_whole = |&at: &usize| {
        let (before, after) = (text[..at].trim_end(), &text[at + phrase.len()..]);
        let follows_time = before
            .rsplit(' ')
            .next()
            .is_some_and(|word| word.starts_with(char::is_numeric));
        !text[..at].ends_with(char::is_alphanumeric)
            && !follows_time
            && !after.starts_with(char::is_alphanumeric)
            && !after.trim_start().starts_with(char::is_numeric)
    };
    text.match_indices(phrase)
        .map(|found| found.0)
        .find(is_whole)
}

/// The event at the first time that a run's headline gives, and if there are several, the one that it names.
pub fn headline_event(run: &Run) -> Option<&Event> {
    let (text, scenario) = (headline(run), &run.scenario);
    let rounds = run.events.chunk_by(|a, b| a.round == b.round);
    let told = rounds.filter_map(|events| {
        let at = phrase_at(&text, &clock(scenario.pace(), events[0].round))?;
        let nearness = |event: &&Event| {
            let named = text[..at].rfind(event.subject.name(scenario));
            (named, matches!(event.subject, Subject::Room(_)))
        };
        Some((at, events.iter().max_by_key(nearness)?))
    });
    // A headline that opens with how things stand at the end is about no one event.
    let of_the_end = phrase_at(&text, &clock(scenario.pace(), run.end.round)).unwrap_or(usize::MAX);
    let (at, event) = told.min_by_key(|found| found.0)?;
    (at <= of_the_end).then_some(event)
}

/// For a headline that is about who lives: the first death, if there is one.
pub fn first_death(run: &Run) -> Option<&Event> {
    let death = run
        .events
        .iter()
        .find(|event| matches!(event.what, What::Died { .. }));
    death.or_else(|| headline_event(run))
}

/// At most about `most` times: half evenly spaced, and half at events.
fn times(run: &Run, most: usize, opens: Option<Round>) -> Vec<Round> {
    let half = most / 2;
    let mut eventful: Vec<Round> = run.events.iter().map(|event| event.round).collect();
    eventful.dedup();
    let every = eventful.len().div_ceil(half).max(1);
    let even = (0..=half as Round).map(|nth| run.end.round * nth / half as Round);
    let mut times: Vec<Round> = eventful
        .into_iter()
        .step_by(every)
        .chain(even)
        .chain(opens)
        .collect();
    times.sort_unstable();
    times.dedup();
    times
}

impl Film {
    /// Runs a trial again for its stills. It may take this share of the page.
    pub fn shoot(
        &mut self,
        study: &Study,
        run: &Run,
        label: &str,
        opens: Option<&Event>,
        share: f64,
    ) -> Result<(), Error> {
        let scenario = &run.scenario;
        let things = scenario.rooms.len()
            + scenario.vents.len() / 4
            + scenario.creatures.len()
            + scenario.fires.len();
        let most = ((share * VIEWS as f64) as usize / things).clamp(FEWEST_FRAMES, MOST_FRAMES);
        let (mut stills, pinned) = (Vec::new(), opens.map(|event| event.round));
        study.sample(run, true, times(run, most, pinned), |now| {
            stills.push(Still::of(scenario, now, &mut self.words));
            Ok::<(), Error>(())
        })?;
        let size = |stills: &[Still]| {
            stills
                .windows(2)
                .map(|pair| pair[1].since(&pair[0]).size())
                .sum::<usize>()
        };
        while stills.len() > FEWEST_FRAMES && size(&stills) as f64 > share * CHANGES as f64 {
            let mut is_kept = [true, false].into_iter().cycle();
            stills.retain(|still| {
                is_kept.next() == Some(true)
                    || [pinned, Some(run.end.round)].contains(&Some(still.round))
            });
        }
        let stills: Vec<&Still> = stills.iter().collect();
        self.add(run, label, opens, &stills, || {
            Arc::new(Setting::of(scenario))
        });
        Ok(())
    }

    /// A film of a scenario that has no rooms yet, and so nothing to play.
    pub fn blank(scenario: &Scenario) -> Self {
        let mut film = Self::default();
        film.words.number(String::new());
        film.settings.push(Setting::of(scenario).into());
        film.plays.push(Play {
            frames: vec![Still::default().since(&Still::default())],
            ..Play::default()
        });
        film
    }

    /// Adds a trial whose stills have been taken, with this film's words.
    pub fn add(
        &mut self,
        run: &Run,
        label: &str,
        opens: Option<&Event>,
        stills: &[&Still],
        setting: impl FnOnce() -> Arc<Setting>,
    ) {
        let scenario = &run.scenario;
        let known = self
            .firsts
            .iter()
            .position(|first| Setting::is_shared(&first.0, scenario));
        let nothing = Still::default();
        let befores = [known.map_or(&nothing, |at| &self.firsts[at].1)]
            .into_iter()
            .chain(stills.iter().copied());
        let frames = stills
            .iter()
            .zip(befores)
            .map(|(still, before)| still.since(before))
            .collect();
        if known.is_none() {
            self.settings.push(setting());
            self.firsts.push((scenario.clone(), stills[0].clone()));
        }
        let variant = scenario
            .variant
            .as_ref()
            .map_or("no variant".to_owned(), |name| {
                format!("variant \"{name}\" ({})", scenario.rules.title)
            });
        let told: Vec<Event> = run
            .events
            .iter()
            .filter(|event| !is_idle_sniff(scenario, event))
            .cloned()
            .collect();
        self.plays.push(Play {
            label: label.to_owned(),
            facts: format!("{variant} · seed {} · trial {}", run.seed, run.trial),
            setting: known.unwrap_or(self.settings.len() - 1),
            opens: opens.map(|event| event.round),
            about: opens.map_or(Subject::Surface, |event| event.subject),
            frames,
            lines: timeline::lines(scenario, &told, usize::MAX - 1).collect(),
        });
    }
}
