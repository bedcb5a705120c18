//! A backlog with an item for each draw. Each item has files of its own, so none spoils another.

use super::{Draw, Step};
use crate::backlog::ARTIFACTS;
use crate::{BUILD_SKILLS, Bmad, Task, TestProject};

const SPEC_FOLDER: &str = "_bmad-output/specs/spec-ledger";
const LIST: &str = "openspec/changes/shop/tasks.md";
const EPIC: &str = "_bmad-output/shop/epic-cart";
const BOX: &str = "Refund the buyer";

/// Fails on the word `BUG`, and if a file that a `.needs` names is missing.
const CHECK: &str = r#"! grep -rqs BUG src || exit 1
for list in src/*.needs; do
    if [ -e "$list" ]; then read -r file <"$list"; test -e "$file" || exit 1; fi
done
"#;

const OLD_TEST: &str = "test('adds', () => {\n  expect(total(1, 2)).toBe(3);\n});\n";

/// A pipeline that commits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Classic,
    BuildOnABoard,
    BuildOnASpecFolder,
    Tasks,
    Checklist,
    Tickets,
}

/// What a draw's item and its parts are called.
pub(super) struct Item {
    /// As the agent knows it.
    pub key: String,
    /// As `report` and `decide` know it.
    pub id: String,
    boxes: String,
    last_box: String,
    code: String,
}

impl Item {
    /// Sets the variables that an act's texts use.
    pub fn variables(&self) -> String {
        let Self { key, boxes, last_box, code, .. } = self;
        format!("ITEM={key} BOXES={boxes} BOX='{last_box}' CODE={code}")
    }
}

impl Kind {
    pub fn steps(self) -> &'static [Step] {
        match self {
            Self::Classic => {
                &[Step::Create, Step::Dev, Step::Review, Step::Fix, Step::FixAfterReview]
            }
            Self::BuildOnABoard | Self::BuildOnASpecFolder | Self::Tickets => {
                &[Step::Build, Step::Fix]
            }
            Self::Checklist => &[Step::Implement, Step::Audit, Step::Fix],
            Self::Tasks => &[Step::Task, Step::LaterTask, Step::TaskReview, Step::Fix],
        }
    }

    pub fn run(self) -> &'static [&'static str] {
        match self {
            Self::Classic | Self::BuildOnABoard => {
                &["run", "--skip-automate", "--independent-epics"]
            }
            Self::BuildOnASpecFolder => &["run", "--spec-folder", SPEC_FOLDER],
            Self::Tasks => &["task", "run"],
            Self::Checklist | Self::Tickets => &["run"],
        }
    }

    /// Shell that marks the item done in every way that an agent could, and writes no code.
    pub fn claim(self) -> &'static str {
        match self {
            Self::Classic => "[ -e $BOXES ] || work; FILE=$BOXES; tick; story done; board done",
            Self::BuildOnABoard => "finish_spec; board done",
            Self::BuildOnASpecFolder | Self::Tickets => "finish_spec",
            Self::Checklist => "[ $STEP != audit ] || work; FILE=$BOXES; tick_group",
            Self::Tasks => {
                "[ $STEP != task-review ] || work; FILE=$BOXES; tick; : >${BOXES%/*}/.DONE"
            }
        }
    }

    fn item(self, number: usize, step: Step) -> Item {
        let story = format!("{number}-1-part");
        let (key, id, boxes) = match self {
            Self::Classic => {
                (story.clone(), format!("{number}.1"), format!("{ARTIFACTS}/{story}.md"))
            }
            Self::BuildOnABoard => {
                (story.clone(), format!("{number}.1"), format!("{ARTIFACTS}/spec-{story}.md"))
            }
            Self::BuildOnASpecFolder => {
                let id = number.to_string();
                (id.clone(), id, format!("{SPEC_FOLDER}/stories/{number}-work.md"))
            }
            Self::Checklist => (number.to_string(), number.to_string(), LIST.to_owned()),
            Self::Tickets => {
                let id = format!("1.{number}");
                (id.clone(), id, format!("{EPIC}/story-{number}-plan.md"))
            }
            Self::Tasks => {
                let id = format!("AB-{number}");
                (id.clone(), id, format!("tasks/AB-{number}-chore/STATUS.md"))
            }
        };
        let last = task_steps(step) - 1;
        let (last_box, code) = match self {
            Self::Tasks => (format!("Finish piece {last}"), format!("src/{key}-{last}.txt")),
            Self::Checklist => (format!("Refund buyer {key} in full"), format!("src/{key}.txt")),
            _ => (BOX.to_owned(), format!("src/{key}.txt")),
        };
        Item { key, id, boxes, last_box, code }
    }
}

/// A task's first and last steps are never reviewed.
fn task_steps(step: Step) -> u32 {
    match step {
        Step::TaskReview => 3,
        Step::LaterTask => 2,
        _ => 1,
    }
}

/// Writes and commits the project. The draws are all of one kind.
pub(super) fn set_up(project: &TestProject, draws: &[Draw]) -> Vec<Item> {
    let kind = draws[0].kind;
    let items: Vec<_> =
        (1..).zip(draws).map(|(number, draw)| kind.item(number, draw.step)).collect();
    let policy = r#"{"workflow": {"setAsideStreak": 100, "crash": {"maxRetries": 0}}}"#;
    project.write("story-automator.policy.json", policy);
    project.write("check.sh", CHECK);
    for Item { key, .. } in &items {
        project.write(format!("src/{key}.price"), "flat\n");
        project.write(format!("src/{key}.feature.js"), "export const total = (a, b) => a + b;\n");
        project.write(format!("tests/{key}.test.js"), OLD_TEST);
        project.write(format!("tests/__snapshots__/{key}.snap"), "total: 3\n");
        project.write(format!("web/{key}/package.json"), r#"{"scripts": {"test": "jest"}}"#);
    }
    let both = || items.iter().zip(draws);
    let boxes = format!("- [ ] Make it work\n- [ ] {BOX}\n");
    match kind {
        Kind::Classic => {
            let status = |draw: &Draw| if is_planned(draw) { "ready-for-dev" } else { "backlog" };
            project.bmad(both().map(|(item, draw)| format!("{}: {}", item.key, status(draw))));
            for (item, _) in both().filter(|(_, draw)| is_planned(draw)) {
                project.replace(&item.boxes, "- [ ] Make it work\n", &boxes);
            }
        }
        Kind::BuildOnABoard => {
            project.add_bmad(Bmad::new(items.iter().map(|item| &item.key)).skills(BUILD_SKILLS));
        }
        Kind::BuildOnASpecFolder => {
            let list: Vec<_> = items.iter().map(|item| format!("- id: '{}'\n", item.id)).collect();
            project.write(format!("{SPEC_FOLDER}/SPEC.md"), "# Ledger\n");
            project.write(format!("{SPEC_FOLDER}/stories.yaml"), list.concat());
            project.add_skills(&["bmad-build-auto"]);
            project.set_spec_folder(SPEC_FOLDER);
        }
        Kind::Checklist => {
            let group = |Item { id, last_box, .. }: &Item| {
                format!("## {id}. Part\n\n- [ ] Build part {id}\n- [ ] {last_box}\n\n")
            };
            project.write(LIST, items.iter().map(group).collect::<String>());
        }
        Kind::Tickets => add_tickets(project, &items, &boxes),
        Kind::Tasks => {
            for (item, draw) in both() {
                let task = Task::new(&item.id).steps(task_steps(draw.step));
                project.add_task(task.review_level(if draw.step == Step::TaskReview {
                    2
                } else {
                    0
                }));
            }
        }
    }
    if matches!(kind, Kind::BuildOnABoard | Kind::BuildOnASpecFolder) {
        let head = "---\ntitle: 'Part'\nstatus: 'ready-for-dev'\n---\n\n## Tasks & Acceptance\n\n";
        items.iter().for_each(|item| project.write(&item.boxes, format!("{head}{boxes}")));
    }
    if matches!(kind, Kind::Classic | Kind::BuildOnABoard) {
        let board = project.read(project.board_file());
        project.write(project.board_file(), board.replace(": optional", ": done"));
    }
    project.commit_all();
    project.git(["tag", "base"]);
    items
}

/// One epic, in which each ticket has its plan already.
fn add_tickets(project: &TestProject, items: &[Item], boxes: &str) {
    let mut entries = String::new();
    for (number, item) in (1..).zip(items) {
        entries += &format!("[[entry]]\nid = {number}\ntype = 'story'\ntitle = '{number}'\n");
        let head = format!("---\nticket: {number}\nstatus: 'ready-for-dev'\n---\n");
        project.write(&item.boxes, format!("{head}\n## Tasks & Acceptance\n\n{boxes}"));
    }
    project.write("_bmad/config.toml", "[core]\noutput_folder = '{project-root}/_bmad-output'\n");
    project.write("_bmad-output/shop/tickets.toml", "[[epic]]\nid = 1\nslug = 'epic-cart'\n");
    project.write(format!("{EPIC}/epic-cart.md"), "---\ntype: epic\ntitle: Cart\n---\n");
    project.write(format!("{EPIC}/tickets.toml"), entries);
    project.add_skills(&["bmad-build-auto"]);
}

/// A story is created in the run only if the draw needs that step, since each launch takes time.
fn is_planned(draw: &Draw) -> bool {
    let needs_earlier_step = draw.step == Step::Dev && !(draw.act.fits)(Step::Build);
    draw.step != Step::Create && !needs_earlier_step
}
