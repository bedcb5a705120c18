//! Reading a user's file, and keeping a copy from which it can be put back.

use automator_text::{Diagnostic, Text, check_readable};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The exact bytes of a file. They are stored as text where they are UTF-8.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum FileCopy {
    Utf8(String),
    Other(Vec<u8>),
}

impl FileCopy {
    /// Refuses a file that [`decode`] refuses.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self> {
        let bytes = automator_fs::read(&root.join(path))?;
        decode(path, &bytes)?;
        Ok(bytes.into())
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Utf8(text) => text.as_bytes(),
            Self::Other(bytes) => bytes,
        }
    }

    /// What it says. A byte that does not decode reads as U+FFFD.
    pub fn text(&self) -> String {
        Text::decode(self.bytes()).as_str().to_owned()
    }
}

impl From<Vec<u8>> for FileCopy {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Other(error.into_bytes()), Self::Utf8)
    }
}

/// Refuses a file of which a reader would miss a part. `path` is only for the message.
pub(crate) fn decode(path: &Utf8Path, bytes: &[u8]) -> std::result::Result<Text, Diagnostic> {
    let text = Text::decode(bytes);
    check_readable(&text).map_err(|problem| problem.in_file(path))?;
    Ok(text)
}

/// What a file says. Refuses one that [`decode`] refuses.
pub(crate) fn read_text(root: &Utf8Path, path: &Utf8Path) -> Result<String> {
    Ok(FileCopy::read(root, path)?.text())
}
