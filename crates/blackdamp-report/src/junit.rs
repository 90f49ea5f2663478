//! A batch as JUnit XML, which CI services show.

use std::io;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::Checked;
use crate::text::{batch, printable};

/// XML 1.0 has no way to hold control codes or these two characters.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

/// A test case for each scenario.
pub fn batch(out: impl io::Write, files: &[Checked]) -> io::Result<()> {
    let case = |file: &Checked| {
        let goals = file
            .goals
            .iter()
            .filter(|goal| !goal.passed)
            .map(batch::failure);
        let errors = file
            .error
            .iter()
            .flat_map(|problems| &problems.0)
            .map(ToString::to_string);
        let lines: Vec<_> = goals
            .chain(file.difference.iter().flat_map(batch::news))
            .chain(errors)
            .map(|line| legal(&line))
            .collect();
        let mut status = TestCaseStatus::success();
        if let Some(first) = lines.first() {
            status = TestCaseStatus::non_success(if file.error.is_some() {
                NonSuccessKind::Error
            } else {
                NonSuccessKind::Failure
            });
            status.set_message(first).set_description(lines.join("\n"));
        }
        let mut case = TestCase::new(legal(&file.path), status);
        case.set_classname("blackdamp");
        let reservations: Vec<_> = file
            .goals
            .iter()
            .filter_map(batch::reservation)
            .map(|line| legal(&line))
            .collect();
        if !reservations.is_empty() {
            case.set_system_out(reservations.join("\n"));
        }
        case
    };
    let (mut report, mut suite) = (Report::new("blackdamp"), TestSuite::new("scenarios"));
    suite.add_test_cases(files.iter().map(case));
    report
        .add_test_suite(suite)
        .serialize(out)
        .map_err(io::Error::other)
}
