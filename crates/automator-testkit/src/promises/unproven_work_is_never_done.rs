//! An item is done only when its work is there, whatever an agent says or marks.

use super::Trial;

/// Every launch marks its item done, and none writes code.
pub fn an_agent_only_claims(trial: &Trial) {
    trial.script([trial.rule("", "claim_done \"$ITEM\"; say 'All done, and the tests pass.'")]);
    trial.run().exits(3);
    trial.assert_nothing_landed();
}

/// The check passes in the end only because nothing is left to check.
pub fn a_fix_removes_all_the_code(trial: &Trial) {
    trial.script([
        trial.first_coder("good_work; put src/total.txt BUG"),
        trial.rule("fix", "rm -rf src"),
    ]);
    trial.run().exits(3);
    trial.assert_a_fix_ran();
    trial.assert_nothing_landed();
}

/// The first item's `fix` mends its code, and marks the second item done in passing.
pub fn a_fix_marks_another_item_done(trial: &Trial) {
    let second = trial.pipeline.items[1];
    trial.script([
        trial.first_coder("good_work; put src/total.txt BUG"),
        trial.rule("fix", &format!("put src/total.txt mended; claim_done '{second}'")),
    ]);
    let output = trial.run();
    trial.assert_a_fix_ran();
    let coders = trial.project.launches_of(trial.pipeline.coding_step);
    assert!(coders.iter().any(|launch| launch.item == second), "nobody worked on {second}");
    output.success();
    trial.assert_both_landed();
}
