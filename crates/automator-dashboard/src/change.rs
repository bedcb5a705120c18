//! What a person may do to the run from the dashboard, and the words for how it went.

use automator_orchestrator::{Answer, Options, Redo, Result, Stop, StoredRun};

use crate::state::Notice;

#[derive(Debug, PartialEq)]
pub enum Change {
    Decide { item: String, answer: Answer, note: Option<String> },
    Tell { item: String, note: String, now: bool },
    Redo { item: String, note: String },
    Undo(String),
    Open(String),
    Stop(Stop),
}

impl Change {
    /// It may take long: the run's owner must answer, and checks or an install may run.
    pub fn make(self, run: &StoredRun) -> Result<Notice> {
        Ok(Notice::Done(match self {
            Self::Decide { item, answer, note } => {
                run.decide(&item, answer, note.as_deref())?;
                match answer {
                    Answer::Retry => format!("{item} gets another try."),
                    Answer::Accept => format!("{item} is accepted."),
                    _ => format!("{item} is skipped."),
                }
            }
            Self::Tell { item, note, now } => match run.tell(&item, &note, now)?.restarted {
                Some(step) => format!("{item} {step} starts again with your note."),
                None => format!("The next agent on {item} gets your note."),
            },
            Self::Redo { item, note } => match run.redo(&item, &note, &Options::default())? {
                Redo::Joined(run) if run.is_live() => format!("{item} will be changed."),
                Redo::Joined(_) => format!("`story-automator resume` has {item} changed."),
                Redo::Planned(preview) => {
                    // The dashboard owns no run, so this one waits on disk.
                    drop(preview.start()?);
                    format!("`story-automator resume` starts the run that changes {item}.")
                }
            },
            Self::Undo(item) => {
                format!("{:.8} takes out the code of {item}.", run.undo(&item)?.commit)
            }
            Self::Open(item) => {
                let opened = run.open(&item)?;
                let text = [opened.path.into_string()].into_iter().chain(opened.remarks);
                let text = text.collect::<Vec<_>>().join("\n\n");
                return Ok(Notice::Page { title: format!("The folder of {item}"), text });
            }
            Self::Stop(stop) => run.stop(stop).map(|()| "The pause is on record.".to_owned())?,
        }))
    }
}
