//! What a release offers: an archive, an npm package and a Python wheel.

pub(crate) mod archive;
pub(crate) mod npm;
pub(crate) mod wheel;

use crate::{Result, shell};

pub(crate) fn run() -> Result {
    let (target, folder) = (shell::target(), shell::target().join("dist"));
    // Maturin builds the program, so the other two carry the same one as the wheel.
    println!("{}", wheel::build("release", &folder)?);
    println!("{}", archive::pack(&target.join("release/story-automator"), &folder)?);
    println!("{}", npm::pack(&folder)?);
    Ok(())
}
