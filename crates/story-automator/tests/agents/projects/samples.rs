//! Small projects, each installed by its real package manager without a network.

use automator_testkit::TestProject;
use serde_json::json;

/// What a test needs to know of an installed project.
pub struct Sample {
    pub check: &'static str,
    /// A source file with the word `basket`.
    pub code: &'static str,
    /// The test that expects that word of it.
    pub test: &'static str,
    /// The ignored folders that the package manager has filled.
    pub installed: &'static [&'static str],
}

pub fn node(project: &TestProject) -> Sample {
    pack_a_node_package(project);
    let manifest = json!({
        "name": "shop",
        "scripts": {"test": "node test.js"},
        "dependencies": {"quote": "file:vendor/quote-1.0.0.tgz"},
    });
    project.write("package.json", manifest.to_string());
    project.write("src/label.js", "module.exports = require('quote')('basket');\n");
    project.write("test.js", "require('assert').equal(require('./src/label'), '<basket>');\n");
    project.sh("npm install --no-audit --no-fund");
    Sample {
        check: "npm test",
        code: "src/label.js",
        test: "test.js",
        installed: &["node_modules"],
    }
}

/// The test reaches the code of another package, through a link in its own `node_modules`.
pub fn pnpm(project: &TestProject) -> Sample {
    pack_a_node_package(project);
    let label = json!({
        "name": "label",
        "version": "1.0.0",
        "dependencies": {"quote": "file:../../vendor/quote-1.0.0.tgz"},
    });
    let app = json!({
        "name": "app",
        "scripts": {"test": "node test.js"},
        "dependencies": {"label": "workspace:*"},
    });
    project.write("package.json", json!({"name": "shop", "private": true}).to_string());
    project.write("pnpm-workspace.yaml", "packages:\n  - packages/*\n");
    project.write("packages/label/package.json", label.to_string());
    project.write("packages/label/index.js", "module.exports = require('quote')('basket');\n");
    project.write("packages/app/package.json", app.to_string());
    project
        .write("packages/app/test.js", "require('assert').equal(require('label'), '<basket>');\n");
    project.sh("pnpm install");
    Sample {
        check: "pnpm --recursive test",
        code: "packages/label/index.js",
        test: "packages/app/test.js",
        installed: &["node_modules", "packages/label/node_modules", "packages/app/node_modules"],
    }
}

/// Leaves the package `quote` in `vendor/`, from where it installs without a registry.
fn pack_a_node_package(project: &TestProject) {
    project.set_env("npm_config_offline", "true");
    project.set_env("npm_config_update_notifier", "false");
    project.write(".gitignore", "node_modules/\n");
    project
        .write("../quote/package.json", json!({"name": "quote", "version": "1.0.0"}).to_string());
    project.write("../quote/index.js", "module.exports = (text) => `<${text}>`;\n");
    project.sh("mkdir vendor; npm pack ../quote --pack-destination vendor");
}

/// The environment is active. Both its `pytest` and its install of the project name the checkout.
pub fn python(project: &TestProject) -> Sample {
    let manifest = r#"[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "shop"
version = "1.0.0"
"#;
    project.write("pyproject.toml", manifest);
    project.write(".gitignore", ".venv/\n__pycache__/\n*.egg-info/\n.pytest_cache/\n");
    project.write("src/shop/__init__.py", "LABEL = 'basket'\n");
    let test = "import shop\n\n\ndef test_label():\n    assert shop.LABEL == 'basket'\n";
    project.write("tests/test_shop.py", test);
    project.set_env("UV_OFFLINE", "1");
    project.sh(&format!(
        "uv venv; uv pip install --no-index --find-links '{}' pytest --editable .",
        project.wheels()
    ));
    let environment = project.root().join(".venv");
    project.set_env("PATH", format!("{environment}/bin:{}", project.env()["PATH"]));
    project.set_env("VIRTUAL_ENV", environment);
    Sample {
        check: "pytest",
        code: "src/shop/__init__.py",
        test: "tests/test_shop.py",
        installed: &[".venv"],
    }
}

/// Cargo goes by the times of files, so a lane's copy of `target/` could pass for up to date.
pub fn cargo(project: &TestProject) -> Sample {
    let manifest = "[package]\nname = \"shop\"\nversion = \"1.0.0\"\nedition = \"2021\"\n";
    project.write("Cargo.toml", manifest);
    project.write(".gitignore", "/target\n");
    project.write("src/lib.rs", "pub fn label() -> &'static str {\n    \"basket\"\n}\n");
    let test = "#[test]\nfn label() {\n    assert_eq!(shop::label(), \"basket\");\n}\n";
    project.write("tests/label.rs", test);
    project.set_env("CARGO_NET_OFFLINE", "true");
    project.sh("cargo build");
    Sample {
        check: "cargo test",
        code: "src/lib.rs",
        test: "tests/label.rs",
        installed: &["target"],
    }
}
