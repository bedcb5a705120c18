//! The real commitlint and the real pre-commit framework let a sprint through with no paid fix.

use automator_testkit::{Bmad, Rule, TestProject};

use crate::project;

const RUN: [&str; 4] = ["run", "--yes", "--ai-command", "scripted"];

/// Titles that commitlint's usual preset would refuse as they stand.
fn add_stories(project: &TestProject) {
    let long = format!("API Keys For {}", "Every Single Shop ".repeat(6));
    let stories = Bmad::new(["1-1-cart", "1-2-pay"]);
    project.add_bmad(stories.title("1-1-cart", "Show the cart.").title("1-2-pay", long.trim()));
}

#[track_caller]
fn finish_without_a_fix(project: &TestProject, flags: &[&str]) {
    let printed = project.command(RUN).args(flags).run_long().success().text();
    assert!(
        project.launches_of("fix").is_empty() && !printed.contains("hook refused"),
        "{printed}"
    );
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    assert_eq!(project.git_status(), "");
}

#[test]
fn commitlint_behind_husky() {
    for flags in [&[][..], &["--in-place"]] {
        let project = project();
        project.link_tools();
        project.sh(&format!("cp -R '{}/node_modules' .", project.tool("commitlint")));
        project.write(".gitignore", "node_modules/\n");
        project.write(
            "package.json",
            r#"{"name": "shop", "commitlint": {"extends": ["@commitlint/config-conventional"]}}"#,
        );
        project.write(".husky/commit-msg", "commitlint --edit \"$1\"\n");
        add_stories(&project);
        project.sh("node node_modules/husky/bin.js; ! git commit -q --allow-empty -m 'feat: Pay'");
        let said = "a long account of the work ".repeat(8);
        project.script([Rule::on(
            "dev",
            format!("work; git add -A; git commit -nqm 'Work' -m '{said}'"),
        )]);
        finish_without_a_fix(&project, flags);
        assert!(project.git(["log"]).contains("a long account"));
        project.sh("node_modules/.bin/commitlint --from \"$(git rev-list --max-parents=0 HEAD)\"");
    }
}

const PRE_COMMIT_CONFIG: &str = "\
fail_fast: true
repos:
  - repo: local
    hooks:
      - {id: blanks, name: blanks, language: system, types: [text], entry: python3 -m pre_commit_hooks.trailing_whitespace_fixer}
      - {id: ends, name: ends, language: system, types: [text], entry: python3 -m pre_commit_hooks.end_of_file_fixer}
      - {id: yaml, name: yaml, language: system, types: [yaml], entry: python3 -m pre_commit_hooks.check_yaml}
";

#[test]
fn the_pre_commit_framework_with_hooks_that_tidy() {
    for flags in [&[][..], &["--in-place"]] {
        let project = project();
        project.link_tools();
        project.set_env("PYTHONPATH", project.tool("pre-commit"));
        project.write(".pre-commit-config.yaml", PRE_COMMIT_CONFIG);
        add_stories(&project);
        project.sh("python3 -m pre_commit install");
        project.script([Rule::on("dev", "work; printf 'a \\nb' >src/$ITEM.js")]);
        finish_without_a_fix(&project, flags);
        assert_eq!(project.git(["show", "main:src/1-2-pay.js"]), "a\nb\n");
    }
}
