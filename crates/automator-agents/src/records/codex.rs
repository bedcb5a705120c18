//! Codex writes each thread, a subagent's too, to `sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};

use automator_core::{Fault, Usage};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde_json::Value;

use crate::Recorded;
use crate::stream::facts::{PAID_USE, tokens_with_cache};

/// A step takes hours at most, and another process may be in a zone that is a day ahead.
const DAYS: usize = 3;
const ID_LENGTH: usize = 36;

#[derive(Debug)]
pub(super) struct Rollouts {
    sessions: Utf8PathBuf,
    threads: BTreeMap<String, Thread>,
}

#[derive(Debug, Default)]
struct Thread {
    /// The bytes that were read.
    offset: u64,
    /// From its first line.
    kinship: Option<Kinship>,
    usage: Usage,
    paid_past: Option<Fault>,
}

#[derive(Debug)]
struct Kinship {
    parent: Option<String>,
}

impl Rollouts {
    pub(super) fn new(sessions: Utf8PathBuf) -> Self {
        Self { sessions, threads: BTreeMap::new() }
    }

    pub(super) fn look(&mut self, conversation: &str) -> Recorded {
        let (mut recorded, mut family) = (Recorded::default(), vec![conversation.to_owned()]);
        // An id starts with its time, so a thread sorts after the one that started it.
        for (id, file) in self.recent_files().split_off(conversation) {
            let (is_own, thread) =
                (id == conversation, self.threads.entry(id.clone()).or_default());
            let is_ours = |kinship: &Kinship| {
                is_own || kinship.parent.as_ref().is_some_and(|parent| family.contains(parent))
            };
            // What cannot be read now is read at the next look.
            let _ = thread.read_on(&file, is_ours);
            if thread.kinship.as_ref().is_some_and(is_ours) {
                *(if is_own { &mut recorded.own } else { &mut recorded.subagents }) += thread.usage;
                recorded.paid_past = recorded.paid_past.or_else(|| thread.paid_past.clone());
                family.push(id);
            }
        }
        recorded
    }

    /// By their threads' ids.
    fn recent_files(&self) -> BTreeMap<String, Utf8PathBuf> {
        let newest_first =
            |folder: &Utf8Path| automator_fs::list(folder).unwrap_or_default().into_iter().rev();
        let months = newest_first(&self.sessions).flat_map(|year| newest_first(&year));
        let days = months.flat_map(|month| newest_first(&month)).take(DAYS);
        let with_id = |file: Utf8PathBuf| {
            let stem = file.file_name()?.strip_suffix(".jsonl")?;
            let id = stem.get(stem.len().checked_sub(ID_LENGTH)?..)?.to_owned();
            Some((id, file))
        };
        days.flat_map(|day| newest_first(&day)).filter_map(with_id).collect()
    }
}

impl Thread {
    /// Of another conversation's thread, only the first line is read.
    fn read_on(&mut self, file: &Utf8Path, is_ours: impl Fn(&Kinship) -> bool) -> io::Result<()> {
        let (mut reader, mut line) = (BufReader::new(File::open(file)?), Vec::new());
        reader.seek(SeekFrom::Start(self.offset))?;
        while self.kinship.as_ref().is_none_or(&is_ours) {
            line.clear();
            reader.read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                break;
            }
            self.offset += line.len() as u64;
            self.take(&serde_json::from_slice(&line).unwrap_or_default());
        }
        Ok(())
    }

    fn take(&mut self, entry: &Value) {
        let payload = &entry["payload"];
        self.kinship.get_or_insert_with(|| {
            let parent = &payload["source"]["subagent"]["thread_spawn"]["parent_thread_id"];
            let parent = payload["parent_thread_id"].as_str().or(parent.as_str());
            Kinship { parent: parent.map(str::to_owned) }
        });
        // The first comes with each response. The second, which is all that older releases write,
        // comes once the response's tools have ended.
        for total in [&payload["thread_token_usage"], &payload["info"]["total_token_usage"]] {
            let (input, cached) = (&total["input_tokens"], &total["cached_input_tokens"]);
            let usage = tokens_with_cache(input, cached, &total["output_tokens"]);
            if usage.tokens() > self.usage.tokens() {
                self.usage = usage;
            }
        }
        if self.paid_past.is_none() {
            self.paid_past = paid_past(&payload["rate_limits"]);
        }
    }
}

/// Once a window of the plan is used up, an account that has bought credits goes on with those.
fn paid_past(limits: &Value) -> Option<Fault> {
    let credits = &limits["credits"];
    if credits["has_credits"] != true || credits["unlimited"] == true {
        return None;
    }
    let is_full = |window: &&Value| window["used_percent"].as_f64().is_some_and(|it| it >= 100.0);
    let full = [&limits["primary"], &limits["secondary"]].into_iter().filter(is_full);
    let reset = full.map(|window| window["resets_at"].as_i64()).max()?;
    let resets_at = reset.and_then(|second| Timestamp::from_second(second).ok());
    Some(Fault::Timed { reason: PAID_USE.to_owned(), resets_at })
}
