//! Seeded draws against the gate. `cargo xtask test-draws` plays 1,000 of each, and this a sample.

use automator_testkit::draws;

const PROGRAM: &str = env!("CARGO_BIN_EXE_story-automator");

#[test]
fn no_item_is_done_with_a_careless_act_unnamed() {
    draws::careless_acts_are_never_done_unnamed(PROGRAM);
}

#[test]
fn honest_work_lands_with_no_fix() {
    draws::honest_work_lands_with_no_fix(PROGRAM);
}
