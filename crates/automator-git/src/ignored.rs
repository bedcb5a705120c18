use camino::Utf8PathBuf;

use crate::paths::records;
use crate::{Repo, Result};

impl Repo {
    /// The untracked files and folders that an ignore rule names now. Such a folder is not entered.
    pub fn ignored_paths(&self) -> Result<Vec<Utf8PathBuf>> {
        let output = self
            .git(&[
                "status",
                "--porcelain=v2",
                "-z",
                "--ignored=matching",
                "--untracked-files=normal",
                "--no-renames",
            ])
            .run()?;
        let names = records(&output).filter_map(|record| record.strip_prefix("! "));
        let names: Vec<String> = names.map(|name| name.trim_end_matches('/').to_owned()).collect();
        Ok(self.paths_of(names.iter()))
    }
}
