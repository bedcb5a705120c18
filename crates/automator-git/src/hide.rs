//! Keeps a run's own files out of `git status` and `git add`, for as long as the run is unfinished.

use automator_fs::{read_if_present, write_atomic};
use camino::Utf8PathBuf;

use crate::names::records;
use crate::{Repo, Result};

/// Files to hide: those in a folder whose names match a pattern.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hidden {
    folder: Utf8PathBuf,
    glob: String,
}

impl Hidden {
    /// `folder` means exactly itself. `glob` is a gitignore pattern within it, such as `run-*.md`.
    pub fn new(folder: impl Into<Utf8PathBuf>, glob: impl Into<String>) -> Self {
        Self { folder: folder.into(), glob: glob.into() }
    }

    /// Exactly this file.
    pub fn file(path: impl Into<Utf8PathBuf>) -> Self {
        let path = path.into();
        Self::new(path.parent().unwrap_or(&path), escaped(path.file_name().unwrap_or_default()))
    }
}

/// `info/exclude`, split into the user's text and this project's patterns.
struct Excludes {
    users: Vec<u8>,
    patterns: Vec<String>,
}

impl Repo {
    /// Hides these files, besides those hidden already: untracked ones in every worktree, and
    /// tracked ones in this checkout. Call it in a lane too if tracked ones change there.
    pub fn hide(&self, files: &[Hidden]) -> Result<()> {
        let patterns = {
            let _writer = self.shared_writer()?;
            let mut excludes = self.read_excludes()?;
            for hidden in files {
                let Some(folder) = self.name_of(&hidden.folder) else { continue };
                let pattern =
                    format!("/{}/{}", escaped(&folder), hidden.glob.replace(['\n', '\r'], "?"));
                let pattern = pattern.replacen("//", "/", 1);
                if !excludes.patterns.contains(&pattern) {
                    excludes.patterns.push(pattern);
                }
            }
            self.write_excludes(&excludes)?;
            excludes.patterns
        };
        self.mark_tracked(patterns, "--skip-worktree")
    }

    /// Shows again all that [`Repo::hide`] hid for this project.
    pub fn unhide(&self) -> Result<()> {
        // The patterns go last: a repeat needs them to find the tracked files.
        self.mark_tracked(self.read_excludes()?.patterns, "--no-skip-worktree")?;
        let _writer = self.shared_writer()?;
        self.write_excludes(&Excludes { patterns: Vec::new(), ..self.read_excludes()? })
    }

    fn mark_tracked(&self, patterns: Vec<String>, flag: &str) -> Result<()> {
        if patterns.is_empty() {
            return Ok(());
        }
        let globs = patterns.iter().map(|pattern| pattern.trim_matches('/'));
        let pathspecs =
            globs.flat_map(|glob| [format!(":(top,glob){glob}"), format!(":(top,glob){glob}/**")]);
        let tracked = self.git(&["ls-files", "-z", "--"]).args(pathspecs).run()?;
        if !tracked.is_empty() {
            self.writer()?
                .git_fed(&["update-index", flag, "-z", "--stdin"], records(&tracked))?
                .run()?;
        }
        Ok(())
    }

    /// The lines around the block. All worktrees share the file, and each may hold several
    /// projects, so they name both.
    fn block_marks(&self) -> [String; 2] {
        let project = escaped(self.prefix.as_str());
        let worktree = match self.git_dir.strip_prefix(&self.common_dir) {
            Ok(name) if name != "" => format!(" of {name}"),
            _ => String::new(),
        };
        ["begin", "end"]
            .map(|side| format!("# story-automator {side}: unfinished run in /{project}{worktree}"))
    }

    fn read_excludes(&self) -> Result<Excludes> {
        let bytes = read_if_present(&self.common_dir.join("info/exclude"))?.unwrap_or_default();
        let [begin, end] = self.block_marks();
        let mut excludes = Excludes { users: Vec::new(), patterns: Vec::new() };
        let mut block: Option<Vec<&[u8]>> = None;
        let text_of =
            |line: &[u8]| String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']).to_owned();
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            match &mut block {
                None if text_of(line) == begin => block = Some(Vec::new()),
                None => excludes.users.extend(line),
                Some(lines) if text_of(line) == end => {
                    excludes.patterns.extend(lines.iter().map(|line| text_of(line)));
                    block = None;
                }
                Some(lines) => lines.push(line),
            }
        }
        // Without its end, nothing shows which lines of a block are ours.
        excludes.users.extend(block.unwrap_or_default().concat());
        Ok(excludes)
    }

    /// The block goes first, so that the user's text needs no line end and takes precedence.
    fn write_excludes(&self, excludes: &Excludes) -> Result<()> {
        let (path, [begin, end]) = (self.common_dir.join("info/exclude"), self.block_marks());
        let mut bytes = excludes.users.clone();
        if !excludes.patterns.is_empty() {
            let mark = "\u{feff}".as_bytes();
            let (start, gap) = if bytes.starts_with(mark) { (mark.len(), "\n") } else { (0, "") };
            let block = format!("{gap}{begin}\n{}\n{end}\n", excludes.patterns.join("\n"));
            bytes.splice(start..start, block.into_bytes());
        }
        if read_if_present(&path)?.unwrap_or_default() != bytes {
            write_atomic(&path, &bytes)?;
        }
        Ok(())
    }
}

/// A pattern that matches this text alone.
fn escaped(text: &str) -> String {
    let mut pattern = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\r' => pattern.push('?'),
            '\\' | '*' | '?' | '[' | ' ' => pattern.extend(['\\', character]),
            _ => pattern.push(character),
        }
    }
    pattern
}
