//! The policy in the old tool's shape.
//!
//! The step files still use its verifiers, schemas and prompts, which a native run has no use
//! for, and the old helper must be able to read the snapshots written here.

mod assets;
mod defaults;
mod prompt;

use automator_policy::{OVERRIDE_FILES, Pin, Policy, Snapshot, Step};
use automator_state::StateDocument;
use automator_text::Diagnostic;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

pub(crate) use self::assets::pinned_file;
pub(crate) use self::defaults::schema;
pub(crate) use self::prompt::prompt;
use crate::args::Args;
use crate::call::Call;
use crate::files::{read_json, read_state};
use crate::json::{ascii, object};
use crate::layout::BUNDLED_POLICY;
use crate::reply::{Answer, unusable, words};
use crate::text::old_hash;

/// The verifier that asks nothing but that the session ended.
pub(crate) const SESSION_EXIT: &str = "session_exit";
const VERIFIERS: [&str; 4] =
    ["create_story_artifact", SESSION_EXIT, "review_completion", "epic_complete"];

const MAX_CYCLES: &str = "/workflow/repeat/review/maxCycles";
const MAX_RETRIES: &str = "/workflow/crash/maxRetries";
const TOP_KEYS: [&str; 5] = ["version", "snapshot", "runtime", "workflow", "steps"];

pub(crate) struct Rules(Value);

impl Rules {
    /// Those of the run that is named, or that the environment or the marker names, or else today's.
    pub fn in_force(call: &Call, state_file: Option<&str>) -> Result<Self, Diagnostic> {
        let file = match state_file {
            Some(given) => Some(call.in_root(given)),
            None => active_state_file(call)?,
        };
        match file {
            Some(file) => Self::of_document(call, &read_state(&file)?),
            None => Self::live(call),
        }
    }

    pub fn of_document(call: &Call, document: &StateDocument) -> Result<Self, Diagnostic> {
        let Some((file, snapshot)) = Self::check_pin(call, document)? else {
            return Self::bundled(call)?.checked();
        };
        let stored: Value = read_json(&file)?;
        if stored.get("formatVersion").is_none() {
            return Self(stored).checked();
        }
        let (mut rules, workflow) = (Self::bundled(call)?.checked()?, snapshot.policy.workflow);
        rules.set_limit(MAX_CYCLES, workflow.repeat.review.max_cycles.into());
        rules.set_limit(MAX_RETRIES, workflow.crash.max_retries.into());
        Ok(rules)
    }

    /// The document's snapshot, verified. One from before snapshots has none.
    pub fn check_pin(
        call: &Call,
        document: &StateDocument,
    ) -> Result<Option<(Utf8PathBuf, Snapshot)>, Diagnostic> {
        let (file, hash) = (document.policy_snapshot_file(), document.policy_snapshot_hash());
        let (version, legacy) = (document.policy_version(), document.legacy_policy());
        match Pin::of(file.as_deref(), hash.as_deref(), version.as_deref(), legacy)? {
            Pin::Snapshot { file, hash } => {
                let snapshot = Snapshot::load(&call.root, &file, &hash)?;
                Ok(Some((call.root.join(file.replace('\\', "/")), snapshot)))
            }
            _ => Ok(None),
        }
    }

    pub fn live(call: &Call) -> Result<Self, Diagnostic> {
        let mut rules = Self::bundled(call)?;
        let file = OVERRIDE_FILES.iter().map(|file| call.root.join(file)).find(|it| it.is_file());
        if let Some(file) = file {
            merge(&mut rules.0, without_native_keys(read_json(&file)?));
            rules = rules.checked().map_err(|problem| problem.in_file(file))?;
        }
        for (name, limit) in [("MAX_REVIEW_CYCLES", MAX_CYCLES), ("MAX_CRASH_RETRIES", MAX_RETRIES)]
        {
            if let Some(value) = call.var(name) {
                let problem = |_| Diagnostic::new(format!("{name} must be a whole number"));
                rules.set_limit(limit, value.parse().map_err(problem)?);
            }
        }
        rules.checked()
    }

    fn bundled(call: &Call) -> Result<Self, Diagnostic> {
        let installed = call.bundle().map(|skill| read_json(&skill.join(BUNDLED_POLICY)));
        Ok(Self(installed.transpose()?.map_or_else(defaults::policy, Value::Object)))
    }

    pub fn step(&self, name: &str) -> Result<&Value, Diagnostic> {
        self.0["steps"].get(name).ok_or_else(|| {
            Diagnostic::new(format!("unknown step `{name}`"))
                .with_hint("choose create, dev, auto, review or retro")
        })
    }

    /// The model that reads a session's output, and its time in seconds.
    pub fn parser(&self) -> (&str, u64) {
        let parser = &self.0["runtime"]["parser"];
        (
            parser["model"].as_str().unwrap_or_default(),
            parser["timeoutSeconds"].as_u64().unwrap_or(0),
        )
    }

    /// An old installation cannot work without the skills that its policy requires.
    pub fn check_skills(&self, call: &Call) -> Result<(), Diagnostic> {
        let steps = self.0["steps"].as_object().filter(|_| call.bundle().is_some());
        steps.into_iter().flatten().try_for_each(|(_, step)| assets::files(call, step).map(drop))
    }

