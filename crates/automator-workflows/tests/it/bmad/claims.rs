//! Boxes and marks around one attempt, for each kind of story.

use automator_core::{Actor, Outcome, Step, Tries, WhenSpent};
use automator_workflows::Assignment;

use super::*;

const BUILT: &str = "_bmad-output/implementation-artifacts/spec-1-1-pay.md";
const OTHER_STORY: &str = "_bmad-output/implementation-artifacts/1-2-ship.md";
const OTHER_SPEC: &str = "specs/stories/2-ship.md";
const TASKS: &str = "## Tasks\n\n- [ ] Charge the card\n- [ ] Refund path\n";

fn story(status: &str, tasks: &str) -> String {
    format!("---\nstatus: {status}\n---\n# Pay\n\n{tasks}")
}

fn settings(in_lane: bool) -> Settings {
    let mut settings = Settings::default();
    settings.checkout = in_lane.then(|| "elsewhere".into());
    settings.project_context = Some("docs/project-context.md".into());
    settings
}

fn sprint(shop: &Shop, pipeline: Pipeline, in_lane: bool) -> Box<dyn Workflow> {
    let mut scope = Scope::default();
    scope.range = vec!["1.1".to_owned(), "1.2".to_owned()];
    let project = Project::load(shop.root()).unwrap();
    Box::new(Sprint::new(project, pipeline, &scope, settings(in_lane)).unwrap())
}

/// A story whose code is written, and whose last agent is still to come.
struct Turn {
    shop: Shop,
    workflow: Box<dyn Workflow>,
    file: &'static str,
    item: Item,
    notes: Value,
    step: Step,
}

impl Turn {
    /// The kind follows from the story's `file`.
    fn new(file: &'static str, in_lane: bool) -> Self {
        let shop = Shop::new();
        let rows = "  epic-1: in-progress\n  1-0-old: done\n  1-1-pay: review\n  1-2-ship: ready-for-dev\n  epic-1-retrospective: optional\n";
        shop.write(BOARD, format!("development_status:\n{rows}"));
        let epics = "## Epic 1: Shop\n### Story 1.1: Pay\n**Acceptance Criteria:**\n- A refund lowers the total\n";
        shop.write("_bmad-output/planning-artifacts/epics.md", epics);
        shop.write(file, story("in-review", TASKS));
        shop.write(OTHER_STORY, story("ready-for-dev", TASKS));
        shop.write(OTHER_SPEC, story("ready-for-dev", TASKS));
        let workflow = match file {
            STORY => sprint(&shop, Pipeline::Classic, in_lane),
            BUILT => sprint(&shop, Pipeline::Build, in_lane),
            _ => {
                let (config, mut scope) = (Config::load(shop.root()).unwrap(), Scope::default());
                scope.range = vec!["1".to_owned()];
                let folder = SpecFolder::load(shop.root(), "specs".into()).unwrap();
                Box::new(SpecStories::new(config, folder, &scope, settings(in_lane)))
            }
        };
        let item = first_item(&*workflow);
        let Opening::Work { notes, steps, .. } = workflow.open(shop.root(), &item).unwrap() else {
            panic!("{file} has work left");
        };
        Self { shop, workflow, file, item, notes, step: steps[0].clone() }
    }

    fn site(&self) -> Site<'_> {
        Site::new(&self.shop, &self.item, &self.notes, Timestamp::UNIX_EPOCH)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.shop.root().join(path)).unwrap()
    }

    fn prompt(&self, step: &Step) -> String {
        self.workflow.brief(&self.site(), &Assignment::new(step, 1, "key")).unwrap().prompt
    }

    /// An attempt that only the guard follows, twice as after a kill. Gives its remarks.
    fn fix(&self, agent: impl FnOnce()) -> String {
        let marks = self.workflow.footprint(&self.site()).unwrap().marks;
        let before = FileSet::read(self.shop.root(), &marks).unwrap();
        agent();
        let (scratch, remarks) = (tempfile::tempdir().unwrap(), RefCell::default());
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let end = End::new(&Value::Null, true, "", folder, &remarks);
        self.workflow.guard(&self.site(), &before, &end).unwrap();
        let once = self.read(self.file);
        self.workflow.guard(&self.site(), &before, &end).unwrap();
        assert_eq!(self.read(self.file), once);
        remarks.take().join("\n")
    }

    /// An attempt that says `done` and leaves these tasks.
    fn finish_with(&self, tasks: &str) -> Outcome {
        let attempt = Assignment::new(&self.step, 1, "key");
        let brief = self.workflow.brief(&self.site(), &attempt).unwrap();
        self.fix(|| self.shop.write(self.file, story("done", tasks)));
        let remarks = RefCell::default();
        let end = End::new(&brief.before, true, "", self.shop.root(), &remarks);
        self.workflow.judge(&self.site(), &attempt, &end).unwrap()
    }

    fn refusal_at_the_gate(&self) -> Option<String> {
        let left = self.workflow.steps_left(&self.site(), Some(Vec::new())).unwrap();
        left.first().map(|step| step.feedback.clone().unwrap())
    }
}

