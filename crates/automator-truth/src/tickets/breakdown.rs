//! A `tickets.toml`, which lists epics or entries in build order and never holds a status.

use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};
use toml_edit::{Item, TableLike, Value};

use super::fields::Name;
use crate::bmad::{disk, parse_toml};

pub(super) const BREAKDOWN: &str = "tickets.toml";

/// One `[[entry]]` or `[[epic]]`.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub id: String,
    pub kind: Option<String>,
    pub title: Option<String>,
    pub slug: Option<String>,
    pub unknown: Option<String>,
    pub after: Vec<Name>,
    pub hitl: bool,
    pub refine: bool,
    pub refined: Option<bool>,
    pub plan_checkpoint: bool,
    pub done_checkpoint: bool,
    /// Where it begins in the file.
    pub offset: usize,
}

/// A file that is absent is empty.
#[derive(Default)]
pub(super) struct Breakdown {
    pub path: Utf8PathBuf,
    pub text: Text,
    pub epics: Vec<Row>,
    pub entries: Vec<Row>,
}

impl Breakdown {
    pub fn read(root: &Utf8Path, folder: &Utf8Path) -> Result<Self, Diagnostic> {
        let path = folder.join(BREAKDOWN);
        let text = disk::read_if_present(root, &path)?.unwrap_or_default();
        let mut file = Self { path, text, ..Self::default() };
        let document = parse_toml(file.text.as_str()).map_err(|it| it.in_file(&file.path))?;
        if document.contains_key("initiative") {
            return Err(Diagnostic::new("this initiative is made of further initiatives")
                .in_file(&file.path)
                .with_hint("name the folder of one of them with `--backlog`"));
        }
        let rows = |key| file.rows(key, document.get(key));
        let (epics, entries) = (rows("epic")?, rows("entry")?);
        (file.epics, file.entries) = (epics, entries);
        Ok(file)
    }

    /// A warning, if the file exists and lists nothing, as after a save that failed.
    pub fn emptiness(&self, root: &Utf8Path) -> Option<Diagnostic> {
        let is_empty = self.epics.is_empty() && self.entries.is_empty();
        (is_empty && root.join(&self.path).exists()).then(|| {
            Diagnostic::new("it has no `[[entry]]` and no `[[epic]]`")
                .in_file(&self.path)
                .with_hint("restore it, if it once had some")
        })
    }

    pub fn problem(&self, offset: usize, cause: impl Into<String>) -> Diagnostic {
        let problem = Diagnostic::new(cause).in_file(&self.path).at(self.text.as_str(), offset);
        problem.with_hint("correct it; BMAD's own skills stop at this too")
    }

    fn rows(&self, key: &str, item: Option<&Item>) -> Result<Vec<Row>, Diagnostic> {
        let Some(item) = item else { return Ok(Vec::new()) };
        let start = |span: Option<std::ops::Range<usize>>| span.map_or(0, |span| span.start);
        let tables: Option<Vec<(&dyn TableLike, usize)>> = match item {
            Item::ArrayOfTables(all) => {
                Some(all.iter().map(|it| (it as _, start(it.span()))).collect())
            }
            Item::Value(Value::Array(all)) => {
                all.iter().map(|it| Some((it.as_inline_table()? as _, start(it.span())))).collect()
            }
            _ => None,
        };
        let tables = tables.ok_or_else(|| {
            self.problem(start(item.span()), format!("each `{key}` must begin with `[[{key}]]`"))
        })?;
        let mut rows: Vec<Row> = Vec::new();
        let mut ids = std::collections::HashSet::new();
        for (table, offset) in tables {
            let row =
                row(table, offset, key == "entry").map_err(|cause| self.problem(offset, cause))?;
            if !ids.insert(row.id.clone()) {
                return Err(self.problem(offset, format!("the id {} is used twice", row.id)));
            }
            rows.push(row);
        }
        Ok(rows)
    }
}

/// A value of the wrong type is refused, since `hitl = "true"` must not read as false.
fn row(table: &dyn TableLike, offset: usize, is_entry: bool) -> Result<Row, String> {
    let text = |key| match table.get(key).map(Item::as_str) {
        Some(None) => Err(format!("`{key}` must be text in quotes")),
        found => Ok(found.flatten().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned)),
    };
    let flag = |key| {
        let found = table.get(key).map(Item::as_bool);
        found.map(|it| it.ok_or(format!("`{key}` must be true or false"))).transpose()
    };
    let id = table.get("id").and_then(Item::as_value).and_then(name).map(|name| name.text);
    let id = id.filter(|id| !id.is_empty() && id.chars().all(char::is_alphanumeric));
    // An epic's own `after` here holds nothing.
    let after = match table.get("after").filter(|_| is_entry) {
        Some(after) => after.as_array().and_then(|all| all.iter().map(name).collect()),
        None => Some(Vec::new()),
    };
    Ok(Row {
        id: id.ok_or("`id` must be a number, or letters and digits")?,
        kind: text("type")?,
        title: text("title")?,
        slug: text("slug")?,
        unknown: text("unknown")?,
        after: after.ok_or(r#"`after` must be a list such as [1, "2.3"]"#)?,
        hitl: flag("hitl")?.unwrap_or_default(),
        refine: flag("refine")?.unwrap_or_default(),
        refined: flag("refined")?,
        plan_checkpoint: flag("plan_checkpoint")?.unwrap_or_default(),
        done_checkpoint: flag("done_checkpoint")?.unwrap_or_default(),
        offset,
    })
}

fn name(value: &Value) -> Option<Name> {
    let text = value.as_str().map(|text| text.trim().to_owned());
    let text = text.or_else(|| value.as_integer().map(|number| number.to_string()))?;
    Some(Name { text, is_number: value.is_integer() })
}
