//! Atomic writes, locks, bounded reads and the search for a program. Nothing here knows what a
//! file means.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod error;
mod lock;
mod program;
mod read;
mod write;

pub use error::FsError;
pub use lock::Lock;
pub use program::find_program;
pub use read::{MAX_TEXT_BYTES, is_inside, list, read, read_if_present};
pub use write::{
    TEMPORARY_NAME, create_private_dir, is_temporary, remove_folder, remove_if_abandoned,
    remove_if_present, write_atomic, write_checked, write_private, write_transient,
};
