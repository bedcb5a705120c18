//! Learns a run's secrets from where the user keeps them.

use automator_engine::learn_env_files;
use automator_secrets::Secrets;
use serde_json::Value;

use crate::project::dir::ProjectDir;
use crate::settings::controls::Controls;

/// Those in the environment and in the project's `.env` files.
pub(crate) fn project_secrets(project: &ProjectDir) -> Secrets {
    let mut secrets = Secrets::new(&project.host().env);
    learn_env_files(&mut secrets, project.root());
    secrets
}

pub(crate) fn learn_controls(secrets: &mut Secrets, controls: &Controls) {
    secrets.learn_command(&controls.ai_command);
    secrets.learn_command(&controls.instructions);
}

/// Learns from a policy or a layer of flags. Any text there may be a command, and any list its words.
pub(crate) fn learn_settings(secrets: &mut Secrets, settings: &Value) {
    match settings {
        Value::String(text) => secrets.learn_command(text),
        Value::Array(values) => {
            secrets.learn_command(&shell_words::join(values.iter().filter_map(Value::as_str)));
            values.iter().for_each(|value| learn_settings(secrets, value));
        }
        Value::Object(fields) => fields.values().for_each(|value| learn_settings(secrets, value)),
        _ => {}
    }
}
