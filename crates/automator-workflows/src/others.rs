//! Takes back what an agent did to the files of another item.

use camino::Utf8Path;

use crate::{End, Result, Site};

/// Whether the item is in a lane, where every edit is its agent's. In the user's `checkout`, a
/// person's edit looks the same.
pub(crate) fn is_in_lane(site: &Site<'_>, checkout: Option<&Utf8Path>) -> bool {
    checkout.is_some_and(|checkout| checkout != site.tree.root())
}

/// Makes a file what it `was`, or removes it if it was not there. The agent's text is kept.
pub(crate) fn restore(
    root: &Utf8Path,
    path: &Utf8Path,
    was: Option<&[u8]>,
    end: &End<'_>,
) -> Result<()> {
    let whole = root.join(path);
    let now = automator_fs::read_if_present(&whole)?;
    if now.as_deref() == was {
        return Ok(());
    }
    let mut remark = format!("took back this step's change to {path}, which is another item's");
    if let Some(bytes) = now {
        let kept = end.folder.join(path.as_str().replace('/', "-"));
        automator_fs::write_private(&kept, &bytes)?;
        remark += &format!("; the changed text is in {kept}");
    }
    match was {
        Some(bytes) => automator_fs::write_atomic(&whole, bytes)?,
        None => drop(automator_fs::remove_if_present(&whole)?),
    }
    end.remark(remark);
    Ok(())
}
