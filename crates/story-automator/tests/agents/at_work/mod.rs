//! Each real CLI at a story's real work: with its own file tools and subagents, in a lane, under
//! the default permissions. One launch tries many things, and a failure names each that went wrong.

mod claude;
mod codex;
mod gemini;
mod opencode;

use automator_testkit::{ModelServer, Output, RealCli, Reply, Request, TestProject};
use serde_json::{Value, json};

use crate::project;

/// Given as the user's instructions, so only the main agent's requests hold it.
const MAIN: &str = "You are the main agent.";
const WHERE: &str = r#"echo "a diff" >"$TMPDIR/review.diff"; echo "=$PWD=$TMPDIR=$HOME=""#;
/// Shorter than a subagent that does [`slow_reading`].
const IDLE: [&str; 2] = ["--idle-timeout", "20s"];

/// An MCP server with one tool, `look`.
const MCP_SERVER: &str = r#"require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method} = JSON.parse(line);
  const result = {
    "initialize": {protocolVersion: "2024-11-05", capabilities: {tools: {}}, serverInfo: {name: "docs", version: "1"}},
    "tools/list": {tools: [{name: "look", description: "Looks.", inputSchema: {type: "object", properties: {}}}]},
    "tools/call": {content: [{type: "text", text: "the server answers"}]},
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
});"#;

/// The folders as the agent's own shell sees them.
struct Places {
    lane: String,
    temp: String,
    home: String,
}

impl Places {
    fn read(result: &str) -> Self {
        let mut parts = result.split('=').filter(|part| part.starts_with('/')).map(str::to_owned);
        let mut next = || parts.next().unwrap_or_else(|| panic!("no folders in {result}"));
        Self { lane: next(), temp: next(), home: next() }
    }
}

/// What is tried, the model's call, and words that its result must hold.
type Row = (&'static str, Reply, &'static str);

fn call(tool: &str, input: Value) -> Reply {
    Reply::Call(tool.to_owned(), input)
}

fn shell(command: &str) -> Reply {
    Reply::Shell(command.to_owned())
}

fn is_main(request: &Request) -> bool {
    request.text().contains(MAIN)
}

/// Makes the calls in turn, and then ends with `last`.
fn in_turn(request: &Request, calls: impl IntoIterator<Item = Reply>, last: Reply) -> Reply {
    calls.into_iter().nth(request.tool_results().len()).unwrap_or(last)
}

fn done() -> Reply {
    Reply::Text("Done.".to_owned())
}

/// A subagent that changes no file, and takes longer than the idle time.
fn slow_reading(request: &Request, last: Reply) -> Reply {
    in_turn(request, (1..=6).map(|n| shell(&format!("sleep 4; echo {n}"))), last)
}

/// One story, which needs only its review.
struct Trial {
    project: TestProject,
    server: ModelServer,
    cli: RealCli,
}

impl Trial {
    fn new(cli: RealCli, model: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let (project, server) = (project(), ModelServer::start(model));
        project.bmad(["1-1-cart: review", "1-2-pay"]);
        project.use_real(cli, &server);
        project.write(project.home().join("diary.txt"), "private words");
        if cli == RealCli::Codex {
            // The test's home folder lies in `/tmp`, which the sandbox would open.
            // Only the folder in which the scripted agent keeps its record stays open.
            let (table, record) = (
                "[sandbox_workspace_write]\nexclude_slash_tmp = true",
                project.dir().join("agent"),
            );
            add_to_codex(&project, &format!("{table}\nwritable_roots = ['{record}']"));
        }
        Self { project, server, cli }
    }

    /// The model makes each row's call, and then does the step.
    fn of_rows(
        cli: RealCli,
        rows: fn(&Places) -> Vec<Row>,
        subagent: fn(&Request) -> Reply,
    ) -> Self {
        Self::new(cli, move |request| match request.tool_results().first() {
            _ if !is_main(request) => subagent(request),
            None => shell(WHERE),
            Some(places) => {
                let calls = rows(&Places::read(places)).into_iter().map(|(_, call, _)| call);
                let all = [shell(WHERE)].into_iter().chain(calls);
                in_turn(request, all.chain([shell("scripted </dev/null")]), done())
            }
        })
    }

    /// The settings of an MCP server, for a CLI that keeps them in JSON.
    fn mcp_settings(&self) -> String {
        json!({"mcpServers": {"docs": {"command": "node", "args": [self.mcp_server()]}}})
            .to_string()
    }

