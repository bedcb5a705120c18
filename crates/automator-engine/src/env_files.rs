//! Learns secrets from a tree's `.env` files, which an agent may write at any time.

use automator_secrets::Secrets;
use automator_text::Text;
use automator_toolchain::find_env_files;
use camino::Utf8Path;

/// Learns from the env files of the project at `root`.
pub fn learn_env_files(secrets: &mut Secrets, root: &Utf8Path) {
    // One that cannot be read has nothing to teach.
    for bytes in find_env_files(root).iter().flat_map(|file| automator_fs::read(file)) {
        secrets.learn_env_file(Text::decode(&bytes).as_str());
    }
}
