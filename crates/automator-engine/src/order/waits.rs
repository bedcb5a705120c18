//! Tells an item that starts ahead of others what its tree lacks, and takes its answer.

use automator_core::{Event, ItemId, Outcome};
use automator_git::CommitId;
use automator_text::one_line;

use super::names::Names;
use crate::Result;
use crate::item_context::ItemContext;
use crate::tree::Workspace;
use crate::words::{bounded, listed};

/// With more, the prompt gives only the ids.
const MOST_TITLES: usize = 30;

/// The earlier items that its tree lacked when it opened, and has not taken in since.
fn missing<'a>(workspace: &Workspace<'a>) -> Vec<&'a ItemId> {
    // A lane also takes work in when it fails to land, which its base does not list.
    let is_in_tree = |commit: &CommitId| {
        let tree = workspace.repo.as_ref().zip(workspace.base.git.head.as_ref());
        tree.is_some_and(|(repo, base)| repo.is_ancestor(commit, base).unwrap_or(false))
    };
    let has_come = |id: &ItemId| {
        let landed = workspace.context.landed_meanwhile.iter().find(|(item, _)| item == id);
        workspace.base.taken_in.contains(id)
            || landed.and_then(|(_, commit)| commit.as_ref()).is_some_and(is_in_tree)
    };
    workspace.context.state.missing.iter().filter(|id| !has_come(id)).collect()
}

/// The part of a prompt that names the earlier items that are missing. It is empty if none is.
pub(crate) fn what_is_missing(workspace: &Workspace<'_>) -> Result<String> {
    let missing = missing(workspace);
    if missing.is_empty() {
        return Ok(String::new());
    }
    let plan = workspace.engine().workflow.plan()?;
    let items = plan.items().iter().filter(|item| missing.contains(&&item.id));
    let list = if missing.len() > MOST_TITLES {
        missing.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(", ")
    } else {
        let line =
            |item: &automator_core::Item| format!("- {}: {}", item.id, one_line(&item.title));
        items.map(line).collect::<Vec<_>>().join("\n")
    };
    Ok(format!(
        "\n\n## Earlier work that is not here yet\n\
         These come earlier in the plan, and your tree does not have their code:\n{list}\n\n\
         Your work is thought not to need them. If it does use the code of one, do not write that \
         code yourself, and do not fake it. Stop, and end your reply with one line such as \
         `WAITS_FOR: ID`. What you have done is kept, and you go on once that code is here."
    ))
}

/// What an agent's `WAITS_FOR` line comes to.
pub(crate) enum Waits {
    /// It named items that its tree lacks.
    For(Vec<ItemId>),
    /// It named nothing that it could wait for, so this is a question for a person.
    Question(String),
}

impl Waits {
    pub fn read(workspace: &Workspace<'_>, words: &str) -> Result<Self> {
        let (plan, missing) = (workspace.engine().workflow.plan()?, missing(workspace));
        let named = Names::of(&plan).listed_in(words).into_iter();
        let needs: Vec<_> = named.filter(|id| missing.contains(id)).cloned().collect();
        if !needs.is_empty() {
            return Ok(Self::For(needs));
        }
        Ok(Self::Question(bounded(&format!(
            "its agent says that it waits for this, which is no earlier item that is still to land: {words}"
        ))))
    }

    /// Has the item wait. A step that was proven stays so, and one that was not costs no attempt.
    pub fn heed(self, context: &ItemContext, outcome: Outcome) -> Outcome {
        let Self::For(needs) = self else { return outcome };
        let names: Vec<_> = needs.iter().map(ItemId::as_str).collect();
        let reason = format!("it needs {}", listed(&names));
        context
            .outbox
            .tell(Event::NeedsFound { item: context.state.item.id.clone(), needs }.into());
        match outcome {
            Outcome::Unproven { .. } | Outcome::Blocked { .. } => Outcome::Waiting { reason },
            other => other,
        }
    }
}
