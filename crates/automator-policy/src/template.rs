//! Finds a user's prompt file by the rules of the old tool's data paths.

use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};

const SKILL_ROOTS: [&str; 3] = [".agents/skills/", ".claude/skills/", ".codex/skills/"];
const SKILL_PREFIXES: [&str; 3] = ["<skills-root>/", "$SKILLS_ROOT/", "skills://"];
/// For the policy, the presets and each prompt file.
const MAX_BYTES: usize = 1 << 20;
const OLD_TOOL: &str = "bmad-story-automator";

/// The files in the project that `file` may mean, the likeliest first.
pub(crate) fn candidates(root: &Utf8Path, file: &str) -> Vec<Utf8PathBuf> {
    let file = file.replace('\\', "/");
    let in_skill =
        SKILL_PREFIXES.iter().chain(&SKILL_ROOTS).find_map(|start| file.strip_prefix(start));
    let in_skill = in_skill.map_or_else(|| format!("{OLD_TOOL}/{file}"), String::from);
    let in_skills = SKILL_ROOTS.iter().map(|skills| root.join(skills).join(&in_skill));
    let paths = [root.join(&file)].into_iter().chain(in_skills);
    paths.filter(|path| path.is_file() && automator_fs::is_inside(root, path)).collect()
}

pub(crate) fn read(root: &Utf8Path, file: &str) -> Result<String, Diagnostic> {
    let hint =
        "give a path from the project's root, or remove `templateFile` for the built-in prompt";
    let problem = |cause| Diagnostic::new(format!("prompt file `{file}` {cause}")).with_hint(hint);
    let path = candidates(root, file).into_iter().next();
    let text = read_text(&path.ok_or_else(|| problem("is not in the project"))?)?;
    if text.as_str().trim().is_empty() {
        return Err(problem("is empty"));
    }
    Ok(text.as_str().replace("\r\n", "\n"))
}

pub(crate) fn read_text(path: &Utf8Path) -> Result<Text, Diagnostic> {
    let bytes = automator_fs::read(path).map_err(|error| {
        Diagnostic::new(format!("cannot read the file: {}", error.cause))
            .in_file(path)
            .with_hint("make it a file that you may read")
    })?;
    if bytes.len() > MAX_BYTES {
        let cause = format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Diagnostic::new(cause).in_file(path).with_hint("shorten it"));
    }
    let text = Text::decode(&bytes);
    automator_text::check_readable(&text).map_err(|problem| problem.in_file(path))?;
    // These files hold commands and prompts, which must reach a shell or an agent as they were meant.
    text.undecoded().map_or(Ok(text), |problem| Err(problem.in_file(path)))
}
