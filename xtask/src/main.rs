//! Project tasks. Each has a file of its own, with its arguments and a `run`.

mod bench;
mod dist;
mod example;
mod fixtures;
mod fuzz;
mod generate;
mod lint;
mod pictures;
mod shell;
mod test;
mod test_agents;
mod test_browser;
mod test_compat;
mod test_crashes;
mod test_draws;
mod test_full;
mod test_install;
mod test_promises;
mod tools;

use std::process::ExitCode;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Tests, checks and generated files of this workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the workspace's tests, installing tmux if it is missing
    Test(test::Args),
    /// Run the tests of examples/checklist, which lies outside the workspace
    TestExample,
    /// Run the real agent CLIs against a scripted model, without a network (Linux)
    TestAgents(test::Args),
    /// Run a sprint on every BMAD release in use, and in real Node, Python and Cargo projects (Linux)
    TestFull(test_full::Args),
    /// Compare the helper commands with those of the archived tool, without a network (Linux)
    TestCompat(test::Args),
    /// Try the report's page in headless Chromium, without a network (Linux)
    TestBrowser,
    /// Kill a run at every crash point, and resume it
    TestCrashes,
    /// Hold checklists and tickets to the whole table of promises
    TestPromises,
    /// Draw 1,000 careless acts and 1,000 honest ones, and see what the gate makes of each
    TestDraws,
    /// Install the last commit from git, from each package and as a library, and use each
    TestInstall(test_install::Args),
    /// Feed the readers many more damaged files than the tests do
    Fuzz(fuzz::Args),
    /// Check the formatting, clippy and the generated files
    Lint,
    /// Measure speed and memory, each beside its yardstick (Linux)
    Bench(bench::Args),
    /// Regenerate the snapshots
    Fixtures(fixtures::Args),
    /// Regenerate the command reference, the JSON Schemas and the listing of the public API
    Generate(generate::Args),
    /// Remake the pictures under docs/images from a scripted run (Linux)
    Pictures,
    /// Build the release archive, the npm package and the Python wheel under target/dist
    Dist,
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Test(args) => test::run(&args),
        Task::TestExample => example::test(),
        Task::TestAgents(args) => test_agents::run(&args),
        Task::TestFull(args) => test_full::run(&args),
        Task::TestCompat(args) => test_compat::run(&args),
        Task::TestBrowser => test_browser::run(),
        Task::Pictures => pictures::run(),
        Task::TestCrashes => test_crashes::run(),
        Task::TestPromises => test_promises::run(),
        Task::TestDraws => test_draws::run(),
        Task::TestInstall(args) => test_install::run(&args),
        Task::Generate(args) => generate::run(&args),
        Task::Dist => dist::run(),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Lint => lint::run(),
        Task::Bench(args) => bench::run(&args),
        Task::Fixtures(args) => fixtures::run(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
