use std::fs;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

/// A checkout `shop` and a lane whose path has a space.
pub struct Scratch {
    pub dir: Utf8PathBuf,
    pub shop: Utf8PathBuf,
    pub lane: Utf8PathBuf,
    _guard: TempDir,
}

impl Scratch {
    /// In `files`, paths start at the checkout, and `<dir>` stands for the folder above it.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let guard = TempDir::new().unwrap();
        let dir = Utf8Path::from_path(guard.path()).unwrap().canonicalize_utf8().unwrap();
        let (shop, lane) = (dir.join("shop"), dir.join("my lanes/1"));
        fs::create_dir_all(&shop).unwrap();
        fs::create_dir_all(&lane).unwrap();
        for (name, text) in files {
            fs::create_dir_all(shop.join(name).parent().unwrap()).unwrap();
            fs::write(shop.join(name), text.replace("<dir>", dir.as_str())).unwrap();
        }
        Self { dir, shop, lane, _guard: guard }
    }

    /// Runs a script in the checkout, with the lane as `$LANE`.
    pub fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.shop).env("LANE", &self.lane);
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).replace(self.dir.as_str(), "<dir>")
    }

    pub fn copy(&self, path: &str) {
        automator_toolchain::copy_into_lane(&self.shop, &self.lane, path.into()).unwrap();
    }
}
