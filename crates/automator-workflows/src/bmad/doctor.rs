//! What `doctor` and `validate` find in a board, and the trial of BMAD's skills.

use automator_state::{Column, Mark, StateDocument};
use automator_truth::bmad::{self, Status, Story};
use camino::Utf8Path;

use super::list::unlisted_stories;
use super::stories::SPEC_FOLDER;
use crate::kind::{Diagnosis, Finding, Grade, RunView, Selection, Severity, Trial, listed};

/// From BMAD 6.11, the build skill runs this through `uv` before anything else.
pub(super) const RENDER_SCRIPT: &str = "_bmad/scripts/render_skill.py";

/// Compares the board with the epics. The error says why there is no board to look at.
pub fn diagnose(
    root: &Utf8Path,
    selection: &Selection,
) -> std::result::Result<Vec<Diagnosis>, Diagnosis> {
    if selection.spec_folder.is_some() {
        return Ok(Vec::new());
    }
    let project = bmad::Project::load(root).map_err(|problem| {
        // A project of tasks or flows needs no board.
        let has = |name: &&str| root.join(name).exists();
        let uses_bmad = ["_bmad", ".bmad", "_bmad-output", ".bmad-core"].iter().any(has);
        Diagnosis::of("board", if uses_bmad { Grade::Fail } else { Grade::Warn }, &problem)
    })?;
    Ok(diagnose_board(&project))
}

fn diagnose_board(project: &bmad::Project) -> Vec<Diagnosis> {
    let stories = project.stories();
    let unfinished = || stories.iter().filter(|story| story.status.is_runnable());
    let summary =
        format!("{}: {} of {} unfinished", project.board_file, unfinished().count(), stories.len());
    let mut checks = vec![Diagnosis::pass("board", summary)];
    checks.extend(project.warnings.iter().map(|it| Diagnosis::of("board", Grade::Warn, it)));

    let unknown = stories.iter().filter(|story| story.status == Status::Other);
    let undescribed =
        unfinished().filter(|story| story.files.is_empty() && project.described(story).is_none());
    let mismatches: [(Vec<String>, &str, &str); 2] = [
        (
            unknown.map(|story| format!("{} (`{}`)", story.item, story.written)).collect(),
            "with an unknown status, so not run",
            "set each to `backlog`, `ready-for-dev`, `in-progress`, `review` or `done`",
        ),
        (
            undescribed.map(|story| story.item.clone()).collect(),
            "on the board and not in the epics, so an agent has only the key to go by",
            "describe each in the epics",
        ),
    ];
    for (names, what, fix) in mismatches.iter().filter(|(names, ..)| !names.is_empty()) {
        checks.push(Diagnosis::warn("board", format!("{what}: {}", listed(names)), fix));
    }
    checks.extend(unlisted_stories(project).map(|it| Diagnosis::of("board", Grade::Warn, &it)));
    checks
}

/// A skill that cannot render itself stops without a trace, at every attempt.
pub(crate) fn rendering_trial(root: &Utf8Path, entry: &Utf8Path) -> Option<Trial> {
    let text = automator_fs::read(entry).ok()?;
    if !String::from_utf8_lossy(&text).contains(RENDER_SCRIPT) {
        return None;
    }
    let (script, folder) = (root.join(RENDER_SCRIPT), entry.parent()?);
    let skill = folder.strip_prefix(root).unwrap_or(folder);
    let args = [
        "run",
        "--no-cache",
        script.as_str(),
        "--project-root",
        root.as_str(),
        "--skill",
        folder.as_str(),
    ];
    Some(Trial {
        check: "rendering",
        program: "uv".to_owned(),
        args: args.map(str::to_owned).to_vec(),
        passed: format!("uv renders {skill}"),
        failed: format!("{skill} cannot render itself: uv"),
        fix: "give uv Python 3.11 or later, and correct the TOML files in `_bmad/`".to_owned(),
    })
}

pub(super) fn findings(run: &RunView<'_>) -> Vec<Finding> {
    if run.document.scalar(SPEC_FOLDER).is_some() {
        return Vec::new();
    }
    match bmad::Project::load(run.root) {
        Ok(project) => board_findings(&project, run.document, run.is_finished),
        Err(problem) => vec![Finding::of("truth", Severity::Critical, &problem)],
    }
}

fn board_findings(
    project: &bmad::Project,
    document: &StateDocument,
    is_finished: bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for row in document.progress() {
        let is_done = row.mark(Column::Status) == Mark::Done;
        match project.resolve(row.story()) {
            Ok(stories) => findings.extend(stories.into_iter().filter_map(|story| {
                disagreement(story, is_done, row.cell(Column::Status), is_finished)
            })),
            Err(_) => {
                let severity = if is_finished { Severity::Warning } else { Severity::Critical };
                findings.push(Finding::new(
                    "truth",
                    severity,
                    format!("{} is in the run and not in {}", row.story(), project.board_file),
                    "put it back, or use `story-automator edit --range`",
                ));
            }
        }
    }
    findings
}

fn disagreement(story: &Story, is_done: bool, cell: &str, is_finished: bool) -> Option<Finding> {
    let (item, board) = (&story.item, &story.written);
    let file = story.file_status.as_deref().filter(|word| Status::from_word(word).is_runnable());
    let again = format!(
        "`story-automator {}` takes it from the board's status",
        if is_finished { format!("run {item}") } else { "resume".to_owned() }
    );
    let (message, hint) = match (is_done, story.status == Status::Done) {
        (true, false) => {
            (format!("{item} is done in the state document and `{board}` on the board"), again)
        }
        (false, true) if !is_finished => {
            (format!("{item} is `{cell}` in the state document and done on the board"), again)
        }
        (true, true) => (
            format!("{item} is done on the board and `{}` in its story file", file?),
            "the board wins; correct the story file".to_owned(),
        ),
        (false, false) if story.file_status.as_deref() == Some("done") => {
            (format!("{item} is done in its story file and `{board}` on the board"), again)
        }
        _ => return None,
    };
    Some(Finding::new("truth", Severity::Warning, message, &hint))
}
