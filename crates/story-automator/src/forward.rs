//! `flow go` and `flow new` give the flags that they do not know to the steps. Clap cannot collect
//! those, so they are moved behind `--` before it looks.

use std::ffi::OsString;

use clap::{Arg, Command};

use crate::flow_flags;

/// The argument by which a command says that it forwards.
const FORWARDED: &str = "forwarded";

/// Any other command line comes back as it is.
pub fn gather(words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let words: Vec<OsString> = words.into_iter().collect();
    let moved = words.iter().any(|word| word == "flow").then(|| rearranged(&words));
    moved.flatten().unwrap_or(words)
}

fn rearranged(words: &[OsString]) -> Option<Vec<OsString>> {
    let words: Vec<&str> = words.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let mut root = crate::command();
    root.build();
    let (mut command, mut rest) = (&root, words.into_iter().peekable());
    let (mut own, mut forwarded) = (vec![rest.next()?], Vec::new());
    while let Some(word) = rest.next().filter(|word| *word != "--") {
        if !is_flag(word) {
            command =
                if command.has_subcommands() { command.find_subcommand(word)? } else { command };
            own.push(word);
        } else if let Some(wants_value) = wants_value(command, word) {
            own.push(word);
            own.extend(rest.next_if(|_| wants_value));
        } else if !forwards(command) {
            return None;
        } else {
            forwarded.push(word);
            forwarded.extend(rest.next_if(|next| !word.contains('=') && !next.starts_with('-')));
        }
    }
    let has_moved = !forwarded.is_empty();
    has_moved.then(|| {
        own.into_iter().chain(["--"]).chain(forwarded).chain(rest).map(Into::into).collect()
    })
}

fn forwards(command: &Command) -> bool {
    command.get_arguments().any(|arg| arg.get_id() == FORWARDED)
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

/// Whether the next word is this flag's value. `None` if the command does not know the flag.
fn wants_value(command: &Command, word: &str) -> Option<bool> {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    if forwards(command) && name.strip_prefix("--").is_some_and(flow_flags::is_for_steps) {
        return None;
    }
    let takes_value = |is_it: &dyn Fn(&Arg) -> bool| {
        command.get_arguments().find(|arg| is_it(arg)).map(|arg| arg.get_action().takes_values())
    };
    if let Some(long) = name.strip_prefix("--") {
        return Some(takes_value(&|arg| arg.get_long() == Some(long))? && name == word);
    }
    let mut letters = word.chars().skip(1);
    while let Some(letter) = letters.next() {
        if takes_value(&|arg| arg.get_short() == Some(letter))? {
            return Some(letters.next().is_none());
        }
    }
    Some(false)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_flows_unknown_flags_move() {
        for (given, wanted) in [
            ("flow go a --branch x b -y", "flow go a b -y -- --branch x"),
            (
                "-C flow flow run a --dry --json --n=1 b",
                "-C flow flow run a --json b -- --dry --n=1",
            ),
            ("flow go a -gy -Cdir -x -- --yes", "flow go a -gy -Cdir -- -x --yes"),
            (
                "flow go a --instructions --odd --set=k=v -- -y",
                "flow go a --instructions --odd --set=k=v -- -y",
            ),
            ("flow new a --model m b", "flow new a b -- --model m"),
            ("flow list --odd", "flow list --odd"),
            ("run flow --odd", "run flow --odd"),
        ] {
            let words =
                |line: &str| format!("sa {line}").split(' ').map(Into::into).collect::<Vec<_>>();
            assert_eq!(super::gather(words(given)), words(wanted), "{given}");
        }
    }
}
