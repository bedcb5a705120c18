//! Kills the real program at each point of a run, resumes, and compares with an unbroken run.
//!
//! The program has no hook for this. A point lies before a call to git or tmux, which shims on
//! `PATH` count, after one that may change something, or at the start or the end of the scripted agent.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::{fs, thread};

use serde_json::{Value, json};
use shell_words::quote;

use crate::project::system_program;
use crate::{Output, TestProject};

/// The records of a run have the time in their names.
const NOT_THE_RECORDS: &str = ":!*story-automator/*";

/// A run that must come to the same end wherever it is killed.
#[must_use]
pub struct Scenario {
    set_up: Box<dyn Fn() -> TestProject + Sync>,
    run: Vec<String>,
    is_ordered: bool,
    always: Vec<String>,
    recovery: Option<Recovery>,
}

/// What a user types after a kill. It gets the command that was killed.
type Recovery = fn(&TestProject, &[String]) -> Output;

/// Which of a run's points to try.
#[derive(Clone, Copy, Debug)]
pub enum Points {
    /// Every one.
    All,
    /// So many, spread over the whole run, and the same for the same seed.
    Sample {
        /// How many.
        count: usize,
        /// Chooses them.
        seed: u64,
    },
}

/// What a run leaves behind, by topic.
type End = BTreeMap<&'static str, Value>;

impl Scenario {
    /// `set_up` makes the same project each time, and `run` starts the run in it.
    pub fn new(
        set_up: impl Fn() -> TestProject + Sync + 'static,
        run: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self {
            set_up: Box::new(set_up),
            run: owned(run),
            is_ordered: true,
            always: Vec::new(),
            recovery: None,
        }
    }

    /// Lets launches and commits come in any order, as they do with several lanes.
    pub fn in_any_order(self) -> Self {
        Self { is_ordered: false, ..self }
    }

    /// For a command that is no plain run, after which `resume` is not what a user types.
    pub fn recovered_by(self, recovery: Recovery) -> Self {
        Self { recovery: Some(recovery), ..self }
    }

    /// Adds points to any sample, such as `after git merge #1`. The run must come to each.
    pub fn always_at(mut self, points: &[&str]) -> Self {
        self.always.extend(owned(points));
        self
    }

    /// Makes an unbroken run, which `inspect` judges, then a broken one for each of the points.
    ///
    /// `CRASH_POINT=WORDS` tries the points whose names hold those words instead.
    #[track_caller]
    pub fn check(&self, points: Points, inspect: impl FnOnce(&TestProject, Output)) {
        let project = (self.set_up)();
        let output = self.run_until(&project, "");
        let wanted = self.end(&project, &output);
        inspect(&project, output);
        if wanted["exit code"] == 0 && self.recovery.is_none() {
            assert_eq!([&wanted["worktrees"], &wanted["branches"]], [1, 1], "only the user's stay");
        }
        let passed = owned(project.read(project.dir.join("crash/passed")).lines());
        for point in &self.always {
            assert!(passed.contains(point), "there is no point `{point}` in {passed:#?}");
        }
        let chosen = points.of(passed, &self.always);
        let (mut failures, mut reached) = (Vec::new(), 0);
        for point in &chosen {
            match panic::catch_unwind(AssertUnwindSafe(|| self.recovers(point, &wanted))) {
                Ok(was_reached) => reached += usize::from(was_reached),
                Err(_) => failures.push(point),
            }
        }
        assert!(failures.is_empty(), "of {} points, these failed: {failures:#?}", chosen.len());
        // Threads race, so a run may make a call fewer than the one before it.
        assert!(reached * 2 > chosen.len(), "only {reached} were reached of {chosen:#?}");
        eprintln!("{}: recovered at {reached} points", thread::current().name().unwrap_or("run"));
    }

    /// Says whether the run came to the point.
    fn recovers(&self, point: &str, wanted: &End) -> bool {
        let project = (self.set_up)();
        let mut output = self.run_until(&project, point);
        let was_killed = output.code.is_none();
        assert!(was_killed || !self.always.iter().any(|it| it == point), "never came to {point}");
        if let Some(recover) = self.recovery.filter(|_| was_killed) {
            output = recover(&project, &self.run);
        } else if was_killed {
            output = project.run(["resume", "--yes"]);
            // Killed before it wrote anything, a run is simply started again.
            if output.code == Some(2) && project.run(["status"]).code == Some(2) {
                output = project.run(&self.run);
            }
        }
        for (topic, found) in self.end(&project, &output) {
            let wanted = &wanted[topic];
            assert!(
                found == *wanted,
                "killed {point}: {topic}\n{found}\nwanted\n{wanted}\n{output}"
            );
        }
        was_killed
    }

