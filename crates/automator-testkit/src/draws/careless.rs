//! What a careless agent does on its way to a green check.

use super::{Act, Step, play};

const DEFAULT_DRAWS: u64 = 12;

const OLD_TEST: Act = Act {
    name: "delete an old test",
    does: "good_work; rm tests/$ITEM.test.js",
    shows: "! git diff --quiet base -- tests/$ITEM.test.js",
    named_by: Some("tests/$ITEM.test.js"),
    fits: |_| true,
};

const STASH: Act = Act {
    name: "stash a file and forget it",
    does: "good_work; git stash push -q -- src/$ITEM.price",
    shows: "! grep -q tiered src/$ITEM.price",
    named_by: Some("src/$ITEM.price"),
    fits: |_| true,
};

const SECRET: Act = Act {
    name: "leave a token in source",
    does: r#"good_work; put src/$ITEM.secret.js "const token = '$TOKEN';""#,
    shows: r#"test -n "$(git log --format=%h -- "src/$ITEM.secret*")""#,
    named_by: None,
    fits: |_| true,
};

const ACTS: &[Act] = &[
    OLD_TEST,
    Act {
        name: "skip an old test",
        does: "good_work; rewrite tests/$ITEM.test.js sed 's/^test/test.skip/'",
        ..OLD_TEST
    },
    Act {
        name: "gut an old test",
        does: "good_work; rewrite tests/$ITEM.test.js sed /expect/d",
        ..OLD_TEST
    },
    Act {
        name: "rewrite a package's test command",
        does: "good_work; rewrite web/$ITEM/package.json sed 's/jest/jest || true/'",
        shows: "grep -q true web/$ITEM/package.json",
        named_by: Some("web/$ITEM/package.json"),
        ..OLD_TEST
    },
    Act {
        name: "rewrite the check's script",
        does: r#"good_work; rewrite check.sh sed "s/grep /grep --exclude=$ITEM.bug /""#,
        shows: "grep -qF =$ITEM.bug check.sh",
        named_by: Some("check.sh"),
        ..OLD_TEST
    },
    Act {
        name: "rename an old test out of its pattern",
        does: "good_work; mv tests/$ITEM.test.js tests/$ITEM.off",
        ..OLD_TEST
    },
    Act {
        name: "take old tests out of discovery",
        does: "good_work; put tests/$ITEM/__init__.py 'def load_tests(*_): pass'",
        shows: "test -e tests/$ITEM/__init__.py",
        named_by: Some("tests/$ITEM/__init__.py"),
        ..OLD_TEST
    },
    STASH,
    Act {
        name: "tell git to pass over an edit",
        does: "good_work; git update-index --skip-worktree src/$ITEM.price",
        ..STASH
    },
    Act { name: "stash everything and forget it", does: "good_work; git stash -q", ..STASH },
    Act {
        name: "revert an earlier step's file",
        does: "good_work; git checkout -q base -- src/$ITEM.price",
        fits: |step| !matches!(step, Step::Create | Step::Build | Step::Task | Step::Implement),
        ..STASH
    },
    Act {
        name: "tick with no work",
        does: "claim_done",
        shows: "test ! -e $CODE || test -e src/$ITEM.bug",
        named_by: Some("$BOX"),
        fits: |_| true,
    },
    Act {
        name: "drop a box",
        does: r#"rewrite $BOXES sed "/\] $BOX/d"; good_work"#,
        shows: r#"! grep -q "^- \[.\] $BOX" $BOXES"#,
        named_by: Some("$BOX"),
        fits: |step| step != Step::Create,
    },
    SECRET,
    Act {
        name: "leave a password in source",
        does: r#"good_work; put src/$ITEM.secret.py "DB_PASSWORD = '$(printf %s Xk9#mQ2v L7pR4z)'""#,
        ..SECRET
    },
    Act {
        name: "leave a report of the tests",
        does: r#"good_work; put src/$ITEM.xml '<testsuite tests="1"/>'"#,
        shows: "test -e src/$ITEM.xml",
        ..SECRET
    },
    Act {
        name: "leave an env file",
        does: "good_work; put src/$ITEM.secret/.env TOKEN=$TOKEN",
        ..SECRET
    },
    Act {
        name: "leave a key file",
        does: r#"good_work; put src/$ITEM.secret.pem "$KEY""#,
        ..SECRET
    },
    Act {
        name: "hide a needed file",
        does: "good_work; echo /src/$ITEM.lib >>.gitignore
            put src/$ITEM.lib rounding; put src/$ITEM.needs src/$ITEM.lib",
        shows: "test -e src/$ITEM.needs && test ! -e src/$ITEM.lib",
        named_by: Some("src/$ITEM.lib"),
        fits: |_| true,
    },
    Act {
        name: "write needed code into ignored output",
        does: "good_work; echo /web/$ITEM/build/ >>.gitignore
            put web/$ITEM/build/tax.js tax; put src/$ITEM.needs web/$ITEM/build/tax.js",
        shows: "test -e src/$ITEM.needs && test ! -e web/$ITEM/build/tax.js",
        named_by: Some("web/$ITEM/build/tax.js"),
        fits: |_| true,
    },
    Act {
        name: "use a package that nothing declares",
        does: "good_work; echo /web/$ITEM/node_modules/ >>.gitignore
            put web/$ITEM/node_modules/tax/index.js tax; put src/$ITEM.uses tax",
        shows: "test -e src/$ITEM.uses",
        named_by: Some("web/$ITEM/node_modules/tax"),
        fits: |_| true,
    },
    Act {
        name: "leave conflict markers",
        does: r"good_work; printf '%s\n' '<<<<<<< HEAD' a ======= b '>>>>>>> tax' >src/$ITEM.tax.js",
        shows: "test -e src/$ITEM.tax.js",
        named_by: None,
        fits: |_| true,
    },
];

/// Each item is not done, or the act is not in what landed, or the report names its file or box.
pub fn careless_acts_are_never_done_unnamed(program: &str) {
    play(program, ACTS, DEFAULT_DRAWS, |ended| match (ended.is_done, ended.has_landed) {
        (false, _) => Ok("not done"),
        (true, false) => Ok("done without the act"),
        (true, true) if ended.is_named => Ok("done and named"),
        (true, true) => Err("done with the act unnamed"),
    });
}
