//! Finds a story's key and file by any spelling of its name.

use automator_text::Diagnostic;
use automator_truth::bmad::StoryFile;
use camino::Utf8PathBuf;

use super::name::Name;
use super::sprint::Sprint;
use crate::args::Args;
use crate::artifacts::{artifacts, files_with};
use crate::call::Call;
use crate::reply::{Answer, Reply, error, ok};

/// A story, with what the project adds to its name.
pub(crate) struct Story {
    pub epic: String,
    pub id: String,
    pub prefix: String,
    pub key: String,
    pub file: Option<Utf8PathBuf>,
}

impl Story {
    /// Two numbers always name a story. Other forms do if the project has such a one.
    pub fn named(call: &Call, text: &str) -> Result<Option<Self>, Diagnostic> {
        let Some(name) = Name::parse(text) else { return Ok(None) };
        let (id, prefix) = (name.id(), name.prefix());
        let folder = call.root.join(artifacts(call)?);
        let files = files_with(&folder, &prefix)?;
        let on_board = Sprint::load(call).ok().and_then(|it| it.get(&id)).map(|(key, _)| key);
        let named = |stem: &str| files.iter().find(|file| file.file_stem() == Some(stem));
        let file = named(text).or_else(|| named(on_board.as_ref()?)).or(files.first()).cloned();
        let known = file.as_ref().and_then(|file| file.file_stem()).map(String::from).or(on_board);
        let is_plain = [name.epic, name.number].iter().all(|part| part.parse::<u64>().is_ok());
        if !is_plain && known.is_none() {
            return Ok(None);
        }
        let key = if name.has_slug { text.into() } else { known.unwrap_or_else(|| prefix.clone()) };
        Ok(Some(Self { epic: name.epic.into(), id, prefix, key, file }))
    }

    /// Like [`Story::named`], with the command's own error.
    pub fn required(call: &Call, text: &str, code: &str) -> Result<Self, Reply> {
        Self::named(call, text)?.ok_or_else(|| Reply::failure(error(code).with("input", text)))
    }
}

pub(crate) fn normalize(call: &Call, args: Args) -> Answer {
    let given = args.at(0).ok_or_else(|| Reply::error("input required"))?;
    let Story { id, prefix, key, .. } = Story::required(call, given, "unrecognized format")?;
    match args.value("--to") {
        Some("id") => Ok(Reply::line(id)),
        Some("prefix") => Ok(Reply::line(prefix)),
        Some("key") => Ok(Reply::line(key)),
        _ => ok! {"id": id, "prefix": prefix, "key": key},
    }
}

pub(crate) fn file_status(call: &Call, args: Args) -> Answer {
    let given = args.at(0).ok_or_else(|| Reply::error("story input required"))?;
    let story = Story::required(call, given, "could not normalize story key")?;
    let missing = || Reply::failure(error("story file not found").with("prefix", &story.prefix));
    let file = story.file.as_ref().ok_or_else(missing)?;
    let content = StoryFile::read(&call.root, file)?;
    ok! {
        "story_key": &story.key,
        "file": file,
        "status": content.written.as_deref().unwrap_or("unknown"),
        "title": content.title.unwrap_or_default(),
    }
}
