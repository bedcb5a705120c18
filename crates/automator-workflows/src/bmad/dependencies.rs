//! The dependency file: people's own word on which story waits for which.

use std::collections::BTreeMap;

use automator_text::yaml::{self, Entry, Value};
use automator_text::{Diagnostic, Text, check_readable, merge_conflict};
use automator_truth::bmad::{self, GraphOptions, Story};
use camino::{Utf8Path, Utf8PathBuf};

const VERSION: u32 = 1;
const STORIES: &str = "stories";
const FORM: &str = "write `version: 1`, then under `stories:` lines such as `2.1: [1.1, 1.3]`";
const HEADER: &str = "\
# Which story waits for which. A line here replaces the epics' word and the default, by which a
# story waits for the one before it. `story-automator plan` shows the result.
";

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) struct Dependencies {
    path: Utf8PathBuf,
    text: Text,
    lines: Vec<Line>,
}

/// One story's entry, as written.
struct Line {
    name: String,
    needs: Vec<String>,
    offset: usize,
}

/// The file's place, given the folder of the project's state documents.
pub(super) fn dependency_file(records: &Utf8Path) -> Utf8PathBuf {
    records.join("dependencies.yaml")
}

impl Dependencies {
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> crate::Result<Option<Self>> {
        let bytes = automator_fs::read_if_present(&root.join(path))?;
        Ok(bytes.map(|bytes| Self::parse(path, Text::decode(&bytes))).transpose()?)
    }

    pub fn parse(path: &Utf8Path, text: Text) -> Result<Self> {
        check_readable(&text).map_err(|problem| problem.in_file(path))?;
        let lines = lines_of(text.as_str()).map_err(|problem| problem.in_file(path))?;
        Ok(Self { path: path.to_owned(), text, lines })
    }

    /// Gives `options` these dependencies, once they name only known stories and no cycle among `run`.
    pub fn impose(
        &self,
        board: &bmad::Project,
        run: &[&Story],
        options: &mut GraphOptions,
    ) -> Result<()> {
        options.overrides.clear();
        for line in &self.lines {
            let resolve = |name: &str| {
                let unknown = format!("`{name}` is no story on the board");
                let hint = "give its id or key, as `story-automator stories` shows them";
                board.resolve(name).map_err(|_| self.about(line, unknown, hint))
            };
            let stories = resolve(&line.name)?;
            for need in &line.needs {
                if let ([need], [story]) = (&resolve(need)?[..], &stories[..])
                    && need.key == story.key
                {
                    return Err(self.about(line, format!("{} waits for itself", story.item), FORM));
                }
            }
            for story in stories {
                if options.overrides.insert(story.key.clone(), line.needs.clone()).is_some() {
                    let twice = format!("story {} is given twice", story.item);
                    return Err(self.about(line, twice, "keep one of its lines"));
                }
            }
        }
        let remove = "remove one of these dependencies, here or in the epics";
        board.graph(run, options).map(drop).map_err(|it| it.in_file(&self.path).with_hint(remove))
    }

    fn about(&self, line: &Line, cause: String, hint: &str) -> Diagnostic {
        let problem = Diagnostic::new(cause).in_file(&self.path).with_hint(hint);
        problem.at(self.text.as_str(), line.offset)
    }

    /// This draft laid over the file that there is. That keeps its other lines and its comments.
    pub fn over(self, existing: Option<Self>, board: &bmad::Project) -> Result<Self> {
        let Some(Self { path, mut text, lines }) = existing.filter(|file| !file.lines.is_empty())
        else {
            return Self::parse(&self.path, format!("{HEADER}{}", self.text.as_str()).into());
        };
        let key = |line: &Line| Some(board.resolve(&line.name).ok()?.first()?.key.as_str());
        let spelled: BTreeMap<_, _> = lines.iter().map(|line| (key(line), &line.name)).collect();
        let section = section(&yaml::scan(text.as_str()), STORIES).map(|entry| entry.key.clone());
        for line in &self.lines {
            let name = spelled.get(&key(line)).copied().unwrap_or(&line.name);
            let needs: Vec<String> = line.needs.iter().map(|need| yaml::quote(need)).collect();
            let at = [section.as_deref().unwrap_or(STORIES), name];
            yaml::set(&mut text, &at, &format!("[{}]", needs.join(", ")))
                .map_err(|problem| problem.in_file(&path))?;
        }
        Self::parse(&self.path, text)
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn into_text(self) -> Text {
        self.text
    }
}

fn section<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(name))
}

fn lines_of(text: &str) -> Result<Vec<Line>> {
    merge_conflict(text).map_or(Ok(()), Err)?;
    yaml::check(text)?;
    let entries = yaml::scan(text);
    let odd = |cause: String, offset| Diagnostic::new(cause).at(text, offset).with_hint(FORM);
    if entries.is_empty() && yaml::decode(text)?.is_none() {
        return Ok(Vec::new());
    }
    let version = section(&entries, "version");
    let at = version.map_or(0, |entry| entry.key_range.start);
    match version.and_then(|entry| entry.scalar(text)?.parse::<u32>().ok()) {
        Some(VERSION) => {}
        Some(newer) if newer > VERSION => {
            let cause = format!("it has version {newer}, and this release reads version {VERSION}");
            return Err(odd(cause, at).with_hint("upgrade story-automator"));
        }
        _ => return Err(odd(format!("it lacks `version: {VERSION}`"), at)),
    }
    let is_known = |entry: &&Entry| ["version", STORIES].contains(&&*entry.key.to_lowercase());
    if let Some(other) = entries.iter().find(|entry| !is_known(entry)) {
        return Err(odd(format!("`{}` has no meaning here", other.key), other.key_range.start));
    }
    let Some(stories) = section(&entries, STORIES) else { return Ok(Vec::new()) };
    let line = |name: &str, value: Option<&Value>, offset| {
        let needs = needs_of(value)
            .ok_or_else(|| odd(format!("what `{name}` waits for is no list of stories"), offset))?;
        Ok(Line { name: name.to_owned(), needs, offset })
    };
    if !stories.children.is_empty() {
        let lines = stories.children.iter();
        return lines
            .map(|it| line(&it.key, it.value(text)?.as_ref(), it.key_range.start))
            .collect();
    }
    let offset = stories.key_range.start;
    match stories.value(text)? {
        None => Ok(Vec::new()),
        Some(Value::Map(pairs)) => {
            pairs.iter().map(|(name, value)| line(name, Some(value), offset)).collect()
        }
        Some(_) => Err(odd(format!("`{STORIES}` does not hold a line for each story"), offset)),
    }
}

fn needs_of(value: Option<&Value>) -> Option<Vec<String>> {
    match value {
        None => Some(Vec::new()),
        Some(Value::Text(word)) if word.eq_ignore_ascii_case("none") => Some(Vec::new()),
        Some(Value::Text(names)) => Some(vec![names.clone()]),
        Some(value) => value.as_list()?.iter().map(|it| Some(it.as_str()?.to_owned())).collect(),
    }
}
