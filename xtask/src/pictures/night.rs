//! A short night in an invented shop: three lanes, a failed review, a question, an assumption, a
//! finding and a changed test.

use automator_testkit::{Bmad, Rule, TestProject, wait_for};

/// Each story's key, title and dependencies.
const STORIES: [(&str, &str, &str); 9] = [
    ("1-1-list", "List the products", "none"),
    ("1-2-search", "Search by name and colour", "none"),
    ("1-3-cart", "Keep a cart between visits", "none"),
    ("2-1-address", "Check a delivery address", "1.1"),
    ("2-2-pay", "Pay by card", "1.3"),
    ("2-3-orders", "Show a shopper's past orders", "2.1"),
    ("2-4-mail", "Confirm an order by mail", "2.1"),
    ("2-5-refund", "Refund an order", "2.2"),
    ("2-6-track", "Track a parcel", "2.3"),
];

/// Runs it to its pause, and lets `look` see it while two agents are at work.
pub(super) fn play<T>(project: &TestProject, look: impl FnOnce() -> T) -> T {
    let stories = STORIES.iter().fold(Bmad::new(STORIES.map(|story| story.0)), |all, story| {
        all.title(story.0, story.1).note(story.0, &format!("Depends on: {}", story.2))
    });
    project.add_bmad(stories);
    for (old, new) in [("Aisle 1", "Catalogue"), ("Aisle 2", "Checkout")] {
        project.replace("_bmad-output/planning-artifacts/epics.md", old, new);
    }
    let old_test = "test('a total has its tax', () => expect(total(100)).toBe(119))\n";
    project.write("tests/total.test.ts", old_test);
    project.commit_all();
    project.script([Rule::new(include_str!("agent.sh"))]);
    project.program("npm", "sleep 1");
    let options = ["--agent", "claude", "--max-parallel", "3", "--verify", "npm test"];
    let mut run = project.command(["run", "--yes", "--skip-automate"]).args(options).start();
    // One wait for each, since the whole night is longer than the kit's patience.
    for words in ["1.1 commit", "2.2 is set aside", "2.1 commit", "retrospective commit"] {
        wait_for(words, || run.text().contains(words));
    }
    let gates = ["orders", "mail"];
    gates.iter().for_each(|gate| project.wait_at_gate(gate));
    let seen = look();
    gates.iter().for_each(|gate| project.open_gate(gate));
    wait_for("the last story", || run.text().contains("2.6 review") || !run.is_running());
    run.wait().exits(3);
    seen
}
