//! Buffers that stay small whatever is put in.

use automator_text::printable;

const TAIL_BYTES: usize = 64 << 10;

/// The end of a text.
#[derive(Debug, Default)]
pub(super) struct Tail(Vec<u8>);

impl Tail {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(last(bytes));
        if self.0.len() > 2 * TAIL_BYTES {
            self.0.drain(..self.0.len() - TAIL_BYTES);
        }
    }

    pub(super) fn set(&mut self, text: &str) {
        self.0.clear();
        self.push(text.as_bytes());
    }

    pub(super) fn text(&self) -> String {
        printable(&String::from_utf8_lossy(last(&self.0))).trim().to_owned()
    }
}

fn last(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(TAIL_BYTES)..]
}

/// Holds back the line that is not finished yet.
#[derive(Debug, Default)]
pub(super) struct Lines {
    open: Vec<u8>,
    cut: bool,
}

impl Lines {
    /// Gives the lines that `bytes` completes. No more than `limit` bytes are ever held back.
    pub(super) fn push(&mut self, bytes: &[u8], limit: usize) -> Vec<u8> {
        let is_end = |byte: &u8| *byte == b'\n';
        let ends = bytes
            .iter()
            .position(is_end)
            .map(|first| (first, bytes.iter().rposition(is_end).unwrap_or(first)));
        let Some((first, last)) = ends else {
            self.hold(bytes, limit);
            return Vec::new();
        };
        self.hold(&bytes[..first], limit);
        let mut whole = std::mem::take(&mut self.open);
        if std::mem::take(&mut self.cut) {
            whole.extend_from_slice("…".as_bytes());
        }
        whole.extend_from_slice(&bytes[first..=last]);
        self.hold(&bytes[last + 1..], limit);
        whole
    }

    fn hold(&mut self, bytes: &[u8], limit: usize) {
        let room = limit.saturating_sub(self.open.len());
        self.cut |= bytes.len() > room;
        self.open.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    pub(super) fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub(super) fn is_cut(&self) -> bool {
        self.cut
    }
}
