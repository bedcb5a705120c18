//! Tries the notice channels outside a run.

use automator_supervisor::Launch;
use automator_workflows::kind::Diagnosis;
use jiff::Timestamp;
use serde_json::json;

use super::webhook::{self, PATIENCE};
use crate::doctor::probe::failure_of;
use crate::error::Result;
use crate::project::dir::ProjectDir;
use crate::settings::layers::Stack;
use crate::settings::options::Options;

pub(crate) fn send_test_notice(project: &ProjectDir, options: &Options) -> Result<Vec<Diagnosis>> {
    let stack = Stack::of(options.layer());
    let notify = stack.with_private(&stack.effective(project)?)?.notify;
    let words = "This is a test from `story-automator doctor`.";
    let notice = json!({
        "time": Timestamp::now(),
        "event": "test",
        "message": words,
        "text": words,
        "project": project.root().file_name(),
    });
    let by_command = notify.command.map(|command| {
        let mut launch = Launch::shell(&command, &project.host().env, project.root(), PATIENCE);
        launch.prompt = format!("{notice}\n");
        ("command", failure_of(project, &launch).map(|failure| format!("it {failure}")))
    });
    let url = notify.webhook_env.and_then(|name| project.host().var(&name));
    let by_webhook = url.map(|url| {
        let failure = webhook::post(url, &webhook::body(url, &notice)).err();
        ("webhook", failure.map(|failure| failure.cause))
    });
    let diagnose = |(channel, failure)| match failure {
        None => Diagnosis::pass("notices", format!("the {channel} took a test notice")),
        Some(cause) => Diagnosis::warn(
            "notices",
            format!("a test notice did not reach the {channel}: {cause}"),
            format!("correct the {channel}"),
        ),
    };
    Ok(by_command.into_iter().chain(by_webhook).map(diagnose).collect())
}
