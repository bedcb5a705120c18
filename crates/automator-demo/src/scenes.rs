//! What the scripted agent does for the sample's stories. It makes two mistakes: the tests catch
//! one, and a review the other.

/// One attempt's words and work.
pub(crate) struct Scene {
    pub words: &'static str,
    /// Each file's path and text.
    pub files: &'static [(&'static str, &'static str)],
    /// What keeps a review from passing the story.
    pub finding: Option<&'static str>,
}

const TOTAL: Scene = Scene {
    words: "Adding up the second column.",
    files: &[
        ("reports/total.awk", "NR > 1 { sum += $2 }\nEND { printf \"%.2f\\n\", sum }\n"),
        ("tests/total.txt", "60.00\n"),
    ],
    finding: None,
};

const COUNT_WITH_THE_HEADER: Scene = Scene {
    words: "Counting the lines.",
    files: &[("reports/count.awk", "END { print NR }\n"), ("tests/count.txt", "4\n")],
    finding: None,
};

const COUNT: Scene = Scene {
    words: "The test is right: the header was counted as an expense.",
    files: &[("reports/count.awk", "END { print NR - 1 }\n")],
    finding: None,
};

const LARGEST_AMOUNT: Scene = Scene {
    words: "Keeping the largest amount.",
    files: &[
        ("reports/largest.awk", "NR > 1 && $2 > most + 0 { most = $2 }\nEND { print most }\n"),
        ("tests/largest.txt", "30.00\n"),
    ],
    finding: None,
};

const OBJECTION: Scene = Scene {
    words: "Comparing the code with the acceptance criteria.",
    files: &[],
    finding: Some("Print the category too, as the story asks"),
};

const LARGEST: Scene = Scene {
    words: "Mending what the last review found.",
    files: &[
        (
            "reports/largest.awk",
            "NR > 1 && $2 > most + 0 { most = $2; name = $1 }\nEND { print name, most }\n",
        ),
        ("tests/largest.txt", "travel 30.00\n"),
    ],
    finding: None,
};

const AVERAGE: Scene = Scene {
    words: "Dividing the sum by the count.",
    files: &[
        (
            "reports/average.awk",
            "NR > 1 { sum += $2 }\nEND { printf \"%.2f\\n\", sum / (NR - 1) }\n",
        ),
        ("tests/average.txt", "15.00\n"),
    ],
    finding: None,
};

/// The scene for an attempt at a step of the story with this key.
pub(crate) fn scene(key: &str, step: &str, attempt: u32) -> Option<&'static Scene> {
    Some(match (key.get(..4)?, step, attempt) {
        ("1-1-", "dev" | "build", _) => &TOTAL,
        ("1-2-", "dev" | "build", _) => &COUNT_WITH_THE_HEADER,
        ("1-2-", "fix", _) => &COUNT,
        ("2-1-", "dev", _) => &LARGEST_AMOUNT,
        ("2-1-", "review", 1) => &OBJECTION,
        ("2-1-", "review" | "build", _) => &LARGEST,
        ("2-2-", "dev" | "build", _) => &AVERAGE,
        _ => return None,
    })
}
