//! The engine's own review: a fresh agent reads the change, and gives a verdict in a file.

use automator_core::{Outcome, Proof, Step, Tries};
use serde_json::json;

use crate::tree::{Inventory, Workspace};
use crate::words::{bounded, listed};
use crate::workflow::{Brief, End, Subject, Tree};
use crate::{Result, steps};

/// It lies in the tree, where any agent may write, until the attempt is judged.
const VERDICT_FILE: &str = "story-automator-audit.md";

pub(super) fn brief(workspace: &Workspace<'_>, subject: Subject) -> Result<Brief> {
    automator_fs::remove_if_present(&workspace.root().join(VERDICT_FILE))?;
    let mut brief = Brief::new(Subject::new(subject.name, Some(VERDICT_FILE.into())), "");
    let changed = Inventory::of(workspace)?.changes.work;
    brief.facts = format!(
        "\n\n## The change\nIt has changed these, of which git may not track the new ones yet: {}",
        listed(&changed)
    );
    brief.facts.extend(
        workspace.baseline_commit().map(|base| format!("\n`git diff {base}` shows the rest.")),
    );
    brief.facts.extend(subject.file.map(|file| format!("\nWhat was asked for is in `{file}`.")));
    brief.facts.extend(subject.part.map(|part| format!(" {part}")));
    let settled: Vec<_> = workspace.base.conflicts.iter().map(|conflict| &conflict.path).collect();
    if !settled.is_empty() {
        brief.facts +=
            &format!("\nA conflict with work that had landed was settled in: {}", listed(&settled));
    }
    brief.before = json!({"tree": workspace.fingerprint(&|_| false)?});
    Ok(brief)
}

pub(super) fn judge(workspace: &Workspace<'_>, step: &Step, end: &End<'_>) -> Result<Outcome> {
    let (written, kept) = (workspace.root().join(VERDICT_FILE), end.folder.join("audit.md"));
    if let Some(bytes) = automator_fs::read_if_present(&written)? {
        automator_fs::write_private(&kept, &bytes)?;
        automator_fs::remove_if_present(&written)?;
    }
    let bytes = automator_fs::read_if_present(&kept)?.unwrap_or_default();
    let text = automator_text::Text::decode(&bytes);
    let (text, round) = (text.as_str(), step.detail.as_u64().unwrap_or(1));
    let mut approval = Proof::new("the audit approves");
    if end.before["tree"] != workspace.fingerprint(&|_| false)? {
        approval
            .remarks
            .push("the audit itself changed files, which nobody has reviewed".to_owned());
    }
    Ok(match approves(text) {
        None => Outcome::Unproven {
            reason: format!(
                "`{VERDICT_FILE}` has no line `### Verdict: APPROVE` or `### Verdict: REVISE`"
            ),
        },
        Some(true) => Outcome::Proven(approval),
        Some(false) if round > u64::from(workspace.engine().fixes) => {
            Outcome::Blocked { reason: format!("the audit still refuses it:\n{text}") }
        }
        Some(false) => {
            let (mut proof, mut fix) =
                (Proof::new("the audit asks for a fix"), steps::fix(Tries::Total(1)));
            fix.feedback = Some(bounded(&format!("An audit refused this:\n{text}")));
            proof.next = vec![fix, steps::verify(workspace.engine()), steps::audit(round + 1)];
            Outcome::Proven(proof)
        }
    })
}

/// Reads the verdict in any markdown dress. Where there are several, one refusal is enough.
fn approves(text: &str) -> Option<bool> {
    let text = text.to_uppercase();
    let (mut verdict, mut lines) =
        (None, text.lines().map(words).filter(|words| !words.is_empty()));
    while let Some(line) = lines.next() {
        let said = match &line[..] {
            ["VERDICT"] => lines.next().unwrap_or_default(),
            ["VERDICT", rest @ ..] => rest.to_vec(),
            _ => continue,
        };
        match said[..] {
            ["APPROVE" | "APPROVED"] => verdict = verdict.or(Some(true)),
            ["REVISE", ..] => verdict = Some(false),
            _ => {}
        }
    }
    verdict
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}
