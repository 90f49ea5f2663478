//! Recordings: all that is needed to run a scenario again, and what happened when it was run.

use std::collections::HashMap;

use blackdamp_scenario::{
    Diagnostic, Edition, KeptOptions, Pace, Problems, Project, Role, Round, Source, from_ron,
};
use blackdamp_sim::{Detail, Options, Simulation};
use serde::{Deserialize, Serialize};

use crate::goals::{Deaths, Judging};
use crate::{Error, GoalResult, Story, Study};

/// The format that this release writes.
pub const FORMAT: u32 = 1;
/// Figures agree within this, as a share of the larger when that is over 1.
const TOLERANCE: f64 = 1e-6;
/// How the name of a goal's figure starts.
const GOAL: &str = "goal: ";
/// Events shown on each side of a difference.
const CONTEXT: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    format: u32,
    pub seed: u64,
    pub trial: u64,
    /// Whether its events include each die.
    pub rolls: bool,
    /// The trials on which its goals were judged, if they were.
    pub goal_trials: Option<u64>,
    pub sources: Vec<Source>,
    runs: Vec<Run>,
    /// The share of trials in which each goal held.
    goals: Vec<(String, f64)>,
    /// Of everything above, to tell an edited recording from a changed simulator.
    checksum: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    variant: Option<String>,
    events: Vec<(Round, String)>,
    figures: Vec<(String, f64)>,
}

/// A figure that is not what it was. `None` is never, or not there.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// The next three, written as one.
    pub figure: String,
    pub variant: Option<String>,
    /// What the figure is about: a creature, room, vent or goal.
    pub subject: String,
    /// Which of its figures it is, such as `dies at`; `goal` for the share of trials in which a goal held.
    pub measure: String,
    pub old: Option<f64>,
    pub new: Option<f64>,
    /// The length of a round, then and now.
    #[serde(skip)]
    pub paces: [Pace; 2],
}

/// How two recordings differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Difference {
    /// The first round whose events differ, if any do.
    pub round: Option<Round>,
    /// The length of that round in the newer recording.
    #[serde(skip)]
    pub pace: Pace,
    pub variant: Option<String>,
    /// The last events on which they agree, and then the next few of each.
    pub before: Vec<(Round, String)>,
    pub old: Vec<(Round, String)>,
    pub new: Vec<(Round, String)>,
    pub changes: Vec<Change>,
}

impl Change {
    fn new(
        (variant, name): (Option<&str>, &str),
        old: Option<f64>,
        new: Option<f64>,
        paces: [Pace; 2],
    ) -> Self {
        let of_goal = name.strip_prefix(GOAL).map(|goal| (goal, "goal"));
        let (subject, measure) = of_goal.or(name.rsplit_once(": ")).unwrap_or((name, ""));
        Self {
            figure: variant.map_or(name.to_owned(), |variant| format!("({variant}) {name}")),
            variant: variant.map(str::to_owned),
            subject: subject.to_owned(),
            measure: measure.to_owned(),
            old,
            new,
            paces,
        }
    }
}

