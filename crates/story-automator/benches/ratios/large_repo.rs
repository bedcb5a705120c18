//! What a lane costs for each story in a large repository, once the lane is made.

use std::time::Duration;

use automator_testkit::{Rule, TestProject};

use crate::{BINARY, Figure, RUN, fastest_in_turns, sprint, timed};

const FILES: usize = 100_000;
const ROUNDS: usize = 3;
const STORIES_PER_RUN: usize = 6;

pub fn warm_lane() -> Vec<Figure> {
    // Each run takes the next epic, so that both sides share one repository.
    let (project, _) = sprint(2 * ROUNDS * STORIES_PER_RUN, STORIES_PER_RUN);
    add_files(&project);
    let mut epic = 0;
    let (lane, in_place) = fastest_in_turns(ROUNDS, || {
        epic += 2;
        (time_per_story(&project, epic - 1, &[]), time_per_story(&project, epic, &["--in-place"]))
    });
    let ratio = lane.div_duration_f64(in_place);
    vec![Figure {
        text: format!(
            "{ratio:.2} x a story in place, among {FILES} files ({lane:.2?} against {in_place:.2?})"
        ),
        holds: ratio <= 1.5,
    }]
}

fn add_files(project: &TestProject) {
    for number in 0..FILES {
        let path = format!("code/{}/{}/{number}.txt", number / 2000, number / 20 % 100);
        project.write(path, format!("{number}\n"));
    }
    // Left loose, so many objects would have git pack them in the background of a measurement.
    project
        .sh("git add --all; git -c gc.auto=0 commit --quiet --message 'Add code'; git gc --quiet");
}

/// The mean time from the start of one story to the start of the next. It leaves out the first
/// story, for which the lane is made, and the end of the run, when the lane is removed.
fn time_per_story(project: &TestProject, epic: usize, flags: &[&str]) -> Duration {
    // Making or removing a lane leaves hundreds of megabytes for the system to write out, which
    // would otherwise slow whichever later story it fell into.
    project.script([Rule::on("create", "sync -f .; work").times(1)]);
    let earlier = project.launches_of("create").len();
    timed(project.sealed(BINARY).args(RUN).args(["--epic", &epic.to_string()]).args(flags));
    let starts = project.launches_of("create").split_off(earlier);
    assert_eq!(starts.len(), STORIES_PER_RUN);
    let (second, last) = (&starts[1], &starts[STORIES_PER_RUN - 1]);
    let span = last.time.duration_since(second.time).expect("the launches are in order");
    span / (STORIES_PER_RUN as u32 - 2)
}
