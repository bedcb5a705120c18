//! What users stored with an earlier release opens, whole, in this one.

use automator_runs::Store;
use automator_testkit::TestProject;
use camino::Utf8Path;
use walkdir::WalkDir;

use crate::sprint;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored");

#[test]
fn a_killed_run_of_format_1_is_read_and_finished() {
    let project = sprint(&["1-1-cart: done", "2-1-ship: ready-for-dev", "3-1-tips: done"]);
    project.sh(&format!("cp -R '{SAMPLES}/v1/records' _bmad-output/story-automator"));
    // Any command that writes makes the run's private folder, whose name depends on the project's path.
    project.run(["edit", "--status", "IN_PROGRESS"]).success();
    let private = project.sh("ls -d \"$HOME\"/.local/state/*/*/runs/*").trim().to_owned();
    project.sh(&format!("cp -R '{SAMPLES}/v1/private/.' '{private}'; cp -R '{SAMPLES}/v1/records/.' _bmad-output/story-automator"));
    let journal = format!("{private}/journal.jsonl");
    project.write(
        &journal,
        project.read(&journal).replace(&"1".repeat(40), project.git(["rev-parse", "HEAD"]).trim()),
    );

    let status = project.json(["status"]);
    assert_eq!(
        (&status["decisions"][0]["item"], &status["running"][0]["item"]),
        (&"2.1".into(), &"3.1".into())
    );
    assert_ne!(project.json(["validate"])["severity"], "critical");
    project.run(["logs", "2.1"]).success().says("Which carrier?");
    project.run(["decide", "2.1", "retry"]).success();
    project.run(["resume", "--yes"]).success().says("3 done");
    assert_eq!(project.steps(), ["dev 2-1-ship", "review 2-1-ship", "retro 2", "retro 3"]);
    assert!(project.launches()[0].prompt.contains("Use tabs."));
}

#[test]
fn a_task_in_a_lane_of_format_1_lands_without_another_launch() {
    let project = killed_run("v1-task");
    project.run(["resume", "--yes"]).success().says("1 done");
    assert!(project.launches().is_empty());
    project.git(["cat-file", "-e", "HEAD:src/AB-1-0.txt"]);
    project.git(["cat-file", "-e", "HEAD:tasks/AB-1-chore/.DONE"]);
}

#[test]
fn a_flow_of_format_1_goes_on_with_its_values_and_handoffs() {
    let project = killed_run("v1-flow");
    project.run(["flow", "go", "ship", "--yes"]).success();
    assert_eq!(project.steps(), ["flow 2"]);
    let prompt = &project.launches()[0].prompt;
    assert!(prompt.contains("/deploy stage") && prompt.contains("slug=fix-round"), "{prompt}");
}

/// Puts a sample where it lay when its owner was killed.
fn killed_run(sample: &str) -> TestProject {
    let (project, sample) = (crate::project(), Utf8Path::new(SAMPLES).join(sample));
    project.sh(&format!("cp -R '{sample}/committed/.' ."));
    project.commit_all();
    let name = project.sh(&format!("ls '{sample}/private'"));
    let run = Store::new(&project.home().join(".local/state"), project.root()).run(name.trim());
    let private = sample.join("private").join(run.name());
    for lane in private.join("worktrees").read_dir_utf8().into_iter().flatten().flatten() {
        let (branch, place) = (
            format!("sa-{}/{}", run.tag(), lane.file_name()),
            run.worktrees().join(lane.file_name()),
        );
        project.git(["worktree", "add", "-b", &branch, place.as_str()]);
    }
    let head = project.git(["rev-parse", "HEAD"]);
    for (from, to) in [(sample.join("changed"), project.root()), (private, run.path())] {
        for file in WalkDir::new(&from).into_iter().flatten().filter(|entry| entry.path().is_file())
        {
            let file = Utf8Path::from_path(file.path()).unwrap();
            let text = project
                .read(file)
                .replace("[RUN]", run.path().as_str())
                .replace("[TAG]", &run.tag())
                .replace("[ROOT]", project.root().as_str())
                .replace("[HOME]", project.home().as_str())
                .replace("[HEAD]", head.trim());
            project.write(to.join(file.strip_prefix(&from).unwrap()), text);
        }
    }
    project
}
