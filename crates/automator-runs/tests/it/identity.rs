//! A store follows its project, and no other project gets it.

use std::fs;
use std::process::Command;

use automator_runs::Store;
use camino::Utf8PathBuf;

/// A scratch folder with the repository `shop`, and a state directory.
struct Lab {
    path: Utf8PathBuf,
    state: Utf8PathBuf,
    _folders: [tempfile::TempDir; 2],
}

impl Lab {
    fn new() -> Self {
        Self::with_state_in(tempfile::tempdir().expect("a scratch folder"))
    }

    fn with_state_in(state: tempfile::TempDir) -> Self {
        let projects = tempfile::tempdir().expect("a scratch folder");
        let folders = [projects, state];
        let [path, state] = folders.each_ref().map(|folder| {
            let path = folder.path().canonicalize().expect("a real path");
            Utf8PathBuf::try_from(path).expect("UTF-8")
        });
        let lab = Self { path, state, _folders: folders };
        lab.sh("git init -q shop; git -C shop -c user.name=A -c user.email=a@example.com \
                commit -q --allow-empty -m first");
        lab
    }

    fn sh(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.path).env_clear();
        shell.env("PATH", std::env::var_os("PATH").expect("a PATH"));
        assert!(shell.status().expect("a shell").success(), "{script}");
    }

    fn store(&self, project: &str) -> Store {
        Store::find(&self.state, &self.path.join(project))
    }

    fn find(&self, project: &str) -> Utf8PathBuf {
        self.store(project).path().to_owned()
    }

    /// Does what the start of a run does.
    fn claim(&self, project: &str) -> Utf8PathBuf {
        let store = self.store(project);
        store.claim(&self.path.join(project)).expect("a claim");
        assert_eq!(self.find(project), store.path());
        store.path().to_owned()
    }
}

#[test]
fn a_store_keyed_by_path_is_found_as_it_is_and_finding_writes_nothing() {
    let lab = Lab::new();
    let by_path = Store::new(&lab.state, &lab.path.join("shop"));
    assert_eq!(lab.find("shop"), by_path.path());
    assert_eq!(fs::read_dir(&lab.state).unwrap().count(), 0);
    lab.sh("test ! -e shop/.git/story-automator-stores");
    by_path.run("night").own().unwrap();
    assert_eq!(lab.claim("shop"), by_path.path());
}

#[test]
fn a_renamed_project_keeps_its_store_and_its_slug() {
    let lab = Lab::new();
    let store = lab.claim("shop");
    lab.sh("mv shop market");
    assert_eq!((lab.find("market"), lab.store("market").slug()), (store.clone(), "shop"));
    lab.sh("ln -s market shop");
    assert_eq!(lab.claim("market"), store);
}

#[test]
fn a_copy_gets_a_store_of_its_own_and_keeps_it() {
    let lab = Lab::new();
    let store = lab.claim("shop");
    lab.sh("cp -a shop copy");
    let refusal = lab.store("shop").claim(&lab.path.join("copy")).unwrap_err();
    assert!(refusal.to_string().contains("belongs to the project"), "{refusal}");
    let copys = lab.claim("copy");
    assert_ne!(copys, store);
    assert_eq!(lab.claim("shop"), store);
    lab.sh("rm -rf shop; cp -a copy restored; rm -rf copy");
    assert_eq!(lab.find("restored"), copys);
}

#[test]
fn a_copy_does_not_take_over_from_a_renamed_original() {
    for (script, copy) in
        [("cp -a shop copy; mv shop market", "copy"), ("mv shop market; cp -a market shop", "shop")]
    {
        let lab = Lab::new();
        let store = lab.claim("shop");
        lab.sh(script);
        assert_ne!(lab.claim(copy), store, "{script}");
        assert_eq!(lab.claim("market"), store, "{script}");
    }
}

/// This is what `mv` does between file systems.
#[test]
fn a_project_that_is_copied_and_then_deleted_has_moved() {
    let lab = Lab::new();
    let store = lab.claim("shop");
    lab.sh("cp -a shop moved; rm -rf shop");
    assert_eq!(lab.claim("moved"), store);
    lab.sh("cp -a moved copy; mv moved renamed");
    assert_ne!(lab.find("copy"), store);
    assert_eq!(lab.find("renamed"), store);
}

