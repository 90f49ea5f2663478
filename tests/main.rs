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
mod skipping;
mod stored;
mod support;
mod tune;
mod verdicts;
#[test]
#[ignore]
fn dump() {
    for seed in 0..1000 {
        std::fs::write(
            format!("/tmp/ev/{seed}.ron"),
            support::eventful::eventful(seed, false).text(),
        )
        .unwrap();
        std::fs::write(
            format!("/tmp/ev/x{seed}.ron"),
            support::eventful::eventful(seed, true).text(),
        )
        .unwrap();
        let d = || support::generate::Draw::new(seed);
        std::fs::write(
            format!("/tmp/ev/c{seed}.ron"),
            support::cave::Cave::closed(&mut d()).plan.text(),
        )
        .unwrap();
        std::fs::write(
            format!("/tmp/ev/o{seed}.ron"),
            support::cave::Cave::open(&mut d()).plan.text(),
        )
        .unwrap();
        std::fs::write(
            format!("/tmp/ev/l{seed}.ron"),
            support::cave::Cave::lived_in(seed).plan.text(),
        )
        .unwrap();
        std::fs::write(
            format!("/tmp/ev/w{seed}.ron"),
            support::eventful::with_warren(seed).text(),
        )
        .unwrap();
    }
}
mod world;
