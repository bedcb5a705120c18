//! One changing operation at a time, even across the death of the process that began it.
//!
//! Each command inherits the locked file as its stdin, so a restarted caller waits for an
//! orphaned git. While a command runs, the file holds its process id. A free lock file that is not
//! empty therefore shows that a command of ours was killed, and when it had started.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use automator_fs::{FsError, Lock};
use camino::{Utf8Path, Utf8PathBuf};

use crate::command::{Git, TICK};
use crate::names::{BATCH, nul_separated, pathspec};
use crate::resident::SET_REF;
use crate::{CommitId, GitError, Repo, Result};

/// The shell keeps the record because it outlives us. Its arguments: lock file, input file, git's own.
const WRAPPER: &str = r#"lock=$1 input=$2; shift 2
trap : TERM
echo $$ >>"$lock"
if [ -n "$input" ]; then git "$@" 9<&0 <"$input"; else git "$@"; fi
code=$?
[ $code -gt 128 ] || : >"$lock"
exit $code"#;

/// The record of a command that locks nothing but refs.
const ONLY_REFS: &[u8] = b"refs\n";

/// A living git gives up a lock on a ref well within this time.
pub(crate) const SETTLE: Duration = Duration::from_millis(500);

/// The right to change a checkout, and to use the scratch files beside the lock.
pub(crate) struct Writer<'a> {
    pub(crate) repo: &'a Repo,
    folder: Utf8PathBuf,
    lock: Lock,
}

impl Repo {
    /// The writer of this checkout.
    pub(crate) fn writer(&self) -> Result<Writer<'_>> {
        Writer::enter(self, self.git_dir.join("story-automator"))
    }

    /// The writer of what all worktrees share.
    pub(crate) fn shared_writer(&self) -> Result<Writer<'_>> {
        Writer::enter(self, self.common_dir.join("story-automator/shared"))
    }
}

impl<'a> Writer<'a> {
    fn enter(repo: &'a Repo, folder: Utf8PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder).map_err(FsError::on("create", &folder))?;
        let path = folder.join("gate");
        let started = Instant::now();
        let lock = loop {
            match Lock::try_acquire(&path, TICK)? {
                Some(lock) => break lock,
                None if started.elapsed() >= repo.settings.deadline => {
                    return Err(GitError::Busy { lock: path });
                }
                None if repo.settings.is_out_of_patience(started.elapsed()) => {
                    return Err(GitError::CutShort);
                }
                None => {}
            }
        };
        let writer = Self { repo, folder, lock };
        let record = writer.lock.file().metadata().map_err(FsError::on("read", &path))?;
        if record.len() > 0 {
            let started = record.modified().map_err(FsError::on("read", &path))?;
            writer.remove_locks_left(started, automator_fs::read(&path)? == ONLY_REFS);
            writer.clear_record()?;
        }
        Ok(writer)
    }

    /// Removes the lock files made during the life of a killed command.
    fn remove_locks_left(&self, started: SystemTime, only_refs: bool) {
        let Repo { git_dir, common_dir, settings, .. } = self.repo;
        let mut locks = Vec::new();
        if !only_refs {
            find_locks(git_dir, false, &mut locks);
        }
        find_locks(common_dir.join("refs").as_path(), true, &mut locks);
        find_locks(common_dir.join("reftable").as_path(), false, &mut locks);
        locks.push(common_dir.join("packed-refs.lock").into());
        let is_ours = |time: &SystemTime| {
            time.duration_since(started).is_ok_and(|age| age <= settings.deadline + SETTLE)
        };
        remove_abandoned(&locks, is_ours);
    }

    pub(crate) fn git(&self, args: &[&str]) -> Result<Git> {
        self.wrapped("", args)
    }

    /// A command that writes only objects or the scratch index. A kill leaves no lock of it that
    /// would stop git, so it needs no shell to keep a record.
    pub(crate) fn scratch_git(&self, args: &[&str]) -> Result<Git> {
        let mut git = Command::new(&self.repo.settings.program);
        git.stdin(self.lock.file().try_clone().map_err(GitError::Start)?);
        Ok(Git::new(git, &self.repo.settings, &self.repo.top, args))
    }

    /// A command on the scratch index, for these files. A few go as arguments, and so need no shell.
    pub(crate) fn scratch_git_for(&self, args: &[&str], names: Vec<Vec<u8>>) -> Result<Git> {
        let words: Vec<&str> = names.iter().filter_map(|name| str::from_utf8(name).ok()).collect();
        if words.len() == names.len() && words.len() <= BATCH {
            return Ok(self.scratch_git(args)?.args(["--"]).args(words));
        }
        Ok(self.git_fed(args, &names)?.args(["-z", "--stdin"]))
    }

