use std::ops::Range;

/// Bytes that are not UTF-8 are held as this private character plus their value, and written back.
const STRAY_BYTE_BASE: u32 = 0x10_FE00;

/// The text of a file, with the form that it was saved in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    content: String,
    encoding: Encoding,
    byte_order_mark: bool,
    /// The offsets of the line ends that are a lone CR. The content holds LF in their place.
    lone_returns: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf16Little,
    Utf16Big,
}

impl Text {
    /// Reads UTF-8 or UTF-16, with or without a byte-order mark. It never fails, and
    /// [`Text::encode`] gives the same bytes back.
    pub fn decode(bytes: &[u8]) -> Self {
        let (encoding, mark) = match bytes {
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
            [0xFF, 0xFE, ..] => (Encoding::Utf16Little, 2),
            [0xFE, 0xFF, ..] => (Encoding::Utf16Big, 2),
            [1..=127, 0, 1..=127, 0, ..] => (Encoding::Utf16Little, 0),
            [0, 1..=127, 0, 1..=127, ..] => (Encoding::Utf16Big, 0),
            _ => (Encoding::Utf8, 0),
        };
        let content = match encoding {
            Encoding::Utf8 => Some(from_utf8(&bytes[mark..])),
            Encoding::Utf16Little => from_utf16(&bytes[mark..], u16::from_le_bytes),
            Encoding::Utf16Big => from_utf16(&bytes[mark..], u16::from_be_bytes),
        };
        let Some(content) = content else { return Self::from(from_utf8(bytes)) };
        let lone_returns = lone_returns(&content);
        let content = with_each_replaced(&content, &lone_returns, '\n').unwrap_or(content);
        Self { content, encoding, byte_order_mark: mark > 0, lone_returns }
    }

    /// The bytes to save, in the form that was read.
    pub fn encode(&self) -> Vec<u8> {
        let mark = self.byte_order_mark.then_some(0xFEFF);
        let restored = self.with_lone_returns();
        let content = restored.as_ref().unwrap_or(&self.content);
        let units = || mark.into_iter().chain(content.encode_utf16());
        match self.encoding {
            Encoding::Utf16Little => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => units().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf8 => to_utf8(content, self.byte_order_mark),
        }
    }

    /// The content with its lone CRs back. One that an edit would turn into text, or into half of
    /// a CRLF, stays an LF, so that the saved file has the same lines.
    fn with_lone_returns(&self) -> Option<String> {
        let mut wanted = self.lone_returns.clone();
        for _ in 0..2 {
            let restored = with_each_replaced(&self.content, &wanted, '\r')?;
            let read_back = lone_returns(&restored);
            if read_back == wanted {
                return Some(restored);
            }
            wanted.retain(|at| read_back.binary_search(at).is_ok());
        }
        None
    }

    /// The content, without a byte-order mark. Every offset in this crate counts its bytes.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The line end of the first line, for lines that are added.
    fn newline(&self) -> &'static str {
        match self.content.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            _ => "\n",
        }
    }

    /// Replaces a byte range. Each `\n` in `with` becomes this text's own line end.
    pub fn replace(&mut self, range: Range<usize>, with: &str) {
        let with = match self.newline() {
            "\n" => with.to_owned(),
            end => with.replace(end, "\n").replace('\n', end),
        };
        self.move_lone_returns(&range, &with);
        self.content.replace_range(range, &with);
    }

    fn move_lone_returns(&mut self, range: &Range<usize>, with: &str) {
        let Some(&first) = self.lone_returns.first() else { return };
        let is_usual = self.content.find('\n') == Some(first);
        let added = with.match_indices('\n').filter(|_| is_usual).map(|(at, _)| range.start + at);
        let before = self.lone_returns.iter().copied().filter(|at| *at < range.start);
        let after = self.lone_returns.iter().filter(|at| **at >= range.end);
        let after = after.map(|at| at - range.len() + with.len());
        self.lone_returns = before.chain(added).chain(after).collect();
    }
}

/// Where a CR alone ends a line. Among lines that end otherwise, one between a space and a small
/// letter is text: PowerShell leaves it in place of the start of a word such as `` `review` ``.
fn lone_returns(text: &str) -> Vec<usize> {
    let mut found = Vec::new();
    // A run of them before LF is one line end that was converted twice.
    let mut next_end = usize::MAX;
    for (at, _) in text.rmatch_indices('\r') {
        if at + 1 == next_end || text[at + 1..].starts_with('\n') {
            next_end = at;
        } else {
            found.push(at);
        }
    }
    if !found.is_empty() && found.len() <= text.matches('\n').count() {
        let around = |at: usize| text.as_bytes().get(at.saturating_sub(1)..at + 2);
        found.retain(|at| !matches!(around(*at), Some([b' ', _, b'a'..=b'z'])));
    }
    found.reverse();
    found
}

/// `text` with another byte at each of these offsets, if there are any.
fn with_each_replaced(text: &str, offsets: &[usize], with: char) -> Option<String> {
    offsets.first()?;
    let (mut replaced, mut from) = (String::with_capacity(text.len()), 0);
    for &at in offsets {
        replaced.push_str(&text[from..at]);
        replaced.push(with);
        from = at + 1;
    }
    Some(replaced + &text[from..])
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Self { content, ..Self::default() }
    }
}

impl From<&str> for Text {
    fn from(content: &str) -> Self {
        Self::from(content.to_owned())
    }
}

fn stray(byte: u8) -> char {
    char::from_u32(STRAY_BYTE_BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub(crate) fn stray_byte(held: char) -> Option<u8> {
    u8::try_from(u32::from(held).checked_sub(STRAY_BYTE_BASE)?).ok().filter(|byte| *byte >= 0x80)
}

/// Every character of the private block starts with this byte, so most texts need no second look.
fn may_hold_strays(text: &str) -> bool {
    text.as_bytes().contains(&0xF4)
}

fn from_utf8(bytes: &[u8]) -> String {
    if let Some(valid) = str::from_utf8(bytes).ok().filter(|valid| !may_hold_strays(valid)) {
        return valid.to_owned();
    }
    let mut content = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for next in chunk.valid().chars() {
            match stray_byte(next) {
                // A real use of the private block is held byte by byte, so that it comes back too.
                Some(_) => content.extend(next.to_string().bytes().map(stray)),
                None => content.push(next),
            }
        }
        content.extend(chunk.invalid().iter().copied().map(stray));
    }
    content
}

fn to_utf8(content: &str, byte_order_mark: bool) -> Vec<u8> {
    let mut bytes = if byte_order_mark { vec![0xEF, 0xBB, 0xBF] } else { Vec::new() };
    if !may_hold_strays(content) {
        bytes.extend_from_slice(content.as_bytes());
        return bytes;
    }
    for next in content.chars() {
        match stray_byte(next) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(next.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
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
