//! Sends what the agent prints to the logs, the reader and the pane.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use automator_agents::{Channel, Reader};
use automator_text::one_line;

use crate::Launch;
use crate::folder::Folder;
use crate::log::{Log, READABLE, STDERR, STDOUT, TAIL_BYTES, Writer};

/// How many pieces of text may wait for the pane before more are dropped.
const PANE_BACKLOG: usize = 32;

pub(super) struct Output {
    pub reader: Reader,
    stdout: Writer,
    stderr: Writer,
    readable: Writer,
    /// The end of the readable log. It is kept here too, because a full disk costs the log.
    tail: String,
    pane: Option<SyncSender<String>>,
}

fn heading(launch: &Launch) -> String {
    match one_line(&launch.title) {
        title if title.is_empty() => title,
        title => format!("== {title}\n"),
    }
}

impl Output {
    pub fn new(folder: &Folder, launch: &Launch) -> Self {
        let [stdout, stderr, readable] =
            [STDOUT, STDERR, READABLE].map(|name| Writer::new(Log::new(folder, name)));
        let reader = Reader::new(launch.dialect);
        let mut output =
            Self { reader, stdout, stderr, readable, tail: String::new(), pane: open_pane() };
        output.show(heading(launch));
        output.tail.clear();
        output
    }

    /// Says whether the bytes were progress.
    pub fn take(&mut self, channel: Channel, bytes: &[u8]) -> bool {
        match channel {
            Channel::Stdout => self.stdout.append(bytes),
            Channel::Stderr => self.stderr.append(bytes),
        }
        let update = self.reader.feed(channel, bytes);
        self.show(update.text);
        update.progress
    }

    /// Shows the unfinished lines, and gives up the reader.
    pub fn take_reader(&mut self) -> Reader {
        let rest = self.reader.flush();
        self.show(rest);
        std::mem::take(&mut self.reader)
    }

    /// The last lines that were shown after the heading.
    pub fn tail(&self) -> &str {
        &self.tail
    }

    /// Shows a line of our own.
    pub fn note(&mut self, words: &str) {
        self.show(format!("== {}\n", one_line(words)));
    }

    fn show(&mut self, text: String) {
        self.readable.append(text.as_bytes());
        self.tail.push_str(&text);
        let excess = self.tail.len().saturating_sub(TAIL_BYTES);
        self.tail.drain(..self.tail.ceil_char_boundary(excess));
        if let Some(pane) = self.pane.as_ref().filter(|_| !text.is_empty()) {
            // A pane that is blocked or gone misses text, and holds up nobody.
            let _ = pane.try_send(text);
        }
    }
}

fn open_pane() -> Option<SyncSender<String>> {
    // A handle of our own, as a blocked write must not hold the lock of `io::stdout`.
    let terminal = io::stdout().as_fd().try_clone_to_owned().ok();
    let mut terminal = File::from(terminal.filter(IsTerminal::is_terminal)?);
    let (sender, texts) = sync_channel::<String>(PANE_BACKLOG);
    let copy = move || texts.iter().try_for_each(|text| terminal.write_all(text.as_bytes()));
    thread::Builder::new().spawn(copy).ok()?;
    Some(sender)
}
