//! What a run asks and tells about the order of its items.

use automator_core::{INFER, Item, ItemId, Plan};
use automator_text::one_line;
use automator_workflows::kind::listed;
use serde_json::json;

use crate::error::Result;
use crate::plan::context::Context;

/// A longer list of changes ends in a count.
const MOST_CHANGES: usize = 20;

/// Whether the run may come to ask an agent for the real order.
pub(crate) fn may_infer(context: &Context) -> bool {
    let is_guessed = |item: &Item| !item.assumed.is_empty();
    !context.policy.workflow.in_order && context.plan.items().iter().any(is_guessed)
}

/// The prompt of the `infer` step. Only a run's scheduler has a use for the files.
pub(crate) fn infer_prompt(context: &Context, wants_files: bool) -> Result<String> {
    let items = context.plan.items().iter().filter(|item| !item.extra);
    let items = items.map(|item| json!({"id": item.id, "title": one_line(&item.title)}));
    let values = json!({
        "list": if context.loaded.has_board { "stories" } else { "items" },
        "items": items.collect::<Vec<_>>(),
        "sources": context.loaded.described_in,
        "instructions": context.controls.instructions,
        "wants_files": wants_files,
    });
    Ok(automator_text::legible(&context.prompts.render(INFER, &values)?) + "\n")
}

/// How the dependencies that the files give now differ from those that the run has pinned. An
/// agent can write those files too, so no change takes effect unsaid.
pub(crate) fn changed_dependencies(pinned: &Plan, context: &Context) -> Option<String> {
    let [before, now] = [pinned, &context.plan].map(|plan| {
        let items = plan.items().iter().filter(|item| !item.extra);
        items.map(|item| (&item.id, item)).collect::<std::collections::BTreeMap<_, _>>()
    });
    let names = |item: &Item| {
        let names: Vec<_> = item.after.iter().map(ItemId::as_str).collect();
        if names.is_empty() { "nothing".to_owned() } else { listed(&names) }
    };
    let mut changes = Vec::new();
    for item in context.plan.items() {
        let Some(was) = before.get(&item.id) else { continue };
        // What follows from an item's joining or leaving the run is no news.
        let is_in_both = |need: &&ItemId| before.contains_key(need) && now.contains_key(need);
        let is_dropped = |need: &ItemId| {
            let stays = item.after.contains(need) || item.implied.contains(need);
            !stays && (item.assumed.is_empty() || !was.assumed.contains(need))
        };
        let is_added = |need: &ItemId| !was.after.contains(need) && !item.assumed.contains(need);
        if was.after.iter().chain(&was.implied).filter(is_in_both).any(is_dropped)
            || item.after.iter().filter(is_in_both).any(is_added)
        {
            changes.push(format!("{} waits for {} (before: {})", item.id, names(item), names(was)));
        }
    }
    if changes.len() > MOST_CHANGES {
        let more = changes.split_off(MOST_CHANGES).len();
        changes.push(format!("and {more} more"));
    }
    let files = [&context.loaded.ordered_by[..], &context.loaded.described_in].concat();
    let place = if files.is_empty() { String::new() } else { format!(" in {}", listed(&files)) };
    let changes = Some(changes.join("; ")).filter(|changes| !changes.is_empty())?;
    Some(format!("the dependencies{place} have changed, and from here on: {changes}"))
}
