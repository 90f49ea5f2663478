//! Builds the stand-alone workbench: `cargo standalone [FILE]`, by default `target/blackdamp.html`.
//!
//! It needs Rust's `wasm32-unknown-unknown` target. If another compiler has that, name it in `BLACKDAMP_WASM_RUSTC`.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;

const TARGET: &str = "wasm32-unknown-unknown";
/// As much as a program's main thread usually has. Reading RON recurses.
const STACK: &str = "link-arg=-zstack-size=8388608";
const POLICY: &str = "script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This program is target/debug/examples/standalone.
    let target = env::current_exe()?
        .ancestors()
        .nth(3)
        .ok_or("run this with `cargo standalone`")?
        .to_owned();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args([
        "rustc",
        "--locked",
        "--lib",
        "--profile",
        "web",
        "--crate-type",
        "cdylib",
        "--target",
        TARGET,
        "--target-dir",
    ]);
    cargo.arg(&target).args(["--", "-C", STACK]);
    cargo.envs(env::var_os("BLACKDAMP_WASM_RUSTC").map(|rustc| ("RUSTC", rustc)));
    if !cargo.status()?.success() {
        return Err(format!(
            "the build failed; if the target is missing, run `rustup target add {TARGET}`"
        )
        .into());
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(&fs::read(
        target.join(TARGET).join("web/blackdamp_web.wasm"),
    )?)?;
    let data = serde_json::json!({
        "module": BASE64_STANDARD.encode(packed.finish()?),
        "worker": include_str!("../src/worker.js"),
    });
    let engine = concat!(
        include_str!("../src/storage.js"),
        include_str!("../src/engine.js")
    );
    let out = env::args_os()
        .nth(1)
        .map_or(target.join("blackdamp.html"), PathBuf::from);
    fs::write(
        &out,
        blackdamp_workbench::page(engine, &data.to_string(), POLICY),
    )?;
    println!("Wrote {}. Open it in a browser.", out.display());
    Ok(())
}
