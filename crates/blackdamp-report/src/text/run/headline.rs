//! The verdict of one run.

use std::collections::BTreeMap;

use blackdamp_scenario::{Reaction, Round, Scenario};
use blackdamp_sim::creature::Condition;
use blackdamp_sim::{Cause, Subject, What};
use blackdamp_study::{Fate, Run};

use super::news::{self, Answer};
use super::{between, cast};
use crate::text::timeline::{self, of_cause};
use crate::text::words::{agree, clock, list, number};

/// A doom that is more than this many durations away is not what the scenario was asking about.
const FAR_OFF: Round = 10;

/// A creature, and when and of what it dies.
type Death = (usize, (Round, Cause));

fn deaths(run: &Run, of: fn(&Fate) -> Option<(Round, Cause)>) -> Vec<Death> {
    run.story
        .fates
        .iter()
        .enumerate()
        .filter_map(|(one, fate)| Some((one, of(fate)?)))
        .collect()
}

/// "from smoke between 3h and 4h".
fn how_and_when(deaths: &[Death], by: &str, scenario: &Scenario) -> String {
    let mut causes: Vec<Cause> = deaths.iter().map(|(_, (_, cause))| *cause).collect();
    causes.sort_unstable();
    causes.dedup();
    let causes = list(
        causes
            .into_iter()
            .map(|cause| of_cause(cause, scenario).replacen("from", by, 1)),
        3,
    );
    format!(
        "{causes} {}",
        between(scenario.pace(), deaths.iter().map(|(_, (round, _))| *round))
    )
}

/// The answer: first to the scenario's goals, and then what else changed most.
pub fn headline(run: &Run) -> String {
    let (has_cast, mut parts) = (cast(run).next().is_some(), Vec::new());
    let mut lives = Some(who_lives(run)).filter(|_| has_cast);
    let mut digs = news::digs(run);
    let (mut tells_of_air, mut last) = (false, Vec::new());
    for answer in news::goals(run) {
        match answer {
            Answer::WhoLives => parts.extend(lives.take().into_iter().chain(digs.drain(..))),
            // That all is well somewhere is the answer only if it was the first question.
            Answer::Air {
                text,
                is_news: false,
            } if !parts.is_empty() => last.push(text),
            Answer::Air { text, is_news } => {
                tells_of_air |= is_news;
                parts.push(text);
            }
        }
    }
    let is_fatal = cast(run).any(|one| run.story.fates[one].died.is_some() || is_doomed(run, one));
    parts.extend(lives.take_if(|_| is_fatal));
    let (sudden, slow): (Vec<_>, Vec<_>) =
        news::air(run).into_iter().partition(|news| news.is_sudden);
    let most = if has_cast { 1 } else { 3 };
    let slow_told = if tells_of_air {
        0
    } else {
        most - sudden.len().min(most)
    };
    parts.extend(buried(run).into_iter().chain(digs));
    parts.extend(sudden.into_iter().take(most).map(|news| news.text));
    parts.extend(
        knocked_out(run)
            .or_else(|| afflicted(run))
            .or_else(|| hurt(run))
            .into_iter()
            .chain(sleepers(run))
            .chain(helped(run))
            .chain(coming_out(run)),
    );
    let is_told = |(at, news): &(usize, news::News)| *at < slow_told || news.is_heat;
    parts.extend(
        slow.into_iter()
            .enumerate()
            .filter(is_told)
            .map(|(_, news)| news.text),
    );
    parts.extend(last.into_iter().chain(lives));
    let (poisoned, _) = those(run, |one, _| run.end.creatures[one].poisoned);
    parts.extend(
        (!poisoned.is_empty()).then(|| format!("{} dying of poison.", who_is(run, &poisoned))),
    );
    parts.extend(trapped(run));
    if parts.is_empty() {
        parts.push(format!(
            "The air stays good everywhere for {}.",
            clock(run.scenario.pace(), run.end.round)
        ));
    }
    parts.join(" ")
}

/// Whether a creature has a way out, but has been told to stay.
fn stays_put(run: &Run, one: usize) -> bool {
    let state = &run.end.creatures[one];
    run.scenario.creatures[one].reaction == Reaction::Stay
        && !state.trapped
        && state.condition == Condition::Awake
        && state.poisoned.is_none()
        && !state.is_ailing
}

