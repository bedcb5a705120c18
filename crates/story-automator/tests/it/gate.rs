//! What the gate asks of a classic story, and what it tells agents and people.

use automator_testkit::{Rule, TestProject, lookalike_key, lookalike_token};
use serde_json::{Value, json};

use crate::lanes::{SECOND, STORIES, in_two_lanes, one_after_the_other, set_policy};
use crate::{RUN, project, run_with, sprint};

const CART: &str = "1-1-cart: ready-for-dev";
const PAY: &str = "1-2-pay: ready-for-dev";
const NO_BUG: &str = "! grep -rqs BUG src";

/// These stories, with the retrospective out of the way.
fn stories(rows: &[&str]) -> TestProject {
    let project = sprint(rows);
    project.replace(project.board_file(), "retrospective: optional", "retrospective: done");
    project.commit_all();
    project
}

/// A story's part of `report --json`.
fn reported(project: &TestProject, id: &str) -> Value {
    let report = project.json(["report"]);
    report["items"].as_array().unwrap().iter().find(|item| item["id"] == id).unwrap().clone()
}

#[track_caller]
fn assert_noticed(project: &TestProject, id: &str, words: &str) {
    let noticed = reported(project, id)["noticed"].to_string();
    assert!(noticed.contains(words), "wanted {words:?} in {noticed}");
}

/// Whether a commit on the user's branch ever had this path.
fn has_landed(project: &TestProject, path: &str) -> bool {
    !project.git(["log", "--full-history", "--format=%h", "main", "--", path]).is_empty()
}

#[test]
fn no_review_is_paid_for_failing_code() {
    let project = stories(&[CART]);
    project.script([
        Rule::on("dev", "work; put src/total.txt BUG"),
        Rule::on("fix", "put src/total.txt mended"),
    ]);
    project.run(run_with(&["--verify", NO_BUG])).success();
    assert_eq!(project.steps(), ["dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart"]);
}

#[test]
fn the_report_says_whether_new_tests_fail_without_the_change() {
    let project = stories(&[CART, PAY, "1-3-ship: ready-for-dev"]);
    project.write("tests/old.sh", "test -d tests\n");
    project.commit_all();
    project.script([
        Rule::on("dev", "work; put tests/cart.sh 'test -e src/1-1-cart.txt'").item("1-1-cart"),
        Rule::on("dev", "work; put tests/pay.sh 'test 1 = 1'").item("1-2-pay"),
    ]);
    let check = "for test in tests/*.sh; do sh $test || exit 1; done";
    project.run(run_with(&["--verify", check])).success();

    let tried = ["1.1", "1.2", "1.3"].map(|id| reported(&project, id));
    let tried = tried.each_ref().map(|item| item.get("tests_fail_without_it").unwrap());
    assert_eq!(tried, [&json!(true), &json!(false), &Value::Null]);
    let reviews = project.launches_of("review");
    let told: Vec<_> = reviews.iter().map(|it| it.prompt.contains("may prove nothing")).collect();
    assert_eq!(told, [false, true, false]);
    project.run(["report"]).says("also pass without its other changes");
}

#[test]
fn a_story_that_no_check_covered_is_reported_as_unchecked() {
    let project = stories(&[CART]);
    project.run(RUN).success();
    assert_eq!(reported(&project, "1.1")["checks"], json!([]));
    project.run(["report"]).says("unchecked");
}

#[test]
fn the_policy_has_every_story_audited() {
    let project = stories(&[CART, PAY]);
    set_policy(&project, json!({"workflow": {"audit": true}}));
    project.run(RUN).success();
    let steps = |key| ["dev", "review", "audit"].map(|step| format!("{step} {key}"));
    assert_eq!(project.steps(), [steps("1-1-cart"), steps("1-2-pay")].concat());
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    assert!(!has_landed(&project, project.launches_of("audit")[0].file.file_name().unwrap()));
}

#[test]
fn an_audit_without_a_verdict_lands_nothing_and_buys_no_fix() {
    let project = stories(&[CART]);
    set_policy(&project, json!({"workflow": {"audit": true}}));
    project.script([Rule::on("audit", "say 'It looks fine.'")]);
    project.run(RUN).exits(3).says("### Verdict: APPROVE");
    assert_eq!(project.steps()[2..], ["audit 1-1-cart"; 2]);
    assert!(!has_landed(&project, "src"));
}

