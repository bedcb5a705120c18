//! Completions and manual pages, made from the same definitions as `--help`.

use std::fs;
use std::io;

use automator_orchestrator::{Diagnostic, Result};
use camino::Utf8PathBuf;
use clap_complete::Shell;
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(story-automator completions bash)
  story-automator completions zsh > ~/.zfunc/_story-automator
  story-automator completions fish > ~/.config/fish/completions/story-automator.fish")]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        // The generator panics at a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::command(), "story-automator", &mut script);
        // For bash it spells a hyphenated name in two ways, and then no flag is completed.
        let script = String::from_utf8_lossy(&script)
            .replace("story__subcmd__automator", "story__automator");
        app.output.either(&json!({"script": script}), |_| app.output.verbatim(&script));
        Ok(Exit::Done)
    }
}

/// Write the manual pages
#[derive(clap::Args)]
#[command(after_help = "Example:\n  story-automator man ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The folder for them
    #[arg(value_name = "DIR")]
    folder: Utf8PathBuf,
}

impl ManArgs {
    pub fn run(self, app: &App) -> Result<Exit> {
        let folder = app.directory.join(&self.folder);
        let unwritable = |cause: io::Error| {
            Diagnostic::new(format!("cannot write the manual pages: {cause}"))
                .in_file(&folder)
                .with_hint("name a folder that you may write in")
        };
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(crate::command(), &folder))
            .map_err(unwritable)?;
        app.output.either(&json!({"folder": self.folder}), |_| {
            app.output.say(format!("The manual pages are in {}", self.folder));
        });
        Ok(Exit::Done)
    }
}
