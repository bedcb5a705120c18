//! Flow definitions: reading, writing and filling them.
#![allow(clippy::unwrap_used)]

use std::fs;

use automator_truth::flows::{
    Definition, DefinitionError, Export, NewFlow, Parameters, Scope, Step, StepFile, Store, resolve,
};
use camino::Utf8Path;
use tempfile::TempDir;

const CREATED: &str = "2030-01-02T03:04:05Z";

fn store() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let store = Store::new(root.join("project"), root.join("home"));
    (folder, store)
}

fn ship() -> NewFlow {
    NewFlow::new("Ship Fix", ["/deploy {{env}}", "/spec new {{input}}"])
}

fn written(store: &Store, bytes: impl AsRef<[u8]>) -> Definition {
    let path = store.project().join(".codevoyant/flows/ship/flow.md");
    automator_fs::write_atomic(&path, bytes.as_ref()).unwrap();
    store.find("ship", None).unwrap()
}

fn parameters(pairs: &[(&str, &str)]) -> Parameters {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

#[test]
fn a_new_flow_has_its_flags_in_both_files() {
    let (_folder, store) = store();
    let mut flow = ship();
    flow.flags = vec!["--branch".into(), "fix/a".into()];
    store.create(&flow, CREATED).unwrap();
    let files = store.find("ship fix", None).unwrap().contents().unwrap().files;
    let shown: String = files.iter().map(|f| format!("--- {} ---\n{}", f.path, f.text)).collect();
    assert_eq!(shown.matches("/deploy {{env}} --branch fix/a").count(), 3);
    insta::assert_snapshot!(shown);
}

#[test]
fn bad_names_and_steps_write_nothing() {
    let (folder, store) = store();
    let names = ["", " ", "../out", "a/b", "a\\b", ".", "..", "a\nb", &"x".repeat(300)];
    let steps: [&[&str]; 4] = [&[], &[" "], &["one\n2. [ ] two"], &["/go <!-- now -->"]];
    let bad_names = names.iter().map(|name| NewFlow::new(*name, ["/go"]));
    for flow in bad_names.chain(steps.iter().map(|steps| NewFlow::new("ok", steps.to_vec()))) {
        let refusal = store.create(&flow, CREATED);
        assert!(matches!(refusal, Err(DefinitionError::Invalid(_))), "{flow:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn replacing_needs_consent_and_leaves_no_old_step() {
    let (_folder, store) = store();
    store.create(&ship(), CREATED).unwrap();
    let mut shorter = NewFlow::new("ship-fix", ["/one"]);
    assert!(matches!(store.create(&shorter, CREATED), Err(DefinitionError::Exists(_))));
    shorter.replace = true;
    let definition = store.create(&shorter, CREATED).unwrap();
    assert_eq!(definition.location().step_files().unwrap().len(), 1);
}

#[test]
fn local_comes_first_and_one_folder_is_one_scope() {
    let (_folder, store) = store();
    let error = store.find("ship-fix", None).unwrap_err().to_string();
    assert!(error.contains("project/.codevoyant") && error.contains("home/.codevoyant"));
    let mut global = ship();
    global.scope = Scope::Global;
    store.create(&global, CREATED).unwrap();
    assert_eq!(store.find("ship-fix", None).unwrap().notice(), None);
    store.create(&ship(), CREATED).unwrap();
    let found = store.find("ship-fix", None).unwrap();
    assert!(found.location().scope == Scope::Local && found.notice().is_some());
    let scopes =
        |store: &Store| store.list(None).unwrap().iter().map(|f| f.scope).collect::<Vec<_>>();
    assert_eq!(scopes(&store), [Scope::Local, Scope::Global]);
    assert_eq!(scopes(&Store::new(store.home(), store.home())), [Scope::Global]);
}

const SAMPLE: &str = "# Flow: Ship\n\n## Metadata\n\n- **Slug**: ship\n- **Scope**: local\n\
    - **Created**: unknown\n- **Status**: Active\n\n## Parameters\n\n\
    <!-- One bullet for each\n- `{{placeholder}}` -->\n- `{{env}}` — unlike {{input}}\n\n\
    ## Steps\n\n1. [x] /one <!-- > later -->\n   - [ ] a reminder\n2. [ ] /two {{env}}\n\n\
    ```\n3. [ ] /example\n```\n\n## Notes\n\n1. [ ] not a step\n";

#[test]
fn every_form_of_a_file_reads_alike() {
    let (_folder, store) = store();
    let utf16 = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "  \n"),
        SAMPLE.replace("**:", ":**").replace("[x]", "[X]").replace("## Steps", "## STEPS"),
        format!("\u{feff}{}", SAMPLE.trim_end()),
    ];
    for form in forms.into_iter().map(String::into_bytes).chain([utf16]) {
        let definition = written(&store, form);
        let steps = [Step::new(1, "/one", true), Step::new(2, "/two {{env}}", false)];
        assert_eq!((definition.steps(), definition.problem()), (&steps[..], None));
        assert_eq!((definition.status(), definition.missing()), (Some("Active"), vec![]));
        assert_eq!(definition.declared(), ["env"]);
    }
}

#[test]
fn an_ambiguous_file_names_its_line_and_cause() {
    let (_folder, store) = store();
    for (old, new, expected) in [
        ("2. [ ]", "1. [ ]", "flow.md:20: step 1 is given twice"),
        ("2. [ ]", "2.", "flow.md:20: this step has no box"),
        ("2. [ ]", "- [ ]", "flow.md:20: this step has no number"),
        ("/two {{env}}", "", "flow.md:20: step 2 has no command"),
        ("Active", "Active\n- **Status**: Complete", "flow.md:9: the field Status is given twice"),
        ("2. [ ]", "<<<<<<< ours\n=======\n>>>>>>> theirs\n2. [ ]", "conflict"),
    ] {
        let problem = written(&store, SAMPLE.replace(old, new)).runnable().unwrap_err().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn mending_keeps_the_form_of_the_file() {
    let (_folder, store) = store();
    let whole = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let definition = written(&store, whole.replace("- **Created**: unknown\r\n", ""));
    definition.location().add_missing_parts().unwrap();
    assert_eq!(fs::read_to_string(definition.location().flow_file()).unwrap(), whole);
    for bare in ["", "# Flow", "1. [ ] /one", "# Flow\n\n## Steps", "## Metadata\n1. [ ] /one\n"] {
        written(&store, bare).location().add_missing_parts().unwrap();
        assert_eq!(store.find("ship", None).unwrap().missing(), [""; 0], "{bare}");
    }
}

#[test]
fn a_definition_that_would_be_misread_is_named_and_not_edited() {
    let (_folder, store) = store();
    let location = written(&store, SAMPLE).location().clone();
    let (before, after) = SAMPLE.split_once("Active").unwrap();
    for (status, cause) in
        [(b"\running", "a carriage return"), (b"Activ\xe9e", "bytes that are not")]
    {
        let saved = [before.as_bytes(), status, after.as_bytes()].concat();
        fs::write(location.flow_file(), &saved).unwrap();
        let refusal = location.mark_complete().unwrap_err().to_string();
        assert!(refusal.contains(&format!("flow.md:8: this line holds {cause}")), "{refusal}");
        assert_eq!(fs::read(location.flow_file()).unwrap(), saved);
    }
}

#[test]
fn values_and_flags_are_put_in_once() {
    let values = parameters(&[("input", "--env {{env}}"), ("env", "stage")]);
    let cases: [(&str, &[&str], &str, usize); 8] = [
        ("/a {{input}} {{env}} {{x}}", &[], "/a --env {{env}} stage {{x}}", 0),
        ("/a {{input}}", &["--env", "{{env}}"], "/a --env {{env}} --env {{env}}", 0),
        ("/a --env {{env}} b", &["--env", "live"], "/a --env live b", 1),
        ("/a --env {{env}}", &["--env=stage"], "/a --env=stage", 0),
        ("/a --fast {{env}}", &["--fast"], "/a --fast stage", 0),
        ("/a -m \"x -m y\" -m z", &["-m", "p q"], "/a -m \"p q\"", 1),
        ("/a it's --n=1 'b'", &["--n", "2", "--n", "3"], "/a it's --n 3 'b'", 1),
        ("/a --branches", &["word", "--branch", "-q"], "/a --branches word --branch -q", 0),
    ];
    for (command, flags, expected, notices) in cases {
        let flags: Vec<_> = flags.iter().map(|flag| flag.to_string()).collect();
        let resolved = resolve(command, &values, &flags);
        assert_eq!((resolved.command.as_str(), resolved.notices.len()), (expected, notices));
    }
}

#[test]
fn a_step_file_is_filled_and_the_users_words_stay() {
    let (_folder, store) = store();
    let path = store.project().join("step-1.md");
    let text = "# Step 1: /go {{a}}\n\n## Parameters\n\n{param-name} = x\n\n### Mine\n\nKeep ${#x}.\n\n\
        ## Agent prompt\n\nYour task: /go {{a}}\nRun {step-command} on {{a}} and {{b}}.";
    automator_fs::write_atomic(&path, text.as_bytes()).unwrap();
    let (step, values) = (Step::new(1, "/go {{a}}", false), parameters(&[("a", "{step-command}")]));
    let filled = StepFile::read(&path).unwrap().fill(&step, "/go {{a}} -q", &values, "log {{a}}\n");
    assert!(filled.contains("Keep ${#x}.") && !filled.contains("{param-name}"));
    insta::assert_snapshot!(filled);
}

#[test]
fn notes_are_found_outside_fences() {
    let (_folder, store) = store();
    let text = format!("{SAMPLE}<!-- >> split\nit -->\n```\n<!-- > example -->\n```\n");
    let notes = written(&store, text).contents().unwrap().notes();
    let found: Vec<_> = notes.iter().map(|note| (note.line, note.major, &*note.text)).collect();
    assert_eq!(found, [(18, false, "later"), (29, true, "split it")]);
}

#[test]
fn a_saved_skill_keeps_text_as_text() {
    let (_folder, store) = store();
    let flow = NewFlow::new("ship", ["/say it's $HOME {{input}}", "/deploy {{env}}"]);
    let definition = store.create(&flow, CREATED).unwrap();
    let mut export = Export::new("Ship It");
    export.description = Some("Ships: fast\n--- # really".into());
    let path = store.export(&definition, &export).unwrap();
    assert!(matches!(store.export(&definition, &export), Err(DefinitionError::Exists(_))));
    assert!(store.export(&definition, &Export::new("../out")).is_err());
    assert_eq!(path, store.project().join("skills/ship-it/SKILL.md"));
    insta::assert_snapshot!(fs::read_to_string(path).unwrap());
}

#[test]
fn a_stray_fence_hides_no_step() {
    let (_folder, store) = store();
    let definition = written(&store, "## Steps\n1. [ ] /build\n```\n2. [ ] /ship\n");
    assert!(definition.runnable().unwrap_err().message().contains("not closed"));
}
