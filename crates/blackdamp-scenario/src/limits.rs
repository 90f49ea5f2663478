//! The stated limits on input. Each is checked before any work that grows with it.

pub const FILE_BYTES: u64 = 64 << 20;
/// Files in one scenario, counting its includes.
pub const FILES: usize = 1_000;
pub const ROOMS: usize = 250_000;
pub const CREATURES: usize = 250_000;
pub const FIRES: usize = 250_000;
/// Different gases in one scenario.
pub const GASES: usize = 64;
/// A hundred years.
pub const ROUNDS: u64 = 36_525 * 1_440;
pub const DICE: u64 = 1_000;
pub const NESTING: usize = 64;
/// The size of any number, so that products of a few of them stay finite and whole numbers stay exact.
pub const MAGNITUDE: f64 = 1e9;
/// Lengths in feet.
pub const LENGTH_FT: (f64, f64) = (0.001, 1e6);
/// Problems reported in one pass.
pub const PROBLEMS: usize = 50;
