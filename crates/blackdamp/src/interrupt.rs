//! Ctrl-C. It stops a study so that it can report what it has, and never leaves a file half written.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Once, OnceLock, RwLock};

use blackdamp_study::Progress;

/// The exit status that shells expect of a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static STUDY: OnceLock<Arc<Progress>> = OnceLock::new();
static QUITTING: AtomicBool = AtomicBool::new(false);
/// Each write holds this for reading, so that the handler can wait for all of them.
static WRITES: RwLock<()> = RwLock::new(());

fn listen() {
    static HANDLER: Once = Once::new();
    let handler = || {
        if STUDY
            .get()
            .is_none_or(|progress| progress.stop.swap(true, Relaxed))
        {
            QUITTING.store(true, Relaxed);
            let _no_writes = WRITES.write();
            std::process::exit(INTERRUPTED);
        }
    };
    HANDLER.call_once(|| {
        if let Err(error) = ctrlc::set_handler(handler) {
            tracing::warn!(%error, "Ctrl-C will quit at once");
        }
    });
}

/// Makes the first Ctrl-C stop this study, and the second quit.
pub fn stops(progress: &Arc<Progress>) {
    STUDY.get_or_init(|| progress.clone());
    listen();
}

/// Does `write`, holding off Ctrl-C until it has finished or has cleared up after failing.
pub fn held_off<T>(write: impl FnOnce() -> T) -> T {
    listen();
    let writing = WRITES.read();
    let result = write();
    drop(writing);
    while QUITTING.load(Relaxed) {
        // The handler is about to end the program, and nothing more should be said or started.
        std::thread::park();
    }
    result
}

/// A writer that fails once Ctrl-C has been pressed, so that a long write gives up soon.
pub struct Interruptible<W>(pub W);

impl<W: io::Write> io::Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if QUITTING.load(Relaxed) {
            Err(io::Error::other("interrupted"))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
