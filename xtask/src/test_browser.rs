//! The report's page in a real browser.

use crate::Result;
use crate::shell;

pub(crate) fn run() -> Result {
    require_chromium()?;
    let mut test = shell::isolated_test(&["--package", "automator-report"]);
    shell::run(test.args(["--features", "browser", "--test", "browser"]))
}

/// Chromium runs under `isolate.sh`: without root, which its sandbox needs, and without a network.
pub(crate) fn require_chromium() -> Result {
    shell::require_isolation()?;
    shell::require("chromium", "chromium")
}
