//! Puts an agent's command line together, from its dialect, its profile and the place where it works.

use crate::{Agent, CommandLine, Dialect, Options, Permissions, Workplace};

impl Agent {
    /// The command that runs one step, in a new conversation, with nothing open but its folder.
    pub fn command_line(&self, options: &Options) -> CommandLine {
        self.assemble(options, None)
    }

    /// The same, with all that an ordinary story needs in that place. It reads the CLI's settings.
    pub fn command_line_at(&self, place: &Workplace<'_>, options: &Options) -> CommandLine {
        self.assemble(options, Some(place))
    }

    fn assemble(&self, options: &Options, place: Option<&Workplace<'_>>) -> CommandLine {
        let mut line = self.bare_command();
        if let Some(args) = &self.profile.args {
            line.args.clone_from(args);
        } else {
            line.add_mode();
            match options.permissions {
                Permissions::Default => line.add_default_permissions(options),
                Permissions::Full => line.add_full_permissions(),
            }
            if let Some(place) = place {
                line.fit_to(place, options);
                line.own_program = (!place.is_behind_launcher).then(|| line.program.clone());
            }
        }
        if let Some(model) = options.model.as_deref().filter(|model| !model.is_empty()) {
            line.add_model(model);
        }
        if line.dialect == Dialect::Claude {
            line.set("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
            if let Some(cap) = options.max_cost_usd.filter(|cap| cap.is_finite()) {
                // The flag refuses zero.
                line.add(["--max-budget-usd", &format!("{:.4}", cap.max(0.0001))]);
            }
        }
        line.args.extend_from_slice(&self.profile.extra_args);
        if line.dialect == Dialect::Codex && self.profile.args.is_none() {
            line.add(["-"]);
        }
        line
    }

    /// Whether a sandbox confines the agent's shell commands, as far as our own flags show.
    pub fn confines_shell(&self, permissions: Permissions) -> bool {
        self.dialect() == Dialect::Codex
            && permissions == Permissions::Default
            && self.profile.args.is_none()
    }

    pub(crate) fn bare_command(&self) -> CommandLine {
        let program = self.program().to_owned();
        CommandLine { program, dialect: self.dialect(), ..CommandLine::default() }
    }
}
