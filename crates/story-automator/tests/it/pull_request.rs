//! `--branch` and `--pr`, with a scripted `gh` and a bare repository as the remote.

use automator_testkit::{Rule, TestProject};

use crate::{RUN, run_with, sprint};

pub const ON_NIGHT: [&str; 3] = ["--branch", "night", "--pr"];

pub fn add_remote(project: &TestProject) {
    let origin = project.dir().join("origin.git");
    project.git(["init", "-q", "--bare", origin.as_str()]);
    project.git(["remote", "add", "origin", origin.as_str()]);
    project.git(["push", "-qu", "origin", "main"]);
}

/// Keeps one pull request, whose text is in `body.md`, and logs each write in `gh.log`.
pub fn add_gh(project: &TestProject) {
    let script = r#"for last; do :; done
case "$1 $2" in
"auth status") test ! -e logged-out ;;
"pr list") if [ -e body.md ]; then echo '[{"url":"https://example.invalid/pull/7","body":"Read this."}]'; else echo '[]'; fi ;;
"pr create" | "pr edit") echo "$*" >>gh.log; cp "$last" body.md; echo https://example.invalid/pull/7 ;;
esac"#;
    project.program("gh", &format!("cd {}\n{script}", shell_words::quote(project.dir().as_str())));
}

#[test]
fn two_nights_share_one_branch_and_one_pull_request() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
    let (lab, first) = (project.dir().to_owned(), run_with(&[&ON_NIGHT[..], &["1.1"]].concat()));
    add_gh(&project);
    project.run(run_with(&["--pr"])).exits(2).says("--branch NAME");
    project.run(run_with(&["--branch", "a..b"])).exits(2).says("cannot be the name");
    project.run(run_with(&["--branch", "night", "--in-place"])).exits(2).says("in place");
    project.run(&first).exits(2).says("no remote");
    add_remote(&project);
    project.write(lab.join("logged-out"), "");
    project.run(&first).exits(2).says("gh auth login");
    project.sh(&format!("rm '{lab}/logged-out'"));
    assert_eq!((project.launches().len(), project.git(["branch"]).lines().count()), (0, 1));

    let (main, secret) = (project.git(["rev-parse", "main"]), "made-up-0123456789-password");
    project.set_env("SHOP_PASSWORD", secret);
    project.script([Rule::on("dev", "say \"NEEDS_INPUT: Is it $SHOP_PASSWORD?\"").item("1-2-pay")]);
    project.hook("pre-push", "echo the remote says no; exit 1");
    project.run(&first).exits(1).says("the remote says no").says("story-automator publish");
    project.hook("pre-push", "true");
    assert_eq!(project.json(["publish"])["url"], "https://example.invalid/pull/7");
    project.run(["report"]).says("pull/7");
    assert_eq!((project.git(["rev-parse", "main"]), project.git_status()), (main, String::new()));
    project.run(RUN).exits(2).says("finished 1.1 on night");

    // A scheduler's new clone has the branch only on the remote, and the user's has moved on.
    project.git(["branch", "-D", "night"]);
    project.write("later.txt", "mine");
    project.commit_all();
    project.run(run_with(&ON_NIGHT)).exits(3).says("pull/7");
    assert_eq!(project.steps(), ["dev 1-1-cart", "review 1-1-cart", "dev 1-2-pay"]);
    assert_eq!(project.git(["show", "origin/night:later.txt"]), "mine");
    let (log, body) = (project.read(lab.join("gh.log")), project.read(lab.join("body.md")));
    assert_eq!(Vec::from_iter(log.lines().map(|line| &line[..7])), ["pr crea", "pr edit"]);
    assert!(log.contains("--base main") && body.starts_with("Read this.\n"), "{log}{body}");
    assert!(body.contains("Is it") && !body.contains(secret), "{body}");
}

#[test]
fn an_item_on_the_branch_is_opened_changed_and_undone_there() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: cancelled"]);
    let main = project.git(["rev-parse", "main"]);
    project.run(run_with(&["--branch", "night"])).success();
    let opened = project.json(["open", "1.1"]);
    assert!(project.exists(format!("{}/src/1-1-cart.txt", opened["path"].as_str().unwrap())));
    project.script([Rule::on("dev", "work; put src/rounding.txt down")]);
    project.run(["redo", "1.1", "--note", "Round down.", "--yes"]).success();
    assert_eq!(project.git(["ls-tree", "-r", "night", "src"]).lines().count(), 2);
    assert_eq!(project.json(["undo", "1.1", "--yes"])["branch"], "night");
    assert_eq!(project.git(["ls-tree", "-r", "night", "src"]), "");
    assert_eq!((project.git(["rev-parse", "main"]), project.git_status()), (main, String::new()));
}
