//! The sample project before its first story: a small tool that reports on expenses.

const README: &str = "\
# tally

A sample project, made by `story-automator demo`. `sh tally.sh REPORT` prints a report on
`expenses.csv`, and `sh test.sh` checks every report.

Its agent is scripted: no model runs. The stories are in `_bmad-output/`.
";

const TOOL: &str = r#"# Usage: sh tally.sh REPORT
LC_ALL=C awk -F, -f "reports/$1.awk" expenses.csv
"#;

const TESTS: &str = r#"# Compares each report with tests/REPORT.txt.
for file in tests/*.txt; do
    [ -f "$file" ] || continue
    report=$(basename "$file" .txt)
    found=$(sh tally.sh "$report")
    if [ "$found" != "$(cat "$file")" ]; then
        echo "FAIL $report: expected $(cat "$file"), got $found"
        exit 1
    fi
done
"#;

const EXPENSES: &str = "category,amount\nfood,12.50\ntravel,30.00\nfood,7.25\nbooks,10.25\n";

const EPICS: &str = "\
# Epics of tally

## Epic 1: Totals

### Story 1.1: Add up the expenses

As a traveller, I want one total, so that I know what the trip cost.

**Acceptance Criteria:**

- `total` prints the sum, with two decimals.

### Story 1.2: Count the expenses

As a traveller, I want a count, so that I can tell when a receipt is missing.

**Acceptance Criteria:**

- `count` prints the number of expenses.

## Epic 2: Insights

### Story 2.1: Find the largest expense

As a traveller, I want to see the largest expense, so that I know where to save.

**Acceptance Criteria:**

- `largest` prints its category and its amount.

### Story 2.2: Show the average

As a traveller, I want the average expense, so that I can plan the next trip.

**Acceptance Criteria:**

- `average` prints the mean, with two decimals.
";

const BOARD: &str = "\
project: tally
development_status:
  epic-1: backlog
  1-1-add-up-the-expenses: backlog
  1-2-count-the-expenses: backlog
  epic-1-retrospective: optional

  epic-2: backlog
  2-1-find-the-largest-expense: backlog
  2-2-show-the-average: backlog
  epic-2-retrospective: optional
";

/// Each file's path and text.
pub(super) fn files() -> impl Iterator<Item = (String, String)> {
    let fixed = [
        ("README.md", README),
        ("tally.sh", TOOL),
        ("test.sh", TESTS),
        ("expenses.csv", EXPENSES),
        ("_bmad/bmm/config.yaml", "project_name: tally\n"),
        ("_bmad-output/planning-artifacts/epics.md", EPICS),
        ("_bmad-output/implementation-artifacts/sprint-status.yaml", BOARD),
    ];
    let skills = ["create", "dev", "auto", "retro", "build"].into_iter().flat_map(|step| {
        let name = automator_workflows::bmad::skill_names(step).first()?;
        let text = "This stands where BMAD installs a skill. The scripted agent needs none.\n";
        Some((format!(".agents/skills/{name}/SKILL.md"), text.to_owned()))
    });
    fixed.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned())).chain(skills)
}
