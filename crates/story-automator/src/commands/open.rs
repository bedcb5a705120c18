use automator_orchestrator::{Diagnostic, Error, Opened, Place, Result};
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;
use crate::which_run::WhichItem;

/// Give a folder that has an item's work, ready to run
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichItem,
    /// Open its last agent's conversation there
    #[arg(long)]
    chat: bool,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (stored, item) = (self.which.open(app)?, &self.which.item);
        let conversation = self.chat.then(|| stored.conversation(item)).transpose()?;
        if self.chat && !app.output.is_json && !app.is_interactive() {
            let problem = Diagnostic::new("there is no terminal to open a conversation on");
            return Err(problem.with_hint("`--json` gives its command").into());
        }
        let opened = stored.open(item)?;
        opened.remarks.iter().for_each(|remark| app.output.warn(remark));
        let mut chat = conversation.map(|conversation| conversation.command(&opened.path));
        if app.output.is_json {
            let mut value = json!(opened);
            if let Some(chat) = &chat {
                let words = [chat.get_program()].into_iter().chain(chat.get_args());
                value["command"] = words.map(|word| word.to_string_lossy()).collect();
            }
            app.output.json(&value);
            return Ok(Exit::Done);
        }
        // The path alone is on stdout, for `cd "$(story-automator open 2.3)"`.
        app.output.say(opened.path.as_str());
        app.output.aside(&what_becomes_of_edits(&opened));
        match chat.as_mut().map(|chat| chat.status()) {
            Some(Err(cause)) => {
                Err(Error::Failed(Diagnostic::new(format!("the agent cannot start: {cause}"))))
            }
            Some(Ok(status)) if !status.success() => Ok(Exit::Failed),
            _ => Ok(Exit::Done),
        }
    }
}

fn what_becomes_of_edits(opened: &Opened) -> String {
    let item = shell_words::quote(&opened.item);
    match opened.place {
        Place::SetAside => format!(
            "Your edits there are taken in by `story-automator decide {item} accept`, or `retry`."
        ),
        Place::UnderWay => {
            format!("{item} is being worked on there, and your edits become part of it.")
        }
        Place::Checkout => format!("That is your checkout, where {item} has landed."),
        _ => "That is a copy, and your edits there reach no commit.".to_owned(),
    }
}
