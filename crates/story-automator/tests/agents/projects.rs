//! A run with default flags in real projects, whose checks need what git ignores.

mod samples;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use automator_testkit::{Bmad, ModelServer, RealCli, Reply, Rule, TestProject};
use walkdir::WalkDir;

use self::samples::Sample;
use crate::project;
use crate::releases::RENDER_THEN_WORK;

const STORIES: [&str; 2] = ["1-1-cart", "1-2-pay"];

/// Each story changes the code and its test together. A check that ran a lane's test on the user's
/// code, or on what the story before had built, would fail and buy a `fix`.
fn finish_a_sprint(project: &TestProject, sample: &Sample, agent: [&str; 2]) {
    let Sample { check, code, test, installed } = sample;
    let change = format!(
        "work; for file in {code} {test}; do rewrite $file sed \"s/basket/basket $ITEM/\"; done"
    );
    project.script([Rule::on("dev", &change), Rule::on("build", &change)]);
    project.sh(check);
    assert_eq!(project.git_status(), "");
    let before = contents(project, installed);

    project.command(["run", "--yes", "--verify", check]).args(agent).run_long().success();

    assert!(project.launches_of("fix").is_empty(), "{:?}", project.steps());
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git_status(), "");
    assert!(project.read(code).contains("basket 1-2-pay 1-1-cart"), "{}", project.read(code));
    let after = contents(project, installed);
    let paths = before.keys().chain(after.keys());
    let changed: Vec<_> = paths.filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty(), "the user's installed files have changed: {changed:?}");
    project.sh(check);
    assert!(project.launches().iter().all(|launch| launch.cwd != project.root()), "not in a lane");
}

/// The bytes of each file in these folders, and the target of each link.
fn contents(project: &TestProject, folders: &[&str]) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut contents = BTreeMap::new();
    for entry in folders.iter().flat_map(|folder| WalkDir::new(project.root().join(folder))) {
        let path = entry.unwrap().into_path();
        if let Ok(target) = fs::read_link(&path) {
            contents.insert(path, target.into_os_string().into_encoded_bytes());
        } else if path.is_file() {
            let bytes = fs::read(&path).unwrap();
            contents.insert(path, bytes);
        }
    }
    assert!(!contents.is_empty(), "nothing is installed in {folders:?}");
    contents
}

fn node_with_a_real_agent(cli: RealCli, release: &str) {
    let server = ModelServer::start(|request| Reply::shell_then_done(request, RENDER_THEN_WORK));
    let project = project();
    project.install_bmad(release, &[]);
    let sample = samples::node(&project);
    project.add_bmad(Bmad::new(STORIES).already_installed());
    project.use_real(cli, &server);
    finish_a_sprint(&project, &sample, ["--agent", cli.name()]);
}

fn with_the_scripted_agent(set_up: fn(&TestProject) -> Sample) {
    let project = project();
    project.link_tools();
    let sample = set_up(&project);
    project.bmad(STORIES);
    finish_a_sprint(&project, &sample, ["--ai-command", "scripted"]);
}

#[test]
fn claude_in_a_node_project_on_bmad_6_8() {
    node_with_a_real_agent(RealCli::Claude, "6.8.0");
}

#[test]
fn claude_in_a_node_project_on_bmad_6_12() {
    node_with_a_real_agent(RealCli::Claude, "6.12.0");
}

#[test]
fn codex_in_a_node_project_on_bmad_6_8() {
    node_with_a_real_agent(RealCli::Codex, "6.8.0");
}

#[test]
fn codex_in_a_node_project_on_bmad_6_12() {
    node_with_a_real_agent(RealCli::Codex, "6.12.0");
}

#[test]
fn a_python_project_with_an_editable_install() {
    with_the_scripted_agent(samples::python);
}

#[test]
fn a_pnpm_workspace() {
    with_the_scripted_agent(samples::pnpm);
}

#[test]
fn a_cargo_project() {
    with_the_scripted_agent(samples::cargo);
}
