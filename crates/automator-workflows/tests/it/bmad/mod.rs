//! How stories read a user's files, and put them back.
#![allow(clippy::unwrap_used, reason = "a failed helper fails its test")]

mod claims;

use std::cell::RefCell;
use std::fs;

use automator_core::Item;
use automator_truth::bmad::{Config, Project, SpecFolder};
use automator_workflows::bmad::{Inference, Pipeline, Scope, Settings, SpecStories, Sprint};
use automator_workflows::{End, FileSet, Mark, Opening, Result, Site, Tree, Workflow};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde_json::Value;

const BOARD: &str = "_bmad-output/implementation-artifacts/sprint-status.yaml";
const ROWS: &str = "development_status:\n  1-1-pay: ready-for-dev\n  1-2-ship: backlog\n";
const STORY: &str = "_bmad-output/implementation-artifacts/1-1-pay.md";
const SPEC: &str = "specs/stories/1-pay.md";

/// A project in which git ignores everything.
struct Shop(tempfile::TempDir);

impl Shop {
    fn new() -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        shop.write("_bmad/bmm/config.yaml", "project_name: shop\n");
        shop.write(BOARD, ROWS);
        let epics = "## Epic 1: Shop\n### Story 1.1: Pay\n### Story 1.2: Ship\n";
        shop.write("_bmad-output/planning-artifacts/epics.md", epics);
        shop.write("specs/stories.yaml", "- id: \"1\"\n  title: Pay\n");
        shop
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        automator_fs::write_atomic(&self.root().join(path), bytes.as_ref()).unwrap();
    }

    fn sprint(&self) -> Sprint {
        let (project, mut scope) = (Project::load(self.root()).unwrap(), Scope::default());
        scope.range = vec!["1.1".to_owned()];
        Sprint::new(project, Pipeline::Classic, &scope, Settings::default()).unwrap()
    }

    /// Each kind of story, with the file of its first one.
    fn kinds(&self) -> [(Box<dyn Workflow>, &'static str); 2] {
        let (config, mut scope) = (Config::load(self.root()).unwrap(), Scope::default());
        scope.range = vec!["1".to_owned()];
        let folder = SpecFolder::load(self.root(), "specs".into()).unwrap();
        let specs = SpecStories::new(config, folder, &scope, Settings::default());
        [(Box::new(self.sprint()), STORY), (Box::new(specs), SPEC)]
    }
}

impl Tree for Shop {
    fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.0.path()).unwrap()
    }

    fn baseline_commit(&self) -> Option<&str> {
        None
    }

    fn changed(&self) -> Result<Vec<Utf8PathBuf>> {
        Ok(Vec::new())
    }

    fn is_ignored(&self, _path: &Utf8Path) -> Result<bool> {
        Ok(true)
    }

    fn fingerprint(&self, _ignore: &dyn Fn(&Utf8Path) -> bool) -> Result<String> {
        Ok(String::new())
    }
}

fn first_item(workflow: &dyn Workflow) -> Item {
    workflow.plan().unwrap().items()[0].clone()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A text in each form that would be misread, with the start of its refusal as the file `path`.
fn misreadable(path: &str, text: &str) -> [(Vec<u8>, String); 2] {
    let with_lone_returns = text.replace('\n', "\r").replacen('\r', "\n", 1);
    [
        (utf16(text), format!("{path}:1: the text has a NUL")),
        (with_lone_returns.into(), format!("{path}:2: this line holds a carriage return")),
    ]
}

#[test]
fn a_story_file_that_would_be_misread_is_refused() {
    let shop = Shop::new();
    for (workflow, file) in shop.kinds() {
        for (bytes, refusal) in misreadable(file, "---\nstatus: done\n---\n# Pay\n") {
            shop.write(file, bytes);
            let error = workflow.open(shop.root(), &first_item(&*workflow)).unwrap_err();
            assert!(error.to_string().starts_with(&refusal), "{error}");
        }
    }
}

#[test]
fn a_dependency_file_that_would_be_misread_is_refused() {
    let (shop, file) = (Shop::new(), "records/dependencies.yaml");
    let (draft, range) = ("version: 1\nstories:\n  1.2: [1.1]\n", ["1.2".to_owned()]);
    let inference = Inference::new(shop.root(), "records".into()).unwrap();
    for (bytes, refusal) in misreadable(file, "# Ours\n# By hand\nversion: 1\n") {
        shop.write(file, bytes);
        let checked = inference.check("draft".into(), draft.into(), &range, &Default::default());
        let error = checked.unwrap_err();
        assert!(error.to_string().starts_with(&refusal), "{error}");
    }
}

#[test]
fn a_board_that_would_be_misread_is_no_good_copy_to_guard_by() {
    let shop = Shop::new();
    let (sprint, remarks) = (shop.sprint(), RefCell::default());
    let item = first_item(&sprint);
    let site = Site::new(&shop, &item, &Value::Null, Timestamp::UNIX_EPOCH);
    for (bytes, refusal) in misreadable(BOARD, ROWS) {
        shop.write(BOARD, bytes);
        let before = FileSet::read(shop.root(), &[BOARD.into()]).unwrap();
        shop.write(BOARD, ROWS);
        let end = End::new(&Value::Null, true, "", shop.root(), &remarks);
        let error = sprint.guard(&site, &before, &end).unwrap_err();
        assert!(error.to_string().starts_with(&refusal), "{error}");
    }
}

#[test]
fn an_ignored_story_file_is_put_back_byte_for_byte() {
    let shop = Shop::new();
    for (workflow, file) in shop.kinds() {
        for bytes in [b"# Caf\xe9\r\n\xa0\n".to_vec(), utf16("\u{feff}# Café\n"), "# Café\n".into()]
        {
            shop.write(file, &bytes);
            let item = first_item(&*workflow);
            let Opening::Work { notes, .. } = workflow.open(shop.root(), &item).unwrap() else {
                panic!("{file} has work left");
            };
            shop.write(file, "# Written anew by an agent\n");
            let site = Site::new(&shop, &item, &notes, Timestamp::UNIX_EPOCH);
            workflow.mark(&site, Mark::SetAside("stuck")).unwrap();
            assert_eq!(fs::read(shop.root().join(file)).unwrap(), bytes, "{file}");
        }
    }
}
