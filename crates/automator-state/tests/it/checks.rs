use std::time::Duration;

use automator_state::{Column, Lifecycle, Severity, StateDocument};

use crate::{new_run, noon, parse};

type Edit = fn(&mut StateDocument);

const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn each_fault_is_one_finding_with_a_place_and_a_next_step() {
    assert_eq!(new_run("").findings(noon() + HOUR * 9, HOUR), []);
    let cases: [(Edit, Severity, &str); 9] = [
        (|d| d.set("epic", "").unwrap(), Severity::Critical, "`epic` is missing"),
        (|d| d.set("status", "SOMETIMES").unwrap(), Severity::Critical, "`SOMETIMES` is none of"),
        (|d| d.set("status", "STOPPED").unwrap(), Severity::Info, "read as PAUSED"),
        (|d| d.set("lastUpdated", "today").unwrap(), Severity::Critical, "not a timestamp"),
        (|d| d.set("storyRange", ["4.1", "4.10", "5.1"]).unwrap(), Severity::Warning, "has no row"),
        (|d| d.set("currentStory", "9.9").unwrap(), Severity::Warning, "not in the range"),
        (|d| d.set_cell("4.1", Column::Dev, "done"), Severity::Warning, "`create-story` is not"),
        (|d| d.set_status(Lifecycle::InProgress).unwrap(), Severity::Warning, "nothing since"),
        (|d| d.set_max_parallel(0).unwrap(), Severity::Warning, "`maxParallel`"),
    ];
    for (edit, severity, cause) in cases {
        let mut document = new_run("");
        edit(&mut document);
        let findings = document.findings(noon() + HOUR * 9, HOUR);
        let [finding] = &findings[..] else { panic!("{cause}: {findings:?}") };
        assert_eq!(finding.severity, severity);
        assert!(finding.diagnostic.message().contains(cause), "{finding:?}");
        assert!(
            finding.diagnostic.position().unwrap().line > 1 && finding.diagnostic.hint().is_some()
        );
    }
}

#[test]
fn an_emoji_in_the_old_tools_spelling_is_read_and_not_critical() {
    let document = parse(&new_run("").text().as_str().replace("\"Epic 4\"", r#""\ud83d\ude00""#));
    assert_eq!(document.epic_name().unwrap(), "😀");
    assert!(
        document.findings(noon(), HOUR).iter().all(|finding| finding.severity < Severity::Critical)
    );
}

#[test]
fn many_findings_of_a_kind_are_counted() {
    let mut document = new_run("");
    let added = (1..=100).map(|story| format!("5.{story}"));
    document
        .set("storyRange", Vec::from_iter(document.story_range().into_iter().chain(added)))
        .unwrap();
    let findings = document.findings(noon(), HOUR);
    assert_eq!(
        (findings.len(), findings[20].diagnostic.message()),
        (21, "80 more findings like these")
    );
}
