//! Holds each kind of work to the whole table of promises, where the default suite tries a sample.

use crate::{Result, shell, test};

pub(crate) fn run() -> Result {
    shell::run(test::suite()?.args(["--test", "it", "--", "promises::", "--ignored"]))
}
