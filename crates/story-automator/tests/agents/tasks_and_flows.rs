//! A task and a flow through a real CLI.

use automator_testkit::{ModelServer, RealCli, Reply, Task};

use crate::project;

#[test]
fn claude_works_on_a_task_and_reviews_it() {
    let server =
        ModelServer::start(|request| Reply::shell_then_done(request, "scripted </dev/null"));
    let project = project();
    project.use_real(RealCli::Claude, &server);
    let folder = project.add_task(Task::new("AB-1").steps(3).review_level(1));
    project.run(["task", "run", "--yes", "--agent", "claude"]).success();
    assert_eq!(project.steps(), ["task AB-1", "task-review AB-1", "task AB-1", "task AB-1"]);
    assert!(server.requests()[0].text().contains(&format!("{folder}/STATUS.md")));
    assert!(project.exists(format!("{folder}/.DONE")) && project.git_status().is_empty());
}

#[test]
fn codex_runs_a_flow_outside_a_repository() {
    let server = ModelServer::start(|request| match request.tool_results().len() {
        0 => Reply::Shell("echo $STORY_AUTOMATOR_ITEM >>steps.txt".into()),
        _ => Reply::Text("It is done.\n\nHANDOFF: slug=fix-round".into()),
    });
    let project = project();
    project.use_real(RealCli::Codex, &server);
    project.sh("rm -r .git && mkdir .codevoyant");
    project.run(["flow", "new", "ship", "Plan {{input}}", "Build it"]).success();
    project.run(["flow", "go", "ship", "rounding", "--yes", "--agent", "codex"]).success();
    assert_eq!(project.read("steps.txt"), "1\n2\n");
    assert!(server.requests()[2].text().contains("[step 1 · Plan rounding] → slug=fix-round"));
    assert!(project.read(".codevoyant/runs/ship/run.md").contains("spec-slug: fix-round"));
}
