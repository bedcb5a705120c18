//! One story's trouble is its own, and no agent is paid for what it cannot mend.

use automator_testkit::{Rule, Task, TestProject, wait_for};

use crate::{RUN, project, run_with, sprint};

const BOTH_TREES: [&[&str]; 2] = [&[], &["--in-place"]];

fn one_story() -> TestProject {
    sprint(&["1-1-cart: ready-for-dev"])
}

fn two_epics() -> TestProject {
    sprint(&["1-1-cart: ready-for-dev", "2-1-ship: ready-for-dev"])
}

fn fixes(project: &TestProject) -> usize {
    project.launches_of("fix").len()
}

#[test]
fn the_engine_mends_a_branch_a_generators_repository_a_lock_and_a_link() {
    for flags in BOTH_TREES {
        let project = one_story();
        project.write(".gitignore", "node_modules/\n");
        project.write("node_modules/pad/index.js", "installed");
        project.commit_all();
        let users = project.root().join("node_modules");
        let link = format!("rm -r node_modules; ln -s '{users}' node_modules");
        let careless = format!(
            "work; {}; git switch -qc feature; git init -q web; put web/app.js app
            (cd web; git add .; git commit -qm made); git add -A; git commit -qm wip
            touch \"$(git rev-parse --git-dir)/index.lock\"",
            if flags.is_empty() { &link } else { "true" }
        );
        project.script([Rule::on("dev", careless)]);
        let check = ["--verify", "test ! -L node_modules && cat node_modules/pad/index.js"];
        project.command(run_with(flags)).args(check).run().success().says("stale lock");
        assert_eq!((fixes(&project), project.git_status().as_str()), (0, ""), "{flags:?}");
        assert_eq!(project.git(["branch", "--show-current"]), "main\n");
        assert_eq!(project.git(["show", "main:web/app.js"]), "app\n");
        assert!(!project.git(["ls-files"]).contains("node_modules"));
    }
}

#[test]
fn a_story_that_breaks_the_checks_or_leaves_a_clone_costs_only_itself() {
    let clone = "git init -q web; put web/a a; git -C web remote add origin ../nowhere";
    for (flags, mishap) in BOTH_TREES.into_iter().zip(["echo no-such-runner >test.sh", clone]) {
        let project = two_epics();
        project.write("test.sh", "true\n");
        project.commit_all();
        let dev = Rule::on("dev", format!("work; {mishap}")).item("1-1-cart");
        project.script([dev, Rule::on("fix", "")]);
        let run = project.command(run_with(flags));
        run.args(["--independent-epics", "--verify", "sh test.sh"])
            .run()
            .exits(3)
            .says("changed no code");
        assert_eq!((project.commits(), fixes(&project)), (vec!["2.1".to_owned()], 2), "{mishap}");
        assert_eq!(project.git_status(), "");
    }
}

#[test]
fn fixes_are_audited_if_they_throw_work_out_but_not_if_they_move_it() {
    let shorten = "rewrite src/total.js sed 1,8d";
    for (fix, audits, is_named) in [
        (shorten, 1, true),
        ("rm src/total.js", 1, true),
        ("mv src/total.js src/sum.js; put src/total.js sum", 0, false),
    ] {
        let project = one_story();
        // Only the second of two fixes that shorten the file gets it past this hook.
        project.hook("pre-commit", "! grep -qs 'line 25' src/total.js");
        let code = "work; seq 11 30 | sed 's/^/line /' > src/total.js";
        project.script([Rule::on("dev", code), Rule::on("fix", fix)]);
        project.run(RUN).success();
        assert_eq!(project.launches_of("audit").len(), audits, "{fix}");
        let report = project.run(["report"]).text();
        assert_eq!(report.contains("src/total.js: a "), is_named, "{fix}: {report}");
    }
}

#[test]
fn finished_work_of_an_agent_that_then_died_lands_and_the_death_is_named() {
    let project = one_story();
    project.script([Rule::on("dev", "work; exit 7")]);
    project.run(RUN).success();
    assert_eq!(project.launches_of("dev").len(), 1);
    project.run(["report"]).says("`dev` counts as finished, but its agent did not end well");
}

#[test]
fn a_lane_that_git_cannot_read_costs_only_its_story() {
    let project = two_epics();
    let wreck = "work; echo garbage >\"$(git rev-parse --git-dir)/index\"";
    project.script([Rule::on("dev", wreck).item("1-1-cart")]);
    project.run(run_with(&["--independent-epics"])).exits(3).says("is kept whole as");
    assert_eq!(project.commits(), ["2.1"]);
    project.run(["report"]).says("is kept whole as");
}

