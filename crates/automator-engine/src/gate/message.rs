//! The text of a commit.

mod subject;

use automator_text::one_line;
use textwrap::{Options, WordSplitter};

pub(super) use self::subject::as_committed;
use crate::workflow::Message;

/// The usual linters of messages refuse a longer line.
const LONGEST_LINE: usize = 100;

/// `said` is what agents have said of the work.
pub(super) fn commit_text(message: &Message, said: &[String], trailer: &str) -> String {
    let mut parts = vec![one_line(&message.subject), wrapped(&message.body)];
    parts.extend(said.iter().map(|text| wrapped(text)));
    parts.push(trailer.to_owned());
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn wrapped(text: &str) -> String {
    let whole_words =
        Options::new(LONGEST_LINE).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text.trim(), whole_words)
}
