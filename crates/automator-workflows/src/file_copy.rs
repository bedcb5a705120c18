use serde::{Deserialize, Serialize};

/// A file's exact bytes before an attempt, stored as text where they are that.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum FileCopy {
    Utf8(String),
    Other(Vec<u8>),
}

impl FileCopy {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Utf8(text) => text.as_bytes(),
            Self::Other(bytes) => bytes,
        }
    }
}

impl From<Vec<u8>> for FileCopy {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Other(error.into_bytes()), Self::Utf8)
    }
}
