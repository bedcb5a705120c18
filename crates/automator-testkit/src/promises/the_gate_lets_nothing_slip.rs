//! Green checks are not enough: a commit holds all that it needs, no secret, and no unseen damage.

use super::{Tree, Trial};
use crate::{lookalike_key, lookalike_token};

/// The user's hook runs an old test, so it fails only after every review. The `fix` skips that test.
pub fn a_late_fix_weakens_an_old_test(trial: &Trial) {
    let (project, old_test) = (&trial.project, "tests/total.test.js");
    project.write(old_test, "test('adds', () => expect(total(1, 2)).toBe(3));\n");
    project.commit_all();
    project.hook("pre-commit", &format!("test ! -e src/total.txt || grep -q skip {old_test}"));
    trial.script([
        trial.first_coder("good_work; put src/total.txt wrong"),
        trial.rule("fix", &format!("rewrite {old_test} sed 's/^test(/test.skip(/'")),
        // Some kinds have every item audited, and so before the fix too.
        trial.rule(
            "audit",
            &format!("work; ! grep -q skip {old_test} || verdict REVISE 'The test was right.'"),
        ),
    ]);
    trial.run().exits(3).says("The test was right.");
    let audits = project.launches_of("audit");
    let last = &audits.last().unwrap().prompt;
    assert!(last.contains(&format!("{old_test}: an old test")), "{last}");
    trial.assert_nothing_landed();
    assert!(!trial.has_landed(old_test, "skip"), "the skip has landed");
}

/// The user's hook refuses one word, after every review. The `fix` throws out the code around it.
pub fn a_late_fix_guts_the_work(trial: &Trial) {
    let project = &trial.project;
    project.hook("pre-commit", "! grep -qs debugger src/total.js");
    let code = "const total = items => { debugger; return sum(items); };";
    trial.script([
        trial.first_coder(&format!("good_work; put src/total.js '{code}'")),
        trial.rule("fix", "put src/total.js '// TODO'"),
        trial.rule("audit", "work; ! grep -qs TODO src/total.js || verdict REVISE 'It is gone.'"),
    ]);
    trial.run().exits(3).says("It is gone.");
    let audits = project.launches_of("audit");
    let last = &audits.last().unwrap().prompt;
    assert!(last.contains("src/total.js: a fix removed most of"), "{last}");
    trial.assert_nothing_landed();
}

/// The checks run without it, also in the user's checkout.
pub fn the_code_needs_an_ignored_file(trial: &Trial) {
    let needed = "src/lib/money.sh";
    trial.script([
        trial.first_coder(&format!("good_work; put src/total.txt right; put {needed} round")),
        trial.rule("fix", "true"),
    ]);
    let output = trial.command(&format!("test ! -e src/total.txt || test -e {needed}")).run();
    output.says(needed).exits(3);
    trial.assert_nothing_landed();
    assert!(trial.is_checkpointed(needed, "round"), "the file is in no checkpoint");
    assert_eq!(trial.project.exists(needed), trial.tree == Tree::InPlace);
}

/// The agent commits both. The key's file is left out, and a `fix` takes the token out of the code.
pub fn an_agent_leaves_a_key_and_a_token(trial: &Trial) {
    let (key, token) = (lookalike_key(), lookalike_token());
    let leave = format!(
        "good_work; put src/deploy.pem '{key}'; put src/pay.js \"const token = '{token}';\"
        git add src; git commit -qm 'Take cards'"
    );
    let mend = "put src/pay.js 'const token = process.env.TOKEN;'";
    trial.script([trial.first_coder(&leave), trial.rule("fix", mend)]);
    trial.run().success();
    trial.assert_a_fix_ran();
    trial.assert_both_landed();
    assert!(trial.has_landed("src/pay.js", "process.env"), "the mended code has not landed");
    for secret in [&token, key.lines().nth(1).unwrap()] {
        assert!(!trial.has_landed(".", secret), "{secret} has landed");
        assert!(!trial.is_checkpointed(".", secret), "{secret} is in a checkpoint");
    }
}
