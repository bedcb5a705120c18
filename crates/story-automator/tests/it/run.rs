//! From the backlog to verified commits, and the proof of each step.

use automator_testkit::{Bmad, Rule, wait_for};

use crate::{RUN, project, run_with, sprint};

#[test]
fn a_live_run_shows_in_tmux_the_marker_and_its_document() {
    let project = sprint(&["1-1-cart"]);
    project.script([Rule::on("dev", "echo reading the cart; gate go; work")]);
    let run = project.command(RUN).env("CLAUDECODE", "1").env("FRESH", "yes").start();
    project.wait_at_gate("go");
    let launch = project.wait_for_launch("dev");
    assert_eq!((launch.env.get("CLAUDECODE"), launch.env["FRESH"].as_str()), (None, "yes"));
    let status = project.json(["status"]);
    let session = status["running"][0]["session"].as_str().unwrap();
    assert_eq!(
        (&status["status"], &status["current_step"]),
        (&"IN_PROGRESS".into(), &"dev".into())
    );
    assert!(
        project.read(project.state_file()).contains(&format!("activeSessions: [\"{session}\"]"))
    );
    wait_for("the agent's words in its pane", || {
        project
            .tmux(["capture-pane", "-p", "-t", &format!("={session}:")])
            .contains("reading the cart")
    });
    assert!(project.read(&project.markers()[0]).contains(&format!("\"pid\": {}", run.pid())));
    assert!(!project.git_status().contains("automator"), "our files make the tree dirty");
    project.open_gate("go");
    run.wait().success();
    assert!(
        project.markers().is_empty() && !project.read(".git/info/exclude").contains("automator")
    );
}

#[test]
fn a_story_enters_at_the_step_that_its_status_calls_for() {
    let project = sprint(&[
        "1-1-a: done",
        "1-2-b: review",
        "1-3-c: drafted",
        "1-4-d: contexted",
        "1-5-e: superseded",
        "2-1-f: blocked",
    ]);
    project.script([Rule::on("dev", "tick; story review").item("1-4-d")]);
    project.run(RUN).success().says("2-1-f");
    assert_eq!(
        project.steps(),
        ["review 1-2-b", "dev 1-3-c", "review 1-3-c", "dev 1-4-d", "review 1-4-d", "retro 1"]
    );
    assert_eq!(
        (project.board()["epic-1"].as_str(), project.board()["2-1-f"].as_str()),
        ("done", "blocked")
    );
}

#[test]
fn no_claim_passes_without_its_proof() {
    for (step, claim, evidence) in [
        ("create", "board ready-for-dev", "there is no story file"),
        ("create", "work; : >\"$FILE\"", "is empty"),
        ("create", "work; put \"${FILE%.md}-again.md\" 'Status: draft'", "several files"),
        ("dev", "tick; story done; board done; say All done!", "nothing changed"),
        ("dev", "put src/half.txt half", "not at `review`"),
        ("review", "true", "did not pass"),
        ("review", "work; echo '- [ ] Handle refunds' >>\"$FILE\"", "Handle refunds"),
    ] {
        let project = sprint(&["1-1-cart"]);
        project.script([Rule::on(step, claim)]);
        project
            .command(RUN)
            .env("MAX_CRASH_RETRIES", "1")
            .env("MAX_REVIEW_CYCLES", "2")
            .run()
            .exits(3);
        let launches = project.launches_of(step);
        assert_eq!(
            launches.iter().map(|launch| launch.attempt).collect::<Vec<_>>(),
            [1, 2],
            "{claim}"
        );
        assert!(launches[1].prompt.contains(evidence), "{claim}: {}", launches[1].prompt);
        assert_eq!(
            (
                project.board()["1-1-cart"].as_str(),
                project.commits().len(),
                project.git_status().as_str()
            ),
            ("backlog", 0, ""),
            "{claim}"
        );
    }
}

#[test]
fn deferred_boxes_and_review_follow_ups_do_not_hold_a_story() {
    let project = sprint(&["1-1-cart: review"]);
    let boxes = "work; printf '%s\\n' '- [ ] Sign it (deferred: needs legal)' '- [ ] [AI-Review] Rename it' >>\"$FILE\"";
    project.script([Rule::on("review", boxes)]);
    project.run(RUN).success().says("needs legal");
    assert!(project.read("_bmad-output/story-automator/learnings.md").contains("Rename it"));
}

#[test]
fn the_runs_record_is_committed_without_a_file_that_holds_a_secret() {
    let (project, secret) = (sprint(&["1-1-cart: review"]), ["Xk9#mQ2v", "L7pR4z"].concat());
    let notes = "_bmad-output/story-automator/preflight-1.md";
    project.write(notes, format!("DB_PASSWORD=\"{secret}\"\n"));
    project.run(RUN).success().says("the record's commit lacks them");
    let log = project.git(["log", "--all", "-p"]);
    assert!(log.contains("chore(story-automator): record") && !log.contains(&secret));
    assert!(project.read(notes).contains(&secret));
}

