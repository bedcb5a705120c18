//! Which tool a list belongs to, and where each tool keeps its files.

use camino::{Utf8Path, Utf8PathBuf};

const LIST_NAME: &str = "tasks.md";

/// The tool whose rules say what a group and a box are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A change of OpenSpec.
    OpenSpec,
    /// A feature of Spec Kit.
    SpecKit,
    /// A spec of Kiro or cc-sdd.
    Kiro,
    /// Any other markdown file.
    Plain,
}

/// Each tool's folder, which holds a folder for each list.
const HOMES: [(Dialect, &str); 3] = [
    (Dialect::OpenSpec, "openspec/changes"),
    (Dialect::Kiro, ".kiro/specs"),
    (Dialect::SpecKit, "specs"),
];

impl Dialect {
    /// The tool that keeps a list in this place, at the project's root or below it.
    pub(super) fn of_place(list: &Utf8Path) -> Self {
        let home = list.ancestors().nth(2).filter(|_| list.file_name() == Some(LIST_NAME));
        let found = HOMES.iter().find(|(_, folder)| home.is_some_and(|it| it.ends_with(folder)));
        found.map_or(Self::Plain, |(dialect, _)| *dialect)
    }

    /// One word for it, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenSpec => "openspec",
            Self::SpecKit => "spec-kit",
            Self::Kiro => "kiro",
            Self::Plain => "checklist",
        }
    }

    /// The folder in which the tool was set up. It is empty for the project's root.
    pub fn project_of(self, list: &Utf8Path) -> &Utf8Path {
        let depth = if self == Self::SpecKit { 3 } else { 4 };
        list.ancestors().nth(depth).unwrap_or(Utf8Path::new(""))
    }

    /// The folders that hold the tool's settings and documents, the list among them.
    pub fn folders(self, list: &Utf8Path) -> Vec<Utf8PathBuf> {
        let project = self.project_of(list);
        match self {
            Self::OpenSpec => vec![project.join("openspec")],
            Self::SpecKit => vec![project.join(".specify"), list.with_file_name("")],
            Self::Kiro => vec![project.join(".kiro")],
            Self::Plain => Vec::new(),
        }
    }

    /// Those of the tool's documents for this list that exist, in the order to read them.
    pub fn documents(self, root: &Utf8Path, list: &Utf8Path) -> Vec<Utf8PathBuf> {
        let (beside, standing): (&[&str], &[&str]) = match self {
            Self::OpenSpec => (
                &["proposal.md", "design.md", "specs"],
                &["openspec/config.yaml", "openspec/project.md"],
            ),
            Self::SpecKit => (
                &[
                    "spec.md",
                    "plan.md",
                    "data-model.md",
                    "contracts",
                    "research.md",
                    "quickstart.md",
                ],
                &[".specify/memory/constitution.md"],
            ),
            Self::Kiro => (&["requirements.md", "bugfix.md", "design.md"], &[".kiro/steering"]),
            Self::Plain => (&[], &[]),
        };
        let beside = beside.iter().map(|name| list.with_file_name(name));
        let standing = standing.iter().map(|path| self.project_of(list).join(path));
        beside.chain(standing).filter(|path| root.join(path).exists()).collect()
    }
}

/// The lists in the tools' own places. OpenSpec's archive lies a level deeper, and so is not found.
pub fn find(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut lists = Vec::new();
    for (_, home) in HOMES {
        // A folder that cannot be listed offers no work, and `--backlog` would say why.
        let folders = automator_fs::list(&root.join(home)).unwrap_or_default();
        let names = folders.iter().filter_map(|folder| folder.file_name());
        lists.extend(names.map(|name| Utf8Path::new(home).join(name).join(LIST_NAME)));
    }
    lists.retain(|list| root.join(list).is_file());
    lists
}

/// The list that a path stands for: a markdown file, or the folder of a `tasks.md`.
pub fn list_at(root: &Utf8Path, path: &Utf8Path) -> Option<Utf8PathBuf> {
    let is_markdown = |extension: &str| {
        ["md", "markdown", "txt"].iter().any(|known| known.eq_ignore_ascii_case(extension))
    };
    let list = if root.join(path).is_dir() { path.join(LIST_NAME) } else { path.to_owned() };
    (root.join(&list).is_file() && list.extension().is_none_or(is_markdown)).then_some(list)
}
