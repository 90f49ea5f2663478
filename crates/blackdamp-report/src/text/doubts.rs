//! How far a study's figures can be trusted. Text and pages both say it in these words.

use blackdamp_scenario::Round;
use blackdamp_study::{Chance, Odds};
use serde::Serialize;

use super::words::{clock, count, number};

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
    let mut notes = vec![of_trials(
        trials,
        shown,
        odds.iter().any(|odds| odds.stopped),
    )];
    let saved_at = odds.first().and_then(|odds| odds.from_round);
    notes.extend(saved_at.map(|round| {
        Note::plain(format!(
            "Each trial goes on from the saved moment, {}.",
            clock(round)
        ))
    }));
    notes.extend(
        odds.iter()
            .filter_map(|odds| odds.followed_to)
            .min()
            .map(followed_to),
    );
    notes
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

pub fn followed_to(round: Round) -> Note {
    Note::warning(format!(
        "Past the end, those in danger could be followed only to {}; more may be doomed.",
        clock(round)
    ))
}