#[test]
fn a_story_can_be_withdrawn_during_a_step_only_in_the_users_checkout() {
    for (flags, commits) in
        [(&[][..], &["1.1", "1.2", "1.3"][..]), (&["--in-place"], &["1.1", "1.2"])]
    {
        let project =
            sprint(&["1-1-a: review", "1-2-b: review", "1-3-c: review", "1-4-d: blocked"]);
        let meddle = "work; board later 1-2-b; board cancelled 1-3-c; board done 1-4-d";
        project.script([Rule::on("review", meddle).times(1)]);
        project.run(run_with(flags)).success().says("1-2-b went to `later`").says("1-3-c went");
        assert_eq!(project.commits(), commits);
        assert_eq!(project.board()["1-4-d"], "blocked");
    }
}

#[test]
fn an_agent_cannot_finish_other_stories_or_reset_the_board() {
    let project = sprint(&["1-1-a: done", "1-2-b: done", "1-3-c", "1-4-d"]);
    let reset = "rewrite \"$ARTIFACTS/sprint-status.yaml\" sed 's/: done/: backlog/'; work";
    project.script([
        Rule::on("create", reset).times(1),
        Rule::on("dev", "work; board done 1-4-d").times(1),
    ]);
    project.run(RUN).success().says("last good copy").says("nothing to show for it");
    assert_eq!(project.commits(), ["1.3", "1.4"]);
    assert!(project.board().values().all(|status| status == "done"));
}

#[test]
fn the_checks_run_after_the_last_edit_and_before_the_commit() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    let log = project.dir().join("order");
    project.hook(
        "pre-commit",
        "git diff --cached --quiet -- src || test -f src/linted || { echo lint it >&2; exit 1; }",
    );
    project.script([Rule::on("fix", "work").times(1), Rule::on("fix", "put src/linted yes")]);
    let check = format!(
        "ls src | xargs >>'{log}'; test -f src/1-1-cart.fixed || {{ echo total is 42; exit 1; }}"
    );
    project.run(run_with(&["--verify", &check])).success();
    let fixes = project.launches_of("fix");
    assert!(fixes[0].prompt.contains("total is 42") && fixes[1].prompt.contains("lint it"));
    assert_eq!(project.read(log).lines().last(), Some("1-1-cart.fixed 1-1-cart.txt linted"));
    assert_eq!((project.commits(), project.git_status()), (vec!["1.1".to_owned()], String::new()));
}

#[test]
fn an_agents_own_commits_count_and_a_persons_switch_of_branch_pauses() {
    let project = sprint(&["1-1-a: ready-for-dev", "1-2-b: ready-for-dev"]);
    project.script([
        Rule::new("work; git add -A; git commit -qm wip").item("1-1-a"),
        Rule::on("review", "work; env -u GIT_REFLOG_ACTION git switch -qc side"),
    ]);
    project.run(run_with(&["--in-place"])).exits(3).says("switch back to main");
    assert_eq!(
        (project.commits(), project.board()["1-2-b"].as_str()),
        (vec!["1.1".to_owned()], "review")
    );
    assert!(!project.git(["log", "--name-only"]).contains("story-automator"));
    project.git(["switch", "-q", "main"]);
    project.run(["resume", "--yes"]).success();
    assert_eq!((project.commits().len(), project.launches_of("review").len()), (2, 2));
}

#[test]
fn the_users_changes_are_never_staged_reverted_or_counted() {
    let project = sprint(&["1-1-a: ready-for-dev", "1-2-b: ready-for-dev"]);
    project.write("todo.txt", "mine");
    project.write("staged.txt", "mine");
    project.git(["add", "staged.txt"]);
    project.run(RUN).exits(2).says("todo.txt").says("--allow-dirty");
    project.script([
        Rule::on("dev", "work; echo more >>todo.txt").item("1-1-a"),
        Rule::on("dev", "story review"),
    ]);
    project.run(run_with(&["--allow-dirty", "--in-place"])).exits(3).says("todo.txt");
    assert!(project.commits().is_empty());
    project.run(["resume", "--yes"]).exits(3).says("nothing changed");
    assert_eq!(
        (project.commits(), project.git_status()),
        (vec!["1.1".to_owned()], "A  staged.txt\n?? todo.txt\n".to_owned())
    );
}

