use automator_text::markdown::Document;
use automator_text::{Text, check_readable, json, yaml};

#[test]
fn each_refusal_names_its_cause() {
    let json = |text: &str| json::parse::<serde_json::Value>(text).map(drop);
    let aliases = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000));
    for (result, cause) in [
        (check_readable(&Text::from("\n".repeat(500_001))), "limit of 500000"),
        (yaml::check(&"[".repeat(200)), "limit of 128 levels"),
        (yaml::check(&"[".repeat(1_000_000)), "limit of 128 levels"),
        (yaml::check(&"x".repeat(5 << 20)), "limit of 4 MiB"),
        (yaml::check(&aliases), "aliases make the document too large"),
        (json(&"[".repeat(1_000_000)), "limit of 128 levels"),
        (json("{\n  // why\n}"), "line 2: invalid JSON: it cannot hold comments"),
    ] {
        let problem = result.unwrap_err();
        assert!(problem.to_string().contains(cause) && problem.hint().is_some(), "{problem}");
    }
    assert_eq!(check_readable(&Text::from("a # \0\n".repeat(500_000))), Ok(()));
}

#[test]
fn any_depth_is_read_or_refused_within_a_threads_stack() {
    for (open, close) in [("[", "]"), (r#"{"a": "#, "}")] {
        for depth in 1..300 {
            let text = format!("{}1{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(yaml::decode(&text).is_ok(), depth <= 128, "{text}");
            assert_eq!(json::parse::<serde_json::Value>(&text).is_ok(), depth < 128, "{text}");
        }
    }
}

#[test]
fn deep_lists_hide_nothing_after_them() {
    let text = format!("<!-- -->\n{}a\n{}# End\n", "- ".repeat(100_000), "\n".repeat(1000));
    assert_eq!(Document::parse(&text).headings()[0].title, "End");
    assert_eq!(yaml::scan(&format!("{}a\nend: 1", "- ".repeat(100_000)))[0].key, "end");
}

#[test]
fn tabs_in_yaml_margins_are_read() {
    let spaced = yaml::decode("- id: 1\n  more:\n    - a\n").unwrap();
    assert_eq!(yaml::decode("- id: 1\n\tmore:\n\t\t-\ta\n").unwrap(), spaced);
    assert_eq!(yaml::decode("a:\n\tb: 1\n\tb: 2\n").unwrap_err().position().unwrap().line, 3);
}
