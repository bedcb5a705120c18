//! A sprint on each real BMAD release, through Claude Code and Codex.
#![allow(clippy::unwrap_used)]

use automator_testkit::{Bmad, ModelServer, RealCli, Reply, TestProject};

use crate::project;

const STORIES: [&str; 2] = ["1-1-cart", "1-2-pay"];
const SPRINT_PLAN: &str = ".claude/skills/bmad-sprint-planning/scripts/sprint_plan.py";

/// What a model does first with a skill that renders itself, here inside the CLI's own sandbox.
pub const RENDER_THEN_WORK: &str = r#"if [ "$STORY_AUTOMATOR_STEP" = build ] && [ -f _bmad/scripts/render_skill.py ]; then
uv run --no-cache _bmad/scripts/render_skill.py --project-root "$PWD" --skill .agents/skills/bmad-build-auto || exit
fi; scripted </dev/null"#;

struct Release {
    version: &'static str,
    install: &'static [&'static str],
    run: &'static [&'static str],
    /// The skill that writes the code.
    skill: &'static str,
}

impl Release {
    const fn new(version: &'static str, skill: &'static str) -> Self {
        Self { version, install: &[], run: &[], skill }
    }

    fn steps(&self) -> &'static [&'static str] {
        if self.skill.ends_with("-auto") {
            &["build"]
        } else {
            &["create", "dev", "auto", "review"]
        }
    }
}

fn sprint(release: &Release, cli: RealCli) {
    let server = ModelServer::start(|request| Reply::shell_then_done(request, RENDER_THEN_WORK));
    let project = project();
    project.install_bmad(release.version, release.install);
    project.add_bmad(Bmad::new(STORIES).already_installed());
    let stamps = "generated: 01-01-2030 09:00\nlast_updated: 01-01-2030 09:00";
    project.replace(project.board_file(), "generated: 2030-01-01", stamps);
    project.commit_all();
    project.use_real(cli, &server);
    let options = [&["--agent", cli.name(), "--verify", "test -d _bmad"], release.run].concat();

    let checkup = project.command(["doctor", "--json"]).args(&options).run_long().success().json();
    let checks = checkup["checks"].as_array().unwrap();
    let mut ours = checks.iter().filter(|check| check["check"] != "disk");
    assert!(ours.all(|check| check["result"] == "PASS"), "{checkup:#}");
    let renders = checks.iter().any(|check| check["check"] == "rendering");
    assert_eq!(renders, release.skill == "bmad-build-auto");
    assert!(server.requests().is_empty());

    project.command(["run", "--yes"]).args(&options).run_long().success();
    let of_story = |key| release.steps().iter().map(move |step| format!("{step} {key}"));
    let steps: Vec<_> = STORIES.into_iter().flat_map(of_story).chain(["retro 1".into()]).collect();
    assert_eq!(project.steps(), steps);
    let words = last_long_line(&project, release.skill, cli);
    assert!(server.requests().iter().any(|it| it.text().contains(&words)), "none has {words:?}");
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git_status(), "");
    assert_eq!(project.exists(SPRINT_PLAN), release.version == "6.12.0");
    if project.exists(SPRINT_PLAN) {
        assert_bmad_accepts_every_board(&project);
    }
}

/// A line of the skill's body, which only loading the skill brings to the model.
fn last_long_line(project: &TestProject, skill: &str, cli: RealCli) -> String {
    let files = match cli {
        RealCli::Codex => vec![format!(".agents/skills/{skill}/SKILL.md")],
        _ => {
            vec![format!(".claude/skills/{skill}/SKILL.md"), format!(".claude/commands/{skill}.md")]
        }
    };
    let text = project.read(files.iter().find(|file| project.exists(file)).unwrap());
    let body = text.splitn(3, "---").last().unwrap();
    body.lines().map(str::trim).rfind(|line| line.len() > 30).unwrap().to_owned()
}

fn assert_bmad_accepts_every_board(project: &TestProject) {
    let imports = format!("{}/python", std::env::var("STORY_AUTOMATOR_TOOLS").unwrap());
    let (board, copy) = (project.board_file(), project.dir().join("board.yaml"));
    let commits = project.git(["log", "--format=%H", "--grep=Automator-", "--", board.as_str()]);
    assert_eq!(commits.lines().count(), STORIES.len() + 1);
    for commit in commits.lines() {
        project.write(&copy, project.git(["show", &format!("{commit}:{board}")]));
        let validate =
            project.invoke("python3", [SPRINT_PLAN, "validate", "--status-file", copy.as_str()]);
        let answer = validate.env("PYTHONPATH", &imports).run().success().json();
        assert_eq!(answer["valid"], true, "{answer}");
    }
}

macro_rules! release {
    ($name:ident, $release:expr) => {
        mod $name {
            use super::*;

            #[test]
            fn claude() {
                sprint(&$release, RealCli::Claude);
            }

            #[test]
            fn codex() {
                sprint(&$release, RealCli::Codex);
            }
        }
    };
}

release!(v6_12, Release::new("6.12.0", "bmad-build-auto"));

#[cfg(feature = "every-release")]
mod others {
    use super::*;

    const DEV: &str = "bmad-dev-story";
    const BUILD: &[&str] = &["--pipeline", "build"];

    release!(v6_0, Release::new("6.0.4", "bmad-bmm-dev-story"));
    release!(v6_3, Release::new("6.3.0", DEV));
    release!(v6_8, Release::new("6.8.0", DEV));
    release!(v6_10, Release::new("6.10.0", DEV));
    release!(v6_10_build, Release { run: BUILD, ..Release::new("6.10.0", "bmad-dev-auto") });
    release!(v6_12_shims, Release { install: &["--shims"], ..Release::new("6.12.0", DEV) });
}