impl Run {
    fn of(simulation: &Simulation, variant: Option<String>) -> Self {
        let (scenario, end) = (simulation.scenario(), simulation.snapshot());
        let line = |event: &blackdamp_sim::Event| {
            let details = event
                .named(scenario)
                .into_iter()
                .skip(3)
                // Which way a die is read follows from the rules, and is no part of what happened.
                .filter(|(field, _)| *field != "under")
                .map(|(field, value)| match value {
                    Detail::Name(name) => format!(", {field} {name}"),
                    Detail::Whole(number) => format!(", {field} {number}"),
                    Detail::Flag(flag) => {
                        flag.map_or(String::new(), |flag| format!(", {field} {flag}"))
                    }
                });
            (
                event.round,
                format!(
                    "{}: {}{}",
                    event.subject.name(scenario),
                    event.what.kind(),
                    details.collect::<String>()
                ),
            )
        };
        let (story, mut figures) = (Story::of(scenario, simulation.events()), Vec::new());
        // Rounding keeps the text short, and is well inside the tolerance.
        let mut add = |name: &str, what: &str, value: Option<f64>| {
            figures.extend(
                value.map(|value| (format!("{name}: {what}"), (value * 1e8).round() / 1e8 + 0.0)),
            );
        };
        let time = |round: Option<Round>| round.map(|round| round as f64);
        add("run", "ends at", time(Some(end.round)));
        for ((spec, fate), state) in scenario
            .creatures
            .iter()
            .zip(&story.fates)
            .zip(&end.creatures)
        {
            add(&spec.name, "falls at", time(fate.fell.map(|fell| fell.0)));
            add(&spec.name, "dies at", time(fate.died.map(|died| died.0)));
            add(&spec.name, "hp", Some(state.hp.into()));
            add(&spec.name, "con", Some(state.con.into()));
        }
        for ((spec, room), state) in scenario.rooms.iter().zip(&story.rooms).zip(&end.rooms) {
            add(
                &spec.name,
                "air spent at",
                time(room.spent.map(|stay| stay.arrived)),
            );
            for (what, stay) in [("smoke", room.smoke), ("gas", room.gas(false))] {
                add(
                    &spec.name,
                    &format!("{what} arrives at"),
                    time(stay.map(|stay| stay.arrived)),
                );
                add(
                    &spec.name,
                    &format!("{what} clears at"),
                    time(stay.and_then(|stay| stay.cleared)),
                );
            }
            add(
                &spec.name,
                "water depth",
                Some(state.water_depth_ft).filter(|&feet| feet > 0.0),
            );
            add(&spec.name, "oxygen", Some(state.oxygen));
            add(&spec.name, "smoke depth", Some(state.smoke_depth_ft));
            scenario
                .gases
                .iter()
                .zip(&state.strengths)
                .for_each(|(gas, &strength)| add(&spec.name, &gas.name, Some(strength)));
        }
        scenario
            .vents
            .iter()
            .zip(&end.vents)
            .for_each(|(spec, state)| add(&spec.name, "cfm", Some(state.cfm)));
        Self {
            variant,
            events: simulation.events().iter().map(line).collect(),
            figures,
        }
    }
}

impl Study {
    /// Records one trial of each of these variants, `None` being the baseline. `goals` are the results of judging the
    /// project's goals, first on `goal_trials` trials, if that was done.
    pub fn record(
        &self,
        project: &Project,
        variants: &[Option<String>],
        trial: u64,
        goal_trials: Option<u64>,
        goals: &[GoalResult],
    ) -> Result<Recording, Error> {
        let run = |variant: &Option<String>| {
            let scenario = variant.as_ref().map_or_else(
                || project.scenario(),
                |name| project.variant(name)?.scenario(),
            )?;
            let variant = variant.as_ref().and(scenario.variant.clone());
            let mut simulation = Simulation::new(scenario.into(), self.options);
            simulation.run(trial)?;
            Ok(Run::of(&simulation, variant))
        };
        let runs = variants.iter().map(run).collect::<Result<_, Error>>()?;
        // Only the file's own name is kept, so that a recording says nothing of where it was made.
        let portable = |source: &Source| {
            let name = source.path.rsplit(['/', '\\']).next().unwrap_or_default();
            Source::new(name, source.role, source.text.replace("\r\n", "\n"))
        };
        let mut recording = Recording {
            format: FORMAT,
            seed: self.options.seed,
            trial,
            rolls: self.options.rolls,
            goal_trials,
            sources: project.sources().map(portable).collect(),
            runs,
            goals: goals
                .iter()
                .map(|goal| (format!("{GOAL}{}", goal.goal), goal.first_stage))
                .collect(),
            checksum: String::new(),
        };
        recording.checksum = recording.digest();
        Ok(recording)
    }

