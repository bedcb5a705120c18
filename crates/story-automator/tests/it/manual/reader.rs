//! Finds the command lines that the manual and `--help` show, and types them into a shell.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;

use automator_testkit::{Invocation, Terminal, TestProject};

use crate::watching::PROGRAM;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// These ask a person before they start agents. The questions have tests of their own.
const ASKING: [&str; 5] = ["run", "resume", "task run", "flow go", "plan --infer"];

/// The lines of the pages' shell blocks that call the program, by the page's file name.
pub fn pages() -> BTreeMap<String, Vec<String>> {
    let docs = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let files = docs.chain([format!("{ROOT}/README.md").into()]);
    let pages = files.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let calls = pages.map(|page| {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```").skip(1).step_by(2).filter(|block| block.starts_with("sh"));
        (page.file_name().unwrap().to_str().unwrap().to_owned(), blocks.flat_map(calls).collect())
    });
    calls.collect()
}

/// The text of a page under `docs/`.
pub fn page(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/docs/{name}")).unwrap()
}

/// Lets the project's shells call the program by its name.
pub fn put_on_path(project: &TestProject) {
    project.program("story-automator", &format!("exec {} \"$@\"", shell_words::quote(PROGRAM)));
}

/// A remark follows its command after `#`, or after a gap.
fn calls(text: &str) -> impl Iterator<Item = String> {
    let starts = ["story-automator ", "source <(story-automator "];
    let lines = text.lines().map(str::trim);
    let calls = lines.filter(move |line| starts.iter().any(|start| line.starts_with(start)));
    calls.filter_map(|line| Some(line.split("  ").next()?.split(" # ").next()?.to_owned()))
}

fn examples(command: &clap::Command) -> Vec<String> {
    let own = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    command.get_subcommands().flat_map(examples).chain(calls(&own)).collect()
}

/// Goes through the lines in order. A test that leaves one out fails.
pub struct Reader<'a> {
    project: &'a TestProject,
    lines: VecDeque<String>,
}

#[must_use]
pub struct Line<'a> {
    project: &'a TestProject,
    text: String,
}

impl<'a> Reader<'a> {
    pub fn of_page(project: &'a TestProject, name: &str) -> Self {
        Self::new(project, pages().remove(name).unwrap())
    }

    /// The examples of `--help` that no page shows, each once.
    pub fn of_help(project: &'a TestProject) -> Self {
        let mut seen: BTreeSet<String> = pages().into_values().flatten().collect();
        let mut lines = examples(&story_automator::command());
        lines.retain(|line| seen.insert(line.clone()));
        Self::new(project, lines)
    }

    fn new(project: &'a TestProject, lines: Vec<String>) -> Self {
        assert!(!lines.is_empty(), "no command was found");
        put_on_path(project);
        project.program("npm", "echo tests pass");
        // Not every machine has it.
        project.program("jq", "cat");
        Self { project, lines: lines.into() }
    }

    /// Gives the next line whose arguments start with these words. Those before it must succeed.
    #[track_caller]
    pub fn up_to(&mut self, words: &str) -> Line<'a> {
        while let Some(line) = self.next() {
            if line.starts_with(words) {
                return line;
            }
            line.in_shell().run().success();
        }
        panic!("no line is left that starts with `{words}`");
    }

    /// All the lines that are left must succeed.
    #[track_caller]
    pub fn finish(mut self) {
        while let Some(line) = self.next() {
            line.in_shell().run().success();
        }
    }

    fn next(&mut self) -> Option<Line<'a>> {
        self.lines.pop_front().map(|text| Line { project: self.project, text })
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        assert!(self.lines.is_empty() || std::thread::panicking(), "not run: {:?}", self.lines);
    }
}

impl<'a> Line<'a> {
    fn starts_with(&self, words: &str) -> bool {
        self.text.starts_with(&format!("story-automator {words}"))
    }

    pub fn in_shell(self) -> Invocation {
        let asks = ASKING.iter().any(|words| self.starts_with(words));
        let answer = if asks && !self.text.contains("--yes") { " --yes" } else { "" };
        self.project.invoke("bash", ["-o", "pipefail", "-c", &(self.text + answer)])
    }

    pub fn on_terminal(self) -> Terminal<'a> {
        self.project.terminal(&shell_words::split(&self.text).unwrap()[1..])
    }
}
