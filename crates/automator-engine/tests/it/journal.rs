//! The journal leads: nothing is launched that it does not hold, and any prefix of it can resume.

use automator_core::{Ending, Event, Outcome};
use automator_engine::Error;

use crate::project::Project;

/// The agents' attempts that the journal has begun and those that it has proven, as `ITEM STEP`.
fn begun_and_proven(project: &Project) -> (Vec<String>, Vec<String>) {
    let (mut begun, mut proven) = (Vec::new(), Vec::new());
    for event in project.events() {
        match event {
            Event::AttemptStarted { item, step, .. } => begun.push(format!("{item} {step}")),
            Event::AttemptEnded { item, step, outcome: Outcome::Proven(_), .. } => {
                proven.push(format!("{item} {step}"));
            }
            _ => {}
        }
    }
    (begun, proven)
}

#[test]
fn an_owner_that_cannot_sync_launches_nothing() {
    let mut project = Project::new(&["a"]);
    let error = project.run_with_room_for(project.journal.len()).unwrap_err();
    assert!(matches!(error, Error::RecordsUnwritable), "{error}");
    assert!(project.launches.is_empty(), "{:?}", project.launches);
    assert_eq!(project.sh("git branch; git worktree list | sed 1d; git status -s"), "* main\n");
}

/// Cuts a run off at each line of its journal in turn, and resumes it.
fn resume_from_every_line(in_place: bool) {
    for lines in 1.. {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.agent = "echo $STEP > $ITEM-$STEP; prove".to_owned();
        if let Ok((ending, reason)) = project.run_with_room_for(lines) {
            assert_eq!(ending, Ending::Complete, "{reason}");
            assert!(lines > 1, "no run was cut off");
            return;
        }
        let (begun, proven) = begun_and_proven(&project);
        let launched = std::mem::take(&mut project.launches);
        assert!(launched.iter().all(|it| begun.contains(it)), "line {lines}: {launched:?}");

        project.run_to(Ending::Complete);
        let again = &project.launches;
        assert!(again.iter().all(|it| !proven.contains(it)), "line {lines}: {again:?}");
        assert_eq!(project.log("main"), ["start", "Do a"], "line {lines}");
        let left = project.sh("git status -s; git branch; cat a-draft a-polish; ls done");
        assert_eq!(left, "* main\ndraft\npolish\na\n", "line {lines}");
    }
}

#[test]
fn a_run_in_a_lane_resumes_from_any_line_and_repeats_no_finished_step() {
    resume_from_every_line(false);
}

#[test]
fn a_run_in_place_resumes_from_any_line_and_repeats_no_finished_step() {
    resume_from_every_line(true);
}
