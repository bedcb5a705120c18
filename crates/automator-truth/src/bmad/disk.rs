//! Reads and writes below a project root, with errors that name the relative path.

use automator_fs::FsError;
use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};

use super::id::natural_order;

const BY_HAND: &str = "set the status by hand";

pub(crate) fn read_if_present(
    root: &Utf8Path,
    path: &Utf8Path,
) -> Result<Option<Text>, Diagnostic> {
    let bytes = automator_fs::read_if_present(&root.join(path)).map_err(|e| failure(&e, path))?;
    let Some(text) = bytes.map(|bytes| Text::decode(&bytes)) else { return Ok(None) };
    automator_text::check_readable(&text).map_err(|problem| problem.in_file(path))?;
    Ok(Some(text))
}

pub(crate) fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Text, Diagnostic> {
    read_if_present(root, path)?.ok_or_else(|| {
        Diagnostic::new("the file does not exist").in_file(path).with_hint("restore or create it")
    })
}

/// The warning about a file that is read although some of its bytes do not decode.
pub(crate) fn undecoded(text: &Text, path: &Utf8Path) -> Option<Diagnostic> {
    text.undecoded().map(|warning| warning.in_file(path))
}

/// `before` with `change` applied, as it would be read once saved.
pub(super) fn edited(
    before: &Text,
    change: impl FnOnce(&mut Text) -> Result<(), Diagnostic>,
    has_taken: impl FnOnce(&str) -> bool,
) -> Result<Text, Diagnostic> {
    let mut text = before.clone();
    change(&mut text)?;
    let text = Text::decode(&text.encode());
    if !has_taken(text.as_str()) {
        let cause = "the status is written in a form that cannot be changed safely";
        return Err(Diagnostic::new(cause).with_hint(BY_HAND));
    }
    Ok(text)
}

/// Applies `change`, saves the file if that altered it, and reads it back.
pub(crate) fn edit(
    root: &Utf8Path,
    path: &Utf8Path,
    change: impl FnOnce(&mut Text) -> Result<(), Diagnostic>,
    has_taken: impl FnOnce(&str) -> bool,
) -> Result<(), Diagnostic> {
    let before = read(root, path)?;
    let text = edited(&before, change, has_taken).map_err(|problem| problem.in_file(path))?;
    let refusal = |cause| Diagnostic::new(cause).in_file(path).with_hint(BY_HAND);
    if text == before {
        return Ok(());
    }
    let file = root.join(path);
    if !automator_fs::is_inside(root, &file) {
        return Err(refusal("the file is a link that leads out of the project"));
    }
    automator_fs::write_atomic(&file, &text.encode()).map_err(|error| failure(&error, path))?;
    if read(root, path)? != text {
        return Err(refusal("another program changed the file while its status was being set"));
    }
    Ok(())
}

/// What a folder holds, with numbers in names sorted by value. Hidden names are left out.
pub(crate) fn list(root: &Utf8Path, folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let found = automator_fs::list(&root.join(folder)).map_err(|error| failure(&error, folder))?;
    let names = found.iter().filter_map(|path| path.file_name());
    let mut names: Vec<&str> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort_by(|a, b| natural_order(stem(a).unwrap_or(a), stem(b).unwrap_or(b)));
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// The name of a markdown file without its extension.
pub(super) fn stem(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("md")).map(|(stem, _)| stem)
}

/// The same for a path, in lower case.
pub(super) fn lower_stem(path: &Utf8Path) -> Option<String> {
    path.file_name().and_then(stem).map(str::to_lowercase)
}

pub(crate) fn failure(error: &FsError, path: &Utf8Path) -> Diagnostic {
    let hint = match error.cause.kind() {
        std::io::ErrorKind::FileTooLarge => "move what is finished to another file",
        _ => "check the path and its permissions",
    };
    Diagnostic::new(format!("cannot {} it: {}", error.action, error.cause))
        .in_file(path)
        .with_hint(hint)
}
