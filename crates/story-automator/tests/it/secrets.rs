//! No secret in a record or a notice, and no push by an agent.

use automator_testkit::{Rule, Task, TestProject, wait_for};

use crate::{RUN, project, run_with, sprint};

const AGENT_KEY: &str = "agent-made-up-41";
const PASSWORD: &str = "check-made-up-42";
const IN_INSTRUCTIONS: &str = "words-made-up-43";
/// Hard enough to guess that it stops a commit.
const STRONG_KEY: &str = "made-up-4Zq3Lm9Xw2Rt";
/// What every secret here holds.
const MARK: &str = "made-up-4";

/// Neither the checkout's records, nor any commit, nor a view of the run has a secret.
fn assert_nothing_leaked(project: &TestProject) {
    let search =
        format!("grep -r --exclude=.env {MARK} . || :; git log --all -p | grep {MARK} || :");
    assert_eq!(project.sh(&search), "");
    for view in [&["status"][..], &["status", "--json"], &["report"], &["report", "--json"]] {
        assert_clean(&project.run(view).text());
    }
}

fn assert_clean(text: &str) {
    assert!(!text.contains(MARK), "{text}");
}

/// A run with a secret in each flag, which has paused at a question.
fn paused_with_secret_flags() -> TestProject {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.program("check", &format!("test \"$DB_PASSWORD\" = {PASSWORD}"));
    project.script([Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").times(1)]);
    let run = project
        .command(["run", "--yes", "--skip-automate"])
        .args(["--ai-command", &format!("scripted --api-key {AGENT_KEY}")])
        .args(["--verify", &format!("DB_PASSWORD={PASSWORD} check")])
        .args([
            "--instructions",
            &format!("Don't ask.\nUse SHOP_TOKEN={IN_INSTRUCTIONS} for tests."),
        ]);
    let printed = run.run().exits(3).text();
    assert_clean(&printed);
    assert!(!printed.contains("changed directly"), "{printed}");
    project.run(["decide", "1.1", "retry"]).success();
    project.run(["status"]).says("PAUSED: its questions are answered");
    project
}

fn last_agent_args(project: &TestProject) -> String {
    project.launches().last().unwrap().args.join(" ")
}

#[test]
fn secrets_in_output_and_in_an_agents_words_reach_no_record_or_notice() {
    let project = sprint(&["1-1-cart: ready-for-dev", "2-1-ship: ready-for-dev"]);
    project.write(".gitignore", ".env\n");
    project.commit_all();
    project.write(".env", format!("DB_PASSWORD={PASSWORD}\n"));
    project.set_env("API_KEY", AGENT_KEY);
    let fails = ". ./.env; echo \"401 for $API_KEY and $DB_PASSWORD\"; exit 1";
    project.program("check", &format!("test -e src/1-1-cart.txt || exit 0; {fails}"));
    project.script([Rule::on("dev", "say \"NEEDS_INPUT: Is $API_KEY right?\"").item("2-1-ship")]);
    let notices = project.dir().join("notices");
    let notify = format!("cat >>'{notices}'");
    let run =
        project.run(run_with(&["--independent-epics", "--verify", "check", "--notify", &notify]));
    assert_clean(&run.exits(3).says("Is [secret] right?").text());

    wait_for("the notices", || project.read(&notices).lines().count() == 3);
    assert_clean(&project.read(&notices));
    assert!(project.read(project.state_file()).contains("401 for [secret] and [secret]"));
    assert_clean(&project.run(["logs", "2.1"]).success().says("[secret]").text());
    assert_eq!(
        project.sh(&format!("find ~ -name 'journal*' -exec grep {MARK} {{}} + || true")),
        ""
    );
    for story in ["1.1", "2.1"] {
        project.run(["decide", story, "skip"]).success();
    }
    project.run(["resume", "--yes"]).success();
    assert_nothing_leaked(&project);
}

#[test]
fn logs_hide_a_value_from_an_env_file_that_only_a_lane_has() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    let writes = format!("put api/.env API_KEY={AGENT_KEY}; echo using {AGENT_KEY}");
    project.script([Rule::on("dev", format!("echo begun; gate one; {writes}; gate two; work"))]);
    let run = project.start(RUN);
    project.wait_at_gate("one");
    let follower = project.start(["logs", "--follow"]);
    wait_for("the first line", || follower.text().contains("begun"));
    project.open_gate("one");
    project.wait_at_gate("two");
    wait_for("the second line", || follower.text().contains("using "));
    project.run(["logs", "1.1"]).success().says("using [secret]");

    project.open_gate("two");
    run.wait().success();
    assert_clean(&follower.wait().success().says("using [secret]").text());
    // The lane is gone by now.
    project.run(["logs", "1.1", "--step", "dev"]).success().says("using [secret]");
}

#[test]
fn a_hook_that_quotes_an_agents_env_file_leaks_nothing() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.hook("pre-commit", "test -e .env || exit 0; . ./.env; echo \"bad $API_KEY\"; exit 1");
    project.script([Rule::on("dev", format!("work; put .env API_KEY={AGENT_KEY}"))]);
    assert_clean(&project.run(RUN).says("bad [secret]").text());
    assert_nothing_leaked(&project);
}

