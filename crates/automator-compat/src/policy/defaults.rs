//! What applies where the old skill's data files are not installed.

use serde_json::{Value, json};

/// Each step with its skill and its verifier.
const STEPS: [(&str, &str, &str); 5] = [
    ("create", "bmad-create-story", "create_story_artifact"),
    ("dev", "bmad-dev-story", "session_exit"),
    ("auto", "bmad-qa-generate-e2e-tests", "session_exit"),
    ("review", "bmad-story-automator-review", "review_completion"),
    ("retro", "bmad-retrospective", "epic_complete"),
];

pub(super) fn is_step(name: &str) -> bool {
    STEPS.iter().any(|(step, ..)| *step == name)
}

pub(super) fn policy() -> Value {
    let step = |(name, skill, verifier): (&'static str, &str, &str)| {
        // The review skill came with the old tool, so our prompt must do without it.
        let required = if matches!(name, "auto" | "review") { json!([]) } else { json!(["skill"]) };
        let settings = json!({
            "label": name,
            "assets": {"skillName": skill, "required": required},
            "prompt": {"templateFile": format!("data/prompts/{name}.md")},
            "parse": {"schemaFile": format!("data/parse/{name}.json")},
            "success": {"verifier": verifier},
        });
        (name, settings)
    };
    json!({
        "version": 1,
        "snapshot": {"relativeDir": "_bmad-output/story-automator/policy-snapshots"},
        "runtime": {"parser": {"provider": "claude", "model": "haiku", "timeoutSeconds": 120}},
        "workflow": {"repeat": {"review": {"maxCycles": 5}}, "crash": {"maxRetries": 2}},
        "steps": Value::from_iter(STEPS.map(step)),
    })
}

/// The shape of `parse-output`'s answer.
pub(crate) fn schema(step: &str) -> Value {
    let (flag, count) = ("true|false", "integer");
    let mut schema = match step {
        "create" => json!({"story_created": flag, "story_file": "path or null"}),
        "dev" => json!({"tests_passed": flag, "build_passed": flag}),
        "auto" => json!({"tests_added": count, "coverage_improved": flag}),
        "review" => json!({
            "issues_found": {"critical": count, "high": count, "medium": count, "low": count},
            "all_fixed": flag,
        }),
        _ => json!({}),
    };
    schema["status"] = "SUCCESS|FAILURE|AMBIGUOUS".into();
    schema["summary"] = "one sentence".into();
    schema["next_action"] = "proceed|retry|escalate".into();
    json!({"requiredKeys": [], "schema": schema})
}

pub(super) fn template(step: &str) -> String {
    let task = match step {
        "create" => {
            "Write the file of story {{story_id}}, as \
             {{implementation_artifacts}}/{{story_prefix}}-SHORT-TITLE.md."
        }
        "dev" => {
            "Implement story {{story_id}}. Its file is {{implementation_artifacts}}/{{story_prefix}}-*.md."
        }
        "auto" => {
            "Add end-to-end tests for story {{story_id}} ({{implementation_artifacts}}/{{story_prefix}}-*.md)."
        }
        "review" => {
            "Check the work on story {{story_id}} against {{implementation_artifacts}}/{{story_prefix}}-*.md, \
             and mend what is wrong. Then set its status, in that file and on the sprint board: \
             `done` if nothing critical is left, or else `in-progress`."
        }
        _ => "Hold the retrospective of epic {{story_id}}.",
    };
    format!(
        "{task}\n\n{{{{skill_line}}}}{{{{workflow_line}}}}{{{{instructions_line}}}}\
         {{{{template_line}}}}{{{{checklist_line}}}}\
         Nobody is there to answer questions, so take the sensible choice and finish.\n"
    )
}
