//! Installs the last commit as users and embedders do, and uses it away from the checkout.

use std::fs;
use std::process::Command;

use automator_testkit::{Rule, TestProject};
use camino::{Utf8Path, Utf8PathBuf};

use crate::dist::archive::{self, unpack};
use crate::dist::{npm, wheel};
use crate::shell::{self, cargo, command, workspace};
use crate::{Result, tools};

const RUN: [&str; 4] = ["run", "--yes", "--ai-command", "scripted"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Install without optimising, which is much quicker
    #[arg(long)]
    debug: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    shell::require("tmux", "tmux")?;
    let guard = tempfile::tempdir()?;
    let scratch = Utf8Path::from_path(guard.path()).ok_or("the temporary folder is not UTF-8")?;
    let (source, target) = (scratch.join("source"), shell::target());
    shell::run(&mut command("git", &["clone", "--quiet", ".", source.as_str()]))?;

    package(&source, scratch)?;
    build_embedder(scratch, &target)?;
    embeds(&target.join("debug"));

    let (installed, unpacked) = (scratch.join("installed"), scratch.join("unpacked"));
    let mut install = cargo(&["install", "--locked", "--git", &format!("file://{source}")]);
    // Not in our own target folder: for a git source, cargo would take stale crates there as fresh.
    install.args(["story-automator", "--root", installed.as_str(), "--target-dir"]);
    install.arg(scratch.join("target")).env("CARGO_PROFILE_DEV_DEBUG", "false");
    // Cargo builds in its own copy, but what it made must do without ours.
    shell::run(install.args(args.debug.then_some("--debug")).current_dir(scratch))?;
    fs::remove_dir_all(source)?;
    unpack(&archive::pack(&installed.join("bin/story-automator"), scratch)?, &unpacked)?;
    for file in ["man/man1/story-automator-run.1", "doc/story-automator/LICENSE"] {
        assert!(unpacked.join("share").join(file).is_file(), "the archive lacks {file}");
    }
    let wheel = wheel::build(if args.debug { "dev" } else { "release" }, scratch)?;
    let launched = through_npx_and_uvx(&npm::pack(scratch)?, &wheel, scratch)?;
    let placed = [installed, unpacked].map(|prefix| prefix.join("bin/story-automator"));
    placed.iter().chain(&launched).for_each(|program| works(program));
    eprintln!("the crates, the installed program, the archive, the npm package and the wheel work");
    Ok(())
}

/// Runs the program as `npx` and `uvx` do, and gives the places where they keep it.
fn through_npx_and_uvx(
    npm_package: &Utf8Path,
    wheel: &Utf8Path,
    scratch: &Utf8Path,
) -> Result<[Utf8PathBuf; 2]> {
    let ask = |launcher: &mut Command| -> Result<Utf8PathBuf> {
        launcher.args(["sh", "-c", "story-automator --version >&2 && command -v story-automator"]);
        let found = shell::output(launcher.current_dir(scratch));
        Ok(found.ok_or(format!("{launcher:?} does not start the program"))?.into())
    };
    let mut npx = command("npx", &["--yes", "--offline", "--package", npm_package.as_str()]);
    npx.env("npm_config_cache", scratch.join("npm-cache"));
    let mut uvx = command(tools::install_uv()?.as_str(), &["tool", "run", "--offline"]);
    uvx.args(["--from", wheel.as_str()]).env("UV_CACHE_DIR", scratch.join("uv-cache"));
    Ok([ask(&mut npx)?, ask(&mut uvx)?])
}

/// Makes every crate's package, and unpacks each under `packages`.
fn package(source: &Utf8Path, scratch: &Utf8Path) -> Result {
    let mut package = cargo(&["package", "--quiet", "--workspace", "--no-verify"]);
    package.args(["--exclude", "xtask", "--exclude", "automator-testkit"]);
    shell::run(package.args(["--target-dir", scratch.as_str()]).current_dir(source))?;
    let ending = format!("-{}.crate", env!("CARGO_PKG_VERSION"));
    for entry in scratch.join("package").read_dir_utf8()?.flatten() {
        if let Some(name) = entry.file_name().strip_suffix(&ending) {
            let folder = scratch.join("packages").join(name);
            unpack(entry.path(), &folder)?;
            assert!(folder.join("LICENSE").is_file(), "the package {name} has no licence");
        }
    }
    Ok(())
}

/// A crate whose programs are the orchestrator's examples, and which knows only the packages.
fn build_embedder(scratch: &Utf8Path, target: &Utf8Path) -> Result {
    let (packages, embedder) = (scratch.join("packages"), scratch.join("embedder"));
    let mut manifest = format!(
        "[package]\nname = \"embedder\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n\
         [dependencies]\nautomator-orchestrator = \"{}\"\n[patch.crates-io]\n",
        env!("CARGO_PKG_VERSION")
    );
    for entry in packages.read_dir_utf8()?.flatten() {
        manifest += &format!("{}.path = {:?}\n", entry.file_name(), entry.path().as_str());
    }
    fs::create_dir_all(embedder.join("src"))?;
    fs::write(embedder.join("Cargo.toml"), manifest)?;
    fs::copy(workspace().join("Cargo.lock"), embedder.join("Cargo.lock"))?;
    fs::rename(packages.join("automator-orchestrator/examples"), embedder.join("src/bin"))?;
    shell::run(cargo(&["build", "--target-dir", target.as_str()]).current_dir(embedder))
}

fn embeds(programs: &Utf8Path) {
    let mut project = TestProject::new(programs.join("sprint"));
    let sample = project.dir().join("sample");
    project.run([&sample]).success().says("Complete");
    project.set_root(sample);
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    project.invoke(programs.join("board").as_str(), ["."]).run().success().says("2 of 2 are done");

    // Here the embedder is also the supervisor of an agent in tmux.
    let project = TestProject::new(programs.join("decide"));
    project.bmad(["1-1-cart"]);
    project.script([Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").times(1)]);
    project.command(["scripted"]).stdin("Euros\n").run().success().says("Which currency?");
    assert_eq!(project.commits(), ["1.1"]);
    assert!(project.launches_of("dev")[1].prompt.contains("Euros"));
}

fn works(program: &Utf8Path) {
    let mut demo = TestProject::new(program);
    let sample = demo.dir().join("demo");
    demo.run(["demo", sample.as_str()]).success();
    demo.set_root(sample);
    assert!(demo.commits().len() >= 3);
    assert_eq!(demo.json(["status"])["status"], "COMPLETE");

    let project = TestProject::new(program);
    project.bmad(["1-1-cart", "2-1-pay"]);
    project.run(RUN).success();
    assert_eq!(project.commits(), ["1.1", "2.1"]);
}
