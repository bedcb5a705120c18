use automator_orchestrator::{BoardStory, Result};

use crate::app::App;
use crate::exit::Exit;
use crate::format;

/// List the board, joined with the epics and story files
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let row = |story: &BoardStory| {
            let file = story
                .file
                .as_ref()
                .map(|_| story.file_status.clone().unwrap_or_else(|| "no status".to_owned()));
            [
                story.id.clone().unwrap_or_else(|| story.key.clone()),
                story.status.clone(),
                file.unwrap_or_else(|| "-".to_owned()),
                story.title.clone(),
            ]
        };
        app.output.either(&app.project()?.stories()?, |list| {
            app.output.say(format::table(
                ["story", "board", "file", "title"],
                list.stories.iter().map(row),
            ));
            let done = list.stories.iter().filter(|story| story.status == "done").count();
            app.output.say(format!(
                "\n{done} of {} done in {}",
                list.stories.len(),
                list.sprint_status_file
            ));
            list.warnings.iter().for_each(|warning| app.output.warn(warning));
        });
        Ok(Exit::Done)
    }
}
