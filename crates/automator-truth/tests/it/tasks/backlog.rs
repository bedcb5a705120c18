use automator_text::Diagnostic;
use automator_truth::tasks::{Backlog, Config, NewTask, Reference, Task};
use camino::Utf8Path;

const CONFIG: &str = ".pi/taskplane-config.json";
const AREAS: &str = r#"{"taskRunner": {"taskAreas": {
    "core": {"path": "work/core", "prefix": "CO"}, "web": {"path": "./work/web/"}}}}"#;

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.0.path()).unwrap()
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        automator_fs::write_atomic(&self.root().join(path), text.as_bytes()).unwrap();
        self
    }

    fn task(&self, folder: &str, needs: &str) -> &Self {
        let prompt = format!("## Dependencies\n- {needs}\n## Steps\n### Step 0: Do\n- [ ] It\n");
        self.write(&format!("{folder}/PROMPT.md"), &prompt)
    }

    fn backlog(&self) -> Backlog {
        Backlog::new(self.root(), Config::load(self.root(), None).unwrap())
    }

    /// The ids in order, or else the errors.
    fn select(&self, target: &str) -> String {
        let backlog = self.backlog();
        let found = backlog.find(self.root(), &[target.to_owned()]).map_err(|it| vec![it]);
        let words: Vec<String> = match found.and_then(|folders| backlog.select(&folders)) {
            Ok(selection) => selection.pending.iter().map(|it| it.id.to_string()).collect(),
            Err(errors) => errors.iter().map(Diagnostic::to_string).collect(),
        };
        words.join(" ")
    }
}

#[test]
fn targets_choose_tasks_and_dependencies_order_them() {
    let project = Project::new();
    project.write(CONFIG, AREAS).write("work/core/Archive/CO-1-old/.DONE", "");
    project.task("work/core/CO-2-a", "web/WE-1").task("work/core/Archive/CO-3-left", "None");
    project.task("work/core/CO-10-b", "CO-1").task("work/core/CO-9-c", "None");
    project.task("work/web/WE-1-d", "None").task("work/web/WE-2-e", "None");
    project.write("work/web/WE-2-e/.DONE", "");
    for (target, wanted) in [
        ("all", "CO-9 CO-10 WE-1 CO-2"),
        ("web", "WE-1"),
        ("work/web/", "WE-1"),
        ("work/core/CO-10-b/PROMPT.md", "CO-10"),
        ("co-9", "CO-9"),
        ("work/web/WE-2-e", ""),
    ] {
        assert_eq!(project.select(target), wanted, "{target}");
    }
    for (target, cause) in [
        ("core", "CO-2 depends on web/WE-1, which is unfinished and not part of this run"),
        ("work/core/Archive/CO-3-left", "an archived task is never run"),
        ("nothing", "there is no task, folder or area `nothing`"),
        ("work", "is not a task, and holds none"),
        ("..", "outside the project"),
    ] {
        assert!(project.select(target).contains(cause), "{}", project.select(target));
    }
}

#[test]
fn a_set_that_cannot_run_is_refused_with_its_cause() {
    let segments = "None\n### Step 1: X\n#### Segment: api\n#### Segment: web";
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[("A-1", "A-2"), ("A-2", "A-3"), ("A-3", "A-2")], "cycle: A-2 -> A-3 -> A-2"),
        (&[("A-1", "A-1")], "cycle: A-1 -> A-1"),
        (&[("A-1", "A-7")], "A-7, which is neither a pending nor a finished task"),
        (&[("A-1-x", "None"), ("A-1-y", "None")], "the id A-1 is also used by `tasks/A-1-y`"),
        (&[("A-1", segments)], "spans several repositories (api, web)"),
    ];
    for (tasks, cause) in cases {
        let project = Project::new();
        for (name, needs) in tasks {
            project.task(&format!("tasks/{name}"), needs);
        }
        assert!(project.select("tasks").contains(cause), "{}", project.select("tasks"));
    }
}

