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
    if !cfg!(target_os = "linux") {
        return Err("this needs Linux, whose namespaces keep the browser off the network".into());
    }
    shell::require("ip", "iproute2")?;
    shell::require("chromium", "chromium")
}
