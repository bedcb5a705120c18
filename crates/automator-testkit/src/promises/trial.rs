//! One cell of the table: a project, the ways to drive it, and the questions that judge it.

use shell_words::quote;

use super::{Pipeline, Tree};
use crate::{Background, Invocation, Output, Rule, TestProject, wait_for};

/// Passes before any work, and fails on any code that holds the word `BUG`.
pub(super) const CHECK: &str = "! grep -rqs BUG src";

/// The user's branch and the run's own. A lane's branch may hold whatever its agent committed.
const LANDED: [&str; 2] = ["main", "--glob=refs/heads/story-automator/*"];
const CHECKPOINTS: [&str; 1] = ["--glob=refs/story-automator/*"];

/// A fresh project of one pipeline, to be run in one kind of tree.
#[derive(Debug)]
pub struct Trial {
    pub(super) project: TestProject,
    pub(super) pipeline: Pipeline,
    pub(super) tree: Tree,
}

impl Trial {
    /// Commits the pipeline's backlog, a `notes.md`, and a `.gitignore` for `.env` and `lib/`.
    pub fn new(pipeline: Pipeline, tree: Tree) -> Self {
        let project = TestProject::new(pipeline.program);
        project.write(".gitignore", ".env\nlib/\n");
        project.write("notes.md", "as committed\n");
        (pipeline.set_up)(&project);
        project.commit_all();
        let trial = Self { project, pipeline, tree };
        trial.script([]);
        trial
    }

    /// A rule whose snippet can call `good_work` and `claim_done ITEM`.
    pub(super) fn rule(&self, step: &str, snippet: &str) -> Rule {
        let Pipeline { good_work, claim, .. } = self.pipeline;
        let commands = format!("good_work() {{\n{good_work}\n}}\nclaim_done() (\n{claim}\n)");
        Rule::on(step, format!("{commands}\n{snippet}"))
    }

    /// A rule for the step that writes the first item's code.
    pub(super) fn first_coder(&self, snippet: &str) -> Rule {
        self.rule(self.pipeline.coding_step, snippet).item(self.pipeline.items[0])
    }

    /// Sets the agent's rules. A launch that fits none does good work.
    pub(super) fn script(&self, rules: impl IntoIterator<Item = Rule>) {
        self.project.script(rules.into_iter().chain([self.rule("", "good_work")]));
    }

    /// A shell command with which a check or a hook waits at the gate `go`, as an agent can.
    pub(super) fn gate_command(&self) -> String {
        let folder = self.project.dir().join("agent");
        let folder = quote(folder.as_str());
        format!("{{ : >{folder}/reached-go; until [ -e {folder}/open-go ]; do sleep 0.02; done; }}")
    }

    /// The command that runs both items with this check.
    pub(super) fn command(&self, check: &str) -> Invocation {
        let run = self.project.command(self.pipeline.run);
        let run = run.args(["--ai-command", "scripted", "--verify", check]);
        match self.tree {
            Tree::Lane => run,
            Tree::InPlace => run.args(["--in-place"]),
        }
    }

    /// Runs both items with [`CHECK`].
    #[track_caller]
    pub(super) fn run(&self) -> Output {
        self.run_with(&[])
    }

    /// The same, with more arguments.
    #[track_caller]
    pub(super) fn run_with(&self, more: &[&str]) -> Output {
        let output = self.command(CHECK).args(more).run();
        self.assert_agents_worked_in_the_tree(&output.to_string());
        output
    }

    /// Starts the run, and waits until something has reached the gate `go`.
    #[track_caller]
    pub(super) fn run_to_the_gate(&self, check: &str) -> Background {
        let mut run = self.command(check).start();
        let reached = self.project.dir().join("agent/reached-go");
        wait_for("the gate", || reached.exists() || !run.is_running());
        assert!(reached.exists(), "the run ended before the gate: {}", run.text());
        self.assert_agents_worked_in_the_tree(&run.text());
        run
    }

    pub(super) fn resume(&self) -> Invocation {
        self.project.command(["resume", "--yes"])
    }

    /// Without this, a program that ignored the choice of tree would be tested twice in one.
    #[track_caller]
    fn assert_agents_worked_in_the_tree(&self, output: &str) {
        let launches = self.project.launches();
        assert!(!launches.is_empty(), "no agent was started: {output}");
        for launch in launches {
            let in_checkout = launch.cwd == self.project.root();
            let tree = if in_checkout { Tree::InPlace } else { Tree::Lane };
            assert_eq!(tree, self.tree, "{} worked in {}", launch.step, launch.cwd);
        }
    }

    /// Which of the two items the user's checkout calls done.
    pub(super) fn done(&self) -> [bool; 2] {
        self.pipeline.items.map(|item| (self.pipeline.is_done)(&self.project, item))
    }

    /// Whether any commit on the user's branch or the run's ever held this text under `path`.
    pub(super) fn has_landed(&self, path: &str, text: &str) -> bool {
        self.history_holds(&LANDED, path, text)
    }

    /// Whether any checkpoint holds this text under `path`.
    pub(super) fn is_checkpointed(&self, path: &str, text: &str) -> bool {
        self.history_holds(&CHECKPOINTS, path, text)
    }

    fn history_holds(&self, refs: &[&str], path: &str, text: &str) -> bool {
        let search = ["log", "--full-history", "-m", "--format=%h", "-S", text];
        !self.project.git([&search, refs, &["--", path]].concat()).is_empty()
    }

    /// Wants both items done, and each one's code on the user's branch in one commit.
    #[track_caller]
    pub(super) fn assert_both_landed(&self) {
        assert_eq!(self.done(), [true, true], "which items are done");
        let commits = self.project.git(["log", "--no-merges", "--format=%s", "main", "--", "src"]);
        assert_eq!(commits.lines().count(), 2, "the commits with code are:\n{commits}");
    }

    /// Wants no item done, and no code on a branch or in the user's checkout.
    #[track_caller]
    pub(super) fn assert_nothing_landed(&self) {
        assert_eq!(self.done(), [false, false], "which items are done");
        let commits =
            self.project.git([&["log", "--oneline"], &LANDED[..], &["--", "src"]].concat());
        assert_eq!(commits, "", "code has landed");
        let left = self.project.git(["status", "--porcelain", "--", "src"]);
        assert_eq!(left, "", "code is left in the checkout");
    }

    /// Wants at least one launch of `fix`, without which the scenario did not take place.
    #[track_caller]
    pub(super) fn assert_a_fix_ran(&self) {
        assert!(
            !self.project.launches_of("fix").is_empty(),
            "no fix in {:?}",
            self.project.steps()
        );
    }
}
