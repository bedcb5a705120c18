//! Carries a snapshot of the old tool over.
//!
//! It pins prompts by hash and lacks their text, and those files are often gone. So only the
//! snapshot's own hash is fatal, and a prompt that cannot be found gives way to the built-in.

use std::collections::BTreeMap;

use automator_text::Diagnostic;
use camino::Utf8Path;
use serde_json::Value;

use crate::{Policy, Prompt, Snapshot, Step, StepPolicy, Syntax, digest, retired, template};

/// What release 1.15.0 came with.
struct Stock {
    step: Step,
    skill: &'static str,
    template: &'static str,
    schema: &'static str,
}

const STOCK: [Stock; 5] = [
    Stock {
        step: Step::Create,
        skill: "bmad-create-story",
        template: "3237dfc2",
        schema: "62942dd0",
    },
    Stock { step: Step::Dev, skill: "bmad-dev-story", template: "40b6bb3d", schema: "c3ea8e93" },
    Stock {
        step: Step::Auto,
        skill: "bmad-qa-generate-e2e-tests",
        template: "ea2800d0",
        schema: "c28f92c6",
    },
    Stock {
        step: Step::Review,
        skill: retired::REVIEW_SKILL,
        template: "ae574cd3",
        schema: "563493d5",
    },
    Stock {
        step: Step::Retro,
        skill: "bmad-retrospective",
        template: "b55e13a5",
        schema: "c56d1f1b",
    },
];
const STOCK_CONTRACT: &str = "168addec";

pub(crate) fn read(root: &Utf8Path, old: &Value) -> Snapshot {
    let mut snapshot = Snapshot::new(Policy::default(), BTreeMap::new());
    let workflow = &mut snapshot.policy.workflow;
    if let Some(cycles) = limit(&old["workflow"]["repeat"]["review"]["maxCycles"]) {
        workflow.repeat.review.max_cycles = cycles.max(1);
    }
    if let Some(retries) = limit(&old["workflow"]["crash"]["maxRetries"]) {
        workflow.crash.max_retries = retries;
    }
    for stock in &STOCK {
        read_step(root, &old["steps"][stock.step.name()], stock, &mut snapshot);
    }
    snapshot
}

/// The old tool let negative limits pass.
fn limit(value: &Value) -> Option<u32> {
    u32::try_from(value.as_i64()?.max(0)).ok()
}

fn read_step(root: &Utf8Path, old: &Value, stock: &Stock, snapshot: &mut Snapshot) {
    let name = stock.step.name();
    let text =
        |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(String::from);
    let differs = |hash: &Value, stock: &str| hash.is_string() && hash != stock;
    let mut notice = |message: String| snapshot.notices.push(Diagnostic::new(message));
    let mut step = StepPolicy::default();
    step.prompt.default_extra_instruction = text(&old["prompt"]["defaultExtraInstruction"]);
    if differs(&old["prompt"]["templateHash"], stock.template) {
        match pinned_prompt(root, &old["prompt"]) {
            Some(prompt) => {
                snapshot.prompts.insert(name.into(), prompt);
                step.prompt.template_file = text(&old["prompt"]["templateFile"]);
            }
            None => notice(format!(
                "the `{name}` prompt that this run pinned is missing or changed; the built-in is used"
            )),
        }
    }
    if differs(&old["parse"]["schemaHash"], stock.schema)
        || differs(&old["success"]["contractHash"], STOCK_CONTRACT)
    {
        notice(format!("this run pinned its own test of `{name}`; the built-in proof is used"));
    }
    // A pinned prompt was written for its skill, even where that is the stock one.
    let keeps_prompt = step.prompt.template_file.is_some();
    step.assets.skill_name =
        text(&old["assets"]["skillName"]).filter(|skill| keeps_prompt || skill != stock.skill);
    if step != StepPolicy::default() {
        snapshot.policy.steps.insert(stock.step, step);
    }
}

fn pinned_prompt(root: &Utf8Path, old: &Value) -> Option<Prompt> {
    let paths = template::candidates(root, old["templateFile"].as_str()?);
    let mut texts = paths.iter().filter_map(|path| template::read_text(path).ok());
    let text = texts.find(|text| old["templateHash"] == digest::short_md5(text.as_str()))?;
    Some(Prompt { syntax: Syntax::Placeholders, text: text.as_str().replace("\r\n", "\n") })
}
