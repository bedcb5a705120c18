use automator_text::Diagnostic;
use automator_truth::bmad::{ComplexityRules, Level, Project, Selection};

use super::{IMPL, Sample};

fn sample(rows: &[&str], epics: &str, files: &[(&str, &str)]) -> Sample {
    let sample = Sample::with_board(rows, epics);
    for (name, status) in files {
        sample.write(&format!("{IMPL}/{name}.md"), &format!("---\nstatus: {status}\n---\n"));
    }
    sample
}

fn warnings(project: &Project, terms: &[&str]) -> Vec<String> {
    let mut selection = Selection::default();
    selection.terms = terms.iter().map(ToString::to_string).collect();
    let selected = project.select(&selection).unwrap();
    let all = [selected.warnings, project.warnings_about(&selected.stories)].concat();
    all.iter().map(|it| it.to_string().replace(&format!("{IMPL}/"), "")).collect()
}

#[test]
fn records_that_disagree_are_named_for_the_selected_work() {
    let rows = [
        "1-1-cart: done",
        "1-2-pay: ready-for-dev",
        "1-3-ship: review",
        "1-4-show-the-list",
        "1-5-wrap",
        "1-6-track: review",
        "2-1-old: done",
        "2-2-gone: superseded",
    ];
    let files = [
        ("1-1-cart", "review"),
        ("1-2-pay", "review"),
        ("spec-1-3-ship", "done"),
        ("1-4-editor-setup", "done"),
        ("spec-1-5-wrap", "cancelled"),
        ("2-1-old", "review"),
    ];
    let sample = sample(&rows, "", &files);
    let project = sample.load();
    assert_eq!(
        warnings(&project, &[]),
        [
            "sprint-status.yaml: `2-2-gone` has the status `superseded`, and is not run",
            "spec-1-5-wrap.md: story 1.5 is `cancelled` here, and is not run",
            "_bmad-output/planning-artifacts/epics.md: this epics file is empty",
            "1-2-pay.md: story 1.2 is `review` here and `ready-for-dev` on the board",
            "1-1-cart.md: story 1.1 is `review` here and done on the board",
            "sprint-status.yaml: story 1.6 is at `review` with no file, so it is planned anew",
            "`1-4-show-the-list` shares only its number with 1-4-editor-setup.md, which is left alone",
            "story 1.4 is not in the epics, and has no file",
            "story 1.6 is not in the epics, and has no file",
        ]
    );
    assert!(project.search.story_files(sample.root(), "1-4-show-the-list").unwrap().is_empty());
    assert_eq!(warnings(&project, &["1.3"]).len(), 2);

    sample.write(&format!("{IMPL}/spec-1-5-wrap.md"), "---\rstatus: cancelled\r---\r");
    let refusal = sample.load().select(&Selection::default()).unwrap_err();
    assert!(refusal.message().contains("carriage return"), "{refusal}");
}

#[test]
fn alike_warnings_are_joined() {
    let project = sample(&["1-1-a", "1-2-b", "1-3-c", "1-4-d"], "# Shop", &[]).load();
    let joined = "story 1.1 is not in the epics, and has no file (likewise 1.2, 1.3, 1.4)";
    assert_eq!(warnings(&project, &[]), [joined]);

    let odd = |file| Diagnostic::new("it is odd").in_file(file).with_hint("mend it");
    let joined = Diagnostic::joined(&["a", "a", "b", "c"].map(odd));
    assert_eq!(joined.len(), 1);
    assert_eq!(format!("{:#}", joined[0]), "a: it is odd (and 3 more like it, in b, c); mend it");
}

#[test]
fn the_file_that_has_come_further_is_the_storys_record() {
    let files = [
        ("1-1-a", "ready-for-dev"),
        ("spec-1-1-a", "done"),
        ("1-2-b", "review"),
        ("spec-1-2-b", "draft"),
        ("1-3-authentication-api", "ready-for-dev"),
    ];
    let project =
        sample(&["1-1-a: review", "1-2-b: review", "1-3-auth", "1-4-d"], "", &files).load();
    let records: Vec<_> =
        project.stories().iter().map(|it| (it.goes_by_spec(), it.goes_by_story_file())).collect();
    assert_eq!(records, [(true, false), (false, true), (false, true), (false, false)]);
}

#[test]
fn a_story_never_takes_the_title_of_another() {
    let rows =
        ["1-1-add-account", "1-1-set-up-monorepo", "1-2-export-totals", "epic-2", "e-2-1-pay"];
    let epics = "### Story 1.1: Set up the monorepo\n### Story 1.2: Sign in\n### Story 2.1: Pay up";
    let sample = sample(&rows, epics, &[]);
    sample.write(&format!("{IMPL}/1-2-export-totals.md"), "# Story 1.2: Export the totals");
    let project = sample.load();
    let titles: Vec<_> = project.stories().iter().map(|story| story.title.as_str()).collect();
    assert_eq!(titles, ["add account", "Set up the monorepo", "Export the totals", "Pay up"]);
}

#[test]
fn a_longer_story_with_more_criteria_scores_higher() {
    let level = |criteria: usize| {
        let criterion = format!("**Given** a cart {}\n", "and a further word ".repeat(10));
        let epics =
            format!("### Story 1.1: Sum\nAcceptance Criteria:\n{}", criterion.repeat(criteria));
        let project = sample(&["1-1-sum"], &epics, &[]).load();
        ComplexityRules::default().score_story(&project, &project.stories()[0]).level
    };
    assert_eq!([2, 5, 9].map(level), [Level::Low, Level::Medium, Level::High]);
}
