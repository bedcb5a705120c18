//! The controls as the state document shows them. The document is committed, so it has `[secret]`
//! where the journal has a secret.

use automator_secrets::{REDACTED, Secrets};
use automator_state::{StateDocument, key};

use crate::error::Result;
use crate::record::secrets::learn_controls;
use crate::settings::controls::Controls;

/// What the document says, with the secrets of the controls `in_force` back in their places.
pub(crate) fn read_controls(
    document: &StateDocument,
    in_force: &Controls,
    secrets: &Secrets,
) -> Controls {
    let mut controls = Controls::read(document);
    controls.ai_command = restored(&controls.ai_command, &in_force.ai_command, secrets);
    controls.instructions = restored(&controls.instructions, &in_force.instructions, secrets);
    controls
}

/// Takes the secrets of the controls `in_force` out of the document. A direct change that waits for
/// a resume stays as it is, since the document has the only copy of it.
pub(crate) fn redact_controls(
    document: &mut StateDocument,
    in_force: &Controls,
    secrets: &Secrets,
) -> Result<()> {
    let hidden = redacted(in_force, secrets);
    if hidden == *in_force {
        return Ok(());
    }
    let shown = Controls::read(document);
    let mut wanted = shown.clone();
    if shown.ai_command.trim() == in_force.ai_command.trim() {
        wanted.ai_command = hidden.ai_command;
    }
    if shown.instructions.trim() == in_force.instructions.trim() {
        wanted.instructions = hidden.instructions;
    }
    wanted.write(&shown, document)
}

/// Each difference between two sets of controls, in a line that holds no secret.
pub(crate) fn changes_between(was: &Controls, now: &Controls, secrets: &Secrets) -> Vec<String> {
    let mut secrets = secrets.clone();
    learn_controls(&mut secrets, was);
    learn_controls(&mut secrets, now);
    let (old, new) = (redacted(was, &secrets), redacted(now, &secrets));
    let mut lines = new.changes_from(&old);
    if was.ai_command != now.ai_command && old.ai_command == new.ai_command {
        lines.push(format!("{}: another secret", key::AI_COMMAND));
    }
    if was.instructions != now.instructions && old.instructions == new.instructions {
        lines.push(format!("{}: another secret", key::CUSTOM_INSTRUCTIONS));
    }
    lines
}

fn redacted(controls: &Controls, secrets: &Secrets) -> Controls {
    Controls {
        ai_command: secrets.redact(&controls.ai_command).into_owned(),
        instructions: secrets.redact(&controls.instructions).into_owned(),
        ..controls.clone()
    }
}

/// A person may have edited the text around the secrets. If their number differs, nobody can tell
/// which is which, and the text stays as it is shown.
fn restored(shown: &str, whole: &str, secrets: &Secrets) -> String {
    if !shown.contains(REDACTED) {
        return shown.to_owned();
    }
    if stands_for(shown, whole) {
        return whole.to_owned();
    }
    let hidden = secrets.hidden_in(whole);
    if hidden.len() != shown.matches(REDACTED).count() {
        return shown.to_owned();
    }
    let values = hidden.into_iter().chain([""]);
    shown.split(REDACTED).zip(values).flat_map(|(text, value)| [text, value]).collect()
}

/// Compares word by word, since a resume may lack the variable from which a secret was learned.
fn stands_for(shown: &str, whole: &str) -> bool {
    let fits = |(shown, whole): (&str, &str)| match (
        shown.split_once(REDACTED),
        shown.rsplit_once(REDACTED),
    ) {
        (Some((start, _)), Some((_, end))) => whole.starts_with(start) && whole.ends_with(end),
        _ => shown == whole,
    };
    let (shown, whole) = (shown.split_whitespace(), whole.split_whitespace());
    shown.clone().count() == whole.clone().count() && shown.zip(whole).all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "agent --api-key made-up-1 --fast";

    #[test]
    fn a_secret_comes_back_even_when_it_is_no_longer_known() {
        assert_eq!(restored("agent --api-key [secret] --fast", WHOLE, &Secrets::default()), WHOLE);
    }

    #[test]
    fn an_edit_around_a_secret_is_kept() {
        let mut secrets = Secrets::default();
        secrets.learn_command(WHOLE);
        for (shown, meant) in [
            ("agent --api-key [secret]", "agent --api-key made-up-1"),
            ("other --key=[secret] --slow", "other --key=made-up-1 --slow"),
            ("agent [secret] [secret]", "agent [secret] [secret]"),
            ("agent", "agent"),
        ] {
            assert_eq!(restored(shown, WHOLE, &secrets), meant);
        }
    }
}