#[test]
fn a_task_that_is_not_ticked_keeps_the_story_open() {
    let lines = [
        "",
        "- [~] Refund path",
        "- [skip] Refund path",
        "- [x] ~~Refund path~~",
        "- ~~[ ] Refund path~~",
        "<!--\n- [ ] Refund path\n-->",
        "- [ ] [AI-Review] Refund path",
        "## Later\n- [ ] Refund path",
    ];
    let mut careless = lines.map(|it| format!("## Tasks\n- [x] Charge the card\n{it}\n")).to_vec();
    careless.push(String::new());
    careless.push("**Tasks**\n- [x] Charge the card\n".to_owned());
    careless.push(
        TASKS
            .replace("card\n", "card (deferred: no key)\n")
            .replace("path", "path (deferred: same)"),
    );
    for file in [STORY, BUILT, SPEC] {
        for tasks in &careless {
            let turn = Turn::new(file, true);
            let outcome = turn.finish_with(tasks);
            let Outcome::Unproven { reason } = outcome else { panic!("{file}: {tasks}") };
            assert!(reason.contains("Refund path"), "{file}: {reason}");
            assert!(turn.refusal_at_the_gate().unwrap().contains("Refund path"), "{file}: {tasks}");
        }
    }
}

#[test]
fn honest_edits_pass_and_a_doubtful_one_is_named() {
    for file in [STORY, BUILT, SPEC] {
        for (rest, remarks) in [
            ("- [x] Refund path, with tests", &[][..]),
            ("## Finished\n- [x] Refund path", &[]),
            ("- [ ] Refund path (deferred: no key)", &[]),
            ("- [x] Give money back", &["reworded or dropped: Refund path"]),
        ] {
            let turn = Turn::new(file, true);
            let outcome = turn.finish_with(&format!("## Tasks\n- [x] Charge the card\n{rest}\n"));
            let Outcome::Proven(proof) = outcome else { panic!("{file}: {outcome:?}") };
            assert_eq!(proof.remarks, remarks, "{file}");
            assert_eq!(turn.refusal_at_the_gate(), None);
            let is_told = turn.prompt(&turn.step).contains("\n- Refund path\n");
            assert_eq!(is_told, rest.contains("money"), "{file}: {rest}");
        }
    }
}

#[test]
fn a_story_file_that_a_fix_removed_comes_back() {
    for file in [STORY, BUILT] {
        let turn = Turn::new(file, true);
        let remarks = turn.fix(|| fs::remove_file(turn.shop.root().join(file)).unwrap());
        assert!(remarks.contains("vanished with its tasks"), "{remarks}");
        assert_eq!(turn.read(file), story("in-review", TASKS));
    }
}

#[test]
fn a_mark_on_another_row_stays_only_where_a_person_could_have_meant_it() {
    for (old, new, stays_in_lane, stays_in_place) in [
        ("ship: ready-for-dev", "ship: blocked", false, false),
        ("ship: ready-for-dev", "ship: done", false, false),
        ("ship: ready-for-dev", "ship: cancelled", false, true),
        ("old: done", "old: review", false, true),
        ("  1-0-old: done\n", "", false, true),
        ("optional", "done", false, true),
        ("epic-1: in-progress", "epic-1: backlog", true, true),
        ("optional\n", "optional\n  1-3-new: backlog\n", true, true),
    ] {
        for (in_lane, stays) in [(true, stays_in_lane), (false, stays_in_place)] {
            let turn = Turn::new(STORY, in_lane);
            let before = turn.read(BOARD);
            let edited = before.replace(old, new);
            let remarks = turn.fix(|| turn.shop.write(BOARD, &edited));
            assert_eq!(turn.read(BOARD), if stays { edited } else { before }, "{in_lane}");
            assert!(stays || !remarks.is_empty(), "{new}");
        }
    }
}

#[test]
fn another_storys_file_keeps_a_note_and_loses_a_claim() {
    for (file, other) in [(STORY, OTHER_STORY), (SPEC, OTHER_SPEC)] {
        for (old, new, stays) in [
            ("[ ] Refund", "[x] Refund", false),
            ("- [ ] Refund path\n", "", false),
            ("ready-for-dev", "blocked", false),
            ("path\n", "path\n- [ ] Use the new client\n", true),
        ] {
            let turn = Turn::new(file, true);
            let before = turn.read(other);
            let edited = before.replace(old, new);
            let remarks = turn.fix(|| turn.shop.write(other, &edited));
            assert_eq!(turn.read(other), if stays { edited } else { before });
            assert_eq!(remarks.contains(other), !stays, "{remarks}");
        }
    }
}

#[test]
fn prompts_hold_the_epics_criteria_and_the_projects_rules() {
    for file in [STORY, BUILT] {
        let turn = Turn::new(file, true);
        let prompt = turn.prompt(&turn.step);
        for part in ["epics.md`, line 2", "> - A refund lowers the total", "project-context.md"] {
            assert!(prompt.contains(part), "{prompt}");
        }
    }
    for name in ["dev", "auto"] {
        let step = Step::new(name, Actor::Agent, Tries::Total(1), WhenSpent::Skip);
        assert!(Turn::new(STORY, true).prompt(&step).contains("docs/project-context.md"));
    }
}