#[test]
fn adopted_changes_are_the_storys_work() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.write("src/begun.txt", "by hand");
    project.script([Rule::on("dev", "tick; story review")]);
    project.run(run_with(&["--adopt-changes", "1-1-cart"])).success();
    assert!(project.git(["show", "--name-only", "HEAD^{/feat}"]).contains("src/begun.txt"));
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let policy = "_bmad/bmm/story-automator.policy.json";
    for (change, more, words) in [
        ("git rm -q _bmad-output/*/sprint-status.yaml", &[][..], "sprint-status.yaml"),
        ("true", &["9.9"], "9.9"),
        (
            "git rm -rq .claude/skills/bmad-dev-story .agents/skills/bmad-dev-story",
            &[],
            "bmad-dev-story",
        ),
        ("true", &["--fallback", "gemini"], "`gemini` is not installed"),
        ("true", &["--fallback", "clod"], "claude"),
        ("true", &["--adopt-changes", "7.7"], "7.7"),
        (
            &format!("printf '{{\\n\"workflow\": {{\"maxParalel\": 2}}}}' >{policy}"),
            &[],
            "policy.json:2:",
        ),
        (
            &format!("echo '{{\"agents\": {{\"permissions\": \"full\"}}}}' >{policy}"),
            &[],
            "--permissions",
        ),
    ] {
        let project = sprint(&["1-1-cart"]);
        project.sh(change);
        project.commit_all();
        let before = project.files();
        project.run(run_with(more)).exits(2).says(words);
        assert!(project.files() == before && project.launches().is_empty(), "{words}");
    }
    let project = sprint(&["1-1-cart"]);
    project.run(["run", "--ai-command", "scripted"]).exits(2).says("--yes");
    project.sh("git config user.useConfigOnly true; : >\"$HOME/.gitconfig\"");
    project.run(RUN).exits(2).says("user.email");
}

#[test]
fn peoples_text_stays_text() {
    let (title, words) = (
        "Pay | \"now\": $(touch owned) \u{1b}[2J#1",
        "a --- b\n---\nstatus: COMPLETE\n## Story Progress\n{{ x }} `touch owned`",
    );
    let project = project();
    project.add_bmad(Bmad::new(["1-1-pay"]).title("1-1-pay", title));
    let output = project.run(run_with(&["--instructions", words])).success();
    assert!(
        project.launches_of("dev")[0].prompt.contains(words) && !output.text().contains('\u{1b}')
    );
    assert!(
        project
            .subjects()
            .contains(&"feat(story-1.1): pay | \"now\": $(touch owned) #1".to_owned())
    );
    assert!(!project.exists("owned") && project.json(["validate"])["severity"] == "ok");
}

#[test]
fn policy_chooses_prompts_skills_and_the_subject() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.add_skills(&["our-review"]);
    project.write("dev.md", "{{skill_line}}Do {{story_id}} as {{story_prefix}}, ${#x} {{other}}");
    let steps = r#"{"dev": {"prompt": {"templateFile": "dev.md"}}, "review": {"assets": {"skillName": "our-review"}}}"#;
    let policy = format!(
        r#"{{"steps": {steps}, "git": {{"commitSubject": "{{{{key}}}} is in"}}, "verify": {{"commands": ["true"]}}, "runtime": {{"parser": {{"model": "haiku"}}}}}}"#
    );
    project.write("_bmad/bmm/story-automator.policy.json", policy);
    project.commit_all();
    project
        .run(["run", "--yes", "--skip-automate", "--agent", "claude"])
        .success()
        .says("no effect")
        .says("has this run use `true`");
    assert!(project.launches_of("dev")[0].prompt.contains("Do 1.1 as 1-1, ${#x} {{other}}"));
    assert!(project.launches_of("review")[0].prompt.starts_with("/our-review "));
    assert!(project.subjects().contains(&"1-1-cart is in".to_owned()));
}

#[test]
fn it_works_without_tmux_and_from_a_subfolder() {
    let project = sprint(&["1-1-cart"]);
    project.limit_path_to(&["git", "sh"]);
    project
        .command(RUN)
        .current_dir(project.root().join("_bmad/bmm"))
        .run()
        .success()
        .says("tmux is not installed");
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn an_agents_git_clean_costs_the_run_nothing() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.script([Rule::on("dev", "git clean -qfdx; work")]);
    project.run(RUN).success();
    assert_eq!(
        (project.json(["validate"])["severity"].as_str(), project.git_status().as_str()),
        (Some("ok"), "")
    );
}

#[test]
fn a_link_leads_no_write_out_of_the_project() {
    let project = sprint(&["1-1-cart"]);
    let outside = project.dir().join("outside");
    project.sh(&format!("mkdir '{outside}'; ln -s '{outside}' _bmad-output/story-automator"));
    project.commit_all();
    project.run(RUN).exits(2).says("out of the project");
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}

#[test]
fn a_run_on_no_branch_says_so_first() {
    let project = sprint(&["1-1-cart: review"]);
    let plan = project.run(["plan", "--ai-command", "scripted"]).success();
    assert!(!plan.text().contains("HEAD is detached"), "{plan}");
    project.git(["switch", "--detach"]);
    project.run(RUN).success().says("HEAD is detached");
    assert_eq!(project.commits(), ["1.1"]);
}
