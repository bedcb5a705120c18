use automator_core::{Fault, Usage};
use automator_text::{one_line, shortened};
use serde::{Deserialize, Serialize};

/// How an agent's process ended, as far as that bears on its report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// By itself, with this code.
    Code(i32),
    /// It was ended because it stayed after its final result.
    Lingered,
    /// It was ended at a deadline.
    Deadline,
    /// It was ended for any other reason, or nobody saw its end.
    Interrupted,
}

/// What an agent says of its own run. It is no proof of work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Report {
    /// It exited with 0, or only lingered, and its last result was a success.
    pub ended_well: bool,
    /// The last 64 KiB of its final message, or of a plain agent's stdout, safe to show.
    pub text: String,
    /// What it consumed.
    pub usage: Usage,
    /// Trouble that is not the item's own.
    pub fault: Option<Fault>,
    /// The CLI's words for a failure, whether or not that is a fault.
    pub error: Option<String>,
    /// The CLI stopped itself at the cost cap that it was given.
    pub over_budget: bool,
    /// The first tool calls that were denied.
    pub denials: Vec<String>,
    /// The CLI's id for the conversation.
    pub conversation: Option<String>,
    /// The question after `NEEDS_INPUT:`, if the text ends with one.
    pub question: Option<String>,
}

/// Finds a closing `NEEDS_INPUT:`. The rest of its paragraph and a list of choices belong to it.
pub(crate) fn question(text: &str) -> Option<String> {
    let (before, after) = text.rsplit_once("NEEDS_INPUT")?;
    let is_markup = |c: char| "*_`>#- \t".contains(c);
    let lead = before.rsplit('\n').next().unwrap_or_default().trim_end_matches(is_markup);
    if !lead.is_empty() && !lead.ends_with(['.', '!', '?']) {
        return None;
    }
    let after = after.trim_start_matches(['*', '`']).strip_prefix(':')?;
    let after = after.trim_start_matches('*').trim().trim_end_matches("```");
    let mut later = after.lines().map(str::trim).skip_while(|line| !line.is_empty());
    if !later.all(|line| line.is_empty() || is_list_item(line)) {
        return None;
    }
    let mut question = one_line(after.trim_end_matches('*'));
    if question.matches('`').count() % 2 == 1 && question.ends_with('`') {
        question.pop();
    }
    let plain = question.trim_end_matches('.').to_lowercase();
    let is_empty = ["", "none", "no", "n/a", "<question>"].contains(&plain.as_str());
    (!is_empty).then(|| shortened(&question, 2000))
}

fn is_list_item(line: &str) -> bool {
    let mark = line.split(' ').next().unwrap_or_default();
    matches!(mark, "-" | "*") || (mark.len() <= 3 && mark.ends_with(['.', ')']))
}
