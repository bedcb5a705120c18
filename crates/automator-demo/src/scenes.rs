//! What the scripted agent does for the sample's stories. It makes two mistakes: the tests catch
//! one, and a review the other. It also leaves one of each thing that a morning's report shows.

/// What the demo replies to the agent's question, in the user's place.
pub const ANSWER: &str = "Print the first one.";

/// One attempt's words and work.
pub(crate) struct Scene {
    /// A blank line ends its closing lines, since more is printed after them.
    pub words: &'static str,
    /// Each file's path and text.
    pub files: &'static [(&'static str, &'static str)],
    /// The box that a review adds to the story.
    pub finding: Option<&'static str>,
    /// The finding keeps the review from passing the story.
    pub blocks: bool,
}

const QUIET: Scene = Scene { words: "", files: &[], finding: None, blocks: false };

const TOTAL: Scene = Scene {
    words: "Adding up the second column.\n\
            SUMMARY: `total` prints the sum of all expenses.\n\
            ASSUMED: The total has no currency sign, since the file has none.\n",
    files: &[
        ("reports/total.awk", "NR > 1 { sum += $2 }\nEND { printf \"%.2f\\n\", sum }\n"),
        ("tests/total.txt", "60.00\n"),
    ],
    ..QUIET
};

const COUNT_WITH_THE_HEADER: Scene = Scene {
    words: "Counting the lines.\n\
            SUMMARY: `count` prints the number of expenses.\n",
    files: &[("reports/count.awk", "END { print NR }\n"), ("tests/count.txt", "4\n")],
    ..QUIET
};

const COUNT: Scene = Scene {
    words: "The test is right: the header was counted as an expense.\n\
            SUMMARY: The header does not count as one.\n",
    files: &[("reports/count.awk", "END { print NR - 1 }\n")],
    ..QUIET
};

const SMALL_FINDING: Scene = Scene {
    words: "The count meets the acceptance criteria.",
    finding: Some("[AI-Review][Medium] A blank line counts as an expense [reports/count.awk:1]"),
    ..QUIET
};

const LARGEST_AMOUNT: Scene = Scene {
    words: "Keeping the first of the largest amounts, and adding a tie to the sample data.\n\
            SUMMARY: `largest` prints the largest expense, and in a tie the first.\n\
            ASSUMED: The sample data may gain a row, to test the tie.\n",
    files: &[
        ("reports/largest.awk", "NR > 1 && $2 > most + 0 { most = $2 }\nEND { print most }\n"),
        ("tests/largest.txt", "30.00\n"),
        (
            "expenses.csv",
            "category,amount\nfood,12.50\ntravel,30.00\nfood,7.25\nbooks,10.25\nhotel,30.00\n",
        ),
        ("tests/total.txt", "90.00\n"),
        ("tests/count.txt", "5\n"),
    ],
    ..QUIET
};

const OBJECTION: Scene = Scene {
    words: "Comparing the code with the acceptance criteria.",
    finding: Some("Print the category too, as the story asks"),
    blocks: true,
    ..QUIET
};

const LARGEST: Scene = Scene {
    words: "Mending what the last review found.\n\
            SUMMARY: It prints the category too.\n",
    files: &[
        (
            "reports/largest.awk",
            "NR > 1 && $2 > most + 0 { most = $2; name = $1 }\nEND { print name, most }\n",
        ),
        ("tests/largest.txt", "travel 30.00\n"),
    ],
    ..QUIET
};

const AVERAGE: Scene = Scene {
    words: "Dividing the sum by the count.\n\
            SUMMARY: `average` prints the mean expense.\n",
    files: &[
        (
            "reports/average.awk",
            "NR > 1 { sum += $2 }\nEND { printf \"%.2f\\n\", sum / (NR - 1) }\n",
        ),
        ("tests/average.txt", "18.00\n"),
    ],
    ..QUIET
};

/// The scene for an attempt at a step of the story with this key.
pub(crate) fn scene(key: &str, step: &str, attempt: u32) -> Option<&'static Scene> {
    Some(match (key.get(..4)?, step, attempt) {
        ("1-1-", "dev" | "build", _) => &TOTAL,
        ("1-2-", "dev" | "build", _) => &COUNT_WITH_THE_HEADER,
        ("1-2-", "fix", _) => &COUNT,
        ("1-2-", "review", _) => &SMALL_FINDING,
        ("2-1-", "dev", _) => &LARGEST_AMOUNT,
        ("2-1-", "review", 1) => &OBJECTION,
        ("2-1-", "review", _) => &LARGEST,
        ("2-2-", "dev" | "build", _) => &AVERAGE,
        _ => return None,
    })
}

/// What the agent must know before it develops the story with this key.
pub(crate) fn question(key: &str) -> Option<&'static str> {
    key.starts_with("2-1-").then_some("If two expenses are equally large, is one printed, or both?")
}
