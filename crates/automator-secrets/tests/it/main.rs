//! Every token here is put together at run time, so that no scanner takes this repository for a leak.

mod find;
mod key_files;
mod learn;
mod made_up;
mod redact;
