//! Tells whose trouble a failed check is, by trying it on the item's base.

use std::collections::BTreeSet;

use automator_toolchain::{find_checks, reaches_checkout};

use super::Refusal;
use crate::company::Company;
use crate::item_context::Ran;
use crate::tree::{Workspace, tree_before};
use crate::workflow::{Footprint, Tree};
use crate::{Error, Result};

/// A check that did not pass on the item's work.
pub(super) struct RedCheck<'a> {
    pub workspace: &'a Workspace<'a>,
    pub footprint: &'a Footprint,
    pub key: &'a str,
    pub command: &'a str,
}

impl RedCheck<'_> {
    pub fn blame_failure(&self, evidence: String) -> Result<Refusal> {
        if self.workspace.context.state.item.extra
            || self.may_wait_for_this_item()
            || self.base_would_tell_nothing(&evidence)
        {
            return Ok(Refusal::CheckFailed(evidence));
        }
        Ok(match self.on_base()? {
            Some(Ran::Failed(before)) if fail_alike(&evidence, &before) => {
                Refusal::CheckFailsOnBase(evidence)
            }
            Some(Ran::Interrupted(evidence)) => Refusal::CheckInterrupted(evidence),
            _ => Refusal::CheckFailed(evidence),
        })
    }

    pub fn blame_no_start(&self, evidence: String) -> Result<Refusal> {
        if self.workspace.context.state.item.extra {
            return Ok(Refusal::CheckFailed(evidence));
        }
        Ok(match self.on_base()? {
            Some(Ran::CannotStart(_)) => Refusal::CheckCannotStart(evidence),
            Some(Ran::Interrupted(evidence)) => Refusal::CheckInterrupted(evidence),
            None if !self.is_only_found() => Refusal::CheckCannotStart(evidence),
            _ => Refusal::CheckFailed(evidence),
        })
    }

    /// A check that no item has passed yet may be red because this item is meant to mend it, so it
    /// is worth one fix.
    fn may_wait_for_this_item(&self) -> bool {
        let context = self.workspace.context;
        let Some((attempt, _)) = context.state.running() else { return false };
        if context.passed_checks.contains(self.command) {
            return false;
        }
        context.remember(|seen| {
            seen.first_failures.entry(self.command.to_owned()).or_insert(attempt.id);
        });
        context.turn.borrow().seen.first_failures.get(self.command) == Some(&attempt.id)
    }

    /// The base is tried in a worktree, which lacks ignored files that the checkout has. A check
    /// that has passed in the checkout may fail there for that alone, and if it prints nothing, that
    /// failure cannot be told from the item's.
    fn base_would_tell_nothing(&self, evidence: &str) -> bool {
        self.workspace.base.lane.is_none()
            && self.workspace.context.passed_checks.contains(self.command)
            && plain_lines(evidence).is_empty()
    }

    /// The run did not begin with this check, so the item may have brought it.
    fn is_only_found(&self) -> bool {
        !self.workspace.engine().checks.commands.iter().any(|it| it == self.command)
    }

    /// `None` where the base cannot be asked. A failure reads as if it had been in the item's tree.
    fn on_base(&self) -> Result<Option<Ran>> {
        let Self { workspace, command, .. } = self;
        if workspace.base.lane.is_none() && reaches_checkout(command, workspace.root()).is_some() {
            return Ok(None);
        }
        let Some(before) = base_to_ask(workspace, self.footprint)? else { return Ok(None) };
        let has_it = || find_checks(before.root()).iter().any(|check| check.command == *command);
        if self.is_only_found() && !has_it() {
            return Ok(None);
        }
        workspace
            .context
            .trace("the check is tried without this work, to tell whose trouble it is");
        let (key, env) = (format!("base{}", self.key), before.env_for_checks());
        let ran = workspace.context.run_command_with(
            Company::Alone,
            &key,
            command,
            before.root(),
            &env,
        )?;
        Ok(Some(match ran {
            Ran::Failed(output) => {
                Ran::Failed(output.replace(before.root().as_str(), workspace.root().as_str()))
            }
            other => other,
        }))
    }
}

/// A project that works in place may well be one that no worktree can be made of.
pub(super) fn base_to_ask<'a>(
    workspace: &Workspace<'a>,
    footprint: &Footprint,
) -> Result<Option<Workspace<'a>>> {
    match tree_before(workspace, footprint) {
        Err(error) if workspace.base.lane.is_none() && !Error::is_a_stop(&error) => Ok(None),
        before => before.map(Some),
    }
}

/// Whether two failures, each a heading and then a command's output, are the same one. Times,
/// counts and places differ between any two runs, and an item adds tests that pass.
pub(super) fn fail_alike(one: &str, other: &str) -> bool {
    let (one, other) = (plain_lines(one), plain_lines(other));
    let bad_news = |lines: &BTreeSet<String>| -> Vec<String> {
        lines.iter().filter(|line| is_bad_news(line)).cloned().collect()
    };
    one == other || (bad_news(&one) == bad_news(&other) && !bad_news(&one).is_empty())
}

fn plain_lines(failure: &str) -> BTreeSet<String> {
    let plain = |line: &str| {
        let names = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
        let words: Vec<_> = names.filter(|name| !is_a_measure(name)).collect();
        words.join(" ").to_lowercase().replace(|c: char| c.is_ascii_digit(), "")
    };
    failure
        .lines()
        .skip(1)
        .map(plain)
        .filter(|line| line.chars().any(char::is_alphabetic))
        .collect()
}

/// Such as `(12ms)`, whose unit may change with its size.
fn is_a_measure(word: &str) -> bool {
    word.trim_start_matches(['(', '[']).starts_with(|c: char| c.is_ascii_digit())
}

fn is_bad_news(line: &str) -> bool {
    const SIGNS: &[&str] = &[
        "fail",
        "error",
        "panic",
        "not ok",
        "cannot",
        "refused",
        "not found",
        "✕",
        "✖",
        "✗",
        "×",
        "●",
    ];
    let has_passed =
        line.starts_with(['✓', '✔']) || line.starts_with("ok ") || line.ends_with(" ok");
    !has_passed && SIGNS.iter().any(|sign| line.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::fail_alike;

    const BASE: &str = "failed:\n✔ adds (2ms)\n✖ ships (9ms)\nError: no database at /w/lane-1-before/db.js:3\nfail 1";

    #[test]
    fn times_places_and_passing_tests_make_no_difference() {
        let item = "failed:\n✔ shows an error (1s)\n✖ ships (1.2s)\nError: no database at /w/lane-1/db.js:8\nfail 1";
        assert!(fail_alike(item, BASE) && fail_alike("failed:\n", "failed:\n"));
    }

    #[test]
    fn another_failure_does() {
        assert!(!fail_alike(&format!("{BASE}\n✖ pays (3ms)"), BASE));
        assert!(!fail_alike("failed:\ntotal is wrong", "failed:\nthere is no total"));
    }
}
