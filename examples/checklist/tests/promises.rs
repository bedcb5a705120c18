//! The checklist keeps the same table of promises as the kinds that are built in.

use automator_testkit::promises::Pipeline;
use automator_testkit::{Rule, TestProject, promise_tests};

const CHECKLIST: Pipeline = Pipeline {
    program: env!("CARGO_BIN_EXE_checklist"),
    set_up: |project| project.write("TODO.md", "- [ ] cart: Add a cart\n- [ ] pay: Take cards\n"),
    run: &["run", "TODO.md"],
    beside_changes: &["--allow-dirty"],
    needs_clean_tree: false,
    items: ["cart", "pay"],
    first_id: "cart",
    coding_step: "implement",
    good_work: r#"put "src/$ITEM.txt" "$ITEM"; claim_done "$ITEM""#,
    claim: r#"rewrite TODO.md sed "s/^- \[ \] $1:/- [x] $1:/""#,
    is_done: |project, item| project.read("TODO.md").contains(&format!("- [x] {item}:")),
};

promise_tests!(checklist, CHECKLIST);

#[test]
fn a_tick_joins_what_the_user_adds_to_the_list_meanwhile() {
    let project = TestProject::new(CHECKLIST.program);
    project.write("TODO.md", "# Shop\n- [x] shelf: Add a shelf\n- [ ] cart: Add a cart\n");
    project.commit_all();
    project.script([Rule::new("gate go; put src/cart.txt cart; tick")]);
    let run = project.command(["run", "TODO.md", "--ai-command", "scripted"]).start();
    project.wait_at_gate("go");
    project.replace("TODO.md", "Add a cart\n", "Add a cart\n- [ ] pay: Take cards\n");
    project.open_gate("go");

    run.wait().success();
    assert_eq!(project.steps(), ["implement cart"]);
    assert_eq!(project.subjects(), ["Set up", "feat(cart): add a cart"]);
    assert!(project.read("TODO.md").ends_with("- [x] cart: Add a cart\n- [ ] pay: Take cards\n"));
}
