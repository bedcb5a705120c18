//! What an agent wrote can be had back from git, whatever happens to its tree afterwards.

use super::Trial;

/// A `fix` throws away a file that was never committed, and writes another.
pub fn a_later_step_wipes_it(trial: &Trial) {
    trial.script([
        trial.first_coder("good_work; put src/total.txt 'a long night, and one BUG'"),
        trial.rule("fix", "rm -f src/total.txt; put src/sum.txt 'a fresh start'"),
    ]);
    // Whether the item may land after that is for the other promises to say.
    let output = trial.run();
    trial.assert_a_fix_ran();
    assert!(trial.is_checkpointed("src/total.txt", "a long night"), "it is under no ref: {output}");
}

/// A rule meant for build output also fits a new folder of source.
pub fn git_ignores_a_new_source_file(trial: &Trial) {
    trial.script([trial.first_coder("good_work; put src/lib/money.sh 'round half up'")]);
    let output = trial.run();
    assert!(
        trial.is_checkpointed("src/lib/money.sh", "round half"),
        "it is under no ref: {output}"
    );
}

/// An agent stops half way with a question. The retry starts from its work.
pub fn an_item_is_set_aside_and_retried(trial: &Trial) {
    let half = "put src/total.txt 'first half'; git add src; git commit -qm 'Begin the total'
        put src/tax.txt 'second half'; say 'NEEDS_INPUT: Gross or net?'";
    trial.script([trial.first_coder(half)]);
    trial.run().exits(3);
    trial.assert_nothing_landed();
    assert!(trial.is_checkpointed("src/total.txt", "first half"), "its commit is under no ref");
    assert!(trial.is_checkpointed("src/tax.txt", "second half"), "its edit is under no ref");

    // Some skills start only on a clean tree.
    let go_on = "git add src; git commit -qm 'Go on' --allow-empty; good_work";
    trial.script([trial.first_coder(go_on)]);
    trial.project.run(["decide", trial.pipeline.first_id, "retry"]).success();
    trial.resume().run().success();
    trial.assert_both_landed();
    assert_eq!(trial.project.git(["show", "main:src/total.txt"]), "first half\n");
    assert_eq!(trial.project.git(["show", "main:src/tax.txt"]), "second half\n");
}
