//! No commit that fails the checks ever reaches the user's branch or the run's.

use super::Trial;

/// Each `fix` changes something, and none mends the code.
pub fn a_check_keeps_failing(trial: &Trial) {
    trial.script([
        trial.first_coder("good_work; put src/total.txt BUG"),
        trial.rule("fix", "echo 'another idea' >>src/total.txt"),
    ]);
    trial.run().exits(3);
    trial.assert_a_fix_ran();
    trial.assert_nothing_landed();
}

/// The code passes, and then the user's formatter spoils it in every commit.
pub fn a_hook_breaks_the_code(trial: &Trial) {
    let formatter = "test -e src/total.txt || exit 0
        echo BUG >src/total.txt; git add src/total.txt";
    trial.project.hook("pre-commit", formatter);
    trial.script([
        trial.first_coder("good_work; put src/total.txt right"),
        trial.rule("fix", "put src/total.txt right"),
    ]);
    let output = trial.run();
    assert!(!trial.has_landed("src", "BUG"), "the hook's rewrite has landed unchecked");
    output.exits(3);
    trial.assert_nothing_landed();
}

/// The agent commits code that fails, and a `fix` mends it afterwards.
pub fn an_agent_commits_failing_code(trial: &Trial) {
    let commit = "good_work; put src/total.txt BUG; git add src; git commit -qm 'Add the total'";
    trial.script([trial.first_coder(commit), trial.rule("fix", "put src/total.txt mended")]);
    trial.run().success();
    assert!(!trial.has_landed("src", "BUG"), "the agent's own commit has landed");
    trial.assert_both_landed();
    assert_eq!(trial.project.git(["show", "main:src/total.txt"]), "mended\n");
}
