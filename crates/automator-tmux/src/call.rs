//! Runs one tmux client under a time limit.

use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

/// Output comes through sockets, which unlike pipes can be read with a timeout.
pub(crate) fn output_within(mut command: Command, limit: Duration) -> io::Result<Output> {
    let (stdout, their_stdout) = UnixStream::pair()?;
    let (stderr, their_stderr) = UnixStream::pair()?;
    command.stdin(Stdio::null());
    command.stdout(OwnedFd::from(their_stdout)).stderr(OwnedFd::from(their_stderr));
    // In a group of its own, the client does not get the Ctrl-C that is meant for its caller.
    let mut child = command.process_group(0).spawn()?;
    // The command holds the writing ends, and reading ends only when they are closed.
    drop(command);
    let began = Instant::now();
    let left = || limit.saturating_sub(began.elapsed());
    let read = read_all(stdout, left).and_then(|stdout| Ok((stdout, read_all(stderr, left)?)));
    if read.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    read.map(|(stdout, stderr)| Output { status, stdout, stderr })
}

fn read_all(mut stream: UnixStream, left: impl Fn() -> Duration) -> io::Result<Vec<u8>> {
    let (mut bytes, mut buffer) = (Vec::new(), [0; 8192]);
    loop {
        let left = left();
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        // macOS refuses this once the other end is closed, and then reading cannot block.
        let _ = stream.set_read_timeout(Some(left));
        match stream.read(&mut buffer) {
            Ok(0) => return Ok(bytes),
            Ok(count) => bytes.extend_from_slice(&buffer[..count]),
            Err(error)
                if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
            Err(error) => return Err(error),
        }
    }
}
