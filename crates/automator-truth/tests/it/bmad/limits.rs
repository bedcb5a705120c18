use automator_truth::bmad::{Board, ComplexityRules, Config, GraphOptions, Selection};

use super::{BOARD, Sample};

fn rows(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("1-{number}-a")).collect()
}

fn graph_of(count: usize, depends_on: impl Fn(usize) -> String) -> Result<usize, String> {
    let rows = rows(count);
    let story = |number| format!("### Story 1.{number}: A\nDepends on: {}\n", depends_on(number));
    let epics: String = (1..=count).map(story).collect();
    let rows: Vec<&str> = rows.iter().map(String::as_str).collect();
    let project = Sample::with_board(&rows, &epics).load();
    let stories = project.select(&Selection::default()).unwrap().stories;
    let graph = project.graph(&stories, &GraphOptions::default()).map_err(|it| it.to_string())?;
    Ok(graph.depends_on.values().map(Vec::len).sum())
}

#[test]
fn each_limit_is_refused_by_name() {
    let board = format!("development_status:\n {}: done", rows(25_001).join(": done\n "));
    let rules = |rule: &str, count| {
        let rules = vec![format!(r#"{{"pattern": "{rule}", "score": 1}}"#); count].join(",");
        ComplexityRules::parse(&format!(r#"{{"rules": [{rules}]}}"#)).unwrap_err().to_string()
    };
    for (problem, cause) in [
        (
            Board::parse(BOARD.into(), &board).unwrap_err().to_string(),
            "rows than the limit of 25000",
        ),
        (
            graph_of(1100, |_| "1.1-1.1100".into()).unwrap_err(),
            "dependencies than the limit of 1000000",
        ),
        (rules("a", 201), "rules than the limit of 200"),
        (rules("(a{1000}){1000}", 1), "limit of 2 MiB"),
    ] {
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_pattern_of_any_depth_is_used_or_refused_within_a_threads_stack() {
    for (open, close) in [("", "*"), ("(", ")"), ("(?:b|", ")+"), ("(b", "){1,}"), ("[b", "]")] {
        let rules = |depth| {
            let pattern = format!("{}a{}", open.repeat(depth), close.repeat(depth));
            ComplexityRules::parse(&format!(
                r#"{{"rules": [{{"pattern": "{pattern}", "score": 1}}]}}"#
            ))
        };
        let problems: Vec<_> = (1..300).map(|depth| rules(depth).err()).collect();
        assert!(problems[..15].iter().all(Option::is_none), "{open}");
        assert!(problems[64..].iter().all(Option::is_some), "{open}");
        for problem in problems.iter().flatten() {
            assert!(problem.message().contains("limit of 64 levels"), "{problem}");
        }
    }
}

#[test]
fn toml_of_any_depth_is_read_or_refused_within_a_threads_stack() {
    let sample = Sample::new(&[]);
    for (open, close) in [("[", "]"), ("{a = ", "}")] {
        for depth in 1..300 {
            let text = format!("a = {}1{}", open.repeat(depth), close.repeat(depth));
            sample.write("_bmad/config.toml", &text);
            assert_eq!(Config::load(sample.root()).is_ok(), depth <= 80, "{text}");
        }
    }
}

#[test]
fn the_chain_steps_over_each_story_that_waits_for_a_later_one() {
    let later = |number| if number % 2 == 1 { format!("1.{}", number + 1) } else { "taste".into() };
    assert_eq!(graph_of(400, later), Ok(399));
}

#[test]
fn a_board_full_of_faults_gives_few_warnings() {
    let text =
        format!("development_status:\n {}: a\n{}", "k".repeat(1001), " 1-1-a: @\n".repeat(99));
    let board = Board::parse(BOARD.into(), &text).unwrap();
    assert_eq!((board.stories().len(), board.warnings().len()), (1, 51));
    assert!(board.warnings()[0].message().contains("over 1000 bytes"));
}

#[test]
fn settings_that_would_fill_the_memory_are_refused() {
    let list = format!("[{}1]", "1,".repeat(1 << 20));
    let sample = super::Sample::new(&[("_bmad/config.toml", &format!("a = {list}"))]);
    let refusal = Config::load(sample.root()).unwrap_err().to_string();
    assert_eq!(refusal, "_bmad/config.toml: the TOML is larger than the limit of 1 MiB");
    assert!(ComplexityRules::parse(&list).unwrap_err().message().contains("limit of 1000000"));
}
