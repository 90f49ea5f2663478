//! Reports of blackdamp runs and studies: text and HTML for people, and JSON, CSV and JUnit for programs.
//!
//! Text holds ANSI styles; write it through a stream that strips them where they do not belong.

pub mod csv;
pub mod html;
pub mod json;
pub mod junit;
pub mod text;

use blackdamp_scenario::{Edition, Problems};
use blackdamp_study::{Difference, GoalResult};

/// What `batch` or `replay` found for one file.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Checked {
    pub path: String,
    #[serde(flatten)]
    pub edition: Option<Edition>,
    /// It has neither failed nor changed.
    pub passed: bool,
    pub goals: Vec<GoalResult>,
    /// How it differs from its recording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// It was to be compared with a recording, and has none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unrecorded: bool,
    /// Something to know that fails nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Why it could not be run.
    #[serde(
        skip_serializing_if = "Option::is_none",
        serialize_with = "json::as_text"
    )]
    pub error: Option<Problems>,
}

impl Checked {
    /// Whether it missed a goal or could not be run. Only to have changed is not to have failed.
    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.goals.iter().any(|goal| !goal.passed)
    }
}
