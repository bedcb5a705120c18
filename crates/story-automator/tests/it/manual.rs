//! Every command line that the manual shows is run, so none can go stale unnoticed.

use automator_testkit::{Rule, Task};

use crate::{RUN, sprint};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The lines of a page's shell blocks that call the program, without what the shell would add.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```").skip(1).step_by(2).filter(|block| block.starts_with("sh"));
    let lines =
        blocks.flat_map(str::lines).filter_map(|line| line.trim().strip_prefix("story-automator "));
    let words = |line: &str| {
        let words = shell_words::split(line).expect("a whole command on one line");
        words
            .into_iter()
            .take_while(|word| !word.starts_with(['|', '>']))
            .map(|word| word.replace('~', ".."))
            .collect()
    };
    lines.map(words).collect()
}

/// Each page gets a project with stories, a task and a run that waits for a decision. A command
/// may be refused there, as `run` is; it must be understood, and must not fail.
#[test]
fn the_manuals_commands_are_understood() {
    let docs =
        std::fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([format!("{ROOT}/README.md").into()]);
    let mut count = 0;
    for page in pages {
        let commands = commands(&std::fs::read_to_string(&page).unwrap());
        if commands.is_empty() {
            continue;
        }
        let project = sprint(&["1-1-cart: done", "2-3-pay: ready-for-dev", "2-4-ship"]);
        project.add_task(Task::new("PAY-014"));
        project.program("npm", "true");
        project.script([Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").times(1)]);
        project.run(RUN).exits(3);
        for command in commands {
            let output = project.run(&command);
            let is_a_check = command[0] == "doctor" || command.contains(&"--rehearse".to_owned());
            assert!(
                !output.stderr.contains("--help'") && (output.code != Some(1) || is_a_check),
                "{}: {output}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count > 25, "only {count} commands were found");
}