#[test]
fn a_value_stays_secret_once_its_env_file_is_gone() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.script([
        Rule::on("dev", format!("work; put .env API_KEY={STRONG_KEY}")),
        Rule::on("review", format!("work; rm .env; put src/pay.txt {STRONG_KEY}")),
        Rule::on("fix", "put src/pay.txt from-the-environment"),
    ]);
    project.run(RUN).success();
    assert!(project.launches_of("fix")[0].prompt.contains("the value of API_KEY"));
    assert_nothing_leaked(&project);
}

#[test]
fn an_agents_env_file_is_known_in_any_folder_and_in_its_commits() {
    let commit = "git add --force .env; git commit -qm Pay; git rm -q .env; git commit -qm Oops";
    let places = [(".env", commit), (".deploy/.env", ""), ("a/b/c/d/.env", ""), ("tmp/.env", "")];
    for (env_file, then) in places {
        for flags in [&[][..], &["--in-place"]] {
            let project = sprint(&["1-1-cart: ready-for-dev"]);
            project.write(".gitignore", "tmp/\n");
            project.commit_all();
            let work = format!("work; put src/pay.txt {STRONG_KEY}; say SUMMARY: {STRONG_KEY}");
            project.script([
                Rule::on("dev", format!("{work}; put {env_file} API_KEY={STRONG_KEY}; {then}")),
                Rule::on("fix", format!("put src/pay.txt from-the-environment; rm -f {env_file}")),
            ]);
            project.run(run_with(flags)).success();
            assert!(project.launches_of("fix")[0].prompt.contains("the value of API_KEY"));
            assert_nothing_leaked(&project);
        }
    }
}

#[test]
fn a_later_run_knows_the_values_that_an_earlier_ones_agent_wrote() {
    let project = sprint(&["1-1-cart: ready-for-dev", "2-1-pay: ready-for-dev"]);
    project.script([
        Rule::on("dev", format!("work; put .env API_KEY={STRONG_KEY}")).item("1-1-cart"),
        Rule::on("dev", format!("work; put src/pay.txt {STRONG_KEY}")).item("2-1-pay"),
        Rule::on("fix", "put src/pay.txt from-the-environment"),
    ]);
    project.run(run_with(&["--epic", "1"])).success();
    project.run(run_with(&["--epic", "2"])).success();
    assert!(project.launches_of("fix")[0].prompt.contains("the value of API_KEY"));
    assert!(!project.git(["log", "--all", "--patch"]).contains(STRONG_KEY));
}

#[test]
fn a_task_that_is_set_aside_records_no_value_from_its_lanes_env_file() {
    for (subfolder, env_file) in [("", ".env"), ("apps/shop", "../.env")] {
        let mut project = project();
        project.set_root(project.root().join(subfolder));
        project.write(".pi/taskplane-config.json", "{}");
        let folder = project.add_task(Task::new("AB-1"));
        let notes = format!("echo tried {STRONG_KEY} >> {folder}/STATUS.md");
        project.script([Rule::new(format!("work; put {env_file} API_KEY={STRONG_KEY}; {notes}"))]);
        let run = project.run(["task", "run", "--yes", "--ai-command", "scripted"]);
        run.exits(3).says("has the value of API_KEY");
        assert!(project.read(format!("{folder}/STATUS.md")).contains("tried [secret]"));
        assert_nothing_leaked(&project);
    }
}

