//! Learns a run's secrets from where the user keeps them.

use automator_secrets::Secrets;
use automator_text::Text;
use automator_toolchain::is_env_file;
use camino::Utf8Path;
use serde_json::Value;

use crate::project::dir::ProjectDir;
use crate::settings::controls::Controls;

/// Those in the environment and in the `.env` files at the project's root.
pub(crate) fn project_secrets(project: &ProjectDir) -> Secrets {
    let mut secrets = Secrets::new(&project.host().env);
    learn_env_files(&mut secrets, project.root());
    secrets
}

pub(crate) fn learn_env_files(secrets: &mut Secrets, folder: &Utf8Path) {
    let files = automator_fs::list(folder).unwrap_or_default();
    // One that cannot be read, such as a virtual environment called `.env`, has nothing to teach.
    for bytes in
        files.iter().filter(|file| is_env_file(file)).flat_map(|file| automator_fs::read(file))
    {
        secrets.learn_env_file(Text::decode(&bytes).as_str());
    }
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
