//! The text of a pull request: what people wrote at its top, then a report for each run that has
//! landed on its branch, the latest first.

/// GitHub takes 65,536 characters. Bytes are counted, which are never fewer.
const LONGEST: usize = 65_000;
/// Starts each run's part, and is followed by the run's name.
const MARK: &str = "<!-- story-automator run: ";
const CUT: &str = "\nThe rest does not fit here; `story-automator report` shows all of it.\n";

/// The `earlier` text with this run's report in place of its last one. The oldest reports give way
/// first, and then the end of this one.
pub(super) fn body_with(earlier: &str, run: &str, report: &str) -> String {
    let (mut parts, own) = (earlier.split(MARK), format!("{run} -->"));
    let top = parts.next().unwrap_or_default().trim();
    let mut body = top[..top.floor_char_boundary(LONGEST / 2)].to_owned();
    body += &format!("{}{MARK}{own}\n", if top.is_empty() { "" } else { "\n\n" });
    body += &fitted(&report.replace(MARK, ""), LONGEST - body.len());
    for part in parts.filter(|part| !part.starts_with(&own)) {
        let part = format!("\n{MARK}{}\n", part.trim_end());
        if body.len() + part.len() > LONGEST {
            break;
        }
        body += &part;
    }
    body
}

/// As many whole lines as fit, with no code block left open and nobody mentioned.
fn fitted(report: &str, room: usize) -> String {
    let (mut text, mut open_fence) = (String::new(), None::<&str>);
    for line in report.lines() {
        let fence = &line[..line.len() - line.trim_start_matches('`').len()];
        let next_fence = match open_fence {
            Some(open) => (line != open).then_some(open),
            None => (fence.len() >= 3).then_some(fence),
        };
        let line = if open_fence.is_some() { line.to_owned() } else { without_mentions(line) };
        if text.len() + line.len() + next_fence.map_or(0, str::len) + CUT.len() + 2 > room {
            text.extend(open_fence.map(|fence| format!("{fence}\n")));
            return text + CUT;
        }
        text += &line;
        text.push('\n');
        open_fence = next_fence;
    }
    text
}

/// GitHub notifies whoever is named after an `@`, unless something stands between the two.
fn without_mentions(line: &str) -> String {
    let (mut safe, mut before, mut is_code) = (String::new(), ' ', false);
    for next in line.chars() {
        is_code ^= next == '`' && before != '\\';
        safe.push(next);
        if next == '@' && !is_code && !before.is_alphanumeric() {
            safe.push('\u{2060}');
        }
        before = next;
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_replaces_its_own_report_and_keeps_the_rest() {
        let first = format!("Please read this.\n{}", body_with("", "monday", "One done"));
        let second = body_with(&body_with(&first, "tuesday", "Paused"), "tuesday", "Two done");
        let lines: Vec<_> =
            second.lines().filter(|it| !it.is_empty() && !it.contains(MARK)).collect();
        assert_eq!(lines, ["Please read this.", "Two done", "One done"]);
    }

    #[test]
    fn a_long_report_is_cut_and_its_code_block_closed() {
        let report = format!("# Night\n````text\n{}````\n", "```\nß\n".repeat(LONGEST));
        let body =
            body_with(&body_with("", "monday", &"One done\n".repeat(20)), "tuesday", &report);
        assert!(body.len() <= LONGEST && body.ends_with(&format!("\n````\n{CUT}")));
    }

    #[test]
    fn agents_words_notify_nobody() {
        let body = fitted("Ask @sam, or a@b.example\n`npm i @shop/cart`\n```\n@sam\n```", LONGEST);
        assert_eq!(body, "Ask @\u{2060}sam, or a@b.example\n`npm i @shop/cart`\n```\n@sam\n```\n");
    }
}
