//! Asks the `commit-msg` hook about every item, before any of them is paid for.

use automator_core::Item;
use automator_git::Repo;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde_json::Value;

use super::message::{as_committed, commit_text};
use crate::trailers::trailer;
use crate::words::turn_name;
use crate::workflow::{self, Site, Tree};
use crate::{Engine, Result};

/// The subject of the first of `items` whose message the hooks in `tree` refuse, and their output.
pub fn refused_subject<'a>(
    engine: &Engine,
    tree: &Repo,
    items: impl IntoIterator<Item = &'a Item>,
) -> Result<Option<(String, String)>> {
    let checkout = Untouched(&engine.root);
    for item in items {
        let site = Site::new(&checkout, item, &Value::Null, Timestamp::now());
        // An item whose files are wrong says so at its turn.
        let Ok(footprint) = engine.workflow.footprint(&site) else { continue };
        let trailer = trailer("Item", &engine.folder, &turn_name(&item.id, 1));
        let message = as_committed(&engine.gate, &footprint.message);
        if let Some(output) = tree.try_message(&commit_text(&message, &[], &trailer))? {
            return Ok(Some((message.subject, output)));
        }
    }
    Ok(None)
}

/// The tree of an item that has not begun.
struct Untouched<'a>(&'a Utf8Path);

impl Tree for Untouched<'_> {
    fn root(&self) -> &Utf8Path {
        self.0
    }

    fn baseline_commit(&self) -> Option<&str> {
        None
    }

    fn changed(&self) -> workflow::Result<Vec<Utf8PathBuf>> {
        Ok(Vec::new())
    }

    fn is_ignored(&self, _: &Utf8Path) -> workflow::Result<bool> {
        Ok(false)
    }

    fn fingerprint(&self, _: &dyn Fn(&Utf8Path) -> bool) -> workflow::Result<String> {
        Ok(String::new())
    }
}
