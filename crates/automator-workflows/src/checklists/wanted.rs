//! What sort of change a group's boxes ask for. Lists often hold a group that only runs the tests,
//! or only writes the tool's own documents, and neither could ever show a change to the code.

use std::sync::LazyLock;

use regex::Regex;

static ONLY_CHECKS: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"^[\W\d]*(?:T\d+\w?\b)?(?:\W*\[\w+\])*[^\w`]*";
    let verb = r"(?:re-?run|run|verify|confirm|ensure|make sure|check)(?: that)?";
    let filler =
        r"(?:(?:all|the|full|whole|entire|existing|complete|unit|integration|project)\s+)*";
    let object = r"(?:`[^`]+`|tests\b|test suite|lint|build\b|type.?check|quickstart)";
    let checkpoint = r"(?:final )?checkpoint\W*(?:$|[-–—:(])";
    Regex::new(&format!(
        r"(?i){number}(?:{checkpoint}|{verb}\s+{filler}{object}|`?openspec validate)"
    ))
    .expect("a valid pattern")
});
/// A command is a check only if it says so, since others generate code.
static OTHER_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^[^`]*\b(?:run|verify|confirm|ensure|check)(?: that)? `([^`]+)`")
        .expect("a valid pattern")
});
static BETWEEN_CLAUSES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:[,;:.&+–—]|\s-|\b(?:and|then|also))\s+").expect("a valid pattern")
});
/// A clause after a check may still ask for work, as in "Run the tests and add refunds".
static WORK: LazyLock<Regex> = LazyLock::new(|| {
    let verb = "add|adjust|bump|change|clean up|convert|correct|create|delete|document|drop|enable\
        |expose|extend|extract|finish|fix|generate|handle|implement|improve|introduce|migrate|move\
        |port|refactor|remove|rename|repair|replace|resolve|rewrite|set up|support|switch|update\
        |upgrade|wire|write";
    Regex::new(&format!(r"(?i)^(?:{verb})\s+\S")).expect("a valid pattern")
});
/// Such a clause may find nothing to do, as in "and fix any failures".
static ONLY_IF_NEEDED: LazyLock<Regex> = LazyLock::new(|| {
    let filler = r"(?:(?:all|the|new|remaining|lint|type|test|build)\s+)*";
    let findings = r"(?:errors|failures|findings|issues|problems|regressions|warnings|failing)\b";
    let condition = r"\bif\b|\b(?:as|where|when) (?:needed|necessary)";
    Regex::new(&format!(r"(?i)^\w+\s+(?:any|what|{filler}{findings})|{condition}"))
        .expect("a valid pattern")
});
/// A document that is only cited, as in "Add the cart per design.md", is not to be edited.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"per|see|from|following|according to|(?:defined|described|specified) in";
    Regex::new(&format!(r"(?i)\b(?:{words})\s+(?:the\s+)?\S+")).expect("a valid pattern")
});
static ONLY_DOCUMENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\bdelta\b|openspec/|\.kiro/|\b(?:spec|design|proposal|research|quickstart|data-model|requirements)\.md\b")
        .expect("a valid pattern")
});

/// The least that must change for a group to be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wanted {
    /// Nothing: the checks and the audit are its proof.
    Checks,
    /// The tool's own documents will do.
    Documents,
    /// A file outside the tool's folders.
    Code,
}

impl Wanted {
    pub fn by<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        labels.into_iter().map(Self::by_one).max().unwrap_or(Self::Code)
    }

    fn by_one(label: &str) -> Self {
        let is_check = |command: &str| {
            ["test", "lint", "check", "validate", "clippy", "vet"]
                .iter()
                .any(|it| command.contains(it))
        };
        let command = OTHER_COMMAND.captures(label);
        if ONLY_CHECKS.is_match(label) && command.is_none_or(|found| is_check(&found[1])) {
            Self::after_checks(label)
        } else {
            Self::by_work(label)
        }
    }

    /// What the clauses after a check ask for.
    fn after_checks(label: &str) -> Self {
        let is_work = |clause: &&str| WORK.is_match(clause) && !ONLY_IF_NEEDED.is_match(clause);
        let work = BETWEEN_CLAUSES.split(label).filter(is_work);
        work.map(Self::by_work).max().unwrap_or(Self::Checks)
    }

    fn by_work(words: &str) -> Self {
        let is_about_documents = ONLY_DOCUMENTS.is_match(&CITATION.replace_all(words, ""));
        if is_about_documents { Self::Documents } else { Self::Code }
    }
}

#[cfg(test)]
mod tests {
    use super::Wanted::{self, Checks, Code, Documents};

    #[test]
    fn only_plain_words_excuse_a_group_from_changing_code() {
        for (label, wanted) in [
            ("4. Checkpoint - Ensure all tests pass", Checks),
            ("9. Final checkpoint", Checks),
            ("T031 [P] [US2] Run the full test suite", Checks),
            ("3.2 Run `openspec validate add-cart --strict`", Checks),
            ("Verify that all existing tests pass", Checks),
            ("1.1 Update the `cart` delta spec", Documents),
            ("Run `prisma migrate dev`", Code),
            ("Verify the signature of each webhook", Code),
            ("Ensure `total` rounds half up", Code),
            ("Checkpoint the model after each epoch", Code),
            ("Add tests, and run the tests", Code),
            ("Run the tests and fix the rounding bug", Code),
            ("Run `npm test`, then add refunds", Code),
            ("Run the tests and fix the rounding errors", Code),
            ("Checkpoint: implement the cart", Code),
            ("Run the tests. Fix any failures and remove the old API", Code),
            ("Run the tests and update design.md", Documents),
            ("Run the tests and fix any failures", Checks),
            ("Run lint and fix all new warnings", Checks),
            ("Run the tests, and update snapshots if needed", Checks),
            ("Run tests for the cart and checkout", Checks),
            ("Ensure all tests pass, ask the user if questions arise", Checks),
            ("Add the cart per design.md", Code),
            ("Add totals (see `specs/cart/data-model.md`)", Code),
            ("Update design.md as described in proposal.md", Documents),
        ] {
            assert_eq!(Wanted::by([label]), wanted, "{label}");
        }
        assert_eq!(Wanted::by(["Run the tests", "Add a cart"]), Code);
    }
}
