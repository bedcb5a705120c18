//! Makes the sample project, and plans its run.

use automator_fs::FsError;
use automator_git::Repo;
use automator_orchestrator::{Host, Options, Preview, Project, Result, Selection};
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::sample_files;
use crate::scripted::Stage;

/// The sample must work whatever the user's own git settings are, or lack.
const GIT_SETTINGS: [(&str, &str); 6] = [
    ("user.name", "story-automator demo"),
    ("user.email", "demo@example.invalid"),
    ("commit.gpgsign", "false"),
    ("core.autocrlf", "false"),
    ("core.excludesFile", "/dev/null"),
    ("core.hooksPath", ".git/hooks"),
];

/// Makes the sample project in `folder`, which must be new or empty, or else in a new
/// temporary folder. Its policy names the built-in scripted agent, so its runs spend nothing.
pub fn create(folder: Option<&Utf8Path>, host: Host) -> Result<Project> {
    let git = automator_git::Settings::new(&host.env);
    git.version()?;
    let root = match folder {
        Some(folder) => empty_folder(folder)?,
        None => host.new_temporary_folder("story-automator-demo")?,
    };
    let policy = json!({
        "agents": Stage::Demo.agent(&host).agents(&[]),
        "verify": {"commands": ["sh test.sh"]},
    });
    let policy = ("story-automator.policy.json".to_owned(), format!("{policy:#}\n"));
    for (path, text) in sample_files::files().chain([policy]) {
        automator_fs::write_atomic(&root.join(path), text.as_bytes())?;
    }
    let repo = Repo::init(&root, &git)?;
    GIT_SETTINGS.iter().try_for_each(|(key, value)| repo.set_config(key, value))?;
    repo.commit(&repo.changed_paths()?, "Plan the tally tool", false)?;
    Project::open(&root, host)
}

/// Plans the run of a project from [`create`]. It leaves one story for the user.
pub fn plan(project: &Project) -> Result<Preview> {
    let mut selection = Selection::default();
    selection.stories = vec!["1.1-2.1".to_owned()];
    project.plan(&selection, &Options::default())
}

fn empty_folder(folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let is_empty = || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if folder.symlink_metadata().is_ok() && !is_empty() {
        return Err(Diagnostic::new(format!("{folder} is not an empty folder"))
            .with_hint("name a new folder, or none for a temporary one")
            .into());
    }
    std::fs::create_dir_all(folder).map_err(FsError::on("create", folder))?;
    Ok(folder.canonicalize_utf8().map_err(FsError::on("open", folder))?)
}
