//! Tickets go from a tree to commits, and only the run writes `done`.

use automator_testkit::{BUILD_SKILLS, Rule, TestProject};
use serde_json::{Value, json};

use crate::project;

const RUN: [&str; 4] = ["run", "--yes", "--ai-command", "scripted"];
pub const EPIC: &str = "_bmad-output/shop/epic-cart";

/// Gives a rule `plan STATUS [ID]`, and `build_ticket`, which does what the skill would.
macro_rules! with_skill {
    ($snippet:literal) => {
        concat!(
            r#"plan() { put "$FILE" "---
ticket: ${2-${ITEM##*.}}
status: $1
---"; }
build_ticket() { plan built; put "src/$ITEM.txt" "$ITEM"; git add -A; git commit -qm Build --allow-empty; }
"#,
            $snippet
        )
    };
}
pub(crate) use with_skill;

/// An initiative of one epic. Each entry is a title, and any further lines of its table.
pub fn add_tree(project: &TestProject, entries: &[&str]) {
    let entry = |(at, text): (usize, &&str)| {
        let (title, more) = text.split_once('\n').unwrap_or((text, ""));
        format!("[[entry]]\nid = {}\ntype = 'story'\ntitle = '{title}'\n{more}\n", at + 1)
    };
    project.write("_bmad/config.toml", "[core]\noutput_folder = '{project-root}/_bmad-output'\n");
    project.write("_bmad-output/shop/tickets.toml", "[[epic]]\nid = 1\nslug = 'epic-cart'\n");
    project.write(format!("{EPIC}/epic-cart.md"), "---\ntype: epic\ntitle: Cart\n---\n");
    project.write(
        format!("{EPIC}/tickets.toml"),
        entries.iter().enumerate().map(entry).collect::<String>(),
    );
    project.add_skills(&BUILD_SKILLS[..1]);
}

fn statuses(project: &TestProject) -> Value {
    let list = project.json(["stories"]);
    list["stories"].as_array().unwrap().iter().map(|ticket| ticket["status"].clone()).collect()
}

#[test]
fn built_tickets_are_closed_held_ones_are_named_and_claims_are_taken_back() {
    let project = project();
    add_tree(&project, &["Old", "Add\nafter = [1]", "Pay\nhitl = true", "Ship\nafter = [3]"]);
    let old = "---\r\nticket: 1\r\nstatus: built\r\n---\r\n# Notes";
    project.write(format!("{EPIC}/by-hand.md"), old);
    project.commit_all();
    let hasty = with_skill!("put src/add.txt add; plan done; FILE=${FILE%/*}/x.md; plan done 4");
    project.script([Rule::on("build", hasty).times(1), Rule::new(with_skill!("build_ticket"))]);
    let held = "1.3 is held: it needs a person (`hitl`). Waiting for it: 1.4";
    project.run(RUN).success().says(held).says("is at `in-review`, not `built`");
    assert!(project.launches()[1].prompt.contains("said `done`, which only the run may write"));

    assert_eq!(project.steps(), ["build 1.2", "build 1.2"]);
    assert!(project.launches()[0].prompt.contains("`find _bmad-output/shop 1.2`"));
    assert_eq!(statuses(&project), json!(["done", "done", null, null]));
    assert_eq!(project.read(format!("{EPIC}/by-hand.md")), old.replace("built", "done"));
    assert_eq!(
        (project.commits(), project.git_status()),
        (vec!["1.1".into(), "1.2".into()], String::new())
    );
    let report = project.run(["report"]).success().says("Needs you").says(held).stdout;
    assert!(
        report.contains("1 more held for you") && !report.contains("Retrospectives"),
        "{report}"
    );
    assert_eq!(project.json(["validate"])["severity"], "ok");
    project.run(["plan", "1.4"]).exits(2).says("needs 1.3, unfinished");

    project.script([Rule::new(with_skill!("put src/add.txt more; build_ticket"))]);
    project.run(["redo", "1.2", "--note", "Add more", "--yes"]).success();
    assert_eq!(project.git(["show", "HEAD:src/add.txt"]), "more\n");
    assert_eq!(statuses(&project), json!(["done", "done", null, null]));
}

#[test]
fn an_ignored_tree_has_its_checkpoint_its_question_and_its_retrospective() {
    let project = project();
    add_tree(&project, &["Add\nplan_checkpoint = true"]);
    project.add_skills(&["bmad-retrospective"]);
    project.write(".gitignore", "_bmad-output/\n*.user.toml\n");
    project.write("_bmad/custom/config.user.toml", "[core]\nactive_initiative = 'shop'\n");
    project.commit_all();
    project.command(RUN).args(["--rehearse"]).run().success().says("1.1 went through");

    let block = r#"put "$FILE" '---
ticket: 1
status: blocked
blocked_at: "2030-01-01"
blocked_reason: "intent gap: gross or net?"
---'"#;
    project.script([
        Rule::on(
            "build",
            with_skill!("grep -q shop _bmad/custom/config.user.toml; plan ready-for-dev"),
        )
        .times(1),
        Rule::on("build", block).times(1),
        Rule::on("build", with_skill!(r#"grep -q blocked "$FILE" || build_ticket"#)),
        Rule::on("retro", "put \"$FILE\" '---\nverdict: accepted\n---'"),
    ]);
    project.run(RUN).exits(3).says("the plan of ticket 1.1 is ready");
    project.run(["resume", "--yes"]).exits(3).says("gross or net?");
    assert_eq!(statuses(&project), json!([null]));
    project.run(["decide", "1.1", "retry", "--note", "Gross"]).success();
    project.run(["resume", "--yes"]).success();

    assert_eq!(project.steps(), ["build 1.1", "build 1.1", "build 1.1", "retro epic-cart"]);
    assert_eq!(statuses(&project), json!(["done"]));
    assert!(project.exists(format!("{EPIC}/epic-cart-retrospective.md")));
}
