//! Judges by its words whether a project's script can serve as a check.

/// The simple commands of some shell lines. Quotes are dropped, since only the words matter.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Script {
    pub commands: Vec<Vec<String>>,
}

/// Words, in order, of commands that wait for changes or for a person.
const WATCHERS: &[&[&str]] = &[
    &["--watch"],
    &["--watch=true"],
    &["--watchAll"],
    &["--watchAll=true"],
    &["--looponfail"],
    &["--continuous"],
    &["air"],
    &["ava", "-w"],
    &["bacon"],
    &["cargo", "watch"],
    &["chokidar"],
    &["dotnet", "watch"],
    &["entr"],
    &["ginkgo", "watch"],
    &["mocha", "-w"],
    &["nodemon"],
    &["onchange"],
    &["ptw"],
    &["pytest-watch"],
    &["tsc", "-w"],
    &["vitest", "--ui"],
    &["vitest", "-w"],
    &["vitest", "dev"],
    &["vitest", "watch"],
    &["watchexec"],
];

/// Words, in order, of commands that need a running server, a device or a display.
const NEED_A_SERVER: &[&[&str]] = &[
    &["cypress", "open"],
    &["cypress", "run"],
    &["detox", "test"],
    &["docker", "exec"],
    &["docker-compose", "exec"],
    &["maestro", "test"],
    &["ng", "e2e"],
    &["nightwatch"],
    &["playwright", "test"],
    &["protractor"],
    &["start-server-and-test"],
    &["test-storybook"],
    &["testcafe"],
    &["vscode-test"],
    &["wait-on"],
    &["wdio"],
];

impl Script {
    pub fn of(lines: &str) -> Self {
        let (mut commands, mut current, mut quote) = (Vec::new(), String::new(), None);
        for next in lines.chars().chain(['\n']) {
            match next {
                '"' | '\'' if quote.is_none() => quote = Some(next),
                _ if quote == Some(next) => quote = None,
                ';' | '&' | '|' | '(' | ')' if quote.is_some() => current.push(next),
                ';' | '&' | '|' | '(' | ')' | '\n' => {
                    let words = current.split_whitespace().take_while(|it| !it.starts_with('#'));
                    commands.push(words.map(str::to_owned).collect::<Vec<_>>());
                    current.clear();
                    quote = None;
                }
                _ => current.push(next),
            }
        }
        commands.retain(|words| !words.is_empty());
        Self { commands }
    }

    /// Whether one command has these words in this order, with or without a folder before each.
    pub fn runs(&self, wanted: &[&str]) -> bool {
        self.working_commands().any(|words| {
            let mut names = words.iter().filter_map(|word| word.rsplit('/').next());
            wanted.iter().all(|wanted| names.any(|name| name == *wanted))
        })
    }

    pub fn runs_any(&self, choices: &[&[&str]]) -> bool {
        choices.iter().any(|wanted| self.runs(wanted))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.working_commands().flatten().map(String::as_str)
    }

    /// Whether it only prints and exits, as the script of `npm init` does.
    pub fn is_placeholder(&self) -> bool {
        self.working_commands().next().is_none()
    }

    pub fn watches(&self) -> bool {
        self.runs_any(WATCHERS) && !self.runs(&["--watch", "false"])
    }

    pub fn needs_a_server(&self) -> bool {
        self.runs_any(NEED_A_SERVER)
    }

    fn working_commands(&self) -> impl Iterator<Item = &Vec<String>> {
        let idle = [":", "echo", "exit", "false", "printf", "true"];
        let is_work = move |program: &String| {
            // `>&2` leaves a number behind.
            !idle.contains(&program.as_str()) && program.parse::<u8>().is_err()
        };
        self.commands.iter().filter(move |words| words.first().is_some_and(is_work))
    }
}
