//! Puts a skill for chats into a project, and takes the place of an old installation's helper.

use std::fs;
use std::os::unix::fs::symlink;

use automator_fs::FsError;
use automator_text::{Diagnostic, fill};
use camino::{Utf8Path, Utf8PathBuf};

use crate::files::read_if_present;
use crate::layout::{AGENT_FOLDERS, OLD_SCRIPT, OLD_SKILL};
use crate::reply::unusable;

const TEXT: &str = include_str!("skill/SKILL.md");
const STAMP: &str = "Written by `story-automator install-skill`";
/// Where Claude Code and Codex look.
const FILES: [&str; 2] =
    [".claude/skills/story-automator/SKILL.md", ".agents/skills/story-automator/SKILL.md"];

/// Writes the skill for Claude Code and Codex, and gives its files from the project's root.
///
/// `program` is the name or path by which the skill starts us. A file of the user's own in the
/// skill's place is refused.
pub fn install(root: &Utf8Path, program: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    check_name_is_free(root)?;
    let text = fill(TEXT, |_| Some(shell_words::quote(program).into_owned()));
    for file in FILES {
        automator_fs::write_atomic(&root.join(file), text.as_bytes()).map_err(unusable)?;
    }
    Ok(FILES.map(Into::into).into())
}

fn check_name_is_free(root: &Utf8Path) -> Result<(), Diagnostic> {
    for file in FILES {
        if is_ours(&root.join(file))? == Some(false) {
            return Err(Diagnostic::new("another skill has this name")
                .in_file(file)
                .with_hint("rename or remove its folder"));
        }
    }
    Ok(())
}

/// Removes what [`install`] wrote, and gives those files.
pub fn uninstall(root: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let mut removed = Vec::new();
    for file in FILES {
        let path = root.join(file);
        if is_ours(&path)? == Some(true) {
            automator_fs::remove_if_present(&path).map_err(unusable)?;
            // A folder that holds more is the user's.
            let _ = path.parent().map(fs::remove_dir);
            removed.push(file.into());
        }
    }
    Ok(removed)
}

fn is_ours(file: &Utf8Path) -> Result<Option<bool>, Diagnostic> {
    Ok(read_if_present(file)?.map(|text| text.as_str().contains(STAMP)))
}

/// Makes each old helper script of the project a link to `executable`, and gives those scripts.
///
/// The script stays beside the link as `story-automator.original`, and still runs from there.
/// A project that [`install`] would refuse is refused here too, so that neither is done alone.
pub fn replace_old_helper(
    root: &Utf8Path,
    executable: &Utf8Path,
) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let scripts: Vec<_> =
        old_scripts().filter(|it| root.join(it).symlink_metadata().is_ok()).collect();
    if scripts.is_empty() {
        return Err(Diagnostic::new(format!("the project has no `{OLD_SKILL}` skill"))
            .with_hint("leave out --replace-old, or run this in the project that has it"));
    }
    check_name_is_free(root)?;
    for script in &scripts {
        link(&root.join(script), executable).map_err(unusable)?;
    }
    Ok(scripts)
}

/// The script's path leads to a working helper at every moment, since a run may be under way.
fn link(script: &Utf8Path, executable: &Utf8Path) -> Result<(), FsError> {
    // A copy of us in the script's place must not become a link to itself.
    if !script.is_symlink() && script.canonicalize_utf8().is_ok_and(|own| own == executable) {
        return Ok(());
    }
    let (backup, draft) = (backup_of(script), script.with_extension("new"));
    if !script.is_symlink() || backup.symlink_metadata().is_err() {
        fs::copy(script, &backup).map_err(FsError::on("back up", script))?;
    }
    automator_fs::remove_if_present(&draft)?;
    let linked = symlink(executable, &draft).and_then(|()| fs::rename(&draft, script));
    linked.map_err(FsError::on("replace", script))
}

/// Undoes [`replace_old_helper`], and gives the scripts that are back.
pub fn restore_old_helper(root: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let mut restored = Vec::new();
    for script in old_scripts() {
        let path = root.join(&script);
        // A script that has been installed anew is newer than the backup.
        if backup_of(&path).is_file() && (path.is_symlink() || !path.exists()) {
            let renamed = fs::rename(backup_of(&path), &path);
            renamed.map_err(|cause| unusable(FsError::on("restore", &path)(cause)))?;
            restored.push(script);
        }
    }
    Ok(restored)
}

fn old_scripts() -> impl Iterator<Item = Utf8PathBuf> {
    AGENT_FOLDERS
        .into_iter()
        .map(|folder| [folder, "skills", OLD_SKILL, OLD_SCRIPT].iter().collect())
}

fn backup_of(script: &Utf8Path) -> Utf8PathBuf {
    script.with_extension("original")
}
