use automator_text::Text;
use automator_text::yaml::{self, Value};

fn text(value: &str) -> Value {
    Value::Text(value.to_owned())
}

#[test]
fn scalars_are_read_even_from_invalid_yaml() {
    for (source, wanted) in [
        ("k: 1.10 # note", Some("1.10")),
        ("\"k\" : 'it''s # here' # note", Some("it's # here")),
        ("k: today (note: shipped)", Some("today (note: shipped)")),
        ("k: \"C:\\Users\\x\"", Some("C:\\Users\\x")),
        ("k: {root}/out", Some("{root}/out")),
        ("k: {root}", Some("{root}")),
        ("k: \"open", Some("\"open")),
        ("k: \"two\n  z: lines\"", Some("two z: lines")),
        ("k: two\n  lines", Some("two lines")),
        ("k:\n  below", Some("below")),
        ("k: |\n  z: 1\n\n  # kept", Some("z: 1\n\n# kept\n")),
        ("k:\tdone\t# \0", Some("done")),
        ("k: ~", None),
        ("k: # nothing", None),
        ("k: [a,\n  b\n]", None),
        ("k:\n- z: 1\n  y: 2", None),
    ] {
        for newline in ["\n", "\r\n"] {
            let source = format!("{source}\nlast: 1\n").replace('\n', newline);
            let entries = yaml::scan(&source);
            let keys: Vec<&str> = entries.iter().map(|entry| entry.key.as_str()).collect();
            assert_eq!(keys, ["k", "last"], "{source}");
            assert_eq!(entries[0].scalar(&source).as_deref(), wanted, "{source}");
        }
    }
}

#[test]
fn uneven_indentation_and_duplicates_are_kept() {
    let source = "top:\n  a: 1\n      b: 2\n\tc: 3\n a: 4\nnext: 5\n";
    let entries = yaml::scan(source);
    let values: Vec<&str> = entries[0].children.iter().map(|entry| entry.raw(source)).collect();
    assert_eq!(values, ["1", "2", "3", "4"]);
    let problem = yaml::find(source, &entries, &["top", "a"]).unwrap_err();
    assert_eq!(problem.to_string(), "line 5: the key `a` is given twice");
}

#[test]
fn list_items_have_values_of_their_own() {
    let source = "- 1.10\n- a: x\n  b: y\n";
    let items = yaml::scan_items(source);
    assert_eq!(items[0].value(source), Ok(Some(text("1.10"))));
    assert_eq!(items[1].value(source).unwrap().unwrap().get("b"), Some(&text("y")));
}

#[test]
fn a_text_cut_anywhere_is_edited_or_left_alone() {
    let source =
        "é: 'ü'\r\nl:\n- - {x: \"\\é\"}\n-\n  é\na:\n\tb: &é\n  c: |\n   é\n  d: [é, # é\n]";
    for (at, _) in source.char_indices() {
        for part in [&source[..at], &source[at..]] {
            let mut edited = Text::from(part);
            let is_set = yaml::set(&mut edited, &["a", "b"], "new").is_ok();
            assert_eq!(is_set, edited.as_str() != part, "{part}");
        }
    }
}

#[test]
fn decoding_keeps_spellings_and_drops_nulls() {
    let source = "\u{feff}1.10: [1.10, 0x1F, null, True]\r\nb:\r\nc: &x !tag v\r\nd: *x\r\n";
    let list = Value::List(vec![text("1.10"), text("0x1F"), text("True")]);
    let pairs = vec![("1.10".into(), list), ("c".into(), text("v")), ("d".into(), text("v"))];
    assert_eq!(yaml::decode(source), Ok(Some(Value::Map(pairs))));
    assert_eq!(yaml::decode("# only a comment\n"), Ok(None));
}

#[test]
fn faults_have_a_cause_and_a_line() {
    for (source, cause, line) in [
        ("é: éééééééé\nb: x: y\nc: 1\n", "invalid YAML", 2),
        ("a:\n  b: 1\n  b: 2\n", "`b` is given twice", 3),
        ("a: 1\n<<<<<<< ours\nb: 2\n", "merge conflict", 2),
    ] {
        let problem = yaml::check(source).unwrap_err();
        assert!(problem.message().contains(cause), "{problem}");
        assert_eq!(problem.position().unwrap().line, line, "{problem}");
    }
}

#[test]
fn aliases_cannot_fill_the_memory() {
    let source = format!("a: &a {}\nb: [{}]\n", "x".repeat(50_000), "*a,".repeat(2_000));
    assert!(yaml::check(&source).unwrap_err().message().contains("too large"));
}

#[test]
fn quoted_text_comes_back_unchanged() {
    for original in ["", "null", "a ------- b", "\"\\ #: \n\r\t\0\u{85}\u{2028}\u{feff} 장 🎉"] {
        let quoted = yaml::quote(original);
        assert!(!quoted.contains("---") && !quoted.contains('\n'), "{quoted}");
        assert_eq!(yaml::decode(&quoted), Ok(Some(text(original))));
    }
}

#[test]
fn setting_changes_only_the_value() {
    for (before, path, after) in [
        ("a: old  # why\nb: 1", &["a"][..], "a: new  # why\nb: 1"),
        ("a: # why\n", &["a"], "a: new # why\n"),
        ("a:\n- 1\n- 2\n\nb: 1\n", &["a"], "a: new\n\nb: 1\n"),
        ("a: |\n  x\n\nb: 1\n", &["a"], "a: new\n\nb: 1\n"),
        ("a:\r\n    x: 1\r\nb: 1", &["a", "y"], "a:\r\n    x: 1\r\n    y: new\r\nb: 1"),
        ("a: {} # why\n", &["a", "1.10"], "a: # why\n  \"1.10\": new\n"),
        ("a: 1", &["b", "c"], "a: 1\nb:\n  c: new"),
        ("", &["a"], "a: new\n"),
    ] {
        let mut edited = Text::from(before);
        yaml::set(&mut edited, path, "new").unwrap();
        assert_eq!(edited.as_str(), after);
    }
}

#[test]
fn an_ambiguous_edit_is_refused() {
    for before in ["a:\n  b: 1\n  b: 2\n", "a: {b: 1}\n", "a:\n- b: 1\n"] {
        let mut edited = Text::from(before);
        assert!(yaml::set(&mut edited, &["a", "b"], "new").is_err(), "{before}");
        assert_eq!(edited.as_str(), before);
    }
}
