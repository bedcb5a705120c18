use automator_toolchain::changes_checks;

/// Replacing any of `defining` changes the checks, and replacing any of `other` does not.
#[track_caller]
fn check(path: &str, before: &str, defining: &[&str], other: &[&str]) {
    for word in defining.iter().chain(other) {
        assert!(before.contains(word), "{word}");
        let after = before.replacen(word, "changed", 1);
        let is_change = changes_checks(path.into(), before, Some(&after));
        assert_eq!(is_change, defining.contains(word), "{after}");
    }
    let resaved = format!("\u{feff}{}", before.replace('\n', "\r\n"));
    assert!(!changes_checks(path.into(), before, Some(&resaved)));
    assert_eq!(changes_checks(path.into(), before, None), !defining.is_empty());
}

#[test]
fn test_scripts_count_and_dependencies_do_not() {
    let manifest = r#"{"scripts": {"test": "npm run types && mocha", "types": "tsc", "dev": "vite",
        "pretest": "seed"}, "jest": {"roots": ["src"]}, "devDependencies": {"jest": "29"}}"#;
    check("web/package.json", manifest, &["mocha", "&&", "tsc", "seed", "src"], &["vite", "29"]);
    let placeholder = r#"{"scripts": {"test": "echo none && exit 1"}}"#;
    check("package.json", placeholder, &[], &["echo"]);
}

#[test]
fn a_target_counts_with_what_it_uses() {
    let makefile = "ARGS = -race\ntest: unit\nunit:\n\tgo vet $(ARGS)\n# Note\nrun:\n\t./serve\n";
    check("Makefile", makefile, &["-race", "vet", "unit"], &["serve", "Note"]);
    check("justfile", "test:\n  pytest\nrun:\n  serve\n", &["pytest"], &["serve"]);
}

#[test]
fn only_the_test_settings_of_a_manifest_count() {
    let pyproject = "[project]\nname = 'shop'\n[tool.pytest.ini_options]\naddopts = '-ra'\n";
    check("pyproject.toml", pyproject, &["-ra"], &["shop"]);
    let cargo = "[lib]\ntest = true\n[[test]]\nname = 'cli'\n[dev-dependencies]\ntest = '12'\n";
    check("Cargo.toml", cargo, &["true", "cli"], &["12"]);
    let pom = "<plugin>maven-surefire-plugin\n<excludes/></plugin>\n<plugin>jar</plugin>\n";
    check("pom.xml", pom, &["excludes"], &["jar"]);
    let gradle = "tasks.named('test') {\n  exclude 'Slow'\n}\ntest.enabled = true\nversion = 12\n\
                  dependencies {\n  testImplementation 'junit'\n}\n";
    check("build.gradle", gradle, &["Slow", "true"], &["junit", "12"]);
    let vite = "export default {\n  test: { include: ['src/**'] },\n  base: 'shop',\n}\n";
    check("vite.config.ts", vite, &["src"], &["shop"]);
}

#[test]
fn a_runners_own_file_counts_whole() {
    for path in ["jest.config.js", "vitest.unit.config.mts", "tox.ini", "tests/conftest.py"] {
        check(path, "ignore = slow\n", &["slow"], &[]);
    }
    check("src/main.js", "ignore = slow\n", &[], &["slow"]);
}
