use automator_truth::bmad::{GraphOptions, Project, Selection};

use super::Sample;

fn selected(project: &Project, request: &str) -> Option<String> {
    let mut selection = Selection::default();
    match request.split_once('=') {
        Some(("epic", epic)) => selection.epics.push(epic.to_owned()),
        Some((_, positions)) => selection.positions = Some(positions.to_owned()),
        None => selection.terms = request.split_whitespace().map(str::to_owned).collect(),
    }
    let stories = project.select(&selection).ok()?.stories;
    Some(stories.iter().map(|story| story.item.as_str()).collect::<Vec<_>>().join(" "))
}

#[test]
fn selections_name_whole_ids() {
    let rows = [
        "1-1-a",
        "1-2-old: superseded",
        "1-2-new",
        "1-3-b: done",
        "1-6a-c",
        "1-6b-d",
        "1-10-e",
        "2-1-f",
        "2-1-g",
        "2-2-h: blocked",
        "FIX-7",
    ];
    let project = Sample::with_board(&rows, "## Story 1.10: E\n## Story 1.1: A\n").load();
    for (request, wanted) in [
        ("", Some("1.1 1.2 1.6a 1.6b 1.10 2-1-f 2-1-g FIX-7")),
        ("1-10 1.1,1.1", Some("1.1 1.10")),
        ("1.6", Some("1.6a 1.6b")),
        ("1.6B-2.1", Some("1.6b 1.10 2-1-f 2-1-g")),
        ("1.2-1.6", Some("1.2 1.6a 1.6b")),
        ("fix-7 2-1-g", Some("2-1-g FIX-7")),
        ("1.3 2.2", Some("")),
        ("epic=2", Some("2-1-f 2-1-g")),
        ("positions=1", Some("1.10")),
        ("positions=2-1", Some("1.1 1.10")),
        ("9.9", None),
        ("1", None),
        ("1.10-1.1", None),
        ("epic=3", None),
        ("positions=1 2", None),
        ("positions=0", None),
    ] {
        assert_eq!(selected(&project, request).as_deref(), wanted, "{request}");
    }
    let range = project.resolve_range(&["1.3".into(), "1.2".into(), "1-3".into()]).unwrap();
    assert_eq!(range.iter().map(|story| &story.key).collect::<Vec<_>>(), ["1-3-b", "1-2-new"]);
}

/// Each story's dependencies in board order, then the number of warnings.
fn graph(epics: &str, options: &GraphOptions) -> String {
    let rows = ["1-1-a", "1-2-b", "1-3-c", "1-4-d: blocked", "2-1-e", "2-2-f"];
    let project = Sample::with_board(&rows, epics).load();
    let stories = project.select(&Selection::default()).unwrap().stories;
    match project.graph(&stories, options) {
        Ok(graph) => {
            let needs: Vec<_> =
                stories.iter().map(|it| graph.depends_on[&it.item].join("+")).collect();
            format!("{} {}", needs.join("|"), graph.warnings.len())
        }
        Err(problem) => problem.to_string(),
    }
}

#[test]
fn a_declared_line_replaces_the_chain() {
    for (line, wanted) in [
        ("", "1.3 0"),
        ("**Dependencies:** None (unlike Story 1.1)", " 0"),
        ("Depends on: N/A", " 0"),
        ("**Prerequisites**: Story 1.1. Story 1.2 is similar.", "1.1 0"),
        ("- Dependency: Stories 1.1-1.3", "1.1+1.2+1.3 0"),
        ("Depends on: 1.1 through Story 1.3", "1.1+1.2+1.3 0"),
        ("Depends on:\n\n- Story 1.1 (the cart)\n- `1-2-b`", "1.1+1.2 0"),
        ("Dependencies: the parser library 1.1", "1.3 1"),
        ("Depends on: Story 1.1, the login page", "1.1 1"),
        ("Depends on: the cart (Story 1.1), 1.2 [not 1.3] and [Story 1.3](a.md)", "1.1+1.2+1.3 0"),
        ("Depends on: [1.1, 1.2]", "1.1+1.2 0"),
        ("Depends on: Epic 1", "1.3 1"),
        ("Depends on: epic-1", "1.3 1"),
        ("Depends on: Epic 9", "1.3 1"),
        ("Depends on: Epic 1 (the cart), 1.1", "1.1+1.3 1"),
        ("Depends on: Epic 9 [later], 1-2-b", "1.2 1"),
        ("Depends on: Story 1.4", " 1"),
        ("Depends on: Story 8.8", "1.3 1"),
    ] {
        let found = graph(&format!("### Story 2.1: E\n{line}\n"), &GraphOptions::default());
        let (needs, warnings) = wanted.split_once(' ').unwrap();
        assert_eq!(found, format!("|1.1|1.2|{needs}|2.1 {warnings}"), "{line}");
    }
}

#[test]
fn epics_and_overrides_loosen_the_chain() {
    let mut options = GraphOptions::default();
    assert_eq!(graph("## Epic 2: B\nDepends on: none", &options), "|1.1|1.2||2.1 0");
    options.independent_epics = true;
    assert_eq!(graph("", &options), "|1.1|1.2||2.1 0");
    let epics = "### Story 1.3: C\nDepends on: none\n## Epic 2: B\nDepends on: Epic 1";
    assert_eq!(graph(epics, &options), "|1.1||1.2+1.3|2.1 1");
    options.overrides.insert("2-2".into(), vec!["1-1-a".into()]);
    assert_eq!(graph("", &options), "|1.1|1.2||1.1 0");
}

#[test]
fn what_an_epic_is_declared_to_need_is_no_guess_for_any_of_its_stories() {
    let rows = ["1-1-a", "1-2-b", "2-1-c", "2-2-d"];
    let project = Sample::with_board(&rows, "## Epic 2: B\nDepends on: Epic 1").load();
    let stories = project.select(&Selection::default()).unwrap().stories;
    let graph = project.graph(&stories, &GraphOptions::default()).unwrap();
    assert_eq!(graph.assumed.keys().collect::<Vec<_>>(), ["1.2", "2.2"]);
    assert_eq!(graph.implied["2.1"], ["1.1"]);
    assert_eq!(graph.implied["2.2"], ["1.1", "1.2"]);
}

#[test]
fn only_a_declared_cycle_is_an_error() {
    let forward = "### Story 1.2: B\nDepends on: Story 1.3\n";
    assert_eq!(graph(forward, &GraphOptions::default()), "|1.3|1.1|1.3|2.1 0");
    let cycle = format!("{forward}### Story 1.3: C\nDepends on: Story 1.2\n");
    assert!(graph(&cycle, &GraphOptions::default()).ends_with("1.2 -> 1.3 -> 1.2"));
}
