//! The exact commands that take a run, and each of its open items, further.

use automator_engine::Handover;
use automator_workflows::kind::KindSpec;
use shell_words::quote;

use super::{Condition, ItemReport, Report, Standing};
use crate::record::files::RunFiles;
use crate::record::find::find_run;
use crate::record::journal::RunState;

const PROGRAM: &str = "story-automator";

pub(super) fn advise(run: &RunFiles, report: &mut Report) {
    match report.condition {
        // The old tool also called a run complete that had stories left.
        Condition::Complete | Condition::Aborted => start_anew(run, report),
        _ => go_on(run, report),
    }
    if report.condition == Condition::Complete
        && let Some(closing) = run.project.kinds().spec(&report.kind).closing_command
    {
        report.next.extend(closing(run.project.root(), &report.title));
    }
}

/// What brings the user's checkout in step with the work that has landed.
pub(crate) fn checkout_commands(handover: &Handover) -> Vec<String> {
    let merge =
        handover.unmerged_branch.iter().map(|branch| format!("git merge {}", quote(branch)));
    merge.chain(handover.installs.iter().cloned()).collect()
}

fn go_on(run: &RunFiles, report: &mut Report) {
    let is_live = report.condition.is_live();
    if is_live && report.items.iter().all(|item| item.standing != Standing::SetAside) {
        return;
    }
    // Only a run that is not the default needs naming.
    let is_default = find_run(&run.project, None).is_ok_and(|default| default.path == run.path);
    let state = (!is_default).then(|| quote(report.state_file.as_str()));
    let named =
        |flag: &str| state.as_ref().map(|path| format!("{flag} {path}")).unwrap_or_default();
    let decide = |item: &str, answer: &str| {
        format!("{PROGRAM} decide {} {answer}{}", quote(item), named(" --state"))
    };
    let answers =
        |item: &str| vec![decide(item, "retry --note 'your answer'"), decide(item, "skip")];
    let resume = (!is_live).then(|| format!("{PROGRAM} resume{}", named("")));
    for item in report.items.iter_mut().filter(|item| item.is_open()) {
        item.next = match (item.standing, item.waits_for.first()) {
            // A decision is recorded in the journal, which a resume begins.
            _ if !report.has_journal => resume.iter().cloned().collect(),
            (Standing::SetAside, _) => {
                let accept = item.already_done.iter().map(|_| decide(&item.id, "accept"));
                accept.chain(answers(&item.id)).collect()
            }
            (Standing::Held, Some(holder)) => answers(holder),
            _ => resume.iter().cloned().collect(),
        };
    }
    let asks = |item: &&ItemReport| item.standing == Standing::SetAside && report.has_journal;
    let decisions = report.items.iter().filter(asks).filter_map(|item| item.next.first().cloned());
    let commands: Vec<String> = decisions.chain(resume).collect();
    report.next.extend(commands);
}

fn start_anew(run: &RunFiles, report: &mut Report) {
    let Some(arguments) = run.project.kinds().spec(&report.kind).start_command else { return };
    let command = |item: Option<&str>| {
        format!("{PROGRAM} {}", shell_words::join(arguments(&report.title, item)))
    };
    let mut is_any_open = false;
    for item in report.items.iter_mut().filter(|item| item.is_open() && !item.extra) {
        (item.next, is_any_open) = (vec![command(Some(&item.id))], true);
    }
    report.next.extend(is_any_open.then(|| command(None)));
}

/// The command that takes in the items which were added to the backlog during a run, if any were.
pub(crate) fn command_for_added(
    state: &RunState,
    spec: &KindSpec,
    is_over: bool,
) -> Option<String> {
    let range = &state.controls.range;
    let added: Vec<&str> =
        state.added.iter().filter(|it| !range.contains(it)).map(String::as_str).collect();
    let added = Some(added.join(",")).filter(|added| !added.is_empty())?;
    let arguments = match spec.start_command {
        Some(arguments) if is_over => arguments(&state.setup.title, Some(&added)),
        _ => vec!["edit".to_owned(), "--range".to_owned(), format!("{},{added}", range.join(","))],
    };
    Some(format!("{PROGRAM} {}", shell_words::join(arguments)))
}
