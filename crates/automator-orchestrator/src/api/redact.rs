//! Takes secrets out of what is shown before a run has a writer: commands, and what they printed.

use automator_secrets::Secrets;

use crate::doctor::checkup::Checkup;
use crate::plan::planned_prompts::PlannedPrompt;

pub(super) fn redact_each<'a>(secrets: &Secrets, texts: impl IntoIterator<Item = &'a mut String>) {
    for text in texts {
        *text = secrets.redact(text).into_owned();
    }
}

pub(super) fn redact_checkup(secrets: &Secrets, mut checkup: Checkup) -> Checkup {
    for diagnosis in &mut checkup.checks {
        redact_each(secrets, [&mut diagnosis.message].into_iter().chain(&mut diagnosis.fix));
    }
    checkup
}

pub(super) fn redact_prompt(secrets: &Secrets, mut planned: PlannedPrompt) -> PlannedPrompt {
    redact_each(secrets, &mut planned.command);
    redact_each(secrets, planned.environment.values_mut());
    redact_each(secrets, planned.files.values_mut());
    redact_each(secrets, [&mut planned.prompt]);
    planned
}
