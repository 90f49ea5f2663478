//! A dungeon's air, fires and creatures as a `bevy_ecs` world.
//!
//! [`Simulation`] runs a scenario and skips its quiet rounds:
//!
//! ```
//! use blackdamp_sim::{Options, Simulation, What, scenario::Scenario};
//!
//! let scenario = Scenario::from_ron(
//!     r#"Scenario(duration: "2 days", rooms: [(name: "Cell", size: (10, 10, 10))],
//!                 creatures: [(name: "Prisoner", room: "Cell")])"#,
//! )?;
//! let mut simulation = Simulation::new(scenario.into(), Options::default());
//! simulation.run(0)?;
//! let spent = simulation.events().iter().find(|event| event.what == What::AirSpent).unwrap();
//! assert_eq!(spent.round, 1440);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A game with a `World` of its own calls [`install`] and [`spawn`], then runs the [`Round`] schedule. It can add
//! systems between the [`Phase`]s; see `examples/game.rs`. This crate writes no prose and touches no files.

mod agenda;
pub mod air;
mod chronicle;
mod coast;
pub mod creature;
mod dungeon;
mod event;
pub mod fire;
pub mod gas;
mod hazard;
mod influence;
mod luck;
mod needs;
mod paths;
mod schedule;
mod simulation;
pub mod smoke;
mod snapshot;
mod spawn;
pub mod water;

pub use bevy_ecs;
pub use blackdamp_scenario as scenario;
pub use blackdamp_scenario::{Rule, stable_hash};
pub use chronicle::{Chronicle, Fault};
pub use dungeon::Dungeon;
pub use event::{Cause, Detail, Event, Snuffed, Subject, What};
pub use influence::Rolled;
pub use luck::Luck;
pub use schedule::{Phase, Round, install};
pub use simulation::{Extremes, Options, Simulation};
pub use snapshot::{CreatureState, RoomState, Snapshot, VentStatus, ways_out};
pub use spawn::spawn;

/// Every threshold is given this much room, so that rounding never moves a result by a round.
pub const SLACK: f64 = 1e-9;
