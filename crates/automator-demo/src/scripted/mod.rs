//! The scripted agent of demos and rehearsals. No model is behind it: it leaves the files that a
//! skill would leave, on any board, and the run proves its work like anyone's.
//!
//! It is the host program, started again, so this module alone prints and reads the environment.

mod build;
mod checklist;
mod classic;

use std::io::{Read, Write};
use std::process::ExitCode;
use std::time::Duration;

use automator_orchestrator::{Error, Host, Result, StandIn};
use automator_text::{Diagnostic, printable};
use camino::{Utf8Path, Utf8PathBuf};

use crate::scenes::{Scene, scene};

/// The argument with which a host program starts itself as the scripted agent.
const PLAY: &str = "__scripted-agent";
/// The agent's name in a run.
const NAME: &str = "scripted";
/// Lets a person follow the demo.
const PAUSE_AFTER_A_LINE: Duration = Duration::from_millis(90);

/// What the agent plays in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The sample project, where it writes real code at a reader's pace.
    Demo,
    /// A copy of any project, where a text file stands for each story's code.
    Rehearsal,
}

impl Stage {
    fn word(self) -> &'static str {
        match self {
            Self::Demo => "demo",
            Self::Rehearsal => "rehearsal",
        }
    }

    pub fn agent(self, host: &Host) -> StandIn {
        StandIn::new(NAME, &host.program, &[PLAY, self.word()])
    }
}

/// The scripted agent, for [`Preview::rehearse`](automator_orchestrator::Preview::rehearse).
pub fn stand_in(host: &Host) -> StandIn {
    Stage::Rehearsal.agent(host)
}

/// Plays one step if this process was started to, and returns its exit code. Call it first in `main`.
pub fn play_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == PLAY)?;
    let word = arguments.next()?;
    let stage = [Stage::Demo, Stage::Rehearsal].into_iter().find(|stage| word == stage.word())?;
    Some(match Player::from_process(stage).and_then(|player| player.play()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stdout(), "{}", printable(&error.to_string()));
            ExitCode::FAILURE
        }
    })
}

/// What the run asks, from the `STORY_AUTOMATOR_*` variables and stdin.
struct Call {
    step: String,
    item: String,
    file: Option<Utf8PathBuf>,
    attempt: u32,
    folder: Utf8PathBuf,
    prompt: String,
}

fn failed(cause: impl ToString) -> Error {
    Error::Failed(Diagnostic::new(cause.to_string()))
}

struct Player {
    stage: Stage,
    host: Host,
    call: Call,
}

impl Player {
    fn from_process(stage: Stage) -> Result<Self> {
        let host = Host::from_process()?;
        let variable = |name: &str| {
            host.env.get(&format!("STORY_AUTOMATOR_{name}")).filter(|it| !it.is_empty()).cloned()
        };
        let mut prompt = String::new();
        std::io::stdin().read_to_string(&mut prompt).map_err(failed)?;
        let call = Call {
            step: variable("STEP").unwrap_or_default(),
            item: variable("ITEM").unwrap_or_default(),
            file: variable("FILE").map(Utf8PathBuf::from),
            attempt: variable("ATTEMPT").and_then(|number| number.parse().ok()).unwrap_or(1),
            folder: Utf8Path::new(".").canonicalize_utf8().map_err(failed)?,
            prompt,
        };
        Ok(Self { stage, host, call })
    }

    fn play(&self) -> Result<()> {
        self.say("This is the built-in scripted agent. No model runs, and nothing is spent.");
        match self.call.step.as_str() {
            "create" => self.create(),
            "dev" => self.develop(),
            "auto" | "fix" => self.perform().map(drop),
            "review" => self.review(),
            "audit" => self.audit(),
            "infer" => {
                self.say("It cannot read stories, so it has no order to suggest.");
                Ok(())
            }
            "retro" => self.look_back(),
            "build" => self.build(),
            "implement" => self.tick_group(),
            other => Err(Diagnostic::new(format!("it has no script for a step `{other}`")).into()),
        }
    }

    fn audit(&self) -> Result<()> {
        let write = |file| automator_fs::write_atomic(file, b"### Verdict: APPROVE\n");
        Ok(self.call.file.as_deref().map_or(Ok(()), write)?)
    }

    /// Does what the sample project's script has for this attempt, if anything.
    fn perform(&self) -> Result<Option<&'static Scene>> {
        let Call { item, step, attempt, .. } = &self.call;
        let Some(scene) = scene(item, step, *attempt).filter(|_| self.stage == Stage::Demo) else {
            return Ok(None);
        };
        self.say(scene.words);
        scene.files.iter().try_for_each(|(path, text)| self.write(Utf8Path::new(path), text))?;
        Ok(Some(scene))
    }

    /// Leaves the change that stands for a story's implementation.
    fn implement(&self) -> Result<()> {
        if self.perform()?.is_some() {
            return Ok(());
        }
        let name = format!("rehearsal-{}.txt", self.call.item.replace('/', "-"));
        self.write(Utf8Path::new(&name), "This file stands for the code of a story.\n")
    }

    fn root(&self) -> &Utf8Path {
        &self.call.folder
    }

    fn file(&self) -> Result<&Utf8Path> {
        let file = self.call.file.as_deref().ok_or_else(|| failed("it was given no file"))?;
        Ok(file.strip_prefix(self.root()).unwrap_or(file))
    }

    fn write(&self, path: &Utf8Path, text: &str) -> Result<()> {
        automator_fs::write_atomic(&self.root().join(path), text.as_bytes())?;
        self.say(&format!("Wrote {path}"));
        Ok(())
    }

    fn say(&self, line: &str) {
        let _ = writeln!(std::io::stdout(), "{}", printable(line));
        if self.stage == Stage::Demo {
            std::thread::sleep(PAUSE_AFTER_A_LINE);
        }
    }
}
