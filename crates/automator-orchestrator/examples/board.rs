//! Reads a BMAD board, and writes nothing.
//!
//! `cargo run -p automator-orchestrator --example board -- PROJECT`

use automator_orchestrator::{Error, Host, Project, one_line};

fn main() -> Result<(), Error> {
    let folder = std::env::args().nth(1).unwrap_or_else(|| ".".to_owned());
    let board = Project::open(folder.as_str().into(), Host::from_process()?)?.stories()?;
    for story in &board.stories {
        // Anyone may have written these files, so their text is cleaned before a terminal gets it.
        println!("{:14} {}", one_line(&story.status), one_line(&story.title));
    }
    let done = board.stories.iter().filter(|story| story.status == "done").count();
    println!("{done} of {} are done", board.stories.len());
    Ok(())
}
