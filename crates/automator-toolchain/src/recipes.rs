//! Reads the targets of a Makefile or a justfile, without evaluating anything.

use std::collections::{BTreeMap, BTreeSet};

/// The targets that may run a project's tests, the likeliest first.
pub(crate) const TEST_TARGETS: &[&str] =
    &["test", "tests", "test-unit", "test_unit", "unit-test", "unit-tests", "unittest", "check"];

/// The program that reads a file of this name.
pub(crate) fn runner_of(file_name: &str) -> Option<&'static str> {
    match file_name {
        "GNUmakefile" | "Makefile" | "makefile" => Some("make"),
        "justfile" | "Justfile" | "JUSTFILE" | ".justfile" => Some("just"),
        _ => None,
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Target {
    /// Only a justfile has them.
    pub parameters: Vec<String>,
    pub needs: Vec<String>,
    pub lines: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Recipes {
    pub targets: BTreeMap<String, Target>,
    variables: BTreeMap<String, Vec<String>>,
}

impl Recipes {
    pub fn parse(runner: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace("\\\n", " ");
        let indents: &[char] = if runner == "make" { &['\t'] } else { &['\t', ' '] };
        let (mut recipes, mut open) = (Self::default(), Vec::new());
        for line in text.lines() {
            let code = line.split(" #").next().unwrap_or_default().trim();
            if code.is_empty() || code.starts_with('#') {
                continue;
            }
            if line.starts_with(indents) {
                recipes.add_line(&open, code);
            } else if let Some((name, value)) = assignment(code) {
                recipes.variables.entry(name.to_owned()).or_default().push(value.to_owned());
                open.clear();
            } else if let Some((head, rest)) = code.split_once(':') {
                open = recipes.add_rule(runner, head, rest);
            }
        }
        recipes
    }

    /// The lines that making `name` runs, and the values of the variables in them.
    pub fn lines_of(&self, name: &str) -> Vec<&str> {
        let (mut lines, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let target = self.targets.get(name);
            pending.extend(target.iter().flat_map(|it| &it.needs).flat_map(|need| names_in(need)));
            let own = target.map(|target| &target.lines).or_else(|| self.variables.get(name));
            for line in own.into_iter().flatten() {
                let calls_targets = ["MAKE", "make ", "just "].iter().any(|it| line.contains(it));
                let is_used = |word: &&str| calls_targets || self.variables.contains_key(*word);
                pending.extend(names_in(line).filter(is_used));
                lines.push(line.as_str());
            }
        }
        lines
    }

    fn add_rule(&mut self, runner: &str, head: &str, rest: &str) -> Vec<String> {
        let mut names: Vec<_> =
            head.trim_start_matches('@').split_whitespace().map(str::to_owned).collect();
        let parameters =
            if runner == "just" && !names.is_empty() { names.split_off(1) } else { Vec::new() };
        let (needs, line) = rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
        for name in &names {
            let target = self.targets.entry(name.clone()).or_default();
            target.parameters.clone_from(&parameters);
            target.needs.extend(needs.split_whitespace().map(str::to_owned));
        }
        if !line.trim().is_empty() {
            self.add_line(&names, line.trim());
        }
        names
    }

    fn add_line(&mut self, names: &[String], line: &str) {
        for name in names {
            let lines = &mut self.targets.entry(name.clone()).or_default().lines;
            lines.push(line.trim_start_matches('@').to_owned());
        }
    }
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (left, value) = line.split_once('=')?;
    let name = left.trim_end_matches([':', '?', '+', '!']).trim().trim_start_matches("export ");
    (!name.contains([':', ' '])).then_some((name, value.trim()))
}

fn names_in(line: &str) -> impl Iterator<Item = &str> {
    line.split(|next: char| !next.is_alphanumeric() && !"_-./".contains(next))
}
