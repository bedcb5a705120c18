use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Keeps a server running until it is dropped or its owner dies. It adds no session.
#[derive(Debug)]
#[must_use = "the hold ends when it is dropped"]
pub struct Hold(Child);

impl Hold {
    /// A server stays while it has a client, and this client waits for the end of our pipe.
    pub(crate) fn take(mut client: Command) -> io::Result<Self> {
        client.args(["start-server", ";", "source-file", "-"]).current_dir("/").process_group(0);
        client.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        // Closing the pipe would do, unless the server has stopped answering.
        if self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}
