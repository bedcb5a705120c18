use automator_orchestrator::{Attempt, Diagnostic, Error, Result, StoredRun};
use serde_json::json;

use crate::app::App;
use crate::ask;
use crate::exit::Exit;
use crate::which_run::{WhichRun, as_flag};

/// Look at a running agent in its tmux session; Ctrl-b d leaves
#[derive(clap::Args)]
#[command(mut_arg("state", as_flag))]
pub struct Args {
    /// The story, task or flow step [default: the one that runs]
    item: Option<String>,
    #[command(flatten)]
    which: WhichRun,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        let attempt = self.choose(app, &stored)?;
        let log = stored.log_of(&attempt);
        let mut tmux = log.attach_command()?;
        if app.output.is_json {
            let words = [tmux.get_program()].into_iter().chain(tmux.get_args());
            let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
            app.output.json(&json!({"attempt": attempt, "command": words}));
            return Ok(Exit::Done);
        }
        if !app.is_interactive() {
            return Err(refusal("there is no terminal to attach to", "logs --follow"));
        }
        let has_attached = tmux.status().is_ok_and(|status| status.success());
        let name = format!("{} {}", attempt.item, attempt.step);
        match (log.is_running(), has_attached) {
            (true, true) => app.output.say(format!("{name} goes on.")),
            (true, false) => {
                let problem = Diagnostic::new("tmux could not attach");
                return Err(Error::Failed(
                    problem.with_hint("try `story-automator logs --follow`"),
                ));
            }
            (false, _) => {
                app.output.say(format!("{name} has ended."));
                app.output.next("story-automator watch   (or: logs --follow)");
            }
        }
        Ok(Exit::Done)
    }

    fn choose(&self, app: &App, stored: &StoredRun) -> Result<Attempt> {
        let item = self.item.as_ref().map(|name| stored.item_named(name)).transpose()?;
        let mut running = stored.attempts()?;
        running.retain(|attempt| {
            item.as_ref().is_none_or(|item| *item == attempt.item)
                && attempt.ended_at.is_none()
                && stored.log_of(attempt).is_running()
        });
        match (running.as_slice(), item) {
            ([], None) => Err(refusal("no agent is running now", "logs")),
            ([], Some(item)) => {
                let command = format!("logs {}", shell_words::quote(&item));
                Err(refusal(&format!("no agent works on {item} now"), &command))
            }
            ([only], _) => Ok(only.clone()),
            _ if app.is_interactive() && !app.output.is_json => {
                let option = |one: Attempt| (format!("{} {}", one.item, one.step), one);
                ask::choose("Which one", &running.into_iter().map(option).collect::<Vec<_>>())
            }
            _ => {
                let names: Vec<&str> = running.iter().map(|one| one.item.as_str()).collect();
                let hint = format!("name one of: {}", names.join(", "));
                Err(Diagnostic::new("several agents are running").with_hint(hint).into())
            }
        }
    }
}

fn refusal(cause: &str, instead: &str) -> Error {
    Diagnostic::new(cause).with_hint(format!("`story-automator {instead}` shows the output")).into()
}
