//! A workbench that is being served, and requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::Desk;

/// It is killed when dropped, as a closed terminal would kill it.
pub struct Served {
    server: Child,
    pub host: String,
}

impl Drop for Served {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

impl Served {
    pub fn start(desk: &Desk, arguments: &str) -> Self {
        let mut server = desk
            .command(&format!("serve {arguments} --port 0"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let greeting = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            server,
            host: greeting
                .split("//")
                .nth(1)
                .unwrap()
                .trim_end_matches('/')
                .to_owned(),
        }
    }

    /// The headers that its own page sends.
    pub fn headers(&self) -> String {
        format!("Host: {}\r\nContent-Type: application/json", self.host)
    }

    /// The answer to a request, from its status on.
    pub fn ask(&self, start: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        // An HTTP/1.0 answer comes in one piece.
        write!(
            stream,
            "{start} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..].to_owned()
    }

    fn json(&self, start: &str, body: &str) -> Value {
        serde_json::from_str(
            self.ask(start, &self.headers(), body)
                .split_once("\r\n\r\n")
                .unwrap()
                .1,
        )
        .unwrap()
    }

    pub fn state(&self) -> Value {
        self.json("GET /state", "")
    }

    pub fn act(&self, request: Value) -> Value {
        self.json("POST /act", &request.to_string())
    }

    pub fn advance(&self, by: &str) -> Value {
        self.act(json!({"advance": {"by": by, "own_dice": false}}))
    }
}

/// The time that a state of the workbench shows.
#[track_caller]
pub fn time_of(state: &Value) -> u64 {
    assert!(state["error"].is_null(), "{}", state["error"]);
    state["page"]["plays"][0]["frames"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()["round"]
        .as_u64()
        .unwrap()
}
