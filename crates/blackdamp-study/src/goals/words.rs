//! Goals in words. Recordings name a goal by these, so its description may not change.

use blackdamp_scenario::{Goal, Pace, Round, Test};

/// A goal in words.
pub fn describe(goal: &Goal, pace: Pace) -> String {
    let what = describe_test(&goal.test, pace);
    goal.variant
        .as_ref()
        .map_or(what.clone(), |variant| format!("{what} ({})", variant.name))
}

/// What it is for a test to hold.
pub(crate) fn describe_test(test: &Test, pace: Pace) -> String {
    match test {
        Test::Survives { who } => format!("no deaths among {}", who.name),
        Test::AirLasts { room, at_least } => {
            format!(
                "air in {} lasts {}",
                room.name,
                pace.exact(at_least.least(pace))
            )
        }
        Test::OxygenAbove { room, level } => format!("oxygen in {} stays above {level}", room.name),
        Test::GasClears { room, within } => {
            format!(
                "gas clears from {} within {}",
                room.name,
                pace.exact(within.least(pace))
            )
        }
        Test::SmokeClears { room, within } => {
            format!(
                "smoke clears from {} within {}",
                room.name,
                pace.exact(within.least(pace))
            )
        }
        Test::NoGas { room } => format!("no gas in {}", room.name),
        Test::NoSmoke { room } => format!("no smoke in {}", room.name),
    }
}

/// What it is for a test not to hold, which is what a goal with `at_most` asks for.
pub(crate) fn describe_failure(test: &Test, pace: Pace) -> String {
    match test {
        Test::Survives { who } => format!("a death among {}", who.name),
        Test::AirLasts { room, at_least } => {
            format!(
                "air in {} spent within {}",
                room.name,
                pace.exact(at_least.least(pace))
            )
        }
        Test::OxygenAbove { room, level } => format!("oxygen in {} below {level}", room.name),
        Test::GasClears { room, within } => {
            format!(
                "gas in {} for over {}",
                room.name,
                pace.exact(within.least(pace))
            )
        }
        Test::SmokeClears { room, within } => {
            format!(
                "smoke in {} for over {}",
                room.name,
                pace.exact(within.least(pace))
            )
        }
        Test::NoGas { room } => format!("gas in {}", room.name),
        Test::NoSmoke { room } => format!("smoke in {}", room.name),
    }
}

/// What one trial showed.
pub(super) fn detail(test: &Test, figure: Option<f64>, pace: Pace) -> String {
    let time = |rounds: f64| pace.clock(rounds as Round);
    match (test, figure) {
        (Test::Survives { .. }, Some(0.0) | None) => "alive at the end".into(),
        (Test::Survives { .. }, Some(deaths)) => format!("{deaths} dead"),
        (Test::AirLasts { .. }, Some(round)) => format!("spent at {}", time(round)),
        (Test::AirLasts { .. }, None) => "never spent".into(),
        (Test::OxygenAbove { .. }, level) => {
            format!("least air left {:.1}%", level.unwrap_or_default() * 100.0)
        }
        (Test::GasClears { .. } | Test::SmokeClears { .. }, None) => "still foul at the end".into(),
        (Test::GasClears { .. } | Test::SmokeClears { .. }, Some(0.0)) | (_, None) => {
            "never arrives".into()
        }
        (Test::GasClears { .. } | Test::SmokeClears { .. }, Some(rounds)) => {
            format!("clears in {}", time(rounds))
        }
        (_, Some(round)) => format!("arrives at {}", time(round)),
    }
}
