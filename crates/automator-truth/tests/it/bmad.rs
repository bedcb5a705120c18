#![allow(clippy::unwrap_used)]

mod board;
mod build;
mod config;
mod epics;
mod fuzz;
mod limits;
mod plan;
mod records;
mod story_files;

use automator_truth::bmad::Project;
use camino::Utf8Path;

const IMPL: &str = "_bmad-output/implementation-artifacts";
const BOARD: &str = "_bmad-output/implementation-artifacts/sprint-status.yaml";
const EPICS: &str = "_bmad-output/planning-artifacts/epics.md";

/// A project in a temporary folder.
struct Sample(tempfile::TempDir);

impl Sample {
    fn new(files: &[(&str, &str)]) -> Self {
        let sample = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, content)| sample.write(path, content));
        sample
    }

    /// A row without a status is in the backlog.
    fn with_board(rows: &[&str], epics: &str) -> Self {
        let line =
            |row: &&str| format!("  {row}{}\n", if row.contains(':') { "" } else { ": backlog" });
        let rows: String = rows.iter().map(line).collect();
        Self::new(&[(BOARD, &format!("development_status:\n{rows}")), (EPICS, epics)])
    }

    fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.0.path()).unwrap()
    }

    fn write(&self, path: &str, content: &str) {
        let file = self.root().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root().join(path)).unwrap()
    }

    fn load(&self) -> Project {
        Project::load(self.root()).unwrap()
    }
}
