//! The npm package: the program of each platform, and a launcher that picks one.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use camino::{Utf8Path, Utf8PathBuf};

use super::archive;
use crate::Result;
use crate::shell::{self, command, workspace};

/// Packs the program of every archive in `folder`, and gives the package, which is put there too.
pub(crate) fn pack(folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let guard = tempfile::tempdir()?;
    let scratch = Utf8Path::from_path(guard.path()).ok_or("the temporary folder is not UTF-8")?;
    let package = scratch.join("package");
    for entry in folder.read_dir_utf8()?.flatten() {
        let name = entry.file_name().strip_prefix(archive::NAME_START);
        let Some(platform) = name.and_then(|name| name.strip_suffix(".tar.gz")) else { continue };
        let (unpacked, programs) = (scratch.join(platform), package.join(platform));
        archive::unpack(entry.path(), &unpacked)?;
        fs::create_dir_all(&programs)?;
        fs::rename(unpacked.join("bin/story-automator"), programs.join("story-automator"))?;
    }
    if !package.exists() {
        return Err(format!("{folder} holds no archive; run `cargo xtask dist` first").into());
    }

    let launcher = package.join("launcher.sh");
    fs::write(&launcher, include_str!("launcher.sh"))?;
    fs::set_permissions(&launcher, fs::Permissions::from_mode(0o755))?;
    for file in ["LICENSE", "README.md"] {
        fs::copy(workspace().join(file), package.join(file))?;
    }
    let manifest = serde_json::json!({
        "name": "story-automator",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Drives coding agents through a backlog to verified commits, unattended",
        "license": env!("CARGO_PKG_LICENSE"),
        "bin": { "story-automator": "launcher.sh" },
        "os": ["linux", "darwin"],
    });
    fs::write(package.join("package.json"), format!("{manifest:#}\n"))?;
    let mut pack = command("npm", &["pack", "--silent", "--pack-destination", folder.as_str()]);
    shell::run(pack.current_dir(package))?;
    Ok(folder.join(concat!("story-automator-", env!("CARGO_PKG_VERSION"), ".tgz")))
}
