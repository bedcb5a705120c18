//! Finds the git hook that would refuse an item, before the item is paid for.

use automator_engine::refused_subject;
use automator_git::Repo;
use automator_text::{printable, shortened};
use automator_workflows::kind::Diagnosis;

use crate::error::Result;
use crate::plan::draft::Draft;
use crate::plan::engine::engine_for;

const CHECK: &str = "commit";
const OUTPUT_SHOWN: usize = 2000;
const OR_GO_WITHOUT: &str = "if it only takes real work, set `git.tryHooks` to false";

/// `tree` is where the run would commit.
pub(super) fn diagnose_hooks(
    tree: &Repo,
    draft: Option<&Draft>,
    with_pre_commit: bool,
) -> Diagnosis {
    try_hooks(tree, draft, with_pre_commit).unwrap_or_else(|error| {
        let message = format!("a git hook cannot be tried: {}", error.diagnostic());
        Diagnosis::fail(
            CHECK,
            message,
            format!("mend it, or raise `timeouts.git`; {OR_GO_WITHOUT}"),
        )
    })
}

fn try_hooks(tree: &Repo, draft: Option<&Draft>, with_pre_commit: bool) -> Result<Diagnosis> {
    let shown = |output: &str| shortened(&printable(output), OUTPUT_SHOWN);
    if with_pre_commit && let Some(output) = tree.try_pre_commit()? {
        let message = format!("the `pre-commit` hook refuses before any work:\n{}", shown(&output));
        let fix = format!(
            "mend that first; if it only works in your checkout, see `lanes.copy` or add `--in-place`; {OR_GO_WITHOUT}"
        );
        return Ok(Diagnosis::fail(CHECK, message, fix));
    }
    if let Some(draft) = draft.filter(|_| tree.commit_hooks().contains(&"commit-msg"))
        && let Some((subject, output)) =
            refused_subject(&engine_for(&draft.context, None), tree, draft.items())?
    {
        let message = format!("the `commit-msg` hook refuses `{subject}`:\n{}", shown(&output));
        let fix = format!(
            "set `git.commitSubject` or `git.taskCommitSubject` in the policy, or change that title; {OR_GO_WITHOUT}"
        );
        return Ok(Diagnosis::fail(CHECK, message, fix));
    }
    Ok(Diagnosis::pass(
        CHECK,
        format!("nothing was refused by {}", tree.commit_hooks().join(" or ")),
    ))
}
