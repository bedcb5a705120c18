use automator_state::{
    AgentsFile, ComplexityFile, ScoredStory, StoryAgents, reroot, state_file_name,
};

use crate::noon;

const TITLE: &str = "Pay | \"now\"\n```json\n---";

#[test]
fn both_files_round_trip() {
    let mut scores = ComplexityFile::default();
    scores.stories.push(ScoredStory::new("1.10", TITLE, -1, "Low", vec!["small".into()]));
    assert_eq!(ComplexityFile::parse(&scores.to_text()).unwrap(), scores);

    let mut story = StoryAgents::new("1.10", TITLE, "Low");
    story.assign("dev", "codex", None, Some("big"));
    let mut agents = AgentsFile::default();
    (agents.epic_name, agents.stories) = (TITLE.into(), vec![story]);
    assert_eq!(AgentsFile::parse(&agents.to_text().replace('\n', "\r\n")).unwrap(), agents);
    assert_eq!(agents.to_text().matches("```").count(), 2);
}

#[test]
fn sparse_files_are_read_and_bad_ones_are_placed() {
    let sparse = r#"{"stories": [{"storyId": "1.1", "title": null}]}"#;
    assert_eq!(ComplexityFile::parse(sparse).unwrap().stories[0].complexity.level, "Medium");
    assert_eq!(AgentsFile::parse(sparse).unwrap().stories[0].story_id, "1.1");
    let broken = AgentsFile::parse("# Plan\n\n```json\n{\n,\n```\n").unwrap_err();
    assert_eq!(broken.position().unwrap().line, 5);
    assert!(AgentsFile::parse(r#"{"version": "2.0.0"}"#).unwrap_err().message().contains("2.0.0"));
}

#[test]
fn foreign_paths_come_home() {
    for (written, wanted) in [
        ("out/agents/a.md", Some("/app/out/agents/a.md")),
        ("/app/elsewhere/c.json", Some("/app/elsewhere/c.json")),
        ("/home/user/app/x/agents/a.md", Some("/app/out/agents/a.md")),
        ("D:\\app\\x\\c.json", Some("/app/out/c.json")),
        ("../../c.json", Some("/app/out/c.json")),
        ("", None),
    ] {
        assert_eq!(reroot("/app".into(), "/app/out".into(), written), wanted.map(Into::into));
    }
}

#[test]
fn any_epic_gives_a_safe_file_name() {
    assert_eq!(state_file_name("../7 & 8/", noon()), "orchestration-7-8-20260304-120000.md");
    assert_eq!(state_file_name("…", noon()), "orchestration-epic-20260304-120000.md");
}
