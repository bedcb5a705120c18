//! Real supervisors, detached and in a private tmux server. This binary is also their host.
#![allow(clippy::unwrap_used)]

mod endings;
mod lab;
mod recovery;

use std::process::ExitCode;
use std::thread;

type Test = (&'static str, fn());

macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((stringify!($test), $test)),*];
    };
}
pub(crate) use tests;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args().skip(1).collect();
    match &args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["supervise", folder] => automator_supervisor::supervise((*folder).into()).unwrap(),
        ["start-and-leave", folder] => recovery::start_and_leave((*folder).into()),
        args => return run_tests(args),
    }
    ExitCode::SUCCESS
}

fn run_tests(args: &[&str]) -> ExitCode {
    let filter = args.first().filter(|arg| !arg.starts_with('-')).unwrap_or(&"");
    let tests = endings::TESTS.iter().chain(recovery::TESTS);
    let tests = tests.filter(|(name, _)| name.contains(filter) && !args.contains(&"--ignored"));
    if args.contains(&"--list") {
        tests.for_each(|(name, _)| println!("{name}: test"));
        return ExitCode::SUCCESS;
    }
    let start =
        |(name, test): &Test| (*name, thread::Builder::new().name(name.to_string()).spawn(*test));
    let mut code = ExitCode::SUCCESS;
    for (name, thread) in tests.map(start).collect::<Vec<_>>() {
        let passed = thread.unwrap().join().is_ok();
        println!("test {name} ... {}", if passed { "ok" } else { "FAILED" });
        if !passed {
            code = ExitCode::FAILURE;
        }
    }
    code
}
