//! Learns secrets from `.env` files, which an agent may write at any time.

use automator_secrets::Secrets;
use automator_text::Text;
use automator_toolchain::find_env_files;
use camino::Utf8Path;

/// Learns from the env files of the project at `root`, and of the repository around it.
pub fn learn_env_files(secrets: &mut Secrets, root: &Utf8Path) {
    let (top, subfolder) = split_at_top(root);
    learn_from_tree(secrets, top, subfolder);
}

/// The same for each copy of the repository that `folder` holds: a run's lanes, or its kept files.
pub fn learn_from_copies(secrets: &mut Secrets, root: &Utf8Path, folder: &Utf8Path) {
    let (_, subfolder) = split_at_top(root);
    for top in automator_fs::list(folder).unwrap_or_default() {
        learn_from_tree(secrets, &top, subfolder);
    }
}

/// The search is bounded, so one from the top alone might not reach the project's own files.
fn learn_from_tree(secrets: &mut Secrets, top: &Utf8Path, subfolder: &Utf8Path) {
    let mut files = find_env_files(top);
    if subfolder != "" {
        files.extend(find_env_files(&top.join(subfolder)));
    }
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
