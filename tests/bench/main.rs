//! Times each command as a user runs it, whole process, and prints the table in docs/performance.md.
//!
//!     cargo bench                 everything
//!     cargo bench -- odds         the rows with this word in them
//!
//! BLACKDAMP_SEED chooses other dungeons.

#[path = "../support/generate.rs"]
mod generate;
mod inputs;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROWS: &[(&str, &str)] = &[
    ("run: 10 rooms, a day", "run grid10.ron --json"),
    ("run: a sealed room, 100 years", "run century.ron"),
    ("run: 1,000 rooms, a day", "run grid1000.ron --json"),
    ("run: 10,000 rooms, a day", "run grid10000.ron --json"),
    ("run: 100,000 rooms, a day", "run grid100000.ron --json"),
    ("run: 10,000 rooms, one door opens", "run door.ron --json"),
    ("run: 10,000 creatures in 1,000 rooms, with gas and odours", "run fireless.ron"),
    ("run: the same, fleeing 20 fires", "run crowd1000.ron"),
    ("run: the same, a tenth the size", "run crowd100.ron"),
    ("run: 100 rooms flooding", "run flood100.ron"),
    ("run: 1,000 rooms flooding", "run flood1000.ron"),
    ("run: 10,000 events", "run events10000.ron --json"),
    ("run: 100,000 events", "run events100000.ron --json"),
    ("run --csv: 1,000 rooms", "run grid1000.ron --csv out.csv"),
    ("run --html: 1,000 rooms", "run grid1000.ron --html out.html"),
    ("run --every-round: 100,000 rounds of a sealed room", "run century.ron --set duration=100000 --every-round"),
    ("errors: 10,000 rooms, each wrong", "run wrong.ron"),
    ("check: 100 rooms", "check party.ron"),
    ("check: 10,000 rooms", "check grid10000.ron"),
    ("air: a party and a torch", "air --room 20x20x10 --with 4human,dwarf,torch"),
    ("roll", "roll thunderstorm"),
    ("odds: quiet, 10,000 trials, 1 thread", "odds quiet.ron --trials 10000 --threads 1"),
    ("odds: quiet, 100,000 trials, 1 thread", "odds quiet.ron --trials 100000 --threads 1"),
    ("odds: quiet, 100,000 trials, 2 threads", "odds quiet.ron --trials 100000 --threads 2"),
    ("whatif: dig or wait", "whatif {root}/scenarios/dig-or-wait.ron"),
    ("whatif --cave-in each: 100 rooms, a party with a torch", "whatif party.ron --cave-in each --at 1h --rubble 4d10"),
    (
        "sweep: 20 by 20 points",
        "sweep {root}/scenarios/chlorine-trap.ron --over flue.cfm=0..400:20 --over Vault.height=8..27:20",
    ),
    ("tune: one field", "tune {root}/scenarios/chlorine-trap.ron"),
    ("tune: the hold's eight fields", "tune {root}/designs/dwarven-hold.ron"),
    ("batch --record: 1,000 small scenarios", "batch small --record recordings"),
    ("replay: those 1,000", "replay recordings"),
    ("batch: 1,000 whose goals each need 400 trials", "batch dicey"),
    ("import: donjon, 3,600 cells", "import map.txt --out out.ron"),
    ("import: 50 MB Universal VTT", "import map.dd2vtt --out out.ron"),
];

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_blackdamp"));
    let words = line.split(' ').map(|word| word.replace("{root}", concat!(env!("CARGO_MANIFEST_DIR"), "/../..")));
    command.args(words).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The best of up to five runs, and the peak memory of one more where Linux gives it.
fn time(folder: &Path, line: &str) -> (Duration, Option<u64>) {
    let (mut child, mut peak_kb, mut times) = (command(folder, line).spawn().unwrap(), None, Vec::new());
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak_kb =
            peak_kb.max(status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse().ok()));
        std::thread::sleep(Duration::from_micros(300));
    }
    while times.len() < 5 && times.iter().sum::<Duration>() < Duration::from_secs(2) {
        let start = Instant::now();
        let status = command(folder, line).status().unwrap();
        times.push(start.elapsed());
        assert_eq!(status.success(), !line.contains("wrong"), "{line}");
    }
    (times.into_iter().min().unwrap(), peak_kb)
}

/// The slowest of a dozen clicks on the workbench, and of the odds that follow them.
fn workbench(folder: &Path) -> [Duration; 2] {
    let mut server = command(folder, "serve party.ron --port 0").stdout(Stdio::piped()).spawn().unwrap();
    let greeting = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let host = greeting.split("//").nth(1).unwrap().trim_end_matches('/');
    let ask = |request: &str, body: &str| {
        let (start, mut stream, mut answer) =
            (Instant::now(), std::net::TcpStream::connect(host).unwrap(), String::new());
        let headers = format!(
            "Host: {host}\r\nContent-Type: application/json\r\nConnection: close\r\nContent-Length: {}",
            body.len()
        );
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 200") && !answer.contains("\"error\":\""), "{answer}");
        start.elapsed()
    };
    let clicks = (0..12).map(|click| match click % 3 {
        0 => format!(r#"{{"action": "CaveIn(target: \"v{}\")"}}"#, click * 7),
        _ => r#"{"advance": {"by": "hour", "own_dice": false}}"#.to_owned(),
    });
    let slowest = clicks.fold([Duration::ZERO; 2], |[click, odds], body| {
        [click.max(ask("POST /act", &body)), odds.max(ask("GET /odds", ""))]
    });
    server.kill().unwrap();
    server.wait().unwrap();
    slowest
}

fn main() {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let folder = tempfile::tempdir().unwrap();
    inputs::write_all(folder.path(), std::env::var("BLACKDAMP_SEED").map_or(0, |seed| seed.parse().unwrap()));
    let row = |name: &str, time: Duration, peak_kb: Option<u64>| {
        let places = if time < Duration::from_millis(20) { 1 } else { 0 };
        println!(
            "| {name} | {:.places$} | {} |",
            time.as_secs_f64() * 1000.0,
            peak_kb.map_or(String::new(), |kb| (kb / 1024).to_string())
        );
    };
    println!("| Command | ms | Peak MB |\n|---|--:|--:|");
    for (name, line) in ROWS.iter().filter(|row| row.0.contains(&word)) {
        let (time, peak_kb) = time(folder.path(), line);
        row(name, time, peak_kb);
    }
    if "serve".contains(&word) {
        let names = ["serve: slowest click, 100 rooms", "serve: slowest odds after a click"];
        names.into_iter().zip(workbench(folder.path())).for_each(|(name, time)| row(name, time, None));
    }
}
