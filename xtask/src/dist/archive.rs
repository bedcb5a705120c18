//! The release archive: the program, its licence, completions and manual pages.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::shell::{self, command};

/// An archive's name goes on with its platform, as Rust names it.
pub(super) const NAME_START: &str = concat!("story-automator-", env!("CARGO_PKG_VERSION"), "-");

/// Where each shell looks under a prefix such as `~/.local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/story-automator"),
    ("fish", "share/fish/vendor_completions.d/story-automator.fish"),
    ("zsh", "share/zsh/site-functions/_story-automator"),
];

/// Packs a program that was built for this machine, and gives the archive.
pub(crate) fn pack(program: &Utf8Path, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let host = shell::output(&mut command("rustc", &["--print", "host-tuple"]));
    let name = format!("{NAME_START}{}", host.ok_or("no rustc")?);
    let prefix = folder.join(&name);
    let _ = fs::remove_dir_all(&prefix);
    let place = |path: &str| -> Result<Utf8PathBuf> {
        let path = prefix.join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(path)
    };
    fs::copy(program, place("bin/story-automator")?)?;
    for (shell, path) in COMPLETIONS {
        let script = fs::File::create(place(path)?)?;
        shell::run(command(program.as_str(), &["completions", shell]).stdout(script))?;
    }
    shell::run(&mut command(program.as_str(), &["man", place("share/man/man1")?.as_str()]))?;
    let docs = prefix.join("share/doc/story-automator");
    fs::create_dir_all(&docs)?;
    shell::run(&mut command("cp", &["-R", "LICENSE", "README.md", "docs", docs.as_str()]))?;
    let archive = folder.join(format!("{name}.tar.gz"));
    shell::run(&mut command("tar", &["-czf", archive.as_str(), "-C", folder.as_str(), &name]))?;
    Ok(archive)
}

/// Unpacks an archive's one top folder into `folder`.
pub(crate) fn unpack(archive: &Utf8Path, folder: &Utf8Path) -> Result {
    fs::create_dir_all(folder)?;
    let args = ["-xzmf", archive.as_str(), "--strip-components=1", "-C", folder.as_str()];
    shell::run(&mut command("tar", &args))
}
