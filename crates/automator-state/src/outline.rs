//! Where the body's sections are. The markdown is parsed once; edits only move these offsets.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use automator_text::markdown::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Configuration,
    Progress,
    Log,
    Sessions,
    Decisions,
    Learnings,
}

impl Section {
    pub(crate) const ALL: [Self; 6] = [
        Self::Configuration,
        Self::Progress,
        Self::Log,
        Self::Sessions,
        Self::Decisions,
        Self::Learnings,
    ];

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Configuration => "Configuration",
            Self::Progress => "Story Progress",
            Self::Log => "Action Log",
            Self::Sessions => "Session References",
            Self::Decisions => "Pending Decisions",
            Self::Learnings => "Learnings & Recommendations",
        }
    }

    fn titled(title: &str) -> Option<Self> {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let title = letters(title);
        Self::ALL.into_iter().find(|section| letters(section.title()) == title)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// From each heading's start to the next heading's.
    pub sections: BTreeMap<Section, Range<usize>>,
    /// Frontmatter, fenced code and comments, in order.
    pub hidden: Vec<Range<usize>>,
    /// The old tool pasted the user's instructions into the body as they were.
    pub(crate) pasted_instructions: Option<Range<usize>>,
}

impl Outline {
    /// Neither `loose_keys`, which lack their delimiters, nor the pasted text is read as markdown.
    pub fn of(
        text: &str,
        loose_keys: Option<Range<usize>>,
        pasted_instructions: Option<Range<usize>>,
    ) -> Self {
        let mut masked = Cow::Borrowed(text);
        for range in loose_keys
            .into_iter()
            .chain(pasted_instructions.clone())
            .filter(|range| !range.is_empty())
        {
            let blanked = "x".repeat(range.len() - 1) + "\n";
            masked.to_mut().replace_range(range, &blanked);
        }
        let document = Document::parse(&masked);
        let mut outline = Self::default();
        for heading in document.headings().into_iter().filter(|heading| heading.level > 1) {
            if let Some(section) = Section::titled(heading.title) {
                // One of our headings ends the section before it, whatever their levels.
                for open in outline.sections.values_mut() {
                    open.end = open.end.min(heading.range.start);
                }
                outline.sections.entry(section).or_insert(heading.range.start..heading.section.end);
            }
        }
        let mut next = 0;
        let visible = document.lines().iter().map(|line| (line.start, line.next));
        for (start, end) in visible.chain([(text.len(), text.len())]) {
            outline.hidden.extend((next < start).then_some(next..start));
            next = end;
        }
        let pasted_instructions = pasted_instructions.filter(|range| !outline.hides(range.start));
        outline.hidden.extend(pasted_instructions.clone());
        outline.hidden.sort_by_key(|range| range.start);
        Self { pasted_instructions, ..outline }
    }

    /// Follows an edit that replaced `old` with text that ends at `new_end`.
    pub(crate) fn follow(&mut self, old: &Range<usize>, new_end: usize) {
        let moved =
            |offset: usize| if offset >= old.end { offset - old.end + new_end } else { offset };
        // Text inserted just after a hidden range is not part of it.
        let kept = |range: &Range<usize>| {
            let is_gone = old.start <= range.start && range.end <= old.end;
            let end =
                if range.end <= old.start { range.end } else { moved(range.end.max(old.end)) };
            (!is_gone).then(|| moved(range.start)..end)
        };
        for section in self.sections.values_mut() {
            *section = moved(section.start)..moved(section.end);
        }
        self.hidden = self.hidden.iter().filter_map(kept).collect();
        self.pasted_instructions = self.pasted_instructions.as_ref().and_then(kept);
    }

    pub fn hides(&self, offset: usize) -> bool {
        let after = self.hidden.partition_point(|range| range.start <= offset);
        self.hidden[..after].last().is_some_and(|range| range.contains(&offset))
    }
}
