//! Results go to standard output; progress and complaints go to standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use blackdamp_report::text::problems;
use blackdamp_scenario::{Diagnostic, Problems};
use blackdamp_study::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::Result;

/// A reader that stops early changes nothing about the answer, so the exit status still gives it.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Prints text, with its colours only on a terminal.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    written(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    written(
        serde_json::to_writer(&mut out, value)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out))
            .and_then(|()| out.flush()),
    )
}

/// Prints `value` as JSON if that was asked for, and otherwise `text`.
pub fn answer(
    json: bool,
    value: &impl serde::Serialize,
    text: impl FnOnce() -> String,
) -> Result<()> {
    if json {
        print_json(value)
    } else {
        print(&text())
    }
}

/// Says each of some things on standard error, unless it has been said already.
pub fn remark_once(remarks: Vec<String>) {
    static SAID: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());
    for remark in remarks {
        if let Some(mut said) = SAID.lock().ok().filter(|said| !said.contains(&remark)) {
            drop(writeln!(anstream::stderr(), "note: {remark}"));
            said.push(remark);
        }
    }
}

pub fn complain(found: &Problems) {
    // With standard error gone there is nowhere left to say so.
    drop(anstream::stderr().write_all(problems::render(found, true).as_bytes()));
}

/// Does `work` with a progress bar, if it takes long enough to need one and there is a terminal to show it.
pub fn with_progress<T>(progress: &Progress, unit: &str, work: impl FnOnce() -> T) -> T {
    let update = |bar: &ProgressBar| {
        let done = progress.done.load(Relaxed);
        bar.set_length(progress.total.load(Relaxed).max(done));
        bar.set_position(done);
    };
    showing(
        &format!("{{bar:40}} {{human_pos}} {unit}, {{elapsed}}"),
        update,
        work,
    )
}

/// The same for work that cannot be counted. It shows what is being done, and for how long.
pub fn while_busy<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    showing(
        &format!("{{spinner}} {doing}, {{elapsed}}"),
        ProgressBar::tick,
        work,
    )
}

fn showing<T>(template: &str, update: impl Fn(&ProgressBar) + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let style = ProgressStyle::with_template(template).expect("the template is fixed");
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::no_length().with_style(style);
            while waiting.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout)
            {
                update(&bar);
            }
            bar.finish_and_clear();
        });
        let _finished = finished;
        work()
    })
}
