//! Makes what an agent needs on disk, and takes away what was only for its lifetime.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};

use automator_agents::Provisions;
use camino::Utf8Path;

/// The agent can do without a cache or a lent file, and not without the folder that it is told of.
pub(crate) fn provide(provisions: &Provisions) -> Result<(), String> {
    for cache in &provisions.caches {
        let _ = fs::create_dir_all(cache);
    }
    let _ = provisions.lent_files.iter().try_for_each(|(file, text)| {
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(file)?.write_all(text.as_bytes())
    });
    let Some(temp) = &provisions.temp else { return Ok(()) };
    make_private(temp)
        .map_err(|cause| format!("cannot make the temporary folder `{temp}`: {cause}"))
}

/// The folder lies among other users' files, so one that exists must be a leftover of our own.
fn make_private(folder: &Utf8Path) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && is_ours(folder) => Ok(()),
        made => made,
    }
}

fn is_ours(folder: &Utf8Path) -> bool {
    let user = rustix::process::geteuid().as_raw();
    folder.symlink_metadata().is_ok_and(|it| it.is_dir() && it.uid() == user)
}

/// Call it once none of the agent's processes is left. What cannot be removed does no harm.
pub(crate) fn take_back(provisions: &Provisions) {
    for (file, text) in &provisions.lent_files {
        if automator_fs::read(file).is_ok_and(|bytes| bytes == text.as_bytes()) {
            let _ = fs::remove_file(file);
            let _ = file.parent().map(fs::remove_dir);
        }
    }
    if let Some(temp) = provisions.temp.as_ref().filter(|temp| is_ours(temp)) {
        let _ = automator_fs::remove_folder(temp);
    }
}
