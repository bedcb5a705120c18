use std::fmt;

/// A name that tmux keeps as it is: letters, digits, `_` and `-`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionName(String);

impl SessionName {
    /// Replaces every other character with `-`. Different texts can give the same name.
    pub fn new(text: &str) -> Self {
        let safe = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
        Self(if text.is_empty() { "_".to_owned() } else { text.chars().map(safe).collect() })
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Without `=`, tmux matches by prefix.
    pub(crate) fn session_target(&self) -> String {
        format!("={self}")
    }

    pub(crate) fn pane_target(&self) -> String {
        format!("={self}:")
    }
}

impl fmt::Display for SessionName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
