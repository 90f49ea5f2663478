//! The report of one run.

mod fates;
mod headline;
mod news;
mod rooms;
mod snapshot;

use blackdamp_scenario::{Pace, Round};
use blackdamp_sim::What;
use blackdamp_sim::creature::Condition;
use blackdamp_study::{Run, is_idle_sniff};

use super::timeline;
use super::words::{clock, count};
use super::{BAD, DIM, DOUBTFUL, GOOD, MOST_ROWS, Page, doubts, most};
use snapshot::snapshot;

pub use fates::fates;
pub use headline::headline;
pub use rooms::{ROOM_HEADER, rooms};
pub(crate) use snapshot::{origin, substance};

const MOST_LINES: usize = 80;
pub(crate) const ONE_ROLL: &str = "That is one roll of the dice.";

/// "at 3h", or "between 3h and 4h".
fn between(pace: Pace, rounds: impl IntoIterator<Item = Round>) -> String {
    let (first, last) = rounds
        .into_iter()
        .fold((Round::MAX, 0), |(first, last), round| {
            (first.min(round), last.max(round))
        });
    let [first, last] = [first, last].map(|round| clock(pace, round));
    if first == last {
        format!("at {first}")
    } else {
        format!("between {first} and {last}")
    }
}

/// The creatures that were there at any time. An `Add` event may never have happened, and a `Remove` may be first.
fn cast(run: &Run) -> impl Iterator<Item = usize> {
    (0..run.end.creatures.len())
        .filter(|&one| !run.scenario.creatures[one].added || run.story.fates[one].added.is_some())
        .filter(|&one| run.story.fates[one].removed != Some(0))
}

/// `odds` is the command that would give the odds of this scenario.
pub fn report(run: &Run, all: bool, odds: &str) -> String {
    let (mut page, scenario, states) = (Page::default(), &*run.scenario, &run.end.creatures);
    let has_exit = run.scenario.has_exit();
    let grave = states.iter().any(|state| {
        (state.trapped && has_exit)
            || state.poisoned.is_some()
            || state.condition != Condition::Awake
    });
    let style = if run
        .story
        .fates
        .iter()
        .any(|fate| fate.died.or(fate.doomed).is_some())
    {
        BAD
    } else if grave {
        DOUBTFUL
    } else {
        GOOD
    };
    page.styled(
        if states.is_empty() {
            super::BOLD
        } else {
            style
        },
        headline(run),
    );
    let title = scenario.name.iter().cloned().chain(
        scenario
            .variant
            .iter()
            .map(|variant| format!("variant \"{variant}\"")),
    );
    let pace = scenario.pace();
    let facts = [
        scenario.rules.title.clone(),
        clock(pace, run.end.round),
        format!("seed {}", run.seed),
        format!("trial {}", run.trial),
    ];
    page.styled(DIM, title.chain(facts).collect::<Vec<_>>().join(", "));
    page.notes(
        run.followed_to
            .map(|round| doubts::followed_to(round, pace)),
    );
    if cast(run).next().is_some() {
        page.heading("Creatures");
        page.table(&[], fates(run), most(all, MOST_ROWS));
    }
    page.heading("Rooms");
    let (quiet, eventful): (Vec<_>, Vec<_>) =
        (0..scenario.rooms.len()).partition(|&room| !all && rooms::is_quiet(run, room));
    if !eventful.is_empty() {
        page.table(&ROOM_HEADER, rooms(run, eventful), most(all, MOST_ROWS));
    }
    if !quiet.is_empty() {
        page.line(format!("  {}", rooms::quiet(run, &quiet)));
    }
    run.snapshots
        .iter()
        .for_each(|now| snapshot(&mut page, scenario, now, all));
    if !run.events.is_empty() {
        page.heading("Timeline");
        let whole = all
            || run
                .events
                .iter()
                .any(|event| matches!(event.what, What::Roll { .. }));
        let events: Vec<_> = run
            .events
            .iter()
            .filter(|event| whole || !is_idle_sniff(scenario, event))
            .cloned()
            .collect();
        let mut lines: Vec<_> = timeline::lines(scenario, &events, most(all, 5) - 1).collect();
        let before = lines.len();
        // A long timeline loses its small news before it loses its end.
        for minor in [
            &[
                "moved",
                "hurt",
                "held_breath",
                "out_of_breath",
                "air_stale",
                "haze_arrived",
                "haze_cleared",
            ][..],
            &[
                "in_smoke",
                "in_gas",
                "suffocating",
                "lay_down",
                "stood_up",
                "digging",
            ],
        ] {
            if !whole && lines.len() > MOST_LINES {
                lines.retain(|line| !minor.contains(&line.kind));
            }
        }
        let left_out = before - lines.len().min(most(whole, MOST_LINES));
        page.table(
            &[],
            lines
                .into_iter()
                .take(most(whole, MOST_LINES))
                .map(|line| vec![pace.exact(line.round).to_string(), line.text]),
            usize::MAX,
        );
        if left_out > 0 {
            page.styled(
                DIM,
                format!("  {} left out; `--all` shows them", count(left_out, "line")),
            );
        }
    }
    if run.by_chance {
        page.gap();
        page.styled(DIM, format!("{ONE_ROLL} For the odds: {odds}"));
    }
    page.0
}
