//! How a command ends when it cannot answer.

use std::io;
use std::process::ExitCode;

use blackdamp_scenario::{Diagnostic, Problems};

use crate::terminal;

pub type Result<T = ExitCode> = std::result::Result<T, Failure>;

pub const BAD_INPUT: u8 = 2;

pub enum Failure {
    Problems(Problems),
    /// Whoever was reading our output has stopped, which is their choice and no fault.
    ClosedPipe,
}

/// 0 if the goals or recordings hold, and 1 if not.
pub fn verdict(holds: bool) -> ExitCode {
    if holds {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

impl Failure {
    pub fn report(self) -> ExitCode {
        match self {
            Self::Problems(problems) => {
                terminal::complain(&problems);
                ExitCode::from(BAD_INPUT)
            }
            Self::ClosedPipe => ExitCode::SUCCESS,
        }
    }

    /// The problems, for a caller that goes on to the next file.
    pub fn problems(self) -> Problems {
        match self {
            Self::Problems(problems) => problems,
            Self::ClosedPipe => Diagnostic::new("the pipe was closed").into(),
        }
    }
}

impl From<Problems> for Failure {
    fn from(problems: Problems) -> Self {
        Self::Problems(problems)
    }
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        Self::Problems(problem.into())
    }
}

impl From<blackdamp_study::Error> for Failure {
    fn from(error: blackdamp_study::Error) -> Self {
        Self::Problems(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Diagnostic::new(error.to_string()).into(),
        }
    }
}
