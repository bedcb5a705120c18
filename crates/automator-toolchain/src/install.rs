//! Which package manager must run after a manifest or a lock file changed.

use std::collections::BTreeSet;

use automator_fs::is_inside;
use camino::{Utf8Path, Utf8PathBuf};
use shell_words::quote;

use crate::look::{self, has_any};
use crate::python::{nearest_venv, venv_in};
use crate::{Role, node, python, role_of};

const PYTHON_MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];

/// A command that brings installed packages up to date.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Install {
    /// Where it runs, from the root; empty for the root itself.
    pub folder: Utf8PathBuf,
    /// A line for `/bin/sh`.
    pub command: String,
}

/// The installs that the `changed` paths call for in the tree `root`, outer folders first.
///
/// None asks a question or changes an environment outside `root`. Tools that fetch as they build
/// need none.
pub fn installs_for(root: &Utf8Path, changed: &[Utf8PathBuf]) -> Vec<Install> {
    let installs: BTreeSet<_> = changed.iter().filter_map(|path| install_for(root, path)).collect();
    installs.into_iter().collect()
}

/// The installs of the manifests at the top of `root`.
pub fn installs_in(root: &Utf8Path) -> Vec<Install> {
    let entries = look::entries(root);
    let names: Vec<_> =
        entries.iter().filter_map(|path| path.file_name()).map(Utf8PathBuf::from).collect();
    installs_for(root, &names)
}

fn install_for(root: &Utf8Path, path: &Utf8Path) -> Option<Install> {
    let (folder, name) = (path.parent()?, path.file_name()?);
    let here = root.join(folder);
    let keeps = |packages| here.join(packages).is_dir() && is_inside(root, &folder.join(packages));
    let install = match name {
        "package.json" | "pnpm-workspace.yaml" => node(root, folder)?,
        _ if node::LOCKS.contains(&name) => node(root, folder)?,
        "uv.lock" | "poetry.lock" => locked_python(root, folder)?,
        _ if PYTHON_MANIFESTS.contains(&name) => {
            locked_python(root, folder).or_else(|| editable_with_pip(root, folder))?
        }
        _ if is_requirements(path) && root.join(path).is_file() => pip(root, folder, "-r", path)?,
        "composer.json" | "composer.lock"
            if keeps("vendor") && has_any(&here, &["composer.json"]) =>
        {
            install(folder, "composer install --no-interaction")
        }
        "Gemfile" | "Gemfile.lock"
            if keeps("vendor/bundle") && has_any(&here, &["Gemfile.lock"]) =>
        {
            install(folder, "BUNDLE_PATH=vendor/bundle BUNDLE_FROZEN=true bundle install")
        }
        "mix.exs" | "mix.lock" if keeps("deps") && has_any(&here, &["mix.exs"]) => {
            install(folder, "mix deps.get")
        }
        "Podfile" | "Podfile.lock" if keeps("Pods") && has_any(&here, &["Podfile.lock"]) => {
            install(folder, "pod install --deployment")
        }
        _ => return None,
    };
    let is_sample =
        folder.iter().any(|name| matches!(name, "fixtures" | "__fixtures__" | "testdata"));
    (!is_sample && role_of(root, folder) != Role::Packages).then_some(install)
}

fn install(folder: &Utf8Path, command: impl Into<String>) -> Install {
    Install { folder: folder.to_owned(), command: command.into() }
}