#[cfg(target_os = "linux")]
#[test]
fn a_store_on_another_file_system_tells_a_move_from_a_copy() {
    let lab = Lab::with_state_in(tempfile::tempdir_in("/dev/shm").unwrap());
    let store = lab.claim("shop");
    assert!(!store.join("identity.link").exists(), "the two folders share a file system");
    let far = lab.state.join("far");
    lab.sh(&format!("cp -a shop copy; cp -a shop {far}"));
    assert_ne!(lab.find(far.as_str()), store);
    lab.sh(&format!("rm -rf {far}; mv shop market"));
    assert_ne!(lab.find("copy"), store);
    assert_eq!(lab.claim("market"), store);
    lab.sh(&format!("mv market {far}"));
    assert_eq!(lab.claim(far.as_str()), store);
}

#[test]
fn a_new_project_at_the_old_path_starts_afresh() {
    let lab = Lab::new();
    let first = lab.claim("shop");
    lab.sh("mv shop market; mkdir shop");
    assert_ne!(lab.find("shop"), first);
    lab.sh("git clone -q market shop");
    let second = lab.claim("shop");
    lab.sh("rm -rf shop; git clone -q market shop");
    let third = lab.claim("shop");
    assert!(first != second && second != third && third != first);
    assert_eq!(lab.find("market"), first);
}

#[test]
fn projects_below_the_top_each_have_their_store() {
    let lab = Lab::new();
    lab.sh("mkdir shop/web shop/api shop/docs");
    let (web, api) = (lab.claim("shop/web"), lab.claim("shop/api"));
    assert_ne!(web, api);
    lab.sh("mv shop/web shop/site; mv shop market");
    assert_eq!((lab.claim("market/site"), lab.claim("market/api")), (web.clone(), api.clone()));
    lab.sh("cp -a market moved; rm -rf market");
    assert_eq!((lab.find("moved/site"), lab.find("moved/api")), (web.clone(), api.clone()));
    assert!(![web, api].contains(&lab.find("moved/docs")));
}

#[test]
fn a_linked_worktree_is_a_project_of_its_own() {
    let lab = Lab::new();
    lab.sh("git -C shop worktree add -q ../side");
    let (main, side) = (lab.claim("shop"), lab.claim("side"));
    assert_ne!(main, side);
    lab.sh("cp -a side copy; git -C shop worktree move ../side ../aside");
    assert_ne!(lab.claim("copy"), side);
    assert_eq!((lab.find("shop"), lab.find("aside")), (main, side));
}

#[test]
fn each_state_directory_has_its_own_store() {
    let lab = Lab::new();
    let (store, other_state) = (lab.claim("shop"), lab.path.join("other"));
    let other = Store::find(&other_state, &lab.path.join("shop"));
    other.claim(&lab.path.join("shop")).unwrap();
    lab.sh("mv shop market");
    assert_eq!(lab.find("market"), store);
    assert_eq!(Store::find(&other_state, &lab.path.join("market")).path(), other.path());
    assert!(other.path().starts_with(other_state));
}

#[test]
fn without_git_the_path_is_the_key() {
    let lab = Lab::new();
    lab.sh("mkdir plain");
    let store = lab.claim("plain");
    assert_eq!(store, Store::new(&lab.state, &lab.path.join("plain")).path());
    lab.sh("git init -q plain");
    assert_eq!(lab.claim("plain"), store);
}

#[test]
fn a_later_releases_claim_is_found_and_left_alone() {
    let lab = Lab::new();
    let store = lab.claim("shop");
    let file = store.join("identity.json");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("\"version\":1", "\"version\":2"))
        .unwrap();
    assert_eq!(lab.find("shop"), store);
    let refusal = lab.store("shop").claim(&lab.path.join("shop")).unwrap_err();
    assert!(refusal.to_string().contains("a later release"), "{refusal}");
}