/// Whether a death after the end is one to warn of: it comes soon, and is not of the creature's own choosing.
pub(super) fn is_doomed(run: &Run, one: usize) -> bool {
    let doom = run.story.fates[one].doomed;
    doom.is_some_and(|(round, _)| round / FAR_OFF <= run.end.round) && !stays_put(run, one)
}

/// Who has no way out at the end.
fn trapped(run: &Run) -> Option<String> {
    let (members, _) = those(run, |one, _| run.end.creatures[one].trapped.then_some(()));
    let is_large = |&one: &usize| run.end.creatures[one].bulk_ft > run.scenario.rules.standing_head;
    let is_crawlway = run.end.vents.iter().any(|vent| vent.crawlway);
    let why = if is_crawlway && members.iter().all(is_large) {
        ": a crawlway is too small"
    } else {
        ""
    };
    (!members.is_empty() && run.scenario.has_exit())
        .then(|| format!("{} still trapped{why}.", who_is(run, &members)))
}

/// Who dies, and who is doomed.
fn who_lives(run: &Run) -> String {
    let (scenario, pace) = (&run.scenario, run.scenario.pace());
    let states: Vec<_> = cast(run).map(|one| &run.end.creatures[one]).collect();
    let (dead, doomed) = (
        deaths(run, |fate| fate.died),
        deaths(run, |fate| fate.doomed),
    );
    let mut parts = Vec::new();
    if !dead.is_empty() {
        let who = match (dead.len(), states.len()) {
            (1, 1) => format!("{} dies", scenario.creatures[dead[0].0].name),
            (1, all) => format!(
                "1 of {} dies: {},",
                number(all as f64),
                scenario.creatures[dead[0].0].name
            ),
            (2, 2) => "Both die".to_owned(),
            (some, all) if some == all => format!("All {} die", number(all as f64)),
            (some, all) => {
                let members: Vec<usize> = dead.iter().map(|death| death.0).collect();
                let who = names(run, &members).map_or(String::new(), |names| format!(": {names},"));
                format!("{} of {} die{who}", number(some as f64), number(all as f64))
            }
        };
        parts.push(format!("{who} {}.", how_and_when(&dead, "from", scenario)));
    }
    let alive = format!("Everyone is alive after {}", clock(pace, run.end.round));
    if !doomed.is_empty() && !doomed.iter().any(|doom| is_doomed(run, doom.0)) {
        let members: Vec<usize> = doomed.iter().map(|doom| doom.0).collect();
        let who = names(run, &members).unwrap_or_else(|| number(members.len() as f64));
        parts.extend(dead.is_empty().then(|| format!("{alive}.")));
        parts.push(format!(
            "Left there for good, {who} would die {}.",
            how_and_when(&doomed, "from", scenario)
        ));
    } else if !doomed.is_empty() {
        let who = match doomed[..] {
            [(one, _)] => format!("{} is", scenario.creatures[one].name),
            [_, _] if states.len() == 2 => "both are".to_owned(),
            _ if doomed.len() == states.len() => format!("all {} are", number(doomed.len() as f64)),
            _ if dead.is_empty() => format!("{} are", number(doomed.len() as f64)),
            _ => format!("{} more are", number(doomed.len() as f64)),
        };
        let lead = if dead.is_empty() {
            format!("{alive}, but ")
        } else {
            String::new()
        };
        parts.push(format!(
            "{lead}{who} doomed to die {} if nothing changes.",
            how_and_when(&doomed, "from", scenario)
        ));
    } else if dead.is_empty() {
        parts.push(format!("{alive}."));
    }
    parts.join(" ")
}

/// The names of some creatures, if they are few enough to list.
fn names(run: &Run, members: &[usize]) -> Option<String> {
    let groups = members
        .chunk_by(|&a, &b| run.scenario.creatures[a].group == run.scenario.creatures[b].group);
    (groups.count() <= 3).then(|| timeline::creatures(&run.scenario, members))
}

/// "Ann is", "Ann and Bob are", "12 are".
fn who_is(run: &Run, members: &[usize]) -> String {
    let (some, all) = (
        number(members.len() as f64),
        number(cast(run).count() as f64),
    );
    let who = names(run, members).unwrap_or_else(|| {
        if some == all {
            format!("All {all}")
        } else {
            format!("{some} of the {all}")
        }
    });
    format!("{who} {}", agree(members.len(), "is", "are"))
}

