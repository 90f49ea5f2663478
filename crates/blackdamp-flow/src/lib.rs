//! The numbers behind blackdamp: air flowing through a network of well-mixed volumes.
//!
//! This crate knows nothing of games or of the ECS. Nodes are indices, volumes are in cubic feet, flows in cubic
//! feet a minute, and a step is one minute.

mod clearing;
pub mod draught;
mod factors;
pub mod flood;
mod forecast;
pub mod graph;
mod lanes;
mod laplace;
mod laplacian;
mod leap;
pub mod level;
mod matrix;
mod medium;
mod memo;
mod propagator;
pub mod push;
mod rates;
mod recent;
mod series;
mod shape;
pub mod steady;
mod stepper;
mod tracer;
mod transport;
mod watch;

pub use clearing::clearing_times;
pub use factors::Factors;
pub use medium::Medium;
pub use rates::Rates;
pub use transport::Transport;
