//! Puts a stored sample where the release that made it would have left it.
//!
//! The places are spelled out here, and not asked of the product, which may have moved them since.

use automator_testkit::TestProject;
use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored");

/// A project with the sample's commits, changed files, private folder and lanes.
pub fn restore(name: &str) -> TestProject {
    let (project, sample) = (crate::project(), Utf8Path::new(SAMPLES).join(name));
    restore_repository(&project, &sample);
    let run_name = project.sh(&format!("ls '{sample}/private'"));
    let private = sample.join("private").join(run_name.trim());
    let run = runs_folder(&project).join(run_name.trim());
    for lane in private.join("worktrees").read_dir_utf8().into_iter().flatten().flatten() {
        let branch = format!("sa-{}/{}", tag(&run), lane.file_name());
        let place = run.join("worktrees").join(lane.file_name());
        project.git(["worktree", "add", "-b", &branch, place.as_str()]);
    }
    let head = project.git(["rev-parse", "HEAD"]);
    for (from, to) in [(sample.join("changed"), project.root()), (private, &run)] {
        for file in WalkDir::new(&from).into_iter().flatten().filter(|entry| entry.path().is_file())
        {
            let file = Utf8Path::from_path(file.path()).unwrap();
            let text = project
                .read(file)
                .replace("[RUN]", run.as_str())
                .replace("[TAG]", &tag(&run))
                .replace("[ROOT]", project.root().as_str())
                .replace("[HOME]", project.home().as_str())
                .replace("[HEAD]", head.trim());
            project.write(to.join(file.strip_prefix(&from).unwrap()), text);
        }
    }
    project
}

fn restore_repository(project: &TestProject, sample: &Utf8Path) {
    if sample.join("history.txt").exists() {
        project.sh(&format!("git fast-import --quiet <'{sample}/history.txt'; git reset --hard"));
        project.write(".git/info/exclude", project.read(sample.join("exclude")));
    } else {
        project.sh(&format!("cp -R '{sample}/committed/.' ."));
        project.commit_all();
    }
}

fn runs_folder(project: &TestProject) -> Utf8PathBuf {
    project.home().join(format!(".local/state/story-automator/myshop-{}/runs", tag(project.root())))
}

fn tag(path: &Utf8Path) -> String {
    Sha256::digest(path.as_str()).iter().take(4).map(|byte| format!("{byte:02x}")).collect()
}
