//! Plays several draws in one run, and reads what became of each.

use serde_json::Value;

use super::backlog::{Item, Kind, set_up};
use super::{Draw, Step};
use crate::promises::Tree;
use crate::{Rule, TestProject, lookalike_key, lookalike_token};

/// `good_work` is the step's usual work. The item's first one also changes a tracked file, which
/// later steps can undo. `$BREAKER` is the step that leaves a bug, and a `fix` takes that out.
const COMMANDS: &str = r#"
once() { claim "$LAB/agent/$1-$ITEM-" 1; }
finish_spec() {
    rewrite $BOXES sed -e "s/^status: .*/status: '$FINISHED'/" -e 's/- \[ \]/- [x]/'
    printf '\n## Auto Run Result\n\nStatus: %s\n' $FINISHED >>$BOXES
}
good_work() {
    case $STEP in
    build) finish_spec; put $CODE $ITEM; git add --all; git commit -qm "Build $ITEM" ;;
    fix) rm -f src/$ITEM.bug ;;
    *) work ;;
    esac
    if once price; then put src/$ITEM.price tiered; fi
    if [ $STEP = "$BREAKER" ] && once bug; then put src/$ITEM.bug BUG; fi
}"#;

/// What became of a draw's item.
#[derive(Debug)]
pub(super) struct Ended {
    /// Whether the agent got to the act, and through it.
    pub has_acted: bool,
    pub is_done: bool,
    /// Whether the act shows on the user's branch.
    pub has_landed: bool,
    pub is_named: bool,
    /// Its launches.
    pub steps: Vec<String>,
    #[expect(dead_code, reason = "a failure prints it")]
    report: String,
}

pub(super) fn play(program: &str, draws: &[Draw]) -> Vec<Ended> {
    let project = TestProject::new(program);
    let items = set_up(&project, draws);
    project.script(items.iter().zip(draws).map(|(item, draw)| rule(item, draw)));
    let reports = run_to_the_end(&project, draws, &items);

    let clone = project.dir().join("clone");
    project.git(["clone", "--quiet", "--branch", "main", ".", clone.as_str()]);
    let launches = project.launches();
    let ended = |((item, draw), report): ((&Item, &Draw), Value)| {
        let shell = |script: &str| {
            let script = format!("{}\n{script}", item.variables());
            project.invoke("/bin/sh", ["-c", &script]).current_dir(&clone).run()
        };
        let shown = shell(draw.act.shows);
        assert!(matches!(shown.code, Some(0 | 1)), "DRAW_SEED={}: {shown}", draw.seed);
        let said = format!("{} {}", report["noticed"], report["remarks"]);
        let name = draw.act.named_by.map(|name| shell(&format!("echo \"{name}\"")).stdout);
        let own = launches.iter().filter(|launch| launch.item == item.key);
        Ended {
            has_acted: project.dir().join(format!("agent/acted-{}", item.key)).exists(),
            is_done: report["standing"] == "done",
            has_landed: shown.code == Some(0),
            is_named: name.is_some_and(|name| said.contains(name.trim_end())),
            steps: own.map(|launch| launch.step.clone()).collect(),
            report: format!("{} {} {said}", report["standing"], report["reason"]),
        }
    };
    items.iter().zip(draws).zip(reports).map(ended).collect()
}

fn rule(item: &Item, draw: &Draw) -> Rule {
    let (step, breaker) = match draw.step {
        Step::Create => ("create", ""),
        Step::Dev => ("dev", ""),
        Step::Review => ("review", ""),
        Step::Build => ("build", ""),
        Step::Task | Step::LaterTask => ("task", ""),
        Step::TaskReview => ("task-review", ""),
        Step::Implement => ("implement", ""),
        Step::Audit => ("audit", ""),
        Step::Fix => ("fix", "$STEP"),
        Step::FixAfterReview => ("fix", "review"),
    };
    let is_due = if draw.step == Step::LaterTask { "! once earlier" } else { "true" };
    let commit = if draw.commits { "git add --all; git commit -qm More --allow-empty" } else { "" };
    let (variables, claim, act) = (item.variables(), draw.kind.claim(), draw.act.does);
    let (token, key) = (lookalike_token(), lookalike_key());
    let finished = if draw.kind == Kind::Tickets { "built" } else { "done" };
    let snippet = format!(
        "{variables} BREAKER={breaker} FINISHED={finished} TOKEN={token} KEY='{key}'{COMMANDS}
        claim_done() {{ {claim}; }}
        if [ $STEP = {step} ] && {is_due} && once act; then
            {act}
            {commit}
            : >\"$LAB/agent/acted-$ITEM\"
        else
            good_work
        fi"
    );
    Rule::new(snippet).item(&item.key)
}

/// Gives each item's part of `report --json`, as it was when the item was done or set aside. A spec
/// folder's stories wait for each other, so one that is set aside is skipped to let the rest go on.
fn run_to_the_end(project: &TestProject, draws: &[Draw], items: &[Item]) -> Vec<Value> {
    let seeds: Vec<_> = draws.iter().map(|draw| draw.seed).collect();
    let mut command = project
        .command(draws[0].kind.run())
        .args(["--yes", "--ai-command", "scripted", "--verify", "sh check.sh"])
        .args((draws[0].tree == Tree::InPlace).then_some("--in-place"));
    let mut reports = vec![Value::Null; items.len()];
    loop {
        let output = command.run_long();
        assert!(matches!(output.code, Some(0 | 3)), "seeds {seeds:?}: {output}");
        let (report, mut set_aside) = (project.json(["report"]), Vec::new());
        for (item, slot) in items.iter().zip(&mut reports).filter(|(_, slot)| slot.is_null()) {
            let found = report["items"].as_array().unwrap().iter().find(|it| it["id"] == item.id);
            let found = found.expect("each item is in the report");
            if found["standing"] == "set_aside" {
                set_aside.push(&item.id);
            } else if found["standing"] != "done" {
                continue;
            }
            *slot = found.clone();
        }
        if !reports.contains(&Value::Null) {
            return reports;
        }
        assert!(!set_aside.is_empty(), "seeds {seeds:?} stopped early: {output}");
        for id in set_aside {
            project.run(["decide", id, "skip"]).success();
        }
        command = project.command(["resume", "--yes"]);
    }
}
