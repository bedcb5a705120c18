use automator_compat::skill;
use automator_orchestrator::{Host, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;

const NAME: &str = "story-automator";

/// Let Claude Code and Codex start and check runs from a chat
#[derive(clap::Args)]
pub struct Args {
    /// Also make the archived Story Automator's helper script a link to this program, with a backup
    #[arg(long)]
    replace_old: bool,
    /// Remove the skill, and put the old helper script back
    #[arg(long, conflicts_with = "replace_old")]
    undo: bool,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (project, host) = (app.project()?, Host::from_process()?);
        let root = project.root();
        let tell = |verb: &str, files: &[Utf8PathBuf]| {
            files.iter().for_each(|file| app.output.say(format!("{verb} {file}")));
        };
        if self.undo {
            let (restored, removed) = (skill::restore_old_helper(root)?, skill::uninstall(root)?);
            app.output.either(&json!({"restored": restored, "removed": removed}), |_| {
                tell("Restored", &restored);
                tell("Removed", &removed);
                if restored.is_empty() && removed.is_empty() {
                    app.output.say("There is nothing to undo.");
                }
            });
            return Ok(Exit::Done);
        }
        let replaced = match self.replace_old {
            true => skill::replace_old_helper(root, &host.program)?,
            false => Vec::new(),
        };
        let written = skill::install(root, name_for(&host))?;
        app.output.either(&json!({"replaced": replaced, "written": written}), |_| {
            tell("Replaced", &replaced);
            tell("Wrote", &written);
            app.output.next("commit or ignore these files, then ask your agent to run the stories");
        });
        Ok(Exit::Done)
    }
}

/// The bare name also works in other people's clones, so it is used if it leads to us.
fn name_for(host: &Host) -> &str {
    let folders = host.env.get("PATH").into_iter().flat_map(|path| path.split(':'));
    let mut found = folders.filter_map(|it| Utf8Path::new(it).join(NAME).canonicalize_utf8().ok());
    if found.next().as_ref() == Some(&host.program) { NAME } else { host.program.as_str() }
}
