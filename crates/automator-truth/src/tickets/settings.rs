//! Where a project's initiatives lie, by the three files that BMAD's newer loader reads.

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::breakdown::BREAKDOWN;
use crate::bmad::{disk, folder_inside, parse_toml};

/// The last wins.
const LAYERS: [&str; 3] =
    ["_bmad/config.toml", "_bmad/custom/config.toml", "_bmad/custom/config.user.toml"];
const STORE: &str = "_bmad/custom/ticketing-store-config.toml";
const DEFAULT_OUTPUT: &str = "_bmad-output";

/// What a project's settings say of its tickets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The folder that holds the initiatives.
    pub output: Utf8PathBuf,
    /// The folder of the active one. Many projects keep this setting out of git, or have none.
    pub active: Option<Utf8PathBuf>,
    /// The tracker that is the store of record, unless the repository is.
    pub tracker: Option<String>,
}

impl Settings {
    /// Reads the settings.
    pub fn load(root: &Utf8Path) -> Result<Self, Diagnostic> {
        let folder = |value: &str, file: &str, key: &str| {
            folder_inside(root, value, DEFAULT_OUTPUT.into()).ok_or_else(|| {
                Diagnostic::new(format!("`{key}` puts the ticket tree outside the project"))
                    .in_file(file)
                    .with_hint("move it below `{project-root}`; git may ignore it there")
            })
        };
        let (mut output, mut active) = (Utf8PathBuf::from(DEFAULT_OUTPUT), None);
        let mut named_output = None;
        for file in LAYERS {
            let [folder, name] =
                values(root, file, "core", ["output_folder", "active_initiative"])?;
            named_output = folder.map(|value| (value, file)).or(named_output);
            active = name.map(|value| (value, file)).or(active);
        }
        if let Some((value, file)) = named_output {
            output = folder(&value, file, "output_folder")?;
        }
        let active = active.filter(|(name, _)| !name.is_empty());
        let active = active
            .map(|(name, file)| folder(output.join(name).as_str(), file, "active_initiative"));
        let [store] = values(root, STORE, "tickets", ["store"])?;
        let tracker = store.filter(|store| !store.is_empty() && store != "repo");
        Ok(Self { active: active.transpose()?, output, tracker })
    }

    /// The active initiative, or without one each that has a `tickets.toml`.
    pub fn initiatives(&self, root: &Utf8Path) -> Vec<Utf8PathBuf> {
        let mut folders = match &self.active {
            Some(active) => vec![active.clone()],
            None => disk::list(root, &self.output).unwrap_or_default(),
        };
        folders.retain(|folder| has_breakdown(root, folder));
        folders
    }
}

fn values<const N: usize>(
    root: &Utf8Path,
    file: &str,
    table: &str,
    keys: [&str; N],
) -> Result<[Option<String>; N], Diagnostic> {
    let text = disk::read_if_present(root, file.into())?.unwrap_or_default();
    let document = parse_toml(text.as_str()).map_err(|problem| problem.in_file(file))?;
    Ok(keys.map(|key| Some(document.get(table)?.get(key)?.as_str()?.trim().to_owned())))
}

fn has_breakdown(root: &Utf8Path, folder: &Utf8Path) -> bool {
    [folder, &folder.join("tickets")].iter().any(|it| root.join(it).join(BREAKDOWN).is_file())
}

/// The folder that a path stands for: that of an initiative, or its `tickets.toml`.
pub fn initiative_at(root: &Utf8Path, path: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut folder = path;
    for name in [BREAKDOWN, "tickets"] {
        if folder.file_name() == Some(name) {
            folder = folder.parent()?;
        }
    }
    has_breakdown(root, folder).then(|| folder.to_owned())
}
