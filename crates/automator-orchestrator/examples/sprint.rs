//! A whole sprint in a new sample project, with this program's own agent, check and reporter.
//! It costs nothing: the agent is a function.
//!
//! `cargo run -p automator-orchestrator --example sprint -- NEW_FOLDER`

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use automator_orchestrator::{
    AgentCall, Event, Host, Options, Outcome, Project, Record, Selection,
};

const BOARD: &str = "_bmad-output/implementation-artifacts/sprint-status.yaml";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = env::args().nth(1).ok_or("name a new folder for the sample project")?;
    make_sample(Path::new(&folder))?;

    let host = Host::from_process()?
        .with_agent("scribe", |call| scribe(call).map_err(|error| error.to_string()))
        .with_check("nothing is left to do", |tree| match tree.join("TODO").exists() {
            true => Err("finish what TODO lists, and remove it".to_owned()),
            false => Ok(()),
        });
    let mut options = Options::default();
    options.agent = Some("scribe".to_owned());

    let project = Project::open(folder.as_str().into(), host)?;
    let (ending, reason) =
        project.plan(&Selection::default(), &options)?.start()?.run(&mut report)?;
    println!("{ending:?}: {reason}");
    Ok(())
}

fn report(record: &Record) {
    if let Event::AttemptEnded { item, step, outcome, .. } = &record.event {
        let verdict = if matches!(outcome, Outcome::Proven(_)) { "proven" } else { "failed" };
        println!("{item:8} {step:8} {verdict}");
    }
}

/// A real agent would give `call.prompt` to a model. Either way, only the files count as proof.
fn scribe(call: &AgentCall) -> io::Result<String> {
    let (item, file) = (&call.item, call.file.clone().unwrap_or_default());
    let story = |status| fs::write(&file, format!("# {item}\n\nStatus: {status}\n"));
    match call.step.as_str() {
        "create" => story("ready-for-dev")?,
        "dev" => {
            fs::write(call.folder.join(format!("{item}.txt")), "It works.\n")?;
            fs::write(call.folder.join("TODO"), "Tidy up.\n")?;
            story("review")?;
        }
        "review" => story("done")?,
        "fix" => fs::remove_file(call.folder.join("TODO"))?,
        step => return Err(io::Error::other(format!("I cannot do `{step}`"))),
    }
    Ok("Done.".to_owned())
}

fn make_sample(folder: &Path) -> io::Result<()> {
    fs::create_dir(folder)?;
    let files = [
        (BOARD, "development_status:\n  1-1-cart: backlog\n  1-2-pay: backlog\n"),
        (".agents/skills/bmad-create-story/SKILL.md", "Write the story.\n"),
        (".agents/skills/bmad-dev-story/SKILL.md", "Build the story.\n"),
    ];
    for (name, text) in files {
        let path = folder.join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    for words in ["init --quiet", "add --all", "commit --quiet --message Begin"] {
        if !Command::new("git").args(words.split(' ')).current_dir(folder).status()?.success() {
            return Err(io::Error::other(format!("`git {words}` failed")));
        }
    }
    Ok(())
}
