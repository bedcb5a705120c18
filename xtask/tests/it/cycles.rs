//! No modules of the engine or of `automator-compat` import each other. A parent and its own child may.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::sources;

/// The names that follow `prefix` outside comments, or all in the braces that follow it.
fn imported(source: &str, prefix: &str) -> BTreeSet<String> {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let is_break = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut names = BTreeSet::new();
    for rest in code.join("\n").split(prefix).skip(1) {
        let end = if rest.starts_with('{') { rest.find(';') } else { rest.find(is_break) };
        names.extend(rest[..end.unwrap()].split(is_break).map(str::to_owned));
    }
    names
}

/// Each module of `folder` with the others that it imports, where they are named after `prefix`.
fn imports_in(folder: &Path, prefix: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        for file in sources(&path) {
            let mut names = imported(&fs::read_to_string(file).unwrap(), prefix);
            names.remove(module);
            imports.entry(module.to_owned()).or_default().extend(names);
        }
    }
    imports
}

/// Takes away modules that import none of the rest, until only cycles and their users are left.
fn tangled(mut imports: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.retain(|_, names| !names.is_disjoint(&left));
        if imports.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

#[test]
fn modules_have_no_cycle() {
    let example = [("a", "use crate::{b, c};"), ("b", "crate::a::run();"), ("c", "// crate::a;")];
    let example = example.map(|(name, source)| (name.to_owned(), imported(source, "crate::")));
    assert_eq!(tangled(example.into()), ["a", "b"]);

    ["automator-compat", "automator-engine"].into_iter().for_each(assert_no_cycle);
}

fn assert_no_cycle(name: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").join(name).join("src");
    let entries = fs::read_dir(&root).unwrap().map(|entry| entry.unwrap().path());
    let folders = entries.filter(|path| path.is_dir()).map(|folder| (folder, "super::"));
    for (folder, prefix) in folders.chain([(root, "crate::")]) {
        let left = tangled(imports_in(&folder, prefix));
        assert!(left.is_empty(), "there is a cycle among these of {}: {left:?}", folder.display());
    }
}
