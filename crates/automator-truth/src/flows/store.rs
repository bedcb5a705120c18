//! Where definitions lie.

use automator_text::{Diagnostic, one_line};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{Definition, DefinitionError, Location, Scope};

const FLOWS: &str = ".codevoyant/flows";

/// Leaves room, within a file name's 255 bytes, for what a run's folder adds.
const MAX_SLUG_BYTES: usize = 200;

/// Turns a name into the folder name that stands for it, or refuses one that would leave its folder.
pub(super) fn slug(name: &str) -> Result<String, Diagnostic> {
    let slug = name.trim().to_lowercase().replace(' ', "-");
    let cause = match &slug {
        slug if slug.is_empty() => "it is empty",
        slug if slug.contains(['/', '\\']) => "it holds a path separator",
        slug if slug.contains("..") || slug == "." => "it points to another folder",
        slug if slug.contains(char::is_control) => "it holds a control character",
        slug if slug.len() > MAX_SLUG_BYTES => "it is too long",
        _ => return Ok(slug),
    };
    Err(Diagnostic::new(format!("`{}` cannot name a folder: {cause}", one_line(name)))
        .with_hint("use letters, digits and hyphens"))
}

/// The definitions that a project can use: its own, and the user's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Store {
    project: Utf8PathBuf,
    home: Utf8PathBuf,
}

impl Store {
    /// Both paths should be absolute. Nothing is read or created.
    pub fn new(project: impl Into<Utf8PathBuf>, home: impl Into<Utf8PathBuf>) -> Self {
        Self { project: project.into(), home: home.into() }
    }

    /// The project's root.
    pub fn project(&self) -> &Utf8Path {
        &self.project
    }

    /// The user's home folder.
    pub fn home(&self) -> &Utf8Path {
        &self.home
    }

    /// Where the project's `.codevoyant` really lies, if codevoyant has linked it into its folder at
    /// home. A link to anywhere else may have come with the repository, and is not vouched for.
    pub fn linked_folder(&self) -> Option<Utf8PathBuf> {
        let top = Utf8Path::new(FLOWS).parent()?;
        let real = self.project.join(top).canonicalize_utf8().ok()?;
        automator_fs::is_inside(&self.home.join(top), &real).then_some(real)
    }

    /// The folder that holds a scope's definitions.
    pub(super) fn folder(&self, scope: Scope) -> Utf8PathBuf {
        match scope {
            Scope::Local => self.project.join(FLOWS),
            Scope::Global => self.home.join(FLOWS),
        }
    }

    /// Whether a change at `path` reaches the global scope, directly or through a link.
    pub fn is_global(&self, path: &Utf8Path) -> bool {
        let global = self.folder(Scope::Global);
        path.starts_with(&global) || automator_fs::is_inside(&global, path)
    }

    /// The scopes to search, in order. One folder under both names counts as global.
    fn scopes(&self, only: Option<Scope>) -> Vec<Scope> {
        let real = |scope| self.folder(scope).canonicalize_utf8().ok();
        match only {
            _ if real(Scope::Local).is_some_and(|local| Some(local) == real(Scope::Global)) => {
                vec![Scope::Global]
            }
            Some(scope) => vec![scope],
            None => vec![Scope::Local, Scope::Global],
        }
    }

    /// Reads a definition by name, from one scope or from the first that has it.
    pub fn find(&self, name: &str, only: Option<Scope>) -> Result<Definition, DefinitionError> {
        let slug = slug(name)?;
        let scopes = self.scopes(only);
        let mut found = Vec::new();
        for &scope in &scopes {
            let named = |location: &Location| self::slug(location.slug()).is_ok_and(|s| s == slug);
            // A folder made by hand may have capitals or spaces; the exact slug comes first.
            let candidates = self.locations(Some(scope))?.into_iter().filter(named);
            found.extend(candidates.min_by_key(|location| location.slug() != slug));
        }
        let Some(location) = found.first() else {
            let folders: Vec<_> = scopes.iter().map(|s| format!("`{}`", self.folder(*s))).collect();
            let message = format!("there is no flow `{slug}` in {}", folders.join(" or "));
            let hint = format!("create it with `flow new {slug} STEP...`, or see `flow list`");
            return Err(Diagnostic::new(message).with_hint(hint).into());
        };
        let mut definition = Definition::read(location.clone())?;
        definition.hides_global = found.len() > 1;
        Ok(definition)
    }

    /// Every folder that holds a `flow.md`: the local ones first, each scope by name.
    pub fn locations(&self, only: Option<Scope>) -> Result<Vec<Location>, DefinitionError> {
        let mut locations = Vec::new();
        for scope in self.scopes(only) {
            let folders = automator_fs::list(&self.folder(scope))?.into_iter();
            let all = folders.map(|folder| Location { scope, folder });
            locations.extend(all.filter(|location| location.flow_file().exists()));
        }
        Ok(locations)
    }
}
