//! The real agent CLIs and real BMAD releases, against a scripted model on loopback.
//!
//! `cargo xtask test-agents` installs them and runs this without a network.

use automator_testkit::TestProject;

fn project() -> TestProject {
    TestProject::new(env!("CARGO_BIN_EXE_story-automator"))
}
