//! Lock files, which their own tool makes and nobody should merge by hand.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::look::{self, has_any};

/// How a lock file is made again from its manifests.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relock {
    /// Where the command runs, from the root.
    pub folder: Utf8PathBuf,
    /// What its manifests are called.
    pub manifest: &'static str,
    /// A line for `/bin/sh`. It adds what the manifests ask for, and upgrades nothing else.
    pub command: &'static str,
}

/// `None` unless `path`, in the tree `root`, is a lock file with its manifest beside it.
pub fn relock_for(root: &Utf8Path, path: &Utf8Path) -> Option<Relock> {
    let (folder, name) = (path.parent()?, path.file_name()?);
    let here = root.join(folder);
    let is_modern_yarn = || {
        has_any(&here, &[".yarnrc.yml"]) || look::text(&root.join(path)).contains("\n__metadata:")
    };
    let (manifest, command) = match name {
        "package-lock.json" | "npm-shrinkwrap.json" => (
            "package.json",
            "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
        ),
        "pnpm-lock.yaml" => {
            ("package.json", "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts")
        }
        "yarn.lock" if is_modern_yarn() => ("package.json", "yarn install --mode update-lockfile"),
        "yarn.lock" => ("package.json", "yarn install --non-interactive"),
        "bun.lock" | "bun.lockb" => ("package.json", "bun install --lockfile-only"),
        "Cargo.lock" => ("Cargo.toml", "cargo update --workspace"),
        "go.sum" => ("go.mod", "go mod tidy"),
        "uv.lock" => ("pyproject.toml", "uv lock"),
        // Poetry 1 upgrades everything without that flag, and Poetry 2 does not know it.
        "poetry.lock" => ("pyproject.toml", "poetry lock --no-update || poetry lock"),
        "Gemfile.lock" => ("Gemfile", "bundle lock"),
        "composer.lock" => {
            ("composer.json", "composer update --minimal-changes --no-install --no-interaction")
        }
        "mix.lock" => ("mix.exs", "mix deps.get"),
        _ => return None,
    };
    has_any(&here, &[manifest]).then(|| Relock { folder: folder.to_owned(), manifest, command })
}

/// Each line of a lock file that pins a version, whatever the file's format. Where the line does not
/// name its package, the line above does, and is put before it.
pub fn pinned_versions(lock: &str) -> BTreeSet<String> {
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let is_version = |word: &str| word.split('.').take_while(is_number).count() >= 2;
    let (mut pinned, mut above) = (BTreeSet::new(), "");
    for line in lock.lines().map(|line| line.trim().trim_end_matches([',', '{', ' '])) {
        if line.split(|c: char| !c.is_ascii_digit() && c != '.').any(is_version) {
            let is_bare = line.trim_start_matches('"').starts_with("version");
            pinned.insert(if is_bare { format!("{above} {line}") } else { line.to_owned() });
        }
        above = line;
    }
    pinned
}

#[cfg(test)]
mod tests {
    use super::pinned_versions;

    #[test]
    fn a_version_is_pinned_with_its_package() {
        let lock = "version = 4\nname = \"a\"\nversion = \"1.0.2\"\n\"node_modules/b\": {\n  \"version\": \"2.1.0\",\nc v0.3.1 h1:x\n";
        let wanted = [
            r#""node_modules/b": "version": "2.1.0""#,
            "c v0.3.1 h1:x",
            r#"name = "a" version = "1.0.2""#,
        ];
        assert_eq!(Vec::from_iter(pinned_versions(lock)), wanted);
    }
}
