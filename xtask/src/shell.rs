//! Running other programs from the workspace's top folder.

use std::env;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;

/// Every suite selects this, so that they share one build of the dependencies.
pub(crate) const WHOLE: &[&str] = &["--workspace", "--features", "xtask/generate"];

pub(crate) fn workspace() -> Utf8PathBuf {
    // Cargo's word at run time comes first: checkouts that share a target folder share this binary.
    let xtask =
        env::var("CARGO_MANIFEST_DIR").unwrap_or_else(|_| env!("CARGO_MANIFEST_DIR").into());
    Utf8Path::new(&xtask).parent().unwrap_or(Utf8Path::new(".")).to_owned()
}

/// Where builds and installed tools go.
pub(crate) fn target() -> Utf8PathBuf {
    workspace().join(env::var("CARGO_TARGET_DIR").unwrap_or_else(|_| "target".to_owned()))
}

pub(crate) fn command(program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(workspace());
    command
}

pub(crate) fn cargo(args: &[&str]) -> Command {
    let mut cargo = command(&env::var("CARGO").unwrap_or_else(|_| "cargo".to_owned()), args);
    // Build scripts watch these, so passing on xtask's own would cause needless rebuilds.
    let inherited = env::vars_os().map(|(key, _)| key).filter(|key| {
        key.to_str()
            .is_some_and(|key| key.starts_with("CARGO_PKG_") || key.starts_with("CARGO_MANIFEST_"))
    });
    for key in inherited {
        cargo.env_remove(key);
    }
    cargo
}

/// What `isolate.sh` needs.
pub(crate) fn require_isolation() -> Result {
    if !cfg!(target_os = "linux") {
        return Err("this needs Linux, whose namespaces keep programs off the network".into());
    }
    require("ip", "iproute2")
}

/// `cargo test`, with each test program run without root and without a network.
pub(crate) fn isolated_test(args: &[&str]) -> Command {
    let runner = serde_json::json!(["sh", workspace().join("xtask/isolate.sh")]);
    let runner = format!("target.'cfg(unix)'.runner = {runner}");
    cargo(&[&["test", "--config", &runner], args].concat())
}

/// Shows the command and runs it. Any end but success is an error.
pub(crate) fn run(command: &mut Command) -> Result {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{line}` failed ({status})").into()),
        Err(error) => Err(format!("cannot start `{line}`: {error}").into()),
    }
}

/// What a command prints, if it succeeds.
pub(crate) fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub(crate) fn find(program: &str) -> Option<Utf8PathBuf> {
    let path = env::var("PATH").unwrap_or_default();
    let folders = path.split(':').chain(["/usr/sbin", "/sbin"]);
    folders.map(|folder| Utf8Path::new(folder).join(program)).find(|path| path.is_file())
}

/// Installs a missing program where that needs no password, or else names the line that does.
pub(crate) fn require(program: &str, package: &str) -> Result {
    const INSTALLERS: [(&str, &str); 5] = [
        ("apt-get", "apt-get update && apt-get install -y"),
        ("dnf", "dnf install -y"),
        ("pacman", "pacman -S --noconfirm"),
        ("apk", "apk add"),
        ("brew", "brew install"),
    ];
    if find(program).is_some() {
        return Ok(());
    }
    let Some((manager, install)) = INSTALLERS.iter().find(|(manager, _)| find(manager).is_some())
    else {
        return Err(format!("{program} is missing; install the package `{package}`").into());
    };
    let line = format!("{install} {package}");
    if *manager == "brew" || output(&mut command("id", &["-u"])).as_deref() == Some("0") {
        return run(command("sh", &["-c", &line]).env("DEBIAN_FRONTEND", "noninteractive"));
    }
    Err(format!("{program} is missing; install it with:\n  sudo sh -c '{line}'").into())
}
