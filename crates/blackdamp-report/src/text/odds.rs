//! The odds of one scenario.

use blackdamp_scenario::Scenario;
use blackdamp_study::{Chance, CreatureOdds, Named, Odds, Times, Timing};

use super::doubts::{self, Note};
use super::words::{clock, count, in_trials, interval, list, number, party, percent, spread};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, MOST_ROWS, Page, chart, most};

/// Percentiles from fewer cases than this are marked.
const FEW_CASES: u64 = 30;

/// A share of trials from which a way of dying is worth its own sentence.
const OFTEN: f64 = 0.05;

/// The commonest causes of death by name.
pub(super) fn causes(causes: &Named<f64>) -> String {
    list(causes.0.iter().map(|(cause, _)| cause), 3)
}

/// What becomes of the doomed, as the end of a sentence about them.
pub(super) fn doom(odds: &Odds) -> Option<String> {
    let when = clock(odds.edition.pace, odds.doom_round?.p50);
    Some(format!(
        "doomed: left there, they die from {} at about {when}",
        causes(&odds.doom_causes)
    ))
}

pub fn headline(odds: &Odds) -> String {
    let (all, end) = (
        odds.creatures.0.len() as f64,
        clock(odds.edition.pace, odds.rounds),
    );
    if all == 0.0 {
        return "There is nobody here to live or die; these are the odds for the air.".to_owned();
    }
    let everyone_is_lost = odds.lost() >= all * (1.0 - 1e-12);
    let mut text = match odds.all_survive.p {
        share if share >= 0.5 && odds.all_safe.p == 0.0 => {
            format!(
                "Everyone is alive at {end} in {}, but never safe.",
                in_trials(share)
            )
        }
        _ if everyone_is_lost && odds.doomed > 0.0 => {
            "Everyone dies in every trial, sooner or later.".to_owned()
        }
        _ if everyone_is_lost => "Everyone dies in every trial.".to_owned(),
        0.0 => "Someone dies in every trial.".to_owned(),
        share if in_trials(share) == in_trials(odds.all_safe.p) => {
            format!("Everyone lives in {}.", in_trials(share))
        }
        share => {
            let [alive, safe] = [share, odds.all_safe.p].map(in_trials);
            format!("Everyone is alive at {end} in {alive}, but safe in {safe}.")
        }
    };
    if odds.all_buried.p >= OFTEN && all > 1.0 {
        text += &format!(
            " In {} they are all buried, with nobody left to dig.",
            in_trials(odds.all_buried.p)
        );
    }
    if let Some(first) = odds.first_death_round {
        let by_end = if odds.doomed > 0.0 {
            format!(" by {end}")
        } else {
            String::new()
        };
        let (deaths, when) = (
            number((odds.deaths * 10.0).round() / 10.0),
            clock(odds.edition.pace, first.p50),
        );
        text += &match &odds.creatures.0[..] {
            [(name, _)] => format!(" When {name} dies{by_end}, it is at about {when}."),
            _ if odds.deaths < 0.5 => {
                format!(" When anyone dies{by_end}, the first does so at about {when}.")
            }
            _ => format!(
                " On average {deaths} of {} die{by_end}, the first at about {when}.",
                number(all)
            ),
        };
    }
    match doom(odds) {
        Some(doom) if everyone_is_lost => text += &format!(" Those alive at {end} are {doom}."),
        Some(doom) => {
            text += &format!(
                " In {}, someone alive at {end} is {doom}.",
                in_trials(odds.any_doomed.p)
            )
        }
        None => {}
    }
    if odds.any_trapped.p > 0.0 {
        text += &format!(
            " Someone is still trapped at {end} in {}.",
            in_trials(odds.any_trapped.p)
        );
    }
    text
}

/// The odds of a game in progress, in a line.
pub fn from_here(odds: &Odds) -> String {
    if odds.creatures.0.is_empty() {
        return String::new();
    }
    let doubt = of_everyone(odds)
        .map(Chance::doubt)
        .into_iter()
        .fold(0.0, f64::max);
    let basis = format!(
        " ({}, give or take {:.0}%.)",
        count(odds.trials as usize, "trial"),
        (doubt * 100.0).ceil()
    );
    let cut_short = odds.followed_to.map_or(String::new(), |round| {
        format!(" {}", doubts::followed_to(round, odds.edition.pace).text)
    });
    format!(
        "From here to {}: {}{}{cut_short}",
        clock(odds.edition.pace, odds.rounds),
        headline(odds),
        if odds.certain { "" } else { &basis }
    )
}

/// The chances that are about all the creatures together.
pub(super) fn of_everyone(odds: &Odds) -> [Chance; 4] {
    [
        odds.all_survive,
        odds.all_safe,
        odds.any_doomed,
        odds.any_trapped,
    ]
}

