use automator_toolchain::find_checks;
use serde_json::json;

use crate::scratch::Scratch;

const JEST: &str = r#"{"scripts": {"test": "jest"}}"#;
const PYTEST: &str = "def test_total():\n    assert 1\n";
const UNITTEST: &str = "class A(TestCase):\n    def test_total(self): pass\n";

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let found = find_checks(&Scratch::with(files).shop);
    let commands: Vec<_> = found.iter().map(|check| check.command.as_str()).collect();
    assert_eq!(commands, expected, "{files:?}");
}

#[test]
fn several_languages_are_found_with_their_files() {
    let scratch = Scratch::with(&[
        ("Cargo.toml", "[workspace]"),
        ("crates/a/Cargo.toml", "[package]"),
        ("my web/package.json", "\u{feff}{\r\n\"scripts\": {\"test\": \"jest\"}}"),
        ("my web/yarn.lock", ""),
        ("services/api/go.mod", ""),
        ("services/api/cmd/main.go", ""),
        ("tools/go.mod", ""),
    ]);
    let found = find_checks(&scratch.shop);
    let found: Vec<_> = found.iter().map(|it| (it.command.as_str(), it.source.as_str())).collect();
    let expected = [
        ("cargo test --workspace", "Cargo.toml"),
        ("cd 'my web' && yarn test", "my web/package.json"),
        ("cd services/api && go test ./...", "services/api/go.mod"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_script_is_no_watcher_placeholder_or_suite_with_a_server() {
    for (scripts, expected) in [
        (json!({"test": "echo \"Error: no test specified\" && exit 1"}), None),
        (json!({"test": "echo 'none; sorry' >&2"}), None),
        (json!({"test": "mocha -w"}), None),
        (json!({"test": "playwright test"}), None),
        (json!({"test": "npm run w", "w": "jest --watch"}), None),
        (json!({"test": 3}), None),
        (json!({"test": "npm test"}), Some("npm test")),
        (json!({"test": "vitest run"}), Some("npm test")),
        (json!({"test": "vitest"}), Some("CI=true npm test")),
        (json!({"test": "react-scripts test"}), Some("CI=true npm test")),
        (json!({"test": "jest --watchAll"}), Some("npm test -- --watchAll=false")),
        (json!({"test": "ng test"}), Some("npm test -- --watch=false")),
        (json!({"test": "vitest --ui", "test:run": "vitest run"}), Some("npm run test:run")),
        (
            json!({"test": "run-s test:*", "test:unit": "jest", "test:e2e": "cypress run"}),
            Some("npm run test:unit"),
        ),
    ] {
        check(&[("package.json", &json!({"scripts": scripts}).to_string())], expected.as_slice());
    }
    check(&[("package.json", JEST), ("bun.lock", "")], &["bun run test"]);
    check(&[("package.json", "{")], &[]);
}

#[test]
fn no_test_runs_twice() {
    let member = ("packages/a/package.json", JEST);
    let workspace = ("pnpm-workspace.yaml", "");
    let root = |script: &str| json!({"scripts": {"test": script}}).to_string();
    check(&[("package.json", &root("turbo test")), workspace, member], &["CI=true pnpm test"]);
    check(&[("package.json", "{}"), workspace, member], &["cd packages/a && pnpm test"]);
    check(&[("package.json", &root("npm test --prefix packages/a")), member], &["npm test"]);
    check(&[("package.json", &root("cargo test")), ("Cargo.toml", "")], &["npm test"]);
    check(&[("package.json", JEST), member], &["npm test", "cd packages/a && npm test"]);
    check(&[("Makefile", "test:\n\tcargo test\n"), ("Cargo.toml", ""), member], &["make test"]);
}

#[test]
fn a_target_must_run_tests() {
    for (file, text, expected) in [
        ("Makefile", "lint test: unit ## all\r\nunit:\r\n\t@./t\r\n", Some("make test")),
        ("Makefile", "test:\n\t@echo no database; exit 1\n", Some("make test")),
        ("Makefile", "test:\n\t@echo 'No tests yet'; exit 1\n", None),
        ("Makefile", "test:\n\t@echo soon\n", None),
        ("Makefile", ".PHONY: test\ntest := 1\n# test:\n", None),
        ("Makefile", "RUN = ptw\ntest:\n\t$(RUN) .\n", None),
        ("Makefile", "check:\n\truff .\n", None),
        ("Makefile", "check:\n\t./run-tests\n", Some("make check")),
        ("justfile", "@test *args='':\n  go test {{args}}\n", Some("just test")),
        ("justfile", "test name:\n  go test {{name}}\n", None),
    ] {
        check(&[(file, text)], expected.as_slice());
    }
    check(&[("Makefile", "test:\n\tsh test/a.sh\n"), ("test/a.sh", "")], &["make -B test"]);
}

#[test]
fn python_uses_the_projects_runner_and_environment() {
    let (manifest, test) = (("pyproject.toml", ""), ("tests/unit/test_a.py", PYTEST));
    check(&[manifest, ("tests/__init__.py", "")], &[]);
    check(&[manifest, test, ("uv.lock", "")], &["uv run python -m pytest"]);
    check(&[test, ("_bmad/tests/test_b.py", PYTEST)], &["python3 -m pytest --ignore=_bmad"]);
    check(&[("tests/test_a.py", UNITTEST)], &["python3 -m unittest discover -s tests"]);
    check(
        &[("manage.py", ""), ("shop/__init__.py", ""), ("shop/tests.py", UNITTEST)],
        &["python3 manage.py test"],
    );
    check(
        &[manifest, (".venv/pyvenv.cfg", ""), ("api/setup.py", ""), ("api/test_a.py", PYTEST)],
        &["cd api && ../.venv/bin/python -m pytest"],
    );
}

#[test]
fn dotnet_and_the_jvm_are_tested_from_the_top() {
    let project = ("tests/A.Tests/A.Tests.csproj", r#"<PackageReference Include="xunit" />"#);
    check(&[("A.sln", "A.Tests.csproj"), project], &["dotnet test A.sln"]);
    check(&[("A/A.csproj", ""), project], &["cd tests/A.Tests && dotnet test A.Tests.csproj"]);
    check(&[("pom.xml", "<module>a</module>"), ("a/pom.xml", "")], &["mvn -B test"]);
    check(
        &[("settings.gradle", ""), ("gradlew", ""), ("a/build.gradle", "")],
        &["sh gradlew test"],
    );
}

#[test]
fn what_is_not_the_projects_own_is_passed_over() {
    let folders = "_bmad/a .claude/skills/a node_modules/a dist vendor/a examples/a tests/a \
                   fixtures web-e2e a/b/c/d clone";
    let files: Vec<_> = folders.split(' ').map(|it| format!("{it}/package.json")).collect();
    let mut files: Vec<_> = files.iter().map(|file| (file.as_str(), JEST)).collect();
    files.extend([("clone/.git", ""), ("../outside/package.json", JEST)]);
    let scratch = Scratch::with(&files);
    scratch.sh("ln -s ../outside link; ln -s . loop; mkfifo Makefile");
    assert_eq!(find_checks(&scratch.shop), []);
}

#[test]
fn a_workspace_with_one_unfit_member_is_tested_member_by_member() {
    let root = ("package.json", r#"{"workspaces": [], "scripts": {"test": "turbo run test"}}"#);
    for script in ["playwright test", "mocha --watch"] {
        let unfit = json!({"scripts": {"test": script}}).to_string();
        let files = [root, ("apps/api/package.json", JEST), ("apps/web-e2e/package.json", &unfit)];
        check(&files, &["cd apps/api && npm test"]);
    }
}
