//! A whole run reads files as people save them, and leaves each in its form.

use automator_testkit::{Rule, TestProject};

use crate::{RUN, sprint};

type Form = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Form); 6] = [
    ("CRLF with a byte-order mark", |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
    }),
    ("UTF-16", |text| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("Windows-1252, and no final line end", |text| {
        text.trim_end().chars().map(|letter| u8::try_from(letter).expect("Latin-1")).collect()
    }),
    ("mixed line ends", |text| {
        let lines = text.lines().zip(["\r\n", "\n"].into_iter().cycle());
        lines.flat_map(|(line, end)| [line, end]).collect::<String>().into()
    }),
    ("tabs, trailing spaces and blank lines", |text| {
        text.replace("  ", "\t").replace(": ", ":\t").replace('\n', "  \n\n").into()
    }),
    ("capitals in keys and headings", |text| {
        let words = ["development_status", "implementation_artifacts", "Status", "Story", "Tasks"];
        words.iter().fold(text.to_owned(), |text, it| text.replace(it, &it.to_uppercase())).into()
    }),
];

fn board(cart: &str, pay: &str) -> String {
    format!(
        "# Café\ndevelopment_status:\n  epic-1: in-progress\n  1-1-cart: '{cart}' # first\n  \
         1-2-pay: {pay}\n  1-3-ship: blocked\n"
    )
}

fn story(status: &str, mark: char) -> String {
    format!(
        "# Story\n\nStatus: {status}\n\n## Tasks\n\n- [x] Plan the café\n  - [{mark}] Make it work\n"
    )
}

/// The agent's tools know only plain text, so it copies files that are ready in the form.
fn script(project: &TestProject, form: Form) {
    for (name, text) in [
        ("board", board("done", "ready-for-dev")),
        ("built", story("review", 'x')),
        ("open", story("done", ' ')),
        ("done", story("done", 'x')),
    ] {
        project.write(project.dir().join(name), form(&text));
    }
    project.script([
        Rule::on("review", r#"cp "$LAB/board" "$ARTIFACTS/sprint-status.yaml""#).item("1-1-cart"),
        Rule::on("dev", r#"put src/pay.txt pay; cp "$LAB/built" "$FILE""#),
        Rule::on("review", r#"cp "$LAB/open" "$FILE""#).times(1),
        Rule::on("review", r#"cp "$LAB/done" "$FILE""#),
    ]);
}

/// The agent marks the cart done on the board and the payment in its file, and the run brings the
/// other record of each in line. The first `done` of the payment has an open box.
#[test]
fn a_run_leaves_the_board_and_the_story_files_in_their_form() {
    for (name, form) in FORMS {
        let project = sprint(&["1-1-cart", "1-2-pay", "1-3-ship"]);
        let file = |key| project.artifacts().join(format!("{key}.md"));
        let (cart, pay) = (file("1-1-cart"), file("1-2-pay"));
        project.write(project.board_file(), form(&board("review", "ready-for-dev")));
        project.write(&cart, form(&story("review", 'x')));
        project.write(&pay, form(&story("ready-for-dev", ' ')));
        for path in ["_bmad/bmm/config.yaml", "_bmad-output/planning-artifacts/epics.md"] {
            project.write(path, form(&project.read(path).replace(": pay", ": Pay by card")));
        }
        let policy = "{\n  \"workflow\": {\"repeat\": {\"review\": {\"maxCycles\": 2}}}\n}\n";
        project.write("story-automator.policy.json", form(policy));
        project.commit_all();
        script(&project, form);

        let output = project.run(RUN);
        assert_eq!(output.code, Some(0), "{name}: {output}");
        let steps = ["review 1-1-cart", "dev 1-2-pay", "review 1-2-pay", "review 1-2-pay"];
        assert_eq!(project.steps(), steps, "{name}");
        assert!(project.subjects().contains(&"feat(story-1.2): pay by card".to_owned()), "{name}");
        let (files, done) = (project.files(), story("done", 'x'));
        for (path, text) in
            [(project.board_file(), &board("done", "done")), (cart, &done), (pay, &done)]
        {
            let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
            assert_eq!(shown(&files[&path]), shown(&form(text)), "{name}: {path}");
        }
        assert_eq!(project.git_status(), "", "{name}");
    }
}

#[test]
fn bytes_from_a_windows_code_page_are_named_and_stop_no_story() {
    let project = sprint(&["1-1-cart"]);
    let epics = b"## Epic 1: Shop\r\n\r\n### Story 1.1: Caf\xe9\r\n";
    project.write("_bmad-output/planning-artifacts/epics.md", epics);
    project.commit_all();

    let warning = "this line holds bytes that are not UTF-8 (0xE9)";
    project.run(RUN).success().says("epics.md:3").says(warning);
    assert!(project.subjects().contains(&"feat(story-1.1): caf\u{fffd}".to_owned()));
}

const UNREADABLE: [(&str, Form); 2] = [
    ("UTF-16 without a byte-order mark", |text| {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("carriage return (CR) without a line feed", |text| text.replace('\n', "\r").into()),
];

#[test]
fn a_file_that_cannot_be_read_is_named_before_anything_is_spent() {
    for (cause, form) in UNREADABLE {
        for name in ["sprint-status.yaml", "1-1-cart.md", "config.yaml"] {
            let project = sprint(&["1-1-cart"]);
            let cart = project.artifacts().join("1-1-cart.md");
            project.write(project.board_file(), "development_status:\n  1-1-cart: review\n");
            project.write(&cart, story("done", ' '));
            let files = [project.board_file(), cart, "_bmad/bmm/config.yaml".into()];
            let path = files.iter().find(|path| path.ends_with(name)).unwrap();
            project.write(path, form(&project.read(path)));
            project.commit_all();

            let output = project.run(RUN);
            assert_ne!(output.code, Some(0), "{name}: {output}");
            output.says(&format!("{name}:1")).says(cause);
            assert_eq!(project.steps(), [""; 0], "{name}: {cause}");
            assert_eq!(project.git_status(), "", "{name}: {cause}");
        }
    }
}
