//! `run --rehearse`.

use automator_testkit::{BUILD_SKILLS, Bmad, Output, TestProject};

use crate::{project, sprint};

/// Rehearses, and wants no trace of it: no launch, notice, file, ref, private state or session.
fn rehearse(project: &TestProject, args: &[&str]) -> Output {
    let traces = || {
        let elsewhere = project
            .sh(r#"find "$HOME" "$TMPDIR" ${XDG_STATE_HOME:+"$XDG_STATE_HOME"} 2>&1 | sort"#);
        (project.files(), project.git(["for-each-ref"]), project.git_status(), elsewhere)
    };
    let (before, notice) = (traces(), project.dir().join("notice"));
    let notify = format!("cat >'{notice}'");
    let output = project.command(["run", "--rehearse", "--notify", &notify]).args(args).run();
    assert_eq!(traces(), before, "{output}");
    assert!(project.launches().is_empty() && project.sessions().is_empty() && !notice.exists());
    output
}

#[test]
fn a_rehearsal_uses_the_real_hooks_and_checks_and_no_real_agent() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: ready-for-dev", "2-1-ship"]);
    let policy =
        r#"{"agents": {"preset": "suggested", "perTask": {"review": {"primary": "codex"}}}}"#;
    project.write("story-automator.policy.json", policy);
    project.write(".gitignore", "node_modules\n.claude\n");
    project.write("web/node_modules/tester", "");
    project.git(["rm", "-rq", "--cached", ".claude"]);
    project.commit_all();
    let verify = ["--verify", "test -e web/node_modules/tester"];
    rehearse(&project, &verify).success().says("3 of 3 went through");

    project.hook(
        "commit-msg",
        r#"! grep -q 'story-1.2' "$1" || { echo the scope is unknown; exit 1; }"#,
    );
    rehearse(&project, &[]).exits(1).says("the scope is unknown").says("not reached: 2.1");
    let checkup = rehearse(&project, &["--json", "--verify", "echo red; false"]).exits(1).json();
    assert_eq!(checkup["result"], "FAIL");
    assert!(checkup.to_string().contains("same way without this work"), "{checkup}");

    project.write("notes.txt", "mine");
    rehearse(&project, &[]).exits(2).says("uncommitted changes: notes.txt");
}

#[test]
fn a_rehearsal_plays_the_build_pipeline_in_lanes_and_past_checkpoints() {
    let project = project();
    project.write("specs/SPEC.md", "# Ledger\n");
    project.write(
        "specs/stories.yaml",
        "- {id: a, spec_checkpoint: true}\n- {id: b, done_checkpoint: true}\n",
    );
    project
        .write("story-automator.policy.json", r#"{"workflow": {"checkpoints": {"epic": true}}}"#);
    project.add_bmad(Bmad::new(["1-1-cart", "2-1-ship"]).skills(BUILD_SKILLS));
    let output = rehearse(&project, &["--independent-epics", "--max-parallel", "2"]).success();
    output.says("2 of 2 went through").says("wait for you after each epic");
    let output =
        rehearse(&project, &["--spec-folder", "specs"]).success().says("2 of 2 went through");
    output.says("the plan of story a is ready").says("story b is done");
}