#[test]
fn a_resume_has_the_secrets_that_the_records_lack() {
    for more in [&[][..], &["--start-over"]] {
        let project = paused_with_secret_flags();
        let printed = project.command(["resume", "--yes"]).args(more).run().success().text();
        assert!(!printed.contains("changed directly"), "{printed}");
        assert_clean(&printed);
        assert_eq!(project.commits(), ["1.1"]);
        assert_eq!(last_agent_args(&project), format!("--api-key {AGENT_KEY}"));
        assert!(project.launches().last().unwrap().prompt.contains(IN_INSTRUCTIONS));
        assert_nothing_leaked(&project);
    }
}

#[test]
fn an_edit_of_the_document_keeps_the_secret_beside_it() {
    let project = paused_with_secret_flags();
    project.replace(project.state_file(), "--api-key [secret]", "--api-key [secret] --fast");
    assert_clean(&project.run(["resume", "--yes"]).success().says("changed directly").text());
    assert_eq!(last_agent_args(&project), format!("--api-key {AGENT_KEY} --fast"));
    assert_nothing_leaked(&project);
}

#[test]
fn an_edit_can_replace_a_secret() {
    let project = paused_with_secret_flags();
    let edit =
        project.run(["edit", "--yes", "--ai-command", "scripted --api-key other-made-up-44"]);
    assert_clean(&edit.success().says("another secret").text());
    project.run(["resume", "--yes"]).success();
    assert_eq!(last_agent_args(&project), "--api-key other-made-up-44");
    assert_nothing_leaked(&project);
}

#[test]
fn without_its_journal_a_resume_asks_for_the_secrets_again() {
    let project = paused_with_secret_flags();
    project.set_env("XDG_STATE_HOME", project.dir().join("elsewhere"));
    let agent = format!("scripted --api-key {AGENT_KEY}");
    project.run(["resume", "--yes"]).exits(2).says("again with `--ai-command`");
    project.run(["resume", "--yes", "--ai-command", &agent]).exits(2).says("again with `--verify`");
}

#[test]
fn the_plan_and_the_doctor_show_no_secret() {
    let project = sprint(&["1-1-cart"]);
    let agent = format!("scripted --api-key {AGENT_KEY}");
    let check = format!("DB_PASSWORD={PASSWORD} printenv DB_PASSWORD; false");
    for command in [&["plan"][..], &["plan", "--json"], &["plan", "--prompts"], &["doctor"]] {
        let shown =
            project.command(command).args(["--ai-command", &agent, "--verify", &check]).run();
        assert_clean(&shown.says("[secret]").text());
    }
}

#[test]
fn an_agent_cannot_push_to_a_remote_and_its_tests_can_push_to_their_own() {
    for more in [&[][..], &["--in-place"]] {
        let project = sprint(&["1-1-cart: ready-for-dev"]);
        let remote = project.dir().join("remote.git");
        project.sh(&format!("git init -q --bare '{remote}'; git remote add origin '{remote}'"));
        project.program(
            "push-test",
            &format!(
                "set -e; here=$PWD; cd \"$(mktemp -d '{}/scratch-XXXXXX')\"; git init -q --bare remote.git
                 git clone -q \"$here\" work; cd work; git remote set-url origin ../remote.git
                 git push -q origin HEAD:refs/heads/tested",
                project.dir()
            ),
        );
        let pushes = format!(
            "for to in origin '{remote}'; do git push \"$to\" HEAD:refs/heads/early 2>>\"$LAB/pushes\" || :; done"
        );
        project.script([Rule::on("dev", format!("push-test; {pushes}; work"))]);
        let config = project.read(".git/config");
        project.command(RUN).args(["--verify", "push-test"]).args(more).run().success();

        assert_eq!(project.git(["ls-remote", "origin"]), "");
        let refusals = project.read(project.dir().join("pushes"));
        assert_eq!(refusals.matches("does not appear to be").count(), 2, "{refusals}");
        assert!(refusals.contains("does not let agents push"), "{refusals}");
        assert_eq!(project.read(".git/config"), config);
    }
}
