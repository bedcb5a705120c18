//! Every pipeline that commits keeps the test kit's table of promises, in a lane and in place.

use automator_testkit::promises::Pipeline;
use automator_testkit::{BUILD_SKILLS, Bmad, Task, TestProject, promise_tests};

use crate::tickets::{EPIC, add_tree, with_skill};

const SPEC_FOLDER: &str = "_bmad-output/specs/spec-ledger";

const CLASSIC: Pipeline = Pipeline {
    program: env!("CARGO_BIN_EXE_story-automator"),
    set_up: |project| {
        add_board(project, Bmad::new(["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]));
    },
    run: &["run", "--yes", "--skip-automate"],
    beside_changes: &["--allow-dirty"],
    needs_clean_tree: false,
    items: ["1-1-cart", "1-2-pay"],
    first_id: "1.1",
    coding_step: "dev",
    good_work: "work",
    claim: "FILE=$ARTIFACTS/$1.md; tick; story done; board done $1",
    is_done: |project, item| project.board()[item] == "done",
};

const BUILD_ON_A_BOARD: Pipeline = Pipeline {
    set_up: |project| add_board(project, Bmad::new(["1-1-cart", "1-2-pay"]).skills(BUILD_SKILLS)),
    needs_clean_tree: true,
    coding_step: "build",
    claim: "SPEC=$ARTIFACTS/spec-$1.md; spec done; board done $1",
    ..CLASSIC
};

const BUILD_ON_A_SPEC_FOLDER: Pipeline = Pipeline {
    set_up: |project| {
        project.write(format!("{SPEC_FOLDER}/SPEC.md"), "# Ledger\n");
        project.write(format!("{SPEC_FOLDER}/stories.yaml"), "- id: '1'\n- id: '2'\n");
        project.add_skills(&["bmad-build-auto"]);
        project.set_spec_folder(SPEC_FOLDER);
    },
    run: &["run", "--yes", "--spec-folder", SPEC_FOLDER],
    items: ["1", "2"],
    first_id: "1",
    claim: "SPEC=$SPEC_FOLDER/stories/$1-work.md; spec done",
    is_done: |project, item| {
        let spec = format!("{SPEC_FOLDER}/stories/{item}-work.md");
        project.exists(&spec) && project.read(&spec).contains("status: 'done'")
    },
    ..BUILD_ON_A_BOARD
};

const TASKS: Pipeline = Pipeline {
    set_up: |project| {
        project.add_task(Task::new("AB-1"));
        project.add_task(Task::new("AB-2").needs("AB-1"));
    },
    run: &["task", "run", "--yes"],
    items: ["AB-1", "AB-2"],
    first_id: "AB-1",
    coding_step: "task",
    claim: "FILE=tasks/$1-chore/STATUS.md; [ ! -e $FILE ] || tick; : >tasks/$1-chore/.DONE",
    is_done: |project, item| project.exists(format!("tasks/{item}-chore/.DONE")),
    ..CLASSIC
};

const LIST: &str = "openspec/changes/shop/tasks.md";

const CHECKLIST: Pipeline = Pipeline {
    set_up: |project| {
        project.write(LIST, "## 1. Cart\n- [ ] 1.1 Add it\n\n## 2. Pay\n- [ ] 2.1 Add it\n");
    },
    run: &["run", "--yes"],
    items: ["1", "2"],
    first_id: "1",
    coding_step: "implement",
    claim: "FILE=openspec/changes/shop/tasks.md; tick_group $1",
    is_done: |project, item| project.read(LIST).contains(&format!("[x] {item}.1")),
    ..CLASSIC
};

const TICKETS: Pipeline = Pipeline {
    set_up: |project| add_tree(project, &["1", "2\nafter = [1]"]),
    items: ["1.1", "1.2"],
    good_work: with_skill!("case $STEP in build) build_ticket ;; *) work ;; esac"),
    claim: with_skill!(
        "FILE=_bmad-output/shop/epic-cart/story-${1#*.}-plan.md; plan built ${1#*.}"
    ),
    is_done: |project, item| {
        let plan = format!("{EPIC}/story-{}-plan.md", &item[2..]);
        project.exists(&plan) && project.read(&plan).contains("status: done")
    },
    ..BUILD_ON_A_BOARD
};

promise_tests!(classic, CLASSIC);
promise_tests!(sampled build_on_a_board, BUILD_ON_A_BOARD);
promise_tests!(sampled build_on_a_spec_folder, BUILD_ON_A_SPEC_FOLDER);
promise_tests!(sampled tasks, TASKS);
promise_tests!(sampled checklist, CHECKLIST);
promise_tests!(sampled tickets, TICKETS);

/// A board whose retrospective is done, so that a run has only the two stories to do.
fn add_board(project: &TestProject, bmad: Bmad) {
    project.add_bmad(bmad);
    project.replace(project.board_file(), "retrospective: optional", "retrospective: done");
}
