//! Learns a run's secrets from where the user keeps them.

use automator_engine::learn_env_files;
use automator_secrets::Secrets;
use camino::Utf8Path;
use serde_json::Value;

use crate::project::dir::ProjectDir;
use crate::settings::controls::Controls;

/// Those in the environment and in the project's `.env` files.
pub(crate) fn project_secrets(project: &ProjectDir) -> Secrets {
    let mut secrets = Secrets::new(&project.host().env);
    learn_env_files(&mut secrets, project.root());
    secrets
}

/// Learns from the env files in each tree that `folder` holds: a run's lanes, or its kept files.
pub(crate) fn learn_from_trees(secrets: &mut Secrets, project: &ProjectDir, folder: &Utf8Path) {
    let trees = automator_fs::list(folder).unwrap_or_default();
    // Each is laid out like the repository, of which the project may be a subfolder.
    let top = project.root().ancestors().find(|place| place.join(".git").exists());
    let subfolder = top.and_then(|top| project.root().strip_prefix(top).ok());
    for tree in trees {
        learn_env_files(secrets, &tree);
        if let Some(subfolder) = subfolder.filter(|path| *path != "") {
            learn_env_files(secrets, &tree.join(subfolder));
        }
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
