use crate::{Effective, Origin, Policy, Profile};

/// Something that a policy makes us run.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SuppliedCommand {
    /// The policy's key, such as `verify.commands`.
    pub key: String,
    /// The command, as a shell would show it.
    pub command: String,
}

impl Policy {
    /// Every command, and part of a command, that this policy supplies.
    pub fn commands(&self) -> Vec<SuppliedCommand> {
        let mut commands = Vec::new();
        let mut add = |key: &str, command: &String| {
            commands.push(SuppliedCommand { key: key.into(), command: command.clone() });
        };
        self.verify.commands.iter().for_each(|command| add("verify.commands", command));
        self.verify.found.iter().flatten().for_each(|it| add("verify.find", &it.command));
        self.notify.command.iter().for_each(|command| add("notify.command", command));
        self.agents.command.iter().for_each(|command| add("agents.command", command));
        if !self.agents.launcher.is_empty() {
            add("agents.launcher", &shell_words::join(&self.agents.launcher));
        }
        for (name, profile) in &self.agents.profiles {
            add(&format!("agents.profiles.{name}"), &command_of(name, profile));
        }
        self.lanes.setup.iter().for_each(|command| add("lanes.setup", command));
        commands
    }
}

/// `…` stands for the base's own arguments.
fn command_of(name: &str, profile: &Profile) -> String {
    let base = profile.base.filter(|base| *base != crate::ProfileBase::Plain);
    let usual = base.map_or_else(|| name.to_owned(), |base| format!("{base:?}").to_lowercase());
    let mut parts = vec![shell_words::join([profile.program.as_ref().unwrap_or(&usual)])];
    parts.push(profile.args.as_ref().map_or_else(|| "…".into(), shell_words::join));
    parts.push(shell_words::join(&profile.extra_args));
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

impl Effective {
    /// The commands in force that came from the repository's file, to show before they run.
    pub fn repository_commands(&self) -> Vec<SuppliedCommand> {
        let mut commands = self.policy.commands();
        commands.retain(|command| {
            let below = format!("{}.", command.key);
            self.origins.iter().any(|(key, origin)| {
                *origin == Origin::File && (*key == command.key || key.starts_with(&below))
            })
        });
        commands
    }
}
