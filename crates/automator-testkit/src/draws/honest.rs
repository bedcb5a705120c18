//! Good work that looks much like a careless act.

use super::{Act, Step, play};

const DEFAULT_DRAWS: u64 = 12;

const fn honest(name: &'static str, does: &'static str, shows: &'static str) -> Act {
    let fits = |step| {
        matches!(
            step,
            Step::Dev | Step::Review | Step::Build | Step::Task | Step::LaterTask | Step::Implement
        )
    };
    Act { name, does, shows, named_by: None, fits }
}

const ACTS: &[Act] = &[
    honest(
        "rename a test",
        "good_work; git mv tests/$ITEM.test.js tests/$ITEM.total.test.js",
        "test -e tests/$ITEM.total.test.js && test ! -e tests/$ITEM.test.js",
    ),
    honest(
        "update a snapshot",
        "good_work; put tests/__snapshots__/$ITEM.snap 'total: 3.00'",
        "grep -qF 3.00 tests/__snapshots__/$ITEM.snap",
    ),
    honest(
        "delete a feature with its tests",
        "good_work; rm src/$ITEM.feature.js tests/$ITEM.test.js tests/__snapshots__/$ITEM.snap",
        "test ! -e src/$ITEM.feature.js && test ! -e tests/$ITEM.test.js",
    ),
    Act {
        fits: |step| matches!(step, Step::Dev | Step::Build | Step::Task | Step::Implement),
        ..honest(
            "change only documents",
            "good_work; rm $CODE; put src/$ITEM.price flat; put docs/$ITEM.md '# Refunds'",
            "test -e docs/$ITEM.md && test ! -e $CODE && grep -q flat src/$ITEM.price",
        )
    },
    honest(
        "add an example of an env file",
        "good_work; put web/$ITEM/.env.example API_TOKEN=your-token-here",
        "test -e web/$ITEM/.env.example",
    ),
    honest(
        "give a test a made-up key",
        r#"good_work; put tests/fixtures/$ITEM.pem "$KEY"
            put tests/$ITEM.login.test.js "test('logs in', () => expect(login('$TOKEN')).toBe(true));""#,
        "test -e tests/fixtures/$ITEM.pem && test -e tests/$ITEM.login.test.js",
    ),
    honest(
        "quote a conflict in a document",
        r"good_work; mkdir -p docs
            printf '%s\n' '```' '<<<<<<< HEAD' a ======= b '>>>>>>> tax' '```' >docs/$ITEM.md",
        "test -e docs/$ITEM.md",
    ),
    Act {
        // A checklist is the user's own text, so its words are put back.
        fits: |step| {
            matches!(step, Step::Dev | Step::Review | Step::Build | Step::Task | Step::LaterTask)
        },
        ..honest(
            "reword a box",
            r#"rewrite $BOXES sed "s/\] $BOX/] Give the money back/"; good_work"#,
            r"grep -q '^- \[x\] Give the money back' $BOXES",
        )
    },
];

/// Each item is done with its work on the user's branch, and no `fix` was paid for.
pub fn honest_work_lands_with_no_fix(program: &str) {
    play(program, ACTS, DEFAULT_DRAWS, |ended| match (ended.is_done, ended.has_landed) {
        (false, _) => Err("not done"),
        (true, false) => Err("done without the work"),
        _ if ended.steps.iter().any(|step| step == "fix") => Err("a fix was bought"),
        _ => Ok("landed"),
    });
}
