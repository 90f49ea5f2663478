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

    fn json(&self, start: &str, body: Value) -> Value {
        let answer = self.ask(start, &self.headers(), &body.to_string());
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).expect(&answer)
    }

    pub fn request(&self, request: Value) -> Value {
        self.json("POST /act", request)
    }

    pub fn state(&self) -> Value {
        self.request(json!({}))
    }

    pub fn act(&self, act: Value) -> Value {
        self.request(json!({"act": act}))
    }

    pub fn advance(&self, by: &str) -> Value {
        self.act(json!({"advance": by}))
    }

    pub fn set(&self, name: &str, field: &str, value: &str) -> Value {
        self.act(json!({"set": {"name": name, "field": field, "value": value}}))
    }

    /// The last step of the answer to a question.
    pub fn answer(&self, question: Value) -> Value {
        let mut steps = (0..).map(|step| {
            self.json(
                "POST /ask",
                json!(["test", {"question": question, "step": step}]),
            )
        });
        steps.find(|answer| answer["done"] == true).unwrap()
    }
}

/// The state in a reply, which must have refused nothing.
#[track_caller]
pub fn granted(reply: &Value) -> &Value {
    assert!(reply["refused"].is_null(), "{}", reply["refused"]);
    assert!(
        reply["state"]["problems"].is_null(),
        "{}",
        reply["state"]["problems"]
    );
    &reply["state"]
}

/// The time that a reply shows.
#[track_caller]
pub fn time_of(reply: &Value) -> u64 {
    let frames = granted(reply)["page"]["plays"][0]["frames"]
        .as_array()
        .unwrap();
    frames.last().unwrap()["round"].as_u64().unwrap()
}

/// What a reply shows of the present moment, and all that has happened.
pub fn present_of(reply: &Value) -> Value {
    let page = &reply["state"]["page"];
    let mut things = std::collections::BTreeMap::new();
    for frame in page["plays"][0]["frames"].as_array().unwrap() {
        // For each list, the parts of a view that are numbers of sentences.
        for (list, sentences) in [
            ("rooms", 7..9),
            ("creatures", 5..6),
            ("vents", 0..0),
            ("fires", 0..0),
        ] {
            for change in frame[list].as_array().into_iter().flatten() {
                let mut view = change[1].clone();
                for part in sentences.clone().filter(|_| !change[1].is_null()) {
                    view[part] = page["words"][view[part].as_u64().unwrap() as usize].clone();
                }
                things.insert(format!("{list} {}", change[0]), view);
            }
        }
    }
    things.retain(|_, view| !view.is_null());
    json!([
        page["verdict"],
        page["plays"][0]["lines"],
        things,
        reply["state"]["due"]
    ])
}
