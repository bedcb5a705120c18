use automator_text::{Diagnostic, Text, lines, merge_conflict, one_line, printable, shortened};

#[test]
fn every_encoding_is_read_and_comes_back() {
    let little: Vec<u8> = "a: é\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = "\u{feff}a: é\r\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in ["a: é\r\n".as_bytes(), "\u{feff}a: é\r\n".as_bytes(), &little, &big] {
        let text = Text::decode(bytes);
        assert_eq!((text.as_str(), text.encode().as_slice()), ("a: é\r\n", bytes));
    }
    for bytes in [b"caf\xe9\0".as_slice(), b"\xff\xfea", "\u{10fe80}".as_bytes(), b""] {
        assert_eq!(Text::decode(bytes).encode(), bytes);
    }
}

#[test]
fn added_lines_take_the_line_end_of_the_file() {
    let mut text = Text::from("a\r\nb");
    text.replace(3..3, "x\ny\r\n");
    assert_eq!(text.as_str(), "a\r\nx\r\ny\r\nb");
}

#[test]
fn lone_returns_are_line_ends() {
    let mut text = Text::decode(b"a\rb\r");
    text.replace(2..2, "x\n");
    assert_eq!((text.as_str(), text.encode()), ("a\nx\nb\n", b"a\rx\rb\r".to_vec()));
}

#[test]
fn lines_keep_their_places() {
    let found: Vec<_> =
        lines("a\r\n\nbc").map(|it| (it.text, it.start, it.end(), it.next)).collect();
    assert_eq!(found, [("a", 0, 1, 3), ("", 3, 3, 4), ("bc", 4, 6, 6)]);
}

#[test]
fn a_diagnostic_names_the_place_and_the_next_step() {
    let problem = Diagnostic::new("bad").in_file("a.md").at("x\néé!\n", 6).with_hint("fix it");
    assert_eq!(format!("{problem} / {problem:#}"), "a.md:2: bad / a.md:2: bad; fix it");
    assert_eq!((problem.position().unwrap().column, problem.excerpt()), (3, Some("éé!")));
    assert_eq!(Diagnostic::new("bad").at("é", 99).position().unwrap().column, 2);
}

#[test]
fn shown_text_cannot_drive_a_terminal() {
    assert_eq!(printable("\u{1b}[31mred\u{7}\r\u{202e}\tok\n"), "red\tok\n");
    assert_eq!(one_line(" a\n\tb "), "a b");
    assert_eq!((shortened("ééé", 3), shortened("éééé", 3)), ("ééé".into(), "éé…".into()));
}

#[test]
fn conflict_markers_are_told_from_underlines() {
    let found = merge_conflict("a\n<<<<<<< HEAD\nb\n=======\n").unwrap();
    assert_eq!(found.position().unwrap().line, 2);
    assert_eq!(merge_conflict("Title\n=======\n>>>>>>>> quoted\n"), None);
}

#[test]
fn mixed_line_ends_each_stay_as_they_were() {
    let mut text = Text::decode(b"a\n- b\r- c # \review\r\nd\r\r\n");
    let found: Vec<_> = lines(text.as_str()).map(|line| line.text).collect();
    assert_eq!(found, ["a", "- b", "- c # \review", "d"]);
    text.replace(0..1, "x\ny");
    assert_eq!(text.encode(), b"x\ny\n- b\r- c # \review\r\nd\r\r\n");
    assert_eq!(Text::decode(b"a\nb:\rc\n").as_str(), "a\nb:\nc\n");
    assert_eq!(Text::decode(b"a \rb \rc\n").as_str(), "a \nb \nc\n");
}

#[test]
fn an_edit_after_a_lone_return_keeps_its_line() {
    for (added, saved) in [("key\n", "a\n- \nkey\nB\rC\n"), ("\nKey\n", "a\n- \n\nKey\nB\rC\n")] {
        let mut text = Text::decode(b"a\n- \rB\rC\n");
        text.replace(5..5, added);
        assert_eq!(text.encode(), saved.as_bytes());
        assert_eq!(Text::decode(&text.encode()).as_str(), text.as_str());
    }
}
