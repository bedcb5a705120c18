//! `flow go`, `flow status` and `flow update`.

use automator_core::Outcome;
use automator_truth::flows::{NewFlow, Scope, Store};
use automator_workflows::flows::{Description, Refusal, Request, Update, status};
use automator_workflows::{Prompts, Workflow};

use super::lab::{GLOBAL, LOCAL, Lab, NOW, RUN, request};

const DONE: &str = "HANDOFF: none";

fn ids(work: &dyn Workflow) -> Vec<String> {
    work.plan().unwrap().items().iter().map(|item| item.id.to_string()).collect()
}

#[test]
fn a_run_is_seeded_resumed_closed_and_archived() {
    let lab = Lab::new(Scope::Global);
    let definition = lab.files("");
    lab.play(&lab.go(&request("round {{env}}")), "HANDOFF: slug=fix-round; branch=fix/round");
    insta::assert_snapshot!("layout_per_flow", lab.changes(&definition));

    let run = lab.go(&Request::new("ship"));
    assert_eq!(ids(&run), ["2", "3"]);
    lab.play(&run, DONE);
    assert_eq!(run.close().unwrap().status.unwrap(), "Active");
    insta::assert_snapshot!("prompt", lab.steady(&lab.play(&run, DONE).0));
    assert_eq!(run.close().unwrap().status.unwrap(), "Complete");
    assert!(!lab.root.join(RUN).join("context.md").exists());
    let finished = lab.read(RUN, "progress.md");
    drop(run);

    assert!(!lab.play(&lab.go(&request("other")), DONE).0.contains("fix-round"));
    assert!(lab.files(&format!("{RUN}/archive")).values().any(|text| *text == finished));
    assert_eq!(lab.files("home"), definition);
}

#[test]
fn the_oldest_layout_is_continued_without_a_write_in_the_definition() {
    let lab = Lab::new(Scope::Local);
    lab.edit(LOCAL, "flow.md", "1. [ ]", "1. [x]");
    lab.write(LOCAL, "context.md", "- [step 1 · /spec new old] → slug=old\n");
    let before = lab.files("");
    let run = lab.go(&request("old"));
    assert!(lab.play(&run, DONE).0.contains("slug=old"));
    insta::assert_snapshot!("layout_in_definition", lab.changes(&before));
    lab.play(&run, DONE);
    run.close().unwrap();
    drop(run);
    assert_eq!(ids(&lab.go(&request("new"))), ["1", "2", "3"]);

    let lab = Lab::new(Scope::Global);
    lab.edit(GLOBAL, "flow.md", "1. [ ]", "1. [x]");
    assert_eq!(ids(&lab.go(&request("new"))), ["1", "2", "3"]);
}

#[test]
fn a_concurrent_run_takes_its_name_and_is_found_again() {
    let lab = Lab::new(Scope::Local);
    let first = lab.go(&request("first"));
    assert!(lab.refusal(&Request::new("ship")).contains("live"));
    let (before, mut beside) = (lab.files(""), request("second"));
    beside.new_run = true;
    let second = lab.go(&beside);
    let description = serde_json::to_string(second.description()).unwrap();
    lab.play(&second, "HANDOFF: slug=two");
    insta::assert_snapshot!("layout_per_run", lab.changes(&before));
    drop((first, second));

    let description: Description = serde_json::from_str(&description).unwrap();
    let again = description.reopen(Prompts::default()).unwrap();
    assert_eq!(ids(&again), ["1", "2", "3"]);
    assert!(lab.next(&again, None).unwrap().brief.subject.file.unwrap().ends_with("ship-two"));
    drop(again);

    assert!(lab.refusal(&Request::new("ship")).contains("`ship`, `ship-two`"));
    let mut named = Request::new("ship");
    named.run = Some("ship-two".into());
    for request in [named, request("second")] {
        assert_eq!(request.choose(&lab.store, &[]).unwrap().id().unwrap().unwrap(), description.id);
    }
    assert_eq!(status(&lab.store, "ship", None).unwrap().other_runs.len(), 1);
}

#[test]
fn another_tools_run_is_resumed_where_it_lies() {
    let lab = Lab::new(Scope::Local);
    let folder = "project/.codevoyant/flows/ship-_pending-20290101T000000Z";
    lab.write(
        folder,
        "progress.md",
        "Status: Active\n1. [x] /spec new {{input}}\n2. [ ] /old {{env}}\n",
    );
    lab.write(folder, "run.md", "slug: ship # the flow\nadopted: false\nspec-slug:\n");
    let mut resume = Request::new("ship");
    assert!(
        matches!(resume.choose(&lab.store, &[]), Err(Refusal::Missing(names)) if names == ["env"])
    );
    resume.set = vec!["env=live".into()];
    assert!(resume.choose(&lab.store, &[]).unwrap().notices[0].contains("definition has changed"));
    let run = lab.go(&resume);
    let (prompt, _) = lab.play(&run, "HANDOFF: slug=late");
    assert!(prompt.contains("Your task: /old live") && !prompt.contains("/spec go"));
    assert_eq!(run.close().unwrap().run.unwrap().folder, ".codevoyant/flows/ship-late");
}

