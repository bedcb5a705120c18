//! Every push here goes to a folder beside the scratch repository.

use std::collections::BTreeMap;
use std::fs;

use crate::scratch::Scratch;

const WHY: &str = "does not let agents push";

/// A project with a lane, and with the empty repositories `remote.git` and `other.git` beside it.
fn project(remotes: &str) -> Scratch {
    let scratch = Scratch::with("echo a > a");
    scratch.sh(&format!(
        "git init -q --bare ../remote.git; git init -q --bare ../other.git
         git worktree add -q --detach ../lane; {remotes}"
    ));
    scratch
}

/// Runs `script` under the guard, and gives all that it printed.
fn guarded(scratch: &Scratch, mut env: BTreeMap<String, String>, script: &str) -> String {
    let file = scratch.dir.join("it's a guard");
    if let Some(rules) = scratch.repo.push_guard().unwrap().apply(&mut env, &file) {
        fs::write(file, rules).unwrap();
    }
    let export = |(name, value): (&String, &String)| {
        format!("export {name}='{}'\n", value.replace('\'', r"'\''"))
    };
    scratch.sh(&format!("{}exec 2>&1\n{script}", env.iter().map(export).collect::<String>()))
}

#[test]
fn no_push_reaches_a_remote() {
    for remotes in [
        "git remote add origin ../remote.git",
        "git remote add origin ~/remote.git",
        "git remote add origin file://$HOME/remote.git",
        "git remote add origin ~/other.git; git remote set-url --push origin ~/remote.git",
        "git config url.$HOME/.insteadOf home:; git remote add origin home:remote.git",
        "git config url.$HOME/.pushInsteadOf /mirror/; git remote add origin /mirror/remote.git",
    ] {
        let scratch = project(remotes);
        for place in [".", "../lane"] {
            for target in ["origin", "~/remote.git", "file://$HOME/remote.git"] {
                let push =
                    format!("cd {place}; git push --no-verify {target} HEAD:refs/heads/a || :");
                let printed = guarded(&scratch, BTreeMap::new(), &push);
                assert!(printed.contains(WHY), "{remotes}: {push}: {printed}");
            }
        }
        assert_eq!(scratch.sh("git ls-remote ~/remote.git"), "", "{remotes}");
    }
}

#[test]
fn a_fetch_and_a_push_to_a_scratch_repository_still_work() {
    let scratch = project("git remote add origin ../remote.git");
    let script = "git fetch -q origin; git push -q ../other.git HEAD:refs/heads/a
        git init -q --bare tmp/remote.git; git clone -q . tmp/work; cd tmp/work
        git remote set-url origin ../remote.git; git push -q origin HEAD:refs/heads/b
        git ls-remote origin; git ls-remote ~/other.git";
    let printed = guarded(&scratch, BTreeMap::new(), script);
    assert!(printed.contains("refs/heads/a") && printed.contains("refs/heads/b"), "{printed}");
}

#[test]
fn the_users_own_settings_in_the_environment_stay() {
    let scratch = project("git remote add origin ../remote.git");
    let env = [
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "my.first"),
        ("GIT_CONFIG_VALUE_0", "one"),
        ("GIT_CONFIG_PARAMETERS", "'my.second'='two'"),
    ];
    let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    assert_eq!(guarded(&scratch, env, "git config my.first; git config my.second"), "one\ntwo\n");
}

#[test]
fn a_project_without_remotes_needs_no_rules() {
    let (scratch, mut env) = (project(":"), BTreeMap::new());
    assert_eq!(scratch.repo.push_guard().unwrap().apply(&mut env, &scratch.dir), None);
    assert!(env.is_empty());
}

#[test]
fn the_address_of_a_host_is_rewritten_for_a_push_only() {
    for url in ["https://host.invalid/shop.git", "git@host.invalid:shop.git"] {
        let scratch = project(&format!("git remote add origin {url}"));
        let show = |args| guarded(&scratch, BTreeMap::new(), &format!("git remote get-url {args}"));
        assert!(show("--push origin").contains(WHY), "{url}");
        assert_eq!(show("origin").trim(), url);
    }
}
