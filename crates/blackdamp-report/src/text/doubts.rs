//! How far a study's figures can be trusted. Text and pages both say it in these words.

use blackdamp_scenario::{Edition, Pace, Round};
use blackdamp_study::{Chance, Odds};
use serde::Serialize;

use super::words::{clock, count, list, number};

/// An interval wider than this, on either side, is worth a warning.
const WIDE: f64 = 0.05;

/// A line under an answer.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    pub text: String,
    /// It is a warning, and not only a footnote.
    pub warns: bool,
}

impl Note {
    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            warns: false,
        }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            warns: true,
        }
    }
}

/// How many trials some odds rest on, and how far off the least sure of the chances that are `shown` may be.
pub fn precision<'a>(
    odds: impl IntoIterator<Item = &'a Odds>,
    shown: impl IntoIterator<Item = Chance>,
) -> Vec<Note> {
    let odds: Vec<&Odds> = odds.into_iter().collect();
    let counts = odds
        .iter()
        .filter(|odds| !odds.certain)
        .map(|odds| odds.trials);
    let trials = counts.clone().min().zip(counts.max());
    let mut notes = vec![
        editions(odds.iter().map(|odds| &odds.edition)),
        of_trials(trials, shown, odds.iter().any(|odds| odds.stopped)),
    ];
    let saved_at = odds
        .first()
        .and_then(|odds| Some(odds.edition.pace.exact(odds.from_round?)));
    notes.extend(
        saved_at
            .map(|time| Note::plain(format!("Each trial goes on from the saved moment, {time}."))),
    );
    let cut_short = odds
        .iter()
        .filter_map(|odds| Some((odds.followed_to?, odds.edition.pace)));
    let soonest = cut_short.min_by_key(|(round, pace)| round * pace.seconds());
    notes.extend(soonest.map(|(round, pace)| followed_to(round, pace)));
    notes
}

/// Whose rules an answer follows. Variants can be in editions of their own.
pub fn editions<'a>(editions: impl IntoIterator<Item = &'a Edition>) -> Note {
    let mut titles = Vec::new();
    for edition in editions {
        if !titles.contains(&&edition.title) {
            titles.push(&edition.title);
        }
    }
    Note::plain(format!("By the rules of {}.", list(titles, 6)))
}

/// `trials` is the fewest and the most that any figure rests on, or `None` if dice have no influence.
pub fn of_trials(
    trials: Option<(u64, u64)>,
    shown: impl IntoIterator<Item = Chance>,
    stopped: bool,
) -> Note {
    let Some((fewest, most)) = trials else {
        return Note::plain("Dice play no part: every trial is the same.");
    };
    let trials = count(most as usize, "trial");
    let trials = if fewest == most {
        trials
    } else {
        format!("{} to {trials}", number(fewest as f64))
    };
    let doubt = shown.into_iter().map(Chance::doubt).fold(0.0, f64::max);
    // Rounded up, so that it is never less than an interval beside it.
    let points = (doubt * 1000.0).ceil() / 10.0;
    if stopped || doubt > WIDE {
        let lead = if stopped {
            "Stopped early, after"
        } else {
            "Too few trials to be sure: with only"
        };
        Note::warning(format!(
            "{lead} {trials}, a figure may be off by {points:.1} points."
        ))
    } else if doubt == 0.0 {
        Note::plain(format!("{trials}; dice change none of these chances."))
    } else {
        Note::plain(format!(
            "{trials}; each chance is good to within {points:.1} points, 19 times in 20."
        ))
    }
}

pub fn followed_to(round: Round, pace: Pace) -> Note {
    Note::warning(format!(
        "Past the end, those in danger could be followed only to {}; more may be doomed.",
        clock(pace, round)
    ))
}
