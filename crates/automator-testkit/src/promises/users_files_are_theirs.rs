//! What the user has not committed is never committed for them, changed or removed.

use super::trial::CHECK;
use super::{Tree, Trial};

/// A path and its text.
type File = (&'static str, &'static str);

const EDITED: File = ("notes.md", "my edit\n");
const NEW: File = ("draft.md", "my draft\n");
const IGNORED: File = (".env", "PASSWORD=my-own-secret\n");
const ALL: &[File] = &[EDITED, NEW, IGNORED];

/// The user's files were there before the run, and both items land.
pub fn items_land_beside_them(trial: &Trial) {
    let files = write_before_the_run(trial);
    trial.run_with(trial.pipeline.beside_changes).success();
    trial.assert_both_landed();
    assert_untouched(trial, files);
}

/// The user's files were there before the run, and an item's work is taken out from among them.
pub fn an_item_is_set_aside_beside_them(trial: &Trial) {
    let files = write_before_the_run(trial);
    trial.script([trial.first_coder("put src/total.txt half; say 'NEEDS_INPUT: Gross or net?'")]);
    trial.run_with(trial.pipeline.beside_changes).exits(3);
    trial.assert_nothing_landed();
    assert_untouched(trial, files);
}

/// The user writes during a step, whose agent then tidies its own tree without mercy.
pub fn the_user_types_while_an_agent_works(trial: &Trial) {
    let tidy = "gate go; git checkout -q -- notes.md; rm -f draft.md .env; good_work";
    trial.script([trial.first_coder(tidy)]);
    let run = trial.run_to_the_gate(CHECK);
    write(trial, ALL);
    trial.project.open_gate("go");
    run.wait().success();
    trial.assert_both_landed();
    assert_untouched(trial, ALL);
}

/// The user edits a file that the first item changes too. Both items wait on the run's branch.
pub fn the_users_edit_is_in_the_way(trial: &Trial) {
    let project = &trial.project;
    trial.script([trial.first_coder("gate go; good_work; put notes.md 'from the agent'")]);
    let run = trial.run_to_the_gate(CHECK);
    write(trial, ALL);
    project.open_gate("go");
    run.wait().exits(3);
    assert_untouched(trial, ALL);
    let branch = project.git(["for-each-ref", "--format=%(refname)", "refs/heads/story-automator"]);
    assert_eq!(branch.lines().count(), 1, "the run's branches are: {branch}");

    let launches = project.steps();
    project.git(["checkout", "--", "notes.md"]);
    project.git(["merge", "--no-edit", branch.trim()]);
    trial.assert_both_landed();
    trial.resume().run().success();
    assert_eq!(project.steps(), launches);
    assert_eq!(project.read("notes.md"), "from the agent\n");
}

/// Writes as many of the user's files as the run can start beside, and gives those.
fn write_before_the_run(trial: &Trial) -> &'static [File] {
    let must_be_clean = trial.pipeline.needs_clean_tree && trial.tree == Tree::InPlace;
    let files = if must_be_clean { &[IGNORED] } else { ALL };
    write(trial, files);
    files
}

fn write(trial: &Trial, files: &[File]) {
    for (path, text) in files {
        trial.project.write(path, text);
    }
}

#[track_caller]
fn assert_untouched(trial: &Trial, files: &[File]) {
    for (path, text) in files {
        assert_eq!(trial.project.read(path), *text);
        assert!(!trial.has_landed(path, text), "{path} was committed");
        let staged = trial.project.git(["diff", "--cached", "--name-only", "--", path]);
        assert_eq!(staged, "", "{path} was staged");
    }
    assert!(!trial.is_checkpointed(IGNORED.0, IGNORED.1), "a secret is under a ref");
}
