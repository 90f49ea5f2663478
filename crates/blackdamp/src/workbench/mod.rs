//! The workbench's server. It answers only its own page, and serves nothing from disk.

mod lock;
mod table;

use std::io::Read;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use blackdamp_report::{html, text};
use blackdamp_study::{Effort, Progress, Study};
use tiny_http::{Header, Method, Request, Response, Server};

pub use table::Table;

const MOST_BODY_BYTES: usize = 16 << 10;
/// The odds are given when they are this close, or when this long has passed.
const ODDS: (Effort, Duration) = (Effort::Within(0.015), Duration::from_millis(600));

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name))
        .map(|header| header.value.as_str())
}

fn respond(request: Request, status: u16, kind: &str, body: String) {
    let headers = [
        ("Content-Type", kind),
        ("Cache-Control", "no-store"),
        ("X-Frame-Options", "DENY"),
        ("X-Content-Type-Options", "nosniff"),
    ];
    let headers = headers
        .into_iter()
        .filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    // A page that has gone away needs no answer.
    drop(request.respond(headers.fold(
        Response::from_string(body).with_status_code(status),
        Response::with_header,
    )));
}

fn json(request: Request, value: &impl serde::Serialize) {
    respond(
        request,
        200,
        "application/json",
        serde_json::to_string(value).expect("an answer can be written"),
    );
}

fn refuse(request: Request, status: u16, why: &str) {
    respond(
        request,
        status,
        "text/plain; charset=utf-8",
        format!("{why}\n"),
    );
}

/// Whether a request names this server as its host, which defeats DNS rebinding, and comes from no other site.
fn is_ours(request: &Request, port: u16) -> bool {
    let host = header(request, "Host").filter(|host| {
        ["127.0.0.1", "localhost"]
            .iter()
            .any(|name| *host == format!("{name}:{port}"))
    });
    let same_origin = |host: &str| {
        header(request, "Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
    };
    host.is_some_and(same_origin)
        && header(request, "Sec-Fetch-Site")
            .is_none_or(|site| ["same-origin", "none"].contains(&site))
}

/// What all requests share.
struct Workbench {
    port: u16,
    table: Mutex<Table>,
    /// Of the odds that are being worked out, which any change makes stale.
    odds: Mutex<Arc<Progress>>,
}

/// Answers each request on a thread of its own, so that a slow or stalled one keeps no other waiting.
pub fn serve(server: &Server, port: u16, table: Table) {
    let workbench = Workbench {
        port,
        table: Mutex::new(table),
        odds: Mutex::default(),
    };
    std::thread::scope(|scope| {
        for request in server.incoming_requests() {
            if let Err(error) =
                std::thread::Builder::new().spawn_scoped(scope, || workbench.answer(request))
            {
                tracing::warn!(%error, "a request was dropped");
            }
        }
    });
}

impl Workbench {
    /// Uses the table. Nothing is read from or written to the network meanwhile.
    fn at_table<T>(&self, work: impl FnOnce(&mut Table) -> T) -> T {
        work(&mut self.table.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Stops the odds that are being worked out, and gives the progress for the next.
    fn restart_odds(&self) -> Arc<Progress> {
        let mut odds = self.odds.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *odds).stop.store(true, Relaxed);
        odds.clone()
    }

    fn answer(&self, mut request: Request) {
        match (request.method(), request.url()) {
            _ if !is_ours(&request, self.port) => {
                refuse(request, 403, "The workbench answers only its own page.")
            }
            (Method::Get, "/") => {
                respond(request, 200, "text/html; charset=utf-8", html::workbench())
            }
            (Method::Get, "/version") => json(request, &self.at_table(|table| table.version())),
            (Method::Get, "/state") => json(request, &self.at_table(|table| table.sitting(None))),
            (Method::Get, "/odds") => json(request, &self.odds_from_here()),
            (Method::Post, "/act")
                if request
                    .body_length()
                    .is_none_or(|bytes| bytes > MOST_BODY_BYTES) =>
            {
                refuse(
                    request,
                    413,
                    "A request must state its length, of at most 16 KB.",
                );
            }
            (Method::Post, "/act")
                if header(&request, "Content-Type") != Some("application/json") =>
            {
                refuse(request, 415, "Send JSON.")
            }
            (Method::Post, "/act") => {
                match serde_json::from_reader(request.as_reader().take(MOST_BODY_BYTES as u64)) {
                    Ok(asked) => {
                        self.restart_odds();
                        let sitting = self.at_table(|table| {
                            let refused = table
                                .grant(asked)
                                .err()
                                .map(crate::failure::Failure::problems);
                            table.sitting(refused)
                        });
                        json(request, &sitting);
                    }
                    Err(error) => refuse(
                        request,
                        400,
                        &format!("That is not a request that the workbench knows: {error}"),
                    ),
                }
            }
            _ => refuse(request, 404, "There is nothing here."),
        }
    }

    fn odds_from_here(&self) -> String {
        let progress = self.restart_odds();
        let Ok((study, scenario)) = self.at_table(|table| table.load()) else {
            return String::new();
        };
        let study = Study {
            progress: progress.clone(),
            ..study
        };
        std::thread::spawn(move || {
            std::thread::sleep(ODDS.1);
            progress.stop.store(true, Relaxed);
        });
        study.odds(scenario, ODDS.0).map_or_else(
            |error| error.to_string(),
            |odds| text::odds::from_here(&odds),
        )
    }
}
