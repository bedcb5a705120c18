//! Posts a notice until it arrives, from a process of its own. The notice that matters most is the
//! last of a run, and an outage may outlast the program that sends it.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use super::{Failure, post};
use crate::project::host::Host;

/// What stands in the place of a supervisor's folder when the process is to be a courier.
pub(crate) const ROLE: &str = ".courier";
/// Seconds to wait after each failure. They add up to about an hour.
const BACK_OFF: [u64; 12] = [1, 2, 5, 15, 30, 60, 120, 300, 600, 600, 900, 900];
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// Starts a courier, and passes on its complaints for as long as it lives.
pub(crate) fn send(host: &Host, url: &str, body: &str, complain: &dyn Fn(&str)) -> io::Result<()> {
    let mut child = Command::new(&host.program)
        .args([automator_supervisor::Host::ARGUMENT, ROLE])
        .current_dir("/")
        .env_clear()
        // It may name a proxy.
        .envs(&host.env)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    if let Some(stdin) = child.stdin.take() {
        serde_json::to_writer(stdin, &(url, body))?;
    }
    if let Some(stdout) = child.stdout.take() {
        BufReader::new(stdout).lines().map_while(Result::ok).for_each(|line| complain(&line));
    }
    match child.wait()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("its sender ended with {status}"))),
    }
}

/// The courier's side of [`send`].
pub(crate) fn serve() -> io::Result<()> {
    let (url, body): (String, String) = serde_json::from_reader(io::stdin().lock())?;
    // The run may be over, and then nobody listens.
    let complain = |words: String| drop(writeln!(io::stdout(), "{words}"));
    keep_trying(|| post(&url, &body), thread::sleep, complain);
    Ok(())
}

/// Complains of the first failure, and of the last if none of the tries succeeds.
fn keep_trying(
    mut post: impl FnMut() -> Result<(), Failure>,
    mut sleep: impl FnMut(Duration),
    mut complain: impl FnMut(String),
) {
    for failures in 0.. {
        let Err(Failure { cause, retry_after }) = post() else { return };
        let Some((asked, usual)) = retry_after.zip(BACK_OFF.get(failures)) else {
            return complain(cause);
        };
        if failures == 0 {
            complain(format!("{cause}; it will be tried again"));
        }
        sleep(asked.clamp(Duration::from_secs(*usual), LONGEST_WAIT));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each failure is the wait that it asks for. Gives the waits and the number of complaints.
    fn tried(failures: &[Option<u64>]) -> (Vec<u64>, usize) {
        let (mut failures, mut waits, mut complaints) = (failures.iter(), Vec::new(), 0);
        let post = || match failures.next() {
            Some(asked) => {
                Err(Failure { cause: String::new(), retry_after: asked.map(Duration::from_secs) })
            }
            None => Ok(()),
        };
        keep_trying(post, |wait| waits.push(wait.as_secs()), |_| complaints += 1);
        (waits, complaints)
    }

    #[test]
    fn a_passing_failure_is_tried_again_for_a_while_and_a_refusal_never() {
        assert_eq!(tried(&[]), (vec![], 0));
        assert_eq!(tried(&[None]), (vec![], 1));
        assert_eq!(tried(&[Some(40), Some(0), Some(u64::MAX)]), (vec![40, 2, 3600], 1));
        assert_eq!(tried(&[Some(0); 50]), (BACK_OFF.to_vec(), 2));
    }
}
