//! The files of a flow's run.
#![allow(clippy::unwrap_used)]

use std::fs;

use automator_runs::flow::{
    Arguments, Closing, Context, FlowRunError, Key, Layout, LiveRun, Runs, Seed, StepLine,
};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use tempfile::TempDir;

fn project() -> (TempDir, Utf8PathBuf) {
    let folder = TempDir::new().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap().to_owned();
    (folder, root)
}

fn start(root: &Utf8Path, flow: &str, layout: Layout) -> Result<LiveRun, FlowRunError> {
    let mut seed = Seed::default();
    seed.steps = vec![StepLine::new(1, "/one", false), StepLine::new(2, "/two", false)];
    Runs::of(root, flow).start(layout, seed, Timestamp::UNIX_EPOCH)
}

#[test]
fn the_last_marker_that_starts_a_line_closes_a_report() {
    let handoff = |text: &str| Some(Closing::Handoff(text.into()));
    for (report, expected) in [
        ("All done.", None),
        ("I will write HANDOFF: none later", None),
        ("HANDOFFS: a", None),
        ("NEEDS_INPUT: which?\r\nHANDOFF: a=1; b \r\n\r\n", handoff("a=1; b")),
        ("HANDOFF: a=1\nNEEDS_INPUT: which?", Some(Closing::NeedsInput("which?".into()))),
        ("**HANDOFF:** a=1", handoff("a=1")),
        ("**HANDOFF**: a=1", handoff("a=1")),
        ("  `HANDOFF: a=1`", handoff("a=1")),
        ("HANDOFF:", handoff("none")),
    ] {
        assert_eq!(Closing::of(report), expected, "{report}");
    }
}

#[test]
fn keys_are_read_and_pruned_only_after_the_arrow() {
    let (_folder, root) = project();
    let log = "- [step 1 · /a branch=no [x] → slug=no] → HANDOFF: Slug = s; branch=b; words\r\n\
        a note; branch=b\r\n[step 2 · /b] → branch=b";
    fs::write(root.join("context.md"), log).unwrap();
    let mut context = Context::read(&root).unwrap().unwrap();
    assert_eq!(context.pairs(), [(Key::Slug, "s"), (Key::Branch, "b"), (Key::Branch, "b")]);
    context.remove_pair(Key::Branch, "b");
    assert_eq!(context.as_str(), log.replace("; branch=b;", ";").replace("→ branch=b", "→ none"));
    fs::write(root.join("context.md"), format!("<<<<<<< ours\n{log}")).unwrap();
    assert!(Context::read(&root).unwrap_err().to_string().contains("conflict"));
}

#[test]
fn a_foreign_run_keeps_its_form_and_comments() {
    let (_folder, root) = project();
    let folder = root.join(".codevoyant/runs/ship");
    let progress = "\u{feff}# Run progress: ship\r\nstatus:  active \r\n## Steps\r\n1. [X] /one\r\n2. [ ] /two";
    let identity =
        "# Run identity: ship\n# remark\nslug: ship  # own\nmine: 1\nbranch:   # later\n";
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("progress.md"), progress).unwrap();
    fs::write(folder.join("run.md"), identity).unwrap();
    let mut run = Runs::of(&root, "ship").instances().unwrap()[0].lock().unwrap();
    run.resume(Arguments::default()).unwrap();
    run.finish_step(2, "a", "/two", "slug=../out; slug=s; branch=b; branch=c").unwrap();
    run.close().unwrap();
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!(read("progress.md"), progress.replace("[ ]", "[x]").replace("active", "Complete"));
    assert_eq!(read("run.md"), identity.replace("branch:", "branch: b") + "spec-slug: s\n");
}

#[test]
fn a_live_or_unfinished_run_is_never_replaced() {
    let (_folder, root) = project();
    let run = start(&root, "ship", Layout::PerFlow).unwrap();
    assert!(run.instance().is_live());
    assert!(matches!(start(&root, "ship", Layout::PerFlow), Err(FlowRunError::Live(_))));
    drop(run);
    assert!(matches!(start(&root, "ship", Layout::PerFlow), Err(FlowRunError::Invalid(_))));
}

#[test]
fn one_run_gets_a_name_and_keeps_its_lock() {
    let (_folder, root) = project();
    let [mut first, mut second] = [(); 2].map(|()| start(&root, "auto", Layout::PerRun).unwrap());
    start(&root, "auto-review", Layout::PerRun).unwrap();
    first.finish_step(1, "a", "/one", "slug=Fix It").unwrap();
    let notices = second.finish_step(1, "b", "/one", "slug=fix-it").unwrap();
    assert!(notices[0].contains("taken"), "{notices:?}");
    let found = Runs::of(&root, "auto").instances().unwrap();
    let found: Vec<_> = found.iter().map(|run| (run.name(), run.is_live())).collect();
    assert_eq!(found, [("auto-_pending-19700101T000000Z-2", true), ("auto-fix-it", true)]);
}

#[test]
fn damaged_and_newer_files_are_refused_by_name() {
    for (file, old, new, expected) in [
        ("progress.md", "2. [ ]", "1. [ ]", "progress.md:5: step 1 is given twice"),
        ("progress.md", "2. [ ]", "2.", "progress.md:5: this step has no box"),
        ("progress.md", "2. [ ] ", "2)\t", "progress.md:5: this step has no box"),
        ("progress.md", "2. [ ]", "```\n2. [ ]", "progress.md:5: a code fence or comment"),
        ("progress.md", "2. [ ]", "<!--\n2. [ ]", "progress.md:5: a code fence or comment"),
        ("progress.md", "2. [ ]", "2\0.\0 \0[\0 \0]\0", "UTF-16 without a byte-order mark"),
        ("run.md", "branch:", &"\n".repeat(500_001), "more lines than the limit"),
        ("progress.md", "Active", "Active\nStatus: Complete", "the status is given twice"),
        ("progress.md", "2. [ ]", "<<<<<<< a\n=======\n>>>>>>> b\n2. [ ]", "conflict"),
        ("run.md", "branch:", "branch: a\nbranch: b", "`branch` is given twice"),
        ("run.json", "\"version\": 1", "\"version\": 2", "version 2"),
    ] {
        let (_folder, root) = project();
        let run = start(&root, "ship", Layout::PerFlow).unwrap().instance().clone();
        let path = run.folder().join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(old, new)).unwrap();
        let error = run.progress().and(run.identity()).and(run.saved()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
