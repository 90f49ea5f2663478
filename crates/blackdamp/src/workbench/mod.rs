//! The workbench's server. It answers only its own page, and serves nothing from disk.

mod table;

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use blackdamp_report::{html, text};
use blackdamp_study::{Effort, Progress, Study};
use tiny_http::{Header, Method, Request, Response, Server};

pub use table::Table;

const MOST_BODY_BYTES: usize = 16 << 10;
/// The odds are given when they are this close, or when this long has passed.
const ODDS: (Effort, Duration) = (Effort::Within(0.015), Duration::from_millis(600));

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

fn respond(request: Request, status: u16, kind: &str, body: String) {
    let headers = [
        ("Content-Type", kind),
        ("Cache-Control", "no-store"),
        ("X-Frame-Options", "DENY"),
        ("X-Content-Type-Options", "nosniff"),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    // A page that has gone away needs no answer.
    drop(request.respond(headers.fold(Response::from_string(body).with_status_code(status), Response::with_header)));
}

fn json(request: Request, value: &impl serde::Serialize) {
    respond(request, 200, "application/json", serde_json::to_string(value).expect("an answer can be written"));
}

fn refuse(request: Request, status: u16, why: &str) {
    respond(request, status, "text/plain; charset=utf-8", format!("{why}\n"));
}

/// Whether a request names this server as its host, which defeats DNS rebinding, and comes from no other site.
fn is_ours(request: &Request, port: u16) -> bool {
    let host = header(request, "Host")
        .filter(|host| ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}")));
    let same_origin =
        |host: &str| header(request, "Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
    host.is_some_and(same_origin)
        && header(request, "Sec-Fetch-Site").is_none_or(|site| ["same-origin", "none"].contains(&site))
}

pub fn serve(server: &Server, port: u16, mut table: Table) {
    let mut odds = Arc::<Progress>::default();
    for mut request in server.incoming_requests() {
        match (request.method(), request.url()) {
            _ if !is_ours(&request, port) => refuse(request, 403, "The workbench answers only its own page."),
            (Method::Get, "/") => respond(request, 200, "text/html; charset=utf-8", html::workbench()),
            (Method::Get, "/version") => json(request, &table.version()),
            (Method::Get, "/state") => json(request, &table.sitting(None)),
            (Method::Get, "/odds") => {
                std::mem::take(&mut odds).stop.store(true, Relaxed);
                match table.load() {
                    Ok((study, scenario)) => answer_odds(request, Study { progress: odds.clone(), ..study }, scenario),
                    Err(_) => json(request, &""),
                }
            }
            (Method::Post, "/act") if request.body_length().is_none_or(|bytes| bytes > MOST_BODY_BYTES) => {
                refuse(request, 413, "A request must state its length, of at most 16 KB.");
            }
            (Method::Post, "/act") if header(&request, "Content-Type") != Some("application/json") => {
                refuse(request, 415, "Send JSON.")
            }
            (Method::Post, "/act") => match serde_json::from_reader(request.as_reader().take(MOST_BODY_BYTES as u64)) {
                Ok(wish) => {
                    odds.stop.store(true, Relaxed);
                    let refused = table.grant(wish).err().map(crate::failure::Failure::problems);
                    json(request, &table.sitting(refused));
                }
                Err(error) => refuse(request, 400, &format!("That is not a request that the workbench knows: {error}")),
            },
            _ => refuse(request, 404, "There is nothing here."),
        }
    }
}

/// Works out the odds on another thread, so that the next click does not wait for them.
fn answer_odds(request: Request, study: Study, scenario: Arc<blackdamp_scenario::Scenario>) {
    let progress = study.progress.clone();
    std::thread::spawn(move || {
        std::thread::sleep(ODDS.1);
        progress.stop.store(true, Relaxed);
    });
    std::thread::spawn(move || {
        let words = match study.odds_from_here(scenario, ODDS.0) {
            Ok(odds) => text::odds::from_here(&odds),
            Err(error) => error.to_string(),
        };
        json(request, &words);
    });
}
