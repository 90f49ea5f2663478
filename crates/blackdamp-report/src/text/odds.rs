//! The odds of one scenario.

use blackdamp_scenario::Scenario;
use blackdamp_study::{CreatureOdds, Odds, Timing};

use super::words::{clock, count, in_trials, interval, number, party, percent, spread};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, MOST_ROWS, Page, chart, most};

/// Percentiles from fewer cases than this are marked.
const FEW_CASES: u64 = 30;
/// An interval wider than this, on either side, is worth a warning.
const WIDE: f64 = 0.05;

pub fn headline(odds: &Odds) -> String {
    if odds.creatures.0.is_empty() {
        return "There is nobody here to live or die; these are the odds for the air.".to_owned();
    }
    let mut text = match odds.all_survive.p {
        0.0 if odds.deaths == odds.creatures.0.len() as f64 => "Everyone dies in every trial.".to_owned(),
        0.0 => "Someone dies in every trial.".to_owned(),
        share => format!("Everyone lives in {}.", in_trials(share)),
    };
    if let Some(first) = odds.first_death_round {
        let (deaths, all) = (number(odds.deaths), number(odds.creatures.0.len() as f64));
        text += &format!(" On average {deaths} of {all} die, the first at about {}.", clock(first.p50));
    }
    if odds.any_trapped.p > 0.0 {
        text += &format!(" Someone is still trapped at {} in {}.", clock(odds.rounds), in_trials(odds.any_trapped.p));
    }
    text
}

/// The odds of a game in progress, in a line.
pub fn from_here(odds: &Odds) -> String {
    let basis = format!(
        " ({}, give or take {:.0}%.)",
        count(odds.trials as usize, "trial"),
        (odds.all_survive.doubt() * 100.0).ceil()
    );
    if odds.creatures.0.is_empty() {
        String::new()
    } else {
        format!("From here to {}: {}{}", clock(odds.rounds), headline(odds), if odds.certain { "" } else { &basis })
    }
}

pub const CREATURE_HEADER: [&str; 6] =
    ["who", "lives", "95% interval", "still trapped", "dies of", "when (9 in 10 between)"];

fn row(name: String, odds: &CreatureOdds) -> Vec<String> {
    let causes: Vec<_> = odds.causes.0.iter().map(|(cause, share)| format!("{cause} {}", percent(*share))).collect();
    let when =
        odds.death_round.map_or(String::new(), |times| spread(times) + if times.count < FEW_CASES { " *" } else { "" });
    vec![name, percent(odds.survival.p), interval(odds.survival), percent(odds.trapped.p), causes.join(", "), when]
}

/// A row for each party of several, and then for each creature, the worst off first. A crowd has only its party's.
pub fn creatures(scenario: &Scenario, odds: &Odds, all: bool) -> Vec<Vec<String>> {
    let parties = odds.parties.0.iter().filter(|(_, party)| party.members > 1);
    let mut rows: Vec<_> = parties
        .map(|(name, odds)| row(format!("all {} of {}", number(odds.members as f64), party(name)), &odds.odds))
        .collect();
    let in_crowd = |one: usize| scenario.groups[scenario.creatures[one].group].1.len() > 8;
    let mut each: Vec<_> =
        odds.creatures.0.iter().enumerate().filter(|(one, _)| all || !in_crowd(*one)).map(|one| one.1).collect();
    each.sort_by(|a, b| a.1.survival.p.total_cmp(&b.1.survival.p));
    rows.extend(each.into_iter().map(|(name, odds)| row(name.clone(), odds)));
    rows
}

pub const ROOM_HEADER: [&str; 4] = ["room", "air spent", "smoke at heads", "gas"];

pub fn rooms(odds: &Odds) -> Vec<Vec<String>> {
    let cell = |timing: &Timing| {
        timing.round.map_or("never".to_owned(), |times| format!("{} at {}", percent(timing.chance.p), spread(times)))
    };
    let rooms = odds.rooms.0.iter().map(|(name, room)| (name, [room.air_spent, room.smoke_arrived, room.gas_arrived]));
    let mut rooms: Vec<_> = rooms.collect();
    rooms.sort_by_key(|(_, timings)| {
        timings.iter().filter_map(|timing| Some(timing.round?.p50)).min().unwrap_or(u64::MAX)
    });
    rooms
        .into_iter()
        .map(|(name, timings)| [name.clone()].into_iter().chain(timings.iter().map(cell)).collect())
        .collect()
}

/// How many trials there were, and whether that is enough.
pub(super) fn footing(page: &mut Page, odds: &Odds, stopped: bool) {
    let trials = count(odds.trials as usize, "trial");
    let doubt = odds.creatures.0.iter().map(|(_, one)| one.survival.doubt()).fold(0.0, f64::max);
    if odds.certain {
        page.styled(DIM, "Dice play no part: every trial is the same.");
    } else if stopped || doubt > WIDE {
        let lead = if stopped { "Stopped early, after" } else { "Too few trials to be sure: with only" };
        page.styled(DOUBTFUL, format!("{lead} {trials}, a figure may be off by {:.1} points.", doubt * 100.0));
    } else {
        page.styled(
            DIM,
            format!("{trials}; each chance is good to within {:.1} points, 19 times in 20.", doubt * 100.0),
        );
    }
}

/// `run` is the command that plays one trial of this scenario.
pub fn report(scenario: &Scenario, odds: &Odds, all: bool, stopped: bool, run: &str) -> String {
    let mut page = Page::default();
    let style = match odds.all_survive.p {
        _ if scenario.creatures.is_empty() => BOLD,
        1.0 if odds.any_trapped.p == 0.0 => GOOD,
        share if share < 0.5 => BAD,
        _ => DOUBTFUL,
    };
    page.styled(style, headline(odds));
    footing(&mut page, odds, stopped);
    if !scenario.creatures.is_empty() {
        page.heading("Creatures");
        let rows = creatures(scenario, odds, all);
        let marked = rows.iter().any(|row| row[5].ends_with('*'));
        page.table(&CREATURE_HEADER, rows, most(all, MOST_ROWS));
        if marked {
            page.styled(DIM, format!("  * too few trials for these times to be trusted: under {FEW_CASES} deaths"));
        }
    }
    for (name, odds) in odds.parties.0.iter().filter(|(_, odds)| odds.alive.len() > 1).take(3) {
        page.heading(format!("Alive over time: {}", party(name)));
        chart::survival(&mut page, &odds.alive);
    }
    page.heading("Rooms");
    page.table(&ROOM_HEADER, rooms(odds), most(all, MOST_ROWS));
    if !odds.certain && !scenario.creatures.is_empty() {
        page.heading("Trials worth watching");
        let trials = [("worst", odds.watch.worst), ("median", odds.watch.median), ("luckiest", odds.watch.luckiest)];
        page.table(
            &[],
            trials.map(|(label, trial)| vec![label.to_owned(), format!("{run} --trial {trial}")]),
            usize::MAX,
        );
    }
    page.0
}
