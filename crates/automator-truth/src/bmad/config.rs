//! BMAD's settings. The classic skills read YAML files, and the build skills four TOML layers.

use std::collections::HashMap;

use automator_text::{Diagnostic, merge_conflict, yaml};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::disk;

const INSTALL_FOLDERS: [&str; 3] = ["_bmad", ".bmad", "bmad"];
const TOML_LAYERS: [&str; 4] = [
    "_bmad/config.toml",
    "_bmad/config.user.toml",
    "_bmad/custom/config.toml",
    "_bmad/custom/config.user.toml",
];
const KEYS: [&str; 7] = [
    "output_folder",
    "planning_artifacts",
    "implementation_artifacts",
    "sprint_artifacts",
    "project_name",
    "communication_language",
    "document_output_language",
];
const BOARD_NAME: &str = "sprint-status.yaml";

/// Where skills keep their files. Each folder is inside the project, and need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Folders {
    /// The parent of all output.
    pub output: Utf8PathBuf,
    /// Epics and other plans.
    pub planning: Utf8PathBuf,
    /// The board, story files, specs and retrospectives.
    pub implementation: Utf8PathBuf,
}

/// A project's BMAD settings, with defaults for what it leaves out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The project's name.
    pub project_name: String,
    /// The language in which agents talk.
    pub communication_language: String,
    /// The language in which agents write documents.
    pub document_output_language: String,
    /// The folders of every skill but the build skills.
    pub classic: Folders,
    /// The folders of the build skills.
    pub build: Folders,
    /// What the user should know.
    pub warnings: Vec<Diagnostic>,
}

impl Config {
    /// Reads the settings. A BMAD 4 project is refused.
    pub fn load(root: &Utf8Path) -> Result<Self, Diagnostic> {
        let mut settings = Settings::default();
        settings.add_yaml(root)?;
        let classic = (!settings.values.is_empty()).then(|| settings.folders(root)).transpose()?;
        for layer in TOML_LAYERS {
            settings.add_toml(root, layer.into())?;
        }
        let build = settings.folders(root)?;
        let text = |key, default: &str| settings.text(key).unwrap_or(default).to_owned();
        let mut config = Self {
            project_name: text("project_name", root.file_name().unwrap_or("project")),
            communication_language: text("communication_language", "English"),
            document_output_language: text("document_output_language", "English"),
            classic: classic.unwrap_or_else(|| build.clone()),
            build,
            warnings: Vec::new(),
        };
        config.warnings = [config.disagreements(), settings.warnings].concat();
        config.refuse_version_4(root, settings.values.is_empty())?;
        Ok(config)
    }

    /// Finds the board: in the artifacts folder, or else in the other places where boards are kept.
    pub fn find_board(&self, root: &Utf8Path) -> Result<Utf8PathBuf, Diagnostic> {
        let (classic, build) = (&self.classic, &self.build);
        let configured = [&classic.implementation, &build.implementation, &classic.output];
        let known = ["docs/sprint-artifacts", "docs", "docs/bmad/implementation-artifacts"];
        let folders =
            configured.map(Utf8PathBuf::as_path).into_iter().chain(known.map(Utf8Path::new));
        let found = folders.map(|folder| folder.join(BOARD_NAME)).find(|it| root.join(it).exists());
        found.ok_or_else(|| {
            Diagnostic::new("the project has no sprint board")
                .in_file(classic.implementation.join(BOARD_NAME))
                .with_hint("run BMAD's sprint planning, or correct `implementation_artifacts`")
        })
    }

    fn disagreements(&self) -> Vec<Diagnostic> {
        let (classic, build) = (&self.classic, &self.build);
        let pairs = [
            ("output_folder", &classic.output, &build.output),
            ("planning_artifacts", &classic.planning, &build.planning),
            ("implementation_artifacts", &classic.implementation, &build.implementation),
        ];
        let warning = |(key, yaml, toml)| {
            Diagnostic::new(format!(
                "`{key}` is `{yaml}` in BMAD's config.yaml and `{toml}` in its config.toml layers; \
                 the build skills use the second, and all other skills the first"
            ))
            .with_hint("give both the same folder")
        };
        pairs.into_iter().filter(|(_, yaml, toml)| yaml != toml).map(warning).collect()
    }

    fn refuse_version_4(&self, root: &Utf8Path, is_unset: bool) -> Result<(), Diagnostic> {
        if is_unset && root.join(".bmad-core").is_dir() && self.find_board(root).is_err() {
            return Err(Diagnostic::new("this is a BMAD 4 project, which has no sprint board")
                .in_file(".bmad-core")
                .with_hint("upgrade it to BMAD 6 and run sprint planning"));
        }
        Ok(())
    }
}

/// A value, and its place for an error about it.
struct Setting {
    value: String,
    file: Utf8PathBuf,
    source: String,
    offset: usize,
}

#[derive(Default)]
struct Settings {
    values: HashMap<&'static str, Setting>,
    warnings: Vec<Diagnostic>,
}

impl Settings {
    fn add_yaml(&mut self, root: &Utf8Path) -> Result<(), Diagnostic> {
        for modules in [&["core"][..], &["bmm", "bmgd"]] {
            let in_install =
                |install| modules.iter().map(move |m| format!("{install}/{m}/config.yaml"));
            let mut files = INSTALL_FOLDERS.iter().flat_map(in_install).map(Utf8PathBuf::from);
            if let Some(file) = files.find(|file| root.join(file).exists()) {
                let text = disk::read(root, &file)?;
                self.warnings.extend(disk::undecoded(&text, &file));
                self.add_yaml_text(&file, text.as_str())
                    .map_err(|problem| problem.in_file(file))?;
            }
        }
        Ok(())
    }

