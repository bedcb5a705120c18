//! The command reference, from the definitions that `--help` uses.

use clap::{Arg, ArgAction, Command};

const OPENING: &str = "<!-- Written by `cargo xtask generate` from the program's own help. -->
# Commands

[automation.md](automation.md) has the exit codes and the JSON output.
";

pub(crate) fn reference() -> String {
    let mut program = story_automator::command();
    program.build();
    let commands = descendants(&program);
    let mut text = format!("{OPENING}\n| Command | Does |\n|---|---|\n");
    for command in &commands {
        let name = name(command);
        text += &format!("| [`{name}`](#{}) | {} |\n", name.replace(' ', "-"), about(command));
    }
    text += &format!("\n## Global options\n{}", table(program.get_arguments()));
    if let Some(run) = program.find_subcommand("run") {
        let shared = run.get_arguments().filter(|arg| is_run_option(run, arg));
        text += &format!("\n## Run options\n{}", table(shared));
    }
    commands.into_iter().fold(text, |text, command| text + &section(command))
}

fn descendants(command: &Command) -> Vec<&Command> {
    let shown =
        command.get_subcommands().filter(|sub| !sub.is_hide_set() && sub.get_name() != "help");
    shown.flat_map(|sub| [vec![sub], descendants(sub)].concat()).collect()
}

fn name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or_default().trim_start_matches("story-automator ")
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

/// clap names a group after the struct that its arguments come from.
fn is_run_option(command: &Command, arg: &Arg) -> bool {
    let mut groups = command.get_groups().filter(|group| group.get_id() == "RunArgs");
    groups.any(|group| group.get_args().any(|id| id == arg.get_id()))
}

fn section(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    let mut text = format!("\n## {}\n\n{}.\n\n```text\n{usage}\n", name(command), about(command));
    if let Some(examples) = command.get_after_help() {
        text += &format!("\n{}\n", examples.to_string().trim_end());
    }
    let own = command.get_arguments().filter(|arg| !arg.is_global_set());
    let (shared, own): (Vec<_>, Vec<_>) = own.partition(|arg| is_run_option(command, arg));
    text += &format!("```\n{}", table(own));
    if !shared.is_empty() {
        text += "\nIt takes the [run options](#run-options).\n";
    }
    text
}

fn table<'a>(args: impl IntoIterator<Item = &'a Arg>) -> String {
    let shown = args.into_iter().filter(|arg| !arg.is_hide_set() && arg.get_id() != "help");
    match shown.map(row).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!("\n| Argument | Meaning |\n|---|---|\n{rows}"),
    }
}

fn row(arg: &Arg) -> String {
    let short = arg.get_long().and(arg.get_short()).map(|letter| format!("-{letter}, "));
    let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
    if matches!(arg.get_action(), ArgAction::Set | ArgAction::Append) {
        let values = arg.get_possible_values();
        let values: Vec<_> = values.iter().map(|value| value.get_name()).collect();
        if !values.is_empty() {
            help += &format!(" [one of: {}]", values.join(", "));
        }
        for default in arg.get_default_values() {
            help += &format!(" [default: {}]", default.to_string_lossy());
        }
    }
    let [form, help] = [format!("{}{arg}", short.unwrap_or_default()), help.replace('<', "\\<")]
        .map(|cell| cell.replace('|', "\\|"));
    format!("| `{form}` | {help} |\n")
}
