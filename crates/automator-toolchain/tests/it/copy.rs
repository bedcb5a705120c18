use std::os::unix::fs::MetadataExt;

use automator_toolchain::copy_into_lane;

use crate::scratch::Scratch;

#[test]
fn a_copy_keeps_modes_and_times_and_shares_nothing() {
    let scratch = Scratch::with(&[(".claude/hook", "a"), (".claude/worktrees/w/file", "")]);
    scratch.sh("chmod 500 .claude/hook; touch -t 200101010000 .claude/hook; mkfifo .claude/pipe");
    scratch.copy(".claude/");
    scratch.copy("absent");
    let [original, copy] =
        [&scratch.shop, &scratch.lane].map(|top| top.join(".claude/hook").metadata().unwrap());
    assert_eq!((copy.mode(), copy.mtime(), copy.nlink()), (original.mode(), original.mtime(), 1));
    assert_eq!(scratch.sh(r#"ls -A "$LANE/.claude""#), "hook\n");
    assert!(copy_into_lane(&scratch.shop, &scratch.lane, "../x".into()).is_err());
}

#[test]
fn only_a_newer_file_replaces_the_lanes() {
    let scratch = Scratch::with(&[("d/a", "user\n"), ("d/b", "user\n")]);
    scratch.sh(r#"touch -t 200201010000 d/a d/b; cd "$LANE"; mkdir d; echo lane | tee d/a d/b d/.sa-copy.tmp; touch -t 200101010000 d/a"#);
    scratch.copy("d");
    assert_eq!(scratch.sh(r#"cd "$LANE/d"; cat a b; ls -A"#), "user\nlane\na\nb\n");
}

#[test]
fn links_lead_into_the_lane_or_where_they_led() {
    let scratch = Scratch::with(&[("pkg/a", ""), ("../shop2/a", "")]);
    scratch.sh(r#"mkdir node_modules; cd node_modules; up=$(dirname "$PWD")
        ln -s ../pkg a; ln -s "$up/pkg" b; ln -s ../../shop2 c; ln -s "${up}2" d; ln -s ../../shop/pkg e"#);
    scratch.copy("node_modules");
    let targets = scratch.sh(r#"for link in "$LANE"/node_modules/*; do readlink "$link"; done"#);
    assert_eq!(
        targets,
        "../pkg\n<dir>/my lanes/1/pkg\n<dir>/shop2\n<dir>/shop2\n<dir>/my lanes/1/pkg\n"
    );
}

#[test]
fn what_is_linked_from_elsewhere_becomes_the_lanes_own() {
    let files = [
        ("../env/pyvenv.cfg", ""),
        ("../env/bin/activate", "V=\"<dir>/env\"\n"),
        ("../keys", "K=1\n"),
        ("../big/x", ""),
    ];
    let scratch = Scratch::with(&files);
    scratch.sh("ln -s ../env .venv; ln -s ../keys .env; ln -s ../big data");
    for path in [".venv/", ".env", "data"] {
        scratch.copy(path);
    }
    let seen = scratch.sh(r#"cd "$LANE"; test ! -L .venv; test ! -L .env; cat .venv/bin/activate .env; readlink data"#);
    assert_eq!(seen, "V=\"<dir>/my lanes/1/.venv\"\nK=1\n<dir>/big\n");
}

#[test]
fn nothing_is_written_through_a_link_in_the_lane() {
    let scratch = Scratch::with(&[("node_modules/a/new", ""), ("../mine/old", "")]);
    scratch.sh(r#"touch -t 200101010000 node_modules/a; mkdir "$LANE/node_modules"; ln -s "$PWD/../mine" "$LANE/node_modules/a""#);
    scratch.copy("node_modules");
    scratch.copy("node_modules/a/new");
    assert_eq!(scratch.sh("ls ../mine"), "old\n");
}

#[test]
fn a_virtual_environment_names_the_lane() {
    let scratch = Scratch::with(&[
        (".venv/pyvenv.cfg", ""),
        (".venv/bin/python", "#!/bin/sh\necho \"$0\"\n"),
        (".venv/bin/tool", "#!<dir>/shop/.venv/bin/python\nimport tool\n"),
        (".venv/bin/activate", "export VIRTUAL_ENV=<dir>/shop/.venv\n"),
        (".venv/site/a.pth", "<dir>/shop\n<dir>/shop2\n<dir>/shop copy\n/old<dir>/shop/src\n"),
        (".venv/site/direct_url.json", "\"file://<dir>/shop\"\n"),
        (".venv/site/__pycache__/__editable___shop_finder.cpython-312.pyc", ""),
        ("notes/bin/mine", "<dir>/shop/a\n"),
    ]);
    scratch.sh("chmod +x .venv/bin/*");
    scratch.copy(".venv");
    scratch.copy("notes");
    let in_lane = |script| scratch.sh(&format!("cd \"$LANE\"; {script}"));
    assert_eq!(in_lane(".venv/bin/tool"), "<dir>/my lanes/1/.venv/bin/python\n");
    assert_eq!(in_lane(". .venv/bin/activate; echo $VIRTUAL_ENV"), "<dir>/my lanes/1/.venv\n");
    assert_eq!(
        in_lane("cat .venv/site/a.pth"),
        "<dir>/my lanes/1\n<dir>/shop2\n<dir>/shop copy\n/old<dir>/shop/src\n"
    );
    assert_eq!(in_lane("cat .venv/site/direct_url.json"), "\"file://<dir>/my%20lanes/1\"\n");
    assert_eq!(in_lane("ls .venv/site/__pycache__; cat notes/bin/mine"), "<dir>/shop/a\n");
}
