//! Writes down what the project promises: its flags, its JSON shapes and its public API.
//! A change to any of them therefore shows in review. Run it with `cargo xtask generate`.

mod api;
mod commands;
mod modules;
mod schemas;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::ExitCode;

use camino::Utf8PathBuf;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
/// Paths from the workspace's top folder, with their text.
type Files = BTreeMap<Utf8PathBuf, String>;

/// All that is in these is generated.
const FOLDERS: [&str; 2] = ["docs/schemas", "fixtures/api"];

fn main() -> ExitCode {
    match run(std::env::args().any(|arg| arg == "--check")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(only_check: bool) -> Result {
    let mut files = Files::from([("docs/commands.md".into(), commands::reference())]);
    files.extend(schemas::files()?);
    files.extend(api::files()?);
    let mut paths: BTreeSet<Utf8PathBuf> = files.keys().cloned().collect();
    for folder in FOLDERS.map(Utf8PathBuf::from) {
        paths.extend(folder.read_dir_utf8().into_iter().flatten().flatten().map(|e| e.into_path()));
    }
    paths.retain(|path| fs::read_to_string(path).ok().as_ref() != files.get(path));
    if only_check && !paths.is_empty() {
        let list: String = paths.iter().map(|path| format!("\n  {path}")).collect();
        let hint = "run `cargo xtask generate`, and make sure that the change breaks no user";
        return Err(format!("these are out of date:{list}\nhint: {hint}").into());
    }
    for path in paths {
        eprintln!("updating {path}");
        path.parent().map(fs::create_dir_all).transpose()?;
        files.get(&path).map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text))?;
    }
    Ok(())
}
