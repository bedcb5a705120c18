//! Tickets as a kind of work.

use automator_core::{Item, ItemId};
use automator_state::Column;
use automator_text::Diagnostic;
use automator_truth::tickets::{Settings, Status, Tree};
use serde_json::Value;

use super::backlogs::{Initiatives, SCRIPT, candidates};
use super::build::BUILD;
use super::retro::{self, RETRO};
use super::workflow::Tickets;
use crate::bmad::rendering_trial;
use crate::kind::{Kind, KindSpec, Loaded, Loading, Role, StepSpec, decode};
use crate::picking::{self, Work};
use crate::{Result, project_context};

const STEPS: &[StepSpec] = &[
    StepSpec::new(BUILD, Role::Build, &[Column::Create, Column::Dev, Column::Review])
        .with_skills(&["bmad-build-auto"]),
    StepSpec::new(RETRO, Role::Retro, &[]).with_skills(&["bmad-retrospective"]).optional(),
];

/// The tickets of one initiative.
#[derive(Clone, Copy, Debug)]
pub struct TicketKind;

impl Kind for TicketKind {
    fn name(&self) -> &str {
        "tickets"
    }

    fn spec(&self) -> KindSpec {
        KindSpec {
            // They are named for their steps, so that a policy's own template replaces them.
            prompts: &[(BUILD, include_str!("build.md")), (RETRO, include_str!("retro.md"))],
            can_rehearse: true,
            start_command: Some(picking::start_command),
            findings: Some(|view| {
                picking::findings(view, |folder| Ok(candidates(&Tree::load(view.root, folder)?)))
            }),
            retrospective_of: Some(retro::epic_of),
            ranges: Some(&Initiatives),
            backlogs: Some(&Initiatives),
            backlog_of: Some(picking::backlog_of),
            ..KindSpec::new(STEPS)
        }
    }

    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded> {
        let (work, Loading { root, policy, .. }): (Work, _) = (decode(work)?, *loading);
        let (settings, tree) = (Settings::load(root)?, Tree::load(root, &work.backlog)?);
        let mut items: Vec<Item> = loading.range.iter().map(|id| item(&tree, id)).collect();
        retro::add_items(root, &tree, &mut items);
        items.extend(work.held_items(|id| item(&tree, id).title));
        let project_context = project_context::find(root, &[&tree.folder, &settings.output]);
        let mut planning = vec!["_bmad".into(), tree.folder.clone()];
        planning.extend(project_context.clone());
        let mut loaded = Loaded::new(Tickets {
            skills: self.spec(),
            tree,
            settings,
            items,
            held: work.held,
            project_context,
            checkout: root.to_owned(),
            policy: policy.clone(),
            prompts: loading.prompts.clone(),
        });
        (loaded.files.planning, loaded.files.needs_clean_tree) = (planning, true);
        loaded.skill_trial = Some(rendering_trial);
        if root.join(SCRIPT).exists() {
            let missing = Diagnostic::new("BMAD's build skill needs `uv`, which is not on PATH");
            loaded
                .programs
                .push(("uv", missing.with_hint("install it, for example with `pipx install uv`")));
        }
        Ok(loaded)
    }
}

/// People may have removed a ticket before the run was resumed.
fn item(tree: &Tree, id: &str) -> Item {
    let Some(ticket) = tree.ticket(id) else { return Item::new(id, id) };
    let mut item = Item::new(id, if ticket.title.is_empty() { id } else { &ticket.title });
    item.after = ticket.after.iter().map(|id| ItemId::from(id.as_str())).collect();
    item.expected.extend((ticket.status() != Status::Built).then(|| BUILD.into()));
    item
}
