//! The secrets that a run knows of.

use automator_secrets::Secrets;
use serde_json::json;

use crate::plan::context::Context;
use crate::record::secrets::{learn_controls, learn_settings, project_secrets};

/// Those in the environment, in the checkout's `.env` files and in the run's commands.
pub(crate) fn secrets_of(context: &Context) -> Secrets {
    let mut secrets = project_secrets(&context.project);
    learn_settings(&mut secrets, &json!(context.policy));
    learn_controls(&mut secrets, &context.controls);
    context.checks().iter().for_each(|command| secrets.learn_command(command));
    secrets
}
