//! `build-cmd`: the shell command that starts an agent on a step.

use automator_text::Diagnostic;
use camino::Utf8Path;

use crate::agents;
use crate::args::Args;
use crate::call::Call;
use crate::layout::Provider;
use crate::policy::{Rules, prompt};
use crate::reply::{Answer, Reply, words};

const FLAGS: [&str; 3] = ["--agent", "--model", "--state-file"];
const CODEX_FLAGS: &str = r#"-s workspace-write -c 'approval_policy="never"'"#;

pub(super) fn cli(agent: Provider) -> &'static str {
    match agent {
        Provider::Claude => "claude --dangerously-skip-permissions",
        Provider::Codex => "codex exec",
    }
}

pub(super) fn with_model(command: &str, model: Option<&str>) -> String {
    let flag = model.map(|model| format!(" --model {}", shell_words::quote(model)));
    format!("{command}{}", flag.unwrap_or_default())
}

/// `--agent`, or else `AI_AGENT`, or else the agent of `AI_COMMAND`, or else the project's.
pub(super) fn agent(call: &Call, args: Args) -> Result<Provider, Diagnostic> {
    let is_auto = |name: &&str| ["auto", "runtime"].iter().any(|it| it.eq_ignore_ascii_case(name));
    match (args.value("--agent").filter(|name| !is_auto(name)), call.var("AI_AGENT")) {
        (Some(name), _) => agents::provider(name),
        (None, Some(name)) => Ok(Provider::named(name).unwrap_or_else(|| call.provider())),
        (None, None) => Ok(agent_of(call, call.var("AI_COMMAND").unwrap_or_default())),
    }
}

fn agent_of(call: &Call, command: &str) -> Provider {
    let words = shell_words::split(command).unwrap_or_default();
    let program = words.first().and_then(|word| Utf8Path::new(word).file_name());
    let program = program.unwrap_or_default().to_lowercase();
    let named =
        [Provider::Codex, Provider::Claude].into_iter().find(|it| program.contains(it.name()));
    named.unwrap_or_else(|| call.provider())
}

pub(super) fn build(call: &Call, args: Args) -> Answer {
    command(call, args).map_err(|problem| Reply::complaint(words(&problem)))
}

fn command(call: &Call, args: Args) -> Result<Reply, Diagnostic> {
    let [step, story] = [0, 1].map(|index| args.at(index).unwrap_or_default());
    let (mut rest, mut extra) = (args.after(2).words(), Vec::new());
    while let Some(word) = rest.next() {
        if FLAGS.contains(&word) {
            args.checked(word)?;
            rest.next();
        } else {
            extra.push(word);
        }
    }
    let agent = agent(call, args)?;
    let rules = Rules::in_force(call, args.value("--state-file"))?;
    let (prompt, notice) = prompt(call, &rules, step, story, extra.join(" ").trim())?;
    // The user's command stands for one agent, so a fallback to the other does not get it.
    let users = call.var("AI_COMMAND").filter(|_| call.var("AI_AGENT").is_none());
    let model = args.value("--model");
    let start = match (users.filter(|command| agent_of(call, command) == agent), agent) {
        (Some(command), _) => format!("unset CLAUDECODE && {command}"),
        (None, Provider::Claude) => {
            with_model(&format!("unset CLAUDECODE && {}", cli(agent)), model)
        }
        (None, Provider::Codex) => with_model(&format!("{} {CODEX_FLAGS}", cli(agent)), model),
    };
    let reply = Reply::line(format!("{start} {}", shell_words::quote(&prompt)));
    Ok(Reply { stderr: notice.unwrap_or_default(), ..reply })
}
