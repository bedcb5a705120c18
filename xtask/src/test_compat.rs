//! Our helper commands beside those of the archived tool, and the stop hook in real agent CLIs.

use crate::test::Args;
use crate::{Result, shell, tools};

pub(crate) fn run(args: &Args) -> Result {
    shell::require_isolation()?;
    shell::require("tmux", "tmux")?;
    tools::install_old_helper()?;
    let tools = tools::install(&[])?;
    let mut test = shell::isolated_test(shell::WHOLE);
    test.args(["--features", "story-automator/old-helper", "--test", "compat", "--"])
        .args(&args.args);
    shell::run(test.env("STORY_AUTOMATOR_TOOLS", &tools))
}