/// Those of whom something can be told, and what.
fn those<T>(run: &Run, of: impl Fn(usize, &Fate) -> Option<T>) -> (Vec<usize>, Vec<T>) {
    cast(run)
        .filter_map(|one| Some((one, of(one, &run.story.fates[one])?)))
        .unzip()
}

/// Who is buried, and when they are dug out.
fn buried(run: &Run) -> Option<String> {
    let (members, stays) = those(run, |_, fate| fate.buried);
    let pace = run.scenario.pace();
    let freed: Vec<Round> = stays.iter().filter_map(|stay| stay.cleared).collect();
    let end = match freed.len() {
        0 if members.len() == cast(run).count() => "with nobody left to dig".to_owned(),
        0 => "and never dug out".to_owned(),
        some if some == members.len() => format!("and free {}", between(pace, freed)),
        some => format!(
            "and {} {} free {}",
            number(some as f64),
            agree(some, "is", "are"),
            between(pace, freed)
        ),
    };
    let when = between(pace, stays.iter().map(|stay| stay.arrived));
    (!members.is_empty()).then(|| format!("{} buried {when}, {end}.", who_is(run, &members)))
}

/// When sleepers wake, and who sleeps through smoke or gas.
fn sleepers(run: &Run) -> impl Iterator<Item = String> {
    let (woken, rounds) = those(run, |_, fate| fate.woke);
    let woken = (!woken.is_empty()).then(|| {
        format!(
            "{} woken {}.",
            who_is(run, &woken),
            between(run.scenario.pace(), rounds)
        )
    });
    let (asleep, is_fouled) = those(run, |one, _| {
        let state = &run.end.creatures[one];
        let room = run.story.rooms.get(state.place).filter(|_| state.asleep)?;
        Some(room.stings.is_some() || !room.gases.is_empty())
    });
    let why = if is_fouled.contains(&true) {
        ", since nothing that would wake them has got down to where they lie"
    } else {
        ""
    };
    let asleep = (!asleep.is_empty())
        .then(|| format!("{} still asleep at the end{why}.", who_is(run, &asleep)));
    woken.into_iter().chain(asleep)
}

/// Who had a narrow escape: under water, in the arms of another, or flat on the floor.
fn helped(run: &Run) -> impl Iterator<Item = String> {
    let pace = run.scenario.pace();
    let (held, holds) = those(run, |_, fate| fate.held_up.filter(|_| fate.died.is_none()));
    let held = holds.iter().min().map(|&(round, by)| {
        let by = if holds.len() == 1 {
            &run.scenario.creatures[by].name
        } else {
            "others"
        };
        format!(
            "{} held above the water by {by} from {}.",
            who_is(run, &held),
            clock(pace, round)
        )
    });
    let (saved, rounds) = those(run, |_, fate| fate.brought_out);
    let saved = (!saved.is_empty()).then(|| {
        format!(
            "{} dragged clear {}.",
            who_is(run, &saved),
            between(pace, rounds)
        )
    });
    let (low, since) = those(run, |_, fate| {
        fate.lay_down.filter(|_| fate.died.or(fate.fell).is_none())
    });
    let low = since.iter().min().map(|&round| {
        format!(
            "{} breathing only by lying flat under the smoke, from {}.",
            who_is(run, &low),
            clock(pace, round)
        )
    });
    let (under, rounds) = those(run, |_, fate| {
        fate.went_under
            .filter(|_| fate.died.or(fate.fell).is_none())
    });
    let under = rounds.iter().min().map(|&round| {
        format!(
            "{} under water for a time, from {}.",
            who_is(run, &under),
            clock(pace, round)
        )
    });
    under.into_iter().chain(held).chain(saved).chain(low)
}

