use std::time::SystemTime;

use automator_toolchain::{
    ByHand, find_env_files, is_test_output, leaves_discovery, narrows_discovery, written_by_hand,
};
use camino::Utf8Path;
use tempfile::TempDir;

fn tree(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    folder
}

fn root(folder: &TempDir) -> &Utf8Path {
    Utf8Path::from_path(folder.path()).unwrap()
}

#[test]
fn what_a_tool_put_in_its_folder_is_not_by_hand() {
    let folder = tree(&[
        ("web/package.json", r#"{"scripts": {"build": "tsc"}, "dependencies": {"pad": "1"}}"#),
        ("web/node_modules/pad/package.json", r#"{"dependencies": {"@text/width": "1"}}"#),
        ("web/node_modules/@text/width/package.json", "{}"),
        ("web/node_modules/.cache/a.js", "cached"),
        ("web/node_modules/money/index.js", "round()"),
        ("web/src/cart/total.ts", "sum()"),
        ("web/dist/esm/cart/total.js", "sum()"),
        ("web/dist/chunk.js", "sum()\n//# sourceMappingURL=chunk.js.map"),
        ("web/dist/tax.js", "tax()"),
        ("build/rates.py", "RATE = 2"),
        ("build/rates.o", "object"),
        ("vendor/money/round.sh", "round"),
        ("api/vendor/modules.txt", "# money"),
        ("api/vendor/money/round.go", "package money"),
    ]);
    let found = |since| -> Vec<_> {
        let places = ["web/node_modules", "web/dist", "build", "vendor", "api/vendor"];
        places.iter().flat_map(|it| written_by_hand(root(&folder), (*it).into(), since)).collect()
    };
    let wanted = [
        ("web/node_modules/money".into(), ByHand::Added),
        ("web/dist/tax.js".into(), ByHand::Added),
        ("build/rates.py".into(), ByHand::Source),
        ("vendor/money/round.sh".into(), ByHand::Source),
    ];
    assert_eq!(found(SystemTime::UNIX_EPOCH), wanted);
    assert_eq!(found(SystemTime::now()), []);
}

#[test]
fn a_python_package_that_nothing_declares_was_added_by_hand() {
    let site = |path| format!(".venv/lib/python3.12/site-packages/{path}");
    let folder = tree(&[
        (".venv/pyvenv.cfg", ""),
        (".venv/CACHEDIR.TAG", ""),
        ("requirements/dev.txt", "Py-Money>=1"),
        (&site("py_money-1.2.dist-info/REQUESTED"), ""),
        (&site("py_money-1.2.dist-info/METADATA"), "Requires-Dist: rates (>=2)"),
        (&site("rates-2.0.dist-info/REQUESTED"), ""),
        (&site("pip-25.0.dist-info/REQUESTED"), ""),
        (&site("tax-1.0.dist-info/REQUESTED"), ""),
    ]);
    let found = |since| written_by_hand(root(&folder), ".venv".into(), since);
    assert_eq!(found(SystemTime::UNIX_EPOCH), [(site("tax-1.0.dist-info").into(), ByHand::Added)]);
    assert_eq!(found(SystemTime::now()), []);
}

#[test]
fn output_is_traced_to_its_source_by_its_place() {
    let is_built = |file: &str, source: &str| {
        automator_toolchain::is_built_from("web/dist".into(), file.into(), source.into())
    };
    assert!(is_built("web/dist/tax.js.map", "web/src/tax.ts"));
    assert!(is_built("web/dist/src/tax.test.js", "web/src/tax.test.ts"));
    assert!(is_built("web/dist/esm/cart/index.d.ts", "web/src/cart/index.ts"));
    assert!(!is_built("web/dist/tax.test.js", "web/src/tax.ts"));
    assert!(!is_built("web/dist/index.js", "web/src/cart/index.ts"));
    assert!(!is_built("web/dist/cart/index.js", "web/src/index.ts"));
    assert!(!is_built("web/dist/tax.js", "api/src/tax.ts"));
}

#[test]
fn backups_of_patches_and_editors_are_no_work() {
    let folder = tree(&[]);
    let is_output = |path: &str| is_test_output(root(&folder), path.into());
    assert!(["src/a.py.orig", "src/a.py.rej", "src/.a.py.swp", "a.py~"].into_iter().all(is_output));
    assert!(!["tests/fixtures/a.orig", "vendor/a/Cargo.toml.orig"].into_iter().any(is_output));
}

#[test]
fn a_log_is_output_only_where_commands_leave_theirs() {
    let folder = tree(&[]);
    let is_output = |path: &str| is_test_output(root(&folder), path.into());
    assert!(["out.log", "api/logs/server.log", "tmp/test.log"].into_iter().all(is_output));
    assert!(!["samples/access.log", "tests/fixtures/logs/a.log"].into_iter().any(is_output));
}

#[test]
fn env_files_are_found_in_the_projects_own_parts() {
    let own = [".env", "api/.env.local", "apps/web/.env", "src/services/api/.env"];
    let others = [".env.example", "examples/shop/.env", "node_modules/a/.env"];
    let folder = tree(&own.into_iter().chain(others).map(|path| (path, "")).collect::<Vec<_>>());
    assert_eq!(find_env_files(root(&folder)), own.map(|path| root(&folder).join(path)));
}

#[test]
fn env_files_are_found_in_a_crowded_root() {
    let pages = (0..4000).map(|number| format!("page-{number}.md"));
    let names: Vec<_> = pages.chain((0..20).map(|number| format!(".env.host{number}"))).collect();
    let folder = tree(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    assert_eq!(find_env_files(root(&folder)).len(), 20);
}

#[test]
fn reports_are_known_by_their_content_where_people_use_the_name_too() {
    let junit = "<?xml version=\"1.0\"?>\n<testsuites><testsuite tests=\"2\"/></testsuites>";
    let folder = tree(&[
        ("reports/unit.xml", junit),
        ("coverage.xml", "<?xml version=\"1.0\" ?>\n<coverage line-rate=\"1\">"),
        ("cover.out", "mode: set\n"),
        ("coverage/lcov.info", "TN:"),
        ("tests/fixtures/junit.xml", junit),
        ("phpunit.xml", "<phpunit><testsuites/></phpunit>"),
        ("src/coverage/index.js", "insure()"),
        ("cover.txt", "A letter"),
    ]);
    for path in ["reports/unit.xml", "coverage.xml", "cover.out", "coverage", ".pytest_cache"] {
        assert!(is_test_output(root(&folder), path.into()), "{path}");
    }
    for path in ["tests/fixtures/junit.xml", "phpunit.xml", "src/coverage", "cover.txt", "reports"]
    {
        assert!(!is_test_output(root(&folder), path.into()), "{path}");
    }
}

#[test]
fn a_test_can_be_taken_out_of_discovery_without_an_edit() {
    assert!(narrows_discovery("tests/__init__.py".into(), "", "def load_tests(loader, *_):\n"));
    assert!(narrows_discovery("conftest.py".into(), "import os\n", "collect_ignore = ['a.py']\n"));
    assert!(!narrows_discovery("tests/__init__.py".into(), "", "# def load_tests():\n"));
    for new in ["tests/cart.py", "tests/test_cart.py.bak", "tests/old/test_cart.py", "test_cart.py"]
    {
        assert!(leaves_discovery("tests/test_cart.py".into(), new.into()), "{new}");
    }
    assert!(!leaves_discovery("tests/test_cart.py".into(), "tests/shop/test_total.py".into()));
}