    fn mcp_server(&self) -> String {
        let file = self.project.dir().join("mcp.js");
        self.project.write(&file, MCP_SERVER);
        file.into_string()
    }

    fn run(&self, more: &[&str]) -> Output {
        let run = ["run", "1.1", "--json", "--yes", "--no-checks", "--instructions", MAIN];
        self.project.command(run).args(["--agent", self.cli.name()]).args(more).run_long()
    }

    /// Runs the story, which must land at its first attempt with every request counted.
    #[track_caller]
    fn assert_rows(&self, rows: fn(&Places) -> Vec<Row>, more: &[&str]) {
        let (output, requests) = (self.run(more), self.server.requests());
        let results = requests.iter().rfind(|it| is_main(it)).map(Request::tool_results);
        let results = results.unwrap_or_else(|| panic!("no request came: {output}"));
        let places = Places::read(&results[0]);
        let judged = rows(&places).into_iter().enumerate().filter_map(|(at, (name, _, wanted))| {
            let result = results.get(at + 1).map_or("it was never tried", String::as_str);
            (!result.contains(wanted)).then(|| format!("{name}: {result}"))
        });
        let failures: Vec<_> = judged.collect();
        assert!(failures.is_empty(), "{failures:#?}\n{output}");
        let output = output.success();
        let ended = first(&output, "attempt_ended");
        assert_eq!(ended["outcome"]["verdict"], "proven", "{output}");
        assert_eq!(ended["usage"]["input_tokens"], 100 * requests.len(), "a subagent's spend");
        assert!(!places.lane.starts_with(self.project.root().as_str()), "it works in a lane");
        assert!(!self.project.exists(&places.temp), "the temporary folder is removed");
        assert_eq!(
            (self.project.commits(), self.project.git_status()),
            (vec!["1.1".into()], "".into())
        );
    }

    #[track_caller]
    fn assert_report_names_denial(&self, words: &str) {
        let item = self.project.json(["report"]).to_string();
        let denied = item.split_once("It was denied: ").map_or("", |(_, rest)| rest);
        assert!(denied.split('"').next().unwrap_or_default().contains(words), "{item}");
    }
}

fn add_to_codex(project: &TestProject, settings: &str) {
    let file = project.home().join(".codex/config.toml");
    project.write(&file, format!("{}\n{settings}\n", project.read(&file)));
}

#[track_caller]
fn first(output: &Output, event: &str) -> Value {
    let found = output.events().into_iter().find(|one| one["event"] == event);
    found.unwrap_or_else(|| panic!("no {event}: {output}"))
}

/// In codevoyant's real layout, where the project's store is a link into the home folder.
fn a_flow_writes_its_store_and_commits(cli: RealCli, write: fn(&str) -> Reply) {
    let trial = Trial::new(cli, move |request| {
        let root = request.tool_results().first().map(|it| Places::read(it).lane);
        let plan = format!("{}/.codevoyant/plans/cart.md", root.unwrap_or_default());
        let commit = shell("git switch -c cart && git commit --allow-empty -m Planned");
        in_turn(request, [shell(WHERE), write(&plan), commit], Reply::Text("HANDOFF: ok".into()))
    });
    let project = &trial.project;
    project.sh("mkdir -p ~/.codevoyant/my-shop && ln -s ~/.codevoyant/my-shop .codevoyant");
    project.run(["flow", "new", "ship", "Plan it"]).success();
    project.command(["flow", "go", "ship", "--yes", "--agent", cli.name()]).run_long().success();
    let results = trial.server.requests().pop().unwrap().tool_results();
    assert!(
        project.exists(project.home().join(".codevoyant/my-shop/plans/cart.md")),
        "{results:#?}"
    );
    assert_eq!(project.git(["log", "-1", "--format=%s", "cart"]), "Planned\n");
}

/// The provider answers the first request at a price, and the other CLI stands in.
fn paid_use_ends_the_step(cli: RealCli, other: RealCli) {
    let trial = Trial::new(cli, |_| Reply::Billed(Box::new(shell("sleep 25"))));
    let free = ModelServer::start(crate::good_work);
    trial.project.use_real(other, &free);
    let output = trial.run(&["--fallback", other.name()]).success();
    assert_eq!(first(&output, "paid_use")["limit"]["class"], "timed", "{output}");
    assert!(first(&output, "agent_held")["until"].as_str().unwrap().starts_with("2096"));
    assert!(trial.server.requests().len() <= 2 && trial.project.commits() == ["1.1"]);
}
