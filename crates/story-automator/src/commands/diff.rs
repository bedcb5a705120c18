use std::io::IsTerminal;

use anstyle::Style;
use automator_orchestrator::{ItemChange, Result};

use crate::app::App;
use crate::exit::Exit;
use crate::output::{BOLD, DIM, GREEN, RED};
use crate::which_run::WhichItem;

/// Show an item's own change: landed, set aside or under way
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: WhichItem,
    /// Also show the board, the story file and other paperwork
    #[arg(long)]
    paperwork: bool,
    /// Only list the files
    #[arg(long)]
    stat: bool,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let change = self.which.open(app)?.change_of(&self.which.item, self.paperwork)?;
        app.output.either(&change, |change| self.show(app, change));
        Ok(Exit::Done)
    }

    fn show(&self, app: &App, change: &ItemChange) {
        if change.files.is_empty() && self.paperwork {
            app.output.warn(&format!("{} has changed no file", change.item));
        } else if change.files.is_empty() {
            let item = &change.item;
            app.output.warn(&format!("{item} has changed no code; `--paperwork` shows the rest"));
        } else if self.stat {
            for file in &change.files {
                let added = format!("{:>6}", format!("+{}", file.added));
                let removed = format!(" {:>6}  ", format!("-{}", file.removed));
                let path = file.path.as_str();
                app.output.styled(&[(GREEN, &added), (RED, &removed), (Style::new(), path)]);
            }
        } else if std::io::stdout().is_terminal() {
            change.patch.lines().for_each(|line| app.output.styled(&[(style_of(line), line)]));
        } else {
            // `git apply` needs every byte, a carriage return too.
            app.output.verbatim(&change.patch);
        }
    }
}

fn style_of(line: &str) -> Style {
    match line.bytes().next() {
        _ if line.starts_with("diff ") => BOLD,
        Some(b'+') => GREEN,
        Some(b'-') => RED,
        Some(b' ') => Style::new(),
        _ => DIM,
    }
}
