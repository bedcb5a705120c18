//! Types the tutorial's commands, and compares what they print with the output that it shows.

use regex::Regex;

use super::reader;
use crate::project;

/// Stands in the page for any number of lines.
const GAP: &str = "…";
/// What differs from one run to the next: the run's name, times of day, commit ids and durations.
const VARYING: &str = r"\d{8}-\d{6}|\d\d:\d\d:\d\d|\b[0-9a-f]{8}\b|<?\b(\d+m )?\d+s\b";

#[test]
fn the_commands_print_what_the_page_shows() {
    let project = project();
    reader::put_on_path(&project);
    let mut folder = project.home();
    let mut printed = String::new();
    for block in reader::page("tutorial.md").split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "text" {
            assert!(shows(text, &printed), "the page shows:\n{text}\nbut it printed:\n{printed}");
            continue;
        }
        printed.clear();
        for line in text.lines() {
            if let Some(name) = line.strip_prefix("cd ") {
                folder.push(name);
                continue;
            }
            // The first run stops at the agent's question.
            let code = if line.starts_with("story-automator run") { 3 } else { 0 };
            let shell = project.invoke("bash", ["-c", &format!("{line} 2>&1")]);
            printed.push_str(&shell.current_dir(&folder).run_long().exits(code).stdout);
        }
    }
}

#[test]
fn an_excerpt_must_mark_each_gap_and_keep_the_order() {
    let printed = "05:27:14 started\nworked\ncommitted as 85c4b19b\n";
    assert!(shows("22:00:00 started\n…\ncommitted as ef4431c0\n", printed));
    assert!(!shows("22:00:00 started\ncommitted as ef4431c0\n", printed));
    assert!(!shows("…\nworked\n", printed));
    assert!(!shows("…\nworked\n…\n22:00:00 started\n…\n", printed));
}

fn shows(excerpt: &str, printed: &str) -> bool {
    let varying = Regex::new(VARYING).unwrap();
    let mut pattern = String::from("^");
    for line in varying.replace_all(excerpt, "_").lines() {
        if line == GAP {
            pattern.push_str(r"(.*\n)*");
        } else {
            pattern.push_str(&regex::escape(line));
            pattern.push('\n');
        }
    }
    pattern.push('$');
    Regex::new(&pattern).unwrap().is_match(&varying.replace_all(printed, "_"))
}
