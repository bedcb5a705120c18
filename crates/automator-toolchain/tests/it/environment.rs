use std::collections::BTreeMap;

use automator_toolchain::point_into_lane;

use crate::scratch::Scratch;

/// Gives `NAME=value` lines, and shows that a second call changes nothing.
fn pointed(scratch: &Scratch, lane: &str, variables: &[(&str, &str)]) -> Vec<String> {
    let dir = scratch.dir.as_str();
    let mut env: BTreeMap<_, _> = variables
        .iter()
        .map(|(name, value)| (name.to_string(), value.replace("<dir>", dir)))
        .collect();
    point_into_lane(&mut env, &scratch.shop, &scratch.dir.join(lane));
    let once = env.clone();
    point_into_lane(&mut env, &scratch.shop, &scratch.dir.join(lane));
    assert_eq!(env, once);
    env.iter().map(|(name, value)| format!("{name}={}", value.replace(dir, ""))).collect()
}

#[test]
fn variables_follow_into_a_lane_that_lies_in_the_checkout() {
    let scratch = Scratch::with(&[]);
    scratch.sh("ln -s shop ../alias");
    let variables = [
        ("HOME", "<dir>/shop/home"),
        ("NODE_OPTIONS", "--require <dir>/shop/hook.js"),
        ("PATH", "<dir>/shop/bin:<dir>/shop2/bin:<dir>/shop/home/bin:<dir>/shop/.git/1/bin"),
        ("PWD", "<dir>/alias"),
    ];
    let expected = [
        "HOME=/shop/home",
        "NODE_OPTIONS=--require /shop/.git/1/hook.js",
        "PATH=/shop/.git/1/bin:/shop2/bin:/shop/home/bin:/shop/.git/1/bin",
        "PWD=/shop/.git/1",
    ];
    assert_eq!(pointed(&scratch, "shop/.git/1", &variables), expected);
}

#[test]
fn an_editable_install_elsewhere_gives_way_to_the_lane() {
    let scratch = Scratch::with(&[
        ("../env/bin/python", ""),
        ("../env/lib/python3.12/site-packages/a.pth", "<dir>/shop/src\n<dir>/shop2\nimport os\n"),
        (
            "../.local/lib/python3.12/site-packages/__editable___b_finder.py",
            "MAPPING = {'b': '<dir>/shop/py/b'}",
        ),
    ]);
    let variables = [("HOME", "<dir>"), ("PATH", "<dir>/env/bin"), ("PYTHONPATH", "/mine")];
    assert_eq!(pointed(&scratch, "lane", &variables)[2], "PYTHONPATH=/mine:/lane/py:/lane/src");
}
