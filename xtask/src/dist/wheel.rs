//! The Python wheel, which holds the program and no Python.

use camino::{Utf8Path, Utf8PathBuf};

use crate::shell::{self, command};
use crate::{Result, tools};

/// Builds the program with this Cargo profile, and gives the wheel, which is put in `folder`.
pub(crate) fn build(profile: &str, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let mut maturin = command(tools::install_maturin()?.as_str(), &["build", "--locked"]);
    maturin.args(["--manifest-path", "crates/story-automator/Cargo.toml", "--bindings", "bin"]);
    maturin.args(["--profile", profile, "--out", folder.as_str()]);
    shell::run(maturin.args(["--target-dir", shell::target().as_str()]))?;

    let name_start = concat!("story_automator-", env!("CARGO_PKG_VERSION"), "-");
    let mut entries = folder.read_dir_utf8()?.flatten();
    let wheel = entries.find(|entry| entry.file_name().starts_with(name_start));
    Ok(wheel.ok_or(format!("maturin left no wheel in {folder}"))?.into_path())
}
