//! The page of collapses.

use std::sync::Arc;

use blackdamp_scenario::Project;
use blackdamp_sim::What;
use blackdamp_study::{Collapse, Collapses, Error, Outcome, Study};
use serde::Serialize;

use super::film::Film;
use super::studies::{COMPARED, all_alive, telling_trial};
use super::{Page, Section};
use crate::text::cave_in;
use crate::text::doubts::Note;
use crate::text::words::{count, number};

/// What comes of losing a vent.
#[derive(Serialize)]
pub(super) struct Loss {
    vent: String,
    /// From 0, harmless, to 1, in which everyone is lost.
    badness: f64,
    words: String,
    /// The trial that shows it.
    play: Option<usize>,
}

/// How bad a collapse is, and the same in words. To cost any life is worse than only to cut people off.
fn judge(outcome: &Outcome, collapse: &Collapse, creatures: usize) -> (f64, String) {
    let (name, added) = (&outcome.name, outcome.lost_difference.mean);
    let cut_off = match collapse.cut_off.len() {
        0 => "nobody".to_owned(),
        some => count(some, "creature"),
    };
    let lead = format!("The loss of {name} cuts off {cut_off}");
    if added > 0.0 {
        let words = format!(
            "{lead}, and on average kills or dooms {} more.",
            number(added)
        );
        (0.6 + 0.4 * added / creatures as f64, words)
    } else {
        let badness = if collapse.cut_off.is_empty() {
            0.0
        } else {
            0.35
        };
        (badness, format!("{lead}, and costs no life."))
    }
}

impl Page {
    /// The worst `most` collapses can be watched.
    pub fn cave_ins(
        study: &Study,
        project: &Project,
        found: &Collapses,
        most: usize,
    ) -> Result<Self, Error> {
        let scenario = Arc::new(project.scenario()?);
        let notable = cave_in::notable(found, false).count();
        // Those that have a row come first, then the rest. A pair that does nothing new is not worth a trial.
        let mut shown: Vec<_> = cave_in::notable(found, false).collect();
        shown.extend(
            cave_in::each(found)
                .filter(|(_, collapse)| collapse.harmless && collapse.vents.len() == 1),
        );
        let left_out = shown.len().saturating_sub(most);
        shown.truncate(most);

        let mut film = Film::default();
        let baseline = study.play(scenario.clone(), found.baseline.watch.median)?;
        film.shoot(study, &baseline, "No collapse", None, 0.1)?;
        for (rank, (outcome, collapse)) in shown.iter().enumerate() {
            let run = study.play(collapse.added_to(&scenario), telling_trial(&outcome.odds))?;
            let is_fall = |event: &&blackdamp_sim::Event| {
                matches!(event.what, What::CaveIn { .. })
                    && collapse
                        .vents
                        .iter()
                        .any(|vent| vent == event.subject.name(&scenario))
            };
            let fall = run.events.iter().rfind(is_fall);
            let mut since = run
                .events
                .iter()
                .filter(|event| fall.is_none_or(|fall| event.round >= fall.round));
            let death = since.find(|event| matches!(event.what, What::Died { .. }));
            // The worst gets the most frames.
            let share = 0.4 / shown.len() as f64 + 0.25 / (1 + rank * rank) as f64;
            film.shoot(
                study,
                &run,
                &format!("{} falls", outcome.name),
                death.or(fall),
                share,
            )?;
        }
        let plays: foldhash::HashMap<&str, usize> = shown
            .iter()
            .zip(1..)
            .map(|((outcome, _), play)| (outcome.name.as_str(), play))
            .collect();

        // The worst comes first, so a vent keeps the worst that it is needed for.
        let mut seen = foldhash::HashSet::default();
        let mut losses = Vec::new();
        for (outcome, collapse) in
            cave_in::each(found).filter(|(_, collapse)| collapse.no_worse_than.is_none())
        {
            let (badness, words) = judge(outcome, collapse, scenario.creatures.len());
            losses.extend(
                collapse
                    .vents
                    .iter()
                    .filter(|vent| seen.insert(*vent))
                    .map(|vent| Loss {
                        vent: vent.clone(),
                        badness,
                        words: words.clone(),
                        play: plays.get(outcome.name.as_str()).copied(),
                    }),
            );
        }
        let (header, rows) = cave_in::table(found, &scenario, false);
        let mut notes = cave_in::folded(found);
        notes.extend((left_out > 0).then(|| {
            Note::plain(format!(
                "Only the worst {} can be watched here.",
                number(most as f64)
            ))
        }));
        let table = Section {
            notes,
            plays: (0..=notable.min(most)).map(Some).collect(),
            ..Section::table(COMPARED, &header, rows)
        };
        let worst_first = cave_in::notable(found, false).map(|(outcome, _)| outcome);
        let chart = all_alive(&scenario, ("no collapse", &found.baseline), worst_first);
        let worst = cave_in::worst(found).or(shown.first().copied().filter(|_| found.planned == 1));
        Ok(Self {
            below: [table].into_iter().chain(chart).collect(),
            opens: worst
                .and_then(|(outcome, _)| plays.get(outcome.name.as_str()).copied())
                .unwrap_or(0),
            losses,
            ..Self::new(
                &scenario,
                cave_in::headline(found, &scenario),
                cave_in::notes(found),
                film,
            )
        })
    }
}
