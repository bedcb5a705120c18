//! What the old tool's policy held that has no effect here.

use serde_json::Value;

/// Keys with the reason that they do nothing. `*` is any step.
const KEYS: &[(&str, &[&str], &str)] = &[
    (
        "runtime.parser",
        &["provider", "model", "timeoutSeconds"],
        "no model reads an agent's output",
    ),
    ("runtime.merge", &["maps", "arrays"], "objects always merge, and lists always replace"),
    ("workflow", &["sequence"], "the order is fixed; `workflow.skipAutomate` leaves out `auto`"),
    ("workflow.repeat.review", &["successVerifier", "onIncomplete"], PROOF),
    ("workflow.repeat.review", &["onExhausted"], SET_ASIDE),
    ("workflow.crash", &["onExhausted"], SET_ASIDE),
    ("steps.*", &["label"], "steps go by their names"),
    ("steps.*.assets", ASSETS, "the agent loads the skill's files itself"),
    (
        "steps.*.prompt",
        &["interactionMode", "acceptExtraInstruction"],
        "every step runs unattended",
    ),
    ("steps.*.prompt", &["templatePath", "templateHash"], "the snapshot holds the prompt's text"),
    ("steps.*.parse", &["schemaFile", "schemaPath", "schemaHash"], PROOF),
    ("steps.*.success", SUCCESS, PROOF),
];
const PROOF: &str = "each step is proven from the files and from git";
const SET_ASIDE: &str = "a story that runs out of attempts is set aside";
const ASSETS: &[&str] = &[
    "workflowCandidates",
    "instructionsCandidates",
    "checklistCandidates",
    "templateCandidates",
    "required",
    "files",
];
const SUCCESS: &[&str] = &[
    "verifier",
    "config",
    "contractFile",
    "contractPath",
    "contractHash",
    "blockingSeverity",
    "doneValues",
    "inProgressValues",
    "sourceOrder",
    "syncSprintStatus",
];

/// The review skill that came with the old tool. Our own prompt takes its place.
pub(crate) const REVIEW_SKILL: &str = "bmad-story-automator-review";

fn patterns() -> impl Iterator<Item = (Vec<&'static str>, &'static str)> {
    KEYS.iter().flat_map(|(parent, keys, reason)| {
        keys.iter().map(move |key| (parent.split('.').chain([*key]).collect(), *reason))
    })
}

fn agree(pattern: &[&str], path: &[&str]) -> bool {
    let is_step = |key| crate::Step::named(key).is_some();
    pattern.iter().zip(path).all(|(wanted, key)| wanted == key || (*wanted == "*" && is_step(key)))
}

/// If `path` lies at or under a key without effect: that key's depth, and the reason.
pub(crate) fn without_effect(path: &[&str]) -> Option<(usize, &'static str)> {
    let mut matching = patterns().filter(|(pattern, _)| agree(pattern, path));
    matching.find(|(pattern, _)| pattern.len() <= path.len()).map(|(key, why)| (key.len(), why))
}

/// The old keys directly under `parent`.
pub(crate) fn keys_under(parent: &[&str]) -> Vec<&'static str> {
    let matching = patterns().filter(|(pattern, _)| agree(pattern, parent));
    matching.filter_map(|(pattern, _)| pattern.get(parent.len()).copied()).collect()
}

/// Whether this value names a file that came with the old tool, and so means "the built-in".
pub(crate) fn is_stock(path: &[&str], value: &Value) -> bool {
    match path {
        ["steps", "review", "assets", "skillName"] => value == REVIEW_SKILL,
        ["steps", step, "prompt", "templateFile"] => *value == format!("data/prompts/{step}.md"),
        _ => false,
    }
}
