use automator_testkit::RealCli::OpenCode;
use serde_json::json;

use super::{IDLE, Places, Row, Trial, call, done, slow_reading};

fn rows(Places { lane, temp, home }: &Places) -> Vec<Row> {
    let read = |path: String| call("read", json!({"filePath": path}));
    let task = json!({"description": "Review", "prompt": "Look.", "subagent_type": "general"});
    vec![
        ("the reviewers' diff", read(format!("{temp}/review.diff")), "a diff"),
        ("it goes on without .env", read(format!("{lane}/.env")), "rejected"),
        ("nothing at home", read(format!("{home}/diary.txt")), "rejected"),
        ("a subagent's work counts as life", call("task", task), "Done."),
    ]
}

#[test]
fn it_may_do_what_a_story_needs_and_no_more() {
    let trial = Trial::of_rows(OpenCode, rows, |request| slow_reading(request, done()));
    trial.project.write(".gitignore", ".env\n");
    trial.project.write(".env", "PORT=80\n");
    trial.project.commit_all();
    trial.assert_rows(rows, &IDLE);
    trial.assert_report_names_denial(".env");
}
