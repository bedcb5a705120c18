use automator_testkit::{Task, TestProject, is_alive, wait_for};

#[test]
fn the_environment_is_sealed() {
    let project = TestProject::new("/usr/bin/env");
    let printed = project.run([""; 0]).success().stdout;
    let wanted: String =
        project.env().iter().map(|(key, value)| format!("{key}={value}\n")).collect();
    assert_eq!(printed, wanted);
    assert!(project.home().starts_with(project.dir()));
}

#[test]
fn a_task_is_committed() {
    let project = TestProject::new("true");
    let folder = project.add_task(Task::new("AB-2").steps(2).needs("AB-1"));
    assert!(project.git(["show", &format!("HEAD:{folder}/PROMPT.md")]).contains("### Step 1:"));
    assert_eq!(project.files().len(), 1);
}

#[test]
fn dropping_a_project_ends_its_own_sessions_alone() {
    let projects = [TestProject::new("true"), TestProject::new("true")];
    let [first, second] = projects.each_ref().map(|project| {
        let pid =
            project.tmux(["new-session", "-dP", "-F", "#{pane_pid}", "-s", "sa-x", "sleep 600"]);
        assert_eq!(project.sessions(), ["sa-x"]);
        pid.trim().parse::<u32>().unwrap()
    });
    let [dropped, _kept] = projects;
    let dir = dropped.dir().to_owned();
    drop(dropped);
    wait_for("the session's end", || !is_alive(first));
    assert!(is_alive(second) && !dir.exists());
}

#[test]
fn a_terminal_takes_keys_and_shows_the_screen() {
    let project = TestProject::new("/bin/sh");
    let script = r#"test -t 0 && test -f .git/HEAD && echo Name?; read -r name; echo "Hello, $name"; exit 3"#;
    let terminal = project.terminal(["-c", script]);
    terminal.wait_for("Name?").type_text("é Enter;").press(&["Enter"]).wait_for("Hello, é Enter;");
    assert_eq!(terminal.wait(), 3);

    let terminal =
        project.terminal(["-c", "trap 'exit 4' INT; echo Ready; while sleep 0.1; do :; done"]);
    assert_eq!(terminal.wait_for("Ready").press(&["C-c"]).wait(), 4);
}
