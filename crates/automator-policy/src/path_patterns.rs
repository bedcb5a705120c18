use camino::Utf8Path;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::values;

/// Globs of paths in the project, read much as in `.gitignore`.
///
/// A glob without a `/` inside matches at any depth, and one that matches a folder matches all
/// that is in it. `*` stays within one name, `**` crosses folders, and `{a,b}` is either.
#[derive(Clone, Debug, Default)]
pub struct PathPatterns {
    written: Vec<String>,
    compiled: GlobSet,
}

impl PathPatterns {
    /// Whether a glob matches `path`, which starts at the project's root.
    pub fn matches(&self, path: &Utf8Path) -> bool {
        path.ancestors().any(|part| part != "" && self.compiled.is_match(part))
    }
}

fn from_the_root(written: &str) -> Result<String, String> {
    if written.starts_with('!') {
        return Err(format!("`{written}` starts with `!`, and exceptions are not supported"));
    }
    let glob = written.trim().replace('\\', "/");
    let glob = glob.trim_end_matches('/');
    Ok(match glob.strip_prefix("./").or_else(|| glob.strip_prefix('/')) {
        Some(anchored) => anchored.to_owned(),
        None if glob.contains('/') => glob.to_owned(),
        None => format!("**/{glob}"),
    })
}

impl<'de> Deserialize<'de> for PathPatterns {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let written = values::filled_list(input)?;
        let mut set = GlobSetBuilder::new();
        for text in &written {
            let glob = from_the_root(text).map_err(D::Error::custom)?;
            let glob = GlobBuilder::new(&glob).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                D::Error::custom(format!("`{text}` is not a glob: {}", error.kind()))
            })?);
        }
        Ok(Self { written, compiled: set.build().map_err(D::Error::custom)? })
    }
}

impl Serialize for PathPatterns {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.written.serialize(output)
    }
}

impl PartialEq for PathPatterns {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}
