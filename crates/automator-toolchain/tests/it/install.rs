use automator_toolchain::{installs_for, installs_in};
use camino::Utf8PathBuf;

use crate::scratch::Scratch;

fn installs(scratch: &Scratch, changed: &[&str]) -> Vec<String> {
    let changed: Vec<_> = changed.iter().map(Utf8PathBuf::from).collect();
    let installs = installs_for(&scratch.shop, &changed);
    installs.iter().map(|install| format!("{}: {}", install.folder, install.command)).collect()
}

#[test]
fn a_workspace_installs_once_at_its_root() {
    let scratch = Scratch::with(&[
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", ""),
        ("pnpm-lock.yaml", ""),
        ("apps/a/package.json", "{}"),
        ("site/package.json", "{}"),
        ("site/package-lock.json", ""),
        ("fixtures/a/package.json", "{}"),
        ("fixtures/a/yarn.lock", ""),
    ]);
    let pnpm = ": pnpm install --frozen-lockfile --config.confirmModulesPurge=false";
    let changed = [
        "site/package.json",
        "apps/a/package.json",
        "apps/gone/package.json",
        "fixtures/a/yarn.lock",
        "Cargo.lock",
    ];
    assert_eq!(
        installs(&scratch, &changed),
        [pnpm, "site: npm install --no-save --no-audit --no-fund"]
    );
    assert_eq!(installs_in(&scratch.shop).len(), 1);
}

#[test]
fn python_installs_only_into_an_environment_of_the_project() {
    let scratch = Scratch::with(&[
        ("requirements.txt", ""),
        ("pyproject.toml", ""),
        ("poetry.lock", ""),
        ("../env/pyvenv.cfg", ""),
        ("../env/bin/pip", ""),
        ("api/venv/pyvenv.cfg", ""),
        ("api/venv/bin/pip", ""),
        ("api/requirements/dev.txt", ""),
        ("api/requirements.txt", ""),
        ("tool/uv.lock", ""),
    ]);
    scratch.sh("ln -s ../env .venv");
    let changed = [
        "requirements.txt",
        "pyproject.toml",
        "api/requirements.txt",
        "api/requirements/dev.txt",
        "tool/member/pyproject.toml",
    ];
    let expected = [
        "api: venv/bin/python -m pip install --no-input -r ./requirements.txt",
        "api: venv/bin/python -m pip install --no-input -r ./requirements/dev.txt",
        "tool: UV_PROJECT_ENVIRONMENT=.venv uv sync --frozen --inexact",
    ];
    assert_eq!(installs(&scratch, &changed), expected);
}

#[test]
fn a_project_is_installed_again_only_if_it_was_installed() {
    let scratch = Scratch::with(&[
        ("pyproject.toml", ""),
        ("lib/pyproject.toml", ""),
        (".venv/pyvenv.cfg", ""),
        (".venv/bin/pip", ""),
        (".venv/lib/python3.12/site-packages/a.pth", "<dir>/shop/lib/src\n"),
    ]);
    let found = installs(&scratch, &["pyproject.toml", "lib/pyproject.toml"]);
    assert_eq!(found, [": .venv/bin/python -m pip install --no-input -e ./lib"]);
}
