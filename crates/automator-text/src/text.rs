use std::char::REPLACEMENT_CHARACTER;
use std::iter::repeat;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use crate::Diagnostic;

/// The text of a file, with the form that it was saved in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    content: String,
    encoding: &'static Encoding,
    byte_order_mark: bool,
    /// What the file holds for each U+FFFD of the content, in order. Empty if all of it decoded.
    originals: Vec<Original>,
}

/// The bytes behind one U+FFFD, of which there are at most three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Original {
    /// The file holds that very character.
    Itself,
    Undecoded {
        bytes: [u8; 3],
        length: u8,
    },
}

impl Original {
    fn undecoded(found: &[u8]) -> Self {
        let mut bytes = [0; 3];
        bytes[..found.len()].copy_from_slice(found);
        Self::Undecoded { bytes, length: found.len() as u8 }
    }
}

impl Text {
    /// Reads UTF-8, or what a byte-order mark announces. Bytes that do not decode read as U+FFFD,
    /// and [`Text::encode`] gives them back.
    ///
    /// It never fails. Before acting on what a file says, call
    /// [`check_readable`](crate::check_readable) and report [`Text::undecoded`].
    pub fn decode(bytes: &[u8]) -> Self {
        let (content, encoding, had_errors) = UTF_8.decode(bytes);
        let mark_length = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        let mut text = Self { encoding, byte_order_mark: mark_length > 0, ..Self::from(&*content) };
        if had_errors {
            text.originals = text.originals_in(&bytes[mark_length..]);
        }
        text
    }

    /// Walks the content and the bytes that it came from side by side.
    fn originals_in(&self, mut bytes: &[u8]) -> Vec<Original> {
        let (mut originals, mut itself) = (Vec::new(), Vec::new());
        self.encode_into(&mut itself, "\u{fffd}");
        let mut chars = self.content.chars().peekable();
        while let Some(next) = chars.next() {
            let mut length = if self.is_utf16() { 2 * next.len_utf16() } else { next.len_utf8() };
            if next == REPLACEMENT_CHARACTER && bytes.starts_with(&itself) {
                originals.push(Original::Itself);
            } else if next == REPLACEMENT_CHARACTER {
                if chars.peek().is_none() {
                    length = bytes.len();
                } else if !self.is_utf16() {
                    length = bytes.utf8_chunks().next().map_or(0, |chunk| chunk.invalid().len());
                }
                originals.push(Original::undecoded(&bytes[..length]));
            }
            bytes = &bytes[length..];
        }
        originals
    }

    /// The bytes to save, in the form that was read.
    pub fn encode(&self) -> Vec<u8> {
        let mut saved = Vec::with_capacity(self.content.len());
        if self.byte_order_mark {
            self.encode_into(&mut saved, "\u{feff}");
        }
        let mut start = 0;
        for (range, bytes) in self.undecoded_bytes() {
            self.encode_into(&mut saved, &self.content[start..range.start]);
            saved.extend_from_slice(bytes);
            start = range.end;
        }
        self.encode_into(&mut saved, &self.content[start..]);
        saved
    }

