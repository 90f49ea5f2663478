//! The HTML report's size, and what the workbench's server refuses. `browser/` drives the pages themselves.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use crate::support::generate::{Draw, Plan};
use crate::support::*;

#[test]
fn five_hundred_rooms_for_thirty_days_stay_under_5_mb_with_every_event() {
    let mut plan = Plan { duration: 43_200, ..Plan::grid(500, &mut Draw::new(2)) };
    plan.events.push(r#"(every: "1 day", action: Release(room: "r250", gas: "chlorine", strength: 30))"#.into());
    let desk = Desk::with(&[("s.ron", &plan.text())]);
    let run = Played(desk.json("run s.ron --html out.html"));
    let page = desk.read("out.html");
    let data: serde_json::Value =
        serde_json::from_str(page.split("id=\"data\">").nth(1).unwrap().split("</script>").next().unwrap()).unwrap();
    let lines = data["plays"][0]["lines"].as_array().unwrap();
    let is_told = |event: &serde_json::Value| {
        let mut same = lines.iter().filter(|line| line["round"] == event["round"] && line["kind"] == event["kind"]);
        same.any(|line| line["text"].as_str().unwrap().contains(event["subject"].as_str().unwrap()))
    };
    assert!(
        page.len() < 5_000_000 && run.events().len() > 500 && run.events().iter().all(is_told),
        "{} bytes",
        page.len()
    );
}

#[test]
fn the_workbench_refuses_strangers_files_and_nonsense() {
    let text = format!("(duration: 9, rooms: [{CUBE}])");
    let desk = Desk::with(&[("s.ron", &text), ("t.ron", &text), ("t.game.ron", "my notes")]);
    desk.refuses("serve t.ron --port 0", &["t.game.ron"]);
    let mut server = desk.command("serve s.ron --port 0").stdout(Stdio::piped()).spawn().unwrap();
    let greeting = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let host = greeting.split("//").nth(1).unwrap().trim_end_matches('/');
    let ask = |start: &str, headers: &str, body: &str| {
        let (mut stream, mut answer) = (std::net::TcpStream::connect(host).unwrap(), String::new());
        write!(
            stream,
            "{start} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..].to_owned()
    };
    let (ours, advance) = (
        format!("Host: {host}\r\nContent-Type: application/json"),
        r#"{"advance": {"by": "round", "own_dice": false}}"#,
    );
    let answers = [
        (ask("GET /", &ours, ""), "200"),
        (ask("GET /state", "Host: elsewhere.example", ""), "403"),
        (ask("POST /act", &format!("{ours}\r\nOrigin: http://elsewhere.example"), advance), "403"),
        (ask("GET /state", &format!("{ours}\r\nSec-Fetch-Site: cross-site"), ""), "403"),
        (ask("POST /act", &format!("Host: {host}\r\nContent-Type: text/plain"), advance), "415"),
        (ask("GET /s.ron", &ours, ""), "404"),
        (ask("POST /act", &ours, "{"), "400"),
        (ask("POST /act", &ours, &" ".repeat(20_000)), "413"),
    ];
    let unknown = ask("POST /act", &ours, r#"{"action": "Open(vent: \"no such\")"}"#);
    server.kill().unwrap();
    server.wait().unwrap();
    answers.iter().for_each(|(answer, status)| assert!(answer.starts_with(status), "{answer}"));
    assert!(
        unknown.contains("no vent named") && !desk.path("s.game.ron").exists() && desk.read("t.game.ron") == "my notes"
    );
}
