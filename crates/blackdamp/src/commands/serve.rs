use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;

use blackdamp_report::text::printable;
use blackdamp_scenario::Diagnostic;

use crate::args::Setup;
use crate::failure::Result;
use crate::terminal;
use crate::workbench::{self, Table};

/// Tried first, so that an open page finds the workbench again after a restart.
const USUAL_PORT: u16 = 7413;

#[derive(clap::Args)]
pub struct Args {
    /// The scenario, or a saved game. The game is kept beside the scenario, as NAME.game.ron
    file: PathBuf,
    /// Play this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// The port on 127.0.0.1; 0 takes any that is free [default: 7413, if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result {
    let table = Table::open(&args.file, args.setup.clone(), args.variant.as_ref())?;
    let listen = |port: u16| tiny_http::Server::http((Ipv4Addr::LOCALHOST, port));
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
    table.lock.announce(&address);
    let saved = printable(&table.path().to_string_lossy());
    terminal::print(&format!(
        "The workbench is at {address}\nThe game is saved as it goes in {saved}. Ctrl-C stops.\n"
    ))?;
    workbench::serve(&server, port, table);
    Ok(ExitCode::SUCCESS)
}
