//! Reads names and their values from `.env` files and shell commands. It expands nothing.

/// The assignments of a `.env` file. A quoted value may span lines.
pub(crate) fn in_env_file(text: &str) -> Vec<(&str, &str)> {
    let mut assignments = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let (line, next_lines) = rest.split_once('\n').unwrap_or((rest, ""));
        // A value that is commented out is as secret as it was before.
        if let Some((before, value)) = line.split_once('=')
            && let Some(name) = before.split([' ', '\t', '#']).rfind(|word| !word.is_empty())
        {
            let value = quoted(rest[before.len() + 1..].trim_start_matches([' ', '\t']))
                .unwrap_or_else(|| value.split(" #").next().unwrap_or_default().trim());
            assignments.push((name, value));
        }
        rest = next_lines;
    }
    assignments
}

fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    text[1..].split_once(quote).map(|(inside, _)| inside)
}

/// The variables, options and headers that a command sets.
pub(crate) fn in_command(command: &str) -> Vec<(String, String)> {
    let Ok(words) = shell_words::split(command) else {
        return in_words(&unparsed_words(command));
    };
    let mut assignments = in_words(&words);
    // A quoted word may be a header, or the command of `sh -c`.
    for word in words.iter().filter(|word| word.contains(' ')) {
        assignments.extend(in_words(&unparsed_words(word)));
    }
    // A record holds the command as it was typed, where a value still has its backslashes.
    assignments.extend(
        in_words(&unparsed_words(command)).into_iter().filter(|(_, value)| value.contains('\\')),
    );
    assignments
}

fn unparsed_words(text: &str) -> Vec<String> {
    text.split_whitespace().map(|word| word.trim_matches(['"', '\'', '`']).to_owned()).collect()
}

fn in_words(words: &[String]) -> Vec<(String, String)> {
    let mut assignments = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_script =
            matches!(&words[..index], [.., option] if option == "-c" || option == "-lc");
        if is_script && word.contains(' ') {
            continue;
        }
        let next = words.get(index + 1).map(String::as_str).filter(|next| !next.starts_with('-'));
        let (name, value) = match (word.split_once('='), next) {
            // In `--env=TOKEN=value`, the inner name is the one that tells.
            (Some((option, inner)), _) if matches!(option, "--env" | "--build-arg" | "--set") => {
                inner.split_once('=').unwrap_or((option, inner))
            }
            (Some(assignment), _) => assignment,
            (None, Some(next)) if word.starts_with("--") => (word.as_str(), next),
            (None, Some(next)) if word.ends_with(':') && word.contains('-') => {
                (word.trim_end_matches(':'), next)
            }
            (None, Some(next))
                if word == "Bearer" && next.contains(|c: char| c.is_ascii_digit()) =>
            {
                ("bearer-token", next)
            }
            _ => continue,
        };
        if !name.contains(['/', ' ']) {
            let value = value.trim_end_matches([';', ')', ',', '.']).trim_matches(['"', '\'']);
            assignments.push((name.to_owned(), value.to_owned()));
        }
    }
    assignments
}