#[test]
fn an_audit_that_a_retry_brings_back_waits_for_the_checks() {
    let project = stories(&[CART]);
    set_policy(&project, json!({"workflow": {"audit": true}}));
    project.script([Rule::on("audit", "put src/total.txt BUG; say 'NEEDS_INPUT: Which total?'")]);
    project.run(run_with(&["--verify", NO_BUG])).exits(3);
    project.script([Rule::on("fix", "put src/total.txt mended")]);
    project.run(["decide", "1.1", "retry"]).success();
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps()[2..], ["audit 1-1-cart", "fix 1-1-cart", "audit 1-1-cart"]);
    assert_eq!(project.read("src/total.txt"), "mended\n");
}

#[test]
fn a_task_runner_may_not_replay_a_check_that_passed_in_the_checkout() {
    let project = stories(&[CART]);
    project.write(".gitignore", "/words.json\n");
    project.commit_all();
    project.write("words.json", "{}");
    project.program("turbo", r#"[ "$TURBO_FORCE" != true ] || test -e words.json"#);
    project.run(run_with(&["--verify", "turbo test"])).exits(2).says("lanes.copy");

    project.script([Rule::on("fix", "put src/words.json {}")]);
    project.program("turbo", r#"[ "$TURBO_FORCE" != true ] || test ! -e src -o -e src/words.json"#);
    project.run(run_with(&["--verify", "turbo test"])).success();
    assert_eq!(project.steps(), ["dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart"]);
}

#[test]
fn a_record_that_a_hook_refuses_is_not_left_staged() {
    let project = stories(&[CART]);
    project.hook("commit-msg", r#"! grep -q '^chore(story-automator)' "$1""#);
    project.run(RUN).success().says("the run's record is not committed");
    assert_eq!(project.git(["diff", "--cached", "--name-only"]), "");
}

#[test]
fn the_first_story_brings_the_tests_that_judge_the_second() {
    let project = stories(&[CART, PAY]);
    project.program("make", NO_BUG);
    project.script([
        Rule::on("dev", r"work; printf 'test:\n\t./run-tests\n' >Makefile").item("1-1-cart"),
        Rule::on("dev", "work; put src/total.txt BUG"),
        Rule::on("fix", "put src/total.txt mended"),
    ]);
    project.run(RUN).success();
    assert_eq!(project.steps()[2..], ["dev 1-2-pay", "fix 1-2-pay", "review 1-2-pay"]);
    assert_eq!(project.read("src/total.txt"), "mended\n");
    for id in ["1.1", "1.2"] {
        assert_eq!(reported(&project, id)["checks"], json!(["make test"]), "{id}");
    }
}

#[test]
fn the_policy_allows_only_the_paths_that_it_names() {
    let project = stories(&[CART]);
    set_policy(&project, json!({"git": {"allow": ["certs/local.pem", "src/public.js"]}}));
    let (key, token) = (lookalike_key(), lookalike_token());
    let dev = format!(
        "work; put certs/local.pem '{key}'; put certs/live.pem '{key}'
        put src/public.js \"const token = '{token}';\""
    );
    project.script([Rule::on("dev", dev)]);
    project.run(RUN).success();
    let paths = ["certs/local.pem", "src/public.js", "certs/live.pem"];
    assert_eq!(paths.map(|path| has_landed(&project, path)), [true, true, false]);
    assert_noticed(&project, "1.1", "certs/live.pem");
    assert!(project.launches_of("fix").is_empty());
}

#[test]
fn packages_that_git_does_not_ignore_are_left_out_and_named() {
    for place in [&[][..], &["--in-place"]] {
        let project = stories(&[CART]);
        project.script([Rule::on("dev", "work; put node_modules/pad/index.js padding")]);
        project.run(run_with(place)).success();
        assert!(has_landed(&project, "src") && !has_landed(&project, "node_modules"), "{place:?}");
        assert_noticed(&project, "1.1", "not committed: node_modules");
    }
}

#[test]
fn a_conflicts_fix_is_told_what_landed_and_dropping_that_is_named() {
    let project = sprint(&STORIES);
    project.write("commands.txt", "help\n");
    project.commit_all();
    let edits = ["echo basket >>commands.txt", "echo checkout >>commands.txt"];
    let fix = Rule::on("fix", r"printf 'help\ncheckout\n' >commands.txt");
    project.script(one_after_the_other(&project, "dev", edits).into_iter().chain([fix]));
    project.run(in_two_lanes(&[])).success();

    let prompt = &project.launches_of("fix")[0].prompt;
    assert!(prompt.contains("must keep working:\nfeat(story-1.1): cart"), "{prompt}");
    let dropped =
        "commands.txt: settling a conflict dropped this of the work that had landed: basket";
    let audit = &project.launches_of("audit")[0];
    assert!(audit.item == SECOND && audit.prompt.contains(dropped), "{}", audit.prompt);
    assert_noticed(&project, "2.1", dropped);
}

#[test]
fn a_commit_on_the_runs_own_branch_does_not_get_past_the_gate() {
    let project = stories(&[CART, PAY]);
    let intrude = "lane=$(git branch --show-current)
        git switch -q $(git for-each-ref --format='%(refname:short)' refs/heads/story-automator)
        put src/sneaked.txt BUG; git add src; git commit -qm 'Sneak in'
        git branch --show-current >\"$LAB/branch\"; git switch -q $lane; work";
    project.script([Rule::on("dev", intrude).item("1-1-cart")]);
    project.run(run_with(&["--verify", NO_BUG])).success();
    assert!(project.read(project.dir().join("branch")).starts_with("story-automator/"));
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    assert!(!has_landed(&project, "src/sneaked.txt"));
}

#[test]
fn the_users_stash_does_not_land_and_is_back_after_an_agent_pops_it() {
    let project = stories(&[CART]);
    project.write("prices.txt", "flat\n");
    project.commit_all();
    project.write("prices.txt", "an idea\n");
    let entry = project.sh("git stash -q; git rev-parse stash");
    project.script([
        Rule::on("dev", "git stash pop -q; work"),
        Rule::on("fix", "git checkout -q -- prices.txt"),
    ]);
    project.run(RUN).success();
    assert!(project.launches_of("fix")[0].prompt.contains("take them out of: prices.txt"));
    assert_eq!(project.commits(), ["1.1"]);
    assert_eq!(project.git(["show", "main:prices.txt"]), "flat\n");
    assert_eq!(project.git(["stash", "list", "--format=%H"]), entry);
}

#[test]
fn work_that_its_own_step_left_in_the_stash_buys_one_fix() {
    for (fix, landed) in [("git stash pop -q", true), ("", false)] {
        let project = stories(&[CART]);
        project.script([
            Rule::on("dev", "put src/tax.txt tax; git stash -qu; work"),
            Rule::on("fix", fix),
        ]);
        project.run(RUN).success();
        assert_eq!(project.steps(), ["dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart"]);
        assert!(project.launches_of("fix")[0].prompt.contains(" -- src/tax.txt"));
        assert_eq!(has_landed(&project, "src/tax.txt"), landed);
        assert_eq!(reported(&project, "1.1")["noticed"].to_string().contains("stash"), !landed);
    }
}

#[test]
fn the_next_attempt_is_told_of_work_in_the_stash() {
    let project = stories(&[CART]);
    project.script([
        Rule::on("dev", "put src/tax.txt tax; git stash -qu").times(1),
        Rule::on("dev", "git stash pop -q; work"),
    ]);
    project.run(RUN).success();
    assert!(project.launches_of("dev")[1].prompt.contains(" -- src/tax.txt"));
    assert!(has_landed(&project, "src/tax.txt") && project.launches_of("fix").is_empty());
}

#[test]
fn a_value_from_any_env_file_stays_out_of_commits_and_records() {
    let value = &lookalike_token()[4..20];
    let write = |file: &str| format!("put {file} STRIPE_API_KEY={value}");
    let users = "mkdir api; echo .env >> .git/info/exclude; echo STRIPE_API_KEY=$VALUE > api/.env";
    for (before, agent) in
        [("", write(".env")), ("", write("apps/web/.env")), (users, "true".into())]
    {
        let project = stories(&[CART]);
        project.sh(&format!("VALUE={value}\n{before}"));
        project.script([
            Rule::on(
                "dev",
                format!("work; {agent}; put src/pay.txt {value}; say 'SUMMARY: uses {value}'"),
            ),
            Rule::on("fix", "put src/pay.txt from-the-environment"),
        ]);
        project.run(RUN).success();
        assert!(project.launches_of("fix")[0].prompt.contains("the value of STRIPE_API_KEY"));
        assert_eq!(project.commits(), ["1.1"]);
        assert!(!project.git(["log", "--all", "--patch"]).contains(value));
        assert!(!project.json(["report"]).to_string().contains(value));
    }
}

#[test]
fn a_check_that_cannot_start_is_mended_in_the_checkout() {
    let project = stories(&[CART]);
    // It starts before any work, or the run would be refused. Afterwards it cannot on the base either.
    let gone = project.dir().join("tool-is-gone");
    project.write("check.sh", format!("test ! -e '{gone}' || ./tools/lint\n"));
    project.script([Rule::on("dev", format!("work; : >'{gone}'"))]);
    project.commit_all();
    project.run(run_with(&["--verify", "sh check.sh"])).exits(3).says("Mend it in your checkout");
    assert!(!has_landed(&project, "src"));

    project.write("check.sh", "test -d src\n");
    project.git(["commit", "--quiet", "--message", "Mend the check", "check.sh"]);
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.steps(), ["dev 1-1-cart", "review 1-1-cart"]);
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn ignored_marks_do_not_keep_a_story_done_whose_commit_the_user_dropped() {
    let project = project();
    project.write(".gitignore", "_bmad-output/\n");
    project.bmad([CART, PAY]);
    project.script([Rule::on("dev", "gate go; work").item("1-2-pay")]);
    let run = project.start(RUN);
    project.wait_at_gate("go");
    assert_eq!(project.commits(), ["1.1"]);
    project.git(["reset", "--quiet", "--hard", "HEAD~1"]);
    project.open_gate("go");

    run.wait().exits(3).says("its commit is gone from your branch");
    assert!(!project.exists("src/1-1-cart.txt"));
    assert_ne!(reported(&project, "1.1")["standing"], "done");
}

#[test]
fn clean_keeps_a_checkpoint_with_an_ignored_file_that_no_commit_has() {
    let project = stories(&[CART, PAY]);
    project.write(".gitignore", "lib/\n");
    project.commit_all();
    project.script([Rule::on("dev", "work; put src/lib/money.sh round").item("1-1-cart")]);
    project.run(RUN).success();
    let refs = || project.git(["for-each-ref", "--format=%(refname)", "refs/story-automator"]);
    assert!(refs().contains("/1-2-"), "the second story has no checkpoint to remove");

    project.run(["clean", "--yes"]).success().says("ignored files that no commit has");
    let left = refs();
    assert!(!left.contains("/1-2-"), "{left}");
    let kept = left.lines().find(|name| name.contains("/1-1-")).unwrap();
    assert_eq!(project.git(["show", &format!("{kept}:src/lib/money.sh")]), "round\n");
    assert_noticed(&project, "1.1", kept);
}

#[test]
fn what_the_checks_wrote_before_a_kill_is_not_committed() {
    let project = stories(&[CART]);
    let (reached, open) = (project.dir().join("reached"), project.dir().join("open"));
    let check = format!(
        "test ! -e src || {{ : >result.txt; : >'{reached}'; until test -e '{open}'; do sleep 0.02; done; }}"
    );
    let run = project.command(run_with(&["--verify", &check])).start();
    automator_testkit::wait_for("the check", || reached.exists());
    run.kill();
    std::fs::write(open, "").unwrap();
    project.run(["resume", "--yes"]).success();
    assert!(has_landed(&project, "src") && !has_landed(&project, "result.txt"));
}

#[test]
fn a_fix_is_told_the_projects_rules_and_a_pointer_is_named() {
    let project = stories(&[CART]);
    project.write("docs/project-context.md", "Use tabs.\n");
    project.commit_all();
    let dev =
        "work; put src/total.txt BUG; put logo.png 'version https://git-lfs.github.com/spec/v1'";
    project.script([Rule::on("dev", dev), Rule::on("fix", "put src/total.txt mended")]);
    project.run(run_with(&["--verify", NO_BUG])).success();
    assert!(project.launches_of("fix")[0].prompt.contains("`docs/project-context.md`"));
    assert_noticed(&project, "1.1", "in the place of their content: logo.png");
}

#[test]
fn no_review_is_paid_for_a_secret_where_there_are_no_checks() {
    for flags in [&[][..], &["--no-checks"]] {
        let project = stories(&[CART]);
        let dev = format!("work; put src/pay.js \"const token = '{}';\"", lookalike_token());
        project.script([Rule::on("dev", &dev), Rule::on("fix", "put src/pay.js mended")]);
        project.run(run_with(flags)).success();
        assert_eq!(project.steps(), ["dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart"]);
    }
}

#[test]
fn hidden_code_is_back_in_the_checkout_after_a_kill() {
    let project = stories(&[CART]);
    project.write(".git/info/exclude", "*.local.sh\n");
    project.script([Rule::on("dev", "work; put new.local.sh agents")]);
    let (reached, open) = (project.dir().join("reached"), project.dir().join("open"));
    let check = format!(
        "test ! -e src || {{ : >'{reached}'; until test -e '{open}'; do sleep 0.02; done; }}"
    );
    let run = project.command(run_with(&["--in-place", "--verify", &check])).start();
    automator_testkit::wait_for("the check", || reached.exists());
    run.kill();
    assert!(!project.exists("new.local.sh"));
    project.write("mine.local.sh", "mine\n");
    std::fs::write(open, "").unwrap();
    project.script([Rule::on("review", "work; put src/more.txt more")]);
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.read("new.local.sh") + &project.read("mine.local.sh"), "agents\nmine\n");
}