#[test]
fn configuration_layers_and_both_formats_are_read() {
    let project = Project::new();
    let preferences =
        r#"{"taskRunner": {"context": {"noProgressLimit": 5, "maxReviewCycles": 4}}}"#;
    project.write("home/.pi/agent/taskplane/preferences.json", preferences);
    let load = || Config::load(project.root(), Some(&project.root().join("home"))).unwrap();
    let older = "context:\n  max_review_cycles: 1\ntesting:\n  commands:\n    z_build: make\n    a_test: ./t\n";
    project.write("task-runner.yaml", older);
    let from_yaml = load();
    let limits = from_yaml.limits;
    assert_eq!((limits.iterations, limits.no_progress, limits.review_cycles), (20, 5, 1));
    assert_eq!(from_yaml.test_commands[0], ("z_build".into(), "make".into()));
    project.write("task-runner.yaml", "ignored: [").write(
        CONFIG,
        r#"{"configVersion": 1, "other": [1], "taskRunner": {"context": {"maxReviewCycles": 1},
            "testing": {"commands": {"z_build": "make", "a_test": "./t", "off": ""}}}}"#,
    );
    assert_eq!(load(), from_yaml);
}

#[test]
fn a_bad_configuration_names_its_line() {
    for (text, cause) in [
        ("{\n\"configVersion\": 2}", ":2: configuration version 2 is newer"),
        (
            "{\"taskRunner\": {\"context\":\n{\"noProgressLimit\": 0}}}",
            ":2: `noProgressLimit` must be",
        ),
        ("{\"taskRunner\": {\"testing\":\n{\"commands\": [\"x\"]}}}", ":2: `commands` must be"),
        ("{\"a\": 1,\n\"a\": 2}", ":2: the key `a` is given twice"),
    ] {
        let project = Project::new();
        let problem = Config::load(project.write(CONFIG, text).root(), None).unwrap_err();
        assert!(problem.to_string().contains(cause), "{problem}");
    }
}

#[test]
fn a_summary_says_where_the_files_disagree() {
    let project = Project::new();
    project.task("A-1", "None").write("A-1/.DONE", "").write("A-1/.reviews/R001-code-step0.md", "");
    project
        .write("A-1/STATUS.md", "**Status:** Going\n### Step 0: Do\n- [ ] It\n### Step 4: More\n");
    assert_eq!(
        Task::read(project.root(), "A-1".into()).unwrap().summary().disagreements,
        [
            ".DONE exists, but step 0 is unfinished, with 0 of 1 boxes ticked",
            "step 4 of STATUS.md is not in PROMPT.md",
            ".DONE exists, but the status in STATUS.md is `Going`",
            "the review counter is 0, but review 1 exists",
            ".DONE exists, but .reviews/R001-code-step0.md says UNKNOWN",
        ]
    );
}

#[test]
fn a_new_task_takes_the_next_id_and_can_run() {
    let project = Project::new();
    project.write(CONFIG, AREAS).write("work/core/archive/CO-007-old/.DONE", "");
    project.write("work/core/CONTEXT.md", "**Next Task ID:** CO-003\r\n");
    let mut task = NewTask::new("Round ../refunds\n### Step 0: twice");
    assert!(project.backlog().create(&task).unwrap_err().message().contains("several task areas"));
    task.area = Some("core".into());
    task.dependencies.extend(Reference::parse("CO-007"));
    let folder = project.backlog().create(&task).unwrap();
    assert_eq!(folder, "work/core/CO-008-round-refunds-step-0-twice");
    assert_eq!(project.select("core"), "CO-008");
    let context = std::fs::read_to_string(project.root().join("work/core/CONTEXT.md")).unwrap();
    assert_eq!(context, "**Next Task ID:** CO-009\r\n");
    task.id = Task::read(project.root(), &folder).unwrap().summary().id;
    assert_eq!(project.backlog().create(&task).unwrap_err().message(), "the id CO-008 is taken");
}