    /// Runs a recording again with `changes` made, and says how it now differs.
    pub fn replay(
        &self,
        old: &Recording,
        changes: &KeptOptions,
    ) -> Result<Option<Difference>, Error> {
        let study = Self {
            options: Options {
                seed: old.seed,
                rolls: old.rolls,
                ..self.options
            },
            ..self.clone()
        };
        let variants: Vec<_> = old.runs.iter().map(|run| run.variant.clone()).collect();
        let mut project = Project::from_sources(old.sources.clone())?;
        project.apply(changes)?;
        let judging = Judging {
            first_trial: 0,
            stages: old.goal_trials.as_slice(),
            horizon: crate::goals::Horizon::AsWritten,
            late_deaths: Deaths::Ignored,
        };
        let goals = if old.goal_trials.is_some() {
            study.judge(&project, judging)?
        } else {
            Vec::new()
        };
        Ok(old.difference(&study.record(
            &project,
            &variants,
            old.trial,
            old.goal_trials,
            &goals,
        )?))
    }
}

impl Recording {
    const HEADER: &str =
        "// A blackdamp recording. `blackdamp replay FILE` runs it again and compares.\n";
    /// Bounds the work that a recording can ask for.
    pub const MOST_GOAL_TRIALS: u64 = 1_000_000;

    pub fn to_text(&self) -> String {
        let layout = ron::ser::PrettyConfig::new()
            .depth_limit(4)
            .escape_strings(false)
            .new_line("\n");
        let options = ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        let body = options
            .to_string_pretty(self, layout)
            .expect("a recording can be written");
        format!("{}Recording{body}\n", Self::HEADER)
    }

    pub fn from_text(path: &str, text: &str) -> Result<Self, Problems> {
        let refuse = |message: String, hint: &str| {
            Problems::from(Diagnostic::new(format!("{path} {message}")).hint(hint))
        };
        // The version is read first and by hand, since a later format may not be readable at all.
        let after = text
            .split_once("Recording(")
            .and_then(|(_, rest)| rest.trim_start().strip_prefix("format:"));
        match after.and_then(|rest| rest.split(',').next()?.trim().parse::<u32>().ok()) {
            Some(FORMAT) => {}
            Some(format) if format > FORMAT => {
                let message = format!(
                    "is in format {format}, which is newer than this blackdamp's format {FORMAT}"
                );
                return Err(refuse(message, "upgrade blackdamp to replay it"));
            }
            _ if Self::HEADER.starts_with(text.get(..Self::HEADER.len()).unwrap_or(text)) => {
                return Err(refuse(
                    "is cut short or damaged: it has no format version".into(),
                    "record it again",
                ));
            }
            _ => {
                return Err(refuse(
                    "is not a recording".into(),
                    "make one with `blackdamp run FILE --record OUT`",
                ));
            }
        }
        let source = Source::new(path, Role::Scenario, text.replace("\r\n", "\n"));
        let recording: Self = from_ron(&source).map_err(|mut problems| {
            let whole = text
                .trim_end()
                .rsplit('\n')
                .nth(1)
                .is_some_and(|line| line.contains("checksum:"))
                && text.trim_end().ends_with(')');
            let fault = if whole {
                "has been edited and can no longer be read"
            } else {
                "is cut short"
            };
            for problem in &mut problems.0 {
                problem.message = format!("this recording {fault}: {}", problem.message);
                problem.hint = Some("restore it, or record it again".into());
            }
            problems
        })?;
        if recording.runs.is_empty()
            || recording
                .goal_trials
                .is_some_and(|count| !(1..=Self::MOST_GOAL_TRIALS).contains(&count))
        {
            return Err(refuse(
                "has been edited: its runs or `goal_trials` are impossible".into(),
                "record it again",
            ));
        }
        Ok(recording)
    }

