//! A session's files in the temporary folder. Only the supervisor's own folder is new.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::time::Duration;

use automator_fs::{FsError, write_private};
use automator_supervisor::{Session, State};
use automator_tmux::SessionName;
use camino::{Utf8Path, Utf8PathBuf};

use crate::call::Call;
use crate::files::read_json;
use crate::json::Json;
use crate::reply::Reply;
use crate::text::old_hash;

const KEPT_FOR: Duration = Duration::from_hours(24);
const SCREEN_HISTORY: u32 = 50_000;

#[derive(Clone)]
pub(super) struct Files {
    pub name: String,
    pub output: Utf8PathBuf,
    /// The start of every other file's path.
    stem: Utf8PathBuf,
}

impl Files {
    pub fn of(call: &Call, name: &str) -> Result<Self, Reply> {
        let is_valid = (1..=160).contains(&name.len())
            && name.chars().all(|next| next.is_ascii_alphanumeric() || "._-".contains(next));
        if !is_valid {
            let cause = format!("`{name}` is not up to 160 letters, digits, dots, `_` and `-`");
            return Err(Reply::explained("invalid_session_name", cause));
        }
        let (folder, hash) = (call.temporary_folder(), old_hash(call.root.as_str()));
        Ok(Self {
            name: name.into(),
            output: folder.join(format!("sa-{hash}-output-{name}.txt")),
            stem: folder.join(format!(".sa-{hash}-session-{name}")),
        })
    }

    fn path(&self, end: &str) -> Utf8PathBuf {
        format!("{}-{end}", self.stem).into()
    }

    pub fn command(&self) -> Utf8PathBuf {
        self.path("command.sh")
    }

    pub fn pid_file(&self) -> Utf8PathBuf {
        self.path("run/agent.pid")
    }

    /// Takes the name for a new session, unless another has it.
    pub fn claim(&self) -> Result<Option<Session>, FsError> {
        let folder = self.path("run");
        match DirBuilder::new().mode(0o700).create(&folder) {
            Ok(()) => Ok(Some(Session::at(folder))),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(None),
            Err(cause) => Err(FsError::on("create", &folder)(cause)),
        }
    }

    /// The session, if we started it.
    pub fn session(&self) -> Option<Session> {
        Some(self.path("run")).filter(|folder| is_own(folder)).map(Session::at)
    }

    /// The old helper's record of a session. Of one that we started, it is only a copy.
    pub fn record(&self) -> Option<Json> {
        let file = Some(self.path("state.json")).filter(|file| is_own(file))?;
        read_json(&file).ok().map(Json::Object)
    }

    pub fn write_record(&self, record: &Json) -> Result<(), FsError> {
        write_private(&self.path("state.json"), record.compact().as_bytes())
    }

    /// What the pane of a session that the old helper started still shows.
    pub fn screen(&self, call: &Call) -> Option<String> {
        let name = Some(SessionName::new(&self.name)).filter(|it| it.as_str() == self.name)?;
        super::server(call).capture(&name, SCREEN_HISTORY).ok()?
    }

    pub fn save_output(&self, call: &Call) -> Result<&Utf8Path, FsError> {
        let mut log = Vec::new();
        match self.session() {
            Some(session) => {
                session.write_log(&mut log).map_err(FsError::on("read", session.folder()))?
            }
            None if self.record().is_none() => return Ok(&self.output),
            None => match self.screen(call) {
                Some(screen) => log.extend(screen.trim_end().bytes()),
                None => return Ok(&self.output),
            },
        }
        write_private(&self.output, &log).map(|()| self.output.as_path())
    }

    /// What cannot be removed now is left to a later sweep.
    pub fn remove(&self) {
        let _ = fs::remove_dir_all(self.path("run"));
        for end in ["state.json", "command.sh", "runner.sh"] {
            let _ = fs::remove_file(self.path(end));
        }
    }
}

/// Anyone may have put a file in the temporary folder.
fn is_own(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.uid() == rustix::process::geteuid().as_raw())
}

/// Removes the files of this project's sessions that ended a day ago.
pub(super) fn sweep(call: &Call) {
    let hash = old_hash(call.root.as_str());
    let forms =
        [(format!(".sa-{hash}-session-"), "-state.json"), (format!("sa-{hash}-output-"), ".txt")];
    let is_old = |path: &Utf8Path| {
        let modified: io::Result<_> = path.metadata().and_then(|it| it.modified());
        modified.map_or(true, |time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
    };
    for path in automator_fs::list(&call.temporary_folder()).unwrap_or_default() {
        let name = forms
            .iter()
            .find_map(|(start, end)| path.file_name()?.strip_prefix(start)?.strip_suffix(end));
        let Some(files) = name.and_then(|name| Files::of(call, name).ok()) else { continue };
        let has_ended = match files.session() {
            Some(session) => session.state() == State::Ended,
            None => files.record().is_none_or(|record| record.text("lifecycle") == "finished"),
        };
        if has_ended && [&path, &files.output, &files.path("run")].iter().all(|it| is_old(it)) {
            files.remove();
            let _ = fs::remove_file(&files.output);
        }
    }
}
