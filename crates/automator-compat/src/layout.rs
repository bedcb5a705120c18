//! Where skills and the marker are, and which agent the project is set up for.

use automator_runs::Marker;
use camino::{Utf8Path, Utf8PathBuf};

use crate::call::Call;
use crate::files::resolve;

pub(crate) const OLD_SKILL: &str = "bmad-story-automator";
pub(crate) const OLD_SCRIPT: &str = "scripts/story-automator";
pub(crate) const AGENT_FOLDERS: [&str; 3] = [".agents", ".claude", ".codex"];
pub(crate) const BUNDLED_POLICY: &str = "data/orchestration-policy.json";

/// The two agents that the old step files know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provider {
    Claude,
    Codex,
}

impl Provider {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Claude, Self::Codex]
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    fn of_folder(folder: &Utf8Path) -> Option<Self> {
        let has = |name| folder.iter().any(|part| part == name);
        let codex = (has(".agents") || has(".codex")).then_some(Self::Codex);
        has(".claude").then_some(Self::Claude).or(codex)
    }
}

impl Call {
    pub fn provider(&self) -> Provider {
        let variables = ["BMAD_RUNTIME_PROVIDER", "STORY_AUTOMATOR_RUNTIME_PROVIDER"];
        let has_skill = |folder| self.root.join(folder).join("skills").join(OLD_SKILL).exists();
        (variables.iter().find_map(|name| Provider::named(self.var(name)?)))
            .or_else(|| Provider::of_folder(&self.configured_skills()?))
            .or_else(|| Provider::of_folder(&self.own_skills()?))
            .or_else(|| (has_skill(".agents") || has_skill(".codex")).then_some(Provider::Codex))
            .unwrap_or(Provider::Claude)
    }

    /// The old skill's folder, if we were called as its script.
    pub fn own_skill(&self) -> Option<&Utf8Path> {
        let script = self.called_as.as_deref()?;
        let is_script = script.ends_with(Utf8Path::new(OLD_SKILL).join(OLD_SCRIPT));
        script.ancestors().nth(2).filter(|_| is_script)
    }

    /// The installed old skill, whose data files still count.
    pub fn bundle(&self) -> Option<Utf8PathBuf> {
        let places = self.skill(OLD_SKILL).into_iter().chain(self.own_skill().map(Into::into));
        places.map(|folder| resolve(&folder)).find(|folder| folder.join(BUNDLED_POLICY).is_file())
    }

    /// The folder of an installed skill.
    pub fn skill(&self, name: &str) -> Option<Utf8PathBuf> {
        let roots = self.configured_skills().map(|only| vec![only]).unwrap_or_else(|| {
            let in_project = AGENT_FOLDERS.map(|folder| self.root.join(folder).join("skills"));
            let at_home = ["~/.codex/skills", "~/.claude/skills"].map(|folder| self.path(folder));
            self.own_skills().into_iter().chain(in_project).chain(at_home).collect()
        });
        let mut folders = roots.into_iter().map(|root| root.join(name));
        folders.find(|it| it.join("SKILL.md").is_file() || it.join(BUNDLED_POLICY).is_file())
    }

    pub fn marker_file(&self) -> Utf8PathBuf {
        let variables = ["BMAD_STORY_AUTOMATOR_ACTIVE_MARKER", "STORY_AUTOMATOR_ACTIVE_MARKER"];
        if let Some(given) = variables.iter().find_map(|name| self.var(name)) {
            return resolve(&self.in_root(given));
        }
        let skills = self.configured_skills();
        let skills = skills.or_else(|| Some(resolve(self.skill(OLD_SKILL)?.parent()?)));
        let beside_skills = skills.as_deref().and_then(Utf8Path::parent);
        let folder = beside_skills.filter(|it| it.starts_with(&self.root) && is_agent_folder(it));
        let by_provider = || match self.provider() {
            Provider::Claude => self.root.join(".claude"),
            Provider::Codex => self.root.join(".agents"),
        };
        resolve(&folder.map_or_else(by_provider, Into::into).join(Marker::FILE_NAME))
    }

    fn configured_skills(&self) -> Option<Utf8PathBuf> {
        let given = self.path(self.var("BMAD_SKILLS_ROOT")?);
        Some(resolve(given.parent().filter(|_| given.ends_with(OLD_SKILL)).unwrap_or(&given)))
    }

    fn own_skills(&self) -> Option<Utf8PathBuf> {
        let skills = self.own_skill()?.parent().filter(|folder| folder.ends_with("skills"))?;
        is_agent_folder(skills.parent()?).then(|| skills.to_owned())
    }
}

fn is_agent_folder(folder: &Utf8Path) -> bool {
    AGENT_FOLDERS.iter().any(|name| folder.ends_with(name))
}
