//! Stories go from the backlog to commits through each real CLI, with the default permissions.

use automator_testkit::{Bmad, CLASSIC_SKILLS, ModelServer, RealCli, Reply, Request, TestProject};

use crate::{good_work, project};

const STORIES: [&str; 3] = ["1-1-cart", "1-2-pay", "2-1-ship"];

/// The first and the last full line of a skill's body, which no list of skills holds.
fn ends_of_skill(project: &TestProject, name: &str) -> [String; 2] {
    let text = project.read(format!(".claude/skills/{name}/SKILL.md"));
    let body = text.splitn(3, "---").last().unwrap();
    let lines: Vec<_> = body.lines().map(str::trim).filter(|line| line.len() > 60).collect();
    [lines[0], lines[lines.len() - 1]].map(str::to_owned)
}

fn assert_skills_reached_the_model(project: &TestProject, requests: &[Request]) {
    let openings: Vec<_> = requests.iter().filter(|one| one.tool_results().is_empty()).collect();
    let launches = project.launches();
    assert_eq!(openings.len(), launches.len());
    for (request, launch) in openings.iter().zip(launches) {
        let wanted = match launch.step.as_str() {
            "create" => ends_of_skill(project, CLASSIC_SKILLS[0]),
            "dev" => ends_of_skill(project, CLASSIC_SKILLS[1]),
            "auto" => ends_of_skill(project, CLASSIC_SKILLS[2]),
            "retro" => ends_of_skill(project, CLASSIC_SKILLS[3]),
            _ => ["You own the verdict.".to_owned(), launch.item],
        };
        let text = request.text();
        for words in wanted.iter().map(String::as_str).chain(["Mind the marmalade."]) {
            assert!(text.contains(words), "{} lacks {words:?}", launch.step);
        }
    }
}

fn two_epics_on_real_bmad(cli: RealCli) -> serde_json::Value {
    let (project, server) = (project(), ModelServer::start(good_work));
    project.install_bmad("6.8.0", &[]);
    project.add_bmad(Bmad::new(STORIES).already_installed());
    project.use_real(cli, &server);
    let run = ["run", "--yes", "--agent", cli.name(), "--instructions", "Mind the marmalade."];
    project.command(run).args(["--verify", "test -f _bmad/bmm/config.yaml"]).run_long().success();

    let steps = |key| ["create", "dev", "auto", "review"].map(|step| format!("{step} {key}"));
    let ([cart, pay, ship], retro) = (STORIES.map(steps), |epic| [format!("retro {epic}")]);
    assert_eq!(project.steps(), [&cart[..], &pay, &retro(1), &ship, &retro(2)].concat());
    assert_skills_reached_the_model(&project, &server.requests());

    assert_eq!(project.commits(), ["1.1", "1.2", "2.1"]);
    for key in STORIES {
        let files = project.git(["log", "--name-only", "--format=", "--grep", key]);
        let (story, board) = (project.artifacts().join(format!("{key}.md")), project.board_file());
        assert_eq!(files, format!("{story}\n{board}\nsrc/{key}.txt\ntests/{key}.txt\n"));
    }
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git_status(), "");

    let document = project.read(project.state_file());
    assert!(document.contains("status: \"COMPLETE\""), "{document}");
    for id in project.commits() {
        assert!(
            document.contains(&format!("| {id} | done | done | done | done | done | done |")),
            "{document}"
        );
    }
    assert_eq!(project.json(["validate"])["severity"], "ok");
    assert!(project.markers().is_empty());
    let usage = project.json(["status"])["usage"].take();
    let answers = server.requests().len();
    assert_eq!([&usage["input_tokens"], &usage["output_tokens"]], [answers * 100, answers * 20]);
    usage
}

#[test]
fn claude_runs_two_epics_on_real_bmad() {
    assert!(two_epics_on_real_bmad(RealCli::Claude)["cost_usd"].as_f64().unwrap() > 0.0);
}

#[test]
fn codex_runs_two_epics_on_real_bmad() {
    assert!(two_epics_on_real_bmad(RealCli::Codex)["cost_usd"].is_null());
}

/// These CLIs have no syntax that loads a skill, so the model reads the file that the prompt names.
fn one_story(cli: RealCli) {
    let server = ModelServer::start(|request| {
        let text = request.text();
        let skill =
            text.split_once("Read the whole of `").and_then(|(_, rest)| rest.split_once('`'));
        match skill {
            Some((path, _)) => {
                Reply::shell_then_done(request, &format!("cat '{path}' && scripted </dev/null"))
            }
            None => good_work(request),
        }
    });
    let project = project();
    project.bmad(["1-1-cart: ready-for-dev", "1-2-pay"]);
    project.use_real(cli, &server);
    // As in a lane, the shell's folder is not the one to work in.
    project.set_env("PWD", project.home().as_str());
    let run = ["run", "1.1", "--yes", "--skip-automate", "--agent", cli.name()];
    project.command(run).run_long().success();

    assert_eq!(project.steps(), ["dev 1-1-cart", "review 1-1-cart"]);
    assert!(server.requests()[1].tool_results()[0].contains("Play the part of bmad-dev-story."));
    assert_eq!(project.commits(), ["1.1"]);
    assert_eq!(project.board()["1-1-cart"], "done");
    assert_eq!(project.git_status(), "");
    assert_eq!(project.json(["status"])["usage"]["output_tokens"], 80);
}

#[test]
fn gemini_runs_a_story() {
    one_story(RealCli::Gemini);
}

#[test]
fn opencode_runs_a_story() {
    one_story(RealCli::OpenCode);
}

#[test]
fn claude_refuses_what_the_default_permissions_leave_out_and_asks_nobody() {
    let server = ModelServer::start(|request| match request.tool_results().len() {
        0 => Reply::Shell("echo {} > .claude/settings.json".to_owned()),
        1 => Reply::Shell("scripted </dev/null".to_owned()),
        _ => Reply::Text("Done.".to_owned()),
    });
    let project = project();
    project.bmad(["1-1-cart: review", "1-2-pay"]);
    project.use_real(RealCli::Claude, &server);
    project.command(["run", "1.1", "--yes", "--agent", "claude"]).run_long().success();
    assert!(!project.exists(".claude/settings.json"));
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn gemini_keeps_the_users_own_rules() {
    let server = ModelServer::start(|request| match request.tool_results().len() {
        0 => Reply::Shell("touch forbidden".to_owned()),
        1 => Reply::Shell("scripted </dev/null".to_owned()),
        _ => Reply::Text("Done.".to_owned()),
    });
    let project = project();
    project.bmad(["1-1-cart: review", "1-2-pay"]);
    project.use_real(RealCli::Gemini, &server);
    let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch'\n\
                decision = 'deny'\npriority = 1\n";
    project.write(project.home().join(".gemini/policies/mine.toml"), rule);
    project.command(["run", "1.1", "--yes", "--agent", "gemini"]).run_long().success();
    assert!(!project.exists("forbidden"));
    assert_eq!(project.commits(), ["1.1"]);
}
