use crate::{project, shell};

const SKILL: &str = ".claude/skills/story-automator/SKILL.md";
const SCRIPT: &str = ".claude/skills/bmad-story-automator/scripts/story-automator";

#[test]
fn every_command_and_flag_in_the_skill_exists() {
    let project = project();
    project.run(["install-skill"]).success();
    let skill = project.read(SKILL);
    assert_eq!(skill, project.read(".agents/skills/story-automator/SKILL.md"));
    let commands = ["plan", "run", "resume", "validate", "edit", "decide", "pause", "status"];
    assert!(commands.iter().all(|command| skill.contains(&format!("story-automator {command}"))));
    let help = commands.map(|command| project.run([command, "--help"]).success().stdout).concat();
    let words = skill.split([' ', '`', '\n']);
    for flag in words.filter(|word| word.starts_with("--") && word.contains(char::is_alphabetic)) {
        assert!(help.contains(flag), "{flag}");
    }
}

#[test]
fn the_old_helper_is_replaced_and_comes_back() {
    let project = project();
    project.run(["install-skill", "--replace-old"]).exits(2).says("bmad-story-automator");
    assert!(project.files().is_empty());
    project.write(SCRIPT, "#!/bin/sh\necho old\n");
    project.sh(&format!("chmod +x {SCRIPT}"));
    let (before, call) = (project.files(), format!("{SCRIPT} tmux-wrapper project-slug"));
    for _ in 0..2 {
        project.run(["install-skill", "--replace-old"]).success();
        assert_eq!(shell(&project, &call).stdout, "myshop\n");
    }
    project.run(["install-skill", "--undo"]).success();
    assert_eq!(shell(&project, &call).stdout, "old\n");
    assert!(project.files() == before);
}

#[test]
fn a_skill_of_the_users_own_is_left_alone() {
    let project = project();
    project.write(SKILL, "mine");
    project.write(SCRIPT, "the old helper");
    let before = project.files();
    project.run(["install-skill"]).exits(2).says(SKILL);
    project.run(["install-skill", "--replace-old"]).exits(2).says(SKILL);
    assert!(project.files() == before);
    project.run(["install-skill", "--undo"]).success();
    assert_eq!(project.read(SKILL), "mine");
}
