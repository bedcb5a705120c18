//! Spots a check that would test the user's checkout from wherever it is run.
//!
//! A finding refuses a run, so this reads only what is plain to see and lets the rest pass.

use camino::{Utf8Path, Utf8PathBuf};

use crate::look;
use crate::relocate::mentions;

/// Words that may stand before the program of a command.
const LEADERS: &[&str] =
    &["!", "{", "command", "do", "else", "env", "exec", "if", "sudo", "then", "time"];

/// A command in a container that runs one of these tests no code.
const DATABASE_CLIENTS: &[&str] = &[
    "createdb",
    "dropdb",
    "mariadb",
    "mongo",
    "mongosh",
    "mysql",
    "mysqladmin",
    "pg_isready",
    "psql",
    "redis-cli",
];

/// Why the check `command`, run in a lane, would test `checkout` instead.
///
/// It also reads the package script, Makefile or justfile target, or shell script that the command
/// names, but nothing that those name in turn.
pub fn reaches_checkout(command: &str, checkout: &Utf8Path) -> Option<String> {
    let commands = commands_in(command);
    if let Some(reason) = reason_in(&commands, checkout) {
        return Some(format!("it {reason}"));
    }
    let mut folder = checkout.to_owned();
    for words in &commands {
        let words = without_leaders(words);
        if let ["cd", next] = words[..] {
            folder.push(next);
        }
        for (name, text) in scripts_named(&words, &folder) {
            if let Some(reason) = reason_in(&commands_in(&text), checkout) {
                return Some(format!("{name} {reason}"));
            }
        }
    }
    None
}

fn reason_in(commands: &[Vec<String>], checkout: &Utf8Path) -> Option<String> {
    let mut has_own_container = false;
    for all_words in commands {
        let words = without_leaders(all_words);
        if matches!(words[..], ["echo" | "printf", ..]) {
            continue;
        }
        if all_words.iter().any(|word| mentions(word, checkout)) {
            return Some(format!("names the checkout by its full path, `{checkout}`"));
        }
        let Some((program, arguments)) = words.split_first() else { continue };
        let program = Utf8Path::new(program).file_name().unwrap_or_default();
        let is_container =
            matches!(program, "docker" | "docker-compose" | "podman" | "podman-compose");
        let verbs = ["exec", "run", "up", "ssh", "build"];
        let verb = arguments.iter().copied().find(|word| verbs.contains(word));
        let tool = match (program, verb) {
            (_, Some("run" | "up")) if is_container => {
                has_own_container |= verb == Some("up")
                    || arguments.iter().any(|word| matches!(*word, "-d" | "--detach"));
                continue;
            }
            (_, Some("exec")) if is_container && has_own_container => continue,
            (_, Some("exec")) if is_container && arguments[0] == "compose" => {
                format!("{program} compose exec")
            }
            (_, Some("exec")) if is_container || program == "kubectl" => format!("{program} exec"),
            ("vagrant", Some("ssh")) => "vagrant ssh".to_owned(),
            ("ddev" | "lando" | "sail", _) => program.to_owned(),
            _ => continue,
        };
        if !arguments.iter().any(|word| DATABASE_CLIENTS.contains(word)) {
            return Some(format!(
                "runs `{tool}`, which enters an environment that holds the checkout's code"
            ));
        }
    }
    None
}

/// The words of each simple command in a piece of shell.
fn commands_in(text: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    for line in text.replace("\\\n", " ").lines() {
        for piece in split_at_operators(line) {
            let words = shell_words::split(piece).unwrap_or_default();
            match without_leaders(&words)[..] {
                ["sh" | "bash" | "zsh", flags, inner, ..]
                    if flags.starts_with('-') && flags.ends_with('c') =>
                {
                    commands.extend(commands_in(inner));
                }
                _ => commands.push(words),
            }
        }
    }
    commands
}

