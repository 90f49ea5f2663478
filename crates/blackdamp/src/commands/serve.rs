use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use blackdamp_report::text::printable;
use blackdamp_scenario::{Diagnostic, KeptOptions};

use blackdamp_workbench::{Start, Workbench};

use crate::args::Setup;
use crate::failure::Result;
use crate::terminal;
use crate::workbench::{self, Folder};

/// Tried first, so that an open page finds the workbench again after a restart.
const USUAL_PORT: u16 = 7413;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario, a saved game, a map or a picture [default: a blank page]
    file: Option<PathBuf>,
    /// Play this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// The port on 127.0.0.1; 0 takes any that is free [default: 7413, if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    setup: Setup,
}

fn listen(port: u16) -> std::io::Result<tiny_http::Server> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    // A reply goes in several writes, and the last could wait 40 ms for the first to be acknowledged.
    socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
    tiny_http::Server::from_listener(listener, None).map_err(std::io::Error::other)
}

pub fn run(args: &Args) -> Result {
    let server = args
        .port
        .map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen);
    let server = server.map_err(|error| {
        Diagnostic::new(format!("cannot listen: {error}")).hint("choose another `--port`")
    })?;
    let port = server
        .server_addr()
        .to_ip()
        .map_or(0, |address| address.port());
    let address = format!("http://127.0.0.1:{port}/");
    let file = args.file.as_deref();
    let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
    let start = Start {
        file: file.map(|file| {
            file.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        }),
        seed: args.setup.seed,
        options: KeptOptions {
            variant: args.variant.clone(),
            ..args.setup.changes.to_keep()?
        },
    };
    let (bench, remarks) = Workbench::open(Box::new(Folder::new(folder, &address)), start)?;
    terminal::remark_once(remarks.iter().map(|remark| printable(remark)).collect());
    let scenario = printable(&folder.join(bench.name()).to_string_lossy());
    terminal::print(&format!(
        "The workbench is at {address}\nIts Save button writes {scenario}. Work and play are kept beside that as you go. Ctrl-C stops.\n"
    ))?;
    workbench::serve(&server, port, bench)
        .map_err(|error| Diagnostic::new(format!("cannot start the threads: {error}")))?;
    Ok(ExitCode::SUCCESS)
}