    /// Writes a snapshot, and gives its path from the project's root and its hash.
    pub fn pin(mut self, call: &Call, now: Timestamp) -> Result<(String, String), Diagnostic> {
        for step in self.0["steps"].as_object_mut().into_iter().flat_map(Map::values_mut) {
            assets::pin(call, step)?;
        }
        let folder = self.0["snapshot"]["relativeDir"].as_str().map(|it| call.root.join(it));
        let folder = folder.filter(|folder| automator_fs::is_inside(&call.root, folder));
        let outside = || Diagnostic::new("`snapshot.relativeDir` must be a folder in the project");
        let text = ascii(&format!("{:#}\n", self.0));
        let hash = old_hash(&text);
        let file = folder
            .ok_or_else(outside)?
            .join(format!("{}-{hash}.json", now.strftime("%Y%m%d-%H%M%S")));
        automator_fs::write_atomic(&file, text.as_bytes()).map_err(unusable)?;
        Ok((call.shown(&file).to_string(), hash))
    }

    fn limit(&self, pointer: &str) -> i64 {
        self.0.pointer(pointer).and_then(Value::as_i64).unwrap_or_default()
    }

    fn set_limit(&mut self, pointer: &str, limit: i64) {
        let keys = pointer.rsplit('/').filter(|key| !key.is_empty());
        merge(&mut self.0, keys.fold(limit.into(), |inner, key| json!({key: inner})));
    }

    fn checked(self) -> Result<Self, Diagnostic> {
        let fault = |cause: String| Err(Diagnostic::new(cause).with_hint("correct the policy"));
        let mut keys = self.0.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys.find(|key| !TOP_KEYS.contains(&key.as_str())) {
            return fault(format!("unknown policy key `{key}`"));
        }
        if let Some(limit) = [MAX_CYCLES, MAX_RETRIES]
            .iter()
            .find(|it| !self.0.pointer(it).is_some_and(Value::is_i64))
        {
            return fault(format!("`{}` must be a whole number", limit[1..].replace('/', ".")));
        }
        if self.0["runtime"]["parser"]["provider"] != "claude"
            || matches!(self.parser(), ("", _) | (_, 0))
        {
            return fault(
                "`runtime.parser` needs the provider `claude`, a model and a timeout".into(),
            );
        }
        let Some(steps) = self.0["steps"].as_object() else {
            return fault("`steps` must be an object".into());
        };
        for (name, step) in steps {
            if !defaults::is_step(name) {
                return fault(format!("unknown step `{name}`"));
            }
            let is_block = |key: &&str| step[key].is_object() || step[key].is_null();
            let has_verifier = VERIFIERS.iter().any(|known| step["success"]["verifier"] == *known);
            if !has_verifier || !["assets", "prompt", "parse"].iter().all(is_block) {
                return fault(format!("`steps.{name}` has an unknown verifier, or a wrong type"));
            }
        }
        Ok(self)
    }
}

fn active_state_file(call: &Call) -> Result<Option<Utf8PathBuf>, Diagnostic> {
    let marker = call.marker_file();
    let named = match call.var("STORY_AUTOMATOR_STATE_FILE") {
        Some(file) => file.to_owned(),
        None if !marker.is_file() => return Ok(None),
        None => read_json::<Value>(&marker)?["stateFile"].as_str().unwrap_or_default().to_owned(),
    };
    let file = call.in_root(named.trim());
    if file.is_file() && automator_fs::is_inside(&call.root, &file) {
        return Ok(Some(file));
    }
    Err(Diagnostic::new(format!("the active run's state document `{named}` is not in the project"))
        .with_hint("correct STORY_AUTOMATOR_STATE_FILE, or remove the marker"))
}

/// One override file serves both kinds of run, and the old helper refuses what it does not know.
fn without_native_keys(mut given: Map<String, Value>) -> Value {
    let native = json!(Policy::default());
    given.retain(|key, _| {
        TOP_KEYS.contains(&key.as_str()) || native.get(key).is_none() && key != "$schema"
    });
    if let Some(steps) = given.get_mut("steps").and_then(Value::as_object_mut) {
        steps.retain(|name, _| defaults::is_step(name) || Step::named(name).is_none());
    }
    given.into()
}

fn merge(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (Value::Object(lower), Value::Object(upper)) => {
            upper
                .into_iter()
                .for_each(|(key, value)| merge(lower.entry(key).or_insert(Value::Null), value));
        }
        (lower, upper) => *lower = upper,
    }
}

pub(crate) fn escalate(call: &Call, args: Args) -> Answer {
    let escalation = |reason: String| object! {"escalate": true, "reason": reason};
    let rules = args.checked("--state-file").and_then(|file| Rules::in_force(call, file));
    let rules = rules.and_then(|rules| rules.check_skills(call).map(|()| rules));
    let rules = rules.map_err(|problem| escalation(words(&problem)))?;
    let number = |name: &str| {
        let (_, rest) = args.at(1)?.split_once(&format!("{name}="))?;
        rest.split(|next: char| !next.is_ascii_digit()).next()?.parse::<i64>().ok()
    };
    let [cycles, retries, created] =
        ["cycles", "retries", "created"].map(|it| number(it).unwrap_or(0));
    let calm = object! {"escalate": false};
    let answer = match args.at(0).unwrap_or_default() {
        "review-loop" if cycles >= rules.limit(MAX_CYCLES) => escalation(format!(
            "all review cycles are spent ({cycles} of {})",
            rules.limit(MAX_CYCLES)
        )),
        "session-crash" if retries >= rules.limit(MAX_RETRIES) => {
            escalation(format!("all retries are spent ({retries} of {})", rules.limit(MAX_RETRIES)))
        }
        "story-validation" if created != 1 => {
            escalation(format!("{created} story files were made, not 1"))
        }
        "review-loop" | "story-validation" => calm,
        "session-crash" => calm.with("action", "retry"),
        other => calm.with("reason", format!("`{other}` is not a trigger")),
    };
    Ok(answer.into())
}