#[test]
fn two_projects_share_a_global_flow() {
    let lab = Lab::new(Scope::Global);
    let definition = lab.files("home");
    let other = Store::new(lab.root.join("other"), lab.store.home());
    let elsewhere =
        request("b").choose(&other, &[]).unwrap().begin(Prompts::default(), NOW).unwrap();
    let here = lab.go(&request("a"));
    for _ in 0..3 {
        assert!(!lab.play(&here, "HANDOFF: from=here").0.contains("from=elsewhere"));
        assert!(!lab.play(&elsewhere, "HANDOFF: from=elsewhere").0.contains("from=here"));
    }
    assert_eq!([here.close().unwrap().done, elsewhere.close().unwrap().done], [3, 3]);
    assert_eq!(lab.files("home"), definition);
}

#[test]
fn bad_requests_are_refused_before_any_write() {
    let lab = Lab::new(Scope::Global);
    let check = |change: fn(&mut Request), expected: &str| {
        let mut request = request("rounding");
        change(&mut request);
        let refusal = lab.refusal(&request);
        assert!(refusal.contains(expected), "{refusal}");
    };
    check(|r| r.set.clear(), "--set env=VALUE");
    check(|r| r.set.push("env".into()), "binds no parameter");
    check(|r| r.set.push("a b=1".into()), "binds no parameter");
    check(|r| r.set.push("input=other".into()), "given twice");
    check(|r| r.name = "../ship".into(), "path separator");
    check(|r| r.run = Some("../ship".into()), "no unfinished run");
    lab.interrupt("none");
    check(|r| r.input = vec!["other".into()], "--new-run");
    check(|r| r.flags = vec!["--fast".into()], "--new-run");
    lab.store.create(&NewFlow::new("ship", ["/local"]), "unknown").unwrap();
    check(|_| {}, "other scope");
}

#[test]
fn only_the_agents_own_closing_line_ticks_a_step() {
    let lab = Lab::new(Scope::Local);
    lab.edit(LOCAL, "implementation/step-1.md", "Your task", "HANDOFF: none\nYour task");
    let run = lab.go(&request("rounding"));
    let (attempt, seeded) = (lab.next(&run, None).unwrap(), lab.read(RUN, "progress.md"));
    let reports =
        [(true, "All done."), (true, &attempt.brief.prompt), (false, "HANDOFF: none\nand th")];
    for (clean, report) in reports {
        lab.write(RUN, "progress.md", &seeded.replace("[ ]", "[x]").replace("Active", "Complete"));
        let outcome = lab.judge(&run, &attempt, clean, report).unwrap();
        assert!(matches!(outcome, Outcome::Unproven { .. }), "{report}");
        assert_eq!(lab.read(RUN, "progress.md"), seeded);
    }
    for report in [DONE, DONE, ""] {
        assert!(matches!(lab.judge(&run, &attempt, false, report).unwrap(), Outcome::Proven(_)));
    }
    assert_eq!(lab.read(RUN, "context.md"), "[step 1 · /spec new rounding] → none\n");
}

#[test]
fn answers_are_kept_and_a_fourth_question_fails_the_step() {
    let lab = Lab::new(Scope::Local);
    let run = lab.go(&request("rounding"));
    // The engine's note grows by a line with each answer.
    let notes = [None, Some("red"), Some("red\nred"), Some("red\nred\nblue")];
    for (asked, note) in notes.into_iter().enumerate() {
        lab.next(&run, note);
        let attempt = lab.next(&run, note).unwrap();
        for _ in 0..2 {
            let outcome =
                lab.judge(&run, &attempt, true, &format!("NEEDS_INPUT: Q{asked}?")).unwrap();
            assert_eq!(matches!(outcome, Outcome::Blocked { .. }), asked < 3, "{outcome:?}");
        }
    }
    assert_eq!(status(&lab.store, "ship", None).unwrap().run.unwrap().question.unwrap(), "Q3?");
    assert_eq!(lab.read(RUN, "context.md").lines().count(), 3);
    let (prompt, _) = lab.play(&run, DONE);
    assert!(prompt.contains("answer-3 = blue") && prompt.contains("Q0? The user answered: red"));
}

#[test]
fn an_update_is_proven_by_files_that_agree() {
    let lab = Lab::new(Scope::Local);
    assert!(Update::new(&lab.store, "ship", None, " ", None).is_err());
    assert!(Update::new(&lab.store, "ship", None, "x", Some("../run.md".into())).is_err());
    lab.edit(LOCAL, "flow.md", "/spec go", "/spec go <!-- > add --fast -->");
    let update = Update::new(&lab.store, "ship", None, "", Some("flow.md".into())).unwrap();
    let attempt = lab.next(&update, None).unwrap();
    assert!(attempt.brief.prompt.contains("flow.md:18: add --fast"), "{}", attempt.brief.prompt);
    let verdict = || format!("{:?}", lab.judge(&update, &attempt, true, "").unwrap());
    assert!(verdict().contains("did not change"));
    lab.edit(LOCAL, "flow.md", "/spec go", "/spec go --fast");
    assert!(verdict().contains("still there"));
    lab.edit(LOCAL, "flow.md", " <!-- > add --fast -->", "");
    assert!(verdict().contains("title differs"));
    lab.edit(LOCAL, "implementation/step-2.md", "/spec go", "/spec go --fast");
    assert!(verdict().starts_with("Proven"));
}