fn node(root: &Utf8Path, changed: &Utf8Path) -> Option<Install> {
    let is_workspace = |folder: &&Utf8Path| node::is_workspace(&root.join(folder));
    let folder = if has_any(&root.join(changed), node::LOCKS) {
        changed
    } else {
        changed.ancestors().find(is_workspace).unwrap_or(changed)
    };
    let place = root.join(folder);
    let manifest = look::package_json(&place);
    let lock = node::LOCKS.iter().copied().find(|name| place.join(name).exists());
    let has_needs = ["dependencies", "devDependencies", "workspaces"]
        .iter()
        .any(|key| !manifest[key].is_null());
    let is_in_use =
        lock.is_some() || has_needs && (folder == "" || has_any(&place, &["node_modules"]));
    if !is_in_use
        || !is_inside(root, &folder.join("node_modules"))
        || !has_any(&place, &["package.json", "pnpm-workspace.yaml"])
    {
        return None;
    }
    let manager = node::manager_in(&place).unwrap_or("npm");
    let is_modern_yarn = || {
        has_any(&place, &[".yarnrc.yml"])
            || look::text(&place.join("yarn.lock")).contains("\n__metadata:")
    };
    let command = match (manager, lock) {
        ("pnpm", Some(_)) => "pnpm install --frozen-lockfile --config.confirmModulesPurge=false",
        ("pnpm", None) => "pnpm install --no-lockfile --config.confirmModulesPurge=false",
        ("yarn", _) if is_modern_yarn() => "yarn install --immutable",
        ("yarn", _) => "yarn install --frozen-lockfile --non-interactive",
        ("bun", Some(_)) => "bun install --frozen-lockfile",
        ("bun", None) => "bun install --no-save",
        // `npm ci` would begin by deleting all that is installed.
        _ => "npm install --no-save --no-audit --no-fund",
    };
    Some(install(folder, command))
}

/// Each command names its environment, since the one that is active may be the user's own.
fn locked_python(root: &Utf8Path, changed: &Utf8Path) -> Option<Install> {
    let folder = changed
        .ancestors()
        .find(|folder| has_any(&root.join(folder), &["uv.lock", "poetry.lock"]))?;
    let venv = venv_in(root, folder);
    if has_any(&root.join(folder), &["uv.lock"]) {
        let venv = venv.unwrap_or_else(|| ".venv".to_owned());
        // Without `--inexact`, uv removes the extras and groups that the user chose.
        let command = format!("UV_PROJECT_ENVIRONMENT={} uv sync --frozen --inexact", quote(&venv));
        return is_inside(root, &folder.join(venv)).then(|| install(folder, command));
    }
    let venv = venv?;
    Some(install(
        folder,
        format!("VIRTUAL_ENV=\"$PWD\"/{} poetry install --no-interaction", quote(&venv)),
    ))
}

/// Many projects have a `pyproject.toml` only for their linters, so it must have been installed.
fn editable_with_pip(root: &Utf8Path, project: &Utf8Path) -> Option<Install> {
    let (folder, venv) = nearest_venv(root, project)?;
    let place = root.join(project).canonicalize_utf8().ok()?;
    let is_installed = python::editable_roots(&root.join(folder).join(venv)).iter().any(|source| {
        let owner = source.ancestors().find(|folder| has_any(folder, PYTHON_MANIFESTS));
        owner.is_some_and(|owner| owner.canonicalize_utf8().is_ok_and(|owner| owner == place))
    });
    if is_installed { pip(root, project, "-e", project) } else { None }
}

fn pip(root: &Utf8Path, changed: &Utf8Path, flag: &str, path: &Utf8Path) -> Option<Install> {
    let (folder, venv) = nearest_venv(root, changed)?;
    let place = root.join(folder).join(&venv);
    let python = format!("{}/bin/python", quote(&venv));
    let installer = if has_any(&place, &["bin/pip", "bin/pip3"]) {
        format!("{python} -m pip install --no-input")
    } else if look::text(&place.join("pyvenv.cfg")).contains("\nuv = ") {
        format!("uv pip install --python {python}")
    } else {
        return None;
    };
    let argument = format!("./{}", path.strip_prefix(folder).ok()?);
    Some(install(folder, format!("{installer} {flag} {}", quote(&argument))))
}

fn is_requirements(path: &Utf8Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    path.extension() == Some("txt")
        && (stem.starts_with("requirements")
            || matches!(stem, "dev-requirements" | "test-requirements")
            || path.parent().is_some_and(|folder| folder.ends_with("requirements")))
}
