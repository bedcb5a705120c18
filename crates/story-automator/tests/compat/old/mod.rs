//! Runs the archived tool and ours on the same inputs, in twin projects.
//!
//! A line of shell either gives the same result in both, or is a correction that
//! `docs/migration.md` describes.

mod crossing;
mod real_agents;
mod sessions;
mod setup;
mod state;
mod stories;

use std::cell::RefCell;

use automator_testkit::{Bmad, Output, TestProject};
use regex::Regex;

use crate::{BINARY, shell};

const PAGE: &str = include_str!("../../../../../docs/migration.md");
const SKILL: &str = ".claude/skills/bmad-story-automator";

/// What differs between any two calls, and the sentences that no caller matches on.
const NOISE: [(&str, &str); 9] = [
    (r"/tmp/sa-test-\w+", "DIR"),
    (r"20[2-9]\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME"),
    (r"\d{6,8}-\d{6}", "STAMP"),
    (r"\b([0-9a-f]{8}|[0-9a-f]{40})\b", "HASH"),
    (r#"("status":"error","reason":)"([^"]*)""#, "$1<$2>"),
    (r#"("(?:reason|policyError)": ?)"(?:[^"\\ ]|\\.)* (?:[^"\\]|\\.)*""#, "$1"),
    (r#"(_invalid",(?:"input":"[^"]*",)?"error":)"(?:[^"\\]|\\.)*""#, "$1"),
    (r#","message":"(?:[^"\\]|\\.)*""#, ""),
    // Added after the last release.
    (r#","model":"""#, ""),
];

/// A project with the old tool installed, in which `helper` is its script.
fn with_old_tool() -> TestProject {
    let project = TestProject::new(BINARY);
    let stories = ["1-1-pay: done", "1-2-refund: review", "1-10-tips", "2-1-ship: done"];
    project.add_bmad(Bmad::new(stories).note("1-10-tips", "Dependencies: Story 1.2"));
    let tools = std::env::var("STORY_AUTOMATOR_TOOLS").expect("run `cargo xtask test-compat`");
    project.sh(&format!("cp -R '{tools}'/old-helper/node_modules/*/skills/bmad-* .claude/skills"));
    project.sh(&format!("chmod +x {SKILL}/scripts/story-automator"));
    project.program(
        "helper",
        &format!("exec '{}/{SKILL}/scripts/story-automator' \"$@\"", project.root()),
    );
    project.program("o", "exec helper orchestrator-helper \"$@\"");
    project.set_env("PYTHONPYCACHEPREFIX", project.dir().join("python"));
    project.set_env("SHELL", "/bin/sh");
    project.set_env("SKILL", SKILL);
    project.set_env("IMPL", project.artifacts());
    project.set_env("EPICS", "_bmad-output/planning-artifacts/epics.md");
    project
}

/// Makes `out/orchestration-*.md`.
const BUILD: &str = r#"helper build-state-doc --template $SKILL/templates/state-document.md --output-folder out --config-json '{"epic":"1","epicName":"Shop","storyRange":["1.1","1.2","1.10"],"currentStep":"preflight","customInstructions":"Be brief","overrides":{"skipAutomate":true,"maxParallel":2},"agentConfig":{"defaultPrimary":"auto","perTask":{"retro":{"primary":"codex","fallback":"claude"}},"complexityOverrides":{"high":{"dev":{"primary":"codex","fallback":false}}}}}'"#;

struct Twins {
    old: TestProject,
    ours: TestProject,
    noise: Vec<(Regex, &'static str)>,
    faults: RefCell<Vec<String>>,
}

impl Twins {
    fn new() -> Self {
        let (old, ours) = (with_old_tool(), with_old_tool());
        ours.run(["install-skill", "--replace-old"]).success();
        let noise = NOISE.iter().map(|(pattern, with)| (Regex::new(pattern).unwrap(), *with));
        let twins = Self { old, ours, noise: noise.collect(), faults: RefCell::default() };
        twins.both().iter().for_each(|project| project.commit_all());
        twins
    }

    fn both(&self) -> [&TestProject; 2] {
        [&self.old, &self.ours]
    }

    fn write(&self, path: &str, text: &str) {
        self.both().iter().for_each(|project| project.write(path, text));
    }

    fn prepare(&self, script: &str) {
        self.both().iter().for_each(|project| drop(project.sh(script)));
    }

    fn result(&self, output: &Output) -> String {
        let quiet = |text: String, (pattern, with): &(Regex, &str)| {
            pattern.replace_all(&text, *with).into_owned()
        };
        let stdout = self.noise.iter().fold(output.stdout.clone(), quiet);
        let stderr = if output.stderr.contains("Traceback") { "traceback" } else { "words" };
        format!(
            "{stdout}exit {:?}, stderr {:?}",
            output.code,
            (!output.stderr.is_empty()).then_some(stderr)
        )
    }

    fn compare(&self, line: &str, is_right: impl FnOnce(bool, &Output) -> bool) {
        let [old, ours] = self.both().map(|project| shell(project, line));
        if !is_right(self.result(&old) == self.result(&ours), &ours) {
            self.faults.borrow_mut().push(format!("$ {line}\nold:  {old}\nours: {ours}"));
        }
    }

    fn same(&self, lines: &str) {
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            // A shell that cannot run the line says the same in both.
            self.compare(line, |is_same, ours| is_same && matches!(ours.code, Some(0 | 1)));
        }
    }

    /// Each line reads `COMMAND => WHAT WE PRINT => WORDS ON THE PAGE`.
    fn corrected(&self, lines: &str) {
        let page = PAGE.split_whitespace().collect::<Vec<_>>().join(" ");
        for case in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let [line, printed, words] = case.split(" => ").collect::<Vec<_>>().try_into().unwrap();
            self.compare(line, |is_same, ours| !is_same && ours.text().contains(printed));
            if !page.contains(words) {
                self.faults.borrow_mut().push(format!("the page does not say `{words}`"));
            }
        }
    }
}

/// Reports all differences of a test at once.
impl Drop for Twins {
    fn drop(&mut self) {
        let faults = self.faults.take();
        assert!(faults.is_empty() || std::thread::panicking(), "\n{}", faults.join("\n\n"));
    }
}
