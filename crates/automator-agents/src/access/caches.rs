//! Where package managers keep what they download.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::settings::folder;

/// A program; the variable that moves its folder; that folder in the home folder; and the parts of
/// it that an install writes. The folders of programs and settings beside those stay shut, since
/// what is written there would later run outside the sandbox.
const CACHES: &[(&str, &str, &str, &[&str])] = &[
    ("npm", "npm_config_cache", ".npm", &[""]),
    ("pnpm", "XDG_DATA_HOME", ".local/share", &["pnpm/store"]),
    ("yarn", "YARN_GLOBAL_FOLDER", ".yarn/berry", &[""]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache"]),
    ("cargo", "CARGO_HOME", ".cargo", &["registry", "git"]),
    ("go", "GOPATH", "go", &["pkg"]),
    ("java", "MAVEN_USER_HOME", ".m2", &["repository", "wrapper"]),
    ("java", "GRADLE_USER_HOME", ".gradle", &["caches", "wrapper", "daemon", "native", ".tmp"]),
    ("dotnet", "NUGET_PACKAGES", ".nuget/packages", &[""]),
    ("dart", "PUB_CACHE", ".pub-cache", &["hosted", "hosted-hashes", "git", "_temp"]),
];
const MACOS_CACHES: [&str; 2] = ["Library/Caches", "Library/pnpm/store"];

/// The common cache, and those of the programs that are installed.
pub(super) fn caches(env: &BTreeMap<String, String>) -> Vec<Utf8PathBuf> {
    let path = env.get("PATH").map_or("", String::as_str);
    let is_installed = |program| path.split(':').any(|it| Utf8Path::new(it).join(program).exists());
    let mut found: Vec<_> = folder(env, "XDG_CACHE_HOME", ".cache").into_iter().collect();
    for (program, variable, usual, parts) in CACHES {
        if let Some(top) = folder(env, variable, usual).filter(|_| is_installed(program)) {
            found.extend(parts.iter().map(|part| top.join(part).components().collect()));
        }
    }
    let home = env.get("HOME").map(Utf8Path::new);
    let apples = home.into_iter().flat_map(|home| MACOS_CACHES.map(|cache| home.join(cache)));
    found.extend(apples.filter(|cache| cache.is_dir()));
    found
}
