//! Finds fenced code and HTML comments. The only module that knows pulldown-cmark.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// Margins, bullets and quote marks are read this far into a line, which bounds the nesting.
const MAX_MARGIN: usize = 128;

#[derive(Default)]
pub(super) struct Hidden {
    /// Ordered by their starts.
    pub ranges: Vec<Range<usize>>,
    /// The start of the first whose end is in doubt.
    pub stray: Option<usize>,
}

impl Hidden {
    /// Reads `text` from the offset `body` on.
    pub fn of(text: &str, body: usize) -> Self {
        let mut hidden = Self::default();
        if !["```", "~~~", "<!--"].iter().any(|mark| text.contains(mark)) {
            return hidden;
        }
        for (event, range) in Parser::new(&simplified(&text[body..])).into_offset_iter() {
            let range = body + range.start..body + range.end;
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    hidden.add(is_whole_fence(&text[range.clone()]), range);
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    for range in comments(text, range) {
                        hidden.add(is_whole_comment(&text[range.clone()]), range);
                    }
                }
                _ => {}
            }
        }
        hidden
    }

    fn add(&mut self, is_whole: bool, range: Range<usize>) {
        self.stray = self.stray.or((!is_whole).then_some(range.start));
        self.ranges.push(range);
    }
}

/// A text of the same length with the same fences and comments, which is quick to parse: it has
/// no emphasis, links or deep nesting, whose cost can be the square of their number.
fn simplified(text: &str) -> String {
    let mut simple = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let is_margin = |byte: &u8| b" \t>-+*_.)0123456789".contains(byte);
        let margin = content.bytes().take(MAX_MARGIN).take_while(is_margin).count();
        let filled = content.trim_end_matches([' ', '\t']).len();
        simple.extend(content[..filled].char_indices().map(|(at, next)| match next {
            _ if at < margin => next,
            _ if at == MAX_MARGIN && at == margin && next.is_ascii() => 'x',
            // To pulldown-cmark a lone CR ends a line, so a fence could open in the middle of ours.
            '*' | '_' | '[' | ']' | '\r' => 'x',
            _ => next,
        }));
        // It does not let a tab follow a closing fence, though CommonMark does.
        let padded = line.strip_suffix('\n').unwrap_or(line).len();
        simple.extend(std::iter::repeat_n(' ', padded - filled));
        simple.push_str(&line[padded..]);
    }
    simple
}

/// A stray fence is often closed by the end of the next real block, whose opener it then holds.
fn is_whole_fence(block: &str) -> bool {
    let mut lines = block.lines().map(|line| line.trim_matches([' ', '\t', '\r', '>']));
    let opener = lines.next().unwrap_or_default();
    let mark = if opener.starts_with('~') { '~' } else { '`' };
    let run = &opener[..opener.len() - opener.trim_start_matches(mark).len()];
    let closer = lines.next_back().filter(|last| last.starts_with(run));
    closer.is_some_and(|last| last.trim_start_matches(mark).is_empty())
        && !lines.any(|line| line.starts_with(run))
}

fn is_whole_comment(comment: &str) -> bool {
    comment.ends_with("-->") && comment.rfind("<!--") == Some(0)
}

fn comments(text: &str, mut html: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = html.start + text[html.clone()].find("<!--")?;
        html.start = text[start..html.end].find("-->").map_or(html.end, |end| start + end + 3);
        Some(start..html.start)
    })
}
