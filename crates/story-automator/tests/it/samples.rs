//! Task and flow projects from `fixtures/`, and snapshots of what is said about them.

use automator_testkit::TestProject;

/// A committed copy of a fixture.
pub fn sample(name: &str) -> TestProject {
    let project = crate::project();
    let source = format!("{}/../../fixtures/{name}/.", env!("CARGO_MANIFEST_DIR"));
    project.invoke("cp", ["-R", &source, "."]).run().success();
    project.commit_all();
    project
}

/// Compares text with its snapshot, leaving out what differs from run to run.
#[track_caller]
pub fn assert_snapshot(name: &str, project: &TestProject, text: &str) {
    let filters = vec![
        (r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\dZ)?)?|\d{8}T\d{6}Z", "[DATE]"),
        (r"attempt [0-9a-f]+-\d+", "attempt [KEY]"),
    ];
    insta::with_settings!({filters => filters, omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, text.replace(project.dir().as_str(), "[LAB]"));
    });
}
