//! Keeps another process from pushing to the project's remotes by mistake.
//!
//! Git is told, through that process's environment, to rewrite each remote's URL for a push. The
//! rules go by URL and not by name, so a test can still push to an `origin` of its own. This is no
//! sandbox: a process that clears its environment is free again.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use crate::{Repo, Result};

/// What `git -c` sets. `GIT_CONFIG_KEY_0` would be lost where an agent's CLI withholds variables
/// with `KEY` in their name from its commands, and every git command would then fail.
const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";
/// A path that does not exist. Git quotes it in its error, which so says why the push failed.
const NOWHERE: &str = "/story-automator does not let agents push. Leave your work where it is, and it lands once it is verified/";

/// Rules for git's configuration that make a push to any of a project's remotes fail.
pub struct PushGuard {
    /// URLs that mean the same in every repository.
    absolute: BTreeSet<String>,
    /// The text of a configuration file that holds only in the project's own repository.
    own_rules: String,
    common_dir: String,
}

impl Repo {
    /// The guard for this repository's remotes and submodules, as they are now.
    pub fn push_guard(&self) -> Result<PushGuard> {
        let pattern = r"^(remote\..*\.(url|pushurl)|submodule\..*\.url)$";
        let settings = self.git(&["config", "--null", "--get-regexp", pattern]).ask()?;
        let settings = settings.unwrap_or_default();
        let (mut urls, mut own_rules) = (BTreeSet::new(), String::new());
        for (key, url) in settings.split('\0').filter_map(|setting| setting.split_once('\n')) {
            // An empty URL would be the start of every other.
            if url.is_empty() {
                continue;
            }
            urls.insert(url.to_owned());
            // Git does not apply `pushInsteadOf` to a `pushurl`.
            if key.ends_with(".pushurl") {
                own_rules += &rule("insteadOf", url);
            }
        }
        if !urls.is_empty() {
            urls.extend(self.expanded_urls()?);
        }
        let mut absolute = BTreeSet::new();
        for url in &urls {
            if is_local(url) && !url.starts_with('/') {
                own_rules += &rule("pushInsteadOf", url);
            }
            absolute.extend(spellings(url, &self.top));
        }
        Ok(PushGuard { absolute, own_rules, common_dir: self.common_dir.to_string() })
    }

    /// The remotes' URLs after the user's own rewriting.
    fn expanded_urls(&self) -> Result<Vec<String>> {
        let listing = self.git(&["remote", "--verbose"]).run()?;
        let url = |line: &str| Some(line.split_once('\t')?.1.rsplit_once(" (")?.0.to_owned());
        // A run that an agent starts has that agent's guard in its listing.
        let is_real = |url: &String| !url.is_empty() && !url.starts_with(NOWHERE);
        Ok(listing.lines().filter_map(url).filter(is_real).collect())
    }
}

impl PushGuard {
    /// Adds the rules to `env`, after those that it has. If this returns text, the caller must
    /// write it to `file`, an absolute path, before the process starts.
    #[must_use]
    pub fn apply(self, env: &mut BTreeMap<String, String>, file: &Utf8Path) -> Option<String> {
        let mut parameters = Vec::new();
        for url in &self.absolute {
            parameters.push(parameter(&format!("url.{NOWHERE}.pushInsteadOf"), url));
        }
        if !self.own_rules.is_empty() {
            // The second pattern takes in the linked worktrees.
            let folder = escaped(&self.common_dir, "\\*?[");
            for pattern in [folder.clone(), format!("{folder}/worktrees/*")] {
                parameters
                    .push(parameter(&format!("includeIf.gitdir:{pattern}.path"), file.as_str()));
            }
        }
        if !parameters.is_empty() {
            parameters.splice(0..0, env.remove(PARAMETERS).filter(|earlier| !earlier.is_empty()));
            env.insert(PARAMETERS.to_owned(), parameters.join(" "));
        }
        Some(self.own_rules).filter(|rules| !rules.is_empty())
    }
}

/// Git takes `host:path` for an address unless a slash comes before the colon.
fn is_local(url: &str) -> bool {
    url.split_once(':').is_none_or(|(before, _)| before.contains('/'))
}

/// The ways to name the repository at `url` from anywhere.
fn spellings(url: &str, top: &Utf8Path) -> Vec<String> {
    let Some(path) = url.strip_prefix("file://").or(is_local(url).then_some(url)) else {
        // Git matches the start of a URL, so this covers it with and without its ending.
        let short = url.trim_end_matches('/').trim_end_matches(".git");
        return vec![short.to_owned()];
    };
    let written = Some(path.to_owned()).filter(|path| path.starts_with('/'));
    let real = top.join(path).canonicalize_utf8().ok().map(String::from);
    written.into_iter().chain(real).flat_map(|path| [format!("file://{path}"), path]).collect()
}

fn rule(key: &str, url: &str) -> String {
    format!("[url \"{NOWHERE}\"]\n\t{key} = \"{}\"\n", escaped(url, "\\\"").replace('\n', "\\n"))
}

fn parameter(key: &str, value: &str) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    format!("{}={}", quoted(key), quoted(value))
}

fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
