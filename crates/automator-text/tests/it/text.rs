use automator_text::{
    Diagnostic, Text, check_readable, legible, lines, merge_conflict, one_line, printable,
    shortened,
};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_encoding_is_read_and_comes_back() {
    let (plain, marked) = ("a: é😀\u{fffd}\r\n", "\u{feff}a: é😀\u{fffd}\r\n");
    let (little, big) = (utf16(marked, u16::to_le_bytes), utf16(marked, u16::to_be_bytes));
    for bytes in [plain.as_bytes(), marked.as_bytes(), &little, &big] {
        let text = Text::decode(bytes);
        assert_eq!((text.as_str(), text.encode().as_slice()), (plain, bytes));
        assert_eq!((check_readable(&text), text.undecoded()), (Ok(()), None));
    }
}

/// Covers each way in which a sequence can be cut short, at the end and before more text.
#[test]
fn any_bytes_come_back() {
    let pieces = [0x00, b'a', 0x80, 0xBD, 0xBF, 0xD8, 0xDC, 0xEF, 0xF0, 0xFD, 0xFF];
    for mark in [b"".as_slice(), b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"] {
        for length in 0..=5 {
            for number in 0..pieces.len().pow(length) {
                let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
                let bytes = [mark, &(0..length).map(piece).collect::<Vec<_>>()].concat();
                assert_eq!(Text::decode(&bytes).encode(), bytes);
            }
        }
    }
}

#[test]
fn bytes_that_do_not_decode_are_named_and_outlast_edits() {
    let mut text = Text::decode(b"\xef\xbf\xbd\nCaf\xe9: open \x96\nna\xefve\n");
    assert_eq!(text.as_str(), "\u{fffd}\nCaf\u{fffd}: open \u{fffd}\nna\u{fffd}ve\n");
    assert_eq!(
        format!("{:#}", text.undecoded().unwrap()),
        "line 2: this line holds bytes that are not UTF-8 (0xE9); save it as UTF-8"
    );
    let line = lines(text.as_str()).nth(1).unwrap();
    let (range, rewritten) = (line.start..line.end(), line.text.replace("open", "done"));
    text.replace(range, &rewritten);
    text.replace(0..3, "\u{fffd}é\u{fffd}");
    let saved = ["\u{fffd}é\u{fffd}".as_bytes(), b"\nCaf\xe9: done \x96\nna\xefve\n"].concat();
    assert_eq!(text.encode(), saved);
}

#[test]
fn forms_that_would_be_misread_are_refused_with_their_cause() {
    let appended = [b"a: 1\n".as_slice(), &utf16("b: x\r\n", u16::to_le_bytes)].concat();
    let cut = [utf16("\u{feff}a: 1\n", u16::to_le_bytes).as_slice(), b"b"].concat();
    for (bytes, line, cause) in [
        (utf16("a: one\r\n", u16::to_le_bytes), 1, "UTF-16 without a byte-order mark"),
        (utf16("a: one\n", u16::to_be_bytes), 1, "UTF-16 without a byte-order mark"),
        (appended, 2, "UTF-16 without a byte-order mark"),
        (cut, 2, "bytes that are not UTF-16LE"),
        (b"a: 1\rb: 2\r".to_vec(), 1, "carriage return"),
        (b"# Tasks\n- [x] Build\r- [ ] Ship\n".to_vec(), 2, "carriage return"),
    ] {
        let problem = check_readable(&Text::decode(&bytes)).unwrap_err();
        assert!(problem.message().contains(cause) && problem.hint().is_some(), "{problem}");
        assert_eq!(problem.position().unwrap().line, line, "{problem}");
    }
    assert_eq!(check_readable(&Text::decode(b"caf\xe9\r\r\nb\nc\r")), Ok(()));
}

#[test]
fn an_earlier_releases_stand_ins_are_not_shown() {
    assert_eq!([legible("Caf\u{10fee9}"), printable("Caf\u{10fee9}")], ["Caf\u{fffd}"; 2]);
}

#[test]
fn added_lines_take_the_line_end_of_the_file() {
    let mut text = Text::from("a\r\nb");
    text.replace(3..3, "x\ny\r\n");
    assert_eq!(text.as_str(), "a\r\nx\r\ny\r\nb");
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
fn lines_take_their_stray_bytes_into_another_text_that_can_hold_them() {
    let source = Text::decode(b"\xe0\n\xe9 \xef\xbf\xbd\n\xe8 \xef\xbf\xbd");
    let moved = source.lines_in("\u{fffd}\n".len()..source.as_str().len());
    assert_eq!(moved[0].as_str(), moved[1].as_str());
    assert_ne!(moved[0], moved[1]);
    let wide = |text| utf16(text, u16::to_le_bytes);
    for (before, after) in [
        (b"\xef\xbf\xbd".to_vec(), b"\xef\xbf\xbd\n\xe9 \xef\xbf\xbd\n".to_vec()),
        (b"\xf9\r\n".to_vec(), b"\xf9\r\n\xe9 \xef\xbf\xbd\r\n".to_vec()),
        (wide("\u{feff}a\n"), wide("\u{feff}a\n\u{fffd} \u{fffd}\n")),
    ] {
        let mut text = Text::decode(&before);
        let end = text.as_str().len();
        text.replace_lines(end..end, &moved[..1]);
        assert_eq!(text.encode(), after);
    }
}