    /// Moves a ref that is checked out nowhere. No shell keeps its record, which so stays if only we
    /// are killed. That does no harm: unlike the index, no ref stays locked by a living git.
    pub(crate) fn update_ref(&self, args: &[&str]) -> Result<()> {
        self.run_on_refs(self.scratch_git(&["update-ref"])?.args(args))
    }

    fn run_on_refs(&self, git: Git) -> Result<()> {
        self.record_only_refs()?;
        let output = git.output()?;
        if output.code.is_some() {
            self.clear_record()?;
        }
        output.success().map(drop)
    }

    /// Like [`Writer::update_ref`] for a ref of our own, wherever it stands, and mostly without
    /// starting a process.
    pub(crate) fn set_ref(&self, reference: &str, commit: &CommitId) -> Result<()> {
        self.record_only_refs()?;
        match self.repo.residents.set_ref(self.repo, reference, commit) {
            Some(()) => self.clear_record(),
            None => {
                // As a killed `git gc` leaves it.
                let lock = self.repo.common_dir.join(format!("{reference}.lock"));
                remove_abandoned(&[lock.into()], |_| true);
                self.run_on_refs(self.scratch_git(&SET_REF)?.args([reference, commit.as_str()]))
            }
        }
    }

    fn record_only_refs(&self) -> Result<()> {
        let written = self.lock.file().write_all_at(ONLY_REFS, 0);
        Ok(written.map_err(FsError::on("write", &self.scratch("gate")))?)
    }

    fn clear_record(&self) -> Result<()> {
        Ok(self.lock.file().set_len(0).map_err(FsError::on("write", &self.scratch("gate")))?)
    }

    /// A command that reads these records, each ended by a NUL, from its stdin.
    pub(crate) fn git_fed(
        &self,
        args: &[&str],
        input: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<Git> {
        self.wrapped(self.write("input", &nul_separated(input))?.as_str(), args)
    }

    /// A command on exactly these files. With none, git would take it to mean all.
    pub(crate) fn git_on(
        &self,
        args: &[&str],
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Git> {
        let file = self.write("pathspecs", &nul_separated(names.into_iter().map(pathspec)))?;
        Ok(self.git(args)?.args(["--pathspec-file-nul", &format!("--pathspec-from-file={file}")]))
    }

    fn wrapped(&self, input: &str, args: &[&str]) -> Result<Git> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WRAPPER, "sh", self.scratch("gate").as_str(), input]);
        shell.stdin(self.lock.file().try_clone().map_err(GitError::Start)?);
        Ok(Git::new(shell, &self.repo.settings, &self.repo.top, args))
    }

    pub(crate) fn scratch(&self, name: &str) -> Utf8PathBuf {
        self.folder.join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<Utf8PathBuf> {
        let path = self.scratch(name);
        // Emptying a file first would make ext4 send it to the disk when it is closed.
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        file.and_then(|mut file| {
            file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64))
        })
        .map_err(FsError::on("write", &path))?;
        Ok(path)
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        // Closing would not do: a daemon that git started may still have the file open.
        let _ = self.lock.file().unlock();
    }
}

/// Removes the lock files that were written at a suspect time, and that nobody gives up soon.
fn remove_abandoned(locks: &[PathBuf], is_suspect: impl Fn(&SystemTime) -> bool) {
    let written = |lock: &PathBuf| lock.metadata().and_then(|found| found.modified()).ok();
    let suspects: Vec<_> =
        locks.iter().filter_map(|lock| Some((lock, written(lock).filter(&is_suspect)?))).collect();
    if !suspects.is_empty() {
        thread::sleep(SETTLE);
    }
    for (lock, time) in suspects {
        if written(lock) == Some(time) && fs::remove_file(lock).is_ok() {
            tracing::warn!(lock = %lock.display(), "removed the lock of a killed git command");
        }
    }
}

fn find_locks(folder: &Utf8Path, descend: bool, locks: &mut Vec<PathBuf>) {
    for path in automator_fs::list(folder).unwrap_or_default() {
        if path.extension() == Some("lock") {
            locks.push(path.into());
        } else if descend && path.is_dir() {
            find_locks(&path, descend, locks);
        }
    }
}
