use automator_testkit::{BUILD_SKILLS, Bmad, Invocation, Rule, TestProject};

fn launch(project: &TestProject, agent: &str, step: &str, item: &str, file: &str) -> Invocation {
    let command = project.invoke(agent, ["-p", "two words", ""]).stdin("Do it.\n");
    let given = [("STEP", step), ("ITEM", item), ("FILE", file), ("ATTEMPT", "2")];
    given.iter().fold(command, |command, (key, value)| {
        command.env(&format!("STORY_AUTOMATOR_{key}"), value)
    })
}

#[test]
fn plays_a_story_and_records_each_launch() {
    let project = TestProject::new("true");
    project.add_bmad(Bmad::new(["1-1-cart", "1-10-pay: review"]).artifacts("plan/impl"));
    project.limit_path_to(&["git"]);
    let file = project.root().join("plan/impl/1-1-cart.md");
    for (step, status) in
        [("create", "ready-for-dev"), ("dev", "review"), ("auto", "review"), ("review", "done")]
    {
        launch(&project, "scripted", step, "1-1-cart", file.as_str()).run().success();
        assert_eq!(project.board()["1-1-cart"], status);
        assert!(project.read(&file).contains(&format!("\nStatus: {status}\n")));
    }
    launch(&project, "scripted", "retro", "1", "").run().success();
    assert_eq!(
        project.board().into_values().collect::<Vec<_>>(),
        ["done", "review", "in-progress", "done"]
    );
    assert!(project.exists("src/1-1-cart.txt") && !project.read(&file).contains("[ ]"));
    project.invoke("claude", ["--version"]).run().says("Claude Code");
    assert_eq!(
        project.steps(),
        ["create 1-1-cart", "dev 1-1-cart", "auto 1-1-cart", "review 1-1-cart", "retro 1"]
    );
    let dev = project.wait_for_launch("dev");
    assert_eq!(
        (dev.attempt, dev.prompt.as_str(), dev.cwd.as_path()),
        (2, "Do it.\n", project.root())
    );
    assert_eq!(dev.args, ["-p", "two words", ""]);
    assert_eq!(dev.env["PATH"], project.env()["PATH"]);
}

#[test]
fn builds_only_on_a_clean_tree() {
    let project = TestProject::new("true");
    project.add_bmad(Bmad::new(["1-1-cart", "1-2-pay"]).skills(BUILD_SKILLS));
    launch(&project, "scripted", "build", "1-1-cart", "").run().success();
    assert_eq!((project.subjects().len(), project.git_status()), (2, String::new()));
    project.write("stray", "");
    launch(&project, "scripted", "build", "1-2-pay", "").run().success();
    assert!(
        project.read(project.artifacts().join("spec-1-2-pay.md")).contains("status: 'blocked'")
    );
}

#[test]
fn does_one_step_of_a_task() {
    let project = TestProject::new("true");
    let status =
        "### Step 0: A\n- [x] a\n### Step 1: B\n- [ ] b\n- [ ] c\n### Step 10: C\n- [ ] d\n";
    project.write("task/STATUS.md", status);
    launch(&project, "scripted", "task", "AB-1", "task").run().success();
    assert_eq!(project.read("task/STATUS.md"), status.replacen("[ ]", "[x]", 2));
    assert!(project.exists("src/AB-1-1.txt"));
}

#[test]
fn follows_the_first_rule_that_is_not_used_up() {
    let project = TestProject::new("true");
    project.script([
        Rule::on("flow", "exit 9").item("2"),
        Rule::new("exit 8").agent("codex"),
        Rule::on("flow", "say first; exit 7").times(2),
        Rule::on("flow", "gate go; say later; work").times(1),
    ]);
    let flow = || launch(&project, "scripted", "flow", "1", "");
    flow().run().exits(7);
    flow().run().exits(7);
    let mut held = flow().start();
    project.wait_at_gate("go");
    assert_eq!(flow().run().success().stdout, "HANDOFF: none\n");
    assert!(held.is_running());
    project.open_gate("go");
    assert_eq!(held.wait().success().stdout, "later\nHANDOFF: none\n");
}

#[test]
fn prints_each_clis_events() {
    let project = TestProject::new("true");
    let last = |agent| launch(&project, agent, "flow", "1", "").run().events().pop().unwrap();
    project.script([Rule::new(r#"say 'a "b" \c'; say d"#)]);
    assert_eq!(last("claude")["result"], "a \"b\" \\c\nd");
    assert_eq!(last("codex")["type"], "turn.completed");
    for (fault, status, words) in [
        ("usage_limit 60", 429, "try again at"),
        ("lost_login", 401, "status 401"),
        ("overload", 529, "at capacity"),
        ("full_context", 400, "out of room"),
    ] {
        project.script([Rule::new(fault)]);
        assert_eq!(last("claude")["api_error_status"], status);
        assert!(last("codex")["error"]["message"].as_str().unwrap().contains(words));
    }
}