/// Who is driven into the open, or else from their room, and when.
fn coming_out(run: &Run) -> Option<String> {
    let tell = |how: &str, (members, rounds): (Vec<usize>, Vec<Round>)| {
        let when = between(run.scenario.pace(), rounds);
        let mut causes: Vec<Cause> = members
            .iter()
            .filter_map(|&one| run.end.creatures[one].fled_from)
            .collect();
        causes.sort_unstable();
        causes.dedup();
        let causes = causes.into_iter().map(|cause| match cause {
            Cause::Drowning => "water",
            Cause::Suffocation | Cause::Smothering => "bad air",
            _ => cause.name(&run.scenario),
        });
        let causes = list(causes, 2);
        let by = if causes.is_empty() {
            causes
        } else {
            format!(" by {causes}")
        };
        (!members.is_empty()).then(|| format!("{} driven {how}{by} {when}.", who_is(run, &members)))
    };
    tell("into the open", those(run, |_, fate| fate.came_out)).or_else(|| {
        tell(
            "to another room",
            those(run, |_, fate| fate.fled.filter(|_| fate.died.is_none())),
        )
    })
}

/// The hit points lost by those who live, to whatever took the most.
fn hurt(run: &Run) -> Option<String> {
    let mut losses: BTreeMap<Cause, BTreeMap<usize, u64>> = BTreeMap::new();
    for event in &run.events {
        if let (Subject::Creature(one), What::Hurt { damage, cause }) = (event.subject, event.what)
            && run.story.fates[one].died.is_none()
            && cause != Cause::Wounds
        {
            *losses.entry(cause).or_default().entry(one).or_default() += damage as u64;
        }
    }
    let (cause, lost) = losses
        .into_iter()
        .max_by_key(|(_, lost)| lost.values().sum::<u64>())?;
    let members: Vec<usize> = lost.keys().copied().collect();
    let amount = match (lost.values().min()?, lost.values().max()?) {
        (least, most) if least == most => most.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    Some(format!(
        "{} hurt {}, for {amount} hp{}.",
        who_is(run, &members),
        of_cause(cause, &run.scenario).replacen("from", "by", 1),
        agree(members.len(), "", " each")
    ))
}

/// The first condition that comes on any who live, and whom it comes on.
fn afflicted(run: &Run) -> Option<String> {
    let mut suffered = run
        .events
        .iter()
        .filter_map(|event| match (event.subject, event.what) {
            (Subject::Creature(one), What::Became | What::Afflicted)
                if run.story.fates[one].died.is_none() && run.story.fates[one].buried.is_none() =>
            {
                Some((one, event))
            }
            _ => None,
        });
    let (one, first) = suffered.next()?;
    let alike =
        suffered.filter(|(_, event)| (event.what, &event.text) == (first.what, &first.text));
    let mut members: Vec<usize> = alike.map(|(one, _)| one).chain([one]).collect();
    members.sort_unstable();
    members.dedup();
    let (verb, condition) = (
        if first.what == What::Became {
            ""
        } else {
            "suffering "
        },
        first.text.as_deref()?,
    );
    let at = agree(members.len(), " at", ", the first at");
    Some(format!(
        "{} {verb}{condition}{at} {}.",
        who_is(run, &members),
        clock(run.scenario.pace(), first.round)
    ))
}

/// Who of those who live is struck down, and when they are up again.
fn knocked_out(run: &Run) -> Option<String> {
    let state = |one: usize| &run.end.creatures[one];
    let lives = |one: usize, fate: &Fate| {
        // Those who are up as soon as they are dug out have been told of as buried.
        let is_only_buried = fate
            .buried
            .is_some_and(|stay| stay.cleared == fate.recovered);
        fate.died.or(fate.doomed).is_none() && state(one).poisoned.is_none() && !is_only_buried
    };
    let (members, falls) = those(run, |one, fate| {
        Some((one, fate.fell?)).filter(|_| lives(one, fate))
    });
    if members.is_empty() {
        return None;
    }
    let (up, down): (Vec<usize>, Vec<usize>) = members
        .iter()
        .partition(|&&one| run.story.fates[one].recovered.is_some());
    let end = match down.len() {
        0 => format!(
            "up again {}",
            between(
                run.scenario.pace(),
                up.iter().filter_map(|&one| run.story.fates[one].recovered)
            )
        ),
        _ if up.is_empty() => "still down at the end".to_owned(),
        some => format!(
            "{} {} still down at the end",
            number(some as f64),
            agree(some, "is", "are")
        ),
    };
    Some(format!(
        "{} struck down {}, and {end}.",
        who_is(run, &members),
        how_and_when(&falls, "by", &run.scenario)
    ))
}