    fn add_yaml_text(&mut self, file: &Utf8Path, text: &str) -> Result<(), Diagnostic> {
        merge_conflict(text).map_or(Ok(()), Err)?;
        let mut entries = yaml::scan(text);
        entries.iter_mut().for_each(|entry| entry.key.make_ascii_lowercase());
        for key in KEYS {
            let Some(entry) = yaml::find(text, &entries, &[key])? else { continue };
            let value = entry.scalar(text);
            if value.as_ref().is_none_or(|value| value.starts_with(['"', '\'', '['])) {
                // An unclosed quote or bracket would otherwise become part of a folder's name.
                entry.value(text)?;
            }
            self.add(key, value.as_deref(), file, text, entry.value_range.start);
        }
        Ok(())
    }

    fn add_toml(&mut self, root: &Utf8Path, file: &Utf8Path) -> Result<(), Diagnostic> {
        let Some(text) = disk::read_if_present(root, file)? else { return Ok(()) };
        self.warnings.extend(disk::undecoded(&text, file));
        let text = text.as_str();
        let document = parse_toml(text).map_err(|problem| problem.in_file(file))?;
        let top = document.as_item();
        let tables =
            [member(top, "core"), member(top, "modules").and_then(|all| member(all, "bmm"))];
        for key in KEYS {
            for item in tables.iter().flatten().filter_map(|table| member(table, key)) {
                self.add(key, item.as_str(), file, text, item.span().map_or(0, |span| span.start));
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        key: &'static str,
        value: Option<&str>,
        file: &Utf8Path,
        text: &str,
        at: usize,
    ) {
        if let Some(value) = value.map(str::trim).filter(|value| !value.is_empty()) {
            let (value, source) = (value.to_owned(), text.to_owned());
            self.values.insert(key, Setting { value, file: file.to_owned(), source, offset: at });
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(|setting| setting.value.as_str())
    }

    fn folders(&self, root: &Utf8Path) -> Result<Folders, Diagnostic> {
        let default = Utf8Path::new("_bmad-output");
        let output = self.folder(root, "output_folder", default)?;
        // Some installers leave the placeholder undefined and make a folder with that very name.
        let literal = Utf8Path::new("{output_folder}");
        let unset = if root.join(literal).is_dir() { literal } else { default };
        let placeholder = output.as_deref().unwrap_or(unset);
        let planning = self.folder(root, "planning_artifacts", placeholder)?;
        let implementation = match self.folder(root, "implementation_artifacts", placeholder)? {
            None => self.folder(root, "sprint_artifacts", placeholder)?,
            found => found,
        };
        let output = output.unwrap_or_else(|| default.to_owned());
        Ok(Folders {
            planning: planning.unwrap_or_else(|| output.join("planning-artifacts")),
            implementation: implementation
                .unwrap_or_else(|| output.join("implementation-artifacts")),
            output,
        })
    }

    fn folder(
        &self,
        root: &Utf8Path,
        key: &str,
        output: &Utf8Path,
    ) -> Result<Option<Utf8PathBuf>, Diagnostic> {
        let Some(setting) = self.values.get(key) else { return Ok(None) };
        if setting.value.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Diagnostic::new(format!("`{key}` holds bytes that are not UTF-8"))
                .in_file(&setting.file)
                .at(&setting.source, setting.offset)
                .with_hint("save the file as UTF-8"));
        }
        folder_inside(root, &setting.value, output).map(Some).ok_or_else(|| {
            Diagnostic::new(format!("`{key}` names `{}`, outside the project", setting.value))
                .in_file(&setting.file)
                .at(&setting.source, setting.offset)
                .with_hint("name a folder below `{project-root}`")
        })
    }
}

/// Parses one of BMAD's TOML files, and keeps the place of each value.
pub(crate) fn parse_toml(text: &str) -> Result<toml_edit::Document<&str>, Diagnostic> {
    automator_text::check_toml_size(text)?;
    toml_edit::Document::parse(text).map_err(|error| {
        let problem = Diagnostic::new(format!("invalid TOML: {}", error.message().trim()))
            .at(text, error.span().map_or(0, |span| span.start))
            .with_hint("correct it; BMAD's own skills stop at this too");
        merge_conflict(text).unwrap_or(problem)
    })
}

/// A key of a TOML table, in any letter case.
fn member<'a>(table: &'a toml_edit::Item, key: &str) -> Option<&'a toml_edit::Item> {
    let mut members = table.as_table_like()?.iter();
    table.get(key).or_else(|| Some(members.find(|(name, _)| name.eq_ignore_ascii_case(key))?.1))
}

/// Expands a configured folder, unless it leads out of the project.
pub(crate) fn folder_inside(
    root: &Utf8Path,
    value: &str,
    output: &Utf8Path,
) -> Option<Utf8PathBuf> {
    let expanded = value
        .replace('\\', "/")
        .replace("{project-root}", ".")
        .replace("{output_folder}", &format!("./{output}"));
    if expanded.starts_with("~/") || expanded.get(1..3) == Some(":/") {
        return None;
    }
    let path = Utf8Path::new(&expanded);
    let below_real_root = || path.strip_prefix(root.canonicalize_utf8().ok()?).ok();
    let path = match path.is_absolute() {
        true => path.strip_prefix(root).ok().or_else(below_real_root)?,
        false => path,
    };
    let mut folder = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::Normal(name) => folder.push(name),
            Utf8Component::ParentDir => folder.pop().then_some(())?,
            _ => {}
        }
    }
    automator_fs::is_inside(root, &root.join(&folder)).then_some(folder)
}
