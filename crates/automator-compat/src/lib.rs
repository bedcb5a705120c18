//! The helper commands of the archived `bmad-story-automator` 1.15.0, its stop hook, and a skill
//! that starts runs from a chat.
//!
//! A host program calls [`run`] before it reads its own arguments. `docs/migration.md` lists each
//! place where the answers differ from the old helper's.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod agents;
mod args;
mod artifacts;
mod call;
mod commands;
mod commit;
mod creation;
mod files;
mod hook;
mod json;
mod layout;
mod marker;
mod parse_output;
mod policy;
mod presets;
mod reply;
mod sessions;
pub mod skill;
mod state;
mod stories;
mod text;
mod verify;

use std::env;
use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::path::PathBuf;

use crate::args::Args;
use crate::call::Call;

/// What the host process knows of itself.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Process {
    /// Its arguments. The first is the name that it was called by, which may be a link in an old
    /// installation.
    pub args: Vec<OsString>,
    /// Its environment.
    pub env: Vec<(OsString, OsString)>,
    /// Its working folder.
    pub cwd: PathBuf,
    /// Its own file, which must act as a supervisor when given [`Host::ARGUMENT`].
    ///
    /// [`Host::ARGUMENT`]: automator_supervisor::Host::ARGUMENT
    pub executable: PathBuf,
}

impl Process {
    /// This process.
    pub fn current() -> Self {
        Self {
            args: env::args_os().collect(),
            env: env::vars_os().collect(),
            cwd: env::current_dir().unwrap_or_default(),
            executable: env::current_exe().unwrap_or_default(),
        }
    }
}

/// Runs a helper command and gives its exit code, or `None` if the arguments name none.
pub fn run(
    process: &Process,
    stdin: &mut dyn Read,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> Option<u8> {
    let name = process.args.get(1)?.to_str()?;
    let reply = if name == hook::COMMAND {
        hook::answer(Call::new(process).ok().as_ref(), stdin)
    } else {
        let command = commands::named(name)?;
        let answer = Call::new(process).and_then(|call| command(&call, Args::new(&call.args)));
        answer.unwrap_or_else(|refusal| refusal)
    };
    let written = stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush());
    let _ = stderr.write_all(reply.stderr.as_bytes());
    match written {
        // A caller may close the pipe once it has read enough, as `grep -q` does.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let _ = writeln!(stderr, "error: cannot write the answer: {error}");
            Some(reply.code.max(1))
        }
        _ => Some(reply.code),
    }
}
