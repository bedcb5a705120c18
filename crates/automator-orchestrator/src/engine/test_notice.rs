//! Tries the notice channels outside a run.

use automator_supervisor::Launch;
use jiff::Timestamp;
use serde_json::json;

use super::notices::PATIENCE;
use super::webhook;
use crate::{Diagnosis, Options, Project, Result};

impl Project {
    /// Sends a notice whose event is `test` to each channel, and says whether it was taken.
    pub fn send_test_notice(&self, options: &Options) -> Result<Vec<Diagnosis>> {
        let notify = self.policy(options)?.policy.patched(&options.private_patch())?.notify;
        let notice = json!({
            "time": Timestamp::now(),
            "event": "test",
            "message": "This is a test from `story-automator doctor`.",
            "project": self.root().file_name(),
        });
        let body = format!("{notice}\n");
        let by_command = notify.command.map(|command| {
            let mut launch = Launch::shell(&command, &self.host().env, self.root(), PATIENCE);
            launch.prompt.clone_from(&body);
            ("command", self.failure_of(&launch).map(|failure| format!("it {failure}")))
        });
        let url = notify.webhook_env.and_then(|name| self.host().var(&name));
        let by_webhook = url.map(|url| ("webhook", webhook::post(url, &body).err()));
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
}
