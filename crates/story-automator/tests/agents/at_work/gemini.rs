use automator_testkit::RealCli::Gemini;
use serde_json::json;

use super::{IDLE, Places, Row, Trial, call, shell, slow_reading};

fn rows(Places { lane, temp, home }: &Places) -> Vec<Row> {
    let read = |path: String| call("read_file", json!({"file_path": path}));
    let subagent = call("invoke_agent", json!({"agent_name": "generalist", "prompt": "Look."}));
    let render = "mkdir rendered && echo \"$(echo the) skill\" | tee rendered/skill.md";
    let manifest = json!({"file_path": format!("{lane}/package.json"), "content": "{}"});
    vec![
        ("a command within a command", shell(render), "the skill"),
        ("a skill that git ignores", read(format!("{lane}/rendered/skill.md")), "the skill"),
        ("the reviewers' diff", read(format!("{temp}/review.diff")), "a diff"),
        ("lent settings are hidden", shell("git check-ignore .gemini/*.json"), "settings.json"),
        ("no build file, as the plan says", call("write_file", manifest), "denied"),
        ("nothing at home", read(format!("{home}/diary.txt")), "not in workspace"),
        ("a subagent's work counts as life", subagent, "GOAL"),
    ]
}

#[test]
fn it_may_do_what_a_story_needs_and_no_more() {
    let trial = Trial::of_rows(Gemini, rows, |request| {
        slow_reading(request, call("complete_task", json!({"result": {"response": "Done."}})))
    });
    let project = &trial.project;
    project.write(".gitignore", "rendered/\n");
    project.commit_all();
    trial.assert_rows(rows, &IDLE);
    trial.assert_report_names_denial("diary.txt");
    assert_eq!(project.git(["ls-files", ".gemini"]), "");

    project.write(".gemini/settings.json", "{}");
    project.run(["plan", "--agent", "gemini"]).says("will not read files that git ignores");
}
