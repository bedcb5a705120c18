//! The prompt of a step that a chat starts.

use automator_text::{Diagnostic, fill};

use super::{Rules, assets, defaults, pinned_file};
use crate::artifacts::{USUAL_ARTIFACTS, artifacts};
use crate::call::Call;

const EXTRA: &str = "{{extra_instruction}}";

/// The prompt, and a notice if ours had to stand in for the policy's.
pub(crate) fn prompt(
    call: &Call,
    rules: &Rules,
    name: &str,
    story: &str,
    extra: &str,
) -> Result<(String, Option<String>), Diagnostic> {
    let step = rules.step(name)?;
    rules.check_skills(call)?;
    let (files, folder, settings) = (assets::files(call, step)?, artifacts(call)?, &step["prompt"]);
    let own = pinned_file(call, settings, "template").map(|(_, text)| text);
    let was_expected = call.bundle().is_some() || settings["templateHash"].is_string();
    let notice = (own.is_none() && was_expected)
        .then(|| format!("the `{name}` prompt is missing or has changed; the built-in is used\n"));
    let mut template = own.unwrap_or_else(|| defaults::template(name));
    let default = settings["defaultExtraInstruction"].as_str().unwrap_or_default();
    let extra = if extra.is_empty() { default } else { extra };
    if !extra.is_empty() && !template.contains(EXTRA) {
        template = format!("{}\n\n{EXTRA}\n", template.trim_end());
    }
    let template = template.replace(USUAL_ARTIFACTS, "{{implementation_artifacts}}");
    let prompt = fill(&template, |placeholder| match placeholder {
        "story_id" => Some(story.into()),
        "story_prefix" => Some(story.replace('.', "-")),
        "label" => step["label"].as_str().map(String::from),
        "extra_instruction" => Some(extra.into()),
        "implementation_artifacts" => Some(folder.to_string()),
        _ => {
            let kind = placeholder.strip_suffix("_line")?;
            let file = files.get(kind)?;
            Some(if file.is_empty() {
                String::new()
            } else {
                format!("Read and follow the {kind}: {file}\n")
            })
        }
    });
    Ok((prompt, notice))
}
