use automator_text::json::{offset_of, parse};
use serde_json::{Value, json};

#[test]
fn faults_have_a_cause_and_a_line() {
    for (text, cause, line) in [
        ("{\n\"a\": 1,\n}", "trailing comma", 3),
        ("{\"x\": [{\"a\": 1,\n\"\\u0061\": 2}]}", "`a` is given twice", 2),
        ("{\n<<<<<<< ours\n}", "merge conflict", 2),
        ("", "invalid JSON", 1),
    ] {
        let problem = parse::<Value>(text).unwrap_err();
        assert!(problem.message().contains(cause), "{problem}");
        assert_eq!(problem.position().unwrap().line, line, "{problem}");
    }
}

#[test]
fn one_key_may_stand_in_several_objects() {
    let parsed: Value = parse("\u{feff}[{\"a\": \"a\"}, {\"a\": {\"a\": []}}]").unwrap();
    assert_eq!(parsed, json!([{"a": "a"}, {"a": {"a": []}}]));
}

#[test]
fn a_path_leads_to_its_key() {
    let text = r#"{"note": "\"b\": {", "a": [1, {"b": 2}], "b": 3}"#;
    assert_eq!(offset_of(text, &["a", "1", "b"]), text.find(r#""b": 2"#));
    assert_eq!(offset_of(text, &["b"]), text.find(r#""b": 3"#));
    assert_eq!(offset_of(text, &["a", "2"]), None);
}
