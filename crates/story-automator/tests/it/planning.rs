//! The dependency file, its draft by an agent, and the views of a plan.

use automator_testkit::{BUILD_SKILLS, Bmad, Rule, TestProject};
use serde_json::{Value, json};

use crate::lanes::set_policy;
use crate::{RUN, project, run_with, sprint};

const FILE: &str = "_bmad-output/story-automator/dependencies.yaml";
const STORIES: [&str; 4] = ["1-1-a: review", "1-2-b: review", "1-10-c: review", "2-1-d: review"];
const PLAN: [&str; 4] = ["plan", "--ai-command", "scripted", "--skip-automate"];

fn graph(project: &TestProject) -> Value {
    let plan = project.json(PLAN);
    let stories = plan["stories"].as_array().expect("a list of stories");
    stories.iter().map(|story| story["depends_on"].clone()).collect()
}

#[test]
fn the_dependency_file_shapes_the_plan_and_the_run() {
    let project = project();
    project.add_bmad(Bmad::new(STORIES).title("1-2-b", "Say \"hi\"] --> <b>"));
    let text = "version: 1\nstories:\n  1.2: none\n  1-10-c:\n  2.1: [1.10, \"1-2\"] # both\n";
    let utf16 =
        [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, text.replace('\n', " \r\n").into_bytes(), text.trim_end().into()] {
        project.write(FILE, bytes);
        assert_eq!(graph(&project), json!([[], [], [], ["1.2", "1.10"]]));
    }
    let shown = project.run(PLAN).success().says("Critical path: 1.2 -> 2.1");
    shown.says("6 with 1 lane, 3 with 2 (2.0x)");
    let chart =
        project.command(PLAN).args(["--mermaid"]).run().success().says("s1 ==> s3\n  s2 --> s3");
    chart.says("s1[\"1.2 Say #34;hi#34;#93; --#62; #60;b#62;\"]");

    project.script([Rule::on(
        "review",
        "git log | grep -c 'feat(story-1.\\(2\\|10\\))' | grep 2; work",
    )
    .item("2-1-d")]);
    project.run(run_with(&["--max-parallel", "3"])).success();
    assert_eq!((project.launches_of("review").len(), project.git_status()), (4, String::new()));
}

#[test]
fn a_bad_dependency_file_is_refused_with_its_place() {
    let project = sprint(&STORIES);
    let stories = |lines: &str| format!("version: 1\nstories:\n{lines}");
    let cases = [
        ("stories:\n  1.2: []\n".to_owned(), "lacks `version: 1`", 1),
        ("version: 2\n".to_owned(), "upgrade", 1),
        ("version: 1\nstorys: {}\n".to_owned(), "`storys` has no meaning", 2),
        (stories("  1.2: []\n  2.1: [9.9]\n"), "`9.9` is no story", 4),
        (stories("  1.2: []\n  1-2-b: []\n"), "given twice", 4),
        (stories("  1.2: [1-2]\n"), "waits for itself", 3),
        (stories("  1.2: {a: b}\n"), "no list of stories", 3),
        (stories("<<<<<<< HEAD\n  1.2: []\n=======\n>>>>>>> other\n"), "conflict", 3),
        (stories("  1.1: [2.1]\n  2.1: [1.1]\n"), "1.1 -> 2.1 -> 1.1", 0),
    ];
    for (text, words, line) in cases {
        project.write(FILE, text);
        let error =
            project.command(PLAN).args(["--json"]).run().exits(2).says(words).json()["error"]
                .take();
        assert_eq!((&error["file"], error["line"].as_u64().unwrap_or(0)), (&json!(FILE), line));
    }
}

#[test]
fn an_agent_drafts_the_file_and_only_a_sound_accepted_draft_is_written() {
    let project = sprint(&STORIES);
    let draft = |lines: &str| {
        let reply = format!("say 'Here it is.\n```yaml\nversion: 1\nstories:\n{lines}```'");
        project.script([Rule::on("infer", reply)]);
    };
    let infer = [&PLAN[..], &["--infer"]].concat();
    let accept = [&infer[..], &["--yes"]].concat();
    project.run(&infer).exits(2).says("--yes");
    draft("  1.1: [2.1]\n  2.1: [1.1]\n");
    project.run(&accept).exits(1).says("wait for each other");
    draft("  1.2: [] # alone\n");
    let terminal = project.terminal(&infer);
    terminal.wait_for("Write this to").press(&["n"]).wait_for("Not written");
    assert_eq!((terminal.wait(), project.exists(FILE)), (0, false));

    project.run(&accept).success().says("leaves these as they were: 1.1, 1.10, 2.1");
    project.replace(FILE, "1.2: []", "1-10-c: [1.1] # mine\n  1-2: []");
    draft("  1.2: [1.1]\n  2.1: []\n");
    assert_eq!(project.json(&accept)["draft"]["accepted"], true);
    assert_eq!(graph(&project), json!([[], ["1.1"], ["1.1"], []]));
    assert!(project.read(FILE).contains("# mine"));
    let launches = project.launches();
    assert!(launches.len() == 4 && launches[0].prompt.contains("- 1.10: c"));
}

#[test]
fn the_prompts_shown_are_those_that_are_sent() {
    let build = Bmad::new(["1-1-cart"]).skills(BUILD_SKILLS);
    for bmad in [Bmad::new(["1-1-cart: ready-for-dev"]), build] {
        let project = project();
        project.add_bmad(bmad);
        set_policy(&project, json!({"agents": {"launcher": ["env", "PLACES={{tree}}:{{git}}"]}}));
        let (before, more) =
            (project.files(), ["--instructions", "Mind the marmalade.", "--in-place"]);
        let shown = project.json([&PLAN[..], &more, &["--prompts"]].concat())["prompts"].take();
        project
            .command(PLAN)
            .args(["--prompts"])
            .run()
            .success()
            .says("=== epic-1-retrospective retro");
        assert!(before == project.files() && !project.exists(project.home().join(".local")));

        project.command(RUN).args(more).run().success();
        let (launches, root) = (project.launches(), project.root());
        assert_eq!(shown.as_array().unwrap().len(), launches.len());
        for (shown, launch) in shown.as_array().unwrap().iter().zip(launches) {
            assert_eq!(shown["prompt"], launch.prompt);
            assert_eq!(shown["environment"]["STORY_AUTOMATOR_FILE"], launch.file.as_str());
            assert_eq!(launch.env["PLACES"], format!("{root}:{root}/.git"));
            assert_eq!(
                shown["command"],
                json!(["env", format!("PLACES={root}:{root}/.git"), "scripted"])
            );
        }
    }
}
