//! BMAD's skills as they lie on disk.

use automator_text::Text;
use automator_text::markdown::frontmatter;
use camino::{Utf8Path, Utf8PathBuf};

/// A skill that holds a workflow is longer than this.
const LONGEST_STUB: usize = 4000;

/// An installed skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skill {
    /// The name under which the agent knows it.
    pub name: String,
    /// Its entry file: relative to the root, or absolute if its folder was given so.
    pub entry: Utf8PathBuf,
    /// The skill that it hands over to, if it is only a stub. That skill is not among those found.
    pub forwards_to: Option<String>,
}

impl Skill {
    /// Finds the first of `names` in an agent's skill `folders`.
    ///
    /// Give the project's folders relative to `root`, then those in the user's home as absolute
    /// paths. Any skill of the project wins over one at home. A stub gives way to a real skill or
    /// to its target. BMAD 6.0's `bmad-bmm-` names and its command files are found too.
    pub fn find(root: &Utf8Path, folders: &[Utf8PathBuf], names: &[&str]) -> Option<Self> {
        let named = |name: &str, at_home: bool| {
            let mut folders = folders.iter().filter(|folder| folder.is_absolute() == at_home);
            folders.find_map(|folder| in_folder(root, folder, name))
        };
        let anywhere = |name: &str| named(name, false).or_else(|| named(name, true));
        let in_order = [false, true].into_iter();
        let found: Vec<Self> = in_order
            .flat_map(|at_home| names.iter().filter_map(move |it| named(it, at_home)))
            .collect();
        let real = found.iter().find_map(|skill| match &skill.forwards_to {
            None => Some(skill.clone()),
            Some(target) => anywhere(target).filter(|target| target.forwards_to.is_none()),
        });
        real.or_else(|| found.into_iter().next())
    }
}

fn in_folder(root: &Utf8Path, folder: &Utf8Path, name: &str) -> Option<Skill> {
    let early_name = name.strip_prefix("bmad-").map(|step| format!("bmad-bmm-{step}"));
    let earliest_name =
        (name == "bmad-qa-generate-e2e-tests").then(|| "bmad-bmm-qa-automate".into());
    std::iter::once(name.to_owned()).chain(early_name).chain(earliest_name).find_map(|name| {
        let command = folder.with_file_name("commands").join(format!("{name}.md"));
        [folder.join(&name).join("SKILL.md"), command].into_iter().find_map(|entry| {
            // A skill is the agent's to read, so a form that our readers refuse does not hide it.
            let text = Text::decode(&automator_fs::read(&root.join(&entry)).ok()?);
            if text.as_str().trim().is_empty() {
                return None;
            }
            Some(Skill { forwards_to: target(text.as_str(), &name), name: name.clone(), entry })
        })
    })
}

/// A stub is short, says that it forwards, and names another skill.
fn target(text: &str, own_name: &str) -> Option<String> {
    let body = &text[frontmatter(text).map_or(0, |found| found.body)..];
    let lower = Some(text).filter(|_| body.len() <= LONGEST_STUB)?.to_lowercase();
    let words = || lower.split(|c: char| !c.is_alphanumeric() && c != '-');
    let forwards = words().any(|word| word.starts_with("forward") || word.starts_with("redirect"));
    let is_other =
        |word: &&str| word.starts_with("bmad-") && !["bmad-output", own_name].contains(word);
    words().find(is_other).filter(|_| forwards).map(str::to_owned)
}