    fn digest(&self) -> String {
        let Self {
            seed,
            trial,
            rolls,
            goal_trials,
            sources,
            runs,
            goals,
            ..
        } = self;
        let text = serde_json::to_string(&(seed, trial, rolls, goal_trials, sources, runs, goals))
            .expect("it can be written");
        format!("{:016x}", blackdamp_sim::stable_hash(&text))
    }

    /// The text of the scenario file that it was made from.
    pub fn main_text(&self) -> &str {
        self.sources
            .iter()
            .rfind(|source| source.role == Role::Scenario)
            .map_or("", |source| &source.text)
    }

    /// The edition that one of its variants, or else its baseline, was played in.
    pub fn edition(&self, variant: Option<&str>) -> Edition {
        let baseline = Project::from_sources(self.sources.clone()).unwrap_or_default();
        let varied = variant.and_then(|name| baseline.variant(name).ok());
        varied.unwrap_or(baseline).rules().label()
    }

    /// What [`Project::dropped_figures`] says of its house rules.
    pub fn dropped_figures(&self) -> Vec<String> {
        Project::from_sources(self.sources.clone())
            .map_or_else(|_| Vec::new(), |project| project.dropped_figures())
    }

    /// Whether it was changed after it was made.
    pub fn is_edited(&self) -> bool {
        self.checksum != self.digest()
    }

    /// Each figure, by its variant and name.
    fn figures(&self) -> Vec<((Option<&str>, &str), f64)> {
        let of_goals = self
            .goals
            .iter()
            .map(|(name, share)| ((None, name.as_str()), *share));
        let of_runs = self.runs.iter().flat_map(|run| {
            run.figures
                .iter()
                .map(move |(name, value)| ((run.variant.as_deref(), name.as_str()), *value))
        });
        of_goals.chain(of_runs).collect()
    }

    /// How a newer recording differs from this one: events exactly, and figures within a tolerance.
    pub fn difference(&self, new: &Self) -> Option<Difference> {
        let mut difference = Difference::default();
        let mut known_paces = HashMap::new();
        let mut paces = |variant: Option<&str>| {
            let read = || [self, new].map(|recording| recording.edition(variant).pace);
            *known_paces
                .entry(variant.map(str::to_owned))
                .or_insert_with(read)
        };
        let pairs = self
            .runs
            .iter()
            .filter_map(|old| Some((old, new.runs.iter().find(|run| run.variant == old.variant)?)));
        if let Some((old, new)) = pairs
            .into_iter()
            .find(|(old, new)| old.events != new.events)
        {
            let same = old
                .events
                .iter()
                .zip(&new.events)
                .take_while(|(old, new)| old == new)
                .count();
            let next = |run: &Run| {
                run.events[same..]
                    .iter()
                    .take(CONTEXT)
                    .cloned()
                    .collect::<Vec<_>>()
            };
            (difference.old, difference.new) = (next(old), next(new));
            difference.round = difference
                .old
                .iter()
                .chain(&difference.new)
                .map(|event| event.0)
                .min();
            difference.variant.clone_from(&old.variant);
            difference.pace = paces(old.variant.as_deref())[1];
            difference.before = old.events[same.saturating_sub(CONTEXT)..same].to_vec();
        }
        let (old, new) = (self.figures(), new.figures());
        let [in_old, in_new] =
            [&old, &new].map(|figures| figures.iter().copied().collect::<HashMap<_, _>>());
        for (figure, _) in old
            .iter()
            .chain(new.iter().filter(|(name, _)| !in_old.contains_key(name)))
        {
            let (old, new) = (in_old.get(figure).copied(), in_new.get(figure).copied());
            if !old.zip(new).is_some_and(|(old, new)| {
                (old - new).abs() <= TOLERANCE * old.abs().max(new.abs()).max(1.0)
            }) {
                difference
                    .changes
                    .push(Change::new(*figure, old, new, paces(figure.0)));
            }
        }
        (difference.round.is_some() || !difference.changes.is_empty()).then_some(difference)
    }
}
