//! Tests of the whole product. Each goes through a scenario's text, as a user would.

mod additions;
mod bad_input;
mod batch;
mod cave_ins;
mod caves;
mod commands;
mod doom;
mod editions;
mod games;
mod hazards;
mod import;
mod layers;
mod manual;
mod odds;
mod origins;
mod outputs;
mod pages;
mod properties;
mod rules;
mod sense;
mod skipping;
mod stored;
mod support;
mod tune;
mod verdicts;
mod world;