/// The header, and a row for each party of several and then for each creature, the worst off first.
/// A crowd has only its party's.
pub fn creatures(
    scenario: &Scenario,
    odds: &Odds,
    all: bool,
) -> (Vec<&'static str>, Vec<Vec<String>>) {
    let any_doomed = odds.doomed > 0.0;
    let when = |times: Times| {
        spread(odds.edition.pace, times)
            + if times.count < FEW_CASES && !odds.certain {
                " *"
            } else {
                ""
            }
    };
    let row = |name: String, one: &CreatureOdds| {
        let causes: Vec<_> = one
            .causes
            .0
            .iter()
            .map(|(cause, share)| format!("{cause} {}", percent(*share)))
            .collect();
        let doomed = one.doom_round.map_or(String::new(), |times| {
            format!("{}, to die at {}", percent(one.doomed.p), when(times))
        });
        let mut cells = vec![name, percent(one.survival.p), interval(one.survival)];
        cells.extend(any_doomed.then_some(doomed));
        cells.extend([
            percent(one.trapped.p),
            causes.join(", "),
            one.death_round.map_or(String::new(), when),
        ]);
        cells
    };
    let mut header = vec![
        "who",
        if any_doomed {
            "alive at the end"
        } else {
            "lives"
        },
        "95% interval",
    ];
    header.extend(any_doomed.then_some("but doomed"));
    header.extend(["still trapped", "dies of", "when (9 in 10 between)"]);
    let parties = odds.parties.0.iter().filter(|(_, party)| party.members > 1);
    let mut rows: Vec<_> = parties
        .map(|(name, odds)| {
            row(
                match odds.members {
                    2 => format!("both of {}", party(name)),
                    count => format!("all {} of {}", number(count as f64), party(name)),
                },
                &odds.odds,
            )
        })
        .collect();
    let in_crowd = |one: usize| scenario.groups[scenario.creatures[one].group].1.len() > 8;
    let mut each: Vec<_> = odds
        .creatures
        .0
        .iter()
        .enumerate()
        .filter(|(one, _)| all || !in_crowd(*one))
        .map(|one| one.1)
        .collect();
    each.sort_by(|(_, a), (_, b)| {
        a.survival
            .p
            .total_cmp(&b.survival.p)
            .then(b.doomed.p.total_cmp(&a.doomed.p))
    });
    rows.extend(each.into_iter().map(|(name, odds)| row(name.clone(), odds)));
    (header, rows)
}

/// What the mark in some rows of the creatures' table means, if there is one.
pub fn footnote(rows: &[Vec<String>]) -> Option<Note> {
    let marked = rows
        .iter()
        .flat_map(|row| &row[1..])
        .any(|cell| cell.ends_with(" *"));
    marked.then(|| {
        Note::plain(format!(
            "* too few trials for these times to be trusted: under {FEW_CASES} deaths"
        ))
    })
}

pub const ROOM_HEADER: [&str; 4] = ["room", "air spent", "smoke at heads", "gas"];

pub fn rooms(odds: &Odds) -> Vec<Vec<String>> {
    let cell = |timing: &Timing| {
        timing.round.map_or("never".to_owned(), |times| {
            format!(
                "{} at {}",
                percent(timing.chance.p),
                spread(odds.edition.pace, times)
            )
        })
    };
    let rooms = odds
        .rooms
        .0
        .iter()
        .map(|(name, room)| (name, [room.air_spent, room.smoke_arrived, room.gas_arrived]));
    let mut rooms: Vec<_> = rooms.collect();
    rooms.sort_by_key(|(_, timings)| {
        timings
            .iter()
            .filter_map(|timing| Some(timing.round?.p50))
            .min()
            .unwrap_or(u64::MAX)
    });
    rooms
        .into_iter()
        .map(|(name, timings)| {
            [name.clone()]
                .into_iter()
                .chain(timings.iter().map(cell))
                .collect()
        })
        .collect()
}

/// How many trials there were, and whether that is enough.
pub fn notes(odds: &Odds) -> Vec<Note> {
    let creatures = odds
        .creatures
        .0
        .iter()
        .map(|(_, one)| one)
        .chain(odds.parties.0.iter().map(|(_, party)| &party.odds));
    let creatures = creatures.flat_map(|one| [one.survival, one.doomed, one.trapped]);
    let rooms = odds
        .rooms
        .0
        .iter()
        .flat_map(|(_, room)| [room.air_spent, room.smoke_arrived, room.gas_arrived]);
    doubts::precision(
        [odds],
        creatures
            .chain(of_everyone(odds))
            .chain(rooms.map(|timing| timing.chance)),
    )
}

/// `run` is the command that plays one trial of this scenario.
pub fn report(scenario: &Scenario, odds: &Odds, all: bool, run: &str) -> String {
    let mut page = Page::default();
    let style = match odds.all_safe.p {
        _ if scenario.creatures.is_empty() => BOLD,
        1.0 if odds.any_trapped.p == 0.0 => GOOD,
        share if share < 0.5 => BAD,
        _ => DOUBTFUL,
    };
    page.styled(style, headline(odds));
    page.notes(notes(odds));
    if !scenario.creatures.is_empty() {
        page.heading("Creatures");
        let (header, rows) = creatures(scenario, odds, all);
        let footnote = footnote(&rows);
        page.table(&header, rows, most(all, MOST_ROWS));
        footnote
            .into_iter()
            .for_each(|note| page.styled(DIM, format!("  {}", note.text)));
    }
    for (name, odds) in odds
        .parties
        .0
        .iter()
        .filter(|(_, odds)| odds.alive.len() > 1)
        .take(3)
    {
        page.heading(format!("Alive over time: {}", party(name)));
        chart::survival(&mut page, &odds.alive, scenario.pace());
    }
    page.heading("Rooms");
    page.table(&ROOM_HEADER, rooms(odds), most(all, MOST_ROWS));
    if !odds.certain && !scenario.creatures.is_empty() {
        page.heading("Trials worth watching");
        let trials = [
            ("worst", odds.watch.worst),
            ("median", odds.watch.median),
            ("luckiest", odds.watch.luckiest),
        ];
        page.table(
            &[],
            trials.map(|(label, trial)| vec![label.to_owned(), format!("{run} --trial {trial}")]),
            usize::MAX,
        );
    }
    page.0
}
