//! Learns secrets from `.env` files, which an agent may write and delete at any time.

use automator_runs::RunFolder;
use automator_secrets::Secrets;
use automator_text::Text;
use automator_toolchain::find_env_files;
use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::words::digest;

/// Learns from the env files of the project at `root`, and of the repository around it.
pub fn learn_env_files(secrets: &mut Secrets, root: &Utf8Path) {
    let (top, subfolder) = split_at_top(root);
    learn_from_tree(secrets, top, subfolder);
}

/// The same in each of the run's lanes.
pub fn learn_from_lanes(secrets: &mut Secrets, root: &Utf8Path, run: &RunFolder) {
    let (_, subfolder) = split_at_top(root);
    for top in automator_fs::list(&run.worktrees()).unwrap_or_default() {
        learn_from_tree(secrets, &top, subfolder);
    }
}

/// Learns from the env files that agents have written, in this run and in the project's others.
pub fn learn_remembered(secrets: &mut Secrets, run: &RunFolder) {
    for run in run.siblings().unwrap_or_default().iter().chain([run]) {
        learn_from_files(secrets, &automator_fs::list(&remembered(run)).unwrap_or_default());
    }
}

/// Keeps the text of an env file, so that its values stay secret when the file or its lane is gone.
pub(crate) fn remember_env_file(run: &RunFolder, text: &str) -> Result<()> {
    let mut secrets = Secrets::default();
    secrets.learn_env_file(text);
    let copy = remembered(run).join(digest(&text.into()));
    if !secrets.hidden_in(text).is_empty() && !copy.exists() {
        automator_fs::create_private_dir(&remembered(run))?;
        automator_fs::write_private(&copy, text.as_bytes())?;
    }
    Ok(())
}

fn remembered(run: &RunFolder) -> Utf8PathBuf {
    run.kept().join("env-files")
}

/// The search is bounded, so one from the top alone might not reach the project's own files.
fn learn_from_tree(secrets: &mut Secrets, top: &Utf8Path, subfolder: &Utf8Path) {
    learn_from_files(secrets, &find_env_files(top));
    if subfolder != "" {
        learn_from_files(secrets, &find_env_files(&top.join(subfolder)));
    }
}

fn learn_from_files(secrets: &mut Secrets, files: &[Utf8PathBuf]) {
    // One that cannot be read has nothing to teach.
    for bytes in files.iter().flat_map(|file| automator_fs::read(file)) {
        secrets.learn_env_file(Text::decode(&bytes).as_str());
    }
}

/// The top of the repository, and the way from there to `root`. Without one, `root` is the top.
fn split_at_top(root: &Utf8Path) -> (&Utf8Path, &Utf8Path) {
    let top = root.ancestors().find(|place| place.join(".git").exists()).unwrap_or(root);
    (top, root.strip_prefix(top).unwrap_or("".into()))
}
