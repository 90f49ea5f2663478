//! Times each command as a user runs it, whole process, and prints the table in docs/performance.md.
//!
//!     cargo bench                              everything
//!     cargo bench --bench commands -- odds     the rows with this word in them
//!
//! BLACKDAMP_SEED chooses other dungeons.

#[path = "../support/generate.rs"]
mod generate;
mod inputs;
mod rows;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rows::{ROWS, Row};

/// The fewest and the most runs of which the best is taken.
const RUNS: (usize, usize) = (4, 20);

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_blackdamp"));
    let words = line
        .split(' ')
        .map(|word| word.replace("{root}", concat!(env!("CARGO_MANIFEST_DIR"), "/../..")));
    command
        .args(words)
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// The best of several runs, and the peak memory of one more where Linux gives it.
fn time(folder: &Path, line: &str) -> (Duration, Option<u64>) {
    let (mut child, mut peak_kb, mut times) =
        (command(folder, line).spawn().unwrap(), None, Vec::new());
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak_kb = peak_kb.max(
            status
                .split("VmHWM:")
                .nth(1)
                .and_then(|rest| rest.split_whitespace().next()?.parse().ok()),
        );
        std::thread::sleep(Duration::from_micros(300));
    }
    while times.len() < RUNS.0
        || (times.len() < RUNS.1 && times.iter().sum::<Duration>() < Duration::from_secs(1))
    {
        let start = Instant::now();
        let status = command(folder, line).status().unwrap();
        times.push(start.elapsed());
        assert_eq!(status.success(), !line.contains("wrong"), "{line}");
    }
    (times.into_iter().min().unwrap(), peak_kb)
}

/// One round of the `Round` schedule in a game's own world, on average over a day.
fn library_round(text: &str) -> Duration {
    let mut world = bevy_ecs::world::World::new();
    blackdamp_sim::install(
        &mut world,
        blackdamp_scenario::Scenario::from_ron(text).unwrap().into(),
    );
    let (rounds, start) = (blackdamp_sim::spawn(&mut world, 0, 0), Instant::now());
    (0..rounds).for_each(|_| world.run_schedule(blackdamp_sim::Round));
    start.elapsed() / rounds as u32
}

fn with_commas(number: u32) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", with_commas(number / 1000), number % 1000)
    }
}

fn print_row(
    name: &str,
    sizes: &[u32],
    times: impl IntoIterator<Item = Duration>,
    peak_kb: Option<u64>,
) {
    let shown = |time: Duration| match time.as_secs_f64() * 1000.0 {
        ms @ ..1.0 => format!("{ms:.3}"),
        ms @ ..20.0 => format!("{ms:.1}"),
        ms => with_commas(ms.round() as u32),
    };
    println!(
        "| {} | {} | {} |",
        name.replace(
            '#',
            &sizes
                .iter()
                .copied()
                .map(with_commas)
                .collect::<Vec<_>>()
                .join(" / ")
        ),
        times.into_iter().map(shown).collect::<Vec<_>>().join(" / "),
        peak_kb.map_or(String::new(), |kb| (kb / 1024).to_string())
    );
}

fn main() {
    let word = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    let (folder, seed) = (
        tempfile::tempdir().unwrap(),
        std::env::var("BLACKDAMP_SEED").map_or(0, |seed| seed.parse().unwrap()),
    );
    let folder = folder.path();
    println!("| Command | ms | Peak MB |\n|---|--:|--:|");
    let wanted = |row: &&Row| {
        row.0.contains(&word) || ("replay".contains(&word) && row.2.contains("recordings"))
    };
    for Row(name, sizes, line) in ROWS.iter().filter(wanted) {
        let timed = sizes.iter().map(|size| {
            let line = line.replace('@', &size.to_string());
            inputs::write(folder, line.split(' ').nth(1).unwrap(), seed);
            time(folder, &line)
        });
        let (times, peaks): (Vec<_>, Vec<_>) = timed.unzip();
        print_row(name, sizes, times, peaks.into_iter().max().flatten());
    }
    let party = |rooms: u32| format!("party{rooms}.ron");
    if "library".contains(&word) {
        let sizes = [10, 1000, 10_000];
        let times = sizes.map(|rooms| library_round(&inputs::text(&party(rooms), seed).unwrap()));
        print_row(
            "library: one `Round`, for that party in # rooms",
            &sizes,
            times,
            None,
        );
    }
}
