//! A story's three spellings: `1.2`, `1-2` and `1-2-pay-by-card`.

use automator_truth::bmad::StoryId;

/// The parts of any spelling.
pub(crate) struct Name<'a> {
    pub epic: &'a str,
    pub number: &'a str,
    pub has_slug: bool,
}

impl<'a> Name<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let starts_number = |at: &usize| text[at + 1..].starts_with(|it: char| it.is_ascii_digit());
        let at = text.match_indices(['.', '-']).map(|(at, _)| at).find(starts_number)?;
        let rest = &text[at + 1..];
        let (numbers, slug) = rest.split_once('-').unwrap_or((rest, ""));
        // `3.5.1` is a story of the epic `3.5`.
        let number = numbers.rsplit('.').next().filter(|number| !number.is_empty())?;
        let epic = &text[..at + numbers.len() - number.len()];
        let is_name =
            |part: &str| part.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
        (!epic.is_empty() && epic != "epic" && is_name(epic) && is_name(number)).then_some(Self {
            epic,
            number,
            has_slug: !slug.is_empty(),
        })
    }

    pub fn id(&self) -> String {
        format!("{}.{}", self.epic, self.number)
    }

    pub fn prefix(&self) -> String {
        self.id().replace('.', "-")
    }
}

pub(super) fn is_in(epic: &str, story: &str) -> bool {
    Name::parse(story).is_some_and(|name| name.epic.eq_ignore_ascii_case(epic))
}

/// Orders the stories of one epic, whatever the epic is called.
pub(super) fn place(story: &str) -> Option<StoryId> {
    StoryId::parse(&format!("1.{}", Name::parse(story)?.number))
}
