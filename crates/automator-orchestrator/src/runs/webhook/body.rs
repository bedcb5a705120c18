//! Fits a notice to the service that shows it: within its size, and with the text as text.

use automator_text::shortened;
use serde_json::{Value, json};

/// Discord takes 2,000 characters and ntfy 4,096 bytes. So many bytes are within both.
const MOST_BYTES: usize = 1990;
const CUT: &str = "…\n(story-automator report has the rest)";
/// After an `@`, these words call a whole channel in Discord, Slack or Mattermost.
const CROWDS: [&str; 4] = ["everyone", "here", "channel", "all"];
const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// How a service reads `text`.
#[derive(Clone, Copy, PartialEq)]
enum Markup {
    /// Slack's, which most receivers of a `text` field follow. `<…>` is a link or a ping.
    Slack,
    /// Slack's, and then markdown.
    Discord,
    /// ntfy fills a template with the text as it is.
    Plain,
}

impl Markup {
    /// These services can run on any host, so only the rest of the URL tells them apart.
    fn of(url: &str) -> Self {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        if query.split('&').any(|pair| pair.starts_with("tpl=") || pair.starts_with("template=")) {
            Self::Plain
        } else if path.contains("/api/") && path.contains("/webhooks/") {
            Self::Discord
        } else {
            Self::Slack
        }
    }

    /// What to send for the character `c`, which `rest` follows.
    fn escaped(self, c: char, rest: &str) -> String {
        let is_next = |word: &&str| {
            rest.get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word))
        };
        match c {
            _ if self == Self::Plain => c.into(),
            '&' => "&amp;".to_owned(),
            '<' => "&lt;".to_owned(),
            '>' => "&gt;".to_owned(),
            '@' if CROWDS.iter().any(is_next) => format!("@{ZERO_WIDTH_SPACE}"),
            '\\' | '*' | '_' | '~' | '|' | '`' | '[' if self == Self::Discord => format!("\\{c}"),
            _ => c.into(),
        }
    }

    /// An escape counts towards the size, and is never cut in two.
    fn fitted(self, text: &str) -> String {
        let (mut whole, mut cut_at) = (String::new(), 0);
        for (at, c) in text.char_indices() {
            whole += &self.escaped(c, &text[at + c.len_utf8()..]);
            match whole.len() {
                size if size > MOST_BYTES => return format!("{}{CUT}", &whole[..cut_at]),
                size if size + CUT.len() <= MOST_BYTES => cut_at = size,
                _ => {}
            }
        }
        whole
    }
}

/// What is posted to `url` for this notice.
pub(crate) fn body(url: &str, notice: &Value) -> String {
    let (markup, mut body) = (Markup::of(url), notice.clone());
    // A service also limits the whole post, and `reason` may hold all that a hook printed.
    let fields = body.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
    for field in fields {
        if let Value::String(words) = field {
            *words = shortened(words, MOST_BYTES);
        }
    }
    body["text"] = markup.fitted(notice["text"].as_str().unwrap_or_default()).into();
    match markup {
        Markup::Slack => (body["mrkdwn"], body["unfurl_links"]) = (false.into(), false.into()),
        Markup::Discord => body["allowed_mentions"] = json!({"parse": []}),
        Markup::Plain => {}
    }
    format!("{body}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLACK: &str = "https://chat.example/services/T/B/x";
    const DISCORD: &str = "https://chat.example/api/webhooks/1/x/slack";
    const NTFY: &str = "https://push.example/night?tpl=yes&m={{.text}}";

    fn posted(url: &str, text: &str) -> Value {
        serde_json::from_str(&body(url, &json!({"text": text, "reason": text}))).unwrap()
    }

    #[test]
    fn text_pings_nobody_and_links_nowhere() {
        let text = "<!channel> @Everyone [a](b) & a@b.c";
        for (url, wanted) in [
            (SLACK, "&lt;!channel&gt; @\u{200b}Everyone [a](b) &amp; a@b.c"),
            (DISCORD, "&lt;!channel&gt; @\u{200b}Everyone \\[a](b) &amp; a@b.c"),
            (NTFY, text),
        ] {
            let body = posted(url, text);
            assert_eq!((&body["text"], &body["reason"]), (&wanted.into(), &text.into()));
        }
    }

    #[test]
    fn long_text_is_cut_between_whole_characters_and_escapes() {
        for (piece, sent) in [("x", "x"), ("<", "&lt;"), ("🙂", "🙂")] {
            let body = posted(DISCORD, &piece.repeat(50_000));
            let text = body["text"].as_str().unwrap();
            assert!((1900..2000).contains(&text.len()) && body.to_string().len() < 16_000);
            assert_eq!(text.trim_start_matches(sent), CUT);
        }
        let full = "x".repeat(MOST_BYTES);
        assert_eq!(posted(SLACK, &full)["text"], full);
    }
}