/// Splits at `;`, `&`, `|` and brackets outside quotes, and leaves a comment out.
fn split_at_operators(line: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, character) in line.char_indices() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, '#') if at == 0 || line[..at].ends_with([' ', '\t']) => break,
            (None, ';' | '&' | '|' | '(' | ')') => {
                pieces.push(&line[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&line[start..]);
    pieces
}

fn without_leaders(words: &[String]) -> Vec<&str> {
    words
        .iter()
        .map(String::as_str)
        .skip_while(|word| LEADERS.contains(word) || word.contains('='))
        .collect()
}

/// The scripts that a command runs: what to call each, and its text.
fn scripts_named(words: &[&str], folder: &Utf8Path) -> Vec<(String, String)> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let (folder, operands) = folder_and_operands(arguments, folder);
    match *program {
        "npm" | "pnpm" | "yarn" | "bun" => {
            let name = match operands[..] {
                ["t", ..] => "test",
                ["run" | "run-script", name, ..] | [name, ..] => name,
                [] => return Vec::new(),
            };
            let manifest = look::package_json(&folder);
            let script = |name: String| {
                let text = manifest["scripts"][&name].as_str()?.to_owned();
                Some((format!("the script `{name}` in package.json"), text))
            };
            // One text, so that a container which the first part starts counts as the check's own.
            let parts: Vec<_> =
                [format!("pre{name}"), name.to_owned()].into_iter().filter_map(script).collect();
            let text: Vec<_> = parts.iter().map(|(_, text)| text.as_str()).collect();
            parts.last().map(|(name, _)| (name.clone(), text.join("\n"))).into_iter().collect()
        }
        "make" => targets(&folder, &["GNUmakefile", "Makefile", "makefile"], &operands),
        "just" => targets(&folder, &["justfile", "Justfile", ".justfile"], &operands),
        "sh" | "bash" | "zsh" => {
            let script =
                operands.first().map(|file| (format!("`{file}`"), look::text(&folder.join(file))));
            script.into_iter().collect()
        }
        file if file.contains('/') => {
            let text = look::text(&folder.join(file));
            let is_shell = file.ends_with(".sh")
                || text
                    .lines()
                    .next()
                    .is_some_and(|line| line.starts_with("#!") && line.contains("sh"));
            if is_shell { vec![(format!("`{file}`"), text)] } else { Vec::new() }
        }
        _ => Vec::new(),
    }
}

/// The folder that a flag sends the program to, and the arguments that are not flags.
fn folder_and_operands<'a>(arguments: &[&'a str], start: &Utf8Path) -> (Utf8PathBuf, Vec<&'a str>) {
    let (mut folder, mut operands) = (start.to_owned(), Vec::new());
    let mut arguments = arguments.iter().copied();
    while let Some(word) = arguments.next() {
        if matches!(word, "-C" | "--prefix" | "--dir" | "--cwd") {
            folder.extend(arguments.next());
        } else if !word.starts_with('-') && !word.contains('=') {
            operands.push(word);
        }
    }
    (folder, operands)
}

fn targets(folder: &Utf8Path, files: &[&str], names: &[&str]) -> Vec<(String, String)> {
    let Some(file) = files.iter().find(|file| folder.join(file).is_file()) else {
        return Vec::new();
    };
    let text = look::text(&folder.join(file));
    names
        .iter()
        .map(|name| (format!("the target `{name}` in {file}"), recipe(&text, name)))
        .collect()
}

/// The commands of one target, with the variables that the file sets plainly filled in.
fn recipe(text: &str, target: &str) -> String {
    let is_heading = |line: &str| {
        line.split_once(':').is_some_and(|(names, rest)| {
            !line.starts_with([' ', '\t', '#'])
                && !rest.contains('=')
                && names.split(' ').any(|name| name == target)
        })
    };
    let body = text.lines().skip_while(|line| !is_heading(line)).skip(1);
    let body = body.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#']));
    let lines: Vec<_> = body.map(|line| line.trim_start_matches([' ', '\t', '@', '-'])).collect();
    let mut recipe = lines.join("\n");
    // An indented assignment depends on a condition, or belongs to a recipe.
    for (name, value) in text.lines().rev().filter_map(|line| line.split_once('=')) {
        let (name, value) =
            (name.trim_end_matches([' ', ':', '?']), value.trim().trim_matches('"'));
        for usage in [format!("$({name})"), format!("${{{name}}}"), format!("{{{{{name}}}}}")] {
            recipe = recipe.replace(&usage, value);
        }
    }
    recipe
}
