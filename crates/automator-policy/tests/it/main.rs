//! The policy, through the public API.

mod agents;
mod fuzz;
mod layers;
mod path_patterns;
mod snapshots;

use automator_policy::{Effective, OVERRIDE_FILES, Sources};
use automator_text::Diagnostic;
use camino::Utf8Path;

struct Project(tempfile::TempDir);

impl Project {
    fn with_policy(text: &str) -> Self {
        let project = Self(tempfile::tempdir().expect("a scratch folder"));
        project.write(OVERRIDE_FILES[0], text);
        project
    }

    fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.0.path()).expect("a UTF-8 path")
    }

    fn write(&self, file: &str, text: &str) {
        automator_fs::write_atomic(&self.root().join(file), text.as_bytes())
            .expect("a written file");
    }

    fn load(&self) -> Result<Effective, Diagnostic> {
        Effective::load(self.root(), &Sources::default())
    }
}
