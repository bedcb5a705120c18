//! What agents say reaches later agents, the commit, a notice and the report.

use automator_testkit::{Rule, wait_for};
use serde_json::json;

use crate::{run_with, sprint};

/// It is made up. The story removes it from a file, so it is in the diff.
const KEY: &str = "q7Zt4mW9xK2vB8nR5cY1";

#[test]
fn closing_lines_and_findings_reach_everyone_once() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.write("src/old.txt", format!("key = {KEY}\n"));
    project.commit_all();
    project.set_env("SHOP_API_KEY", KEY);
    let long = "Buyers can fill a cart, and it is kept between visits. ".repeat(3);
    let dev = format!(
        "work; rm src/old.txt; echo '- [ ] Buy the domain (deferred: needs a card)' >>\"$FILE\"
        say 'SUMMARY: {long}'; say '**ASSUMED:** Prices are in euros.'
        say '- FOR_A_PERSON: Buy the domain.'; say 'NEEDS_INPUT: May guests buy?'"
    );
    let review = "story done; board done; say 'ASSUMED: prices are in euros'
        say 'ALREADY_DONE: It needed nothing.'
        printf '\\n## Senior Developer Review (AI)\\n- [ ] [AI-Review][High] No limit [a.js:7]\\n' >>\"$FILE\"";
    project.script([Rule::on("dev", dev), Rule::on("review", review)]);
    let notify = format!("cat >> '{}/notices'", project.dir());
    project.run(run_with(&["--notify", &notify])).success();

    let prompt = &project.launches_of("review")[0].prompt;
    for words in ["- Prices are in euros.", "- May guests buy?", "- Buy the domain."] {
        assert!(prompt.contains(words), "{words} in:\n{prompt}");
    }
    let body = project.git(["log", "--format=%b", "--grep=story-1.1"]);
    assert!(body.starts_with("Buyers can fill") && body.lines().take(3).all(|it| it.len() <= 100));
    let item = &project.json(["report"])["items"][0];
    assert_eq!(
        [&item["summary"], &item["assumed"], &item["for_a_person"], &item["questions"]],
        [
            &json!(long.trim_end()),
            &json!(["Prices are in euros."]),
            &json!(["Buy the domain."]),
            &json!(["May guests buy?"])
        ]
    );
    assert_eq!(item["files"][0], json!({"path": "src/1-1-cart.txt", "added": 1, "removed": 0}));
    project.run(["report", "--html", "../page.html"]).success();
    let page = project.read("../page.html");
    assert!(page.contains("+1-1-cart") && page.contains("-key = [secret]") && !page.contains(KEY));
    project.run(["report"]).says("1.1: high: No limit (a.js:7)");
    wait_for("the last notice", || project.read("../notices").contains("run_ended"));
    let notices = project.read("../notices");
    let jobs: Vec<_> = notices.lines().filter(|line| line.contains("Buy the domain")).collect();
    assert!(jobs.len() == 1 && jobs[0].contains("May guests buy?"), "{notices}");
}

#[test]
fn a_question_after_create_waits_and_its_answer_reaches_later_stories_and_runs() {
    let project = sprint(&["1-1-cart", "1-2-pay: review", "1-3-ship: ready-for-dev"]);
    project.script([
        Rule::on("create", "work; say 'NEEDS_INPUT: Which currency?'").times(1),
        Rule::on("dev", "say 'ALREADY_DONE: The cart ships.'").item("1-3-ship"),
    ]);
    project.run(run_with(&["1.1-1.2", "--in-order"])).exits(3).says("Which currency?");
    assert_eq!(project.steps(), ["create 1-1-cart"]);
    project.run(["decide", "1.1", "retry", "--note", "Euros only."]).success();
    project.run(["resume", "--yes"]).success();

    project.run(run_with(&["1.3"])).exits(3);
    for item in ["1-2-pay", "1-3-ship"] {
        let launches: Vec<_> =
            project.launches().into_iter().filter(|it| it.item == item).collect();
        let [only] = &launches[..] else { panic!("{item} had {} launches", launches.len()) };
        assert!(only.prompt.contains("Which currency?") && only.prompt.contains("Euros only."));
    }
    assert_eq!(project.json(["report"])["items"][0]["already_done"], "The cart ships.");
}
