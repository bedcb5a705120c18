//! What to do when the build skill says that it is blocked.

use automator_core::Outcome;
use automator_truth::bmad::{BlockKind, Spec};
use camino::Utf8Path;

use crate::Result;
use crate::file_copy::read_text;

/// The outcome, if this spec or result file is blocked. It quotes the skill, since a set-aside
/// takes the file out of the tree.
pub(crate) fn respond(root: &Utf8Path, path: &Utf8Path, attempt: u32) -> Option<Outcome> {
    let spec = Spec::read(root, path).ok()?;
    let block = spec.block?;
    let condition = if block.condition.is_empty() { "no reason given" } else { &block.condition };
    let mut reason = format!("the skill is blocked: {condition} (in {path})");
    let text = spec.result.or_else(|| read_text(root, path).ok()).unwrap_or_default();
    let below = text.lines().skip_while(|line| !line.contains(&block.condition)).skip(1);
    reason.extend(below.filter(|line| !line.trim().is_empty()).map(|line| format!("\n{line}")));
    Some(match block.kind {
        // The skill has tripped over a file of its own, which is not the machine's fault.
        BlockKind::Environment if block.condition.contains("-context.md") => {
            Outcome::Unproven { reason }
        }
        // The next story would meet the same.
        BlockKind::Environment => Outcome::Halted { reason },
        BlockKind::WorkFailed => Outcome::Unproven { reason },
        // The model may have misread the call once. Twice, the files are at fault.
        BlockKind::BadCall if attempt == 1 => Outcome::Unproven { reason },
        _ => Outcome::Blocked { reason },
    })
}

/// The skill stops at once at a blocked spec, so it gets the status from which to go on.
pub(crate) fn lift(root: &Utf8Path, path: &Utf8Path) -> Result<()> {
    let Ok(spec) = Spec::read(root, path) else { return Ok(()) };
    let Some(block) = &spec.block else { return Ok(()) };
    let condition = block.condition.to_lowercase();
    let status = match spec.status.as_deref() {
        // A person has chosen.
        Some(chosen @ ("draft" | "ready-for-dev" | "in-review")) => chosen,
        // An answer changes the plan.
        _ if spec.baseline_revision.is_none() || block.kind == BlockKind::NeedsDecision => "draft",
        // The code is written. Implementing again would also move the review's baseline past it.
        _ if condition.starts_with("finalization") || condition.starts_with("patch") => "in-review",
        _ => "in-progress",
    };
    Ok(Spec::set_status(root, path, status)?)
}