#[test]
fn a_run_says_so_if_its_lanes_take_long_to_remove() {
    let project = one_story();
    let slow_git = r#"case "$*" in *" update-ref -d refs/heads/sa-"*) sleep 6 ;; esac
        PATH=${PATH#*:} exec git "$@""#;
    project.program("git", slow_git);
    project.run(run_with(&[])).success().says("removing the lanes");
}

#[test]
fn a_checkpoint_whose_ref_is_refused_costs_neither_the_lane_nor_the_step() {
    let project = two_epics();
    let run = "$(basename _bmad-output/story-automator/orchestration-*.md .md)";
    let in_the_way = format!(
        "work; cd '{}'; git update-ref refs/story-automator/{run}/1-1-try1/x HEAD",
        project.root()
    );
    project.script([Rule::on("dev", in_the_way)]);
    project.run(run_with(&["1.1"])).exits(3).says("`resume` collects its work");
    project.sh("git update-ref -d $(git for-each-ref --format='%(refname)' refs/story-automator)");
    project.run(["resume", "--yes"]).success();
    assert_eq!((project.commits().len(), project.launches_of("dev").len()), (1, 1));
}

#[test]
fn a_task_whose_file_is_damaged_before_its_turn_costs_only_itself() {
    let project = project();
    let [_, damaged, last] =
        ["AB-1", "AB-2", "AB-3"].map(|id| project.add_task(Task::new(id).steps(1)));
    let by_hand = format!(
        "cd '{}'; printf 'a\\rb' >{damaged}/PROMPT.md; git commit -qam Edit",
        project.root()
    );
    project.script([Rule::on("task", format!("work; {by_hand}")).times(1)]);
    let run = project.run("task run --yes --ai-command scripted tasks".split(' '));
    run.exits(3).says("AB-2 is set aside").says("carriage return");
    assert!(project.exists(format!("{last}/.DONE")) && project.launches().len() == 2);
}

#[test]
fn a_flaky_check_and_a_hook_that_tidies_buy_no_fix() {
    let project = one_story();
    let tidies = "! grep -qs ' $' src/a.js || { echo a >src/a.js; exit 1; }";
    project.hook("pre-commit", tidies);
    project.hook("commit-msg", "! grep -q wip \"$1\"");
    project.script([Rule::on("dev", "work; echo 'a ' >src/a.js; git add -A; git commit -nqm wip")]);
    let seen = project.dir().join("seen");
    let flaky = format!("test ! -e src || test -e '{seen}' || {{ touch '{seen}'; false; }}");
    project.run(run_with(&["--verify", &flaky])).success();
    assert_eq!((fixes(&project), project.git(["show", "main:src/a.js"]).as_str()), (0, "a\n"));
    project.run(["report"]).says("flaky");
}

#[test]
fn a_failure_that_the_base_has_too_pauses_the_run() {
    let project = two_epics();
    let down = project.dir().join("down");
    project.write(&down, "");
    project.script([Rule::on("dev", format!("work; touch '{down}'"))]);
    let check = format!("test ! -e '{down}' || {{ echo no database at $PWD; false; }}");
    let run = run_with(&["--independent-epics", "--verify", &check]);
    project.run(run).exits(3).says("same way without this work");
    assert_eq!(fixes(&project), 1, "the check may have been waiting for the first story");
    std::fs::remove_file(&down).unwrap();
    project.run(["resume", "--yes"]).exits(3).says("same way without this work");
    assert_eq!((project.commits(), fixes(&project)), (vec!["1.1".to_owned()], 1));
}

#[test]
fn in_place_a_silent_check_that_needs_an_ignored_file_is_not_blamed_on_the_base() {
    let project = two_epics();
    project.sh("echo seed.db >>.git/info/exclude; touch seed.db");
    project.script([
        Rule::on("dev", "work; put src/bug.txt BUG").item("2-1-ship"),
        Rule::on("fix", "rm src/bug.txt"),
    ]);
    project
        .run(run_with(&["--in-place", "--verify", "test -e seed.db -a ! -e src/bug.txt"]))
        .success();
    assert_eq!(fixes(&project), 1);
}

#[test]
fn no_check_passes_on_what_was_built_from_a_story_that_is_set_aside() {
    let project = two_epics();
    project.sh("echo dist >>.git/info/exclude");
    project.script([
        Rule::on("review", "say 'NEEDS_INPUT: Which currency?'").item("1-1-cart"),
        Rule::on("fix", ""),
    ]);
    let check = "mkdir -p dist; cp src/* dist; [ ! -e src/2-1-ship.txt -o -e dist/1-1-cart.txt ]";
    project.run(run_with(&["--independent-epics", "--verify", check])).exits(3);
    assert_eq!(project.commits(), [""; 0]);
}

#[test]
fn a_hook_that_would_refuse_is_found_before_any_work() {
    for flags in BOTH_TREES {
        let project = two_epics();
        project.hook("pre-commit", "echo no linter; exit 1");
        project.run(run_with(flags)).exits(2).says("no linter");
        project.hook("pre-commit", "true");
        project.hook("commit-msg", "! grep -q story-2.1 \"$1\"");
        project.run(run_with(flags)).exits(2).says("refuses `feat(story-2.1): ship`");
        assert!(project.launches().is_empty() && project.git_status().is_empty());
    }
}

#[test]
fn pause_now_ends_a_hook_that_hangs() {
    let project = one_story();
    let began = project.dir().join("began");
    project.hook("pre-commit", &format!("test ! -e src || {{ touch '{began}'; sleep 600; }}"));
    let run = project.start(RUN);
    wait_for("the hook", || began.exists());
    project.run(["pause", "--now"]).success();
    run.wait().exits(3);
    project.hook("pre-commit", "true");
    project.run(["resume", "--yes"]).success();
    assert_eq!((project.commits().len(), fixes(&project)), (1, 0));
}

#[test]
fn a_mended_policy_reaches_a_paused_run_when_it_is_reloaded() {
    let project = one_story();
    let strict = project.dir().join("strict");
    project.hook("commit-msg", &format!("test ! -e '{strict}' || ! grep ^feat \"$1\""));
    project.script([Rule::on("dev", format!("work; touch '{strict}'"))]);
    project.run(run_with(&["--verify", "true"])).exits(3).says("--reload-policy");
    project.write("story-automator.policy.json", r#"{"git": {"commitSubject": "SHOP-{{id}}"}}"#);
    project.run(["resume", "--yes"]).exits(3).says("differs in git.commitSubject");
    project.run(["resume", "--yes", "--reload-policy"]).success().says("is pinned as");
    assert!(project.subjects().contains(&"SHOP-1.1".to_owned()) && fixes(&project) == 0);
    assert_eq!(project.git(["ls-files", "*/policy-snapshots/*"]).lines().count(), 2);
    project.run(["validate"]).success();
}
