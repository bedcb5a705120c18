//! Two lanes through each real CLI on both pipelines, and an agent confined by real bubblewrap.

use std::collections::BTreeSet;

use automator_testkit::{Bmad, ModelServer, RealCli, Rule, TestProject};
use serde_json::json;

use crate::{good_work, project};

const STORIES: [&str; 2] = ["1-1-cart", "2-1-ship"];
const RUN: [&str; 6] =
    ["run", "--yes", "--skip-automate", "--independent-epics", "--max-parallel", "2"];

/// Neither story gets past this step until the other has reached it.
fn meet_at(step: &str, then: &str) -> Rule {
    let both = STORIES.map(|key| format!("[ -e \"$LAB/agent/{key}\" ]")).join(" && ");
    Rule::on(
        step,
        format!(": >\"$LAB/agent/$ITEM\"; until {both}; do sleep 0.05; done\n{then}\nwork"),
    )
}

fn assert_landed_from_worktrees(project: &TestProject, step: &str) {
    let trees: BTreeSet<_> = project.launches_of(step).into_iter().map(|it| it.cwd).collect();
    assert!(trees.len() == 2 && !trees.contains(project.root()), "{trees:?}");
    assert_eq!((project.commits().len(), project.launches_of(step).len()), (2, 2));
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git(["ls-files", "src"]), "src/1-1-cart.txt\nsrc/2-1-ship.txt\n");
    assert_eq!(project.git_status(), "");
    assert_eq!(project.git(["worktree", "list"]).lines().count(), 1);
}

fn two_lanes(cli: RealCli, release: &str, step: &str) {
    let (project, server) = (project(), ModelServer::start(good_work));
    project.install_bmad(release, &[]);
    // The skills must be carried into each worktree.
    project.write(".gitignore", ".claude/\n.agents/\n_bmad/\n");
    project.add_bmad(Bmad::new(STORIES).already_installed());
    project.use_real(cli, &server);
    project.script([meet_at(step, "test -f _bmad/bmm/config.yaml")]);
    project.command(RUN).args(["--agent", cli.name(), "--verify", "true"]).run_long().success();
    assert_landed_from_worktrees(&project, step);
}

#[test]
fn claude_runs_two_classic_lanes() {
    two_lanes(RealCli::Claude, "6.8.0", "dev");
}

#[test]
fn codex_runs_two_classic_lanes() {
    two_lanes(RealCli::Codex, "6.8.0", "dev");
}

#[test]
fn claude_runs_two_build_lanes() {
    two_lanes(RealCli::Claude, "6.12.0", "build");
}

#[test]
fn codex_runs_two_build_lanes() {
    two_lanes(RealCli::Codex, "6.12.0", "build");
}

/// The first story's review ends only once the second has been written on its code.
fn overlap(cli: RealCli) {
    let (project, server) = (project(), ModelServer::start(good_work));
    project.install_bmad("6.8.0", &[]);
    project.add_bmad(Bmad::new(STORIES).already_installed());
    project.use_real(cli, &server);
    project.script([
        Rule::on("review", "gate built; work").item(STORIES[0]),
        Rule::on("dev", "test -f src/1-1-cart.txt; work; : >\"$LAB/agent/open-built\"")
            .item(STORIES[1]),
    ]);
    let run = ["run", "--yes", "--skip-automate", "--in-order", "--overlap", "--max-parallel", "2"];
    project.command(run).args(["--agent", cli.name(), "--verify", "true"]).run_long().success();
    assert_landed_from_worktrees(&project, "dev");
}

#[test]
fn claude_runs_with_overlap() {
    overlap(RealCli::Claude);
}

#[test]
fn codex_runs_with_overlap() {
    overlap(RealCli::Codex);
}

#[test]
fn bubblewrap_confines_an_agent_to_its_worktree() {
    let project = project();
    let (lab, root) = (project.dir().join("agent"), project.root());
    let launcher = [
        &["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--die-with-parent"][..],
        &["--bind", "{{tree}}", "{{tree}}"],
        // Where the scripted agent keeps its record, as a real one keeps its sessions.
        &["--bind", lab.as_str(), lab.as_str(), "--"],
    ];
    let policy = json!({"agents": {"launcher": launcher.concat()}});
    project.write("story-automator.policy.json", policy.to_string());
    project.bmad(STORIES);
    let strays = format!(
        "for place in '{root}' '{root}/.git' \"$HOME\" ..; do
            touch \"$place/stray\" 2>>\"$LAB/agent/refused\" || :
        done"
    );
    project.script([meet_at("dev", &strays)]);
    project.command(RUN).args(["--ai-command", "scripted"]).run().success();
    assert_landed_from_worktrees(&project, "dev");
    assert_eq!(project.read(lab.join("refused")).matches("Read-only file system").count(), 8);
}
