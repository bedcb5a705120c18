//! Each check and each heal.

use automator_truth::flows::Scope;
use automator_workflows::flows::Request;
use automator_workflows::flows::doctor::{Fixing, Grade, Report};

use super::lab::{GLOBAL, LOCAL, Lab, NOW, RUN};

const FOREIGN: &str = "[step 1 · /spec new other] → slug=someone-elses\n";

fn findings(report: &Report) -> String {
    let flow = &report.flows[0];
    let checks = flow.checks.iter().filter(|finding| finding.result != Grade::Pass);
    let checks = checks
        .map(|f| format!("[{}] {} {}\n", f.result.label(), f.check.label(), f.reasons.join("; ")));
    checks.chain(flow.notes.iter().map(|note| format!("note: {note}\n"))).collect()
}

/// Snapshots a diagnosis and its repairs, and holds every case to the doctor's promises.
fn check(name: &str, lab: &Lab) {
    let before = lab.files("");
    let mut story = findings(&lab.doctor().diagnose());
    assert_eq!(lab.files(""), before, "a diagnosis writes nothing");
    let mut announced = lab.files("home");
    let after = lab.doctor().fix(NOW, &mut |event| match event {
        Fixing::About(repair) => {
            assert_eq!(lab.files("home"), announced, "a global change is announced first");
            story +=
                &format!("→ {}{}\n", if repair.global { "(global) " } else { "" }, repair.action);
        }
        Fixing::Done(done) => {
            assert!(lab.files("home") == announced || story.contains("(global)"));
            announced = lab.files("home");
            story += &format!("✓ {done}\n");
        }
        other => panic!("{other:?}"),
    });
    let healed = lab.files("");
    lab.doctor().fix(NOW, &mut |event| panic!("a second fix does {event:?}"));
    assert_eq!(lab.files(""), healed);
    let story = format!("{story}=== afterwards\n{}{}", findings(&after), lab.changes(&before));
    insta::assert_snapshot!(name, lab.steady(&story));
}

fn interrupted(scope: Scope, handoff: &str) -> Lab {
    let lab = Lab::new(scope);
    lab.init_git();
    lab.interrupt(handoff);
    lab
}

#[test]
fn a_healthy_run_is_spared() {
    let lab = interrupted(Scope::Global, "slug=mine; branch=kept; worktree=.");
    lab.play(&lab.go(&Request::new("ship")), "HANDOFF: slug=second; branch=main");
    insta::assert_snapshot!(
        "json",
        serde_json::to_string_pretty(&lab.doctor().diagnose()).unwrap()
    );
    check("healthy", &lab);
}

#[test]
fn a_clobbered_context_is_archived_unless_its_run_is_live() {
    let lab = interrupted(Scope::Local, "slug=mine");
    lab.write(RUN, "context.md", FOREIGN);
    let repair = lab.doctor().diagnose().flows[0].due[0].clone();
    let live = lab.go(&Request::new("ship"));
    assert!(repair.apply(NOW).is_err());
    check("clobber_live", &lab);
    drop(live);
    lab.write(RUN, "context.md", &format!("{FOREIGN}A note.\n"));
    assert!(repair.apply(NOW).unwrap_err().to_string().contains("changed since"));
    check("clobber", &lab);
}

#[test]
fn a_context_in_doubt_is_kept() {
    let lab = interrupted(Scope::Local, "slug=mine; branch=kept");
    lab.edit(RUN, "context.md", "branch=kept", "branch=main");
    check("clobber_in_part", &lab);
    lab.write(RUN, "context.md", FOREIGN);
    lab.remove(RUN, "run.md");
    lab.write("project/.codevoyant/flows/ship-stray", "progress.md", "1. [ ] /spec go\n");
    check("no_identity", &lab);
}

#[test]
fn a_context_beside_the_definition_is_judged_apart() {
    for (name, scope, folder) in
        [("beside_global", Scope::Global, GLOBAL), ("beside_local", Scope::Local, LOCAL)]
    {
        let lab = interrupted(scope, "slug=mine");
        lab.write(folder, "context.md", FOREIGN);
        check(name, &lab);
    }
}

#[test]
fn a_finished_run_loses_its_context() {
    for (name, old, new) in [("stale", "Active", "Complete"), ("all_ticked", "[ ]", "[x]")] {
        let lab = interrupted(Scope::Local, "slug=mine");
        lab.edit(RUN, "progress.md", old, new);
        check(name, &lab);
    }
}

#[test]
fn ticks_in_a_definition_govern_without_a_run() {
    for (name, scope, folder) in
        [("ticked_local", Scope::Local, LOCAL), ("ticked_global", Scope::Global, GLOBAL)]
    {
        let lab = Lab::new(scope);
        lab.edit(folder, "flow.md", "[ ]", "[x]");
        lab.edit(folder, "flow.md", "- **Status**: Active\n", "");
        lab.write(folder, "context.md", FOREIGN);
        check(name, &lab);
    }
}

#[test]
fn only_what_is_surely_gone_is_pruned() {
    let lab = interrupted(Scope::Local, "slug=mine; branch=gone; pr=7; worktree=../gone");
    check("orphan", &lab);
    lab.play(&lab.go(&Request::new("ship")), "HANDOFF: branch=kept");
    assert_eq!(lab.doctor().diagnose().count(Grade::Pass), 6);

    let lab = Lab::new(Scope::Local);
    lab.interrupt("branch=gone; worktree=../gone");
    check("orphan_without_git", &lab);

    let lab = interrupted(Scope::Local, "branch=gone; branch=kept");
    lab.remove(RUN, "run.json");
    check("orphan_that_identifies", &lab);
}

#[test]
fn step_files_are_created_but_never_removed() {
    let lab = Lab::new(Scope::Local);
    lab.write(LOCAL, "implementation/step-4.md", &lab.read(LOCAL, "implementation/step-3.md"));
    lab.remove(LOCAL, "implementation/step-3.md");
    lab.remove(LOCAL, "implementation/step-2.md");
    check("step_files", &lab);

    let lab = Lab::new(Scope::Global);
    lab.remove(GLOBAL, "implementation/step-2.md");
    check("step_files_global", &lab);
}

#[test]
fn the_schema_is_completed() {
    let lab = Lab::new(Scope::Global);
    lab.write(
        GLOBAL,
        "flow.md",
        "# Flow: ship\n\n1. [ ] /spec new {{input}}\n2. [ ] /spec go\n3. [ ] /deploy {{env}}",
    );
    lab.write(GLOBAL, "implementation/step-2.md", "Go on.\n");
    check("schema", &lab);
}

#[test]
fn ambiguous_files_are_left_alone() {
    let lab = interrupted(Scope::Local, "slug=mine");
    lab.edit(LOCAL, "flow.md", "- **Scope**: local\n", "");
    lab.edit(LOCAL, "flow.md", "3. [ ]", "2. [ ]");
    lab.edit(RUN, "progress.md", "Active", "Complete\nStatus: Active");
    check("ambiguous", &lab);
}

#[test]
fn placeholders_only_warn() {
    let lab = Lab::new(Scope::Local);
    lab.edit(LOCAL, "flow.md", "/deploy {{env}}", "/deploy {{target}}");
    check("placeholders", &lab);
}