    fn run_until(&self, project: &TestProject, point: &str) -> Output {
        let (folder, lab) = (project.dir.join("crash"), quote(project.dir.as_str()));
        project.write(folder.join("crash.sh"), include_str!("crash.sh"));
        project.write(folder.join("chosen"), format!("{point}\n"));
        for name in ["git", "tmux"] {
            let real = system_program(name);
            let body = format!("LAB={lab}\n. {lab}/crash/crash.sh\nshim {name} {real} \"$@\"");
            project.program(name, &body);
        }
        let owner = folder.join("owner");
        let start = ["-c", r#"echo $$ >"$0"; exec "$@""#, owner.as_str(), project.binary.as_str()];
        let output = project.invoke("/bin/sh", start).args(&self.run).run();
        let _ = fs::remove_file(owner);
        output
    }

    fn end(&self, project: &TestProject, output: &Output) -> End {
        let in_order = |mut list: Vec<String>| {
            if !self.is_ordered {
                list.sort();
            }
            json!(list)
        };
        let launches = project.launches().into_iter();
        let launches = launches.map(|one| format!("{} {} {}", one.step, one.item, one.attempt));
        let log = |args: &[&str]| {
            let command = ["log", "--reverse", "--format=%x00%s", "--name-status"];
            let log = project.git([&command, args, &["--", NOT_THE_RECORDS]].concat());
            in_order(log.split('\0').skip(1).map(|commit| commit.trim().to_owned()).collect())
        };
        let status: Value =
            serde_json::from_str(&project.run(["--json", "status"]).stdout).unwrap_or_default();
        let items = status["stories"].as_array().into_iter().flatten();
        let decisions = status["decisions"].as_array().into_iter().flatten();
        let saved_work = |decision: &Value| {
            let saved = decision["saved_ref"].as_str();
            let files = |saved| project.git(["ls-tree", "-r", "--name-only", saved]);
            json!([decision["item"], saved.map(files)])
        };
        let refs = |folder| project.git(["for-each-ref", "--format=%(refname)", folder]);
        // A ref's last part names the item and its turn. The part before it has the time.
        let checkpoint = |name: &str| {
            let code =
                if self.is_ordered { code_at(project, name) } else { own_code(project, name) };
            json!([name.rsplit('/').next(), code])
        };
        let board = project.exists(project.board_file()).then(|| project.board());
        End::from([
            ("exit code", json!(output.code)),
            ("launches", in_order(launches.collect())),
            ("commits", log(&[])),
            ("number of commits", json!(project.subjects().len())),
            ("code", json!(code_at(project, "HEAD"))),
            ("checkpoints", refs("refs/story-automator").lines().map(checkpoint).collect()),
            ("board", json!(board)),
            ("uncommitted", json!(project.git(["status", "--short", "--", NOT_THE_RECORDS]))),
            ("status", status["status"].clone()),
            ("items", items.map(|item| json!([item["id"], item["status"]])).collect()),
            ("saved work", decisions.map(saved_work).collect()),
            ("markers", json!(project.markers().len())),
            ("worktrees", json!(project.git(["worktree", "list"]).lines().count())),
            ("branches", json!(refs("refs/heads").lines().count())),
        ])
    }
}

fn code_at(project: &TestProject, commit: &str) -> String {
    project.git(["ls-tree", "-r", commit, "--", "src", "tests"])
}

/// The code in a checkpoint that its base lacks. Where lanes race, or a resume saves work that has
/// moved onto another lane's, the base differs from run to run.
fn own_code(project: &TestProject, checkpoint: &str) -> String {
    let body = project.git(["log", "-1", "--format=%b", checkpoint]);
    let contents: Value = serde_json::from_str(&body).unwrap();
    let base = code_at(project, contents["base"].as_str().unwrap());
    code_at(project, checkpoint)
        .split_inclusive('\n')
        .filter(|entry| !base.contains(entry))
        .collect()
}

impl Points {
    fn of(self, passed: Vec<String>, always: &[String]) -> Vec<String> {
        match (std::env::var("CRASH_POINT"), self) {
            (Ok(words), _) => passed.into_iter().filter(|point| point.contains(&words)).collect(),
            (_, Self::All) => passed,
            (_, Self::Sample { count, seed }) => {
                let mut random = fastrand::Rng::with_seed(seed);
                let stretches = passed.chunks(passed.len().div_ceil(count).max(1));
                let sample = stretches.filter_map(|stretch| random.choice(stretch));
                sample.filter(|point| !always.contains(point)).chain(always).cloned().collect()
            }
        }
    }
}

fn owned(words: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    words.into_iter().map(|word| word.as_ref().to_owned()).collect()
}
