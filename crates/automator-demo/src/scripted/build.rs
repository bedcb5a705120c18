//! The scripted agent's part in the build pipeline. Like the skill, it commits by itself.

use automator_git::{Repo, Settings};
use automator_orchestrator::Result;
use automator_truth::bmad::{Config, Spec};
use automator_truth::tickets::{Ticket, Tree};
use camino::{Utf8Path, Utf8PathBuf};

use super::Player;

const NEW_SPEC: &str = "---\nstatus: 'draft'\n---\n\n# Spec\n\nThe scripted agent wrote this.\n";

impl Player {
    pub(super) fn build(&self) -> Result<()> {
        if let Some(ticket) = self.ticket() {
            return self.build_ticket(&ticket);
        }
        let spec = match self.file() {
            Ok(spec) => spec.to_owned(),
            Err(_) => self.new_spec()?,
        };
        if self.call.prompt.contains("Halt after planning.") {
            return Ok(Spec::set_status(self.root(), &spec, "ready-for-dev")?);
        }
        self.implement()?;
        Spec::set_status(self.root(), &spec, "done")?;
        // If a hook refuses, the run's own commit meets it again and reports it.
        if let Some(repo) = Repo::open(self.root(), &Settings::new(&self.host.env))? {
            repo.commit(&repo.changed_paths()?, "feat: add the scripted work", false)?;
        }
        self.say(&format!("{spec} is done"));
        Ok(())
    }

    /// The ticket whose plan it was given, if the file lies in a ticket tree.
    fn ticket(&self) -> Option<Ticket> {
        let folders = self.file().ok()?.ancestors().skip(1);
        let mut trees = folders.filter_map(|folder| Tree::load(self.root(), folder).ok());
        trees.find_map(|tree| tree.ticket(&self.call.item).cloned())
    }

    fn build_ticket(&self, ticket: &Ticket) -> Result<()> {
        if self.call.prompt.contains("Halt after planning.") {
            return Ok(ticket.mark(self.root(), "ready-for-dev")?);
        }
        self.implement()?;
        Ok(ticket.mark(self.root(), "built")?)
    }

    fn new_spec(&self) -> Result<Utf8PathBuf> {
        let name = self.call.item.replace('/', "-");
        let path = match self.spec_folder() {
            Some(folder) => folder.join(format!("stories/{name}-scripted.md")),
            None => Config::load(self.root())?.build.implementation.join(format!("spec-{name}.md")),
        };
        self.write(&path, NEW_SPEC)?;
        Ok(path)
    }

    /// The skill's arguments end the prompt's first line: a story, perhaps after its folder.
    fn spec_folder(&self) -> Option<&Utf8Path> {
        let (_, arguments) = self.call.prompt.lines().next()?.split_once("arguments are: ")?;
        arguments.strip_suffix(&self.call.item)?.strip_suffix(' ').map(Utf8Path::new)
    }
}
