//! Tests of the whole product. Each goes through a scenario's text, as a user would.

mod bad_input;
mod batch;
mod commands;
mod hazards;
mod import;
mod manual;
mod odds;
mod pages;
mod properties;
mod rules;
mod skipping;
mod support;
mod tune;
