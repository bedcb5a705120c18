//! Pinned releases of the real tools, installed once under `target/tools`.
//!
//! `agents/` holds the CLIs, `bmad-VERSION/` each BMAD release, `bin/` what those need on `PATH`,
//! `python/` what they need to import, and `old-helper/` the archived Story Automator. `pnpm/`,
//! `wheels/` and `rust/` serve the sample projects, and `commitlint/` and `pre-commit/` their hooks.
//! `openspec/` and `spec-kit/` hold those two tools.

use std::fs;
use std::os::unix::fs::symlink;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::shell::{self, command};

const AGENTS: &[&str] = &[
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.3",
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.5",
];

const OLD_HELPER: &str = "bmad-story-automator@1.15.0";

/// BMAD's build skills render themselves through uv.
const UV: &str = "uv==0.13.15";

/// BMAD's own check of a board needs this, and cannot fetch it without a network.
const YAML: &str = "ruamel.yaml==0.18.10";

const MATURIN: &str = "maturin==1.17.2";

const PNPM: &str = "pnpm@10.34.10";

/// What the Python project builds and tests itself with.
const WHEELS: &[&str] = &["setuptools==80.9.0", "pytest==8.4.2"];

const COMMITLINT: &[&str] =
    &["@commitlint/cli@20.5.3", "@commitlint/config-conventional@20.5.3", "husky@9.1.7"];

const OPENSPEC: &str = "@fission-ai/openspec@1.13.2";

const SPEC_KIT: &str = "specify-cli==1.2.3";

const PRE_COMMIT: &[&str] = &["pre-commit==4.7.0", "pre-commit-hooks==6.0.0"];

/// Installs what is missing, and gives the folder.
pub(crate) fn install(bmad_releases: &[&str]) -> Result<Utf8PathBuf> {
    let tools = folder();
    let (Some(node), Some(_)) = (shell::find("node"), shell::find("npm")) else {
        return Err("the real tools need Node.js 20 or later, with npm".into());
    };
    npm_install(&tools.join("agents"), AGENTS)?;
    for release in bmad_releases {
        npm_install(&tools.join(format!("bmad-{release}")), &[&format!("bmad-method@{release}")])?;
    }
    pip_install(&tools.join("python"), &[YAML])?;
    link(&node, &tools.join("bin"))?;
    link(&install_uv()?, &tools.join("bin"))?;
    Ok(tools)
}

/// Adds what the Node, Python and Cargo projects need to install and test without a network.
pub(crate) fn install_package_managers() -> Result {
    let (tools, bin) = (folder(), folder().join("bin"));
    link(&shell::find("npm").ok_or("the sample projects need npm")?, &bin)?;
    npm_install(&tools.join("pnpm"), &[PNPM])?;
    link(&tools.join("pnpm/node_modules/.bin/pnpm"), &bin)?;
    pip_download(&tools.join("wheels"), WHEELS)?;
    copy_rust(&tools.join("rust"))?;
    for program in ["cargo", "rustc", "rustdoc"] {
        link(&tools.join("rust/bin").join(program), &bin)?;
    }
    Ok(())
}

/// Installs uv if it is missing, and gives the program.
pub(crate) fn install_uv() -> Result<Utf8PathBuf> {
    pip_install(&folder().join("uv"), &[UV])?;
    Ok(folder().join("uv/bin/uv"))
}

/// Installs maturin, which builds the wheel, if it is missing, and gives the program.
pub(crate) fn install_maturin() -> Result<Utf8PathBuf> {
    pip_install(&folder().join("maturin"), &[MATURIN])?;
    Ok(folder().join("maturin/bin/maturin"))
}

/// Adds the tools whose checklists can be run.
pub(crate) fn install_checklist_tools() -> Result {
    npm_install(&folder().join("openspec"), &[OPENSPEC])?;
    pip_install(&folder().join("spec-kit"), &[SPEC_KIT])
}

/// Adds the usual frameworks of git hooks.
pub(crate) fn install_hook_frameworks() -> Result {
    npm_install(&folder().join("commitlint"), COMMITLINT)?;
    pip_install(&folder().join("pre-commit"), PRE_COMMIT)
}

/// Installs the archived tool if it is missing, and gives the tools' folder.
pub(crate) fn install_old_helper() -> Result<Utf8PathBuf> {
    shell::require("python3", "python3")?;
    npm_install(&folder().join("old-helper"), &[OLD_HELPER]).map(|()| folder())
}

fn folder() -> Utf8PathBuf {
    shell::target().join("tools")
}

fn npm_install(prefix: &Utf8Path, packages: &[&str]) -> Result {
    once(prefix, &packages.join(" "), || {
        let mut npm = command(
            "npm",
            &["install", "--no-audit", "--no-fund", "--save-exact", "--prefix", prefix.as_str()],
        );
        shell::run(npm.args(packages))
    })
}

fn pip_install(target: &Utf8Path, packages: &[&str]) -> Result {
    once(target, &packages.join(" "), || {
        let mut pip = command("python3", &["-m", "pip", "install", "--quiet", "--upgrade"]);
        shell::run(pip.args(["--target", target.as_str()]).args(packages))
    })
}

fn pip_download(target: &Utf8Path, packages: &[&str]) -> Result {
    once(target, &packages.join(" "), || {
        let mut pip = command("python3", &["-m", "pip", "download", "--quiet"]);
        shell::run(pip.args(["--dest", target.as_str()]).args(packages))
    })
}

/// The toolchain usually lies in a home folder, which the tests' own user may not be able to enter.
fn copy_rust(target: &Utf8Path) -> Result {
    let ask = |args| shell::output(&mut command("rustc", args)).ok_or("rustc does not answer");
    let (sysroot, version) = (ask(&["--print", "sysroot"])?, ask(&["--version"])?);
    once(target, &version, || {
        // Hard links take no room, but cannot cross file systems.
        let copy = r#"cd "$2" && rm -rf bin lib &&
            { cp -Rl "$1/bin" "$1/lib" . || { rm -rf bin lib && cp -R "$1/bin" "$1/lib" .; }; }"#;
        shell::run(&mut command("sh", &["-c", copy, "sh", &sysroot, target.as_str()]))
    })
}

/// Runs `install` unless it has already finished for `what` in this folder.
fn once(folder: &Utf8Path, what: &str, install: impl FnOnce() -> Result) -> Result {
    let stamp = folder.join("installed");
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == what) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    install()?;
    Ok(fs::write(stamp, what)?)
}

fn link(program: &Utf8Path, folder: &Utf8Path) -> Result {
    let link = folder.join(program.file_name().unwrap_or_default());
    if link.read_link_utf8().is_ok_and(|target| target == program) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    let _ = fs::remove_file(&link);
    Ok(symlink(program, link)?)
}