    /// encoding_rs has no encoder for UTF-16.
    fn encode_into(&self, saved: &mut Vec<u8>, text: &str) {
        if self.encoding == UTF_8 {
            saved.extend_from_slice(text.as_bytes());
        } else if self.encoding == UTF_16LE {
            saved.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else {
            saved.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        }
    }

    /// The content, without a byte-order mark. Every offset in this crate counts its bytes.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Names the first bytes that did not decode, if there are any.
    pub fn undecoded(&self) -> Option<Diagnostic> {
        let (range, bytes) = self.undecoded_bytes().next()?;
        let shown: Vec<_> = bytes.iter().map(|byte| format!("0x{byte:02X}")).collect();
        let cause = format!(
            "this line holds bytes that are not {} ({})",
            self.encoding.name(),
            shown.join(" ")
        );
        Some(Diagnostic::new(cause).at(&self.content, range.start).with_hint("save it as UTF-8"))
    }

    /// Each U+FFFD that stands for bytes that did not decode, with those bytes.
    fn undecoded_bytes(&self) -> impl Iterator<Item = (Range<usize>, &[u8])> {
        let places = self.content.match_indices(REPLACEMENT_CHARACTER);
        self.originals.iter().zip(places).filter_map(|(original, (at, found))| match original {
            Original::Itself => None,
            Original::Undecoded { bytes, length } => {
                Some((at..at + found.len(), &bytes[..usize::from(*length)]))
            }
        })
    }

    pub(crate) fn is_utf16(&self) -> bool {
        self.encoding != UTF_8
    }

    /// The line end of the first line, for lines that are added.
    fn newline(&self) -> &'static str {
        match self.content.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    /// Replaces a byte range. Each `\n` in `with` becomes this text's own line end.
    ///
    /// Bytes in the range that did not decode pass, in order, to the U+FFFD characters of `with`.
    /// So an edit that writes a line out again keeps them.
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        let with = match self.newline() {
            "\n" => with.to_owned(),
            end => with.replace(end, "\n").replace('\n', end),
        };
        if !self.originals.is_empty() {
            let first = replacements_in(&self.content[..range.start]);
            let replaced = first..first + replacements_in(&self.content[range.clone()]);
            let mut kept = self.originals[replaced.clone()].to_vec();
            kept.resize(replacements_in(&with), Original::Itself);
            self.originals.splice(replaced, kept);
        }
        self.content.replace_range(range, &with);
    }

    /// The lines in a byte range, each without its line end and with its own bytes that are not
    /// UTF-8. So two of them are equal only if those bytes are too.
    pub fn lines_in(&self, range: Range<usize>) -> Vec<Self> {
        let known = if self.is_utf16() { &[] } else { self.originals.as_slice() };
        let mut originals = known.iter().skip(replacements_in(&self.content[..range.start]));
        let mut found = Vec::new();
        for line in lines(&self.content[range]) {
            let mut text = Self::from(line.text);
            text.originals.extend(originals.by_ref().take(replacements_in(line.text)));
            if text.originals.iter().all(|original| *original == Original::Itself) {
                text.originals.clear();
            }
            found.push(text);
        }
        found
    }

    /// Replaces a byte range by whole lines from [`Text::lines_in`], which may be another text's.
    /// Their bytes that are not UTF-8 come along, unless this text is UTF-16 and cannot hold them.
    pub fn replace_lines(&mut self, range: Range<usize>, with: &[Self]) {
        let before = &self.content[..range.start];
        let is_mid_line = !before.is_empty() && !before.ends_with('\n');
        let mut joined = String::from(if is_mid_line && !with.is_empty() { "\n" } else { "" });
        let (first, mut brought) = (replacements_in(before), Vec::new());
        for line in with {
            joined.extend([line.as_str(), "\n"]);
            let known = line.originals.iter().copied().filter(|_| !self.is_utf16());
            brought
                .extend(known.chain(repeat(Original::Itself)).take(replacements_in(line.as_str())));
        }
        self.replace(range, &joined);
        if !brought.is_empty() {
            self.originals.resize(replacements_in(&self.content), Original::Itself);
            self.originals[first..first + brought.len()].copy_from_slice(&brought);
        }
    }
}

fn replacements_in(text: &str) -> usize {
    text.matches(REPLACEMENT_CHARACTER).count()
}

impl Default for Text {
    fn default() -> Self {
        Self::from(String::new())
    }
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Self { content, encoding: UTF_8, byte_order_mark: false, originals: Vec::new() }
    }
}

impl From<&str> for Text {
    fn from(content: &str) -> Self {
        Self::from(content.to_owned())
    }
}

/// One line of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The line without its line end.
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: usize,
    /// The offset just after its line end.
    pub next: usize,
}

impl Line<'_> {
    /// The offset just before its line end.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Splits at LF and CRLF, and keeps each line's place.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    text.split_inclusive('\n').scan(0, |offset, whole| {
        let start = std::mem::replace(offset, *offset + whole.len());
        Some(Line { text: whole.trim_end_matches(['\n', '\r']), start, next: *offset })
    })
}
